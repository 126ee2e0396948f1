//! Reading apgcodes, Catagolue's names for objects, such as `xq4_153`.
//!
//! The part after the underscore encodes the cells in strips of five rows. Each of `0` to `9` and
//! `a` to `v` is one column of a strip, with its top cell in the lowest bit. `w` and `x` are two
//! and three empty columns, `y` and the next digit are 4 to 39 of them, and `z` starts the next
//! strip.

use super::reader::Reader;
use crate::error::Result;
use crate::life::Point;

const STRIP_ROWS: i64 = 5;

/// Whether `text` starts like the code of a still life, an oscillator or a spaceship.
pub(crate) fn is_apgcode(text: &str) -> bool {
    let rest = ["xs", "xp", "xq"].into_iter().find_map(|prefix| text.strip_prefix(prefix));
    rest.and_then(|rest| rest.split_once('_'))
        .is_some_and(|(number, _)| number.parse::<u64>().is_ok())
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<()> {
    while let Some(b'#' | b'!') = reader.text.skip_space() {
        let line = reader.text.line();
        reader.labelled_comment(&line[1..]);
    }
    let mut code = reader.text.take_while(|byte| byte != b'_') + "_";
    let digit = |reader: &mut Reader<'_>, code: &mut String| {
        let symbol = reader.text.peek().filter(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'z'))?;
        reader.text.skip(1);
        code.push(symbol.into());
        char::from(symbol).to_digit(36).map(i64::from)
    };
    if reader.text.peek().is_some() {
        reader.text.skip(1);
    }

    let mut at = Point::default();
    let mut population = 0u64;
    while let Some(value) = digit(reader, &mut code) {
        match value {
            // These are the values of 'w', 'x', 'y' and 'z'.
            32 => at.x += 2,
            33 => at.x += 3,
            34 => match digit(reader, &mut code) {
                Some(more) => at.x += 4 + more,
                None => return Err(reader.expected("a digit or a letter after 'y'")),
            },
            35 => at = Point::new(0, at.y + STRIP_ROWS),
            column => {
                for row in (0..STRIP_ROWS).filter(|row| column >> row & 1 == 1) {
                    reader.list(Point::new(at.x, at.y + row))?;
                    population += 1;
                }
                at.x += 1;
            }
        }
    }
    // A Catagolue URL has the rule after the code, as in `xq4_153/b3s23`.
    if !code.ends_with('_') && reader.text.peek() == Some(b'/') {
        reader.text.skip(1);
        let (place, rule) = (reader.text.place(), reader.text.line());
        reader.set_rule(rule.trim().trim_end_matches('/'), place)?;
    }
    if code.ends_with('_') || reader.text.skip_space().is_some() {
        let expected = "0-9 or a-z: only the apgcodes of two-state patterns are supported";
        return Err(reader.expected(expected));
    }
    if code.starts_with("xs") && !code.starts_with(&format!("xs{population}_")) {
        reader
            .warn(&format!("it spells out {population} cells, which is not what its prefix says"));
    }
    reader.place_listed();
    reader.pattern.position = None;
    reader.set_name(&code);
    Ok(())
}
