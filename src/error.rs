//! The library's one error type.

use std::path::{Path, PathBuf};

use crate::hint::{Hint, Message};
use crate::point::Point;

/// The result of anything in lifewarp that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. The variant is its kind, and its [`Message`] names the cause and, where there
/// is one, a hint at the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument, a rule or a combination of them that cannot be run.
    #[error("{0}")]
    Input(Message),

    /// A pattern file that cannot be read.
    #[error("{file}:{line}:{column}: {problem}")]
    #[non_exhaustive]
    Syntax {
        /// The file's name, or what stands in for one.
        file: String,
        /// The line, counted from 1.
        line: u64,
        /// The column, counted from 1.
        column: u64,
        /// What was found and what was expected.
        problem: Message,
    },

    /// A job that this machine cannot hold, refused before it started.
    #[error("{0}")]
    TooLarge(Message),

    /// A pattern outgrew the memory. The simulation still holds its last whole generation.
    #[error("{0}")]
    OutOfMemory(Message),

    /// A GPU was asked for and none, or none of that name, was found.
    #[error("{0}")]
    NoAdapter(Message),

    /// The GPU failed or was lost.
    #[error("the GPU failed: {0}")]
    Device(Message),

    /// Something outside the simulation failed: a rank of a cluster, the window or a benchmark.
    #[error("{0}")]
    Failed(Message),

    /// A file could not be read.
    #[error("cannot read {}: {source}", path.display())]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },

    /// A file could not be written. Any older file of that name is still whole.
    #[error("cannot write {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },

    /// Verification found a cell on which the engine and the reference differ.
    #[error(
        "verification failed at generation {generation}: cell {cell} is {found}, \
         but the reference says {expected}"
    )]
    #[non_exhaustive]
    Mismatch {
        /// The generation that was compared.
        generation: u64,
        /// The first cell that differs, in reading order.
        cell: Point,
        /// Its state in the engine.
        found: u8,
        /// Its state in the reference.
        expected: u8,
    },

    /// Verification found a soup whose census is not the reference's.
    #[error("verification failed: {0}")]
    Miscount(Message),
}

impl Error {
    /// The text that the error displays, from which its hint can be had separately.
    pub fn message(&self) -> Message {
        match self {
            Self::Input(message)
            | Self::TooLarge(message)
            | Self::OutOfMemory(message)
            | Self::NoAdapter(message)
            | Self::Failed(message) => message.clone(),
            Self::Syntax { file, line, column, problem } => {
                problem.clone().preceded_by(format!("{file}:{line}:{column}: "))
            }
            Self::Device(message) => message.clone().preceded_by("the GPU failed: "),
            _ => self.to_string().into(),
        }
    }

    pub(crate) fn no_thread(why: impl std::fmt::Display) -> Self {
        Self::too_large(format!("a thread could not be started: {why}"))
    }

    pub(crate) fn over_budget(bytes: u64) -> Self {
        let budget = crate::numbers::bytes(bytes);
        Self::out_of_memory(format!(
            "the pattern needs more than the {budget} of memory that it may use"
        ))
    }

    pub(crate) fn input(cause: impl Into<Message>) -> Self {
        Self::Input(cause.into())
    }

    pub(crate) fn too_large(cause: impl Into<Message>) -> Self {
        Self::TooLarge(cause.into())
    }

    pub(crate) fn out_of_memory(cause: impl Into<Message>) -> Self {
        Self::OutOfMemory(cause.into())
    }

    pub(crate) fn no_adapter(cause: impl Into<Message>) -> Self {
        Self::NoAdapter(cause.into())
    }

    pub(crate) fn device(cause: impl Into<Message>) -> Self {
        Self::Device(cause.into())
    }

    pub(crate) fn failed(cause: impl Into<Message>) -> Self {
        Self::Failed(cause.into())
    }

    pub(crate) fn miscount(cause: impl Into<Message>) -> Self {
        Self::Miscount(cause.into())
    }

    /// Bad input, with a hint at the fix.
    pub(crate) fn refusal(cause: impl std::fmt::Display, hint: Hint) -> Self {
        Self::Input(Message::with_hint(format!("{cause}: "), hint))
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(std::io::Error) -> Self {
        |source| Self::Read { path: path.to_owned(), source }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(std::io::Error) -> Self {
        |source| Self::Write { path: path.to_owned(), source }
    }
}

/// Text from a file or an argument, made safe and short enough to show in a message.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = text.chars().take(LONGEST).collect();
    let rest = if shown.len() < text.len() { "…" } else { "" };
    format!("'{}{rest}'", revealed(&shown).replace('\n', " "))
}

/// `text` with whatever could steer a terminal, or may not stand in XML, replaced by `�`.
pub(crate) fn printable(text: &str) -> String {
    let is_unfit = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace('\t', " ").replace(is_unfit, "\u{fffd}")
}

/// `text` with each character that cannot be seen spelled out: `<U+00A0 no-break space>`.
pub(crate) fn revealed(text: &str) -> String {
    use unicode_general_category::GeneralCategory as Category;
    let is_invisible = |c: char| match unicode_general_category::get_general_category(c) {
        Category::SpaceSeparator => c != ' ',
        Category::Control => c != '\n',
        Category::Format | Category::LineSeparator | Category::ParagraphSeparator => true,
        Category::Unassigned | Category::PrivateUse => true,
        _ => matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{2800}' | '\u{3164}'),
    };
    let spelled = |c: char| match is_invisible(c) {
        true => format!("<U+{:04X} {}>", u32::from(c), name_of_invisible(c)),
        false => c.to_string(),
    };
    text.chars().map(spelled).collect()
}

fn name_of_invisible(symbol: char) -> &'static str {
    match symbol {
        '\0' => "null",
        '\t' => "tab",
        '\r' => "carriage return",
        '\u{1b}' => "escape",
        '\u{a0}' | '\u{2007}' | '\u{202f}' => "no-break space",
        '\u{ad}' => "soft hyphen",
        '\u{200b}' => "zero-width space",
        '\u{200c}' => "zero-width non-joiner",
        '\u{200d}' => "zero-width joiner",
        '\u{2060}' => "word joiner",
        '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            "direction mark"
        }
        '\u{2028}' | '\u{2029}' => "line separator",
        '\u{feff}' => "byte-order mark",
        _ if symbol.is_control() => "control character",
        _ if symbol.is_whitespace() => "special space",
        _ => "invisible character",
    }
}
