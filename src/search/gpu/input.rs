//! What the device is told: how to make soups, which ones, and what the known clusters are.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::sizes::BATCHES;
use crate::objects::Seeds;
use crate::search::cluster_cache::Catalogue;

/// In bytes.
pub(in crate::search) const LONGEST_ROOT: usize = 256;

/// As in `shaders/soups/common.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Supply {
    end_of_serials: u32,
    root_length: u32,
    root: [u32; LONGEST_ROOT],
    sha_constants: [u32; 72],
    images: [[u32; 8]; 256],
    batches: [[u32; 4]; BATCHES],
}

impl Supply {
    pub fn new(seeds: &Seeds) -> Self {
        let mut supply = Self { root_length: seeds.root.len() as u32, ..Zeroable::zeroed() };
        supply.root.iter_mut().zip(seeds.root.bytes()).for_each(|(word, byte)| *word = byte.into());
        for (words, places) in supply.images.iter_mut().zip(&seeds.images) {
            words.iter_mut().zip(places).for_each(|(word, place)| *word = place + 1);
        }
        // SHA-256 adds the fractions of the first primes' cube roots, and starts from their square roots'.
        let primes =
            (2..).filter(|&number| (2..number).all(|factor| number % factor != 0)).map(f64::from);
        let roots = primes.clone().take(64).map(f64::cbrt).chain(primes.map(f64::sqrt));
        for (word, root) in supply.sha_constants.iter_mut().zip(roots) {
            *word = (root.fract() * 2f64.powi(32)) as u32;
        }
        supply
    }

    /// The soups get the serial numbers that follow the last batch's `length`.
    pub fn add(&mut self, soups: &Range<u64>, length: u32) {
        const BASE: u64 = 100_000_000;
        let words = [
            soups.end - soups.start,
            soups.start % BASE,
            soups.start / BASE % BASE,
            soups.start / BASE / BASE,
        ];
        self.batches[(self.end_of_serials / length) as usize % BATCHES] =
            words.map(|word| word as u32);
        self.end_of_serials = self.end_of_serials.wrapping_add(length);
    }
}

/// The host's side of the device's hash table of clusters.
pub(super) struct Shelving {
    is_taken: Vec<bool>,
    known: usize,
}

impl Shelving {
    pub const BUCKETS: usize = 2 * Catalogue::CAPACITY;

    pub fn new() -> Self {
        Self { is_taken: vec![false; Self::BUCKETS], known: 0 }
    }

    /// Gives `write` the bucket and the words of each cluster that is new.
    pub fn catch_up(&mut self, catalogue: &Catalogue, mut write: impl FnMut(usize, [u32; 4])) {
        for (key, entry) in catalogue.keys_after(self.known) {
            let mut bucket = key as u32 as usize % Self::BUCKETS;
            while std::mem::replace(&mut self.is_taken[bucket], true) {
                bucket = (bucket + 1) % Self::BUCKETS;
            }
            self.known += 1;
            write(
                bucket,
                [key as u32, (key >> 32) as u32, entry.map_or(1, |entry| entry.0 + 2), 0],
            );
        }
    }
}
