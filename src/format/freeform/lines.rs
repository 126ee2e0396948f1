//! Splitting the text into rows, comments and blank lines.

use super::list::List;
use super::row::{Line, Row};
use super::symbols::{SEPARATORS, is_cell, is_live, of_field};
use crate::error::Result;
use crate::format::reader::Reader;
use crate::format::scanner::{Location, decoded};

/// The limit on the comments that are remembered because they resemble rows.
const MAX_ROW_LIKE_COMMENTS: usize = 64;

#[derive(Default)]
pub(super) struct Lines {
    /// The list parser, which takes over if the text opens with a list.
    list: Option<List>,
    has_begun: bool,
    /// Whether the text is the output of `lifewarp term`. That has no comments, though its rows may
    /// look like them.
    is_printed: bool,
    /// Comments that start like a row of cells, each with its `#`. They may get a warning later.
    pub row_like_comments: Vec<Row>,
    /// The number of rows so far that were enclosed in `|`, as in a Markdown table.
    table_rows: u64,
}

impl Lines {
    pub fn next(&mut self, reader: &mut Reader<'_>) -> Result<Option<Line>> {
        if !self.has_begun && self.list.is_none() {
            self.list = List::opened(reader);
        }
        if let Some(list) = &mut self.list {
            return list.next(reader);
        } else if reader.text.peek().is_none() {
            return Ok(None);
        }
        let (place, text) = (reader.text.place(), whole_line(reader)?);
        // Some editors end a file with Ctrl-Z. Excel may start a CSV with a line such as "sep=;".
        let trimmed = text.trim_matches([' ', '\t', '\u{1a}']);
        if trimmed.is_empty() && !text.contains('\t')
            || !self.has_begun && trimmed.starts_with("sep=")
        {
            return Ok(Some(Line::Blank(place)));
        } else if let Some(generation) = generation_of(trimmed) {
            self.is_printed = true;
            return Ok(Some(Line::Generation(generation, place)));
        } else if !self.is_printed && is_comment(trimmed, self.has_begun) {
            // `is_comment` allows any Unicode space before the `#` or `!`.
            let comment = trimmed.trim_start();
            let start = comment.trim_start_matches('!');
            if self.row_like_comments.len() < MAX_ROW_LIKE_COMMENTS
                && start.starts_with(is_cell)
                && start.chars().nth(1).is_some_and(is_cell)
            {
                self.row_like_comments.push(Row { place, text: start.into() });
            }
            return Ok(Some(Line::Comment(Row { place, text: comment[1..].into() })));
        } else if let Some(cells) =
            trimmed.strip_prefix('|').and_then(|rest| rest.strip_suffix('|'))
        {
            (self.has_begun, self.table_rows) = (true, self.table_rows + 1);
            let row =
                Row { place: Location { column: place.column + 1, ..place }, text: cells.into() };
            // Markdown puts a line of dashes under a table's first row.
            let is_rule = self.table_rows == 2
                && cells.split('|').all(|field| {
                    field.contains('-') && field.trim_matches([' ', ':', '-']).is_empty()
                });
            return Ok(Some(if is_rule { Line::Comment(row) } else { Line::Row(row) }));
        }
        self.has_begun |= !is_only_hashes(trimmed);
        Ok(Some(Line::Row(Row { place, text: text.trim_end_matches('\u{1a}').into() })))
    }
}

/// Reads a line of any length that fits in memory, since a row may have millions of cells.
fn whole_line(reader: &mut Reader<'_>) -> Result<String> {
    let mut line = Vec::new();
    while reader.text.peek().is_some() {
        let head = reader.text.head();
        let end = memchr::memchr(b'\n', head);
        let part = &head[..end.unwrap_or(head.len())];
        line.extend_from_slice(part);
        let length = part.len();
        if end.is_none() {
            reader.text.runs += part.iter().filter(|&&byte| is_live(byte.into())).count() as u64;
        }
        reader.text.skip(length + end.iter().len());
        reader.check_memory(line.len() as u128)?;
        if end.is_some() {
            break;
        }
    }
    Ok(decoded(line))
}

/// The generation in a heading that `lifewarp term` prints, such as `generation = 5:`.
pub(super) fn generation_of(line: &str) -> Option<u64> {
    line.strip_prefix("generation = ")?.strip_suffix(':')?.parse().ok()
}

pub(super) fn is_only_hashes(line: &str) -> bool {
    line.contains('#') && line.chars().all(|symbol| symbol == '#' || symbol == ' ')
}

/// Whether the line consists only of cells and separators.
pub(in crate::format) fn could_be_cells(line: &str) -> bool {
    let fields =
        |separators: &[char]| line.split(separators).all(|field| of_field(field).is_some());
    let is_tight = line.chars().all(|symbol| is_cell(symbol) || symbol == ' ');
    !line.trim().is_empty()
        && (is_tight || fields(&[';', '\t', ',', '|', ' ']) || fields(&[';', '\t']))
}

/// Whether the line is a comment. `#` is also a live cell and the start of a spreadsheet's error
/// value, so a line that starts with it is a comment only if it does not look like a row.
/// `is_among_rows` says whether a row has come before it.
pub(in crate::format) fn is_comment(line: &str, is_among_rows: bool) -> bool {
    let line = line.trim();
    let Some(rest) = line.strip_prefix('#') else { return line.starts_with('!') };
    let after_tag = rest.strip_prefix(|tag: char| tag.is_ascii_uppercase()).unwrap_or(rest);
    if could_be_cells(line) {
        return false;
    } else if after_tag.starts_with([' ', '\t']) || after_tag.is_empty() {
        return true;
    }
    let fields: Vec<&str> = line.split(|c| c == ' ' || SEPARATORS.contains(&c)).collect();
    let is_value = |field: &&str| field.starts_with('#') || of_field(field).is_some();
    let is_matrix_row = fields.len() > 1 && fields.iter().all(is_value);
    let is_mistyped_row = line.chars().filter(|&symbol| !is_cell(symbol)).count() == 1
        && !line.contains(|symbol: char| symbol.is_alphabetic() && !is_cell(symbol));
    !(is_matrix_row || is_mistyped_row || is_among_rows && fields.len() == 1)
}
