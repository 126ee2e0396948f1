//! One generation of Larger than Life on one tile.
//!
//! For each run of awake rows, the kernel does this:
//!
//! 1. It finds the box around the cells within range, in this tile and its neighbours. Only that
//!    box and a narrow border can be alive afterwards, and nothing else is computed.
//! 2. It copies a batch of rows from those tiles, and adds them to the table of running sums.
//! 3. It reads the sums of each row that now has all its neighbours in the table, applies the rule
//!    to them, and returns to step 2.

use std::num::Wrapping;

use super::surroundings::Surroundings;
use super::table::{
    CELLS, Entry, SumRange, Table, TapGroups, Unpacker, mark_within, take_running_sums,
};
use super::taps::Method;
use super::tile::TileBuffer;
use crate::engine::cpu::vector::InstructionSet;
use crate::engine::tiles::{Shape, Task};
use crate::life::rule::{LargerThanLife, WeightedBox};
use crate::life::{BRICK, Point, Rect, brick_mask, occupied_bits};

/// How far beyond the range a tap can lie, which is the most that the steps add up to.
const TAP_OVERHANG: u64 = 3;

/// The size of a batch of the table's rows, which should stay in the first-level cache.
const BATCH_BYTES: usize = 1 << 14;

/// Advances tiles under one rule.
pub(super) trait Kernel: Send + Sync {
    /// Computes the task's rows into `next`. `tiles` has the current buffer of every tile, by slot.
    /// Returns the work that it took, as the number of cells times [`Method::cost`].
    fn advance(
        &self,
        task: &Task,
        tiles: &[TileBuffer],
        next: &mut TileBuffer,
        scratch: &mut Scratch,
    ) -> u64;
}

/// One thread's working memory, which is reused from tile to tile.
#[derive(Default)]
pub(super) struct Scratch {
    table: Vec<u32>,
    /// A batch of the window's rows, with one bit for each cell.
    bits: Vec<u32>,
    /// The same with a byte for each cell, if the states have weights.
    states: Vec<[u8; CELLS]>,
    /// For each step, its last running sums in the previous batch.
    carries: [Vec<u32>; 4],
    /// The neighbourhood sums of a batch of rows.
    sums: Vec<[u32; CELLS]>,
    /// A bit for each of those sums that gives birth, and then one for each that gives survival.
    marks: Vec<u32>,
}

/// Builds the kernel with the narrowest entries that tell all the rule's sums apart.
pub(super) fn new(
    rule: &'static LargerThanLife,
    shape: Shape,
    instructions: InstructionSet,
) -> Box<dyn Kernel> {
    let neighbourhood = &rule.neighbourhood;
    let boxes = neighbourhood.boxes();
    let method = Method::new(neighbourhood);
    let total = |sign: i32| {
        let part = |own: &WeightedBox| i64::from(sign * own.weight).max(0) * own.rect.area() as i64;
        boxes.iter().map(part).sum::<i64>() + i64::from(sign * method.extra_middle).max(0)
    };
    let worths = (0..rule.states).map(|state| worth(rule, state as u8));
    let (least, most) = (worths.clone().min().unwrap_or(0), worths.max().unwrap_or(0));
    let possible = [total(1) * least - total(-1) * most, total(1) * most - total(-1) * least];
    if possible[1] - possible[0] <= u16::MAX.into() {
        Box::new(SumKernel::<Wrapping<u16>>::new(rule, shape, instructions, method, possible))
    } else {
        Box::new(SumKernel::<Wrapping<u32>>::new(rule, shape, instructions, method, possible))
    }
}

/// The parts of its tile that a task computes.
#[inline(always)]
pub(super) fn awake_rects(task: &Task) -> impl Iterator<Item = Rect> + use<> {
    let width = task.width.into();
    task.rows().map(move |rows| Rect::spanning(0..width, rows.start.into()..rows.end.into()))
}

/// What a cell adds to a sum, beyond what a dead cell adds. Counting so makes empty space zeros.
fn worth(rule: &LargerThanLife, state: u8) -> i64 {
    (rule.worth(state) - rule.worth(0)).into()
}

/// How far outside a box of cells another can be born, or `None` if one is born in empty space.
/// Where the neighbourhood overlaps the box too little, even a full box cannot give the sum.
fn growth(rule: &LargerThanLife) -> Option<u64> {
    if rule.lives(false, rule.sum_of_all(0)) {
        return None;
    }
    let (neighbourhood, reach) = (&rule.neighbourhood, i64::from(rule.neighbourhood.reach()));
    if !neighbourhood.state_weights.is_empty() {
        return Some(reach as u64);
    }
    let needed = rule.birth.first().map_or(i64::MAX, |sums| (*sums.start()).into());
    let most_within = |side: Rect| {
        let part = |own: &WeightedBox| {
            Some(i64::from(own.weight.max(0)) * own.rect.intersection(side)?.area() as i64)
        };
        neighbourhood.boxes().iter().filter_map(part).sum::<i64>()
    };
    let can_be_born = |&distance: &i64| {
        [-reach..1 - distance, distance..reach + 1].into_iter().any(|far| {
            let all = -reach..reach + 1;
            let sides = [Rect::spanning(far.clone(), all.clone()), Rect::spanning(all, far)];
            sides.into_iter().any(|side| most_within(side) >= needed)
        })
    };
    Some((1..=reach).collect::<Vec<_>>().partition_point(can_be_born) as u64)
}

struct SumKernel<E> {
    shape: Shape,
    instructions: InstructionSet,
    last_state: u8,
    growth: Option<u64>,
    cost: u64,
    /// The steps of the running sums, except for one that the unpacker takes.
    steps: &'static [Point],
    source: Source<E>,
    /// The taps, and on a triangular grid a second list for the cells that are upside down.
    taps: Vec<TapGroups<E>>,
    birth: Vec<SumRange<E>>,
    survival: Vec<SumRange<E>>,
}

/// How cells become entries of the table.
enum Source<E> {
    /// State 1 counts as 1, and the others as 0.
    LiveCells(Unpacker<E>),
    WeightedStates(Box<[E; 256]>),
}

impl<E: Entry + Send + Sync> Kernel for SumKernel<E> {
    fn advance(
        &self,
        task: &Task,
        tiles: &[TileBuffer],
        next: &mut TileBuffer,
        scratch: &mut Scratch,
    ) -> u64 {
        next.clear(&self.shape, task.bands);
        let advance = |awake| self.advance_rows(task, awake, tiles, next, scratch);
        let cells: u64 = awake_rects(task).map(advance).sum();
        cells * self.cost
    }
}

impl<E: Entry> SumKernel<E> {
    /// `possible` is the least sum and the greatest.
    fn new(
        rule: &LargerThanLife,
        shape: Shape,
        instructions: InstructionSet,
        method: Method,
        possible: [i64; 2],
    ) -> Self {
        let ranges = |state: u8| {
            let excess =
                i64::from(method.extra_middle) * worth(rule, state) - i64::from(rule.sum_of_all(0));
            let listed = if state == 0 { &rule.birth } else { &rule.survival };
            let ranges = listed.iter().filter_map(|sums| {
                let first = possible[0].max(i64::from(*sums.start()) + excess);
                let span = possible[1].min(i64::from(*sums.end()) + excess) - first;
                (span >= 0).then(|| SumRange { first: E::wrapped(first), span: E::wrapped(span) })
            });
            ranges.collect()
        };
        let (source, steps) = match method.steps {
            steps if !rule.neighbourhood.state_weights.is_empty() => {
                let weights = std::array::from_fn(|state| E::wrapped(worth(rule, state as u8)));
                (Source::WeightedStates(Box::new(weights)), steps)
            }
            [across, others @ ..] if across.y == 0 => {
                (Source::LiveCells(Unpacker::new(Some(across.x as usize))), others)
            }
            steps => (Source::LiveCells(Unpacker::new(None)), steps),
        };
        Self {
            shape,
            instructions,
            last_state: (rule.states - 1) as u8,
            growth: growth(rule),
            cost: method.cost(),
            steps,
            source,
            taps: method.taps.iter().map(|taps| TapGroups::new(taps)).collect(),
            birth: ranges(0),
            survival: ranges(1),
        }
    }

    /// Computes the part `awake` of the task's tile, which must be empty in `next`. Returns the
    /// number of cells that it had to compute.
    fn advance_rows(
        &self,
        task: &Task,
        awake: Rect,
        tiles: &[TileBuffer],
        next: &mut TileBuffer,
        scratch: &mut Scratch,
    ) -> u64 {
        let range = u64::from(self.shape.range);
        let around = Surroundings::new(&self.shape, awake.grown(range), task, tiles);
        let live = around.bounds();
        let output = match (self.growth, live) {
            (None, _) => Some(awake),
            (Some(growth), Some(live)) => live.grown(growth).intersection(awake),
            (Some(_), None) => None,
        };
        let Some(output) = output else { return 0 };

        // The table starts at the first row that has cells, since it would be zeros above that.
        let window = output.grown(range + TAP_OVERHANG);
        let top = live.map_or(window.y, |live| live.y.clamp(window.y, output.y + range as i64));
        let zeros = (top - window.y) as usize;
        let window = Rect::spanning(window.columns(), top..output.bottom() + range as i64);
        // A running sum is vectorised only if its step is at least a brick long.
        let narrowest = CELLS + usize::from(self.steps.iter().any(|step| step.x < 0));
        let stride = narrowest.max(window.width as usize).next_multiple_of(CELLS);
        let batch = (BATCH_BYTES / (stride * size_of::<E>()).next_power_of_two()).clamp(4, 64);
        let kept = ((2 * range + TAP_OVERHANG) as usize + batch).next_multiple_of(batch);
        let mut memory = std::mem::take(&mut scratch.table);
        let mut table = Table::<E>::new(&mut memory, stride, kept, zeros);
        let old = &tiles[task.slot.0 as usize].words;
        let (mut unpacked, mut added, mut computed) = ([E::zeroed(); 8], window.y, output.y);
        scratch.carries.iter_mut().for_each(Vec::clear);
        while computed < output.bottom() {
            let rows = added..window.bottom().min(added + batch as i64);
            let rows = Rect::spanning(window.x..window.x + stride as i64, rows);
            let entries = table.add_rows(added - window.y, rows.height as usize);
            self.unpack(&around, rows, entries, &mut unpacked, scratch);
            added = rows.bottom();
            self.add_up(entries, stride, added < window.bottom(), &mut scratch.carries);

            let ready = Rect::spanning(output.columns(), computed..added - range as i64);
            if ready.height > 0 {
                self.apply(&table, window.corner(), ready, old, &mut next.words, scratch);
            }
            computed = ready.bottom();
        }
        scratch.table = memory;
        next.measure(&self.shape, output);
        output.width * output.height
    }

    /// Fills `entries` from the cells of `rect`. `carry` is the unpacker's.
    fn unpack(
        &self,
        around: &Surroundings<'_>,
        rect: Rect,
        entries: &mut [E],
        carry: &mut [E; 8],
        scratch: &mut Scratch,
    ) {
        match &self.source {
            Source::LiveCells(unpacker) => {
                let bits = around.live_cells(rect, &mut scratch.bits);
                self.instructions.enabled(
                    #[inline(always)]
                    || unpacker.unpack(bits, entries, carry),
                );
            }
            Source::WeightedStates(weights) => {
                let states = around.states(rect, &mut scratch.bits, &mut scratch.states);
                for (entry, &state) in entries.iter_mut().zip(states) {
                    *entry = weights[usize::from(state)];
                }
            }
        }
    }

    /// Takes the running sums of a batch of rows, along each step in turn.
    fn add_up(&self, entries: &mut [E], stride: usize, has_next: bool, carries: &mut [Vec<u32>]) {
        for (step, carry) in self.steps.iter().zip(carries) {
            let distance = (step.y * stride as i64 + step.x) as usize;
            let before: &[E] = bytemuck::cast_slice(carry);
            let before = &before[before.len().saturating_sub(distance)..];
            self.instructions.enabled(
                #[inline(always)]
                || take_running_sums(entries, distance, before),
            );
            if has_next {
                let last = &entries[entries.len() - distance.next_multiple_of(CELLS)..];
                carry.resize(size_of_val(last) / size_of::<u32>(), 0);
                bytemuck::cast_slice_mut(carry).copy_from_slice(last);
            }
        }
    }

    /// Applies the rule to the cells of `rect`, from the tile's `old` words to its `new` ones.
    /// `corner` is the cell of the table's first entry.
    fn apply(
        &self,
        table: &Table<'_, E>,
        corner: Point,
        rect: Rect,
        old: &[u32],
        new: &mut [u32],
        scratch: &mut Scratch,
    ) {
        let whole = Rect { width: rect.width.next_multiple_of(CELLS as u64), ..rect };
        let count = (whole.width * whole.height) as usize / CELLS;
        if scratch.sums.len() < count {
            scratch.sums.resize(count, [0; CELLS]);
        }
        let sums = &mut bytemuck::cast_slice_mut(&mut scratch.sums)[..count];
        for (flip, taps) in self.taps.iter().enumerate() {
            // Each list has a word to spare at either end.
            scratch.marks.clear();
            scratch.marks.resize(2 * (count + 2), 0);
            let (born, survive) = scratch.marks.split_at_mut(count + 2);
            self.instructions.enabled(
                #[inline(always)]
                || {
                    table.read(taps, whole.moved(corner.negated()), sums);
                    mark_within(sums, &self.birth, &mut born[1..]);
                    mark_within(sums, &self.survival, &mut survive[1..]);
                },
            );
            // A constant number of bit planes makes the usual case much simpler.
            match self.shape.bit_planes {
                1 => self.write_states(1, rect, flip, [born, survive], old, new),
                planes => self.write_states(planes, rect, flip, [born, survive], old, new),
            }
        }
    }

    /// Sets the bits of the next states of `rect`, given marks for the cells that would be born and
    /// for those that would survive.
    ///
    /// On a triangular grid, it sets only the cells where x + y + `flip` is even. A
    /// tile's corner has an even x + y, so the tile's own coordinates will do.
    #[inline(always)]
    fn write_states(
        &self,
        planes: usize,
        rect: Rect,
        flip: usize,
        [born, survive]: [&[u32]; 2],
        old: &[u32],
        new: &mut [u32],
    ) {
        let (length, bricks) = (self.shape.row_words(), rect.bricks());
        let row_marks = (rect.width as usize).div_ceil(CELLS);
        let alternate: u32 = if self.taps.len() == 1 { u32::MAX } else { 0x5555_5555 };
        // The marks start at `rect`'s own left edge, so a brick's are parts of two words.
        let shift = BRICK - rect.x % BRICK;
        let of_brick = |marks: &[u32], index: usize| {
            let pair = &marks[index..index + 2];
            ((u64::from(pair[0]) | u64::from(pair[1]) << BRICK) >> shift) as u32
        };
        for (brick, column) in bricks.enumerate() {
            // The cells beside `rect` have meaningless marks, and stay dead.
            let mask = brick_mask(column, &rect.columns());
            let (mut index, mut start) =
                (brick, rect.y as usize * length + column as usize * planes);
            let mut own = alternate.rotate_left(rect.y as u32 + flip as u32);
            for _ in 0..rect.height {
                let (old, new) = (&old[start..start + planes], &mut new[start..start + planes]);
                self.write_brick(
                    [of_brick(born, index), of_brick(survive, index)],
                    own & mask,
                    old,
                    new,
                );
                (index, start, own) = (index + row_marks, start + length, own.rotate_left(1));
            }
        }
    }

    /// Sets the bits of the next states of the cells `own` of one brick.
    #[inline(always)]
    fn write_brick(&self, [born, survive]: [u32; 2], own: u32, old: &[u32], new: &mut [u32]) {
        let (is_occupied, is_live) = (occupied_bits(old), old[0] & !occupied_bits(&old[1..]));
        let lives = born & !is_occupied | survive & is_live;
        new[0] |= lives & own;
        if old.len() > 1 {
            // Any other cell that is not dead counts up to the last state, and then dies.
            let differs = |(plane, bits): (usize, &u32)| {
                bits ^ u32::from(self.last_state >> plane & 1).wrapping_neg()
            };
            let is_not_last = old.iter().enumerate().map(differs).fold(0, |any, bits| any | bits);
            let (ages, mut carry) = (is_occupied & !lives & is_not_last & own, u32::MAX);
            for (new, old) in new.iter_mut().zip(old) {
                *new |= (old ^ carry) & ages;
                carry &= old;
            }
        }
    }
}
