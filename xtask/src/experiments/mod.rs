//! The experiments of the paper's section 8, its error bounds, and an outside table.

mod convergence;
mod outside;
mod section8;

pub use section8::signature_kernel;

use crate::results::Part;

pub const PARTS: &[Part] = &[
    ("walk", section8::walk),
    ("signal", section8::signal),
    ("ticks", section8::ticks),
    ("bounds", convergence::bounds),
    ("rough", convergence::rough),
    ("scaling", outside::scaling),
];
