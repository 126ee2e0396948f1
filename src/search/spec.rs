//! Which soups are searched, and under what rule.

use serde::{Deserialize, Serialize};

use super::gpu::MAX_ROOT_LENGTH;
use crate::error::{Error, Result, printable, quoted};
use crate::life::Rule;
use crate::life::rule::BlockTable;
use crate::objects::{SoupGenerator, Symmetry, table_of};

/// A search's identity as text, which checkpoints store and the leader sends to the other ranks.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SearchSpec {
    pub root: String,
    pub symmetry: String,
    pub rule: String,
}

/// A [`SearchSpec`] that has been parsed and checked.
pub(super) struct SearchConfig {
    pub generator: SoupGenerator,
    pub symmetry: Symmetry,
    pub rule: Rule,
    /// The rule's next state for each 3×3 block.
    pub table: &'static BlockTable,
}

impl SearchConfig {
    pub fn new(root: &str, symmetry: Symmetry, rule: Rule) -> Result<Self> {
        if root.len() > MAX_ROOT_LENGTH || printable(root) != root {
            return Err(Error::input(format!(
                "{} cannot be a root: that is at most {MAX_ROOT_LENGTH} bytes, with no tab, line end or other control character",
                quoted(root)
            )));
        }
        let table = table_of(rule).ok_or_else(|| {
            Error::input(format!(
                "a search needs a rule of two states and range 1, without B0, and {rule} is none"
            ))
        })?;
        Ok(Self { generator: SoupGenerator::new(root, symmetry), symmetry, rule, table })
    }

    pub fn from_spec(spec: &SearchSpec) -> Result<Self> {
        Self::new(&spec.root, spec.symmetry.parse()?, spec.rule.parse()?)
    }

    pub fn spec(&self) -> SearchSpec {
        SearchSpec {
            root: self.generator.root.clone(),
            symmetry: self.symmetry.to_string(),
            rule: self.rule.to_string(),
        }
    }
}
