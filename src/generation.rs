//! A generation number of any size.

use std::fmt;
use std::ops::{Add, AddAssign};

use num_bigint::BigUint;

use crate::numbers::{approximately, brief};

/// The number of a generation, or the distance between two.
///
/// HashLife reaches generations such as 10³⁰, but most runs stay within 64 bits and some stop at
/// every generation. So a number that fits is a plain `u64`, and needs no allocation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Generation {
    Small(u64),
    /// Always above `u64::MAX`, which makes the derived comparisons right. Make one with `from`.
    Large(BigUint),
}

impl Generation {
    /// From the two fields in which files store a generation. See [`Self::to_stored`].
    pub fn from_stored(generation: u64, beyond: &BigUint) -> Self {
        (beyond + generation).into()
    }

    /// The fields `generation` and `beyond` of a stored file: as much as fits in a `u64`, and the rest.
    pub fn to_stored(&self) -> (u64, BigUint) {
        (self.saturated(), self.exact() - self.saturated())
    }

    /// The number, if it fits in a `u64`.
    pub fn to_u64(&self) -> Option<u64> {
        match *self {
            Self::Small(number) => Some(number),
            Self::Large(_) => None,
        }
    }

    /// The number, or `u64::MAX` if it is larger.
    pub fn saturated(&self) -> u64 {
        self.to_u64().unwrap_or(u64::MAX)
    }

    pub fn exact(&self) -> BigUint {
        match self {
            Self::Small(number) => BigUint::from(*number),
            Self::Large(number) => number.clone(),
        }
    }

    /// The number as a float, which is infinite if the number is too large.
    pub fn to_f64(&self) -> f64 {
        approximately(&self.exact())
    }

    /// The number for display: in groups of digits, or as `1.268e30` if it is very long.
    pub fn brief(&self) -> String {
        brief(&self.exact())
    }

    /// The number modulo 2⁶⁴.
    pub fn wrapped(&self) -> u64 {
        match self {
            Self::Small(number) => *number,
            Self::Large(number) => number.iter_u64_digits().next().unwrap_or(0),
        }
    }

    pub fn is_odd(&self) -> bool {
        match self {
            Self::Small(number) => number % 2 == 1,
            Self::Large(number) => number.bit(0),
        }
    }

    /// The distance from `earlier`, which must not be later than this generation.
    pub fn since(&self, earlier: &Self) -> Self {
        match (self.to_u64(), earlier.to_u64()) {
            (Some(later), Some(earlier)) => (later - earlier).into(),
            _ => (self.exact() - earlier.exact()).into(),
        }
    }

    /// Subtracts `fewer`, or gives 0 if that is the larger.
    pub fn saturating_sub(&self, fewer: &Self) -> Self {
        self.since(fewer.min(self))
    }
}

impl fmt::Display for Generation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.exact().fmt(f)
    }
}

impl<T: Into<Generation>> Add<T> for Generation {
    type Output = Self;

    fn add(mut self, more: T) -> Self {
        self += more.into();
        self
    }
}

impl AddAssign for Generation {
    fn add_assign(&mut self, more: Self) {
        if let (Self::Small(number), Some(more)) = (&mut *self, more.to_u64())
            && let Some(sum) = number.checked_add(more)
        {
            *number = sum;
        } else {
            *self = (self.exact() + more.exact()).into();
        }
    }
}

impl From<u64> for Generation {
    fn from(number: u64) -> Self {
        Self::Small(number)
    }
}

impl From<BigUint> for Generation {
    fn from(number: BigUint) -> Self {
        match u64::try_from(&number) {
            Ok(small) => small.into(),
            Err(_) => Self::Large(number),
        }
    }
}

impl PartialEq<u64> for Generation {
    fn eq(&self, other: &u64) -> bool {
        self.to_u64() == Some(*other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_crosses_64_bits_in_both_directions() {
        let before = Generation::from(u64::MAX - 1);
        let mut after = before.clone();
        after += 5.into();
        assert_eq!(after.exact(), (BigUint::from(1u8) << 64) + 3u8);
        assert!(after > u64::MAX.into() && after.is_odd());
        assert_eq!(after.since(&before).to_u64(), Some(5));
        assert_eq!(before.saturating_sub(&after), 0);
        assert_eq!((before.clone() + 5).to_string(), "18446744073709551619");
        assert_eq!(after.to_stored(), (u64::MAX, 4u8.into()));
        assert_eq!(Generation::from_stored(u64::MAX, &4u8.into()), after);
        assert_eq!(Generation::from_stored(u64::MAX - 1, &BigUint::ZERO), before);
    }
}
