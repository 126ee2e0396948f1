//! A simulation's generations as a GIF.

use std::path::Path;

use super::Simulation;
use crate::error::Result;
use crate::render::{PictureOptions, Reel};

/// Records generations as the frames of a GIF that loops.
///
/// On the infinite plane the picture takes in all the space that the frames need together, so
/// they wait in a temporary file until [`Self::finish`].
#[derive(Debug)]
pub struct Animation(Reel);

impl Animation {
    /// An animation with no frames yet. Nothing is written to `path` before [`Self::finish`].
    pub fn new(path: impl AsRef<Path>, options: &PictureOptions) -> Result<Self> {
        Reel::new(path.as_ref(), options).map(Self)
    }

    /// Adds the current generation.
    pub fn add_frame(&mut self, simulation: &mut Simulation) -> Result<()> {
        let region = simulation.pictured_region(&self.0.options)?;
        let map = simulation.density(region, self.0.blocks_for(region)?)?;
        self.0.add(simulation.generation(), region, &map, simulation.rule())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0.path
    }

    /// Drops the frames after `generation`, and gives the last that it has reached. If there are
    /// none at all, it takes the current cells.
    pub(crate) fn end_at(&mut self, simulation: &mut Simulation, generation: u64) -> Result<u64> {
        match self.0.end_at(generation) {
            Some(last) => Ok(last),
            None => self.add_frame(simulation).map(|()| simulation.generation()),
        }
    }

    /// Writes the file.
    pub fn finish(self) -> Result<()> {
        self.0.finish()
    }
}
