//! The base case for a large table: Gosper's algorithm again, below the leaves.
//!
//! Looking a cell up is slow, and the loops and machines of such tables repeat themselves in pieces far
//! smaller than a leaf. So each thread keeps a small tree of its own, down to 4×4 states. It is only
//! a cache, and is dropped when it is full.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::four::FourLeaves;
use super::lookup::LookupKernel;
use crate::engine::cpu::spreading::{add_layer, layer_of};
use crate::life::tree::{Id, Leaf, LeafStack};
use crate::platform::cache::{ask_for_huge_pages, prefetch};

/// The place of a square in the table.
type Sapling = u32;
/// A square of this level is four rows of four bytes. Above it, it is four squares.
const LOWEST: u32 = 2;
/// One call adds under 5,000 squares, so it cannot fill a table that was half empty.
const FEWEST_PLACES: usize = 1 << 15;

type States = [[u8; Leaf::SIDE]; Leaf::SIDE];

#[derive(Clone, Copy)]
struct Grown {
    parts: [u32; 4],
    future: Sapling,
}

impl Grown {
    // These three stand in place of a future: of no square, of one of the lowest level, and of any other.
    const VACANT: Sapling = Sapling::MAX;
    const NONE: Sapling = Sapling::MAX - 1;
    const UNKNOWN: Sapling = Sapling::MAX - 2;
}

#[derive(Default)]
pub(super) struct Saplings {
    /// By their hash, so that a square and its future are one miss of the cache.
    squares: Vec<Grown>,
    count: usize,
    of_leaves: FxHashMap<Id, Sapling>,
}

impl Saplings {
    /// Leaves get new numbers in a collection.
    pub fn forget_the_leaves(&mut self) {
        self.of_leaves.clear();
    }

    /// The whole future of leaves that no wall crosses. Each layer of it goes to `middles`, so many `apart`.
    pub fn advance(
        &mut self,
        kernel: &LookupKernel,
        four: &FourLeaves<'_>,
        middles: &mut [LeafStack],
        apart: usize,
    ) {
        if 2 * self.count.max(self.of_leaves.len()) >= self.squares.len() {
            self.start_afresh(kernel.cache_bytes);
        }
        let quarters = four.leaves.map(|leaf| self.of_leaf(four, leaf));
        let future = self.foresee(kernel, quarters, Leaf::LEVEL + 1);
        let mut states = States::default();
        self.write(future, Leaf::LEVEL, [0, 0], &mut states);
        for (layer, middle) in middles.iter_mut().step_by(apart).enumerate() {
            middle.lowest = Leaf::from_rows(|y| layer_of(&states[y], layer));
        }
    }

    fn start_afresh(&mut self, most_bytes: u64) {
        // Half is left for the map of leaves.
        let most = 1 << (most_bytes as usize / 2 / size_of::<Grown>()).max(FEWEST_PLACES).ilog2();
        let places = (8 * self.squares.len()).clamp(FEWEST_PLACES, most);
        *self = Self::default();
        self.squares.reserve_exact(places);
        ask_for_huge_pages(self.squares.spare_capacity_mut());
        self.squares.resize(places, Grown { parts: [0; 4], future: Grown::VACANT });
    }

    /// Where the search for a square begins. It is fetched meanwhile.
    #[inline(always)]
    fn home_of(&self, parts: [u32; 4]) -> usize {
        let home = FxBuildHasher.hash_one(bytemuck::cast::<_, u128>(parts)) as usize
            & (self.squares.len() - 1);
        prefetch(self.squares.as_ptr().wrapping_add(home));
        home
    }

    /// The squares of one level that have these parts. They are fetched together.
    #[inline(always)]
    fn find<const N: usize>(&mut self, all: [[u32; 4]; N], level: u32) -> [Sapling; N] {
        let (mut places, last) = ([0; N], self.squares.len() - 1);
        for (place, parts) in places.iter_mut().zip(all) {
            *place = self.home_of(parts) as Sapling;
        }
        for (place, parts) in places.iter_mut().zip(all) {
            loop {
                let there = &mut self.squares[*place as usize];
                if there.future == Grown::VACANT {
                    *there = Grown {
                        parts,
                        future: if level == LOWEST { Grown::NONE } else { Grown::UNKNOWN },
                    };
                    self.count += 1;
                    break;
                } else if there.parts == parts && (there.future == Grown::NONE) == (level == LOWEST)
                {
                    break;
                }
                *place = (*place + 1) & last as Sapling;
            }
        }
        places
    }

    fn of_leaf(&mut self, four: &FourLeaves<'_>, leaf: Id) -> Sapling {
        if let Some(&known) = self.of_leaves.get(&leaf) {
            return known;
        }
        let mut states = States::default();
        for (layer, bits) in four.forest.layers(leaf).enumerate() {
            states.iter_mut().enumerate().for_each(|(y, row)| add_layer(row, bits.row(y), layer));
        }
        let parts = self.read(&states, Leaf::LEVEL, [0, 0]);
        let [square] = self.find([parts], Leaf::LEVEL);
        self.of_leaves.insert(leaf, square);
        square
    }

    /// The parts of a square.
    fn read(&mut self, states: &States, level: u32, [x, y]: [usize; 2]) -> [u32; 4] {
        if level == LOWEST {
            return std::array::from_fn(|row| {
                bytemuck::pod_read_unaligned(&states[y + row][x..x + 4])
            });
        }
        let quarters = corners(level, [x, y]).map(|corner| self.read(states, level - 1, corner));
        self.find(quarters, level - 1)
    }

    fn write(&self, square: Sapling, level: u32, [x, y]: [usize; 2], states: &mut States) {
        for (index, part) in self.squares[square as usize].parts.into_iter().enumerate() {
            match level {
                LOWEST => states[y + index][x..x + 4].copy_from_slice(&part.to_ne_bytes()),
                _ => self.write(part, level - 1, corners(level, [x, y])[index], states),
            }
        }
    }

    #[inline(always)]
    fn futures<const N: usize>(
        &mut self,
        kernel: &LookupKernel,
        mut squares: [Sapling; N],
        level: u32,
    ) -> [Sapling; N] {
        for square in &mut squares {
            let Grown { parts, future } = self.squares[*square as usize];
            if future == Grown::UNKNOWN {
                self.squares[*square as usize].future = self.foresee(kernel, parts, level);
            }
            *square = self.squares[*square as usize].future;
        }
        squares
    }

    /// The future of the square of this level that has these quarters.
    fn foresee(&mut self, kernel: &LookupKernel, quarters: [Sapling; 4], level: u32) -> Sapling {
        let [a, b, c, d] = quarters.map(|quarter| self.squares[quarter as usize].parts);
        if level == LOWEST + 1 {
            let rows: [[u32; 2]; 8] =
                std::array::from_fn(|y| if y < 4 { [a[y], b[y]] } else { [c[y - 4], d[y - 4]] });
            return self
                .find([bytemuck::cast(kernel.two_generations(&bytemuck::cast(rows)))], LOWEST)[0];
        }
        let between = [
            [a[1], b[0], a[3], b[2]],
            [a[2], a[3], c[0], c[1]],
            [a[3], b[2], c[1], d[0]],
            [b[2], b[3], d[0], d[1]],
            [c[1], d[0], c[3], d[2]],
        ];
        let [north, west, middle, east, south] = self.find(between, level - 1);
        let [nw, ne, sw, se] = quarters;
        let [a, b, c, d, e, f, g, h, i] =
            self.futures(kernel, [nw, north, ne, west, middle, east, sw, south, se], level - 1);
        let halfway =
            self.find([[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]], level - 1);
        let parts = self.futures(kernel, halfway, level - 1);
        self.find([parts], level - 1)[0]
    }
}

/// Of the quarters of a square.
fn corners(level: u32, [x, y]: [usize; 2]) -> [[usize; 2]; 4] {
    let half = 1 << (level - 1);
    [[x, y], [x + half, y], [x, y + half], [x + half, y + half]]
}
