//! From whatever names a rule to that rule.

use std::path::Path;
use std::str::FromStr;

use super::built_in::{BUILT_IN, built_in};
use super::source::{PackedFile, RuleFile, Source};
use super::{file, folders, missing};
use crate::error::{Error, Result};
use crate::life::rule::split_suffix;
use crate::life::{Rule, Universe};

/// A rule string as a whole: `B3/S23:T30,20`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RuleSpec {
    /// A suffix may stand alone.
    pub rule: Option<Rule>,
    pub universe: Option<Universe>,
}

/// Where rules are looked for, besides the places that always are.
#[derive(Clone, Copy, Default)]
pub(crate) struct Finder<'a> {
    /// The folder of the pattern in hand.
    pub beside: Option<&'a Path>,
    /// The rule files of the archive that it came from.
    pub packed: &'a [PackedFile],
}

impl<'a> Finder<'a> {
    pub fn beside(pattern: &'a Path) -> Self {
        Self { beside: pattern.parent(), packed: &[] }
    }

    pub fn spec(self, text: &str) -> Result<RuleSpec> {
        let (rule, suffix) = split_suffix(text);
        let rule = if rule.is_empty() && suffix.is_some() { None } else { Some(self.rule(rule)?) };
        Ok(RuleSpec { rule, universe: suffix.map(str::parse).transpose()? })
    }

    /// Looks in this order: the pattern's archive, Golly's notations and the best-known names, the
    /// user's folders, the built-in tables, Golly's folders, the current folder, and the aliases.
    pub fn rule(self, text: &str) -> Result<Rule> {
        let name = text.trim();
        let mut sources = vec![Source::Archive(self.packed)];
        if let Some(rule) = first_among(&sources, 0, name)? {
            return Ok(rule);
        }
        let slip = match Rule::from_notation(name) {
            Ok(rule) => return Ok(rule),
            Err(slip) => slip,
        };
        // Some headers name the file, where they should name the rule.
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
        // Reading a file that has no table gives the error that says so.
        for source in &sources {
            if let Some(found) = source.file(&format!("{name}.rule"))? {
                return found.read(&sources);
            }
        }
        Err(missing::not_found(name, slip, &sources))
    }
}

/// The rule `name` from the first of `sources` that has it, leaving out the first `searched`.
fn first_among(sources: &[Source<'_>], searched: usize, name: &str) -> Result<Option<Rule>> {
    for source in &sources[searched..] {
        if let Some(found) = source.definition(name)? {
            return found.read(sources).map(Some);
        }
    }
    Ok(None)
}

/// Reads a rule file, whatever its name.
pub(crate) fn open(path: &Path) -> Result<Rule> {
    let folders: Vec<_> = folders::own(path.parent()).into_iter().map(Source::folder).collect();
    RuleFile::open(path)?.read(&folders)
}

/// Text that parses to this very rule on any machine.
pub(crate) fn definition(rule: Rule) -> String {
    rule.as_table().map_or_else(|| rule.to_string(), |table| table.text.clone())
}

/// Whether a saved pattern can name the rule without carrying its table. Golly must have it, and a
/// lifewarp that has no Golly must not take the name for another rule.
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

impl FromStr for Rule {
    type Err = Error;

    /// A name is looked for as a `.rule`, `.table` or `.tree` file: in the folders that
    /// `LIFEWARP_RULES` lists, in an installed Golly's, and in the current folder.
    fn from_str(text: &str) -> Result<Self> {
        match text.lines().any(|line| line.trim_start().starts_with("@RULE")) {
            true => file::read(text, "the rule", 1),
            false => Finder::default().rule(text),
        }
    }
}
