//! Pictures in text: LifeWiki's `.cells`, and matrices of 0 and 1 from spreadsheets.

use std::io::{Read, Write};

use super::reader::Reader;
use super::scanner::{BYTES_PER_SEGMENT, FREE_BYTES};
use super::writer::Export;
use crate::error::{Error, Result, quoted};
use crate::life::{Point, Segment};
use crate::platform::files::Written;

/// How a row's cells are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spacing {
    /// One character each, after this much indentation.
    Picture { indent: usize },
    /// Values between separators.
    Matrix { separator: u8 },
}

impl Spacing {
    /// The spacing of these rows, none of which is blank or a comment.
    pub fn of(rows: &[&str]) -> Self {
        let has = |symbol: char| rows.iter().any(|row| row.trim().contains(symbol));
        let has_values = rows.iter().any(|row| Self::is_matrix_row(row));
        // Among letters a space is a dead cell. Among digits it can only part them.
        let separator = [';', '\t', ',']
            .into_iter()
            .find(|&symbol| has(symbol))
            .or((has(' ') && (has('0') || has('1') || has_values)).then_some(' '));
        match separator {
            Some(separator) => Self::Matrix { separator: separator as u8 },
            None if has_values => Self::Matrix { separator: b',' },
            None => Self::Picture {
                indent: rows
                    .iter()
                    .map(|row| row.len() - row.trim_start_matches([' ', '\t']).len())
                    .min()
                    .unwrap_or(0),
            },
        }
    }

    /// Whether this is a row of values that a picture could not hold.
    pub fn is_matrix_row(row: &str) -> bool {
        let all_values =
            |separators: &[char]| row.split(separators).all(|field| value(field).is_some());
        (all_values(&[';', '\t', ',', ' ']) || all_values(&[';', '\t']))
            && row.contains(['0', '1', 'E', 'e'])
            && row.trim().contains(|c| !"01*.".contains(c))
    }
}

/// Whether one field of a matrix is live.
fn value(field: &str) -> Option<bool> {
    let field = field.trim().trim_matches(['"', '\'', '[', ']']).trim();
    match field {
        "" | "0" | "." => Some(false),
        "1" | "*" | "O" | "o" | "X" | "x" => Some(true),
        _ if field.eq_ignore_ascii_case("false") => Some(false),
        _ if field.eq_ignore_ascii_case("true") => Some(true),
        _ => match field.replace(',', ".").parse::<f64>() {
            // "01" is two cells without a separator, not the number 1.
            Ok(number @ (0.0 | 1.0)) if field.contains(['.', ',', 'e', 'E']) => Some(number == 1.0),
            _ => None,
        },
    }
}

pub(super) fn read(reader: &mut Reader<'_>, spacing: Spacing) -> Result<()> {
    let mut y = 0;
    let mut symbols = Symbols::default();
    while reader.text.peek().is_some() {
        let mut indentation = 0;
        while reader.text.peek().is_some_and(|byte| {
            byte == b' ' || (byte == b'\t' && spacing != Spacing::Matrix { separator: b'\t' })
        }) {
            reader.text.skip(1);
            indentation += 1;
        }
        let width = match (reader.text.peek(), spacing) {
            (Some(b'!' | b'#'), _) => {
                let line = reader.text.line();
                reader.labelled_comment(&line[1..]);
                continue;
            }
            // Excel's hint at the separator.
            _ if y == 0 && reader.text.head().starts_with(b"sep=") => {
                reader.text.line();
                continue;
            }
            (None | Some(b'\n'), _) => 0,
            (_, Spacing::Picture { indent }) => {
                symbols.has_leading_space |= indentation > indent;
                picture_row(
                    reader,
                    Point::new(indentation.saturating_sub(indent) as i64, y),
                    &mut symbols,
                )?
            }
            (_, Spacing::Matrix { separator }) => matrix_row(reader, y, separator)?,
        };
        if reader.text.peek().is_some() {
            reader.text.skip(1);
        }
        // Blank lines are rows only inside the picture.
        if width > 0 {
            (reader.pattern.width, reader.pattern.height) =
                (reader.pattern.width.max(width), y as u64 + 1);
        }
        y += i64::from(reader.pattern.height > 0);
    }
    if reader.pattern.height == 0 {
        return Err(reader.expected("a pattern"));
    }
    if symbols.has_dot && symbols.has_zero {
        return Err(reader.error("found both '.' and the digit '0', expected one of them for dead cells: write live cells as the letter 'O'"));
    }
    if symbols.has_dot && symbols.has_leading_space {
        reader.warn(
            "some rows start with more spaces than others, and those were read as dead cells",
        );
    }
    Ok(())
}

/// What a picture has used, to notice one that could be read in two ways.
#[derive(Default)]
struct Symbols {
    has_dot: bool,
    has_zero: bool,
    has_leading_space: bool,
}

/// Reads up to the end of the line, and gives the row's width.
fn picture_row(reader: &mut Reader<'_>, mut at: Point, symbols: &mut Symbols) -> Result<u64> {
    let mut width = 0;
    while let Some(symbol) = reader.text.peek().filter(|&symbol| symbol != b'\n') {
        let length = reader.text.head().iter().take_while(|&&same| same == symbol).count();
        match symbol {
            b'O' | b'o' | b'*' | b'X' | b'x' | b'1' => {
                reader.push(Segment { start: at, length: length as u64, state: 1 })?
            }
            b'.' => symbols.has_dot = true,
            b'0' => symbols.has_zero = true,
            b' ' | b'\t' | 0x1a => {}
            _ => {
                return Err(reader.expected(
                    "a live cell ('O', '*', 'X' or '1') or a dead one ('.', '0' or a space)",
                ));
            }
        }
        reader.text.skip(length);
        at.x += length as i64;
        if symbol.is_ascii_graphic() {
            width = at.x as u64;
        }
    }
    Ok(width)
}

/// Reads up to the end of the line, and gives the row's width.
fn matrix_row(reader: &mut Reader<'_>, y: i64, separator: u8) -> Result<u64> {
    let mut x = 0;
    loop {
        let place = reader.text.place();
        let field = reader.text.take_while(|byte| byte != separator && byte != b'\n');
        let is_live = value(&field).ok_or_else(|| {
            reader.error_at(
                place,
                format!(
                    "found {}, expected 0 or 1: a matrix has no titles or labels",
                    quoted(field.trim())
                ),
            )
        })?;
        reader.push(Segment { start: Point::new(x, y), length: 1, state: is_live.into() })?;
        x += i64::from(separator != b' ' || !field.trim_matches(['[', ']']).is_empty());
        if reader.text.peek() != Some(separator) {
            return Ok(x as u64);
        }
        reader.text.skip(1);
        if separator == b' ' {
            reader.text.skip_blanks();
        }
    }
}

pub(super) fn write(out: &mut dyn Write, export: &mut Export<'_>) -> Written {
    export.write_notes(out, ["!Name: ", "!Author: ", "!"])?;
    let frame = export.frame;
    let repeat = |out: &mut dyn Write, symbol: u8, count: u64| {
        std::io::copy(&mut std::io::repeat(symbol).take(count), out).map(drop)
    };
    let mut at = frame.corner();
    // What the reader will put up with.
    let mut allowance = FREE_BYTES / 2;
    export.each_slab(|cells| {
        for Segment { start, length, .. } in cells.segments() {
            let dead = start.x.abs_diff(if start.y == at.y { at.x } else { frame.x });
            allowance = (allowance + BYTES_PER_SEGMENT).checked_sub(2 * start.y.abs_diff(at.y) + dead + length).ok_or_else(|| {
                Error::input(format!("a {}x{} pattern with such long stretches is too large for plaintext: save it as .rle or .mc", frame.width, frame.height))
            })?;
            for y in at.y..start.y {
                out.write_all(if y == at.y && at.x != frame.x { b"\n" } else { b".\n" })?;
            }
            repeat(out, b'.', dead)?;
            repeat(out, b'O', length)?;
            at = Point::new(start.x + length as i64, start.y);
        }
        Ok(())
    })?;
    Ok(out.write_all(if at == frame.corner() { b".\n" } else { b"\n" })?)
}
