//! The design that a study calls for, and the sentence that says so.

use super::kinship::{Kin, numbering};
use super::{Item, Study};
use crate::Error;
use crate::wording::listed;
use foldhash::{HashMap, HashSet};
use sigmoments_mmd::{DMatrix, Design, Labels, Statistic, Units, block_length};

/// Two units can only swap with each other, which changes no statistic.
const FEWEST_UNITS: usize = 3;
/// With fewer pairs of series than this, 5% is out of reach, so blocks of them are the pairs.
const FEWEST_PAIRS: usize = 6;
/// The fewest blocks that paired histories are cut into, which give 128 distinct splits.
const FEWEST_PAIRED_BLOCKS: usize = 8;
/// With fewer series than this, one's windows are rotated along its partner's.
const FEWEST_SERIES: usize = 8;

/// What is permuted against the paths.
#[derive(Clone, Copy)]
pub(crate) enum Labelling<'a> {
    /// The sample that each is in.
    Samples,
    /// A number for each path that was given.
    Covariate(&'a [f64]),
    /// A second path for each.
    Partners,
}

pub(crate) struct Plan {
    pub design: Design,
    /// What was treated as independent, and whether the level is exact.
    pub independence: String,
    pub is_exact: bool,
}

impl Labelling<'_> {
    /// What must be equal among the items of one unit.
    fn key(self, item: &Item) -> u64 {
        match self {
            Self::Samples | Self::Partners => item.sample as u64,
            Self::Covariate(values) => (values[item.path] + 0.0).to_bits(),
        }
    }

    /// The labels of units that begin with these items.
    fn labels(self, firsts: &[&Item]) -> Result<Labels, sigmoments_mmd::Error> {
        match self {
            Self::Samples => Labels::groups(firsts.iter().map(|own| own.sample).collect()),
            Self::Covariate(values) => {
                Labels::covariate(&firsts.iter().map(|own| values[own.path]).collect::<Vec<_>>())
            }
            Self::Partners => {
                Labels::covariate(&(0..firsts.len()).map(|unit| unit as f64).collect::<Vec<_>>())
            }
        }
    }
}

impl Study<'_> {
    /// `slow` gives a row for each item, of the summaries in which dependence would show.
    pub fn plan(
        &self,
        labelling: Labelling<'_>,
        slow: impl FnOnce() -> Result<DMatrix<f64>, Error>,
    ) -> Result<Plan, Error> {
        let kin = self.kinship.kin;
        let series: Vec<&[Item]> =
            self.items.chunk_by(|a, b| (a.sample, a.series) == (b.sample, b.series)).collect();
        let has_series = series.len() < self.items.len();
        let are_free = has_series && kin == Kin::None && self.settings.strata.is_empty();
        let overlap = self.items.iter().any(|item| item.series != item.path);
        let has_few_pairs = self.kinship.clusters[0].len() < FEWEST_PAIRS;

        let design = match (labelling, self.settings.block) {
            (Labelling::Samples, block)
                if kin == Kin::Pairs && (block.is_some() || (has_series && has_few_pairs)) =>
            {
                let blocks = self.paired_blocks(&series, slow)?;
                self.by_cluster(labelling, &blocks, Units::Blocks)?
            }
            (Labelling::Samples, Some(length)) => {
                let items: Vec<usize> = self.samples.iter().map(|own| own.len()).collect();
                Design::groups_in_blocks(&items, length)?
            }
            (Labelling::Samples, None) if are_free => {
                let of_sample = |own: &[&[Item]]| own.iter().map(|items| items.len()).collect();
                let sizes: Vec<Vec<usize>> =
                    series.chunk_by(|a, b| a[0].sample == b[0].sample).map(of_sample).collect();
                let sizes: Vec<&[usize]> = sizes.iter().map(Vec::as_slice).collect();
                Design::dependent_groups(&sizes, slow()?.as_view())?
            }
            (Labelling::Covariate(_), _) if are_free && overlap => self.rotated(labelling)?,
            (Labelling::Partners, _) if are_free && series.len() < FEWEST_SERIES => {
                self.rotated(labelling)?
            }
            _ => {
                let cluster = |item: &Item| self.kinship.clusters[item.sample][item.series];
                let clusters: Vec<usize> = self.items.iter().map(cluster).collect();
                let units = if kin == Kin::None { Units::Series } else { Units::Subjects };
                self.by_cluster(labelling, &clusters, units)?
            }
        };
        Ok(self.described(design, labelling))
    }

    fn rotated(&self, labelling: Labelling<'_>) -> Result<Design, Error> {
        Ok(Design::new(labelling.labels(&self.items.iter().collect::<Vec<_>>())?)?.rotated())
    }

    /// A unit is what one cluster has under one label. Units are exchanged within the stratum that
    /// they were given and, if their cluster has several, within that too.
    fn by_cluster(
        &self,
        labelling: Labelling<'_>,
        clusters: &[usize],
        units: Units,
    ) -> Result<Design, Error> {
        let mut number = numbering();
        let keys = self.items.iter().zip(clusters).map(|(item, &own)| (own, labelling.key(item)));
        let unit_of: Vec<usize> = keys.map(&mut number).collect();
        let mut firsts = Vec::new();
        let mut units_in: HashMap<usize, usize> = HashMap::default();
        for (item, &unit) in unit_of.iter().enumerate() {
            if unit == firsts.len() {
                firsts.push(item);
                *units_in.entry(clusters[item]).or_default() += 1;
            }
        }
        let stratum = |item: usize| {
            let Item { sample, path, .. } = self.items[item];
            let own = Some(clusters[item]).filter(|cluster| units_in[cluster] > 1);
            (own, self.kinship.strata[sample][path])
        };
        let strays = |&item: &usize| stratum(item) != stratum(firsts[unit_of[item]]);
        if let Some(item) = (0..unit_of.len()).find(strays) {
            let Item { sample, path, .. } = self.items[item];
            return Err(Error::SplitSubject { sample: self.names[sample].into(), path });
        }

        if firsts.len() < FEWEST_UNITS {
            return Err(Error::TooFewUnits(firsts.len()));
        }
        let labels =
            labelling.labels(&firsts.iter().map(|&item| &self.items[item]).collect::<Vec<_>>())?;
        let strata: Vec<usize> =
            firsts.iter().map(|&item| stratum(item)).map(numbering()).collect();
        let mut design = Design::new(labels)?.within(&strata)?;
        if design.ways() == 1.0 {
            return Err(Error::NothingToExchange);
        }
        if firsts.len() < unit_of.len() || units == Units::Blocks {
            design = design.of_items(units, &unit_of)?;
        }
        // The mean of few trials varies more than that of many.
        let statistic =
            if design.has_equal_units() { design.statistic() } else { Statistic::Studentized };
        Ok(design.with_statistic(statistic))
    }

    /// For each item of paired series, its block. The blocks at one place in a pair are one cluster.
    fn paired_blocks(
        &self,
        series: &[&[Item]],
        slow: impl FnOnce() -> Result<DMatrix<f64>, Error>,
    ) -> Result<Vec<usize>, Error> {
        // Without windows, the paths themselves are in order of time.
        let places: Vec<(usize, usize)> = match self.settings.window {
            Some(_) => {
                let pair = |item: &Item| self.kinship.clusters[item.sample][item.path];
                series.iter().flat_map(|own| own.iter().map(pair).zip(0..)).collect()
            }
            None => self
                .items
                .iter()
                .map(|own| (0, self.kinship.clusters[own.sample][own.path]))
                .collect(),
        };
        let count = self.samples[0].len();
        let length = match self.settings.block {
            Some(length) => length,
            None => {
                // What the two share cancels, so only the dependence of their difference counts.
                let second = places.iter().zip(0..).skip(count).take(self.samples[1].len());
                let second: HashMap<&(usize, usize), usize> = second.collect();
                let partners = (0..count).filter_map(|own| Some((own, *second.get(&places[own])?)));
                let (own, others): (Vec<usize>, Vec<usize>) = partners.unzip();
                let slow = slow()?;
                let differences = slow.select_rows(&own) - slow.select_rows(&others);
                block_length(&[own.len()], differences.as_view())
            }
        };
        let length = length.min(count / FEWEST_PAIRED_BLOCKS).max(1);
        Ok(places.iter().map(|(pair, place)| (pair, place / length)).map(numbering()).collect())
    }

    fn described(&self, design: Design, labelling: Labelling<'_>) -> Plan {
        let labels = design.labels();
        let counts = match labelling {
            Labelling::Samples if self.samples.len() == 2 => listed(design.counts()),
            Labelling::Samples => {
                listed(labels.contrasts().map(|own| own.iter().filter(|&&inside| inside).count()))
            }
            _ if self.kinship.kin == Kin::Subjects => {
                let subjects = self.items.iter().map(|item| self.kinship.clusters[0][item.path]);
                subjects.collect::<HashSet<_>>().len().to_string()
            }
            _ => labels.units().to_string(),
        };
        let is_within = design.strata().len() > 1;
        let what = match (self.kinship.kin, design.units()) {
            (_, Units::Stretches) => format!(
                "No window was treated as independent: the labels were moved along all {} in their order",
                labels.units()
            ),
            (Kin::Pairs, Units::Blocks) => {
                format!("Blocks of neighbouring pairs were treated as independent ({counts})")
            }
            (_, Units::Blocks) => {
                format!("Blocks of neighbours were treated as independent ({counts})")
            }
            (Kin::Pairs, _) => format!(
                "Pairs were treated as independent, and exchanged within themselves ({counts})"
            ),
            (Kin::Subjects, _) if self.spans_labels(labelling) => format!(
                "Subjects were treated as independent, and their conditions were exchanged within them ({counts})"
            ),
            (Kin::Subjects, _) => {
                format!("Subjects were treated as independent, and moved whole ({counts})")
            }
            (_, Units::Paths) => format!("Paths were treated as independent ({counts})"),
            _ => format!("Whole series were treated as independent ({counts})"),
        };
        let within = match &self.settings.strata {
            names if names.is_empty() || !is_within => String::new(),
            names => format!(" within each {}", listed(names)),
        };
        let is_approximate = matches!(design.units(), Units::Blocks | Units::Stretches);
        let is_exact = !is_approximate && design.has_equal_units();
        let level = match (is_exact, is_approximate) {
            (true, _) => "exact",
            (_, true) => "approximate",
            _ => "exact if their sizes are unrelated to what is tested, and otherwise approximate",
        };
        Plan { design, independence: format!("{what}{within}; the level is {level}."), is_exact }
    }

    /// Whether some subject has paths under more than one label.
    fn spans_labels(&self, labelling: Labelling<'_>) -> bool {
        let mut first_label = HashMap::default();
        self.items.iter().any(|item| {
            let cluster = self.kinship.clusters[item.sample][item.path];
            *first_label.entry(cluster).or_insert(labelling.key(item)) != labelling.key(item)
        })
    }
}
