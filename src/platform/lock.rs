//! Keeps other runs from writing a file for as long as a job needs it.
//!
//! The file itself is replaced at each save, so the lock is taken on an empty lock file beside it.
//! The system releases the lock when the process ends, even if it is killed.
//!
//! A killed run leaves its lock file behind, and the next run takes that over. NFS grants an
//! exclusive lock only on a file that is open for writing, which another user's may not allow. Such a
//! file is held with a shared lock, which keeps its owner out, and the exclusive lock is taken on the
//! next name in the series `.lock`, `.lock1`, `.lock2`.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;

use super::destination::{hidden_name_prefix, open_if_regular};
use super::fork::Process;

/// A share whose files have no stable identity would otherwise be retried for ever.
const MAX_ATTEMPTS: usize = 100;

/// The files that are locked, so that a process can tell its own locks from those of others.
static LOCKED: Mutex<Vec<(Process, PathBuf)>> = Mutex::new(Vec::new());

fn locked_files() -> MutexGuard<'static, Vec<(Process, PathBuf)>> {
    LOCKED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Dropping it releases the lock, and removes the lock file.
pub(crate) struct FileLock {
    owner: Process,
    file: PathBuf,
    lock_path: PathBuf,
    _exclusive: Handle,
    /// Other users' abandoned lock files, each under a shared lock.
    _shared: Vec<File>,
}

/// The result of trying one lock file.
enum LockAttempt {
    Exclusive(Handle),
    /// Nobody holds the lock file, but this user can only get a shared lock on it.
    Shared(File),
    /// Its last holder removed it meanwhile.
    Retry,
    NoLocksHere,
}

impl FileLock {
    /// Locks `file`, whose path must have no symbolic link in it.
    /// Returns `None` on a file system without locks, and an error if another run holds the lock.
    pub fn acquire(file: &Path) -> io::Result<Option<Self>> {
        let mut shared = Vec::new();
        for _ in 0..MAX_ATTEMPTS {
            let lock_path = lock_path(file, shared.len());
            match try_to_lock(&lock_path)? {
                LockAttempt::Exclusive(exclusive) => {
                    let (owner, file) = (Process::current(), file.to_owned());
                    locked_files().push((owner, file.clone()));
                    let lock =
                        Self { owner, file, lock_path, _exclusive: exclusive, _shared: shared };
                    return Ok(Some(lock));
                }
                LockAttempt::Shared(lock_file) => shared.push(lock_file),
                LockAttempt::Retry => {}
                LockAttempt::NoLocksHere => break,
            }
        }
        Ok(None)
    }

    /// Fails if another process has locked `file`.
    pub(super) fn check_not_held_by_others(file: &Path) -> io::Result<()> {
        if locked_files().iter().any(|(owner, own)| owner.is_current() && own == file) {
            return Ok(());
        }
        for lock_file in (0..).map_while(|number| open_if_regular(&lock_path(file, number))) {
            if let Err(TryLockError::WouldBlock) = lock_file.try_lock_shared() {
                return Err(in_use());
            }
        }
        Ok(())
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // A forked child must not end its parent's lock.
        if self.owner.is_current() {
            let _ = fs::remove_file(&self.lock_path);
            locked_files().retain(|(_, file)| *file != self.file);
        }
    }
}

fn try_to_lock(path: &Path) -> io::Result<LockAttempt> {
    if fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) {
        // Opening a named pipe would block.
        return Ok(LockAttempt::NoLocksHere);
    }
    let (lock_file, is_new) = match create_for_all_users(path) {
        Ok(created) => (created, true),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => match open_existing(path) {
            Ok(existing) => (existing, false),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(LockAttempt::Retry),
            Err(error) => return Err(unreadable(path, &error)),
        },
        Err(error) => return Err(error),
    };
    let is_exclusive = match lock_file.try_lock() {
        Ok(()) => true,
        Err(TryLockError::WouldBlock) => return Err(in_use()),
        Err(TryLockError::Error(_)) if is_new => {
            let _ = fs::remove_file(path);
            return Ok(LockAttempt::NoLocksHere);
        }
        Err(TryLockError::Error(_)) => match lock_file.try_lock_shared() {
            Ok(()) => false,
            Err(TryLockError::WouldBlock) => return Err(in_use()),
            Err(TryLockError::Error(_)) => return Ok(LockAttempt::NoLocksHere),
        },
    };
    // A lock on a file that has lost its name keeps nobody out.
    let handle = Handle::from_file(lock_file)?;
    if !Handle::from_path(path).is_ok_and(|named| named == handle) {
        Ok(LockAttempt::Retry)
    } else if is_exclusive {
        Ok(LockAttempt::Exclusive(handle))
    } else {
        Ok(LockAttempt::Shared(handle.as_file().try_clone()?))
    }
}

/// Lets every user open the lock file for writing, and so take it over if this run is killed.
fn create_for_all_users(path: &Path) -> io::Result<File> {
    let file = File::options().read(true).write(true).create_new(true).open(path)?;
    #[cfg(unix)]
    let _ = file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    Ok(file)
}

fn open_existing(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).open(path).or_else(|_| File::open(path))
}

fn lock_path(file: &Path, number: usize) -> PathBuf {
    let prefix = hidden_name_prefix(file);
    match number {
        0 => file.with_file_name(format!("{prefix}.lock")),
        _ => file.with_file_name(format!("{prefix}.lock{number}")),
    }
}

fn in_use() -> io::Error {
    io::Error::new(
        ErrorKind::ResourceBusy,
        "it is in use by another run, which has locked it. Wait for that run to end, or name another file",
    )
}

fn unreadable(lock_path: &Path, error: &io::Error) -> io::Error {
    let message = format!(
        "another user's run may be writing it, and its lock file {} cannot be opened ({error}). \
         If that run has ended, delete the lock file",
        lock_path.display()
    );
    io::Error::new(error.kind(), message)
}
