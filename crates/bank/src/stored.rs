//! A bank as text.

use crate::{Axis, Bank, Error};
use serde::{Deserialize, Serialize};

/// The version of the stored form. It names each summary and spells out each member, so a change to
/// the tables of those needs no new version.
const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Stored<B> {
    format: u32,
    bank: B,
}

impl Bank {
    /// The bank as versioned JSON. Every number comes back exactly.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&Stored { format: FORMAT, bank: self }).expect("a bank is plain data")
    }

    /// Opens what [`to_json`](Self::to_json) wrote, in this release or an earlier one.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let damaged = |error: serde_json::Error| Error::Damaged(error.to_string());
        let envelope: Stored<serde::de::IgnoredAny> =
            serde_json::from_str(text).map_err(damaged)?;
        if envelope.format > FORMAT {
            return Err(Error::LaterFormat(envelope.format));
        }
        let Stored::<Self> { mut bank, format } = serde_json::from_str(text).map_err(damaged)?;
        let standard = &mut bank.standard;
        if format == 1 {
            // Its stretches lay on the grid of the profiles.
            standard.axis = Axis::even(standard.duration, standard.grid());
            standard.mean_path = vec![0.0; standard.grid() * standard.channels()];
        }
        let is_whole = standard.scales.spreads.len() == standard.channels()
            && standard.axis.is_whole()
            && standard.mean_path.len() == standard.axis.count() * standard.channels()
            && bank.summaries.iter().all(|summary| summary.fits(&bank.standard))
            && bank.aspects.iter().all(|aspect| aspect.summary < bank.summaries.len())
            && bank.tails.iter().all(|tail| tail.summary < bank.summaries.len());
        if is_whole {
            Ok(bank)
        } else {
            Err(Error::Damaged("its parts do not fit together".into()))
        }
    }
}
