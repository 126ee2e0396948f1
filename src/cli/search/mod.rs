//! `lifewarp search`: drives a [`SoupSearch`] under a live census table, and prints a summary.

mod census;
mod live;
pub(super) mod merge;
mod text;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use live::LiveTable;
use text::SearchFormatter;

use super::args::{parse_duration, parse_threads, read_pattern};
use super::ending::Ending;
use super::output;
use super::ranks::lead_or_follow;
use super::signals::{SecondCtrlC, cancel_on_signals};
use crate::engine::{Cluster, EngineKind, Options};
use crate::error::{Error, Result};
use crate::format::ReadOptions;
use crate::format::rules::Finder;
use crate::life::Rule;
use crate::numbers::parse_count;
use crate::objects::Symmetry;
use crate::search::{SearchOptions, SoupSearch, StartSource, follow};
use crate::simulation::SLICE;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lifewarp search --soups 1000
  lifewarp search --root mine_ --soups 500 --symmetry D8_1 -o haul.txt
  lifewarp search --soups 500 --rule HighLife --checkpoint search.json --json
  lifewarp search --cells 6 --csv six.csv
  lifewarp search --gliders 3 --soups 50000 --find pulsar --matches pulsars.rle
  lifewarp search --from pulsars.rle
  lifewarp search --gliders 1 --target beehive")]
pub(super) struct Args {
    /// A soup's id is this text and a number [default: the checkpoint's, or a random one]
    #[arg(long, value_name = "TEXT", conflicts_with = "source")]
    root: Option<String>,
    /// How many soups or other starts, such as 1000 or 1e9 [default: all, or until Ctrl-C]
    #[arg(long, short = 'n', value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    soups: Option<u64>,
    /// The first start's number
    #[arg(long, value_name = "I", default_value = "0", value_parser = parse_count, allow_negative_numbers = true)]
    first: u64,
    /// C1, C2_1, C2_2, C2_4, C4_1, C4_4, D2_+1, D2_+2, D2_x, D4_+1, D4_+2, D4_+4, D4_x1, D4_x4, D8_1 or D8_4
    #[arg(long, value_name = "S", default_value = "C1", conflicts_with = "source")]
    symmetry: Symmetry,
    /// A rule of two states and range 1, or its name [default: the first pattern's, or B3/S23]
    #[arg(long)]
    rule: Option<String>,
    /// Leave a start that grows past N cells as unresolved; this allows an explosive rule
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    max_population: Option<u64>,
    /// Run a sample of the soups again on the reference engine
    #[arg(long)]
    verify: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,

    /// Every pattern in FILE, or - for standard input: RLEs, or one headerless RLE or apgcode a line
    #[arg(long, value_name = "FILE", group = "source", help_heading = "Instead of soups")]
    from: Option<PathBuf>,
    /// Every pattern of N cells that are joined by edges or corners
    #[arg(
        long,
        value_name = "N",
        group = "source",
        allow_negative_numbers = true,
        help_heading = "Instead of soups"
    )]
    cells: Option<u32>,
    /// Collisions of N gliders
    #[arg(
        long,
        value_name = "N",
        group = "source",
        allow_negative_numbers = true,
        help_heading = "Instead of soups"
    )]
    gliders: Option<u32>,
    /// A still life or an oscillator for the gliders to hit: a file, a name, an apgcode or RLE
    #[arg(long, value_name = "PATTERN", requires = "gliders", conflicts_with_all = ["from", "cells"], help_heading = "Instead of soups")]
    target: Option<PathBuf>,

    /// Look for the starts that leave this object, given as an apgcode, a name, a file or RLE; may be repeated
    #[arg(long, value_name = "OBJECT", help_heading = "Finding an object")]
    find: Vec<String>,
    /// Take only the starts that leave nothing else
    #[arg(long, requires = "find", help_heading = "Finding an object")]
    only: bool,
    /// Save those starts as RLEs, the cleanest first; - prints them
    #[arg(long, value_name = "FILE", requires = "find", help_heading = "Finding an object")]
    matches: Option<PathBuf>,
    /// How many of the cleanest to save [default: 100000]
    #[arg(long, value_name = "N", requires = "find", value_parser = parse_count, allow_negative_numbers = true, help_heading = "Finding an object")]
    max_matches: Option<u64>,

    /// Save the census as apgsearch's haul text; - prints it
    #[arg(short = 'o', long = "output", value_name = "FILE", help_heading = "Saving")]
    haul: Option<PathBuf>,
    /// Write each soup's id, a tab and its code:count pairs; - prints them
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    each: Option<PathBuf>,
    /// Write a row for each start, with its kind, lifespan, objects and RLE; - prints them
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    csv: Option<PathBuf>,
    /// Save here as the search goes and on Ctrl-C; the same command then goes on from it
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    checkpoint: Option<PathBuf>,
    /// The time between checkpoints, such as 500ms, 60s, 10m or 2h [default: 60s]
    #[arg(long, value_name = "TIME", requires = "checkpoint", value_parser = parse_duration, allow_hyphen_values = true, help_heading = "Saving")]
    checkpoint_every: Option<Duration>,

    /// auto, gpu or cpu [default: auto]
    #[arg(long, help_heading = "The engine")]
    engine: Option<EngineKind>,
    /// Which GPU: its number in `lifewarp adapters`, or part of its name
    #[arg(long, value_name = "NAME", help_heading = "The engine")]
    adapter: Option<String>,
    /// How many threads run soups, or take those that the GPU leaves [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads, allow_negative_numbers = true, help_heading = "The engine")]
    threads: Option<NonZeroUsize>,
    #[arg(long, hide = true, default_value = "")]
    tuning: String,
}

impl Args {
    fn engine(&self) -> Options {
        Options {
            adapter: self.adapter.clone(),
            threads: self.threads,
            tuning: self.tuning.clone(),
            ..self.engine.unwrap_or_default().into()
        }
    }

    fn source(&self, given_rule: Option<Rule>) -> Result<StartSource> {
        Ok(match (&self.from, self.cells, self.gliders) {
            (Some(path), ..) => StartSource::File(path.clone()),
            (_, Some(cells), _) => StartSource::Cells(cells),
            (.., Some(count)) => {
                self.check_target_is_kept()?;
                let options = ReadOptions { given_rule, ..ReadOptions::default() };
                let target = self.target.as_deref().map(|name| read_pattern(name, options));
                StartSource::Gliders { count, target: target.transpose()?.map(Box::new) }
            }
            _ => StartSource::Soups,
        })
    }

    fn check_target_is_kept(&self) -> Result<()> {
        let Some(target) = self.target.as_ref().filter(|path| path.is_file()) else {
            return Ok(());
        };
        let outputs = [&self.haul, &self.each, &self.csv, &self.matches];
        let is_target = |path: &PathBuf| {
            path.is_file() && same_file::is_same_file(path, target).unwrap_or(false)
        };
        if outputs.into_iter().flatten().any(is_target) {
            return Err(Error::input(format!(
                "{} is the target, and would be lost: save to another file",
                target.display()
            )));
        }
        Ok(())
    }

    fn options(&self) -> Result<SearchOptions> {
        let spec = match &self.rule {
            Some(text) => Finder::default().argument(text)?,
            None => Default::default(),
        };
        if spec.universe.is_some_and(|universe| universe != Default::default()) {
            return Err(Error::input(
                "soups are searched on the infinite plane: drop the suffix of --rule",
            ));
        }
        let usual = SearchOptions::default();
        Ok(SearchOptions {
            source: self.source(spec.rule)?,
            root: self.root.clone(),
            first: self.first,
            soups: self.soups,
            symmetry: self.symmetry,
            rule: spec.rule.unwrap_or_default(),
            overrides_rule: spec.rule.is_some(),
            max_population: self.max_population,
            find: self.find.clone(),
            only: self.only,
            matches: self.matches.clone(),
            max_matches: self.max_matches.unwrap_or(usual.max_matches),
            csv: self.csv.clone(),
            keeps_rows: false,
            engine: self.engine(),
            verify: self.verify,
            haul: self.haul.clone(),
            each: self.each.clone(),
            checkpoint: self.checkpoint.clone(),
            checkpoint_every: self.checkpoint_every.unwrap_or(usual.checkpoint_every),
        })
    }
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    lead_or_follow(|cluster| lead(args, cluster), |cluster| follow(cluster, &args.engine()))
}

/// Runs the search, as rank 0 of a cluster or as the only process.
fn lead(args: &Args, cluster: &Cluster) -> Result<Ending> {
    let options = args.options()?;
    let mut search = SoupSearch::on_cluster(&options, cluster)?;
    let second = cluster.ranks().map_or(SecondCtrlC::Exits, |_| SecondCtrlC::OnlyCancels);
    cancel_on_signals(search.canceller(), second);

    let formatter =
        SearchFormatter { rule: search.rule(), symmetry: options.symmetry, noun: search.noun() };
    let mut table = LiveTable::new(formatter);
    let mut has_more = true;
    while has_more {
        has_more = search.advance(SLICE);
        table.update(&mut search);
    }
    drop(table);
    let finished = search.finish();
    // The reader of the pipe has left, as `| head` does. That is not a failure.
    if finished.as_ref().is_err_and(output::is_closed_pipe) {
        return Ok(Ending::Done);
    }
    let report = finished?;
    report.notes_of_kept_files().for_each(output::note);
    if report.soups == 0 && report.skipped > 0 && !report.interrupted {
        return Err(Error::input("the list has no pattern that can be run"));
    }
    if args.matches.is_some() && report.matched > options.max_matches {
        output::note(format_args!(
            "only the cleanest {} matches were saved: --max-matches allows more",
            options.max_matches
        ));
    }
    let text =
        if args.json { output::as_json(&report)? } else { formatter.summary(&report, &options) };
    let files = [&args.haul, &args.each, &args.csv, &args.matches];
    output::print_report(text, files.into_iter().flatten())?;
    Ok(if report.interrupted { Ending::Interrupted } else { Ending::Done })
}
