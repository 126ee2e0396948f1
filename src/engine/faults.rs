//! Deliberate faults, with which tests check that lifewarp notices wrong results and failing GPUs.
//! Only a build with the `faults` feature has them. Each is a key of the tuning:
//!
//! | Key | Fault |
//! |---|---|
//! | `fault=GEN@X/Y` | Flips one cell after that many generations. |
//! | `lose-device=N` | Destroys the GPU after N submissions of steps, as a driver might. |
//! | `drop-pass=N` | Silently skips a pass after N submissions. |
//! | `miscompile=PART` | Breaks one part of the shaders. [`Faults::set`] lists the parts. |
//! | `late` | Holds back the CPU's results until they are waited for, as on a GPU. |
//! | `miscount` | Loses one object of each soup in a search. |
//! | `rates=CPU/GPU/SAMPLE` | Makes `auto` see these cell updates a second, the last for a GPU on a sample. |

use std::time::Duration;

use num_bigint::BigUint;

use super::{Advance, Capabilities, Density, Engine, Region};
use crate::error::Result;
use crate::generation::Generation;
use crate::gpu::{self, Gpu, Pending};
use crate::life::tree::{Extent, ShapeSum, TreeView};
use crate::life::{Cells, Census, CensusKind, Point, Rect, Soup};

/// The faults that the tuning asks for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Faults {
    flip: Option<Flip>,
    /// The submissions until the device is lost, or with `drops_a_pass` until a pass is skipped.
    submissions_left: Option<u32>,
    drops_a_pass: bool,
    pub miscompile: Miscompile,
    pub is_late: bool,
    pub rates: Option<[f64; 3]>,
}

/// A change to a shader's source, which stands in for a bug in a driver's compiler.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Miscompile {
    #[default]
    Nothing,
    Replace {
        right: &'static str,
        wrong: &'static str,
    },
}

impl Miscompile {
    pub fn applied_to(self, source: &str) -> String {
        match self {
            Self::Nothing => source.into(),
            Self::Replace { right, wrong } => source.replace(right, wrong),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Flip {
    generations_left: u64,
    cell: Point,
}

impl Faults {
    /// Applies one key of the tuning. Returns `None` if its value is not valid.
    pub fn set(&mut self, key: &str, value: &str) -> Option<()> {
        if key == "lose-device" || key == "drop-pass" {
            self.drops_a_pass = key == "drop-pass";
            self.submissions_left = Some(value.parse().ok()?);
        } else if key == "miscount" {
            // The search reads this key from the tuning itself.
        } else if key == "rates" {
            let rates: Option<Vec<f64>> = value.split('/').map(|rate| rate.parse().ok()).collect();
            self.rates = Some(rates?.try_into().ok()?);
        } else if key == "late" {
            self.is_late = true;
        } else if key == "miscompile" {
            let (right, wrong) = match value {
                "subgroups" => ("subgroupShuffleUp(cells.w, 1u)", "cells.w"),
                // Subgroups that are only half full.
                "gaps" => ("subgroup * subgroup_size", "2u * subgroup * subgroup_size"),
                "syntax" => ("subgroupShuffleUp(", "no_such_function("),
                "transfers" => ("address & 0xffffu", "address & 0xfffeu"),
                "walk" => ("above[g] = middle[g];", ""),
                "copies" => ("reverseBits(cells)", "cells"),
                "walls" => ("const EAST_WALL = 8u", "const EAST_WALL = 0u"),
                "counts" => ("BUCKETS], population)", "BUCKETS], population + 1u)"),
                "census" => ("1u << (entry % 2u * 16u)", "2u << (entry % 2u * 16u)"),
                "all" => ("(before >> 31u)", "0u"),
                _ => return None,
            };
            self.miscompile = Miscompile::Replace { right, wrong };
        } else {
            let (generations, cell) = value.split_once('@')?;
            let generations_left = generations.parse().ok().filter(|&count| count > 0)?;
            self.flip = Some(Flip { generations_left, cell: cell.replace('/', ",").parse().ok()? });
        }
        Some(())
    }
}

/// Returns `engine` itself, unless one of the faults must be injected between steps.
pub(super) fn wrap(engine: Box<dyn Engine>, faults: Faults) -> Box<dyn Engine> {
    match faults {
        Faults { flip: None, submissions_left: None, .. } => engine,
        _ => Box::new(Faulty { engine, faults }),
    }
}

/// Passes every call on to `engine`, and injects the faults between steps.
struct Faulty {
    engine: Box<dyn Engine>,
    faults: Faults,
}

impl Faulty {
    /// Counts a submission of this many `generations`, and injects whatever is now due.
    fn inject(&mut self, generations: u64) -> Result<()> {
        if let Some(flip) = &mut self.faults.flip {
            flip.generations_left -= generations;
        }
        if let Some(Flip { cell, .. }) = self.faults.flip.take_if(|flip| flip.generations_left == 0)
        {
            let was_dead = self.engine.read(Rect::cell(cell))?.wait()?.is_empty();
            self.engine.write(Rect::cell(cell), &Cells::new([(cell, was_dead.into())])?)?;
        }
        if let Some(left) = &mut self.faults.submissions_left {
            *left = left.saturating_sub(1);
        }
        if self.faults.submissions_left.take_if(|left| *left == 0).is_some() {
            let gpu = Gpu::open(gpu::find(None, 0)?)?;
            match self.faults.drops_a_pass {
                true => gpu.drop_next_pass.store(true, std::sync::atomic::Ordering::Relaxed),
                false => gpu.device.destroy(),
            }
        }
        Ok(())
    }
}

impl Engine for Faulty {
    fn advance(&mut self, limit: u64, effort: Duration) -> Result<Advance> {
        let limit = self.faults.flip.map_or(limit, |flip| limit.min(flip.generations_left));
        let advance = self.engine.advance(limit, effort)?;
        if let Advance::By { generations, .. } = advance {
            self.inject(generations)?;
        }
        Ok(advance)
    }

    fn advance_unbounded(
        &mut self,
        limit: &Generation,
        effort: Duration,
    ) -> Result<Advance<Generation>> {
        if limit.to_u64().is_none() && self.capabilities().takes_long_steps {
            return self.engine.advance_unbounded(limit, effort);
        }
        self.advance(limit.saturated(), effort).map(Advance::from)
    }

    fn capabilities(&self) -> Capabilities {
        self.engine.capabilities()
    }

    fn free_caches(&mut self) {
        self.engine.free_caches();
    }

    fn unfinished_generations(&self) -> f64 {
        self.engine.unfinished_generations()
    }

    fn replace(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        self.engine.replace(rect, cells)
    }

    fn slabs(&self, rect: Rect, cells: u64) -> Vec<Rect> {
        self.engine.slabs(rect, cells)
    }

    fn tree(&self) -> Option<TreeView<'_>> {
        self.engine.tree()
    }

    fn is_addressable(&self) -> bool {
        self.engine.is_addressable()
    }

    fn population(&mut self, universe: Rect) -> Result<Pending<BigUint>> {
        self.engine.population(universe)
    }

    fn count_odd_states(&mut self, universe: Rect) -> Result<BigUint> {
        self.engine.count_odd_states(universe)
    }

    fn extent(&mut self, universe: Rect) -> Result<Pending<Option<Extent>>> {
        self.engine.extent(universe)
    }

    fn tree_hash(&mut self, universe: Rect, origin: Point) -> Result<ShapeSum> {
        self.engine.tree_hash(universe, origin)
    }

    fn collections_and_shared_items(&self) -> Option<(u64, u64)> {
        self.engine.collections_and_shared_items()
    }

    fn set_generation(&mut self, generation: u64) {
        self.engine.set_generation(generation);
    }

    fn set_rows(&mut self, rows: crate::life::RowMap) {
        self.engine.set_rows(rows);
    }

    fn stride(&self) -> u64 {
        self.engine.stride()
    }

    fn bytes(&self) -> u64 {
        self.engine.bytes()
    }

    fn steps_done(&mut self) -> Result<Pending<()>> {
        self.engine.steps_done()
    }

    fn count_populations(&mut self, is_wanted: bool) -> Result<bool> {
        self.engine.count_populations(is_wanted)
    }

    fn populations(&mut self) -> Result<Vec<u64>> {
        self.engine.populations()
    }

    fn take_notices(&mut self) -> Vec<String> {
        self.engine.take_notices()
    }

    fn reserve(&mut self, cells: &Cells, offset: Point) -> Result<()> {
        self.engine.reserve(cells, offset)
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        self.engine.write(rect, cells)
    }

    fn load_tree(&mut self, tree: TreeView<'_>, offset: Point) -> Result<()> {
        self.engine.load_tree(tree, offset)
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        self.engine.fill(rect, soup)
    }

    fn clear(&mut self) -> Result<()> {
        self.engine.clear()
    }

    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>> {
        self.engine.read(rect)
    }

    fn census(&mut self, rect: Rect, tally: CensusKind, origin: Point) -> Result<Pending<Census>> {
        self.engine.census(rect, tally, origin)
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        self.engine.density(rect, density)
    }

    fn occupied(&self, rect: Rect) -> Vec<Region> {
        self.engine.occupied(rect)
    }
}
