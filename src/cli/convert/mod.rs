//! `lifewarp convert`: reads a pattern, optionally transforms it, and saves it in another format.
//!
//! `flags` parses `--rotate`, `--flip`, `--crop` and `--add` into a list, and `compose` applies it.

mod compose;
mod flags;

use std::path::PathBuf;

use flags::Transforms;

use super::advice::with_flags;
use super::args::{PictureArgs, RuleArgs, overridden_by, read_pattern};
use super::ending::Ending;
use super::output;
use crate::engine::Options;
use crate::error::Result;
use crate::export::OutputKind;
use crate::format::{LivePixels, ReadOptions};
use crate::life::rule::B0Mode;
use crate::platform::files::check_writable;
use crate::simulation::{Simulation, Start, check_b0, check_states};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lifewarp convert gosper-gun gun.mc
  lifewarp convert gun.mc gun.rle.gz
  lifewarp convert xq4_153 -
  lifewarp convert glider pair.rle --flip x --add eater@-12,9 --rotate 90")]
pub(super) struct Args {
    /// A file in any format, - for standard input, a built-in name or an apgcode
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// .rle, .cells, .lif or .mc (each also with .gz), .npy, .csv, .pbm, .png, .svg or .lwc; - prints RLE
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Which pixels of a .png are live: dark or bright [default: the rarer]
    #[arg(long, value_name = "WHICH")]
    ink: Option<LivePixels>,
    #[command(flatten)]
    rule: RuleArgs,
    #[command(flatten)]
    transforms: Transforms,
    #[command(flatten)]
    picture: PictureArgs,
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    let kind = OutputKind::of(&args.output)?;
    check_writable(&args.output)?;
    let picture = args.picture.options(std::slice::from_ref(&args.output))?;

    let spec = args.rule.spec(Some(&args.input))?;
    let mut pattern =
        read_pattern(&args.input, ReadOptions { ink: args.ink, ..overridden_by(spec) })?;
    if let Some(rule) = spec.rule {
        pattern = pattern.under(rule)?;
    }
    pattern.universe = spec.universe.or(pattern.universe);
    if let Some(mode) = args.rule.b0 {
        check_b0(mode, pattern.rule.unwrap_or_default(), pattern.universe.unwrap_or_default())?;
        pattern.is_literal = mode == B0Mode::Literal;
    }
    if !args.transforms.0.is_empty() {
        pattern = compose::transformed(pattern, &args.transforms.0, spec.rule)?;
    }
    if let Some(rule) = pattern.rule {
        kind.check_marks(rule)?;
        check_states(pattern.highest_state(), &rule)?;
    } else if let Err(why) = check_states(pattern.highest_state(), &Default::default()) {
        output::warn(format_args!("it names no rule, and {}", with_flags(&why)));
    }
    // Pictures, arrays, checkpoints and quadtrees are saved through a simulation.
    let saved = match kind {
        OutputKind::Pattern(_) if pattern.tree.is_none() => pattern.save(&args.output),
        _ => {
            let options = Options { expected_generations: Some(0), ..Options::default() };
            Simulation::with_options(&Start::pattern(pattern), &options)?
                .save_as(&args.output, &picture)
        }
    };
    if !saved.as_ref().is_err_and(output::is_closed_pipe) {
        saved?.iter().for_each(output::warn);
    }
    Ok(Ending::Done)
}
