//! Asynchronous and noisy rules: their settings, and LifeViewer's way of writing some of them.
//!
//! The settings are part of a [`Rule`], so whatever carries a rule carries them: a start, a pattern,
//! an engine's workload, or an edit in the window. `life/draws.rs` turns them into random bits.

use std::fmt;
use std::str::FromStr;

use super::family::{Family, Rule};
use crate::error::{Error, Result, quoted};

/// How far chance takes part in a run.
///
/// In each generation, every cell works out what the rule gives it. It takes that state with the
/// probability [`Self::synchrony`], and otherwise keeps its own. Then it flips with the probability
/// [`Self::noise`]. The default leaves nothing to chance.
///
/// It prints and parses as `synchrony=0.9 noise=0.001 seed=7`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Randomness {
    synchrony: f64,
    noise: f64,
    seed: u64,
}

// Neither probability is ever NaN.
impl Eq for Randomness {}

impl Default for Randomness {
    fn default() -> Self {
        Self { synchrony: 1.0, noise: 0.0, seed: 0 }
    }
}

impl Randomness {
    /// It is an error unless both probabilities lie between 0 and 1.
    pub fn new(synchrony: f64, noise: f64, seed: u64) -> Result<Self> {
        for (name, probability) in [("synchrony", synchrony), ("noise", noise)] {
            if !(0.0..=1.0).contains(&probability) {
                return Err(Error::input(format!(
                    "the {name} is a probability, from 0 to 1, but {probability} was given"
                )));
            }
        }
        // `abs` turns -0 into 0, so that equal settings print alike.
        Ok(Self { synchrony: synchrony.abs(), noise: noise.abs(), seed })
    }

    /// The probability that a cell follows the rule in a generation.
    pub fn synchrony(self) -> f64 {
        self.synchrony
    }

    /// The probability that a cell flips after that.
    pub fn noise(self) -> f64 {
        self.noise
    }

    /// The seed of the random bits.
    pub fn seed(self) -> u64 {
        self.seed
    }

    pub(crate) fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(crate) fn is_asynchronous(self) -> bool {
        self.synchrony < 1.0
    }

    pub(crate) fn has_noise(self) -> bool {
        self.noise > 0.0
    }

    /// Whether anything is left to chance.
    pub(crate) fn has_effect(self) -> bool {
        self.is_asynchronous() || self.has_noise()
    }

    /// The probabilities that have an effect, for a title or a status line: `synchrony 0.9`.
    pub(crate) fn describe(self) -> String {
        let Self { synchrony, noise, .. } = self;
        match (self.is_asynchronous(), self.has_noise()) {
            (true, true) => format!("synchrony {synchrony}, noise {noise}"),
            (false, true) => format!("noise {noise}"),
            (_, false) => format!("synchrony {synchrony}"),
        }
    }
}

impl fmt::Display for Randomness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { synchrony, noise, seed } = self;
        write!(f, "synchrony={synchrony} noise={noise} seed={seed}")
    }
}

impl FromStr for Randomness {
    type Err = Error;

    /// A setting that is left out has its default.
    fn from_str(text: &str) -> Result<Self> {
        let Self { mut synchrony, mut noise, mut seed } = Self::default();
        for word in text.split_whitespace() {
            let parsed = match word.split_once('=') {
                Some(("synchrony", value)) => value.parse().ok().map(|value| synchrony = value),
                Some(("noise", value)) => value.parse().ok().map(|value| noise = value),
                Some(("seed", value)) => value.parse().ok().map(|value| seed = value),
                _ => None,
            };
            if parsed.is_none() {
                return Err(Error::input(format!(
                    "{} is no setting: they look like synchrony=0.9 noise=0.001 seed=7",
                    quoted(word)
                )));
            }
        }
        Self::new(synchrony, noise, seed)
    }
}

impl Rule {
    /// The synchrony, the noise and their seed, or `None` if nothing is left to chance.
    ///
    /// Rules that differ in these are not equal, but they print alike.
    pub fn randomness(self) -> Option<Randomness> {
        Some(self.randomness).filter(|randomness| randomness.has_effect())
    }

    /// Whether the rule is asynchronous or noisy, so that equal cells need not have equal futures.
    pub(crate) fn is_random(self) -> bool {
        self.randomness.has_effect()
    }

    /// Whether cells can appear in empty space, through B0 or through noise.
    pub(crate) fn fills_empty_space(self) -> bool {
        self.has_b0() || self.randomness.has_noise()
    }

    /// This rule with nothing left to chance.
    pub(crate) fn deterministic(mut self) -> Self {
        self.randomness = Randomness::default();
        self
    }

    /// Replaces the synchrony, the noise and the seed. It is an error if the rule cannot have them.
    /// Whether the result suits a grid is for `check_rule` to say.
    pub(crate) fn with_randomness(mut self, randomness: Randomness) -> Result<Self> {
        if !randomness.has_effect() {
            return Ok(self.deterministic());
        }
        let why = if self.states() > 2 {
            format!("that needs two states, and it has {}", self.states())
        } else if self.range() > 1 {
            format!("that needs a range of 1, and it has {}", self.range())
        } else if self.is_set_relative() {
            "its cells are relative to a background (B0), which chance would break up. Run it with literal B0"
                .into()
        } else {
            self.randomness = randomness;
            return Ok(self);
        };
        Err(Error::input(format!("{self} cannot be asynchronous or noisy: {why}")))
    }

    /// Takes over the settings of the rule that this one replaces, unless it has its own or cannot
    /// have any.
    pub(crate) fn keeping_randomness_of(self, replaced: Self) -> Self {
        if self.is_random() {
            self
        } else {
            self.with_randomness(replaced.randomness).unwrap_or(self)
        }
    }

    /// The suffix with which LifeViewer runs this rule at its synchrony, if there is one.
    pub(crate) fn lifeviewer_suffix(self) -> Option<String> {
        let randomness = self.randomness().filter(|randomness| !randomness.has_noise())?;
        let is_hrot = matches!(self.family(), Family::LargerThanLife(larger) if larger.neighbourhood.is_default());
        let birth = (randomness.synchrony * 100.0).round();
        (is_hrot && birth / 100.0 == randomness.synchrony)
            .then(|| format!(",P100,{birth},{}", 100.0 - birth))
    }
}

/// Takes LifeViewer's `,P<survival>,<birth>,<immunity>` out of an HROT rule string with no spaces.
///
/// Those are the percent chances that a survival happens, that a birth happens, and that a cell which
/// should die is spared. They are a synchrony if survivals are certain, and births and deaths are
/// equally likely to happen.
pub(super) fn split_lifeviewer_suffix(text: &str) -> Result<(String, Randomness), String> {
    let mut parts: Vec<&str> = text.split(',').collect();
    let Some(first) = parts.iter().position(|part| part.starts_with(['P', 'p'])) else {
        return Ok((text.into(), Randomness::default()));
    };
    let is_number = |part: &&&str| part.starts_with(|c: char| c.is_ascii_digit());
    let end = first + 1 + parts[first + 1..].iter().take_while(is_number).count();
    let suffix = parts.drain(first..end).collect::<Vec<_>>().join(",");
    let percents: Option<Vec<u8>> = suffix[1..].split(',').map(|part| part.parse().ok()).collect();
    let synchrony = match percents.as_deref() {
        Some(&[100, birth @ 0..=100, immunity]) if immunity == 100 - birth => {
            f64::from(birth) / 100.0
        }
        Some([0..=100, 0..=100, 0..=100]) => {
            return Err(format!(
                "{} is not a synchrony, which is the only kind of P that runs here: survival must be 100, and birth and immunity must add up to 100, as in P100,90,10",
                quoted(&suffix)
            ));
        }
        _ => {
            return Err(format!(
                "{} is not three whole percentages, for survival, birth and immunity, as in P100,90,10",
                quoted(&suffix)
            ));
        }
    };
    Ok((parts.join(","), Randomness { synchrony, ..Randomness::default() }))
}
