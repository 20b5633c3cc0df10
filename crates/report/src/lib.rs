//! Plots, and the HTML page that shows a comparison.
//!
//! The main function is [`page`]. Its result is one file with inline SVG and no script, so it can
//! be mailed, archived or shown in a notebook. All of the user's text is escaped.
//!
//! ```
//! use sigmoments::process::{Simulator, Walk};
//!
//! let [x, y] = [1, 2].map(|seed| Walk {}.simulate(10, 20, seed, Default::default()));
//! let html = sigmoments_report::page(&sigmoments::compare(&x?, &y?)?, &[]);
//! assert!(html.starts_with("<!DOCTYPE html>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chart;
mod page;
mod plots;

pub use chart::{Chart, Colour, panels};
pub use page::{association_page, page};
