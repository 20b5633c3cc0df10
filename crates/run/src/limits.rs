//! The stated limits, checked before anything is allocated.

use crate::Error;
use std::fmt;

/// The deepest signature level.
pub const MAX_DEPTH: usize = 32;
/// The most channels of a path.
pub const MAX_CHANNELS: usize = 1_000_000;
/// The most memory that one array may take, and the largest input file: 8 GiB.
pub const MAX_BYTES: f64 = (8u64 << 30) as f64;

/// An amount of memory. It is a float because refused sizes overflow any integer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bytes(pub f64);

impl fmt::Display for Bytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut amount = self.0;
        for unit in ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"] {
            if amount < 1024.0 {
                return write!(formatter, "{} {unit}", (amount * 10.0).round() / 10.0);
            }
            amount /= 1024.0;
        }
        write!(formatter, "{:.1e} bytes", self.0)
    }
}

impl std::error::Error for Bytes {}

/// Returns `count` if that many values of type `T` fit in [`MAX_BYTES`].
///
/// ```
/// use sigmoments_run::limits::fit;
///
/// let error = fit::<f64>(1e12, || "the matrix".into(), "use fewer paths").unwrap_err();
/// assert!(error.to_string().starts_with("the matrix would take 7.3 TiB"));
/// ```
pub fn fit<T>(
    count: f64,
    what: impl FnOnce() -> String,
    remedy: &'static str,
) -> Result<usize, Error> {
    let bytes = count * size_of::<T>() as f64;
    if bytes <= MAX_BYTES {
        Ok(count as usize)
    } else {
        Err(Error::TooLarge { what: what(), size: Bytes(bytes), remedy })
    }
}
