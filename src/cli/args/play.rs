//! The arguments that `view` and `term` share.

use std::path::PathBuf;

use super::LimitArgs;
use crate::engine::Options;
use crate::error::Result;
use crate::export::{OutputKind, not_a_still};
use crate::run::{Player, Run, RunOptions, Speed};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Playing")]
pub(in crate::cli) struct PlayArgs {
    /// Start running, not paused
    #[arg(long)]
    play: bool,
    /// Generations a second, or max [default: 30]
    #[arg(long, value_name = "RATE")]
    pub speed: Option<Speed>,
    /// On leaving, save as .rle, .cells, .lif or .mc (each also with .gz), .npy, .csv, .pbm, .png, .svg or .lwc; may be repeated. With no other start, the pattern in FILE is opened
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub outputs: Vec<PathBuf>,
    #[command(flatten)]
    pub limits: LimitArgs,
}

impl PlayArgs {
    pub fn options(&self, engine: Options) -> Result<RunOptions> {
        for path in &self.outputs {
            if OutputKind::of(path)?.is_animation() {
                return Err(not_a_still());
            }
        }
        let (big_limit, until) = (self.limits.limit(), self.limits.until);
        let outputs = self.outputs.clone();
        Ok(RunOptions { engine, big_limit, until, outputs, ..RunOptions::default() })
    }

    pub fn player(&self, run: Run) -> Player {
        let mut player = Player::new(run, self.speed.unwrap_or_default());
        if self.play {
            player.toggle();
        }
        player
    }
}
