//! The settings of an asynchronous or noisy rule.
//!
//! The settings are part of a `Rule`, so whatever carries a rule carries them: a start, a pattern,
//! an engine's workload, or an edit in the window. `life/draws.rs` turns them into random bits.

use std::fmt;
use std::str::FromStr;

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

    /// Takes from `other` each setting that has its default here.
    pub(crate) fn filled_in_from(self, other: Self) -> Self {
        Self {
            synchrony: if self.is_asynchronous() { self.synchrony } else { other.synchrony },
            noise: if self.has_noise() { self.noise } else { other.noise },
            seed: if self.seed != 0 { self.seed } else { other.seed },
        }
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
