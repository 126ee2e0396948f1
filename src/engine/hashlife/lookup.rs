//! Cells looked up one by one, under a table that is too large to be worth computing for all of them.
//! `saplings` makes whole futures of that. Shorter ones, and those at walls, are made here, by looking up
//! only the cells that are beside a change.

use crate::engine::cpu::spreading::{add_layer, layer_of};
use crate::life::rule::{DecisionTree, TableLookup, TransitionList};
use crate::life::tree::{Leaf, LeafStack};
use crate::life::{Point, Rect, Rule};

use super::four::FourLeaves;

const SIDE: usize = 2 * Leaf::SIDE;
const CELLS: usize = SIDE * SIDE;

/// A bit for each cell.
type Mask = [u64; SIDE];

pub(super) struct LookupKernel {
    /// All the nodes of the tree. An entry is where its node begins, or a result.
    entries: Vec<u32>,
    /// In place of `entries`, for a table that has no decision tree.
    transitions: Option<&'static TransitionList>,
    /// The offsets of the cells that are asked about.
    order: &'static [Point],
    /// What each thread's `Saplings` may take.
    pub cache_bytes: u64,
    sees_corners: bool,
    fills_the_void: bool,
}

/// One thread's cells, at a byte each.
pub(super) struct Slate {
    states: [u8; CELLS],
    /// The places of those to be looked up, and then of those that change, with their states above that.
    listed: [u32; CELLS],
}

impl Default for Slate {
    fn default() -> Self {
        Self { states: [0; CELLS], listed: [0; CELLS] }
    }
}

impl LookupKernel {
    pub fn new(rule: Rule, lookup: &'static TableLookup, cache_bytes: u64) -> Self {
        let (mut entries, mut transitions) = (Vec::new(), None);
        match lookup {
            TableLookup::Transitions(list) => transitions = Some(list),
            TableLookup::Tree(tree) => {
                for (question, level) in (1..).zip(&tree.levels) {
                    let next = (entries.len() + level.len()) as u32;
                    let is_last = question == tree.levels.len();
                    entries.extend(level.iter().map(|&entry| {
                        if is_last { entry } else { next + entry * u32::from(tree.states) }
                    }));
                }
            }
        }
        Self {
            entries,
            transitions,
            order: lookup.order(),
            cache_bytes,
            sees_corners: lookup.order().iter().any(|offset| offset.x != 0 && offset.y != 0),
            fills_the_void: rule.fills_the_void(),
        }
    }

    /// Each layer of the result goes to `middles`, so many `apart`.
    #[inline(always)]
    pub fn advance(
        &self,
        four: &FourLeaves<'_>,
        slate: &mut Slate,
        middles: &mut [LeafStack],
        apart: usize,
    ) {
        let mut changed = [if self.fills_the_void { u64::MAX } else { 0 }; SIDE];
        slate.states.fill(0);
        let bricks = slate.states.as_chunks_mut().0;
        for (quarter, leaf) in four.leaves.into_iter().enumerate() {
            for (layer, bits) in four.forest.layers(leaf).enumerate() {
                for row in 0..Leaf::SIDE {
                    let y = quarter / 2 * Leaf::SIDE + row;
                    add_layer(&mut bricks[2 * y + quarter % 2], bits.row(row), layer);
                    changed[y] |= u64::from(bits.row(row)) << (quarter % 2 * Leaf::SIDE);
                }
            }
        }
        for left in (0..four.generations).rev() {
            let middle = Rect::new(16, 16, 32, 32).grown(left.into());
            let Some(cone) = middle.intersection(four.within.unwrap_or(middle)) else { break };
            let count = self.list(&changed, cone, &mut slate.listed);
            changed = match self.order.len() {
                3 => self.look_up::<3>(slate, count),
                5 => self.look_up::<5>(slate, count),
                7 => self.look_up::<7>(slate, count),
                _ => self.look_up::<9>(slate, count),
            };
        }
        for (layer, middle) in middles.iter_mut().step_by(apart).enumerate() {
            let brick =
                |y: usize| slate.states[(16 + y) * SIDE + 16..].first_chunk().unwrap_or(&[0; 32]);
            middle.lowest = Leaf::from_rows(
                #[inline(always)]
                |y| layer_of(brick(y), layer),
            );
        }
    }

    /// The middle of 8×8 states, two generations later.
    pub fn two_generations(&self, states: &[u8; 64]) -> [u8; 16] {
        match self.order.len() {
            3 => self.twice::<3>(states),
            5 => self.twice::<5>(states),
            7 => self.twice::<7>(states),
            _ => self.twice::<9>(states),
        }
    }

    fn twice<const QUESTIONS: usize>(&self, states: &[u8; 64]) -> [u8; 16] {
        let (steps, mut halfway) = (self.steps::<QUESTIONS>(8), [0; 64]);
        for place in (1..7).flat_map(|y| 8 * y + 1..8 * y + 7) {
            halfway[place] = self.next(states, place, steps);
        }
        std::array::from_fn(|index| self.next(&halfway, 8 * (2 + index / 4) + 2 + index % 4, steps))
    }

    /// To each cell that is asked about, through a square of this side. They wrap round.
    #[inline(always)]
    fn steps<const QUESTIONS: usize>(&self, side: i64) -> [usize; QUESTIONS] {
        std::array::from_fn(|question| {
            (self.order[question].y * side + self.order[question].x + side * side) as usize
        })
    }

    #[inline(always)]
    fn next<const QUESTIONS: usize, const AREA: usize>(
        &self,
        states: &[u8; AREA],
        place: usize,
        steps: [usize; QUESTIONS],
    ) -> u8 {
        if let Some(list) = self.transitions {
            return list.next(&steps.map(|step| states[(place + step) % AREA]));
        }
        let mut entry = 0;
        for step in steps {
            entry = self.entries[entry as usize + usize::from(states[(place + step) % AREA])];
        }
        std::hint::select_unpredictable(
            entry == DecisionTree::SAME,
            states[place % AREA],
            entry as u8,
        )
    }

    /// Lists the cells of `cone` that can see a change, and gives their number.
    #[inline(always)]
    fn list(&self, changed: &Mask, cone: Rect, listed: &mut [u32; CELLS]) -> usize {
        let (columns, mut count) = ((1 << cone.right()) - (1 << cone.x), 0);
        for y in cone.y as usize..cone.bottom() as usize {
            let column = changed[y - 1] | changed[y] | changed[y + 1];
            let beside = if self.sees_corners { column } else { changed[y] };
            let mut cells: u64 = (column | beside << 1 | beside >> 1) & columns;
            let end = count + cells.count_ones() as usize;
            // Eight at a time, since the end of a row cannot be foreseen. What is too much is overwritten.
            while count < end {
                for place in count..count + 8 {
                    listed[place % CELLS] = (y * SIDE) as u32 + cells.trailing_zeros();
                    cells &= cells.wrapping_sub(1);
                }
                count += 8;
            }
            count = end;
        }
        count
    }

    /// Advances so many listed cells, and gives those that have changed.
    #[inline(always)]
    fn look_up<const QUESTIONS: usize>(
        &self,
        Slate { states, listed }: &mut Slate,
        count: usize,
    ) -> Mask {
        let (steps, mut changes) = (self.steps::<QUESTIONS>(SIDE as i64), 0);
        for index in 0..count {
            let place = listed[index % CELLS] as usize;
            let state = self.next(states, place, steps);
            listed[changes % CELLS] = u32::from(state) << 16 | place as u32;
            changes += usize::from(state != states[place % CELLS]);
        }
        let mut changed = [0; SIDE];
        for &change in &listed[..changes] {
            let place = change as usize % CELLS;
            states[place] = (change >> 16) as u8;
            changed[place / SIDE] |= 1 << (place % SIDE);
        }
        changed
    }
}
