//! What the host uploads: how to make soups, which soups to make, and the clusters known so far.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::sizes::MAX_BATCHES;
use crate::objects::SoupGenerator;
use crate::search::cluster_cache::ClusterCache;

/// The longest that the root of the soups' ids may be, in bytes.
pub(in crate::search) const MAX_ROOT_LENGTH: usize = 256;

/// This must match `Input` in `shaders/soups/common.wgsl`, which explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Input {
    end_of_serials: u32,
    root_length: u32,
    root: [u32; MAX_ROOT_LENGTH],
    sha_constants: [u32; 72],
    images: [[u32; 8]; 256],
    batches: [[u32; 4]; MAX_BATCHES],
}

impl Input {
    pub fn new(generator: &SoupGenerator) -> Self {
        let mut input = Self { root_length: generator.root.len() as u32, ..Zeroable::zeroed() };
        for (word, byte) in input.root.iter_mut().zip(generator.root.bytes()) {
            *word = byte.into();
        }
        for (words, cells) in input.images.iter_mut().zip(&generator.images) {
            for (word, cell) in words.iter_mut().zip(cells) {
                *word = cell + 1;
            }
        }
        // SHA-256's 64 round constants are the fractional parts of the first primes' cube roots,
        // and its 8 initial words are those of their square roots.
        let primes =
            (2..).filter(|&number| (2..number).all(|factor| number % factor != 0)).map(f64::from);
        let roots = primes.clone().take(64).map(f64::cbrt).chain(primes.map(f64::sqrt));
        for (word, root) in input.sha_constants.iter_mut().zip(roots) {
            *word = (root.fract() * 2f64.powi(32)) as u32;
        }
        input
    }

    /// Appends a batch, which takes the next `batch_size` serial numbers.
    pub fn add(&mut self, soups: &Range<u64>, batch_size: u32) {
        // The shader needs the soup's number in decimal and has no 64-bit integers, so the number
        // is split into groups of eight digits.
        const BASE: u64 = 100_000_000;
        let words = [
            soups.end - soups.start,
            soups.start % BASE,
            soups.start / BASE % BASE,
            soups.start / BASE / BASE,
        ];
        self.batches[(self.end_of_serials / batch_size) as usize % MAX_BATCHES] =
            words.map(|word| word as u32);
        self.end_of_serials = self.end_of_serials.wrapping_add(batch_size);
    }
}

/// Tracks the GPU's copy of the cluster cache, which is a hash table with linear probing. Only the
/// host inserts into it.
pub(super) struct ClusterTable {
    is_occupied: Vec<bool>,
    /// How many of the cache's keys have been uploaded.
    known: usize,
}

impl ClusterTable {
    pub const BUCKETS: usize = 2 * ClusterCache::CAPACITY;

    pub fn new() -> Self {
        Self { is_occupied: vec![false; Self::BUCKETS], known: 0 }
    }

    /// Calls `write` with the bucket and its contents for each cluster that is new in the cache.
    pub fn catch_up(
        &mut self,
        cluster_cache: &ClusterCache,
        mut write: impl FnMut(usize, [u32; 4]),
    ) {
        for (key, list_id) in cluster_cache.keys_after(self.known) {
            let mut bucket = key as u32 as usize % Self::BUCKETS;
            while self.is_occupied[bucket] {
                bucket = (bucket + 1) % Self::BUCKETS;
            }
            self.is_occupied[bucket] = true;
            self.known += 1;
            // 0 is an empty bucket, and 1 a cluster that is too complex.
            let value = list_id.map_or(1, |list_id| list_id.0 + 2);
            write(bucket, [key as u32, (key >> 32) as u32, value, 0]);
        }
    }
}
