//! The arguments that say how pictures, animations and the window are drawn.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;

use crate::error::{Error, Result};
use crate::export::OutputKind;
use crate::life::Rect;
use crate::render::palette::Rgb;
use crate::render::{AnimationFormat, Colouring, Fit, PictureOptions, Scale, Style, Theme};

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Pictures")]
pub(in crate::cli) struct PictureArgs {
    /// Pixels a cell, such as 8, or cells a pixel, such as 1/16 [default: a handy size]
    #[arg(long, allow_hyphen_values = true)]
    scale: Option<Scale>,
    /// The cells to draw [default: see --fit]
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    region: Option<Rect>,
    /// all, or main, which lets escaped spaceships fly out of the picture [default: main for a GIF,
    /// a video or a picture that would be shrunk, and otherwise all]
    #[arg(long, value_name = "WHAT", conflicts_with = "region")]
    fit: Option<Fit>,
    #[command(flatten)]
    style: StyleArgs,
    /// The colour of live cells, such as gold or '#ffd700'
    #[arg(long, alias = "live-color", value_name = "COLOUR", value_parser = parse_colour)]
    live_colour: Option<Rgb>,
    /// The colour of dead cells
    #[arg(long, alias = "dead-color", value_name = "COLOUR", value_parser = parse_colour)]
    dead_colour: Option<Rgb>,
    /// The colour of grid lines
    #[arg(long, alias = "line-color", value_name = "COLOUR", value_parser = parse_colour)]
    line_colour: Option<Rgb>,
    /// Grid lines: on or off [default: on from 8 pixels a cell]
    #[arg(long, value_name = "SWITCH", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    lines: Option<bool>,
    /// Write the generation below the cells
    #[arg(long)]
    label: bool,
    /// Frames a second [default: 12.5 for a GIF, 30 for a video]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    fps: Option<f64>,
}

// What the window and pictures share. As a doc comment, this would replace the commands' summaries.
#[derive(clap::Args, Default, PartialEq)]
pub(in crate::cli) struct StyleArgs {
    /// dark, ember, ice, neon, dusk (safe for colour-blind eyes) or light [default: dark]
    #[arg(long, alias = "palette")]
    pub theme: Option<Theme>,
    /// state, activity, age, or auto: state up close and activity from afar [default: auto]
    #[arg(long, alias = "color-by", value_name = "WHAT")]
    colour_by: Option<Colouring>,
    /// Colour where cells have lately been
    #[arg(long)]
    trails: bool,
    /// Give bright cells a halo
    #[arg(long)]
    glow: bool,
}

impl StyleArgs {
    /// The style that the flags ask for, with `usual` supplying whatever was not given.
    pub fn or(&self, usual: Style) -> Style {
        Style {
            theme: self.theme.unwrap_or(usual.theme),
            colouring: self.colour_by.unwrap_or(usual.colouring),
            has_trails: self.trails || usual.has_trails,
            has_glow: self.glow || usual.has_glow,
            ..usual
        }
    }
}

fn parse_colour(text: &str) -> Result<Rgb, &'static str> {
    let [red, green, blue, _] = csscolorparser::parse(text)
        .map_err(|_| "give a colour as CSS does, such as gold or '#ffd700'")?
        .to_rgba8();
    Ok([red, green, blue])
}

impl PictureArgs {
    /// Refuses flags that would have no effect on any of the `outputs`.
    pub fn options(&self, outputs: &[PathBuf]) -> Result<PictureOptions> {
        let kinds = outputs.iter().map(|path| OutputKind::of(path)).collect::<Result<Vec<_>>>()?;
        let has_pace = |kind: &OutputKind| matches!(kind, OutputKind::Animation(medium) if *medium != AnimationFormat::Frames);
        if self.fps.is_some() && !kinds.iter().any(has_pace) {
            return Err(Error::input(
                "--fps is the pace of a .gif or a video, but none was asked for: add one, or drop --fps",
            ));
        } else if *self != Self::default() && !kinds.into_iter().any(OutputKind::is_drawn) {
            return Err(Error::input(
                "--scale, --region, --fit, --theme, --label, --lines, --trails, --glow and the colours are for pictures, but no .png or .gif was asked for: add one, or drop them",
            ));
        } else if self.line_colour.is_some() && self.lines == Some(false) {
            return Err(Error::input(
                "--line-colour colours grid lines, but --lines is off: drop one of them",
            ));
        }
        Ok(PictureOptions {
            scale: self.scale,
            region: self.region,
            fit: self.fit,
            live_colour: self.live_colour,
            dead_colour: self.dead_colour,
            line_colour: self.line_colour,
            lines: self.lines.or(self.line_colour.map(|_| true)),
            label: self.label,
            fps: self.fps,
            ..self.style.or(Style::default()).into()
        })
    }
}
