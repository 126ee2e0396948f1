//! Reading, counting and changing a simulation's cells.

use super::count::Count;
use super::{Simulation, check_states};
use crate::engine::{Density, Region, SLAB_CELLS};
use crate::error::{Error, Result};
use crate::format::Source;
use crate::life::{BRICK, Blocks, Cells, Census, DensityMap, Point, Rect, Tally};
use crate::platform::memory;

/// The most blocks of a density map that an engine counts at once.
const MOST_BLOCKS: u64 = 1 << 22;

impl Simulation {
    /// The number of cells that are not in state 0, marks included. More than a `u64` holds are an error, and
    /// [`Self::exact_population`] counts them.
    pub fn population(&mut self) -> Result<u64> {
        if let Some(engine) = self.built.as_hashlife() {
            return engine.population().try_into().map_err(|_| {
                Error::TooLarge(
                    "the population has passed 2^64 - 1, which is as far as this count goes".into(),
                )
            });
        }
        if self.counts_populations() && !self.is_edited {
            self.finish_steps()?;
            if let Some(counted) = self.log.as_ref().and_then(|log| log.get(self.generation)) {
                return Ok(counted);
            }
        }
        Ok(self.census_in(self.universe().rect(), Tally::Population, Point::default())?.population)
    }

    /// The number of live cells: those in odd states under a History or Super rule, and otherwise
    /// the population. More than a `u64` holds are an error, and [`Self::exact_live_population`] counts them.
    pub fn live_population(&mut self) -> Result<u64> {
        self.exact_live_population()?.to_u64().ok_or_else(|| {
            Error::TooLarge(
                "the live cells have passed 2^64 - 1, which is as far as this count goes".into(),
            )
        })
    }

    /// The number of live cells, however large. See [`Self::live_population`].
    pub fn exact_live_population(&mut self) -> Result<Count> {
        if !self.rule().is_marked() {
            return self.exact_population();
        } else if let Some(tree) = self.tree() {
            return Ok(Count(tree.count_odd_states()));
        }
        let mut live = 0;
        for slab in self.slabs(Rect::EVERYWHERE, SLAB_CELLS) {
            live += self.read(slab)?.odd_states().population();
        }
        Ok(live.into())
    }

    /// Population, bounding box and digest. It is an error if the cells are too many to hash, or too far out.
    pub fn census(&mut self) -> Result<Census> {
        self.check_is_near()?;
        self.census_in(self.universe().rect(), Tally::Everything, Point::default())
    }

    /// `rect` lies within the universe, and coordinates are taken from `origin`.
    pub(crate) fn census_in(&mut self, rect: Rect, tally: Tally, origin: Point) -> Result<Census> {
        let census = self.built.engine.census(rect, tally, origin)?;
        self.wait_for(census)
    }

    /// Counts the cells within `region` in these blocks.
    pub(crate) fn density(&mut self, region: Rect, blocks: Blocks) -> Result<DensityMap> {
        let mut values = Vec::new();
        for rect in blocks.rect.slabs(MOST_BLOCKS) {
            let mut density = Density::new(Blocks { rect, ..blocks });
            self.add_to_density(region, &mut density)?;
            let slab = density.fetch()?.wait()?.values;
            if values.is_empty() { values = slab } else { values.extend(slab) }
        }
        Ok(DensityMap { blocks, values })
    }

    /// Counts those cells of `region` that lie within the blocks of `density`.
    pub(crate) fn add_to_density(&mut self, region: Rect, density: &mut Density) -> Result<()> {
        let counted = region.intersection(density.blocks.cells());
        let Some(rect) = counted.and_then(|rect| self.within_universe(rect)) else { return Ok(()) };
        let added = self.built.engine.density(rect, density)?;
        self.wait_for(added)
    }

    /// Every cell that is not dead. More than fit in memory are an error.
    pub fn cells(&mut self) -> Result<Cells> {
        self.check_is_near()?;
        self.cells_in(Rect::EVERYWHERE)
    }

    /// The cells within `rect` that are not dead.
    pub fn cells_in(&mut self, rect: Rect) -> Result<Cells> {
        let mut slabs = self.slabs(rect, SLAB_CELLS).into_iter();
        let mut cells =
            slabs.next().map_or_else(|| Ok(Cells::default()), |slab| self.read(slab))?;
        for slab in slabs {
            cells.append(&self.read(slab)?);
        }
        Ok(cells)
    }

    /// The cells of one of [`Self::slabs`].
    pub(super) fn read(&mut self, slab: Rect) -> Result<Cells> {
        let cells = self.built.engine.read(slab)?;
        self.wait_for(cells)
    }

    /// The states within `rect`, one byte a cell, row after row. 0 is dead.
    pub fn to_vec(&mut self, rect: Rect) -> Result<Vec<u8>> {
        if rect.area() > 1 << 24 && rect.area() > memory::available().into() {
            return Err(Error::TooLarge(format!(
                "{}x{} bytes do not fit in memory: read a smaller rectangle, or use `cells`",
                rect.width, rect.height
            )));
        }
        Ok(self.cells_in(rect)?.states(rect))
    }

    /// Makes `cells` the only ones alive within `rect`. Those that lie outside it are an error.
    pub fn set_cells(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        if let Some(bbox) = cells.bbox() {
            let outside = |place: &str| {
                let Rect { width, height, .. } = bbox;
                Error::input(format!(
                    "cells of {width}x{height} at {} reach outside the {place}",
                    bbox.corner()
                ))
            };
            if !rect.covers(bbox) {
                return Err(outside("rectangle that they are to replace"));
            } else if !self.universe().rect().covers(bbox) {
                return Err(outside(&self.universe().describe()));
            }
        }
        check_states(cells.highest_state(), &self.rule())?;
        let Some(rect) = self.within_universe(rect) else { return Ok(()) };

        self.finish_steps()?;
        (self.is_edited, self.sightings) = (true, Default::default());
        self.edit_on_any_engine(|simulation| simulation.replace_cells(rect, cells))
    }

    /// `cells` lie within `rect`, and that within the universe. If memory runs out, nothing is changed.
    pub(super) fn replace_cells(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        if rect.area() <= SLAB_CELLS.into() || self.is_a_tree() {
            return self.built.engine.write(rect, cells)?.wait();
        }
        self.built.engine.reserve(cells, Point::default())?;
        for slab in self.slabs(rect, SLAB_CELLS) {
            self.built.engine.write(slab, &Cells::default())?.wait()?;
        }
        for slab in cells.slabs(SLAB_CELLS) {
            self.built.engine.write(slab, &cells.cropped(slab))?.wait()?;
        }
        Ok(())
    }

    /// Sets one cell's state. 0 is dead.
    pub fn set_cell(&mut self, cell: Point, state: u8) -> Result<()> {
        self.set_cells(Rect::cell(cell), &Cells::new([(cell, state)])?)
    }

    fn within_universe(&self, rect: Rect) -> Option<Rect> {
        rect.intersection(self.universe().rect())
    }

    /// Where cells may live.
    pub(crate) fn occupied(&self) -> Vec<Region> {
        self.built.engine.occupied(self.universe().rect())
    }

    /// Slabs of `rect` that hold all its live cells, each with about `cells` of occupied space. A tree
    /// is one slab, since it is not visited cell by cell.
    pub(crate) fn slabs(&self, rect: Rect, cells: u64) -> Vec<Rect> {
        match self.within_universe(rect) {
            Some(rect) if self.is_a_tree() => vec![rect],
            Some(rect) => slabs_over(&self.built.engine.occupied(rect), rect, cells),
            None => Vec::new(),
        }
    }
}

/// A row from which the regions are wider together by this much, or narrower if that is negative.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WidthChange {
    y: i64,
    by: i128,
}

/// Sweeps down the regions, and begins a new slab of `rect` whenever the last has had its `cells`.
fn slabs_over(regions: &[Region], rect: Rect, cells: u64) -> Vec<Rect> {
    let mut changes = Vec::with_capacity(2 * regions.len());
    for Region { rect, .. } in regions {
        let width = i128::from(rect.width.max(BRICK as u64));
        changes.extend([
            WidthChange { y: rect.y, by: width },
            WidthChange { y: rect.bottom(), by: -width },
        ]);
    }
    changes.sort_unstable();

    let mut slabs: Vec<Rect> = Vec::new();
    let (mut width, mut room) = (0, 0);
    for (change, next) in changes.iter().zip(changes.iter().skip(1)) {
        width += change.by;
        let mut top = change.y;
        while width > 0 && top < next.y {
            if room < width {
                slabs.push(Rect::spanning(rect.columns(), top..top));
                room = width.max(cells.into());
            }
            let rows = (room / width).min((next.y - top).into());
            top += rows as i64;
            room -= rows * width;
            if let Some(slab) = slabs.last_mut() {
                slab.height = top.abs_diff(slab.y);
            }
        }
    }
    slabs
}
