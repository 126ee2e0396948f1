//! Saving a pattern: choosing a [`Format`], and reporting what that format cannot hold.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::writer::Export;
use super::{background, life, macrocell, plaintext, rle};
use crate::error::{Error, Result};
use crate::life::{Pattern, Rect, Rule, Universe};
use crate::platform::destination::is_stream;
use crate::platform::files::{Written, write_atomically};

/// Golly keeps the coordinates of an RLE in 32 bits, and edits only this far out.
const GOLLY_LIMIT: u64 = 1_000_000_000;

/// A format that lifewarp writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.rle`, which keeps the rule, the grid and every state.
    Rle,
    /// `.cells`: a picture and its comments.
    Plaintext,
    /// `.lif`: coordinates only.
    Life106,
    /// `.mc`, a quadtree that keeps all that RLE does.
    Macrocell,
}

impl Format {
    /// The format that a file's extension names, if any. A pipe or device with no extension gets
    /// RLE.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        if path.extension().is_none() {
            return is_stream(path).then_some(Self::Rle);
        }
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        match name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?.1 {
            "rle" => Some(Self::Rle),
            "cells" => Some(Self::Plaintext),
            "lif" | "life" => Some(Self::Life106),
            "mc" => Some(Self::Macrocell),
            _ => None,
        }
    }

    fn holds_everything(self) -> bool {
        matches!(self, Self::Rle | Self::Macrocell)
    }

    /// Fails if the pattern has more than two states and the format cannot hold them.
    pub(crate) fn check(self, is_multistate: bool) -> Result<()> {
        if is_multistate && !self.holds_everything() {
            return Err(Error::input(
                "plaintext and Life 1.06 hold only two states: save a pattern of more as .rle or .mc",
            ));
        }
        Ok(())
    }

    /// Fails for a rule with B0 on a finite grid, if Golly would continue the saved file
    /// differently.
    pub(crate) fn check_b0(self, about: &Pattern) -> Result<()> {
        match self {
            Self::Rle | Self::Macrocell => background::check(about, self == Self::Macrocell),
            Self::Plaintext | Self::Life106 => Ok(()),
        }
    }

    pub(crate) fn write(self, out: &mut dyn Write, export: &mut Export<'_>) -> Written {
        self.check(export.is_multistate)?;
        self.check_b0(export.about)?;
        match background::grid_to_invert(export.about).filter(|_| self.holds_everything()) {
            Some(grid) => {
                background::write_inverted(export, grid, |dead| self.write_cells(out, dead))
            }
            None => self.write_cells(out, export),
        }
    }

    fn write_cells(self, out: &mut dyn Write, export: &mut Export<'_>) -> Written {
        match self {
            Self::Rle => rle::write(out, export),
            Self::Plaintext => plaintext::write(out, export),
            Self::Life106 => life::write_106(out, export),
            Self::Macrocell => macrocell::write(out, export),
        }
    }

    /// Warnings about what the file loses that affects how the pattern runs. Each is worded to
    /// follow the file's name.
    pub(crate) fn losses(self, export: &Export<'_>) -> Vec<String> {
        let (mut losses, rule) = (Vec::new(), export.about.rule.unwrap_or_default());
        if !self.holds_everything() {
            losses.extend(loss_of_randomness(rule));
            if rule.deterministic() != Rule::default() {
                losses.push(format!(
                    "cannot hold the rule {rule}, and will open as B3/S23; .rle and .mc keep it"
                ));
            }
            if let Some(universe) = export.about.universe.and_then(Universe::unless_plane) {
                losses.push(format!(
                    "cannot hold the {}, and will open on the infinite plane; .rle and .mc keep it",
                    universe.describe()
                ));
            }
        } else if background::grid_to_invert(export.about).is_some() {
            losses.push(format!(
                    "holds the cells inverted: under {rule} a file lists those that differ from the background, as in Golly, and that is alive; .lwc keeps them as they are"
                ));
        } else if self == Self::Macrocell && !background::golly_has_hashlife_for(rule) {
            losses.push(format!(
                "will not open in Golly, which has no HashLife for {rule}; .rle will"
            ));
        }
        let placed = export.frame.moved(export.offset.unwrap_or_default());
        if placed.area() == 0 || self == Self::Macrocell {
            return losses;
        } else if placed.checked().is_err() {
            let loss =
                "has cells beyond ±2^60, which this format may not hold; .mc and .lwc keep them";
            losses.push(loss.into());
        } else if self == Self::Rle && !Rect::new(0, 0, 1, 1).grown(GOLLY_LIMIT).covers(placed) {
            losses.push("reaches beyond ±1,000,000,000, which is too wide for Golly's RLE; lifewarp opens it, and Golly opens .mc".into());
        }
        losses
    }
}

/// The warning for a file with no place for a rule's synchrony and noise, if the rule has either. It
/// is worded to follow the file's name.
pub(crate) fn loss_of_randomness(rule: Rule) -> Option<String> {
    Some(format!("cannot hold the {}; .rle and .mc can", rule.randomness()?.describe()))
}

/// Replaces the file at `path` with what `write` writes, gzipped if its name ends in `.gz`.
pub(crate) fn write_pattern_file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Written,
) -> Result<()> {
    write_atomically(path, |file| {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
            return write(file);
        }
        let mut packer = BufWriter::new(GzEncoder::new(file, Compression::new(3)));
        write(&mut packer)?;
        packer.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
        Ok(())
    })
}

/// Saves in the format that the extension of `path` names, and returns warnings about what was
/// lost.
pub(crate) fn save(path: &Path, export: &mut Export<'_>) -> Result<Vec<String>> {
    let format = Format::of_path(path).ok_or_else(|| {
        Error::input(format!(
            "{} names no pattern format: end it in .rle, .cells, .lif or .mc, with or without .gz",
            path.display()
        ))
    })?;
    write_pattern_file(path, |out| format.write(out, export))?;
    Ok(format.losses(export).into_iter().map(|loss| format!("{} {loss}", path.display())).collect())
}
