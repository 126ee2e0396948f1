//! The arguments that name a rule.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::format::ReadOptions;
use crate::format::rules::{self, Finder, RuleSpec};
use crate::life::rule::B0Mode;

#[derive(clap::Args, Clone, Default, PartialEq)]
pub(in crate::cli) struct RuleArgs {
    /// A rule or its name (see `lifewarp rules`), perhaps with a grid: B36/S23, WireWorld, B3/S23:T30,20 [default: the pattern's, or B3/S23]
    #[arg(long)]
    rule: Option<String>,
    /// How B0 runs on a finite grid: literal, or relative to the background as in Golly [default: relative if the pattern's file names a B0 rule]
    #[arg(long, value_name = "MODE")]
    pub b0: Option<B0Mode>,
    #[command(flatten)]
    folders: RuleFolderArgs,
}

#[derive(clap::Args, Clone, Default, PartialEq)]
pub(in crate::cli) struct RuleFolderArgs {
    /// Look for rule files here, before the pattern's folder, LIFEWARP_RULES and Golly's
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
        self.rule.as_ref().map_or(Ok(RuleSpec::default()), |text| typed_rule(text, finder))
    }
}

/// A rule string on the command line, where the path of a rule file will do for a name.
pub(in crate::cli) fn typed_rule(text: &str, finder: Finder<'_>) -> Result<RuleSpec> {
    let is_rule_file = |path: &str| rules::rule_name(path).is_some();
    // A path may hold a colon of its own.
    let (path, universe) = match text.rsplit_once(':').filter(|(path, _)| is_rule_file(path)) {
        Some((path, grid)) => (path, Some(grid.parse()?)),
        None if is_rule_file(text) => (text, None),
        None => return finder.spec(text).or_else(|error| as_other_path(text, error)),
    };
    Ok(RuleSpec { rule: Some(rules::open(path.as_ref())?), universe })
}

/// `text` is no rule, as `error` says, but may be a path that lacks a rule file's extension.
fn as_other_path(text: &str, error: Error) -> Result<RuleSpec> {
    let paths =
        ["", ".rule", ".table", ".tree"].map(|ending| PathBuf::from(format!("{text}{ending}")));
    match paths.iter().find(|path| path.is_file()) {
        Some(path) => Ok(RuleSpec { rule: Some(rules::open(path)?), universe: None }),
        None => Err(error),
    }
}

pub(in crate::cli) fn overridden_by(spec: RuleSpec) -> ReadOptions {
    ReadOptions {
        given_rule: spec.rule,
        is_grid_given: spec.universe.is_some(),
        max_memory: None,
        keeps_trees: true,
        ink: None,
    }
}
