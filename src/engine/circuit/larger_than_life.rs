//! Builds the adders for Larger than Life, which sums a neighbourhood of up to 33×33 cells.
//!
//! Each distinct column of the neighbourhood is added up once. Equal columns that lie side by side
//! are then added in twos, fours and so on, each time by adding a sum to a shifted copy of itself.
//! So the width of a square neighbourhood costs only its logarithm.

use std::collections::VecDeque;

use super::gate::{MAJORITY, PARITY};
use super::netlist::{NetlistBuilder, OFF, Wire};
use crate::life::rule::LargerThanLife;

/// Building the test for birth and survival goes through every possible sum, so their number is
/// limited.
const MAX_SUM: i32 = 1 << 14;

/// A number from 0 to `max`, as bits that are still to be added up.
#[derive(Clone, Default)]
struct PartialSum {
    /// Each wire in `places[n]` is worth 2 to the power of n.
    places: Vec<VecDeque<Wire>>,
    max: i32,
}

impl PartialSum {
    fn push(&mut self, place: usize, wire: Wire) {
        self.places.resize(self.places.len().max(place + 1), VecDeque::new());
        self.places[place].push_back(wire);
    }

    /// Adds the value that `other` has for the cell `right` columns to the right.
    fn add_shifted(&mut self, builder: &mut NetlistBuilder, other: &Self, right: i32) {
        for (place, wires) in other.places.iter().enumerate() {
            wires.iter().for_each(|&wire| self.push(place, builder.beside(wire, right)));
        }
        self.max += other.max;
    }

    /// The same number in plain binary, with one wire in each place.
    fn reduced(mut self, builder: &mut NetlistBuilder) -> Self {
        let length = (i32::BITS - self.max.leading_zeros()) as usize;
        self.places.resize(length + 1, VecDeque::new());
        for place in 0..length {
            while self.places[place].len() != 1 {
                // A full adder turns three bits into one in this place and a carry into the next.
                let three = [(); 3].map(|()| self.places[place].pop_front().unwrap_or(OFF));
                self.places[place].push_front(builder.gate(PARITY, three));
                self.places[place + 1].push_back(builder.gate(MAJORITY, three));
            }
        }
        self.places.truncate(length);
        self
    }
}

/// Builds a wire that says whether the cell is born or survives, or returns `None` if the sums are
/// too large. `is_live` builds the wire for whether the cell a given number of rows below is live.
pub(super) fn build(
    builder: &mut NetlistBuilder,
    rule: &LargerThanLife,
    is_live: impl Fn(&mut NetlistBuilder, i32) -> Wire,
) -> Option<Wire> {
    let (reach, neighbourhood) = (rule.neighbourhood.reach() as i32, &rule.neighbourhood);
    // Give the middle cell the weight of its neighbour, so that its column is like the next one.
    // The final test corrects for that.
    let weight = |i: i32, j: i32| neighbourhood.weight(i + i32::from([i, j] == [0, 0]), j);
    let columns: Vec<Vec<i32>> =
        (-reach..=reach).map(|i| (-reach..=reach).map(|j| weight(i, j)).collect()).collect();
    if columns.iter().flatten().map(|weight| weight.abs()).sum::<i32>() >= MAX_SUM {
        return None;
    }
    let (mut total, mut right) = (PartialSum::default(), -reach);
    for equal in columns.chunk_by(|a, b| a == b) {
        let mut group = PartialSum::default();
        for (down, &weight) in (-reach..).zip(&equal[0]) {
            // For a negative weight, count the cell when it is dead. That makes the sum too large
            // by a constant, which the final test takes off.
            let live = is_live(builder, down);
            let counted = if weight < 0 { builder.not(live) } else { live };
            for place in (0..16).filter(|place| weight.abs() >> place & 1 == 1) {
                group.push(place, counted);
            }
            group.max += weight.abs();
        }
        // `group` is the sum of 1, 2, 4… columns. Add those that make up `equal.len()` in binary.
        for doublings in 0..=equal.len().ilog2() {
            group = group.reduced(builder);
            if equal.len() >> doublings & 1 == 1 {
                total.add_shifted(builder, &group, right);
                right += 1 << doublings;
            }
            group.add_shifted(builder, &group.clone(), 1 << doublings);
        }
    }
    let PartialSum { places, max } = total.reduced(builder);
    let bits: Vec<Wire> = places.into_iter().flatten().collect();
    let min: i32 = columns.iter().flatten().map(|&weight| weight.min(0)).sum();
    let [born, survives] = [false, true].map(|is_live| {
        let middle = i32::from(is_live) * (neighbourhood.weight(0, 0) - weight(0, 0));
        builder.function(&bits, |sum| {
            (sum as i32 <= max).then(|| rule.lives(is_live, sum as i32 + min + middle))
        })
    });
    let live = is_live(builder, 0);
    Some(builder.choose(live, survives, born))
}
