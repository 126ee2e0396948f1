//! The kinds of output, which are told apart by a file's extension.

use std::path::Path;

use crate::error::{Error, Result};
use crate::format::{ArrayFormat, Format};
use crate::hint::Hint;
use crate::life::{Pattern, Rule};
use crate::platform::files::check_writable;
use crate::render::{AnimationFormat, Framing, PictureOptions};
use crate::simulation::ResolvedStart;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutputKind {
    Pattern(Format),
    Array(ArrayFormat),
    /// A PNG.
    Picture,
    /// An SVG.
    Drawing,
    Animation(AnimationFormat),
    Checkpoint,
}

impl OutputKind {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if let Some(medium) = AnimationFormat::of(path) {
            return Ok(Self::Animation(medium));
        }
        match (Format::of_path(path), extension.to_str()) {
            (Some(format), _) => Ok(Self::Pattern(format)),
            (_, Some("npy")) => Ok(Self::Array(ArrayFormat::Npy)),
            (_, Some("csv")) => Ok(Self::Array(ArrayFormat::Csv)),
            (_, Some("pbm")) => Ok(Self::Array(ArrayFormat::Pbm)),
            (_, Some("png")) => Ok(Self::Picture),
            (_, Some("svg")) => Ok(Self::Drawing),
            (_, Some("lwc")) => Ok(Self::Checkpoint),
            _ => Err(Error::input(format!(
                "{} names no format: end it in .rle, .cells, .lif or .mc (each also with .gz), .npy, .csv, .pbm, .png, .svg, .gif, .mp4, .webm or .lwc",
                path.display()
            ))),
        }
    }

    /// The kind of `path`, after checking that a run from `start` could be saved there. Call it
    /// before the run, so that no work is lost to a bad name.
    pub fn checked(path: &Path, start: &ResolvedStart, picture: &PictureOptions) -> Result<Self> {
        let kind = Self::of(path)?;
        kind.check_marks(start.rule)?;
        match (kind, picture.region.or(start.universe.grid_rect())) {
            (Self::Pattern(format), _) => {
                format.check(start.rule.states() > 2)?;
                format.check_b0(&Pattern::for_a_run(start.rule, start.universe))?
            }
            (Self::Array(format), _) => {
                format.check(start.universe.grid_rect(), start.rule.states() > 2)?
            }
            (Self::Picture | Self::Drawing | Self::Animation(_), Some(region)) => {
                Framing::new(region, start.rule, picture.scale, Framing::PICTURE)?;
            }
            _ => {}
        }
        check_writable(path).map(|_| kind)
    }

    /// Refuses to save a History or Super pattern where marks could not be told from live cells.
    pub fn check_marks(self, rule: Rule) -> Result<()> {
        let has_two_states = matches!(
            self,
            Self::Pattern(Format::Plaintext | Format::Life106) | Self::Array(ArrayFormat::Pbm)
        );
        if has_two_states && rule.has_history_states() {
            let cause = format!(
                "plaintext, Life 1.06 and PBM hold only two states, so the marks of {rule} need .rle or .mc"
            );
            return Err(Error::refusal(cause, Hint::DropMarks));
        }
        Ok(())
    }

    pub fn is_drawn(self) -> bool {
        matches!(self, Self::Picture | Self::Drawing | Self::Animation(_))
    }

    pub fn is_animation(self) -> bool {
        matches!(self, Self::Animation(_))
    }
}

/// The error for naming an animation where only one generation is saved.
pub(crate) fn not_a_still() -> Error {
    Error::refusal("a .gif, a video or a row of frames holds a whole run", Hint::RecordWhileRunning)
}

/// Whether `path` is a regular file with something in it. An empty one, as `mktemp` makes, holds no work.
pub(crate) fn has_contents(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}
