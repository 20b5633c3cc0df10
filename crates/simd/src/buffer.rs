//! Scratch space that vectors load from at full speed.

use crate::Real;
use std::ops::{Deref, DerefMut, Range};

const CACHE_LINE: usize = 64;

/// A slice of floats that starts on a cache line, so that no vector straddles two.
#[derive(Debug, Default)]
pub struct Buffer<T> {
    storage: Vec<T>,
    used: Range<usize>,
}

impl<T: Real> Buffer<T> {
    /// Makes this `len` values long. Shortening keeps them; otherwise what they hold is unspecified.
    pub fn resize(&mut self, len: usize) -> &mut [T] {
        let slack = CACHE_LINE / size_of::<T>();
        if self.storage.len() < len + slack {
            self.storage = vec![T::zero(); len + slack];
        }
        let start = self.storage.as_ptr().align_offset(CACHE_LINE).min(slack);
        self.used = start..start + len;
        self
    }

    /// Makes this `len` zeros.
    pub fn zeroed(&mut self, len: usize) -> &mut [T] {
        self.resize(len).fill(T::zero());
        self
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.storage[self.used.clone()]
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.used.clone()]
    }
}
