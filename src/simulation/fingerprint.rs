//! Telling that two generations hold the same cells, with no copy of either.
//!
//! There are two hashes. One is what every engine counts where its cells are, and takes time by those.
//! The other takes time by a tree's distinct squares, and a dense engine must hand its cells over for it.
//! The choice depends only on the job and the population, so equal cells get equal hashes on any engine.

use super::{Seed, Simulation};
use crate::engine::SLAB_CELLS;
use crate::error::Result;
use crate::life::tree::ShapeSum;
use crate::life::{Census, Digest, Point, Rect, Tally};

/// A tree goes through so many cells in about a millisecond.
const MOST_HASHED_ONE_BY_ONE: u64 = 1 << 16;
/// A finite grid has its digest, which goes through 32 cells at a time, dead or not.
const LARGEST_DIGESTED_GRID: u64 = 1 << 32;

/// What is equal for two generations that hold the same cells, on the infinite plane wherever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    pub shape: Digest,
    /// Where the shape lies.
    pub corner: Point,
    /// The longer side of the box around it.
    pub extent: u64,
}

impl Fingerprint {
    pub fn of(simulation: &mut Simulation) -> Result<Self> {
        let (rule, universe) = (simulation.rule(), simulation.universe());
        let Census { population, bbox, digest } = simulation.outline()?;
        let is_by_squares = simulation.is_hashed_by_squares(population);
        let extent = bbox.map_or(0, |bbox| bbox.width.max(bbox.height));
        // The same cells go on differently in the other phase of a law that alternates.
        let phase =
            simulation.law().alternates() && simulation.generation() % 2 == 1 && population > 0;
        let Some(bbox) = bbox.filter(|_| universe.size().is_none()) else {
            let shape = match is_by_squares {
                true => simulation.shape_by_squares(Point::default())?,
                false if simulation.is_a_tree() => simulation.census()?.digest,
                false => digest,
            };
            let shape = shape.plus(Digest([phase.into(), 0, 0, 0]));
            return Ok(Self { shape, corner: Point::default(), extent });
        };
        // Only a move along a channel leaves a pattern as far from its edges.
        let corner =
            universe.channel.map_or(bbox.corner(), |channel| channel.edge_beside(bbox.corner()));
        let shape = match is_by_squares {
            true => simulation.shape_by_squares(corner)?,
            false => simulation.census_in(bbox, Tally::Shape, corner)?.digest,
        };
        // They also go on differently on the other triangles.
        let is_inverted = rule.is_triangular() && (corner.x + corner.y) % 2 != 0;
        Ok(Self {
            shape: shape.plus(Digest([phase.into(), is_inverted.into(), 0, 0])),
            corner,
            extent,
        })
    }
}

impl Simulation {
    /// Its census, but on a tree with no digest, which alone would visit every cell.
    pub(super) fn outline(&mut self) -> Result<Census> {
        if !self.is_a_tree() {
            return self.census();
        }
        self.check_is_near()?;
        Ok(Census { population: self.population()?, bbox: self.bbox()?, ..Census::default() })
    }

    fn is_hashed_by_squares(&self, population: u64) -> bool {
        // Hardly two squares of a soup are alike, and it may well be on a GPU.
        let is_soup = matches!(self.setup.seed, Seed::Soup { .. } | Seed::Checkpoint(_));
        population > MOST_HASHED_ONE_BY_ONE
            && !is_soup
            && self.universe().size().is_none_or(|size| size.area() > LARGEST_DIGESTED_GRID)
    }

    fn shape_by_squares(&mut self, origin: Point) -> Result<Digest> {
        if let Some(engine) = self.built.as_hashlife() {
            return Ok(engine.shape(origin).into());
        }
        let mut sum = ShapeSum::default();
        for slab in self.slabs(Rect::EVERYWHERE, SLAB_CELLS) {
            sum = sum.plus(ShapeSum::of_cells(&self.read(slab)?, origin)?);
        }
        Ok(sum.into())
    }
}
