//! The futures that are not a node's own: shorter ones, those between walls, and all under B0, where
//! empty space has a future for each level. Each is kept as that of a *note*, a node that holds the
//! node in question and what was asked of it.

use std::ops::Range;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::foresight::{BASE, Seer};
use crate::life::tree::{Id, Quarters, Square, fours};
use crate::life::{Point, Rect};

/// Numbers the ways in which the walls of a bounded grid have crossed a node.
#[derive(Default)]
pub(super) struct Crossings(Mutex<FxHashMap<Rect, u32>>);

impl Crossings {
    fn note(&self, within: Rect) -> Id {
        let mut known = self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let next = known.len() as u32;
        Id::note(*known.entry(within).or_insert(next))
    }
}

/// A step of 2^`exponent` generations.
pub(super) struct NoteTaker<'a, const IS_SHARED: bool> {
    pub seer: Seer<'a, IS_SHARED>,
    pub crossings: &'a Crossings,
    pub exponent: u32,
    pub fills_the_void: bool,
}

impl<const IS_SHARED: bool> NoteTaker<'_, IS_SHARED> {
    /// The middle half of `node`, a step later or as far as it can see. Cells live only `within`
    /// that rectangle, counted from the node's corner, if there is one. It leaves in hand whatever
    /// keeps the answer.
    pub fn advance(&mut self, node: Id, level: u32, within: Option<Rect>) -> Option<Id> {
        let (forest, exponent) = (self.seer.forest, self.exponent.min(level - 2));
        if within.is_none() && !self.fills_the_void && (exponent == level - 2 || node == Id::EMPTY)
        {
            let held = self.hold([node]);
            return self.seer.settle(held, level).map(|()| forest.future(node));
        }
        let walls = within.map_or(Id::EMPTY, |within| self.crossings.note(within));
        let [note] = self.joined([[node, Id::note(exponent), Id::note(level), walls]])?;
        if !forest.future(note).is_known() {
            let held_before = self.seer.kit.in_hand.len();
            self.seer.go_on(1)?;
            let future = if level == BASE {
                let held = self.hold([node]);
                let made = self.seer.run_kernel(held, 1 << exponent, within)?;
                self.seer.kit.in_hand[made.start]
            } else {
                self.advance_parts(node, level, within)?
            };
            forest.set_future(note, future);
            self.seer.kit.in_hand.truncate(held_before);
        }
        Some(forest.future(note))
    }

    fn hold<const N: usize>(&mut self, nodes: [Id; N]) -> Range<usize> {
        let in_hand = &mut self.seer.kit.in_hand;
        in_hand.extend(nodes);
        in_hand.len() - N..in_hand.len()
    }

    pub fn joined<const N: usize>(&mut self, all: [Quarters; N]) -> Option<[Id; N]> {
        let held = self.seer.join(all)?;
        self.seer.kit.in_hand[held].try_into().ok()
    }

    fn advance_parts(&mut self, node: Id, level: u32, within: Option<Rect>) -> Option<Id> {
        let is_whole = self.exponent >= level - 2;
        let halfway = self.ninths_or_their_middles(node, level, is_whole)?;
        let halfway =
            if is_whole { self.advance_each(halfway, level - 1, within, 0)? } else { halfway };
        let four = self.joined(fours(halfway))?;
        let quarters = self.advance_each(four, level - 1, within, 1)?;
        self.joined([quarters]).map(|[future]| future)
    }

    /// Apart, so that its arrays are not on the stack once for each level.
    #[inline(never)]
    pub fn ninths_or_their_middles(
        &mut self,
        node: Id,
        level: u32,
        is_whole: bool,
    ) -> Option<[Id; 9]> {
        let forest = self.seer.forest;
        let ninths = forest.ninths(forest.quarters(node));
        if is_whole {
            return self.joined(ninths);
        } else if level - 1 > BASE {
            return self.joined(ninths.map(|quarters| forest.middle(quarters)));
        }
        let held = self.seer.add_middles(&ninths)?;
        self.seer.kit.in_hand[held].try_into().ok()
    }

    /// Advances the parts of a node, which lie in rows at steps of half their side, and begin so many
    /// quarters of their side from its corner.
    fn advance_each<const N: usize>(
        &mut self,
        parts: [Id; N],
        level: u32,
        within: Option<Rect>,
        inset: usize,
    ) -> Option<[Id; N]> {
        if within.is_none() && !self.fills_the_void && self.exponent >= level - 2 {
            let held = self.hold(parts);
            self.seer.settle(held, level)?;
        }
        let mut futures = [Id::EMPTY; N];
        for (index, id) in parts.into_iter().enumerate() {
            let mut own = None;
            if let Some(within) = within {
                let [x, y] = [index % N.isqrt(), index / N.isqrt()]
                    .map(|place| ((inset + 2 * place) as i64) << (level - 2));
                let square = Square { id, level, corner: Point::new(x, y) };
                let Some(part) = within.intersection(square.rect()) else { continue };
                own = (part != square.rect()).then(|| part.moved(square.corner.negated()));
            }
            futures[index] = self.advance(id, level, own)?;
        }
        Some(futures)
    }
}
