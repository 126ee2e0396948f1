//! What the pattern browser lists: built-in patterns, recent files, Golly's collection and a chosen
//! folder.

use std::path::{Path, PathBuf};

use super::loading::Origin;
use crate::error::{Result, printable};
use crate::format::builtin::LibraryEntry;
use crate::format::{Format, ReadOptions, rules};
use crate::life::{Blocks, DensityMap, Rect, Rule};
use crate::numbers::metric;
use crate::platform::cancel::Canceller;

/// Limits on searching a folder: the patterns found, the entries visited, and the depth.
const MAX_FILES: usize = 20_000;
const MAX_ENTRIES: usize = 500_000;
const MAX_DEPTH: usize = 8;
/// A file gets no preview if it is larger than this, or if its cells need more memory than the next
/// limit.
const MAX_PREVIEW_FILE_BYTES: u64 = 16 << 20;
const MAX_PREVIEW_MEMORY: u64 = 256 << 20;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum BrowserTab {
    #[default]
    BuiltIn,
    Recent,
    Golly,
    Folder,
}

#[derive(Clone)]
pub(crate) struct BrowserItem {
    pub tab: BrowserTab,
    pub title: String,
    /// A built-in pattern's behaviour, or a file's folder.
    pub detail: String,
    pub origin: Origin,
}

impl BrowserItem {
    pub fn built_in() -> impl Iterator<Item = Self> {
        LibraryEntry::all().into_iter().map(|entry| Self {
            tab: BrowserTab::BuiltIn,
            title: entry.title(),
            detail: entry.behaviour(),
            origin: Origin::BuiltIn(entry.phrase()),
        })
    }

    /// The item for a file, with its folder shown relative to `root`.
    pub fn of_file(tab: BrowserTab, path: PathBuf, root: &Path) -> Self {
        let folder = path.parent().unwrap_or(root);
        let title = printable(&path.file_name().unwrap_or_default().to_string_lossy());
        let detail = printable(&folder.strip_prefix(root).unwrap_or(folder).to_string_lossy());
        Self { tab, title, detail, origin: Origin::File(path) }
    }

    /// Lists the patterns of an installed Golly, and then those in `folder`.
    pub fn on_disk(folder: Option<PathBuf>, canceller: &Canceller) -> Vec<Self> {
        let roots = [(BrowserTab::Golly, rules::gollys_patterns()), (BrowserTab::Folder, folder)];
        let mut items = Vec::new();
        for (tab, root) in roots {
            let Some(root) = root else { continue };
            let paths = patterns_within(&root, canceller);
            items.extend(paths.into_iter().map(|path| Self::of_file(tab, path, &root)));
        }
        items
    }

    /// Whether the title or the detail contains each of the `words`, which must be in lower case.
    pub fn has(&self, words: &str) -> bool {
        let own = format!("{} {}", self.title, self.detail).to_lowercase();
        words.split_whitespace().all(|word| own.contains(word))
    }
}

fn patterns_within(root: &Path, canceller: &Canceller) -> Vec<PathBuf> {
    let is_pattern = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_known = matches!(extension.to_str(), Some("mcl" | "zip" | "lwc"));
        (is_known || !extension.is_empty() && Format::of_path(path).is_some()) && path.is_file()
    };
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = walkdir::WalkDir::new(root).max_depth(MAX_DEPTH).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(is_shown).take(MAX_ENTRIES);
    let paths = entries.take_while(|_| !canceller.is_cancelled()).flatten();
    paths.map(walkdir::DirEntry::into_path).filter(is_pattern).take(MAX_FILES).collect()
}

/// A small picture of a pattern.
pub(crate) struct Thumbnail {
    pub map: DensityMap,
    pub rule: Rule,
    /// The pattern's size and rule.
    pub caption: String,
}

impl Thumbnail {
    /// Makes a thumbnail of at most `across` by `down` blocks. `None` if the file is too large or
    /// has no cells.
    pub fn of(origin: &Origin, [across, down]: [u64; 2]) -> Result<Option<Self>> {
        let is_small =
            |file: std::fs::Metadata| file.is_file() && file.len() <= MAX_PREVIEW_FILE_BYTES;
        if let Origin::File(path) = origin
            && !path.metadata().is_ok_and(is_small)
        {
            return Ok(None);
        }
        let pattern = origin.read(ReadOptions::for_a_start(Some(MAX_PREVIEW_MEMORY)))?;
        let Some(bbox) = pattern.bbox() else { return Ok(None) };
        let Rect { width, height, .. } = bbox;
        let level = width.div_ceil(across).max(height.div_ceil(down)).next_power_of_two().ilog2();
        // A quadtree's cells are at their real position, whereas a list of cells starts at (0, 0).
        let place = pattern.position.filter(|_| pattern.tree.is_some()).unwrap_or_default();
        let mut map = DensityMap::new(Blocks::covering(bbox.moved(place), level));
        match &pattern.tree {
            Some(tree) => tree.view().draw(&mut map),
            None => map.add_cells(&pattern.cells),
        }
        let (rule, side) = (pattern.rule.unwrap_or_default(), |cells: u64| match cells {
            ..10_000 => cells.to_string(),
            _ => metric(cells as f64),
        });
        let caption = format!("{} × {}, {:.20}", side(width), side(height), rule.to_string());
        Ok(Some(Self { map, rule, caption }))
    }
}
