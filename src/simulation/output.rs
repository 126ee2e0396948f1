//! What a file's name asks to be saved.

use std::path::Path;

use super::Setup;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::platform::files::check_writable;
use crate::remedy::Remedy;
use crate::render::{Framing, PictureOptions};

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
        match (kind, picture.region.or(setup.universe.grid_rect())) {
            (Self::Pattern(format), _) => format.check(setup.rule.states() > 2)?,
            (Self::Picture | Self::Animation, Some(region)) => {
                Framing::new(region, setup.rule, picture.scale, Framing::PICTURE)?;
            }
            _ => {}
        }
        check_writable(path).map(|_| kind)
    }
}

/// The error for a `.gif` where only one generation is saved.
pub(crate) fn not_a_still() -> Error {
    Error::refusal("a .gif holds a whole run", Remedy::RecordWhileRunning)
}
