//! A planned round on its way to the store, one submission at a time.

use std::ops::Range;
use std::time::Duration;

use super::board::Board;
use super::counter::{Counted, Counter};
use super::planner::Plan;
use super::store::{Activity, Findings, Passes, Store};
use crate::engine::Advance;
use crate::engine::queue::Queue;
use crate::error::Result;
use crate::gpu::Pending;

/// A part has at most about this many tiles, so that its table is a few megabytes, and a device is
/// at work on the first part of a huge grid while the next is being prepared.
const MOST_TILES: usize = 16_384;

pub(super) struct Round<Batch> {
    pub plan: Plan,
    /// The plan's tiles, cut so that one pass over one part is about one submission. They are cut
    /// only as they are needed, and cut again if the store turns out far faster or slower.
    parts: Vec<Part<Batch>>,
    next_part: usize,
    pub passes_done: u64,
    /// Whether its parts are still to be recalled, before the first pass.
    must_recall: bool,
    /// As in [`Passes`].
    is_odd: bool,
}

struct Part<Batch> {
    batch: Batch,
    tiles: Range<usize>,
    rows: u64,
}

impl<Batch> Round<Batch> {
    /// It keeps the batches of the round `before` if that had the same area.
    pub fn new(
        plan: Plan,
        is_odd: bool,
        before: Option<Self>,
        counter: Option<&mut Counter>,
    ) -> Self {
        let must_recall = counter.is_some_and(|counter| counter.begin_round(&plan));
        let same = before.filter(|before| before.plan.area == plan.area);
        let parts = same.map_or_else(Vec::new, |before| before.parts);
        Self { plan, parts, next_part: 0, passes_done: 0, must_recall, is_odd }
    }

    pub fn is_over(&self) -> bool {
        self.passes_done == self.plan.passes
    }

    /// Submits one pass over one part, or as many whole passes as take about `effort`. `limit` is
    /// at least the length of a pass.
    pub fn submit(
        &mut self,
        board: &Board,
        store: &mut impl Store<Batch = Batch>,
        queue: &mut Queue<Activity>,
        counter: Option<&mut Counter>,
        limit: u64,
        effort: Duration,
    ) -> Result<Advance> {
        let length = self.plan.length;
        let most_passes = (self.plan.passes - self.passes_done).min(limit / u64::from(length));
        if self.plan.area.tiles.is_empty() {
            if let Some(counter) = counter {
                let nothing = vec![0; (most_passes * u64::from(length)) as usize];
                counter.enter(
                    Counted::Part { is_first: true, is_last: true },
                    Pending::ready(nothing),
                );
            }
            return Ok(self.count_passes(most_passes));
        }

        let wanted_rows = queue.load_in(effort) / f64::from(length);
        self.cut_next_part(board, store, wanted_rows)?;
        let part = &mut self.parts[self.next_part];
        let (is_first, is_last) =
            (part.tiles.start == 0, part.tiles.end == self.plan.area.tiles.len());
        let fitting = if is_first && is_last { (wanted_rows / part.rows as f64) as u64 } else { 1 };
        let count = fitting.clamp(1, most_passes.min(Passes::MOST.into()));
        let is_surveyed = self.plan.is_surveyed && self.passes_done + count == self.plan.passes;
        let passes = Passes {
            count: count as u32,
            length,
            is_odd: self.is_odd,
            is_surveyed,
            is_counted: counter.is_some(),
        };
        if !store.is_compiled(&part.batch, passes) {
            // Compiling is not timed, so no steps may run meanwhile.
            if !queue.is_empty() {
                return Ok(Advance::Blocked(queue.newest()));
            }
            return store.compile(&part.batch, passes);
        }

        let counter = match counter {
            Some(counter) if self.must_recall => {
                return self.recall_part(store, queue, counter, passes);
            }
            counter => counter,
        };
        queue.submit(part.rows * count * u64::from(length), || {
            let Findings { survey, populations } = store.submit(&mut part.batch, passes)?;
            if let Some(counter) = counter {
                counter.enter(Counted::Part { is_first, is_last }, populations);
            }
            Ok(survey)
        })?;
        if !self.end_part() {
            return Ok(Advance::By { generations: 0, updates: 0 });
        }
        store.swap();
        Ok(self.count_passes(count))
    }

    fn recall_part(
        &mut self,
        store: &mut impl Store<Batch = Batch>,
        queue: &mut Queue<Activity>,
        counter: &mut Counter,
        passes: Passes,
    ) -> Result<Advance> {
        let populations = store.recall(&mut self.parts[self.next_part].batch, passes)?;
        // It may take no time at all, which must not count as speed.
        queue.submit(0, || Ok(populations.completion().map(|()| Vec::new())))?;
        counter.enter(Counted::Recalled, populations);
        self.must_recall = !self.end_part();
        Ok(Advance::By { generations: 0, updates: 0 })
    }

    /// Moves on to the next part, and says whether this one was the last.
    fn end_part(&mut self) -> bool {
        let is_last = self.parts[self.next_part].tiles.end == self.plan.area.tiles.len();
        self.next_part = if is_last { 0 } else { self.next_part + 1 };
        is_last
    }

    fn count_passes(&mut self, count: u64) -> Advance {
        self.passes_done += count;
        let generations = count * u64::from(self.plan.length);
        Advance::By {
            generations,
            updates: u128::from(self.plan.area.cells) * u128::from(generations),
        }
    }

    /// Cutting again takes as long as a pass on a fast device, so a few small parts are let be.
    fn has_too_many_parts(&self, wanted_rows: f64) -> bool {
        let rows: u64 = self.parts.iter().map(|part| part.rows).sum();
        let fewest = self.plan.area.tiles.len().div_ceil(MOST_TILES);
        self.parts.len() / 2 >= fewest.max((rows as f64 / wanted_rows).ceil() as usize)
    }

    /// Makes sure that the next part is there, with about `wanted_rows`.
    fn cut_next_part(
        &mut self,
        board: &Board,
        store: &mut impl Store<Batch = Batch>,
        wanted_rows: f64,
    ) -> Result<()> {
        let tiles = &self.plan.area.tiles;
        let are_too_many = self.next_part == 0 && self.has_too_many_parts(wanted_rows);
        let is_fit = |part: &Part<Batch>| {
            !store.is_outdated(&part.batch)
                && (part.rows as f64 <= 2.0 * wanted_rows || part.tiles.len() == 1)
        };
        if !are_too_many && self.parts.get(self.next_part).is_some_and(is_fit) {
            return Ok(());
        }
        self.parts.truncate(self.next_part);
        let first = self.parts.last().map_or(0, |part| part.tiles.end);
        let (mut end, mut rows) = (first, 0);
        while end < tiles.len() {
            let is_full = rows as f64 >= wanted_rows || end - first >= MOST_TILES;
            // A rest of less than half a part goes along, since it could not fill a device.
            if is_full && end > first && 2 * (tiles.len() - end) >= end - first {
                break;
            }
            rows += u64::from(tiles[end].rows(&board.space));
            end += 1;
        }
        let tasks = tiles[first..end].iter().map(|&awake| board.task(awake)).collect();
        self.parts.push(Part { batch: store.prepare(tasks)?, tiles: first..end, rows });
        Ok(())
    }
}
