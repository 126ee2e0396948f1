//! One line of a macrocell file.

pub(super) const PICTURE_LEVEL: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    /// Bit `8y + x`.
    Picture(u64),
    /// North-west, north-east, south-west and south-east: states at level 1, and nodes above it.
    Quarters { level: u32, parts: [u32; 4] },
}

impl Item {
    pub fn level(self) -> u32 {
        match self {
            Self::Picture(_) => PICTURE_LEVEL,
            Self::Quarters { level, .. } => level,
        }
    }
}
