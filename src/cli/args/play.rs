//! The arguments that `view` and `term` share.

use std::path::PathBuf;

use super::LimitArgs;
use crate::error::Result;
use crate::render::PictureOptions;
use crate::simulation::player::{Player, Speed};
use crate::simulation::{OutputKind, not_a_still};
use crate::simulation::{Setup, Simulation};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Playing")]
pub(in crate::cli) struct PlayArgs {
    /// Start running, not paused
    #[arg(long)]
    play: bool,
    /// Generations a second, or max [default: 30]
    #[arg(long, value_name = "RATE")]
    speed: Option<Speed>,
    /// On leaving, save as .rle, .cells, .lif or .mc (each also with .gz), .png or .lwc; may be repeated
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub outputs: Vec<PathBuf>,
    #[command(flatten)]
    pub limits: LimitArgs,
}

impl PlayArgs {
    pub fn check_outputs(&self, setup: &Setup) -> Result<()> {
        self.outputs.iter().try_for_each(|path| {
            match OutputKind::checked(path, setup, &PictureOptions::default())? {
                OutputKind::Animation => Err(not_a_still()),
                _ => Ok(()),
            }
        })
    }

    pub fn player(&self, simulation: Simulation, last: Option<u64>) -> Player {
        let mut player =
            Player::new(simulation, self.limits.until, last, self.speed.unwrap_or_default());
        if self.play {
            player.toggle();
        }
        player
    }
}
