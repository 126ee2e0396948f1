//! Golly's rule files (`.rule`, and the older `.table` and `.tree`): finding and reading them.

mod built_in;
mod compiling;
mod file;
mod finding;
mod folders;
mod lines;
mod missing;
mod source;
mod table;
mod tree;
mod tree_builder;

pub(crate) use built_in::{BUILT_IN, built_in};
pub(crate) use file::{MOST_BYTES, declared_name, has_table, read};
pub(crate) use finding::{Finder, RuleSpec, definition, is_known_to_golly, open};
pub(crate) use folders::{add_folder, gollys_patterns, installed, rule_name};
pub(crate) use source::{PackedFile, is_rule_file};
