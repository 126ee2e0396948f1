//! A run's statistics: a CSV log with one row of measurements at each interval of generations.
//!
//! [`StatsFile`] collects the rows and appends them in batches. A checkpoint stores a [`StatsMark`],
//! and with that and its other measurements, [`KnownRows`] decides whether an old file can be resumed.

mod past;

use std::path::Path;

pub(super) use past::{KnownRows, StatsMark};

use super::columns::{Columns, Measurements};
use crate::error::Result;
use crate::platform::log::LogFile;

/// Rows are appended to a file this many at a time.
const BATCH_ROWS: usize = 1024;

pub(super) struct StatsFile {
    log: LogFile,
    columns: Columns,
    first_row: Option<Measurements>,
    /// The generation of the last row in the log.
    pub written_to: Option<u64>,
    unwritten: Vec<Measurements>,
}

impl StatsFile {
    /// Starts a new file, which replaces any old one at the first [`Self::sync`]. A run that looks
    /// for a cycle `may_go_back` to an earlier generation, so a stream then gets rows only at a sync.
    pub fn create(path: &Path, columns: &Columns, may_go_back: bool) -> Result<Self> {
        let mut log =
            if may_go_back { LogFile::create_retractable(path)? } else { LogFile::create(path)? };
        log.append((columns.header() + "\n").as_bytes())?;
        let columns = columns.clone();
        Ok(Self { log, columns, first_row: None, written_to: None, unwritten: Vec::new() })
    }

    /// Resumes the file of a job that has come as far as `past`, and drops any later rows.
    pub fn resume(path: &Path, past: &KnownRows<'_>) -> Result<Self> {
        let past::Resumed { log, written_to, unwritten } = past.resume(path)?;
        let first_row = past.mark.and_then(|mark| mark.first_row);
        Ok(Self { log, columns: past.columns.clone(), first_row, written_to, unwritten })
    }

    pub fn path(&self) -> &Path {
        self.log.path()
    }

    pub fn push(&mut self, row: Measurements) {
        let last = self.unwritten.last().map(|last| last.sample.generation).or(self.written_to);
        if last != Some(row.sample.generation) {
            self.first_row.get_or_insert(row);
            self.unwritten.push(row);
        }
    }

    /// Writes the rows so far, if they fill a batch or somebody is reading them from a stream.
    pub fn write_if_due(&mut self) -> Result<()> {
        if self.unwritten.len() >= BATCH_ROWS || self.log.is_live_stream() {
            self.write_rows()?;
        }
        Ok(())
    }

    fn write_rows(&mut self) -> Result<()> {
        while !self.unwritten.is_empty() {
            let (count, mut text) = (self.unwritten.len().min(BATCH_ROWS), String::new());
            for row in &self.unwritten[..count] {
                self.columns.write_row(&mut text, row);
            }
            self.log.append(text.as_bytes())?;
            self.written_to = Some(self.unwritten[count - 1].sample.generation);
            self.unwritten.drain(..count);
        }
        Ok(())
    }

    /// Drops the rows after `generation`.
    pub fn forget_after(&mut self, generation: u64) -> Result<()> {
        self.unwritten.retain(|row| row.sample.generation <= generation);
        if self.written_to <= Some(generation) || self.log.is_live_stream() {
            return Ok(());
        }
        let mut last_kept = None;
        self.log.truncate_at(|line| {
            let own = line.split_once(',').and_then(|(first, _)| first.parse::<u64>().ok());
            let is_later = own > Some(generation);
            if !is_later {
                last_kept = own;
            }
            is_later
        })?;
        self.written_to = last_kept;
        Ok(())
    }

    /// Saves the rows so far under the file's own name. If some cannot be written, the others
    /// replace an older file only where a checkpoint `will_resume` them.
    pub fn sync(&mut self, will_resume: bool) -> Result<()> {
        let written = self.write_rows();
        let synced = if will_resume { self.log.sync() } else { self.log.finish() };
        written.and(synced)
    }

    /// Whether the file at [`Self::path`] holds this run's rows.
    pub fn is_published(&self) -> bool {
        self.log.is_published()
    }

    /// What a checkpoint of this generation must store.
    pub fn mark(&self, generation: u64) -> StatsMark {
        let due = self.unwritten.partition_point(|row| row.sample.generation <= generation);
        StatsMark::new(self.path(), self.first_row, &self.unwritten[..due])
    }
}
