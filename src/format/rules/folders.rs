//! The folders in which rule files are looked for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::platform::os::file_names;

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
        beside.map(|folder| if folder == Path::new("") { ".".into() } else { folder.to_owned() }),
    );
    if let Some(listed) = std::env::var_os("LIFEWARP_RULES") {
        folders.extend(std::env::split_paths(&listed).filter(|path| !path.as_os_str().is_empty()));
    }
    folders
}

/// Golly's rule folders: first the user's installed rules, and then those supplied with Golly.
pub(super) fn gollys() -> Vec<PathBuf> {
    golly_folders().into_iter().map(|folder| folder.join("Rules")).collect()
}

/// The folder of Golly's pattern collection, if it is installed or `GOLLY_PATTERNS` names it.
pub(crate) fn gollys_patterns() -> Option<PathBuf> {
    if let Some(named) = std::env::var_os("GOLLY_PATTERNS") {
        return Some(PathBuf::from(named)).filter(|folder| folder.is_dir());
    }
    let mut collections = golly_folders().into_iter().map(|home| home.join("Patterns"));
    collections.rfind(|folder| folder.join("Life").is_dir())
}

/// Golly's folder for the user's data, and then each folder in which it seems to be installed.
fn golly_folders() -> Vec<PathBuf> {
    let home = dirs::home_dir();
    let (users, parents) = if cfg!(any(windows, target_os = "macos")) {
        // Here Golly has no installer, and is unpacked to a folder such as golly-4.3-mac.
        let programs = std::env::var_os("ProgramFiles").unwrap_or("/Applications".into());
        (dirs::config_dir().map(|folder| folder.join("Golly")), vec![PathBuf::from(programs)])
    } else {
        let users = home.as_ref().map(|home| home.join(".golly"));
        (users, vec!["/usr/local/share".into(), "/usr/share".into()])
    };
    let mut folders = Vec::from_iter(users);
    for parent in parents.into_iter().chain(home) {
        let names = file_names(&parent).into_iter();
        let gollys = names.filter(|name| name.to_lowercase().starts_with("golly"));
        folders.extend(gollys.map(|name| parent.join(name)));
    }
    folders
}

/// The extensions of rule files. Of several files for one rule, Golly takes the first in this order.
pub(super) const EXTENSIONS: [&str; 3] = ["rule", "table", "tree"];

/// `file_name` without its extension, if that is a rule file's.
pub(super) fn rule_name(file_name: &str) -> Option<&str> {
    let (name, extension) = file_name.rsplit_once('.')?;
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)).then_some(name)
}

/// Each searched folder that contains rules, with their names.
pub(crate) fn installed() -> Vec<(PathBuf, Vec<String>)> {
    let with_names = |folder: PathBuf| {
        let files = file_names(&folder).into_iter().filter(|name| folder.join(name).is_file());
        let mut names: BTreeSet<String> =
            files.filter_map(|file| rule_name(&file).map(String::from)).collect();
        names.retain(|name| !name.ends_with("-shared"));
        (!names.is_empty()).then(|| (folder, Vec::from_iter(names)))
    };
    own(None).into_iter().chain(gollys()).filter_map(with_names).collect()
}
