//! Rule strings that Golly does not know: the community's names for rules, Catagolue's spelling of
//! Larger than Life, and LifeViewer's triangular rules. Each is translated into Golly's notation.
//!
//! Golly would treat any of these as the name of a rule file, so a file of that name takes
//! precedence.

use super::family::Rule;
use super::marks::HistoryStates;
use super::names::simplified;
use super::parse::without_suffix;
use crate::error::{Error, Result, quoted};

/// The rows of `aliases.tsv`, each a name and its rule string.
pub(crate) fn aliases() -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = include_str!("aliases.tsv").lines().filter(|line| !line.starts_with('#'));
    rows.filter_map(|row| row.split_once('\t'))
}

impl Rule {
    /// Parses an alias, perhaps with `History` or `Super` after it. Returns `None` if `text` is no
    /// alias.
    pub(crate) fn from_alias(text: &str) -> Option<Result<Self>> {
        let text = text.trim();
        if let Some(notation) = catagolue_notation(text).or_else(|| triangular_notation(text)) {
            return Some(Self::from_notation(&notation).map_err(|error| {
                Error::input(format!("{} stands for {notation}, and {error}", quoted(text)))
            }));
        }
        if let Some(rule) = named(text) {
            return Some(rule);
        }
        [HistoryStates::History, HistoryStates::Super].into_iter().find_map(|marks| {
            let rule = match without_suffix(text, &marks.to_string())? {
                "" => Ok(Self::default()),
                name => named(name)?,
            };
            Some(rule.and_then(|rule| rule.with_marks(marks).map_err(Error::input)))
        })
    }
}

/// Looks up a name: exactly, then ignoring case, then ignoring spaces and punctuation too. A loose
/// match is an error if it fits two different rules, such as `BoatLife` and `boatLife`.
fn named(name: &str) -> Option<Result<Rule>> {
    let simple_name = simplified(name);
    let comparisons: [&dyn Fn(&str) -> bool; 3] =
        [&|listed| listed == name, &|listed| listed.eq_ignore_ascii_case(name), &|listed| {
            simplified(listed) == simple_name
        }];
    for is_same in comparisons {
        let matches: Vec<_> = aliases().filter(|(listed, _)| is_same(listed)).collect();
        let Some(&(first, notation)) = matches.first() else { continue };
        return Some(match matches.iter().find(|(_, other)| *other != notation) {
            None => Rule::from_notation(notation),
            Some((second, _)) => Err(Error::input(format!(
                "{} could be '{first}' or '{second}', which are different rules: write one of those exactly",
                quoted(name)
            ))),
        });
    }
    None
}

/// Translates Catagolue's `r2b7t9s6t11`, which may start with a number of states such as `g4`.
fn catagolue_notation(text: &str) -> Option<String> {
    let text = text.to_ascii_lowercase();
    let letters: String = text.chars().filter(|symbol| !symbol.is_ascii_digit()).collect();
    let numbers: Vec<&str> = text.split(|symbol: char| !symbol.is_ascii_digit()).collect();
    let (states, limits) = match (letters.as_str(), &numbers[..]) {
        ("rbtst", ["", limits @ ..]) => ("0", limits),
        ("grbtst", ["", states, limits @ ..]) => (*states, limits),
        _ => return None,
    };
    let [range, birth, last_birth, survival, last_survival] = limits else { return None };
    if numbers[1..].contains(&"") {
        return None;
    }
    Some(format!("R{range},C{states},M1,S{survival}..{last_survival},B{birth}..{last_birth},NM"))
}

/// The suffixes of triangular rules, each with the equivalent Larger than Life range and
/// neighbourhood.
const TRIANGLES: [(&str, u32, &str); 3] = [
    // The twelve triangles that share an edge or a corner.
    ("L", 1, "NL"),
    // The three that share an edge.
    ("LE", 1, "N@58L"),
    // The nine that share only a corner.
    ("LV", 2, "N@06e5c0L"),
];

/// Translates a triangular rule such as `B456/S34L` or `34/456/3L`. The counts 10, 11 and 12 are
/// written `X`, `Y` and `Z`.
fn triangular_notation(text: &str) -> Option<String> {
    let (counts, range, neighbourhood) =
        TRIANGLES.into_iter().find_map(|(suffix, range, neighbourhood)| {
            Some((without_suffix(text, suffix)?.to_ascii_lowercase(), range, neighbourhood))
        })?;
    let mut parts: Vec<&str> = counts.split('/').collect();
    if let [whole] = parts[..] {
        let (birth, survival) = whole.split_at(whole.find('s')?);
        parts = vec![birth.starts_with('b').then_some(birth)?, survival];
    }
    let (first, second, states) = match parts[..] {
        [first, second] => (first, second, "2"),
        [first, second, states] => (first, second, states.trim_start_matches(['c', 'g'])),
        _ => return None,
    };
    let (birth, survival) = if first.starts_with('b') { (first, second) } else { (second, first) };
    let birth = triangular_counts(birth.strip_prefix('b').unwrap_or(birth))?;
    let survival = triangular_counts(survival.strip_prefix('s').unwrap_or(survival))?;
    Some(format!("R{range},C{states},S{survival},B{birth},{neighbourhood}"))
}

/// Turns digits such as `45x` into the list `4,5,10`.
fn triangular_counts(digits: &str) -> Option<String> {
    let count = |digit: char| "0123456789xyz".find(digit).map(|count| count.to_string());
    let counts: Vec<String> = digits.chars().map(count).collect::<Option<_>>()?;
    Some(counts.join(","))
}
