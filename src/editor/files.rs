//! Opening and saving from the window, and asking before edits are lost.

use std::path::{Path, PathBuf};

use super::dialog::{Dialog, FileForm, Purpose, Verdict};
use super::loading::{Incoming, Loaded, Origin};
use super::workspace::{Aim, Request, Workspace};
use crate::error::Result;
use crate::life::{Cells, Size};
use crate::platform::files::check_writable;
use crate::render::PictureOptions;
use crate::simulation::{OutputKind, Seed, Setup};

impl Workspace {
    pub fn open(&mut self, origin: Origin, size: Option<Size>) -> Result<()> {
        let max_memory = self.document.options.max_memory;
        let error = match origin.load(size, max_memory) {
            Ok(loaded) => return self.replace(Incoming::Pattern(Box::new(loaded))),
            Err(error) if size.is_some() => return Err(error),
            Err(error) => error,
        };
        let Some(size) = origin.size_that_would_do(max_memory) else { return Err(error) };
        self.dialog =
            Some(Dialog::Offer { origin, why: error.to_string(), size: size.to_string() });
        Ok(())
    }

    /// Asks first, if edits would be lost.
    pub fn replace(&mut self, by: Incoming) -> Result<()> {
        let is_kept = self.is_saved_on_exit && matches!(by, Incoming::Nothing);
        if self.document.has_unsaved_edits() && !is_kept {
            self.dialog = Some(Dialog::Unsaved(by));
            return Ok(());
        }
        self.replace_now(by)
    }

    pub fn replace_now(&mut self, by: Incoming) -> Result<()> {
        let Loaded { setup, file, warnings } = match by {
            Incoming::Nothing => {
                self.requests.push(Request::Close);
                return Ok(());
            }
            Incoming::Pattern(loaded) => *loaded,
            Incoming::Empty => {
                let (rule, universe) = (self.document.rule(), self.document.universe());
                let setup = Setup {
                    rule,
                    universe,
                    generation: 0,
                    beyond: Default::default(),
                    seed: Seed::cells(Cells::default()),
                    notes: Default::default(),
                };
                Loaded { setup, file: None, warnings: Vec::new() }
            }
        };
        self.document.replace(setup)?;
        (self.file, self.owns_file) = (file, false);
        self.has_been_counted = false;
        (self.selection, self.floating, self.aim, self.message) =
            (None, None, Some(Aim::Opening), None);
        if !warnings.is_empty() {
            self.complain(warnings.join("\n"));
        }
        Ok(())
    }

    /// A file that was only opened is not overwritten without asking: its cells may have moved on.
    pub fn save(&mut self, then: Option<Incoming>) -> Result<()> {
        match self.file.clone().filter(|_| self.owns_file) {
            Some(path) => self.save_as(&path, then),
            None => {
                self.ask_for_file(Purpose::Save { then });
                Ok(())
            }
        }
    }

    pub fn ask_for_file(&mut self, purpose: Purpose) {
        let mut form = FileForm::new(purpose, self.file.as_deref());
        if matches!(form.purpose, Purpose::Save { .. })
            && self.document.simulation().is_too_vast_to_list()
        {
            let stem = Path::new(&form.name).file_prefix().unwrap_or_default();
            form.name = format!("{}.mc", stem.display());
        }
        self.dialog = Some(Dialog::File(form));
    }

    /// Acts on the path that `form` was answered with, unless it must ask something more.
    pub fn take_file(&mut self, form: &mut FileForm, path: PathBuf) -> Result<Verdict> {
        if path.is_dir() {
            form.enter(path);
            return Ok(Verdict::Stay);
        }
        let path = form.purpose.with_extension(path);
        if !matches!(form.purpose, Purpose::Open) {
            check_writable(&path)?;
            if path.exists() && form.to_replace.as_ref() != Some(&path) {
                form.ask_about_replacing(path);
                return Ok(Verdict::Stay);
            }
        }
        match &form.purpose {
            Purpose::Open => self.open(Origin::File(path), None)?,
            Purpose::Save { then } => self.save_as(&path, then.clone())?,
            &Purpose::Screenshot { has_panels } => {
                self.requests.push(Request::Screenshot { path, has_panels })
            }
        }
        Ok(Verdict::Close)
    }

    pub fn picture_options(&self) -> PictureOptions {
        PictureOptions { theme: self.switches.theme, ..PictureOptions::default() }
    }

    pub fn save_as(&mut self, path: &Path, then: Option<Incoming>) -> Result<()> {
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
