//! A whole generation as a tree.

use std::convert::Infallible;
use std::fmt;

use rustc_hash::FxHashMap;

use super::forest::{Forest, Id};
use super::leaf::Leaf;
use super::measuring::{Extent, Populations};
use super::root::{Root, Square};
use crate::error::{Error, Result};
use crate::life::census::RowKeys;
use crate::life::{Cells, Digest, Point, Rect};
use crate::platform::allowance::Allowance;

/// The most leaves that are listed at once while hashing.
const LONGEST_STRIP: usize = 1 << 10;

/// A root with a forest of its own.
pub(crate) struct Tree {
    pub forest: Forest,
    pub root: Root,
}

impl Tree {
    pub fn view(&self) -> TreeView<'_> {
        TreeView { forest: &self.forest, root: self.root }
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a tree of level {}", self.root.level)
    }
}

/// Only a tree and itself are known to be equal.
impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Tree {}

/// What a square holds, as a file lists it.
pub(crate) enum SquareContent<'a> {
    /// Its layers.
    Leaf(&'a [Leaf]),
    Node {
        level: u32,
        quarters: [u32; 4],
    },
}

#[derive(Clone, Copy)]
pub(crate) struct TreeView<'a> {
    pub forest: &'a Forest,
    pub root: Root,
}

impl TreeView<'_> {
    /// A copy that holds nothing else.
    pub fn to_tree(self) -> Result<Tree> {
        let mut forest = Forest::new(self.forest.budget);
        Ok(Tree { root: forest.imported(self.forest, self.root)?, forest })
    }

    /// The same, with each cell moved `by` columns and rows.
    pub fn moved(self, by: Point) -> Result<Tree> {
        let Tree { mut forest, root } = self.to_tree()?;
        Ok(Tree { root: forest.moved(root, by)?, forest })
    }

    /// The same, without the cells within `rect`.
    pub fn erased(self, rect: Rect) -> Result<Tree> {
        let Tree { mut forest, root } = self.to_tree()?;
        Ok(Tree { root: forest.erased(root, rect)?, forest })
    }

    pub fn extent(self) -> Option<Extent> {
        self.forest.extent(self.root)
    }

    /// Whether every cell lies where a file of rows, or a dense engine, could have it.
    pub fn is_near(self) -> bool {
        self.root.level < Root::NEAR - 1
            || self
                .extent()
                .is_none_or(|extent| extent.rect().is_some_and(|rect| rect.checked().is_ok()))
    }

    /// Up to `u64::MAX`.
    pub fn population(self) -> u64 {
        Populations::default().of(self.forest, self.root.id)
    }

    /// What its distinct squares take.
    pub fn bytes(self) -> u64 {
        let mut bytes = 0;
        let Ok(_) = self.each_square::<Infallible>(&mut |content| {
            bytes += if let SquareContent::Leaf(leaf) = content { size_of_val(leaf) } else { 20 };
            Ok(1)
        });
        bytes as u64
    }

    pub fn highest_state(self) -> u8 {
        let mut highest = 0;
        let Ok(_) = self.each_square::<Infallible>(&mut |content| {
            if let SquareContent::Leaf(layers) = content {
                // From the top layer down, among the cells that are highest so far.
                let (mut state, mut best) = (0, Leaf::from_rows(|_| u32::MAX));
                for layer in layers.iter().rev() {
                    let with_bit = best.combined(layer, |best, bits| best & bits);
                    (state, best) = if with_bit == Leaf::default() {
                        (2 * state, best)
                    } else {
                        (2 * state + 1, with_bit)
                    };
                }
                highest = highest.max(state);
            }
            Ok(1)
        });
        highest
    }

    pub fn occupancy(self) -> Vec<f64> {
        self.forest.occupancy(self.root)
    }

    /// About what it would take as [`Cells`].
    pub fn bytes_as_cells(self) -> u128 {
        let depth = if self.highest_state() > 1 { 8 } else { 1 };
        (self.occupancy()[Leaf::LEVEL as usize] * (depth * size_of::<Leaf>()) as f64) as u128
    }

    /// Refuses to be expanded, if rows could not hold it.
    pub fn check_fits_as_cells(self, max_memory: Option<u64>) -> Result<()> {
        let fits = match self.is_near() {
            true => Allowance::new(max_memory)
                .check(self.bytes_as_cells())
                .map_err(|why| format!("too many cells to be listed: {why}")),
            false => Err("cells beyond ±2^60, which cannot be listed".into()),
        };
        fits.map_err(|why| {
            Error::TooLarge(format!(
                "the pattern has {why}. The hashlife engine, a macrocell file (.mc) and a checkpoint hold it as it is"
            ))
        })
    }

    pub fn cells(self) -> Cells {
        self.forest.cells(self.root, Rect::EVERYWHERE)
    }

    /// Gives each distinct square that holds cells to `number`, after its quarters, and each of
    /// those as the number that it got. Empty space is 0.
    pub fn each_square<E>(
        self,
        number: &mut impl FnMut(SquareContent<'_>) -> Result<u32, E>,
    ) -> Result<u32, E> {
        self.visit(self.root.id, self.root.level, number, &mut FxHashMap::default())
    }

    fn visit<E>(
        self,
        square: Id,
        level: u32,
        number: &mut impl FnMut(SquareContent<'_>) -> Result<u32, E>,
        numbers: &mut FxHashMap<Id, u32>,
    ) -> Result<u32, E> {
        if let Some(&known) = numbers.get(&square).or((square == Id::EMPTY).then_some(&0)) {
            return Ok(known);
        }
        let given = if square.is_leaf() {
            number(SquareContent::Leaf(&self.forest.layers(square).copied().collect::<Vec<_>>()))?
        } else {
            let mut quarters = [0; 4];
            for (given, quarter) in quarters.iter_mut().zip(self.forest.quarters(square)) {
                *given = self.visit(quarter, level - 1, number, numbers)?;
            }
            number(SquareContent::Node { level, quarters })?
        };
        numbers.insert(square, given);
        Ok(given)
    }

    /// That of the cells with 64-bit coordinates. It takes time by their leaves, each in its place.
    /// `of_strip` is [`digest_of_strip`], compiled for the best instructions that the caller knows of.
    pub fn digest(self, of_strip: impl Fn(&Forest, &[Square]) -> Digest) -> Digest {
        let mut sum = Digest::default();
        let Ok(()) = self.forest.each_strip::<Infallible>(
            self.root,
            Rect::EVERYWHERE,
            LONGEST_STRIP,
            &mut |strip| {
                sum = sum.plus(of_strip(self.forest, strip));
                Ok(())
            },
        );
        sum
    }

    /// The sum of [`Digest::of_cell`], with places counted from `origin`.
    pub fn shape(self, origin: Point) -> Digest {
        self.digest(|forest, strip| {
            let mut sum = Digest::default();
            for square in strip {
                let (corner, layers) =
                    (square.corner.minus(origin), forest.layers(square.id).enumerate());
                for ((layer, leaf), y) in
                    layers.flat_map(|layer| (0..Leaf::SIDE).map(move |y| (layer, y)))
                {
                    let mut bits = leaf.row(y);
                    while bits != 0 {
                        let cell = Point::new(bits.trailing_zeros().into(), y as i64);
                        sum = sum.plus(Digest::of_cell(corner.plus(cell), layer));
                        bits &= bits - 1;
                    }
                }
            }
            sum
        })
    }
}

/// What a row of leaves adds to a digest.
#[inline(always)]
pub(crate) fn digest_of_strip(forest: &Forest, strip: &[Square]) -> Digest {
    // The rows are hashed in the order in which a leaf holds them.
    let rows = Leaf::from_rows(|y| y as u32).lines;
    let (mut sum, mut keys) = (Digest::default(), Vec::new());
    for square in strip {
        for (layer, leaf) in forest.layers(square.id).enumerate() {
            if layer == keys.len() {
                keys.push(RowKeys::new(layer, |index| {
                    square.corner.y + i64::from(rows.as_flattened()[index])
                }));
            }
            sum = sum
                .plus(keys[layer].digest(square.corner.x >> Leaf::LEVEL, bytemuck::cast_ref(leaf)));
        }
    }
    sum
}
