//! The file formats of animations.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AnimationFormat {
    Gif,
    Mp4,
    WebM,
    /// A PNG for each frame, with its number in place of the name's `%04d`.
    Frames,
}

impl AnimationFormat {
    /// The format that a file's name asks for, if it names an animation.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gif" => Some(Self::Gif),
            "mp4" => Some(Self::Mp4),
            "webm" => Some(Self::WebM),
            "png" => numbered(path, 0).map(|_| Self::Frames),
            _ => None,
        }
    }

    pub(super) fn is_video(self) -> bool {
        matches!(self, Self::Mp4 | Self::WebM)
    }

    /// The frame rate: `asked` if the format allows it, or the format's default.
    pub(super) fn frame_rate(self, asked: Option<f64>) -> Result<f64> {
        // Browsers slow down a GIF whose frames last under two hundredths of a second.
        let (usual, most) = if self == Self::Gif { (12.5, 50.0) } else { (30.0, 240.0) };
        match asked.unwrap_or(usual) {
            fps if (0.01..=most).contains(&fps) => Ok(fps),
            fps => Err(Error::input(format!(
                "{fps} frames a second are not possible: a GIF takes 0.01 to 50, and a video up to 240"
            ))),
        }
    }
}

/// Puts `number` in place of the `%d` or `%04d` in the file's name. `None` if the name has neither.
pub(super) fn numbered(path: &Path, number: u64) -> Option<PathBuf> {
    let (before, rest) = path.file_name()?.to_str()?.rsplit_once('%')?;
    let (digits, after) = rest.split_once('d')?;
    let width = match digits.as_bytes() {
        [] => 0,
        [b'0', width @ b'1'..=b'9'] => usize::from(width - b'0'),
        _ => return None,
    };
    Some(path.with_file_name(format!("{before}{number:0width$}{after}")))
}
