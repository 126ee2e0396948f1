//! From whatever names a rule to that rule.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::built_in::{BUILT_IN, built_in};
use super::file::{self, MOST_BYTES};
use super::folders;
use crate::error::{Error, Result, printable, quoted};
use crate::format::scanner::whole_text;
use crate::life::rule::{NAMED, simplified, split_suffix};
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
    /// The `.rule` files of the archive that it came from: each one's name and text.
    pub packed: &'a [(String, String)],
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

    pub fn rule(self, text: &str) -> Result<Rule> {
        let name = text.trim();
        let packed = |name: &str| {
            self.packed
                .iter()
                .find(|(own, _)| own.eq_ignore_ascii_case(name))
                .map(|(_, text)| text.clone())
        };
        if let Some(text) = packed(name).filter(|text| file::has_table(text)) {
            return with_shared(text, &format!("{name}.rule"), name, packed);
        }
        let slip = match Rule::from_notation(name) {
            Ok(rule) => return Ok(rule),
            Err(slip) => slip,
        };
        let is_path = name.contains(['/', '\\']);
        let mut searched = if file::is_name(name) { folders::own(self.beside) } else { Vec::new() };
        if let Some(rule) = in_folders(&searched, name)? {
            return Ok(rule);
        } else if let Some(rule) = built_in(name).filter(|_| !is_path) {
            return rule;
        } else if file::is_name(name) {
            searched.extend(folders::gollys());
        }
        if let Some(rule) = in_folders(&searched, name)? {
            return Ok(rule);
        }
        Err(refusal(name).unwrap_or_else(|| {
            if Rule::resembles_notation(name) { slip } else { not_found(name, &searched) }
        }))
    }
}

/// The file of this name. Its case matters only where two differ in nothing else.
fn path_in(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    let in_folder = |folder: &PathBuf| {
        let alike = folders::rules_in(folder).filter(|(own, _)| own.eq_ignore_ascii_case(name));
        alike.min_by_key(|(own, _)| own != name).map(|(_, path)| path)
    };
    folders.iter().find_map(in_folder)
}

fn text_of(path: &Path) -> Result<String> {
    File::open(path)
        .and_then(|file| whole_text(&mut &file, MOST_BYTES))
        .map_err(Error::reading(path))
}

fn in_folders(folders: &[PathBuf], name: &str) -> Result<Option<Rule>> {
    path_in(folders, name).map(|path| open_among(&path, folders)).transpose()
}

/// Reads a `.rule` file.
pub(crate) fn open(path: &Path) -> Result<Rule> {
    open_among(path, &folders::own(path.parent()))
}

fn open_among(path: &Path, folders: &[PathBuf]) -> Result<Rule> {
    let shared = |name: &str| text_of(&path_in(folders, name)?).ok();
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    with_shared(text_of(path)?, &printable(&path.to_string_lossy()), &name, shared)
}

/// `Foo-x` takes the colours and names that it lacks from `Foo-shared`.
fn with_shared(
    text: String,
    file: &str,
    name: &str,
    text_of: impl Fn(&str) -> Option<String>,
) -> Result<Rule> {
    let shared = name.rsplit_once('-').and_then(|(family, _)| text_of(&format!("{family}-shared")));
    file::read(&(text + &file::inherited(&shared.unwrap_or_default())), file, 1)
}

/// For the rules of Golly's that are code and not tables.
fn refusal(name: &str) -> Option<Error> {
    let what = if ["JvN29", "JvN-29", "Nobili32", "Hutton32"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(name))
    {
        "one of Golly's three built-in von Neumann rules"
    } else if name.to_ascii_lowercase().ends_with("investigator") {
        "of the Investigator family"
    } else {
        return None;
    };
    Some(Error::input(format!(
        "{} is {what}, which is not supported: run it in Golly, or give its table as a .rule file",
        quoted(name)
    )))
}

fn not_found(name: &str, searched: &[PathBuf]) -> Error {
    let installed =
        searched.iter().flat_map(|folder| folders::rules_in(folder)).map(|(name, _)| name);
    let known = NAMED.iter().map(|&(name, _)| name).chain(BUILT_IN.map(|known| known.name));
    let is_close = |known: &String| {
        strsim::damerau_levenshtein(&simplified(known), &simplified(name)) <= 1 + known.len() / 8
    };
    let close = known.map(String::from).chain(installed).find(is_close);
    let hint = close.map_or(String::new(), |name| format!(" (did you mean {}?)", printable(&name)));
    let places: Vec<String> =
        searched.iter().map(|folder| printable(&folder.to_string_lossy())).collect();
    Error::input(match searched {
        [] => {
            format!("{} is no rule that lifewarp knows{hint}: write one like B3/S23", quoted(name))
        }
        _ => format!(
            "{} is no rule that lifewarp knows{hint}, and there is no {name}.rule in {}: write one like B3/S23, or {}",
            quoted(name),
            places.join(", "),
            crate::remedy::Remedy::NameRuleFolder
        ),
    })
}

/// Text that parses to this very rule on any machine.
pub(crate) fn definition(rule: Rule) -> String {
    rule.as_table().map_or_else(|| rule.to_string(), |table| table.text.clone())
}

/// Whether its name alone will do in a file for Golly.
pub(crate) fn is_known_to_golly(rule: Rule) -> bool {
    rule.as_table().is_none_or(|table| {
        BUILT_IN.iter().any(|known| known.text.lines().eq(table.text.lines()))
            || in_folders(&folders::gollys(), &table.name).is_ok_and(|found| found == Some(rule))
    })
}

impl FromStr for Rule {
    type Err = Error;

    /// A name that is not built in is looked for as a `.rule` file, in the folders that
    /// `LIFEWARP_RULES` lists and in an installed Golly's.
    fn from_str(text: &str) -> Result<Self> {
        match text.lines().any(|line| line.trim_start().starts_with("@RULE")) {
            true => file::read(text, "the rule", 1),
            false => Finder::default().rule(text),
        }
    }
}
