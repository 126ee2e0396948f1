//! The engines, behind one interface. Nothing above this folder knows how cells are stored.
//!
//! `cpu` and `gpu` are one engine, [`tiles::Tiled`], over two stores. `gpu::cell` is the textbook
//! shader, and `reference` is the plain Rust that checks them all.

mod choice;
mod circuit;
pub(crate) mod cluster;
pub(crate) mod cpu;
pub(crate) mod gpu;
pub(crate) mod reference;
mod tiles;
mod tuning;

use std::time::Duration;

pub(crate) use choice::{Built, Seat, Workload, build};
pub use choice::{EngineKind, Options};
pub use gpu::{Adapter, adapters};
pub(crate) use tuning::{Fault, Tuning};

use crate::error::Result;
use crate::life::{Cells, Census, Point, Rect, Soup, Tally};

/// Large regions pass through the host in slabs of about this many cells.
pub(crate) const SLAB_CELLS: u64 = 1 << 24;

/// What one call of [`Engine::advance`] did.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub generations: u64,
    /// Cells really computed, times generations. Halos and sleeping regions do not count.
    pub updates: u128,
    /// Time spent stepping, until the device finished. Compiling a shader does not count.
    pub busy: Duration,
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, more: Self) {
        self.generations = self.generations.saturating_add(more.generations);
        self.updates += more.updates;
        self.busy += more.busy;
    }
}

/// A universe under a rule. Between calls it always holds one whole generation.
///
/// Every `rect` lies within the universe.
pub(crate) trait Engine: Send {
    /// Works for about `slice` toward `limit` more generations, which is at least 1.
    ///
    /// It may finish no generation, if one takes longer than `slice`; the next call goes on from
    /// there. After an error, the cells are those from before the call.
    fn advance(&mut self, limit: u64, slice: Duration) -> Result<Work>;

    /// Makes `cells`, which lie within `rect`, the only ones alive there.
    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<()>;

    /// The cells within `rect`.
    fn read(&mut self, rect: Rect) -> Result<Cells>;

    /// Rectangles that do not overlap, outside which every cell is dead.
    fn occupied(&self) -> Vec<Rect>;

    /// Kills every cell.
    fn clear(&mut self) -> Result<()> {
        self.occupied().into_iter().try_for_each(|rect| self.write(rect, &Cells::default()))
    }

    /// Fills `rect` of an empty universe with a soup.
    ///
    /// Here and in [`Self::census`], row 0 counts as row `top`. That is 0 unless the engine holds
    /// one shard of a cluster's grid.
    fn fill(&mut self, rect: Rect, soup: &Soup, top: i64) -> Result<()> {
        let down = Point::new(0, top);
        rect.slabs(SLAB_CELLS).try_for_each(|slab| {
            self.write(slab, &soup.cells(slab.moved(down)).moved(down.negated()))
        })
    }

    /// Counts the cells within `rect`.
    fn census(&mut self, rect: Rect, _tally: Tally, top: i64) -> Result<Census> {
        let parts = self.occupied().into_iter().filter_map(|part| part.intersection(rect));
        parts.flat_map(|part| part.slabs(SLAB_CELLS)).try_fold(Census::default(), |sum, slab| {
            Ok(sum.plus(self.read(slab)?.moved(Point::new(0, top)).census()))
        })
    }

    /// The textures that hold `rect`, for a render pass to read, if the cells are on a GPU.
    #[cfg(feature = "window")]
    fn textures(&self, _rect: Rect) -> Option<gpu::Textures> {
        None
    }

    /// Places where the storage is joined, which verification always samples.
    fn seams(&self) -> Vec<Point> {
        Vec::new()
    }
}
