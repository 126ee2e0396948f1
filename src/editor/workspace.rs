//! All that the window shows.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::clip::{Clip, PasteMode};
use super::command::Tool;
use super::dialog::Dialog;
use super::document::Document;
use super::editing::Shifted;
use super::outputs::Outputs;
use super::pointer::Pointer;
use super::recovery::Recovery;
use super::settings::WindowSettings;
use super::shelves::Shelf;
use crate::error::{Result, printable};
use crate::life::{Rect, Sample};
use crate::render::{Camera, Colouring, Look, Recorder};

/// How long a message that is no error stays.
const MESSAGE_TIME: Duration = Duration::from_secs(5);

/// What only the window itself can do.
pub(crate) enum Request {
    Close,
    FullScreen,
    Present(bool),
    SetClipboard(String),
    /// Reads the clipboard and hands it to [`Workspace::paste`], or opens it as the pattern.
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
    /// An error has no end, and stays until it is dismissed.
    pub until: Option<Instant>,
}

/// What waits for the pattern's bounding box.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aim {
    /// The first view of a pattern, which is not glided to.
    Opening,
    Fit,
    Select,
}

/// What was counted of a generation.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Headcount {
    pub generation: BigUint,
    pub population: BigUint,
    pub bbox: Option<Rect>,
}

pub(crate) struct Switches {
    pub look: Look,
    pub has_lines: bool,
    pub follows: bool,
    pub shows_patterns: bool,
    pub shows_graph: bool,
    /// Whether nothing but the cells is shown.
    pub is_presenting: bool,
}

pub(crate) struct Workspace {
    pub document: Document,
    pub camera: Camera,
    pub switches: Switches,
    /// What it began with, but for the window's size and the files.
    pub settings: WindowSettings,
    /// The one that the browser shows, and whether its search is to get the keyboard.
    pub shelf: Shelf,
    pub wants_to_search: bool,
    pub tool: Tool,
    /// The state that is drawn, if the rule has it.
    pub(super) pen: u8,
    pub paste_mode: PasteMode,
    pub pointer: Pointer,
    pub selection: Option<Rect>,
    pub(super) shifted: Option<Shifted>,
    /// What the next click will stamp.
    pub floating: Option<Clip>,
    pub aim: Option<Aim>,
    /// The generation on the screen.
    pub shown: Headcount,
    pub has_been_counted: bool,
    pub dialog: Option<Dialog>,
    pub message: Option<Message>,
    pub requests: Vec<Request>,
    pub(super) file: Option<PathBuf>,
    /// Whether `file` was saved from here or named by `-o`, so that Save need not ask for a name.
    pub owns_file: bool,
    pub outputs: Outputs,
    /// Whether the user has been asked what to save, and has then let the window close.
    pub was_asked_on_closing: bool,
    pub recovery: Recovery,
    pub recorder: Option<Recorder>,
    /// While the demonstration is shown: the look that it was given.
    pub(super) demonstration: Option<Look>,
    pub fill_density: f64,
}

impl Workspace {
    pub fn new(document: Document, settings: WindowSettings) -> Self {
        Self {
            camera: Camera::new(document.universe().rect()),
            shown: Headcount { generation: document.stamp().generation, ..Headcount::default() },
            document,
            switches: Switches {
                look: settings.look(),
                has_lines: settings.grid_lines,
                follows: false,
                shows_patterns: settings.patterns,
                shows_graph: settings.graph,
                is_presenting: false,
            },
            settings,
            shelf: Shelf::default(),
            wants_to_search: false,
            tool: Tool::Draw,
            pen: 1,
            paste_mode: PasteMode::Or,
            shifted: None,
            pointer: Pointer::default(),
            selection: None,
            floating: None,
            aim: Some(Aim::Opening),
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

    pub fn current_settings(&self) -> WindowSettings {
        let mut settings = self.settings.clone().with_look(self.switches.look);
        let Switches { has_lines, shows_patterns, shows_graph, .. } = self.switches;
        (settings.grid_lines, settings.patterns, settings.graph) =
            (has_lines, shows_patterns, shows_graph);
        // JSON holds no path that is not text.
        settings.folder.take_if(|folder| folder.to_str().is_none());
        settings
    }

    pub fn set_file(&mut self, file: Option<PathBuf>, owns_it: bool) {
        if let Some(file) = file.as_ref().filter(|file| file.exists()) {
            self.settings.note_recent(file);
        }
        (self.file, self.owns_file) = (file, owns_it);
    }

    /// Shows the pattern off, from edge to edge, until another takes its place.
    pub fn demonstrate(&mut self, hint: &str) {
        let look = Look { colouring: Colouring::Activity, has_glow: true, ..self.switches.look };
        (self.switches.look, self.switches.shows_graph, self.demonstration) =
            (look, false, Some(look));
        // A first drag is to explore.
        self.tool = Tool::Move;
        self.message =
            Some(Message { text: hint.into(), until: Some(Instant::now() + 6 * MESSAGE_TIME) });
    }

    pub(super) fn end_demonstration(&mut self) {
        let Some(given) = self.demonstration.take() else { return };
        let (look, own) = (&mut self.switches.look, self.settings.look());
        if (look.colouring, look.has_glow) == (given.colouring, given.has_glow) {
            (look.colouring, look.has_glow) = (own.colouring, own.has_glow);
        }
        self.switches.shows_graph |= self.settings.graph;
        self.tool = Tool::Draw;
        self.document.player.set_speed(Default::default());
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.message =
            Some(Message { text: text.into(), until: Some(Instant::now() + MESSAGE_TIME) });
    }

    /// Shows a message that stays.
    pub fn complain(&mut self, text: impl ToString) {
        self.message = Some(Message { text: text.to_string(), until: None });
    }

    pub fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = action(self) {
            self.complain(error);
        }
    }

    /// That of the file, or else of the pattern.
    pub fn name(&self) -> String {
        let file = self.file.as_ref().and_then(|path| path.file_name());
        let name = file.map(|name| name.to_string_lossy().into_owned());
        let name = name.or(self.document.player.run.simulation.setup().subject());
        format!("{:.60}", printable(&name.unwrap_or("Untitled".into())))
    }

    pub fn title(&self) -> String {
        let name = self.name();
        let edited = if self.document.has_unsaved_edits() { "*" } else { "" };
        format!(
            "{edited}{name} - gen {} - pop {} - lifewarp",
            self.shown.generation, self.shown.population
        )
    }

    pub fn pen(&self) -> u8 {
        if u16::from(self.pen) < self.document.rule().states() { self.pen } else { 1 }
    }

    pub fn needs_bbox(&self) -> bool {
        self.switches.follows || self.aim.is_some()
    }

    /// Takes the count of a generation that has just been drawn. `has_bbox` is whether it was in full.
    pub fn counted(&mut self, count: Headcount, has_bbox: bool) {
        let bbox = count.bbox;
        // The graph ends where its numbers do.
        if let (Ok(generation), Ok(population)) =
            ((&count.generation).try_into(), (&count.population).try_into())
        {
            self.document.note([Sample { generation, population }]);
        }
        (self.shown, self.has_been_counted) = (count, true);
        let grid = self.document.universe().grid_rect();
        let anything = bbox.or(grid).unwrap_or(Rect::new(-12, -6, 24, 12));
        match self.aim.take_if(|_| has_bbox) {
            Some(Aim::Opening) if self.demonstration.is_some() && grid.is_some() => {
                self.camera.cover()
            }
            Some(Aim::Opening) => {
                // A grid is shown whole unless the pattern would be lost in it.
                let roomy = anything.grown(anything.width.max(anything.height).min(80) / 2 + 4);
                let is_lost_in = |grid: &Rect| {
                    grid.width.max(grid.height) > 512.max(4 * roomy.width.max(roomy.height))
                };
                self.camera.fit(grid.filter(|grid| !is_lost_in(grid)).unwrap_or(roomy));
                self.camera.arrive();
            }
            Some(Aim::Fit) => {
                self.camera.fit(anything);
                let is_cut =
                    bbox.map_or(self.shown.population.bits() > 0, |bbox| bbox.checked().is_err());
                if is_cut {
                    self.say("The pattern reaches beyond ±2^60, where the view ends");
                }
            }
            Some(Aim::Select) => self.selection = bbox,
            None => {
                if let Some(bbox) = bbox
                    && self.switches.follows
                {
                    self.camera.follow(bbox);
                }
            }
        }
    }

    /// Keeps up with a change of grid, which undo can make too.
    pub fn follow_the_grid(&mut self) {
        if self.camera.bounds != self.document.universe().rect() {
            self.camera.bounds = self.document.universe().rect();
            (self.selection, self.aim) = (None, Some(Aim::Opening));
        }
    }

    /// Zooms about the pointer if it is over the cells, and otherwise about the middle.
    pub fn zoom(&mut self, factor: f64) {
        self.camera.zoom(factor, self.pointer.over_canvas.unwrap_or(self.camera.middle()));
    }
}
