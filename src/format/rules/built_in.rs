//! The tables that need no file. They number their states as Golly does, so files go both ways.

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

/// The one of this name, in any case and spacing.
pub(crate) fn built_in(name: &str) -> Option<Result<Rule>> {
    let known = BUILT_IN.iter().find(|known| simplified(known.name) == simplified(name))?;
    Some(super::file::read(known.text, known.name, 1))
}
