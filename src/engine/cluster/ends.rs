//! How a shard advances in step with its neighbours.
//!
//! In k generations only the k rows at each end of a shard depend on another rank. So the shard
//! advances by itself while its ends are in the post, and comes out wrong in just those rows.
//! A second, small engine then advances the ends with the neighbours' rows beside them:
//!
//! ```text
//!   k rows from the north | the shard's first 2k | its last 2k | k rows from the south
//! ```
//!
//! and the shard's first and last k rows are copied from there. On a GPU only the rows that are
//! traded come to the host, and the device has the shard's work in its queue all the while.

use std::ops::Range;

use crate::engine::step::Step;
use crate::engine::{Engine, PackedRows};
use crate::error::Result;
use crate::life::{Rect, Rule, Size};

/// The most rows in a trade: the longest pass of any engine.
const DEEPEST: u32 = 32;
/// The most cells in a trade with one neighbour, which is 4 MB.
const MOST_TRADED: u32 = 1 << 25;

/// The rows in a trade between shards of at least this size.
pub(in crate::engine) fn depth(shard: Size) -> u64 {
    1 << (shard.height / 2).min(MOST_TRADED / shard.width).clamp(1, DEEPEST).ilog2()
}

/// How rows get to the neighbours. Each pair is north, then south.
pub(in crate::engine) trait Post {
    fn has_neighbours(&self) -> [bool; 2];

    /// Sends `rows`, and fills `received`, which is as long, where there is a neighbour. `work`
    /// runs meanwhile, and should call its argument often.
    fn trade(
        &self,
        rows: &[Vec<u32>; 2],
        received: &mut [Vec<u32>; 2],
        work: &mut dyn FnMut(&mut dyn FnMut()) -> Result<()>,
    ) -> Result<()>;
}

pub(in crate::engine) struct Ends {
    /// As wide as the shard and 6k rows high, and of the same kind.
    pub engine: Box<dyn Engine>,
    /// All of its rows.
    rows: PackedRows,
    sent: [Vec<u32>; 2],
    received: [Vec<u32>; 2],
    shard: Size,
    depth: usize,
    rule: Rule,
}

impl Ends {
    pub fn new(engine: Box<dyn Engine>, shard: Size, depth: u64, rule: Rule) -> Self {
        let depth = depth as usize;
        let rows = PackedRows::new(shard.width.into(), 6 * depth, rule.layers());
        let received = [0, 1].map(|_| vec![0; depth * rows.pitch]);
        Self { engine, rows, sent: Default::default(), received, shard, depth, rule }
    }

    fn rect(&self, rows: Range<usize>) -> Rect {
        Rect::spanning(self.shard.rect().columns(), rows.start as i64..rows.end as i64)
    }

    /// Advances the shard by no more `generations` than a change needs to cross k rows, and gives
    /// the updates made in the shard itself. A device may go on working afterwards.
    pub fn advance(
        &mut self,
        shard: &mut dyn Engine,
        generations: u64,
        post: &impl Post,
    ) -> Result<u128> {
        let (k, height) = (self.depth, self.shard.height as usize);
        // For each side: the shard's outermost rows, where they lie in the small engine, and where
        // the neighbour's rows go.
        let outermost = [0..k, height - k..height];
        let own = [k..2 * k, 4 * k..5 * k];
        let beyond = [0..k, 5 * k..6 * k];

        shard.pack(self.rect(0..2 * k), &mut self.rows, k)?;
        shard.pack(self.rect(height - 2 * k..height), &mut self.rows, 3 * k)?;
        let [north, south] = std::mem::take(&mut self.sent);
        let north = self.rows.fetch(own[0].clone(), north)?;
        let south = self.rows.fetch(own[1].clone(), south)?;
        let mut step = Step::of(generations);
        while step.left > 0 && !south.is_ready()? {
            step.take_some(shard)?;
        }
        self.sent = [north.wait()?, south.wait()?];
        post.trade(&self.sent, &mut self.received, &mut |poll| step.finish(shard, poll))?;

        // Then the shard has had empty space beside it, as it should.
        let are_edges_empty = self.received.iter().chain(&self.sent).all(|words| is_empty(words));
        if are_edges_empty && !self.rule.fills_the_void() {
            return Ok(step.updates);
        }
        for (rows, words) in beyond.into_iter().zip(&self.received) {
            self.rows.store(rows, words)?;
        }
        self.engine.unpack(self.rect(0..6 * k), &mut self.rows, 0)?;
        Step::of(generations).finish(&mut *self.engine, &mut || {})?;
        // With no neighbour, that end of the shard is the grid's own edge, and already right.
        for side in (0..2).filter(|&side| post.has_neighbours()[side]) {
            self.engine.pack(self.rect(own[side].clone()), &mut self.rows, own[side].start)?;
            shard.unpack(self.rect(outermost[side].clone()), &mut self.rows, own[side].start)?;
        }
        Ok(step.updates)
    }
}

/// A stretch at a time, which the compiler can make vectors of.
fn is_empty(words: &[u32]) -> bool {
    words.chunks(256).all(|words| words.iter().fold(0, |any, word| any | word) == 0)
}
