//! The library of built-in patterns, such as `glider`, which can be named in place of a file.
//!
//! A [`LibraryEntry`] is one row of two tables that are compiled into the program:
//!
//! - `objects.tsv` has the named still lifes, oscillators and spaceships of Life, by apgcode.
//! - `patterns.tsv` has everything else, such as guns and patterns for other rules, as RLE.
//!
//! A row is split only when it is looked at, so the library costs a run nothing at start-up. Each
//! entry has a [`Category`], and `describing` composes a description for an object that has none.
//! `tests/builtin_patterns.rs` runs every entry, and checks what it claims.

mod category;
mod describing;

use serde::ser::{Serialize, SerializeStruct, Serializer};

pub use category::Category;
use describing::ObjectFacts;

use super::query::Query;
use super::rules;
use crate::error::{Error, Result, quoted};
use crate::life::{Pattern, Rule};

const OBJECTS: &str = include_str!("objects.tsv");
const PATTERNS: &str = include_str!("patterns.tsv");

/// What a newcomer is shown first, in this order.
const FEATURED: [&str; 18] = [
    "gosper-gun",
    "glider",
    "breeder",
    "r-pentomino",
    "pulsar",
    "space-rake",
    "puffer-train",
    "copperhead",
    "acorn",
    "gosper-gun-synthesis",
    "104p177",
    "sir-robin",
    "brain-fireworks",
    "langtons-ant",
    "wireworld-shift-register",
    "highlife-replicator",
    "rule-30",
    "bosco",
];

/// A built-in pattern, and what is known about it.
///
/// ```
/// use lifewarp::{Category, LibraryEntry};
///
/// let entry = LibraryEntry::search("gosper gun")[0];
/// assert_eq!((entry.name().as_str(), entry.category()), ("gosper-gun", Category::Gun));
/// assert_eq!(entry.pattern()?.cells.population(), 36);
/// # Ok::<(), lifewarp::Error>(())
/// ```
///
/// It is serialised with the keys of `lifewarp patterns --json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LibraryEntry {
    /// The title as it is written within a sentence, where most have no capital.
    phrase: &'static str,
    /// The name to type. If it is empty, the name is made from `phrase`.
    name: &'static str,
    other_name: &'static str,
    category: Category,
    discoverer: &'static str,
    /// The description as it was written. If it is empty, one is composed from `claim`.
    description: &'static str,
    /// A rule string or a rule's name. It is empty for Life.
    rule: &'static str,
    /// The cells as RLE, or else as an apgcode.
    cells: &'static str,
    claim: Claim,
    /// The generation to show in a thumbnail, if that is not the first.
    pictured_generation: &'static str,
    /// LifeViewer commands that set a good zoom and speed for it.
    viewer_commands: &'static str,
    /// Whether it is browsed and searched. An unlisted entry only opens by name.
    is_listed: bool,
}

/// What an entry is said to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Claim {
    Object(ObjectFacts),
    InWords(&'static str),
}

/// The first `N` columns of each row of a table. A row may leave out empty columns at its end.
fn rows<const N: usize>(table: &'static str) -> impl Iterator<Item = [&'static str; N]> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let mut columns = line.split('\t');
        std::array::from_fn(|_| columns.next().unwrap_or_default())
    })
}

impl LibraryEntry {
    fn of_object(row: [&'static str; 9]) -> Self {
        let [phrase, apgcode, population, speed, discoverer, description, name, other_name, rle] =
            row;
        let facts = ObjectFacts { apgcode, population, speed };
        Self {
            phrase,
            name,
            other_name,
            category: facts.category(),
            discoverer,
            description,
            rule: "",
            cells: if rle.is_empty() { apgcode } else { rle },
            claim: Claim::Object(facts),
            pictured_generation: "",
            viewer_commands: "",
            is_listed: true,
        }
    }

    fn of_pattern(row: [&'static str; 10]) -> Self {
        let [
            name,
            title,
            category,
            rule,
            discoverer,
            behaviour,
            description,
            rle,
            generation,
            commands,
        ] = row;
        let category = Category::from_name(category);
        Self {
            phrase: title,
            name,
            other_name: "",
            category: category.unwrap_or(Category::OtherRule),
            discoverer,
            description,
            rule,
            cells: rle,
            claim: Claim::InWords(behaviour),
            pictured_generation: generation,
            viewer_commands: commands,
            is_listed: category.is_some(),
        }
    }

    /// The entries that have an apgcode.
    pub(crate) fn objects() -> impl Iterator<Item = Self> {
        rows(OBJECTS).map(Self::of_object)
    }

    fn listed_or_not() -> impl Iterator<Item = Self> {
        rows(PATTERNS).map(Self::of_pattern).chain(Self::objects())
    }

    /// Every entry, in the order of [`Category::ALL`]. The best known of each category are first.
    pub fn all() -> Vec<Self> {
        let mut all: Vec<Self> = Self::listed_or_not().filter(|entry| entry.is_listed).collect();
        all.sort_by_key(|entry| entry.category);
        all
    }

    /// A short list of the entries that are most worth seeing first.
    pub fn featured() -> Vec<Self> {
        FEATURED.iter().filter_map(|name| Self::find(name)).collect()
    }

    /// The entry with this name or title. Case, spaces, hyphens and underscores do not matter.
    pub fn find(name: &str) -> Option<Self> {
        let wanted: Vec<u8> = letters(name).collect();
        Self::listed_or_not().find(|entry| entry.is_called(&wanted))
    }

    /// The entries that have all of `words` somewhere in their text, the closest matches first.
    pub fn search(words: &str) -> Vec<Self> {
        let (query, named) = (Query::new(words), Self::find(words));
        let others = Self::all().into_iter().filter(|&entry| Some(entry) != named);
        let found = query.best_first(others, |entry| {
            let (category, rule) = (entry.category, entry.rule);
            [
                format!("{}\n{}\n{}", entry.phrase, entry.name, entry.other_name),
                format!("{}\n{}\n{rule}", category.name(), category.title()),
                format!("{}\n{}", entry.behaviour(), entry.apgcode().unwrap_or_default()),
                format!("{}\n{}", entry.description(), entry.discoverer),
            ]
        });
        named.into_iter().chain(found).collect()
    }

    fn is_called(&self, wanted: &[u8]) -> bool {
        let is_wanted = |name: &str| !name.is_empty() && letters(name).eq(wanted.iter().copied());
        // This is the name that `Self::name` makes, without its hyphens.
        let made_name = letters(self.phrase).filter(u8::is_ascii_alphanumeric);
        [self.name, self.phrase, self.other_name].into_iter().any(is_wanted)
            || made_name.eq(wanted.iter().copied())
    }

    /// What to type on the command line, or to give to [`Pattern::named`].
    pub fn name(&self) -> String {
        if !self.name.is_empty() {
            return self.name.into();
        }
        let plain = self.phrase.replace('\'', "").to_ascii_lowercase();
        let words = plain.split(|symbol: char| !symbol.is_ascii_alphanumeric());
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
    }

    /// What to display, such as "Gosper's glider gun".
    pub fn title(&self) -> String {
        let mut title = String::from(self.phrase);
        // Names such as x66, p28 and aVerage keep their spelling.
        if title.bytes().take(2).all(|byte| byte.is_ascii_lowercase() || byte == b'-') {
            title[..1].make_ascii_uppercase();
        }
        title
    }

    /// The title as it is written within a sentence.
    pub(crate) fn phrase(&self) -> &'static str {
        self.phrase
    }

    /// The kind of pattern that it is listed under.
    pub fn category(&self) -> Category {
        self.category
    }

    /// A sentence or two for a newcomer.
    pub fn description(&self) -> String {
        match self.claim {
            Claim::Object(facts) if self.description.is_empty() => facts.description(self.phrase),
            _ => self.description.into(),
        }
    }

    /// What it does, in a few words, such as "oscillator, period 3".
    pub fn behaviour(&self) -> String {
        match self.claim {
            Claim::Object(facts) => facts.behaviour(),
            Claim::InWords(words) => words.into(),
        }
    }

    /// Who found it, if that is known for sure.
    pub fn discoverer(&self) -> Option<&'static str> {
        Some(self.discoverer).filter(|name| !name.is_empty())
    }

    /// Catagolue's code for it, if it is a still life, an oscillator or a spaceship of Life.
    pub fn apgcode(&self) -> Option<&'static str> {
        match self.claim {
            Claim::Object(facts) => Some(facts.apgcode),
            Claim::InWords(_) => None,
        }
    }

    /// Its rule as people know it: a name such as "Life" or "Brian's Brain", or a rule string.
    pub fn rule_name(&self) -> &'static str {
        if self.rule.is_empty() { "Life" } else { self.rule }
    }

    /// The rule that it runs under.
    pub fn rule(&self) -> Result<Rule> {
        // Rule files are not searched, so that a user's file cannot replace a built-in table.
        let name = self.rule_name();
        rules::built_in(name).unwrap_or_else(|| Rule::from_notation(name))
    }

    /// The generation to show in its thumbnail. Some patterns start as a single cell, so their
    /// first generation would say little.
    pub(crate) fn pictured_generation(&self) -> u64 {
        self.pictured_generation.parse().unwrap_or(0)
    }

    /// The comments to attach when it is opened in the editor: its description, and any LifeViewer
    /// commands that set its zoom and speed.
    pub(crate) fn comments(&self) -> Vec<String> {
        let commands = Some(self.viewer_commands).filter(|commands| !commands.is_empty());
        [self.description()]
            .into_iter()
            .chain(commands.map(|text| format!("[[ {text} ]]")))
            .collect()
    }

    /// Its cells and its title. The pattern names a rule only if that is not Life.
    pub fn pattern(&self) -> Result<Pattern> {
        let rule = (!self.rule.is_empty()).then(|| self.rule()).transpose()?;
        // A table cannot hold a line's end, which an RLE with a header needs.
        let pattern = self.cells.replace("\\n", "\n").parse()?;
        Ok(Pattern { name: Some(self.title()), rule, ..pattern })
    }
}

impl Serialize for LibraryEntry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rule = self.rule().map_err(serde::ser::Error::custom)?;
        let mut entry = serializer.serialize_struct("LibraryEntry", 10)?;
        entry.serialize_field("name", &self.name())?;
        entry.serialize_field("title", &self.title())?;
        entry.serialize_field("category", self.category.name())?;
        entry.serialize_field("description", &self.description())?;
        entry.serialize_field("rule", &rule.to_string())?;
        entry.serialize_field("rule_name", self.rule_name())?;
        entry.serialize_field("behaviour", &self.behaviour())?;
        entry.serialize_field("discoverer", &self.discoverer())?;
        entry.serialize_field("apgcode", &self.apgcode())?;
        entry.serialize_field("featured", &FEATURED.contains(&self.name().as_str()))?;
        entry.end()
    }
}

/// The part of a name that matters when names are compared.
fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|byte| !b"-_ ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

/// Finds a pattern by name: see [`LibraryEntry::find`].
pub(crate) fn find(name: &str) -> Option<LibraryEntry> {
    LibraryEntry::find(name)
}

/// The error for a name that is neither a file nor a built-in pattern. It suggests similar names.
pub(crate) fn unknown(name: &str) -> Error {
    let hint = match similar_names(name)[..] {
        [] => "`lifewarp patterns` lists them".into(),
        ref names => format!("did you mean {}?", names.join(" or ")),
    };
    Error::input(format!("there is no file or built-in pattern called {}: {hint}", quoted(name)))
}

/// A few names that contain `typed`, or else the one that is within two typing mistakes of it.
pub(crate) fn similar_names(typed: &str) -> Vec<String> {
    const MAX_SUGGESTIONS: usize = 4;
    let typed = typed.to_lowercase().replace([' ', '_'], "-");
    let names: Vec<String> = LibraryEntry::all().iter().map(LibraryEntry::name).collect();
    let mut likely: Vec<String> = Vec::new();
    for name in names.iter().filter(|name| typed.len() > 2 && name.contains(&typed)) {
        // Once gosper-gun is suggested, gosper-gun-synthesis adds little.
        if likely.len() < MAX_SUGGESTIONS && !likely.iter().any(|other| name.contains(other)) {
            likely.push(name.clone());
        }
    }
    if likely.is_empty() {
        let slips = |name: &String| strsim::damerau_levenshtein(name, &typed);
        let allowed = (typed.len() / 2).min(2);
        likely.extend(names.into_iter().min_by_key(slips).filter(|name| slips(name) <= allowed));
    }
    likely
}
