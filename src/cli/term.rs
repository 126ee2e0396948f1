//! `lifewarp term`: plays a pattern in the terminal, or prints its generations to a pipe.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;

use super::args::{EngineArgs, PlayArgs, ReopenedOutput, StartArgs, parse_every};
use super::ending::Ending;
use super::output;
use super::signals::{SecondCtrlC, cancel_on_signals};
use crate::error::{Error, Result};
use crate::format::would_be_read_inverted;
use crate::generation::Generation;
use crate::run::Run;
use crate::simulation::SLICE;
use crate::term::{self, Answer, Chars};

#[derive(clap::Args)]
#[command(after_help = "\
Keys: Enter runs and pauses, Space or any unused key steps, Tab takes a big step, + and - change
speed, ] and [ zoom, arrows pan, f fits, t follows, l marks dead cells, c switches colour, Ctrl-R
resets, ? shows help and q quits. When standard output is not a terminal, it prints generations 0
to N instead.

Examples:
  lifewarp term glider --size 20 --chars '*0' -n 8
  lifewarp term gosper-gun --play -n 300")]
pub(super) struct Args {
    /// Show one character for each cell: the live one, then the dead one, as in '*.'
    #[arg(long, value_name = "XY", allow_hyphen_values = true)]
    chars: Option<Chars>,
    /// Show only every Kth generation [default: 1]
    #[arg(long, value_name = "K", value_parser = parse_every, allow_negative_numbers = true)]
    every: Option<NonZeroU64>,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    play: PlayArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    let is_terminal = io::stdout().is_terminal();
    if !is_terminal && args.play.limits.limit().is_none() {
        return Err(Error::input(
            "standard output is not a terminal, so give -n N to print generations 0 to N",
        ));
    }
    let options = args.play.options(args.engine.options())?;
    // With a pattern and a pipe this is a batch job like `run`, so `-o` may replace the input.
    let reopened = if is_terminal || !args.start.has_cells() {
        ReopenedOutput::find(&args.start, &options.outputs, &options.engine)?
    } else {
        None
    };
    let (start, reopened) = match reopened {
        Some(ReopenedOutput { start, files }) => (start, files),
        None => (args.start.start(&options.engine)?, Vec::new()),
    };
    let mut run = match is_terminal {
        true => Run::interactive(start.resolve()?, &options)?,
        false => Run::new(&start, &options)?,
    };
    output::notices(run.take_notices());

    let every = args.every.map_or(1, NonZeroU64::get);
    let first = run.simulation().now();
    let ending;
    if is_terminal {
        // Exiting on a second Ctrl-C would leave the terminal in raw mode.
        cancel_on_signals(run.canceller(), SecondCtrlC::OnlyCancels);
        let mut player = args.play.player(run);
        player.every = every;
        ending = term::show(&mut player, args.chars).map(|answer| match answer {
            Answer::Interrupt => Ending::Interrupted,
            _ => Ending::Done,
        });
        run = player.run;
    } else {
        cancel_on_signals(run.canceller(), SecondCtrlC::Exits);
        let chars = args.chars.unwrap_or_default();
        if would_be_read_inverted(chars.live, chars.dead) {
            output::warn(format_args!(
                "with '{}' for live cells and '{}' for dead ones, this output will not open as the same pattern: --chars '*.' does",
                chars.live, chars.dead
            ));
        }
        ending = output::until_pipe_closes(|out| print(out, &mut run, chars, every));
    }
    let can_ask = is_terminal && matches!(ending, Ok(Ending::Done));
    confirm_overwrite(&mut run, &reopened, &first, can_ask);
    run.canceller().cancel();
    let summary = output::finish(&mut run);
    let ending = ending?;
    if let Some(outcome) = summary?.outcome {
        output::note(outcome);
    }
    Ok(ending)
}

/// Asks before a later generation replaces `files`, the outputs from which generation `first` was
/// opened. If there is nobody to ask, the later generation is saved under another name.
fn confirm_overwrite(run: &mut Run, files: &[PathBuf], first: &Generation, can_ask: bool) {
    let Some(file) = files.first() else { return };
    let now = run.simulation().now();
    if now != *first {
        let name = file.display();
        let question = format!("{name} holds generation {first}.\nReplace it by generation {now}?");
        let answer = if can_ask { term::confirm(&question, &run.canceller()) } else { None };
        match answer {
            Some(true) => return,
            Some(false) => {}
            None => run.save_output_beside(file),
        }
    }
    files.iter().for_each(|file| run.skip_output(file));
}

/// Prints the current generation, and then one in `every`, until the run ends.
fn print(out: &mut dyn Write, run: &mut Run, chars: Chars, every: u64) -> output::Printed<Ending> {
    let grid = run.simulation().universe().grid_rect();
    let mut due = Some(run.progress().generation);
    loop {
        let now = run.progress().generation;
        if due == Some(now) {
            term::print_generation(out, run.simulation(), grid, chars)?;
            due = now.checked_add(every);
        }
        if !run.advance_to(due.unwrap_or(u64::MAX), SLICE) {
            let is_cancelled = run.canceller().is_cancelled();
            return Ok(if is_cancelled { Ending::Interrupted } else { Ending::Done });
        }
    }
}
