//! The engines, behind one interface. Nothing above this folder knows how cells are stored.
//!
//! `cpu` and `gpu` are one engine, `tiles::Tiled`, over two stores. `hashlife` is the quadtree.
//! `gpu::cell` is the textbook shader, `reference` is the plain Rust that checks them all, and `cluster` spreads any of them
//! over several processes.

mod build;
mod circuit;
mod cluster;
mod cpu;
mod density;
#[cfg(feature = "faults")]
mod faults;
mod gpu;
mod hashlife;
mod options;
pub(crate) mod parts;
mod queue;
mod reference;
mod rehearsal;
mod rows;
mod selector;
mod step;
mod tiles;
mod tuning;
mod twisted;

use std::any::Any;
use std::time::Duration;

pub(crate) use build::{Built, candidates, forced_switches, is_taken_for_hardware, offer};
pub(crate) use cluster::{Cluster, Launcher, Placement};
pub(crate) use cpu::InstructionSet;
pub(crate) use density::{Density, DeviceMap};
pub use gpu::{Adapter, adapters};
pub(crate) use hashlife::HashLife;
pub use options::{EngineKind, Options};
pub(crate) use reference::step_on_plane;
pub(crate) use rehearsal::{Rehearsal, rehearse, rehearse_shard};
use rows::PackedRows;
pub(crate) use selector::{EngineSelector, InitialCells, Offer, Work, Workload};

use crate::error::Result;
use crate::gpu::Pending;
use crate::life::tree::TreeView;
use crate::life::{Cells, Census, Point, Rect, Soup, Tally};

/// Large regions pass through the host in *slabs* of whole rows, of about this many cells.
pub(crate) const SLAB_CELLS: u64 = 1 << 24;

/// Sleep would let a step be of any length, but each counted generation takes memory.
pub(crate) const MOST_COUNTED: u64 = 1 << 16;

/// What one call of [`Engine::advance`] did.
pub(crate) enum Advance {
    /// It began some work, which may complete no generation. `updates` are the cells really
    /// computed, times the generations; halos and sleeping regions do not count.
    By { generations: u64, updates: u128 },
    /// Nothing more can be begun until this is done.
    Blocked(Pending<()>),
    /// The same, but neither the call nor the wait was time spent stepping.
    Compiling(Pending<()>),
    /// It will not step, since its device gets a known answer wrong. The cells can still be read.
    Distrusted(String),
}

/// A place where cells may live.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub rect: Rect,
    /// Which separately held part of the engine's memory it lies in.
    pub bank: usize,
}

/// A universe under a rule.
///
/// An engine never waits for its device. Its calls take effect in order, so each sees the whole
/// generation that those before it lead to, whether or not the device has got there. Whoever moves
/// many cells does so a slab at a time, and waits for each.
///
/// Every `rect` lies within the universe.
pub(crate) trait Engine: Send + Any {
    /// Steps cost least in multiples of this many generations.
    fn stride(&self) -> u64 {
        1
    }

    /// The memory that the cells take.
    fn bytes(&self) -> u64;

    /// Begins about `effort` of work toward `limit` more generations, which is at least 1. After
    /// an error, the cells are those from before the call.
    fn advance(&mut self, limit: u64, effort: Duration) -> Result<Advance>;

    /// Says whether its cells are of an odd generation, which matters where a `Law` alternates.
    /// Steps keep that up to date.
    fn set_parity(&mut self, _is_odd: bool) {}

    /// Ready once all that [`Self::advance`] has begun is done.
    fn steps_done(&mut self) -> Result<Pending<()>> {
        Ok(Pending::ready(()))
    }

    /// Has steps count each generation as they make it, or no longer. It says whether they will.
    fn count_populations(&mut self, _is_wanted: bool) -> Result<bool> {
        Ok(false)
    }

    /// The populations that steps have counted since the last call, in order. Once the steps are
    /// done, none is still to come. A step is at most [`MOST_COUNTED`] generations meanwhile.
    fn populations(&mut self) -> Result<Vec<u64>> {
        Ok(Vec::new())
    }

    /// Whether [`Self::survivors`] works. If not, the cells must be compared elsewhere.
    fn counts_survivors(&self) -> bool {
        false
    }

    /// Right after a step of one generation: the cells within `rect` that were dead neither before nor after it.
    fn survivors(&mut self, _rect: Rect) -> Result<Pending<u64>> {
        Err(crate::error::Error::Failed("this engine keeps no earlier generation".into()))
    }

    /// What it has had to tell the user since the last call.
    fn take_notices(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// Makes sure of the memory for `cells`, moved by `offset`, so that writing them cannot fail
    /// halfway for want of it.
    fn reserve(&mut self, _cells: &Cells, _offset: Point) -> Result<()> {
        Ok(())
    }

    /// Makes `cells`, which lie within `rect`, the only ones alive there.
    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>>;

    /// Fills an empty universe with a tree's cells, moved by `offset`. They lie within it.
    fn plant(&mut self, tree: TreeView<'_>, offset: Point) -> Result<()> {
        tree.forest.each_slab(tree.root, SLAB_CELLS / 8, |slab| {
            let cells = slab.moved(offset);
            cells.bbox().map_or(Ok(()), |bbox| self.write(bbox, &cells)?.wait())
        })
    }

    /// Fills `rect` of an empty universe with a soup.
    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>>;

    /// Kills every cell.
    fn clear(&mut self) -> Result<()>;

    /// The cells within `rect`.
    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>>;

    /// Copies `rect`, which is whole rows of a finite grid, into `rows` from row `top` of them on.
    /// This and [`Self::unpack`] are for clusters, and may wait.
    fn pack(&mut self, rect: Rect, rows: &mut PackedRows, top: usize) -> Result<()> {
        let words = self.read(rect)?.wait()?.to_rows(rect, rows.layers);
        rows.store(top..top + rect.height as usize, &words)
    }

    /// The reverse.
    fn unpack(&mut self, rect: Rect, rows: &mut PackedRows, top: usize) -> Result<()> {
        let (mut cells, layers) = (Cells::default(), rows.layers);
        cells.push_rows(rect, rows.on_host(top..top + rect.height as usize), layers);
        self.write(rect, &cells).map(drop)
    }

    /// Counts the cells within `rect`, with coordinates taken from `origin`. For a digest, its x
    /// is a whole number of bricks.
    fn census(&mut self, rect: Rect, tally: Tally, origin: Point) -> Result<Pending<Census>>;

    /// Adds the cells within `rect`, which lies within its blocks, to `density`.
    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>>;

    /// Regions that do not overlap, outside which every cell of `rect` is dead. One is wider than
    /// `rect` if reading a part of its rows costs as much as reading them whole.
    fn occupied(&self, rect: Rect) -> Vec<Region>;
}
