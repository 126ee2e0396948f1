//! The state of each dialog. The window's panels draw them.

use std::path::{Path, PathBuf};

use super::document::{Document, Version};
use super::identify::IdentifyTask;
use super::loading::{Origin, Replacement};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::format::rules::{Finder, RuleSpec};
use crate::generation::Generation;
use crate::life::rule::{B0Mode, split_suffix};
use crate::life::{Point, Rect, Rule, Size, Topology, Universe};
use crate::numbers::parse_big_count;

pub(crate) enum Dialog {
    File(FileForm),
    Rule(RuleForm),
    GoTo(GoToForm),
    Fill,
    Identify(Box<IdentifyTask>),
    Save(SaveForm),
    /// Offers a grid size for a pattern that cannot open without one.
    NeedsSize {
        origin: Origin,
        why: String,
        size: String,
    },
    DoesNotFit(DoesNotFitForm),
    Notes,
    Help,
}

/// Whether a dialog stays open after this frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DialogOutcome {
    Stay,
    Close,
}

pub(crate) struct RuleForm {
    pub rule: String,
    pub topology: Topology,
    pub size: String,
    /// Whether to cut off cells that do not fit the new grid.
    pub crops: bool,
    pub b0: B0Mode,
    /// The last rule looked up. The form is drawn on every frame, and a large table takes a second
    /// to read.
    looked_up: Option<TypedRule>,
}

struct TypedRule {
    text: String,
    found: std::result::Result<RuleSpec, String>,
}

impl TypedRule {
    fn new(text: &str, own: Rule) -> Self {
        // The current rule's table may have come from the pattern file, where no search would find
        // it.
        let found = match split_suffix(text) {
            (name, grid) if name == own.to_string() => grid
                .map(str::parse)
                .transpose()
                .map(|universe| RuleSpec { rule: Some(own), universe }),
            _ => Finder::default().spec(text),
        };
        Self { text: text.into(), found: found.map_err(|error| error.to_string()) }
    }
}

impl RuleForm {
    pub const USUAL_SIZE: &str = "512x512";

    pub fn new(document: &Document) -> Self {
        let usual = if document.universe().channel.is_some() { "" } else { Self::USUAL_SIZE };
        let size = document.universe().size().map_or(usual.into(), |size| size.to_string());
        Self {
            rule: document.rule().to_string(),
            topology: document.universe().topology(),
            size,
            crops: false,
            b0: document.b0(),
            looked_up: None,
        }
    }

    /// The rule and the grid that the form describes. A grid in the rule's suffix overrides the
    /// other fields.
    pub fn choice(&mut self, document: &Document) -> Result<(Rule, Universe)> {
        self.looked_up.take_if(|lookup| lookup.text != self.rule);
        let lookup =
            self.looked_up.get_or_insert_with(|| TypedRule::new(&self.rule, document.rule()));
        let spec = lookup.found.clone().map_err(Error::input)?;
        let universe = match (spec.universe, self.topology, document.universe()) {
            (Some(named), ..) => named,
            (_, Topology::Infinite, _) => Universe::INFINITE,
            // Keep any shift or twist of the edges, which the form cannot show.
            (_, topology, old @ Universe { finite: Some(grid), .. })
                if topology == old.topology() =>
            {
                Universe::joined(self.size.parse()?, grid.edges)?
            }
            (_, topology, old) if topology == old.topology() && self.size.trim().is_empty() => old,
            (_, topology, _) => Universe::new(topology, self.size.parse()?)?,
        };
        Ok((spec.rule.unwrap_or(document.rule()).with_b0(self.b0, universe), universe))
    }
}

#[derive(Default)]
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
    pub versions: Vec<Version>,
    pub saving: Saving,
}

/// What a file dialog is asking for.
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
            _ => current.and_then(Path::parent).map(Path::to_owned),
        };
        let folder = beside.or(std::env::current_dir().ok()).unwrap_or_default();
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
