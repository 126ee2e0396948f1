//! The file with a line for each soup.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::platform::destination::is_stream;
use crate::platform::files::Draft;

pub(super) struct SoupLines {
    path: PathBuf,
    outlet: Outlet,
    pub mark: LinesMark,
}

/// What a checkpoint keeps of the file. Its fields keep their names and meanings.
#[derive(Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) struct LinesMark {
    bytes: u64,
    crc32: u32,
}

impl LinesMark {
    fn add(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc32);
        hasher.update(bytes);
        *self = Self { bytes: self.bytes + bytes.len() as u64, crc32: hasher.finalize() };
    }

    fn is_the_start_of(self, path: &Path) -> std::io::Result<bool> {
        let mut found = Self::default();
        if self.bytes > 0 && path.exists() {
            let mut file = BufReader::new(File::open(path)?.take(self.bytes));
            while let chunk @ [_, ..] = file.fill_buf()? {
                found.add(chunk);
                file.consume(file.buffer().len());
            }
        }
        Ok(found == self)
    }
}

enum Outlet {
    /// It takes its name at the end.
    Drafted(Draft),
    /// It must outlive a kill, as the checkpoint does.
    InPlace(File),
}

impl SoupLines {
    /// Beside a checkpoint, `kept` is how much of the file that vouches for.
    pub fn open(path: &Path, kept: Option<LinesMark>) -> Result<Self> {
        let outlet = match kept {
            Some(kept) if !is_stream(path) => {
                if !kept.is_the_start_of(path).map_err(Error::reading(path))? {
                    return Err(Error::input(format!(
                        "{} does not begin with the lines of the checkpoint's soups, and has been left as it is: give the file that was written with it",
                        path.display()
                    )));
                }
                // Windows will not shorten a file that is open only to be added to.
                let shortened = File::options()
                    .write(true)
                    .create(true)
                    .truncate(false)
                    .open(path)
                    .and_then(|file| file.set_len(kept.bytes));
                Outlet::InPlace(
                    shortened
                        .and_then(|()| File::options().append(true).open(path))
                        .map_err(Error::writing(path))?,
                )
            }
            _ => Outlet::Drafted(Draft::new(path)?),
        };
        Ok(Self { path: path.into(), outlet, mark: kept.unwrap_or_default() })
    }

    pub fn write(&mut self, lines: &str) -> Result<()> {
        let (Outlet::Drafted(Draft { file, .. }) | Outlet::InPlace(file)) = &mut self.outlet;
        file.write_all(lines.as_bytes()).map_err(Error::writing(&self.path))?;
        self.mark.add(lines.as_bytes());
        Ok(())
    }

    /// Before a checkpoint vouches for them.
    pub fn sync(&mut self) -> Result<()> {
        match &self.outlet {
            Outlet::InPlace(file) => file.sync_data().map_err(Error::writing(&self.path)),
            Outlet::Drafted(_) => Ok(()),
        }
    }

    pub fn close(self) -> Result<()> {
        match self.outlet {
            Outlet::Drafted(draft) => draft.commit().map_err(Error::writing(&self.path)),
            Outlet::InPlace(_) => Ok(()),
        }
    }
}
