//! Which rules can be asynchronous or noisy, and LifeViewer's way of writing some of them.

use super::family::{Family, Rule};
use super::randomness::Randomness;
use crate::error::{Error, Result, quoted};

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
        let birth = (randomness.synchrony() * 100.0).round();
        (is_hrot && birth / 100.0 == randomness.synchrony())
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
    let percents: Option<Vec<u8>> =
        suffix[1..].split(',').map(|part| part.parse::<u8>().ok()).collect();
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
    let randomness = Randomness::new(synchrony, 0.0, 0).map_err(|error| error.to_string())?;
    Ok((parts.join(","), randomness))
}
