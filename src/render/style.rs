//! The choice of what a cell's colour shows.

use std::str::FromStr;

use super::palette::{Palette, Rgb, Theme};
use crate::error::{Error, Result, quoted};
use crate::life::Rule;

/// What the colours of a two-state pattern show, or of any pattern where a pixel covers many cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[non_exhaustive]
pub enum Colouring {
    /// [`Self::State`] where single cells can be seen, and [`Self::Activity`] from farther away.
    #[default]
    Auto,
    /// Live or dead, and from far away the density.
    State,
    /// Changing cells are bright, and ash is dark.
    Activity,
    /// Young cells are bright, and old ones dark.
    Age,
}

impl Colouring {
    pub(crate) const ALL: [Self; 4] = [Self::Auto, Self::State, Self::Activity, Self::Age];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::State => "state",
            Self::Activity => "activity",
            Self::Age => "age",
        }
    }
}

impl FromStr for Colouring {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = Self::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(text));
        named.ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::input(format!(
                "cells cannot be coloured by {}: choose one of {names}",
                quoted(text)
            ))
        })
    }
}

/// How cells are coloured, in pictures and in the window alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Style {
    pub theme: Theme,
    pub colouring: Colouring,
    pub has_trails: bool,
    pub has_glow: bool,
}

impl Style {
    /// Resolves [`Colouring::Auto`] for blocks of this level. Single cells of a multistate rule
    /// always show their state's colour, with no effects.
    pub fn at(self, level: u32, rule: Rule) -> Self {
        match (self.colouring, level) {
            (_, 0) if rule.states() > 2 => self.plain(),
            (Colouring::Auto, 0) => Self { colouring: Colouring::State, ..self },
            (Colouring::Auto, _) => Self { colouring: Colouring::Activity, ..self },
            _ => self,
        }
    }

    /// The same theme, coloured by state and with no effects.
    pub fn plain(self) -> Self {
        Self { theme: self.theme, colouring: Colouring::State, has_trails: false, has_glow: false }
    }

    /// Whether tones index the gradient of [`Palette::ramp`], rather than [`Palette::tones`].
    pub fn is_graded(self) -> bool {
        self != self.plain()
    }

    /// The colour of each tone.
    pub fn colours(self, palette: &Palette, level: u32, rule: Rule, faintest: f32) -> [Rgb; 256] {
        if self.is_graded() { palette.ramp() } else { palette.tones(level, rule, faintest) }
    }
}
