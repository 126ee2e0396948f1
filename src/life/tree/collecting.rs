//! Forgetting the squares that are no longer needed.

use super::forest::{Forest, Future, Id, LeafStack};
use super::pool::Record;

/// Which futures a collection keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keeping {
    /// Those of all that it keeps, and theirs in turn.
    AllFutures,
    /// Those of the roots, and any that are kept anyway.
    RootsFutures,
    CellsAlone,
}

/// The entries of a pool that stay.
struct Reached {
    words: Vec<u64>,
    /// For each word, how many are marked before it.
    before: Vec<u32>,
}

impl Reached {
    fn new(len: usize) -> Self {
        let mut marks = Self { words: vec![0; len.div_ceil(64)], before: Vec::new() };
        marks.mark(0);
        marks
    }

    /// Says whether it is new.
    fn mark(&mut self, number: u32) -> bool {
        let is_new = !self.has(number);
        self.words[number as usize / 64] |= 1 << (number % 64);
        is_new
    }

    fn has(&self, number: u32) -> bool {
        self.words[number as usize / 64] >> (number % 64) & 1 == 1
    }

    fn count(&mut self) {
        let counted = |total: &mut u32, word: &u64| {
            Some(std::mem::replace(total, *total + word.count_ones()))
        };
        self.before = self.words.iter().scan(0, counted).collect();
    }

    fn new_number(&self, number: u32) -> Option<u32> {
        let (word, bit) = (number as usize / 64, number % 64);
        self.has(number)
            .then(|| self.before[word] + (self.words[word] & ((1 << bit) - 1)).count_ones())
    }
}

impl Forest {
    /// Keeps only what `roots` lead to, and gives them their new numbers. Every other [`Id`] and
    /// every `Planter` is void afterwards.
    pub fn collect(&mut self, roots: &mut [Id], keeping: Keeping) {
        let (mut nodes, mut leaves) =
            (Reached::new(self.nodes.len()), Reached::new(self.leaves.len()));
        let mut waiting = roots.to_vec();
        if keeping == Keeping::RootsFutures {
            waiting
                .extend(roots.iter().filter(|root| !root.is_leaf()).map(|&root| self.future(root)));
        }
        while let Some(square) = waiting.pop() {
            if !square.is_stored() {
                continue;
            } else if square.is_leaf() {
                waiting
                    .extend(leaves.mark(square.0 & !Id::LEAF).then(|| self.stack(square).higher));
            } else if nodes.mark(square.0) {
                waiting.extend(self.quarters(square));
                waiting.extend((keeping == Keeping::AllFutures).then(|| self.future(square)));
            }
        }
        nodes.count();
        leaves.count();

        let renewed = |square: Id| match square {
            _ if !square.is_stored() => square,
            _ if square.is_leaf() => leaves
                .new_number(square.0 & !Id::LEAF)
                .map_or(Id::UNKNOWN, |number| Id(Id::LEAF | number)),
            _ => nodes.new_number(square.0).map_or(Id::UNKNOWN, Id),
        };
        self.leaves.compact(|number, leaf| {
            leaves.has(number).then(|| Record {
                key: LeafStack { higher: renewed(leaf.key.higher), ..leaf.key },
                extra: (),
            })
        });
        self.nodes.compact(|number, node| {
            nodes.has(number).then(|| {
                let future = Id(node.extra.0.load(std::sync::atomic::Ordering::Relaxed));
                let future = if future.is_known() && keeping != Keeping::CellsAlone {
                    renewed(future)
                } else {
                    Id::UNKNOWN
                };
                Record { key: node.key.map(renewed), extra: Future(future.0.into()) }
            })
        });
        roots.iter_mut().for_each(|root| *root = renewed(*root));
        (self.planter, self.moves) = Default::default();
    }
}
