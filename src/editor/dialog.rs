//! The questions that the editor asks in dialogs. The front end shows a dialog and lets the user
//! change its form, and then sends an [`Answer`](super::Answer).

use std::path::{Path, PathBuf};

use super::document::{Document, Version};
use super::loading::{Origin, Replacement};
use super::rule_form::RulePreview;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::generation::Generation;
use crate::life::{Point, Rect, Size, Universe};
use crate::numbers::parse_big_count;
use crate::simulation::Notes;

pub(crate) enum Dialog {
    File(FileForm),
    Rule(RulePreview),
    GoTo(GoToForm),
    Fill(FillForm),
    Save(SaveForm),
    /// Offers a grid size for a pattern that cannot open without one.
    NeedsSize {
        origin: Origin,
        why: String,
        size: String,
    },
    DoesNotFit(DoesNotFitForm),
    /// The pattern's comments. The name is always there, if only that of the file.
    Notes(Notes),
    Help,
}

/// Whether a dialog stays open after an answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DialogOutcome {
    Stay,
    Close,
}

/// Asks how densely to fill a region at random.
#[derive(Clone)]
pub(crate) struct FillForm {
    /// The region in words, such as "the selection".
    pub region: &'static str,
    pub rect: Rect,
    pub density: f64,
}

impl FillForm {
    /// For the selection, or else the whole of a finite grid, or else what is in view.
    pub fn new(selection: Option<Rect>, visible: Rect, universe: Universe, density: f64) -> Self {
        let middle = Rect::cell(visible.middle()).grown(2048);
        let (region, rect) = match (selection, universe.size()) {
            (Some(selection), _) => ("the selection", selection),
            (_, Some(size)) => ("the whole grid", size.rect()),
            _ if middle.covers(visible) => ("what is in view", visible),
            _ => ("the middle of the view", visible.intersection(middle).unwrap_or(visible)),
        };
        // A grid may be infinite in only one direction.
        Self { region, rect: rect.intersection(universe.rect()).unwrap_or(rect), density }
    }
}

#[derive(Clone, Default)]
pub(crate) struct GoToForm {
    pub text: String,
}

impl GoToForm {
    /// The generation that was typed. With a sign, it is relative to `now`.
    pub fn generation(&self, now: Generation) -> Result<Generation> {
        let text = self.text.trim();
        let count = parse_big_count(text.trim_start_matches(['+', '-'])).map_err(Error::input)?;
        Ok(match text.chars().next() {
            Some('+') => now + count,
            Some('-') => now.saturating_sub(&count.into()),
            _ => count.into(),
        })
    }
}

/// Asks what to do with a pattern that was placed across the grid's edge.
pub(crate) struct DoesNotFitForm {
    pub frame: Rect,
    pub middle: Point,
    /// A grid of the same topology, with room for the pattern on every side of the current cells.
    pub larger: Option<Universe>,
    pub can_be_endless: bool,
}

impl DoesNotFitForm {
    pub(super) fn new(document: &Document, frame: Rect, middle: Point) -> Self {
        let margin = 2 * frame.width.max(frame.height);
        let larger = document.universe().finite.and_then(|grid| {
            let Rect { width, height, .. } = grid.size.rect();
            Universe::joined(Size::new(width + margin, height + margin).ok()?, grid.edges).ok()
        });
        Self { frame, middle, larger, can_be_endless: document.rule().runs_on_infinite_plane() }
    }
}

/// A version to save, and what to do once it is saved.
#[derive(Clone)]
pub(crate) struct Saving {
    pub version: Version,
    pub then: Option<Replacement>,
}

/// The file that Save writes without asking for a name.
pub(crate) struct SaveTarget {
    pub name: String,
    /// The generation that the file holds, if saving would overwrite it with another.
    pub replaced: Option<Generation>,
}

/// Asks whether to save the edits, or which generation to save.
pub(crate) struct SaveForm {
    /// The pattern's name.
    pub name: String,
    pub has_edits: bool,
    pub versions: Vec<Version>,
    /// For each of the `versions`, the file that Save would write without asking for a name.
    pub targets: Vec<Option<SaveTarget>>,
    pub saving: Saving,
}

/// What a file dialog is asking for.
#[derive(Clone)]
pub(crate) enum Purpose {
    Open,
    /// A folder for the pattern browser.
    Folder,
    Save(Saving),
    Record,
    Screenshot {
        has_panels: bool,
    },
}

impl Purpose {
    /// Whether the path is to be read, and not written.
    pub fn reads(&self) -> bool {
        matches!(self, Self::Open | Self::Folder)
    }

    /// Adds the default extension to `path` if it needs one.
    pub(super) fn with_extension(&self, path: PathBuf) -> PathBuf {
        let is_png =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        match self {
            Self::Save(_) if path.extension().is_none() => path.with_extension("rle"),
            Self::Record if path.extension().is_none() => path.with_extension("gif"),
            Self::Screenshot { .. } if !is_png => path.with_added_extension("png"),
            _ => path,
        }
    }
}

#[derive(Clone)]
pub(crate) struct FileForm {
    pub purpose: Purpose,
    pub folder: PathBuf,
    /// A name in `folder`, or a whole path.
    pub name: String,
    /// An existing file about which the user has been warned. Accepting it again overwrites it.
    pub to_replace: Option<PathBuf>,
}

impl FileForm {
    /// Starts in the folder of the `current` file, if there is one.
    pub(super) fn new(purpose: Purpose, current: Option<&Path>) -> Self {
        let current = current.and_then(|path| std::path::absolute(path).ok());
        let current = current.as_deref();
        let own_name =
            current.filter(|path| Format::of_path(path).is_some()).and_then(Path::file_name);
        let name = match purpose {
            Purpose::Open | Purpose::Folder => "",
            Purpose::Save(_) => own_name.and_then(|name| name.to_str()).unwrap_or("pattern.rle"),
            Purpose::Record => "recording.gif",
            Purpose::Screenshot { .. } => "screenshot.png",
        };
        let beside = match purpose {
            // Pictures and recordings go in the working directory, not among the patterns.
            Purpose::Record | Purpose::Screenshot { .. } => None,
            // The parent of a file within an archive is no folder.
            _ => current.and_then(|path| path.ancestors().skip(1).find(|above| above.is_dir())),
        };
        let folder =
            beside.map(Path::to_owned).or(std::env::current_dir().ok()).unwrap_or_default();
        Self { purpose, folder, name: name.into(), to_replace: None }
    }

    pub fn typed_path(&self) -> PathBuf {
        let name = self.name.trim();
        match (name.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => self.folder.join(name),
        }
    }

    pub(super) fn enter(&mut self, folder: PathBuf) {
        self.folder = folder.canonicalize().unwrap_or(folder);
        self.name.clear();
    }

    /// Shows `path` in the form, so that accepting again confirms the overwrite.
    pub(super) fn ask_about_replacing(&mut self, path: PathBuf) {
        self.folder = path.parent().map(Path::to_owned).unwrap_or_default();
        self.name = path.file_name().unwrap_or_default().to_string_lossy().into();
        self.to_replace = Some(path);
    }
}
