//! A simulation's generations as a GIF, a video or numbered pictures.

use std::path::Path;

use crate::error::Result;
use crate::life::{Blocks, Rect};
use crate::render::{AnimationWriter, Fit, FrameCells, Framing, PictureOptions, Scale};
use crate::simulation::Simulation;

/// The picture may grow after a frame has been stored. So a frame keeps the escaped spaceships
/// within this many blocks of it, which would otherwise vanish in mid-flight.
const SPARE_BLOCKS: u64 = 384;

/// Records generations as frames. The file's name chooses a GIF that loops, an `.mp4`, a `.webm`, or
/// numbered pictures such as `frame-%04d.png`. A video needs the program `ffmpeg`.
///
/// On the infinite plane the picture takes in all the space that the frames need together, so
/// they wait in a temporary file until [`Self::finish`]. By default, spaceships that escape from
/// the rest of the pattern fly out of a GIF or a video: see [`PictureOptions::fit`].
#[derive(Debug)]
pub struct Animation(pub(crate) AnimationWriter);

impl Animation {
    /// An animation with no frames yet. Nothing is written to `path` before [`Self::finish`].
    pub fn new(path: impl AsRef<Path>, options: &PictureOptions) -> Result<Self> {
        AnimationWriter::new(&[path.as_ref().to_owned()], options).map(Self)
    }

    /// Adds the current generation.
    pub fn add_frame(&mut self, simulation: &mut Simulation) -> Result<()> {
        let [shown, whole] = self.regions(simulation)?;
        let (generation, rule) = (simulation.generation(), simulation.rule());
        let framing = self.0.framing_for(generation, shown, rule)?;
        let level = framing.blocks.level;
        let spare = SPARE_BLOCKS << level.min(50);
        let kept = self.0.with_region(shown).grown(spare).intersection(whole).unwrap_or(shown);
        let cells = if level == 0 && rule.states() == 2 {
            FrameCells::Cells(kept, simulation.cells_in(kept)?)
        } else {
            let (blocks, colours) = (Blocks::covering(kept, level), framing.state_colours());
            FrameCells::Counts(simulation.coloured_density(kept, blocks, colours.as_ref())?)
        };
        self.0.add(generation, shown, &cells, rule)
    }

    /// How much of the pattern the picture takes in.
    fn fit(&self, simulation: &Simulation) -> Fit {
        let is_whole = simulation.universe().size().is_some() || self.0.has_numbered_pictures();
        self.0.options.fit.unwrap_or(if is_whole { Fit::All } else { Fit::Main })
    }

    /// Describes whatever the stored frames depend on, besides their scale and their region.
    pub(crate) fn other_settings(&self, simulation: &Simulation) -> Result<String> {
        let mut settings = String::new();
        if self.fit(simulation) == Fit::Main {
            settings += ", main part";
        }
        // Frames that are shrunk may hold mean colours.
        let (cell, halved) = (Rect::new(0, 0, 1, 1), Scale { pixels: 1, level: 1 });
        let framing = Framing::new(cell, simulation.rule(), Some(halved), Framing::ANIMATION)?;
        if let Some(colours) = framing.styled(&self.0.options).state_colours() {
            let checksum = crc32fast::hash(bytemuck::cast_slice(&colours.words()));
            settings += &format!(", colours {checksum:08x}");
        }
        Ok(settings)
    }

    /// The region of this generation that must be shown, and the region that has all its cells.
    fn regions(&self, simulation: &mut Simulation) -> Result<[Rect; 2]> {
        let whole = simulation.pictured_region(&self.0.options)?;
        if self.0.options.region.is_some() || self.fit(simulation) == Fit::All {
            return Ok([whole; 2]);
        }
        Ok([simulation.pictured_part(whole, Simulation::main_part)?, whole])
    }

    /// Fails if the current generation would make the picture too large for the file's format.
    pub(crate) fn check_size(&self, simulation: &mut Simulation) -> Result<()> {
        let [shown, _] = self.regions(simulation)?;
        self.0.framing_for(simulation.generation(), shown, simulation.rule()).map(drop)
    }

    /// Writes the file. If a longer series of numbered pictures has the same name, its last pictures
    /// stay.
    pub fn finish(self) -> Result<()> {
        self.0.write(0)
    }
}
