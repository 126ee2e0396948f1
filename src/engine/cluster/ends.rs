//! Advances one rank's rows, its *shard*, while it exchanges rows with the neighbouring ranks.
//!
//! In k generations of Life, only the k rows at each end of a shard depend on another rank. So the
//! shard advances on its own while the exchange is under way, and comes out wrong in just those
//! rows. A second, small engine then advances the shard's ends with the neighbours' rows attached:
//!
//! ```text
//!   k rows from the north | the shard's first 2k | its last 2k | k rows from the south
//! ```
//!
//! The shard's first and last k rows are corrected from that. On a GPU, only the exchanged rows
//! pass through main memory, and the shard's work keeps the device busy meanwhile.

use std::ops::Range;

use crate::engine::step::Step;
use crate::engine::{Engine, PackedRows};
use crate::error::Result;
use crate::life::{Rect, Rule, Size};

/// The most rows in an exchange, which is the most generations that any engine runs in one pass.
const MAX_DEPTH: u32 = 32;
/// The most cells to send to one neighbour at once. Under Life that is 4 MB.
const MAX_EXCHANGED_CELLS: u32 = 1 << 25;

/// The number of rows to exchange, k, when the smallest shard has this size.
pub(in crate::engine) fn depth(shard: Size) -> u64 {
    1 << (shard.height / 2).min(MAX_EXCHANGED_CELLS / shard.width).clamp(1, MAX_DEPTH).ilog2()
}

/// Carries rows to and from the neighbouring ranks. Each pair is north, then south.
pub(in crate::engine) trait Transport {
    fn has_neighbours(&self) -> [bool; 2];

    /// Sends `rows` to each neighbour that exists, and fills `received` with as many from it.
    /// `work` runs meanwhile, and should call its argument often to keep the transfer going.
    fn exchange(
        &self,
        rows: &[Vec<u32>; 2],
        received: &mut [Vec<u32>; 2],
        work: &mut dyn FnMut(&mut dyn FnMut()) -> Result<()>,
    ) -> Result<()>;
}

/// The small engine and the buffers with which a shard's ends are corrected.
pub(in crate::engine) struct Ends {
    /// An engine of the same kind and width as the shard's, and 6k rows high.
    pub engine: Box<dyn Engine>,
    /// A buffer for all 6k rows, through which they move between the engines.
    rows: PackedRows,
    sent: [Vec<u32>; 2],
    received: [Vec<u32>; 2],
    shard: Size,
    /// The number of rows to exchange, k.
    depth: usize,
    rule: Rule,
}

impl Ends {
    pub fn new(engine: Box<dyn Engine>, shard: Size, depth: u64, rule: Rule) -> Self {
        let depth = depth as usize;
        let rows = PackedRows::new(shard.width.into(), 6 * depth, rule.bit_planes());
        let received = [0, 1].map(|_| vec![0; depth * rows.pitch]);
        Self { engine, rows, sent: Default::default(), received, shard, depth, rule }
    }

    fn rect(&self, rows: Range<usize>) -> Rect {
        Rect::spanning(self.shard.rect().columns(), rows.start as i64..rows.end as i64)
    }

    /// Advances the shard, with one exchange. A change must not be able to cross more than k rows
    /// in these `generations`. Returns the cell updates made in the shard itself. A GPU may still
    /// be working afterwards.
    pub fn advance(
        &mut self,
        shard: &mut dyn Engine,
        generations: u64,
        transport: &impl Transport,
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
        // Keep the device supplied with work while the rows are being read back.
        let mut step = Step::of(generations);
        while step.left > 0 && !south.is_ready()? {
            step.submit_some(shard)?;
        }
        self.sent = [north.wait()?, south.wait()?];
        transport.exchange(&self.sent, &mut self.received, &mut |poll| step.finish(shard, poll))?;

        // If all the exchanged rows were empty, the shard has had the right surroundings all along.
        let are_edges_empty = self.received.iter().chain(&self.sent).all(|words| is_empty(words));
        if are_edges_empty && !self.rule.fills_empty_space() {
            return Ok(step.updates);
        }
        for (rows, words) in beyond.into_iter().zip(&self.received) {
            self.rows.store(rows, words)?;
        }
        self.engine.unpack(self.rect(0..6 * k), &mut self.rows, 0)?;
        Step::of(generations).finish(&mut *self.engine, &mut || {})?;
        // With no neighbour, that end of the shard is the grid's own edge, and already right.
        for side in (0..2).filter(|&side| transport.has_neighbours()[side]) {
            self.engine.pack(self.rect(own[side].clone()), &mut self.rows, own[side].start)?;
            shard.unpack(self.rect(outermost[side].clone()), &mut self.rows, own[side].start)?;
        }
        Ok(step.updates)
    }
}

/// Tests a chunk at a time, because the compiler can vectorise a loop that has no early exit.
fn is_empty(words: &[u32]) -> bool {
    words.chunks(256).all(|words| words.iter().fold(0, |any, word| any | word) == 0)
}
