//! One pass over some tiles: copy each with its halo into a scratch that stays in the first-level
//! cache, advance it there, and copy the middle out.

use std::ops::Range;

use super::history::BandHistory;
use super::layout::{HALO, LINE, MOST_ROWS, SCRATCH_ROWS, Scratch, strand_mask, strand_masks};
use super::logic::{AnyCounts, Conway, Known, Logic};
use super::recipe::Recipe;
use super::routine::Room;
use super::scratch_counts::{count_each_band, count_rows};
use super::tile::TileData;
use super::vector::{Extension, InstructionSet, Vector, prefetch};
use crate::engine::circuit::Counting;
use crate::engine::tiles::{Activity, Slot, Task, Walls};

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
    pub recipe: &'a Recipe,
    pub layers: usize,
    pub range: usize,
    pub is_odd: bool,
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
        let (mut first, mut several) = ([Scratch([[0; SCRATCH_ROWS]; STRANDS])], Vec::new());
        // With several layers, the first one's place is taken for counting their union.
        let (layers, mut union): (&mut [_], _) = match self.layers {
            1 => (&mut first, None),
            layers => {
                several.resize(layers, first[0]);
                (&mut several, Some(&mut first[0]))
            }
        };
        let mut room = Room::default();
        while let Some(chore) = chores.split_off_first_mut() {
            let mut ahead = self.lookahead::<STRANDS>(chores.first());
            let masks = self
                .is_counted
                .then(|| strand_masks::<STRANDS>(HALO..HALO + chore.task.width as usize));
            for rows in chore.task.rows() {
                let rows = rows.start as usize..rows.end as usize;
                for (layer, scratch) in layers.iter_mut().enumerate() {
                    self.gather::<V, STRANDS>(chore.task, &rows, layer, scratch);
                }
                for generation in 1..=self.length {
                    // Each generation is right in a range fewer at each end, and lies a range higher.
                    let margin = (self.length - generation) * self.range;
                    let count = (rows.len() + 2 * margin).min(MOST_ROWS + 2 * HALO);
                    self.generation::<V, STRANDS>(
                        layers,
                        generation - 1,
                        count,
                        &mut ahead,
                        &mut room,
                    );
                    if chore.task.walls != Walls::default() {
                        let top = rows.start as isize - margin as isize;
                        for scratch in &mut *layers {
                            clear_walls::<V, STRANDS>(chore.task, self.range, top, count, scratch);
                        }
                    }
                    if let Some(masks) = &masks {
                        let counted = match &mut union {
                            Some(union) => united(union, layers, margin..margin + rows.len()),
                            None => &layers[0],
                        };
                        count_generation::<V, STRANDS>(
                            chore,
                            generation - 1,
                            &rows,
                            counted,
                            margin,
                            masks,
                        );
                    }
                }
                for (layer, scratch) in layers.iter_mut().enumerate() {
                    self.scatter::<V, STRANDS>(chore, &rows, layer, scratch);
                }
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
        layers: &mut [Scratch<STRANDS>],
        generation: usize,
        rows: usize,
        ahead: &mut Lookahead,
        room: &mut Room,
    ) {
        match self.recipe {
            Recipe::Conway => V::apart(
                #[inline(always)]
                || sweep::<V, STRANDS>(Conway, &mut layers[0], rows, ahead),
            ),
            &Recipe::Counting(counting) => sweep_counting(counting, &mut layers[0], rows, ahead),
            Recipe::Routines(routines) => {
                (0..rows * layers.len() / LINE).for_each(|_| ahead.fetch_some());
                let routine =
                    &routines[(generation + usize::from(self.is_odd)) & (routines.len() - 1)];
                routine.run(bytemuck::cast_slice_mut(layers), rows, room);
            }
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
        let (north, south) = (north.layer(0), south.layer(0));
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

    /// Copies `rows` and a pass's reach more on each side, joined with the neighbours' cells.
    #[inline(always)]
    fn gather<V: Vector, const STRANDS: usize>(
        &self,
        task: &Task,
        rows: &Range<usize>,
        layer: usize,
        scratch: &mut Scratch<STRANDS>,
    ) {
        let (height, north_height) = (task.height as usize, task.north_height as usize);
        let reach = self.length * self.range;
        let sources = [
            north_height - reach.saturating_sub(rows.start)..north_height,
            rows.start.saturating_sub(reach)..height.min(rows.end + reach),
            0..(rows.end + reach).saturating_sub(height),
        ];
        let mut filled = 0;
        for (slots, source) in task.around.into_iter().zip(sources) {
            if source.is_empty() {
                continue;
            }
            let [west, own, east] = slots.map(|slot| self.tile(slot).layer(layer));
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
        layer: usize,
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
            let target = &mut chore.next.layer_mut(layer).strand_mut::<STRANDS>(strand)
                [rows.start..][..count];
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
        let (before, after) =
            (self.tile(Some(task.slot)).layer(layer).words(), chore.next.layer(layer).words());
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

/// `union`, with the cells of these `rows` that are not dead.
#[inline(always)]
fn united<'a, const STRANDS: usize>(
    union: &'a mut Scratch<STRANDS>,
    layers: &[Scratch<STRANDS>],
    rows: Range<usize>,
) -> &'a Scratch<STRANDS> {
    for (strand, any) in union.0.iter_mut().enumerate() {
        any[rows.clone()].fill(0);
        for layer in layers {
            for (any, word) in any[rows.clone()].iter_mut().zip(&layer.0[strand][rows.clone()]) {
                *any |= word;
            }
        }
    }
    union
}

/// A Life-like rule in the baseline instructions.
#[inline(never)]
fn sweep_counting<const STRANDS: usize>(
    counting: Counting,
    scratch: &mut Scratch<STRANDS>,
    rows: usize,
    ahead: &mut Lookahead,
) {
    macro_rules! sweep {
        (known $rule:expr) => {
            sweep!(
                Known::<{ $rule.even as i32 }, { $rule.odd as i32 }, { $rule.correction as i32 }>
            )
        };
        ($logic:expr) => {
            wide::u64x2::apart(
                #[inline(always)]
                || sweep::<wide::u64x2, STRANDS>($logic, scratch, rows, ahead),
            )
        };
    }
    match counting {
        Counting::HIGHLIFE => sweep!(known Counting::HIGHLIFE),
        Counting::DAY_AND_NIGHT => sweep!(known Counting::DAY_AND_NIGHT),
        Counting::SEEDS => sweep!(known Counting::SEEDS),
        _ if counting.correction == 0 => sweep!(AnyCounts::<false>(counting)),
        _ => sweep!(AnyCounts::<true>(counting)),
    }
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

/// Kills the cells within `range` beyond a dead edge, after every generation. Whatever grows farther
/// out cannot cross that. `top` is the tile's row that lies first in the scratch.
#[inline(always)]
fn clear_walls<V: Vector, const STRANDS: usize>(
    task: &Task,
    range: usize,
    top: isize,
    count: usize,
    scratch: &mut Scratch<STRANDS>,
) {
    for (is_wall, first) in
        [(task.walls.north, -(range as isize)), (task.walls.south, task.height as isize)]
    {
        let [first, end] = [first, first + range as isize]
            .map(|row| (row - top).clamp(0, count as isize) as usize);
        for row in (first..end).filter(|_| is_wall) {
            for strand in &mut scratch.0 {
                strand[row] = 0;
            }
        }
    }
    for (is_wall, first) in
        [(task.walls.west, HALO - range), (task.walls.east, HALO + task.width as usize)]
    {
        for position in (first..first + range).filter(|_| is_wall) {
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
