//! Each family of rules as a netlist.

use super::netlist::{Netlist, OFF, ON, Wire, Wiring};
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
        Family::Marked { table, .. } => {
            let outputs = builder.marked(table);
            return Some(builder.wiring.finish_as_wired(&outputs, 1));
        }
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

    /// For each of the wires that `traits` makes from the bits of a state, whether it is on for some
    /// neighbour. One row is done with before the next, so that what its wires share can be dropped.
    fn are_beside<const N: usize>(
        &mut self,
        table: &BlockTable,
        traits: impl Fn(&mut Wiring, &[Wire]) -> [Wire; N],
    ) -> [Wire; N] {
        let mut columns = [[OFF; 3]; N];
        for row in [0, 2, 1] {
            let bits = self.wiring.state(self.rule.layers(), row as i32 - 1);
            for (has_trait, columns) in
                traits(&mut self.wiring, &bits).into_iter().zip(&mut columns)
            {
                for (column, any) in columns.iter_mut().enumerate() {
                    if table.neighbours() & 0o400 >> (3 * row + column) != 0 {
                        *any = self.wiring.or(*any, has_trait);
                    }
                }
            }
        }
        let across = |columns: [Wire; 3]| {
            (-1..).zip(columns).fold(OFF, |any, (right, column)| {
                let column = self.wiring.beside(column, right);
                self.wiring.or(any, column)
            })
        };
        columns.map(across)
    }

    /// Makes the state `new` where `condition` holds.
    fn overrule(&mut self, next: &mut [Wire], condition: Wire, new: &[Wire]) {
        next.iter_mut()
            .zip(new)
            .for_each(|(bit, &new)| *bit = self.wiring.choose(condition, new, *bit));
    }

    fn marked(&mut self, table: &BlockTable) -> Vec<Wire> {
        let (boundary, states) = (usize::from(Marks::BOUNDARY), usize::from(self.rule.states()));
        // This comes first, while few other wires hold registers.
        let inherited =
            (self.rule.states() > Marks::History.states()).then(|| self.inherited(table));
        let (lives, touches) = (
            self.by_blocks(table, |state| state % 2 == 1),
            self.are_beside(table, |wiring, bits| {
                [wiring.function(bits, |state| (state < states).then_some(state == boundary))]
            })[0],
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
        if let Some(inherited) = inherited {
            let is_plain_birth = self.own(|state| state % 2 == 0 && !matches!(state, 4 | 6 | 8));
            let is_born = self.wiring.and(is_plain_birth, lives);
            self.overrule(&mut next, is_born, &inherited);
            self.add_labels(table, lives, &mut next);
            let is_fragile = self.own(|state| matches!(state, 7 | 8 | 13..));
            let is_cleared = self.wiring.and(is_fragile, touches);
            self.overrule(&mut next, is_cleared, &bits_of(0));
        }
        next
    }

    /// Super's labels change by what is beside them.
    fn add_labels(&mut self, table: &BlockTable, lives: Wire, next: &mut [Wire]) {
        let causes = self.are_beside(table, |wiring, bits| {
            let [is_14, is_18, is_20, is_22] = [14, 18, 20, 22].map(|label| {
                let is_label =
                    wiring.function(&bits[1..], |half| (half <= 12).then_some(2 * half == label));
                wiring.and_not(is_label, bits[0])
            });
            [wiring.or(bits[0], is_14), is_18, is_20, is_22]
        });
        let [life_or_14, by_18, by_20, by_22] = causes;
        // A label, what changes it, and what it becomes.
        let changes = [
            (16, life_or_14, 14),
            (18, by_22, 22),
            (20, by_18, 18),
            (22, by_20, 20),
            (24, self.wiring.or(life_or_14, by_18), 18),
        ];
        for (label, has_cause, result) in changes {
            let is_label = self.own(|state| state == label);
            let changes =
                self.wiring.function(&[is_label, has_cause, lives], |case| Some(case == 0b011));
            self.overrule(next, changes, &bits_of(result));
        }
    }

    /// The state that a plain birth takes from its parents under Super.
    fn inherited(&mut self, table: &BlockTable) -> Vec<Wire> {
        let [plain, three, seven, trailing, by_bit @ ..] =
            self.are_beside(table, |wiring, bits| {
                // Live, and then below state 8 or above it.
                let [low, high] = [false, true].map(|is_high| {
                    wiring.function(&[bits[0], bits[3], bits[4]], |case| {
                        Some(case & 1 == 1 && (case > 1) == is_high)
                    })
                });
                let mut traits = [OFF; 12];
                traits[0] = wiring.and_not(low, bits[1]);
                traits[1] = wiring.function(&[low, bits[1], bits[2]], |case| Some(case == 0b011));
                traits[2] = wiring.function(&[low, bits[1], bits[2]], |case| Some(case == 0b111));
                traits[3] = wiring.function(&[high, bits[2], bits[4]], |case| Some(case == 0b001));
                for (pair, &bit) in traits[4..].chunks_mut(2).zip(&bits[1..]) {
                    pair.copy_from_slice(&[wiring.and(high, bit), wiring.and_not(high, bit)]);
                }
                traits
            });
        // The parents are in states 1 or 5; 3; 7; 9 or 11; or from 13 on, which have bit 2 or bit 4.
        let parents = &[plain, three, seven, trailing, self.wiring.or(by_bit[2], by_bit[6])];
        let [_, three, seven, trailing, trailless] = [1, 2, 4, 8, 16];
        let loses_trail = self
            .wiring
            .function(parents, |kinds| Some(kinds != 0 && kinds & !(seven | trailless) == 0));
        let mut inherits = self.wiring.function(parents, |kinds| {
            Some(kinds & !three == trailless || kinds & !seven == trailing)
        });

        // The parents from state 9 on are all in one state if no bit is set in one and clear in another.
        let mut high_parent = vec![ON];
        for &[set, clear] in by_bit.as_chunks().0 {
            inherits = self
                .wiring
                .function(&[inherits, set, clear], |case| Some(case & 1 == 1 && case != 0b111));
            high_parent.push(set);
        }
        let mut born = bits_of(1)[..high_parent.len()].to_vec();
        self.overrule(&mut born, loses_trail, &bits_of(13));
        self.overrule(&mut born, inherits, &high_parent);
        born
    }
}

/// A constant state.
fn bits_of(state: usize) -> [Wire; 8] {
    std::array::from_fn(|layer| state >> layer & 1)
}
