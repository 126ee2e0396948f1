//! The logs with a line for each soup: the list of ids and objects, and the [table](super::table).

use std::path::Path;

use super::table::{self, COLUMNS, csv_line, has_root_of, is_torn};
use crate::error::{Error, Result};
use crate::platform::destination::is_stream;
use crate::platform::log::{Dialect, LogFile, LogMark, LogReader, LogResume};

const DESCRIPTION: &str = "this search's list of soups";

pub(super) struct SoupLines {
    log: LogFile,
    /// Identifies the lines so far, for a checkpoint to store.
    pub mark: LogMark,
}

impl SoupLines {
    /// Starts the list, or with a checkpoint's `mark` resumes it after the lines that the mark covers.
    /// Each line is an id, a tab, and the objects that the soup left.
    pub fn open(path: &Path, mark: Option<LogMark>) -> Result<Self> {
        Self::open_with(path, mark, |mark| {
            // With no header to go by, the checksum tells which dialect the file is in.
            let resumed = Dialect::ALL.into_iter().rev().map(|dialect| resume(path, dialect, mark));
            resumed.filter_map(Result::transpose).next().transpose()
        })
    }

    /// Like [`Self::open`], but for the CSV table, which begins with a header.
    pub fn open_table(path: &Path, mark: Option<LogMark>) -> Result<Self> {
        let mut table = Self::open_with(path, mark, |mark| table::resume(path, mark))?;
        if table.mark.bytes == 0 {
            table.write(&(csv_line(COLUMNS) + "\n"))?;
        }
        Ok(table)
    }

    /// `resume` returns `None` if the file does not begin with the lines of the mark.
    fn open_with(
        path: &Path,
        mark: Option<LogMark>,
        resume: impl FnOnce(LogMark) -> Result<Option<LogFile>>,
    ) -> Result<Self> {
        let mark = mark.unwrap_or_default();
        if mark.bytes == 0 || is_stream(path) {
            return Ok(Self { log: LogFile::create(path)?, mark });
        } else if path.exists()
            && let Some(log) = resume(mark)?
        {
            return Ok(Self { log, mark });
        }
        Err(Error::input(format!(
            "{} does not begin with the lines of the checkpoint's soups, and has been left as it is: give the file that was written with it",
            path.display()
        )))
    }

    pub fn write(&mut self, lines: &str) -> Result<()> {
        self.log.append(lines.as_bytes())?;
        self.mark.add(lines.as_bytes());
        Ok(())
    }

    /// The log's path, unless the log has already replaced whatever was there.
    pub fn unpublished_path(&self) -> Option<&Path> {
        (!self.log.is_published()).then_some(self.log.path())
    }

    /// Call this before saving a checkpoint with [`Self::mark`].
    pub fn sync(&mut self) -> Result<()> {
        self.log.sync()
    }

    pub fn close(mut self) -> Result<()> {
        self.log.finish()
    }
}

/// Returns `None` if the file, read in this dialect, does not begin with the lines of `mark`.
fn resume(path: &Path, dialect: Dialect, mark: LogMark) -> Result<Option<LogFile>> {
    let mut reader = LogReader::open(path, dialect, DESCRIPTION)?;
    let (mut resume, mut found) = (LogResume::new(path)?, LogMark::default());
    let mut last_id = String::new();
    while found.bytes < mark.bytes {
        let Some(row) = reader.next_row()? else { return Ok(None) };
        let Some((id, rest)) = row.fields.split_first() else { return Ok(None) };
        // A spreadsheet may drop the empty field of a soup that left nothing, or add more of them.
        let line = format!("{id}\t{}\n", rest.concat().trim());
        found.add(line.as_bytes());
        resume.keep(line.as_bytes())?;
        last_id.clone_from(id);
    }
    if found != mark {
        return Ok(None);
    }
    // A killed search may leave lines past its checkpoint. Those are dropped, and will be written
    // again. Any other line would be lost, so the file is refused.
    while let Some(row) = reader.next_row()? {
        let is_own =
            row.fields.first().is_some_and(|id| !id.is_empty() && has_root_of(id, &last_id));
        if !is_own && !is_torn(&row, &last_id) {
            return Err(reader.refusal_at(row.line, "is not one of its soups"));
        }
    }
    resume.finish().map(Some)
}
