//! The reference engine: one byte for each cell, one generation at a time, and nothing clever.
//!
//! The other engines are checked against it, so it shares no stepping code with them.
//!
//! [`Reference`] implements `Engine` on top of a [`ByteGrid`], which is a [`Finite`] grid or an
//! infinite [`Plane`]. Either one advances by copying a rectangle and the cells around it to a
//! [`patch::Patch`], which settles all questions of edges. [`rules::step`] then applies the rule.

mod byte_grid;
mod finite;
mod patch;
mod plane;
mod rules;

use std::time::Duration;

use byte_grid::ByteGrid;
use finite::Finite;
use plane::Plane;

use super::{Advance, Density, Engine, Region, SLAB_CELLS};
use crate::error::Result;
use crate::gpu::Pending;
use crate::life::rule::AlternatingRule;
use crate::life::{
    CellDraws, Cells, Census, CensusKind, Draws, Point, Rect, RowMap, Rule, Size, Soup, Universe,
};

/// The bytes that a finite grid takes: two buffers of one byte for each cell.
pub(super) fn footprint(size: Size) -> u128 {
    2 * u128::from(size.area())
}

/// Adds to `next` the generation that follows `cells`, which lie in `bbox` with nothing else around.
/// This is for a few cells at a time, which are not worth an engine. `rule` has no B0.
pub(super) fn step_on_plane(
    rule: Rule,
    cells: &[(Point, u8)],
    bbox: Rect,
    next: &mut Vec<(Point, u8)>,
) {
    let mut patch = patch::Patch::new(bbox.grown(rule.range().into()), rule.range());
    for &(cell, state) in cells {
        patch.set(cell, state);
    }
    rules::step(rule, &patch, |cell, state| {
        if state != 0 {
            next.push((cell, state));
        }
    });
}

/// A reference engine for this universe, whose cells may take `budget` bytes.
pub(super) fn new(
    universe: Universe,
    rule_pair: AlternatingRule,
    budget: u64,
) -> Result<Box<dyn Engine>> {
    let cells: Box<dyn ByteGrid> = match universe.finite {
        Some(shape) => Box::new(Finite::new(shape)?),
        None => Box::new(Plane::new(universe, rule_pair.first().range(), budget)),
    };
    Ok(Box::new(Reference { cells, rule_pair, generation: 0, rows: RowMap::default() }))
}

struct Reference {
    cells: Box<dyn ByteGrid>,
    rule_pair: AlternatingRule,
    /// The current generation, modulo 2⁶⁴. It selects the rule when two alternate, and the draws of
    /// a random rule.
    generation: u64,
    rows: RowMap,
}

impl Reference {
    /// The cells within `rect`, a few rows at a time, with coordinates relative to `origin`.
    fn slabs(&self, rect: Rect, origin: Point) -> impl Iterator<Item = Cells> {
        let slabs = self.cells.occupied(rect).into_iter().flat_map(|part| part.slabs(SLAB_CELLS));
        slabs.map(move |slab| self.cells.read(slab).moved(origin.negated()))
    }
}

impl Engine for Reference {
    fn bytes(&self) -> u64 {
        self.cells.bytes()
    }

    fn advance(&mut self, _limit: u64, _effort: Duration) -> Result<Advance> {
        let (generation, rows) = (self.generation, self.rows);
        let rule = self.rule_pair.0[(generation % 2) as usize];
        let draws = rule.randomness().map(|randomness| Draws { randomness, generation, rows });
        let updates = self.cells.generation(rule, draws.map(CellDraws::new))?;
        self.generation = generation.wrapping_add(1);
        Ok(Advance::By { generations: 1, updates })
    }

    fn set_generation(&mut self, generation: u64) {
        self.generation = generation;
    }

    fn set_rows(&mut self, rows: RowMap) {
        self.rows = rows;
    }

    fn reserve(&mut self, cells: &Cells, offset: Point) -> Result<()> {
        self.cells.reserve(cells, offset)
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        self.cells.reserve(cells, Point::default())?;
        self.cells.write(rect, cells);
        Ok(Pending::ready(()))
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        for slab in rect.slabs(SLAB_CELLS) {
            self.write(slab, &soup.cells(slab))?;
        }
        Ok(Pending::ready(()))
    }

    fn clear(&mut self) -> Result<()> {
        self.cells.clear();
        Ok(())
    }

    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>> {
        Ok(Pending::ready(self.cells.read(rect)))
    }

    fn census(&mut self, rect: Rect, tally: CensusKind, origin: Point) -> Result<Pending<Census>> {
        let counts = self.slabs(rect, origin).map(|cells| cells.partial_census(tally));
        Ok(Pending::ready(counts.fold(Census::default(), Census::plus)))
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        for cells in self.slabs(rect, density.origin) {
            density.on_host().add_cells(&cells);
        }
        Ok(Pending::ready(()))
    }

    fn occupied(&self, rect: Rect) -> Vec<Region> {
        self.cells.occupied(rect).into_iter().map(|rect| Region { rect, bank: 0 }).collect()
    }
}
