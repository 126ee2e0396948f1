//! Writing a file so that a failure, or a kill, leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::destination::{Destination, companion_prefix, open_if_regular};
use super::lock::FileLock;
use super::replacing::replace;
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

/// Content on its way to a name. A regular file is written beside its target, and takes the
/// target's place only when it is complete. A stream is written through.
pub(crate) struct Draft {
    pub file: File,
    replacement: Option<Replacement>,
}

struct Replacement {
    draft: TempPath,
    target: PathBuf,
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        let draft = Destination::of(path).and_then(|destination| match destination {
            Destination::File(target) => Self::beside(target),
            stream => Ok(Self { file: stream.open()?, replacement: None }),
        });
        draft.map_err(Error::writing(path))
    }

    fn beside(target: PathBuf) -> io::Result<Self> {
        FileLock::respect(&target)?;
        let old = fs::metadata(&target).ok();
        if old.is_some() {
            // A file that may not be written is not replaced either.
            File::options().append(true).open(&target)?;
        }
        let create =
            |draft: &Path| File::options().read(true).write(true).create_new(true).open(draft);
        let (file, draft) = tempfile::Builder::new()
            .prefix(&draft_prefix(&target))
            .suffix(".tmp")
            .make_in(folder_of(&target), create)?
            .into_parts();
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        // The lock tells a draft in use from one that a killed run left. Not every disk has locks.
        if file.try_lock().is_ok() {
            remove_abandoned_drafts(&target, &draft);
        }
        Ok(Self { file, replacement: Some(Replacement { draft, target }) })
    }

    pub fn commit(self) -> io::Result<()> {
        let Some(Replacement { mut draft, target }) = self.replacement else { return Ok(()) };
        self.file.sync_all()?;
        // On Windows the lock would keep readers out of a file that is still being added to.
        let _ = self.file.unlock();
        replace(&draft, &target)?;
        // Dropping it would try to remove a name that is free again.
        draft.disable_cleanup(true);
        // Makes the new name last too. Not every system can open a folder.
        if let Ok(folder) = File::open(folder_of(&target)) {
            let _ = folder.sync_all();
        }
        Ok(())
    }
}

/// A nameless file that is gone once it is closed: on the disk of `path`, if that has one.
pub(crate) fn scratch_file_for(path: &Path) -> Result<File> {
    let file = Destination::of(path).and_then(|destination| match destination {
        Destination::File(target) => tempfile::tempfile_in(folder_of(&target)),
        _ => tempfile::tempfile(),
    });
    file.map_err(Error::writing(path))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn draft_prefix(target: &Path) -> String {
    companion_prefix(target) + "-"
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
        if is_draft && open_if_regular(&entry.path()).is_some_and(is_abandoned) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

pub(crate) fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>,
) -> Result<()> {
    let draft = Draft::new(path)?;
    let mut out = BufWriter::with_capacity(1 << 16, &draft.file);
    write(&mut out).and_then(|()| Ok(out.flush()?)).map_err(|failure| failure.at(path))?;
    drop(out);
    draft.commit().map_err(Error::writing(path))
}

/// Finds out now, before any long work, whether `path` could be written, and where it leads.
pub(crate) fn check_writable(path: &Path) -> Result<Destination> {
    let checked = Destination::of(path).and_then(|destination| {
        // Trying a named pipe would show its reader an end.
        if let Destination::File(target) = &destination {
            Draft::beside(target.clone())?;
        }
        Ok(destination)
    });
    checked.map_err(|error| refusal_to_write(path, error))
}

/// For a file that is found unfit before the work begins, which makes it bad input.
pub(crate) fn refusal_to_write(path: &Path, error: io::Error) -> Error {
    Error::Input(Error::writing(path)(error).to_string())
}
