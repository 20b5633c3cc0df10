//! Making datasets agree in their channels and times.

use crate::options::{counted, listed, same_name};
use crate::{Clock, Dataset, Error};
use sigmoments_path::{Batch, Records};
use sigmoments_run::Remedy;

/// The most distinct notes of a folder's files that are repeated.
const MOST_NOTES: usize = 12;

/// The channels that `wanted` picks of `count` that have no names. They are picked by number or, if
/// there are just as many as names were given, all take those names.
pub(crate) fn picked_channels(wanted: &[String], count: usize) -> Result<Vec<usize>, Error> {
    let number = |name: &String| {
        name.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&channel| channel < count)
    };
    match wanted.iter().map(number).collect::<Option<Vec<usize>>>() {
        Some(channels) if !wanted.is_empty() => Ok(channels),
        _ if wanted.is_empty() || wanted.len() == count => Ok((0..count).collect()),
        _ => Err(Error::new(format!("its {count} channels have no names"))
            .remedy("give {columns} as numbers from 1")),
    }
}

impl Dataset {
    /// Takes `wanted` as the channels' names, unless those are numbers.
    pub(crate) fn named_by(self, wanted: &[String]) -> Self {
        let are_names = wanted.iter().any(|name| name.trim().parse::<usize>().is_err());
        Self { channel_names: are_names.then(|| wanted.to_vec()), ..self }
    }

    /// Makes two datasets comparable. Channels are matched by name. Times of different kinds give
    /// way to step numbers, since days cannot be compared with those.
    pub fn align(&mut self, other: &mut Self) -> Result<(), Error> {
        other.match_channels(self)?;
        let is_telling = |names: &Vec<String>| names != &["value"];
        self.channel_names =
            self.channel_names.take().filter(is_telling).or(other.channel_names.clone());
        if self.clock != other.clock {
            for dataset in [self, other].into_iter().filter(|dataset| dataset.clock != Clock::Steps)
            {
                dataset.paths = dataset.paths.clone().in_steps()?;
                dataset.clock = Clock::Steps;
                dataset.notes.push(
                    "its times were set aside, as the other sample has none of that kind".into(),
                );
            }
        }
        Ok(())
    }

    /// Makes any number of datasets [comparable](Self::align).
    pub fn align_all(datasets: &mut [Self]) -> Result<(), Error> {
        let Some((first, others)) = datasets.split_first_mut() else { return Ok(()) };
        // The first round settles the first dataset's clock and names, and the second hands them on.
        (0..2).try_for_each(|_| others.iter_mut().try_for_each(|other| first.align(other)))
    }

    /// Puts our channels in the order of `model`'s.
    fn match_channels(&mut self, model: &Self) -> Result<(), Error> {
        let count = self.paths.channels();
        if count != model.paths.channels() {
            let problem = format!(
                "it has {}, and {} has {}",
                counted(count, "channel"),
                model.name,
                model.paths.channels()
            );
            let remedy = self.shared_channels(model.channel_names.as_deref().unwrap_or_default());
            return Err(self.fail(Error::new(problem).remedy(remedy)));
        }
        model.channel_names.as_ref().map_or(Ok(()), |wanted| self.order_channels(wanted))
    }

    fn shared_channels(&self, wanted: &[String]) -> Remedy {
        let is_wanted = |name: &&String| wanted.iter().any(|other| same_name(name, other));
        let shared: Vec<String> =
            self.channel_names.iter().flatten().filter(is_wanted).cloned().collect();
        if shared.is_empty() {
            return "pick the same ones with {columns}, or give an array's {axes}".into();
        }
        Remedy::new("rename them, or pick the shared ones with {columns=?}").with(shared.join(","))
    }

    /// Puts the channels in the order of their names in `wanted`, if they have names.
    pub fn order_channels(&mut self, wanted: &[String]) -> Result<(), Error> {
        let Some(names) = self.channel_names.clone() else { return Ok(()) };
        if names.len() == wanted.len() && names.iter().zip(wanted).all(|(a, b)| same_name(a, b)) {
            return Ok(());
        }
        let mut order: Vec<usize> = Vec::new();
        for name in wanted {
            let own = (0..names.len())
                .find(|channel| same_name(&names[*channel], name) && !order.contains(channel));
            order.extend(own);
        }
        if order.is_empty() {
            self.notes
                .push(format!("its channels were matched by position with {}", listed(wanted)));
            return Ok(());
        }
        if order.len() < names.len().max(wanted.len()) {
            let problem = format!(
                "its channels are {}, where {} were expected",
                listed(&names),
                listed(wanted)
            );
            return Err(self.fail(Error::new(problem).remedy(self.shared_channels(wanted))));
        }
        self.notes.push("its channels were put in the other's order, by name".into());
        self.paths = self.paths.with_channels(&order)?;
        self.channel_names = Some(order.iter().map(|&channel| names[channel].clone()).collect());
        Ok(())
    }

    /// The paths of all `parts`, such as a folder's files, each with a name that goes into its ids.
    pub(crate) fn join(
        mut parts: Vec<(String, Self)>,
        mut notes: Vec<String>,
    ) -> Result<Self, Error> {
        let Some((_, first)) = parts.first().cloned() else {
            return Err(Error::new("there is nothing to read"));
        };
        let mut seen: Vec<String> = Vec::new();
        for (name, part) in &mut parts {
            part.match_channels(&first)?;
            if part.clock != first.clock {
                let problem = format!(
                    "its times are of another kind than those of {}; give all the same columns",
                    first.name
                );
                return Err(part.fail(Error::new(problem)));
            }
            let records = part.paths.records();
            let id = |path: usize| match &records.ids {
                _ if part.paths.len() == 1 => name.clone(),
                Some(ids) => format!("{name}/{}", ids[path]),
                None => format!("{name}/{path}"),
            };
            let records =
                Records { ids: Some((0..part.paths.len()).map(id).collect()), ..records.clone() };
            part.paths = part.paths.clone().with_records(records)?;
            let news = part.notes.iter().filter(|note| !first.notes.contains(note));
            seen.extend(news.map(|note| format!("in {name}, {note}")));
        }
        notes.push(format!("the first was read as: {}", first.notes.join(", ")));
        let untold = seen.len().saturating_sub(MOST_NOTES);
        notes.extend(seen.into_iter().take(MOST_NOTES));
        notes.extend((untold > 0).then(|| format!("{untold} more such notes")));
        let labels = parts.iter().map(|(_, part)| part.labels.clone()).collect::<Option<Vec<_>>>();
        let paths = Batch::join(&parts.iter().map(|(_, part)| &part.paths).collect::<Vec<_>>())?;
        Ok(Self { paths, labels: labels.map(|labels| labels.concat()), notes, ..first })
    }
}
