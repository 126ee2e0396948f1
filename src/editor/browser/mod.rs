//! What the pattern browser lists: the library, recent files, Golly's collection and a chosen folder
//! or archive.
//!
//! A front end keeps a [`Browser`], and tells it in each frame which [`Choice`] the user has made.
//! The browser answers with [`BrowserItem`]s, and never waits for the disk: each `Listing` is filled
//! by a thread of its own, and another thread searches what has been listed so far. A [`Thumbnail`]
//! is the picture of an item.

mod item;
mod listing;
mod thumbnail;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use item::BrowserItem;
use listing::Listing;
pub(crate) use thumbnail::Thumbnail;

use crate::format::builtin::{Category, LibraryEntry};
use crate::format::collection::{self, CollectedFile};
use crate::format::rules;
use crate::platform::task::BackgroundTask;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Debug)]
pub(crate) enum BrowserTab {
    #[default]
    Library,
    Recent,
    Golly,
    Folder,
}

/// What the user has asked to see.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Choice {
    /// The words to search for. A search covers every tab.
    pub words: String,
    pub tab: BrowserTab,
    /// The part of the library. With `None`, it is the featured patterns.
    pub category: Option<Category>,
    /// The folder within a collection. If it is empty, all the files are listed.
    pub subfolder: String,
}

impl Choice {
    pub fn is_a_search(&self) -> bool {
        !self.words.trim().is_empty()
    }

    fn covers(&self, tab: BrowserTab) -> bool {
        self.is_a_search() || self.tab == tab
    }

    fn library_entries(&self) -> Vec<LibraryEntry> {
        match self.category {
            _ if self.is_a_search() => LibraryEntry::search(&self.words),
            _ if self.tab != BrowserTab::Library => Vec::new(),
            Some(category) => LibraryEntry::all()
                .into_iter()
                .filter(|entry| entry.category() == category)
                .collect(),
            None => LibraryEntry::featured(),
        }
    }

    /// Picks from `files`, which are those of the tabs that this choice covers.
    fn pick(&self, files: &[Arc<CollectedFile>]) -> PickedFiles {
        let mut subfolders: BTreeMap<String, usize> = BTreeMap::new();
        let mut paths = HashSet::new();
        // A recent file may be in a collection too.
        let mut files: Vec<_> =
            files.iter().filter(|file| paths.insert(&file.path)).cloned().collect();
        if self.is_a_search() {
            files = collection::search(files.into_iter(), &self.words);
        } else if self.tab != BrowserTab::Recent {
            for folder in files.iter().flat_map(|file| file.folders()) {
                *subfolders.entry(folder.into()).or_default() += 1;
            }
            let wanted = self.subfolder.as_str();
            files.retain(|file| wanted.is_empty() || file.folders().any(|folder| folder == wanted));
        }
        PickedFiles { files, subfolders: subfolders.into_iter().collect() }
    }
}

#[derive(Default)]
struct PickedFiles {
    files: Vec<Arc<CollectedFile>>,
    subfolders: Vec<(String, usize)>,
}

/// The lists of patterns. Dropping it stops its threads, and a new one reads the disk again.
#[derive(Default)]
pub(crate) struct Browser {
    /// The choice that `entries` and `picked` are for.
    choice: Option<Choice>,
    recent_paths: Vec<PathBuf>,
    folder_path: Option<PathBuf>,
    /// The files of the tabs in [`FILE_TABS`]. A tab is listed only once it has been asked for.
    listings: [Option<Listing>; 3],
    entries: Vec<LibraryEntry>,
    picked: PickedFiles,
    picking: Option<BackgroundTask<PickedFiles>>,
    /// How many files had been listed when the `picking` task was last started. `None` if it must
    /// be started again.
    picked_from: Option<usize>,
    is_busy: bool,
}

/// The tabs of files. A file that is on two of them is shown as it is on the earlier one.
const FILE_TABS: [BrowserTab; 3] = [BrowserTab::Folder, BrowserTab::Golly, BrowserTab::Recent];

impl Browser {
    /// Brings the items up to date with `choice`, and with what has been read since the last call.
    /// `recent` and `folder` are the user's recent files and chosen collection.
    pub fn update(&mut self, choice: &Choice, recent: &[PathBuf], folder: Option<&PathBuf>) {
        if self.recent_paths != recent {
            self.recent_paths = recent.into();
            self.read_again(BrowserTab::Recent);
        }
        if self.folder_path.as_ref() != folder {
            self.folder_path = folder.cloned();
            self.read_again(BrowserTab::Folder);
        }
        if self.choice.as_ref() != Some(choice) {
            self.choice = Some(choice.clone());
            self.entries = choice.library_entries();
            // The menu of subfolders stays as it is until the new one is ready.
            self.picked.files.clear();
            (self.picking, self.picked_from) = (None, None);
        }
        if let Some(picked) = self.picking.as_mut().and_then(BackgroundTask::take) {
            (self.picked, self.picking) = (picked.unwrap_or_default(), None);
        }

        let mut listings = Vec::new();
        for (tab, listing) in FILE_TABS.into_iter().zip(&mut self.listings) {
            let start = || match tab {
                BrowserTab::Recent => Listing::of_files(recent.into()),
                BrowserTab::Golly => Listing::of_collection(rules::gollys_patterns),
                _ => {
                    let folder = folder.cloned();
                    Listing::of_collection(move || folder)
                }
            };
            if choice.covers(tab) {
                let listing = listing.get_or_insert_with(start);
                listing.update();
                listings.push(&*listing);
            }
        }
        let count = listings.iter().map(|listing| listing.files.len()).sum();
        if count == 0 {
            (self.picked, self.picked_from) = (PickedFiles::default(), Some(0));
        } else if self.picking.is_none() && self.picked_from != Some(count) {
            let files: Vec<_> =
                listings.iter().flat_map(|listing| &listing.files).cloned().collect();
            let choice = choice.clone();
            self.picking = BackgroundTask::start(move |_| Ok(choice.pick(&files))).ok();
            self.picked_from = Some(count);
        }
        self.is_busy = self.picking.is_some() || listings.iter().any(|listing| listing.is_busy());
    }

    /// Makes the next update read a tab's files from the disk again.
    pub fn read_again(&mut self, tab: BrowserTab) {
        if let Some(index) = FILE_TABS.iter().position(|&other| other == tab) {
            (self.listings[index], self.picking, self.picked_from) = (None, None, None);
        }
    }

    /// Whether more items may come, so that [`Self::update`] should be called again soon.
    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    pub fn count(&self) -> usize {
        self.entries.len() + self.picked.files.len()
    }

    /// The library's entries come first, and then the files.
    pub fn item(&self, index: usize) -> Option<BrowserItem> {
        match index.checked_sub(self.entries.len()) {
            None => Some(BrowserItem::of_entry(self.entries[index])),
            Some(index) => self.picked.files.get(index).map(|file| BrowserItem::of_file(file)),
        }
    }

    /// The folders within the chosen collection, each with its number of patterns.
    pub fn subfolders(&self) -> &[(String, usize)] {
        &self.picked.subfolders
    }

    /// Why some or all of a tab's files could not be listed.
    pub fn problem(&self, tab: BrowserTab) -> Option<&str> {
        let index = FILE_TABS.iter().position(|&other| other == tab)?;
        self.listings[index].as_ref()?.problem.as_deref()
    }
}
