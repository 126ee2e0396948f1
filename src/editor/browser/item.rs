//! [`BrowserItem`]: a built-in pattern or a file, as the browser shows it.

use crate::editor::loading::Origin;
use crate::format::builtin::LibraryEntry;
use crate::format::collection::CollectedFile;

pub(crate) struct BrowserItem {
    pub title: String,
    /// A built-in pattern's behaviour, or a file's folder and name.
    pub detail: String,
    pub description: String,
    /// Who found it.
    pub credit: Option<String>,
    pub origin: Origin,
    /// Whether it is a single still life, oscillator or spaceship. Users more often add such an
    /// object to a pattern than open it alone.
    pub is_an_object: bool,
}

impl BrowserItem {
    pub(super) fn of_entry(entry: LibraryEntry) -> Self {
        let mut detail = entry.behaviour();
        detail[..1].make_ascii_uppercase();
        Self {
            title: entry.title(),
            detail,
            description: entry.description(),
            credit: entry.discoverer().map(|name| format!("Found by {name}")),
            origin: Origin::BuiltIn(entry.phrase()),
            is_an_object: entry.apgcode().is_some(),
        }
    }

    pub fn is_a_file(&self) -> bool {
        matches!(self.origin, Origin::File(_))
    }

    pub(super) fn of_file(file: &CollectedFile) -> Self {
        let file_name = Some(file.file_name()).filter(|name| *name != file.title);
        let folder = Some(file.folder.clone()).filter(|folder| !folder.is_empty());
        Self {
            title: file.title.clone(),
            detail: folder.into_iter().chain(file_name).collect::<Vec<_>>().join("/"),
            description: file.description.clone(),
            credit: file.author.as_ref().map(|name| format!("By {name}")),
            origin: Origin::File(file.path.clone()),
            is_an_object: false,
        }
    }
}
