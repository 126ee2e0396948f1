//! The library's one error type.

use std::path::{Path, PathBuf};

use crate::point::Point;
use crate::remedy::Remedy;

/// The result of anything in lifewarp that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each message names the cause and, where there is one, the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument, a rule or a combination of them that cannot be run.
    #[error("{0}")]
    Input(String),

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
        problem: String,
    },

    /// A job that this machine cannot hold, refused before it started.
    #[error("{0}")]
    TooLarge(String),

    /// A pattern outgrew the memory. The simulation still holds its last whole generation.
    #[error("{0}")]
    OutOfMemory(String),

    /// A GPU was asked for and none, or none of that name, was found.
    #[error("{0}")]
    NoAdapter(String),

    /// The GPU failed or was lost.
    #[error("the GPU failed: {0}")]
    Device(String),

    /// Something outside the simulation failed: a rank of a cluster, the window or a benchmark.
    #[error("{0}")]
    Failed(String),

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
    Miscount(String),
}

impl Error {
    pub(crate) fn no_thread(why: impl std::fmt::Display) -> Self {
        Self::TooLarge(format!("a thread could not be started: {why}"))
    }

    pub(crate) fn over_budget(bytes: u64) -> Self {
        let budget = crate::numbers::bytes(bytes);
        Self::OutOfMemory(format!(
            "the pattern needs more than the {budget} of memory that it may use"
        ))
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::Input(message.into())
    }

    pub(crate) fn refusal(cause: impl std::fmt::Display, remedy: Remedy) -> Self {
        Self::Input(format!("{cause}: {remedy}"))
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
