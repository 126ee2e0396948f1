//! `lifewarp identify`.

use super::args::{EngineArgs, StartArgs};
use super::ending::Ending;
use super::output;
use super::signals::{SecondCtrlC, cancel_on_signals};
use crate::analysis::{IdentifyOptions, Kind, identify};
use crate::error::Result;
use crate::numbers::parse_count;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lifewarp identify pulsar
  lifewarp identify acorn --json
  lifewarp identify --soup 0.5 --size 256")]
pub(super) struct Args {
    /// Give up after N generations [default: 1e6, or sooner if it grows large]
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    generations: Option<u64>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    let options = IdentifyOptions {
        engine: args.engine.options(),
        limit: args.generations,
        ..Default::default()
    };
    let start = args.start.start(&options.engine)?;
    cancel_on_signals(options.canceller.clone(), SecondCtrlC::LeavesAtOnce);
    let identity = identify(&start, &options)?;
    if options.canceller.is_cancelled() {
        output::note("interrupted");
        return Ok(Ending::Interrupted);
    }
    if args.json {
        return output::print_json(&identity).map(|()| Ending::Done);
    }
    output::print(&identity)?;
    if identity.kind == Kind::Unknown {
        output::note("-n sets how many generations it is followed for");
    }
    Ok(Ending::Done)
}
