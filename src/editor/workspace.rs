//! The state of a window: its document, camera, tool, selection, dialog and message.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::generation::Generation;
use num_bigint::BigUint;

use super::browser::BrowserTab;
use super::clip::{Clip, PasteMode};
use super::command::Tool;
use super::dialog::Dialog;
use super::document::Document;
use super::editing::Shifted;
use super::outputs::Outputs;
use super::pointer::Pointer;
use super::recovery::Recovery;
use super::settings::WindowSettings;
use crate::error::{Result, printable};
use crate::life::{Rect, Sample};
use crate::render::{Camera, Colouring, Recorder, Style};

/// How long a message is shown, unless it is an error.
const MESSAGE_TIME: Duration = Duration::from_secs(5);

/// Something that the editor needs the window system to do.
pub(crate) enum Request {
    Close,
    FullScreen,
    Present(bool),
    SetClipboard(String),
    /// Reads the clipboard, and either opens it as the pattern or passes it to
    /// [`Workspace::paste`].
    GetClipboard {
        opens: bool,
    },
    Screenshot {
        path: PathBuf,
        has_panels: bool,
    },
}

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
    Select,
}

/// The generation on the screen, and its counts.
#[derive(Clone, PartialEq)]
pub(crate) struct Stats {
    pub generation: Generation,
    pub population: BigUint,
    pub bbox: Option<Rect>,
}

/// The display options, besides those that are toggled in [`Workspace::settings`].
pub(crate) struct ViewOptions {
    pub style: Style,
    pub follows: bool,
    pub shows_graph: bool,
    /// Whether presentation mode is on, which hides everything but the cells.
    pub is_presenting: bool,
}

pub(crate) struct Workspace {
    pub document: Document,
    pub camera: Camera,
    pub view: ViewOptions,
    /// The stored settings. Their style and graph stay as they were at launch, because the
    /// demonstration overrides those in `view`, and must be able to restore them.
    pub settings: WindowSettings,
    /// The tab that the pattern browser shows.
    pub tab: BrowserTab,
    /// Whether the browser's search box should take the focus.
    pub wants_to_search: bool,
    pub tool: Tool,
    /// The state to draw. Read it through [`Self::pen`], because the current rule may lack it.
    pub(super) pen: u8,
    pub paste_mode: PasteMode,
    pub pointer: Pointer,
    pub selection: Option<Rect>,
    pub(super) shifted: Option<Shifted>,
    /// The pattern that follows the pointer, and that the next click will paste.
    pub floating: Option<Clip>,
    pub bbox_action: Option<BboxAction>,
    /// The generation on the screen, which may lag behind the document's.
    pub shown: Stats,
    pub has_been_counted: bool,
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
    pub recorder: Option<Recorder>,
    /// The style that the demonstration set, while it is being shown.
    pub(super) demonstration: Option<Style>,
    pub fill_density: f64,
}

impl Workspace {
    pub fn new(document: Document, settings: WindowSettings) -> Self {
        Self {
            camera: Camera::new(document.universe().rect()),
            shown: Stats {
                generation: document.player.generation(),
                population: BigUint::ZERO,
                bbox: None,
            },
            document,
            view: ViewOptions {
                style: settings.style(),
                follows: false,
                shows_graph: settings.graph,
                is_presenting: false,
            },
            settings,
            tab: BrowserTab::default(),
            wants_to_search: false,
            tool: Tool::Draw,
            pen: 1,
            paste_mode: PasteMode::Or,
            shifted: None,
            pointer: Pointer::default(),
            selection: None,
            floating: None,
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
            recorder: None,
            demonstration: None,
            fill_density: 0.35,
        }
    }

    /// The settings to store for the next launch.
    pub fn current_settings(&self) -> WindowSettings {
        let mut settings = self.settings.clone().with_style(self.view.style);
        settings.graph = self.view.shows_graph;
        // JSON cannot hold a path that is not valid Unicode.
        settings.folder.take_if(|folder| folder.to_str().is_none());
        settings
    }

    pub fn set_file(&mut self, file: Option<PathBuf>, owns_it: bool) {
        if let Some(file) = file.as_ref().filter(|file| file.exists()) {
            self.settings.note_recent(file);
        }
        (self.file, self.owns_file) = (file, owns_it);
    }

    /// Sets up the view for the demonstration, which lasts until another pattern is opened.
    pub fn demonstrate(&mut self, hint: &str) {
        let style = Style { colouring: Colouring::Activity, has_glow: true, ..self.view.style };
        (self.view.style, self.view.shows_graph, self.demonstration) = (style, false, Some(style));
        // A newcomer's first drag should pan, not draw.
        self.tool = Tool::Move;
        self.message =
            Some(Message { text: hint.into(), until: Some(Instant::now() + 6 * MESSAGE_TIME) });
    }

    /// Undoes the demonstration's settings, except any style that the user has since chosen.
    pub(super) fn end_demonstration(&mut self) {
        let Some(given) = self.demonstration.take() else { return };
        let (style, own) = (&mut self.view.style, self.settings.style());
        if (style.colouring, style.has_glow) == (given.colouring, given.has_glow) {
            (style.colouring, style.has_glow) = (own.colouring, own.has_glow);
        }
        self.view.shows_graph |= self.settings.graph;
        self.tool = Tool::Draw;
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

    pub fn pen(&self) -> u8 {
        if u16::from(self.pen) < self.document.rule().states() { self.pen } else { 1 }
    }

    pub fn needs_bbox(&self) -> bool {
        self.view.follows || self.bbox_action.is_some()
    }

    /// Records the counts of the generation just drawn, and runs any action that was waiting for
    /// its bounding box. `has_bbox` says whether the bounding box was computed.
    pub fn counted(&mut self, count: Stats, has_bbox: bool) {
        let bbox = count.bbox;
        // The graph leaves out counts that are too large for a sample.
        if let Some(generation) = count.generation.to_u64()
            && let Ok(population) = (&count.population).try_into()
        {
            self.document.note([Sample { generation, population }]);
        }
        (self.shown, self.has_been_counted) = (count, true);
        let grid = self.document.universe().grid_rect();
        let anything = bbox.or(grid).unwrap_or(Rect::new(-12, -6, 24, 12));
        match self.bbox_action.take_if(|_| has_bbox) {
            Some(BboxAction::Opening) if self.demonstration.is_some() && grid.is_some() => {
                self.camera.cover()
            }
            Some(BboxAction::Opening) => {
                // Show a finite grid whole, unless the pattern would be tiny in it.
                let roomy = anything.grown(anything.width.max(anything.height).min(80) / 2 + 4);
                let is_lost_in = |grid: &Rect| {
                    grid.width.max(grid.height) > 512.max(4 * roomy.width.max(roomy.height))
                };
                self.camera.fit(grid.filter(|grid| !is_lost_in(grid)).unwrap_or(roomy));
                self.camera.arrive();
            }
            Some(BboxAction::Fit) => {
                self.camera.fit(anything);
                let is_cut =
                    bbox.map_or(self.shown.population.bits() > 0, |bbox| bbox.checked().is_err());
                if is_cut {
                    self.show_message("The pattern reaches beyond ±2^60, where the view ends");
                }
            }
            Some(BboxAction::Select) => self.selection = bbox,
            None if self.view.follows && bbox.is_some() => self.camera.follow(anything),
            None => {}
        }
    }

    /// Resets the camera and the selection if the grid has changed, by an edit or by an undo.
    pub fn sync_camera_to_grid(&mut self) {
        if self.camera.bounds != self.document.universe().rect() {
            self.camera.bounds = self.document.universe().rect();
            (self.selection, self.bbox_action) = (None, Some(BboxAction::Opening));
        }
    }

    /// Zooms about the pointer if it is over the cells, and otherwise about the middle.
    pub fn zoom(&mut self, factor: f64) {
        self.camera.zoom(factor, self.pointer.over_canvas.unwrap_or(self.camera.middle()));
    }
}
