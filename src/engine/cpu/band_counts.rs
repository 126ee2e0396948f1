//! Remembers the population of each band (8 rows) of a tile, in each generation of its last pass.
//!
//! A sleeping band repeats that pass exactly. So these counts stay true while it sleeps, and give
//! its share of the total population when it wakes.

use std::ops::Range;

use super::layout::{HALO, LINE, MAX_ROWS};

const BANDS: usize = MAX_ROWS / LINE;

/// Populations, as `[generation][band]`.
#[derive(Default)]
pub(super) struct BandCounts([[u16; BANDS]; HALO]);

impl BandCounts {
    /// The counts, in one generation, of the bands that hold `rows`.
    #[inline(always)]
    pub fn bands(&mut self, generation: usize, rows: &Range<usize>) -> &mut [u16] {
        &mut self.0[generation][rows.start / LINE..rows.end.div_ceil(LINE)]
    }

    /// Zeroes the generations from `length` on, which an earlier and longer pass may have left.
    #[inline(always)]
    pub fn shorten(&mut self, length: usize) {
        self.0[length..].fill([0; BANDS]);
    }

    /// Adds the counts of the bands in the mask `bands` to each generation's population.
    #[inline(always)]
    pub fn add_to(&self, populations: &mut [u64], bands: u32) {
        for (population, counts) in populations.iter_mut().zip(&self.0) {
            let mut sum = 0;
            for (band, &count) in counts.iter().enumerate() {
                sum += u32::from(count) * (bands >> band & 1);
            }
            *population += u64::from(sum);
        }
    }

    /// A mask of the bands that held a live cell in any generation.
    #[inline(always)]
    pub fn ever_occupied(&self) -> u32 {
        let mut any = [0; BANDS];
        for counts in &self.0 {
            for (any, count) in any.iter_mut().zip(counts) {
                *any |= count;
            }
        }
        let mut bands = 0;
        for (band, &any) in any.iter().enumerate() {
            bands |= u32::from(any != 0) << band;
        }
        bands
    }
}
