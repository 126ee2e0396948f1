//! Counting the live cells of a scratch, between two generations of a pass.
//!
//! Everything here is inlined into an entry point that enables its instructions.

use std::ops::Range;

use super::layout::{HALO, LINE, MOST_ROWS, MOST_STRANDS, Scratch};
use super::vector::Vector;

/// The populations of this many bands share a word while they are added up.
const IN_WORD: usize = 4;

/// The population of each band of these `rows`. A grid's last band may have fewer rows.
#[inline(always)]
pub(super) fn count_each_band<V: Vector, const STRANDS: usize>(
    counts: &mut [u16],
    scratch: &Scratch<STRANDS>,
    rows: Range<usize>,
    masks: &[u64; STRANDS],
) {
    let (whole, rest) = counts.split_at_mut(rows.len() / LINE);
    match masks[0] == masks[STRANDS - 1] {
        true => count_bands::<V, STRANDS, true>(whole, scratch, rows.start, masks),
        false => count_bands::<V, STRANDS, false>(whole, scratch, rows.start, masks),
    }
    if let [last] = rest {
        *last = count_each_word(scratch, rows.end - rows.len() % LINE..rows.end, masks) as u16;
    }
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
    let mut sums = V::splat(0);
    for band in 0..counts.len() {
        let mut sum = V::splat(0);
        for part in 0..LINE / V::ROWS {
            let y = top + band * LINE + part * V::ROWS;
            let [ones, eighth, twos, fours] =
                strands_added::<V, STRANDS, IS_EVEN>(scratch, y, masks);
            // Most of what is awake around a small pattern is empty.
            if ones.or(eighth).or(twos).or(fours).any_row() != 0 {
                let mask = V::splat(if IS_EVEN { masks[0] } else { u64::MAX });
                let low = ones.and(mask).ones_in_bytes(0).add(eighth.and(mask).ones_in_bytes(0));
                let high = twos.and(mask).ones_in_bytes(1).add(fours.and(mask).ones_in_bytes(2));
                sum = sum.add(low.add(high).sum_of_bytes());
            }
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

/// The population of these `rows` of the scratch, at half the cost of counting each band.
#[inline(always)]
pub(super) fn count_rows<V: Vector, const STRANDS: usize>(
    scratch: &Scratch<STRANDS>,
    rows: Range<usize>,
    masks: &[u64; STRANDS],
) -> u64 {
    let end = rows.end - rows.len() % V::ROWS;
    let in_vectors = match masks[0] == masks[STRANDS - 1] {
        true => count_vectors::<V, STRANDS, true>(scratch, rows.start..end, masks),
        false => count_vectors::<V, STRANDS, false>(scratch, rows.start..end, masks),
    };
    in_vectors + count_each_word(scratch, end..rows.end, masks)
}

/// Each bit has a running sum, of which only the carries of weight eight are counted as they come.
#[inline(always)]
fn count_vectors<V: Vector, const STRANDS: usize, const IS_EVEN: bool>(
    scratch: &Scratch<STRANDS>,
    rows: Range<usize>,
    masks: &[u64; STRANDS],
) -> u64 {
    let mask = V::splat(if IS_EVEN { masks[0] } else { u64::MAX });
    let ([mut ones, mut twos, mut fours], mut eights) = ([V::splat(0); 3], V::splat(0));
    for y in rows.step_by(V::ROWS) {
        let [a, b, c, d, e, f, g, h] = strands::<V, STRANDS, IS_EVEN>(scratch, y, masks);
        let (first, second) = (add_into(&mut ones, a, b), add_into(&mut ones, c, d));
        let (third, fourth) = (add_into(&mut ones, e, f), add_into(&mut ones, g, h));
        let (early, late) =
            (add_into(&mut twos, first, second), add_into(&mut twos, third, fourth));
        eights =
            eights.add(add_into(&mut fours, early, late).and(mask).ones_in_bytes(0).sum_of_bytes());
    }
    let rest = ones
        .and(mask)
        .ones_in_bytes(0)
        .add(twos.and(mask).ones_in_bytes(1))
        .add(fours.and(mask).ones_in_bytes(2));
    eights.shift_up(3).add(rest.sum_of_bytes()).sum_of_rows()
}

/// Adds `a` and `b` to `sum`, bit by bit, and gives the carries.
#[inline(always)]
fn add_into<V: Vector>(sum: &mut V, a: V, b: V) -> V {
    let carries = V::majority(a, b, *sum);
    *sum = V::parity(a, b, *sum);
    carries
}

/// The ones of seven strands' sum, the eighth strand, and that sum's twos and fours.
#[inline(always)]
fn strands_added<V: Vector, const STRANDS: usize, const IS_EVEN: bool>(
    scratch: &Scratch<STRANDS>,
    y: usize,
    masks: &[u64; STRANDS],
) -> [V; 4] {
    let [mut ones, b, c, d, e, f, g, eighth] = strands::<V, STRANDS, IS_EVEN>(scratch, y, masks);
    let mut twos = add_into(&mut ones, b, c);
    let (second, third) = (add_into(&mut ones, d, e), add_into(&mut ones, f, g));
    let fours = add_into(&mut twos, second, third);
    [ones, eighth, twos, fours]
}

/// A vector's rows from row `y`. With `IS_EVEN`, the halo is left for the caller to mask.
#[inline(always)]
fn strands<V: Vector, const STRANDS: usize, const IS_EVEN: bool>(
    scratch: &Scratch<STRANDS>,
    y: usize,
    masks: &[u64; STRANDS],
) -> [V; MOST_STRANDS] {
    // Said here, this spares the loads their bounds checks.
    let y = y.min(MOST_ROWS + 2 * HALO);
    let mut words = [V::splat(0); MOST_STRANDS];
    for strand in 0..STRANDS {
        words[strand] = V::load(&scratch.0[strand], y).and(V::splat(if IS_EVEN {
            u64::MAX
        } else {
            masks[strand]
        }));
    }
    words
}

#[inline(always)]
fn count_each_word<const STRANDS: usize>(
    scratch: &Scratch<STRANDS>,
    rows: Range<usize>,
    masks: &[u64; STRANDS],
) -> u64 {
    let mut population = 0;
    for y in rows {
        for (strand, mask) in scratch.0.iter().zip(masks) {
            population += u64::from((strand[y] & mask).count_ones());
        }
    }
    population
}
