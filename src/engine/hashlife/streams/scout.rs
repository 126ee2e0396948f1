//! A quick look at samples of a pattern, for gliders that pass each other.

use std::ops::Range;

use super::motion::{Diagonal, Motion, Tracks, show_their_motion};
use crate::engine::hashlife::foresight::BASE;
use crate::life::tree::{Forest, Id, Root};

const SAMPLES: usize = 128;
/// The level of a sample. It holds a few gliders of even a thin stream.
const SAMPLE: u32 = 12;
/// A sample is judged by at most so many squares of the lowest level.
const MOST_SQUARES: usize = 32;
/// One with fewer is only the corner of a stream.
const FEWEST_SQUARES: usize = 4;

/// The gliders of one diagonal, by the way that they go.
#[derive(Clone, Copy)]
pub(super) struct TwoWay {
    diagonal: Diagonal,
    north: Motion,
    south: Motion,
}

impl TwoWay {
    fn none(diagonal: Diagonal) -> Self {
        Self { diagonal, north: Motion::OF_NOTHING, south: Motion::OF_NOTHING }
    }

    fn and(self, other: Self) -> Self {
        Self {
            north: self.north.and(other.north, 0),
            south: self.south.and(other.south, 0),
            ..self
        }
    }

    pub fn northbound(self) -> Tracks {
        Tracks { diagonal: self.diagonal, bits: self.north.lanes }
    }

    pub fn can_be_parted(self) -> bool {
        self.north.never_meets(self.south)
    }
}

/// `None` unless an eighth of the pattern is gliders that go both ways.
pub(super) fn two_way_streams(forest: &Forest, cells: Root) -> Option<TwoWay> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut pick = |node: Id, levels: Range<u32>, most: usize| {
        levels.fold(vec![node], |squares, _| {
            let parts = squares.into_iter().flat_map(|square| forest.quarters(square));
            random.choose_multiple(parts.filter(|&part| part != Id::EMPTY), most)
        })
    };
    let samples: Vec<Vec<Id>> = pick(cells.id, SAMPLE..cells.level, SAMPLES)
        .into_iter()
        .map(|sample| pick(sample, BASE..SAMPLE.min(cells.level), MOST_SQUARES))
        .filter(|squares| squares.len() >= FEWEST_SQUARES)
        .collect();
    Diagonal::BOTH.into_iter().find_map(|diagonal| {
        let found: Vec<TwoWay> =
            samples.iter().filter_map(|squares| in_sample(forest, squares, diagonal)).collect();
        let is_much = found.len() > samples.len() / 8;
        found.into_iter().reduce(TwoWay::and).filter(|_| is_much)
    })
}

fn in_sample(forest: &Forest, squares: &[Id], diagonal: Diagonal) -> Option<TwoWay> {
    let mut found = TwoWay::none(diagonal);
    let all = squares.iter().map(|&square| forest.quarters(square));
    for leaves in all.filter(|&leaves| show_their_motion(forest, leaves)) {
        let motion = Motion::of_leaves(forest, leaves, diagonal);
        match (motion.goes_north, motion.goes_south) {
            (true, false) => found.north = found.north.and(motion, 0),
            (false, true) => found.south = found.south.and(motion, 0),
            _ => {}
        }
    }
    (found.north.lanes != 0 && found.south.lanes != 0).then_some(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{Cells, Point};

    /// Streams of 200 gliders, each given by its lane and its way: 1 is south-east, and -1 north-west.
    fn scouted(streams: &[(i64, i64)], mirror: i64) -> Option<Diagonal> {
        let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
        let cells = streams.iter().flat_map(|&(lane, way)| {
            (0..200).flat_map(move |index| {
                let along = 251 * index + 2 * lane;
                glider.map(|(x, y)| {
                    (Point::new(mirror * (along + lane + way * x), along + way * y), 1)
                })
            })
        });
        let mut forest = Forest::new(u64::MAX);
        let root = forest.tree_of(&Cells::new(cells).unwrap()).unwrap();
        two_way_streams(&forest, root)
            .filter(|found| found.can_be_parted())
            .map(|found| found.diagonal)
    }

    #[test]
    fn only_streams_that_pass_each_other_nearby_are_found() {
        assert_eq!(scouted(&[(0, 1), (40, -1)], 1), Some(Diagonal::Falling));
        assert_eq!(scouted(&[(0, 1), (40, -1)], -1), Some(Diagonal::Rising));
        assert_eq!(scouted(&[(0, 1), (40, 1)], 1), None);
        assert_eq!(scouted(&[(0, 1), (64, -1)], 1), None);
        assert_eq!(scouted(&[(0, 1), (1 << 20, -1)], 1), None);
    }
}
