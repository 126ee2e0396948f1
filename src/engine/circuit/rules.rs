//! Builds the netlist for each family of rules.
//!
//! Most rules have two stages. A two-state rule on the neighbourhood says whether the cell would
//! live, and a small function of that and the cell's own state gives its next state.

use super::netlist::{Netlist, NetlistBuilder, OFF, ON, Wire};
use super::tables::{self, TwoWayTable};
use super::{larger_than_life, synthesis};
use crate::life::Rule;
use crate::life::rule::{BlockTable, Family, HistoryStates};
use crate::platform::os;

/// The longest range that a circuit may have. Tiles are only sure to see this far into their
/// neighbours.
const MAX_RANGE: u32 = 16;

/// Builds the rule's netlist, or returns `None` if the rule is not suited to one.
pub(super) fn build(rule: Rule) -> Option<Netlist> {
    let mut parts = RuleBuilder { builder: NetlistBuilder::new(), rule };
    let outputs = match rule.family() {
        Family::TwoState(table) => vec![parts.block_rule(table, |state| state == 1)],
        Family::Generations { table, .. } => {
            let lives = parts.block_rule(table, |state| state == 1);
            parts.with_decay(lives)
        }
        Family::Marked { table, .. } => {
            let outputs = parts.history_or_super(table);
            return Some(parts.builder.finish_in_order(&outputs, 1));
        }
        Family::LargerThanLife(larger) => {
            os::leave_out_of_small_wasm!(None);
            if rule.range() > MAX_RANGE
                || rule.is_triangular()
                || !larger.neighbourhood.state_weights.is_empty()
            {
                return None;
            }
            let lives = larger_than_life::build(&mut parts.builder, larger, |builder, down| {
                state_test(builder, rule, down, |state| state == 1)
            })?;
            parts.with_decay(lives)
        }
        Family::Table(_) if !os::HAS_EXTRAS => return None,
        Family::Table(table) => match TwoWayTable::of(table.lookup.as_tree()?) {
            Some(two_way) => {
                let is_on = parts.block_rule(&two_way.condition, |state| two_way.is_live[state]);
                parts.transition(is_on, |is_on, state| {
                    two_way.results[state][usize::from(is_on)].into()
                })
            }
            None => tables::build(&mut parts.builder, table.lookup.as_tree()?, rule.bit_planes())?,
        },
    };
    Some(parts.builder.finish(&outputs, rule.range()))
}

/// A wire for whether `holds` is true of the state of the cell `down` rows below.
fn state_test(
    builder: &mut NetlistBuilder,
    rule: Rule,
    down: i32,
    holds: impl Fn(usize) -> bool,
) -> Wire {
    let bits = builder.state(rule.bit_planes(), down);
    builder.function(&bits, |state| (state < rule.states().into()).then(|| holds(state)))
}

/// Builds the parts of one rule's netlist. A state is a list of wires, with the lowest bit first.
struct RuleBuilder {
    builder: NetlistBuilder,
    rule: Rule,
}

impl RuleBuilder {
    /// A wire for whether `holds` is true of the cell's own state.
    fn own_state(&mut self, holds: impl Fn(usize) -> bool) -> Wire {
        state_test(&mut self.builder, self.rule, 0, holds)
    }

    /// A wire for what `table` says of the 3×3 block, where `is_live` tells which states count as
    /// live.
    fn block_rule(&mut self, table: &BlockTable, is_live: impl Fn(usize) -> bool) -> Wire {
        let column =
            [-1, 0, 1].map(|down| state_test(&mut self.builder, self.rule, down, &is_live));
        synthesis::build(&mut self.builder, table, column)
    }

    /// The state `next(is_on, state)`, as a function of one wire and of the cell's own state.
    fn transition(&mut self, is_on: Wire, next: impl Fn(bool, usize) -> usize) -> Vec<Wire> {
        let (planes, states) = (self.rule.bit_planes(), usize::from(self.rule.states()));
        let bits = [self.builder.state(planes, 0), vec![is_on]].concat();
        let next_bit = |case: usize, plane: usize| {
            let (is_on, state) = (case >> planes == 1, case % (1 << planes));
            (state < states).then(|| next(is_on, state) >> plane & 1 == 1)
        };
        (0..planes)
            .map(|plane| self.builder.function(&bits, |case| next_bit(case, plane)))
            .collect()
    }

    /// The next state under Generations: a live cell that fails to survive counts up through the
    /// higher states, and then dies.
    fn with_decay(&mut self, lives: Wire) -> Vec<Wire> {
        let states = usize::from(self.rule.states());
        self.transition(lives, |lives, state| match state {
            0 | 1 if lives => 1,
            0 => 0,
            _ => (state + 1) % states,
        })
    }

    /// For each of the wires that `tests` builds from a cell's state, a wire for whether it is
    /// on for any neighbour. Each row is finished before the next, so that its registers come free.
    fn any_neighbour<const N: usize>(
        &mut self,
        table: &BlockTable,
        tests: impl Fn(&mut NetlistBuilder, &[Wire]) -> [Wire; N],
    ) -> [Wire; N] {
        let mut columns = [[OFF; 3]; N];
        for row in [0, 2, 1] {
            let bits = self.builder.state(self.rule.bit_planes(), row as i32 - 1);
            let of_row = tests(&mut self.builder, &bits);
            for (passes, columns) in of_row.into_iter().zip(&mut columns) {
                for (column, any) in columns.iter_mut().enumerate() {
                    if table.neighbours() & 0o400 >> (3 * row + column) != 0 {
                        *any = self.builder.or(*any, passes);
                    }
                }
            }
        }
        let across = |columns: [Wire; 3]| {
            (-1..).zip(columns).fold(OFF, |any, (right, column)| {
                let column = self.builder.beside(column, right);
                self.builder.or(any, column)
            })
        };
        columns.map(across)
    }

    /// Replaces the state `next` by `new` where `condition` is on.
    fn set_where(&mut self, next: &mut [Wire], condition: Wire, new: &[Wire]) {
        for (bit, &new) in next.iter_mut().zip(new) {
            *bit = self.builder.choose(condition, new, *bit);
        }
    }

    /// The next state under a History or Super rule, with Golly's numbering of the states.
    ///
    /// Odd states are live, and follow `table`. History has states 0 to 6: a cell that dies leaves
    /// state 2, the marked states 3 and 5 leave 4, and 6 is a boundary that kills the live cells
    /// beside it. Super adds another marked pair (7, 8), two with trails (9 to 12), live states
    /// that leave no trail (odd, from 13), and labels (even, from 14).
    fn history_or_super(&mut self, table: &BlockTable) -> Vec<Wire> {
        let (boundary, states) =
            (usize::from(HistoryStates::BOUNDARY), usize::from(self.rule.states()));
        // This needs many registers, so it comes first, while few are in use.
        let inherited =
            (self.rule.states() > HistoryStates::History.states()).then(|| self.inherited(table));
        let lives = self.block_rule(table, |state| state % 2 == 1);
        let [touches] = self.any_neighbour(table, |builder, bits| {
            [builder.function(bits, |state| (state < states).then_some(state == boundary))]
        });
        let is_live = self.own_state(|state| state % 2 == 1);
        let is_killed = self.builder.and(is_live, touches);
        let lives = self.builder.and_not(lives, is_killed);
        let mut next = self.transition(lives, |lives, state| match (lives, state) {
            (true, 4 | 8) => state - 1,
            (true, _) if state % 2 == 0 && state != boundary => 1,
            (false, 1 | 3 | 7 | 9 | 11) => state + 1,
            (false, 5) => 4,
            (false, 13..) if state % 2 == 1 || state == 14 => 0,
            _ => state,
        });
        if let Some(inherited) = inherited {
            let is_plain_birth =
                self.own_state(|state| state % 2 == 0 && !matches!(state, 4 | 6 | 8));
            let is_born = self.builder.and(is_plain_birth, lives);
            self.set_where(&mut next, is_born, &inherited);
            self.add_labels(table, lives, &mut next);
            let is_fragile = self.own_state(|state| matches!(state, 7 | 8 | 13..));
            let is_cleared = self.builder.and(is_fragile, touches);
            self.set_where(&mut next, is_cleared, &bits_of(0));
        }
        next
    }

    /// Adds the transitions of Super's labels, which are dead cells that react to their neighbours.
    fn add_labels(&mut self, table: &BlockTable, lives: Wire, next: &mut [Wire]) {
        let causes = self.any_neighbour(table, |builder, bits| {
            let [is_14, is_18, is_20, is_22] = [14, 18, 20, 22].map(|label| {
                let is_label =
                    builder.function(&bits[1..], |half| (half <= 12).then_some(2 * half == label));
                builder.and_not(is_label, bits[0])
            });
            [builder.or(bits[0], is_14), is_18, is_20, is_22]
        });
        let [life_or_14, by_18, by_20, by_22] = causes;
        // Each entry is a label, the neighbour that changes it, and what it becomes.
        let changes = [
            (16, life_or_14, 14),
            (18, by_22, 22),
            (20, by_18, 18),
            (22, by_20, 20),
            (24, self.builder.or(life_or_14, by_18), 18),
        ];
        for (label, has_cause, result) in changes {
            let is_label = self.own_state(|state| state == label);
            // The label changes only if no cell is born on it.
            let changes =
                self.builder.function(&[is_label, has_cause, lives], |case| Some(case == 0b011));
            self.set_where(next, changes, &bits_of(result));
        }
    }

    /// The state of a cell that is born on an unmarked one under Super.
    ///
    /// It takes its parents' state if they are all in the same one from 9 up. Parents in state 3
    /// may be mixed with those from 13 up, and parents in state 7 with 9 or 11. Failing that, it
    /// gets 13 if every parent is in state 7 or from 13 up, and otherwise 1.
    fn inherited(&mut self, table: &BlockTable) -> Vec<Wire> {
        let [plain, three, seven, trailing, by_bit @ ..] =
            self.any_neighbour(table, |builder, bits| {
                // Whether the neighbour is live in a state below 8, and in one above 8.
                let [low, high] = [false, true].map(|is_high| {
                    builder.function(&[bits[0], bits[3], bits[4]], |case| {
                        Some(case & 1 == 1 && (case > 1) == is_high)
                    })
                });
                let mut tests = [OFF; 12];
                tests[0] = builder.and_not(low, bits[1]);
                tests[1] = builder.function(&[low, bits[1], bits[2]], |case| Some(case == 0b011));
                tests[2] = builder.function(&[low, bits[1], bits[2]], |case| Some(case == 0b111));
                tests[3] = builder.function(&[high, bits[2], bits[4]], |case| Some(case == 0b001));
                // For each higher bit of a live state above 8: whether it is set, and whether
                // clear.
                for (pair, &bit) in tests[4..].chunks_mut(2).zip(&bits[1..]) {
                    pair.copy_from_slice(&[builder.and(high, bit), builder.and_not(high, bit)]);
                }
                tests
            });
        // The kinds of parent: 1 or 5; 3; 7; 9 or 11; and from 13 up, which have bit 2 or bit 4
        // set.
        let parents = &[plain, three, seven, trailing, self.builder.or(by_bit[2], by_bit[6])];
        let [_, three, seven, trailing, trailless] = [1, 2, 4, 8, 16];
        let loses_trail = self
            .builder
            .function(parents, |kinds| Some(kinds != 0 && kinds & !(seven | trailless) == 0));
        let mut inherits = self.builder.function(parents, |kinds| {
            Some(kinds & !three == trailless || kinds & !seven == trailing)
        });

        // The parents from 9 up all have the same state if no bit is set in one and clear in another.
        let mut high_parent = vec![ON];
        for &[set, clear] in by_bit.as_chunks().0 {
            inherits = self
                .builder
                .function(&[inherits, set, clear], |case| Some(case & 1 == 1 && case != 0b111));
            high_parent.push(set);
        }
        let mut born = bits_of(1)[..high_parent.len()].to_vec();
        self.set_where(&mut born, loses_trail, &bits_of(13));
        self.set_where(&mut born, inherits, &high_parent);
        born
    }
}

/// The wires of a constant state.
fn bits_of(state: usize) -> [Wire; 8] {
    std::array::from_fn(|plane| state >> plane & 1)
}
