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

pub(crate) const BUILT_IN: [BuiltIn; 5] = [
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
    BuiltIn {
        name: "JvN29",
        about: "von Neumann's rule for machines that copy themselves",
        text: concat!("@RULE JvN29\n", include_str!("von_neumann/states.rule")),
    },
    BuiltIn {
        name: "Nobili32",
        about: "JvN29 with wires that cross",
        text: concat!("@RULE Nobili32\n", include_str!("von_neumann/states.rule")),
    },
    BuiltIn {
        name: "Hutton32",
        about: "JvN29 with wires that cross and retract",
        text: concat!("@RULE Hutton32\n", include_str!("von_neumann/states.rule")),
    },
];

/// The built-in table with this name, ignoring case, spaces and punctuation.
pub(crate) fn built_in(name: &str) -> Option<Result<Rule>> {
    let known = BUILT_IN.iter().find(|known| simplified(known.name) == simplified(name))?;
    Some(super::file::read(known.text, known.name, 1))
}
