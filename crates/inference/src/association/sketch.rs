//! A few numbers for each path that stand for all that the bank sees in it.
//!
//! A statistic of dependence costs the product of the two sides' features under every permutation,
//! so each side must have few.

use crate::Error;
use crate::test::Represented;
use rand::RngExt;
use sigmoments_bank::robust::Scorer;
use sigmoments_bank::{Aspect, DMatrix, NEGLIGIBLE, Part};
use sigmoments_path::Batch;
use sigmoments_run::{Run, stream};

/// The summaries that are kept singly.
const LEADING: usize = 20;
/// The mixtures that stand for all members and summaries together.
const MIXTURES: usize = 12;
/// The most steps of a path that are matched with its partner's.
const MOST_STEPS: usize = 256;

pub(super) struct Sketch {
    /// The places among the bank's aspects of those with the most weight.
    pub leading: Vec<usize>,
    /// A row for each path: the leading aspects' scores, and then the mixtures.
    pub features: DMatrix<f64>,
}

fn centre(matrix: &mut DMatrix<f64>) {
    matrix.column_iter_mut().for_each(|mut column| column.add_scalar_mut(-column.mean()));
}

impl Sketch {
    /// `side` tells the two sides' random draws apart.
    pub fn new(paths: &Represented, seed: u64, side: u64, run: Run<'_>) -> Result<Self, Error> {
        let Represented { bank, measured, .. } = paths;
        // The bank's Gram matrix times random signs mixes its directions, each by its own weight.
        let mut stream = stream(seed, "sketch", side);
        let mut signs =
            DMatrix::from_fn(
                measured.count(),
                MIXTURES,
                |_, _| if stream.random() { 1.0 } else { -1.0 },
            );
        centre(&mut signs);
        let mut mixtures = DMatrix::zeros(measured.count(), MIXTURES);
        let mut add = |Part { weight, is_gram, matrix }: Part<'_>| {
            let mut own = if is_gram {
                matrix * &signs
            } else {
                matrix * (signs.transpose() * matrix).transpose()
            };
            centre(&mut own);
            let size = own.norm();
            if size > NEGLIGIBLE {
                mixtures += own * (weight.sqrt() / size);
            }
            Ok::<_, Error>(())
        };
        bank.members().iter().try_for_each(|member| member.embed(measured, run, &mut add))?;
        let mut varied = Vec::new();
        for family in bank.families() {
            let scores = measured.scores(family, run)?;
            varied.extend(scores.column_iter().map(|own| own.amax() > 0.0));
            let weight = family.iter().map(|aspect| aspect.weight).sum();
            add(Part { weight, is_gram: false, matrix: scores.as_view() })?;
        }

        let mut leading: Vec<usize> = (0..varied.len()).filter(|&own| varied[own]).collect();
        leading.sort_by(|&a, &b| bank.aspects()[b].weight.total_cmp(&bank.aspects()[a].weight));
        leading.truncate(LEADING);
        let aspects: Vec<Aspect> = leading.iter().map(|&own| bank.aspects()[own].clone()).collect();
        let mut features =
            measured.scores(&aspects, run)?.resize_horizontally(leading.len() + MIXTURES, 0.0);
        for (column, mut mixture) in (leading.len()..).zip(mixtures.column_iter_mut()) {
            Scorer::fit(mixture.as_mut_slice());
            features.set_column(column, &mixture);
        }
        Ok(Self { leading, features })
    }
}

/// For each channel of both sides, a row for each path of its steps over equal shares of its
/// duration. They are less the sample's mean step and of length 1, so a product is a correlation.
pub(super) fn aligned_steps(
    sides: [&Represented; 2],
    most_channels: usize,
) -> Result<[Vec<DMatrix<f64>>; 2], Error> {
    let points = sides
        .map(|own| own.bank.standard().length)
        .into_iter()
        .fold(MOST_STEPS + 1, usize::min)
        .max(2);
    let of_channel = |paths: &Batch, channel: usize| {
        let mut steps = DMatrix::from_fn(paths.len(), points - 1, |path, step| {
            paths.path(path).point(step + 1)[channel] - paths.path(path).point(step)[channel]
        });
        centre(&mut steps);
        for mut row in steps.row_iter_mut() {
            let length = row.norm();
            row *= if length > NEGLIGIBLE { length.recip() } else { 0.0 };
        }
        steps
    };
    let of_side = |side: &Represented| {
        let paths = side.measured.sample.paths.resampled_by_time(points)?;
        Ok::<_, Error>(
            (0..paths.channels().min(most_channels)).map(|own| of_channel(&paths, own)).collect(),
        )
    };
    Ok([of_side(sides[0])?, of_side(sides[1])?])
}
