//! `lifewarp run`: drives a [`Run`] to its end under a progress bar, and prints a [`Report`].

mod bar;
mod report;

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use bar::Bar;
use report::Report;

use super::args::{EngineArgs, LimitArgs, PictureArgs, StartArgs, parse_duration, parse_every};
use super::ending::Ending;
use super::output;
use super::ranks::lead_or_follow;
use super::signals::{SecondCtrlC, cancel_on_signals};
use crate::engine::Cluster;
use crate::error::{Error, Result};
use crate::export::OutputKind;
use crate::numbers::{in_groups, parse_count};
use crate::render::plot::LogAxes;
use crate::run::{Measure, Progress, Run, RunOptions};
use crate::simulation::{SLICE, Until};

/// An animation longer than this gets a warning: it would take over a quarter of an hour to watch.
const MANY_FRAMES: u64 = 30_000;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lifewarp run acorn --until settled --plot acorn.svg
  lifewarp run --soup 0.5 --size 2048 -n 1000 --engine gpu --verify
  lifewarp run --soup 0.5 --size 256 --synchrony 0.8 -n 2000 --average-from 1000
  lifewarp run glider --size 11x13 -n 200 -o glider.gif
  lifewarp run --soup 0.3 --size 4096 -n 2000 --checkpoint soup.lwc -o soup.png --json")]
pub(super) struct Args {
    /// Check the result against the reference engine
    #[arg(long)]
    verify: bool,
    /// Give the digest even of a pattern that hashlife has made vast, which may take long
    #[arg(long)]
    digest: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    limits: LimitArgs,
    /// Stop once there are more than N live cells
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true, help_heading = "When to stop")]
    max_population: Option<u64>,
    /// Report the mean density over the generations after G
    #[arg(long, value_name = "G", value_parser = parse_count, allow_negative_numbers = true)]
    average_from: Option<u64>,
    /// Save the last generation as .rle, .cells, .lif or .mc (each also with .gz), .npy, .csv, .pbm, .png, .svg or .lwc,
    /// or the run as .gif, .mp4, .webm or frame-%04d.png; - prints RLE; may be repeated.
    /// After Ctrl-C it holds the generation reached, unless there is a --checkpoint
    #[arg(short = 'o', long = "output", value_name = "FILE", help_heading = "Saving")]
    outputs: Vec<PathBuf>,
    /// Write a row for each generation; - prints them
    #[arg(long, value_name = "FILE.csv", help_heading = "Saving")]
    stats: Option<PathBuf>,
    /// Plot the same, as .svg or .png
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    plot: Option<PathBuf>,
    /// Make the plot's axes logarithmic: x, y or xy
    #[arg(long, value_name = "AXES", requires = "plot", help_heading = "Saving")]
    log: Option<LogAxes>,
    /// What they hold, of population, live, births and deaths (since the generation before), density and bbox [default: population]
    #[arg(long, value_name = "A,B,…", value_delimiter = ',', help_heading = "Saving")]
    columns: Vec<Measure>,
    /// The generations between rows, points and frames, counted from the first [default: 1]
    #[arg(long, value_name = "K", value_parser = parse_every, allow_negative_numbers = true, help_heading = "Saving")]
    every: Option<NonZeroU64>,
    /// Save here as the run goes and on Ctrl-C; the same command then goes on from it
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    checkpoint: Option<PathBuf>,
    /// The time between checkpoints, such as 500ms, 60s, 10m or 2h [default: 60s]
    #[arg(long, value_name = "TIME", requires = "checkpoint", value_parser = parse_duration, allow_hyphen_values = true, help_heading = "Saving")]
    checkpoint_every: Option<Duration>,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    /// Every path that the run writes to.
    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let others = [&self.stats, &self.plot, &self.checkpoint].into_iter().flatten();
        self.outputs.iter().chain(others)
    }

    fn animation(&self) -> Option<&PathBuf> {
        self.outputs.iter().find(|path| OutputKind::of(path).is_ok_and(OutputKind::is_animation))
    }

    fn options(&self) -> Result<RunOptions> {
        let until = self.limits.condition(self.max_population)?;
        let is_repeated = |index: usize| self.columns[..index].contains(&self.columns[index]);
        if !self.columns.is_empty() && self.stats.is_none() && self.plot.is_none() {
            return Err(Error::input(
                "--columns says what --stats and --plot hold, but neither was asked for: add one, or drop --columns",
            ));
        } else if (1..self.columns.len()).any(is_repeated) {
            return Err(Error::input("--columns names a column twice: name each once"));
        }
        let records = self.stats.is_some() || self.plot.is_some() || self.animation().is_some();
        if self.every.is_some() && !records {
            return Err(Error::input(
                "--every spaces out --stats, --plot and the frames of a .gif or a video, but none was asked for: add one, or drop --every",
            ));
        }
        let defaults = RunOptions::default();
        Ok(RunOptions {
            engine: self.engine.options(),
            limit: None,
            big_limit: self.limits.limit(),
            until,
            max_population: self.max_population,
            average_from: self.average_from,
            columns: if self.columns.is_empty() { defaults.columns } else { self.columns.clone() },
            verify: self.verify,
            outputs: self.outputs.clone(),
            picture: self.picture.options(&self.outputs)?,
            stats: self.stats.clone(),
            plot: self.plot.clone(),
            log_axes: self.log.unwrap_or_default(),
            every: self.every.unwrap_or(defaults.every),
            checkpoint: self.checkpoint.clone(),
            checkpoint_every: self.checkpoint_every.unwrap_or(defaults.checkpoint_every),
        })
    }
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    lead_or_follow(|cluster| lead(args, cluster), Cluster::follow)
}

/// Does the job, as rank 0 of a cluster or as the only process.
fn lead(args: &Args, cluster: &Cluster) -> Result<Ending> {
    let options = args.options()?;
    let mut run = Run::on_cluster(&args.start.start(&options.engine)?, &options, cluster)?;
    let second = cluster.ranks().map_or(SecondCtrlC::Exits, |_| SecondCtrlC::OnlyCancels);
    cancel_on_signals(run.canceller(), second);
    output::notices(run.take_notices());

    let Progress { first, last, .. } = run.progress();
    let frames = last.map_or(0, |last| last.saturating_sub(first) / options.every);
    if let Some(path) = args.animation().filter(|_| frames > MANY_FRAMES && options.until.is_none())
    {
        let (path, frames) = (path.display(), in_groups(&frames));
        output::warn(format_args!("{path} will have some {frames} frames: --every K takes fewer"));
    }

    let mut bar = Bar::new(&run.progress());
    while run.advance(SLICE) {
        bar.update(&mut run);
    }
    drop(bar);
    if run.canceller().is_cancelled() {
        let generation = in_groups(&run.simulation().now());
        output::note(format_args!("interrupted at generation {generation}"));
        if !args.outputs.is_empty() && args.checkpoint.is_none() && second == SecondCtrlC::Exits {
            output::note(
                "saving the files of -o up to there; another Ctrl-C leaves them as they were",
            );
        }
    }
    let finished = run.finish();
    // The only output was a pipe whose reader has left, as `| head` does. Nothing was lost.
    if finished.as_ref().is_err_and(output::is_closed_pipe) && args.files().count() == 1 {
        return Ok(Ending::Done);
    }
    output::notices(run.take_notices());
    let summary = finished?;

    if options.until.is_some() && summary.outcome.is_none() && !summary.was_cancelled && !args.json
    {
        let may_escape =
            options.until == Some(Until::Periodic) && run.simulation().universe().size().is_none();
        let hint =
            if may_escape { "; a pattern that sends ships away needs --until settled" } else { "" };
        output::note(format_args!("the limit came before the condition of --until was met{hint}"));
    }
    if let (Some(from), None) = (options.average_from, summary.mean_density) {
        output::note(format_args!("there is no average, since the run ended by generation {from}"));
    }
    let report = Report::new(run.simulation(), &summary, cluster, args.digest, args.start.soup())?;
    let report = if args.json { output::as_json(&report)? } else { report.to_string() };
    output::print_report(report, args.files())?;
    Ok(if summary.was_cancelled { Ending::Interrupted } else { Ending::Done })
}
