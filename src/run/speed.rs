//! How fast a pattern is played.

use std::fmt;

use crate::numbers::{MAX_COUNT_BITS, grouped};

/// The speeds, in generations a second, on the slider and under the + and - keys.
const RATES: [u64; 14] = [1, 2, 4, 8, 15, 30, 60, 120, 240, 500, 1000, 4000, 16_000, 64_000];
const MAX_RATE: u64 = 1_000_000_000_000;
const FLAT_OUT_EXPONENT: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Speed {
    /// Generations a second.
    Rate(u64),
    /// As fast as the engine goes, in steps of up to 2^`exponent`.
    Steps { exponent: usize },
}

impl Speed {
    pub const FLAT_OUT: Self = Self::Steps { exponent: FLAT_OUT_EXPONENT };
    /// The slider's last position, which is [`Self::FLAT_OUT`].
    pub const LAST_NOTCH: usize = RATES.len();

    pub fn faster(self) -> Self {
        match self {
            Self::Rate(rate) => Self::at_notch(RATES.partition_point(|&known| known <= rate)),
            Self::Steps { exponent } => {
                Self::Steps { exponent: (exponent + 1).min(MAX_COUNT_BITS as usize - 62) }
            }
        }
    }

    pub fn slower(self) -> Self {
        match self {
            Self::Steps { exponent } if self != Self::FLAT_OUT => {
                Self::Steps { exponent: exponent - 1 }
            }
            _ => Self::at_notch(self.notch().saturating_sub(1)),
        }
    }

    /// The speed's position on the slider.
    pub fn notch(self) -> usize {
        self.rate().map_or(Self::LAST_NOTCH, |rate| RATES.partition_point(|&known| known < rate))
    }

    pub fn at_notch(notch: usize) -> Self {
        RATES.get(notch).copied().map_or(Self::FLAT_OUT, Self::Rate)
    }

    pub fn rate(self) -> Option<u64> {
        if let Self::Rate(rate) = self { Some(rate) } else { None }
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self::Rate(30)
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match *self {
            Self::Rate(rate) => format!("{} gen/s", grouped(rate)),
            Self::FLAT_OUT => "flat out".into(),
            Self::Steps { exponent } => format!("steps of 2^{exponent}"),
        })
    }
}

impl std::str::FromStr for Speed {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse::<u64>() {
            Ok(rate) => Ok(Self::Rate(rate.clamp(1, MAX_RATE))),
            Err(_) if text == "max" => Ok(Self::FLAT_OUT),
            Err(_) => Err("give generations a second, such as 60, or max"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_rate_is_kept_and_its_neighbours_are_usual_ones() {
        let speed: Speed = "200".parse().unwrap();
        let shown = [speed.slower(), speed, speed.faster()].map(|speed| speed.to_string());
        assert_eq!(shown, ["120 gen/s", "200 gen/s", "240 gen/s"]);
        assert_eq!(Speed::FLAT_OUT.slower().faster().faster().slower(), Speed::FLAT_OUT);
    }
}
