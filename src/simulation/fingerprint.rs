//! Hashes that tell whether two generations hold the same cells, with no copy of either.
//!
//! There are two kinds. The *cell hash* is computed by every engine in its own memory, in a time that
//! grows with the number of cells. The *tree hash* takes a time that grows with the number of distinct
//! quadtree nodes, so it suits huge regular patterns, but a dense engine must read its cells out for it.
//! The choice depends only on the job and the population, so equal cells get equal hashes on any engine.

use super::sampler::{Sample, Sampler};
use super::{InitialCells, Simulation};
use crate::error::Result;
use crate::life::{CensusKind, Digest, Point};

/// The largest population that gets the cell hash. HashLife takes about a millisecond for this many.
const MAX_CELL_HASH_POPULATION: u64 = 1 << 16;
/// A finite grid up to this area is hashed by its digest, which covers 32 cells at a time, dead or not.
const MAX_DIGESTED_AREA: u64 = 1 << 32;

/// Two generations with the same `shape` hold the same cells. On the infinite plane they may lie in
/// different places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    pub shape: Digest,
    /// The point that the cells were hashed relative to.
    pub corner: Point,
    /// The longer side of the bounding box.
    pub extent: u64,
}

/// Evidence that the current generation, which has this `fingerprint`, lies in a cycle.
#[derive(Clone, Copy)]
pub(super) struct Repeat {
    pub fingerprint: Fingerprint,
    /// A sample that lies within the cycle.
    pub earlier: Sample,
    /// A multiple of the period.
    pub distance: u64,
}

impl Fingerprint {
    pub fn of(simulation: &mut Simulation) -> Result<Self> {
        let (rule, universe) = (simulation.rule(), simulation.universe());
        simulation.check_addressable()?;
        let (population, bbox, digest) = if simulation.capabilities().compresses_cells {
            // A census would visit every cell, which these two do not.
            (simulation.population()?, simulation.bbox()?, None)
        } else {
            let census = simulation.census()?;
            (census.population, census.bbox, Some(census.digest))
        };
        let uses_tree_hash = simulation.uses_tree_hash(population);
        let extent = bbox.map_or(0, |bbox| bbox.width.max(bbox.height));
        // Where two rules alternate, the same cells evolve differently from an odd generation.
        let phase = simulation.rule_pair().alternates()
            && simulation.generation() % 2 == 1
            && population > 0;
        let Some(bbox) = bbox.filter(|_| universe.size().is_none()) else {
            let shape = match digest {
                _ if uses_tree_hash => simulation.tree_hash(Point::default())?,
                Some(digest) => digest,
                None => simulation.census()?.digest,
            };
            let shape = shape.plus(Digest([phase.into(), 0, 0, 0]));
            return Ok(Self { shape, corner: Point::default(), extent });
        };
        // If the grid is infinite in one direction only, a move in the other is no repetition.
        let corner =
            universe.channel.map_or(bbox.corner(), |channel| channel.edge_beside(bbox.corner()));
        let shape = if uses_tree_hash {
            simulation.tree_hash(corner)?
        } else {
            simulation.census_in(bbox, CensusKind::Shape, corner)?.digest
        };
        // On a triangular grid, a move by an odd distance turns every triangle upside down.
        let is_inverted = rule.is_triangular() && (corner.x + corner.y) % 2 != 0;
        let shape = shape.plus(Digest([phase.into(), is_inverted.into(), 0, 0]));
        Ok(Self { shape, corner, extent })
    }

    pub(super) fn as_sample(self, generation: u64, population: u64) -> Sample {
        Sample { generation, population, shape: Some(self.shape.0), corner: self.corner }
    }
}

impl Simulation {
    /// Gives `sampler` the current generation. If it is `eager`, a small pattern is always hashed, so
    /// that a cycle shows as soon as it has closed.
    pub(super) fn sample(&mut self, sampler: &mut Sampler, eager: bool) -> Result<Option<Repeat>> {
        let (generation, population) = (self.generation(), self.population()?);
        let is_suspect = sampler.note_population(generation, population, self.universe());
        let is_extinct = population == 0 && !self.rule_pair().first().has_b0();
        let is_hashed = is_suspect || is_extinct || eager && sampler.is_small();
        if !is_hashed {
            let corner = Point::default();
            sampler.record(Sample { generation, population, shape: None, corner });
            return Ok(None);
        }
        let fingerprint = Fingerprint::of(self)?;
        let sample = fingerprint.as_sample(generation, population);
        Ok(match sampler.record(sample) {
            _ if is_extinct => Some(Repeat { fingerprint, earlier: sample, distance: 1 }),
            Some(earlier) => {
                Some(Repeat { fingerprint, earlier, distance: generation - earlier.generation })
            }
            None => None,
        })
    }

    fn uses_tree_hash(&self, population: u64) -> bool {
        // Hardly two nodes of a soup are alike, and it is likely to be on a GPU.
        let may_be_soup =
            matches!(self.start.cells, InitialCells::Soup { .. } | InitialCells::Checkpoint(_));
        population > MAX_CELL_HASH_POPULATION
            && !may_be_soup
            && self.universe().size().is_none_or(|size| size.area() > MAX_DIGESTED_AREA)
    }

    fn tree_hash(&mut self, origin: Point) -> Result<Digest> {
        self.finish_steps()?;
        Ok(self.engine.tree_hash(self.start.universe.rect(), origin)?.into())
    }
}
