//! Rules. `family` says what a rule is, and `parse` and `print` go between that and the notations
//! that people write. Rules that live in files are found and read by `format/rules/`.

mod aliases;
mod b0;
mod block;
mod family;
mod hensel;
mod larger;
mod law;
mod marks;
mod names;
mod parse;
mod print;
mod table;
mod transitions;
mod vicinity;

pub(crate) use aliases::aliases;
pub use b0::B0Mode;
pub(crate) use block::{Block, BlockTable, CENTRE, Counts};
pub(crate) use family::Family;
pub use family::Rule;
pub(crate) use larger::Larger;
pub(crate) use law::Law;
pub(crate) use marks::Marks;
pub(crate) use names::{NAMED, simplified};
pub(crate) use parse::split_suffix;
pub(crate) use table::{DecisionTree, RuleTable, TableLookup};
pub(crate) use transitions::{BoundVariable, StateSet, TableSymmetry, Transition, TransitionList};
pub(crate) use vicinity::WeightedBox;
