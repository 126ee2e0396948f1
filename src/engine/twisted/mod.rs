//! Runs a Klein bottle, cross-surface, sphere or shifted torus on an engine for the plain torus.
//!
//! The torus is larger than the grid. The extra columns hold *ghost cells*: copies of the k columns
//! that the grid's cells would see beyond each edge.
//!
//! ```text
//!   the grid | ghost cells beyond its east edge | ghost cells beyond its west edge
//! ```
//!
//! The torus wraps around, so the last part lies just west of the grid. Extra rows do the same for
//! the south and north edges. Where the two parts meet, the cells have the wrong neighbours, and
//! the error spreads by one cell a generation. So the ghost cells are copied afresh every k
//! generations. A real GPU does that itself, so no cell leaves the device.
//!
//! [`GhostCells`] works out the size of the torus. [`Twisted`] wraps the torus's engine and refills the
//! ghost cells, and [`images`] says which of the grid's cells are seen where.

mod images;

use std::time::Duration;

use super::{Advance, Copying, Density, Engine, RectCopy, Region};
use crate::error::Result;
use crate::gpu::Pending;
use crate::life::{
    Cells, Census, CensusKind, EdgePair, Edges, FiniteGrid, Point, Rect, Rule, Size, Soup, Universe,
};

/// The dimensions of the ghost cells around a grid.
#[derive(Clone, Copy)]
pub(super) struct GhostCells {
    grid: FiniteGrid,
    /// The generations between two refills.
    depth: u32,
    /// The ghost cells beyond each edge, in x and in y. Edges that are joined as on a torus need
    /// none.
    widths: [u32; 2],
}

impl GhostCells {
    /// Returns `None` if the universe needs no ghost cells.
    pub fn new(universe: Universe, rule: Rule) -> Option<Self> {
        let grid = universe.finite.filter(|_| universe.is_twisted())?;
        let shorter = grid.size.width.min(grid.size.height);
        // A rule that is not isotropic evolves differently when mirrored or turned. Such ghost
        // cells are right only in the generation in which they are copied.
        let is_deep = rule.is_isotropic() || matches!(grid.edges, Edges::ShiftedTorus { .. });
        // The same holds under a random rule, because a ghost cell does not get the same random
        // bits as the cell that it copies.
        let is_deep = is_deep && !rule.is_random();
        // More ghost cells take longer to compute, and fewer must be refilled more often.
        let depth =
            if is_deep { 1 << (shorter / 32).clamp(32, 512).min(shorter).ilog2() } else { 1 };
        let widths = match grid.edges {
            Edges::ShiftedTorus { pair: EdgePair::TopAndBottom, .. }
            | Edges::Klein { twisted: EdgePair::TopAndBottom, .. } => [0, depth],
            Edges::ShiftedTorus { .. } | Edges::Klein { .. } => [depth, 0],
            _ => [depth; 2],
        };
        Some(Self { grid, depth, widths })
    }

    fn outer_size(self) -> Size {
        Size {
            width: self.grid.size.width + 2 * self.widths[0],
            height: self.grid.size.height + 2 * self.widths[1],
        }
    }

    /// The torus that holds the grid and its ghost cells.
    pub fn torus(self) -> Universe {
        Universe {
            finite: Some(FiniteGrid { size: self.outer_size(), edges: Edges::Torus }),
            channel: None,
        }
    }

    /// Wraps `engine`, which must run [`Self::torus`], in an engine for the twisted grid.
    pub fn around(self, engine: Box<dyn Engine>, rule: Rule) -> Box<dyn Engine> {
        let (whole, outer) = (self.grid.size.rect(), self.outer_size().rect());
        let zones = |length: i64, width: u32| {
            [-i64::from(width)..0, 0..length, length..length + i64::from(width)]
        };
        // Cut each of the eight zones around the grid into the parts that show a single image.
        let mut copies = Vec::new();
        for rows in zones(whole.bottom(), self.widths[1]) {
            for columns in zones(whole.right(), self.widths[0]) {
                let zone = Rect::spanning(columns, rows.clone());
                if zone == whole {
                    continue;
                }
                for part in images::around(self.grid).filter_map(|image| image.landing_in(zone)) {
                    let x = part.place.x.rem_euclid(outer.right());
                    let y = part.place.y.rem_euclid(outer.bottom());
                    copies.push(RectCopy { place: Rect { x, y, ..part.place }, ..part });
                }
            }
        }
        let mut ghost_rects = vec![
            Rect::spanning(whole.right()..outer.right(), whole.rows()),
            Rect::spanning(outer.columns(), whole.bottom()..outer.bottom()),
        ];
        ghost_rects.retain(|rect| rect.area() > 0);
        Box::new(Twisted {
            engine,
            grid: whole,
            copies,
            ghost_rects,
            bit_planes: rule.bit_planes(),
            depth: self.depth.into(),
            valid_for: 0,
        })
    }
}

/// An engine for a twisted grid, on top of an `engine` for a larger torus.
struct Twisted {
    engine: Box<dyn Engine>,
    grid: Rect,
    /// Where the ghost cells come from. Each copy shows a part of one image of the grid.
    copies: Vec<RectCopy>,
    /// All the ghost cells: any to the right of the grid, and any below it.
    ghost_rects: Vec<Rect>,
    /// The number of bit planes, which is the number of bits in a state.
    bit_planes: usize,
    /// The generations between two refills.
    depth: u64,
    /// The generations left until the next refill.
    valid_for: u64,
}

impl Twisted {
    /// Rewrites the ghost cells in `side`, by way of main memory.
    fn copy_on_host(&mut self, side: Rect) -> Result<()> {
        let bit_planes = self.bit_planes;
        let mut rows = Cells::default().to_rows(side, bit_planes);
        for copy in self.copies.iter().filter(|copy| side.covers(copy.place)) {
            let cells = self.engine.read(copy.source)?.wait()?;
            if !cells.is_empty() {
                copy.add_to_rows(&cells, &mut rows, side, bit_planes);
            }
        }
        let mut cells = Cells::default();
        cells.push_rows(side, &rows, bit_planes);
        self.engine.write(side, &cells).map(drop)
    }

    /// The inner engine, for a change of cells. That makes the ghost cells out of date.
    fn engine_for_edit(&mut self) -> &mut dyn Engine {
        self.valid_for = 0;
        &mut *self.engine
    }
}

impl Engine for Twisted {
    fn advance(&mut self, limit: u64, effort: Duration) -> Result<Advance> {
        if self.valid_for == 0 {
            match self.engine.copy_on_device(&self.ghost_rects, &self.copies)? {
                Copying::Submitted => {}
                Copying::Blocked(pending) => return Ok(Advance::Blocked(pending)),
                Copying::LeftToCaller => {
                    let steps = self.engine.steps_done()?;
                    if !steps.is_ready()? {
                        return Ok(Advance::Blocked(steps));
                    }
                    for side in self.ghost_rects.clone() {
                        self.copy_on_host(side)?;
                    }
                }
            }
            self.valid_for = self.depth;
        }
        let advance = self.engine.advance(limit.min(self.valid_for), effort)?;
        if let Advance::By { generations, .. } = advance {
            self.valid_for -= generations;
        }
        Ok(advance)
    }

    fn set_generation(&mut self, generation: u64) {
        self.engine.set_generation(generation);
    }

    fn stride(&self) -> u64 {
        self.engine.stride().min(self.depth)
    }

    fn bytes(&self) -> u64 {
        self.engine.bytes()
    }

    fn steps_done(&mut self) -> Result<Pending<()>> {
        self.engine.steps_done()
    }

    fn take_notices(&mut self) -> Vec<String> {
        self.engine.take_notices()
    }

    fn reserve(&mut self, cells: &Cells, offset: Point) -> Result<()> {
        self.engine.reserve(cells, offset)
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        self.engine_for_edit().write(rect, cells)
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        self.engine_for_edit().fill(rect, soup)
    }

    fn clear(&mut self) -> Result<()> {
        self.engine_for_edit().clear()
    }

    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>> {
        self.engine.read(rect)
    }

    fn counts_survivors(&self) -> bool {
        self.engine.counts_survivors()
    }

    fn survivors(&mut self, rect: Rect) -> Result<Pending<u64>> {
        self.engine.survivors(rect)
    }

    fn census(&mut self, rect: Rect, tally: CensusKind, origin: Point) -> Result<Pending<Census>> {
        self.engine.census(rect, tally, origin)
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        self.engine.density(rect, density)
    }

    fn occupied(&self, rect: Rect) -> Vec<Region> {
        let within =
            |region: Region| Some(Region { rect: region.rect.intersection(self.grid)?, ..region });
        self.engine.occupied(rect).into_iter().filter_map(within).collect()
    }
}
