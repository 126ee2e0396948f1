//! `lifewarp run`: checks everything that it can, starts or resumes the job, and reports.

mod checkpoints;
mod driver;
mod progress;
mod records;
mod report;

use std::path::PathBuf;

use checkpoints::{CheckpointArgs, Checkpoints};
use driver::Driver;
use records::{RecordArgs, Records};
use report::Report;

use super::args::{EngineArgs, LimitArgs, PictureArgs, StartArgs, check_distinct};
use super::{Ending, output, process};
use crate::engine::Cluster;
use crate::error::{Error, Result};
use crate::numbers::grouped;
use crate::simulation::OutputKind;
use crate::simulation::Simulation;
use crate::simulation::verify::Verifier;
use crate::simulation::watch::{Attendance, Course};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lifewarp run acorn --until settled --plot acorn.svg
  lifewarp run --soup 0.5 --size 2048 -n 1000 --engine gpu --verify
  lifewarp run glider --size 11x13 -n 200 -o glider.gif
  lifewarp run --soup 0.3 --size 4096 -n 2000 --checkpoint soup.lwc -o soup.png --json")]
pub(super) struct Args {
    /// Check the result against the reference engine
    #[arg(long)]
    verify: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    limits: LimitArgs,
    /// Save the last generation as .rle, .cells, .lif or .mc (each also with .gz), .png or .lwc,
    /// or the run as .gif; may be repeated
    #[arg(short = 'o', long = "output", value_name = "FILE", help_heading = "Saving")]
    outputs: Vec<PathBuf>,
    #[command(flatten)]
    records: RecordArgs,
    #[command(flatten)]
    checkpoints: CheckpointArgs,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    let cluster = Cluster::join()?;
    if cluster.is_follower() {
        // The leader decides when to stop, and needs every shard to save.
        process::catch_interrupts(false);
        return cluster.follow().map(|()| Ending::Done);
    }
    lead(args, &cluster)
}

fn lead(args: &Args, cluster: &Cluster) -> Result<Ending> {
    if !args.limits.has_last() && args.limits.until.is_none() {
        return Err(Error::input(
            "say when to stop: give -n N, --to G or --until still|periodic|settled",
        ));
    }
    let picture = args.picture.options(&args.outputs)?;
    let origin = args.start.start()?.resolve()?;
    let mut stills = Vec::new();
    let mut animations = Vec::new();
    for path in &args.outputs {
        let is_animation = OutputKind::checked(path, &origin, &picture)? == OutputKind::Animation;
        if is_animation { &mut animations } else { &mut stills }.push(path.clone());
    }
    args.records.check(&animations)?;
    // A checkpoint holds the last generation anyway, and more than `-o` would leave of it.
    stills.retain(|path| {
        Some(path) != args.checkpoints.file.as_ref()
            || !matches!(OutputKind::of(path), Ok(OutputKind::Checkpoint))
    });
    check_distinct(args.start.file().map(PathBuf::from).iter().chain(&args.records.stats))?;
    let others = [&args.records.stats, &args.records.plot, &args.checkpoints.file];
    check_distinct(stills.iter().chain(&animations).chain(others.into_iter().flatten()))?;

    let (mut checkpoints, resumed) =
        Checkpoints::open(&args.checkpoints, &origin, args.start.file())?;
    let first = checkpoints.as_ref().map_or(origin.generation, Checkpoints::first_generation);
    let last = args.limits.last(first)?;
    let from = resumed.as_ref().map_or(&origin, |resumed| &resumed.setup).clone();
    if let Some(last) = last.filter(|&last| last < from.generation) {
        return Err(Error::input(format!(
            "the checkpoint is at generation {}, past the {} that was asked for: ask for more, or name another checkpoint",
            grouped(from.generation),
            grouped(last)
        )));
    }

    let options = args.engine.options(last.map(|last| last - from.generation));
    let mut simulation = Simulation::on_cluster(from, &options, cluster)?;
    simulation.set_origin(origin);
    simulation.take_notices().into_iter().for_each(output::note);

    let mut course =
        Course::new(args.limits.until, last, Attendance::Unattended, Default::default());
    let remembered = resumed.map(|resumed| resumed.progress);
    if let (Some(settling), Some(before)) =
        (&mut course.settling, remembered.as_ref().and_then(|kept| kept.settling.clone()))
    {
        *settling = before;
    }
    let records = Records::open(
        &args.records,
        &animations,
        &picture,
        first,
        simulation.generation(),
        remembered.map(|kept| kept.series),
    )?;
    if args.verify && simulation.generation() > first {
        output::note(format_args!(
            "--verify trusts the checkpoint, and covers the run from generation {}",
            grouped(simulation.generation())
        ));
    }
    let verifier = args.verify.then(|| Verifier::new(&mut simulation, last)).transpose()?;

    let mut driver = Driver {
        simulation: &mut simulation,
        course,
        verifier,
        records,
        checkpoints: checkpoints.as_mut(),
    };
    let driven = driver.drive(process::catch_interrupts(cluster.ranks().is_none()));
    let finished = driver.finish(driven, &stills, &picture);
    let finished = finished.inspect_err(|error| {
        checkpoints.iter().for_each(|checkpoints| checkpoints.name_the_last(error))
    })?;

    if finished.ending == Ending::Done
        && finished.outcome.is_none()
        && args.limits.until.is_some()
        && !args.json
    {
        output::note("the limit came before the condition of --until was met");
    }
    let report = Report::new(&mut simulation, &finished, cluster.ranks())?;
    if args.json { output::print_json(&report) } else { output::print(report) }?;
    Ok(finished.ending)
}
