//! What each band of a tile held in each generation of its last pass.

use std::ops::Range;

use super::layout::{HALO, LINE, MOST_ROWS};

const BANDS: usize = MOST_ROWS / LINE;

/// By generation, then by band.
#[derive(Default)]
pub(super) struct BandHistory([[u16; BANDS]; HALO]);

impl BandHistory {
    /// The bands that hold these rows.
    #[inline(always)]
    pub fn bands(&mut self, generation: usize, rows: &Range<usize>) -> &mut [u16] {
        &mut self.0[generation][rows.start / LINE..rows.end.div_ceil(LINE)]
    }

    /// Forgets the generations that a longer pass left.
    #[inline(always)]
    pub fn shorten(&mut self, length: usize) {
        self.0[length..].fill([0; BANDS]);
    }

    /// Adds what these bands held to the population of each generation.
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

    /// The bands that held a live cell in some generation.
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
