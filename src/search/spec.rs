//! Which soups are searched, and under what rule.

use serde::{Deserialize, Serialize};

use super::gpu::LONGEST_ROOT;
use crate::error::{Error, Result, printable, quoted};
use crate::life::Rule;
use crate::life::rule::BlockTable;
use crate::objects::{Seeds, Symmetry, table_of};

/// It is text, as a checkpoint holds it and the ranks of a cluster are told it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Brief {
    pub root: String,
    pub symmetry: String,
    pub rule: String,
}

/// The same, checked and ready for use.
pub(super) struct Ground {
    pub seeds: Seeds,
    pub symmetry: Symmetry,
    pub rule: Rule,
    pub table: &'static BlockTable,
}

impl Ground {
    pub fn new(root: &str, symmetry: Symmetry, rule: Rule) -> Result<Self> {
        if root.len() > LONGEST_ROOT || printable(root) != root {
            return Err(Error::input(format!(
                "{} cannot be a root: that is at most {LONGEST_ROOT} bytes, with no tab, line end or other control character",
                quoted(root)
            )));
        }
        let table = table_of(rule).ok_or_else(|| {
            Error::input(format!(
                "a search needs a rule of two states and range 1, without B0, and {rule} is none"
            ))
        })?;
        Ok(Self { seeds: Seeds::new(root, symmetry), symmetry, rule, table })
    }

    pub fn of(brief: &Brief) -> Result<Self> {
        Self::new(&brief.root, brief.symmetry.parse()?, brief.rule.parse()?)
    }

    pub fn brief(&self) -> Brief {
        Brief {
            root: self.seeds.root.clone(),
            symmetry: self.symmetry.to_string(),
            rule: self.rule.to_string(),
        }
    }
}
