//! Seeded random streams.

use rand::SeedableRng;

/// The seed that is used when none is given.
pub const DEFAULT_SEED: u64 = 0;

/// A random number generator whose output is the same on every platform.
pub type Stream = rand_chacha::ChaCha8Rng;

/// The stream of item `index` (a path, a permutation) for one `purpose` under `seed`.
///
/// Giving each item its own stream makes results independent of the thread count. The purpose
/// keeps apart, say, a simulation and a test that were given the same seed.
pub fn stream(seed: u64, purpose: &str, index: u64) -> Stream {
    let mut key = [0; 32];
    let (head, tail) = key.split_at_mut(8);
    head.copy_from_slice(&seed.to_le_bytes());
    for (position, byte) in purpose.bytes().enumerate() {
        tail[position % tail.len()] ^= byte;
    }
    let mut stream = Stream::from_seed(key);
    stream.set_stream(index);
    stream
}
