//! Builds decision trees in which equal branches are stored once.

use rustc_hash::FxHashMap;

use crate::life::Point;
use crate::life::rule::DecisionTree;

/// The entries that all the trees of one table may have together, and may take to work out.
const MOST_KEPT: usize = 1 << 24;
const MOST_WORK: usize = 1 << 26;

/// The table has passed one of the limits.
pub(super) struct TreeTooLarge;

impl std::fmt::Display for TreeTooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "the decision tree grows past the limit of 2^{} entries kept, or 2^{} worked out",
            MOST_KEPT.ilog2(),
            MOST_WORK.ilog2()
        )
    }
}

/// A branch is a result if it is at most [`DecisionTree::SAME`], and otherwise a node. A result
/// may stand at any depth.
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

    pub fn spend(&mut self, work: usize) -> Result<(), TreeTooLarge> {
        self.work += work;
        if self.work > MOST_WORK || self.entries.len() > MOST_KEPT {
            Err(TreeTooLarge)
        } else {
            Ok(())
        }
    }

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

    fn entry(&self, branch: u32, state: usize) -> u32 {
        branch
            .checked_sub(Self::FIRST_NODE)
            .map_or(branch, |node| self.entries[node as usize * self.states + state])
    }

    /// One tree in which the first of `trees` that has a result decides.
    pub fn merged(&mut self, trees: &[u32]) -> Result<u32, TreeTooLarge> {
        if trees.len() < 2 {
            return Ok(trees.first().copied().unwrap_or(DecisionTree::SAME));
        }
        let (early, late) = trees.split_at(trees.len() / 2);
        let pair = [self.merged(early)?, self.merged(late)?];
        self.overlaid(pair, &mut FxHashMap::default())
    }

    fn overlaid(
        &mut self,
        [top, bottom]: [u32; 2],
        made: &mut FxHashMap<[u32; 2], u32>,
    ) -> Result<u32, TreeTooLarge> {
        if top == DecisionTree::SAME {
            return Ok(bottom);
        } else if top < DecisionTree::SAME || bottom == DecisionTree::SAME || top == bottom {
            return Ok(top);
        } else if let Some(&known) = made.get(&[top, bottom]) {
            return Ok(known);
        }
        let entries = (0..self.states)
            .map(|state| self.overlaid([self.entry(top, state), self.entry(bottom, state)], made));
        let entries = entries.collect::<Result<Vec<_>, _>>()?;
        let node = self.node(&entries)?;
        made.insert([top, bottom], node);
        Ok(node)
    }

    /// The tree from `root`, whose questions are about the cells at these offsets.
    pub fn finish(&self, root: u32, order: Vec<Point>) -> DecisionTree {
        let (mut branches, mut levels) = (vec![root], Vec::new());
        for question in 1..=order.len() {
            let entries = |branch| (0..self.states).map(move |state| self.entry(branch, state));
            let mut level: Vec<u32> =
                std::mem::take(&mut branches).into_iter().flat_map(entries).collect();
            let mut numbers = FxHashMap::default();
            for entry in level.iter_mut().filter(|_| question < order.len()) {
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
