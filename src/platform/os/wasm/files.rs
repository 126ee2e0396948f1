//! One folder of files, kept in memory. It is the current folder, and the only one.
//!
//! The host puts in the files that the user has chosen, and takes out those that have been saved. In
//! between, they are opened and saved by name, with the same code as on a disk.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, ErrorKind};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A file that is open for reading. It stays readable after its name has been taken away.
pub(crate) type InputFile = Cursor<Arc<[u8]>>;

fn folder() -> MutexGuard<'static, BTreeMap<String, Arc<[u8]>>> {
    static FOLDER: Mutex<BTreeMap<String, Arc<[u8]>>> = Mutex::new(BTreeMap::new());
    FOLDER.lock().unwrap_or_else(PoisonError::into_inner)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Adds a file, or replaces the one of that name.
pub(crate) fn put(path: &Path, bytes: Vec<u8>) {
    folder().insert(name_of(path), bytes.into());
}

/// Removes a file, and returns what it held.
pub(crate) fn take(path: &Path) -> Option<Arc<[u8]>> {
    folder().remove(&name_of(path))
}

pub(crate) fn open(path: &Path) -> io::Result<InputFile> {
    folder().get(&name_of(path)).cloned().map(Cursor::new).ok_or(ErrorKind::NotFound.into())
}

pub(crate) fn is_file(path: &Path) -> bool {
    folder().contains_key(&name_of(path))
}

pub(crate) fn file_names(wanted: &Path) -> BTreeSet<String> {
    if wanted == Path::new(".") { folder().keys().cloned().collect() } else { BTreeSet::new() }
}
