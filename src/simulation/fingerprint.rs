//! Telling that two generations hold the same cells, with no copy of either.

use super::Simulation;
use crate::error::Result;
use crate::life::{Census, Digest, Point, Tally};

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
        let Census { bbox, digest, .. } = simulation.census()?;
        let extent = bbox.map_or(0, |bbox| bbox.width.max(bbox.height));
        let Some(bbox) = bbox.filter(|_| simulation.universe().size().is_none()) else {
            return Ok(Self { shape: digest, corner: Point::default(), extent });
        };
        let (rule, universe) = (simulation.rule(), simulation.universe());
        // Only a move along a channel leaves a pattern as far from its edges.
        let corner =
            universe.channel.map_or(bbox.corner(), |channel| channel.edge_beside(bbox.corner()));
        let shape = simulation.census_in(bbox, Tally::Shape, corner)?.digest;
        // The same cells go on differently in the other phase of a law, or on the other triangles.
        let phase = simulation.law().alternates() && simulation.generation() % 2 == 1;
        let is_inverted = rule.is_triangular() && (corner.x + corner.y) % 2 != 0;
        Ok(Self {
            shape: shape.plus(Digest([phase.into(), is_inverted.into(), 0, 0])),
            corner,
            extent,
        })
    }
}
