//! Writing a file so that a failure, or a kill, leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// Why writing stopped: the file failed, or whatever was supplying its content did.
pub(crate) enum Failure {
    Io(io::Error),
    Other(Error),
}

pub(crate) type Written = Result<(), Failure>;

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Failure {
    pub fn at(self, path: &Path) -> Error {
        match self {
            Self::Io(error) => Error::writing(path)(error),
            Self::Other(error) => error,
        }
    }
}

/// A file that is written beside its target, and takes the target's place only when it is complete.
pub(crate) struct Draft {
    file: BufWriter<NamedTempFile>,
    target: PathBuf,
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        Self::beside(path).map_err(Error::writing(path))
    }

    fn beside(path: &Path) -> io::Result<Self> {
        // A link is followed, so that it is not replaced by a plain file.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let old = fs::metadata(&target).ok();
        match &old {
            Some(old) if !old.is_file() => {
                return Err(io::Error::other("it is a folder or a device, not a file"));
            }
            Some(_) => drop(File::options().append(true).open(&target)?),
            None if !folder_of(&target).is_dir() => {
                return Err(io::Error::other(format!(
                    "the folder {} does not exist",
                    folder_of(&target).display()
                )));
            }
            // Finds a name that is too long, which the draft's shorter one would not.
            None => fs::symlink_metadata(&target).map(drop).or_else(|error| {
                if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) }
            })?,
        }
        let create =
            |draft: &Path| File::options().read(true).write(true).create_new(true).open(draft);
        let file = tempfile::Builder::new()
            .prefix(&draft_prefix(&target))
            .suffix(".tmp")
            .make_in(folder_of(&target), create)?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        // The lock tells a draft in use from one that a killed run left. Not every disk has locks.
        if file.as_file().try_lock().is_ok() {
            remove_abandoned_drafts(&target, file.path());
        }
        Ok(Self { file: BufWriter::with_capacity(1 << 16, file), target })
    }

    /// The draft's file, for a writer that must seek and read too.
    pub fn handle(&self) -> io::Result<File> {
        self.file.get_ref().as_file().try_clone()
    }

    /// A nameless file on the same disk, which is gone once it is closed.
    pub fn scratch_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(folder_of(&self.target))
    }

    pub fn commit(self) -> io::Result<()> {
        let file = self.file.into_inner().map_err(io::IntoInnerError::into_error)?;
        file.as_file().sync_all()?;
        file.persist(&self.target)?;
        // Makes the new name last too. Not every system can open a folder.
        if let Ok(folder) = File::open(folder_of(&self.target)) {
            let _ = folder.sync_all();
        }
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| {
            error.raw_os_error().map_or_else(|| error.kind().into(), io::Error::from_raw_os_error)
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn draft_prefix(target: &Path) -> String {
    let name: String =
        target.file_name().unwrap_or_default().to_string_lossy().chars().take(48).collect();
    format!(".{name}.lifewarp-")
}

fn remove_abandoned_drafts(target: &Path, own: &Path) {
    let prefix = draft_prefix(target);
    for entry in fs::read_dir(folder_of(target)).into_iter().flatten().flatten() {
        let is_draft = entry.file_name().to_string_lossy().starts_with(&prefix)
            && Some(&*entry.file_name()) != own.file_name();
        // An empty draft may be another run's, made a moment ago and not yet locked.
        let is_abandoned = |draft: File| {
            draft.metadata().is_ok_and(|found| found.len() > 0) && draft.try_lock().is_ok()
        };
        if is_draft && File::open(entry.path()).is_ok_and(is_abandoned) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

pub(crate) fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>,
) -> Result<()> {
    let mut draft = Draft::new(path)?;
    write(&mut draft).map_err(|failure| failure.at(path))?;
    draft.commit().map_err(Error::writing(path))
}

/// Finds out now, before any long work, whether `path` could be written.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    Draft::new(path).map(drop).map_err(|error| Error::Input(error.to_string()))
}
