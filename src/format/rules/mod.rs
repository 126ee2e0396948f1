//! Finding and reading Golly's rule files: `.rule`, and the older `.table` and `.tree`.
//!
//! A [`Finder`] resolves a name by searching each `Source`, which is a folder or a zip archive.
//! `file` splits the text that it finds into sections, and `table` or `tree` parses the one that
//! defines the rule. Both produce a decision tree through `TreeBuilder`, except that a table whose
//! tree would be too large stays a list of transitions. `von_neumann` builds the trees of
//! the three rules that Golly has in code.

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
mod von_neumann;

pub(crate) use built_in::{BUILT_IN, built_in};
pub(crate) use file::{MAX_FILE_BYTES, declared_name, has_table, read};
pub(crate) use finding::{Finder, RuleSpec, definition, is_known_to_golly};
pub(crate) use folders::{add_folder, gollys_patterns, installed};
pub(crate) use source::{RuleFile, is_rule_file};
