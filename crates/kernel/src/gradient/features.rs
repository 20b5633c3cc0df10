//! An objective of a kernel that has explicit features. The MMD and the score then take linear time.

use super::objective::{Objective, Term, Weights};
use crate::Error;
use crate::layout::Layout;
use crate::product::inner_products;
use nalgebra::DMatrix;
use sigmoments_path::Coordinate;
use sigmoments_run::Run;
use sigmoments_simd::Real;

/// The objective's value, and its derivatives by `tables`: one for each sample, with rows of `width`.
pub(crate) fn through_features<T: Real>(
    objective: &Objective<'_, impl Real>,
    tables: &[&[T]],
    width: usize,
    run: Run<'_>,
) -> Result<(f64, Vec<Vec<f64>>), Error> {
    let mut cotangents: Vec<Vec<f64>> = tables.iter().map(|table| vec![0.0; table.len()]).collect();
    for term in &objective.terms {
        let [rows, columns] = term.sides;
        match (term.weights, term.layout) {
            (Weights::Even(weight), _) => add_even(term, weight, tables, width, &mut cotangents),
            (Weights::Entries(entries), Layout::Diagonal(_) | Layout::Matched(_)) => {
                for (own, other) in [(rows, columns), (columns, rows)] {
                    let partners = tables[other].chunks_exact(width).zip(entries);
                    for (sum, (partner, &weight)) in
                        cotangents[own].chunks_exact_mut(width).zip(partners)
                    {
                        add(sum, weight, partner);
                    }
                }
            }
            (Weights::Entries(entries), Layout::Within(_)) => {
                add_combinations(
                    &(entries + entries.transpose()),
                    tables[0],
                    &mut cotangents[0],
                    run,
                )?;
            }
            (Weights::Entries(entries), Layout::Between(..)) => {
                add_combinations(&entries.transpose(), tables[1], &mut cotangents[0], run)?;
                add_combinations(entries, tables[0], &mut cotangents[1], run)?;
            }
        }
    }
    // The objective is a quadratic form in the features, so it is half their product with its gradient.
    let mut value = 0.0;
    let rows = tables.iter().flat_map(|table| table.chunks_exact(width));
    for (path, (row, of_row)) in
        rows.zip(cotangents.iter().flat_map(|own| own.chunks(width))).enumerate()
    {
        value +=
            row.iter().zip(of_row).map(|(feature, slope)| feature.widen() * slope).sum::<f64>()
                / 2.0;
        if !value.is_finite() {
            return Err(Error::NotFinite(path, path));
        }
    }
    Ok((value, cotangents))
}

fn add<T: Real>(sum: &mut [f64], weight: f64, row: &[T]) {
    sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value.widen());
}

/// With even weights, each path meets the sum of the other side's features, less its own.
fn add_even<T: Real>(
    term: &Term<'_>,
    weight: f64,
    tables: &[&[T]],
    width: usize,
    cotangents: &mut [Vec<f64>],
) {
    let [rows, columns] = term.sides;
    let sides = [(rows, columns), (columns, rows)];
    for &(own, other) in &sides[..if rows == columns { 1 } else { 2 }] {
        let mut total = vec![0.0; width];
        tables[other].chunks_exact(width).for_each(|row| add(&mut total, 1.0, row));
        cotangents[own].chunks_exact_mut(width).for_each(|sum| add(sum, weight, &total));
        if own == other {
            add(&mut cotangents[own], -weight, tables[own]);
        }
    }
}

/// Adds to row j of `sums` the combination of the rows of `table` in column j of `weights`.
fn add_combinations<T: Real>(
    weights: &DMatrix<f64>,
    table: &[T],
    sums: &mut [f64],
    run: Run<'_>,
) -> Result<(), Error> {
    let (count, combinations) = weights.shape();
    let width = table.len() / count;
    let by_feature = DMatrix::from_row_slice(count, width, table);
    let weights = weights.map(T::of);
    let tables = [by_feature.as_slice(), weights.as_slice()];
    match inner_products(Layout::Between(width, combinations), &tables, count, 0..count, run) {
        Ok(products) => add(sums, 1.0, products.as_slice()),
        Err(Error::NotFinite(_, column)) => return Err(Error::Gradient(column - width)),
        Err(other) => return Err(other),
    }
    Ok(())
}
