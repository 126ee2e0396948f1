//! The population over time, as a CSV file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::life::Sample;
use crate::platform::files::Draft;

const HEADER: &str = "generation,population\n";

/// A `generation,population` file.
pub(super) struct StatsFile {
    path: PathBuf,
    rows: BufWriter<File>,
    /// The file that `rows` writes to, until it has taken the target's place.
    draft: Option<Draft>,
    /// The generation of the last row.
    last: Option<u64>,
}

impl StatsFile {
    /// A new file, which replaces the old one at the first [`Self::sync`].
    pub fn create(path: &Path) -> Result<Self> {
        let draft = Draft::new(path)?;
        let mut rows = BufWriter::new(draft.file.try_clone().map_err(Error::writing(path))?);
        rows.write_all(HEADER.as_bytes()).map_err(Error::writing(path))?;
        Ok(Self { path: path.to_owned(), rows, draft: Some(draft), last: None })
    }

    /// Goes on with a file whose rows include `last`, dropping any after it. `None` if there is
    /// no such file.
    pub fn resume(path: &Path, last: u64) -> Result<Option<Self>> {
        let Ok(mut file) = File::options().read(true).write(true).open(path) else {
            return Ok(None);
        };
        let (length, found) = rows_through(&mut file, last).map_err(Error::reading(path))?;
        // A file that was begun after that generation has no rows yet.
        let is_bare = found.is_none()
            && length == HEADER.len() as u64
            && file.metadata().is_ok_and(|facts| facts.len() == length);
        if found != Some(last) && !is_bare {
            return Ok(None);
        }
        cut(&mut file, length).map_err(Error::writing(path))?;
        Ok(Some(Self {
            path: path.to_owned(),
            rows: BufWriter::new(file),
            draft: None,
            last: found,
        }))
    }

    pub fn push(&mut self, Sample { generation, population }: Sample) -> Result<()> {
        if self.last.replace(generation) == Some(generation) {
            return Ok(());
        }
        writeln!(self.rows, "{generation},{population}").map_err(Error::writing(&self.path))
    }

    pub fn forget_after(&mut self, generation: u64) -> Result<()> {
        if self.last.is_none_or(|last| last <= generation) {
            return Ok(());
        }
        let mut forget = || {
            self.rows.flush()?;
            let (length, _) = rows_through(self.rows.get_mut(), generation)?;
            cut(self.rows.get_mut(), length)
        };
        forget().map_err(Error::writing(&self.path))
    }

    /// Makes the rows so far last, under the file's own name.
    pub fn sync(&mut self) -> Result<()> {
        let mut sync = || {
            self.rows.flush()?;
            self.draft.take().map_or_else(|| self.rows.get_ref().sync_data(), Draft::commit)
        };
        sync().map_err(Error::writing(&self.path))
    }
}

/// The length of the header and the whole rows up to generation `last`, and the final one's generation.
fn rows_through(file: &mut File, last: u64) -> io::Result<(u64, Option<u64>)> {
    file.rewind()?;
    let (mut lines, mut line) = (BufReader::new(file), Vec::new());
    let (mut length, mut found) = (lines.read_until(b'\n', &mut line)? as u64, None);
    while line.ends_with(b"\n") {
        line.clear();
        lines.read_until(b'\n', &mut line)?;
        let generation = str::from_utf8(&line)
            .ok()
            .and_then(|row| row.strip_suffix('\n')?.split_once(',')?.0.parse().ok());
        match generation.filter(|&generation: &u64| generation <= last) {
            Some(generation) => (length, found) = (length + line.len() as u64, Some(generation)),
            None => break,
        }
    }
    Ok((length, found))
}

fn cut(file: &mut File, length: u64) -> io::Result<()> {
    file.set_len(length)?;
    file.seek(SeekFrom::Start(length)).map(drop)
}
