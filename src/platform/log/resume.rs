//! Reopens a log with only the rows that its owner has checked.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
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
}

impl LogResume {
    pub fn new(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            old: BufReader::new(File::open(path).map_err(Error::reading(path))?),
            matching_bytes: 0,
            rewritten: None,
            pending: Vec::new(),
        })
    }

    /// Keeps the next `rows`, the header included, as a fresh log would have them.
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
        let mut log = LogFile::create(&self.path)?;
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
        let Some(mut log) = self.rewritten else {
            return LogFile::reopen(&self.path, self.matching_bytes);
        };
        log.append(&self.pending)?;
        log.sync()?;
        Ok(log)
    }
}
