//! The colours of cells, shared by the window, the terminal and pictures.

use std::str::FromStr;

use crate::error::{Error, Result, quoted};
use crate::life::rule::Family;
use crate::life::{Blocks, Rule};

pub(crate) type Rgb = [u8; 3];

/// A set of colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[non_exhaustive]
pub enum Theme {
    /// Bright cells on a dark background.
    #[default]
    Dark,
    /// Dark cells on a light background.
    Light,
    /// From red to yellow, as in a fire.
    Ember,
    /// From deep blue to white.
    Ice,
    /// Violet, pink and cyan.
    Neon,
    /// From blue to yellow, which stay distinct under the common kinds of colour blindness.
    Dusk,
}

impl Theme {
    pub(crate) const ALL: [Self; 6] =
        [Self::Dark, Self::Ember, Self::Ice, Self::Neon, Self::Dusk, Self::Light];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Dark => "dark",
            Self::Light => "light",
            Self::Ember => "ember",
            Self::Ice => "ice",
            Self::Neon => "neon",
            Self::Dusk => "dusk",
        }
    }
}

impl FromStr for Theme {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = Self::ALL.into_iter().find(|theme| theme.name().eq_ignore_ascii_case(text));
        named.ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::input(format!("{} is no theme: choose one of {names}", quoted(text)))
        })
    }
}

/// The pixels per cell at which grid lines reach full strength.
pub(crate) const FULL_LINES_FROM: u32 = 8;

/// The last tone of [`Palette::ramp`]. `shaders/draw/tones.wgsl` repeats this and the next two.
pub(crate) const BRIGHTEST: u8 = 250;
/// Where a fresh trail lies on the ramp, from 0 to 1.
pub(crate) const TRAIL_TONE: f32 = 0.3;
/// Where an ordinary live cell lies on the ramp, from 0 to 1.
pub(crate) const LIVE_TONE: f32 = 0.8;

/// The brightness of a block with only one live cell, in a picture of these `blocks` that shows
/// this `population`.
///
/// In a sparse picture it is high, so that a lone glider stands out. In a dense one it is low,
/// which leaves a range of tones for the differences between blocks.
pub(crate) fn faintest(population: u64, blocks: Blocks) -> f32 {
    let density = population as f64 / blocks.cells().area() as f64;
    let sparseness = (-density.log10() / 2.0 - 1.0).clamp(0.0, 1.0);
    0.26 + 0.6 * sparseness as f32
}

/// The five colours of a gradient: dead, trail, warm, live and hot.
type Stops = [Rgb; 5];

const EMBER: Stops = [[14, 9, 12], [128, 30, 78], [232, 88, 38], [255, 198, 84], [255, 253, 228]];
const ICE: Stops = [[7, 13, 25], [26, 80, 156], [52, 160, 226], [172, 230, 255], [255, 255, 255]];
const NEON: Stops = [[15, 9, 28], [100, 32, 176], [248, 66, 172], [116, 236, 255], [255, 255, 255]];
const DUSK: Stops = [[9, 14, 32], [38, 82, 168], [156, 156, 148], [250, 220, 72], [255, 252, 226]];

/// Colours that a user or a script has chosen. They override the theme's and the rule file's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ChosenColours {
    /// The colours of the first 32 states. State 0 is the background, and state 1 a live cell.
    pub states: [Option<Rgb>; 32],
    pub trail: Option<Rgb>,
    pub lines: Option<Rgb>,
    /// The cells from one bold grid line to the next, or 0 for no bold lines.
    pub bold_every: Option<u16>,
}

/// The colours of one [`Theme`].
#[derive(Clone, Copy)]
pub(crate) struct Palette {
    pub dead: Rgb,
    pub live: Rgb,
    /// The colours of the first and the last dying state of a Generations rule.
    pub dying: [Rgb; 2],
    pub lines: Rgb,
    pub trail: Rgb,
    /// The stop of [`Self::ramp`] between `trail` and `live`.
    warm: Rgb,
    /// The last stop of [`Self::ramp`].
    hot: Rgb,
    /// The background past the edge of a finite grid, and behind the window's controls.
    pub outside: Rgb,
    chosen: ChosenColours,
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
                warm: [36, 168, 212],
                hot: [255, 255, 232],
                outside: [26, 31, 42],
                chosen: ChosenColours::default(),
            },
            Theme::Light => Self {
                dead: [252, 251, 247],
                live: [18, 62, 92],
                dying: [[225, 100, 35], [215, 200, 235]],
                lines: [226, 226, 222],
                trail: [250, 175, 95],
                warm: [200, 66, 84],
                hot: [8, 10, 30],
                outside: [239, 239, 237],
                chosen: ChosenColours::default(),
            },
            Theme::Ember => Self::of_ramp(EMBER),
            Theme::Ice => Self::of_ramp(ICE),
            Theme::Neon => Self::of_ramp(NEON),
            Theme::Dusk => Self::of_ramp(DUSK),
        }
    }

    /// Derives a whole palette from the five stops of its gradient.
    fn of_ramp([dead, trail, warm, live, hot]: Stops) -> Self {
        let lighter = |share| blend(dead, [170, 175, 200], share);
        let dying = [warm, blend(dead, trail, 0.6)];
        let (lines, outside) = (lighter(0.12), lighter(0.07));
        Self { dead, trail, warm, live, hot, dying, lines, outside, chosen: Default::default() }
    }

    /// The gradient from dead to most active, as a colour for each tone up to [`BRIGHTEST`].
    pub fn ramp(&self) -> [Rgb; 256] {
        let stops = [0.0, TRAIL_TONE, 0.55, LIVE_TONE, 1.0];
        let colours = [self.dead, self.trail, self.warm, self.live, self.hot];
        std::array::from_fn(|tone| {
            let tone = tone as f32 / f32::from(BRIGHTEST);
            let next = stops.iter().position(|&stop| stop > tone).unwrap_or(stops.len() - 1);
            let share = (tone - stops[next - 1]) / (stops[next] - stops[next - 1]);
            blend(colours[next - 1], colours[next], share)
        })
    }

    /// The colour of the bold grid lines.
    pub fn bold_lines(&self) -> Rgb {
        let strong = if is_light(self.dead) { [60, 60, 70] } else { [190, 200, 225] };
        blend(self.lines, strong, 0.17)
    }

    /// The cells from one bold grid line to the next, or 0 if there are none.
    pub fn bold_every(&self) -> u16 {
        self.chosen.bold_every.unwrap_or(10)
    }

    /// The theme's palette, unless the rule file has colours of its own. Those were chosen for the
    /// rule's own background, which is dark unless the file sets the colour of state 0.
    pub fn for_rule(theme: Theme, rule: Rule) -> Self {
        let own = rule.as_table().map_or(&[][..], |table| &table.colours);
        match own.first() {
            Some(&Some(dead)) => {
                let usual = Self::of(if is_light(dead) { Theme::Light } else { Theme::Dark });
                Self { dead, lines: blend(dead, usual.live, 0.1), ..usual }
            }
            Some(None) => Self::of(Theme::Dark),
            None => Self::of(theme),
        }
    }

    /// Overrides some colours, and adjusts the lines and the ramp to match.
    pub fn with(self, chosen: ChosenColours) -> Self {
        let [dead, live, ..] = chosen.states;
        let (live, trail) = (live.unwrap_or(self.live), chosen.trail.unwrap_or(self.trail));
        let lines = chosen.lines.or(dead.map(|dead| blend(dead, live, 0.1))).unwrap_or(self.lines);
        let (warm, hot) =
            if live == self.live { (self.warm, self.hot) } else { (blend(trail, live, 0.5), live) };
        Self { live, dead: dead.unwrap_or(self.dead), trail, lines, warm, hot, chosen, ..self }
    }

    /// The colour of a cell in `state`. A chosen colour comes first, and then the rule file's.
    pub fn state(&self, state: u8, rule: Rule) -> Rgb {
        const MARKINGS: [Rgb; 4] =
            [[255, 170, 220], [200, 60, 70], [240, 200, 60], [128, 132, 140]];
        let chosen = self.chosen.states.get(usize::from(state)).copied().flatten();
        let own = rule.as_table().and_then(|table| *table.colours.get(usize::from(state))?);
        chosen.or(own).unwrap_or(match (rule.family(), state) {
            (_, 0) => self.dead,
            (_, 1) => self.live,
            (Family::Marked { .. }, 2) => blend(self.dead, self.trail, 0.45),
            (Family::Marked { .. }, 3..=6) => MARKINGS[usize::from(state) - 3],
            // In Super rules, an even state is dead. It gets a dimmed copy of the live state before
            // it.
            (Family::Marked { .. }, _) if state.is_multiple_of(2) => {
                blend(self.dead, distinct(state - 1), 0.4)
            }
            (Family::Marked { .. } | Family::Table(_), _) => distinct(state),
            _ => {
                let share = f32::from(state - 2) / f32::from(rule.states().max(4) - 3);
                blend(self.dying[0], self.dying[1], share)
            }
        })
    }

    /// The state whose brightness differs most from the background's.
    pub fn clearest_state(&self, rule: Rule) -> u8 {
        let brightness = |state: u8| {
            let [red, green, blue] = self.state(state, rule).map(u32::from);
            3 * red + 6 * green + blue
        };
        let states = 1..=(rule.states() - 1) as u8;
        states.max_by_key(|&state| brightness(state).abs_diff(brightness(0))).unwrap_or(1)
    }

    /// The colour of each [`tone`]: of each state at level 0, and of each density above that.
    pub fn tones(&self, level: u32, rule: Rule, faintest: f32) -> [Rgb; 256] {
        std::array::from_fn(|tone| match tone as u8 {
            tone if level == 0 || tone == 0 => self.state(tone, rule),
            tone => {
                blend(self.dead, self.live, faintest + (1.0 - faintest) * f32::from(tone) / 255.0)
            }
        })
    }
}

/// Converts a density map's value to an index into [`Palette::tones`]. A block that is half full is
/// the brightest. `plain` in `shaders/draw/tones.wgsl` must give the same.
pub(crate) fn tone(value: u32, level: u32) -> u8 {
    match level {
        0 => value as u8,
        _ => (255.0 * (value as f32 * 0.5f32.powi(2 * level as i32 - 1)).powf(0.75)).ceil() as u8,
    }
}

pub(crate) fn is_light(colour: Rgb) -> bool {
    colour.iter().map(|&channel| u32::from(channel)).sum::<u32>() > 3 * 128
}

/// A colour for a state that has none. Consecutive states are a golden angle apart in hue.
fn distinct(state: u8) -> Rgb {
    let hue = 2.4 * f32::from(state);
    [0.0, 2.1, 4.2].map(|phase| (150.0 + 95.0 * (hue - phase).cos()) as u8)
}

/// Interpolates linearly: a `share` of 0 gives `from`, and 1 or more gives `to`.
pub(crate) fn blend(from: Rgb, to: Rgb, share: f32) -> Rgb {
    let share = share.min(1.0);
    let mix = |from: u8, to: u8| f32::from(from) * (1.0 - share) + f32::from(to) * share;
    std::array::from_fn(|channel| mix(from[channel], to[channel]).round() as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ramp_runs_one_way_in_brightness_and_dusk_does_for_each_kind_of_cone() {
        let is_steady = |theme: Theme, weights: [f32; 3]| {
            let seen = |colour: &Rgb| -> f32 {
                colour
                    .iter()
                    .zip(weights)
                    .map(|(&value, weight)| f32::from(value).powi(2) * weight)
                    .sum()
            };
            let sign = if theme == Theme::Light { -1.0 } else { 1.0 };
            let ramp = Palette::of(theme).ramp();
            ramp.iter().step_by(10).map(|colour| sign * seen(colour)).is_sorted_by(|a, b| a < b)
        };
        for theme in Theme::ALL {
            assert!(is_steady(theme, [0.21, 0.72, 0.07]), "{theme:?}");
        }
        // With no red cones, and with no green ones.
        assert!(
            is_steady(Theme::Dusk, [0.11, 0.78, 0.11])
                && is_steady(Theme::Dusk, [0.31, 0.65, 0.04])
        );
    }
}
