//! Puts into words what is known about a still life, an oscillator or a spaceship.

use super::category::Category;
use crate::numbers::count_with_noun;

/// The columns of `objects.tsv` that were computed from an object's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ObjectFacts {
    pub apgcode: &'static str,
    /// A number such as `6`, or a range such as `12 to 40`.
    pub population: &'static str,
    /// Such as `2c/5 orthogonal` or `(2,1)c/6`. It is empty for what does not move.
    pub speed: &'static str,
}

/// The jargon in objects' names: the category in which a term is used, the words that stand for it,
/// and what it means. The first row that applies is used.
#[rustfmt::skip]
const GLOSSARY: [(Category, &[&str], &str); 16] = [
    (Category::Spaceship, &["tagalong"], "A tagalong cannot travel alone, but is carried along by a ship."),
    (Category::Spaceship, &["pushalong"], "A pushalong cannot travel alone, but is pushed by the ship behind it."),
    (Category::Oscillator, &["hassler", "hasslers", "hassling"], "In a hassler, the outer parts keep pushing an object back to where it began."),
    (Category::Oscillator, &["shuttle"], "In a shuttle, an active object goes back and forth between parts that turn it round."),
    (Category::Oscillator, &["emulator"], "An emulator stays in place, but gives off the same sparks as a spaceship."),
    (Category::Oscillator, &["volcano"], "A volcano throws out a spark: cells that die at once, and can nudge something else."),
    (Category::Oscillator, &["nosed", "nose"], "It pokes out a nose in the shape of a T, which can nudge something else."),
    (Category::Oscillator, &["eater", "eaters", "eating"], "One part keeps biting into another, which grows back."),
    (Category::StillLife, &["siamese"], "“Siamese” means that two smaller objects share some of their cells."),
    (Category::StillLife, &["tie"], "“Tie” means that two objects are joined corner to corner."),
    (Category::StillLife, &["bridge"], "“Bridge” means that two objects are joined edge to edge."),
    (Category::StillLife, &["cis", "trans"], "“Cis” and “trans” tell apart two ways round in which the same parts can be joined."),
    (Category::StillLife, &["table", "cap", "dock"], "Tables, caps and docks are not still alone: each needs something along its flat side."),
    (Category::StillLife, &["long"], "“Long” means that a part has been stretched by repeating its middle."),
    (Category::StillLife, &["tail", "tails"], "A tail is a small hook that can be joined to many still lifes."),
    (Category::StillLife, &["pseudo"], "A pseudo still life can be split into parts that are each still alone."),
];

impl ObjectFacts {
    pub fn category(self) -> Category {
        match self.apgcode.get(..2) {
            Some("xq") => Category::Spaceship,
            Some("xp") => Category::Oscillator,
            _ => Category::StillLife,
        }
    }

    /// The number in the apgcode's prefix, which is the period of anything but a still life.
    fn period(self) -> u64 {
        self.apgcode[2..].split('_').next().and_then(|digits| digits.parse().ok()).unwrap_or(1)
    }

    pub fn behaviour(self) -> String {
        match self.category() {
            Category::Spaceship => format!("spaceship, {}, period {}", self.speed, self.period()),
            Category::Oscillator => format!("oscillator, period {}", self.period()),
            _ => format!("still life, {} cells", self.population),
        }
    }

    /// A sentence about what the object does, and perhaps one that explains its `name`.
    pub fn description(self, name: &str) -> String {
        let (cells, period) = (self.population, self.period());
        let facts = match self.category() {
            Category::Spaceship => {
                format!(
                    "A ship of {cells} cells that moves {} every {period} generations.",
                    self.step()
                )
            }
            Category::Oscillator => {
                format!("An oscillator of {cells} cells that repeats every {period} generations.")
            }
            _ => format!("A pattern of {cells} cells that never changes."),
        };
        match self.meaning_of(&name.to_lowercase()) {
            Some(meaning) => format!("{facts} {meaning}"),
            None => facts,
        }
    }

    /// How far a spaceship moves in a period, such as "2 cells diagonally".
    fn step(self) -> String {
        let fraction = self.speed.split(' ').next().and_then(|speed| speed.split_once("c/"));
        let (cells, generations) = fraction.unwrap_or_default();
        let (cells, generations) = (cells.parse().unwrap_or(1), generations.parse().unwrap_or(1));
        let distance = count_with_noun(cells * self.period() / generations, "cell");
        distance + if self.speed.ends_with("diagonal") { " diagonally" } else { " straight ahead" }
    }

    /// Explains the jargon in `name`, which is in lower case.
    fn meaning_of(self, name: &str) -> Option<&'static str> {
        let (category, period) = (self.category(), self.period());
        let words: Vec<&str> = name.split([' ', '-', '/']).collect();
        let fewest_cells = self.population.split(' ').next().unwrap_or_default();
        if category == Category::Oscillator && period >= 20 && words.contains(&"on") {
            return Some("It is two oscillators that touch, and repeats when both do at once.");
        } else if period == 2 && words.len() == 1 && name.ends_with("pole") {
            return Some("It is a barberpole: a flickering diagonal that can be made any length.");
        } else if words.len() == 1 && name.starts_with(&format!("{fewest_cells}p{period}")) {
            return Some(match category {
                Category::Spaceship => "Its name gives its fewest cells, its period and its step.",
                _ => "Its name gives its fewest cells and its period.",
            });
        }
        let applies = |(used_in, terms, _): &&(Category, &[&str], &str)| {
            *used_in == category && terms.iter().any(|term| words.contains(term))
        };
        GLOSSARY.iter().find(applies).map(|&(_, _, meaning)| meaning)
    }
}
