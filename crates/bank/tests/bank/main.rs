//! The bank: each summary's value, and what must not change the whole.

mod invariance;
mod summaries;
