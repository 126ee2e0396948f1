//! Removing the markup that forums and chats put around a pattern: `>` quote marks, `[code]` tags,
//! Markdown fences and no-break spaces.
//!
//! This happens before the format is detected. Lines are blanked rather than deleted, so that
//! errors still give the right line number.

use super::freeform::could_be_cells;
use super::reader::Reader;
use super::scanner::{Location, decoded};

/// A longer text is assumed not to be pasted, and is left as it is.
const MAX_PASTED_BYTES: usize = 16 << 20;
const WIDE_SPACES: [char; 4] = ['\u{a0}', '\u{2007}', '\u{202f}', '\u{3000}'];

/// Replaces the reader's text with the same text without markup. Call it before anything is parsed.
pub(super) fn strip_markup(reader: &mut Reader<'_>) {
    let has_markup = |line: &str| {
        let bare = CleanLine::of(line);
        bare.text != line || bare.opens || bare.closes
    };
    let head = reader.text.head();
    let any_markup = head.iter().any(|byte| b">[`~\xa0\xe2\xe3".contains(byte))
        && decoded(head.to_vec()).lines().any(has_markup);
    if !any_markup || !reader.text.gather(MAX_PASTED_BYTES) {
        return;
    }
    let text = decoded(reader.text.head().to_vec());
    let mut lines: Vec<CleanLine> = text.lines().map(CleanLine::of).collect();
    if let Some(index) = keep_only_the_first_block(&mut lines) {
        let place = Location { line: index as u64 + 1, column: 1 };
        reader.warn_at(place, "the text outside the first block of code was not read");
    }
    reader.text.replace(lines.into_iter().flat_map(|line| [line.text, "\n".into()]).collect());
}

/// A line with its markup removed.
struct CleanLine {
    text: String,
    /// Whether the line opens a code block. A Markdown fence counts as both opening and closing.
    opens: bool,
    closes: bool,
    /// Whether there was text before an opening tag or after a closing one.
    has_text_outside: bool,
}

impl CleanLine {
    fn of(line: &str) -> Self {
        let mut clean =
            Self { text: line.into(), opens: false, closes: false, has_text_outside: false };
        // Quote marks become spaces, which keeps the columns of a picture aligned.
        let body = line.trim_start_matches(|c| c == '>' || c == ' ' || WIDE_SPACES.contains(&c));
        let indent = " ".repeat(line[..line.len() - body.len()].chars().count());
        if body.starts_with("```") && !body[3..].contains('`') || body.starts_with("~~~") {
            return Self { text: String::new(), opens: true, closes: true, ..clean };
        } else if body.starts_with(['#', '!'])
            && !body.to_ascii_lowercase().ends_with("[/code]")
            && !could_be_cells(&body.replace(WIDE_SPACES, " "))
        {
            // Anything that looks like markup inside a pattern's comment is part of the comment.
            return Self { text: indent + body, ..clean };
        }
        let mut body = body.replace(WIDE_SPACES, " ").replace('`', "");
        if let Some((start, end)) = find_tag(&body, "[/code") {
            (clean.closes, clean.has_text_outside) = (true, !body[end..].trim().is_empty());
            body.truncate(start);
        }
        if let Some((start, end)) = find_tag(&body, "[code") {
            clean.opens = true;
            clean.has_text_outside |= !body[..start].trim().is_empty();
            body.drain(..end);
        }
        Self { text: indent + &body, ..clean }
    }
}

/// The start and end offsets of the first tag that begins with `start_of_tag`, ignoring case.
fn find_tag(line: &str, start_of_tag: &str) -> Option<(usize, usize)> {
    let start = line.to_ascii_lowercase().find(start_of_tag)?;
    Some((start, start + line[start..].find(']')? + 1))
}

/// Blanks every line outside the first code block. Returns the index of the first line that lost
/// text.
fn keep_only_the_first_block(lines: &mut [CleanLine]) -> Option<usize> {
    let first = lines.iter().position(|line| line.opens)?;
    let is_pattern = |line: &CleanLine| {
        could_be_cells(&line.text) || line.text.contains('$') && line.text.trim_end().ends_with('!')
    };
    if lines[..first].iter().any(is_pattern) {
        // The pattern comes before the code block, so nothing may be dropped.
        return None;
    }
    let is_fence = |line: &CleanLine| line.opens && line.closes && line.text.is_empty();
    let from = first + usize::from(is_fence(&lines[first]));
    let last = (from..lines.len()).find(|&index| lines[index].closes).unwrap_or(lines.len());
    let mut dropped = None;
    for (index, line) in lines.iter_mut().enumerate() {
        let is_outside = !(first..=last).contains(&index);
        if line.has_text_outside || is_outside && !line.text.trim().is_empty() {
            dropped = dropped.or(Some(index));
        }
        if is_outside {
            line.text.clear();
        }
    }
    dropped
}
