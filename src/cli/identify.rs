//! `lifewarp identify`: says what a pattern is, or what it leaves.

use std::time::{Duration, Instant};

use super::args::{EngineArgs, StartArgs};
use super::ending::Ending;
use super::output;
use super::signals::{SecondCtrlC, cancel_on_signals};
use crate::analysis::{IdentifyOptions, Identity, Kind, identify};
use crate::error::Result;
use crate::numbers::parse_count;
use crate::platform::task::BackgroundTask;
use crate::simulation::{SLICE, Start};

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
    let (engine, limit) = (args.engine.options(), args.generations);
    let options = IdentifyOptions { engine, limit, ..Default::default() };
    let start = args.start.start(&options.engine)?;
    cancel_on_signals(options.canceller.clone(), SecondCtrlC::Exits);
    let Some(identity) = identify_unless_interrupted(start, options)? else {
        output::note("interrupted");
        return Ok(Ending::Interrupted);
    };
    if args.json {
        return output::print_json(&identity).map(|()| Ending::Done);
    }
    output::print(&identity)?;
    if identity.kind == Kind::Unknown {
        output::note("-n sets how many generations it is followed for");
    }
    Ok(Ending::Done)
}

/// Identifies the pattern on another thread, and returns `None` on Ctrl-C. Separating a large
/// cluster into objects can take seconds and cannot be cancelled, so this thread only polls.
fn identify_unless_interrupted(start: Start, options: IdentifyOptions) -> Result<Option<Identity>> {
    const NOTE_AFTER: Duration = Duration::from_secs(5);
    let canceller = options.canceller.clone();
    let mut task = BackgroundTask::start(move |_| identify(&start, &options))?;
    let (started, mut silent_since) = (Instant::now(), Some(Instant::now()));
    loop {
        // Poll often at first, because most answers come at once.
        std::thread::sleep((started.elapsed() / 16).min(SLICE));
        match task.take() {
            _ if canceller.is_cancelled() => return Ok(None),
            Some(identity) => return identity.map(Some),
            None => {}
        }
        if silent_since.take_if(|since| since.elapsed() > NOTE_AFTER).is_some() {
            output::note("still following it; -n sets how far, and Ctrl-C gives up");
        }
    }
}
