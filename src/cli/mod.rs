//! The command line: arguments in, one file for each command. Only this folder prints.

mod adapters;
mod args;
mod output;
mod progress;
mod report;
mod run;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, Result};

/// Conway's Game of Life on the GPU
#[derive(Parser)]
#[command(name = "lifewarp", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  lifewarp run acorn -n 5206                    Run a built-in pattern on the infinite plane
  lifewarp run --soup 0.5 --size 4096 -n 1000   Run a random torus

Exit status: 0 done; 1 the run failed; 2 bad usage or input, or a job too large for this machine;
3 --verify found a difference; 130 interrupted.";

#[derive(Subcommand)]
enum Command {
    /// Run without a window, and report on the last generation
    Run(run::Args),
    /// List the GPUs, with the largest grid that each is known to take
    Adapters(adapters::Args),
}

/// How a command ended, if it did not fail.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Done,
    Interrupted,
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let outcome = dispatch(Cli::parse().command);
    if let Err(error) = &outcome {
        output::error(error);
    }
    ExitCode::from(match outcome {
        Ok(Ending::Done) => 0,
        Ok(Ending::Interrupted) => 130,
        Err(Error::Mismatch { .. }) => 3,
        Err(
            Error::Input(_)
            | Error::Syntax { .. }
            | Error::Read { .. }
            | Error::TooLarge(_)
            | Error::NoAdapter(_),
        ) => 2,
        Err(_) => 1,
    })
}

fn dispatch(command: Command) -> Result<Ending> {
    match command {
        Command::Run(args) => run::run(&args),
        Command::Adapters(args) => adapters::run(&args),
    }
}
