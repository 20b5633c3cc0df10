//! Which second path goes with which first.

use crate::Error;
use crate::study::on_common_dates;
use foldhash::HashMap;
use sigmoments_path::Batch;

/// Both sides with partners at the same places, and a note of how they were matched.
pub(super) fn matched(
    given: [&Batch; 2],
    in_windows: bool,
) -> Result<([Batch; 2], Option<String>), Error> {
    let mut sides = given.map(Batch::clone);
    let [first, second] = given.map(Batch::records);
    let by_id = places(first.ids.as_deref(), second.ids.as_deref()).map(|own| ("id", own));
    let by_subject = || {
        let own = places(first.subjects.as_deref(), second.subjects.as_deref())?;
        Some(("subject, and by their order within it", own))
    };
    let note = match by_id.or_else(by_subject) {
        _ if given.iter().all(|own| own.len() == 1) => {
            if !in_windows {
                let remedy = "cut a long series into paths with {window}".into();
                return Err(Error::TooFew { counts: [1, 1], remedy });
            }
            on_common_dates(&mut sides)?
        }
        Some((what, (own, others))) => {
            let alone = given[0].len() + given[1].len() - 2 * own.len();
            let rest =
                (alone > 0).then(|| format!(" The {alone} without a partner were set aside."));
            sides = [given[0].select(&own)?, given[1].select(&others)?];
            Some(format!("Paths were matched by {what}.{}", rest.unwrap_or_default()))
        }
        None => Some("Paths were matched by position.".into()),
    };
    if sides[0].len() != sides[1].len() {
        return Err(Error::unpaired("paths", sides.each_ref().map(Batch::len)));
    }
    let unequal = sides[0].lengths().zip(sides[1].lengths()).find(|(a, b)| in_windows && a != b);
    unequal.map_or(Ok((sides, note)), |(a, b)| Err(Error::unpaired("points", [a, b])))
}

/// The places at which both lists have the same names, if any. A name that repeats goes in order.
fn places(first: Option<&[String]>, second: Option<&[String]>) -> Option<(Vec<usize>, Vec<usize>)> {
    let mut waiting: HashMap<&String, Vec<usize>> = HashMap::default();
    for (place, name) in second?.iter().enumerate().rev().filter(|own| !own.1.is_empty()) {
        waiting.entry(name).or_default().push(place);
    }
    let partner = |(place, name)| Some((place, waiting.get_mut(name)?.pop()?));
    let places: (Vec<usize>, Vec<usize>) = first?.iter().enumerate().filter_map(partner).unzip();
    (!places.0.is_empty()).then_some(places)
}
