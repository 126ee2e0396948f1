//! Shows a rule's own colours where one pixel covers many cells.
//!
//! The engine finds the mean colour of each block's cells. A block is drawn in that colour, and
//! fades toward the background as it gets emptier. `mixed` in `shaders/draw/tones.wgsl` does the
//! same for the window.

use super::palette::{BRIGHTEST, Palette, Rgb, blend, tone};
use super::quantiser::{Quantiser, difference};
use crate::life::{DensityMap, Rule, StateColours};

/// Even the emptiest block has this share of its colour, so that a thin wire can be recognised.
pub(super) const LEAST_SHARE: f32 = 0.45;
/// A picture's palette is made from at most this many of the states' colours.
const MAX_MIXED_STATES: usize = 16;

/// The colour of each state, and how much it counts in a block's mean. A state that stands out
/// from the background counts more, as it does for the eye: a signal shows on its wire, and a live
/// cell on its trail.
pub(super) fn state_colours(palette: &Palette, rule: Rule) -> StateColours {
    let contrast = |colour: Rgb| difference(colour, palette.state(0, rule)) as f32;
    let highest = contrast(palette.state(palette.clearest_state(rule), rule)).max(1.0);
    StateColours::new(|state| {
        let colour = palette.state(state, rule);
        let share = (contrast(colour) / highest).min(1.0);
        (colour, 1 + (share * f32::from(StateColours::MAX_WEIGHT - 1)).round() as u8)
    })
}

/// A palette that has a near match for any block. Tone 0 is the background, [`BRIGHTEST`] is the
/// clearest state, and the tones above that are unused.
pub(super) fn mixtures(palette: &Palette, rule: Rule) -> [Rgb; 256] {
    let background = palette.state(0, rule);
    let states: Vec<Rgb> =
        (1..rule.states()).map(|state| palette.state(state as u8, rule)).collect();
    let clearest = palette.state(palette.clearest_state(rule), rule);
    let pure = spread_out(vec![clearest], &states, MAX_MIXED_STATES.min(states.len()));
    let mut candidates = Vec::new();
    for (index, &one) in pure.iter().enumerate() {
        for &other in &pure[index..] {
            for eighths in 0..8u8 {
                let mixed = blend(one, other, f32::from(eighths) / 8.0);
                let faded = |step: u8| blend(background, mixed, share(f32::from(step) / 12.0, 0.0));
                candidates.extend((0..=12).map(faded));
            }
        }
    }
    let mut colours = [background; 256];
    let chosen = spread_out(pure, &candidates, BRIGHTEST.into());
    for (colour, chosen) in colours[1..=BRIGHTEST.into()].iter_mut().rev().zip(chosen) {
        *colour = chosen;
    }
    colours
}

/// Adds to `chosen` the candidate that is farthest from all of them, until there are `count`.
fn spread_out(mut chosen: Vec<Rgb>, candidates: &[Rgb], count: usize) -> Vec<Rgb> {
    let mut gaps = vec![u32::MAX; candidates.len()];
    for index in 0..count - 1 {
        for (gap, &candidate) in gaps.iter_mut().zip(candidates) {
            *gap = difference(candidate, chosen[index]).min(*gap);
        }
        if chosen.len() == index + 1 {
            let farthest = gaps.iter().zip(candidates).max().map(|(_, &colour)| colour);
            chosen.push(farthest.unwrap_or(chosen[0]));
        }
    }
    chosen
}

/// The share of its mean colour that a block is drawn with. `fullness` is from 0 to 1.
fn share(fullness: f32, faintest: f32) -> f32 {
    let least = faintest.max(LEAST_SHARE);
    least + (1.0 - least) * fullness
}

/// The tone of each block of `map`, in a palette from [`mixtures`]. The map must have colours.
pub(crate) fn tones(map: &DensityMap, mixtures: &[Rgb; 256], faintest: f32) -> Vec<u8> {
    let mut nearest = Quantiser::new(&mixtures[1..=BRIGHTEST.into()]);
    let tone_of = |(&count, mean): (&u32, Rgb)| {
        if count == 0 {
            return 0;
        }
        let fullness = f32::from(tone(count, map.blocks.level)) / 255.0;
        1 + nearest.index_of(blend(mixtures[0], mean, share(fullness, faintest)))
    };
    map.values.iter().zip(map.mean_colours()).map(tone_of).collect()
}
