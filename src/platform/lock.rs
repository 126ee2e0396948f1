//! Keeping other writers off a file for as long as a run needs it.
//!
//! The file itself is replaced at each save, so the lock is on an empty one beside it. The system
//! lets go of it when the process ends, however that happens.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;

use super::destination::{companion_prefix, open_if_regular};

/// The lock files that this process holds.
static OWN: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn own() -> MutexGuard<'static, Vec<PathBuf>> {
    OWN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct FileLock {
    lock_path: PathBuf,
    _lock: Handle,
}

impl FileLock {
    /// `file` has no link in its path. It gives `None` where the disk has no locks.
    pub fn acquire(file: &Path) -> io::Result<Option<Self>> {
        let lock_path = lock_path(file);
        loop {
            if fs::symlink_metadata(&lock_path).is_ok_and(|found| !found.is_file()) {
                return Ok(None);
            }
            // Windows will not lock a file that is open only to be added to.
            let created = File::options().read(true).append(true).create(true).open(&lock_path);
            // Another user's can be locked, though not written.
            let lock = created.or_else(|error| open_if_regular(&lock_path).ok_or(error))?;
            match lock.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Err(in_use()),
                Err(TryLockError::Error(_)) => {
                    let _ = fs::remove_file(&lock_path);
                    return Ok(None);
                }
            }
            // Its last holder may have removed it meanwhile, and then it keeps nobody out.
            let lock = Handle::from_file(lock)?;
            if Handle::from_path(&lock_path).is_ok_and(|named| named == lock) {
                own().push(lock_path.clone());
                return Ok(Some(Self { lock_path, _lock: lock }));
            }
        }
    }

    /// Refuses a file that another process has claimed.
    pub(super) fn respect(file: &Path) -> io::Result<()> {
        let lock_path = lock_path(file);
        let lock = open_if_regular(&lock_path).filter(|_| !own().contains(&lock_path));
        match lock.map(|lock| lock.try_lock_shared()) {
            Some(Err(TryLockError::WouldBlock)) => Err(in_use()),
            _ => Ok(()),
        }
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.lock_path);
        own().retain(|held| *held != self.lock_path);
    }
}

fn lock_path(file: &Path) -> PathBuf {
    file.with_file_name(companion_prefix(file) + ".lock")
}

fn in_use() -> io::Error {
    io::Error::new(
        io::ErrorKind::ResourceBusy,
        "it is in use by another run, which has locked it. Wait for that run to end, or name another file",
    )
}
