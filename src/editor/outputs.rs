//! The files that `-o` names, which are saved when the window closes.
//!
//! Closing writes the current generation to them without asking, unless that would lose a
//! *drawing*: either edits at an earlier generation, or the pattern that the file already holds. In
//! that case the user is asked. If that is not possible, as after a signal, the drawing is saved in
//! the file and the current generation in a file beside it.

use std::path::{Path, PathBuf};

use super::document::{Document, Version};
use crate::error::Result;
use crate::export::{OutputKind, has_contents};
use crate::generation::Generation;
use crate::render::PictureOptions;

struct Output {
    path: PathBuf,
    is_picture: bool,
    /// What the file holds, if it was opened or saved in this window.
    holds: Option<Version>,
}

impl Output {
    /// Whether the file holds a pattern that the window has since replaced with another.
    fn holds_another_pattern(&self, document: &Document) -> bool {
        self.holds.as_ref().is_some_and(|held| !held.is_of_the_same_pattern(&document.current()))
    }

    fn is_for_the_cells_of(&self, document: &Document) -> bool {
        !self.is_picture && !self.holds_another_pattern(document)
    }

    fn is_up_to_date(&self, version: &Version) -> bool {
        self.holds.as_ref().is_some_and(|held| held.is_like(version))
    }

    /// The generation that the file holds, if it is not that of `version`.
    fn other_generation(&self, version: &Version) -> Option<&Generation> {
        self.holds.as_ref().map(Version::generation).filter(|&held| held != version.generation())
    }
}

#[derive(Default)]
pub(crate) struct Outputs {
    files: Vec<Output>,
    /// Whether the window was opened with no pattern.
    began_empty: bool,
}

impl Outputs {
    pub fn new(paths: &[PathBuf], began_empty: bool) -> Self {
        let output = |path: &PathBuf| Output {
            path: path.clone(),
            is_picture: OutputKind::of(path).is_ok_and(OutputKind::is_drawn),
            holds: None,
        };
        Self { files: paths.iter().map(output).collect(), began_empty }
    }

    /// Records that `path` now holds `version`. Does nothing if `path` is not one of the outputs.
    pub fn note_contents(&mut self, path: &Path, version: &Version) {
        let Ok(file) = path.canonicalize() else { return };
        for output in &mut self.files {
            if output.path.canonicalize().is_ok_and(|own| own == file) {
                output.holds = Some(version.clone());
            }
        }
    }

    fn cell_files<'a>(&'a self, document: &'a Document) -> impl Iterator<Item = &'a Output> {
        self.files.iter().filter(|output| output.is_for_the_cells_of(document))
    }

    /// The first file in which the document's cells will be saved, if any.
    pub(super) fn main_file<'a>(&'a self, document: &'a Document) -> Option<&'a Path> {
        self.cell_files(document).next().map(|output| output.path.as_path())
    }

    /// Whether one of the files holds `version` already.
    pub(super) fn holds(&self, version: &Version) -> bool {
        self.files.iter().any(|output| output.is_up_to_date(version))
    }

    /// A generation that one of the files holds, and that saving `version` would replace.
    pub(super) fn replaced_by(&self, document: &Document, version: &Version) -> Option<Generation> {
        self.cell_files(document).find_map(|output| output.other_generation(version)).cloned()
    }

    /// Whether the current generation can be saved in the files without losing a drawing.
    pub fn can_keep_the_current_generation(&self, document: &Document) -> bool {
        self.main_file(document).is_some()
            && !document.has_edits_at_other_generations()
            && self.replaced_by(document, &document.current()).is_none()
    }

    /// Saves `version` in each file that takes cells, and returns warnings about what the formats
    /// lose. Without `may_replace`, files that hold another generation are skipped.
    pub(super) fn save(
        &mut self,
        document: &mut Document,
        version: &Version,
        may_replace: bool,
    ) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for output in &mut self.files {
            let is_protected = !may_replace && output.other_generation(version).is_some();
            if !output.is_for_the_cells_of(document) || is_protected {
                continue;
            }
            if !output.is_up_to_date(version) {
                warnings.extend(document.with_version(version, |simulation| {
                    simulation.save_as(&output.path, &PictureOptions::default())
                })?);
                output.holds = Some(version.clone());
            }
            document.mark_saved(version);
        }
        Ok(warnings)
    }

    /// Call this after the window has closed. It stops the run from writing the current generation
    /// to files where that would lose something. Unless the user `was_asked`, it saves an unsaved
    /// drawing in them instead. Messages for the user are added to `notes`.
    pub fn protect_on_closing(
        &mut self,
        document: &mut Document,
        was_asked: bool,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let current = document.current();
        let is_safe = self.can_keep_the_current_generation(document);
        let has_nothing_to_save = self.began_empty
            && !document.has_unsaved_edits()
            && document.simulation().population().is_ok_and(|population| population == 0);
        let mut wants_a_copy = !was_asked;
        for output in &self.files {
            let (path, name) = (&output.path, output.path.display());
            if output.is_up_to_date(&current) {
                // There is nothing new to write.
            } else if output.holds_another_pattern(document) {
                notes.push(format!("{name} holds another pattern, and is unchanged"));
            } else if !output.is_picture && !is_safe {
                if std::mem::take(&mut wants_a_copy) {
                    document.player.run.save_output_beside(path);
                }
            } else if has_nothing_to_save && output.holds.is_none() && has_contents(path) {
                notes.push(format!("nothing was drawn, so {name} is unchanged"));
            } else {
                continue;
            }
            document.player.run.skip_output(path);
        }
        if !is_safe
            && !was_asked
            && let Some(drawing) = document.unsaved_versions().into_iter().flatten().next()
        {
            notes.extend(self.save(document, &drawing, false)?);
        }
        Ok(())
    }
}
