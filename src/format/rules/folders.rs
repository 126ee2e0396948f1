//! The folders in which rule files are looked for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// The folders given on the command line. They apply to every pattern that the process opens.
static ADDED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(crate) fn add_folder(folder: &Path) {
    let mut added = ADDED.lock().unwrap_or_else(PoisonError::into_inner);
    if !added.iter().any(|known| known == folder) {
        added.push(folder.to_owned());
    }
}

/// The user's folders in search order: those from the command line, the pattern's own folder
/// `beside`, and those in `LIFEWARP_RULES`.
pub(super) fn own(beside: Option<&Path>) -> Vec<PathBuf> {
    let mut folders = ADDED.lock().unwrap_or_else(PoisonError::into_inner).clone();
    folders.extend(
        beside.map(
            |folder| if folder.as_os_str().is_empty() { ".".into() } else { folder.to_owned() },
        ),
    );
    let listed = std::env::var_os("LIFEWARP_RULES").unwrap_or_default();
    folders.extend(std::env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty()));
    folders
}

/// Golly's rule folders: first the user's installed rules, and then those supplied with Golly.
pub(super) fn gollys() -> Vec<PathBuf> {
    golly_folders().into_iter().map(|folder| folder.join("Rules")).collect()
}

/// The folder of Golly's pattern collection, if it is installed or `GOLLY_PATTERNS` names it.
pub(crate) fn gollys_patterns() -> Option<PathBuf> {
    let found = || {
        golly_folders()
            .into_iter()
            .rev()
            .map(|home| home.join("Patterns"))
            .find(|folder| folder.join("Life").is_dir())
    };
    std::env::var_os("GOLLY_PATTERNS")
        .map(PathBuf::from)
        .or_else(found)
        .filter(|folder| folder.is_dir())
}

/// Golly's folder for the user's data, and then each folder in which it seems to be installed.
fn golly_folders() -> Vec<PathBuf> {
    let home = dirs::home_dir();
    let users = if cfg!(any(windows, target_os = "macos")) {
        dirs::config_dir().map(|folder| folder.join("Golly"))
    } else {
        home.as_ref().map(|home| home.join(".golly"))
    };
    // On Windows and macOS Golly has no installer, and is unpacked to a folder such as
    // golly-4.3-mac.
    let parents: Vec<PathBuf> = if cfg!(any(windows, target_os = "macos")) {
        let programs =
            std::env::var_os("ProgramFiles").map_or("/Applications".into(), PathBuf::from);
        [Some(programs), home].into_iter().flatten().collect()
    } else {
        ["/usr/local/share", "/usr/share"].map(PathBuf::from).into_iter().chain(home).collect()
    };
    let is_golly = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|name| name.to_string_lossy().to_lowercase().starts_with("golly"))
    };
    let unpacked = parents.iter().flat_map(|parent| entries(parent)).filter(is_golly);
    users.into_iter().chain(unpacked).collect()
}

/// The paths in a folder, sorted. A folder that cannot be read counts as empty.
pub(super) fn entries(folder: &Path) -> BTreeSet<PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// The names of the rules that have a file in `folder`.
pub(super) fn rules_in(folder: &Path) -> BTreeSet<String> {
    let name_of = |path: PathBuf| {
        let name = rule_name(path.file_name()?.to_str()?)?;
        path.is_file().then(|| name.to_owned())
    };
    entries(folder).into_iter().filter_map(name_of).collect()
}

/// The extensions of rule files. Of several files for one rule, Golly takes the first in this order.
pub(super) const EXTENSIONS: [&str; 3] = ["rule", "table", "tree"];

/// `file_name` without its extension, if that is a rule file's.
pub(crate) fn rule_name(file_name: &str) -> Option<&str> {
    let (name, extension) = file_name.rsplit_once('.')?;
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)).then_some(name)
}

/// Each searched folder that contains rules, with their names.
pub(crate) fn installed() -> Vec<(PathBuf, Vec<String>)> {
    let with_names = |folder: PathBuf| {
        let names: Vec<String> =
            rules_in(&folder).into_iter().filter(|name| !name.ends_with("-shared")).collect();
        (!names.is_empty()).then_some((folder, names))
    };
    own(None).into_iter().chain(gollys()).filter_map(with_names).collect()
}
