//! One pass over some tiles: copy each with its halo into a scratch that stays in the first-level
//! cache, advance it there, and copy the middle out.

use std::ops::Range;

use super::history::BandHistory;
use super::layout::{HALO, LINE, MOST_ROWS, SCRATCH_ROWS, Scratch, strand_mask, strand_masks};
use super::logic::{AnyCounts, Conway, Diagram, Known, Logic};
use super::scratch_counts::{count_each_band, count_rows};
use super::tile::TileData;
use super::vector::{Extension, InstructionSet, Vector, prefetch};
use crate::engine::circuit::{Circuit, Counting};
use crate::engine::tiles::{Activity, Slot, Task};

/// One task, the tile it writes, and what it found.
pub(super) struct Chore<'a> {
    pub task: &'a Task,
    pub next: TileData,
    pub activity: Activity,
    /// The tile's own, if the pass is counted and surveyed. Only such a one is ever recalled.
    pub history: Option<Box<BandHistory>>,
    pub populations: [u64; HALO],
}

/// What all the chores of one pass share.
pub(super) struct Pass<'a> {
    pub instructions: InstructionSet,
    pub circuit: &'a Circuit,
    pub current: &'a [TileData],
    pub empty: &'a TileData,
    pub length: usize,
    pub is_counted: bool,
    /// The distance from a side within which a change is reported, if activity is wanted at all.
    pub survey_margin: Option<usize>,
}

impl Pass<'_> {
    pub fn run<const STRANDS: usize>(&self, chores: &mut [Chore<'_>]) {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx512bw")]
        fn avx512<const STRANDS: usize>(pass: &Pass<'_>, chores: &mut [Chore<'_>]) {
            pass.run_on::<std::arch::x86_64::__m512i, STRANDS>(chores);
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2")]
        fn avx2<const STRANDS: usize>(pass: &Pass<'_>, chores: &mut [Chore<'_>]) {
            pass.run_on::<std::arch::x86_64::__m256i, STRANDS>(chores);
        }
        // SAFETY: an `InstructionSet` exists only for instructions that the processor has.
        match self.instructions.0 {
            #[cfg(target_arch = "x86_64")]
            Extension::Avx512 => unsafe { avx512::<STRANDS>(self, chores) },
            #[cfg(target_arch = "x86_64")]
            Extension::Avx2 => unsafe { avx2::<STRANDS>(self, chores) },
            #[cfg(test)]
            Extension::Emulated => self.run_on::<[u64; 8], STRANDS>(chores),
            Extension::Baseline => self.run_on::<wide::u64x2, STRANDS>(chores),
        }
    }

    #[inline(always)]
    fn run_on<V: Vector, const STRANDS: usize>(&self, mut chores: &mut [Chore<'_>]) {
        let scratch = &mut Scratch([[0; SCRATCH_ROWS]; STRANDS]);
        let mut wires = Vec::new();
        while let Some(chore) = chores.split_off_first_mut() {
            let mut ahead = self.lookahead::<STRANDS>(chores.first());
            let masks = self
                .is_counted
                .then(|| strand_masks::<STRANDS>(HALO..HALO + chore.task.width as usize));
            for rows in chore.task.rows() {
                let rows = rows.start as usize..rows.end as usize;
                self.gather::<V, STRANDS>(chore.task, &rows, scratch);
                for generation in 1..=self.length {
                    // Each generation is right in two rows fewer, and lies one row higher.
                    let margin = self.length - generation;
                    let count = (rows.len() + 2 * margin).min(MOST_ROWS + 2 * HALO);
                    self.generation::<V, STRANDS>(scratch, count, &mut ahead, &mut wires);
                    clear_walls::<V, STRANDS>(
                        chore.task,
                        rows.start as isize - margin as isize,
                        count,
                        scratch,
                    );
                    if let Some(masks) = &masks {
                        count_generation::<V, STRANDS>(
                            chore,
                            generation - 1,
                            &rows,
                            scratch,
                            margin,
                            masks,
                        );
                    }
                }
                self.scatter::<V, STRANDS>(chore, &rows, scratch);
            }
            if let Some(history) = &mut chore.history {
                history.shorten(self.length);
                history.add_to(&mut chore.populations[..self.length], chore.task.bands);
                // A spark that is gone by the end of each pass must keep its tile, and so its history.
                chore.activity.occupied |= history.ever_occupied() & chore.task.bands;
            }
        }
    }

    #[inline(always)]
    fn generation<V: Vector, const STRANDS: usize>(
        &self,
        scratch: &mut Scratch<STRANDS>,
        rows: usize,
        ahead: &mut Lookahead,
        wires: &mut Vec<[V; STRANDS]>,
    ) {
        macro_rules! sweep {
            (known $rule:expr) => {
                sweep!(Known::<{ $rule.even as i32 }, { $rule.odd as i32 }, { $rule.correction as i32 }>)
            };
            ($logic:expr) => {
                V::apart(#[inline(always)] || sweep::<V, STRANDS>($logic, scratch, rows, ahead))
            };
        }
        match self.circuit {
            Circuit::Conway => sweep!(Conway),
            Circuit::Counting(Counting::HIGHLIFE) => sweep!(known Counting::HIGHLIFE),
            Circuit::Counting(Counting::DAY_AND_NIGHT) => sweep!(known Counting::DAY_AND_NIGHT),
            Circuit::Counting(Counting::SEEDS) => sweep!(known Counting::SEEDS),
            Circuit::Counting(counting) if counting.correction == 0 => {
                sweep!(AnyCounts::<false>(*counting))
            }
            Circuit::Counting(counting) => sweep!(AnyCounts::<true>(*counting)),
            Circuit::Choices(choices) => sweep!(Diagram::new(choices, wires)),
        }
    }

    fn tile(&self, slot: Option<Slot>) -> &TileData {
        slot.map_or(self.empty, |slot| &self.current[slot.0 as usize])
    }

    /// Tasks come in reading order, so all that is new to the next one lies to its east.
    #[inline(always)]
    fn lookahead<const STRANDS: usize>(&self, next: Option<&Chore<'_>>) -> Lookahead {
        let Some(chore) = next.filter(|chore| chore.task.bands.count_ones() > 16) else {
            return Lookahead::default();
        };
        let [north, level, south] = chore.task.around.map(|row| self.tile(row[2]));
        for strand in 0..STRANDS {
            for line in [0, LINE] {
                prefetch(
                    north.strand::<STRANDS>(strand).as_ptr_range().end.wrapping_sub(line + LINE),
                );
                prefetch(south.strand::<STRANDS>(strand).as_ptr().wrapping_add(line));
            }
        }
        Lookahead {
            source: level.words().as_ptr(),
            target: chore.next.words().as_ptr(),
            left: level.words().len(),
        }
    }

    /// Copies `rows` and `self.length` more on each side, joined with the neighbours' cells.
    #[inline(always)]
    fn gather<V: Vector, const STRANDS: usize>(
        &self,
        task: &Task,
        rows: &Range<usize>,
        scratch: &mut Scratch<STRANDS>,
    ) {
        let (height, north_height) = (task.height as usize, task.north_height as usize);
        let from_north = self.length.saturating_sub(rows.start);
        let sources = [
            north_height - from_north..north_height,
            rows.start.saturating_sub(self.length)..height.min(rows.end + self.length),
            0..(rows.end + self.length).saturating_sub(height),
        ];
        let mut filled = 0;
        for (slots, source) in task.around.into_iter().zip(sources) {
            if source.is_empty() {
                continue;
            }
            let [west, own, east] = slots.map(|slot| self.tile(slot));
            for (strand, target) in scratch.0.iter_mut().enumerate() {
                // The west tile's cells lie its width earlier, and the east tile's ours later. A
                // halo is zero in storage, so the shifted rows do not overlap.
                let (in_west, in_east) =
                    (strand + task.west_width as usize, strand as isize - task.width as isize);
                let (down, up) =
                    ((in_west / STRANDS) as u32, -in_east.div_euclid(STRANDS as isize) as u32);
                let west = &west.strand::<STRANDS>(in_west % STRANDS)[source.clone()];
                let east = &east.strand::<STRANDS>(in_east.rem_euclid(STRANDS as isize) as usize)
                    [source.clone()];
                let own = &own.strand::<STRANDS>(strand)[source.clone()];
                let target = &mut target[filled..][..own.len()];
                let mut y = 0;
                while y + V::ROWS <= own.len() {
                    V::load(own, y)
                        .or(V::load(west, y).shift_down(down))
                        .or(V::load(east, y).shift_up(up))
                        .store(target, y);
                    y += V::ROWS;
                }
                for y in y..own.len() {
                    target[y] = own[y] | west[y] >> down | east[y] << up;
                }
            }
            filled += source.len();
        }
    }

    /// Copies the finished rows out, without their halo, and notes how they changed.
    #[inline(always)]
    fn scatter<V: Vector, const STRANDS: usize>(
        &self,
        chore: &mut Chore<'_>,
        rows: &Range<usize>,
        scratch: &mut Scratch<STRANDS>,
    ) {
        let task = chore.task;
        let cells = HALO..HALO + task.width as usize;
        let count = rows.len().next_multiple_of(LINE);
        for (strand, source) in scratch.0.iter_mut().enumerate() {
            if count > rows.len() {
                source[rows.len()..count].fill(0);
            }
            let keep = V::splat(strand_mask::<STRANDS>(strand, cells.clone()));
            let target = &mut chore.next.strand_mut::<STRANDS>(strand)[rows.start..][..count];
            for (target, source) in
                target.chunks_exact_mut(V::ROWS).zip(source.chunks_exact(V::ROWS))
            {
                V::load(source, 0).and(keep).store(target, 0);
            }
        }

        let Some(margin) = self.survey_margin else { return };
        let near_west = strand_mask::<STRANDS>(0, 0..cells.start + margin);
        let near_east =
            strand_mask::<STRANDS>(STRANDS - 1, cells.end.saturating_sub(margin)..64 * STRANDS);
        let (before, after) = (self.tile(Some(task.slot)).words(), chore.next.words());
        let stride = after.len() / STRANDS;
        for top in rows.clone().step_by(task.band as usize) {
            let (mut live, mut changed) = (V::splat(0), V::splat(0));
            for y in (top..(top + task.band as usize).min(rows.start + count)).step_by(V::ROWS) {
                for strand in 0..STRANDS {
                    let now = V::load(after, strand * stride + y);
                    live = live.or(now);
                    changed = changed.or(now.xor(V::load(before, strand * stride + y)));
                }
            }
            let (band, changed) = (top as u32 / task.band, changed.any_row());
            chore.activity.occupied |= u32::from(live.any_row() != 0) << band;
            chore.activity.changed |= u32::from(changed != 0) << band;
            chore.activity.changed_west |= u32::from(changed & near_west != 0) << band;
            chore.activity.changed_east |= u32::from(changed & near_east != 0) << band;
        }
    }
}

/// Counts `rows` of the chore's tile, of which the first lies at row `top` of the scratch.
#[inline(always)]
fn count_generation<V: Vector, const STRANDS: usize>(
    chore: &mut Chore<'_>,
    generation: usize,
    rows: &Range<usize>,
    scratch: &Scratch<STRANDS>,
    top: usize,
    masks: &[u64; STRANDS],
) {
    V::apart(
        #[inline(always)]
        || match &mut chore.history {
            Some(history) => count_each_band::<V, STRANDS>(
                history.bands(generation, rows),
                scratch,
                top..top + rows.len(),
                masks,
            ),
            None => {
                chore.populations[generation] +=
                    count_rows::<V, STRANDS>(scratch, top..top + rows.len(), masks)
            }
        },
    );
}

/// One generation of the scratch's first `rows`.
#[inline(always)]
fn sweep<V: Vector, const STRANDS: usize>(
    mut logic: impl Logic<V, STRANDS>,
    scratch: &mut Scratch<STRANDS>,
    rows: usize,
    ahead: &mut Lookahead,
) {
    // Said here, this spares the loop its bounds checks; and a copy of `ahead` stays in registers.
    let (rows, mut fetching) = (rows.min(MOST_ROWS + 2 * HALO), *ahead);
    let mut y = 0;
    while y < rows {
        logic.step(scratch, y);
        fetching.fetch_some();
        y += V::ROWS;
    }
    *ahead = fetching;
}

/// Kills the cells just beyond a dead edge, after every generation. Whatever grows farther out
/// cannot cross that line. `top` is the tile's row that lies first in the scratch.
#[inline(always)]
fn clear_walls<V: Vector, const STRANDS: usize>(
    task: &Task,
    top: isize,
    count: usize,
    scratch: &mut Scratch<STRANDS>,
) {
    for (is_wall, row) in [(task.walls.north, -1), (task.walls.south, task.height as isize)] {
        if is_wall && (0..count as isize).contains(&(row - top)) {
            for strand in &mut scratch.0 {
                strand[(row - top) as usize] = 0;
            }
        }
    }
    for (is_wall, position) in
        [(task.walls.west, HALO - 1), (task.walls.east, HALO + task.width as usize)]
    {
        if is_wall {
            let keep = V::splat(!(1 << (position / STRANDS)));
            for rows in scratch.0[position % STRANDS][..count.next_multiple_of(LINE)]
                .chunks_exact_mut(V::ROWS)
            {
                V::load(rows, 0).and(keep).store(rows, 0);
            }
        }
    }
}

/// The memory that the next task will need, fetched a little at a time during this one. Without
/// it, a grid larger than the caches waits for memory and for arithmetic in turn.
#[derive(Clone, Copy)]
struct Lookahead {
    source: *const u64,
    target: *const u64,
    left: usize,
}

impl Default for Lookahead {
    fn default() -> Self {
        Self { source: std::ptr::null(), target: std::ptr::null(), left: 0 }
    }
}

impl Lookahead {
    #[inline(always)]
    fn fetch_some(&mut self) {
        if self.left != 0 {
            // Each line is asked for twice, which spreads the requests over the whole task.
            self.left -= LINE / 2;
            prefetch(self.source.wrapping_add(self.left));
            prefetch(self.target.wrapping_add(self.left));
        }
    }
}
