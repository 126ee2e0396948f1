//! Loads a pattern to replace the current one.

use std::path::PathBuf;

use crate::error::Result;
use crate::format::{self, ReadOptions, builtin, checkpoint};
use crate::life::{Pattern, Size};
use crate::platform::os;
use crate::simulation::{ResolvedStart, Start};

/// Where a pattern is read from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    BuiltIn(&'static str),
    File(PathBuf),
    Clipboard(String),
}

impl Origin {
    pub(super) fn read(&self, options: ReadOptions) -> Result<Pattern> {
        match self {
            Self::BuiltIn(name) => {
                let entry = builtin::find(name).ok_or_else(|| builtin::unknown(name))?;
                let (author, comments) = (entry.discoverer().map(Into::into), entry.comments());
                Ok(Pattern { rule: Some(entry.rule()?), author, comments, ..entry.pattern()? })
            }
            Self::File(path) => format::open(path, options),
            Self::Clipboard(text) => format::read(&mut text.as_bytes(), "the clipboard", options),
        }
    }

    /// Loads the pattern or checkpoint. With a `size`, it goes on a torus of that size, whatever
    /// grid it names.
    pub(super) fn load(&self, size: Option<Size>, max_memory: Option<u64>) -> Result<Loaded> {
        let file = if let Self::File(path) = self { Some(path.clone()) } else { None };
        let (mut start, warnings) = match &file {
            Some(path) if checkpoint::is_checkpoint(path) => {
                (Start::open_capped(path, max_memory)?, Vec::new())
            }
            _ => {
                let usual = ReadOptions::for_a_start(max_memory);
                let pattern = self.read(ReadOptions { is_grid_given: size.is_some(), ..usual })?;
                let warnings = pattern.warnings.clone();
                (Start::pattern(pattern), warnings)
            }
        };
        if let Some(size) = size {
            start = start.size(size);
        }
        Ok(Loaded { start: start.resolve()?, file, warnings })
    }

    /// A grid size with which the pattern would open, if it cannot open without one.
    pub fn suggested_size(&self, max_memory: Option<u64>) -> Option<Size> {
        os::leave_out_of_small_wasm!(None);
        let options = ReadOptions { is_grid_given: true, ..ReadOptions::within(max_memory) };
        let frame = self.read(options).ok()?.frame();
        let side = |used: u64| (used + used.min(1024)).max(256).next_multiple_of(64);
        Size::new(side(frame.width), side(frame.height)).ok().filter(|&size| {
            self.load(None, max_memory).is_err() && self.load(Some(size), max_memory).is_ok()
        })
    }
}

#[derive(Clone)]
pub(crate) struct Loaded {
    pub start: ResolvedStart,
    pub file: Option<PathBuf>,
    pub warnings: Vec<String>,
}

/// What replaces the current pattern.
#[derive(Clone)]
pub(crate) enum Replacement {
    /// Nothing, because the window is closing.
    Nothing,
    Empty,
    Pattern(Box<Loaded>),
    /// The edits that another window left behind.
    Recovered(Box<Loaded>),
}
