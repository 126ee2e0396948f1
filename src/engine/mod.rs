//! The engines, which store cells and advance them, behind the one trait [`Engine`].
//!
//! | Engine | Module | How it stores cells |
//! |---|---|---|
//! | `cpu`, `gpu` | `tiles`, over `cpu` or `gpu` | One bit a cell, in tiles that sleep while nothing changes |
//! | `hashlife` | `hashlife` | A quadtree in which equal squares are stored once |
//! | `gpu-cell` | `gpu::cell` | One texel a cell: the textbook shader |
//! | `reference` | `reference` | One byte a cell, in plain Rust that checks all the others |
//!
//! All but HashLife are *dense*: they store every cell of the area that a pattern occupies. Two
//! more engines wrap a dense one: `twisted` adds twisted edges, and `cluster` spreads a grid over
//! several processes.
//!
//! The [`EngineSelector`] decides which kind of engine runs a job, and `build` makes it from the
//! [`Options`]. The result is an [`EngineHandle`]. Code that must treat engines differently asks for
//! their [`Capabilities`], not for their kind.

mod build;
mod cache;
mod circuit;
mod cluster;
mod cpu;
mod density;
#[cfg(feature = "faults")]
mod faults;
mod gpu;
mod handle;
mod hashlife;
mod options;
pub(crate) mod parts;
mod queue;
mod rect_copy;
mod reference;
mod rows;
mod selector;
mod simulated_run;
mod single_step;
mod slabs;
mod step;
mod tiles;
mod tuning;
mod twisted;
mod workload;

use std::time::Duration;

pub(crate) use build::{candidates, hardware_gpu, is_taken_for_hardware};
pub(crate) use cluster::{Cluster, Launcher, Placement};
pub(crate) use cpu::InstructionSet;
pub(crate) use density::{Density, DeviceColours, DeviceMap};
pub use gpu::{Adapter, adapters};
pub(crate) use handle::EngineHandle;
use num_bigint::BigUint;
pub use options::{EngineKind, Options};
use rect_copy::{Copying, RectCopy};
use rows::PackedRows;
pub(crate) use selector::{EngineSelector, InitialCells, Progress, Switch, Work};
pub(crate) use simulated_run::{SimulatedRun, simulate_job, simulate_shard};
pub(crate) use single_step::{nanoseconds_to_step, step_on_plane};
pub(crate) use slabs::{Region, SLAB_CELLS};
pub(crate) use workload::Workload;

use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::gpu::Pending;
use crate::life::tree::{Extent, ShapeSum, TreeView};
use crate::life::{Cells, Census, CensusKind, Point, Rect, RowMap, Soup};

/// The longest step while every generation is being counted, since each count takes memory.
pub(crate) const MAX_COUNTED_STEP: u64 = 1 << 16;

/// What one call of [`Engine::advance`] did.
pub(crate) enum Advance<G = u64> {
    /// It submitted some work, which may complete no generation. `updates` is the number of cells
    /// computed, summed over the generations. Halos and sleeping regions do not count.
    By { generations: G, updates: u128 },
    /// The device's queue is full. Wait for this, and call again.
    Blocked(Pending<()>),
    /// A kernel is being compiled. Wait for this, and call again. None of that time is stepping.
    Compiling(Pending<()>),
    /// The device failed a self-test, so the engine will not step. Its cells can still be read.
    Distrusted(String),
}

impl From<Advance> for Advance<Generation> {
    fn from(advance: Advance) -> Self {
        match advance {
            Advance::By { generations, updates } => {
                Self::By { generations: generations.into(), updates }
            }
            Advance::Blocked(room) => Self::Blocked(room),
            Advance::Compiling(compiled) => Self::Compiling(compiled),
            Advance::Distrusted(why) => Self::Distrusted(why),
        }
    }
}

/// The ways in which an engine differs from a dense one, for which they are all `false`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Capabilities {
    /// A long step can cost far less than its generations would one by one. Such an engine skips
    /// cycles by itself and goes past generation 2⁶⁴ − 1, but is slow to stop at every generation.
    pub takes_long_steps: bool,
    /// Equal regions are stored once. The population, the bounding box, an edit or a snapshot is then
    /// cheap however large the pattern is, whereas listing or digesting its cells may be impossible.
    pub compresses_cells: bool,
}

/// Holds the cells of a universe, and advances them under a rule.
///
/// Calls take effect in order, so each one sees the whole generation that the earlier ones lead to,
/// even if the device has not got there yet. A method that returns a [`Pending`] only submits its
/// work, and leaves the waiting to the caller. Methods that move or scan many cells do so a slab of
/// rows at a time, and wait for each slab.
///
/// The default methods suit a dense engine. Every `rect` lies within the universe, and a parameter
/// called `universe` is the rectangle of all of it.
pub(crate) trait Engine: Send {
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// The memory in use.
    fn bytes(&self) -> u64;

    /// Frees whatever memory the cells themselves do not need. An unfinished step is abandoned.
    fn free_caches(&mut self) {}

    /// The messages for the user that have arisen since the last call.
    fn take_notices(&mut self) -> Vec<String> {
        Vec::new()
    }

    // Stepping.

    /// Steps cost least in multiples of this many generations.
    fn stride(&self) -> u64 {
        1
    }

    /// Submits about `effort` of work toward `limit` more generations, which is at least 1. After
    /// an error, the cells are those from before the call.
    fn advance(&mut self, limit: u64, effort: Duration) -> Result<Advance>;

    /// Like [`Self::advance`], for a `limit` of any size.
    fn advance_unbounded(
        &mut self,
        limit: &Generation,
        effort: Duration,
    ) -> Result<Advance<Generation>> {
        self.advance(limit.saturated(), effort).map(Advance::from)
    }

    /// The length of a step that has been worked on, but not yet reported by [`Self::advance`].
    fn unfinished_generations(&self) -> f64 {
        0.0
    }

    /// Tells the engine the generation of its cells, modulo 2⁶⁴. That matters where two rules
    /// alternate, and under a random rule. The engine keeps it up to date as it steps.
    fn set_generation(&mut self, _generation: u64) {}

    /// Tells the engine of a cluster's shard which rows of the grid it holds, so that a random rule
    /// draws the same bits for them as on one engine.
    #[cfg_attr(not(feature = "mpi"), allow(dead_code))]
    fn set_rows(&mut self, _rows: RowMap) {}

    /// Becomes ready when all the work that [`Self::advance`] has submitted is done.
    fn steps_done(&mut self) -> Result<Pending<()>> {
        Ok(Pending::ready(()))
    }

    // Counting while stepping.

    /// Turns the counting of every generation on or off. Returns whether steps will now count.
    /// While they do, no step may be longer than [`MAX_COUNTED_STEP`].
    fn count_populations(&mut self, _is_wanted: bool) -> Result<bool> {
        Ok(false)
    }

    /// The counts that have arrived since the last call, in order. They have all arrived once the
    /// steps are done.
    fn populations(&mut self) -> Result<Vec<u64>> {
        Ok(Vec::new())
    }

    /// Whether [`Self::survivors`] works. If not, the caller must compare the cells itself.
    fn counts_survivors(&self) -> bool {
        false
    }

    /// Counts the cells in `rect` that were alive both before and after the last step, which must
    /// have been one generation long.
    fn survivors(&mut self, _rect: Rect) -> Result<Pending<u64>> {
        Err(Error::failed("this engine keeps no earlier generation"))
    }

    // Writing cells.

    /// Allocates the memory for `cells`, moved by `offset`, so that writing them cannot run out halfway.
    fn reserve(&mut self, _cells: &Cells, _offset: Point) -> Result<()> {
        Ok(())
    }

    /// Replaces everything in `rect`, which is about a slab at most, by `cells`. They lie within it.
    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>>;

    /// Like [`Self::write`], for a `rect` of any size. If memory runs out, no cell has changed.
    fn replace(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        if rect.area() <= SLAB_CELLS.into() {
            return self.write(rect, cells)?.wait();
        }
        self.reserve(cells, Point::default())?;
        for slab in self.slabs(rect, SLAB_CELLS) {
            self.write(slab, &Cells::default())?.wait()?;
        }
        for slab in cells.slabs(SLAB_CELLS) {
            self.write(slab, &cells.cropped(slab))?.wait()?;
        }
        Ok(())
    }

    /// Replaces everything in `targets` by what `copies` bring there from elsewhere in the grid, if
    /// the engine can do that on a device. No two targets may share a row, and no source may overlap
    /// a target.
    fn copy_on_device(&mut self, _targets: &[Rect], _copies: &[RectCopy]) -> Result<Copying> {
        Ok(Copying::LeftToCaller)
    }

    /// Fills an empty universe with a tree's cells, moved by `offset`. They must lie within it.
    fn load_tree(&mut self, tree: TreeView<'_>, offset: Point) -> Result<()> {
        tree.node_store.each_slab(tree.root, SLAB_CELLS / 8, |slab| {
            let cells = slab.moved(offset);
            match cells.bbox() {
                Some(bbox) => self.write(bbox, &cells)?.wait(),
                None => Ok(()),
            }
        })
    }

    /// Fills `rect` of an empty universe with a soup.
    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>>;

    /// Kills every cell.
    fn clear(&mut self) -> Result<()>;

    // Reading cells.

    /// The cells within `rect`.
    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>>;

    /// Regions that do not overlap, outside which every cell of `rect` is dead. A region is wider
    /// than `rect` if reading part of its rows costs as much as reading them whole.
    fn occupied(&self, rect: Rect) -> Vec<Region>;

    /// Cuts `rect` into runs of rows that hold all its live cells, each with about this many `cells`
    /// of occupied space.
    fn slabs(&self, rect: Rect, cells: u64) -> Vec<Rect> {
        slabs::slabs_over(&self.occupied(rect), rect, cells)
    }

    /// The cells as a quadtree, if they are held as one. Snapshots, macrocell files and checkpoints
    /// copy it without expanding it.
    fn tree(&self) -> Option<TreeView<'_>> {
        None
    }

    /// Whether every cell has 64-bit coordinates, so that [`Self::read`] can reach them all.
    fn is_addressable(&self) -> bool {
        true
    }

    /// Copies `rect`, which is whole rows of a finite grid, into `rows`, starting at their row `top`.
    /// Clusters exchange their edges this way.
    fn pack(&mut self, rect: Rect, rows: &mut PackedRows, top: usize) -> Result<()> {
        let words = self.read(rect)?.wait()?.to_rows(rect, rows.bit_planes);
        rows.store(top..top + rect.height as usize, &words)
    }

    /// The reverse of [`Self::pack`].
    fn unpack(&mut self, rect: Rect, rows: &mut PackedRows, top: usize) -> Result<()> {
        let (mut cells, bit_planes) = (Cells::default(), rows.bit_planes);
        cells.push_rows(rect, rows.on_host(top..top + rect.height as usize), bit_planes);
        self.write(rect, &cells).map(drop)
    }

    // Measuring the current generation.

    /// Counts the cells within `rect`, with coordinates relative to `origin`. For a digest,
    /// `origin.x` must be a multiple of 32.
    fn census(&mut self, rect: Rect, tally: CensusKind, origin: Point) -> Result<Pending<Census>>;

    /// The number of cells that are not dead, however large.
    fn population(&mut self, universe: Rect) -> Result<Pending<BigUint>> {
        let census = self.census(universe, CensusKind::Population, Point::default())?;
        Ok(census.map(|census| census.population.into()))
    }

    /// The number of cells in odd states, which are the live ones under a History or Super rule.
    fn count_odd_states(&mut self, universe: Rect) -> Result<BigUint> {
        let mut count = 0;
        for slab in self.slabs(universe, SLAB_CELLS) {
            count += self.read(slab)?.wait()?.odd_states().population();
        }
        Ok(count.into())
    }

    /// The bounding box, with coordinates of any size.
    fn extent(&mut self, universe: Rect) -> Result<Pending<Option<Extent>>> {
        let census = self.census(universe, CensusKind::Everything, Point::default())?;
        Ok(census.map(|census| census.bbox.map(Extent::from)))
    }

    /// The hash of the cells that a quadtree computes from its distinct nodes, with positions
    /// relative to `origin`. All the cells must be addressable.
    fn tree_hash(&mut self, universe: Rect, origin: Point) -> Result<ShapeSum> {
        let mut sum = ShapeSum::default();
        for slab in self.slabs(universe, SLAB_CELLS) {
            sum = sum.plus(ShapeSum::of_cells(&self.read(slab)?.wait()?, origin)?);
        }
        Ok(sum)
    }

    /// Adds the cells within `rect` to `density`, whose blocks cover `rect`.
    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>>;

    /// For tests of HashLife: how often it has collected garbage, and how many work items its helper
    /// threads have taken.
    #[cfg(feature = "faults")]
    fn collections_and_shared_items(&self) -> Option<(u64, u64)> {
        None
    }
}
