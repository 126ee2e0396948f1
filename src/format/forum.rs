//! What forums and chats put around a pattern: quote marks, code tags, fences and no-break spaces.
//!
//! These are taken off before the format is told. Every line keeps its number.

use super::reader::Reader;
use super::scanner::{Place, decoded};
use super::typed::could_be_cells;

/// Nobody pastes more.
const MOST_BYTES: usize = 16 << 20;
const WIDE_SPACES: [char; 4] = ['\u{a0}', '\u{2007}', '\u{202f}', '\u{3000}'];

pub(super) fn unwrap(reader: &mut Reader<'_>) {
    let is_marked = |line: &str| {
        let bare = Marked::of(line);
        bare.text != line || bare.opens || bare.closes
    };
    let head = reader.text.head();
    let has_marks = head.iter().any(|byte| b">[`~\xa0\xe2\xe3".contains(byte))
        && decoded(head.to_vec()).lines().any(is_marked);
    if !has_marks || !reader.text.gather(MOST_BYTES) {
        return;
    }
    let text = decoded(reader.text.head().to_vec());
    let mut lines: Vec<Marked> = text.lines().map(Marked::of).collect();
    if let Some(index) = keep_only_the_first_block(&mut lines) {
        let place = Place { line: index as u64 + 1, column: 1 };
        reader.warn_at(place, "the text outside the first block of code was not read");
    }
    reader.text.replace(lines.into_iter().flat_map(|line| [line.text, "\n".into()]).collect());
}

/// A line without its marks.
struct Marked {
    text: String,
    /// A fence does both.
    opens: bool,
    closes: bool,
    /// What stood before an opening tag and after a closing one.
    has_text_outside: bool,
}

impl Marked {
    fn of(line: &str) -> Self {
        let mut marked =
            Self { text: line.into(), opens: false, closes: false, has_text_outside: false };
        // Quote marks become spaces, so that rows stay in line whether or not a space follows them.
        let body = line.trim_start_matches(|c| c == '>' || c == ' ' || WIDE_SPACES.contains(&c));
        let indent = " ".repeat(line[..line.len() - body.len()].chars().count());
        if body.starts_with("```") && !body[3..].contains('`') || body.starts_with("~~~") {
            return Self { text: String::new(), opens: true, closes: true, ..marked };
        } else if body.starts_with(['#', '!'])
            && !body.to_ascii_lowercase().ends_with("[/code]")
            && !could_be_cells(&body.replace(WIDE_SPACES, " "))
        {
            // A comment's text is its own.
            return Self { text: indent + body, ..marked };
        }
        let mut body = body.replace(WIDE_SPACES, " ").replace('`', "");
        if let Some((start, end)) = find_tag(&body, "[/code") {
            (marked.closes, marked.has_text_outside) = (true, !body[end..].trim().is_empty());
            body.truncate(start);
        }
        if let Some((start, end)) = find_tag(&body, "[code") {
            marked.opens = true;
            marked.has_text_outside |= !body[..start].trim().is_empty();
            body.drain(..end);
        }
        Self { text: indent + &body, ..marked }
    }
}

fn find_tag(line: &str, start_of_tag: &str) -> Option<(usize, usize)> {
    let start = line.to_ascii_lowercase().find(start_of_tag)?;
    Some((start, start + line[start..].find(']')? + 1))
}

/// Blanks the prose around a block, and gives the first line of that which was not blank.
fn keep_only_the_first_block(lines: &mut [Marked]) -> Option<usize> {
    let first = lines.iter().position(|line| line.opens)?;
    let is_pattern = |line: &Marked| {
        could_be_cells(&line.text) || line.text.contains('$') && line.text.trim_end().ends_with('!')
    };
    if lines[..first].iter().any(is_pattern) {
        // The pattern came first, and the block is part of what follows it.
        return None;
    }
    let is_fence = |line: &Marked| line.opens && line.closes && line.text.is_empty();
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
