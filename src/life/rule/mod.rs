//! Rules. `family` says what a rule is, and `parse` and `print` go between that and the notations
//! that people write.

mod block;
mod family;
mod hensel;
mod parse;
mod print;

pub(crate) use block::{Block, BlockTable, Counts};
pub(crate) use family::Family;
pub use family::Rule;
pub(crate) use parse::{RuleSpec, split_suffix, without_history};
