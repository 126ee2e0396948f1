//! A square about the origin, and how it is made larger and smaller.

use super::forest::{Forest, Id};
use super::leaf::Leaf;
use crate::error::Result;
use crate::life::{Point, Rect};

/// A square whose south-east quarter starts at (0, 0). All that lies outside it is dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Root {
    pub id: Id,
    pub level: u32,
}

impl Root {
    /// Its quarters have quarters.
    pub const LOWEST: u32 = Leaf::LEVEL + 2;
    /// A root of this level is [`Rect::EVERYWHERE`].
    pub const NEAR: u32 = 62;
    /// Each level takes a frame of the stack. This one leaves room for the longest run, from the
    /// largest file.
    pub const HIGHEST: u32 = crate::numbers::MOST_BITS + 16;

    pub const EMPTY: Self = Self { id: Id::EMPTY, level: Self::LOWEST };

    /// Its level must be no higher than [`Self::NEAR`].
    pub fn square(self) -> Square {
        let half = 1 << (self.level - 1);
        Square { id: self.id, level: self.level, corner: Point::new(-half, -half) }
    }
}

/// A square in its place.
#[derive(Clone, Copy)]
pub(crate) struct Square {
    pub id: Id,
    pub level: u32,
    pub corner: Point,
}

impl Square {
    pub fn rect(self) -> Rect {
        Rect::new(self.corner.x, self.corner.y, 1 << self.level, 1 << self.level)
    }
}

impl Forest {
    /// The quarters of a square above the level of leaves.
    pub fn parts(&self, Square { id, level, corner }: Square) -> [Square; 4] {
        let (quarters, half) = (self.quarters(id), 1 << (level - 1));
        std::array::from_fn(|index| Square {
            id: quarters[index],
            level: level - 1,
            corner: corner.plus(Point::new(index as i64 % 2 * half, index as i64 / 2 * half)),
        })
    }

    /// The same cells in a root of at least this level.
    pub fn padded(&mut self, mut root: Root, level: u32) -> Result<Root> {
        while root.level < level {
            root = Root { id: self.with_middle(Id::EMPTY, root.id)?, level: root.level + 1 };
        }
        Ok(root)
    }

    /// `node`, with its middle half replaced.
    fn with_middle(&mut self, node: Id, middle: Id) -> Result<Id> {
        let (mut quarters, inner) = (self.quarters(node), self.quarters(middle));
        for (index, quarter) in quarters.iter_mut().enumerate() {
            let mut parts = self.quarters(*quarter);
            parts[3 - index] = inner[index];
            *quarter = self.join(parts)?;
        }
        self.join(quarters)
    }

    /// The same cells in the smallest root that holds them. Equal cells then have equal roots.
    pub fn trimmed(&mut self, mut root: Root) -> Result<Root> {
        let has_empty_rim = |forest: &Self, node: Id| {
            forest.quarters(node).into_iter().enumerate().all(|(index, quarter)| {
                let mut parts = forest.quarters(quarter);
                parts[3 - index] = Id::EMPTY;
                parts == [Id::EMPTY; 4]
            })
        };
        while root.level > Root::LOWEST && has_empty_rim(self, root.id) {
            root = self.halved(root)?;
        }
        self.padded(root, Root::LOWEST)
    }

    fn halved(&mut self, root: Root) -> Result<Root> {
        Ok(Root { id: self.join(self.middle(self.quarters(root.id)))?, level: root.level - 1 })
    }

    /// The parts of `root` that have 64-bit coordinates, as its four quarters about the origin.
    pub fn near_parts(&self, root: Root) -> [Square; 4] {
        let mut quarters = self.quarters(root.id);
        for _ in Root::NEAR..root.level {
            quarters = self.middle(quarters);
        }
        let places = self.parts(Root { id: Id::EMPTY, level: root.level.min(Root::NEAR) }.square());
        std::array::from_fn(|index| Square { id: quarters[index], ..places[index] })
    }

    /// The same as a root.
    pub fn near(&mut self, root: Root) -> Result<Root> {
        let quarters = self.near_parts(root).map(|part| part.id);
        Ok(Root { id: self.join(quarters)?, level: root.level.min(Root::NEAR) })
    }

    /// `root`, with what [`Self::near`] gave replaced.
    pub(super) fn with_near(&mut self, root: Root, near: Id) -> Result<Root> {
        if root.level <= Root::NEAR {
            return Ok(Root { id: near, ..root });
        }
        let inner = self.halved(root)?;
        let inner = self.with_near(inner, near)?;
        Ok(Root { id: self.with_middle(root.id, inner.id)?, ..root })
    }
}
