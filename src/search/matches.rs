//! Keeps the starts that leave something that is [`Wanted`]. Such a start is a *match*. The fewer
//! other objects it leaves, the *cleaner* it is.

use std::collections::BTreeMap;
use std::io::Write;

use serde::{Deserialize, Serialize};

use super::table::as_pairs;
use super::wanted::Wanted;
use crate::format::Format;
use crate::format::list::from_one_line_rle;
use crate::life::{Pattern, Rule};
use crate::objects::{ObjectCounts, in_words};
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

/// How much of what a soup left is wanted. The cleaner of two soups has the lesser score.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Score {
    /// How many objects are not wanted. It is `u64::MAX` if the soup grows, since its debris is then
    /// not counted.
    others: u64,
    /// How many objects and constellations are wanted.
    wanted: u64,
}

impl Score {
    /// The score of a soup, or `None` unless it is a match. `constellations` is the number of
    /// wanted constellations that the soup left, and `objects` is everything else that it left.
    pub fn of(
        wanted: &Wanted,
        constellations: u64,
        objects: &ObjectCounts,
        grows: bool,
    ) -> Option<Self> {
        let count_where = |is_wanted: bool| -> u64 {
            let those =
                objects.iter().filter(|(code, _)| wanted.codes.contains(*code) == is_wanted);
            those.map(|(_, count)| count).sum()
        };
        let others = if grows { u64::MAX } else { count_where(false) };
        let score = Self { others, wanted: constellations + count_where(true) };
        (score.wanted > 0 && (others == 0 || !wanted.only)).then_some(score)
    }
}

/// Checkpoints store this, so the fields keep their serialised names and meanings. They are in the
/// order by which matches are sorted.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct StoredMatch {
    score: Score,
    soup: u64,
    /// As in `xp2_7:3 xs4_33:5`, which takes far less memory than a map.
    objects: String,
    rle: String,
}

impl StoredMatch {
    fn to_match(&self, id: String) -> Match {
        let pairs = self.objects.split(' ').filter_map(|pair| pair.split_once(':'));
        let objects = pairs.map(|(code, count)| (code.into(), count.parse().unwrap_or(0)));
        Match { id, objects: objects.collect(), rle: self.rle.clone() }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct MatchList {
    /// How many matches there have been, including those that were not kept.
    pub count: u64,
    /// Sorted only by [`Self::keep_cleanest`].
    kept: Vec<StoredMatch>,
}

impl MatchList {
    pub fn add(&mut self, score: Score, soup: u64, objects: &ObjectCounts, rle: String) {
        self.kept.push(StoredMatch { score, soup, objects: as_pairs(objects), rle });
        self.count += 1;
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

    /// The cleanest match, with the number of other objects that it leaves. `id` gives the id of the
    /// soup with some number.
    pub fn cleanest(&self, id: impl Fn(u64) -> String) -> Option<(u64, Match)> {
        self.kept.iter().min().map(|stored| (stored.score.others, stored.to_match(id(stored.soup))))
    }

    /// `id` gives the id of the soup with some number.
    pub fn iter(&self, id: impl Fn(u64) -> String) -> impl Iterator<Item = Match> {
        self.kept.iter().map(move |stored| stored.to_match(id(stored.soup)))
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
