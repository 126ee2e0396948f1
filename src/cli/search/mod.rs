//! `lifewarp search`: drives a [`SoupSearch`] under a live census table, and prints a summary.

mod live;
mod text;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use live::LiveTable;
use text::SearchFormatter;

use super::args::{parse_duration, parse_rule, parse_threads};
use super::ending::Ending;
use super::output;
use super::ranks::lead_or_follow;
use super::signals::{SecondCtrlC, cancel_on_signals};
use crate::engine::{Cluster, EngineKind, Options};
use crate::error::{Error, Result};
use crate::numbers::parse_count;
use crate::objects::Symmetry;
use crate::search::{SearchOptions, SoupSearch, follow};
use crate::simulation::SLICE;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lifewarp search --soups 1000
  lifewarp search --root mine_ --soups 500 --symmetry D8_1 -o haul.txt
  lifewarp search --soups 500 --rule HighLife --checkpoint search.json --json")]
pub(super) struct Args {
    /// A soup's id is this text and a number [default: the checkpoint's, or a random one]
    #[arg(long, value_name = "TEXT")]
    root: Option<String>,
    /// How many soups, such as 1000 or 1e9 [default: until Ctrl-C]
    #[arg(long, short = 'n', value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    soups: Option<u64>,
    /// The first soup's number
    #[arg(long, value_name = "I", default_value = "0", value_parser = parse_count, allow_negative_numbers = true)]
    first: u64,
    /// C1, C2_1, C2_2, C2_4, C4_1, C4_4, D2_+1, D2_+2, D2_x, D4_+1, D4_+2, D4_+4, D4_x1, D4_x4, D8_1 or D8_4
    #[arg(long, value_name = "S", default_value = "C1")]
    symmetry: Symmetry,
    /// A rule of two states and range 1, or its name [default: B3/S23]
    #[arg(long)]
    rule: Option<String>,
    /// Run a sample of the soups again on the reference engine
    #[arg(long)]
    verify: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,

    /// Save the census as apgsearch's haul text; - prints it
    #[arg(short = 'o', long = "output", value_name = "FILE", help_heading = "Saving")]
    haul: Option<PathBuf>,
    /// Write each soup's id, a tab and its code:count pairs; - prints them
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    each: Option<PathBuf>,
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

    fn options(&self) -> Result<SearchOptions> {
        let spec = match &self.rule {
            Some(text) => parse_rule(text, Default::default())?,
            None => Default::default(),
        };
        if spec.universe.is_some_and(|universe| universe != Default::default()) {
            return Err(Error::input(
                "soups are searched on the infinite plane: drop the suffix of --rule",
            ));
        }
        let usual_interval = SearchOptions::default().checkpoint_every;
        Ok(SearchOptions {
            root: self.root.clone(),
            first: self.first,
            soups: self.soups,
            symmetry: self.symmetry,
            rule: spec.rule.unwrap_or_default(),
            engine: self.engine(),
            verify: self.verify,
            haul: self.haul.clone(),
            each: self.each.clone(),
            checkpoint: self.checkpoint.clone(),
            checkpoint_every: self.checkpoint_every.unwrap_or(usual_interval),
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

    let formatter = SearchFormatter { rule: options.rule, symmetry: options.symmetry };
    let mut table = LiveTable::new(formatter, options.soups);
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
    let text = if args.json { output::as_json(&report)? } else { formatter.summary(&report) };
    output::print_report(text, args.haul.iter().chain(&args.each))?;
    Ok(if report.interrupted { Ending::Interrupted } else { Ending::Done })
}
