//! Everything that a front end can send to the editor.

use std::path::PathBuf;

use super::command::Command;
use super::dialog::{FileForm, FillForm, GoToForm, Saving};
use super::loading::{Origin, Replacement};
use super::pointer::Gesture;
use super::probabilities::Probability;
use super::rule_form::RuleForm;
use crate::life::{Point, Universe};
use crate::render::palette::Rgb;
use crate::render::{Pixel, Recorder};
use crate::run::Speed;
use crate::simulation::Until;

/// The room that the front end has for the cells.
#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
pub(crate) struct Layout {
    /// The canvas's width and height in pixels.
    pub size: Pixel,
    pub pixels_per_point: f64,
    /// Whether cells keep their distance from the canvas's top-left corner, as they should when a
    /// panel opens beside it. Otherwise the view stays centred.
    pub keeps_corner: bool,
    /// Whether the population graph is on the screen, so that every generation should be counted.
    pub has_graph: bool,
}

pub(crate) enum Input {
    Command(Command),
    Gesture(Gesture),
    Layout(Layout),
    /// Moves the camera toward its goal for this many seconds. The front end sends it before each
    /// picture, for as long as the camera is gliding.
    Glide(f64),
    /// Allows one more frame. The front end sends it once it has a layout, and again whenever it
    /// has drawn a frame. So no time goes into frames that nobody would see.
    ReadyForFrame,

    /// Replaces the pattern, asking first if edits would be lost.
    Open(Origin),
    /// Loads a pattern that then follows the pointer, until a click places it.
    Place(Origin),
    /// Shows this folder in the pattern browser.
    Browse(PathBuf),
    SetSpeed(Speed),
    /// Goes to a generation on the population graph. A drag in the graph is undone as a whole, so
    /// only its first input `begins_drag`.
    Scrub {
        generation: u64,
        begins_drag: bool,
    },
    /// Moves the slider for synchrony or noise. A drag is undone as a whole, so only its first
    /// input `begins_drag`.
    SetProbability {
        which: Probability,
        value: f64,
        begins_drag: bool,
    },
    /// Shows the next object with this apgcode or name among those that the pattern leaves.
    Find(String),
    /// Asks what the rule dialog should say about its present contents.
    PreviewRule(RuleForm),
    Answer(Answer),

    /// The pixels that [`Request::Screenshot`](super::Request::Screenshot) asked for.
    SaveScreenshot {
        path: PathBuf,
        size: [u32; 2],
        pixels: Vec<Rgb>,
    },
    /// Hands back a recorder, so that the editor completes its file.
    FinishRecording(Box<Recorder>),
    /// Shows an error of the front end's own among the editor's messages.
    ShowError(String),
}

/// What the user chose in a dialog. An answer holds all that is needed to carry it out, so a front
/// end with controls of its own may send one without having been asked.
pub(crate) enum Answer {
    File(FileForm, PathBuf),
    Rule(RuleForm),
    GoTo(GoToForm),
    RunUntil(Until),
    Fill(FillForm),
    Save {
        saving: Saving,
        wants_a_name: bool,
    },
    /// Replaces the pattern, or closes the window, without saving the edits.
    Discard(Replacement),
    /// Opens a pattern on a torus of the size that was typed.
    OpenWithSize(Origin, String),
    /// Changes the grid, so that the pattern being placed will fit.
    Enlarge(Universe),
    /// Places the pattern with its middle at this cell, without the part that is off the grid.
    CutOff(Point),
}

impl Input {
    /// A copy, if this is of a kind that [`Canvas::anticipate`](super::canvas::Canvas::anticipate) acts on.
    pub fn copy_for_the_canvas(&self) -> Option<Self> {
        match *self {
            Self::Command(command) => Some(Self::Command(command)),
            Self::Gesture(gesture) => Some(Self::Gesture(gesture)),
            Self::Layout(layout) => Some(Self::Layout(layout)),
            Self::Glide(seconds) => Some(Self::Glide(seconds)),
            _ => None,
        }
    }

    /// Whether this may open or close a dialog, move the keyboard's focus, or ask for the
    /// clipboard. Keys that are typed next have no certain meaning until the editor has answered.
    pub fn may_move_the_focus(&self) -> bool {
        use Command::*;
        match self {
            Self::Open(_) | Self::Answer(_) => true,
            Self::Command(command) => matches!(
                command,
                New | Open
                    | OpenClipboard
                    | ChooseFolder
                    | Save
                    | SaveAs
                    | Recover
                    | Screenshot
                    | Record
                    | Quit
                    | Paste
                    | RandomFill
                    | Notes
                    | GoTo
                    | RuleAndGrid
                    | Search
                    | Help
            ),
            _ => false,
        }
    }

    /// Whether this replaces the pattern by one that has to be read first.
    pub fn opens_a_pattern(&self) -> bool {
        match self {
            Self::Open(_) | Self::Answer(Answer::OpenWithSize(..)) => true,
            Self::Answer(Answer::File(form, _)) => form.purpose.reads(),
            _ => false,
        }
    }

    /// What to tell the user if the editor takes long over this input.
    pub fn progress_text(&self) -> &'static str {
        match self {
            Self::Place(_) => "Opening…",
            _ if self.opens_a_pattern() => "Opening…",
            Self::Answer(Answer::File(..) | Answer::Save { .. })
            | Self::Command(Command::Save)
            | Self::SaveScreenshot { .. }
            | Self::FinishRecording(_) => "Saving…",
            Self::Answer(Answer::Rule(_)) | Self::Command(Command::AdoptRule) => {
                "Changing the rule…"
            }
            _ => "Working…",
        }
    }
}
