//! Splitting a `.rule` file into sections and lines.

use crate::error::{Error, Result, quoted};

/// A line of a rule file, with its file name and line number for error messages.
#[derive(Clone, Copy)]
pub(super) struct RuleLine<'a> {
    pub file: &'a str,
    pub number: i64,
    pub text: &'a str,
}

impl RuleLine<'_> {
    pub fn error(&self, problem: impl ToString) -> Error {
        let (line, problem) = (self.number.max(1) as u64, problem.to_string().into());
        Error::Syntax { file: self.file.into(), line, column: 1, problem }
    }

    pub fn unexpected(&self, found: &str, expected: &str) -> Error {
        self.error(format!("found {}, expected {expected}", quoted(found)))
    }

    /// Parses `word` as a number below `end`. `what` names it in an error.
    pub fn number_below(&self, word: &str, end: usize, what: &str) -> Result<u32> {
        let number = word.parse().ok().filter(|&number: &u32| (number as usize) < end);
        number.ok_or_else(|| self.unexpected(word, &format!("{what} below {end}")))
    }

    pub fn states(&self, word: &str) -> Result<u16> {
        let states = word.parse().ok().filter(|states| (2..=256).contains(states));
        states.ok_or_else(|| self.unexpected(word, "2 to 256 states"))
    }
}

/// A heading such as `@TABLE`, and the lines up to the next heading.
pub(super) struct Section<'a> {
    pub heading: RuleLine<'a>,
    pub lines: Vec<RuleLine<'a>>,
}

impl<'a> Section<'a> {
    /// Splits `text` into sections. `first_line` is the line number at which `text` starts in its
    /// file.
    pub fn all(text: &'a str, file: &'a str, first_line: i64) -> Vec<Self> {
        let mut sections: Vec<Self> = Vec::new();
        for (number, text) in (first_line..).zip(text.lines()) {
            let line = RuleLine { file, number, text: text.trim() };
            if let [b'@', b'A'..=b'Z', ..] = line.text.as_bytes() {
                sections.push(Self { heading: line, lines: Vec::new() });
            } else if let Some(section) = sections.last_mut() {
                section.lines.push(line);
            }
        }
        sections
    }

    pub fn tag(&self) -> &'a str {
        self.heading.text.split([' ', '\t', '#']).next().unwrap_or_default()
    }

    /// The section's lines with `#` comments removed, skipping those that are then empty.
    pub fn content(&self) -> impl Iterator<Item = RuleLine<'a>> {
        let bare = |line: &RuleLine<'a>| RuleLine {
            text: line.text.split('#').next().unwrap_or_default().trim(),
            ..*line
        };
        self.lines.iter().map(bare).filter(|line| !line.text.is_empty())
    }
}
