//! `lifewarp console`: a small game that prompts for live cells and prints the next generations.

use std::io::{self, BufRead, IsTerminal, Write};

use super::args::parse_offsets;
use super::ending::Ending;
use super::output;
use crate::error::Result;
use crate::life::{Size, Topology};
use crate::numbers::parse_count;
use crate::simulation::{Simulation, Start};
use crate::term::{self, Answer, Chars};

const CHARS: Chars = Chars { live: '*', dead: ' ' };
const CONTINUE_PROMPT: &str = "Press 'q' to quit or any other key to continue:";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lifewarp console                                   Then press a key, and enter 6,11,12,16
  lifewarp console --size 8x6 -n 12 --topology torus")]
pub(super) struct Args {
    /// The grid: WxH, or N for a square
    #[arg(long, value_name = "WxH", default_value = "5", allow_hyphen_values = true)]
    size: Size,
    /// The last generation to print
    #[arg(short = 'n', long, value_name = "N", default_value = "6", value_parser = parse_count, allow_negative_numbers = true)]
    generations: u64,
    /// bounded, torus, infinite, klein, cross-surface or sphere
    #[arg(long, default_value = "bounded")]
    topology: Topology,
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    // Refuse an impossible grid before asking the player anything.
    args.simulation(Vec::new())?;
    output::until_pipe_closes(|out| play(args, out))
}

impl Args {
    fn simulation(&self, offsets: Vec<u64>) -> Result<Simulation> {
        Simulation::new(&Start::offsets(offsets).size(self.size).topology(self.topology))
    }
}

fn play(args: &Args, out: &mut dyn Write) -> output::Printed<Ending> {
    write!(out, "Welcome! ")?;
    loop {
        writeln!(out, "{CONTINUE_PROMPT}")?;
        out.flush()?;
        match ask_to_go_on()? {
            Answer::GoOn => {}
            Answer::Quit => break,
            Answer::Interrupt => return Ok(Ending::Interrupted),
        }
        let Some(mut simulation) = ask_for_cells(args, out)? else { break };
        for generation in 0..=args.generations {
            if generation > 0 {
                simulation.step(1)?;
            }
            // On the infinite plane, the pattern can grow past the grid.
            let grid = args.size.rect();
            let shown = simulation.bbox()?.map_or(grid, |bbox| grid.union(bbox));
            term::print_generation(out, &mut simulation, Some(shown), CHARS)?;
        }
        writeln!(out, "Good life!")?;
    }
    writeln!(out, "Bye Bye!")?;
    Ok(Ending::Done)
}

/// Reads one key from a terminal, or one line from a pipe.
fn ask_to_go_on() -> Result<Answer> {
    if io::stdin().is_terminal() {
        return term::read_answer();
    }
    Ok(if read_line()?.is_none_or(|line| is_quit(&line)) { Answer::Quit } else { Answer::GoOn })
}

/// Prompts until the player gives valid offsets. Returns `None` if the player quits.
fn ask_for_cells(args: &Args, out: &mut dyn Write) -> output::Printed<Option<Simulation>> {
    loop {
        writeln!(out, "Enter the offsets for the live cells:")?;
        out.flush()?;
        let Some(line) = read_line()?.filter(|line| !is_quit(line)) else { return Ok(None) };
        match parse_offsets(&line).and_then(|offsets| args.simulation(offsets)) {
            Ok(simulation) => return Ok(Some(simulation)),
            Err(problem) => writeln!(out, "Sorry, {problem}.")?,
        }
    }
}

fn is_quit(line: &str) -> bool {
    line.trim().eq_ignore_ascii_case("q")
}

/// Reads a line of standard input. Returns `None` at its end.
fn read_line() -> Result<Option<String>> {
    /// A stream with no line ends must not fill the memory.
    const MAX_LINE_BYTES: u64 = 64 << 20;
    let mut line = Vec::new();
    let read = io::Read::take(io::stdin().lock(), MAX_LINE_BYTES).read_until(b'\n', &mut line);
    let length = read.map_err(crate::Error::reading("standard input".as_ref()))?;
    Ok((length > 0).then(|| String::from_utf8_lossy(&line).into_owned()))
}
