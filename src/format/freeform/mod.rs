//! Reading free-form patterns, as people type or export them: pictures, matrices, nested lists and
//! coordinates.
//!
//! A picture may start with comments and its size. Each row is a line, or an inner list, of cells
//! with an optional separator. A cell is the live symbol, the dead symbol, or blank for dead.
//!
//! [`Lines`] splits the text into rows, comments and blank lines. The *opening*, which is the first
//! part of those, is buffered to decide whether the rows are coordinates, and otherwise to find
//! their [`RowLayout`]. [`Picture`] then turns the rows into cells. Anything that does not fit is
//! an error, and anything that had to be guessed is a warning, each with its line number.

mod coordinates;
mod heading;
mod layout;
mod lines;
mod list;
mod picture;
mod row;
mod symbols;

pub(super) use coordinates::could_be_a_sized_matrix;
use layout::RowLayout;
use lines::Lines;
pub(super) use lines::{could_be_cells, is_comment};
pub(super) use list::opens_a_list;
use picture::Picture;
use row::{Line, Row};
pub(crate) use symbols::would_be_read_inverted;

use super::reader::Reader;
use crate::error::Result;

/// The layout is decided from about this many bytes at the start.
const OPENING_BYTES: usize = 1 << 18;

pub(super) fn read(reader: &mut Reader<'_>) -> Result<()> {
    let mut source = Lines::default();
    let mut opening = read_opening(reader, &mut source)?;
    heading::drop_banners(reader, &mut opening);
    coordinates::warn_if_a_sized_matrix(reader, &opening);
    let axes = coordinates::axes(&mut opening, &reader.pattern.comments);
    let size = if axes.is_none() { heading::take_size(reader, &mut opening) } else { None };
    let layout = RowLayout::of(&opening);
    if axes.is_none() {
        coordinates::warn_if_ambiguous(reader, &opening, layout);
        heading::warn_if_labelled(reader, &opening, layout);
    }

    let mut opening = opening.into_iter();
    let mut next = |reader: &mut Reader<'_>| match opening.next() {
        Some(line) => Ok(Some(line)),
        None => source.next(reader),
    };
    if let Some(axes) = axes {
        return coordinates::read(reader, axes, next);
    }
    reader.pattern.is_an_array = layout.is_numbers;
    let mut picture = Picture::new(layout);
    while let Some(line) = next(reader)? {
        picture.take(reader, line)?;
    }
    picture.warn_of_row_like_comments(reader, &source.row_like_comments);
    picture.finish(reader, size)
}

/// Reads the opening lines, starting at the first that is neither blank nor a comment.
fn read_opening(reader: &mut Reader<'_>, source: &mut Lines) -> Result<Vec<Line>> {
    let (mut opening, mut bytes) = (Vec::new(), 0);
    while bytes < OPENING_BYTES
        && let Some(line) = source.next(reader)?
    {
        match &line {
            Line::Blank(_) if opening.is_empty() => continue,
            Line::Comment(Row { text, .. }) if opening.is_empty() => {
                reader.labelled_comment(text);
                continue;
            }
            Line::Row(row) | Line::Comment(row) => bytes += row.text.len(),
            Line::Blank(_) | Line::Generation(..) => {}
        }
        bytes += 1;
        opening.push(line);
    }
    Ok(opening)
}

/// Whether this line could be the first of a picture.
pub(super) fn opens_a_picture(line: &str) -> bool {
    could_be_cells(line)
        || lines::generation_of(line.trim()).is_some()
        || coordinates::is_pair(line)
}

/// Whether this line is a comment that names two axes.
pub(super) fn is_commented_heading(line: &str) -> bool {
    line.trim_start().strip_prefix(['#', '!']).and_then(coordinates::heading).is_some()
}
