//! The arguments about files that are written.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::life::Rect;
use crate::render::{PictureOptions, Scale, Theme};
use crate::simulation::OutputKind;

#[derive(clap::Args)]
#[command(next_help_heading = "Pictures")]
pub(in crate::cli) struct PictureArgs {
    /// Pixels a cell, such as 8, or cells a pixel, such as 1/16 [default: a handy size]
    #[arg(long, allow_hyphen_values = true)]
    scale: Option<Scale>,
    /// The cells to draw [default: all]
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    region: Option<Rect>,
    /// dark or light [default: dark]
    #[arg(long)]
    theme: Option<Theme>,
}

impl PictureArgs {
    pub fn options(&self, outputs: &[PathBuf]) -> Result<PictureOptions> {
        let is_drawn = |path: &PathBuf| {
            !matches!(OutputKind::of(path), Ok(OutputKind::Pattern(_) | OutputKind::Checkpoint))
        };
        let is_given = self.scale.is_some() || self.region.is_some() || self.theme.is_some();
        if is_given && !outputs.iter().any(is_drawn) {
            return Err(Error::input(
                "--scale, --region and --theme are for pictures, but no .png or .gif was asked for: add one, or drop them",
            ));
        }
        Ok(PictureOptions {
            scale: self.scale,
            region: self.region,
            theme: self.theme.unwrap_or_default(),
        })
    }
}
