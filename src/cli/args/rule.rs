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
            Some(text) => finder.argument(text),
            None => Ok(RuleSpec::default()),
        }
    }
}

/// Options for reading a pattern whose own rule and grid give way to those in `spec`.
pub(in crate::cli) fn overridden_by(spec: RuleSpec) -> ReadOptions {
    let is_grid_given = spec.universe.is_some();
    ReadOptions { given_rule: spec.rule, is_grid_given, ..ReadOptions::for_a_start(None) }
}
