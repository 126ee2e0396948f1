//! The options of a soup search.

use std::path::PathBuf;
use std::time::Duration;

use crate::engine::Options;
use crate::life::Rule;
use crate::objects::Symmetry;

/// Which soups a [`SoupSearch`](crate::SoupSearch) takes, and what it saves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SearchOptions {
    /// A soup's id is this text and a number. The default is the checkpoint's, or else a random one.
    pub root: Option<String>,
    /// The first soup's number.
    pub first: u64,
    /// How many soups to search. With `None`, the search goes on until it is cancelled.
    pub soups: Option<u64>,
    /// The soups' symmetry.
    pub symmetry: Symmetry,
    /// A rule of two states and range 1, without B0.
    pub rule: Rule,
    /// The engine must be `Auto`, `Gpu` or `Cpu`. All give the same counts.
    pub engine: Options,
    /// Whether to run a sample of the soups again on the reference engine.
    pub verify: bool,
    /// Where to save the census, as apgsearch's haul text.
    pub haul: Option<PathBuf>,
    /// Where to write a line for each soup: its id, a tab, and `code:count` pairs.
    pub each: Option<PathBuf>,
    /// Where to save progress. If the file exists, the search resumes from it.
    pub checkpoint: Option<PathBuf>,
    /// The time between checkpoints.
    pub checkpoint_every: Duration,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            root: None,
            first: 0,
            soups: None,
            symmetry: Symmetry::default(),
            rule: Rule::default(),
            engine: Options::default(),
            verify: false,
            haul: None,
            each: None,
            checkpoint: None,
            checkpoint_every: Duration::from_secs(60),
        }
    }
}
