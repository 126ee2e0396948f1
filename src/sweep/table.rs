//! Writes a sweep's CSV file.

use std::io;
use std::path::Path;

use super::row::SweepRow;
use crate::error::{Error, Result};
use crate::platform::log::LogFile;

/// A log with a row for each run that is done. Those are always the plan's first runs, in order.
pub(super) struct SweepTable(pub LogFile);

impl SweepTable {
    /// Creates the file with its header. It gets its name at once, so that its rows survive a kill.
    pub fn create(path: &Path) -> Result<Self> {
        let mut log = LogFile::create(path)?;
        log.append(header().as_bytes())?;
        log.sync()?;
        Ok(Self(log))
    }

    pub fn add(&mut self, rows: &[SweepRow]) -> Result<()> {
        let text = to_csv(rows).map_err(Error::writing(self.0.path()))?;
        self.0.append(&text)
    }

    pub fn finish(&mut self) -> Result<()> {
        self.0.finish()
    }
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
