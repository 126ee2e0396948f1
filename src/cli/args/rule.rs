//! The arguments that name a rule.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::format::ReadOptions;
use crate::format::rules::{self, Finder, RuleSpec};

#[derive(clap::Args, Clone, Default, PartialEq)]
pub(in crate::cli) struct RuleArgs {
    /// A rule or its name (see `lifewarp rules`), perhaps with a grid: B36/S23, WireWorld, B3/S23:T30,20 [default: the pattern's, or B3/S23]
    #[arg(long)]
    rule: Option<String>,
    #[command(flatten)]
    folders: RuleFolderArgs,
}

#[derive(clap::Args, Clone, Default, PartialEq)]
pub(in crate::cli) struct RuleFolderArgs {
    /// Look for .rule files here, before the pattern's folder, LIFEWARP_RULES and Golly's
    #[arg(long, value_name = "DIR")]
    rules: Vec<PathBuf>,
}

impl RuleFolderArgs {
    pub fn add(&self) -> Result<()> {
        for folder in &self.rules {
            std::fs::read_dir(folder).map_err(Error::reading(folder))?;
            rules::add_folder(folder);
        }
        Ok(())
    }
}

impl RuleArgs {
    /// What was given, for this `pattern` if there is one.
    pub fn spec(&self, pattern: Option<&Path>) -> Result<RuleSpec> {
        self.folders.add()?;
        let finder =
            pattern.filter(|path| path.is_file()).map_or_else(Finder::default, Finder::beside);
        let Some(text) = &self.rule else { return Ok(RuleSpec::default()) };
        // A path may hold a colon of its own.
        let file = match text.rsplit_once(':').filter(|(path, _)| path.ends_with(".rule")) {
            Some((path, grid)) => Some((path, Some(grid.parse()?))),
            None => text.ends_with(".rule").then_some((text.as_str(), None)),
        };
        match file {
            Some((path, universe)) => {
                Ok(RuleSpec { rule: Some(rules::open(path.as_ref())?), universe })
            }
            None => finder.spec(text),
        }
    }
}

pub(in crate::cli) fn overridden_by(spec: RuleSpec) -> ReadOptions {
    ReadOptions {
        given_rule: spec.rule,
        is_grid_given: spec.universe.is_some(),
        max_memory: None,
        keeps_trees: true,
    }
}
