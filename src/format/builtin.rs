//! The built-in patterns, such as `glider`, which can be named in place of a file.

use super::rules;
use crate::error::{Error, Result, quoted};
use crate::life::{Pattern, Rule};

/// What a pattern is known to do under its rule. The tests check each pattern against this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Behaviour {
    Still,
    Oscillates {
        period: u64,
    },
    Travels {
        period: u64,
    },
    /// Its population is periodic from this generation on.
    Settles {
        after: u64,
    },
    Dies {
        after: u64,
    },
    /// It emits one glider in each period.
    Shoots {
        period: u64,
    },
    Grows,
    /// After an initial phase, it gains `cells` cells in each period.
    Builds {
        cells: u64,
        period: u64,
    },
    /// Each generation adds a row.
    Unfolds,
}

impl std::fmt::Display for Behaviour {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&match self {
            Self::Still => "still life".into(),
            Self::Oscillates { period } => format!("oscillator, period {period}"),
            Self::Travels { period } => format!("spaceship, period {period}"),
            Self::Settles { after } => format!("settles at {after}"),
            Self::Dies { after } => format!("dies out at {after}"),
            Self::Shoots { period } => format!("glider gun, period {period}"),
            Self::Builds { cells, period } => format!("adds {cells} cells in each {period}"),
            Self::Unfolds => "unfolds row by row".into(),
            Self::Grows => "grows without end".into(),
        })
    }
}

/// A built-in pattern. `name` is what the user types, and `title` is what is displayed.
pub(crate) struct Classic {
    pub name: &'static str,
    pub title: &'static str,
    pub behaviour: Behaviour,
    /// The rule, or `None` for B3/S23.
    pub rule: Option<&'static str>,
    rle: &'static str,
}

const fn classic(
    name: &'static str,
    title: &'static str,
    behaviour: Behaviour,
    rle: &'static str,
) -> Classic {
    Classic { name, title, behaviour, rule: None, rle }
}

use Behaviour::{Builds, Dies, Grows, Oscillates, Settles, Shoots, Still, Travels, Unfolds};

#[rustfmt::skip]
pub(crate) const CLASSICS: &[Classic] = &[
    classic("glider", "Glider", Travels { period: 4 }, "bo$2bo$3o!"),
    classic("lwss", "Lightweight spaceship", Travels { period: 4 }, "bo2bo$o$o3bo$4o!"),
    classic("mwss", "Middleweight spaceship", Travels { period: 4 }, "3bo$bo3bo$o$o4bo$5o!"),
    classic("hwss", "Heavyweight spaceship", Travels { period: 4 }, "3b2o$bo4bo$o$o5bo$6o!"),
    classic("loafer", "Loafer", Travels { period: 7 }, "b2o2bob2o$o2bo2b2o$bobo$2bo$8bo$6b3o$5bo$6bo$7b2o!"),
    classic("copperhead", "Copperhead", Travels { period: 10 }, "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o!"),
    classic("gosper-gun", "Gosper's glider gun", Shoots { period: 30 },
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!"),
    classic("simkin-gun", "Simkin's glider gun", Shoots { period: 120 },
        "2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$20b2o$20bo$21b3o$23bo!"),
    classic("switch-engine", "Block-laying switch engine", Grows, "6bo$4bob2o$4bobo$4bo$2bo$obo!"),
    classic("r-pentomino", "R-pentomino", Settles { after: 1103 }, "b2o$2o$bo!"),
    classic("acorn", "Acorn", Settles { after: 5206 }, "bo$3bo$2o2b3o!"),
    classic("rabbits", "Rabbits", Settles { after: 17331 }, "o3b3o$3o2bo$bo!"),
    classic("b-heptomino", "B-heptomino", Settles { after: 148 }, "ob2o$3o$bo!"),
    classic("pi-heptomino", "Pi-heptomino", Settles { after: 173 }, "3o$obo$obo!"),
    classic("thunderbird", "Thunderbird", Settles { after: 243 }, "3o2$bo$bo$bo!"),
    classic("diehard", "Diehard", Dies { after: 130 }, "6bo$2o$bo3b3o!"),
    classic("blinker", "Blinker", Oscillates { period: 2 }, "3o!"),
    classic("toad", "Toad", Oscillates { period: 2 }, "b3o$3o!"),
    classic("beacon", "Beacon", Oscillates { period: 2 }, "2o$2o$2b2o$2b2o!"),
    classic("clock", "Clock", Oscillates { period: 2 }, "2bo$obo$bobo$bo!"),
    classic("pulsar", "Pulsar", Oscillates { period: 3 },
        "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!"),
    classic("mold", "Mold", Oscillates { period: 4 }, "3b2o$2bo2bo$o2bobo$4bo$ob2o$bo!"),
    classic("octagon", "Octagon 2", Oscillates { period: 5 }, "3b2o$2bo2bo$bo4bo$o6bo$o6bo$bo4bo$2bo2bo$3b2o!"),
    classic("figure-eight", "Figure eight", Oscillates { period: 8 }, "3o$3o$3o$3b3o$3b3o$3b3o!"),
    classic("galaxy", "Kok's galaxy", Oscillates { period: 8 }, "6ob2o$6ob2o$7b2o$2o5b2o$2o5b2o$2o5b2o$2o$2ob6o$2ob6o!"),
    classic("pentadecathlon", "Pentadecathlon", Oscillates { period: 15 }, "2bo4bo$2ob4ob2o$2bo4bo!"),
    classic("queen-bee-shuttle", "Queen bee shuttle", Oscillates { period: 30 }, "9bo$7bobo$6bobo$2o3bo2bo11b2o$2o4bobo11b2o$7bobo$9bo!"),
    classic("block", "Block", Still, "2o$2o!"),
    classic("beehive", "Beehive", Still, "b2o$o2bo$b2o!"),
    classic("loaf", "Loaf", Still, "b2o$o2bo$bobo$2bo!"),
    classic("boat", "Boat", Still, "2o$obo$bo!"),
    classic("eater", "Eater 1", Still, "2o$obo$2bo$2b2o!"),
    classic("brain-ship", "Brian's Brain ship", Travels { period: 1 }, "2A$2B!").under("Brian's Brain"),
    classic("star-wars-ship", "Star Wars ship", Travels { period: 1 }, "2A$2B$2C!").under("Star Wars"),
    classic("star-wars-cross", "Star Wars cross", Still, ".A$3A$.A!").under("Star Wars"),
    classic("b0-ship", "Ship under B013568/S01", Travels { period: 2 }, "b2o$o!").under("B013568/S01"),
    classic("b0-oscillator", "Oscillator, B013568/S01", Oscillates { period: 4 }, "2bo$b3o$5o$b3o$2bo!").under("B013568/S01"),
    classic("hex-blinker", "Blinker on hexagons", Oscillates { period: 2 }, "2o!").under("B2/S34H"),
    classic("history-blinker", "Blinker in LifeHistory", Oscillates { period: 2 }, ".B$3A$.B!").under("LifeHistory"),
    classic("super-blinker", "Blinker in LifeSuper", Oscillates { period: 2 }, ".J$3I$.J!").under("LifeSuper"),
    classic("bosco", "Bosco", Oscillates { period: 166 }, "4bo$2b5o$b2o2b4o$2o4b4o$o5b4o$2o4b4o$3o2b5o$b8o$b7o$2b5o$3b3o!").under("Bosco"),
    classic("bug", "Bug under Bosco's rule", Travels { period: 6 }, "3b3o$2b6o$b9o$2o3b5o$o5b5o$o5b5o$2o3b5o$b9o$2b6o$3b3o!").under("Bosco"),
    classic("knight-bug", "Knight's-move bug", Travels { period: 4 }, "2b6o$b7o$b8o$b9o$4o2b4o$3o3b4o$bo4b4o$b2o3b3o$2b6o$3b4o!").under("Bosco"),
    classic("wireworld-clock", "WireWorld clock", Oscillates { period: 10 }, ".BA2C$C4.C$.4C!").under("WireWorld"),
    classic("wireworld-diode", "WireWorld clock and diode", Oscillates { period: 10 }, ".BA2C6.BA$C4.6CB.6C$.4C6.BA!").under("WireWorld"),
    classic("langtons-ant", "Langton's ant", Builds { cells: 12, period: 104 }, "x = 1, y = 1\nB!").under("Langtons-Ant"),
    classic("rule-30", "Wolfram's rule 30", Unfolds, "o!").under("W30"),
    classic("rule-110", "Wolfram's rule 110", Unfolds, "o!").under("W110"),
];

impl Classic {
    const fn under(self, rule: &'static str) -> Self {
        Self { rule: Some(rule), ..self }
    }

    pub fn pattern(&self) -> Result<Pattern> {
        // Rule files are not searched, so that a user's file cannot replace a built-in table.
        let rule = self
            .rule
            .map(|name| rules::built_in(name).unwrap_or_else(|| Rule::from_notation(name)));
        Ok(Pattern { name: Some(self.title.into()), rule: rule.transpose()?, ..self.rle.parse()? })
    }
}

/// Finds a pattern by name, ignoring case, spaces, hyphens and underscores.
pub(crate) fn find(name: &str) -> Option<&'static Classic> {
    let letters = |text: &str| text.replace(['-', '_', ' '], "").to_ascii_lowercase();
    CLASSICS.iter().find(|classic| letters(classic.name) == letters(name))
}

/// The error for a name that is neither a file nor a built-in pattern. It suggests similar names.
pub(crate) fn unknown(name: &str) -> Error {
    let names = CLASSICS.iter().map(|classic| classic.name);
    let distance = |known: &&str| strsim::damerau_levenshtein(known, &name.to_lowercase());
    let close = names.clone().min_by_key(distance).filter(|known| distance(known) <= 2);
    let is_part = |known: &&str| name.len() > 2 && known.contains(&name.to_lowercase());
    let mut likely: Vec<&str> = names.clone().filter(is_part).collect();
    if likely.is_empty() {
        likely.extend(close);
    }
    let hint = match likely.is_empty() {
        false => format!("did you mean {}?", likely.join(" or ")),
        true => format!("those are {}", names.collect::<Vec<_>>().join(", ")),
    };
    Error::input(format!("there is no file or built-in pattern called {}: {hint}", quoted(name)))
}
