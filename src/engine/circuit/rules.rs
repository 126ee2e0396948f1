//! Each family of rules as a netlist.

use super::netlist::{Netlist, OFF, Wire, Wiring};
use super::tables::{self, Switch};
use super::{sums, synthesis};
use crate::life::Rule;
use crate::life::rule::{BlockTable, Family, Marks};

/// No halo is sure to be wider.
const LONGEST_RANGE: u32 = 16;

pub(super) fn wire(rule: Rule) -> Option<Netlist> {
    let mut builder = RuleWiring { wiring: Wiring::new(), rule };
    let outputs = match rule.family() {
        Family::TwoState(table) => vec![builder.by_blocks(table, |state| state == 1)],
        Family::Generations { table, .. } => {
            let lives = builder.by_blocks(table, |state| state == 1);
            builder.ageing(lives)
        }
        Family::Marked { table, .. } => builder.marked(table),
        Family::Larger(larger) => {
            if rule.range() > LONGEST_RANGE
                || rule.is_triangular()
                || !larger.vicinity.state_weights.is_empty()
            {
                return None;
            }
            let lives = sums::wire(&mut builder.wiring, larger, |wiring, down| {
                is_in(wiring, rule, down, |state| state == 1)
            })?;
            builder.ageing(lives)
        }
        Family::Table(table) => match Switch::of(&table.tree) {
            Some(switch) => {
                let is_on = builder.by_blocks(&switch.condition, |state| switch.is_live[state]);
                builder.switched(is_on, |is_on, state| {
                    switch.results[state][usize::from(is_on)].into()
                })
            }
            None => tables::wire(&mut builder.wiring, &table.tree, rule.layers())?,
        },
    };
    Some(builder.wiring.finish(&outputs, rule.range()))
}

/// Whether the state of the cell so many rows down is one that `holds`.
fn is_in(wiring: &mut Wiring, rule: Rule, down: i32, holds: impl Fn(usize) -> bool) -> Wire {
    let bits = wiring.state(rule.layers(), down);
    wiring.function(&bits, |state| (state < rule.states().into()).then(|| holds(state)))
}

struct RuleWiring {
    wiring: Wiring,
    rule: Rule,
}

impl RuleWiring {
    fn own(&mut self, holds: impl Fn(usize) -> bool) -> Wire {
        is_in(&mut self.wiring, self.rule, 0, holds)
    }

    fn by_blocks(&mut self, table: &BlockTable, is_live: impl Fn(usize) -> bool) -> Wire {
        let column = [-1, 0, 1].map(|down| is_in(&mut self.wiring, self.rule, down, &is_live));
        synthesis::wire(&mut self.wiring, table, column)
    }

    /// The layers of a state that follows from one wire and the cell's own.
    fn switched(&mut self, is_on: Wire, next: impl Fn(bool, usize) -> usize) -> Vec<Wire> {
        let (layers, states) = (self.rule.layers(), usize::from(self.rule.states()));
        let bits = [self.wiring.state(layers, 0), vec![is_on]].concat();
        let next = |case: usize| {
            (case % (1 << layers) < states).then(|| next(case >> layers == 1, case % (1 << layers)))
        };
        (0..layers)
            .map(|layer| {
                self.wiring.function(&bits, |case| next(case).map(|state| state >> layer & 1 == 1))
            })
            .collect()
    }

    fn ageing(&mut self, lives: Wire) -> Vec<Wire> {
        let states = usize::from(self.rule.states());
        self.switched(lives, |lives, state| match state {
            0 | 1 if lives => 1,
            0 => 0,
            _ => (state + 1) % states,
        })
    }

    /// Whether some neighbour is in a state that `holds`.
    fn is_beside(&mut self, table: &BlockTable, holds: impl Fn(usize) -> bool) -> Wire {
        let column = [-1, 0, 1].map(|down| is_in(&mut self.wiring, self.rule, down, &holds));
        let mut any = OFF;
        for right in -1..=1 {
            let counted = (0..3)
                .filter(|row| table.neighbours() & 0o400 >> (3 * row + (right + 1) as usize) != 0);
            let in_column = counted.fold(OFF, |any, row| self.wiring.or(any, column[row]));
            let in_column = self.wiring.beside(in_column, right);
            any = self.wiring.or(any, in_column);
        }
        any
    }

    /// Makes the state `new` where `condition` holds.
    fn overrule(&mut self, next: &mut [Wire], condition: Wire, new: &[Wire]) {
        next.iter_mut()
            .zip(new)
            .for_each(|(bit, &new)| *bit = self.wiring.choose(condition, new, *bit));
    }

    fn marked(&mut self, table: &BlockTable) -> Vec<Wire> {
        let boundary = usize::from(Marks::BOUNDARY);
        let (lives, touches) = (
            self.by_blocks(table, |state| state % 2 == 1),
            self.is_beside(table, |state| state == boundary),
        );
        let is_live = self.own(|state| state % 2 == 1);
        let is_killed = self.wiring.and(is_live, touches);
        let lives = self.wiring.and_not(lives, is_killed);
        let mut next = self.switched(lives, |lives, state| match (lives, state) {
            (true, 4 | 8) => state - 1,
            (true, _) if state % 2 == 0 && state != boundary => 1,
            (false, 1 | 3 | 7 | 9 | 11) => state + 1,
            (false, 5) => 4,
            (false, 13..) if state % 2 == 1 || state == 14 => 0,
            _ => state,
        });
        if self.rule.states() > Marks::History.states() {
            self.add_super(table, lives, &mut next);
            let is_fragile = self.own(|state| matches!(state, 7 | 8 | 13..));
            let is_cleared = self.wiring.and(is_fragile, touches);
            self.overrule(&mut next, is_cleared, &bits_of(0));
        }
        next
    }

    /// Super's labels, which change by what is beside them, and its births, which inherit.
    fn add_super(&mut self, table: &BlockTable, lives: Wire, next: &mut [Wire]) {
        // A label, whether life beside it changes it, the other states that do, and what it becomes.
        let changes: [(usize, bool, &[usize], usize); 5] = [
            (16, true, &[14], 14),
            (18, false, &[22], 22),
            (20, false, &[18], 18),
            (22, false, &[20], 20),
            (24, true, &[14, 18], 18),
        ];
        for (label, by_life, causes, result) in changes {
            let is_label = self.own(|state| state == label);
            let has_cause =
                self.is_beside(table, |state| by_life && state % 2 == 1 || causes.contains(&state));
            let changes =
                self.wiring.function(&[is_label, has_cause, lives], |case| Some(case == 0b011));
            self.overrule(next, changes, &bits_of(result));
        }

        // The parents from state 9 on are all in one state if no bit is set in one and clear in another.
        let (mut high_parent, mut do_differ) = (Vec::new(), OFF);
        for layer in 0..next.len() {
            let [set, clear] = [1, 0].map(|bit| {
                self.is_beside(table, |state| {
                    state % 2 == 1 && state >= 9 && state >> layer & 1 == bit
                })
            });
            do_differ = self.wiring.or_both(do_differ, set, clear);
            high_parent.push(set);
        }
        let kinds: [&[usize]; 5] = [&[1, 5], &[3], &[7], &[9, 11], &[13, 15, 17, 19, 21, 23, 25]];
        let parents = kinds.map(|states| self.is_beside(table, |state| states.contains(&state)));
        let [_, three, seven, trailing, trailless] = [1, 2, 4, 8, 16];
        let is_plain_birth = self.own(|state| state % 2 == 0 && !matches!(state, 4 | 6 | 8));
        let is_born = self.wiring.and(is_plain_birth, lives);
        let loses_trail = self
            .wiring
            .function(&parents, |kinds| Some(kinds != 0 && kinds & !(seven | trailless) == 0));
        let may_inherit = self.wiring.function(&parents, |kinds| {
            Some(kinds & !three == trailless || kinds & !seven == trailing)
        });
        let inherits = self.wiring.and_not(may_inherit, do_differ);
        for (condition, state) in [(loses_trail, &bits_of(13)[..]), (inherits, &high_parent)] {
            let applies = self.wiring.and(is_born, condition);
            self.overrule(next, applies, state);
        }
    }
}

/// A constant state.
fn bits_of(state: usize) -> [Wire; 8] {
    std::array::from_fn(|layer| state >> layer & 1)
}
