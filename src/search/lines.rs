//! The file with a line for each soup.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::platform::destination::is_stream;
use crate::platform::files::Draft;

pub(super) struct SoupLines {
    path: PathBuf,
    outlet: Outlet,
    pub bytes: u64,
}

enum Outlet {
    /// It takes its name at the end.
    Drafted(Draft),
    /// It must outlive a kill, as the checkpoint does.
    InPlace(File),
}

impl SoupLines {
    /// Beside a checkpoint, `kept` is how much of the file that vouches for.
    pub fn open(path: &Path, kept: Option<u64>) -> Result<Self> {
        let outlet = match kept {
            Some(kept) if !is_stream(path) => {
                if std::fs::metadata(path).map_or(0, |found| found.len()) < kept {
                    return Err(Error::input(format!(
                        "{} lacks lines of the soups that the checkpoint has: give the file that was written with it",
                        path.display()
                    )));
                }
                // Windows will not shorten a file that is open only to be added to.
                let shortened = File::options()
                    .write(true)
                    .create(true)
                    .truncate(false)
                    .open(path)
                    .and_then(|file| file.set_len(kept));
                Outlet::InPlace(
                    shortened
                        .and_then(|()| File::options().append(true).open(path))
                        .map_err(Error::writing(path))?,
                )
            }
            _ => Outlet::Drafted(Draft::new(path)?),
        };
        Ok(Self { path: path.into(), outlet, bytes: kept.unwrap_or(0) })
    }

    pub fn write(&mut self, lines: &str) -> Result<()> {
        let (Outlet::Drafted(Draft { file, .. }) | Outlet::InPlace(file)) = &mut self.outlet;
        file.write_all(lines.as_bytes()).map_err(Error::writing(&self.path))?;
        self.bytes += lines.len() as u64;
        Ok(())
    }

    /// Before a checkpoint vouches for them.
    pub fn secure(&self) -> Result<()> {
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
