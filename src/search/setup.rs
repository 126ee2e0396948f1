//! Checks a search's options, opens its source, and finds where a checkpoint has left off.

use std::path::Path;

use super::checkpoint::Checkpoint;
use super::options::SearchOptions;
use super::source::{Feed, OpenSource, SourceSpec, StartSource};
use super::spec::{SearchConfig, SearchSpec, searchable_table};
use super::wanted::Wanted;
use crate::error::{Error, Result, quoted};
use crate::format::Format;
use crate::life::Rule;
use crate::numbers::{count_with_noun, grouped};
use crate::platform::fork;

/// A search that is ready to begin, or to go on.
pub(super) struct Setup {
    pub config: SearchConfig,
    pub checkpoint: Checkpoint,
    /// The number after that of the last soup. A list may turn out to end sooner.
    pub end: u64,
    /// If the starts are listed, this reads them, from the first that the checkpoint lacks.
    pub feed: Option<Feed>,
    /// Messages that tell the user of choices made on their behalf, such as to resume.
    pub notes: Vec<String>,
}

impl Setup {
    pub fn new(options: &SearchOptions) -> Result<Self> {
        check_combination(options)?;
        let asked_end = match options.soups {
            None => u64::MAX,
            Some(soups) => options.first.checked_add(soups).ok_or_else(|| {
                Error::input("the soups' numbers would pass 2^64 - 1: take fewer, or begin lower")
            })?,
        };
        let saved = options.checkpoint.as_deref().map(Checkpoint::open).transpose()?.flatten();
        let is_rule_given = options.overrides_rule || options.rule != Rule::default();
        let OpenSource { spec: source, rule, mut feed } =
            OpenSource::new(&options.source, is_rule_given.then_some(options.rule))?;
        let mut notes = Vec::new();
        if rule != options.rule {
            notes.push(format!("searching under {rule}, which the pattern names"));
        }
        let root = match (&options.root, &saved) {
            _ if source.is_some() => String::new(),
            (Some(root), _) => root.clone(),
            (None, Some(saved)) => saved.spec.root.clone(),
            (None, None) => random_root(),
        };
        let spec = SearchSpec {
            root,
            symmetry: options.symmetry.to_string(),
            rule: rule.to_string(),
            source,
            max_population: options.max_population,
            find: wanted(options, rule)?,
        };
        let config = SearchConfig::new(spec.clone(), rule, asked_end)?;
        let count = config.starts.count();
        if count < asked_end && options.first >= count {
            return Err(Error::input(format!(
                "there are only {} such collisions, numbered from 0: begin lower",
                grouped(count)
            )));
        } else if count < asked_end && options.soups.is_some() {
            notes.push(format!("there are only {} such collisions", grouped(count)));
        }

        let mut checkpoint = Checkpoint::new(spec, options.first);
        let resumed = options.checkpoint.as_deref().filter(|_| saved.is_some());
        if let (Some(saved), Some(path)) = (saved, resumed) {
            check_same_search(&saved, &checkpoint, options, path)?;
            let done = count_with_noun(saved.haul.starts(), saved.spec.noun());
            notes.push(format!("going on from {}, after {done}", path.display()));
            checkpoint = saved;
        }
        if let Some(feed) = &mut feed {
            feed.skip_to(checkpoint.next())?;
            if let Some(path) = resumed.filter(|_| feed.checksum != checkpoint.list_checksum) {
                return Err(refusal(
                    path,
                    "is of another list: give the same one from its beginning",
                ));
            }
            checkpoint.list_checksum = feed.checksum;
        }
        // A finished search has nothing left to run either, but its checkpoint has the results.
        if options.first > 0 && checkpoint.haul.soups == 0 {
            feed = feed.map(Feed::refuse_if_none_can_run).transpose()?;
        }
        let end = asked_end.min(count).max(checkpoint.next());
        Ok(Self { config, checkpoint, end, feed, notes })
    }
}

/// Refuses options that would have no effect, or that would destroy the list.
fn check_combination(options: &SearchOptions) -> Result<()> {
    let is_soups = matches!(options.source, StartSource::Soups);
    if !is_soups && (options.root.is_some() || options.symmetry != Default::default()) {
        return Err(Error::input("only soups have a root or a symmetry: leave those out"));
    } else if options.find.is_empty() && (options.only || options.matches.is_some()) {
        return Err(Error::input("there can be no matches without an object to find: name one"));
    }
    if let Some(path) = &options.matches
        && Format::of_path(path).is_some_and(|format| format != Format::Rle)
    {
        return Err(Error::input(format!(
            "{} names a format that holds only one pattern: save the matches as .rle",
            path.display()
        )));
    }
    let StartSource::File(list) = &options.source else { return Ok(()) };
    let list = match list.as_os_str() == "-" {
        true => same_file::Handle::stdin().ok(),
        // Opening a named pipe would wait for its writer.
        false => list.is_file().then(|| same_file::Handle::from_path(list).ok()).flatten(),
    };
    let outputs =
        [&options.haul, &options.each, &options.csv, &options.matches, &options.checkpoint];
    for path in outputs.into_iter().flatten().filter(|path| path.is_file()) {
        if list.is_some() && same_file::Handle::from_path(path).ok() == list {
            return Err(Error::input(format!(
                "{} is the list that is searched, and would be lost: save to another file",
                path.display()
            )));
        }
    }
    Ok(())
}

fn wanted(options: &SearchOptions, rule: Rule) -> Result<Option<Wanted>> {
    if options.find.is_empty() {
        return Ok(None);
    }
    let table = searchable_table(rule)?;
    let mut wanted = Wanted { only: options.only, most: options.max_matches, ..Wanted::default() };
    for text in &options.find {
        wanted.add(text, rule, table)?;
    }
    Ok(Some(wanted))
}

fn random_root() -> String {
    let mut random = fork::unshared_rng();
    let letters: String = std::iter::repeat_with(|| random.alphanumeric()).take(12).collect();
    format!("w_{letters}_")
}

/// Fails unless the search that was `asked` for can continue from the `saved` one.
fn check_same_search(
    saved: &Checkpoint,
    asked: &Checkpoint,
    options: &SearchOptions,
    path: &Path,
) -> Result<()> {
    let Checkpoint { spec, first, haul, each, table, .. } = saved;
    let (noun, own) = (spec.noun(), &asked.spec);
    let lacks_lines =
        each.is_none() && options.each.is_some() || table.is_none() && options.csv.is_some();
    let why = if spec.source != own.source && spec.is_list() && own.is_list() {
        "is of another list: give the same one from its beginning".into()
    } else if (&spec.source, &spec.root, &spec.symmetry, &spec.rule, *first)
        != (&own.source, &own.root, &own.symmetry, &own.rule, asked.first)
    {
        format!(
            "is of another search, in {} and {} from the {noun} {}: ask for the same",
            spec.rule,
            spec.source.as_ref().map_or(spec.symmetry.clone(), SourceSpec::label),
            quoted(&format!("{}{first}", spec.root))
        )
    } else if spec.max_population != own.max_population {
        let limit = spec.max_population.map_or("no limit".into(), |it| format!("a limit of {it}"));
        format!("is of a search with {limit} on the population: ask for the same")
    } else if spec.find != own.find {
        let objects = spec.find.as_ref().map_or("no object".into(), |wanted| {
            let Wanted { codes, constellations, only, most } = wanted;
            let all = Vec::from_iter(codes.iter().chain(constellations).cloned()).join(" or ");
            format!("{}{all} and keeps {most} matches", if *only { "only " } else { "" })
        });
        format!("is of a search that looks for {objects}: ask for the same")
    } else if haul.soups > options.soups.unwrap_or(u64::MAX - first) {
        format!("already has {}: ask for at least as many", count_with_noun(haul.soups, noun))
    } else if lacks_lines && haul.soups > 0 {
        format!(
            "has {noun}s whose lines were not written, so their file would have a gap: do without it"
        )
    } else {
        return Ok(());
    };
    Err(refusal(path, &why))
}

fn refusal(checkpoint: &Path, why: &str) -> Error {
    Error::input(format!("{} {why}, or name another checkpoint", checkpoint.display()))
}
