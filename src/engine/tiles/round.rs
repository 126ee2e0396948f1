//! Feeds a *round*, which is some passes of equal length over a fixed set of bands, to the store.
//!
//! Each submission should take about as long as the caller allows, so that the program stays
//! responsive and no GPU driver times out. A small round therefore submits many passes at once,
//! while a large one is cut into *parts*, and submits one pass over one part at a time.

use std::ops::Range;
use std::time::Duration;

use super::counter::{Entry, PopulationCounter};
use super::planner::Plan;
use super::store::{Activity, PassOutput, Passes, Store};
use super::tile_map::TileMap;
use crate::engine::Advance;
use crate::engine::queue::Queue;
use crate::error::Result;
use crate::gpu::Pending;
use crate::life::Draws;

/// About the most tiles in a part. This keeps a part's task table to a few megabytes, and lets a
/// GPU start on the first part of a huge grid while the next is being prepared.
const MAX_TILES: usize = 16_384;

pub(super) struct Round<Batch> {
    pub plan: Plan,
    /// The plan's tiles, cut so that one pass over one part makes one submission. Parts are cut as
    /// they are needed, and cut again if the store proves much faster or slower than expected.
    parts: Vec<Part<Batch>>,
    next_part: usize,
    pub passes_done: u64,
    /// Whether the bands' populations in the previous pass must be found before the first pass.
    must_recount: bool,
    /// Whether the round begins at an odd generation, when two rules alternate.
    is_odd: bool,
    /// Under a random rule, the draws of the round's first generation.
    draws: Option<Draws>,
}

struct Part<Batch> {
    batch: Batch,
    /// Indices into the plan's tiles.
    tiles: Range<usize>,
    /// The awake rows of all those tiles.
    rows: u64,
}

impl<Batch> Round<Batch> {
    /// Reuses the batches of the round `before`, if that had the same area.
    pub fn new(
        plan: Plan,
        is_odd: bool,
        draws: Option<Draws>,
        before: Option<Self>,
        counter: Option<&mut PopulationCounter>,
    ) -> Self {
        let must_recount = counter.is_some_and(|counter| counter.begin_round(&plan));
        let parts = match before {
            Some(before) if before.plan.area == plan.area => before.parts,
            _ => Vec::new(),
        };
        Self { plan, parts, next_part: 0, passes_done: 0, must_recount, is_odd, draws }
    }

    pub fn is_over(&self) -> bool {
        self.passes_done == self.plan.passes
    }

    /// Submits about `effort` of work: one pass over one part, or several whole passes. It advances
    /// at most `limit` generations, which must allow at least one pass.
    pub fn submit(
        &mut self,
        map: &TileMap,
        store: &mut impl Store<Batch = Batch>,
        queue: &mut Queue<Activity>,
        counter: Option<&mut PopulationCounter>,
        limit: u64,
        effort: Duration,
    ) -> Result<Advance> {
        let length = self.plan.length;
        let max_passes = (self.plan.passes - self.passes_done).min(limit / u64::from(length));
        if self.plan.area.tiles.is_empty() {
            if let Some(counter) = counter {
                let nothing = vec![0; (max_passes * u64::from(length)) as usize];
                let whole_pass = Entry::Part { is_first: true, is_last: true };
                counter.push(whole_pass, Pending::ready(nothing));
            }
            return Ok(self.count_passes(max_passes));
        }

        let wanted_rows = queue.load_in(effort) / f64::from(length);
        self.cut_next_part(map, store, wanted_rows)?;
        let part = &mut self.parts[self.next_part];
        let (is_first, is_last) =
            (part.tiles.start == 0, part.tiles.end == self.plan.area.tiles.len());
        let fitting = if is_first && is_last { (wanted_rows / part.rows as f64) as u64 } else { 1 };
        let count = fitting.clamp(1, max_passes.min(Passes::MOST.into()));
        let is_scanned = self.plan.is_scanned && self.passes_done + count == self.plan.passes;
        let passes = Passes {
            count: count as u32,
            length,
            is_odd: self.is_odd,
            is_scanned,
            is_counted: counter.is_some(),
            draws: self.draws.map(|draws| draws.after(self.passes_done)),
        };
        if !store.is_compiled(&part.batch, passes) {
            // Time spent compiling is left out of a run's speed, so no steps may run during it.
            if !queue.is_empty() {
                return Ok(Advance::Blocked(queue.newest()));
            }
            return store.compile(&part.batch, passes);
        }

        let counter = match counter {
            Some(counter) if self.must_recount => {
                return self.recount_part(store, queue, counter, passes);
            }
            counter => counter,
        };
        queue.submit(part.rows * count * u64::from(length), || {
            let PassOutput { change_scan, populations } = store.submit(&mut part.batch, passes)?;
            if let Some(counter) = counter {
                counter.push(Entry::Part { is_first, is_last }, populations);
            }
            Ok(change_scan)
        })?;
        if !self.end_part() {
            return Ok(Advance::By { generations: 0, updates: 0 });
        }
        store.swap();
        Ok(self.count_passes(count))
    }

    /// Asks the store what the next part's bands held in each generation of the previous pass.
    fn recount_part(
        &mut self,
        store: &mut impl Store<Batch = Batch>,
        queue: &mut Queue<Activity>,
        counter: &mut PopulationCounter,
        passes: Passes,
    ) -> Result<Advance> {
        let populations = store.recount(&mut self.parts[self.next_part].batch, passes)?;
        // A recount may take no time at all. A load of 0 keeps it out of the measured speed.
        queue.submit(0, || Ok(populations.completion().map(|()| Vec::new())))?;
        counter.push(Entry::Recounted, populations);
        self.must_recount = !self.end_part();
        Ok(Advance::By { generations: 0, updates: 0 })
    }

    /// Moves on to the next part, or back to the first. Returns whether the pass is complete.
    fn end_part(&mut self) -> bool {
        let is_last = self.parts[self.next_part].tiles.end == self.plan.area.tiles.len();
        self.next_part = if is_last { 0 } else { self.next_part + 1 };
        is_last
    }

    /// Records `count` more passes as submitted.
    fn count_passes(&mut self, count: u64) -> Advance {
        self.passes_done += count;
        let generations = count * u64::from(self.plan.length);
        Advance::By {
            generations,
            updates: u128::from(self.plan.area.cells) * u128::from(generations),
        }
    }

    /// Whether there are at least twice as many parts as needed. On a fast GPU, cutting them again
    /// takes as long as a pass, so a smaller excess is tolerated.
    fn has_too_many_parts(&self, wanted_rows: f64) -> bool {
        let rows: u64 = self.parts.iter().map(|part| part.rows).sum();
        let fewest = self.plan.area.tiles.len().div_ceil(MAX_TILES);
        self.parts.len() / 2 >= fewest.max((rows as f64 / wanted_rows).ceil() as usize)
    }

    /// Makes sure that `parts[next_part]` exists, and has about `wanted_rows` rows.
    fn cut_next_part(
        &mut self,
        map: &TileMap,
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
            let is_full = rows as f64 >= wanted_rows || end - first >= MAX_TILES;
            // A remainder of less than half a part joins this one, as it could not keep a GPU busy.
            if is_full && end > first && 2 * (tiles.len() - end) >= end - first {
                break;
            }
            rows += u64::from(tiles[end].rows(&map.tiling));
            end += 1;
        }
        let tasks = tiles[first..end].iter().map(|&awake| map.task(awake)).collect();
        self.parts.push(Part { batch: store.prepare(tasks)?, tiles: first..end, rows });
        Ok(())
    }
}
