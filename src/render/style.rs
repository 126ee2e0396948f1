//! The choice of what a cell's colour shows.

use std::str::FromStr;

use super::mixed_colours::{mixtures, state_colours};
use super::palette::{ChosenColours, Palette, Rgb, Theme};
use crate::error::{Error, Result, quoted};
use crate::life::{Rule, StateColours};

/// What the colours of a two-state pattern show, or of any pattern where a pixel covers many cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[non_exhaustive]
pub enum Colouring {
    /// [`Self::State`] where single cells can be seen, and [`Self::Activity`] from farther away.
    /// Rule tables, History and Super rules show their states from any distance.
    #[default]
    Auto,
    /// Each state's colour. From far away, a mixture of those that fades with the density.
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
    pub chosen: ChosenColours,
}

impl Style {
    /// Resolves [`Colouring::Auto`] for blocks of this level. Single cells of a multistate rule
    /// always show their state's colour, with no effects. So do larger blocks, by default, if the
    /// states have meanings of their own.
    pub fn at(self, level: u32, rule: Rule) -> Self {
        match (self.colouring, level) {
            (_, 0) if rule.states() > 2 => self.plain(),
            (Colouring::Auto | Colouring::State, 1..) if has_own_colours(rule) => self.plain(),
            (Colouring::Auto, 0) => Self { colouring: Colouring::State, ..self },
            (Colouring::Auto, _) => Self { colouring: Colouring::Activity, ..self },
            _ => self,
        }
    }

    /// The same theme, coloured by state and with no effects.
    pub fn plain(self) -> Self {
        Self { colouring: Colouring::State, has_trails: false, has_glow: false, ..self }
    }

    /// Whether tones index the gradient of [`Palette::ramp`], rather than [`Palette::tones`].
    pub fn is_graded(self) -> bool {
        self != self.plain()
    }

    pub fn palette(self, rule: Rule) -> Palette {
        Palette::for_rule(self.theme, rule).with(self.chosen)
    }

    /// Whether blocks of this level are drawn in the mean colour of their cells.
    pub fn mixes_states(self, level: u32, rule: Rule) -> bool {
        level > 0
            && !self.at(level, rule).is_graded()
            && (rule.states() > 2 || has_own_colours(rule))
    }

    /// The colours that a density map of this level must sum, if it needs any.
    pub fn state_colours(self, level: u32, rule: Rule) -> Option<StateColours> {
        self.mixes_states(level, rule).then(|| state_colours(&self.palette(rule), rule))
    }

    /// The colour of each tone.
    pub fn colours(self, level: u32, rule: Rule, faintest: f32) -> [Rgb; 256] {
        let palette = self.palette(rule);
        if self.is_graded() {
            palette.ramp()
        } else if self.mixes_states(level, rule) {
            mixtures(&palette, rule)
        } else {
            palette.tones(level, rule, faintest)
        }
    }
}

/// Whether the rule's states are more than live, dying and dead, or its file gives them colours.
fn has_own_colours(rule: Rule) -> bool {
    rule.has_history_states()
        || rule.as_table().is_some_and(|table| rule.states() > 2 || !table.colours.is_empty())
}
