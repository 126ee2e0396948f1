//! Resolving a rule string or a name to a rule, searching for a rule file if necessary.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::built_in::{BUILT_IN, built_in};
use super::source::{RuleFile, Source};
use super::{file, folders, missing};
use crate::error::{Error, Result};
use crate::life::rule::split_suffix;
use crate::life::{Rule, Universe};
use crate::platform::os;

/// A rule with its grid suffix, such as `B3/S23:T30,20`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RuleSpec {
    /// `None` if only the suffix was given.
    pub rule: Option<Rule>,
    pub universe: Option<Universe>,
}

/// Looks up rules. Its fields are the places to search in addition to the standard ones.
#[derive(Clone, Copy, Default)]
pub(crate) struct Finder<'a> {
    /// The folder of the pattern that is being read.
    pub beside: Option<&'a Path>,
    /// The rule files of the zip archive that the pattern came from.
    pub packed: &'a [RuleFile],
}

impl<'a> Finder<'a> {
    pub fn beside(pattern: &'a Path) -> Self {
        Self { beside: pattern.parent(), packed: &[] }
    }

    /// Parses a rule, a grid suffix, or both.
    pub fn spec(self, text: &str) -> Result<RuleSpec> {
        let (rule, suffix) = split_suffix(text);
        let rule = if rule.is_empty() && suffix.is_some() { None } else { Some(self.rule(rule)?) };
        Ok(RuleSpec { rule, universe: suffix.map(str::parse).transpose()? })
    }

    /// Parses a rule that the user gave, which unlike one in a pattern's header may be a file
    /// anywhere. See [`Rule::parse_with_grid`] for what it accepts.
    pub fn argument(self, text: &str) -> Result<RuleSpec> {
        if is_text_of_a_file(text) {
            return Ok(RuleSpec { rule: Some(text.parse()?), universe: None });
        }
        let is_rule_file = |path: &str| folders::rule_name(path).is_some();
        // Split at the last colon, since the path may contain one too.
        let (path, universe) = match text.rsplit_once(':').filter(|(path, _)| is_rule_file(path)) {
            Some((path, grid)) => (path, Some(grid.parse()?)),
            None if is_rule_file(text) => (text, None),
            None => return self.spec(text).or_else(|error| as_other_path(text, error)),
        };
        Ok(RuleSpec { rule: Some(open(path.as_ref())?), universe })
    }

    /// Finds a rule. It tries, in order: the pattern's archive, rule strings and well-known names,
    /// the user's folders, the built-in tables, Golly's folders, the current folder, and the
    /// aliases.
    pub fn rule(self, text: &str) -> Result<Rule> {
        os::leave_out_of_small_wasm!(Rule::from_notation(text));
        let name = text.trim();
        let mut sources = vec![Source::Archive(self.packed)];
        if let Some(rule) = first_among(&sources, 0, name)? {
            return Ok(rule);
        }
        let notation_error = match Rule::from_notation(name) {
            Ok(rule) => return Ok(rule),
            Err(notation_error) => notation_error,
        };
        // Some headers give the file's name, with its extension, instead of the rule's.
        let name = folders::rule_name(name).unwrap_or(name);
        sources.extend(folders::own(self.beside).into_iter().map(Source::folder));
        if let Some(rule) = first_among(&sources, 0, name)? {
            return Ok(rule);
        } else if let Some(rule) = built_in(name) {
            return rule;
        }
        let searched = sources.len();
        sources.extend(folders::gollys().into_iter().map(Source::folder));
        sources.push(Source::folder(".".into()));
        if let Some(rule) = first_among(&sources, searched, name)? {
            return Ok(rule);
        } else if let Some(error) = missing::misnamed(name, &sources) {
            return Err(error);
        } else if let Some(rule) = Rule::from_alias(name) {
            return rule;
        }
        // A file of this name may exist but have no table. Reading it gives an error that says so.
        for source in &sources {
            if let Some(found) = source.file(&format!("{name}.rule"))? {
                return found.read(&sources);
            }
        }
        Err(missing::not_found(name, notation_error, &sources))
    }
}

/// Reads the rule `name` from the first of `sources` that defines it, skipping the first
/// `searched`.
fn first_among(sources: &[Source<'_>], searched: usize, name: &str) -> Result<Option<Rule>> {
    for source in &sources[searched..] {
        if let Some(found) = source.definition(name)? {
            return found.read(sources).map(Some);
        }
    }
    Ok(None)
}

/// Tries `text` as the path of a rule file whose extension was left off. Returns `error`, from
/// parsing `text` as a rule, if there is no such file.
fn as_other_path(text: &str, error: Error) -> Result<RuleSpec> {
    let paths =
        ["", ".rule", ".table", ".tree"].map(|ending| PathBuf::from(format!("{text}{ending}")));
    match paths.iter().find(|path| os::is_file(path)) {
        Some(path) => Ok(RuleSpec { rule: Some(open(path)?), universe: None }),
        None => Err(error),
    }
}

fn is_text_of_a_file(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with("@RULE"))
}

/// Reads a rule file, whatever its name.
fn open(path: &Path) -> Result<Rule> {
    let folders: Vec<_> = folders::own(path.parent()).into_iter().map(Source::folder).collect();
    RuleFile::open(path)?.read(&folders)
}

/// Text that parses to this rule on any machine: its rule string, or its whole rule file.
pub(crate) fn definition(rule: Rule) -> String {
    rule.as_table().map_or_else(|| rule.to_string(), |table| table.text.clone())
}

/// Whether a saved pattern can name the rule without embedding its table. Golly must have the same
/// rule, and on a machine without Golly, lifewarp must not take the name for a different one.
pub(crate) fn is_known_to_golly(rule: Rule) -> bool {
    let Some(table) = rule.as_table() else { return true };
    let name = &table.name;
    if BUILT_IN.iter().any(|known| known.text.lines().eq(table.text.lines())) {
        return true;
    } else if Rule::from_notation(name).is_ok()
        || Rule::from_alias(name).is_some()
        || built_in(name).is_some()
    {
        return false;
    }
    let gollys: Vec<_> = folders::gollys().into_iter().map(Source::folder).collect();
    first_among(&gollys, 0, name).is_ok_and(|found| found == Some(rule))
}

impl Rule {
    /// Parses a rule string, a name or a rule file's path, each with an optional grid after a colon,
    /// as in `B3/S23:T30,20`. The rule is `None` if only the grid is given. `text` may also be the
    /// whole text of a `.rule` file.
    pub fn parse_with_grid(text: &str) -> Result<(Option<Self>, Option<Universe>)> {
        Finder::default().argument(text).map(|spec| (spec.rule, spec.universe))
    }
}

impl FromStr for Rule {
    type Err = Error;

    /// A name is looked for as a `.rule`, `.table` or `.tree` file: in the folders that
    /// `LIFEWARP_RULES` lists, in an installed Golly's, and in the current folder.
    fn from_str(text: &str) -> Result<Self> {
        match is_text_of_a_file(text) {
            true => file::read(text, "the rule", 1),
            false => Finder::default().rule(text),
        }
    }
}
