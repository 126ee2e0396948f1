//! Everything that can be asked of the editor.

use super::clip::PasteMode;
use crate::life::Turn;
use crate::render::{Colouring, Theme};

/// What a left drag does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Draw,
    Erase,
    Line,
    Select,
    Move,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    New,
    Open,
    OpenClipboard,
    Save,
    SaveAs,
    Recover,
    DiscardRecovered,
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
    /// Columns and rows, each -1, 0 or 1.
    Nudge(i8, i8),
    AdvancePiece,
    PasteBy(PasteMode),
    NextPasteMode,
    AdoptRule,
    Use(Tool),
    Pen(u8),
    Notes,
    Toggle,
    Step,
    BigStep,
    StepBack,
    Reset,
    GoTo,
    Faster,
    Slower,
    RuleAndGrid,
    Identify,
    ZoomIn,
    ZoomOut,
    /// Columns and rows, each -1, 0 or 1.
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
