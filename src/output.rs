//! Saving a generation in whichever form a file's name asks for.

use std::path::Path;

use crate::error::{Error, Result};
use crate::format::Format;
use crate::platform::files::check_writable;
use crate::remedy::Remedy;
use crate::render::{Framing, PictureOptions};
use crate::simulation::{Setup, Simulation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutputKind {
    Pattern(Format),
    Picture,
    Animation,
    Checkpoint,
}

impl OutputKind {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match (Format::of_path(path), extension.to_str()) {
            (Some(format), _) => Ok(Self::Pattern(format)),
            (_, Some("png")) => Ok(Self::Picture),
            (_, Some("gif")) => Ok(Self::Animation),
            (_, Some("lwc")) => Ok(Self::Checkpoint),
            _ => Err(Error::input(format!(
                "{} names no format: end it in .rle, .cells, .lif or .mc (each also with .gz), .png, .gif or .lwc",
                path.display()
            ))),
        }
    }

    /// Finds out now, before any long work, whether a run from `setup` could be saved as `path`.
    pub fn checked(path: &Path, setup: &Setup, picture: &PictureOptions) -> Result<Self> {
        let kind = Self::of(path)?;
        match (kind, picture.region.or(setup.universe.size().map(|size| size.rect()))) {
            (Self::Pattern(format), _) => format.check(setup.rule.states() > 2)?,
            (Self::Picture | Self::Animation, Some(region)) => {
                Framing::new(region, picture.scale, Framing::PICTURE)?;
            }
            _ => {}
        }
        check_writable(path).map(|()| kind)
    }
}

impl Simulation {
    /// Saves the current generation as the extension says: `.rle`, `.cells`, `.lif` or `.mc` (each
    /// also with `.gz`), `.png`, or `.lwc` for a checkpoint.
    ///
    /// It gives a warning for each thing lost that would change how the pattern runs. If it
    /// fails, any older file of that name is still whole.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        self.save_as(path.as_ref(), &PictureOptions::default())
    }

    pub(crate) fn save_as(&mut self, path: &Path, picture: &PictureOptions) -> Result<Vec<String>> {
        match OutputKind::of(path)? {
            OutputKind::Pattern(_) => return self.save_pattern(path),
            OutputKind::Picture => self.save_picture(path, picture)?,
            OutputKind::Checkpoint => {
                self.save_checkpoint(path, self.job(), serde_json::Value::Null)?
            }
            OutputKind::Animation => return Err(not_a_still()),
        }
        Ok(Vec::new())
    }
}

/// The error for a `.gif` where only one generation is saved.
pub(crate) fn not_a_still() -> Error {
    Error::refusal("a .gif holds a whole run", Remedy::RecordWhileRunning)
}
