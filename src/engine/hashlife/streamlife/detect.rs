//! Looks at random samples of a pattern for streams of gliders that pass each other.

use super::motion::{Diagonal, Lanes, Motion, has_cells_well_inside};
use crate::engine::hashlife::leaf_job::BASE_LEVEL;
use crate::life::tree::{NodeId, NodeStore, Root};

const MAX_SAMPLES: usize = 512;
/// No more samples are taken once they have this many base nodes, so a look takes a few milliseconds.
const TOTAL_BASE_NODES: usize = 1536;
/// New streams are reported if more than one in this many samples has them. Where they pass each
/// other, plain HashLife has far more to do than anywhere else.
const SAMPLES_PER_FIND: usize = 32;
/// Fewer samples than this may just show the gliders within one machine.
const MIN_FINDS: usize = 3;
/// A sample is a node of this level, which is wide enough for a few gliders of even a thin stream.
const SAMPLE_LEVEL: u32 = 12;
/// A sample is judged by at most this many of its occupied base nodes, of 64×64 cells.
const MAX_BASE_NODES: usize = 32;
/// A sample with fewer than this holds only the corner of a stream, and is ignored.
const MIN_BASE_NODES: usize = 4;

/// The lanes of the gliders on one diagonal, for each direction of flight.
#[derive(Clone, Copy)]
pub(super) struct OpposingStreams {
    diagonal: Diagonal,
    north: Motion,
    south: Motion,
}

impl OpposingStreams {
    fn union(self, other: Self) -> Self {
        Self {
            north: self.north.union(other.north, 0),
            south: self.south.union(other.south, 0),
            ..self
        }
    }

    pub fn northbound(self) -> Lanes {
        Lanes { diagonal: self.diagonal, bits: self.north.lanes }
    }

    /// Whether the two directions use lanes that are far enough apart to be split.
    pub fn are_separate(self) -> bool {
        self.north.never_meets(self.south)
    }
}

/// Returns the streams if enough of the samples have gliders that fly both ways. If they
/// `are_expected`, one sample is enough.
pub(super) fn opposing_streams(
    store: &NodeStore,
    cells: Root,
    are_expected: bool,
) -> Option<OpposingStreams> {
    let mut random = fastrand::Rng::with_seed(0);
    // Picks up to `count` occupied nodes that lie `depth` levels below `node`.
    let mut descendants = |node: NodeId, depth: u32, count: usize| {
        let mut nodes = vec![node];
        for _ in 0..depth {
            let children = nodes.into_iter().flat_map(|node| store.children(node));
            nodes = random.choose_multiple(children.filter(|&child| child != NodeId::EMPTY), count);
        }
        nodes
    };
    let level = SAMPLE_LEVEL.min(cells.level);
    let mut candidates = descendants(cells.id, cells.level - level, MAX_SAMPLES);
    fastrand::Rng::with_seed(0).shuffle(&mut candidates);
    let (mut samples, mut total) = (Vec::new(), 0);
    while let Some(candidate) = candidates.pop().filter(|_| total < TOTAL_BASE_NODES) {
        let base_nodes = descendants(candidate, level - BASE_LEVEL, MAX_BASE_NODES);
        if base_nodes.len() >= MIN_BASE_NODES {
            total += base_nodes.len();
            samples.push(base_nodes);
        }
    }
    let needed = if are_expected { 1 } else { MIN_FINDS.max(1 + samples.len() / SAMPLES_PER_FIND) };
    for diagonal in [Diagonal::Falling, Diagonal::Rising] {
        let found: Vec<OpposingStreams> =
            samples.iter().filter_map(|sample| in_sample(store, sample, diagonal)).collect();
        if found.len() >= needed {
            return found.into_iter().reduce(OpposingStreams::union);
        }
    }
    None
}

/// Returns the streams among `base_nodes` if there are gliders in both directions.
fn in_sample(
    store: &NodeStore,
    base_nodes: &[NodeId],
    diagonal: Diagonal,
) -> Option<OpposingStreams> {
    let (mut north, mut south) = (Motion::EMPTY, Motion::EMPTY);
    let all_leaves = base_nodes.iter().map(|&node| store.children(node));
    for leaves in all_leaves.filter(|&leaves| has_cells_well_inside(store, leaves)) {
        let motion = Motion::of_leaves(store, leaves, diagonal);
        match (motion.goes_north, motion.goes_south) {
            (true, false) => north = north.union(motion, 0),
            (false, true) => south = south.union(motion, 0),
            _ => {}
        }
    }
    (north.lanes != 0 && south.lanes != 0).then_some(OpposingStreams { diagonal, north, south })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{Cells, Point};

    /// Streams of 200 gliders, each given by its lane and its direction: 1 is south-east, and -1 north-west.
    fn detected(streams: &[(i64, i64)], mirror: i64) -> Option<Diagonal> {
        let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
        let cells = streams.iter().flat_map(|&(lane, way)| {
            (0..200).flat_map(move |index| {
                let along = 251 * index + 2 * lane;
                glider.map(|(x, y)| {
                    (Point::new(mirror * (along + lane + way * x), along + way * y), 1)
                })
            })
        });
        let mut store = NodeStore::new(u64::MAX);
        let root = store.tree_of(&Cells::new(cells).unwrap()).unwrap();
        opposing_streams(&store, root, false)
            .filter(|found| found.are_separate())
            .map(|found| found.diagonal)
    }

    #[test]
    fn only_streams_that_pass_each_other_nearby_are_found() {
        assert_eq!(detected(&[(0, 1), (40, -1)], 1), Some(Diagonal::Falling));
        assert_eq!(detected(&[(0, 1), (40, -1)], -1), Some(Diagonal::Rising));
        assert_eq!(detected(&[(0, 1), (40, 1)], 1), None);
        assert_eq!(detected(&[(0, 1), (64, -1)], 1), None);
        assert_eq!(detected(&[(0, 1), (1 << 20, -1)], 1), None);
    }
}
