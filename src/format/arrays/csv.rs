//! Matrices of states as text, separated by commas, semicolons or spaces.
//!
//! The reader here is only for multistate rules. Two-state matrices are read by `freeform`.

use std::io::{self, Write};

use crate::error::Result;
use crate::format::reader::Reader;
use crate::life::Point;
use crate::platform::os;

/// Whether `head`, the start of a text, is a matrix with a state above 1. It needs at least three
/// columns, since two would be read as coordinates.
pub(in crate::format) fn holds_states(head: &[u8]) -> bool {
    let mut lines = head.trim_ascii().split(|&byte| byte == b'\n');
    let is_row = |line: &[u8]| line.iter().all(|byte| b"0123456789,;\t ".contains(byte));
    head.iter().any(|byte| (b'2'..=b'9').contains(byte))
        && lines.clone().all(is_row)
        && lines.next().is_some_and(|first| {
            first.split(|byte| !byte.is_ascii_digit()).filter(|field| !field.is_empty()).count() > 2
        })
}

pub(in crate::format) fn read_states(reader: &mut Reader<'_>) -> Result<()> {
    os::leave_out_of_small_wasm!();
    let (mut at, mut width) = (Point::default(), None);
    while reader.text.skip_space().is_some() {
        let place = reader.text.place();
        let value = reader.integer("a state")?;
        let state = u8::try_from(value).map_err(|_| {
            reader.error_at(place, format!("found {value}, expected a state from 0 to 255"))
        })?;
        reader.push(at, 1, state)?;
        at.x += 1;
        if matches!(reader.text.skip_blanks(), Some(b',' | b';')) {
            reader.text.skip(1);
        }
        if !reader.is_at_line_end() {
            continue;
        }
        let first = *width.get_or_insert(at.x);
        if at.x != first {
            return Err(
                reader.error(format!("this row has {} cells, and the first has {first}", at.x))
            );
        }
        reader.end_line()?;
        at = Point::new(0, at.y + 1);
    }
    let pattern = &mut reader.pattern;
    (pattern.width, pattern.height, pattern.is_an_array) =
        (width.unwrap_or(0) as u64, at.y as u64, true);
    Ok(())
}

pub(super) fn write_row(out: &mut dyn Write, states: &[u8]) -> io::Result<()> {
    let mut text = Vec::with_capacity(2 * states.len());
    for &state in states {
        match state {
            0..10 => text.extend([b'0' + state, b',']),
            _ => write!(text, "{state},")?,
        }
    }
    text.pop();
    text.push(b'\n');
    out.write_all(&text)
}
