//! Parsing a `@TABLE` section.
//!
//! A table declares its states, neighbourhood and symmetry, then defines variables such as `var
//! a={0,1}`, and lists transitions. A transition gives the cell, its neighbours and the result, and
//! the first one that matches applies.

use std::collections::BTreeMap;

use super::compiling::compile;
use super::lines::{RuleLine, Section};
use crate::error::Result;
use crate::life::Point;
use crate::life::rule::{
    BoundVariable, StateSet, TableLookup, TableSymmetry, Transition, TransitionList,
};

struct TableNeighbourhood {
    name: &'static str,
    /// The neighbours in the order in which a transition lists them, which is clockwise.
    offsets: &'static [[i64; 2]],
    /// The symmetries that it allows, besides `none` and `permute`.
    symmetries: &'static [&'static str],
}

const NEIGHBOURHOODS: [TableNeighbourhood; 4] = [
    TableNeighbourhood {
        name: "vonNeumann",
        offsets: &[[0, -1], [1, 0], [0, 1], [-1, 0]],
        symmetries: &["rotate4", "rotate4reflect", "reflect_horizontal"],
    },
    TableNeighbourhood {
        name: "Moore",
        offsets: &[[0, -1], [1, -1], [1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1]],
        symmetries: &[
            "rotate4",
            "rotate4reflect",
            "reflect_horizontal",
            "rotate8",
            "rotate8reflect",
        ],
    },
    TableNeighbourhood {
        name: "hexagonal",
        offsets: &[[0, -1], [1, 0], [1, 1], [0, 1], [-1, 0], [-1, -1]],
        symmetries: &["rotate2", "rotate3", "rotate6", "rotate6reflect"],
    },
    TableNeighbourhood {
        name: "oneDimensional",
        offsets: &[[-1, 0], [1, 0]],
        symmetries: &["reflect"],
    },
];

impl TableNeighbourhood {
    /// The permutations of the neighbours for a symmetry, or `None` if this neighbourhood lacks it.
    fn symmetry(&self, name: &str) -> Option<TableSymmetry> {
        let count = self.offsets.len();
        let rotations = match name {
            "permute" => return Some(TableSymmetry::Any),
            "none" => 1,
            _ if !self.symmetries.contains(&name) => return None,
            "reflect" => 2,
            _ => name.chars().find_map(|c| c.to_digit(10)).unwrap_or(1) as usize,
        };
        let rotated = |turn: usize| {
            (0..count).map(|place| (place + turn * count / rotations) % count).collect()
        };
        let mut permutations: Vec<Vec<usize>> = (0..rotations).map(rotated).collect();
        if name.contains("reflect") {
            permutations.extend(permutations.clone().into_iter().map(|permutation| {
                permutation.into_iter().map(|index| (count - index) % count).collect()
            }));
        }
        Some(TableSymmetry::Listed(permutations))
    }
}

pub(super) struct Table {
    pub lookup: TableLookup,
    pub is_hexagonal: bool,
    pub is_isotropic: bool,
}

pub(super) fn read(section: &Section<'_>) -> Result<Table> {
    let (declarations, lines): (Vec<_>, Vec<_>) = section.content().partition(is_declaration);
    // As in Golly, the last declaration of each kind applies to the whole table.
    let (mut states, mut neighbourhood, mut symmetry_line) = (None, None, None);
    for line in declarations {
        let (key, value) = line.text.split_once(':').unwrap_or_default();
        let value = value.trim();
        match key.trim().to_ascii_lowercase().as_str() {
            "n_states" => states = Some(line.states(value)?),
            "neighborhood" | "neighbourhood" => {
                let found =
                    NEIGHBOURHOODS.iter().find(|known| known.name.eq_ignore_ascii_case(value));
                let expected = "vonNeumann, Moore, hexagonal or oneDimensional";
                neighbourhood = Some(found.ok_or_else(|| line.unexpected(value, expected))?);
            }
            "symmetries" => symmetry_line = Some(RuleLine { text: value, ..line }),
            _ => return Err(line.unexpected(key, "n_states, neighborhood or symmetries")),
        }
    }
    let (Some(states), Some(neighbourhood), Some(symmetry_line)) =
        (states, neighbourhood, symmetry_line)
    else {
        let first = lines.first().unwrap_or(&section.heading);
        return Err(first.error("a table begins with n_states:, neighborhood: and symmetries:, and one of them is missing"));
    };
    let symmetry_name = symmetry_line.text.to_ascii_lowercase();
    let Some(symmetry) = neighbourhood.symmetry(&symmetry_name) else {
        let expected = format!("one of none, permute, {}", neighbourhood.symmetries.join(", "));
        return Err(symmetry_line.unexpected(symmetry_line.text, &expected));
    };

    let neighbours = neighbourhood.offsets.len();
    let mut reader = TableReader { states, neighbours, variables: BTreeMap::new() };
    let mut transitions = Vec::new();
    for line in lines {
        match line.text.split_once([' ', '\t']) {
            Some((keyword, definition)) if keyword.eq_ignore_ascii_case("var") => {
                reader.variable(line, definition)?
            }
            _ => transitions.push(reader.transition(line)?),
        }
    }
    let order =
        [[0, 0]].iter().chain(neighbourhood.offsets).map(|&[x, y]| Point::new(x, y)).collect();
    let list = TransitionList { states, order, symmetry, transitions };
    Ok(Table {
        lookup: match compile(&list) {
            Ok(tree) => TableLookup::Tree(tree),
            Err(_) => TableLookup::Transitions(list),
        },
        is_hexagonal: neighbourhood.name == "hexagonal",
        is_isotropic: neighbours % 4 == 0
            && ["permute", "rotate4reflect", "rotate8reflect"].contains(&symmetry_name.as_str()),
    })
}

/// Whether the line is a key and a value, such as `n_states:3`.
fn is_declaration(line: &RuleLine<'_>) -> bool {
    line.text.split_once(':').is_some_and(|(key, _)| !key.contains([',', '=']))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ' ', '\t', '{', '}', '=']).filter(|word| !word.is_empty())
}

/// Splits a transition into its entries. A set in braces is one entry.
fn entries(text: &str) -> Vec<&str> {
    let (mut entries, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find('{') {
        let end = rest[start..].find('}').map_or(rest.len(), |length| start + length + 1);
        entries.extend(words(&rest[..start]));
        entries.push(&rest[start..end]);
        rest = &rest[end..];
    }
    entries.extend(words(rest));
    entries
}

struct TableReader<'a> {
    states: u16,
    neighbours: usize,
    variables: BTreeMap<&'a str, Vec<u8>>,
}

impl<'a> TableReader<'a> {
    /// Expands a list of states and variables into states, in order and without duplicates.
    fn values(&self, line: RuleLine<'_>, list: &str) -> Result<Vec<u8>> {
        let (mut values, mut is_listed) = (Vec::new(), [false; 256]);
        let mut add = |state: u8| {
            if !std::mem::replace(&mut is_listed[usize::from(state)], true) {
                values.push(state);
            }
        };
        for word in words(list) {
            // Golly ignores what follows a number, so published tables contain typos such as `{1]`.
            let bare = word.trim_start_matches(['[', '(']).trim_end_matches([']', ')', ';', '.']);
            if let Some(states) = self.variables.get(word).or(self.variables.get(bare)) {
                states.iter().copied().for_each(&mut add);
            } else if !bare.is_empty() {
                let expected = "a variable from an earlier line, or a state";
                add(line.number_below(bare, self.states.into(), expected)? as u8);
            }
        }
        if values.is_empty() {
            return Err(line.unexpected(line.text, "one state or more, as in var a={0,1}"));
        }
        Ok(values)
    }

    fn variable(&mut self, line: RuleLine<'a>, definition: &'a str) -> Result<()> {
        let definition = definition.trim_start();
        let (name, list) = definition.split_once(['=', ' ', '\t', '{']).unwrap_or((definition, ""));
        self.variables.insert(name, self.values(line, list)?);
        Ok(())
    }

    /// Whether `word` starts a comment that follows a transition without a `#`. Golly ignores such
    /// text.
    fn is_remark(&self, word: &str) -> bool {
        !word.starts_with(|c: char| c == '{' || c.is_ascii_digit())
            && !self.variables.contains_key(word)
    }

    /// Parses a transition. With at most ten states, it may be written as digits with no commas.
    fn transition(&self, line: RuleLine<'a>) -> Result<Transition> {
        let length = self.neighbours + 2;
        let mut words = entries(line.text);
        if let [digits, after @ ..] = &words[..]
            && self.states <= 10
            && digits.bytes().all(|byte| byte.is_ascii_digit())
            && (after.is_empty() || digits.len() == length && self.is_remark(after[0]))
        {
            words = digits.split_inclusive(|_| true).collect();
        }
        if words.get(length).is_some_and(|word| self.is_remark(word)) {
            words.truncate(length);
        }
        if words.len() != length {
            return Err(line.error(format!(
                "found {} entries, expected {length}: the cell, its {} neighbours and the result",
                words.len(),
                self.neighbours
            )));
        }
        let values =
            words.iter().map(|word| self.values(line, word)).collect::<Result<Vec<_>>>()?;

        // The map sorts the variables by name, which is the order in which Golly varies them.
        let mut uses: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (entry, &word) in words.iter().enumerate() {
            if values[entry].len() > 1 && !word.starts_with('{') {
                uses.entry(word).or_default().push(entry);
            }
        }
        uses.retain(|_, entries| entries.len() > 1);
        let result = words[length - 1];
        if values[length - 1].len() > 1 && !uses.contains_key(result) {
            let expected = "a result that is one state, or a variable from the same line";
            return Err(line.unexpected(result, expected));
        }
        let bound =
            |entries: Vec<usize>| BoundVariable { values: values[entries[0]].clone(), entries };
        Ok(Transition {
            entries: values.iter().map(|states| StateSet::of(states)).collect(),
            bound: uses.into_values().map(bound).collect(),
        })
    }
}
