//! What some soups have left.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::Result;

const SAMPLES: usize = 10;
/// The longest lives that are reported.
pub(super) const RECORDS: usize = 10;
/// Those that are kept, since a fast engine knows a lifespan only to a few hundred generations.
const ELDERS: usize = 64;

/// A checkpoint holds this, so its fields keep their names and meanings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Haul {
    pub soups: u64,
    pub objects: BTreeMap<String, Sighted>,
    /// The longest lived first.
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
    pub fn add_elder(&mut self, elder: Elder) {
        let rank = |elder: &Elder| (Reverse(elder.lifespan), elder.soup);
        if self.elders.len() < ELDERS || rank(&elder) < rank(&self.elders[ELDERS - 1]) {
            self.elders
                .insert(self.elders.partition_point(|other| rank(other) < rank(&elder)), elder);
            self.elders.truncate(ELDERS);
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.soups += later.soups;
        for (code, sighted) in later.objects {
            self.objects.entry(code).or_default().merge(&sighted);
        }
        later.elders.into_iter().for_each(|elder| self.add_elder(elder));
        self.unresolved.extend(later.unresolved);
        self.sent_back += later.sent_back;
        self.verified += later.verified;
    }

    /// Has lifespans measured until so many of the longest are exact, and gives those.
    pub fn eldest(
        &mut self,
        count: usize,
        mut measure: impl FnMut(Elder) -> Result<u64>,
    ) -> Result<&[Elder]> {
        while let Some(rank) = self.elders.iter().take(count).position(|elder| !elder.is_exact) {
            let lifespan = measure(self.elders[rank])?;
            let elder = self.elders.remove(rank);
            self.add_elder(Elder { lifespan, is_exact: true, ..elder });
        }
        Ok(&self.elders[..count.min(self.elders.len())])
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
        self.lines.len() + 200 * self.haul.objects.len() + ELDERS * size_of::<Elder>()
    }
}
