//! Lane vectors with run-time dispatch, so that a plain `cargo add` gets the machine's full speed.
//!
//! Write a loop once as a [`Task`], generic over the float type and the instruction set, and give
//! it to [`Level::run`]. Everything below the dispatch must be `#[inline(always)]`: a function
//! that is not inlined is compiled for the baseline processor, and is many times slower.
//!
//! Formulas that should serve scalars as well are written over [`Number`].
//!
//! ```
//! use sigmoments_simd::{Isa, Lanes, Level, Number, Task};
//!
//! struct Exp<'a>(&'a mut [f64]);
//!
//! impl Task<f64> for Exp<'_> {
//!     type Output = ();
//!     #[inline(always)]
//!     fn run<S: Isa>(self, lanes: Lanes<S, f64>) {
//!         for chunk in self.0.chunks_exact_mut(lanes.width()) {
//!             lanes.load(chunk).exp().store(chunk);
//!         }
//!     }
//! }
//!
//! let mut values = [0.0; 16];
//! Level::current().run(Exp(&mut values));
//! assert_eq!(values, [1.0; 16]);
//! ```

mod buffer;
mod dual;
mod elementary;
mod lanes;
mod level;
mod number;
mod real;
mod transpose;
mod vector;

pub use buffer::Buffer;
pub use dual::Dual;
/// An instruction set, such as AVX2. A value of it proves that the processor has it.
pub use fearless_simd::Simd as Isa;
pub use lanes::Lanes;
pub use level::{Level, Task};
pub use number::Number;
pub use real::Real;
pub use sigmoments_tensor::Arithmetic;
pub use vector::Vector;
