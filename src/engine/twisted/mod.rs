//! A twisted or shifted grid, on an engine that knows only the plain torus.
//!
//! That torus is larger than the grid, by a *rim* of k cells for each twisted edge:
//!
//! ```text
//!   the grid | what is seen past its east edge | what is seen past its west edge
//! ```
//!
//! and the same below. Wrong cells creep in from the middle of the rim, so it is filled anew every k
//! generations. A rule that is not isotropic would run differently in a mirrored rim, so there k is 1.

mod images;

use std::time::Duration;

use images::Image;

use super::{Advance, Density, Engine, Region};
use crate::error::Result;
use crate::gpu::Pending;
use crate::life::{
    Bitmap, Cells, Census, Edges, FiniteGrid, Pair, Point, Rect, Rule, Size, Soup, Tally, Universe,
};

#[derive(Clone, Copy)]
pub(super) struct Rim {
    grid: FiniteGrid,
    /// The generations that it lasts.
    depth: u32,
    /// Its breadth beside the grid and below it. Edges that are joined plainly need none.
    breadths: [u32; 2],
}

/// Some of the rim.
#[derive(Clone, Copy)]
struct Glance {
    image: Image,
    source: Rect,
    /// On the torus.
    place: Rect,
}

impl Rim {
    pub fn new(universe: Universe, rule: Rule) -> Option<Self> {
        let grid = universe.finite.filter(|_| universe.is_twisted())?;
        let shorter = grid.size.width.min(grid.size.height);
        let is_deep = rule.is_isotropic() || matches!(grid.edges, Edges::ShiftedTorus { .. });
        // A wider rim costs more to compute, and a narrower one more to fill.
        let depth =
            if is_deep { 1 << (shorter / 32).clamp(32, 512).min(shorter).ilog2() } else { 1 };
        let breadths = match grid.edges {
            Edges::ShiftedTorus { pair: Pair::TopAndBottom, .. }
            | Edges::Klein { twisted: Pair::TopAndBottom, .. } => [0, depth],
            Edges::ShiftedTorus { .. } | Edges::Klein { .. } => [depth, 0],
            _ => [depth; 2],
        };
        Some(Self { grid, depth, breadths })
    }

    fn outer_size(self) -> Size {
        Size {
            width: self.grid.size.width + 2 * self.breadths[0],
            height: self.grid.size.height + 2 * self.breadths[1],
        }
    }

    pub fn torus(self) -> Universe {
        Universe {
            finite: Some(FiniteGrid { size: self.outer_size(), edges: Edges::Torus }),
            channel: None,
        }
    }

    /// `engine` runs [`Self::torus`].
    pub fn around(self, engine: Box<dyn Engine>, rule: Rule) -> Box<dyn Engine> {
        let (whole, outer) = (self.grid.size.rect(), self.outer_size().rect());
        let zones = |length: i64, breadth: u32| {
            [-i64::from(breadth)..0, 0..length, length..length + i64::from(breadth)]
        };
        let mut glances = Vec::new();
        for rows in zones(whole.bottom(), self.breadths[1]) {
            for zone in zones(whole.right(), self.breadths[0])
                .map(|columns| Rect::spanning(columns, rows.clone()))
            {
                glances.extend(Image::around(self.grid).filter(|_| zone != whole).filter_map(
                    |image| {
                        let part = image.rect.intersection(zone)?;
                        let place = Rect {
                            x: part.x.rem_euclid(outer.right()),
                            y: part.y.rem_euclid(outer.bottom()),
                            ..part
                        };
                        Some(Glance { image, source: image.source_of(part), place })
                    },
                ));
            }
        }
        let sides = [
            Rect::spanning(whole.right()..outer.right(), whole.rows()),
            Rect::spanning(outer.columns(), whole.bottom()..outer.bottom()),
        ];
        Box::new(Twisted {
            engine,
            glances,
            sides,
            layers: rule.layers(),
            depth: self.depth.into(),
            lasts: 0,
            seen: None,
        })
    }
}

struct Twisted {
    engine: Box<dyn Engine>,
    glances: Vec<Glance>,
    /// The whole rim.
    sides: [Rect; 2],
    layers: usize,
    depth: u64,
    /// The generations for which the rim will still do.
    lasts: u64,
    /// The source of each glance, on its way.
    seen: Option<Pending<Vec<Cells>>>,
}

impl Twisted {
    fn fill_the_rim(&mut self, seen: &[Cells]) -> Result<()> {
        let layers = self.layers;
        for side in self.sides.into_iter().filter(|side| side.area() > 0) {
            let mut rows = Cells::default().to_rows(side, layers);
            for (glance, cells) in self
                .glances
                .iter()
                .zip(seen)
                .filter(|(glance, cells)| side.covers(glance.place) && !cells.is_empty())
            {
                let source = cells.to_rows(glance.source, layers);
                for layer in 0..layers {
                    let bitmap =
                        glance.image.seen(Bitmap::of_layer(&source, glance.source, layers, layer));
                    bitmap.add_to(glance.place, &mut rows, side, layers, layer);
                }
            }
            let mut cells = Cells::default();
            cells.push_rows(side, &rows, layers);
            self.engine.write(side, &cells)?;
        }
        self.lasts = self.depth;
        Ok(())
    }

    fn for_an_edit(&mut self) -> &mut dyn Engine {
        (self.lasts, self.seen) = (0, None);
        &mut *self.engine
    }
}

impl Engine for Twisted {
    fn advance(&mut self, limit: u64, effort: Duration) -> Result<Advance> {
        if self.lasts == 0 {
            let seen = match self.seen.take() {
                Some(seen) => seen,
                None => Pending::all(
                    self.glances
                        .iter()
                        .map(|glance| self.engine.read(glance.source))
                        .collect::<Result<_>>()?,
                ),
            };
            if !seen.is_ready()? {
                return Ok(Advance::Blocked(self.seen.insert(seen).completion()));
            }
            self.fill_the_rim(&seen.wait()?)?;
        }
        let advance = self.engine.advance(limit.min(self.lasts), effort)?;
        if let Advance::By { generations, .. } = advance {
            self.lasts -= generations;
        }
        Ok(advance)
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
        self.for_an_edit().write(rect, cells)
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        self.for_an_edit().fill(rect, soup)
    }

    fn clear(&mut self) -> Result<()> {
        self.for_an_edit().clear()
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

    fn census(&mut self, rect: Rect, tally: Tally, origin: Point) -> Result<Pending<Census>> {
        self.engine.census(rect, tally, origin)
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        self.engine.density(rect, density)
    }

    fn occupied(&self, rect: Rect) -> Vec<Region> {
        let grid = Rect::spanning(0..self.sides[0].x, 0..self.sides[1].y);
        let within =
            |region: Region| Some(Region { rect: region.rect.intersection(grid)?, ..region });
        self.engine.occupied(rect).into_iter().filter_map(within).collect()
    }
}
