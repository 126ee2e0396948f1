//! The colours of cells, shared by the window, the terminal and pictures.

use std::str::FromStr;

use crate::error::{Error, Result, quoted};
use crate::life::Rule;
use crate::life::rule::Family;

pub(crate) type Rgb = [u8; 3];

/// A set of colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Theme {
    /// Bright cells on a dark ground.
    #[default]
    Dark,
    /// Dark cells on a light ground.
    Light,
}

impl FromStr for Theme {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "dark" => Ok(Self::Dark),
            "light" => Ok(Self::Light),
            _ => Err(Error::input(format!("{} is no theme: choose dark or light", quoted(text)))),
        }
    }
}

/// From this many pixels a cell, grid lines have fully faded in.
pub(crate) const FULL_LINES_FROM: u32 = 8;

/// How bright the emptiest block is, where this share of the cells is alive. A lone glider must
/// stand out, but the ash of a soup must leave room for what is denser.
pub(crate) fn faintest(density: f64) -> f32 {
    let sparseness = (-density.log10() / 2.0 - 1.0).clamp(0.0, 1.0);
    0.26 + 0.6 * sparseness as f32
}

#[derive(Clone, Copy)]
pub(crate) struct Palette {
    pub dead: Rgb,
    pub live: Rgb,
    /// The first and the last of a Generations rule's dying states.
    pub dying: [Rgb; 2],
    pub lines: Rgb,
    pub trail: Rgb,
    /// Beyond the edge of a finite grid, and behind the window's controls.
    pub outside: Rgb,
}

impl Palette {
    pub fn of(theme: Theme) -> Self {
        match theme {
            Theme::Dark => Self {
                dead: [16, 20, 28],
                live: [126, 240, 200],
                dying: [[255, 150, 70], [70, 45, 120]],
                lines: [33, 39, 52],
                trail: [88, 70, 200],
                outside: [26, 31, 42],
            },
            Theme::Light => Self {
                dead: [252, 251, 247],
                live: [18, 62, 92],
                dying: [[225, 100, 35], [215, 200, 235]],
                lines: [226, 226, 222],
                trail: [250, 175, 95],
                outside: [239, 239, 237],
            },
        }
    }

    /// A rule's own colours are made for a ground of their own, which is dark unless it says otherwise.
    pub fn for_rule(theme: Theme, rule: Rule) -> Self {
        let own = rule.as_table().map_or(&[][..], |table| &table.colours);
        match own.first() {
            Some(&Some(dead)) => {
                let is_light =
                    dead.iter().map(|&channel| u32::from(channel)).sum::<u32>() > 3 * 128;
                let usual = Self::of(if is_light { Theme::Light } else { Theme::Dark });
                Self { dead, lines: blend(dead, usual.live, 0.1), ..usual }
            }
            Some(None) => Self::of(Theme::Dark),
            None => Self::of(theme),
        }
    }

    /// With other colours for these two states, and lines to suit them.
    pub fn with(self, live: Option<Rgb>, dead: Option<Rgb>) -> Self {
        let live = live.unwrap_or(self.live);
        let lines = dead.map_or(self.lines, |dead| blend(dead, live, 0.1));
        Self { live, dead: dead.unwrap_or(self.dead), lines, ..self }
    }

    pub fn state(&self, state: u8, rule: Rule) -> Rgb {
        const MARKINGS: [Rgb; 4] =
            [[255, 170, 220], [200, 60, 70], [240, 200, 60], [128, 132, 140]];
        let own = rule.as_table().and_then(|table| *table.colours.get(usize::from(state))?);
        own.unwrap_or(match (rule.family(), state) {
            (_, 0) => self.dead,
            (_, 1) => self.live,
            (Family::Marked { .. }, 2) => blend(self.dead, self.trail, 0.45),
            (Family::Marked { .. }, 3..=6) => MARKINGS[usize::from(state) - 3],
            // A dead state is the dimmed colour of the live one before it.
            (Family::Marked { .. }, _) if state.is_multiple_of(2) => {
                blend(self.dead, distinct(state - 1), 0.4)
            }
            (Family::Marked { .. } | Family::Table(_), _) => distinct(state),
            _ => blend(
                self.dying[0],
                self.dying[1],
                f32::from(state - 2) / f32::from(rule.states().max(4) - 3),
            ),
        })
    }

    /// The colour of each [`tone`] at this level.
    pub fn tones(&self, level: u32, rule: Rule, faintest: f32) -> [Rgb; 256] {
        std::array::from_fn(|tone| match tone as u8 {
            tone if level == 0 || tone == 0 => self.state(tone, rule),
            tone => {
                blend(self.dead, self.live, faintest + (1.0 - faintest) * f32::from(tone) / 255.0)
            }
        })
    }
}

/// A density map's value as a place in [`Palette::tones`]. Half the cells alive is the brightest.
/// The window's twin is `brightness` in `shaders/draw/screen.wgsl`.
pub(crate) fn tone(value: u32, level: u32) -> u8 {
    match level {
        0 => value as u8,
        _ => (255.0 * (value as f32 * 0.5f32.powi(2 * level as i32 - 1)).powf(0.75)).ceil() as u8,
    }
}

/// Hues a golden angle apart, so that neighbouring states differ most.
fn distinct(state: u8) -> Rgb {
    let hue = 2.4 * f32::from(state);
    [0.0, 2.1, 4.2].map(|phase| (150.0 + 95.0 * (hue - phase).cos()) as u8)
}

fn blend(from: Rgb, to: Rgb, share: f32) -> Rgb {
    std::array::from_fn(|channel| {
        (f32::from(from[channel]) * (1.0 - share.min(1.0))
            + f32::from(to[channel]) * share.min(1.0))
        .round() as u8
    })
}
