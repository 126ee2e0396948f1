//! The state of an editor: its document, canvas, settings and message.

use std::path::PathBuf;
use std::time::Duration;

use num_bigint::BigUint;

use super::canvas::Canvas;
use super::clip::PasteMode;
use super::command::{Command, Tool};
use super::dialog::Dialog;
use super::document::{Document, Version};
use super::editing::Shifted;
use super::forecast::Forecaster;
use super::identify::Identification;
use super::outputs::Outputs;
use super::probabilities::PendingProbability;
use super::recovery::Recovery;
use super::rule_form::RulePreview;
use super::script::LifeViewerScriptRunner;
use super::settings::WindowSettings;
use crate::error::{Error, Result, printable};
use crate::generation::Generation;
use crate::life::{Rect, Sample};
use crate::platform::clock::Instant;
use crate::render::{Colouring, Recorder, Style};

/// How long a message is shown, unless it is an error.
const MESSAGE_TIME: Duration = Duration::from_secs(5);

/// Something that the editor needs its front end to do.
pub(crate) enum Request {
    Close,
    FullScreen,
    Present(bool),
    SetClipboard(String),
    /// Read the clipboard, and send its text back to be opened, or else to be placed.
    GetClipboard {
        opens: bool,
    },
    /// Show this dialog, in place of any other.
    ShowDialog(Dialog),
    CloseDialog,
    /// An answer could not be carried out, for this reason. Its dialog should stay open.
    DialogProblem(String),
    RulePreview(RulePreview),
    /// Give the keyboard to the pattern browser's search box.
    FocusSearch,
    /// Turn the pattern browser to the folder in the settings.
    ShowFolder,
    /// Send the pixels of the canvas, or of the whole window, once the picture is complete.
    Screenshot {
        path: PathBuf,
        has_panels: bool,
    },
    /// Add each picture of the canvas to this recorder.
    StartRecording(Box<Recorder>),
    /// Hand the recorder back.
    StopRecording,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Message {
    pub text: String,
    /// When the message disappears. An error has `None`, and stays until it is dismissed.
    pub until: Option<Instant>,
}

/// An action that waits until the pattern's bounding box has been found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BboxAction {
    /// Jump to the first view of a new pattern.
    Opening,
    Fit,
}

/// A fit that left escaped spaceships out of view.
pub(super) struct CroppedFit {
    /// The value of `Camera::moves` just after the fit.
    pub camera_moves: u64,
    pub generation: Generation,
    pub time: Instant,
}

/// Commands that wait for a replay of the history to end.
pub(super) struct Postponed {
    pub commands: Vec<Command>,
    /// The cells and the selection for which the commands were meant.
    pub version: Version,
    pub selection: Option<Rect>,
}

/// The generation on the screen, and its counts.
#[derive(Clone, PartialEq)]
pub(crate) struct Stats {
    pub generation: Generation,
    pub population: BigUint,
    pub bbox: Option<Rect>,
}

pub(crate) struct Workspace {
    pub document: Document,
    pub canvas: Canvas,
    pub style: Style,
    pub shows_graph: bool,
    /// The stored settings. Their style and graph stay as they were at launch, because the
    /// demonstration overrides `style` and `shows_graph`, and must be able to restore them.
    pub settings: WindowSettings,
    /// Whether the sliders for synchrony and noise are shown.
    pub shows_probabilities: bool,
    pub(super) pending_probability: PendingProbability,
    pub paste_mode: PasteMode,
    pub(super) shifted: Option<Shifted>,
    pub(super) postponed: Option<Postponed>,
    pub(super) forecaster: Forecaster,
    /// `Some` while the identify panel is open.
    pub(super) identification: Option<Identification>,
    pub bbox_action: Option<BboxAction>,
    /// Whether fitting and following take in the spaceships that have escaped.
    pub(super) fits_all: bool,
    pub(super) cropped_fit: Option<CroppedFit>,
    pub script_runner: LifeViewerScriptRunner,
    /// The generation on the screen, which may lag behind the document's.
    pub shown: Stats,
    pub has_been_counted: bool,
    /// A dialog that the current input has opened, and that the front end is yet to be told of.
    pub dialog: Option<Dialog>,
    pub message: Option<Message>,
    pub requests: Vec<Request>,
    pub(super) file: Option<PathBuf>,
    /// Whether `file` was saved by this window or named by `-o`, so that Save need not ask for a
    /// name.
    pub owns_file: bool,
    pub outputs: Outputs,
    /// Whether the user was asked what to save, and then let the window close.
    pub was_asked_on_closing: bool,
    pub recovery: Recovery,
    pub(super) is_recording: bool,
    /// Whether the front end has been asked to close.
    pub(super) is_closing: bool,
    /// When a save last failed, and why.
    pub(super) failed_save: Option<(Instant, String)>,
    /// Why a file could not be written, if that happened too late to be shown as a message.
    pub failure_on_closing: Option<Error>,
    /// The style that the demonstration set, while it is being shown.
    pub(super) demonstration: Option<Style>,
    pub fill_density: f64,
}

impl Workspace {
    pub fn new(document: Document, settings: WindowSettings) -> Self {
        Self {
            canvas: Canvas::new(document.universe().rect()),
            shown: Stats {
                generation: document.player.generation(),
                population: BigUint::ZERO,
                bbox: None,
            },
            script_runner: LifeViewerScriptRunner::new(&document),
            fits_all: false,
            cropped_fit: None,
            shows_probabilities: document.rule().is_random(),
            pending_probability: PendingProbability::default(),
            document,
            style: settings.style(),
            shows_graph: settings.graph,
            settings,
            paste_mode: PasteMode::Or,
            shifted: None,
            postponed: None,
            forecaster: Forecaster::default(),
            identification: None,
            bbox_action: Some(BboxAction::Opening),
            has_been_counted: false,
            dialog: None,
            message: None,
            requests: Vec::new(),
            file: None,
            owns_file: false,
            outputs: Outputs::default(),
            was_asked_on_closing: false,
            recovery: Recovery::default(),
            is_recording: false,
            is_closing: false,
            failed_save: None,
            failure_on_closing: None,
            demonstration: None,
            fill_density: 0.35,
        }
    }

    /// The settings to store for the next launch.
    pub fn current_settings(&self) -> WindowSettings {
        let mut settings = self.settings.clone().with_style(self.style);
        settings.graph = self.shows_graph;
        // JSON cannot hold a path that is not valid Unicode.
        settings.folder.take_if(|folder| folder.to_str().is_none());
        settings
    }

    pub fn set_file(&mut self, file: Option<PathBuf>, owns_it: bool) {
        if let Some(file) =
            file.as_ref().filter(|file| file.exists() || crate::format::is_in_archive(file))
        {
            self.settings.note_recent(file);
        }
        (self.file, self.owns_file) = (file, owns_it);
    }

    /// Sets up the view for the demonstration, which lasts until another pattern is opened.
    pub fn demonstrate(&mut self, hint: &str) {
        let style = Style { colouring: Colouring::Activity, has_glow: true, ..self.style };
        (self.style, self.shows_graph, self.demonstration) = (style, false, Some(style));
        // A newcomer's first drag should pan, not draw.
        self.canvas.tool = Tool::Move;
        self.message =
            Some(Message { text: hint.into(), until: Some(Instant::now() + 6 * MESSAGE_TIME) });
    }

    /// Undoes the demonstration's settings, except any style that the user has since chosen.
    pub(super) fn end_demonstration(&mut self) {
        let Some(given) = self.demonstration.take() else { return };
        let (style, own) = (&mut self.style, self.settings.style());
        if (style.colouring, style.has_glow) == (given.colouring, given.has_glow) {
            (style.colouring, style.has_glow) = (own.colouring, own.has_glow);
        }
        self.shows_graph |= self.settings.graph;
        self.canvas.tool = Tool::Draw;
        self.document.player.set_speed(Default::default());
    }

    /// Shows a message for a few seconds.
    pub fn show_message(&mut self, text: impl Into<String>) {
        self.message =
            Some(Message { text: text.into(), until: Some(Instant::now() + MESSAGE_TIME) });
    }

    /// Shows a message until it is dismissed.
    pub fn show_error(&mut self, text: impl ToString) {
        self.message = Some(Message { text: text.to_string(), until: None });
    }

    /// Runs `action`, and shows its error if it fails.
    pub fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = action(self) {
            self.show_error(error);
        }
    }

    /// The file's name, or else the pattern's.
    pub fn name(&self) -> String {
        let file = self.file.as_ref().and_then(|path| path.file_name());
        let name = file.map(|name| name.to_string_lossy().into_owned());
        let name = name.or(self.document.player.run.simulation.start().subject());
        format!("{:.60}", printable(&name.unwrap_or("Untitled".into())))
    }

    pub fn title(&self) -> String {
        let name = self.name();
        let edited = if self.document.has_unsaved_edits() { "*" } else { "" };
        let Stats { generation, population, .. } = &self.shown;
        format!("{edited}{name} - gen {generation} - pop {population} - lifewarp")
    }

    pub fn needs_bbox(&self) -> bool {
        self.canvas.follows || self.bbox_action.is_some()
    }

    /// Records the counts of the generation just drawn, and runs any action that was waiting for
    /// its bounding box. `has_bbox` says whether the bounding box was computed.
    pub fn counted(&mut self, count: Stats, has_bbox: bool) {
        // The graph leaves out counts that are too large for a sample.
        if let Some(generation) = count.generation.to_u64()
            && let Ok(population) = (&count.population).try_into()
        {
            self.document.note([Sample { generation, population }]);
        }
        (self.shown, self.has_been_counted) = (count, true);
        let action = self.bbox_action.take_if(|_| has_bbox);
        self.point_camera(action);
    }

    /// The style in which the cells are drawn: the user's, with any changes by the pattern's script.
    pub fn shown_style(&self) -> Style {
        self.script_runner.style(self.style)
    }

    /// Makes the canvas suit the grid and the rule, which an edit or an undo may have changed.
    pub(super) fn sync_canvas(&mut self) {
        let (canvas, bounds) = (&mut self.canvas, self.document.universe().rect());
        if canvas.camera.bounds != bounds {
            (canvas.camera.bounds, canvas.selection) = (bounds, None);
            self.bbox_action = Some(BboxAction::Opening);
        }
        if u16::from(canvas.pen) >= self.document.rule().states() {
            canvas.pen = 1;
        }
        // Which parts of the floating pattern are spaceships depends on the rule.
        let rule = self.document.rule();
        if let Some(held) = canvas.floating.as_mut().filter(|held| held.grid_rule != rule) {
            *held = held.replaced_by(held.clip.clone(), Default::default(), rule).into();
        }
    }
}
