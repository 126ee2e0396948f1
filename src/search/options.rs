//! The options of a soup search.

use std::path::PathBuf;
use std::time::Duration;

use super::source::StartSource;
use crate::engine::Options;
use crate::life::Rule;
use crate::objects::Symmetry;

/// Which starts a [`SoupSearch`](crate::SoupSearch) takes, and what it saves. Where these say "soup",
/// they hold for any kind of start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchOptions {
    /// Where the starts come from. Only soups have a `root` and a `symmetry`.
    pub source: StartSource,
    /// A soup's id is this text and a number. The default is the checkpoint's, or else a random one.
    pub root: Option<String>,
    /// The first soup's number.
    pub first: u64,
    /// How many soups to search. With `None`, the search goes on until it is cancelled, or until
    /// the source has no more.
    pub soups: Option<u64>,
    /// The soups' symmetry.
    pub symmetry: Symmetry,
    /// A rule of two states and range 1, without B0.
    pub rule: Rule,
    /// Whether `rule` replaces the one that a listed pattern or a target names, even if it is
    /// B3/S23. Any other `rule` always does. Otherwise the search takes the rule of the first
    /// pattern, and skips those that name another.
    pub overrides_rule: bool,
    /// A soup with more cells than this is left as unresolved. They are counted every 120
    /// generations. With such a limit, an explosive rule is not refused.
    pub max_population: Option<u64>,
    /// Objects to find, each as an apgcode, a name or RLE. A soup that leaves any of them is a *match*.
    /// One may also be several objects in fixed places, such as a traffic light.
    pub find: Vec<String>,
    /// Whether a match must leave nothing but objects of `find`.
    pub only: bool,
    /// Where to save the matches, as RLEs with the cleanest first.
    pub matches: Option<PathBuf>,
    /// How many of the cleanest matches are kept.
    pub max_matches: u64,
    /// The engine must be `Auto`, `Gpu` or `Cpu`. All give the same counts.
    pub engine: Options,
    /// Whether to run a sample of the soups again on the reference engine.
    pub verify: bool,
    /// Where to save the census, as apgsearch's haul text.
    pub haul: Option<PathBuf>,
    /// Where to write a line for each soup: its id, a tab, and `code:count` pairs.
    pub each: Option<PathBuf>,
    /// Where to write a table with a [`SearchRow`](crate::SearchRow) for each soup.
    pub csv: Option<PathBuf>,
    /// Whether those rows are also kept, for [`take_rows`](crate::SoupSearch::take_rows) or else
    /// the report.
    pub keeps_rows: bool,
    /// Where to save progress. If the file exists, the search resumes from it.
    pub checkpoint: Option<PathBuf>,
    /// The time between checkpoints.
    pub checkpoint_every: Duration,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            source: StartSource::Soups,
            root: None,
            first: 0,
            soups: None,
            symmetry: Symmetry::default(),
            rule: Rule::default(),
            overrides_rule: false,
            max_population: None,
            find: Vec::new(),
            only: false,
            matches: None,
            max_matches: 100_000,
            engine: Options::default(),
            verify: false,
            haul: None,
            each: None,
            csv: None,
            keeps_rows: false,
            checkpoint: None,
            checkpoint_every: Duration::from_secs(60),
        }
    }
}
