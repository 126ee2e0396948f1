//! `lifewarp term`.

use std::io::{self, IsTerminal, Write};

use super::args::{EngineArgs, PlayArgs, StartArgs};
use super::{Ending, output, process};
use crate::error::{Error, Result};
use crate::render::PictureOptions;
use crate::simulation::watch::{Attendance, Course};
use crate::simulation::{SLICE, Simulation};
use crate::term::{self, Answer, Chars};

#[derive(clap::Args)]
#[command(after_help = "\
Keys: Enter runs and pauses, Space or any unused key steps, Tab takes a big step, + and - change
speed, ] and [ zoom, arrows pan, f fits, t follows, l marks dead cells, Ctrl-R resets, ? shows help
and q quits. When standard output is not a terminal, it prints generations 0 to N instead.

Examples:
  lifewarp term glider --size 20 --chars '*0' -n 8
  lifewarp term gosper-gun --play -n 300")]
pub(super) struct Args {
    /// Show one character for each cell: the live one, then the dead one, as in '*.'
    #[arg(long, value_name = "XY", allow_hyphen_values = true)]
    chars: Option<Chars>,
    #[command(flatten)]
    start: StartArgs,
    #[command(flatten)]
    play: PlayArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    let is_terminal = io::stdout().is_terminal();
    if !is_terminal && !args.play.limits.has_last() {
        return Err(Error::input(
            "standard output is not a terminal, so give -n N to print generations 0 to N",
        ));
    }
    let setup = args.start.start()?.resolve()?;
    let last = args.play.limits.last(setup.generation)?;
    args.play.check_outputs(&setup)?;
    let mut simulation = Simulation::from_setup(setup, &args.engine.options(None))?;
    simulation.take_notices().into_iter().for_each(output::note);
    let mut player = args.play.player(simulation, last);

    let ending = if is_terminal {
        term::show(&mut player, args.chars, process::catch_interrupts(false)).map(|answer| {
            if answer == Answer::Interrupt { Ending::Interrupted } else { Ending::Done }
        })
    } else {
        let course = Course::new(player.until, last, Attendance::Unattended, Default::default());
        output::until_pipe_closes(|out| {
            print(out, &mut player.simulation, course, args.chars.unwrap_or_default())
        })
    };
    let saved =
        output::save_all(&mut player.simulation, &args.play.outputs, &PictureOptions::default());
    ending.and_then(|ending| saved.map(|()| ending))
}

fn print(
    out: &mut dyn Write,
    simulation: &mut Simulation,
    mut course: Course,
    chars: Chars,
) -> output::Printed<Ending> {
    let mut printed = None;
    loop {
        let now = simulation.generation();
        if printed < Some(now) {
            term::print_generation(out, simulation, simulation.universe().grid_rect(), chars)?;
            printed = Some(now);
        }
        if let Some(stop) = course.advance(simulation, now.saturating_add(1), SLICE)? {
            out.flush()?;
            stop.outcome().into_iter().for_each(output::note);
            return Ok(Ending::Done);
        }
    }
}
