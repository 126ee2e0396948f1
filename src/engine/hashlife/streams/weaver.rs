//! The futures of pairs. Like a shorter future, each is kept as that of a note.

use super::motion::{Diagonal, Motion, Tracks};
use super::parted::Parted;
use crate::engine::hashlife::foresight::BASE;
use crate::engine::hashlife::noted::NoteTaker;
use crate::life::tree::{Id, Leaf, Quarters, fours};

/// The last quarters of notes, which no wall's number reaches.
const PAIR: u32 = 1 << 28;
const MOTION: u32 = PAIR + 2;

/// How a step keeps streams apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine::hashlife) struct Weave {
    pub northbound: Tracks,
    /// Up to this level, which is at least 8, a pair is advanced as one node and parted again.
    pub merged_level: u32,
}

pub(in crate::engine::hashlife) struct Weaver<'a> {
    taker: NoteTaker<'a, false>,
    diagonal: Diagonal,
    merged_level: u32,
    /// The cells of the northbound lanes, in four leaves.
    stencil: [Leaf; 4],
}

impl<'a> Weaver<'a> {
    pub fn new(taker: NoteTaker<'a, false>, Weave { northbound, merged_level }: Weave) -> Self {
        Self { taker, diagonal: northbound.diagonal, merged_level, stencil: northbound.stencil() }
    }

    /// The middle half of a pair, a step later or as far as it can see.
    pub fn advance(&mut self, pair: Parted<Id>, level: u32) -> Option<Parted<Id>> {
        self.advance_each([pair], level).map(|[future]| future)
    }

    fn advance_each<const N: usize>(
        &mut self,
        pairs: [Parted<Id>; N],
        level: u32,
    ) -> Option<[Parted<Id>; N]> {
        let forest = self.taker.seer.forest;
        let step = Id::note(self.taker.exponent.min(level - 2));
        let kind = Id::note(PAIR + self.diagonal as u32);
        let notes = self.taker.joined(pairs.map(|pair| match pair {
            Parted::EMPTY => [Id::EMPTY; 4],
            _ => [pair.rest, pair.northbound, step, kind],
        }))?;
        for (pair, note) in pairs.into_iter().zip(notes) {
            if note != Id::EMPTY && !forest.future(note).is_known() {
                let held_before = self.taker.seer.kit.in_hand.len();
                let future = self.work_out(pair, level)?;
                // Most futures have nothing northbound, and need no node to hold the two.
                let [kept] = match future.northbound {
                    Id::EMPTY => [future.rest],
                    _ => self.taker.joined([[future.rest, future.northbound, kind, kind]])?,
                };
                forest.set_future(note, kept);
                self.taker.seer.kit.in_hand.truncate(held_before);
            }
        }
        Some(notes.map(|note| {
            let kept = if note == Id::EMPTY { note } else { forest.future(note) };
            match forest.quarters(kept) {
                [rest, northbound, _, last] if last == kind => Parted { rest, northbound },
                _ => Parted::unparted(kept),
            }
        }))
    }

    fn work_out(&mut self, pair: Parted<Id>, level: u32) -> Option<Parted<Id>> {
        self.taker.seer.go_on(1)?;
        let is_whole = self.taker.exponent >= level - 2;
        if level <= self.merged_level {
            let merged = self.merged(pair, level)?;
            let future = self.taker.advance(merged, level, None)?;
            return self.sifted(future, level - 1);
        } else if is_whole {
            let rest = self.motion(pair.rest, level)?;
            let northbound =
                if rest.glides() { self.motion(pair.northbound, level)? } else { rest };
            if rest.never_meets(northbound) {
                return Some(Parted {
                    rest: self.glide(pair.rest, rest)?,
                    northbound: self.glide(pair.northbound, northbound)?,
                });
            }
        }
        let halfway = Parted {
            rest: self.taker.ninths_or_their_middles(pair.rest, level, is_whole)?,
            northbound: self.taker.ninths_or_their_middles(pair.northbound, level, is_whole)?,
        };
        let halfway = if is_whole {
            Parted::of_all(self.advance_each(halfway.each(), level - 1)?)
        } else {
            halfway
        };
        let four = self.joined(halfway.map(fours))?;
        let quarters = Parted::of_all(self.advance_each(four.each(), level - 1)?);
        self.joined(quarters.map(|quarters| [quarters])).map(|future| future.map(|[node]| node))
    }

    /// The future of a square that only glides: it moves by a sixteenth of its side, which is a leaf or more.
    fn glide(&mut self, node: Id, motion: Motion) -> Option<Id> {
        if node == Id::EMPTY {
            return Some(node);
        }
        let forest = self.taker.seer.forest;
        let sixteenth = |x: usize, y: usize| {
            let quarter = |bit: usize| 2 * (y >> bit & 1) + (x >> bit & 1);
            (0..4).rev().fold(node, |square, bit| forest.quarters(square)[quarter(bit)])
        };
        let top = if motion.goes_north { 5 } else { 3 };
        let left = if self.diagonal == Diagonal::Falling { top } else { 8 - top };
        let parts: [Id; 64] =
            std::array::from_fn(|index| sixteenth(left + index % 8, top + index / 8));
        let parts = self.taker.joined::<16>(in_fours(&parts))?;
        let parts = self.taker.joined::<4>(in_fours(&parts))?;
        self.taker.joined([parts]).map(|[future]| future)
    }

    fn merged(&mut self, pair: Parted<Id>, level: u32) -> Option<Id> {
        if pair.rest == Id::EMPTY || pair.northbound == Id::EMPTY {
            return Some(pair.rest.max(pair.northbound));
        } else if level == BASE {
            return self.taker.seer.merged(pair.rest, pair.northbound);
        }
        let mut quarters = [Id::EMPTY; 4];
        let parts = pair.map(|node| self.taker.seer.forest.quarters(node)).each();
        for (quarter, part) in quarters.iter_mut().zip(parts) {
            *quarter = self.merged(part, level - 1)?;
        }
        self.taker.joined([quarters]).map(|[node]| node)
    }

    /// Parts a node by its lanes. Its corner lies in a lane that is a multiple of 64.
    fn sifted(&mut self, node: Id, level: u32) -> Option<Parted<Id>> {
        if node == Id::EMPTY {
            return Some(Parted::EMPTY);
        } else if level == BASE {
            let [northbound, rest] = self.taker.seer.divided(node, &self.stencil)?;
            return Some(Parted { rest, northbound });
        }
        let mut parts = [Parted::EMPTY; 4];
        for (part, quarter) in parts.iter_mut().zip(self.taker.seer.forest.quarters(node)) {
            *part = self.sifted(quarter, level - 1)?;
        }
        let quarters = Parted::of_all(parts);
        if quarters.northbound == [Id::EMPTY; 4] {
            return Some(Parted::unparted(node));
        }
        let [rest, northbound] = self.taker.joined([quarters.rest, quarters.northbound])?;
        Some(Parted { rest, northbound })
    }

    fn joined<const N: usize>(&mut self, all: Parted<[Quarters; N]>) -> Option<Parted<[Id; N]>> {
        Some(Parted {
            rest: self.taker.joined(all.rest)?,
            northbound: self.taker.joined(all.northbound)?,
        })
    }

    fn motion(&mut self, node: Id, level: u32) -> Option<Motion> {
        self.motion_of_all([node], level)
    }

    /// Of a square, or of the nine that overlap in one. It stops at the first that does not glide.
    fn motion_of_all<const N: usize>(&mut self, nodes: [Id; N], level: u32) -> Option<Motion> {
        let (forest, kind) = (self.taker.seer.forest, Id::note(MOTION + self.diagonal as u32));
        let notes = self.taker.joined(nodes.map(|node| match node {
            Id::EMPTY => [Id::EMPTY; 4],
            _ => [node, Id::EMPTY, kind, kind],
        }))?;
        let mut whole = Motion::OF_NOTHING;
        for index in (0..N).filter(|&index| nodes[index] != Id::EMPTY) {
            if !forest.future(notes[index]).is_known() {
                self.note_motion(notes[index], nodes[index], level)?;
            }
            // Larger squares lie whole multiples of 64 lanes apart.
            let offset = if level == BASE { 32 * index as u32 } else { 0 };
            whole =
                whole.and(Motion::from_notes(forest.quarters(forest.future(notes[index]))), offset);
            if !whole.glides() {
                break;
            }
        }
        Some(whole)
    }

    fn note_motion(&mut self, note: Id, node: Id, level: u32) -> Option<()> {
        let (forest, held_before) = (self.taker.seer.forest, self.taker.seer.kit.in_hand.len());
        self.taker.seer.go_on(1)?;
        let motion = if level == BASE {
            Motion::of_leaves(forest, forest.quarters(node), self.diagonal)
        } else {
            let ninths = self.taker.ninths_or_their_middles(node, level, true)?;
            self.motion_of_all(ninths, level - 1)?
        };
        let [kept] = self.taker.joined([motion.as_notes()])?;
        forest.set_future(note, kept);
        self.taker.seer.kit.in_hand.truncate(held_before);
        Some(())
    }
}

/// A square of squares in reading order, as the quarters of `N` larger ones.
fn in_fours<const N: usize>(parts: &[Id]) -> [Quarters; N] {
    let side = N.isqrt();
    std::array::from_fn(|index| {
        let first = index / side * 4 * side + index % side * 2;
        [0, 1, 2 * side, 2 * side + 1].map(|offset| parts[first + offset])
    })
}
