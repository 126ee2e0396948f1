//! The symbols that stand for cells, and the check that a picture uses them consistently.

use crate::error::Result;
use crate::format::reader::Reader;
use crate::format::scanner::Location;

const LIVE: &str = "O*oXx#1@█■●";
const DEAD: &str = ".0-_b·□○";
pub(super) const SEPARATORS: [char; 4] = [';', '\t', ',', '|'];

pub(super) fn is_live(symbol: char) -> bool {
    LIVE.contains(symbol)
}

pub(super) fn is_dead(symbol: char) -> bool {
    DEAD.contains(symbol)
}

pub(super) fn is_cell(symbol: char) -> bool {
    is_live(symbol) || is_dead(symbol)
}

/// Whether either of a picture's two symbols has the opposite meaning when it is read.
pub(crate) fn would_be_read_inverted(live: char, dead: char) -> bool {
    live == ' ' || is_dead(live) || is_live(dead)
}

/// The cell symbol that a field stands for, or a space if it is empty. Values such as `TRUE` and
/// `1.0` become `1` or `0`. Returns `None` if the field is not a single cell.
pub(super) fn of_field(field: &str) -> Option<char> {
    let field = field.trim().trim_matches(['"', '\'']).trim();
    let mut symbols = field.chars();
    match (symbols.next(), symbols.next()) {
        (None, _) => Some(' '),
        (Some(symbol), None) => is_cell(symbol).then_some(symbol),
        _ if field.eq_ignore_ascii_case("false") => Some('0'),
        _ if field.eq_ignore_ascii_case("true") => Some('1'),
        // A number needs one digit before its point or exponent: "01" and ".0" are each two cells.
        _ if !field.contains(['.', ',', 'e', 'E']) || !is_one_digit_long(field) => None,
        _ => match field.replace(',', ".").parse::<f64>() {
            Ok(0.0) => Some('0'),
            Ok(1.0) => Some('1'),
            _ => None,
        },
    }
}

fn is_one_digit_long(number: &str) -> bool {
    number.trim_start_matches(['-', '+']).bytes().take_while(u8::is_ascii_digit).count() == 1
}

/// The symbols that a picture has used so far.
#[derive(Default)]
pub(super) struct Symbols {
    live: Option<char>,
    /// A second live symbol, and where it first appeared.
    other_live: Option<(char, Location)>,
    dead: Option<char>,
    /// The first space between two cells of a row that has no separator.
    inner_space: Option<Location>,
}

impl Symbols {
    /// Records a symbol, and returns whether it is live. An unknown symbol or a second dead one is
    /// an error.
    pub fn take(&mut self, reader: &Reader<'_>, symbol: char, place: Location) -> Result<bool> {
        if Some(symbol) == self.live {
            return Ok(true);
        } else if Some(symbol) == self.dead {
            return Ok(false);
        }

        match (self.live, self.dead) {
            (None, _) if is_live(symbol) => self.live = Some(symbol),
            (Some(_), _) if is_live(symbol) => {
                self.other_live =
                    self.other_live.filter(|_| symbol != '#').or(Some((symbol, place)));
            }
            (_, None) if is_dead(symbol) => self.dead = Some(symbol),
            (_, Some(dead)) if is_dead(symbol) => {
                let mut problem = format!(
                    "found both '{dead}' and '{symbol}', expected one of them for dead cells"
                );
                if [symbol, dead].contains(&'0') {
                    problem += ": write live cells as the letter 'O'";
                }
                return Err(reader.error_at(place, problem));
            }
            _ => return Err(reader.unexpected(place, &symbol.to_string(), EXPECTED)),
        }
        Ok(is_live(symbol))
    }

    pub fn take_inner_space(&mut self, place: Location) {
        self.inner_space.get_or_insert(place);
    }

    pub fn has_dead_symbol(&self) -> bool {
        self.dead.is_some()
    }

    /// Whether any cell has been read as dead, from a symbol or from a space.
    pub fn has_dead_cells(&self) -> bool {
        self.dead.is_some() || self.inner_space.is_some()
    }

    /// Whether `text` starts with at least two of this picture's symbols, including a live one.
    pub fn could_start(&self, text: &str) -> bool {
        let is_own = |symbol: &char| [self.live, self.dead].contains(&Some(*symbol));
        let start: Vec<char> = text.chars().take_while(is_own).collect();
        start.len() > 1 && self.live.is_some_and(|live| start.contains(&live))
    }

    /// Reports the ambiguities that can be judged only once the whole picture has been read.
    pub fn finish(&self, reader: &mut Reader<'_>) -> Result<()> {
        if let (Some(dead), Some(place)) = (self.dead, self.inner_space) {
            let problem = format!(
                "found a space, which could be a dead cell like '{dead}' or only part the cells: put one between all of them, or none"
            );
            return Err(reader.error_at(place, problem));
        }
        let (Some(live), Some((symbol, place))) = (self.live, self.other_live) else {
            return Ok(());
        };
        // LifeWiki marks some live cells with another letter. A '#' may begin a comment instead.
        if self.dead.is_none() || [live, symbol].contains(&'#') {
            let problem = format!(
                "found both '{live}' and '{symbol}', and either could be the live one: write live cells as 'O' and dead ones as '.'"
            );
            return Err(reader.error_at(place, problem));
        }
        reader.warn_at(place, &format!("both '{live}' and '{symbol}' were read as live cells"));
        Ok(())
    }
}

pub(super) const EXPECTED: &str =
    "a live cell ('O', '*', 'X', '#' or '1') or a dead one ('.', '-', '_', 'b', '0' or a space)";
