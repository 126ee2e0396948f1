//! What some soups have left.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

const SAMPLES: usize = 10;

/// A checkpoint holds this, so its fields keep their names and meanings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Haul {
    pub soups: u64,
    pub objects: BTreeMap<String, Sighted>,
    /// The soups that may be among the longest lived.
    pub elders: Vec<Elder>,
    pub unresolved: Vec<u64>,
    /// The soups that a GPU left to the CPU.
    pub sent_back: u64,
    pub verified: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Sighted {
    pub count: u64,
    /// The first soups that have it.
    pub samples: Vec<u64>,
}

impl Sighted {
    /// No earlier soup is still to come.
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

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Elder {
    pub soup: u64,
    pub lifespan: u64,
    /// If not, it lived at most so long.
    pub is_exact: bool,
}

impl Haul {
    /// Adds all but the later haul's `elders`, which have to be weighed one by one.
    pub fn merge(&mut self, later: Self) {
        self.soups += later.soups;
        for (code, sighted) in later.objects {
            self.objects.entry(code).or_default().merge(&sighted);
        }
        self.unresolved.extend(later.unresolved);
        self.sent_back += later.sent_back;
        self.verified += later.verified;
    }
}

/// The haul of one range of soups.
#[derive(Serialize, Deserialize)]
pub(super) struct Portion {
    pub soups: Range<u64>,
    pub haul: Haul,
    /// One for each soup, if they are wanted.
    pub lines: String,
    /// Whether it is only the start of the range that was given.
    pub has_more: bool,
}

impl Portion {
    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.lines.len() + 200 * self.haul.objects.len() + size_of_val(&self.haul.elders[..])
    }
}
