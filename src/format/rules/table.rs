//! The `@TABLE` section: transitions with variables and symmetries, of which the first match wins.

use std::collections::BTreeMap;

use super::grove::Grove;
use super::lines::{RuleLine, Section};
use super::transition::{TableSymmetry, Transition};
use crate::error::Result;
use crate::life::Point;
use crate::life::rule::DecisionTree;

/// The most transitions that a table may make of its bound variables.
const MOST_TRANSITIONS: usize = 1 << 20;

struct Surroundings {
    name: &'static str,
    /// Clockwise.
    offsets: &'static [[i64; 2]],
    /// Besides `none` and `permute`.
    symmetries: &'static [&'static str],
}

const SURROUNDINGS: [Surroundings; 4] = [
    Surroundings {
        name: "vonNeumann",
        offsets: &[[0, -1], [1, 0], [0, 1], [-1, 0]],
        symmetries: &["rotate4", "rotate4reflect", "reflect_horizontal"],
    },
    Surroundings {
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
    Surroundings {
        name: "hexagonal",
        offsets: &[[0, -1], [1, 0], [1, 1], [0, 1], [-1, 0], [-1, -1]],
        symmetries: &["rotate2", "rotate3", "rotate6", "rotate6reflect"],
    },
    Surroundings { name: "oneDimensional", offsets: &[[-1, 0], [1, 0]], symmetries: &["reflect"] },
];

impl Surroundings {
    fn symmetry(&self, name: &str) -> Option<TableSymmetry> {
        let count = self.offsets.len();
        let turns = match name {
            "permute" => return Some(TableSymmetry::Any),
            "none" => 1,
            _ if !self.symmetries.contains(&name) => return None,
            "reflect" => 2,
            _ => name.chars().find_map(|c| c.to_digit(10)).unwrap_or(1) as usize,
        };
        let turned =
            |turn: usize| (0..count).map(|place| (place + turn * count / turns) % count).collect();
        let mut ways: Vec<Vec<usize>> = (0..turns).map(turned).collect();
        if name.contains("reflect") {
            ways.extend(
                ways.clone()
                    .into_iter()
                    .map(|way| way.into_iter().map(|index| (count - index) % count).collect()),
            );
        }
        Some(TableSymmetry::Listed(ways))
    }
}

pub(super) struct Tabulated {
    pub tree: DecisionTree,
    pub is_hexagonal: bool,
    pub is_isotropic: bool,
}

/// The three lines that come first.
#[derive(Default)]
struct Declarations<'a> {
    states: Option<u16>,
    surroundings: Option<&'static Surroundings>,
    symmetry: Option<RuleLine<'a>>,
}

struct TableReader<'a> {
    surroundings: &'static Surroundings,
    symmetry: TableSymmetry,
    variables: BTreeMap<&'a str, Vec<u8>>,
    grove: Grove,
    /// One for each transition so far.
    trees: Vec<u32>,
}

pub(super) fn read(section: &Section<'_>) -> Result<Tabulated> {
    let (mut lines, mut declared) = (section.content().peekable(), Declarations::default());
    while let Some(line) = lines.next_if(|line| line.text.contains(':')) {
        declared.take(line)?;
    }
    let first = lines.peek().copied().unwrap_or(section.heading);
    let Declarations {
        states: Some(states),
        surroundings: Some(surroundings),
        symmetry: Some(named),
    } = declared
    else {
        return Err(first.error("a table begins with n_states:, neighborhood: and symmetries:, and one of them is missing"));
    };
    let symmetry_of = |line: RuleLine<'_>| {
        let expected = format!("one of none, permute, {}", surroundings.symmetries.join(", "));
        surroundings
            .symmetry(&line.text.to_ascii_lowercase())
            .ok_or_else(|| line.unexpected(line.text, &expected))
    };
    let mut reader = TableReader {
        surroundings,
        symmetry: symmetry_of(named)?,
        variables: BTreeMap::new(),
        grove: Grove::new(states),
        trees: Vec::new(),
    };
    let is_full =
        |line: RuleLine<'_>| ["permute", "rotate4reflect", "rotate8reflect"].contains(&line.text);
    let mut is_isotropic = is_full(named) && surroundings.offsets.len() % 4 == 0;
    for line in lines {
        if let Some(name) = line.text.strip_prefix("symmetries:") {
            let named = RuleLine { text: name.trim(), ..line };
            (reader.symmetry, is_isotropic) = (symmetry_of(named)?, is_isotropic && is_full(named));
        } else if let Some(rest) =
            line.text.strip_prefix("var").filter(|rest| rest.starts_with([' ', '\t']))
        {
            reader.variable(line, rest)?;
        } else {
            reader.transition(line)?;
        }
    }
    let root = reader.grove.merged(&reader.trees).map_err(|why| section.heading.error(why))?;
    let order =
        [[0, 0]].iter().chain(surroundings.offsets).map(|&[x, y]| Point::new(x, y)).collect();
    Ok(Tabulated {
        tree: reader.grove.finish(root, order),
        is_hexagonal: surroundings.name == "hexagonal",
        is_isotropic,
    })
}

impl<'a> Declarations<'a> {
    fn take(&mut self, line: RuleLine<'a>) -> Result<()> {
        let (key, value) = line.text.split_once(':').unwrap_or_default();
        let value = value.trim();
        match key.trim().to_ascii_lowercase().as_str() {
            "n_states" => self.states = Some(line.states(value)?),
            "neighborhood" | "neighbourhood" => {
                let found =
                    SURROUNDINGS.iter().find(|known| known.name.eq_ignore_ascii_case(value));
                self.surroundings = Some(found.ok_or_else(|| {
                    line.unexpected(value, "vonNeumann, Moore, hexagonal or oneDimensional")
                })?);
            }
            "symmetries" => self.symmetry = Some(RuleLine { text: value, ..line }),
            _ => return Err(line.unexpected(key, "n_states, neighborhood or symmetries")),
        }
        Ok(())
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ' ', '\t', '{', '}', '=']).filter(|word| !word.is_empty())
}

impl<'a> TableReader<'a> {
    fn values(&self, line: RuleLine<'_>, word: &str) -> Result<Vec<u8>> {
        match self.variables.get(word) {
            Some(values) => Ok(values.clone()),
            None => Ok(vec![line.number_below(
                word,
                self.grove.states,
                "a variable from an earlier line, or a state",
            )? as u8]),
        }
    }

    fn variable(&mut self, line: RuleLine<'a>, definition: &'a str) -> Result<()> {
        let (mut words, mut values, mut is_listed) = (words(definition), Vec::new(), [false; 256]);
        let name = words.next().unwrap_or_default();
        for word in words {
            let is_new = |&state: &u8| !std::mem::replace(&mut is_listed[usize::from(state)], true);
            values.extend(self.values(line, word)?.into_iter().filter(is_new));
        }
        if values.is_empty() {
            return Err(line.unexpected(line.text, "a name and its states, as in var a={0,1}"));
        }
        self.variables.insert(name, values);
        Ok(())
    }

    fn transition(&mut self, line: RuleLine<'a>) -> Result<()> {
        let length = self.surroundings.offsets.len() + 2;
        let mut words: Vec<&str> = words(line.text).collect();
        if self.grove.states <= 10
            && words.len() == 1
            && words[0].bytes().all(|byte| byte.is_ascii_digit())
        {
            words = words[0].split_inclusive(|_| true).collect();
        }
        if words.len() != length {
            return Err(line.error(format!(
                "found {} entries, expected {length}: the cell, its {} neighbours and the result",
                words.len(),
                length - 2
            )));
        }
        let values =
            words.iter().map(|word| self.values(line, word)).collect::<Result<Vec<_>>>()?;
        let is_repeated = |word: &str| words.iter().filter(|other| **other == word).count() > 1;
        if values[length - 1].len() > 1 && !is_repeated(words[length - 1]) {
            return Err(line.unexpected(
                words[length - 1],
                "a result that is one state, or a variable from the same line",
            ));
        }
        // A name that is repeated takes one value throughout. The first by name varies fastest.
        let mut bound: Vec<usize> =
            (0..length).filter(|&place| is_repeated(words[place])).collect();
        bound.sort_by_key(|&place| words[place]);
        bound.dedup_by_key(|place| words[*place]);
        let bindings =
            bound.iter().fold(1usize, |count, &place| count.saturating_mul(values[place].len()));
        if self.trees.len().saturating_add(bindings) > MOST_TRANSITIONS {
            return Err(line.error(format!(
                "the table's repeated variables expand past the limit of 2^{} transitions",
                MOST_TRANSITIONS.ilog2()
            )));
        }
        for mut binding in 0..bindings {
            let mut sets: Vec<&[u8]> = values.iter().map(Vec::as_slice).collect();
            for &first in &bound {
                let value = &values[first][binding % values[first].len()..][..1];
                binding /= values[first].len();
                (0..length)
                    .filter(|&place| words[place] == words[first])
                    .for_each(|place| sets[place] = value);
            }
            let transition = Transition {
                centre: sets[0],
                neighbours: &sets[1..length - 1],
                symmetry: &self.symmetry,
                result: sets[length - 1][0],
            };
            self.trees.push(transition.grow(&mut self.grove).map_err(|why| line.error(why))?);
        }
        Ok(())
    }
}
