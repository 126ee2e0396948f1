//! The measurements over time, as a CSV file or on a stream.

mod past;

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use past::Contents;
pub(super) use past::{Past, StatsMark};

use super::columns::{Columns, Measured};
use crate::error::{Error, Result};
use crate::life::Series;
use crate::platform::destination::is_stream;
use crate::platform::files::{Draft, scratch_file_for};

/// A file is written so many rows at a time.
const BATCH: usize = 1024;

/// A CSV file. It only ever holds whole rows.
pub(super) struct StatsFile {
    pub path: PathBuf,
    file: File,
    route: Route,
    /// The bytes in `file`, and the generation of the last row that it took.
    length: u64,
    pub written_to: Option<u64>,
    unwritten: Vec<Measured>,
    columns: Columns,
}

/// How what is written to the file gets to the path.
enum Route {
    /// It is the file of that name.
    InPlace,
    /// It will take that name.
    Draft(Draft),
    /// It could not take that name.
    Lost(io::ErrorKind),
    Stream,
    /// It is a scratch file, whose rows go on to this stream at each sync.
    HeldFor(File),
}

impl StatsFile {
    /// A new file, which replaces the old one at the first [`Self::sync`]. If the run `may_go_back`,
    /// a stream gets no rows before then either.
    pub fn create(path: &Path, columns: &Columns, may_go_back: bool) -> Result<Self> {
        let draft = Draft::new(path)?;
        let (mut file, route) = match (is_stream(path), may_go_back) {
            (false, _) => {
                (draft.file.try_clone().map_err(Error::writing(path))?, Route::Draft(draft))
            }
            (true, false) => (draft.file, Route::Stream),
            (true, true) => (scratch_file_for(path)?, Route::HeldFor(draft.file)),
        };
        let header = columns.header() + "\n";
        file.write_all(header.as_bytes()).map_err(Error::writing(path))?;
        let length = header.len() as u64;
        Ok(Self {
            path: path.to_owned(),
            file,
            route,
            length,
            written_to: None,
            unwritten: Vec::new(),
            columns: columns.clone(),
        })
    }

    /// Goes on with the file of a job that has come as far as `past`, and drops any later rows.
    pub fn resume(path: &Path, past: &Past<'_>) -> Result<Self> {
        let file = File::options().read(true).write(true).open(path);
        let mut file = file.map_err(Error::writing(path))?;
        let found = Contents::of(&mut file, past.columns, past.last_row, past.series)
            .map_err(Error::reading(path))?;
        let unwritten = past.rows_to_add(path, &found)?;
        cut(&mut file, found.length).map_err(Error::writing(path))?;
        let (length, written_to) = (found.length, found.last_row);
        Ok(Self {
            path: path.to_owned(),
            file,
            route: Route::InPlace,
            length,
            written_to,
            unwritten,
            columns: past.columns.clone(),
        })
    }

    pub fn push(&mut self, row: Measured) {
        let last = self.unwritten.last().map(|last| last.sample.generation).or(self.written_to);
        if last != Some(row.sample.generation) {
            self.unwritten.push(row);
        }
    }

    /// Writes the rows so far, if there are many or somebody is reading.
    pub fn write_if_due(&mut self) -> Result<()> {
        if self.unwritten.len() >= BATCH || matches!(self.route, Route::Stream) {
            self.write_rows().map_err(Error::writing(&self.path))?;
        }
        Ok(())
    }

    fn write_rows(&mut self) -> io::Result<()> {
        while !self.unwritten.is_empty() {
            let (count, mut text) = (self.unwritten.len().min(BATCH), String::new());
            self.unwritten[..count].iter().for_each(|row| self.columns.write_row(&mut text, row));
            if let Err(error) = self.file.write_all(text.as_bytes()) {
                if !matches!(self.route, Route::Stream) {
                    // Half a row would read as a smaller population.
                    cut(&mut self.file, self.length)?;
                }
                return Err(error);
            }
            self.length += text.len() as u64;
            self.written_to =
                self.unwritten.drain(..count).next_back().map(|last| last.sample.generation);
        }
        Ok(())
    }

    pub fn forget_after(&mut self, generation: u64) -> Result<()> {
        self.unwritten.retain(|row| row.sample.generation <= generation);
        if self.written_to > Some(generation) && !matches!(self.route, Route::Stream) {
            let kept = Contents::of(&mut self.file, &self.columns, generation, &Series::default())
                .and_then(|kept| cut(&mut self.file, kept.length).map(|()| kept))
                .map_err(Error::writing(&self.path))?;
            (self.length, self.written_to) = (kept.length, kept.last_row);
        }
        Ok(())
    }

    /// Makes the rows so far last, under the file's own name. If some cannot be written, the rest
    /// take an older file's place only where a checkpoint will `resume` them.
    pub fn sync(&mut self, will_resume: bool) -> Result<()> {
        let written = self.write_rows();
        let is_wanted =
            written.is_ok() || will_resume || self.is_published() || !self.path.exists();
        let published = if is_wanted { self.publish() } else { Ok(()) };
        written.and(published).map_err(Error::writing(&self.path))
    }

    fn publish(&mut self) -> io::Result<()> {
        match &mut self.route {
            Route::InPlace => self.file.sync_data(),
            Route::Draft(_) => {
                let Route::Draft(draft) = std::mem::replace(&mut self.route, Route::InPlace) else {
                    return Ok(());
                };
                draft.commit().inspect_err(|error| self.route = Route::Lost(error.kind()))
            }
            &mut Route::Lost(why) => Err(why.into()),
            Route::Stream => Ok(()),
            Route::HeldFor(stream) => {
                self.file.rewind()?;
                let copied = io::copy(&mut self.file, stream);
                self.length = 0;
                copied.and(cut(&mut self.file, 0))
            }
        }
    }

    /// Whether the file of its name holds its rows.
    pub fn is_published(&self) -> bool {
        matches!(self.route, Route::InPlace)
    }

    /// For a checkpoint of this generation.
    pub fn mark(&self, generation: u64) -> StatsMark {
        let due = self.unwritten.partition_point(|row| row.sample.generation <= generation);
        StatsMark::new(&self.path, &self.unwritten[..due])
    }
}

fn cut(file: &mut File, length: u64) -> io::Result<()> {
    file.set_len(length)?;
    file.seek(SeekFrom::Start(length)).map(drop)
}
