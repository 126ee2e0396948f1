//! What each band of a tile held in each generation of its last pass.
//!
//! Everything that a pass calls here is inlined into an entry point that enables its instructions.

use std::ops::Range;

use super::layout::{HALO, LINE, MOST_ROWS, Scratch, strand_mask};
use super::vector::Vector;
use crate::engine::tiles::Task;

const BANDS: usize = MOST_ROWS / LINE;
/// The populations of this many bands share a word while they are added up.
const IN_WORD: usize = 4;

/// By generation, then by band.
#[derive(Default)]
pub(super) struct BandHistory([[u16; BANDS]; HALO]);

impl BandHistory {
    /// Counts `rows` of the task's tile, of which the first lies at row `top` of the scratch.
    #[inline(always)]
    pub fn count<V: Vector, const STRANDS: usize>(
        &mut self,
        generation: usize,
        rows: &Range<usize>,
        scratch: &Scratch<STRANDS>,
        top: usize,
        masks: &[u64; STRANDS],
    ) {
        let (first, whole) = (rows.start / LINE, rows.len() / LINE);
        let counts = &mut self.0[generation];
        let mut vector_masks = [V::splat(0); STRANDS];
        for (vector, &mask) in vector_masks.iter_mut().zip(masks) {
            *vector = V::splat(mask);
        }
        for (group, counts) in counts[first..first + whole].chunks_mut(IN_WORD).enumerate() {
            let mut sums = V::splat(0);
            for index in 0..counts.len() {
                let y = top + (group * IN_WORD + index) * LINE;
                sums = sums.or(band_by_row(scratch, y, &vector_masks).shift_up(16 * index as u32));
            }
            let together = sums.sum_of_rows();
            for (index, count) in counts.iter_mut().enumerate() {
                *count = (together >> (16 * index)) as u16;
            }
        }
        // A grid's last band may have fewer rows.
        let rest = top + whole * LINE..top + rows.len();
        if !rest.is_empty() {
            counts[first + whole] = 0;
            for (strand, mask) in scratch.0.iter().zip(masks) {
                for word in &strand[rest.clone()] {
                    counts[first + whole] += (word & mask).count_ones() as u16;
                }
            }
        }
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

/// The bits of each strand that hold the task's own cells.
#[inline(always)]
pub(super) fn own_cells<const STRANDS: usize>(task: &Task) -> [u64; STRANDS] {
    std::array::from_fn(|strand| strand_mask::<STRANDS>(strand, HALO..HALO + task.width as usize))
}

/// Words that add up to the population of the band at row `top`.
#[inline(always)]
fn band_by_row<V: Vector, const STRANDS: usize>(
    scratch: &Scratch<STRANDS>,
    top: usize,
    masks: &[V; STRANDS],
) -> V {
    // Said here, this spares the loads their bounds checks.
    let top = top.min(MOST_ROWS + HALO);
    let mut sums = V::splat(0);
    for part in 0..LINE / V::ROWS {
        let mut words = [V::splat(0); STRANDS];
        for strand in 0..STRANDS {
            words[strand] = V::load(&scratch.0[strand], top + part * V::ROWS).and(masks[strand]);
        }
        let bytes = match words[..] {
            // Adding the strands bit by bit first leaves half as many to count.
            [a, b, c, d, e, f, g, h] => {
                let (first, second) = (V::parity(a, b, c), V::parity(d, e, f));
                let carries =
                    [V::majority(a, b, c), V::majority(d, e, f), V::majority(first, second, g)];
                let fours = V::majority(carries[0], carries[1], carries[2]).ones_in_bytes();
                let twos = V::parity(carries[0], carries[1], carries[2])
                    .ones_in_bytes()
                    .add(fours.add(fours));
                V::parity(first, second, g)
                    .ones_in_bytes()
                    .add(h.ones_in_bytes())
                    .add(twos.add(twos))
            }
            _ => {
                let mut sum = V::splat(0);
                for word in words {
                    sum = sum.add(word.ones_in_bytes());
                }
                sum
            }
        };
        sums = sums.add(bytes.sum_of_bytes());
    }
    sums
}
