//! A quadtree node as one line of a macrocell file gives it.

/// The level of a two-state leaf, which is 8×8 cells.
pub(super) const PICTURE_LEVEL: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    /// A two-state leaf, with cell (x, y) in bit `8y + x`.
    Picture(u64),
    /// A node's north-west, north-east, south-west and south-east children. At level 1 they are
    /// states, and at higher levels they are node numbers.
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
