//! Cells as a quadtree in which equal squares are stored only once.
//!
//! Macrocell files are read into such a tree, and the HashLife engine runs on one. A pattern that
//! repeats itself has few distinct squares however large it is, and most operations here take time
//! in proportion to the distinct squares, not to the cells.
//!
//! A *node* of *level* k is a square of 2^k cells a side. At level 5 it is a *leaf*, which holds its
//! 32×32 cells as bits. Above that it is an *inner node*, which holds the ids of its four *children*.
//! Nodes never change, so an edit makes new nodes and shares the rest with the old tree.
//!
//! - [`NodeStore`] is the node store. It gives each distinct node one [`NodeId`], so comparing two ids
//!   compares all their cells. Nodes are freed only by [`NodeStore::collect_garbage`].
//! - [`Root`] is an id with its level, centred on the origin: one whole generation. The store's
//!   methods edit, measure and convert roots.
//! - [`Tree`] owns a store and a root, and [`TreeView`] borrows them. The rest of the program
//!   passes these around.
//! - [`Writer`] adds nodes in batches, from one thread or several. It is the engine's hot path.
//!
//! ```text
//! let mut store = NodeStore::new(budget);
//! let root = store.tree_of(&cells)?;
//! let moved = store.moved(root, Point::new(100, 0))?;
//! let both = store.merged(root, moved)?;
//! ```
//!
//! A tree can be far wider than 64-bit coordinates reach. Its *addressable* part is the square of
//! 2^62 cells a side about the origin, and operations that take a `Rect` work on that part.

mod drawing;
mod editing;
mod gc;
mod interner;
mod leaf;
mod measuring;
mod node;
mod root;
mod rows;
mod shape_hash;
mod states;
mod store;
mod sync;
mod translation;
mod view;
mod writer;

pub(crate) use drawing::Drawing;
pub(crate) use gc::GcPolicy;
pub(crate) use leaf::Leaf;
pub(crate) use measuring::{Extent, PopulationCache};
pub(crate) use node::{Children, NodeId, StoredLeaf, four_groups, nine_groups};
pub(crate) use root::Root;
pub(crate) use shape_hash::{ShapeCache, ShapeSum};
pub(crate) use store::{AllocCursor, InnerNodes, NodeStore};
pub(crate) use view::{NodeContent, Tree, TreeView, digest_of_strip};
pub(crate) use writer::Writer;
