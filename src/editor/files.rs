//! Opens and saves files from the window, asking first whenever edits would be lost.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::dialog::{Dialog, DialogOutcome, FileForm, Purpose, SaveForm, SaveTarget, Saving};
use super::document::Version;
use super::loading::{Loaded, Origin, Replacement};
use super::script::LifeViewerScriptRunner;
use super::workspace::{BboxAction, Request, Workspace};
use crate::error::{Error, Result, printable};
use crate::export::OutputKind;
use crate::format::{self, ReadOptions, collection};
use crate::life::{Cells, Size, Universe};
use crate::platform::clock::Instant;
use crate::platform::files::check_writable;
use crate::render::{AnimationWriter, PictureOptions, Recorder};
use crate::simulation::{InitialCells, ResolvedStart, Simulation, Start};

/// For this long after a save has failed, the window does not close at the first request.
const TIME_TO_SEE_A_FAILURE: Duration = Duration::from_millis(500);

impl Workspace {
    /// Opens a pattern. If it fails only for lack of a grid size, a dialog offers one. A folder or
    /// an archive of many patterns is browsed instead.
    pub fn open(&mut self, origin: Origin, size: Option<Size>) -> Result<()> {
        if let Origin::File(path) = &origin
            && collection::is_collection(path)
        {
            return self.browse(path);
        }
        let max_memory = self.document.options.max_memory;
        let error = match origin.load(size, max_memory) {
            Ok(loaded) => return self.replace(Replacement::Pattern(Box::new(loaded))),
            Err(error) if size.is_some() => return Err(error),
            Err(error) => error,
        };
        let Some(size) = origin.suggested_size(max_memory) else { return Err(error) };
        self.dialog =
            Some(Dialog::NeedsSize { origin, why: error.to_string(), size: size.to_string() });
        Ok(())
    }

    /// Replaces the pattern, asking first if edits would be lost.
    pub(super) fn replace(&mut self, by: Replacement) -> Result<()> {
        if self.document.has_unsaved_edits() {
            return self.ask_what_to_save(Some(by));
        }
        self.replace_now(by)
    }

    /// Closes the window, asking first if edits would be lost or a drawing in an output file
    /// overwritten.
    pub(super) fn close(&mut self) -> Result<()> {
        // The user asked to close while the save was still going on, and has not seen it fail.
        if let Some((time, why)) = self.failed_save.take()
            && time.elapsed() < TIME_TO_SEE_A_FAILURE
        {
            return Err(Error::failed(why));
        }
        // Pause, so that the generation checked here is the one that is saved.
        self.document.player.pause();
        let loses_nothing = match self.outputs.main_file(&self.document) {
            Some(_) => self.outputs.can_keep_the_current_generation(&self.document),
            None => !self.document.has_unsaved_edits(),
        };
        if !loses_nothing {
            return self.ask_what_to_save(Some(Replacement::Nothing));
        }
        self.request_closing();
        Ok(())
    }

    fn request_closing(&mut self) {
        (self.is_closing, self.identification) = (true, None);
        self.requests.push(Request::Close);
    }

    /// Replaces the pattern or closes the window, without asking.
    pub fn replace_now(&mut self, by: Replacement) -> Result<()> {
        let is_recovered = matches!(by, Replacement::Recovered(_));
        let Loaded { start, file, mut warnings } = match by {
            Replacement::Nothing => {
                self.was_asked_on_closing = true;
                self.request_closing();
                return Ok(());
            }
            Replacement::Pattern(loaded) | Replacement::Recovered(loaded) => *loaded,
            Replacement::Empty => {
                // Keep the rule and the grid, unless the grid was the demonstration's.
                let rule = self.document.rule();
                let becomes_infinite =
                    self.demonstration.is_some() && rule.runs_on_infinite_plane();
                let universe =
                    if becomes_infinite { Universe::INFINITE } else { self.document.universe() };
                let empty = ResolvedStart::on_the_plane(InitialCells::list(Cells::default()), rule);
                let start = ResolvedStart { rule, universe, ..empty };
                Loaded { start, file: None, warnings: Vec::new() }
            }
        };
        self.document.replace(start)?;
        self.shows_probabilities |= self.document.rule().is_random();
        // Any open dialog was about the old pattern.
        (self.dialog, self.identification) = (None, None);
        self.requests.push(Request::CloseDialog);
        self.end_demonstration();
        self.script_runner.end(&mut self.document, &mut self.canvas);
        self.script_runner = LifeViewerScriptRunner::new(&self.document);
        self.recovery.forget();
        if is_recovered {
            self.document.mark_unsaved();
            self.recovery.adopt_orphan();
        }
        if let Some(file) = &file {
            self.outputs.note_contents(file, &self.document.current());
        }
        self.set_file(file, false);
        self.has_been_counted = false;
        (self.canvas.selection, self.canvas.floating, self.bbox_action, self.message) =
            (None, None, Some(BboxAction::Opening), None);
        // The script's warning is shown permanently, so don't repeat it as a message.
        if let Some(shown) = self.script_runner.status(&self.shown.generation).warning {
            warnings.retain(|warning| !warning.ends_with(&shown));
        }
        if !warnings.is_empty() {
            self.show_error(warnings.join("\n"));
        }
        Ok(())
    }

    pub(super) fn recover(&mut self) -> Result<()> {
        let Some(orphan) = &self.recovery.orphan else { return Ok(()) };
        // Read all the cells now, because the file will be replaced or deleted.
        let options = ReadOptions::for_a_start(self.document.options.max_memory);
        let mut start = Start::pattern(format::open(orphan.path(), options)?).resolve()?;
        start.notes.name.get_or_insert(orphan.name.clone());
        let loaded = Loaded { start, file: None, warnings: Vec::new() };
        self.replace(Replacement::Recovered(Box::new(loaded)))
    }

    /// Keeps the recovery files up to date with the unsaved edits.
    pub fn update_recovery(&mut self) {
        // A web page keeps its edits in the browser's storage instead.
        if cfg!(target_family = "wasm") {
            return;
        }
        let name = self.name();
        if let Err(error) = self.recovery.update(&self.document, name) {
            self.show_error(format!("edits cannot be kept for after a crash: {error}"));
        }
    }

    /// Opens the Save dialog, with the most likely version selected. `then` is what to do after
    /// saving.
    fn ask_what_to_save(&mut self, then: Option<Replacement>) -> Result<()> {
        self.document.stop()?;
        let has_edits = self.document.has_unsaved_edits();
        let versions = self.document.versions();
        let in_an_output = versions.iter().find(|version| self.outputs.holds(version));
        let meant = match (has_edits, in_an_output, &then) {
            (true, ..) => self.document.last_edit(),
            (false, Some(held), Some(Replacement::Nothing)) => held.clone(),
            (false, ..) => self.document.current(),
        };
        let listed = versions.iter().find(|version| version.is_like(&meant));
        let saving = Saving { version: listed.cloned().unwrap_or(meant), then };
        let target_of = |version: &Version| self.save_target(version, saving.then.as_ref());
        let (name, targets) = (self.name(), versions.iter().map(target_of).collect());
        self.dialog = Some(Dialog::Save(SaveForm { name, has_edits, versions, targets, saving }));
        Ok(())
    }

    /// Saves the current generation, asking first if that would lose a drawing or overwrite another
    /// generation.
    pub(super) fn save(&mut self, wants_a_name: bool) -> Result<()> {
        let (document, version) = (&self.document, self.document.current());
        let would_replace_another = self.owns_file
            && self.file.as_deref().is_some_and(Path::exists)
            && !wants_a_name
            && document.saved_generation() != Some(version.generation());
        if document.has_edits_at_other_generations() || would_replace_another {
            return self.ask_what_to_save(None);
        }
        self.save_version(Saving { version, then: None }, wants_a_name)
    }

    /// The `-o` file to save in, if the window is closing.
    fn output_for(&self, then: Option<&Replacement>) -> Option<&Path> {
        let is_closing = matches!(then, Some(Replacement::Nothing));
        self.outputs.main_file(&self.document).filter(|_| is_closing)
    }

    /// The file that Save would write, or `None` if it would have to ask for a name.
    fn save_target(&self, version: &Version, then: Option<&Replacement>) -> Option<SaveTarget> {
        if let Some(output) = self.output_for(then) {
            return Some(SaveTarget {
                name: printable(&output.file_name().unwrap_or_default().to_string_lossy()),
                replaced: self.outputs.replaced_by(&self.document, version),
            });
        }
        let file = self.file.as_ref().filter(|_| self.owns_file)?;
        let held = self.document.saved_generation().filter(|_| file.exists());
        let replaced = held.filter(|&held| held != version.generation()).cloned();
        Some(SaveTarget { name: self.name(), replaced })
    }

    /// Saves to the window's own file, or asks for a name. A file that was only opened is never
    /// overwritten without asking.
    pub fn save_version(&mut self, saving: Saving, wants_a_name: bool) -> Result<()> {
        self.check_is_open(&saving.version)?;
        if self.output_for(saving.then.as_ref()).is_some() && !wants_a_name {
            let warnings = self.outputs.save(&mut self.document, &saving.version, true)?;
            return self.go_on_after_saving(&warnings, saving.then);
        }
        if let Some(path) = self.file.clone().filter(|_| self.owns_file && !wants_a_name) {
            return self.save_as(&path, saving);
        }
        self.document.stop()?;
        self.ask_for_file(Purpose::Save(saving));
        Ok(())
    }

    /// Fails if another pattern has been opened since the dialog offered `version`.
    fn check_is_open(&self, version: &Version) -> Result<()> {
        if version.is_of_the_same_pattern(&self.document.current()) {
            return Ok(());
        }
        Err(Error::input("the pattern that this dialog was about is no longer open"))
    }

    pub fn ask_for_file(&mut self, purpose: Purpose) {
        let mut form = FileForm::new(purpose, self.file.as_deref());
        if matches!(form.purpose, Purpose::Save(_))
            && self.document.simulation().check_listable().is_err()
        {
            let stem = Path::new(&form.name).file_prefix().unwrap_or_default();
            form.name = format!("{}.mc", stem.display());
        }
        self.dialog = Some(Dialog::File(form));
    }

    /// Acts on the path chosen in the file dialog. The dialog stays open to enter a folder, or to
    /// confirm an overwrite.
    pub(super) fn take_file(
        &mut self,
        form: &mut FileForm,
        path: PathBuf,
    ) -> Result<DialogOutcome> {
        if matches!(form.purpose, Purpose::Folder) {
            return self.browse(&path).map(|()| DialogOutcome::Close);
        } else if path.is_dir() {
            form.enter(path);
            return Ok(DialogOutcome::Stay);
        }
        let path = form.purpose.with_extension(path);
        if !matches!(form.purpose, Purpose::Open) {
            check_writable(&path)?;
            let is_recorded =
                matches!(form.purpose, Purpose::Record) && AnimationWriter::exists(&path);
            if (path.exists() || is_recorded) && form.to_replace.as_ref() != Some(&path) {
                form.ask_about_replacing(path);
                return Ok(DialogOutcome::Stay);
            }
        }
        match &form.purpose {
            Purpose::Open | Purpose::Folder => self.open(Origin::File(path), None)?,
            Purpose::Save(saving) => self.save_as(&path, saving.clone())?,
            Purpose::Record => {
                let size = self.canvas.camera.size.map(|side| side as u32);
                self.requests.push(Request::StartRecording(Recorder::start(path, size)?.into()));
                self.is_recording = true;
            }
            &Purpose::Screenshot { has_panels } => {
                self.requests.push(Request::Screenshot { path, has_panels })
            }
        }
        Ok(DialogOutcome::Close)
    }

    /// Waits until the recording's file is complete.
    pub fn finish_recording(&mut self, recorder: Recorder) -> Result<()> {
        self.is_recording = false;
        let saved = format!("Saved {}", recorder.path.display());
        recorder.finish().map(|()| self.show_message(saved))
    }

    /// Shows a folder or an archive in the pattern browser.
    pub fn browse(&mut self, folder: &Path) -> Result<()> {
        collection::check(folder)?;
        self.settings.folder = std::path::absolute(folder).ok();
        self.settings.patterns = true;
        self.requests.push(Request::ShowFolder);
        Ok(())
    }

    fn save_as(&mut self, path: &Path, Saving { version, then }: Saving) -> Result<()> {
        self.check_is_open(&version)?;
        let picture = PictureOptions::from(self.style);
        let save = |simulation: &mut Simulation| simulation.save_as(path, &picture);
        let warnings = self
            .document
            .with_version(&version, save)
            .inspect_err(|error| self.failed_save = Some((Instant::now(), error.to_string())))?;
        self.show_message(format!("Saved {}", path.display()));
        // A picture or an array loses the rule and the grid, so it does not count as saving the
        // pattern.
        if !matches!(OutputKind::of(path)?, OutputKind::Pattern(_) | OutputKind::Checkpoint) {
            return Ok(());
        }
        self.document.mark_saved(&version);
        self.outputs.note_contents(path, &version);
        self.set_file(Some(path.to_owned()), true);
        self.go_on_after_saving(&warnings, then)
    }

    fn go_on_after_saving(&mut self, warnings: &[String], then: Option<Replacement>) -> Result<()> {
        if !warnings.is_empty() {
            // Stay on this pattern, so that the user can read the warning and save in another
            // format.
            self.show_error(warnings.join("\n"));
            return Ok(());
        }
        then.map_or(Ok(()), |by| self.replace_now(by))
    }
}
