//! Reading rows from a list in source code: `[[0, 1], [1, 0]]`, `[0 1; 1 0]` or `[".O", "O."]`.

use super::row::{Line, Row};
use super::symbols::{is_cell, of_field};
use crate::error::Result;
use crate::format::reader::Reader;
use crate::format::scanner::{Location, decoded};

const OPENERS: [char; 3] = ['[', '{', '('];

/// If this line opens a list, the length of the text before it, such as `grid = np.array(`.
fn preamble(line: &str) -> Option<usize> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || "_.".contains(c);
    let mut rest = line.trim_start();
    if rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
        let assigned = rest.split_once('=').filter(|(name, _)| !name.contains('('));
        rest = assigned.map_or(rest, |(_, value)| value.trim_start());
        let argument = rest.trim_start_matches(is_name).strip_prefix('(');
        rest = argument.filter(|_| !rest.starts_with('(')).unwrap_or(rest);
    }
    let first_string =
        rest.strip_prefix(['"', '\'']).and_then(|text| text.split(['"', '\'']).next());
    // Brackets that hold words are a forum's tag or a Markdown link, not a list.
    let first_item = rest.trim_start_matches(|c| OPENERS.contains(&c) || c == ' ');
    let first_item =
        first_item.split([',', ';', ' ', '\t', ']', '}', ')']).next().unwrap_or_default();
    let has_values = !first_item.starts_with(char::is_alphabetic)
        || of_field(first_item).is_some()
        || is_whole_row(first_item);
    let opens = rest.starts_with(OPENERS) && has_values || first_string.is_some_and(is_whole_row);
    opens.then_some(line.len() - rest.len())
}

pub(in crate::format) fn opens_a_list(line: &str) -> bool {
    preamble(line).is_some()
}

/// Whether a string's content is a row of several cells, rather than a single value.
fn is_whole_row(text: &str) -> bool {
    let is_one_value = text.len() > 2 && text.trim().len() > 1 && of_field(text).is_some();
    text.chars().count() > 1 && !is_one_value && text.chars().all(|c| is_cell(c) || c == ' ')
}

/// Whether `text` starts with a comment. `#` is also a live cell, so it counts only if words follow
/// it.
fn opens_a_comment(text: &[u8]) -> bool {
    let row = text.split(|byte| b"\n]})".contains(byte)).next().unwrap_or_default();
    let has_words = || decoded(row.to_vec()).chars().any(|c| c.is_alphanumeric() && !is_cell(c));
    text.starts_with(b"//") || text.starts_with(b"# ") && has_words()
}

/// The state of the parser within a list.
#[derive(Default)]
pub(super) struct List {
    depth: u32,
    /// Whether a list of lists has been seen. The text may contain only one.
    is_nested: bool,
    /// The line of the most recent closing bracket.
    closed_on: Option<u64>,
    /// Whether the last row had more than one cell.
    last_row_was_long: bool,
}

impl List {
    /// If the next line opens a list, skips the text before it and returns a parser.
    pub fn opened(reader: &mut Reader<'_>) -> Option<Self> {
        reader.text.peek()?;
        let line = reader.text.head_line();
        let start = &line[..line.len().min(200)];
        let length = preamble(start.utf8_chunks().next()?.valid())?;
        reader.text.skip(length);
        Some(Self::default())
    }

    pub fn next(&mut self, reader: &mut Reader<'_>) -> Result<Option<Line>> {
        loop {
            let next =
                reader.text.skip_while(|byte| byte.is_ascii_whitespace() || b",;".contains(&byte));
            let (place, head) = (reader.text.place(), reader.text.head());
            match next {
                None if self.depth == 0 => return Ok(None),
                None => return Err(reader.expected("a closing bracket: the list may be cut off")),
                Some(b'[' | b'{' | b'(') => self.open(reader)?,
                // An extra ')' may close a call such as `np.array(`.
                Some(b']' | b'}' | b')') if self.depth > 0 || next == Some(b')') => {
                    self.depth = self.depth.saturating_sub(1);
                    self.closed_on = Some(place.line);
                    reader.text.skip(1);
                }
                _ if self.depth == 0 && head.starts_with(b"dtype") => drop(reader.text.line()),
                _ if opens_a_comment(head) => {
                    let line = reader.text.line();
                    reader.comment(line.trim_start_matches(['#', '/']));
                }
                _ => {
                    let row = self.row(reader, place)?;
                    self.last_row_was_long = of_field(&row.text).is_none();
                    return Ok(Some(Line::Row(row)));
                }
            }
        }
    }

    /// Consumes an opening bracket.
    fn open(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let problem = match self.depth {
            0 if self.is_nested => "found a second list, expected one pattern",
            0 if !self.last_row_was_long && self.closed_on == Some(reader.text.place().line) => {
                "found brackets around each cell, expected them around each row, or none"
            }
            2 => "found a third level of brackets, expected a list of rows",
            _ => {
                self.depth += 1;
                self.is_nested |= self.depth == 2;
                reader.text.skip(1);
                return Ok(());
            }
        };
        Err(reader.error(problem))
    }

    /// Reads one row. It ends at a closing bracket or at the end of a quoted row of cells, and
    /// outside an inner list also at a line end or a `;`.
    fn row(&mut self, reader: &mut Reader<'_>, place: Location) -> Result<Row> {
        let is_string = matches!(reader.text.peek(), Some(b'"' | b'\''));
        if self.depth < 2 && self.is_nested || self.depth == 0 && !is_string {
            return Err(reader.expected("a row in brackets"));
        }
        let mut text = Vec::new();
        while let Some(byte) = reader.text.peek() {
            match byte {
                b'[' | b'{' | b'(' => return Err(reader.expected("a cell, or the end of its row")),
                b']' | b'}' | b')' => break,
                b'\n' | b';' if self.depth < 2 => break,
                b'\n' => text.push(b' '),
                _ => text.push(byte),
            }
            reader.text.skip(1);
            reader.check_memory(text.len() as u128)?;
            if let [b'"' | b'\'', content @ .., closing] = &text[..]
                && *closing == text[0]
                && str::from_utf8(content).is_ok_and(is_whole_row)
            {
                return Ok(Row { place, text: decoded(content.to_vec()) });
            }
        }
        Ok(Row { place, text: decoded(text).trim_end().trim_end_matches(',').into() })
    }
}
