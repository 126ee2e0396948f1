//! Writing LifeWiki's plaintext format, `.cells`. It is read by `freeform`.

use std::io::{Read, Write};

use super::scanner::{BYTES_PER_RUN, FREE_BYTES};
use super::writer::Export;
use crate::error::Error;
use crate::life::{CellRun, Point};
use crate::platform::files::Written;

pub(super) fn write(out: &mut dyn Write, export: &mut Export<'_>) -> Written {
    export.write_notes(out, ["!Name: ", "!Author: ", "!"])?;
    let frame = export.frame;
    let repeat = |out: &mut dyn Write, symbol: u8, count: u64| {
        std::io::copy(&mut std::io::repeat(symbol).take(count), out).map(drop)
    };
    let too_large = || {
        Error::input(format!(
            "a {}x{} pattern with such long stretches is too large for plaintext: save it as .rle or .mc",
            frame.width, frame.height
        ))
    };
    let mut at = frame.corner();
    // The scanner gives up on a text with too many bytes for its live cells. Keep within that
    // limit, so that the file can be read back.
    let mut bytes_left = FREE_BYTES / 2;
    export.each_slab(|cells| {
        for CellRun { start, length, .. } in cells.runs() {
            let dead = start.x.abs_diff(if start.y == at.y { at.x } else { frame.x });
            let bytes = 2 * start.y.abs_diff(at.y) + dead + length;
            bytes_left = (bytes_left + BYTES_PER_RUN).checked_sub(bytes).ok_or_else(too_large)?;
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
