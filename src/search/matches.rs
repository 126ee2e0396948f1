//! Finds the starts that leave some object. Such a start is a *match*.
//!
//! [`Wanted`] says what to look for, and a [`MatchList`] keeps the cleanest matches.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use serde::{Deserialize, Serialize};

use super::table::as_pairs;
use crate::error::{Error, Result, quoted};
use crate::format::list::from_one_line_rle;
use crate::format::{Format, is_apgcode};
use crate::life::rule::BlockTable;
use crate::life::{Pattern, Rule};
use crate::objects::{CellList, Classifier, ObjectCounts, Orbit, PATHOLOGICAL, in_words};
use crate::platform::files::Written;

/// A start that left an object that a [`SoupSearch`](crate::SoupSearch) was to find.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Match {
    /// The start's id.
    pub id: String,
    /// How many it left of each apgcode.
    pub objects: BTreeMap<String, u64>,
    /// The start, as one line of RLE with no header.
    pub rle: String,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Wanted {
    /// A match leaves at least one object with one of these apgcodes.
    pub codes: BTreeSet<String>,
    /// Whether it must leave nothing else.
    pub only: bool,
    /// How many matches are kept.
    pub most: u64,
}

/// The apgcode under which a census counts the object that the user calls `text`. That is a name, or
/// the code of any of its phases and orientations.
pub(super) fn census_code(text: &str, rule: Rule, table: &'static BlockTable) -> Result<String> {
    const MAX_PERIOD: u64 = 10_000;
    let text = text.trim();
    let code = if is_apgcode(text) { text } else { apgcode_named(text).unwrap_or(text) };
    // These codes do not spell out their cells.
    let is_growth = code.strip_prefix("yl").is_some_and(|it| it.starts_with(char::is_numeric));
    if is_growth || code.starts_with("zz_") || code.starts_with("ov_") || code == PATHOLOGICAL {
        return Ok(code.into());
    }
    let pattern = if is_apgcode(code) { code.parse()? } else { Pattern::named(text)? };
    if let Some(warning) = pattern.warnings.first() {
        return Err(Error::input(format!("{} is no object's apgcode: {warning}", quoted(text))));
    }
    let cells = CellList::from(&pattern.cells);
    let Some(orbit) = Orbit::under(table, &cells, MAX_PERIOD) else {
        return Err(Error::input(format!(
            "{} cannot be found, because it is no still life, oscillator or spaceship under {rule}",
            quoted(text)
        )));
    };
    let mut objects = Classifier::new(table).objects_in(&cells, orbit.period());
    if objects.len() == 1 {
        return Ok(objects.remove(0));
    }
    let mut counts = ObjectCounts::new();
    for code in objects {
        *counts.entry(code).or_default() += 1;
    }
    Err(Error::input(format!(
        "{} cannot be found, because a census counts it as {}: look for that instead",
        quoted(text),
        in_words(&counts, rule).join(" and ")
    )))
}

/// Checkpoints store this, so the fields keep their serialised names and meanings. They are in the
/// order by which matches are sorted.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct StoredMatch {
    /// How many objects it left that are not wanted. It is `u64::MAX` if the soup grows, since its
    /// debris is then not counted.
    others: u64,
    /// How many it left that are.
    wanted: u64,
    soup: u64,
    /// As in `xp2_7:3 xs4_33:5`, which takes far less memory than a map.
    objects: String,
    rle: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct MatchList {
    /// How many matches there have been, with those that were not kept.
    pub count: u64,
    /// Sorted only by [`Self::keep_cleanest`].
    kept: Vec<StoredMatch>,
}

impl MatchList {
    /// Adds a soup that left a wanted object, unless it is not clean enough.
    pub fn offer(
        &mut self,
        wanted: &Wanted,
        soup: u64,
        objects: &ObjectCounts,
        grows: bool,
        rle: impl FnOnce() -> String,
    ) {
        let count_where = |is_wanted: bool| {
            let those =
                objects.iter().filter(|(code, _)| wanted.codes.contains(*code) == is_wanted);
            those.map(|(_, count)| count).sum()
        };
        let others = if grows { u64::MAX } else { count_where(false) };
        if others == 0 || !wanted.only {
            let (wanted, objects) = (count_where(true), as_pairs(objects));
            self.kept.push(StoredMatch { others, wanted, soup, objects, rle: rle() });
            self.count += 1;
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.kept.extend(other.kept);
    }

    pub fn len(&self) -> u64 {
        self.kept.len() as u64
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.kept.iter().map(|it| size_of_val(it) + it.objects.len() + it.rle.len()).sum()
    }

    /// Sorts the matches with the cleanest first, and drops all but `most`.
    pub fn keep_cleanest(&mut self, most: u64) {
        self.kept.sort();
        self.kept.truncate(most.try_into().unwrap_or(usize::MAX));
    }

    /// `id` gives the id of the soup with some number.
    pub fn iter(&self, id: impl Fn(u64) -> String) -> impl Iterator<Item = Match> {
        self.kept.iter().map(move |stored| {
            let pairs = stored.objects.split(' ').filter_map(|pair| pair.split_once(':'));
            let objects = pairs.map(|(code, count)| (code.into(), count.parse().unwrap_or(0)));
            Match { id: id(stored.soup), objects: objects.collect(), rle: stored.rle.clone() }
        })
    }
}

/// Writes whole RLEs one after another, each with its id as its name and what it leaves as a comment.
pub(super) fn write_matches(
    out: &mut dyn Write,
    matches: impl Iterator<Item = Match>,
    rule: Rule,
) -> Written {
    for Match { id, objects, rle } in matches {
        let mut pattern = Pattern::from(from_one_line_rle(&rle)?);
        (pattern.name, pattern.rule, pattern.position) = (Some(id), Some(rule), None);
        let in_words = format!("It leaves {}.", in_words(&objects, rule).join(", "));
        pattern.comments = vec![in_words, as_pairs(&objects)];
        out.write_all(pattern.to_text(Format::Rle)?.as_bytes())?;
    }
    Ok(())
}

fn apgcode_named(_: &str) -> Option<&'static str> {
    None
}
