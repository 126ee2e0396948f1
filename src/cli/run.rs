//! `lifewarp run`.

use std::path::PathBuf;

use super::args::{EngineArgs, StartArgs, parse_count};
use super::progress::Progress;
use super::report::Report;
use super::{Ending, output};
use crate::error::Result;
use crate::simulation::verify::Verifier;
use crate::simulation::{Observer, SLICE, Simulation};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    start: StartArgs,
    #[arg(short = 'n', value_parser = parse_count)]
    generations: u64,
    #[arg(short)]
    output: Vec<PathBuf>,
    #[arg(long)]
    verify: bool,
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    let mut simulation = Simulation::with_options(
        &args.start.start()?,
        &args.engine.options(Some(args.generations)),
    )?;
    let last = simulation.generation_after(args.generations)?;
    let mut progress = Progress::new(simulation.generation(), Some(last));
    let mut verifier =
        args.verify.then(|| Verifier::new(&mut simulation, Some(last))).transpose()?;
    if let Some(v) = &mut verifier {
        v.visit(&mut simulation)?;
    }
    while simulation.generation() < last {
        let due = verifier.as_ref().map_or(u64::MAX, |v| v.next_visit(simulation.generation()));
        simulation.advance(due.min(last), SLICE)?;
        if let Some(v) = verifier.as_mut().filter(|_| simulation.generation() == due) {
            v.visit(&mut simulation)?;
        }
        progress.update(&simulation);
    }
    drop(progress);
    let verified = verifier.map(|v| v.finish(&mut simulation)).transpose()?;
    for path in &args.output {
        simulation.save_pattern(path)?;
    }
    let report = Report::new(&mut simulation, verified)?;
    if args.json {
        output::print_json(&report)?
    } else {
        output::print(report)?
    }
    Ok(Ending::Done)
}
