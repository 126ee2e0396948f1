//! Run-length encoding (RLE), with Golly's extensions for position, generation and multiple states.
//!
//! After a header such as `x = 3, y = 3, rule = B3/S23`, `b` is a dead cell, `o` a live one, `$`
//! the end of a row and `!` the end of the pattern. A number repeats the symbol after it, so a
//! glider is `bo$2bo$3o!`. With more states, `.` is dead and capital letters are the other states.

use std::hint::select_unpredictable;
use std::io::Write;

use super::detect::is_rle_header;
use super::reader::Reader;
use super::rle_trailer;
use super::writer::Export;
use crate::error::{Result, quoted};
use crate::life::{BRICK, CellRun, Point, Rect};
use crate::platform::files::Written;

const MAX_LINE_LENGTH: usize = 70;
/// The number of states for each prefix: states are `A` to `X`, then `pA` to `pX`, and so on.
const LETTERS: u32 = 24;

/// Reads a pattern. Its first `after_lines` lines are prose, and become comments.
pub(super) fn read(reader: &mut Reader<'_>, after_lines: usize) -> Result<()> {
    for _ in 0..after_lines {
        if reader.text.skip_blanks() == Some(b'#') {
            comment_line(reader)?;
            continue;
        }
        let line = reader.text.line();
        if !line.is_empty() {
            reader.warn("the text before its header was read as comments");
            reader.comment(line.trim_start_matches('!'));
        }
    }
    let mut has_header = false;
    loop {
        match reader.text.skip_space() {
            Some(b'#') => comment_line(reader)?,
            Some(b'x' | b'X') if !has_header && starts_header(reader) => {
                header(reader)?;
                has_header = true;
            }
            None if !has_header => return Err(reader.expected("a pattern")),
            _ => break,
        }
    }
    check_rows_are_ended(reader)?;
    if body(reader)? {
        reader.text.skip(1);
        rle_trailer::read(reader)?;
    } else if has_header {
        reader.warn("it has no closing '!', so it may be cut off");
    }
    Ok(())
}

/// Rejects a body that was typed with one row on each line and no `$`, which would otherwise be
/// read as a single long row.
fn check_rows_are_ended(reader: &mut Reader<'_>) -> Result<()> {
    let head = reader.text.head();
    let body = head[..memchr::memchr(b'!', head).unwrap_or(head.len())].trim_ascii();
    // A pattern of one row has no '$' either, but its lines are wrapped near the usual length.
    let is_wrapped = |end: usize| end + 10 >= MAX_LINE_LENGTH && reader.pattern.height < 2;
    let first_end = memchr::memchr(b'\n', body).filter(|_| reader.pattern.height != 1);
    if first_end.is_some_and(|end| !is_wrapped(end))
        && memchr::memchr(b'$', body).is_none()
        && body.len() < 1 << 17
    {
        return Err(reader.error("found several lines and no '$', expected a '$' after each row: a line's end does not end a row in RLE"));
    }
    Ok(())
}

fn starts_header(reader: &Reader<'_>) -> bool {
    let head = reader.text.head();
    is_rle_header(&String::from_utf8_lossy(&head[..head.len().min(16)]))
}

fn comment_line(reader: &mut Reader<'_>) -> Result<()> {
    let place = reader.text.place();
    let line = reader.text.line();
    let point = |reader: &Reader<'_>, text: &str| {
        text.parse::<Point>().map_err(|error| reader.error_at(place, error.to_string()))
    };
    if let Some(fields) = line.strip_prefix("#CXRLE") {
        let fields =
            fields.split('=').map(str::trim).collect::<Vec<_>>().join("=").replace(", ", ",");
        for field in fields.split_whitespace() {
            match field.split_once('=') {
                Some(("Pos", position)) => reader.pattern.position = Some(point(reader, position)?),
                Some(("Gen", generation)) => reader.set_generation(generation, place)?,
                _ => {}
            }
        }
        return Ok(());
    }
    let (tag, text) = line.split_at_checked(2).unwrap_or(("#", &line[1..]));
    let words: Vec<&str> = text.split_whitespace().collect();
    // A letter is a tag only if it stands alone: "#Oscillator" has no author.
    match if text.is_empty() || text.starts_with(char::is_whitespace) { tag } else { "#" } {
        "#N" => reader.set_name(text),
        "#O" => reader.set_author(text),
        "#C" | "#c" | "#D" => reader.comment(text),
        "#r" => reader.set_rule(text, place)?,
        "#P" | "#R"
            if words.len() == 2 && words.iter().all(|word| word.parse::<i128>().is_ok()) =>
        {
            reader.pattern.position = Some(point(reader, &words.join(","))?);
        }
        "#R" if words.len() == 1 => reader.set_rule(text, place)?,
        _ => reader.comment(&line[1..]),
    }
    Ok(())
}

/// Reads a header such as `x = 3, y = 3, rule = B3/S23`. The body may follow on the same line.
fn header(reader: &mut Reader<'_>) -> Result<()> {
    let [width, height] = [side(reader, b'x')?, side(reader, b'y')?];
    (reader.pattern.width, reader.pattern.height) = (width, height);
    while let Some(b'r' | b'R' | b'h' | b'v') =
        reader.text.skip_while(|byte| b" \t,;".contains(&byte))
    {
        let key = reader.text.take_while(|byte| byte.is_ascii_alphabetic());
        equals(reader)?;
        if !key.eq_ignore_ascii_case("rule") {
            // Some programs add `h` and `v`, which are offsets for their own display.
            reader.integer("a number")?;
            continue;
        }
        let place = reader.text.place();
        // A rule may contain spaces ("Day & Night"), so it takes the whole line, unless a '$' or a
        // '!' shows that the body is on this line too.
        let rule = if reader.text.head_line().iter().any(|byte| b"$!".contains(byte)) {
            reader.text.take_while(|byte| !byte.is_ascii_whitespace() && byte != b'!')
        } else {
            reader.text.line()
        };
        return reader.set_rule(rule.trim().trim_end_matches([',', ';']), place);
    }
    Ok(())
}

/// Reads `x = N` or `y = N`.
fn side(reader: &mut Reader<'_>, name: u8) -> Result<u64> {
    let next = reader.text.skip_while(|byte| b" \t,;".contains(&byte));
    if !next.is_some_and(|byte| byte.eq_ignore_ascii_case(&name)) {
        return Err(reader.expected(&format!("'{} = ' and a size", char::from(name))));
    }
    reader.text.skip(1);
    equals(reader)?;
    let digits = reader.text.take_while(|byte| byte.is_ascii_digit() || byte == b'-');
    if digits.is_empty() {
        return Err(reader.expected("a size"));
    }
    // The size is used only to centre the pattern, so an impossible one is treated as 0.
    Ok(digits.parse().ok().filter(|&side| side <= Point::LIMIT as u64).unwrap_or(0))
}

fn equals(reader: &mut Reader<'_>) -> Result<()> {
    if reader.text.skip_blanks() != Some(b'=') {
        return Err(reader.expected("'='"));
    }
    reader.text.skip(1);
    reader.text.skip_blanks();
    Ok(())
}

/// Reads the cells, and returns whether they ended with a `!`.
fn body(reader: &mut Reader<'_>) -> Result<bool> {
    let mut at = Point::default();
    let mut count: Option<u64> = None;
    while reader.text.peek().is_some() {
        if count.is_none() {
            short_counts(reader, &mut at)?;
        }
        let Some(symbol) = reader.text.peek() else { break };
        let length = count.unwrap_or(1);
        let state = match symbol {
            b'0'..=b'9' => {
                let digit = u64::from(symbol - b'0');
                count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit));
                if count > Some(2 * Point::LIMIT as u64) {
                    let problem =
                        "found a count above 2^61, expected one that fits in the universe";
                    return Err(reader.error(problem));
                }
                reader.text.skip(1);
                continue;
            }
            b'!' => return Ok(true),
            b'#' if reader.text.place().column == 1 => {
                comment_line(reader)?;
                continue;
            }
            b' ' | b'\t' if count.is_some() => {
                // A line's number, or a count from `uniq -c`, would become part of the first run.
                let (place, next) = (reader.text.place(), reader.text.skip_blanks());
                let is_first = at == Point::default();
                if next.is_some_and(|next| next.is_ascii_digit() || is_first && next != b'\n') {
                    reader.warn_at(place, "a number is followed by a space: remove the number if it is not a count of cells, and otherwise the space");
                }
                continue;
            }
            // Some editors end a file with Ctrl-Z.
            b' ' | b'\t' | b'\n' | 0x0c | 0x1a => {
                reader.text.skip(1);
                reader.text.skip_space();
                continue;
            }
            b'$' => None,
            _ => Some(state(reader, symbol)?),
        };
        let start = at;
        at = match state {
            Some(_) => Point::new(at.x + length as i64, at.y),
            None => {
                reader.text.skip(1);
                Point::new(if length == 0 { at.x } else { 0 }, at.y + length as i64)
            }
        };
        if !Rect::EVERYWHERE.contains(at) {
            return Err(reader.error("found a pattern more than 2^61 cells across, expected one that fits in the universe"));
        }
        reader.push(start, length, state.unwrap_or(0))?;
        count = None;
    }
    Ok(false)
}

const LETTER: u8 = 0x10;
const DIGIT: u8 = 0x20;
const LIVE: u8 = 0x40;

/// The class of each byte, for [`short_counts`]. The low four bits are the run length for the next
/// letter: a digit's value, or 1 after a letter. A table is used because comparisons would compile
/// to branches, which are unpredictable in a soup.
const SYMBOLS: [u8; 256] = {
    let mut symbols = [0; 256];
    symbols[b'b' as usize] = LETTER | 1;
    symbols[b'o' as usize] = LETTER | LIVE | 1;
    let mut digit = 2;
    while digit <= 9 {
        symbols[(b'0' + digit) as usize] = DIGIT | digit;
        digit += 1;
    }
    symbols
};

/// The fast path of the parser. It consumes `b` and `o` with at most one digit before them, which
/// is nearly all of a soup, and stops at anything else.
#[inline(never)]
fn short_counts(reader: &mut Reader<'_>, at: &mut Point) -> Result<()> {
    let head = reader.text.head();
    let (mut used, mut words) = (0, [0u32; 64]);
    // `position` counts the cells so far. `pending` holds the word that contains it, and the next.
    let (mut position, mut length, mut pending) = (0, 1, 0u64);
    let mut allowed = LETTER | DIGIT;
    // No branch here depends on which of the two letters comes, or whether a digit did.
    for (index, &byte) in head.iter().enumerate() {
        let symbol = SYMBOLS[usize::from(byte)];
        if symbol & allowed == 0 && byte == b'\n' {
            continue;
        }
        if symbol & allowed == 0 || position >= 32 * (words.len() - 1) {
            break;
        }
        let (is_digit, is_live) = (symbol & DIGIT != 0, symbol & LIVE != 0);
        allowed = (LETTER | DIGIT) & !(symbol & DIGIT);
        pending |= (u64::from(is_live) << length).saturating_sub(1) << (position % 32);
        words[position / 32] = pending as u32;
        let end = position + select_unpredictable(is_digit, 0, length);
        pending >>= (end ^ position) & 32;
        position = end;
        used = select_unpredictable(is_digit, used, index + 1);
        length = usize::from(symbol & 15);
    }
    words[position / 32] = pending as u32;
    reader.text.skip(used);
    // Each word of cells straddles two bricks, unless `at` is the start of one.
    let (first_column, shift) = (at.x.div_euclid(BRICK), at.x.rem_euclid(BRICK));
    for (column, &bits) in (first_column..).zip(&words[..position.div_ceil(32)]) {
        reader.text.runs += u64::from(bits != 0);
        let wide = u64::from(bits) << shift;
        reader.pattern.cells.push_brick(at.y, column, &[wide as u32]);
        reader.pattern.cells.push_brick(at.y, column + 1, &[(wide >> BRICK) as u32]);
    }
    at.x += position as i64;
    reader.check_memory(reader.pattern.cells.bytes().into())
}

/// Reads the state that starts with `symbol`.
fn state(reader: &mut Reader<'_>, symbol: u8) -> Result<u8> {
    if !matches!(symbol, b'b' | b'.' | b'o'..=b'z' | b'A'..=b'X' | b'*') {
        return Err(reader.expected("a count, 'b', 'o', a state's letter, '$' or '!'"));
    }
    reader.text.skip(1);
    match (symbol, reader.text.peek()) {
        (b'b' | b'.', _) => Ok(0),
        (b'A'..=b'X', _) => Ok(symbol - b'A' + 1),
        (b'p'..=b'y', Some(letter @ b'A'..=b'X')) => {
            let state = LETTERS * u32::from(symbol - b'o') + u32::from(letter - b'A') + 1;
            let name = quoted(&String::from_utf8_lossy(&[symbol, letter]));
            let state = u8::try_from(state).map_err(|_| {
                reader.error(format!("found {name}, expected a state up to 'yO', which is 255"))
            })?;
            reader.text.skip(1);
            Ok(state)
        }
        (b'x', Some(b' ' | b'=')) if reader.text.skip_blanks() == Some(b'=') => {
            Err(reader.error("found a second header, expected '!' to end the first pattern"))
        }
        // Old files mark some live cells with other letters.
        _ => Ok(1),
    }
}

/// Writes a pattern, followed by its rule table if the recipient may not have that.
pub(super) fn write(out: &mut dyn Write, export: &mut Export<'_>) -> Written {
    let frame = export.frame;
    let mut fields = String::new();
    if let Some(offset) = export.offset {
        let Point { x, y } = frame.corner().plus(offset);
        fields += &format!(" Pos={x},{y}");
    }
    if export.about.generation > 0 {
        fields += &format!(" Gen={}", export.about.exact_generation());
    }
    if !fields.is_empty() {
        writeln!(out, "#CXRLE{fields}")?;
    }
    export.write_notes(out, ["#N ", "#O ", "#C "])?;
    export.write_randomness(out)?;
    writeln!(out, "x = {}, y = {}, rule = {}", frame.width, frame.height, export.rule_string())?;

    let is_multistate = export.is_multistate;
    let mut body = Body { text: Vec::new(), line_length: 0 };
    let mut at = frame.corner();
    export.each_slab(|cells| {
        cells.for_each_run(|CellRun { start, length, state }| {
            if start.y != at.y {
                body.token(start.y.abs_diff(at.y), b'$', None);
                at = Point::new(frame.x, start.y);
            }
            if start.x != at.x {
                body.token(start.x.abs_diff(at.x), if is_multistate { b'.' } else { b'b' }, None);
            }
            let (prefix, letter) = ((state - 1) / LETTERS as u8, (state - 1) % LETTERS as u8);
            let symbol = if is_multistate { b'A' + letter } else { b'o' };
            body.token(length, symbol, (prefix > 0).then_some(b'o' + prefix));
            at.x = start.x + length as i64;
        });
        out.write_all(&body.text)?;
        body.text.clear();
        Ok(())
    })?;
    body.token(1, b'!', None);
    out.write_all(&body.text)?;
    writeln!(out)?;
    Ok(export.write_table(out, "")?)
}

/// The encoded cells that have not been written out yet, wrapped into lines.
struct Body {
    text: Vec<u8>,
    line_length: usize,
}

impl Body {
    /// Appends a count and its symbol, keeping them on one line. A count of 1 is left out.
    #[inline(always)]
    fn token(&mut self, count: u64, symbol: u8, prefix: Option<u8>) {
        if count < 10 && prefix.is_none() {
            // Always write two bytes, and drop one if the count is 1, to avoid an unpredictable
            // branch.
            let unused = usize::from(count == 1);
            self.make_room(2 - unused);
            let first = select_unpredictable(count == 1, symbol, b'0' + count as u8);
            self.text.extend_from_slice(&[first, symbol]);
            self.text.truncate(self.text.len() - unused);
        } else {
            let digits = if count == 1 { String::new() } else { count.to_string() };
            self.make_room(digits.len() + prefix.iter().len() + 1);
            self.text.extend(digits.bytes().chain(prefix).chain([symbol]));
        }
    }

    /// Accounts for a token of this length, starting a new line if it would not fit.
    #[inline(always)]
    fn make_room(&mut self, length: usize) {
        if self.line_length + length > MAX_LINE_LENGTH {
            self.text.push(b'\n');
            self.line_length = 0;
        }
        self.line_length += length;
    }
}
