//! What can be done about an error.
//!
//! An error's [`Message`] holds its cause as text, and perhaps a [`Hint`]. The library words a hint
//! so that it suits any caller. A front end with controls of its own, such as flags, words it itself.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Hint {
    GiveSize,
    GiveFiniteGrid,
    GiveLargerSize,
    NameRuleFolder,
    DropMarks,
    RunB0Relative,
    LeaveSizeOut,
    DropSizeOrGrid,
    DropTopologyOrGrid,
    PlaceElsewhere,
    DropPosition,
    UseCpu,
    DropAdapterOrUseGpu,
    NameAnotherAdapter,
    GiveSizeOrUseGpu,
    ShrinkPicture,
    RecordWhileRunning,
    GiveLimit,
    GiveLaterLimit,
    WaitUntilSettled,
    SayWhichAreLive,
    KeepInterval,
    LimitPopulation,
}

impl Hint {
    pub fn in_plain_words(self) -> &'static str {
        match self {
            Self::GiveSize => "give the grid a size",
            Self::GiveFiniteGrid => "run it on a finite grid",
            Self::GiveLargerSize => "make the grid larger, or use the infinite plane",
            Self::NameRuleFolder => "name its folder in LIFEWARP_RULES",
            Self::DropMarks => "the plain rule keeps only the live cells",
            Self::RunB0Relative => {
                "save a checkpoint (.lwc) or an array (.npy), or run it with relative B0"
            }
            Self::LeaveSizeOut => "a sparse pattern needs no size on the infinite plane",
            Self::DropSizeOrGrid => "leave out the size or the grid",
            Self::DropTopologyOrGrid => "leave out the topology or the grid",
            Self::PlaceElsewhere => "choose another place for it",
            Self::DropPosition => "leave the position out",
            Self::UseCpu => "use the cpu engine",
            Self::DropAdapterOrUseGpu => "name no adapter, or use the gpu engine",
            Self::NameAnotherAdapter => "name another adapter",
            Self::GiveSizeOrUseGpu => "use a finite grid or the gpu engine",
            Self::ShrinkPicture => "make the scale or the region smaller, or leave the scale out",
            Self::RecordWhileRunning => "record it while it runs, or save one generation as .png",
            Self::GiveLimit => "give it a limit on the generations or the population",
            Self::GiveLaterLimit => "give a later generation, or a number of generations",
            Self::WaitUntilSettled => "the condition \"settled\" stops on such a pattern",
            Self::SayWhichAreLive => "a .pbm or .npy leaves no doubt",
            Self::KeepInterval => "keep the interval that it was made with, or name another file",
            Self::LimitPopulation => "to search it anyway, give a limit on the population",
        }
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.in_plain_words())
    }
}

/// The text of an [`Error`](crate::Error): its cause and, where there is one, a hint at the fix.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// It ends in whatever leads up to the hint.
    cause: String,
    hint: Option<Hint>,
    /// What is said after the hint.
    afterword: String,
}

impl Message {
    /// `cause` ends in the words or the punctuation that lead up to the hint.
    pub(crate) fn with_hint(cause: impl Into<String>, hint: Hint) -> Self {
        Self { hint: Some(hint), ..cause.into().into() }
    }

    pub(crate) fn preceded_by(self, text: impl fmt::Display) -> Self {
        Self { cause: format!("{text}{}", self.cause), ..self }
    }

    pub(crate) fn followed_by(self, text: impl fmt::Display) -> Self {
        Self { afterword: format!("{}{text}", self.afterword), ..self }
    }

    /// What can be done about the error, if lifewarp knows. The displayed message includes it.
    pub fn hint(&self) -> Option<&'static str> {
        self.hint.map(Hint::in_plain_words)
    }

    /// The whole text, with the hint as `word` puts it.
    pub(crate) fn worded_by(&self, word: fn(Hint) -> &'static str) -> String {
        format!("{}{}{}", self.cause, self.hint.map_or("", word), self.afterword)
    }
}

impl From<String> for Message {
    fn from(cause: String) -> Self {
        Self { cause, hint: None, afterword: String::new() }
    }
}

impl From<&str> for Message {
    fn from(cause: &str) -> Self {
        cause.to_owned().into()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded_by(Hint::in_plain_words))
    }
}
