//! The tables that need no file. They number their states as Golly does, so files go both ways.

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
