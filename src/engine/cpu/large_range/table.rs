//! The table of running sums, from which a few taps give each cell's neighbourhood sum.
//!
//! The table covers a *window*: the cells being computed and all within range of them. Its rows lie
//! end to end, so a step in any direction is a fixed distance, and a running sum along it is one
//! loop. That loop runs on from each row into the next, and its entries overflow and wrap. Neither
//! matters, since the taps cancel all but the neighbourhood.
//!
//! Rows are added in batches that fit the cache, to a ring that keeps only those still in range.
//! The loops here are inlined into functions that enable the vector instructions. They work on
//! arrays of fixed length, which the compiler turns into vectors with no leftover to handle.

use std::num::Wrapping;
use std::ops::{Add, AddAssign, Mul, Sub};

use super::taps::Tap;
use crate::life::{BRICK, Point, Rect};

/// The cells in a brick.
pub(super) const CELLS: usize = BRICK as usize;

/// An entry of the table. It must have as many values as there are possible sums, and the narrower
/// it is, the more of them fit a vector.
pub(super) trait Entry:
    bytemuck::Pod + Ord + AddAssign + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    fn wrapped(number: i64) -> Self;
}

macro_rules! entries {
    ($($type:ty),*) => {$(
        impl Entry for Wrapping<$type> {
            #[inline(always)]
            fn wrapped(number: i64) -> Self {
                Self(number as $type)
            }
        }
    )*};
}
entries!(u16, u32);

/// Four taps, of which the first two are added and the last two subtracted. `None` reads zeros.
#[derive(Clone, Copy)]
struct TapGroup<E> {
    taps: [Option<Point>; 4],
    weight: E,
}

/// A list of taps, arranged to be read four at a time.
pub(super) struct TapGroups<E>(Vec<TapGroup<E>>);

impl<E: Entry> TapGroups<E> {
    pub fn new(taps: &[Tap]) -> Self {
        let (mut taps, mut groups) = (taps.to_vec(), Vec::new());
        taps.sort_by_key(|tap| tap.weight.abs());
        for alike in taps.chunk_by(|a, b| a.weight.abs() == b.weight.abs()) {
            let weight = E::wrapped(alike[0].weight.abs().into());
            let [mut added, mut subtracted] = [1, -1].map(|sign| {
                alike.iter().filter(move |tap| tap.weight.signum() == sign).map(|tap| tap.at)
            });
            loop {
                let taps = [added.next(), added.next(), subtracted.next(), subtracted.next()];
                if taps == [None; 4] {
                    break;
                }
                groups.push(TapGroup { taps, weight });
            }
        }
        Self(groups)
    }
}

/// Turns bits into entries eight at a time, and takes their running sums along the row on the way.
pub(super) struct Unpacker<E> {
    /// For each byte: the running sums of its own bits, and what it adds to all later entries.
    by_byte: Box<[[[E; 8]; 2]; 256]>,
}

impl<E: Entry> Unpacker<E> {
    /// `distance` is the step of the running sums, which must divide 8, or `None` to take none.
    pub fn new(distance: Option<usize>) -> Self {
        let of_byte = |byte: usize| {
            let mut own: [E; 8] = std::array::from_fn(|bit| E::wrapped((byte >> bit & 1) as i64));
            let Some(distance) = distance else { return [own, [E::zeroed(); 8]] };
            for bit in distance..8 {
                own[bit] += own[bit - distance];
            }
            [own, std::array::from_fn(|bit| own[8 - distance + bit % distance])]
        };
        Self { by_byte: Box::new(std::array::from_fn(of_byte)) }
    }

    /// `carry` is what all earlier bits add. It starts as zeros, and is updated for the next call.
    #[inline(always)]
    pub fn unpack(&self, bits: &[u32], entries: &mut [E], carry: &mut [E; 8]) {
        let mut earlier = *carry;
        for (brick, bits) in entries.as_chunks_mut::<CELLS>().0.iter_mut().zip(bits) {
            for (eight, byte) in brick.as_chunks_mut::<8>().0.iter_mut().zip(bits.to_le_bytes()) {
                let [own, later] = self.by_byte[usize::from(byte)];
                *eight = plus(earlier, own);
                earlier = plus(earlier, later);
            }
        }
        *carry = earlier;
    }
}

#[inline(always)]
fn plus<E: Entry, const N: usize>(mut sums: [E; N], more: [E; N]) -> [E; N] {
    for index in 0..N {
        sums[index] += more[index];
    }
    sums
}

/// The `N` entries from `start` on.
#[inline(always)]
fn array_at<E: Entry, const N: usize>(entries: &[E], start: usize) -> [E; N] {
    entries[start..start + N].try_into().expect("the slice has that length")
}

/// Replaces `entries` by their running sums, each adding the one `distance` before it. `before` has
/// the last `distance` sums of the previous batch, and is empty for the first.
#[inline(always)]
pub(super) fn take_running_sums<E: Entry>(entries: &mut [E], distance: usize, before: &[E]) {
    for (entry, &earlier) in entries.iter_mut().zip(before) {
        *entry += earlier;
    }
    let mut index = distance;
    while distance >= CELLS && index + CELLS <= entries.len() {
        let sums = plus::<E, CELLS>(array_at(entries, index), array_at(entries, index - distance));
        entries[index..index + CELLS].copy_from_slice(&sums);
        index += CELLS;
    }
    for index in index..entries.len() {
        let earlier = entries[index - distance];
        entries[index] += earlier;
    }
}

/// The ring of the table's latest rows. Rows are numbered from the first that is added.
pub(super) struct Table<'a, E> {
    /// The ring, and then a row of zeros. Whole bricks are read, so each has a brick to spare at
    /// either end.
    entries: &'a mut [E],
    /// The entries in a row, which is a whole number of bricks.
    stride: usize,
    /// The rows in the ring.
    rows: usize,
    /// The number of the first row in the ring's current lap.
    lap: i64,
}

impl<'a, E: Entry> Table<'a, E> {
    /// A table that keeps `rows` rows in `memory`. It starts with `zeros` rows above row 0.
    pub fn new(memory: &'a mut Vec<u32>, stride: usize, rows: usize, zeros: usize) -> Self {
        const ALIGNMENT: usize = 64;
        let length = (rows + 1) * stride + 3 * CELLS;
        let words = (length * size_of::<E>() + ALIGNMENT) / size_of::<u32>();
        if memory.len() < words {
            // Growing in place would copy the old entries. Untouched zeros take no memory.
            *memory = vec![0; words.next_power_of_two()];
        }
        let skipped = memory.as_ptr().addr().wrapping_neg() % ALIGNMENT / size_of::<u32>();
        let entries = &mut bytemuck::cast_slice_mut(&mut memory[skipped..])[..length];
        entries[CELLS + (rows - zeros) * stride..].fill(E::zeroed());
        Self { entries, stride, rows, lap: 0 }
    }

    /// Where a row starts. It must be in the ring.
    #[inline(always)]
    fn start_of(&self, row: i64) -> usize {
        let place = row - self.lap + if row < self.lap { self.rows as i64 } else { 0 };
        CELLS + place as usize * self.stride
    }

    #[inline(always)]
    fn bricks(&self, start: usize, count: usize) -> &[[E; CELLS]] {
        self.entries[start..start + count * CELLS].as_chunks().0
    }

    /// Makes room for the next `count` rows, from `first` on. They must not pass the end of the ring.
    pub fn add_rows(&mut self, first: i64, count: usize) -> &mut [E] {
        if first == self.lap + self.rows as i64 {
            self.lap = first;
        }
        let start = self.start_of(first);
        &mut self.entries[start..start + count * self.stride]
    }

    /// Computes the neighbourhood sums of `rect`, row after row. It is relative to the window, and
    /// a whole number of bricks wide. Cells whose taps fall outside the window get meaningless sums.
    #[inline(always)]
    pub fn read(&self, groups: &TapGroups<E>, rect: Rect, sums: &mut [[E; CELLS]]) {
        let mut groups = &groups.0[..];
        match groups.split_first() {
            Some((first, others)) if first.weight == E::wrapped(1) => {
                self.read_group::<false>(first, rect, sums);
                groups = others;
            }
            _ => sums.fill([E::zeroed(); CELLS]),
        }
        for group in groups {
            self.read_group::<true>(group, rect, sums);
        }
    }

    /// If `ADDS`, adds the group's weighted sums to `sums`. Otherwise it stores them unweighted.
    #[inline(always)]
    fn read_group<const ADDS: bool>(
        &self,
        group: &TapGroup<E>,
        rect: Rect,
        sums: &mut [[E; CELLS]],
    ) {
        let (TapGroup { taps, weight }, count) = (*group, rect.width as usize / CELLS);
        let zeros = CELLS + self.rows * self.stride;
        // For each tap: where it reads, how that moves from row to row, and how far the ring's end is.
        let mut cursors = [(zeros, 0, usize::MAX); 4];
        for (cursor, tap) in cursors.iter_mut().zip(&taps) {
            if let Some(tap) = tap {
                let row = self.start_of(rect.y + tap.y);
                *cursor =
                    (row.wrapping_add_signed((rect.x + tap.x) as isize), self.stride, zeros - row);
            }
        }
        for sums in sums.chunks_exact_mut(count) {
            let (a, b) = (self.bricks(cursors[0].0, count), self.bricks(cursors[1].0, count));
            let (c, d) = (self.bricks(cursors[2].0, count), self.bricks(cursors[3].0, count));
            for brick in 0..count {
                let mut new = [E::zeroed(); CELLS];
                for (cell, new) in new.iter_mut().enumerate() {
                    let sum = a[brick][cell] + b[brick][cell] - c[brick][cell] - d[brick][cell];
                    *new = if ADDS { sums[brick][cell] + weight * sum } else { sum };
                }
                sums[brick] = new;
            }
            for (start, step, left) in &mut cursors {
                (*start, *left) = (*start + *step, *left - *step);
                if *left == 0 {
                    *left = self.rows * self.stride;
                    *start -= *left;
                }
            }
        }
    }
}

/// A range of sums, which may wrap around.
#[derive(Clone, Copy)]
pub(super) struct SumRange<E> {
    pub first: E,
    /// The last sum, less the first.
    pub span: E,
}

/// Sets the bit in `marks` of each cell whose sum lies in any of `ranges`.
#[inline(always)]
pub(super) fn mark_within<E: Entry>(
    sums: &[[E; CELLS]],
    ranges: &[SumRange<E>],
    marks: &mut [u32],
) {
    for &SumRange { first, span } in ranges {
        for (sums, marks) in sums.iter().zip(&mut *marks) {
            let mut flags = [0u8; CELLS];
            for (flag, &sum) in flags.iter_mut().zip(sums) {
                *flag = if sum - first <= span { u8::MAX } else { 0 };
            }
            let [low, high]: [wide::u8x16; 2] = bytemuck::cast(flags);
            *marks |= low.to_bitmask() | high.to_bitmask() << 16;
        }
    }
}
