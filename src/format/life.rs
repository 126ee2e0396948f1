//! Life 1.05, in which each `#P x y` line is followed by a picture, and Life 1.06, which lists the
//! coordinates of the live cells.

use std::io::Write;

use super::freeform::could_be_cells;
use super::reader::Reader;
use super::writer::Export;
use crate::error::Result;
use crate::life::Point;
use crate::platform::files::Written;

pub(super) fn read_105(reader: &mut Reader<'_>) -> Result<()> {
    let mut row_start = Point::default();
    while let Some(symbol) = reader.text.skip_space() {
        if symbol == b'#' || symbol == b'!' {
            reader.text.skip(1);
            if symbol == b'#' && reader.text.peek() == Some(b'P') {
                reader.text.skip(1);
                if !reader.is_at_line_end() {
                    row_start = pair(reader)?;
                }
            } else {
                comment_line(reader)?;
            }
            continue;
        }
        let mut at = row_start;
        while let Some(symbol) = reader.text.peek().filter(|symbol| b".*Oo".contains(symbol)) {
            if symbol != b'.' {
                reader.list(at)?;
            }
            reader.text.skip(1);
            at.x += 1;
        }
        if !reader.is_at_line_end() {
            return Err(reader.expected("'*', '.' or the end of the line"));
        }
        row_start.y += 1;
    }
    reader.place_listed();
    Ok(())
}

pub(super) fn read_106(reader: &mut Reader<'_>) -> Result<()> {
    while let Some(symbol) = reader.text.skip_space() {
        if symbol == b'#' || symbol == b'!' {
            reader.text.skip(1);
            comment_line(reader)?;
        } else {
            let cell = pair(reader)?;
            reader.list(cell)?;
        }
    }
    reader.place_listed();
    Ok(())
}

/// Reads a line of two coordinates.
fn pair(reader: &mut Reader<'_>) -> Result<Point> {
    let x = reader.integer("an x coordinate")?;
    if reader.text.skip_blanks() == Some(b',') {
        reader.text.skip(1);
    }
    let y = reader.integer("a y coordinate")?;
    reader.end_line()?;
    Ok(Point::new(x, y))
}

/// Reads the rest of a line after its `#`: a rule, a name or a comment.
fn comment_line(reader: &mut Reader<'_>) -> Result<()> {
    let place = reader.text.place();
    let line = reader.text.line();
    let (tag, text) = line.split_once([' ', '\t']).unwrap_or((&line, ""));
    match tag {
        // A bare `#N` means "normal rules", which are Conway's.
        "N" if text.trim().is_empty() => reader.set_rule("B3/S23", place)?,
        "N" => reader.set_name(text),
        "R" | "r" => reader.set_rule(text, place)?,
        "D" | "C" => reader.labelled_comment(&line[1..]),
        _ if tag.eq_ignore_ascii_case("Life") && reader.has_listed() => {
            reader.warn_at(place, "a second pattern begins here, and was added to the first");
        }
        _ if tag.eq_ignore_ascii_case("Life") => {}
        // This may be a row of cells, or a spreadsheet's error value such as #N/A.
        _ if could_be_cells(&line) || reader.has_listed() && tag.contains(['/', '!', '?']) => {
            reader.warn_at(place, "this line was read as a comment, not as cells")
        }
        _ => reader.comment(&line),
    }
    Ok(())
}

/// Writes only the header line and the coordinates, because other programs accept nothing else.
pub(super) fn write_106(out: &mut dyn Write, export: &mut Export<'_>) -> Written {
    writeln!(out, "#Life 1.06")?;
    let offset = export.offset_or_centred();
    export.each_slab(|cells| {
        for (cell, _) in cells.iter() {
            writeln!(out, "{} {}", cell.x + offset.x, cell.y + offset.y)?;
        }
        Ok(())
    })
}
