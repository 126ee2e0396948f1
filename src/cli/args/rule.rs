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
    /// Adds the folders to the process's search path for rule files. The result also looks beside
    /// `pattern`, if that is a file.
    pub fn finder<'a>(&self, pattern: Option<&'a Path>) -> Result<Finder<'a>> {
        for folder in &self.rules {
            std::fs::read_dir(folder).map_err(Error::reading(folder))?;
            rules::add_folder(folder);
        }
        Ok(pattern.filter(|path| path.is_file()).map_or_else(Finder::default, Finder::beside))
    }
}

impl RuleArgs {
    /// The rule and grid that `--rule` names. Rule files are also looked for beside `pattern`.
    pub fn spec(&self, pattern: Option<&Path>) -> Result<RuleSpec> {
        let finder = self.folders.finder(pattern)?;
        match &self.rule {
            Some(text) => parse_rule(text, finder),
            None => Ok(RuleSpec::default()),
        }
    }
}

/// Parses a rule on the command line: a rule string, a name or a rule file's path, each with an
/// optional grid after a colon.
pub(in crate::cli) fn parse_rule(text: &str, finder: Finder<'_>) -> Result<RuleSpec> {
    let is_rule_file = |path: &str| rules::rule_name(path).is_some();
    // Split at the last colon, since the path may contain one too.
    let (path, universe) = match text.rsplit_once(':').filter(|(path, _)| is_rule_file(path)) {
        Some((path, grid)) => (path, Some(grid.parse()?)),
        None if is_rule_file(text) => (text, None),
        None => return finder.spec(text).or_else(|error| as_other_path(text, error)),
    };
    Ok(RuleSpec { rule: Some(rules::open(path.as_ref())?), universe })
}

/// Tries `text` as the path of a rule file whose extension was left off. Returns `error`, from
/// parsing `text` as a rule, if there is no such file.
fn as_other_path(text: &str, error: Error) -> Result<RuleSpec> {
    let paths =
        ["", ".rule", ".table", ".tree"].map(|ending| PathBuf::from(format!("{text}{ending}")));
    match paths.iter().find(|path| path.is_file()) {
        Some(path) => Ok(RuleSpec { rule: Some(rules::open(path)?), universe: None }),
        None => Err(error),
    }
}

/// Options for reading a pattern whose own rule and grid give way to those in `spec`.
pub(in crate::cli) fn overridden_by(spec: RuleSpec) -> ReadOptions {
    let is_grid_given = spec.universe.is_some();
    ReadOptions { given_rule: spec.rule, is_grid_given, ..ReadOptions::for_a_start(None) }
}
