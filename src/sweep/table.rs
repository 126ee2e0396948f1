//! A sweep's CSV file, which only ever holds its first rows.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::plan::SweepPlan;
use super::row::SweepRow;
use crate::error::{Error, Result};
use crate::numbers::grouped;
use crate::platform::destination::is_stream;
use crate::platform::files::Draft;

pub(super) struct SweepTable {
    path: PathBuf,
    file: File,
}

/// What an earlier sweep left in the file.
#[derive(Default)]
pub(super) struct KeptRows {
    pub count: u64,
    pub last: Option<SweepRow>,
    /// Up to the end of that.
    bytes: u64,
}

pub(super) fn is_of_another_sweep(path: &Path, why: &str) -> Error {
    Error::input(format!(
        "{} is not this sweep's ({why}), and was left as it is: name another file, or delete it",
        path.display()
    ))
}

impl KeptRows {
    /// Shows each to `visit`. Half a row at the end, as a kill leaves, is passed over.
    pub fn of(path: &Path, plan: &SweepPlan, mut visit: impl FnMut(&SweepRow)) -> Result<Self> {
        if is_stream(path) || !path.exists() {
            return Ok(Self::default());
        }
        let mut file = File::open(path).map_err(Error::reading(path))?;
        let bytes = whole_lines(&mut file).map_err(Error::reading(path))?;
        let (mut reader, mut kept) =
            (csv::Reader::from_reader((&file).take(bytes)), Self { bytes, ..Self::default() });
        let is_empty = file.metadata().is_ok_and(|found| found.len() == 0);
        if !is_empty
            && !reader.headers().is_ok_and(|found| found.iter().eq(SweepRow::HEADER.split(',')))
        {
            return Err(is_of_another_sweep(path, "it has other columns"));
        }
        for row in reader.deserialize::<SweepRow>() {
            let expected = (kept.count < plan.runs).then(|| plan.blank_row(kept.count));
            let is_expected = |row: &SweepRow| {
                expected
                    .as_ref()
                    .is_some_and(|own| own.is_in_group_with(row) && own.seed == row.seed)
            };
            let row = row.ok().filter(is_expected).ok_or_else(|| {
                is_of_another_sweep(
                    path,
                    &format!("line {} is of another run", grouped(kept.count + 2)),
                )
            })?;
            if !plan.keeps_to_the_limit(kept.count, &row) {
                let why = format!("line {} was run to another limit", grouped(kept.count + 2));
                return Err(is_of_another_sweep(path, &why));
            }
            visit(&row);
            (kept.count, kept.last) = (kept.count + 1, Some(row));
        }
        Ok(kept)
    }
}

/// The bytes up to the last line's end. It leaves the file at its start.
fn whole_lines(file: &mut File) -> io::Result<u64> {
    const LONGEST_ROW: u64 = 1 << 16;
    let (start, mut tail) = (file.metadata()?.len().saturating_sub(LONGEST_ROW), Vec::new());
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut tail)?;
    file.rewind()?;
    Ok(start + tail.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end as u64 + 1))
}

impl SweepTable {
    pub fn open(path: &Path, kept: &KeptRows) -> Result<Self> {
        let file = match is_stream(path) {
            true => Ok(Draft::new(path)?.file),
            false => File::options().write(true).create(true).truncate(false).open(path).and_then(
                |mut file| {
                    file.set_len(kept.bytes)?;
                    file.seek(SeekFrom::End(0)).map(|_| file)
                },
            ),
        };
        let mut file = file.map_err(Error::writing(path))?;
        if kept.bytes == 0 {
            file.write_all(format!("{}\n", SweepRow::HEADER).as_bytes())
                .map_err(Error::writing(path))?;
        }
        Ok(Self { path: path.into(), file })
    }

    pub fn add(&mut self, rows: &[SweepRow]) -> Result<()> {
        let mut text = Vec::new();
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(&mut text);
        let made = rows.iter().try_for_each(|row| writer.serialize(row));
        drop(writer);
        made.map_err(io::Error::from)
            .and_then(|()| self.file.write_all(&text))
            .map_err(Error::writing(&self.path))
    }
}
