//! Nodes with a position, and padding or trimming the empty space around a root.
//!
//! Quadrants are numbered 0 to 3 in reading order. So within child `i` of a node, quadrant `3 - i`
//! is the one that touches the node's centre.

use super::leaf::Leaf;
use super::node::NodeId;
use super::store::NodeStore;
use crate::error::Result;
use crate::life::{Point, Rect};

/// A node centred on the origin: its south-east child starts at (0, 0). Every cell outside it is dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Root {
    pub id: NodeId,
    pub level: u32,
}

impl Root {
    /// The lowest level of a root. Its children are inner nodes, so it has grandchildren.
    pub const MIN_LEVEL: u32 = Leaf::LEVEL + 2;
    /// The highest level at which every cell is addressable. Such a root covers [`Rect::EVERYWHERE`].
    pub const MAX_ADDRESSABLE_LEVEL: u32 = 62;
    /// The highest level of a root. Recursion takes stack space for each level, so there must be a
    /// limit. This one allows the longest run from the largest file.
    pub const MAX_LEVEL: u32 = crate::numbers::MAX_COUNT_BITS + 16;

    pub const EMPTY: Self = Self { id: NodeId::EMPTY, level: Self::MIN_LEVEL };

    /// The root with its position. All its cells must be addressable.
    pub fn square(self) -> Square {
        let half = 1 << (self.level - 1);
        Square { id: self.id, level: self.level, corner: Point::new(-half, -half) }
    }
}

/// A node, with the position of its north-west corner.
#[derive(Clone, Copy)]
pub(crate) struct Square {
    pub id: NodeId,
    pub level: u32,
    pub corner: Point,
}

impl Square {
    pub fn rect(self) -> Rect {
        Rect::new(self.corner.x, self.corner.y, 1 << self.level, 1 << self.level)
    }
}

impl NodeStore {
    /// The children of an inner node, with their positions.
    pub(super) fn quadrants(&self, Square { id, level, corner }: Square) -> [Square; 4] {
        let (children, half) = (self.children(id), 1 << (level - 1));
        std::array::from_fn(|index| Square {
            id: children[index],
            level: level - 1,
            corner: corner.plus(Point::new(index as i64 % 2 * half, index as i64 / 2 * half)),
        })
    }

    /// Surrounds a root with empty space until it has at least this level.
    pub fn padded(&mut self, mut root: Root, level: u32) -> Result<Root> {
        while root.level < level {
            root = Root { id: self.replace_centre(NodeId::EMPTY, root.id)?, level: root.level + 1 };
        }
        Ok(root)
    }

    /// The smallest root with the same cells. Two trimmed roots are equal exactly if their cells are.
    pub fn trimmed(&mut self, mut root: Root) -> Result<Root> {
        while root.level > Root::MIN_LEVEL && self.is_empty_around_centre(root.id) {
            root = self.centre_root(root)?;
        }
        self.padded(root, Root::MIN_LEVEL)
    }

    fn is_empty_around_centre(&self, node: NodeId) -> bool {
        self.children(node).into_iter().enumerate().all(|(index, child)| {
            let mut outer = self.children(child);
            outer[3 - index] = NodeId::EMPTY;
            outer == [NodeId::EMPTY; 4]
        })
    }

    fn centre_root(&mut self, root: Root) -> Result<Root> {
        Ok(Root {
            id: self.join(self.inner_nodes().centre(self.children(root.id)))?,
            level: root.level - 1,
        })
    }

    /// A copy of `node` that has the half-size node `centre` in its middle.
    fn replace_centre(&mut self, node: NodeId, centre: NodeId) -> Result<NodeId> {
        let (children, inner) = (self.children(node), self.children(centre));
        self.join_with(|store, index| {
            let mut grandchildren = store.children(children[index]);
            grandchildren[3 - index] = inner[index];
            store.join(grandchildren)
        })
    }

    /// The four quadrants of the addressable part of `root`. This adds no node to the store.
    pub(super) fn addressable_quadrants(&self, root: Root) -> [Square; 4] {
        let mut children = self.children(root.id);
        for _ in Root::MAX_ADDRESSABLE_LEVEL..root.level {
            children = self.inner_nodes().centre(children);
        }
        let frame = Root { id: NodeId::EMPTY, level: root.level.min(Root::MAX_ADDRESSABLE_LEVEL) };
        let places = self.quadrants(frame.square());
        std::array::from_fn(|index| Square { id: children[index], ..places[index] })
    }

    /// The addressable part of `root`.
    pub(super) fn addressable(&mut self, root: Root) -> Result<Root> {
        let children = self.addressable_quadrants(root).map(|quadrant| quadrant.id);
        Ok(Root { id: self.join(children)?, level: root.level.min(Root::MAX_ADDRESSABLE_LEVEL) })
    }

    /// A copy of `root` that has `part` as its addressable part.
    pub(super) fn replace_addressable(&mut self, root: Root, part: NodeId) -> Result<Root> {
        if root.level <= Root::MAX_ADDRESSABLE_LEVEL {
            return Ok(Root { id: part, ..root });
        }
        let old_centre = self.centre_root(root)?;
        let new_centre = self.replace_addressable(old_centre, part)?;
        Ok(Root { id: self.replace_centre(root.id, new_centre.id)?, ..root })
    }
}
