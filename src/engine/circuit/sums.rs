//! The sum over a wide neighbourhood, as bits on wires.
//!
//! Each distinct column is added up once. Equal columns side by side are then added in twos, fours and
//! so on, so that a square's width costs only its logarithm.

use std::collections::VecDeque;

use super::gate::{MAJORITY, PARITY};
use super::netlist::{OFF, Wire, Wiring};
use crate::life::rule::Larger;

/// Its test takes time by the number of sums.
const LARGEST_SUM: i32 = 1 << 14;

/// A number from 0 to `most`, as wires that are each worth 2 to the power of their place.
#[derive(Clone, Default)]
struct Addends {
    places: Vec<VecDeque<Wire>>,
    most: i32,
}

impl Addends {
    fn push(&mut self, place: usize, wire: Wire) {
        self.places.resize(self.places.len().max(place + 1), VecDeque::new());
        self.places[place].push_back(wire);
    }

    fn add_beside(&mut self, wiring: &mut Wiring, other: &Self, right: i32) {
        for (place, wires) in other.places.iter().enumerate() {
            wires.iter().for_each(|&wire| self.push(place, wiring.beside(wire, right)));
        }
        self.most += other.most;
    }

    /// The same with one wire in each place.
    fn added_up(mut self, wiring: &mut Wiring) -> Self {
        let length = (i32::BITS - self.most.leading_zeros()) as usize;
        self.places.resize(length + 1, VecDeque::new());
        for place in 0..length {
            while self.places[place].len() != 1 {
                let three = [(); 3].map(|()| self.places[place].pop_front().unwrap_or(OFF));
                self.places[place].push_front(wiring.gate(PARITY, three));
                self.places[place + 1].push_back(wiring.gate(MAJORITY, three));
            }
        }
        self.places.truncate(length);
        self
    }
}

/// Whether a cell would live. `is_live` tells that of the cell so many rows down.
pub(super) fn wire(
    wiring: &mut Wiring,
    rule: &Larger,
    is_live: impl Fn(&mut Wiring, i32) -> Wire,
) -> Option<Wire> {
    let (reach, vicinity) = (rule.vicinity.reach() as i32, &rule.vicinity);
    // The middle is taken to be like the cell beside it, and put right in the test.
    let weight = |i: i32, j: i32| vicinity.weight(i + i32::from([i, j] == [0, 0]), j);
    let columns: Vec<Vec<i32>> =
        (-reach..=reach).map(|i| (-reach..=reach).map(|j| weight(i, j)).collect()).collect();
    if columns.iter().flatten().map(|weight| weight.abs()).sum::<i32>() >= LARGEST_SUM {
        return None;
    }
    let (mut total, mut right) = (Addends::default(), -reach);
    for equal in columns.chunk_by(|a, b| a == b) {
        let mut stretch = Addends::default();
        for (down, &weight) in (-reach..).zip(&equal[0]) {
            // A negative weight counts the dead, and is taken off in the test.
            let live = is_live(wiring, down);
            let counted = if weight < 0 { wiring.not(live) } else { live };
            (0..16)
                .filter(|place| weight.abs() >> place & 1 == 1)
                .for_each(|place| stretch.push(place, counted));
            stretch.most += weight.abs();
        }
        for doublings in 0..=equal.len().ilog2() {
            stretch = stretch.added_up(wiring);
            if equal.len() >> doublings & 1 == 1 {
                total.add_beside(wiring, &stretch, right);
                right += 1 << doublings;
            }
            stretch.add_beside(wiring, &stretch.clone(), 1 << doublings);
        }
    }
    let Addends { places, most } = total.added_up(wiring);
    let bits: Vec<Wire> = places.into_iter().flatten().collect();
    let least: i32 = columns.iter().flatten().map(|&weight| weight.min(0)).sum();
    let [born, survives] = [false, true].map(|is_live| {
        let middle = i32::from(is_live) * (vicinity.weight(0, 0) - weight(0, 0));
        wiring.function(&bits, |sum| {
            (sum as i32 <= most).then(|| rule.lives(is_live, sum as i32 + least + middle))
        })
    });
    let live = is_live(wiring, 0);
    Some(wiring.choose(live, survives, born))
}
