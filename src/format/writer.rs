//! What every format's writer shares: where the cells come from, and what a format cannot hold.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{life, macrocell, plaintext, rle};
use crate::error::{Error, Result, printable};
use crate::life::{Cells, Pattern, Point, Rect, Rule};
use crate::platform::files::{Failure, write_atomically};

pub(crate) type Written = Result<(), Failure>;

/// Golly keeps the coordinates of an RLE in 32 bits, and edits only this far out.
const GOLLY_LIMIT: u64 = 1_000_000_000;

/// A format that lifewarp writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.rle`, which holds everything.
    Rle,
    /// `.cells`: a picture and its comments.
    Plaintext,
    /// `.lif`: coordinates only.
    Life106,
    /// `.mc`, which holds everything.
    Macrocell,
}

/// Cells that can be visited in reading order without all being in memory.
pub(crate) trait Source {
    /// Calls `visit` on slabs of whole rows, from the top down.
    fn each_slab(&mut self, visit: &mut dyn FnMut(&Cells) -> Written) -> Written;
}

impl Source for &Cells {
    fn each_slab(&mut self, visit: &mut dyn FnMut(&Cells) -> Written) -> Written {
        visit(self)
    }
}

/// A pattern on its way into a file.
pub(crate) struct Export<'a> {
    /// Its rule, grid, generation and notes. The cells here are not used.
    pub about: &'a Pattern,
    pub source: &'a mut dyn Source,
    /// Holds all the source's cells, in the source's coordinates.
    pub frame: Rect,
    /// What turns those into Golly's coordinates, if the pattern has a position.
    pub offset: Option<Point>,
    pub is_multistate: bool,
}

impl<'a> Export<'a> {
    pub fn of(pattern: &'a Pattern, source: &'a mut dyn Source) -> Self {
        let is_multistate =
            pattern.rule.is_some_and(|rule| rule.states() > 2) || pattern.cells.highest_state() > 1;
        let frame = pattern.cells.bbox().into_iter().fold(pattern.frame(), Rect::union);
        Self { about: pattern, source, frame, offset: pattern.position, is_multistate }
    }

    pub(super) fn each_slab(&mut self, mut visit: impl FnMut(&Cells) -> Written) -> Written {
        self.source.each_slab(&mut visit)
    }

    pub(super) fn position(&self) -> Option<Point> {
        self.offset.map(|offset| self.frame.corner().plus(offset))
    }

    /// For formats that always give a position: where the pattern would have been put without one.
    pub(super) fn offset_or_centred(&self) -> Point {
        let is_finite = self.about.universe.is_some_and(|universe| universe.size().is_some());
        self.offset.unwrap_or(if is_finite {
            self.frame.middle().negated()
        } else {
            Point::default()
        })
    }

    pub(super) fn rule_string(&self) -> String {
        let rule = self.about.rule.unwrap_or_default();
        match self.about.universe.filter(|universe| universe.size().is_some()) {
            Some(universe) => format!("{rule}:{universe}"),
            None => rule.to_string(),
        }
    }

    /// Writes the name, the author and the comments, each line after the prefix for its kind.
    pub(super) fn write_notes(
        &self,
        out: &mut dyn Write,
        [name, author, comment]: [&str; 3],
    ) -> io::Result<()> {
        let Pattern { name: named, author: by, comments, .. } = self.about;
        let notes =
            named.iter().map(|text| (name, text)).chain(by.iter().map(|text| (author, text)));
        for (prefix, text) in notes.chain(comments.iter().map(|text| (comment, text))) {
            for line in text.split('\n') {
                // A reader drops one space after the prefix.
                let space = if line.starts_with(' ') && !prefix.ends_with(' ') { " " } else { "" };
                writeln!(out, "{}", format!("{prefix}{space}{}", printable(line)).trim_end())?;
            }
        }
        Ok(())
    }
}

impl Format {
    /// The format that a file's name asks for, if it asks for one of these.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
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

    /// Refuses cells that the format cannot hold at all.
    pub(crate) fn check(self, is_multistate: bool) -> Result<()> {
        if is_multistate && !self.holds_everything() {
            return Err(Error::input(
                "plaintext and Life 1.06 hold only two states: save a Generations pattern as .rle or .mc",
            ));
        }
        Ok(())
    }

    pub(crate) fn write(self, out: &mut dyn Write, export: &mut Export<'_>) -> Written {
        self.check(export.is_multistate)?;
        match self {
            Self::Rle => rle::write(out, export),
            Self::Plaintext => plaintext::write(out, export),
            Self::Life106 => life::write_106(out, export),
            Self::Macrocell => macrocell::write(out, export),
        }
    }

    /// What a file of this format loses that would change how the pattern runs.
    pub(crate) fn losses(self, export: &Export<'_>) -> Vec<String> {
        let mut losses = Vec::new();
        if !self.holds_everything() {
            if let Some(rule) = export.about.rule.filter(|&rule| rule != Rule::default()) {
                losses.push(format!(
                    "cannot hold the rule {rule}, and will open as B3/S23; .rle and .mc keep it"
                ));
            }
            if let Some(universe) =
                export.about.universe.filter(|universe| universe.size().is_some())
            {
                losses.push(format!(
                    "cannot hold the {}, and will open on the infinite plane; .rle and .mc keep it",
                    universe.describe()
                ));
            }
        }
        let placed = export.frame.moved(export.offset.unwrap_or_default());
        if placed.area() > 0 && placed.checked().is_err() {
            losses.push(
                "has cells beyond ±2^60, which no pattern file may hold; a .lwc keeps them".into(),
            );
        } else if self == Self::Rle
            && !Rect::new(0, 0, 1, 1).grown(GOLLY_LIMIT).covers(placed)
            && placed.area() > 0
        {
            losses.push("reaches beyond ±1,000,000,000, which is too wide for Golly's RLE; lifewarp opens it, and Golly opens .mc".into());
        }
        losses
    }
}

/// Saves in the format that `path` names, and gives warnings about what was lost.
pub(crate) fn save(path: &Path, export: &mut Export<'_>) -> Result<Vec<String>> {
    let format = Format::of_path(path).ok_or_else(|| {
        Error::input(format!(
            "{} names no pattern format: end it in .rle, .cells, .lif or .mc, with or without .gz",
            path.display()
        ))
    })?;
    write_atomically(path, |file| {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
            let mut packer = BufWriter::new(GzEncoder::new(file, Compression::new(3)));
            format.write(&mut packer, export)?;
            packer.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
            Ok(())
        } else {
            format.write(file, export)
        }
    })?;
    Ok(format.losses(export).into_iter().map(|loss| format!("{} {loss}", path.display())).collect())
}
