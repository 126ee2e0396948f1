//! Proves that the cells of a node only glide along one diagonal, and finds their lanes.
//!
//! A node of 64×64 cells is simply run for four generations, the period of a glider. Cells outside
//! the node are unknown, so each generation leaves one more cell along the border unknown. If the
//! known part is then the starting cells moved by one cell diagonally, the node *glides*. Four
//! generations later the same holds for a smaller part, and so on, which covers all that the node's
//! result depends on. A larger node glides if its nine overlapping subnodes all glide the same way.

use wide::u64x2;

use crate::engine::cpu::sums::Column;
use crate::engine::cpu::vector::Vector;
use crate::life::tree::{Children, Leaf, NodeId, NodeStore};

const SIDE: usize = 2 * Leaf::SIDE;
const GLIDER_PERIOD: usize = 4;
const GLIDER_CELLS: u32 = 5;
/// Two cells that have a neighbour in common are at most this many lanes apart.
const INTERACTION_LANES: u32 = 4;
/// The 64 bits of the lanes are stored in three tags, with this many in each.
const LANES_PER_TAG: u32 = 22;

/// The 64 rows of four leaves, with a dead row before them and after them.
type Rows = [u64; SIDE + 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine::hashlife) enum Diagonal {
    /// From north-west to south-east.
    Falling,
    /// From south-west to north-east.
    Rising,
}

impl Diagonal {
    /// Rotates a row sideways by as much as this diagonal moves in `rows_south` rows.
    fn slide(self, row: u64, rows_south: i32) -> u64 {
        let eastward = if self == Self::Falling { rows_south } else { -rows_south };
        row.rotate_left(eastward.rem_euclid(64) as u32)
    }
}

/// A set of lanes. A lane is numbered by the column in which it crosses row 0, modulo 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine::hashlife) struct Lanes {
    pub diagonal: Diagonal,
    pub bits: u64,
}

impl Lanes {
    /// The cells of these lanes in a 2×2 block of leaves.
    pub fn mask(self) -> [Leaf; 4] {
        std::array::from_fn(|quadrant| {
            let (left, top) = (quadrant % 2 * Leaf::SIDE, quadrant / 2 * Leaf::SIDE);
            Leaf::from_rows(|y| (self.diagonal.slide(self.bits, (top + y) as i32) >> left) as u32)
        })
    }
}

/// How a step separates the streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine::hashlife) struct StreamSplit {
    pub northbound: Lanes,
    /// Up to this level, which is at least 8, a pair is merged, advanced and split again.
    pub merged_level: u32,
}

/// Whether all the cells of a node glide north or south along a diagonal, and in which lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Motion {
    /// Both directions are true of a node that is empty apart from its border.
    pub goes_north: bool,
    pub goes_south: bool,
    /// A bit for each lane that a cell touches in any phase, relative to the node's corner.
    pub lanes: u64,
}

impl Motion {
    pub const EMPTY: Self = Self { goes_north: true, goes_south: true, lanes: 0 };

    /// The motion of a 2×2 block of leaves under B3/S23.
    pub fn of_leaves(store: &NodeStore, leaves: Children, diagonal: Diagonal) -> Self {
        let start = rows_of(store, leaves);
        let (mut rows, mut lanes) = (start, 0);
        for margin in 0..GLIDER_PERIOD {
            for y in margin..SIDE - margin {
                lanes |= diagonal.slide(rows[y + 1] & inner_columns(margin), -(y as i32));
            }
            rows = next_generation(&rows);
        }
        let has_moved = |rows_south: i32| {
            (GLIDER_PERIOD + 1..=SIDE - GLIDER_PERIOD).all(|y| {
                let moved = diagonal.slide(start[(y as i32 - rows_south) as usize], rows_south);
                (rows[y] ^ moved) & inner_columns(GLIDER_PERIOD) == 0
            })
        };
        Self { goes_north: has_moved(-1), goes_south: has_moved(1), lanes }
    }

    /// The motion of these cells together with a `part` whose corner is `lane_offset` lanes away.
    /// The offset is a multiple of 32, so its sign does not matter.
    pub fn union(self, part: Self, lane_offset: u32) -> Self {
        Self {
            goes_north: self.goes_north && part.goes_north,
            goes_south: self.goes_south && part.goes_south,
            lanes: self.lanes | part.lanes.rotate_left(lane_offset),
        }
    }

    pub fn glides(self) -> bool {
        self.goes_north || self.goes_south
    }

    /// Whether two nodes that cover the same area pass through each other without interacting.
    pub fn never_meets(self, other: Self) -> bool {
        let mut within_reach = 0;
        for distance in 0..=INTERACTION_LANES {
            within_reach |= self.lanes.rotate_left(distance) | self.lanes.rotate_right(distance);
        }
        self.glides() && other.glides() && within_reach & other.lanes == 0
    }

    /// Encodes the motion as the children of a node, so that it can be cached as a result. The
    /// motion of empty space is the empty node.
    pub fn to_tags(self) -> Children {
        if self == Self::EMPTY {
            return [NodeId::EMPTY; 4];
        } else if !self.glides() {
            return [NodeId::tag(0); 4];
        }
        let lanes = |part: u32| (self.lanes >> (part * LANES_PER_TAG)) % (1 << LANES_PER_TAG);
        let directions = u64::from(self.goes_north) | u64::from(self.goes_south) << 1;
        [directions, lanes(0), lanes(1), lanes(2)].map(|number| NodeId::tag(number as u32))
    }

    pub fn from_tags(tags: Children) -> Self {
        if tags[0] == NodeId::EMPTY {
            return Self::EMPTY;
        }
        let [directions, low, middle, high] = tags.map(|tag| u64::from(tag.tag_number()));
        Self {
            goes_north: directions & 1 != 0,
            goes_south: directions & 2 != 0,
            lanes: low | middle << LANES_PER_TAG | high << (2 * LANES_PER_TAG),
        }
    }
}

/// Whether four leaves have a glider's worth of cells well away from their border. Cells that only
/// graze the border may seem to glide in either direction.
pub(super) fn has_cells_well_inside(store: &NodeStore, leaves: Children) -> bool {
    let (rows, margin) = (rows_of(store, leaves), 2 * GLIDER_PERIOD);
    let inside = rows[1 + margin..=SIDE - margin].iter().map(|row| row & inner_columns(margin));
    inside.map(u64::count_ones).sum::<u32>() >= GLIDER_CELLS
}

/// A mask of a row without `margin` cells at each end.
fn inner_columns(margin: usize) -> u64 {
    u64::MAX >> (2 * margin) << margin
}

fn rows_of(store: &NodeStore, leaves: Children) -> Rows {
    let [nw, ne, sw, se] = leaves.map(|leaf| &store.leaf(leaf).lowest);
    let mut rows = [0; SIDE + 2];
    for y in 0..Leaf::SIDE {
        rows[1 + y] = u64::from(nw.row(y)) | u64::from(ne.row(y)) << Leaf::SIDE;
        rows[1 + Leaf::SIDE + y] = u64::from(sw.row(y)) | u64::from(se.row(y)) << Leaf::SIDE;
    }
    rows
}

fn next_generation(rows: &Rows) -> Rows {
    let mut next = [0; SIDE + 2];
    for y in (0..SIDE).step_by(u64x2::ROWS) {
        let column = Column::<u64x2>::load(rows, y);
        column.conway(column.as_west(), column.as_east()).store(&mut next, y + 1);
    }
    next
}
