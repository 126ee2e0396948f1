//! The reference engine: one byte a cell, one generation at a time, and nothing clever.
//!
//! It shares no stepping code with the other engines, because it is what they are checked against.

mod bytes;
mod finite;
mod plane;

use std::time::Duration;

use bytes::Bytes;
use finite::Finite;
use plane::Plane;

use super::abilities::Abilities;
use super::{Advance, Density, Engine, Region, SLAB_CELLS};
use crate::error::Result;
use crate::gpu::Pending;
use crate::life::{Cells, Census, Point, Rect, Rule, Size, Soup, Tally, Universe};

pub(super) const ABILITIES: Abilities =
    Abilities { generations_rules: true, infinite_plane: true, twisted_grids: true };

/// The bytes that a finite grid takes.
pub(super) fn footprint(size: Size) -> u128 {
    2 * u128::from(size.area())
}

/// A reference engine for this universe, whose cells may take `budget` bytes.
pub(super) fn new(universe: Universe, rule: Rule, budget: u64) -> Result<Box<dyn Engine>> {
    Ok(match universe.finite {
        Some(shape) => Box::new(Reference(Finite::new(shape, rule)?)),
        None => Box::new(Reference(Plane::new(rule, budget))),
    })
}

struct Reference<B>(B);

impl<B: Bytes> Reference<B> {
    /// The cells within `rect`, a slab at a time, with coordinates taken from `origin`.
    fn slabs(&self, rect: Rect, origin: Point) -> impl Iterator<Item = Cells> {
        let slabs = self.0.occupied(rect).into_iter().flat_map(|part| part.slabs(SLAB_CELLS));
        slabs.map(move |slab| self.0.read(slab).moved(origin.negated()))
    }
}

impl<B: Bytes + 'static> Engine for Reference<B> {
    fn bytes(&self) -> u64 {
        self.0.bytes()
    }

    fn advance(&mut self, _limit: u64, _effort: Duration) -> Result<Advance> {
        Ok(Advance::By { generations: 1, updates: self.0.generation()? })
    }

    fn reserve(&mut self, cells: &Cells, offset: Point) -> Result<()> {
        self.0.reserve(cells, offset)
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        self.0.reserve(cells, Point::default())?;
        self.0.write(rect, cells);
        Ok(Pending::ready(()))
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        for slab in rect.slabs(SLAB_CELLS) {
            self.write(slab, &soup.cells(slab))?;
        }
        Ok(Pending::ready(()))
    }

    fn clear(&mut self) -> Result<()> {
        self.0.clear();
        Ok(())
    }

    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>> {
        Ok(Pending::ready(self.0.read(rect)))
    }

    fn census(&mut self, rect: Rect, tally: Tally, origin: Point) -> Result<Pending<Census>> {
        let counts = self.slabs(rect, origin).map(|cells| cells.tallied(tally));
        Ok(Pending::ready(counts.fold(Census::default(), Census::plus)))
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        for cells in self.slabs(rect, density.origin) {
            density.on_host().add_cells(&cells);
        }
        Ok(Pending::ready(()))
    }

    fn occupied(&self, rect: Rect) -> Vec<Region> {
        self.0.occupied(rect).into_iter().map(|rect| Region { rect, bank: 0 }).collect()
    }
}
