//! What has been measured on this machine: a JSON file that maps each kind of job to its fastest
//! kernel, and to its faster device.
//!
//! Losing the file only means measuring again, so one that cannot be read is treated as empty.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::platform::files::write_atomically;

/// A larger file is not a real cache, and is ignored.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// `kernels.json`, in the folder `LIFEWARP_CACHE` or else in the user's cache folder.
fn path() -> Option<PathBuf> {
    let folder =
        std::env::var_os("LIFEWARP_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(folder.or_else(|| Some(dirs::cache_dir()?.join("lifewarp")))?.join("kernels.json"))
}

fn all() -> Option<BTreeMap<String, String>> {
    let path = path().filter(|path| {
        path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)
    })?;
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

pub(super) fn look_up(key: &str) -> Option<String> {
    all()?.remove(key)
}

/// Adds or replaces an entry, and returns the file's path.
pub(super) fn store(key: String, winner: String) -> Result<PathBuf> {
    let path = path().ok_or_else(|| Error::failed("this user has no cache folder"))?;
    let mut winners = all().unwrap_or_default();
    winners.insert(key, winner);
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).map_err(Error::writing(&path))?;
    }
    write_atomically(&path, |out| {
        Ok(serde_json::to_writer_pretty(out, &winners).map_err(std::io::Error::from)?)
    })?;
    Ok(path)
}
