//! Tells apart the objects that a pattern leaves, and names them as Catagolue does.
//!
//! All of it is plain code on a [`CellList`], a sorted list of cells. Naming takes three steps:
//!
//! 1. [`clusters_over`] runs the cells for some generations, and groups those that come near each other.
//! 2. [`Orbit::of`] runs one cluster alone, to find its period and how far it moves.
//! 3. The [`Classifier`] splits the cluster into parts that would each do the same alone, such as two
//!    blocks side by side, and gives each part its apgcode, such as `xs4_33`.
//!
//! Names exist only under rules of two states and range 1, without B0: see [`table_of`]. The soup
//! search finds clusters with faster code of its own, and uses only steps 2 and 3.
//!
//! A pattern that grows is named from its populations instead, by [`LinearGrowth`] or
//! [`code_by_slope`]. [`SoupGenerator`] makes the soups that apgsearch's ids stand for.

mod apgcode;
mod cell_list;
mod classifier;
mod clusters;
mod growth;
mod names;
mod orbit;
mod orientation;
mod separation;
mod soups;

pub(crate) use apgcode::{Encoding, apgcode, encode_phase};
pub(crate) use cell_list::CellList;
pub(crate) use classifier::{Classifier, ObjectCounts, PATHOLOGICAL};
pub(crate) use clusters::{Cluster, Envelope, UnionFind, clusters_over, link_within};
pub(crate) use growth::{LinearGrowth, PopulationPeriod, code_by_slope, least_period};
pub(crate) use names::{apgcode_named, common_name, in_words, is_rare, with_article};
pub(crate) use orbit::Orbit;
pub(crate) use orientation::Orientation;
pub(crate) use soups::SoupGenerator;
pub use soups::Symmetry;

use crate::life::Rule;
use crate::life::rule::{BlockTable, Family};

/// The rule as a table of 3×3 blocks, if it is one under which objects have apgcodes.
pub(crate) fn table_of(rule: Rule) -> Option<&'static BlockTable> {
    match rule.family() {
        Family::TwoState(table) if !rule.has_b0() && !rule.is_random() => Some(table),
        _ => None,
    }
}
