//! What a tree holds, found from its distinct squares alone.

use num_bigint::{BigInt, BigUint};
use rustc_hash::FxHashMap;

use super::forest::{Forest, Id};
use super::leaf::Leaf;
use super::root::{Root, Square};
use crate::life::{Point, Rect};

/// A bounding box of any size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub x: BigInt,
    pub y: BigInt,
    pub width: BigInt,
    pub height: BigInt,
}

impl Extent {
    /// `None` if it reaches beyond [`Rect::EVERYWHERE`].
    pub fn rect(&self) -> Option<Rect> {
        let [x, y, width, height] =
            [&self.x, &self.y, &self.width, &self.height].map(|number| i64::try_from(number).ok());
        Some(Rect::new(x?, y?, width? as u64, height? as u64))
            .filter(|&rect| Rect::EVERYWHERE.covers(rect))
    }

    /// What lies of it within [`Rect::EVERYWHERE`].
    pub fn near_part(&self) -> Option<Rect> {
        let reach = Rect::EVERYWHERE.right();
        let near = |edge: BigInt| {
            i64::try_from(edge.clamp((-reach).into(), reach.into())).unwrap_or_default()
        };
        let (columns, rows) = (
            near(self.x.clone())..near(&self.x + &self.width),
            near(self.y.clone())..near(&self.y + &self.height),
        );
        Rect::spanning(columns, rows).intersection(Rect::EVERYWHERE)
    }
}

impl From<Rect> for Extent {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self { x: x.into(), y: y.into(), width: width.into(), height: height.into() }
    }
}

/// The populations of nodes, up to `u64::MAX`. It is void once their forest has been collected.
#[derive(Default)]
pub(crate) struct Populations(FxHashMap<Id, u64>);

impl Populations {
    /// Keeps it from growing with every generation that is counted.
    pub fn forget_if_large(&mut self, forest: &Forest) {
        if forest.is_outgrown_by(self.0.len()) {
            self.0.clear();
        }
    }

    pub fn of(&mut self, forest: &Forest, square: Id) -> u64 {
        if square == Id::EMPTY || square.is_leaf() {
            return forest.occupied(square).population();
        } else if let Some(&known) = self.0.get(&square) {
            return known;
        }
        forest.expect_quarters(square);
        let sum = forest
            .quarters(square)
            .into_iter()
            .fold(0u64, |sum, quarter| sum.saturating_add(self.of(forest, quarter)));
        self.0.insert(square, sum);
        sum
    }

    pub fn exactly(&mut self, forest: &Forest, square: Id) -> BigUint {
        self.add_up(forest, square, &mut FxHashMap::default())
    }

    fn add_up(
        &mut self,
        forest: &Forest,
        square: Id,
        large: &mut FxHashMap<Id, BigUint>,
    ) -> BigUint {
        match (self.of(forest, square), large.get(&square)) {
            (small, _) if small < u64::MAX => small.into(),
            (_, Some(known)) => known.clone(),
            _ => {
                let sum: BigUint = forest
                    .quarters(square)
                    .into_iter()
                    .map(|quarter| self.add_up(forest, quarter, large))
                    .sum();
                large.insert(square, sum.clone());
                sum
            }
        }
    }
}

/// One edge of a square: the quarters that lie along it, and the others.
struct Edge {
    near: [usize; 2],
    far: [usize; 2],
    /// How far a leaf's cells keep from it.
    gap: fn(&Leaf) -> u32,
}

fn columns_in_use(leaf: &Leaf) -> u32 {
    leaf.lines.as_flattened().iter().fold(0, |any, row| any | row)
}

fn rows_in_use(leaf: &Leaf) -> u32 {
    (0..Leaf::SIDE).map(|y| u32::from(leaf.row(y) != 0) << y).sum()
}

/// West, north, east and south.
const EDGES: [Edge; 4] = [
    Edge { near: [0, 2], far: [1, 3], gap: |leaf| columns_in_use(leaf).trailing_zeros() },
    Edge { near: [0, 1], far: [2, 3], gap: |leaf| rows_in_use(leaf).trailing_zeros() },
    Edge { near: [1, 3], far: [0, 2], gap: |leaf| columns_in_use(leaf).leading_zeros() },
    Edge { near: [2, 3], far: [0, 1], gap: |leaf| rows_in_use(leaf).leading_zeros() },
];

impl Forest {
    pub fn extent(&self, root: Root) -> Option<Extent> {
        (root.id != Id::EMPTY).then(|| {
            let [west, north, east, south] = EDGES.map(|edge| self.gap(root, &edge));
            let (half, side) = (BigInt::from(1) << (root.level - 1), BigInt::from(1) << root.level);
            Extent {
                width: &side - &west - east,
                height: side - &north - south,
                x: west - &half,
                y: north - half,
            }
        })
    }

    /// How far the cells of a root that is not empty keep from one of its edges.
    fn gap(&self, root: Root, edge: &Edge) -> BigInt {
        let (mut nearest, mut gap) = (vec![root.id], BigInt::ZERO);
        for level in (Leaf::LEVEL..root.level).rev() {
            let occupied = |sides: [usize; 2]| -> Vec<Id> {
                let quarters =
                    nearest.iter().flat_map(|&node| sides.map(|side| self.quarters(node)[side]));
                quarters.filter(|&quarter| quarter != Id::EMPTY).collect()
            };
            let near = occupied(edge.near);
            gap.set_bit(level.into(), near.is_empty());
            nearest = if near.is_empty() { occupied(edge.far) } else { near };
            nearest.sort_unstable();
            nearest.dedup();
        }
        gap + nearest.iter().map(|&leaf| (edge.gap)(&self.occupied(leaf))).min().unwrap_or(0)
    }

    /// For each level up to the root's, how many squares of it hold cells.
    pub fn occupancy(&self, root: Root) -> Vec<f64> {
        let mut counts = vec![0.0; root.level as usize + 1];
        let mut copies = FxHashMap::from_iter((root.id != Id::EMPTY).then_some((root.id, 1.0)));
        for level in (Leaf::LEVEL..=root.level).rev() {
            counts[level as usize] = copies.values().sum();
            let nodes = std::mem::take(&mut copies).into_iter().filter(|(node, _)| !node.is_leaf());
            for (node, count) in nodes {
                for quarter in
                    self.quarters(node).into_iter().filter(|&quarter| quarter != Id::EMPTY)
                {
                    *copies.entry(quarter).or_default() += count;
                }
            }
        }
        counts
    }

    /// The middle of some leaf that holds cells and has 64-bit coordinates, if there is one.
    pub fn random_place(&self, root: Root, random: &mut fastrand::Rng) -> Option<Point> {
        let mut choose = |parts: [Square; 4]| {
            random.choice(parts.into_iter().filter(|part| part.id != Id::EMPTY).collect::<Vec<_>>())
        };
        let mut square = choose(self.near_parts(root))?;
        while !square.id.is_leaf() {
            square = choose(self.parts(square))?;
        }
        Some(square.rect().middle())
    }
}
