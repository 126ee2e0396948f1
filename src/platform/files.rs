//! Writes a file so that a failure or a kill leaves the old one intact.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::destination::{Destination, folder_of, hidden_name_prefix, open_if_regular};
use super::lock::FileLock;
use super::rename::replace;
use crate::error::{Error, Result};

/// Why writing stopped: the file failed, or whatever was supplying its content did.
pub(crate) enum Failure {
    Io(io::Error),
    Other(Error),
}

/// The result of a function that writes a file's content.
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
    /// Converts it to an error that names the file.
    pub fn at(self, path: &Path) -> Error {
        match self {
            Self::Io(error) => Error::writing(path)(error),
            Self::Other(error) => error,
        }
    }
}

/// A file that replaces its target only once it is complete.
///
/// Writes go to a temporary file beside the target, and [`Self::commit`] renames that. Dropping it
/// instead removes the temporary file. If the target is a stream, writes go straight to the stream.
pub(crate) struct AtomicFile {
    pub file: File,
    /// `None` for a stream.
    replacement: Option<Replacement>,
}

struct Replacement {
    temporary: TempPath,
    target: PathBuf,
}

impl AtomicFile {
    pub fn new(path: &Path) -> Result<Self> {
        let opened = Destination::of(path).and_then(|destination| match destination {
            Destination::File(target) => Self::beside(target),
            stream => Ok(Self { file: stream.open()?, replacement: None }),
        });
        opened.map_err(Error::writing(path))
    }

    fn beside(target: PathBuf) -> io::Result<Self> {
        FileLock::check_not_held_by_others(&target)?;
        let mut options = File::options();
        options.read(true).write(true).create_new(true);
        let old_permissions = fs::metadata(&target).ok().map(|old| old.permissions());
        if old_permissions.is_some() {
            // A file that may not be written is not replaced either.
            File::options().append(true).open(&target)?;
        }
        #[cfg(unix)]
        if let Some(permissions) = &old_permissions {
            use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
            // A private file must stay private, even if setting the permissions fails below.
            options.mode(permissions.mode());
        }
        let (file, temporary) = tempfile::Builder::new()
            .prefix(&temporary_prefix(&target))
            .suffix(".tmp")
            .make_in(folder_of(&target), |path| options.open(path))?
            .into_parts();
        if let Some(permissions) = old_permissions {
            // Many network shares and FAT disks refuse this.
            let _ = file.set_permissions(permissions);
        }
        // The lock tells a temporary file that is in use from one that a killed run left.
        if file.try_lock().is_ok() {
            remove_abandoned_temporaries(&target, &temporary);
        }
        Ok(Self { file, replacement: Some(Replacement { temporary, target }) })
    }

    /// Flushes the content to the disk, and gives it the target's name.
    pub fn commit(self) -> io::Result<()> {
        let Some(Replacement { mut temporary, target }) = self.replacement else { return Ok(()) };
        sync_to_disk(&self.file)?;
        // On Windows the lock would keep readers out of a log that is still growing.
        let _ = self.file.unlock();
        replace(&temporary, &target)?;
        temporary.disable_cleanup(true);
        // Makes the new name survive a power cut too. Not every system can open a folder.
        if let Ok(folder) = File::open(folder_of(&target)) {
            let _ = sync_to_disk(&folder);
        }
        Ok(())
    }
}

/// Flushes `file` as far as its file system can. Use this in place of `File::sync_all`.
///
/// On macOS `sync_all` asks the drive to empty its own cache, which many network shares refuse. That
/// refusal loses no data. Any other error, such as a full disk that is reported late, does.
pub(crate) fn sync_to_disk(file: &File) -> io::Result<()> {
    let result = file.sync_all();
    #[cfg(unix)]
    let result = match result {
        Err(error) if is_unsupported(&error) => {
            // SAFETY: the descriptor stays open while `file` is borrowed.
            let status = unsafe { libc::fsync(std::os::fd::AsRawFd::as_raw_fd(file)) };
            if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
        }
        other => other,
    };
    if result.as_ref().is_err_and(is_unsupported) { Ok(()) } else { result }
}

/// Whether `error` is one of the ways in which a file system says that it lacks an operation.
fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    let codes = [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY, libc::EINVAL, libc::ENOSYS];
    // ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED.
    #[cfg(not(unix))]
    let codes = [1, 50];
    error.kind() == ErrorKind::Unsupported
        || error.raw_os_error().is_some_and(|code| codes.contains(&code))
}

/// Creates a nameless file that disappears when it is closed. It is on the same disk as `path`,
/// or in the system's temporary folder if `path` is a stream.
pub(crate) fn scratch_file_for(path: &Path) -> Result<File> {
    let file = Destination::of(path).and_then(|destination| match destination {
        Destination::File(target) => tempfile::tempfile_in(folder_of(&target)),
        _ => super::os::temporary_file(),
    });
    file.map_err(Error::writing(path))
}

fn temporary_prefix(target: &Path) -> String {
    hidden_name_prefix(target) + "-"
}

/// Removes the temporary files that killed runs left beside `target`.
fn remove_abandoned_temporaries(target: &Path, own: &Path) {
    let prefix = temporary_prefix(target);
    for entry in fs::read_dir(folder_of(target)).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if !name.to_string_lossy().starts_with(&prefix) || Some(&*name) == own.file_name() {
            continue;
        }
        let Some(file) = open_if_regular(&entry.path()) else { continue };
        // An empty one may be another run's, created a moment ago and not yet locked.
        let has_content = file.metadata().is_ok_and(|found| found.len() > 0);
        // The lock is a shared one because NFS refuses an exclusive lock on a read-only descriptor.
        if has_content && file.try_lock_shared().is_ok() {
            drop(file);
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Replaces the file at `path` with what `write` writes. After a failure the old file is intact.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Written,
) -> Result<()> {
    let atomic = AtomicFile::new(path)?;
    let mut out = BufWriter::with_capacity(1 << 16, &atomic.file);
    write(&mut out).map_err(|failure| failure.at(path))?;
    out.flush().map_err(Error::writing(path))?;
    drop(out);
    atomic.commit().map_err(Error::writing(path))
}

#[cfg(target_family = "wasm")]
pub(crate) fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Written,
) -> Result<()> {
    let mut bytes = Vec::new();
    write(&mut bytes).map_err(|failure| failure.at(path))?;
    super::os::files::put(path, bytes);
    Ok(())
}

/// Replaces a series of files beside `path` only once all of them are complete. `write` is given an
/// empty temporary folder to write them in, under their final names.
pub(crate) fn write_series_atomically(
    path: &Path,
    write: impl FnOnce(&Path) -> Written,
) -> Result<()> {
    let parent = folder_of(path);
    let write_and_move = || -> Written {
        let folder = tempfile::Builder::new().prefix(&temporary_prefix(path)).tempdir_in(parent)?;
        write(folder.path())?;
        for entry in fs::read_dir(folder.path())?.collect::<io::Result<Vec<_>>>()? {
            replace(&entry.path(), &parent.join(entry.file_name()))?;
        }
        Ok(())
    };
    write_and_move().map_err(|failure| match failure {
        // The temporary folder's name would mean nothing to the user.
        Failure::Other(Error::Write { source, .. }) => Error::writing(path)(source),
        other => other.at(path),
    })
}

/// Checks, before any long work, that `path` could be written. Returns where it leads.
pub(crate) fn check_writable(path: &Path) -> Result<Destination> {
    if cfg!(target_family = "wasm") {
        return Ok(Destination::File(path.to_owned()));
    }
    let checked = Destination::of(path).and_then(|destination| {
        // Streams are not tried: opening and closing a named pipe would end its reader's input.
        if let Destination::File(target) = &destination {
            AtomicFile::beside(target.clone())?;
        }
        Ok(destination)
    });
    checked.map_err(|error| refusal_to_write(path, error))
}

/// The error for a file that is found unwritable before the work begins, which counts as bad input.
pub(crate) fn refusal_to_write(path: &Path, error: io::Error) -> Error {
    Error::input(Error::writing(path)(error).to_string())
}
