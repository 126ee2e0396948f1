//! A simulation's generations as a GIF, a video or numbered pictures.

use std::path::Path;

use crate::error::Result;
use crate::render::{AnimationWriter, FrameCells, PictureOptions};
use crate::simulation::Simulation;

/// Records generations as frames. The file's name chooses a GIF that loops, an `.mp4`, a `.webm`, or
/// numbered pictures such as `frame-%04d.png`. A video needs the program `ffmpeg`.
///
/// On the infinite plane the picture takes in all the space that the frames need together, so
/// they wait in a temporary file until [`Self::finish`].
#[derive(Debug)]
pub struct Animation(pub(crate) AnimationWriter);

impl Animation {
    /// An animation with no frames yet. Nothing is written to `path` before [`Self::finish`].
    pub fn new(path: impl AsRef<Path>, options: &PictureOptions) -> Result<Self> {
        AnimationWriter::new(&[path.as_ref().to_owned()], options).map(Self)
    }

    /// Adds the current generation.
    pub fn add_frame(&mut self, simulation: &mut Simulation) -> Result<()> {
        let region = simulation.pictured_region(&self.0.options)?;
        let (generation, rule) = (simulation.generation(), simulation.rule());
        let blocks = self.0.blocks_for(generation, region, rule)?;
        let cells = if blocks.level == 0 && rule.states() == 2 {
            FrameCells::Cells(region, simulation.cells_in(region)?)
        } else {
            FrameCells::Counts(simulation.density(region, blocks)?)
        };
        self.0.add(generation, region, &cells, rule)
    }

    /// Fails if the current generation would make the picture too large for the file's format.
    pub(crate) fn check_size(&self, simulation: &mut Simulation) -> Result<()> {
        let region = simulation.pictured_region(&self.0.options)?;
        self.0.blocks_for(simulation.generation(), region, simulation.rule()).map(drop)
    }

    /// Writes the file.
    pub fn finish(self) -> Result<()> {
        self.0.write(0)
    }
}
