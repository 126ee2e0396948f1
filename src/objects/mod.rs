//! What is left when a pattern has settled: telling its objects apart, and naming them as Catagolue does.
//!
//! All of it is plain code on lists of cells, for rules of two states and range 1. The fast engines
//! only find clusters; what a cluster is, they learn from here.

mod apgcode;
mod ash;
mod catalogue;
mod clusters;
mod dots;
mod growth;
mod names;
mod orbit;
mod orientation;
mod seeds;
mod separation;

pub(crate) use apgcode::{Spelling, apgcode, code_of_phase};
pub(crate) use ash::{Ash, Counted, Naturalist};
pub(crate) use catalogue::{Catalogue, Entry, Naming, Outline};
pub(crate) use clusters::{Clump, clusters_over};
pub(crate) use dots::Dots;
pub(crate) use growth::{LinearGrowth, Rhythm, code_by_slope};
pub(crate) use names::{common_name, in_words, is_rare};
pub(crate) use orbit::Orbit;
pub(crate) use orientation::Orientation;
pub use seeds::Symmetry;
pub(crate) use seeds::{SOUP_SIDE, Seeds, SoupRows};

use crate::life::Rule;
use crate::life::rule::{BlockTable, Family};

/// The rule's table, if its patterns have objects in this sense.
pub(crate) fn table_of(rule: Rule) -> Option<&'static BlockTable> {
    match rule.family() {
        Family::TwoState(table) if !rule.fills_the_void() => Some(table),
        _ => None,
    }
}
