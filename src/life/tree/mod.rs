//! Cells as a quadtree in which equal squares are stored once. Macrocell files are read into one,
//! and the `hashlife` engine runs on one.
//!
//! A square of *level* k is 2^k cells a side. It is a [`Leaf`] at level 5, and above that a *node* of
//! four quarters. Beside each node lies its *future*, which only the engine fills in. A leaf has
//! a layer for each bit of its cells' states.

mod collecting;
mod drawing;
mod editing;
mod forest;
mod leaf;
mod measuring;
mod pool;
mod root;
mod rows;
mod shapes;
mod shifting;
mod whole;

pub(crate) use collecting::Keeping;
pub(crate) use drawing::Drawing;
pub(crate) use forest::{Forest, Id, LeafStack, Planter, Quarters, fours};
pub(crate) use leaf::Leaf;
pub(crate) use measuring::{Extent, Populations};
pub(crate) use root::{Root, Square};
pub(crate) use shapes::{ShapeSum, Shapes};
pub(crate) use whole::{SquareContent, Tree, TreeView, digest_of_strip};
