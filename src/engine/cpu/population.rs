//! Counts the live cells in the kernel's scratch buffer, between the generations of a pass.
//!
//! Counting the bits of a vector takes several instructions. So vectors first go through carry-save
//! adders, as in the Harley-Seal population count, and only the few that come out are counted.
//!
//! A row of the scratch is a few words, called *strands*. Throughout, `masks` has the bits of each
//! strand that belong to the tile, and not to the halo of its neighbours' cells. All of this is
//! inlined into a function that enables the vector instructions.

use std::ops::Range;

use super::layout::{HALO, LINE, MAX_ROWS, MAX_STRANDS, Scratch};
use super::vector::Vector;

/// Bands' counts are packed in 16-bit fields, so that one sum across a vector serves this many.
const BANDS_PER_WORD: usize = 4;

/// Fills `counts` with the population of each band (8 rows) of `rows`. The last band may be
/// shorter.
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

/// Counts whole bands, starting at row `top`. `SAME_MASKS` says that every strand has the same
/// mask, as it does when the tile's width is a multiple of `STRANDS`.
#[inline(always)]
fn count_bands<V: Vector, const STRANDS: usize, const SAME_MASKS: bool>(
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
                strands_added::<V, STRANDS, SAME_MASKS>(scratch, y, masks);
            // Most awake rows around a small pattern are empty, so skip those.
            if ones.or(eighth).or(twos).or(fours).or_of_rows() != 0 {
                let mask = V::splat(if SAME_MASKS { masks[0] } else { u64::MAX });
                let low = ones.and(mask).popcount_bytes(0).add(eighth.and(mask).popcount_bytes(0));
                let high = twos.and(mask).popcount_bytes(1).add(fours.and(mask).popcount_bytes(2));
                sum = sum.add(low.add(high).sum_of_bytes());
            }
        }
        sums = sums.shift_up(16).or(sum);
        if band % BANDS_PER_WORD == BANDS_PER_WORD - 1 || band + 1 == counts.len() {
            let together = sums.sum_of_rows();
            for back in 0..=band % BANDS_PER_WORD {
                counts[band - back] = (together >> (16 * back)) as u16;
            }
        }
    }
}

/// The total population of `rows`. This takes half as long as counting each band.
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

/// Counts `rows`, which fill whole vectors. Each bit position keeps a running sum in `ones`, `twos`
/// and `fours`, so the loop counts only the carries out of that, which are worth eight.
#[inline(always)]
fn count_vectors<V: Vector, const STRANDS: usize, const SAME_MASKS: bool>(
    scratch: &Scratch<STRANDS>,
    rows: Range<usize>,
    masks: &[u64; STRANDS],
) -> u64 {
    let mask = V::splat(if SAME_MASKS { masks[0] } else { u64::MAX });
    let ([mut ones, mut twos, mut fours], mut eights) = ([V::splat(0); 3], V::splat(0));
    for y in rows.step_by(V::ROWS) {
        let [a, b, c, d, e, f, g, h] = strands::<V, STRANDS, SAME_MASKS>(scratch, y, masks);
        let (first, second) = (add_into(&mut ones, a, b), add_into(&mut ones, c, d));
        let (third, fourth) = (add_into(&mut ones, e, f), add_into(&mut ones, g, h));
        let (early, delayed) =
            (add_into(&mut twos, first, second), add_into(&mut twos, third, fourth));
        eights = eights
            .add(add_into(&mut fours, early, delayed).and(mask).popcount_bytes(0).sum_of_bytes());
    }
    let rest = ones
        .and(mask)
        .popcount_bytes(0)
        .add(twos.and(mask).popcount_bytes(1))
        .add(fours.and(mask).popcount_bytes(2));
    eights.shift_up(3).add(rest.sum_of_bytes()).sum_of_rows()
}

/// A full adder at each bit: adds `a` and `b` to `sum`, and returns the carries.
#[inline(always)]
fn add_into<V: Vector>(sum: &mut V, a: V, b: V) -> V {
    let carries = V::majority(a, b, *sum);
    *sum = V::parity(a, b, *sum);
    carries
}

/// Adds up the first seven strands at each bit. Returns that sum's ones, the eighth strand, and the
/// sum's twos and fours.
#[inline(always)]
fn strands_added<V: Vector, const STRANDS: usize, const SAME_MASKS: bool>(
    scratch: &Scratch<STRANDS>,
    y: usize,
    masks: &[u64; STRANDS],
) -> [V; 4] {
    let [mut ones, b, c, d, e, f, g, eighth] = strands::<V, STRANDS, SAME_MASKS>(scratch, y, masks);
    let mut twos = add_into(&mut ones, b, c);
    let (second, third) = (add_into(&mut ones, d, e), add_into(&mut ones, f, g));
    let fours = add_into(&mut twos, second, third);
    [ones, eighth, twos, fours]
}

/// Loads a vector from row `y` of each strand. With `SAME_MASKS`, masking is left to the caller.
#[inline(always)]
fn strands<V: Vector, const STRANDS: usize, const SAME_MASKS: bool>(
    scratch: &Scratch<STRANDS>,
    y: usize,
    masks: &[u64; STRANDS],
) -> [V; MAX_STRANDS] {
    // This lets the compiler drop the loads' bounds checks.
    let y = y.min(MAX_ROWS + 2 * HALO);
    let mut words = [V::splat(0); MAX_STRANDS];
    for strand in 0..STRANDS {
        let mask = if SAME_MASKS { u64::MAX } else { masks[strand] };
        words[strand] = V::load(&scratch.0[strand], y).and(V::splat(mask));
    }
    words
}

/// Counts `rows` without vectors. It is for the few rows that do not fill one.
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
