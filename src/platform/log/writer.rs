//! Appends whole rows to a log.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::platform::destination::is_stream;
use crate::platform::files::{AtomicFile, scratch_file_for, sync_to_disk};

/// A log that is open for appending.
///
/// A new log starts in a temporary file, and is *published* by its first [`Self::sync`]: that renames
/// it over any older file. From then on it grows in place, so that its rows survive if the process is
/// killed.
pub(crate) struct LogFile {
    path: PathBuf,
    file: File,
    state: State,
    /// The bytes of whole rows in `file`.
    length: u64,
    last_append_failed: bool,
    /// Each row gets this many empty fields, for the columns that a user has added to a table.
    pub(super) extra_columns: usize,
}

enum State {
    Unpublished(AtomicFile),
    Published,
    /// The rename failed, and the temporary file is gone.
    PublishingFailed(io::ErrorKind),
    /// `file` is a pipe, a terminal or the like.
    Stream,
    /// `file` is a scratch file, whose rows move on to this stream at each sync.
    BufferedStream(File),
}

impl LogFile {
    /// Starts an empty log. An older file at `path` is not touched yet.
    pub fn create(path: &Path) -> Result<Self> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
            return Err(Error::input(format!(
                "{} grows by rows as the job runs, so it cannot be compressed: leave out .gz",
                path.display()
            )));
        }
        Self::start(path)
    }

    /// [`Self::create`] for any name.
    pub(super) fn start(path: &Path) -> Result<Self> {
        let atomic = AtomicFile::new(path)?;
        if is_stream(path) {
            return Ok(Self::new(path, atomic.file, State::Stream));
        }
        let file = atomic.file.try_clone().map_err(Error::writing(path))?;
        Ok(Self::new(path, file, State::Unpublished(atomic)))
    }

    /// Like [`Self::create`], but a stream gets rows only at a sync, so that until then they can be
    /// taken back with [`Self::truncate_at`].
    pub fn create_retractable(path: &Path) -> Result<Self> {
        let log = Self::create(path)?;
        if !log.is_live_stream() {
            return Ok(log);
        }
        Ok(Self::new(path, scratch_file_for(path)?, State::BufferedStream(log.file)))
    }

    /// Opens an existing log, and drops everything after its first `length` bytes.
    pub(super) fn reopen(path: &Path, length: u64) -> Result<Self> {
        let file = File::options().read(true).write(true).open(path);
        let mut log = Self::new(path, file.map_err(Error::writing(path))?, State::Published);
        log.set_length(length).map_err(Error::writing(path))?;
        Ok(log)
    }

    fn new(path: &Path, file: File, state: State) -> Self {
        let path = path.to_owned();
        Self { path, file, state, length: 0, last_append_failed: false, extra_columns: 0 }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file at [`Self::path`] holds this log's rows.
    pub fn is_published(&self) -> bool {
        matches!(self.state, State::Published)
    }

    /// Whether a reader sees each row as soon as it is appended.
    pub fn is_live_stream(&self) -> bool {
        matches!(self.state, State::Stream)
    }

    /// Appends all of `rows`, or on a failure none of them.
    pub fn append(&mut self, rows: &[u8]) -> Result<()> {
        if self.extra_columns == 0 {
            return self.append_bytes(rows);
        }
        let lines: Vec<&[u8]> = rows.split(|&byte| byte == b'\n').collect();
        let line_end = ",".repeat(self.extra_columns) + "\n";
        self.append_bytes(&lines.join(line_end.as_bytes()))
    }

    fn append_bytes(&mut self, rows: &[u8]) -> Result<()> {
        let written = self.file.write_all(rows);
        self.last_append_failed = written.is_err();
        if written.is_ok() {
            self.length += rows.len() as u64;
        } else if !self.is_live_stream() {
            // Half a row would read as a smaller number.
            self.set_length(self.length).map_err(Error::writing(&self.path))?;
        }
        written.map_err(Error::writing(&self.path))
    }

    /// Drops the first line for which `is_unwanted` is true, and all the lines after it.
    pub fn truncate_at(&mut self, is_unwanted: impl FnMut(&str) -> bool) -> Result<()> {
        if self.is_live_stream() {
            return Ok(());
        }
        let length = self.offset_of_line(is_unwanted).map_err(Error::reading(&self.path))?;
        self.set_length(length).map_err(Error::writing(&self.path))
    }

    fn offset_of_line(&mut self, mut is_found: impl FnMut(&str) -> bool) -> io::Result<u64> {
        self.file.rewind()?;
        let (mut lines, mut line, mut offset) = (BufReader::new(&self.file), Vec::new(), 0);
        while lines.read_until(b'\n', &mut line)? > 0 && !is_found(&String::from_utf8_lossy(&line))
        {
            offset += line.len() as u64;
            line.clear();
        }
        Ok(offset)
    }

    fn set_length(&mut self, length: u64) -> io::Result<()> {
        self.file.set_len(length)?;
        self.length = self.file.seek(SeekFrom::Start(length))?;
        Ok(())
    }

    /// Publishes the log and flushes it to the disk. Call this before saving a checkpoint that
    /// relies on its rows.
    pub fn sync(&mut self) -> Result<()> {
        let synced = match std::mem::replace(&mut self.state, State::Published) {
            State::Unpublished(atomic) => {
                atomic.commit().inspect_err(|why| self.state = State::PublishingFailed(why.kind()))
            }
            state => {
                self.state = state;
                self.flush()
            }
        };
        synced.map_err(Error::writing(&self.path))
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.state {
            State::Published | State::Unpublished(_) => sync_to_disk(&self.file),
            State::PublishingFailed(why) => Err((*why).into()),
            State::Stream => Ok(()),
            State::BufferedStream(stream) => {
                self.file.rewind()?;
                let copied = io::copy(&mut self.file, stream);
                copied.and(self.set_length(0))
            }
        }
    }

    /// Syncs at the end of a job. If the last append failed, an unpublished log is incomplete, so it
    /// does not replace an older file.
    pub fn finish(&mut self) -> Result<()> {
        let is_unpublished = matches!(self.state, State::Unpublished(_));
        if self.last_append_failed && is_unpublished && self.path.exists() {
            return Ok(());
        }
        self.sync()
    }
}
