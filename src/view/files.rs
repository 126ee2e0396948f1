//! Opening and saving from the window, and asking before edits are lost.

use std::path::{Path, PathBuf};

use super::panels::{Dialog, FileDialog, Purpose};
use super::workspace::{Aim, Request, Workspace};
use crate::error::Result;
use crate::format::{self, Overridden, checkpoint};
use crate::life::Series;
use crate::life::{Cells, Pattern, Size};
use crate::render::PictureOptions;
use crate::simulation::OutputKind;
use crate::simulation::{Seed, Setup, Start};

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
    fn load(&self, size: Option<Size>) -> Result<Loaded> {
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
        Ok(Loaded { setup: size.into_iter().fold(start, Start::size).resolve()?, file, warnings })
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
pub(super) struct Loaded {
    setup: Setup,
    file: Option<PathBuf>,
    warnings: Vec<String>,
}

/// What is to take the place of the pattern.
#[derive(Clone)]
pub(super) enum Replacement {
    /// The window closes.
    Nothing,
    Empty,
    Pattern(Box<Loaded>),
}

impl Workspace {
    pub fn open(&mut self, origin: Origin, size: Option<Size>) -> Result<()> {
        match origin.load(size) {
            Ok(loaded) => self.replace(Replacement::Pattern(Box::new(loaded))),
            Err(error) => {
                let Some(size) = size.is_none().then(|| origin.size_that_would_do()).flatten()
                else {
                    return Err(error);
                };
                self.dialog =
                    Some(Dialog::Offer { origin, why: error.to_string(), size: size.to_string() });
                Ok(())
            }
        }
    }

    /// Asks first, if edits would be lost.
    pub fn replace(&mut self, by: Replacement) -> Result<()> {
        let is_kept = self.is_saved_on_exit && matches!(by, Replacement::Nothing);
        if self.document.has_unsaved_edits() && !is_kept {
            self.dialog = Some(Dialog::Unsaved(by));
            return Ok(());
        }
        self.replace_now(by)
    }

    pub fn replace_now(&mut self, by: Replacement) -> Result<()> {
        let Loaded { setup, file, warnings } = match by {
            Replacement::Nothing => {
                self.requests.push(Request::Close);
                return Ok(());
            }
            Replacement::Pattern(loaded) => *loaded,
            Replacement::Empty => {
                let (rule, universe) = (self.document.rule(), self.document.universe());
                let setup = Setup {
                    rule,
                    universe,
                    generation: 0,
                    seed: Seed::cells(Cells::default()),
                    notes: Default::default(),
                };
                Loaded { setup, file: None, warnings: Vec::new() }
            }
        };
        self.document.replace(setup)?;
        (self.file, self.owns_file, self.series) = (file, false, Series::default());
        (self.selection, self.floating, self.aim, self.message) =
            (None, None, Some(Aim::Opening), None);
        if !warnings.is_empty() {
            self.complain(warnings.join("\n"));
        }
        Ok(())
    }

    /// A file that was only opened is not overwritten without asking: its cells may have moved on.
    pub fn save(&mut self, then: Option<Replacement>) -> Result<()> {
        match self.file.clone().filter(|_| self.owns_file) {
            Some(path) => self.save_as(&path, then),
            None => {
                self.ask_where_to_save(then);
                Ok(())
            }
        }
    }

    pub fn ask_where_to_save(&mut self, then: Option<Replacement>) {
        self.dialog =
            Some(Dialog::File(FileDialog::new(Purpose::Save { then }, self.file.as_deref())));
    }

    pub fn picture_options(&self) -> PictureOptions {
        PictureOptions { theme: self.switches.theme, ..PictureOptions::default() }
    }

    pub fn save_as(&mut self, path: &Path, then: Option<Replacement>) -> Result<()> {
        self.document.check_present()?;
        let picture = self.picture_options();
        let warnings = self.document.simulation().save_as(path, &picture)?;
        self.say(format!("Saved {}", path.display()));
        if OutputKind::of(path)? == OutputKind::Picture {
            return Ok(());
        }
        self.document.mark_saved();
        (self.file, self.owns_file) = (Some(path.to_owned()), true);
        if !warnings.is_empty() {
            // The window stays, so that this can be read and acted on.
            self.complain(warnings.join("\n"));
            return Ok(());
        }
        then.map_or(Ok(()), |by| self.replace_now(by))
    }
}
