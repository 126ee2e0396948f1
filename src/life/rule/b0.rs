//! The two ways to run a rule with B0, which gives birth in empty space.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, quoted};

/// What the cells stand for under a rule with B0. It prints and parses as its name in lower case.
///
/// Under such a rule the empty background comes alive, and then either stays alive or flashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum B0Mode {
    /// The cells are the live ones, and the rule applies as it is written. It needs a finite grid.
    Literal,
    /// The cells are those that differ from the background, as in Golly. Beyond the edge of a
    /// bounded grid lies more background.
    Relative,
}

impl fmt::Display for B0Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Literal => "literal",
            Self::Relative => "relative",
        })
    }
}

impl FromStr for B0Mode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "literal" => Ok(Self::Literal),
            "relative" => Ok(Self::Relative),
            _ => Err(Error::input(format!(
                "{} is no way to run B0: choose literal or relative",
                quoted(text)
            ))),
        }
    }
}
