//! A planned round on its way to the store, one submission at a time.

use std::ops::Range;
use std::time::Duration;

use super::board::Board;
use super::planner::Plan;
use super::store::{Activity, Passes, Store};
use crate::engine::Advance;
use crate::engine::queue::Queue;
use crate::error::Result;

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
}

struct Part<Batch> {
    batch: Batch,
    tiles: Range<usize>,
    rows: u64,
}

impl<Batch> Round<Batch> {
    /// It keeps the batches of the round `before` if that had the same area.
    pub fn new(plan: Plan, before: Option<Self>) -> Self {
        let parts = match before {
            Some(before) if before.plan.area == plan.area => before.parts,
            _ => Vec::new(),
        };
        Self { plan, parts, next_part: 0, passes_done: 0 }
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
        limit: u64,
        effort: Duration,
    ) -> Result<Advance> {
        let length = self.plan.length;
        let most_passes = (self.plan.passes - self.passes_done).min(limit / u64::from(length));
        if self.plan.area.tiles.is_empty() {
            return Ok(self.count_passes(most_passes));
        }

        let wanted_rows = queue.load_in(effort) / f64::from(length);
        self.cut_next_part(board, store, wanted_rows)?;
        let part = &self.parts[self.next_part];
        if !store.is_compiled(&part.batch, length) {
            // Compiling is not timed, so no steps may run meanwhile.
            if !queue.is_empty() {
                return Ok(Advance::Blocked(queue.newest()));
            }
            return store.compile(&part.batch, length).map(Advance::Compiling);
        }

        let is_whole = part.tiles.len() == self.plan.area.tiles.len();
        let fitting = if is_whole { (wanted_rows / part.rows as f64) as u64 } else { 1 };
        let count = fitting.clamp(1, most_passes);
        let is_surveyed = self.plan.is_surveyed && self.passes_done + count == self.plan.passes;
        let passes = Passes { count: count as u32, length, is_surveyed };
        queue
            .submit(part.rows * count * u64::from(length), || store.submit(&part.batch, passes))?;

        if part.tiles.end < self.plan.area.tiles.len() {
            self.next_part += 1;
            return Ok(Advance::By { generations: 0, updates: 0 });
        }
        self.next_part = 0;
        store.swap();
        Ok(self.count_passes(count))
    }

    fn count_passes(&mut self, count: u64) -> Advance {
        self.passes_done += count;
        let generations = count * u64::from(self.plan.length);
        Advance::By {
            generations,
            updates: u128::from(self.plan.area.cells) * u128::from(generations),
        }
    }

    /// Makes sure that the next part is there, with about `wanted_rows`.
    fn cut_next_part(
        &mut self,
        board: &Board,
        store: &mut impl Store<Batch = Batch>,
        wanted_rows: f64,
    ) -> Result<()> {
        let tiles = &self.plan.area.tiles;
        if let Some(part) = self.parts.get(self.next_part) {
            let is_too_large = part.rows as f64 > 2.0 * wanted_rows && part.tiles.len() > 1;
            let can_grow = part.tiles.end < tiles.len() && part.tiles.len() < MOST_TILES;
            if !(is_too_large || can_grow && (part.rows as f64) < wanted_rows / 2.0) {
                return Ok(());
            }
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
