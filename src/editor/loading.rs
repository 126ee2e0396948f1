//! Reading what is to take the pattern's place.

use std::path::PathBuf;

use crate::error::Result;
use crate::format::{self, Overridden, checkpoint};
use crate::life::{Pattern, Size};
use crate::simulation::{Setup, Start};

#[derive(Clone)]
pub(crate) enum Origin {
    File(PathBuf),
    Clipboard(String),
}

impl Origin {
    fn read(&self, overridden: Overridden) -> Result<Pattern> {
        match self {
            Self::File(path) => format::open(path, overridden),
            Self::Clipboard(text) => {
                format::read(&mut text.as_bytes(), "the clipboard", overridden)
            }
        }
    }

    /// With a `size`, the pattern goes on a torus of that size, whatever grid it names.
    pub(super) fn load(&self, size: Option<Size>) -> Result<Loaded> {
        let file = if let Self::File(path) = self { Some(path.clone()) } else { None };
        let (start, warnings) = match file.as_deref().filter(|path| checkpoint::is_checkpoint(path))
        {
            Some(path) => (Start::open(path)?, Vec::new()),
            None => {
                let pattern = self.read(Overridden { rule: false, grid: size.is_some() })?;
                let warnings = pattern.warnings.clone();
                (Start::pattern(pattern), warnings)
            }
        };
        let start = match size {
            Some(size) => start.size(size),
            None => start,
        };
        Ok(Loaded { setup: start.resolve()?, file, warnings })
    }

    /// A size that would let it open, if it cannot open as it is for want of one.
    pub fn size_that_would_do(&self) -> Option<Size> {
        let frame = self.read(Overridden { rule: false, grid: true }).ok()?.frame();
        let side = |used: u64| (used + used.min(1024)).max(256).next_multiple_of(64);
        Size::new(side(frame.width), side(frame.height))
            .ok()
            .filter(|&size| self.load(None).is_err() && self.load(Some(size)).is_ok())
    }
}

#[derive(Clone)]
pub(crate) struct Loaded {
    pub setup: Setup,
    pub file: Option<PathBuf>,
    pub warnings: Vec<String>,
}

/// What is to take the place of the pattern.
#[derive(Clone)]
pub(crate) enum Replacement {
    /// The window closes.
    Nothing,
    Empty,
    Pattern(Box<Loaded>),
}
