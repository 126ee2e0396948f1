//! The public type for generations and populations of any size.

use std::fmt;
use std::str::FromStr;

use num_bigint::BigUint;

use crate::error::{Error, Result, quoted};
use crate::numbers::parse_big_count;

/// A number of generations or of cells that may be too large for a `u64`.
///
/// It parses from `1000`, `1e30` or `2^100`, and prints all its digits.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(pub(crate) BigUint);

impl Count {
    /// The number, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        (&self.0).try_into().ok()
    }
}

impl From<u64> for Count {
    fn from(number: u64) -> Self {
        Self(number.into())
    }
}

impl FromStr for Count {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refused = |advice| Error::input(format!("{} is no count: {advice}", quoted(text)));
        parse_big_count(text.trim()).map(Self).map_err(refused)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
