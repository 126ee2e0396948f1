//! A simulation's generations as a GIF, a video or numbered pictures.

use std::path::Path;

use super::Simulation;
use crate::error::Result;
use crate::render::{Footage, PictureOptions, Reel};

/// Records generations as frames: of a GIF that loops, or as the name says of an `.mp4`, a `.webm` or
/// pictures such as `frame-%04d.png`. A video needs the program `ffmpeg`.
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
        let footage = match self.0.blocks_for(region)? {
            blocks if blocks.level == 0 && simulation.rule().states() == 2 => {
                Footage::Cells(region, simulation.cells_in(region)?)
            }
            blocks => Footage::Counts(simulation.density(region, blocks)?),
        };
        self.0.add(simulation.generation(), region, &footage, simulation.rule())
    }

    /// For numbered pictures that go on from earlier ones.
    pub(crate) fn numbered_from(mut self, first: u64) -> Self {
        self.0.first_number = first;
        self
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
