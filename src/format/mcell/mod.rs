//! Reading MCell (Mirek's Cellebration) files, `.mcl`. Each line starts with a tag, such as `#RULE`
//! or `#BOARD`, and the `#L` lines hold the cells in a run-length encoding.

mod games;

use games::{GAMES, Translation};

use super::reader::Reader;
use super::scanner::Location;
use crate::error::{Result, quoted};
use crate::life::{Point, Rect, Universe};

/// The number of states for each prefix: states are `A` to `X`, then `aA` to `aX`, and so on.
const LETTERS: u8 = 24;

/// The position of the next run, and the parts of it that have been read. It lasts from one line to
/// the next.
#[derive(Default)]
struct Cursor {
    at: Point,
    count: Option<u64>,
    prefix: u8,
}

impl Cursor {
    /// Begins a new run at `at`.
    fn move_to(&mut self, at: Point) {
        *self = Self { at, ..Self::default() };
    }
}

/// The text after a tag, and its position in the file.
struct Value {
    text: String,
    place: Location,
}

/// The tags that give the rule and the grid.
#[derive(Default)]
struct Settings {
    game: String,
    rule: Option<Value>,
    /// The `#GOLLY` line, which gives the rule in Golly's notation.
    golly_rule: Option<Value>,
    board: Option<Value>,
    wraps: bool,
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<()> {
    let (mut cursor, mut settings) = (Cursor::default(), Settings::default());
    // Some editors end a file with Ctrl-Z.
    while let Some(symbol) =
        reader.text.skip_while(|byte| byte.is_ascii_whitespace() || byte == 0x1a)
    {
        if symbol != b'#' {
            untagged_line(reader)?;
            continue;
        }
        let tag = reader.text.take_while(|byte| byte == b'#' || byte.is_ascii_alphabetic());
        if tag == "#L" {
            read_cells(reader, &mut cursor)?;
        } else {
            settings.read_line(reader, &tag)?;
        }
    }
    let is_extended_history = settings.set_rule(reader)?;
    settings.set_grid(reader)?;

    // MCell saves a cell's age as its state. As in Golly, a state beyond the rule's is read as 1.
    let states = reader.pattern.rule.or(reader.options.given_rule).unwrap_or_default().states();
    reader.pattern.cells = reader.pattern.cells.with_states(|state| {
        let state = if is_extended_history { games::history_state(state) } else { state };
        if u16::from(state) < states { state } else { 1 }
    });

    // The file gives no position, so the bounding box is centred on the origin.
    reader.keep_coordinates();
    reader.pattern.position = Some(reader.pattern.frame().middle().negated());
    Ok(())
}

/// Reads a line with no tag. Prose, as in an email, becomes a comment. A line that looks like
/// wrapped cells is an error, because treating it as a comment would lose them.
fn untagged_line(reader: &mut Reader<'_>) -> Result<()> {
    let (place, line) = (reader.text.place(), reader.text.line());
    let is_of_a_run = |symbol: char| matches!(symbol, '0'..='9' | 'A'..='X' | '.' | '$');
    if line.trim().chars().all(is_of_a_run) || line.contains('$') && !line.trim().contains(' ') {
        return Err(reader.unexpected(place, line.trim(), "'#L' before cells"));
    }
    reader.comment(line.strip_prefix('!').unwrap_or(&line));
    Ok(())
}

impl Settings {
    /// Reads the rest of a line that begins with `tag`.
    fn read_line(&mut self, reader: &mut Reader<'_>, tag: &str) -> Result<()> {
        let (place, line) = (reader.text.place(), reader.text.line());
        let value = Value { text: line.trim().into(), place };
        match tag.to_ascii_uppercase().as_str() {
            "#GAME" => self.game = value.text,
            "#RULE" => match &mut self.rule {
                // A long rule continues on another `#RULE` line.
                Some(rule) if rule.text.contains(',') && rule.text != value.text => {
                    rule.text += &value.text
                }
                Some(_) => {}
                None => self.rule = Some(value).filter(|rule| !rule.text.is_empty()),
            },
            "#GOLLY" if self.golly_rule.is_none() => {
                // As in Golly, the earlier line wins, if it gives a rule that can be run.
                let is_runnable = |rule: &Value| games::translate(&self.game, &rule.text).is_some();
                if !self.rule.as_ref().is_some_and(is_runnable) {
                    self.golly_rule = Some(value);
                }
            }
            "#BOARD" => self.board = Some(value),
            "#WRAP" => match value.text.parse::<u8>() {
                Ok(number) => self.wraps = number != 0,
                Err(_) => return Err(reader.unexpected(place, &value.text, "0 or 1")),
            },
            "#D" | "#C" | "#" => reader.comment(&line),
            "#N" => reader.set_name(&line),
            "#O" => reader.set_author(&line),
            // The other tags are display settings.
            _ => {}
        }
        Ok(())
    }

    /// Gives the pattern its rule, and says whether that is [`Translation::ExtendedHistory`].
    fn set_rule(&self, reader: &mut Reader<'_>) -> Result<bool> {
        let (translation, place) = match (&self.golly_rule, &self.rule) {
            (Some(rule), _) => (Some(Translation::Notation(rule.text.clone())), rule.place),
            (None, Some(rule)) => (games::translate(&self.game, &rule.text), rule.place),
            (None, None) if ["", "Life"].contains(&self.game.as_str()) => return Ok(false),
            (None, None) => (None, Location { line: 1, column: 1 }),
        };
        match &translation {
            Some(Translation::Notation(rule)) => reader.set_rule(rule, place)?,
            Some(Translation::ExtendedHistory) => reader.set_rule("LifeHistory", place)?,
            Some(Translation::Table(text)) => reader.embedded_rule(text, place)?,
            None if reader.options.given_rule.is_some() => {}
            None => {
                let rule = quoted(self.rule.as_ref().map_or("", |rule| &rule.text));
                let problem = format!(
                    "found the rule {rule} of the game {}, expected a rule of {GAMES}, or a #GOLLY line with the rule",
                    quoted(&self.game)
                );
                return Err(reader.error_at(place, problem));
            }
        }
        reader.resolve_rule()?;
        Ok(matches!(translation, Some(Translation::ExtendedHistory)))
    }

    /// Sets the grid from `#BOARD` and `#WRAP`, unless the rule had a grid suffix. As in Golly, a
    /// side of 0 is infinite.
    fn set_grid(&self, reader: &mut Reader<'_>) -> Result<()> {
        let Some(board) = self.board.as_ref().filter(|_| reader.pattern.universe.is_none()) else {
            return Ok(());
        };
        let sides = board.text.replace(' ', "").replace(['x', 'X'], ",");
        match format!("{}{sides}", if self.wraps { 'T' } else { 'P' }).parse::<Universe>() {
            Ok(universe) => reader.pattern.universe = universe.unless_plane(),
            Err(_) if reader.options.is_grid_given => {}
            Err(_) => {
                return Err(reader.unexpected(board.place, &board.text, "a size such as 300x200"));
            }
        }
        Ok(())
    }
}

/// Reads the cells on a `#L` line. A run may continue on the next line.
fn read_cells(reader: &mut Reader<'_>, cursor: &mut Cursor) -> Result<()> {
    while let Some(symbol) = reader.text.skip_blanks().filter(|&symbol| symbol != b'\n') {
        // Golly reads a count of 0 as 1.
        let length = cursor.count.unwrap_or(1).max(1);
        match (symbol, cursor.prefix) {
            (b'0'..=b'9', 0) if length < 1 << 32 => {
                cursor.count = Some(10 * cursor.count.unwrap_or(0) + u64::from(symbol - b'0'))
            }
            // Some files end their cells with '!' as RLE does, or with Ctrl-Z.
            (b'!' | 0x1a, 0) => {}
            (b'a'..=b'j', 0) => cursor.prefix = symbol - b'a' + 1,
            (b'$', 0) => cursor.move_to(Point::new(0, cursor.at.y + length as i64)),
            (b'.', 0) | (b'A'..=b'X', ..10) | (b'A'..=b'O', 10) => {
                let state =
                    if symbol == b'.' { 0 } else { LETTERS * cursor.prefix + (symbol - b'A') + 1 };
                reader.push(cursor.at, length, state)?;
                cursor.move_to(Point::new(cursor.at.x + length as i64, cursor.at.y));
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
