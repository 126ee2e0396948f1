//! What the host uploads: how to make starts, which of them to make, and the clusters known so far.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::sizes::MAX_BATCHES;
use crate::life::{Point, Rect};
use crate::objects::SoupGenerator;
use crate::search::cluster_cache::ClusterCache;
use crate::search::source::{
    Collisions, MAX_TARGET_PERIOD, NEAR_WORDS, Segment, StartBatch, Starts, centred_segments,
    segments,
};

/// The longest that the root of the soups' ids may be, in bytes.
pub(in crate::search) const MAX_ROOT_LENGTH: usize = 256;

/// The words that each listed start takes: a length, and up to 64 segments. One with more segments is
/// left to the CPU.
pub(super) const LISTED_WORDS: usize = 1 + 2 * 64;

/// This must match `Input` in `shaders/soups/common.wgsl`, which explains the fields. The last of
/// those, `data`, follows it in the buffer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Input {
    pub end_of_serials: u32,
    max_population: u32,
    root_length: u32,
    root: [u32; MAX_ROOT_LENGTH],
    sha_constants: [u32; 72],
    images: [[u32; 8]; 256],
    batches: [[u32; 4]; MAX_BATCHES],
    collisions: CollisionInput,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CollisionInput {
    rows: u32,
    gliders_in_table: u32,
    gliders: u32,
    aim: [i32; 4],
    extra_delays: u32,
    target_box: [i32; 4],
    target_phases: [u32; MAX_TARGET_PERIOD + 1],
    shapes: [u32; 16],
    near: [u32; NEAR_WORDS],
}

impl Input {
    /// Describes `starts` to the shaders. Returns the description, and those words of the shader's
    /// `data` array that never change.
    pub fn new(starts: &Starts, max_population: Option<u64>) -> (Self, Vec<u32>) {
        let max_population = max_population.and_then(|it| it.try_into().ok()).unwrap_or(u32::MAX);
        let mut input = Self { max_population, ..Zeroable::zeroed() };
        let mut data = Vec::new();
        match starts {
            Starts::Soups(generator) => input.describe_soups(generator),
            Starts::Collisions(collisions) => data = input.describe_collisions(collisions),
            Starts::Listed(_) => {}
        }
        (input, data)
    }

    /// Returns the table and the target's segments.
    fn describe_collisions(&mut self, collisions: &Collisions) -> Vec<u32> {
        let words =
            |rect: Rect| [rect.x as i32, rect.y as i32, rect.width as i32, rect.height as i32];
        let own = &mut self.collisions;
        own.rows = collisions.table.len() as u32;
        own.gliders_in_table = collisions.gliders_in_table;
        own.gliders = collisions.gliders;
        own.aim = words(collisions.aim);
        own.extra_delays = collisions.extra_delays;
        own.target_box = collisions.target_bbox().map(words).unwrap_or_default();
        own.shapes = Collisions::glider_shapes();
        own.near.copy_from_slice(&collisions.near);
        let mut data = collisions.table.as_flattened().to_vec();
        own.target_phases[0] = data.len() as u32;
        for (end, cells) in own.target_phases[1..].iter_mut().zip(collisions.target_starts()) {
            data.extend(segments(&cells, Point::default()).flat_map(segment_words));
            *end = data.len() as u32;
        }
        data
    }

    fn describe_soups(&mut self, generator: &SoupGenerator) {
        self.root_length = generator.root.len() as u32;
        for (word, byte) in self.root.iter_mut().zip(generator.root.bytes()) {
            *word = byte.into();
        }
        for (words, cells) in self.images.iter_mut().zip(&generator.images) {
            for (word, cell) in words.iter_mut().zip(cells) {
                *word = cell + 1;
            }
        }
        // SHA-256's 64 round constants are the fractional parts of the first primes' cube roots,
        // and its 8 initial words are those of their square roots.
        let primes =
            (2..).filter(|&number| (2..number).all(|factor| number % factor != 0)).map(f64::from);
        let roots = primes.clone().take(64).map(f64::cbrt).chain(primes.map(f64::sqrt));
        for (word, root) in self.sha_constants.iter_mut().zip(roots) {
            *word = (root.fract() * 2f64.powi(32)) as u32;
        }
    }

    /// Appends a batch, which takes the next `batch_size` serial numbers.
    pub fn add(&mut self, starts: &Starts, soups: &Range<u64>, batch_size: u32) {
        // The shader needs a soup's number in decimal and has no 64-bit integers, so the number is
        // split into groups of eight digits.
        const BASE: u64 = 100_000_000;
        let [low, middle, high] = match starts {
            Starts::Collisions(collisions) => {
                let [row, lap] = collisions.row_and_lap(soups.start);
                [row, lap, 0]
            }
            _ => [soups.start % BASE, soups.start / BASE % BASE, soups.start / BASE / BASE]
                .map(|digits| digits as u32),
        };
        self.batches[(self.end_of_serials / batch_size) as usize % MAX_BATCHES] =
            [(soups.end - soups.start) as u32, low, middle, high];
        self.end_of_serials = self.end_of_serials.wrapping_add(batch_size);
    }
}

/// A batch's entries in the ring that `shaders/soups/start-listed.wgsl` reads.
pub(super) fn listed_words(batch: &StartBatch) -> Vec<u32> {
    let mut words = Vec::new();
    for number in batch.numbers.clone() {
        let entry = words.len();
        words.push(u32::MAX);
        if let Some(segments) = centred_segments(&batch.cells(number)) {
            words.extend(segments.flat_map(segment_words).take(LISTED_WORDS));
            words[entry] = (words.len() - entry - 1) as u32;
        }
        words.resize(entry + LISTED_WORDS, 0);
    }
    words
}

fn segment_words(Segment { at, bits }: Segment) -> [u32; 2] {
    [(at.y as u32) << 16 | at.x as u32 & 0xffff, bits]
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
