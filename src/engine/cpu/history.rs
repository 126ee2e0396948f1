//! What each band of a tile held in each generation of its last pass.
//!
//! Everything that a pass calls here is inlined into an entry point that enables its instructions.

use std::ops::Range;

use super::layout::{HALO, LINE, MOST_ROWS, MOST_STRANDS, Scratch, strand_mask};
use super::vector::Vector;
use crate::engine::tiles::Task;

const BANDS: usize = MOST_ROWS / LINE;
/// The populations of this many bands share a word while they are added up.
const IN_WORD: usize = 4;

/// By generation, then by band.
#[derive(Default)]
pub(super) struct BandHistory([[u16; BANDS]; HALO]);

impl BandHistory {
    /// Counts `rows` of a tile, of which the first lies at row `top` of the scratch.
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
        match masks[0] == masks[STRANDS - 1] {
            true => count_bands::<V, STRANDS, true>(
                &mut counts[first..first + whole],
                scratch,
                top,
                masks,
            ),
            false => count_bands::<V, STRANDS, false>(
                &mut counts[first..first + whole],
                scratch,
                top,
                masks,
            ),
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
    let mut masks = [0; STRANDS];
    for (strand, mask) in masks.iter_mut().enumerate() {
        *mask = strand_mask::<STRANDS>(strand, HALO..HALO + task.width as usize);
    }
    masks
}

/// Counts whole bands from row `top` of the scratch on. `IS_EVEN` says that all the masks are
/// equal, as they are in every tile but the last of a grid of awkward width.
#[inline(always)]
fn count_bands<V: Vector, const STRANDS: usize, const IS_EVEN: bool>(
    counts: &mut [u16],
    scratch: &Scratch<STRANDS>,
    top: usize,
    masks: &[u64; STRANDS],
) {
    // The last rows of a strand that a band can begin at. Said here, it spares the loads their bounds checks.
    const LAST: usize = MOST_ROWS + HALO;
    let mut sums = V::splat(0);
    for band in 0..counts.len() {
        let mut sum = V::splat(0);
        for part in 0..LINE / V::ROWS {
            let y = (top + band * LINE).min(LAST) + part * V::ROWS;
            sum = sum.add(ones_in_rows::<V, STRANDS, IS_EVEN>(scratch, y, masks).sum_of_bytes());
        }
        sums = sums.shift_up(16).or(sum);
        if band % IN_WORD == IN_WORD - 1 || band + 1 == counts.len() {
            let together = sums.sum_of_rows();
            for back in 0..=band % IN_WORD {
                counts[band - back] = (together >> (16 * back)) as u16;
            }
        }
    }
}

/// Bytes that add up to the population of a vector's rows, from row `y`.
#[inline(always)]
fn ones_in_rows<V: Vector, const STRANDS: usize, const IS_EVEN: bool>(
    scratch: &Scratch<STRANDS>,
    y: usize,
    masks: &[u64; STRANDS],
) -> V {
    let mut words = [V::splat(0); MOST_STRANDS];
    for strand in 0..STRANDS {
        words[strand] = V::load(&scratch.0[strand], y).and(V::splat(if IS_EVEN {
            u64::MAX
        } else {
            masks[strand]
        }));
    }
    // Adding the strands bit by bit first leaves half as many to count.
    let [a, b, c, d, e, f, g, h] = words;
    let (first, second) = (V::parity(a, b, c), V::parity(d, e, f));
    let (i, j, k) = (V::majority(a, b, c), V::majority(d, e, f), V::majority(first, second, g));
    let mask = V::splat(if IS_EVEN { masks[0] } else { u64::MAX });
    let ones =
        V::parity(first, second, g).and(mask).ones_in_bytes(0).add(h.and(mask).ones_in_bytes(0));
    ones.add(V::parity(i, j, k).and(mask).ones_in_bytes(1))
        .add(V::majority(i, j, k).and(mask).ones_in_bytes(2))
}
