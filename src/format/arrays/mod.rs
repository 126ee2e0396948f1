//! Files that hold every cell of a rectangle, dead or not: NumPy's arrays, CSV, PBM and PNG.

mod csv;
mod npy;
mod pbm;
mod png;
mod sink;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

pub(crate) use self::png::CellLayout;
pub(super) use csv::{holds_states, read_states};
use sink::{LONGEST_SIDE, RowSink, check_size};

use super::reader::ReadOptions;
use crate::error::{Error, Result};
use crate::life::{Pattern, Rect};
use crate::platform::files::{Written, write_atomically};

/// The pattern, if `magic`, with which `input` begins, is that of a binary array or a PBM.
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
        io::ErrorKind::OutOfMemory => Error::TooLarge(format!("{name}: {why}")),
        _ => Error::input(format!("{name} is a {what} that cannot be used: {why}")),
    });
    sink.pattern.warnings.iter_mut().for_each(|warning| *warning = format!("{name}: {warning}"));
    Some(outcome.map(|()| sink.pattern))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArrayFormat {
    Npy,
    Csv,
    Pbm,
}

impl ArrayFormat {
    /// Refuses a rectangle, if it is known, or states that it cannot hold.
    pub fn check(self, rect: Option<Rect>, is_multistate: bool) -> Result<()> {
        if is_multistate && self == Self::Pbm {
            return Err(Error::input("a .pbm holds only two states: save more as .npy or .csv"));
        }
        rect.map_or(Ok(()), |rect| check_size(rect.width, rect.height)).map_err(Error::TooLarge)
    }

    /// `states_of` gives the rows of a part of `rect`, one byte a cell.
    pub fn save(
        self,
        path: &Path,
        rect: Rect,
        mut states_of: impl FnMut(Rect) -> Result<Vec<u8>>,
    ) -> Result<()> {
        write_atomically(path, |out| {
            self.write_header(out, rect)?;
            for slab in (rect.area() > 0).then(|| rect.slabs(LONGEST_SIDE)).into_iter().flatten() {
                let states = states_of(slab)?;
                states.chunks(slab.width as usize).try_for_each(|row| self.write_row(out, row))?;
            }
            Written::Ok(())
        })
    }

    fn write_header(self, out: &mut dyn Write, rect: Rect) -> io::Result<()> {
        match self {
            Self::Npy => npy::write_header(out, rect),
            Self::Csv => Ok(()),
            Self::Pbm => writeln!(out, "P4\n{} {}", rect.width, rect.height),
        }
    }

    fn write_row(self, out: &mut dyn Write, states: &[u8]) -> io::Result<()> {
        match self {
            Self::Npy => out.write_all(states),
            Self::Csv => csv::write_row(out, states),
            Self::Pbm => pbm::write_row(out, states),
        }
    }
}
