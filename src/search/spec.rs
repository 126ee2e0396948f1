//! Which starts are searched, under what rule, and for what.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::constellation::Constellation;
use super::gpu::MAX_ROOT_LENGTH;
use super::source::{Collisions, SourceSpec, Starts};
use super::wanted::Wanted;
use crate::error::{Error, Result, printable, quoted};
use crate::format::list::from_one_line_rle;
use crate::life::Rule;
use crate::life::rule::BlockTable;
use crate::objects::{SoupGenerator, Symmetry, table_of};

/// A search's identity, which checkpoints store and the leader sends to the other ranks.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SearchSpec {
    /// Empty unless the starts are soups.
    pub root: String,
    pub symmetry: String,
    pub rule: String,
    /// `None` for soups.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceSpec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_population: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub find: Option<Wanted>,
}

impl SearchSpec {
    /// A word for the source, such as `soups` or `cells-7`.
    pub fn label(&self) -> String {
        self.source.as_ref().map_or("soups".into(), SourceSpec::label)
    }

    /// Whether the starts are the user's own patterns, which may be larger or stranger than soups.
    pub fn is_list(&self) -> bool {
        matches!(self.source, Some(SourceSpec::List { .. }))
    }

    /// What a message calls one start.
    pub fn noun(&self) -> &'static str {
        match self.source {
            None => "soup",
            Some(SourceSpec::Gliders { .. }) => "collision",
            Some(_) => "pattern",
        }
    }
}

/// A [`SearchSpec`] that has been parsed and checked.
pub(super) struct SearchConfig {
    pub spec: SearchSpec,
    pub starts: Starts,
    pub symmetry: Symmetry,
    pub rule: Rule,
    /// The rule's next state for each 3×3 block.
    pub table: &'static BlockTable,
    /// The constellations of `spec.find`, parsed.
    pub constellations: Vec<Constellation>,
}

impl SearchConfig {
    /// `rule` is the one that `spec` names. No start will be needed whose number is `end` or more.
    pub fn new(spec: SearchSpec, rule: Rule, end: u64) -> Result<Self> {
        let root = &spec.root;
        if root.len() > MAX_ROOT_LENGTH || printable(root) != *root {
            return Err(Error::input(format!(
                "{} cannot be a root: that is at most {MAX_ROOT_LENGTH} bytes, with no tab, line end or other control character",
                quoted(root)
            )));
        }
        let (table, symmetry) = (searchable_table(rule)?, spec.symmetry.parse()?);
        let starts = match &spec.source {
            None => Starts::Soups(SoupGenerator::new(root, symmetry).into()),
            Some(SourceSpec::List { .. } | SourceSpec::Cells(_)) => Starts::Listed(Arc::default()),
            Some(SourceSpec::Gliders { count, target }) => {
                let target = target.as_deref().map(from_one_line_rle).transpose()?;
                let collisions = Collisions::new(*count, target.as_ref(), (rule, table), end)?;
                Starts::Collisions(collisions.into())
            }
        };
        let mut constellations = Vec::new();
        for rle in spec.find.iter().flat_map(|wanted| &wanted.constellations) {
            constellations.extend(Constellation::new(&from_one_line_rle(rle)?, table));
        }
        Ok(Self { spec, starts, symmetry, rule, table, constellations })
    }

    /// Whether the search is to find this object, alone or as part of a constellation.
    pub fn wants(&self, code: &str) -> bool {
        self.spec.find.as_ref().is_some_and(|wanted| wanted.codes.contains(code))
            || self.constellations.iter().any(|it| it.objects.contains_key(code))
    }
}

/// The rule as a table of 3×3 blocks, or an error if it cannot be searched.
pub(super) fn searchable_table(rule: Rule) -> Result<&'static BlockTable> {
    if let Some(randomness) = rule.randomness() {
        return Err(Error::input(format!(
            "a search runs each start until it repeats, so it cannot have {}",
            randomness.describe()
        )));
    }
    table_of(rule).ok_or_else(|| {
        Error::input(format!(
            "a search needs a rule of two states and range 1, without B0, and {rule} is none"
        ))
    })
}
