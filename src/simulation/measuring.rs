//! Counting the current generation: its population, bounding box, digest and density.
//!
//! The *digest* is a hash of all the cells. A *density map* has the population of each of a
//! rectangle of square blocks, and is what pictures are drawn from.

use super::Simulation;
use super::count::Count;
use crate::engine::{Density, EngineSelector};
use crate::error::{Error, Result};
use crate::life::tree::{Extent, Root};
use crate::life::{Blocks, Census, CensusKind, DensityMap, Point, Rect, StateColours};
use crate::numbers::approximately;

/// The most blocks of a density map that an engine counts at once.
const MAX_BLOCKS_AT_ONCE: u64 = 1 << 22;

impl Simulation {
    /// The number of cells that are not in state 0. Under a History or Super rule, that includes the
    /// dead cells in other states. It is an error if the number does not fit in a `u64`: use
    /// [`Self::exact_population`] then.
    pub fn population(&mut self) -> Result<u64> {
        self.exact_population()?.to_u64().ok_or_else(|| {
            Error::too_large(
                "the population has passed 2^64 - 1, which is as far as this count goes",
            )
        })
    }

    /// The number of cells that are not in state 0, however large.
    pub fn exact_population(&mut self) -> Result<Count> {
        if let Some(logged) = self.logged_population()? {
            return Ok(logged.into());
        }
        let rect = self.universe().rect();
        let population = self.engine.population(rect)?;
        self.wait_for(population).map(Count)
    }

    /// The number of live cells: those in odd states under a History or Super rule, and otherwise
    /// the population. It is an error if that does not fit in a `u64`: use
    /// [`Self::exact_live_population`] then.
    pub fn live_population(&mut self) -> Result<u64> {
        self.exact_live_population()?.to_u64().ok_or_else(|| {
            Error::too_large(
                "the live cells have passed 2^64 - 1, which is as far as this count goes",
            )
        })
    }

    /// The number of live cells, however large. See [`Self::live_population`].
    pub fn exact_live_population(&mut self) -> Result<Count> {
        if !self.rule().has_history_states() {
            return self.exact_population();
        }
        self.finish_steps()?;
        self.engine.count_odd_states(self.start.universe.rect()).map(Count)
    }

    /// Population, bounding box and digest. It is an error if the cells are too many to hash, or too far out.
    pub fn census(&mut self) -> Result<Census> {
        self.check_addressable()?;
        self.census_in(self.universe().rect(), CensusKind::Everything, Point::default())
    }

    /// Counts the cells in `rect`, which lies within the universe, with coordinates relative to `origin`.
    /// `tally` says which parts of the census are needed.
    pub(crate) fn census_in(
        &mut self,
        rect: Rect,
        tally: CensusKind,
        origin: Point,
    ) -> Result<Census> {
        let census = self.engine.census(rect, tally, origin)?;
        self.wait_for(census)
    }

    /// The bounding box, with coordinates of any size.
    pub(crate) fn extent(&mut self) -> Result<Option<Extent>> {
        let extent = self.engine.extent(self.start.universe.rect())?;
        self.wait_for(extent)
    }

    /// The box around the cells that are not dead, as far as it has 64-bit coordinates. Unlike
    /// [`Self::census`], it is quick on HashLife however many cells there are.
    pub fn bbox(&mut self) -> Result<Option<Rect>> {
        Ok(self.extent()?.and_then(|extent| extent.addressable_part()))
    }

    /// Returns an error if some cells lie beyond 64-bit coordinates.
    pub(crate) fn check_addressable(&self) -> Result<()> {
        if self.engine.is_addressable() {
            return Ok(());
        }
        Err(Error::too_large(
            "the pattern has cells beyond 64-bit coordinates, where they cannot be listed, hashed, watched for a cycle or drawn to a chosen scale. It can be run, drawn whole, and saved as .mc or a checkpoint",
        ))
    }

    /// Whether a report should have a digest that nobody asked for.
    ///
    /// A digest visits every cell, which for a quadtree can take far longer than the run. So a run
    /// on HashLife gets one if its population is small, or if `--engine auto` might as well have
    /// chosen a dense engine, which stores every cell: a report must not depend on that choice.
    pub(crate) fn is_worth_a_digest(&mut self) -> bool {
        /// The largest job that a dense engine might have done, in live cells times generations.
        /// It is about an hour on a large GPU.
        const MAX_DENSE_UPDATES: f64 = 4e15;
        const SMALL_POPULATION: f64 = (1 << 24) as f64;
        if !self.capabilities().compresses_cells {
            return true;
        }
        let Ok(Count(population)) = self.exact_population() else { return false };
        let Some(tree) = self.engine.tree() else { return true };
        let population = approximately(&population);
        let generations = self.generation.since(&self.start.generation).max(1.into());
        let is_automatic = self.switching.selector.may_use_hashlife();
        let could_be_dense = || {
            population * approximately(&generations.exact()) <= MAX_DENSE_UPDATES
                && EngineSelector::fits_a_dense_engine(tree, self.start.rule, self.engine.budget)
        };
        // Cells may be placed only within ±2^60, which is what `is_within_limit` checks. But on a dense
        // engine a spaceship may fly on to ±2^61, and would still get a digest there.
        let is_in_reach = tree.is_within_limit()
            || is_automatic && tree.root.level <= Root::MAX_ADDRESSABLE_LEVEL;
        is_in_reach && (population <= SMALL_POPULATION || is_automatic && could_be_dense())
    }

    /// Counts the cells of `region` in each of these blocks.
    pub(crate) fn density(&mut self, region: Rect, blocks: Blocks) -> Result<DensityMap> {
        self.coloured_density(region, blocks, None)
    }

    /// Like [`Self::density`], but also sums these `colours` in each block. `colours` must be
    /// `None` at level 0, where each block is one cell.
    pub(crate) fn coloured_density(
        &mut self,
        region: Rect,
        blocks: Blocks,
        colours: Option<&StateColours>,
    ) -> Result<DensityMap> {
        let mut map = DensityMap::of_values(blocks, Vec::new());
        for rect in blocks.rect.slabs(MAX_BLOCKS_AT_ONCE) {
            let mut density = Density::new(Blocks { rect, ..blocks });
            density.colours = colours.cloned();
            self.add_to_density(region, &mut density)?;
            let slab = density.fetch()?.wait()?;
            if map.values.is_empty() {
                map = DensityMap { blocks, ..slab };
                continue;
            }
            map.values.extend(slab.values);
            if let Some((all, slab)) = map.colours.as_mut().zip(slab.colours) {
                all.sums.extend(slab.sums);
            }
        }
        Ok(map)
    }

    /// Adds to `density` those cells of `region` that lie within its blocks.
    pub(crate) fn add_to_density(&mut self, region: Rect, density: &mut Density) -> Result<()> {
        let counted = region.intersection(density.blocks.cells());
        let Some(rect) = counted.and_then(|rect| self.within_universe(rect)) else { return Ok(()) };
        let added = self.engine.density(rect, density)?;
        self.wait_for(added)
    }
}
