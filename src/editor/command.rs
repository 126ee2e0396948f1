//! The commands that menus, buttons and keys send to the editor.

use super::clip::PasteMode;
use crate::life::Turn;
use crate::render::{Colouring, Theme};

/// What a left drag does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub(crate) enum Tool {
    Draw,
    Erase,
    Line,
    Select,
    Move,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub(crate) enum Command {
    New,
    Open,
    OpenClipboard,
    /// Asks for a folder to show in the pattern browser.
    ChooseFolder,
    Save,
    SaveAs,
    Recover,
    DiscardRecovered,
    /// Leaves the edits of another window to be recovered by a later one.
    RecoverLater,
    DismissMessage,
    Screenshot,
    Record,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    SelectAll,
    Cancel,
    Clear,
    RandomFill,
    Turn(Turn),
    /// Moves the selection by columns and rows, each -1, 0 or 1.
    Nudge(i8, i8),
    /// Advances only the selection, or the pattern being placed, by one generation.
    AdvanceSelection,
    /// Takes the same back by one generation, if all of it is periodic.
    RewindSelection,
    PasteBy(PasteMode),
    NextPasteMode,
    /// Switches to the rule of the pattern being placed.
    AdoptRule,
    Use(Tool),
    /// Chooses the state to draw.
    Pen(u8),
    /// Shows the pattern's comments.
    Notes,
    /// Runs or pauses.
    Toggle,
    Step,
    BigStep,
    StepBack,
    Reset,
    GoTo,
    Faster,
    Slower,
    RuleAndGrid,
    /// Shows or hides the sliders for synchrony and noise.
    Probabilities,
    /// Opens the identify panel, or identifies afresh if it is open.
    Identify,
    /// Identifies what the panel is about, as it is now, whatever has been selected since.
    IdentifyAgain,
    CloseIdentify,
    CopyApgcode,
    ZoomIn,
    ZoomOut,
    /// Moves the view sideways and vertically, each by -1, 0 or 1 steps.
    Pan(i8, i8),
    Fit,
    FitGrid,
    Follow,
    Lines,
    Trails,
    Glow,
    Theme(Theme),
    NextTheme,
    LightOrDark,
    ColourBy(Colouring),
    NextColouring,
    Patterns,
    Search,
    Graph,
    FullScreen,
    Present,
    Help,
}
