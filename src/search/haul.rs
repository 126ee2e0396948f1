//! A *haul* is apgsearch's word for the results of a range of soups.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::matches::MatchList;
use super::table::SearchRow;

/// How many sample soups are kept for each kind of object.
pub(super) const SAMPLES: usize = 10;

/// Checkpoints store this, so the fields keep their serialised names and meanings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Haul {
    /// How many numbers it covers: those of its soups, and those that were skipped.
    pub soups: u64,
    /// How many entries of a list could not be run.
    #[serde(default)]
    pub skipped: u64,
    /// By apgcode.
    pub objects: BTreeMap<String, Occurrences>,
    /// The soups that may be among the longest lived.
    #[serde(rename = "elders")]
    pub candidates: Vec<MethuselahCandidate>,
    /// The soups that neither settled nor grew within the budget.
    pub unresolved: Vec<u64>,
    /// How many soups a GPU left to the CPU.
    pub sent_back: u64,
    /// How many soups were checked against the reference engine.
    pub verified: u64,
    /// The soups that left an object that the search is to find.
    #[serde(default)]
    pub matches: MatchList,
}

/// How often one kind of object occurred, and where.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Occurrences {
    pub count: u64,
    /// The numbers of the first soups that left it, in order.
    pub samples: Vec<u64>,
}

impl Occurrences {
    /// Soups must be added in order.
    pub fn add(&mut self, soup: u64, count: u64) {
        self.count += count;
        if self.samples.len() < SAMPLES && self.samples.last() != Some(&soup) {
            self.samples.push(soup);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.samples.extend(&other.samples);
        self.samples.sort_unstable();
        self.samples.dedup();
        self.samples.truncate(SAMPLES);
    }
}

/// A soup that may be one of the longest lived.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct MethuselahCandidate {
    pub soup: u64,
    pub lifespan: u64,
    /// If false, `lifespan` is only an upper bound.
    pub is_exact: bool,
}

impl Haul {
    /// How many soups were run.
    pub fn starts(&self) -> u64 {
        self.soups - self.skipped
    }

    /// Adds the haul of the next soups, except its `candidates`, which the caller must rank one by
    /// one.
    pub fn merge(&mut self, later: Self) {
        self.soups += later.soups;
        self.skipped += later.skipped;
        self.matches.merge(later.matches);
        for (code, occurrences) in later.objects {
            self.objects.entry(code).or_default().merge(&occurrences);
        }
        self.unresolved.extend(later.unresolved);
        self.sent_back += later.sent_back;
        self.verified += later.verified;
    }
}

/// What a worker returns for one batch.
#[derive(Serialize, Deserialize)]
pub(super) struct BatchResult {
    pub soups: Range<u64>,
    pub haul: Haul,
    /// A line for each soup, if those are wanted.
    pub lines: String,
    /// A row for each soup, if those are wanted.
    pub rows: Vec<SearchRow>,
}

impl BatchResult {
    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        let rows: usize = self.rows.iter().map(|row| 600 + row.rle.len()).sum();
        let haul = 200 * self.haul.objects.len() + size_of_val(&self.haul.candidates[..]);
        self.lines.len() + rows + haul + self.haul.matches.bytes()
    }
}
