//! Mirek's Cellebration files, `.mcl`: tagged lines, of which those after `#L` hold runs of cells.

use super::reader::Reader;
use super::scanner::Place;
use crate::error::{Result, quoted};
use crate::life::{Point, Rect, Segment, Size, Topology, Universe};

/// States per prefix: `A` to `X`, then `aA` to `aX`, and so on.
const LETTERS: u8 = 24;
/// The games whose rules Golly's notations can express.
const GAMES: [&str; 3] = ["Life", "Generations", "Larger than Life"];

#[derive(Default)]
struct Cursor {
    at: Point,
    count: Option<u64>,
    prefix: u8,
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<()> {
    let (mut cursor, mut has_rule, mut board, mut wraps) = (Cursor::default(), false, None, None);
    let mut strange_game = None;
    while let Some(symbol) = reader.text.skip_space() {
        if symbol != b'#' {
            return Err(reader.expected("a line that begins with '#'"));
        }
        let (place, tag) =
            (reader.text.place(), reader.text.take_while(|byte| !byte.is_ascii_whitespace()));
        if tag == "#L" {
            runs(reader, &mut cursor)?;
            continue;
        }
        let line = reader.text.line();
        let unexpected = |what: &str| {
            reader.error_at(place, format!("found {}, expected {what}", quoted(line.trim())))
        };
        match tag.as_str() {
            "#GAME" if !GAMES.contains(&line.trim()) => {
                strange_game = Some(unexpected(
                    "Life, Generations or Larger than Life, or a #GOLLY line with the rule",
                ))
            }
            "#BOARD" => match line.trim().parse::<Size>() {
                Ok(size) => board = Some(size),
                Err(_) if reader.options.is_grid_given => {}
                Err(_) => return Err(unexpected("a size such as 300x200")),
            },
            "#WRAP" => {
                wraps = Some(line.trim().parse::<u8>().map_err(|_| unexpected("0 or 1"))? != 0)
            }
            "#GOLLY" | "#RULE" if !has_rule && (tag == "#GOLLY" || strange_game.is_none()) => {
                has_rule = true;
                reader.set_rule(&line, Place { column: tag.len() as u64 + 2, ..place })?;
            }
            "#D" => reader.comment(&line),
            _ => {}
        }
    }
    if let Some(refusal) = strange_game.filter(|_| !has_rule && reader.options.given_rule.is_none())
    {
        return Err(refusal);
    }
    if let Some((size, wraps)) = board.zip(wraps).filter(|_| reader.pattern.universe.is_none()) {
        reader.pattern.universe =
            Some(Universe::new(if wraps { Topology::Torus } else { Topology::Bounded }, size)?);
    }
    // It is centred by its live cells.
    reader.keep_coordinates();
    reader.pattern.position = Some(reader.pattern.frame().middle().negated());
    Ok(())
}

/// Reads the rest of a line. A run may go on in the next.
fn runs(reader: &mut Reader<'_>, cursor: &mut Cursor) -> Result<()> {
    while let Some(symbol) = reader.text.skip_blanks().filter(|&symbol| symbol != b'\n') {
        let length = cursor.count.unwrap_or(1);
        match (symbol, cursor.prefix) {
            (b'0'..=b'9', 0) if length < 1 << 32 => {
                cursor.count = Some(10 * cursor.count.unwrap_or(0) + u64::from(symbol - b'0'))
            }
            (b'a'..=b'j', 0) => cursor.prefix = symbol - b'a' + 1,
            (b'$', 0) if length > 0 => {
                *cursor =
                    Cursor { at: Point::new(0, cursor.at.y + length as i64), ..Cursor::default() }
            }
            (b'.', 0) | (b'A'..=b'X', ..10) | (b'A'..=b'O', 10) => {
                let state =
                    if symbol == b'.' { 0 } else { LETTERS * cursor.prefix + (symbol - b'A') + 1 };
                reader.push(Segment { start: cursor.at, length, state })?;
                *cursor = Cursor {
                    at: cursor.at.plus(Point::new(length as i64, 0)),
                    ..Cursor::default()
                };
            }
            _ => return Err(reader.expected("a count, '.', a state's letter or '$'")),
        }
        if !Rect::EVERYWHERE.contains(cursor.at) {
            return Err(reader.expected("a pattern that fits in the universe"));
        }
        reader.text.skip(1);
    }
    Ok(())
}
