//! `lifewarp bench`: measures lifewarp against itself and against Golly.
//!
//! A [`Suite`] is a list of benchmarks. A `Benchmark` has several contenders, each a closure that
//! runs a `Workload` (a start, a rule and a number of generations) and returns measurements. The
//! contenders take turns for several rounds, so their ratios stay fair when the machine's speed
//! drifts. Each records the digest of its final cells in a `DigestCheck`, and no figure is reported
//! unless the digests agree.
//!
//! `suites` says what is measured, and `benchmark` runs the rounds. Most other files define
//! contenders.

mod auto;
mod benchmark;
mod engines;
mod files;
mod golly;
mod hashlife;
mod host;
mod noise;
mod processes;
mod rules;
mod search;
mod suites;
mod sweep;
mod tune;
mod workload;

use benchmark::{Bound, Results, Unit};
use clap::ValueEnum;
use suites::{Settings, Suite};

use super::args::EngineArgs;
use super::ending::Ending;
use super::output;
use crate::engine::{Adapter, EngineKind, InstructionSet};
use crate::error::{Error, Result};
use crate::gpu;
use crate::numbers::{self, metric, three_digits};
use crate::platform::cores;

/// A figure whose spread is more than this share of its median is marked as noisy.
const NOISY: f64 = 0.25;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lifewarp bench --quick
  lifewarp bench sizes --engine cpu --largest 1024 --json")]
pub(super) struct Args {
    /// What to measure [default: sizes rivals]
    #[arg(value_name = "SUITE")]
    suites: Vec<Suite>,
    /// Run every suite
    #[arg(long, conflicts_with = "suites")]
    all: bool,
    /// Timed rounds, after one to warm up
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// The side of the smallest soup in `sizes`, `host` and `tune`
    #[arg(long, value_name = "N", default_value = "256", value_parser = clap::value_parser!(u32).range(1..))]
    smallest: u32,
    /// The side of the largest soup in `sizes`, `host` and `tune` [default: what fits on a GPU, and 65536 on a CPU]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    largest: Option<u32>,
    /// The rule for `tune`, or its name
    #[arg(long, default_value = "B3/S23")]
    rule: String,
    /// Do tiny jobs once, only to see that it all runs
    #[arg(long, conflicts_with_all = ["rounds", "largest"])]
    quick: bool,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    let (options, rule) = (args.engine.options(), args.rule.parse()?);
    let needs_gpu = options.adapter.is_some()
        || matches!(options.engine, EngineKind::Gpu | EngineKind::GpuCell);
    let adapter = match gpu::find(options.adapter.as_deref(), 0) {
        Ok(found) => Some(Adapter::of(found)),
        Err(why) if needs_gpu => return Err(why),
        Err(_) => None,
    };
    let largest = if args.quick { 256 } else { args.largest.unwrap_or(u32::MAX) };
    if args.largest.is_some() && largest < args.smallest {
        return Err(Error::input(format!(
            "--largest {largest} is below --smallest {}: give both",
            args.smallest
        )));
    }
    let rounds = if args.quick { 1 } else { args.rounds.into() };
    let threads = options.threads.map_or_else(cores::allowed, usize::from);
    let model = cores::names().into_iter().next().unwrap_or("unknown".into());
    let cpu = format!("{model}, {}, {threads} threads", InstructionSet::best().name());
    if !args.json {
        let adapter = adapter.as_ref().map_or("none was found".into(), ToString::to_string);
        output::print(format_args!(
            "CPU      {cpu}\nadapter  {adapter}\nEach figure is the median of {rounds} rounds, and their spread."
        ))?;
    }

    let (sides, is_quick) = (args.smallest..=largest, args.quick);
    let settings = Settings { options, adapter, rounds, sides, is_quick, rule };
    let suites = match (args.all, &args.suites[..]) {
        (true, _) => Suite::value_variants(),
        (_, []) => &[Suite::Sizes, Suite::Rivals],
        (_, chosen) => chosen,
    };
    let (mut benchmarks, mut last_title) = (Vec::new(), String::new());
    for &suite in suites {
        settings.run(suite, |results| {
            if results.figures.is_empty() && results.notes.is_empty() {
                return Ok(());
            } else if args.json {
                benchmarks.push(results);
                return Ok(());
            }
            // Results that come one by one share a heading.
            if results.title != last_title {
                output::print(format_args!("\n{}", results.title))?;
                last_title.clone_from(&results.title);
            }
            print(&results)
        })?;
    }
    if args.json {
        output::print_json(
            &serde_json::json!({ "cpu": cpu, "adapter": settings.adapter.as_ref().map(super::adapters::as_json), "rounds": rounds, "trials": benchmarks }),
        )?;
    }
    Ok(Ending::Done)
}

fn print(results: &Results) -> Result<()> {
    let width =
        results.figures.iter().map(|figure| figure.name.chars().count()).fold(28, usize::max);
    for figure in &results.figures {
        let target = figure.target.map_or(String::new(), |bound| {
            let (side, value) = match bound {
                Bound::AtLeast(value) => ("least", value),
                Bound::AtMost(value) => ("most", value),
            };
            let verdict = if figure.met == Some(true) { "met" } else { "MISSED" };
            format!("  target at {side} {}: {verdict}", amount(value, figure.unit))
        });
        let median = amount(figure.median, figure.unit);
        let noise = if figure.spread > NOISY { " (noisy)" } else { "" };
        output::print(format_args!(
            "  {:<width$}  {median:>17}  {:>3.0}%{noise}{target}",
            figure.name,
            100.0 * figure.spread
        ))?;
    }
    results.notes.iter().try_for_each(|note| output::print(format_args!("  {note}")))
}

fn amount(value: f64, unit: Unit) -> String {
    match unit {
        Unit::UpdatesPerSecond => format!("{} updates/s", metric(value)),
        Unit::BytesPerSecond => format!("{}/s", numbers::bytes(value as u64)),
        Unit::FramesPerSecond => format!("{} frames/s", three_digits(value)),
        Unit::SoupsPerSecond => format!("{} soups/s", metric(value)),
        Unit::Seconds => format!("{} s", three_digits(value)),
        Unit::Bytes => numbers::bytes(value as u64),
        Unit::Count => numbers::grouped(value.round() as u64),
        Unit::Ratio => three_digits(value),
    }
}
