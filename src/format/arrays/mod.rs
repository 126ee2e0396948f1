//! Dense formats, which store every cell of a rectangle: NumPy arrays, CSV, PBM and PNG.
//!
//! The binary readers decode a row at a time into a [`RowSink`], which builds the pattern and
//! enforces the limits. [`ArrayFormat`] writes all but PNG, which is drawn by `render/`.

mod csv;
mod npy;
mod pbm;
mod png;
mod sink;

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

pub(crate) use self::png::CellLayout;
pub(super) use csv::{holds_states, read_states};
use sink::{MAX_SIDE, RowSink, check_size};

use super::reader::ReadOptions;
use crate::error::{Error, Result};
use crate::life::{Pattern, Rect};
use crate::platform::files::{Written, write_atomically};

/// Reads a NumPy array, a PNG or a PBM, or returns `None` if `magic` identifies none of them.
/// `magic` is a copy of the first bytes of `input`.
pub(super) fn read(
    magic: &[u8],
    input: &mut dyn Read,
    name: &str,
    options: ReadOptions,
) -> Option<Result<Pattern>> {
    type ReadRows = fn(&mut dyn BufRead, &mut RowSink) -> io::Result<()>;
    let (read, what): (ReadRows, _) = match magic {
        [0x93, b'N', ..] => (npy::read, "NumPy array"),
        [0x89, b'P', ..] => (png::read, "PNG picture"),
        [b'P', b'1' | b'4', b' ' | b'\n' | b'\r' | b'\t', ..] => (pbm::read, "PBM picture"),
        _ => return None,
    };
    let mut sink = RowSink::new(options);
    let outcome = read(&mut BufReader::new(input), &mut sink).map_err(|why| match why.kind() {
        io::ErrorKind::UnexpectedEof => Error::input(format!("{name} is a {what} that is cut off")),
        io::ErrorKind::OutOfMemory => Error::too_large(format!("{name}: {why}")),
        _ => Error::input(format!("{name} is a {what} that cannot be used: {why}")),
    });
    sink.pattern.warnings.iter_mut().for_each(|warning| *warning = format!("{name}: {warning}"));
    Some(outcome.map(|()| sink.pattern))
}

/// A dense format that lifewarp writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArrayFormat {
    Npy,
    Csv,
    Pbm,
}

impl ArrayFormat {
    /// Fails if the format cannot hold the states, or if `rect` is given and is too large.
    pub fn check(self, rect: Option<Rect>, is_multistate: bool) -> Result<()> {
        if is_multistate && self == Self::Pbm {
            return Err(Error::input("a .pbm holds only two states: save more as .npy or .csv"));
        }
        rect.map_or(Ok(()), |rect| check_size(rect.width, rect.height)).map_err(Error::too_large)
    }

    /// Saves the cells of `rect`. `states_of` is called for each band of rows, and returns one byte
    /// a cell.
    pub fn save(
        self,
        path: &Path,
        rect: Rect,
        mut states_of: impl FnMut(Rect) -> Result<Vec<u8>>,
    ) -> Result<()> {
        write_atomically(path, |out| {
            match self {
                Self::Npy => npy::write_header(out, rect)?,
                Self::Csv => {}
                Self::Pbm => writeln!(out, "P4\n{} {}", rect.width, rect.height)?,
            }
            if rect.area() == 0 {
                return Ok(());
            }
            for slab in rect.slabs(MAX_SIDE) {
                for row in states_of(slab)?.chunks(slab.width as usize) {
                    match self {
                        Self::Npy => out.write_all(row)?,
                        Self::Csv => csv::write_row(out, row)?,
                        Self::Pbm => pbm::write_row(out, row)?,
                    }
                }
            }
            Written::Ok(())
        })
    }
}
