//! The user's choice of starts, and the checks that make it ready for a search.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::feed::{Entry, Feed, extend_checksum};
use super::polyplets::{MAX_CELLS, Polyplets};
use crate::error::{Error, Result, printable};
use crate::format::list::{ListEntry, PatternList, one_line_rle};
use crate::format::{ReadOptions, builtin};
use crate::life::{Cells, Pattern, Rule, Universe};
use crate::objects::table_of;

/// What a [`SoupSearch`](crate::SoupSearch) runs. A soup's id is a root and a number. Every other
/// kind of start has just a number, counted from 0.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum StartSource {
    /// apgsearch's random soups.
    #[default]
    Soups,
    /// Every pattern in a file, or on standard input for `-`: RLEs one after another, or one
    /// headerless RLE or apgcode on each line. The list may have any length.
    File(PathBuf),
    /// These patterns. At least one of them must be one that a search can run.
    Patterns(Arc<[Pattern]>),
    /// Every pattern of this many cells that are joined by edges or corners, once for each set of
    /// rotations and reflections.
    Cells(u32),
    /// Collisions of gliders that come from infinitely far away.
    Gliders {
        /// How many gliders.
        count: u32,
        /// A still life or an oscillator for them to hit.
        target: Option<Box<Pattern>>,
    },
}

/// A source of starts other than soups, as checkpoints store it and other ranks receive it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::search) enum SourceSpec {
    /// A list has no name if it is piped, so it is known by the checksum of its first pattern.
    List {
        first_pattern: u64,
    },
    Cells(u32),
    /// The target is one line of RLE.
    Gliders {
        count: u32,
        target: Option<String>,
    },
}

impl SourceSpec {
    /// A word for the source, such as `cells-7`.
    pub fn label(&self) -> String {
        match self {
            Self::List { .. } => "list".into(),
            Self::Cells(cells) => format!("cells-{cells}"),
            Self::Gliders { count, target: None } => format!("gliders-{count}"),
            Self::Gliders { count, target: Some(target) } => {
                format!("gliders-{count}-target-{:08x}", crc32fast::hash(target.as_bytes()))
            }
        }
    }
}

pub(in crate::search) struct OpenSource {
    /// `None` for soups.
    pub spec: Option<SourceSpec>,
    /// The search's rule, which may be the one that a pattern names.
    pub rule: Rule,
    /// `None` unless the starts are listed.
    pub feed: Option<Feed>,
}

impl OpenSource {
    /// Opens a source. Without a `given_rule`, the search takes the rule of the target, or of a
    /// list's first pattern. For a list, this blocks until that first pattern has been read.
    pub fn new(source: &StartSource, given_rule: Option<Rule>) -> Result<Self> {
        let rule = given_rule.unwrap_or_default();
        match source {
            StartSource::Soups => Ok(Self { spec: None, rule, feed: None }),
            StartSource::File(path) => {
                let (input, name) = open(path)?;
                let options = ReadOptions { given_rule, ..ReadOptions::default() };
                let entries = PatternList::new(input, name.clone(), options)?;
                Self::list(entries, move |line| format!("{name}:{line}"), given_rule)
            }
            StartSource::Patterns(patterns) => {
                let patterns = patterns.clone();
                let entries = (0..patterns.len()).map(move |index| {
                    Ok(ListEntry { line: index as u64, pattern: Ok(patterns[index].clone()) })
                });
                Self::list(entries, |index| format!("pattern {index}"), given_rule)
            }
            &StartSource::Cells(cells) => {
                if !(1..=MAX_CELLS).contains(&cells) {
                    return Err(Error::input(format!(
                        "every pattern of {cells} cells cannot be searched: choose from 1 to {MAX_CELLS}"
                    )));
                }
                let feed = Feed::new(Polyplets::new(cells).fuse().map(|cells| Ok(Ok(cells))));
                Ok(Self { spec: Some(SourceSpec::Cells(cells)), rule, feed: Some(feed) })
            }
            StartSource::Gliders { count, target } => {
                let rule = RuleChoice::new(given_rule, target.as_deref());
                let cells = target.as_deref().map(|target| rule.cells_of(target.clone()));
                let cells =
                    cells.transpose().map_err(|why| Error::input(format!("the target {why}")));
                let target = cells?.as_ref().map(one_line_rle);
                let spec = Some(SourceSpec::Gliders { count: *count, target });
                Ok(Self { spec, rule: rule.rule, feed: None })
            }
        }
    }

    /// `place` says where the entry that begins on some line is, for messages.
    fn list(
        entries: impl Iterator<Item = Result<ListEntry>> + Send + 'static,
        place: impl Fn(u64) -> String + Send + 'static,
        given_rule: Option<Rule>,
    ) -> Result<Self> {
        /// Up to this many unreadable entries, such as the lines of a title, may come before the
        /// pattern that gives the search its rule.
        const MAX_PREAMBLE: usize = 1000;
        // Never read past the end, since a terminal would then wait for a second end of file.
        let mut entries = entries.fuse();
        let mut head: Vec<ListEntry> = Vec::new();
        while head.len() <= MAX_PREAMBLE
            && head.last().is_none_or(|entry| entry.pattern.is_err())
            && let Some(entry) = entries.next()
        {
            head.push(entry?);
        }
        let first = head.last().and_then(|entry| entry.pattern.as_ref().ok());
        let rule = RuleChoice::new(given_rule, first);
        let first_pattern = extend_checksum(0, first.map(|pattern| &pattern.cells));
        let check = move |ListEntry { line, pattern }| -> Entry {
            let pattern = pattern.map_err(|error| error.to_string())?;
            rule.cells_of(pattern).map_err(|why| format!("{}: this pattern {why}", place(line)))
        };
        let feed = Feed::new(head.into_iter().map(Ok).chain(entries).map(move |it| it.map(&check)));
        Ok(Self {
            spec: Some(SourceSpec::List { first_pattern }),
            rule: rule.rule,
            feed: Some(feed.refuse_if_none_can_run()?),
        })
    }
}

/// Opens a list, and returns it with its name for messages.
fn open(path: &Path) -> Result<(Box<dyn Read + Send>, String)> {
    let name = printable(&path.to_string_lossy());
    if name == "-" {
        return Ok((Box::new(std::io::stdin()), "standard input".into()));
    } else if !path.exists() && builtin::find(&name).is_some() {
        return Err(Error::input(format!(
            "{name} is a built-in pattern, but a list is a file of RLEs or apgcodes"
        )));
    }
    Ok((Box::new(File::open(path).map_err(Error::reading(path))?), name))
}

#[derive(Clone, Copy)]
struct RuleChoice {
    rule: Rule,
    /// Whether the user chose the rule, so that it replaces the patterns' own.
    is_given: bool,
}

impl RuleChoice {
    fn new(given: Option<Rule>, first: Option<&Pattern>) -> Self {
        let named = first.and_then(|pattern| pattern.rule).map(Rule::without_marks);
        let named = named.filter(|&rule| table_of(rule).is_some());
        Self { rule: given.or(named).unwrap_or_default(), is_given: given.is_some() }
    }

    /// The live cells of a pattern. An error continues a sentence that begins "this pattern".
    fn cells_of(self, pattern: Pattern) -> Entry {
        let rule = self.rule;
        if pattern.rule.is_some_and(|own| own.is_random()) {
            return Err("has synchrony or noise, which a search cannot run".into());
        } else if let Some(own) =
            pattern.rule.filter(|own| !self.is_given && own.without_marks() != rule)
        {
            return Err(format!("names the rule {own}, but the search is under {rule}"));
        } else if pattern.universe.and_then(Universe::unless_plane).is_some() {
            return Err("names a grid, but a search runs on the infinite plane".into());
        } else if pattern.warning_under(rule).is_some() {
            return Err("has boundary cells, which a search cannot run".into());
        }
        let cells: Cells =
            pattern.under(rule).map_err(|why| format!("cannot be run: {why}"))?.cells;
        match cells.highest_state() {
            0 | 1 => Ok(cells),
            state => Err(format!("has cells in state {state}, but {rule} has only two states")),
        }
    }
}
