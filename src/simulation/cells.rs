//! Reading and writing the cells of the current generation.

use super::{InitialCells, Simulation, Skipping, check_states};
use crate::engine::{Region, SLAB_CELLS};
use crate::error::{Error, Result};
use crate::life::tree::Leaf;
use crate::life::{Cells, CensusKind, Point, Rect};
use crate::platform::memory;

impl Simulation {
    /// Every cell that is not dead. It is an error if they do not fit in memory.
    pub fn cells(&mut self) -> Result<Cells> {
        self.check_addressable()?;
        self.cells_in(Rect::EVERYWHERE)
    }

    /// The cells within `rect` that are not dead.
    pub fn cells_in(&mut self, rect: Rect) -> Result<Cells> {
        let mut slabs = self.slabs(rect, SLAB_CELLS).into_iter();
        let Some(first) = slabs.next() else { return Ok(Cells::default()) };
        let mut cells = self.read(first)?;
        for slab in slabs {
            cells.append(&self.read(slab)?);
        }
        Ok(cells)
    }

    /// The cells in one of the rectangles that [`Self::slabs`] returns.
    pub(super) fn read(&mut self, slab: Rect) -> Result<Cells> {
        let cells = self.engine.read(slab)?;
        self.wait_for(cells)
    }

    /// A copy of the cells, in the form in which the engine holds them.
    pub(crate) fn snapshot(&mut self) -> Result<InitialCells> {
        match self.engine.tree() {
            Some(tree) => tree.to_tree().map(InitialCells::tree),
            None => self.cells().map(InitialCells::list),
        }
    }

    /// Returns an error if the cells are too many or too far out to be listed, even a slab at a time.
    /// Only a quadtree can hold such cells.
    pub(crate) fn check_listable(&self) -> Result<()> {
        self.engine.tree().map_or(Ok(()), |tree| tree.check_fits_as_cells(None))
    }

    /// A snapshot with `rect` erased, if that is cheaper than listing the cells in `rect`. It is
    /// cheaper for a quadtree that has very many there.
    pub(crate) fn snapshot_without(&mut self, rect: Rect) -> Result<Option<InitialCells>> {
        const MAX_LISTED_CELLS: u64 = 1 << 20;
        let Some(rect) = self.within_universe(rect) else { return Ok(None) };
        if !self.capabilities().compresses_cells
            || self.census_in(rect, CensusKind::Population, Point::default())?.population
                <= MAX_LISTED_CELLS
        {
            return Ok(None);
        }
        let Some(tree) = self.engine.tree() else { return Ok(None) };
        Ok(Some(InitialCells::tree(tree.erased(rect)?)))
    }

    /// The states within `rect`, one byte a cell, row after row. 0 is dead.
    pub fn to_vec(&mut self, rect: Rect) -> Result<Vec<u8>> {
        if rect.area() > 1 << 24 && rect.area() > memory::available().into() {
            return Err(Error::too_large(format!(
                "{}x{} bytes do not fit in memory: read a smaller rectangle, or use `cells`",
                rect.width, rect.height
            )));
        }
        Ok(self.cells_in(rect)?.states(rect))
    }

    /// Replaces everything within `rect` by `cells`. It is an error if any of them lies outside it.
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
        self.is_edited = true;
        self.tracking.skipping = Skipping::NotBegun;
        self.edit_on_any_engine(|simulation| simulation.engine.replace(rect, cells))
    }

    /// Sets one cell's state. 0 is dead.
    pub fn set_cell(&mut self, cell: Point, state: u8) -> Result<()> {
        self.set_cells(Rect::cell(cell), &Cells::new([(cell, state)])?)
    }

    /// Kills a cell that is in any state but 0, and otherwise gives it state 1.
    pub fn flip(&mut self, cell: Point) -> Result<()> {
        if !self.universe().rect().contains(cell.checked()?) {
            let grid = self.universe().describe();
            return Err(Error::input(format!("the cell at {cell} is outside the {grid}")));
        }
        let is_dead = self.read(Rect::cell(cell))?.is_empty();
        self.set_cell(cell, is_dead.into())
    }

    pub(super) fn within_universe(&self, rect: Rect) -> Option<Rect> {
        rect.intersection(self.universe().rect())
    }

    /// Regions outside which every cell is dead.
    pub(crate) fn occupied(&self) -> Vec<Region> {
        self.engine.occupied(self.universe().rect())
    }

    /// The area of the tiles or quadtree leaves in which cells may live.
    pub(crate) fn occupied_area(&self) -> f64 {
        match self.engine.tree() {
            Some(tree) => tree.occupancy()[Leaf::LEVEL as usize] * (Leaf::SIDE * Leaf::SIDE) as f64,
            None => self.occupied().iter().map(|region| region.rect.area() as f64).sum(),
        }
    }

    /// Cuts `rect` into runs of rows that hold all its live cells. Reading one costs the engine
    /// about as much as this many `cells`.
    pub(crate) fn slabs(&self, rect: Rect, cells: u64) -> Vec<Rect> {
        match self.within_universe(rect) {
            Some(rect) => self.engine.slabs(rect, cells),
            None => Vec::new(),
        }
    }
}
