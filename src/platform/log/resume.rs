//! Reopens a log with only the rows that its owner has checked.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use super::writer::LogFile;
use crate::error::{Error, Result};

/// A rewritten log is appended to in pieces of about this size.
const CHUNK_BYTES: usize = 1 << 16;

/// Collects the rows to keep. The old file does not change before [`Self::finish`], so dropping this
/// leaves it as it was.
pub(crate) struct LogResume {
    path: PathBuf,
    old: BufReader<File>,
    /// How many bytes at the start of the old file are exactly the rows kept.
    matching_bytes: u64,
    /// The replacement, from the first row on which the old file differs.
    rewritten: Option<LogFile>,
    /// Rows that have not been appended to the replacement yet.
    pending: Vec<u8>,
    /// How many columns a user has added to the table.
    extra_columns: usize,
}

impl LogResume {
    pub fn new(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            old: BufReader::new(File::open(path).map_err(Error::reading(path))?),
            matching_bytes: 0,
            rewritten: None,
            pending: Vec::new(),
            extra_columns: 0,
        })
    }

    /// Keeps a table's header or its next row. `line` is the owner's part of it, with no line end.
    /// The fields that a user has added follow that, and stay empty in the rows that are added later.
    pub fn keep_table_row(&mut self, line: &[u8], extra_fields: &[Vec<u8>]) -> Result<()> {
        self.extra_columns = extra_fields.len();
        if extra_fields.is_empty() {
            return self.keep(&[line, b"\n"].concat());
        }
        let row = with_extra_fields(line, extra_fields).map_err(Error::writing(&self.path))?;
        self.keep(&row)
    }

    /// Keeps the next `rows`, as a fresh log would have them.
    pub fn keep(&mut self, rows: &[u8]) -> Result<()> {
        if self.rewritten.is_none() {
            let mut old_rows = vec![0; rows.len()];
            if self.old.read_exact(&mut old_rows).is_ok() && old_rows == rows {
                self.matching_bytes += rows.len() as u64;
                return Ok(());
            }
            self.rewritten = Some(self.copy_matching_bytes()?);
        }
        self.pending.extend(rows);
        if let Some(log) = &mut self.rewritten
            && self.pending.len() >= CHUNK_BYTES
        {
            log.append(&std::mem::take(&mut self.pending))?;
        }
        Ok(())
    }

    fn copy_matching_bytes(&mut self) -> Result<LogFile> {
        let mut log = LogFile::start(&self.path)?;
        self.old.rewind().map_err(Error::reading(&self.path))?;
        let mut left = self.matching_bytes;
        while left > 0 {
            let mut chunk = vec![0; left.min(CHUNK_BYTES as u64) as usize];
            self.old.read_exact(&mut chunk).map_err(Error::reading(&self.path))?;
            log.append(&chunk)?;
            left -= chunk.len() as u64;
        }
        Ok(log)
    }

    /// Makes the file hold exactly the rows that were kept, and opens it for more.
    pub fn finish(self) -> Result<LogFile> {
        drop(self.old);
        let mut log = match self.rewritten {
            None => LogFile::reopen(&self.path, self.matching_bytes)?,
            Some(mut log) => {
                log.append(&self.pending)?;
                log.sync()?;
                log
            }
        };
        log.extra_columns = self.extra_columns;
        Ok(log)
    }
}

fn with_extra_fields(line: &[u8], extra_fields: &[Vec<u8>]) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(line.to_vec());
    // An empty first field puts a comma after `line`.
    writer.write_field("")?;
    writer.write_record(extra_fields)?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}
