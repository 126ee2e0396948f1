//! The command line. This is the only folder that prints, or that names a flag.
//!
//! [`main`] parses the arguments with clap and calls one command. Each command has a module of its
//! own, with an `Args` struct and a `run` function. That function turns the arguments into the
//! library's options, does the work in short time slices, and prints the result. It returns an
//! [`Ending`] or an error, which decides the exit status.
//!
//! The commands share these modules:
//!
//! - `args` has the groups of arguments that several commands take.
//! - `output` prints results, notes and errors, and `advice` rewords the library's hints as flags.
//! - `hints` adds tips to clap's errors.
//! - `signals` turns Ctrl-C into cancellation, and `ranks` divides the roles under MPI.
//!
//! Doc comments on clap's structs, fields and variants are the text of `--help`.

mod adapters;
mod advice;
mod args;
mod bench;
mod console;
mod convert;
mod ending;
mod hints;
mod identify;
mod manual;
mod output;
mod patterns;
mod process;
mod ranks;
mod rules;
mod run;
mod search;
mod signals;
mod sweep;
mod term;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use ending::{Ending, exit_status};

use crate::engine::Launcher;
use crate::error::{Error, Result, revealed};

/// Conway's Game of Life on the GPU
#[derive(Parser)]
#[command(name = "lifewarp", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Invocation>,
}

const EXAMPLES: &str = "\
Examples:
  lifewarp                                      Open the window on something worth watching
  lifewarp view gosper-gun                      Open a built-in pattern, or a file
  lifewarp run acorn --until settled            Run it without a window until it calms down
  lifewarp run --soup 0.5 --size 4096 -n 1000   Run a random torus
  lifewarp identify r-pentomino                 Say what it is, or what it leaves
  lifewarp search --soups 1000                  Count the objects that random soups leave

Exit status: 0 done; 1 the run failed; 2 bad usage or input, or a job too large for this machine;
3 --verify found a difference; 130 interrupted.";

// Only the command that is used has its arguments built, which saves a tenth of a short run.
#[derive(Subcommand)]
#[command(defer = true)]
enum Invocation {
    /// Watch and edit in a window
    View(view::Args),
    /// Run without a window, and report on the last generation
    Run(Box<run::Args>),
    /// Run every combination of some rules, sizes, soups and seeds
    Sweep(sweep::Args),
    /// Say what a pattern is, or what it leaves
    Identify(identify::Args),
    /// Run random soups, a list of patterns or glider collisions, and count the objects that they leave
    Search(Box<search::Args>),
    /// Add up the hauls and checkpoints of several searches
    Merge(search::merge::Args),
    /// Show generations in the terminal
    Term(term::Args),
    /// Play the prompted 5x5 game
    Console(console::Args),
    /// Turn a pattern file into another format
    Convert(convert::Args),
    /// Measure the speed of each engine on this machine
    Bench(bench::Args),
    /// List the GPUs, with the largest grid that each is known to take
    Adapters(adapters::Args),
    /// Search the built-in patterns, or a folder or zip of pattern files
    Patterns(patterns::Args),
    /// List the rules that have a name, and those in .rule files
    Rules(rules::Args),
    /// Print completions for a shell
    Completions(manual::CompletionArgs),
    /// Print the manual page
    #[command(after_help = "Examples:\n  lifewarp man > lifewarp.1")]
    Man,
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    process::prepare();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return refuse(hints::with_hint(error, &every_command())),
    };
    let outcome =
        dispatch(cli.command.unwrap_or_else(|| Invocation::View(view::Args::demonstration())));
    if let Err(error) = &outcome {
        output::error(error);
    }
    let status = exit_status(&outcome);
    // A failed GPU's driver may still have threads at work, which a normal exit can crash.
    if matches!(outcome, Err(Error::Device(_))) {
        process::exit_at_once(status);
    }
    process::exit_if_a_driver_is_busy(status);
    ExitCode::from(status)
}

/// The command line's description, with the arguments of every command built.
fn every_command() -> clap::Command {
    Cli::command().mut_subcommands(|mut command| {
        command.build();
        command
    })
}

/// Prints clap's help or usage error. Invisible characters in the arguments are shown as escapes.
fn refuse(error: clap::Error) -> ExitCode {
    let text = error.to_string();
    if !error.use_stderr() || revealed(&text) == text {
        error.exit();
    }
    output::print_to_stderr(revealed(text.trim_end()));
    ExitCode::from(2)
}

fn dispatch(command: Invocation) -> Result<Ending> {
    if !matches!(command, Invocation::Run(_) | Invocation::Search(_) | Invocation::Adapters(_))
        && matches!(Launcher::of_this_process(), Launcher::Mpi(_))
    {
        return Err(Error::input(
            "only `lifewarp run` and `lifewarp search` work under mpirun: start this command by itself",
        ));
    }
    match command {
        Invocation::View(args) => view::run(&args),
        Invocation::Run(args) => run::run(&args),
        Invocation::Sweep(args) => sweep::run(&args),
        Invocation::Identify(args) => identify::run(&args),
        Invocation::Search(args) => search::run(&args),
        Invocation::Merge(args) => search::merge::run(&args),
        Invocation::Term(args) => term::run(&args),
        Invocation::Console(args) => console::run(&args),
        Invocation::Convert(args) => convert::run(&args),
        Invocation::Bench(args) => bench::run(&args),
        Invocation::Adapters(args) => adapters::run(&args),
        Invocation::Patterns(args) => patterns::run(&args),
        Invocation::Rules(args) => rules::run(&args),
        Invocation::Completions(args) => manual::completions(&args, Cli::command()),
        Invocation::Man => manual::man_page(every_command()),
    }
}
