//! Which paths belong together: by subject, by pair and by stratum.

use super::Given;
use crate::Error;
use crate::wording::counted;
use foldhash::{HashMap, HashSet};
use sigmoments_path::{Batch, Records};
use sigmoments_run::Remedy;
use std::hash::Hash;

/// What ties paths together.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kin {
    None,
    Subjects,
    Pairs,
}

#[derive(Clone)]
pub(super) struct Kinship {
    pub kin: Kin,
    /// For each path of each sample, its *cluster*: its subject or pair, or else one of its own.
    pub clusters: Vec<Vec<usize>>,
    /// For each path of each sample, its stratum.
    pub strata: Vec<Vec<usize>>,
}

/// Numbers distinct keys from 0, in order of appearance.
pub(super) fn numbering<Key: Hash + Eq>() -> impl FnMut(Key) -> usize {
    let mut known = HashMap::default();
    move |key| {
        let next = known.len();
        *known.entry(key).or_insert(next)
    }
}

/// Numbers the `key(sample, path)` of every path.
fn numbered<Key: Hash + Eq>(
    samples: &[Batch],
    key: impl Fn(usize, usize) -> Key,
) -> Vec<Vec<usize>> {
    let mut number = numbering();
    let mut of_sample =
        |sample: usize| (0..samples[sample].len()).map(|path| number(key(sample, path))).collect();
    (0..samples.len()).map(&mut of_sample).collect()
}

/// Whether all samples were taken from one table or series.
pub(super) fn are_of_one_whole(samples: &[Batch]) -> bool {
    let digest = |own: &Batch| own.records().part_of.map(|whole| whole.digest);
    samples.iter().all(|own| digest(own).is_some() && digest(own) == digest(&samples[0]))
}

/// The values of the attribute `name` in the sample called `sample`.
pub(crate) fn attribute<'a>(
    paths: &'a Batch,
    sample: &str,
    name: &str,
) -> Result<&'a [String], Error> {
    paths.records().attribute(name).ok_or_else(|| {
        let known: Vec<&str> = paths.records().attributes.iter().map(|own| &*own.name).collect();
        let remedy = if known.is_empty() {
            "give each path one".into()
        } else {
            format!("choose from {}", known.join(", "))
        };
        Error::NoAttribute { sample: sample.into(), name: name.into(), remedy }
    })
}

/// Each sample's `list`, if all have one, and how many of its entries occur in more than one.
fn shared(
    samples: &[Batch],
    list: fn(&Records) -> Option<&[String]>,
) -> Option<(Vec<&[String]>, usize)> {
    let lists: Vec<&[String]> =
        samples.iter().map(|own| list(own.records())).collect::<Option<_>>()?;
    let mut counts: HashMap<&String, usize> = HashMap::default();
    for entry in lists.iter().flat_map(|own| own.iter().collect::<HashSet<_>>()) {
        *counts.entry(entry).or_default() += 1;
    }
    let count = counts.iter().filter(|&(entry, &samples)| samples > 1 && !entry.is_empty()).count();
    (count > 0).then_some((lists, count))
}

impl Kinship {
    pub fn find(
        samples: &[Batch],
        names: &[&str],
        given: Given<'_, '_>,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let mut columns = Vec::new();
        for (sample, name) in samples.iter().zip(names) {
            let own = given.settings.strata.iter().map(|column| attribute(sample, name, column));
            columns.push(own.collect::<Result<Vec<_>, _>>()?);
        }
        // Two files may well spell a site in different letter case.
        let strata = numbered(samples, |sample, path| {
            columns[sample].iter().map(|own| own[path].to_lowercase()).collect::<Vec<_>>()
        });
        if given.settings.paired {
            return Ok(Self { kin: Kin::Pairs, clusters: pairs(samples, notes)?, strata });
        }
        let singly = numbered(samples, |sample, path| (sample, path));
        let paths = samples.iter().map(Batch::len).sum::<usize>();
        let subject = |sample: usize, path: usize| {
            let subjects = samples[sample].records().subjects.as_ref();
            subjects.map(|own| &own[path]).filter(|own| !own.is_empty()).ok_or((sample, path))
        };
        let is_one_table = are_of_one_whole(samples);
        let clusters = numbered(samples, |sample, path| {
            ((!is_one_table).then_some(sample), subject(sample, path))
        });
        if let Some((_, count)) =
            shared(samples, |own| own.subjects.as_deref()).filter(|_| !is_one_table)
        {
            let remedy =
                Remedy::new("If they are the same, use {paired=true}").worded(given.spelling);
            let count = counted(count, "subject id");
            notes.push(format!("The samples have {count} in common, which were taken for different subjects. {remedy}."));
        }
        let has_one_subject = |own: &Vec<usize>| own.iter().all(|&cluster| cluster == own[0]);
        if clusters.iter().flatten().max().is_some_and(|last| last + 1 == paths) {
            Ok(Self { kin: Kin::None, clusters, strata })
        } else if clusters.iter().all(has_one_subject) {
            notes.push(
                "Each sample is from one subject, so the verdict holds for no others.".into(),
            );
            Ok(Self { kin: Kin::None, clusters: singly, strata })
        } else {
            let overruled = "Blocks were permuted as asked, so subjects were not kept whole.";
            notes.extend(given.settings.block.map(|_| overruled.into()));
            Ok(Self { kin: Kin::Subjects, clusters, strata })
        }
    }
}

/// Each path's pair: by subject or by id where those match, and otherwise by position.
fn pairs(samples: &[Batch], notes: &mut Vec<String>) -> Result<Vec<Vec<usize>>, Error> {
    // Of a single subject, the trials are the pairs.
    let by_subject = shared(samples, |own| own.subjects.as_deref()).filter(|own| own.1 > 1);
    let by_subject = by_subject.map(|own| ("subject", own));
    let by_id = || shared(samples, |own| own.ids.as_deref()).map(|own| ("id", own));
    if let Some((what, (lists, count))) = by_subject.or_else(by_id) {
        let clusters = numbered(samples, |sample, path| {
            Some(&lists[sample][path]).filter(|own| !own.is_empty()).ok_or((sample, path))
        });
        let alone = clusters.iter().flatten().max().map_or(0, |last| last + 1 - count);
        let rest = (alone > 0)
            .then(|| format!(" The {alone} without a partner were exchanged among themselves."));
        notes.push(format!("Paths were paired by {what}.{}", rest.unwrap_or_default()));
        return Ok(clusters);
    }
    if let Some(other) = samples.iter().find(|own| own.len() != samples[0].len()) {
        return Err(Error::unpaired("paths", [samples[0].len(), other.len()]));
    }
    notes.extend((samples[0].len() > 1).then(|| "Paths were paired by position.".into()));
    // The pairs of one subject still belong together.
    let subjects = samples.iter().find_map(|own| own.records().subjects.as_ref());
    let subjects = subjects.filter(|all| all.iter().any(|own| *own != all[0]));
    let subject = |path: usize| subjects.map(|own| &own[path]).filter(|own| !own.is_empty());
    Ok(numbered(samples, |_, path| subject(path).ok_or(path)))
}
