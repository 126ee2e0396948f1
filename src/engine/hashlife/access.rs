//! The engine as others see it.

use std::time::Duration;

use num_bigint::BigUint;

use super::state::HashLife;
use crate::engine::{Advance, Density, Engine, Region, SLAB_CELLS};
use crate::error::{Error, Result};
use crate::gpu::Pending;
use crate::life::tree::{Drawing, Root, ShapeSum, TreeView, digest_of_strip};
use crate::life::{Cells, Census, DensityMap, Point, Rect, Soup, Tally};

/// A digest takes time by the leaves in their places. This many bytes of them take some minutes.
const MOST_HASHED: u128 = 1 << 40;

impl HashLife {
    fn view(&self, root: Root) -> TreeView<'_> {
        TreeView { forest: &self.forest, root }
    }

    fn within(&mut self, rect: Rect) -> Result<Root> {
        match self.cells.level <= Root::NEAR && rect.covers(self.universe.rect()) {
            true => Ok(self.cells),
            false => self.with_room(|forest, cells| forest.cropped(cells, rect)),
        }
    }

    fn drawing<'a>(&'a mut self, map: &'a mut DensityMap) -> Drawing<'a> {
        self.populations.forget_if_large(&self.forest);
        Drawing { forest: &self.forest, populations: &mut self.populations, map }
    }

    pub fn tree(&self) -> TreeView<'_> {
        self.view(self.cells)
    }

    pub fn population(&mut self) -> BigUint {
        self.populations.forget_if_large(&self.forest);
        self.populations.exactly(&self.forest, self.cells.id)
    }

    /// With places counted from `origin`. Every cell must have 64-bit coordinates.
    pub fn shape(&mut self, origin: Point) -> ShapeSum {
        self.shapes.of(&self.forest, self.cells, origin)
    }

    /// Draws all the cells as if they were smaller by so many `levels`.
    pub fn draw_reduced(&mut self, levels: u32, map: &mut DensityMap) {
        let cells = self.cells;
        self.drawing(map).draw_reduced(cells, levels);
    }
}

impl Engine for HashLife {
    fn stride(&self) -> u64 {
        16
    }

    fn bytes(&self) -> u64 {
        self.forest.bytes()
    }

    fn advance(&mut self, limit: u64, effort: Duration) -> Result<Advance> {
        let generations = self.leap(&limit.into(), effort)?.try_into().unwrap_or(limit);
        Ok(Advance::By { generations, updates: self.take_updates() })
    }

    fn set_parity(&mut self, is_odd: bool) {
        self.take_parity(is_odd);
    }

    fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        self.change(|forest, old| {
            let (kept, new) = (forest.erased(old, rect)?, forest.tree_of(cells)?);
            forest.merged(kept, new)
        })
        .map(Pending::ready)
    }

    fn plant(&mut self, tree: TreeView<'_>, offset: Point) -> Result<()> {
        self.change(|forest, _| {
            let copy = forest.imported(tree.forest, tree.root)?;
            forest.moved(copy, offset)
        })
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        rect.slabs(SLAB_CELLS)
            .try_for_each(|slab| self.write(slab, &soup.cells(slab)).map(drop))?;
        Ok(Pending::ready(()))
    }

    /// The futures stay, since the same cells are likely to come again.
    fn clear(&mut self) -> Result<()> {
        self.change(|_, _| Ok(Root::EMPTY))
    }

    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>> {
        let mut part = self.cells;
        if rect.area() > SLAB_CELLS.into() {
            part = self.within(rect)?;
            self.view(part).check_fits_as_cells(Some(self.forest.budget))?;
        }
        Ok(Pending::ready(self.forest.cells(part, rect)))
    }

    fn census(&mut self, rect: Rect, tally: Tally, origin: Point) -> Result<Pending<Census>> {
        if tally == Tally::Shape {
            let part = self.within(rect)?;
            let part = self.view(part);
            // No memory is needed, but more cells than that would take hours.
            part.check_fits_as_cells(None)?;
            return Ok(Pending::ready(Census { digest: part.shape(origin), ..Census::default() }));
        } else if tally == Tally::Everything && origin != Point::default() {
            return Ok(self
                .read(rect)?
                .map(move |cells| cells.moved(origin.negated()).tallied(tally)));
        }
        let part = self.within(rect)?;
        self.populations.forget_if_large(&self.forest);
        let mut census =
            Census { population: self.populations.of(&self.forest, part.id), ..Census::default() };
        let part = self.view(part);
        if tally == Tally::Everything {
            if census.population > 1 << 24 && part.bytes_as_cells() > MOST_HASHED {
                return Err(Error::TooLarge(
                    "the pattern has too many cells to take a digest of".into(),
                ));
            }
            census.bbox = part.extent().and_then(|extent| extent.rect());
            census.digest = part.digest(|forest, strip| {
                let mut digest = Default::default();
                self.kernel.instructions.enabled(
                    #[inline(always)]
                    || digest = digest_of_strip(forest, strip),
                );
                digest
            });
        }
        Ok(Pending::ready(census))
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        let part = if rect == density.blocks.cells() { self.cells } else { self.within(rect)? };
        self.drawing(density.on_host()).draw(part);
        Ok(Pending::ready(()))
    }

    /// It takes no longer over much empty space, so it has no need to tell that apart.
    fn occupied(&self, rect: Rect) -> Vec<Region> {
        vec![Region { rect, bank: 0 }]
    }
}
