//! Writes a sweep's CSV file.

use std::io;
use std::path::Path;

use super::row::SweepRow;
use super::run_list::RunList;
use crate::error::{Error, Result};
use crate::platform::files::write_atomically;
use crate::platform::log::LogFile;

/// A log with a row for each run that is done.
pub(super) struct SweepTable {
    pub log: LogFile,
    /// The run of each row, in the file's order.
    pub runs: RunList,
}

impl SweepTable {
    /// Creates the file with its header. It gets its name at once, so that its rows survive a kill.
    pub fn create(path: &Path) -> Result<Self> {
        let mut log = LogFile::create(path)?;
        log.append(header().as_bytes())?;
        log.sync()?;
        Ok(Self { log, runs: RunList::default() })
    }

    /// Appends the `rows` of these `runs`.
    pub fn add(&mut self, runs: &[u64], rows: &[SweepRow]) -> Result<()> {
        let text = to_csv(rows).map_err(Error::writing(self.log.path()))?;
        self.log.append(&text)?;
        runs.iter().for_each(|&run| self.runs.push(run..run + 1));
        Ok(())
    }

    /// Saves the rows. If some belong between earlier ones, the file is then replaced by a sorted one,
    /// as if one sweep had made it all.
    pub fn finish(self) -> Result<()> {
        let Self { mut log, runs } = self;
        log.finish()?;
        if runs.is_in_order() {
            return Ok(());
        }
        let path = log.path().to_owned();
        drop(log);
        let records = read_records(&path).map_err(Error::reading(&path))?;
        // The header has no run, and so stays first.
        let runs = std::iter::once(None).chain(runs.iter().map(Some));
        if records.len() != runs.clone().count() {
            return Err(Error::failed(format!("{} changed during the sweep", path.display())));
        }
        let mut records: Vec<_> = runs.zip(records).collect();
        records.sort_by_key(|(run, _)| *run);
        write_atomically(&path, |out| {
            let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(out);
            for (_, record) in &records {
                writer.write_byte_record(record).map_err(io::Error::from)?;
            }
            Ok(writer.flush()?)
        })
    }
}

fn read_records(path: &Path) -> io::Result<Vec<csv::ByteRecord>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_path(path)?;
    Ok(reader.into_byte_records().collect::<csv::Result<_>>()?)
}

pub(super) fn header() -> String {
    SweepRow::COLUMNS.join(",") + "\n"
}

pub(super) fn to_csv(rows: &[SweepRow]) -> io::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    for row in rows {
        writer.serialize(row)?;
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}
