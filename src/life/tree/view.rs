//! A whole generation as a tree, owned or borrowed, and what the rest of the program asks of one.

use std::convert::Infallible;
use std::fmt;

use rustc_hash::FxHashMap;

use super::leaf::Leaf;
use super::measuring::{Extent, PopulationCache};
use super::node::NodeId;
use super::root::{Root, Square};
use super::store::NodeStore;
use crate::error::{Error, Result};
use crate::life::census::RowKeys;
use crate::life::{Cells, Digest, Point, Rect};
use crate::platform::memory_budget::MemoryBudget;

/// Taking a digest lists at most this many leaves at once.
const MAX_STRIP_LEN: usize = 1 << 10;

/// A root that owns its store.
pub(crate) struct Tree {
    pub node_store: NodeStore,
    pub root: Root,
}

impl Tree {
    pub fn view(&self) -> TreeView<'_> {
        TreeView { node_store: &self.node_store, root: self.root }
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a tree of level {}", self.root.level)
    }
}

/// Compares by identity, because ids from different stores cannot be compared.
impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Tree {}

/// A node as a file lists it.
pub(crate) enum NodeContent<'a> {
    /// A leaf's bit planes, the lowest first.
    Leaf(&'a [Leaf]),
    /// An inner node, with the numbers that the file gave to its children.
    Node { level: u32, quarters: [u32; 4] },
}

/// A root in a borrowed store, which may hold other trees too.
#[derive(Clone, Copy)]
pub(crate) struct TreeView<'a> {
    pub node_store: &'a NodeStore,
    pub root: Root,
}

impl TreeView<'_> {
    /// Copies the tree into a store of its own.
    pub fn to_tree(self) -> Result<Tree> {
        let mut store = NodeStore::new(self.node_store.budget);
        Ok(Tree { root: store.imported(self.node_store, self.root)?, node_store: store })
    }

    /// A copy with every cell moved by `offset`.
    pub fn moved(self, offset: Point) -> Result<Tree> {
        let mut copy = self.to_tree()?;
        copy.root = copy.node_store.moved(copy.root, offset)?;
        Ok(copy)
    }

    /// A copy without the cells in `rect`.
    pub fn erased(self, rect: Rect) -> Result<Tree> {
        let mut copy = self.to_tree()?;
        copy.root = copy.node_store.erased(copy.root, rect)?;
        Ok(copy)
    }

    /// The bounding box, or `None` if there are no cells.
    pub fn extent(self) -> Option<Extent> {
        self.node_store.extent(self.root)
    }

    /// Whether every cell lies within ±2^60, as [`Cells`] and the dense engines require.
    pub fn is_within_limit(self) -> bool {
        if self.root.level < Root::MAX_ADDRESSABLE_LEVEL - 1 {
            return true;
        }
        let Some(extent) = self.extent() else { return true };
        extent.rect().is_some_and(|rect| rect.checked().is_ok())
    }

    /// The population, which saturates at `u64::MAX`.
    pub fn population(self) -> u64 {
        PopulationCache::default().saturating(self.node_store, self.root.id)
    }

    /// About how much memory the tree's distinct nodes take.
    pub fn bytes(self) -> u64 {
        const INNER_NODE_BYTES: usize = 20;
        let mut bytes = 0;
        let Ok(_) = self.each_node::<Infallible>(&mut |content| {
            bytes += match content {
                NodeContent::Leaf(bitplanes) => size_of_val(bitplanes),
                NodeContent::Node { .. } => INNER_NODE_BYTES,
            };
            Ok(1)
        });
        bytes as u64
    }

    pub fn highest_state(self) -> u8 {
        let mut highest = 0;
        let Ok(_) = self.each_node::<Infallible>(&mut |content| {
            if let NodeContent::Leaf(bitplanes) = content {
                highest = highest.max(highest_state_in(bitplanes));
            }
            Ok(1)
        });
        highest
    }

    /// For each level up to the root's, how many squares of that level hold cells. Equal squares in
    /// different places each count.
    pub fn occupancy(self) -> Vec<f64> {
        self.node_store.occupancy(self.root)
    }

    /// The memory that every copy of every leaf would take. [`Cells`] also need some for each span,
    /// which is little for a solid pattern, but six times as much again for a vertical line.
    pub fn bytes_as_cells(self) -> u128 {
        let bitplanes = if self.highest_state() > 1 { 8 } else { 1 };
        (self.occupancy()[Leaf::LEVEL as usize] * (bitplanes * size_of::<Leaf>()) as f64) as u128
    }

    /// Returns an error if the tree is too large or too far out to be expanded a slab at a time.
    pub fn check_fits_as_cells(self, max_memory: Option<u64>) -> Result<()> {
        self.check_fits(max_memory, || self.bytes_as_cells())
    }

    /// Returns an error if the tree is too large or too far out to be expanded into one [`Cells`].
    pub fn check_fits_as_one_list(self, max_memory: Option<u64>) -> Result<()> {
        // The spans are counted only if the most that there could be would not fit.
        self.check_fits(max_memory, || 7 * self.bytes_as_cells())
            .or_else(|_| self.check_fits(max_memory, || self.bytes_with_spans()))
    }

    fn bytes_with_spans(self) -> u128 {
        let spans =
            self.node_store.count_spans([NodeId::EMPTY, self.root.id], &mut FxHashMap::default());
        self.bytes_as_cells() + spans * Cells::BYTES_PER_SPAN
    }

    fn check_fits(self, max_memory: Option<u64>, bytes: impl FnOnce() -> u128) -> Result<()> {
        let problem = if !self.is_within_limit() {
            "cells beyond ±2^60, which cannot be listed".into()
        } else if let Err(why) = MemoryBudget::new(max_memory).check(bytes()) {
            format!("too many cells to be listed: {why}")
        } else {
            return Ok(());
        };
        Err(Error::too_large(format!(
            "the pattern has {problem}. The hashlife engine, a macrocell file (.mc) and a checkpoint hold it as it is"
        )))
    }

    /// Expands the addressable part, with no check that it fits in memory.
    pub fn cells(self) -> Cells {
        self.node_store.cells(self.root, Rect::EVERYWHERE)
    }

    /// Calls `visit` once on each distinct node that is not empty, children first, as a file needs.
    /// `visit` returns the number by which the node's parents refer to it, and empty space is 0.
    /// Returns the root's number.
    pub fn each_node<E>(
        self,
        visit: &mut impl FnMut(NodeContent<'_>) -> Result<u32, E>,
    ) -> Result<u32, E> {
        let mut numbers = FxHashMap::from_iter([(NodeId::EMPTY, 0)]);
        self.visit_node(self.root.id, self.root.level, visit, &mut numbers)
    }

    fn visit_node<E>(
        self,
        node: NodeId,
        level: u32,
        visit: &mut impl FnMut(NodeContent<'_>) -> Result<u32, E>,
        numbers: &mut FxHashMap<NodeId, u32>,
    ) -> Result<u32, E> {
        if let Some(&number) = numbers.get(&node) {
            return Ok(number);
        }
        let number = if node.is_leaf() {
            let bitplanes: Vec<Leaf> = self.node_store.bitplanes(node).copied().collect();
            visit(NodeContent::Leaf(&bitplanes))?
        } else {
            let mut children = [0; 4];
            for (number, child) in children.iter_mut().zip(self.node_store.children(node)) {
                *number = self.visit_node(child, level - 1, visit, numbers)?;
            }
            visit(NodeContent::Node { level, quarters: children })?
        };
        numbers.insert(node, number);
        Ok(number)
    }

    /// The digest of the addressable part. A digest depends on positions, so this visits every copy
    /// of every leaf.
    ///
    /// `hash_strip` is normally [`digest_of_strip`]. It is a parameter so that the caller can
    /// compile it for the processor's best instructions.
    pub fn digest(self, hash_strip: impl Fn(&NodeStore, &[Square]) -> Digest) -> Digest {
        let (store, mut sum) = (self.node_store, Digest::default());
        let mut add = |strip: &[Square]| {
            sum = sum.plus(hash_strip(store, strip));
            Ok::<(), Infallible>(())
        };
        let Ok(()) = store.each_strip(self.root, Rect::EVERYWHERE, MAX_STRIP_LEN, &mut add);
        sum
    }

    /// The sum of [`Digest::of_cell`] over all cells, with positions relative to `origin`. It is the
    /// hash of a shape that the dense engines compute.
    pub fn shape(self, origin: Point) -> Digest {
        self.digest(|store, strip| {
            let mut sum = Digest::default();
            for square in strip {
                let corner = square.corner.minus(origin);
                for (plane, leaf) in store.bitplanes(square.id).enumerate() {
                    for y in 0..Leaf::SIDE {
                        let mut bits = leaf.row(y);
                        while bits != 0 {
                            let cell = Point::new(bits.trailing_zeros().into(), y as i64);
                            sum = sum.plus(Digest::of_cell(corner.plus(cell), plane));
                            bits &= bits - 1;
                        }
                    }
                }
            }
            sum
        })
    }
}

/// Finds the highest state bit by bit from the top, narrowing down the cells that could have it.
fn highest_state_in(bitplanes: &[Leaf]) -> u8 {
    let (mut state, mut candidates) = (0, Leaf::from_rows(|_| u32::MAX));
    for plane in bitplanes.iter().rev() {
        let with_bit = candidates.combined(plane, |candidates, bits| candidates & bits);
        state *= 2;
        if with_bit != Leaf::default() {
            (state, candidates) = (state + 1, with_bit);
        }
    }
    state
}

/// What a strip of leaves, which all cover the same rows, adds to a digest.
#[inline(always)]
pub(crate) fn digest_of_strip(store: &NodeStore, strip: &[Square]) -> Digest {
    // The rows' keys are put in a leaf's interleaved order, so that leaves are hashed as they lie.
    let row_order = Leaf::from_rows(|y| y as u32).lines;
    let (mut sum, mut keys) = (Digest::default(), Vec::new());
    for square in strip {
        for (plane, leaf) in store.bitplanes(square.id).enumerate() {
            if plane == keys.len() {
                let y = |index: usize| square.corner.y + i64::from(row_order.as_flattened()[index]);
                keys.push(RowKeys::new(plane, y));
            }
            let column = square.corner.x >> Leaf::LEVEL;
            sum = sum.plus(keys[plane].digest(column, bytemuck::cast_ref(leaf)));
        }
    }
    sum
}

#[test]
fn a_vertical_line_takes_a_span_for_each_row() -> Result<()> {
    let line = Cells::new(Rect::new(5, -2048, 1, 4096).points().map(|cell| (cell, 1)))?;
    let block = Cells::new(Rect::new(-64, -64, 192, 128).points().map(|cell| (cell, 1)))?;
    for cells in [line, block] {
        let mut node_store = NodeStore::new(1 << 30);
        let tree = Tree { root: node_store.tree_of(&cells)?, node_store };
        assert_eq!(tree.view().bytes_with_spans(), u128::from(cells.bytes()));
    }
    Ok(())
}
