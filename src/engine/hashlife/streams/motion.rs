//! Proof that the cells of a square do nothing but glide along one diagonal, and in which lanes.
//!
//! It is about the square less a margin of one cell for each generation, which is all that a future
//! can depend on. If that moves by one cell in four generations, it goes on doing so.

use wide::u64x2;

use crate::engine::cpu::sums::Column;
use crate::engine::cpu::vector::Vector;
use crate::life::tree::{Forest, Id, Leaf, Quarters};

const SIDE: usize = 2 * Leaf::SIDE;
const PERIOD: usize = 4;
/// Two cells with a neighbour in common are at most so many lanes apart.
const LANES_IN_REACH: u32 = 4;
/// A note holds so many of the lanes.
const LANES_IN_A_NOTE: u32 = 22;

/// The rows of four leaves, between two dead ones.
type Rows = [u64; SIDE + 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine::hashlife) enum Diagonal {
    /// From north-west to south-east.
    Falling,
    Rising,
}

impl Diagonal {
    pub const BOTH: [Self; 2] = [Self::Falling, Self::Rising];

    /// A row, moved sideways as a glider is in so many rows southward.
    fn along(self, row: u64, rows: i32) -> u64 {
        let eastward = if self == Self::Falling { rows } else { -rows };
        row.rotate_left(eastward.rem_euclid(64) as u32)
    }
}

/// Some of the lines along a diagonal, modulo 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::engine::hashlife) struct Tracks {
    pub diagonal: Diagonal,
    pub bits: u64,
}

impl Tracks {
    /// Their cells, in four leaves.
    pub fn stencil(self) -> [Leaf; 4] {
        std::array::from_fn(|quarter| {
            let (left, top) = (quarter % 2 * Leaf::SIDE, quarter / 2 * Leaf::SIDE);
            Leaf::from_rows(|y| (self.diagonal.along(self.bits, (top + y) as i32) >> left) as u32)
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Motion {
    /// Both hold for a square with nothing inside its margin.
    pub goes_north: bool,
    pub goes_south: bool,
    /// The diagonals that its cells ever touch, counted from its corner, modulo 64.
    pub lanes: u64,
}

impl Motion {
    pub const OF_NOTHING: Self = Self { goes_north: true, goes_south: true, lanes: 0 };
    const RESTLESS: Self = Self { goes_north: false, goes_south: false, lanes: 0 };

    /// Of four leaves under B3/S23.
    pub fn of_leaves(forest: &Forest, leaves: Quarters, diagonal: Diagonal) -> Self {
        let start = rows_of(forest, leaves);
        let (mut rows, mut lanes) = (start, 0);
        for margin in 0..PERIOD {
            for y in margin..SIDE - margin {
                lanes |= diagonal.along(rows[y + 1] & within(margin), -(y as i32));
            }
            rows = next_generation(&rows);
        }
        let has_moved = |southward: i32| {
            (PERIOD + 1..=SIDE - PERIOD).all(|y| {
                let moved = diagonal.along(start[(y as i32 - southward) as usize], southward);
                (rows[y] ^ moved) & within(PERIOD) == 0
            })
        };
        Self { goes_north: has_moved(-1), goes_south: has_moved(1), lanes }
    }

    /// With that of one more part, which begins so many lanes from the corner: a multiple of 32.
    pub fn and(self, part: Self, offset: u32) -> Self {
        Self {
            goes_north: self.goes_north && part.goes_north,
            goes_south: self.goes_south && part.goes_south,
            lanes: self.lanes | part.lanes.rotate_left(offset),
        }
    }

    pub fn glides(self) -> bool {
        self.goes_north || self.goes_south
    }

    /// Whether two squares in one place pass through each other untouched.
    pub fn never_meets(self, other: Self) -> bool {
        let reach = (0..=LANES_IN_REACH).fold(0, |reach, lanes| {
            reach | self.lanes.rotate_left(lanes) | self.lanes.rotate_right(lanes)
        });
        self.glides() && other.glides() && reach & other.lanes == 0
    }

    /// As the quarters of a node, so that the forest keeps it, counts it and collects it.
    pub fn as_notes(self) -> Quarters {
        if !self.glides() {
            return [Id::EMPTY; 4];
        }
        let lanes = |part: u32| (self.lanes >> (part * LANES_IN_A_NOTE)) % (1 << LANES_IN_A_NOTE);
        let ways = u64::from(self.goes_north) | u64::from(self.goes_south) << 1;
        [ways, lanes(0), lanes(1), lanes(2)].map(|number| Id::note(number as u32))
    }

    pub fn from_notes(notes: Quarters) -> Self {
        if notes[0] == Id::EMPTY {
            return Self::RESTLESS;
        }
        let [ways, low, middle, high] = notes.map(|note| u64::from(note.noted()));
        Self {
            goes_north: ways & 1 != 0,
            goes_south: ways & 2 != 0,
            lanes: low | middle << LANES_IN_A_NOTE | high << (2 * LANES_IN_A_NOTE),
        }
    }
}

/// Whether four leaves hold a glider's worth of cells well inside them. What only grazes the margin
/// may seem to go any way.
pub(super) fn show_their_motion(forest: &Forest, leaves: Quarters) -> bool {
    let (rows, margin) = (rows_of(forest, leaves), 2 * PERIOD);
    let inside = rows[1 + margin..=SIDE - margin].iter().map(|row| row & within(margin));
    inside.map(u64::count_ones).sum::<u32>() >= 5
}

/// The bits of a row, less a margin at both ends.
fn within(margin: usize) -> u64 {
    u64::MAX >> (2 * margin) << margin
}

fn rows_of(forest: &Forest, leaves: Quarters) -> Rows {
    let [nw, ne, sw, se] = leaves.map(|leaf| &forest.stack(leaf).lowest);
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
