//! A tree's population and bounding box, of any size, computed from its distinct nodes.

use num_bigint::{BigInt, BigUint};
use rustc_hash::FxHashMap;

use super::leaf::Leaf;
use super::node::NodeId;
use super::root::{Root, Square};
use super::store::NodeStore;
use crate::life::{ColourSum, Point, Rect, StateColours};

/// A bounding box of any size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub x: BigInt,
    pub y: BigInt,
    pub width: BigInt,
    pub height: BigInt,
}

impl Extent {
    /// The box as a `Rect`, or `None` if it reaches beyond [`Rect::EVERYWHERE`].
    pub fn rect(&self) -> Option<Rect> {
        let [x, y, width, height] =
            [&self.x, &self.y, &self.width, &self.height].map(|number| i64::try_from(number).ok());
        let rect = Rect::new(x?, y?, width? as u64, height? as u64);
        Rect::EVERYWHERE.covers(rect).then_some(rect)
    }

    /// The part of the box that lies within [`Rect::EVERYWHERE`], if any.
    pub fn addressable_part(&self) -> Option<Rect> {
        let limit = Rect::EVERYWHERE.right();
        let clamp = |edge: BigInt| {
            i64::try_from(edge.clamp((-limit).into(), limit.into())).unwrap_or_default()
        };
        let columns = clamp(self.x.clone())..clamp(&self.x + &self.width);
        let rows = clamp(self.y.clone())..clamp(&self.y + &self.height);
        Rect::spanning(columns, rows).intersection(Rect::EVERYWHERE)
    }
}

impl From<Rect> for Extent {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self { x: x.into(), y: y.into(), width: width.into(), height: height.into() }
    }
}

/// Remembers the populations of inner nodes, and the colours of nodes that were drawn from afar. It
/// must be dropped when the store is garbage collected.
#[derive(Default)]
pub(crate) struct PopulationCache {
    populations: FxHashMap<NodeId, u64>,
    colour_sums: FxHashMap<NodeId, ColourSum>,
    /// The colours from which `colour_sums` were made.
    colours: Option<StateColours>,
}

impl PopulationCache {
    /// Keeps the cache from growing with every generation that is counted.
    pub fn clear_if_large(&mut self, store: &NodeStore) {
        if self.populations.len() + 2 * self.colour_sums.len() > store.max_cache_entries() {
            self.populations.clear();
            self.colour_sums.clear();
        }
    }

    /// Sets the colours that [`Self::colour_sum`] adds up.
    pub(super) fn use_colours(&mut self, colours: &StateColours) {
        if self.colours.as_ref() != Some(colours) {
            self.colours = Some(colours.clone());
            self.colour_sums.clear();
        }
    }

    /// The sum of the colours of a node's cells. A vast sum is scaled down, which keeps its mean.
    pub(super) fn colour_sum(&mut self, store: &NodeStore, node: NodeId) -> ColourSum {
        const MAX_WEIGHT: f32 = 1e30;
        let mut sum = ColourSum::default();
        let Some(colours) = self.colours.as_ref().filter(|_| node != NodeId::EMPTY) else {
            return sum;
        };
        if let Some(&known) = self.colour_sums.get(&node) {
            return known;
        } else if node.is_leaf() {
            store.for_each_brick(node, |_, planes| {
                colours
                    .for_each_in(planes, |colour, bits| sum.add(colour, bits.count_ones() as f32));
            });
        } else {
            for child in store.children(node) {
                sum.add(self.colour_sum(store, child), 1.0);
            }
            let [.., weight] = sum.0;
            sum.0 = sum.0.map(|number| number * (MAX_WEIGHT / weight).min(1.0));
        }
        self.colour_sums.insert(node, sum);
        sum
    }

    /// The population of a node, or `u64::MAX` if it is at least that.
    pub fn saturating(&mut self, store: &NodeStore, node: NodeId) -> u64 {
        if node == NodeId::EMPTY || node.is_leaf() {
            return store.occupied(node).population();
        } else if let Some(&known) = self.populations.get(&node) {
            return known;
        }
        store.prefetch_children(node);
        let mut sum = 0u64;
        for child in store.children(node) {
            sum = sum.saturating_add(self.saturating(store, child));
        }
        self.populations.insert(node, sum);
        sum
    }

    pub fn exact(&mut self, store: &NodeStore, node: NodeId) -> BigUint {
        self.add_up(store, node, &mut FxHashMap::default())
    }

    /// Uses big numbers only for the nodes whose population saturates, and caches those in `large`.
    fn add_up(
        &mut self,
        store: &NodeStore,
        node: NodeId,
        large: &mut FxHashMap<NodeId, BigUint>,
    ) -> BigUint {
        let small = self.saturating(store, node);
        if small < u64::MAX {
            return small.into();
        } else if let Some(known) = large.get(&node) {
            return known.clone();
        }
        let children = store.children(node).into_iter();
        let sum: BigUint = children.map(|child| self.add_up(store, child, large)).sum();
        large.insert(node, sum.clone());
        sum
    }
}

/// One of the four edges of a node.
struct Edge {
    /// The two quadrants that lie along the edge, and the other two.
    near: [usize; 2],
    far: [usize; 2],
    /// The distance from the edge to the nearest cell of a leaf.
    leaf_margin: fn(&Leaf) -> u32,
}

/// A bit for each column that holds a cell.
fn used_columns(leaf: &Leaf) -> u32 {
    leaf.lines.as_flattened().iter().fold(0, |any, row| any | row)
}

/// A bit for each row that holds a cell.
fn used_rows(leaf: &Leaf) -> u32 {
    (0..Leaf::SIDE).map(|y| u32::from(leaf.row(y) != 0) << y).sum()
}

/// West, north, east and south.
const EDGES: [Edge; 4] = [
    Edge { near: [0, 2], far: [1, 3], leaf_margin: |leaf| used_columns(leaf).trailing_zeros() },
    Edge { near: [0, 1], far: [2, 3], leaf_margin: |leaf| used_rows(leaf).trailing_zeros() },
    Edge { near: [1, 3], far: [0, 2], leaf_margin: |leaf| used_columns(leaf).leading_zeros() },
    Edge { near: [2, 3], far: [0, 1], leaf_margin: |leaf| used_rows(leaf).leading_zeros() },
];

impl NodeStore {
    pub(super) fn extent(&self, root: Root) -> Option<Extent> {
        if root.id == NodeId::EMPTY {
            return None;
        }
        let [west, north, east, south] = EDGES.map(|edge| self.margin(root, &edge));
        let (half, side) = (BigInt::from(1) << (root.level - 1), BigInt::from(1) << root.level);
        Some(Extent {
            width: &side - &west - east,
            height: side - &north - south,
            x: west - &half,
            y: north - half,
        })
    }

    /// The distance from an edge of `root`, which is not empty, to the nearest cell.
    ///
    /// It goes down a level at a time with the distinct nodes that are nearest to the edge. Each
    /// level gives one bit of the distance, which is set if their near halves are all empty.
    fn margin(&self, root: Root, edge: &Edge) -> BigInt {
        let (mut nearest, mut margin) = (vec![root.id], BigInt::ZERO);
        for level in (Leaf::LEVEL..root.level).rev() {
            let occupied = |half: [usize; 2]| -> Vec<NodeId> {
                let children =
                    nearest.iter().flat_map(|&node| half.map(|index| self.children(node)[index]));
                children.filter(|&child| child != NodeId::EMPTY).collect()
            };
            let near = occupied(edge.near);
            margin.set_bit(level.into(), near.is_empty());
            nearest = if near.is_empty() { occupied(edge.far) } else { near };
            nearest.sort_unstable();
            nearest.dedup();
        }
        let in_leaves = nearest.iter().map(|&leaf| (edge.leaf_margin)(&self.occupied(leaf)));
        margin + in_leaves.min().unwrap_or(0)
    }

    /// For each level up to the root's, how many squares of that level hold cells.
    pub(super) fn occupancy(&self, root: Root) -> Vec<f64> {
        let mut counts = vec![0.0; root.level as usize + 1];
        // How often each distinct node of the current level occurs.
        let mut copies = FxHashMap::from_iter((root.id != NodeId::EMPTY).then_some((root.id, 1.0)));
        for level in (Leaf::LEVEL..=root.level).rev() {
            counts[level as usize] = copies.values().sum();
            let nodes = std::mem::take(&mut copies).into_iter().filter(|(node, _)| !node.is_leaf());
            for (node, count) in nodes {
                for child in self.children(node).into_iter().filter(|&child| child != NodeId::EMPTY)
                {
                    *copies.entry(child).or_default() += count;
                }
            }
        }
        counts
    }

    /// How many runs of occupied bricks begin in the rows of `node`. A brick is one row of a leaf.
    /// `west` is the node to the left, whose runs may go on into `node`.
    pub(super) fn count_spans(
        &self,
        [west, node]: [NodeId; 2],
        cache: &mut FxHashMap<[NodeId; 2], u128>,
    ) -> u128 {
        if node == NodeId::EMPTY {
            return 0;
        }
        if let Some(&count) = cache.get(&[west, node]) {
            return count;
        }
        let count = if node.is_leaf() {
            let is_occupied = |leaf, y| self.bitplanes(leaf).any(|plane| plane.row(y) != 0);
            (0..Leaf::SIDE).filter(|&y| is_occupied(node, y) && !is_occupied(west, y)).count()
                as u128
        } else {
            let [_, upper, _, lower] =
                if west == NodeId::EMPTY { [west; 4] } else { self.children(west) };
            let [nw, ne, sw, se] = self.children(node);
            let pairs = [[upper, nw], [nw, ne], [lower, sw], [sw, se]];
            pairs.into_iter().map(|pair| self.count_spans(pair, cache)).sum()
        };
        cache.insert([west, node], count);
        count
    }

    /// The centre of a random addressable leaf that holds cells, if there is one.
    pub fn random_occupied_point(&self, root: Root, random: &mut fastrand::Rng) -> Option<Point> {
        let mut choose = |quadrants: [Square; 4]| {
            let occupied = quadrants.into_iter().filter(|quadrant| quadrant.id != NodeId::EMPTY);
            random.choice(occupied.collect::<Vec<_>>())
        };
        let mut square = choose(self.addressable_quadrants(root))?;
        while !square.id.is_leaf() {
            square = choose(self.quadrants(square))?;
        }
        Some(square.rect().middle())
    }
}
