//! The forms that have won, kept in the user's cache folder. Losing it costs only another contest,
//! so whatever goes wrong in reading it is passed over.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::platform::files::write_atomically;

/// Far more than the winners of many cards take.
const MOST_BYTES: u64 = 1 << 20;

fn path() -> Option<PathBuf> {
    let folder =
        std::env::var_os("LIFEWARP_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(folder.or_else(|| Some(dirs::cache_dir()?.join("lifewarp")))?.join("kernels.json"))
}

fn all() -> Option<BTreeMap<String, String>> {
    let path = path().filter(|path| {
        path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MOST_BYTES)
    })?;
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

pub(super) fn look_up(contest: &str) -> Option<String> {
    all()?.remove(contest)
}

/// Gives the file that it was written to.
pub(super) fn remember(contest: String, form: String) -> Result<PathBuf> {
    let path = path().ok_or_else(|| Error::Failed("this user has no cache folder".into()))?;
    let mut winners = all().unwrap_or_default();
    winners.insert(contest, form);
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder).map_err(Error::writing(&path))?;
    }
    write_atomically(&path, |out| {
        Ok(serde_json::to_writer_pretty(out, &winners).map_err(std::io::Error::from)?)
    })?;
    Ok(path)
}
