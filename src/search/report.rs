//! What a search reports to its caller, during the search and at its end.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::matches::Match;
use super::table::SearchRow;

/// The result of a [`SoupSearch`](crate::SoupSearch). Soups from its checkpoint are included.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SearchReport {
    /// How many soups or other starts were searched, from the first on.
    pub soups: u64,
    /// How many objects of each apgcode they left. Of a soup that grows, only the objects that grow
    /// are counted.
    pub objects: BTreeMap<String, u64>,
    /// For each apgcode, the ids of the first ten soups that have it.
    pub samples: BTreeMap<String, Vec<String>>,
    /// The ten soups that took longest to settle, the longest first.
    pub longest_lived: Vec<Methuselah>,
    /// The ids of the soups that neither settled nor grew within the limit, or that had too many
    /// cells.
    pub unresolved: Vec<String>,
    /// The speed since the search was started or resumed.
    pub soups_per_second: f64,
    /// `gpu` if a GPU counted any of the soups, and otherwise `cpu`.
    pub engine: String,
    /// The GPU, if one was used.
    pub adapter: Option<String>,
    /// What the ids begin with.
    pub root: String,
    /// The first soup's number.
    pub first: u64,
    /// The soups' symmetry.
    pub symmetry: String,
    /// The rule.
    pub rule: String,
    /// How many soups the GPU left to the CPU, because they were too large, too old or too complex.
    pub sent_back: u64,
    /// How many soups were run again on the reference engine.
    pub verified: u64,
    /// Whether the search was cancelled before its end.
    pub interrupted: bool,
    /// `soups`, `list`, or a word such as `cells-7` or `gliders-3`.
    pub source: String,
    /// How many entries of a list could not be run. Each still has its id.
    pub skipped: u64,
    /// How many soups were matches.
    pub matched: u64,
    /// The hundred cleanest matches, the cleanest first.
    pub matches: Vec<Match>,
    /// Unless the starts are soups, the RLE of the longest lived, of the first with each object, and
    /// of the first that is unresolved, by id. Very large patterns are left out.
    pub patterns: BTreeMap<String, String>,
    /// What each of the longest lived leaves, by id, if it is among the `patterns`.
    pub ash: BTreeMap<String, BTreeMap<String, u64>>,
    /// The rows that were kept and have not been taken. Those from before a checkpoint are not here.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<SearchRow>,
    /// The output files that already existed, and were left as they were because nothing was counted.
    #[serde(skip)]
    pub kept_files: Vec<PathBuf>,
}

impl SearchReport {
    /// A sentence for the user about each of [`Self::kept_files`].
    pub fn notes_of_kept_files(&self) -> impl Iterator<Item = String> {
        let paths = self.kept_files.iter().map(|path| path.display());
        paths.map(|path| format!("nothing was counted, so {path} was left as it is"))
    }
}

/// A soup that lived long.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Methuselah {
    /// Its id.
    pub id: String,
    /// The generation at which it settled.
    pub lifespan: u64,
}

/// A message for the user of a search that is under way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SearchNews {
    /// A choice that the search made, such as to resume from a checkpoint.
    Note(String),
    /// Why a GPU was given up. The CPU searches its soups instead.
    GpuFailed(String),
    /// The first soup with some rare object.
    #[non_exhaustive]
    Rare {
        /// The soup.
        id: String,
        /// The object.
        apgcode: String,
    },
    /// A soup that lived longer than all before it.
    Record(Methuselah),
    /// The id of a soup that neither settled nor grew within the limit.
    Unresolved(String),
    /// A match that is cleaner than all before it.
    Match(Match),
    /// Why an entry of a list cannot be run, with its line.
    Skipped(String),
}

/// Each apgcode with its count, the commonest first.
pub(crate) fn by_count(objects: &BTreeMap<String, u64>) -> Vec<(&str, u64)> {
    let mut objects: Vec<_> = objects.iter().map(|(code, &count)| (code.as_str(), count)).collect();
    objects.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    objects
}
