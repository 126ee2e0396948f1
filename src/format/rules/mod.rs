//! Golly's `.rule` files: finding them, and making a decision tree of their table.

mod built_in;
mod file;
mod finding;
mod folders;
mod grove;
mod lines;
mod table;
mod transition;
mod tree;

pub(crate) use built_in::{BUILT_IN, built_in};
pub(crate) use file::{MOST_BYTES, has_table, read};
pub(crate) use finding::{Finder, RuleSpec, definition, is_known_to_golly, open};
pub(crate) use folders::{add_folder, gollys_patterns, installed};
