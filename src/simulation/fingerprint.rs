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
        let shape = simulation.census_in(bbox, Tally::Shape, bbox.corner())?.digest;
        Ok(Self { shape, corner: bbox.corner(), extent })
    }
}
