//! The comments between and inside a list's entries. Most are passed over, but three kinds change what
//! a pattern does: XLife's `#r` line, the one with synchrony and noise, and a LifeViewer script.

use crate::error::Result;
use crate::format::reader::randomness_in;
use crate::format::viewer_script::commands_that_change_cells;
use crate::life::Pattern;

/// What the comments since the last entry have said.
#[derive(Default)]
pub(super) struct Comments {
    rule: Option<String>,
    randomness: Vec<String>,
    /// The line of the first of `randomness`.
    randomness_line: u64,
    script: Option<Script>,
}

/// The lines of LifeViewer commands, from a `[[` on.
struct Script {
    first_line: u64,
    lines: Vec<String>,
    /// Whether its `]]` is still to come.
    is_open: bool,
    /// Whether it began with no `#`. Its other lines then need none either.
    is_bare: bool,
}

/// Something in the comments that cannot be obeyed.
pub(super) struct Problem {
    pub line: u64,
    pub why: String,
}

impl Comments {
    /// Whether `line` is blank, a comment, or part of a script.
    pub fn would_take(&self, line: &[u8]) -> bool {
        line.is_empty()
            || line.starts_with(b"#")
            || line.starts_with(b"[[")
            || self.script.as_ref().is_some_and(|script| script.is_open && script.is_bare)
    }

    /// `number` is that of the line in the list.
    pub fn take(&mut self, line: &[u8], number: u64) {
        let line = String::from_utf8_lossy(line);
        if let Some(rule) = line.strip_prefix("#r ") {
            self.rule = Some(rule.trim().into());
        } else if let Some(settings) = line.get(2..).and_then(randomness_in) {
            if self.randomness.is_empty() {
                self.randomness_line = number;
            }
            self.randomness.push(settings);
        } else if line.contains("[[") || self.script.as_ref().is_some_and(|script| script.is_open) {
            let script = self.script.get_or_insert_with(|| Script {
                first_line: number,
                lines: Vec::new(),
                is_open: false,
                is_bare: false,
            });
            if !script.is_open {
                script.is_bare = line.starts_with("[[");
            }
            // A line with neither bracket leaves it open.
            script.is_open = line.rfind("[[") >= line.rfind("]]");
            script.lines.push(line.into_owned());
        }
    }

    /// Forgets the script so far. It is a problem if it changes cells, or may have hidden some entries.
    pub fn end_script(&mut self) -> Option<Problem> {
        let Script { first_line, lines, is_open, is_bare } = self.script.take()?;
        let why = match commands_that_change_cells(&lines) {
            _ if is_open && is_bare => "this LifeViewer script has no closing ']]'".into(),
            Some(commands) => format!(
                "this LifeViewer script changes cells with {commands}, which lifewarp does not do"
            ),
            None => return None,
        };
        Some(Problem { line: first_line, why })
    }

    /// At the end of the list: settings that no pattern has taken are a problem.
    pub fn end_list(&mut self) -> Option<Problem> {
        let has_settings = !std::mem::take(&mut self.randomness).is_empty();
        has_settings.then(|| Problem {
            line: self.randomness_line,
            why: "this comment sets synchrony or noise, but no pattern follows it".into(),
        })
    }

    /// Takes out what the comments have said about the rule of the entry that has just been read.
    pub fn take_rule(&mut self) -> RuleComments {
        RuleComments { rule: self.rule.take(), randomness: std::mem::take(&mut self.randomness) }
    }
}

pub(super) struct RuleComments {
    pub rule: Option<String>,
    randomness: Vec<String>,
}

impl RuleComments {
    /// The rule in a pattern's header wins over that of a comment.
    pub fn apply(self, pattern: &mut Pattern) -> Result<()> {
        if let (Some(text), None) = (self.rule, pattern.rule) {
            pattern.rule = Some(text.parse()?);
        }
        if !self.randomness.is_empty() {
            let settings = self.randomness.join(" ").parse()?;
            pattern.rule = Some(pattern.rule.unwrap_or_default().with_randomness(settings)?);
        }
        Ok(())
    }
}
