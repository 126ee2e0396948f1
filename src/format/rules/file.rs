//! Parsing a whole `.rule` file: its name, its first table or tree, its colours and its state
//! names.

use super::lines::{RuleLine, Section};
use super::table::{self, Table};
use super::{tree, von_neumann};
use crate::error::{Result, printable};
use crate::life::Rule;
use crate::life::rule::{RuleTable, TableLookup};
use crate::platform::os;

/// The limit on a `.rule` file's size. Its text must fit in a checkpoint's header.
pub(crate) const MAX_FILE_BYTES: u64 = 4 << 20;

/// Whether `name` is a valid rule name. A valid name cannot act as a path, or break the header line
/// of a pattern file.
pub(super) fn is_name(name: &str) -> bool {
    (1..=200).contains(&name.len()) && !name.starts_with('.') && name.chars().all(is_name_symbol)
}

pub(super) fn is_name_symbol(symbol: char) -> bool {
    symbol.is_alphanumeric() || "-_+.()&'".contains(symbol)
}

/// Parses the text of a `.rule` file. For error messages, `text` starts at line `first_line` of
/// `file`. That is 0 or less if the caller put extra lines before the file's own text.
pub(crate) fn read(text: &str, file: &str, first_line: i64) -> Result<Rule> {
    os::leave_out_of_small_wasm!();
    let start = RuleLine { file, number: first_line, text: "" };
    let given_bytes = text.len();
    let text: String = text.lines().map(|line| printable(line) + "\n").collect();
    // Replacing unprintable characters may lengthen the text. A checkpoint stores the new text,
    // and reads it with this same function, so both lengths must be within the limit.
    if text.len().max(given_bytes) as u64 > MAX_FILE_BYTES {
        return Err(start.error(format!("a rule may be at most {} MiB long", MAX_FILE_BYTES >> 20)));
    }
    let sections = Section::all(&text, file, first_line);
    let find = |tags: &[&str]| sections.iter().find(|section| tags.contains(&section.tag()));
    let first = sections.first().filter(|first| first.tag() == "@RULE");
    let heading =
        first.ok_or_else(|| start.error("a rule begins with @RULE and its name"))?.heading;
    let name = heading.text.split_whitespace().nth(1).unwrap_or_default();
    if !is_name(name) {
        return Err(heading.unexpected(name, "a name of letters, digits, '-' and '_'"));
    }
    let Table { lookup, is_hexagonal, is_isotropic } = match find(&["@TABLE", "@TREE"]) {
        Some(section) if section.tag() == "@TABLE" => table::read(section)?,
        Some(section) => {
            let lookup = TableLookup::Tree(tree::read(section)?);
            Table { lookup, is_hexagonal: false, is_isotropic: false }
        }
        // Von Neumann's rules are built from code, so their text has only colours and names.
        None => {
            let tree = von_neumann::tree(name).ok_or_else(|| {
                heading.error(format!("the rule {name} has neither a @TABLE nor a @TREE"))
            })?;
            Table { lookup: TableLookup::Tree(tree), is_hexagonal: false, is_isotropic: false }
        }
    };
    let states = usize::from(lookup.states());
    let has_hexagons = |icons: &Section<'_>| icons.content().any(|line| line.text == "hexagons");
    Ok(Rule::of_table(RuleTable {
        name: name.into(),
        is_hexagonal: is_hexagonal || find(&["@ICONS"]).is_some_and(has_hexagons),
        is_isotropic,
        colours: find(&["@COLORS"]).map_or_else(Vec::new, |section| colours(section, states)),
        state_names: find(&["@NAMES"])
            .map_or_else(Vec::new, |section| state_names(section, states)),
        lookup,
        text: text.clone(),
    }))
}

/// The name after `@RULE`, if `text` starts with that.
pub(crate) fn declared_name(text: &str) -> Option<&str> {
    let heading = text.lines().find(|line| !line.trim().is_empty())?;
    heading.trim_start().strip_prefix("@RULE")?.split_whitespace().next()
}

/// Whether `text` has a `@TABLE` or a `@TREE`. Some files only give colours to a rule such as
/// B3/S23.
pub(crate) fn has_table(text: &str) -> bool {
    Section::all(text, "", 1).iter().any(|section| ["@TABLE", "@TREE"].contains(&section.tag()))
}

/// The `@COLORS` and `@NAMES` sections of a file such as `Foo-shared.rule`, which every rule named
/// `Foo-…` inherits. [`read`] uses only the first section of each kind, so appending these to a
/// rule's text supplies just the ones that it lacks.
pub(super) fn inherited(shared: &str) -> String {
    let sections = Section::all(shared, "", 1);
    let appearance =
        sections.iter().filter(|section| ["@COLORS", "@NAMES"].contains(&section.tag()));
    appearance
        .flat_map(|section| [&section.heading].into_iter().chain(&section.lines))
        .flat_map(|line| ["\n", line.text])
        .collect()
}

/// Reads `@COLORS`. A line is a state and its RGB colour, or two RGB colours for a gradient over
/// the live states. As in Golly, a malformed line is ignored, since it cannot affect any cell.
fn colours(section: &Section<'_>, states: usize) -> Vec<Option<[u8; 3]>> {
    let mut colours = vec![None; states];
    for line in section.content() {
        let words = line.text.split([' ', ',']).filter(|word| !word.is_empty());
        let numbers: Vec<u8> = words.map_while(|word| word.parse::<u8>().ok()).collect();
        match numbers[..] {
            [_, _, _, _, _, _, ..] => {
                for (step, colour) in colours[1..].iter_mut().enumerate() {
                    let share = step as f32 / (states - 2).max(1) as f32;
                    let between = |channel: usize| {
                        f32::from(numbers[channel]) * (1.0 - share)
                            + f32::from(numbers[3 + channel]) * share
                    };
                    *colour = Some([0, 1, 2].map(|channel| between(channel).round() as u8));
                }
            }
            [state, red, green, blue, ..] if usize::from(state) < states => {
                colours[usize::from(state)] = Some([red, green, blue])
            }
            _ => {}
        }
    }
    colours
}

fn state_names(section: &Section<'_>, states: usize) -> Vec<Option<String>> {
    let mut names = vec![None; states];
    for (state, name) in section.content().filter_map(|line| line.text.split_once(' ')) {
        if let Some(slot) = state.parse().ok().and_then(|state: usize| names.get_mut(state)) {
            *slot = Some(name.trim().chars().take(60).collect());
        }
    }
    names
}
