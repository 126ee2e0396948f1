//! All that the window shows, and what each command does to it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::command::{Command, Tool};
use super::document::Document;
use super::editing::Clip;
use super::files::Replacement;
use super::panels::{Dialog, FileDialog, FillForm, GoToForm, Purpose, RuleForm};
use super::pointer::Pointer;
use crate::error::{Error, Result};
use crate::format::{self, Format, Overridden};
use crate::life::{Census, Pattern, Rect};
use crate::life::{Sample, Series};
use crate::render::{Camera, Theme};
use crate::run::Player;

/// How long a message that is no error stays.
const MESSAGE_TIME: Duration = Duration::from_secs(5);

/// What only the window itself can do.
pub(super) enum Request {
    Close,
    FullScreen,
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

pub(super) struct Message {
    pub text: String,
    /// An error has no end, and stays until it is dismissed.
    pub until: Option<Instant>,
}

/// What waits for the pattern's bounding box.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aim {
    /// The first view of a pattern, which is not glided to.
    Opening,
    Fit,
    Select,
}

pub(super) struct Switches {
    pub theme: Theme,
    pub has_lines: bool,
    pub has_trails: bool,
    pub follows: bool,
    pub shows_patterns: bool,
    pub shows_graph: bool,
}

pub(super) struct Workspace {
    pub document: Document,
    pub camera: Camera,
    pub switches: Switches,
    pub tool: Tool,
    pub pointer: Pointer,
    pub selection: Option<Rect>,
    /// What the next click will stamp.
    pub floating: Option<Clip>,
    pub aim: Option<Aim>,
    /// The generation on the screen.
    pub shown: Sample,
    pub series: Series,
    pub dialog: Option<Dialog>,
    pub message: Option<Message>,
    pub requests: Vec<Request>,
    pub file: Option<PathBuf>,
    /// Whether `file` was saved from here, so that Save need not ask again.
    pub owns_file: bool,
    /// Whether `-o` will keep the cells when the window closes.
    pub is_saved_on_exit: bool,
    pub fill_density: f64,
}

impl Workspace {
    pub fn new(document: Document, theme: Theme) -> Self {
        Self {
            camera: Camera::new(document.universe().rect()),
            shown: Sample { generation: document.stamp().generation, population: 0 },
            document,
            switches: Switches {
                theme,
                has_lines: true,
                has_trails: false,
                follows: false,
                shows_patterns: false,
                shows_graph: true,
            },
            tool: Tool::Draw,
            pointer: Pointer::default(),
            selection: None,
            floating: None,
            aim: Some(Aim::Opening),
            series: Series::default(),
            dialog: None,
            message: None,
            requests: Vec::new(),
            file: None,
            owns_file: false,
            is_saved_on_exit: false,
            fill_density: 0.35,
        }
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

    pub fn title(&self) -> String {
        let file = self
            .file
            .as_ref()
            .and_then(|path| path.file_name())
            .map(|name| crate::error::printable(&name.to_string_lossy()));
        let name = file
            .or(self.document.player.run.simulation.setup().subject())
            .unwrap_or("Untitled".into());
        let edited = if self.document.has_unsaved_edits() { "*" } else { "" };
        format!(
            "{edited}{name:.60} - gen {} - pop {} - lifewarp",
            self.shown.generation, self.shown.population
        )
    }

    pub fn needs_bbox(&self) -> bool {
        self.switches.follows || self.aim.is_some()
    }

    /// Takes the count of a generation that has just been drawn. `has_bbox` is whether it was in full.
    pub fn counted(
        &mut self,
        generation: u64,
        Census { population, bbox, .. }: Census,
        has_bbox: bool,
    ) {
        self.shown = Sample { generation, population };
        self.series.push(self.shown);
        let grid = self.document.universe().grid_rect();
        let anything = bbox.or(grid).unwrap_or(Rect::new(-12, -6, 24, 12));
        match self.aim.take_if(|_| has_bbox) {
            Some(Aim::Opening) => {
                // A grid is shown whole unless the pattern would be lost in it.
                let roomy = anything.grown(anything.width.max(anything.height).min(80) / 2 + 4);
                let is_lost_in = |grid: &Rect| {
                    grid.width.max(grid.height) > 512.max(4 * roomy.width.max(roomy.height))
                };
                self.camera.fit(grid.filter(|grid| !is_lost_in(grid)).unwrap_or(roomy));
                self.camera.arrive();
            }
            Some(Aim::Fit) => self.camera.fit(anything),
            Some(Aim::Select) => self.selection = bbox,
            None => bbox
                .into_iter()
                .filter(|_| self.switches.follows)
                .for_each(|bbox| self.camera.follow(bbox)),
        }
    }

    /// Keeps up with a change of grid, which undo can make too.
    pub fn follow_the_grid(&mut self) {
        if self.camera.bounds != self.document.universe().rect() {
            self.camera.bounds = self.document.universe().rect();
            (self.selection, self.aim) = (None, Some(Aim::Opening));
        }
    }

    /// Whether a command is switched on, if it is a switch.
    pub fn is_on(&self, command: Command) -> Option<bool> {
        Some(match command {
            Command::Use(tool) => self.tool == tool,
            Command::Follow => self.switches.follows,
            Command::Lines => self.switches.has_lines,
            Command::Trails => self.switches.has_trails,
            Command::Theme => self.switches.theme == Theme::Light,
            Command::Patterns => self.switches.shows_patterns,
            Command::Graph => self.switches.shows_graph,
            _ => return None,
        })
    }

    pub fn can(&self, command: Command) -> bool {
        match command {
            Command::Undo => self.document.can_undo(),
            Command::Redo => self.document.can_redo(),
            Command::Cut | Command::Copy => self.selection.is_some(),
            Command::Turn(_) => self.selection.is_some() || self.floating.is_some(),
            Command::StepBack | Command::Reset => self.document.can_go_back(),
            Command::FitGrid => self.document.universe().size().is_some(),
            _ => true,
        }
    }

    pub fn perform(&mut self, command: Command) {
        self.message = None;
        self.attempt(|workspace| workspace.try_perform(command));
    }

    fn try_perform(&mut self, command: Command) -> Result<()> {
        let (document, switches) = (&mut self.document, &mut self.switches);
        match command {
            Command::New => self.replace(Replacement::Empty)?,
            Command::Open => {
                self.dialog =
                    Some(Dialog::File(FileDialog::new(Purpose::Open, self.file.as_deref())))
            }
            Command::OpenClipboard => self.requests.push(Request::GetClipboard { opens: true }),
            Command::Save => self.save(None)?,
            Command::SaveAs => self.ask_where_to_save(None),
            Command::Screenshot => {
                self.dialog = Some(Dialog::File(FileDialog::new(
                    Purpose::Screenshot { has_panels: false },
                    self.file.as_deref(),
                )))
            }
            Command::Quit => self.replace(Replacement::Nothing)?,

            Command::Undo => document.undo()?,
            Command::Redo => document.redo()?,
            Command::Cut | Command::Copy => self.copy(command == Command::Cut)?,
            Command::Paste => self.requests.push(Request::GetClipboard { opens: false }),
            Command::SelectAll => self.aim = Some(Aim::Select),
            Command::Cancel if self.floating.is_some() => self.floating = None,
            Command::Cancel if self.selection.is_some() => self.selection = None,
            Command::Cancel => document.stop(),
            Command::Clear => document.clear(self.selection)?,
            Command::RandomFill => self.dialog = Some(Dialog::Fill(FillForm)),
            Command::Turn(turn) => match (&mut self.floating, self.selection) {
                (Some(clip), _) => *clip = clip.turned(turn),
                (None, Some(selection)) => self.selection = Some(document.turn(selection, turn)?),
                (None, None) => self.say("Select some cells first, or paste some"),
            },
            Command::Use(tool) => (self.tool, self.floating) = (tool, None),

            Command::Toggle => document.toggle(),
            Command::Step => document.step(1)?,
            Command::BigStep => document.step(Player::BIG_STEP)?,
            Command::StepBack => document.step_back()?,
            Command::Reset => document.reset()?,
            Command::GoTo => self.dialog = Some(Dialog::GoTo(GoToForm::default())),
            Command::Faster => document.player.set_speed(document.player.speed().faster()),
            Command::Slower => document.player.set_speed(document.player.speed().slower()),
            Command::RuleAndGrid => self.dialog = Some(Dialog::Rule(RuleForm::new(document))),

            Command::ZoomIn => self.zoom(2.0),
            Command::ZoomOut => self.zoom(0.5),
            Command::Pan(across, down) => {
                switches.follows = false;
                self.camera.pan(
                    [across, down].map(|way| f64::from(way) * 80.0 * self.camera.pixels_per_point),
                );
            }
            Command::Fit => self.aim = Some(Aim::Fit),
            Command::FitGrid => {
                document.universe().size().into_iter().for_each(|size| self.camera.fit(size.rect()))
            }
            Command::Follow => switches.follows ^= true,
            Command::Lines => switches.has_lines ^= true,
            Command::Trails => switches.has_trails ^= true,
            Command::Theme => {
                switches.theme =
                    if switches.theme == Theme::Dark { Theme::Light } else { Theme::Dark }
            }
            Command::Patterns => switches.shows_patterns ^= true,
            Command::Graph => switches.shows_graph ^= true,
            Command::FullScreen => self.requests.push(Request::FullScreen),
            Command::Help => self.dialog = Some(Dialog::Help),
        }
        Ok(())
    }

    /// Zooms about the pointer if it is over the cells, and otherwise about the middle.
    pub fn zoom(&mut self, factor: f64) {
        self.camera.zoom(factor, self.pointer.over_canvas.unwrap_or(self.camera.middle()));
    }

    fn copy(&mut self, cuts: bool) -> Result<()> {
        let selection = self.selection.ok_or_else(|| {
            Error::input("select some cells first: drag with Shift, or press Ctrl+A")
        })?;
        let Clip { cells, frame } = self.document.lift(selection)?;
        let pattern = Pattern {
            cells,
            width: frame.width,
            height: frame.height,
            rule: Some(self.document.rule()),
            ..Pattern::default()
        };
        self.requests.push(Request::SetClipboard(pattern.to_text(Format::Rle)?));
        self.say(format!("Copied {}x{} cells as RLE", frame.width, frame.height));
        if cuts { self.document.clear(Some(selection)) } else { Ok(()) }
    }

    pub fn paste(&mut self, text: &str) -> Result<()> {
        self.float(format::read(
            &mut text.as_bytes(),
            "the clipboard",
            Overridden { rule: false, grid: true },
        )?)
    }

    /// Hangs a pattern on the pointer.
    pub fn float(&mut self, pattern: Pattern) -> Result<()> {
        let rule = self.document.rule();
        crate::simulation::check_states(&pattern.cells, &rule)?;
        let other_rule = pattern
            .rule
            .filter(|&own| own != rule)
            .map(|own| format!("This pattern was made for {own}, and the rule here is {rule}"));
        other_rule
            .into_iter()
            .chain(pattern.warnings.clone())
            .take(1)
            .for_each(|warning| self.say(warning));
        self.floating = Some(Clip::of(pattern)?);
        Ok(())
    }
}
