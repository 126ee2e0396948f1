//! Reduces a neighbourhood to a few *taps* on a table of running sums.
//!
//! In one dimension, let `T[x] = T[x - 1] + cells[x]`. The sum of the cells from a to b is then
//! `T[b] - T[a - 1]`, however far apart they are. Those two weighted positions are the taps. They
//! are the *differences* of the neighbourhood: each weight, less the weight one step farther on.
//!
//! That works for a step in any direction, and for several steps in turn. Running sums along a step
//! undo the differences along it, and the differences vanish inside a shape and along any edge that
//! is parallel to the step. So with a step for each direction of its edges, a polygon has taps only
//! at its corners. A square needs a step across and one down, which makes a summed-area table. A
//! diamond needs the two diagonals. A circle keeps some taps in every row.

use crate::life::Point;
use crate::life::rule::{WeightedBox, WeightedNeighbourhood};

const ACROSS: Point = Point::new(1, 0);
const DOWN: Point = Point::new(0, 1);
const DOWN_RIGHT: Point = Point::new(1, 1);
const DOWN_LEFT: Point = Point::new(-1, 1);

/// The lists of steps that are tried, each with the shapes that it suits.
const CANDIDATES: [&[Point]; 10] = [
    &[ACROSS, DOWN],                        // squares, crosses and hashes
    &[DOWN_RIGHT, DOWN_LEFT],               // diamonds and saltires
    &[ACROSS, DOWN, DOWN_RIGHT],            // hexagons, asterisks and tripods
    &[ACROSS, DOWN_RIGHT, DOWN_LEFT],       // triangular grids
    &[ACROSS, DOWN, DOWN_RIGHT, DOWN_LEFT], // stars
    &[Point::new(2, 0), Point::new(0, 2)],  // checkerboards
    &[ACROSS, ACROSS, DOWN, DOWN],          // Gaussian weights
    &[ACROSS],                              // circles
    &[DOWN],
    &[],
];

/// A weighted position, relative to the cell whose sum is wanted.
#[derive(Clone, Copy)]
pub(super) struct Tap {
    pub at: Point,
    pub weight: i32,
}

/// How a neighbourhood's sums are computed.
pub(super) struct Method {
    /// The table is made from the cells by running sums along each of these in turn.
    pub steps: &'static [Point],
    /// The taps. On a triangular grid there is a second list, for the cells that are upside down.
    pub taps: Vec<Vec<Tap>>,
    /// What the taps add to the middle cell's weight, since a shape with no hole needs fewer.
    pub extra_middle: i32,
}

impl Method {
    /// The cheapest method for the neighbourhood.
    pub fn new(neighbourhood: &WeightedNeighbourhood) -> Self {
        let (boxes, middle_weight) = (neighbourhood.boxes(), neighbourhood.weight(0, 0));
        let flips: &[i64] = if neighbourhood.is_triangular() { &[1, -1] } else { &[1] };
        let mut best: Option<(u64, &[Point], Vec<Runs>, i32)> = None;
        for extra_middle in [1 - middle_weight, 0] {
            let shapes: Vec<Runs> =
                flips.iter().map(|&flip| Runs::of(boxes, extra_middle, flip)).collect();
            for steps in CANDIDATES {
                let taps: Vec<Runs> = shapes.iter().map(|shape| shape.differences(steps)).collect();
                let cost = cost(steps, taps.iter().map(Runs::positions).sum());
                if best.as_ref().is_none_or(|best| cost < best.0) {
                    best = Some((cost, steps, taps, extra_middle));
                }
            }
        }
        let (_, steps, taps, extra_middle) = best.expect("there are candidates");
        Self { steps, taps: taps.iter().map(Runs::taps).collect(), extra_middle }
    }

    /// The time for one cell, in units of one tap.
    pub fn cost(&self) -> u64 {
        cost(self.steps, self.taps.iter().map(|taps| taps.len() as u64).sum())
    }
}

/// A first step across is made as the cells are unpacked, but a second one cannot be vectorised.
fn cost(steps: &[Point], taps: u64) -> u64 {
    let of_step = |(index, step): (usize, &Point)| match (index, step.y) {
        (0, 0) => 0,
        (_, 0) => 100,
        _ => 3,
    };
    16 + steps.iter().enumerate().map(of_step).sum::<u64>() + taps
}

/// Weights on the plane, as the places where they change along each row, in reading order. Each
/// change holds from its own position to the end of its row. A shape of range 500 has a million
/// cells, but only thousands of changes.
#[derive(Clone)]
struct Runs(Vec<Tap>);

impl Runs {
    /// `flip` is -1 to turn the boxes upside down, and otherwise 1.
    fn of(boxes: &[WeightedBox], extra_middle: i32, flip: i64) -> Self {
        let mut changes = Vec::new();
        let mut add_run = |x: i64, end: i64, y: i64, weight: i32| {
            changes.push(Tap { at: Point::new(x, y), weight });
            changes.push(Tap { at: Point::new(end, y), weight: -weight });
        };
        for &WeightedBox { rect, weight } in boxes {
            rect.rows().for_each(|y| add_run(rect.x, rect.right(), flip * y, weight));
        }
        add_run(0, 1, 0, extra_middle);
        Self::merged(changes)
    }

    /// Sorts the changes, and adds up those at the same position.
    fn merged(mut changes: Vec<Tap>) -> Self {
        changes.sort_by_key(|change| (change.at.y, change.at.x));
        changes.dedup_by(|later, earlier| {
            let is_same = later.at == earlier.at;
            if is_same {
                earlier.weight += later.weight;
            }
            is_same
        });
        changes.retain(|change| change.weight != 0);
        Self(changes)
    }

    /// Takes the differences along each of `steps` in turn.
    fn differences(&self, steps: &[Point]) -> Self {
        steps.iter().fold(self.clone(), |Self(changes), &step| {
            let behind = |tap: &Tap| Tap { at: tap.at.minus(step), weight: -tap.weight };
            Self::merged(changes.iter().copied().chain(changes.iter().map(behind)).collect())
        })
    }

    /// Each run whose weight is not 0: its first position with that weight, and its length.
    fn runs(&self) -> impl Iterator<Item = (Tap, i64)> {
        let mut weight = 0;
        self.0.windows(2).filter_map(move |pair| {
            weight += pair[0].weight;
            (weight != 0).then(|| (Tap { at: pair[0].at, weight }, pair[1].at.x - pair[0].at.x))
        })
    }

    fn positions(&self) -> u64 {
        self.runs().map(|(_, length)| length as u64).sum()
    }

    fn taps(&self) -> Vec<Tap> {
        let along = |(Tap { at, weight }, length): (Tap, i64)| {
            (0..length).map(move |right| Tap { at: Point::new(at.x + right, at.y), weight })
        };
        self.runs().flat_map(along).collect()
    }
}
