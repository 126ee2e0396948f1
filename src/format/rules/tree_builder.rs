//! Building and merging decision trees, with each distinct node stored once.

use rustc_hash::FxHashMap;

use crate::life::Point;
use crate::life::rule::DecisionTree;

/// The limits for one table: on the entries stored in all its trees, and on the entries computed.
const MAX_STORED_ENTRIES: usize = 1 << 24;
const MAX_WORK: usize = 1 << 26;

/// The error for a table that exceeds one of those limits.
#[derive(Debug, thiserror::Error)]
#[error("the decision tree grows past the limit of 2^24 entries kept, or 2^26 worked out")]
pub(super) struct TreeTooLarge;

/// A store of nodes, each with one entry for every state. An entry, or *branch*, is a result if it
/// is at most [`DecisionTree::SAME`], and otherwise a node's number. A result may appear at any
/// depth, when the remaining cells do not matter.
pub(super) struct TreeBuilder {
    pub states: usize,
    entries: Vec<u32>,
    numbers: FxHashMap<Box<[u32]>, u32>,
    work: usize,
}

impl TreeBuilder {
    const FIRST_NODE: u32 = DecisionTree::SAME + 1;

    pub fn new(states: u16) -> Self {
        Self { states: states.into(), entries: Vec::new(), numbers: FxHashMap::default(), work: 0 }
    }

    /// Counts `work`, measured in entries, and fails if either limit has been passed.
    pub fn spend(&mut self, work: usize) -> Result<(), TreeTooLarge> {
        self.work += work;
        if self.work > MAX_WORK || self.entries.len() > MAX_STORED_ENTRIES {
            return Err(TreeTooLarge);
        }
        Ok(())
    }

    /// Returns the branch with these entries, adding a node if there is none yet.
    pub fn node(&mut self, entries: &[u32]) -> Result<u32, TreeTooLarge> {
        // Looking a node up costs about as much as this many entries.
        self.spend(16 + entries.len())?;
        if entries[0] < Self::FIRST_NODE && entries.iter().all(|&entry| entry == entries[0]) {
            return Ok(entries[0]);
        } else if let Some(&known) = self.numbers.get(entries) {
            return Ok(known);
        }
        let number = Self::FIRST_NODE + self.numbers.len() as u32;
        self.entries.extend(entries);
        self.numbers.insert(entries.into(), number);
        Ok(number)
    }

    /// Follows `branch` for a cell in `state`. A result leads to itself.
    fn entry(&self, branch: u32, state: usize) -> u32 {
        match branch.checked_sub(Self::FIRST_NODE) {
            Some(node) => self.entries[node as usize * self.states + state],
            None => branch,
        }
    }

    /// Merges `trees` into one, in which the first tree to give a result other than `SAME` decides.
    pub fn merged(&mut self, trees: &[u32]) -> Result<u32, TreeTooLarge> {
        if trees.len() < 2 {
            return Ok(trees.first().copied().unwrap_or(DecisionTree::SAME));
        }
        let (early, late) = trees.split_at(trees.len() / 2);
        let pair = [self.merged(early)?, self.merged(late)?];
        self.overlaid(pair, &mut FxHashMap::default())
    }

    /// Merges two trees, using `bottom` wherever `top` gives `SAME`. `cache` holds the pairs merged
    /// so far.
    fn overlaid(
        &mut self,
        [top, bottom]: [u32; 2],
        cache: &mut FxHashMap<[u32; 2], u32>,
    ) -> Result<u32, TreeTooLarge> {
        if top == DecisionTree::SAME {
            return Ok(bottom);
        } else if top < DecisionTree::SAME || bottom == DecisionTree::SAME || top == bottom {
            return Ok(top);
        } else if let Some(&known) = cache.get(&[top, bottom]) {
            return Ok(known);
        }
        let entries = (0..self.states)
            .map(|state| self.overlaid([self.entry(top, state), self.entry(bottom, state)], cache));
        let entries = entries.collect::<Result<Vec<_>, _>>()?;
        let node = self.node(&entries)?;
        cache.insert([top, bottom], node);
        Ok(node)
    }

    /// Extracts the tree at `root`, level by level. `order` gives the cell that each level tests.
    pub fn finish(&self, root: u32, order: Vec<Point>) -> DecisionTree {
        let (mut branches, mut levels) = (vec![root], Vec::new());
        for depth in 1..=order.len() {
            let entries = |branch| (0..self.states).map(move |state| self.entry(branch, state));
            let mut level: Vec<u32> =
                std::mem::take(&mut branches).into_iter().flat_map(entries).collect();
            let mut numbers = FxHashMap::default();
            for entry in level.iter_mut().filter(|_| depth < order.len()) {
                *entry = *numbers.entry(*entry).or_insert_with(|| {
                    branches.push(*entry);
                    branches.len() as u32 - 1
                });
            }
            levels.push(level);
        }
        DecisionTree { states: self.states as u16, order, levels }
    }
}
