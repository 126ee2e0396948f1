//! The built-in rule tables. Their states are numbered as in Golly, so the two can exchange
//! patterns.

use crate::error::Result;
use crate::life::Rule;
use crate::life::rule::simplified;

pub(crate) struct BuiltIn {
    pub name: &'static str,
    pub about: &'static str,
    pub(super) text: &'static str,
}

pub(crate) const BUILT_IN: [BuiltIn; 2] = [
    BuiltIn {
        name: "WireWorld",
        about: "electrons on wires",
        text: include_str!("WireWorld.rule"),
    },
    BuiltIn {
        name: "Langtons-Ant",
        about: "an ant that turns by the colour under it",
        text: include_str!("Langtons-Ant.rule"),
    },
];

/// The built-in table with this name, ignoring case, spaces and punctuation.
pub(crate) fn built_in(name: &str) -> Option<Result<Rule>> {
    let known = BUILT_IN.iter().find(|known| simplified(known.name) == simplified(name))?;
    Some(super::file::read(known.text, known.name, 1))
}
