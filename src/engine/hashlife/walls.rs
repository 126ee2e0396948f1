//! Where the walls of a bounded grid cross the nodes of a step.
//!
//! The recursion cuts up a node in the same way whatever its cells. So the walls can lie in only a few
//! dozen ways in the nodes of one level, and all of those are listed before a step begins. Each gets
//! a tag, which is part of the key under which a result is cached.

use rustc_hash::FxHashMap;

use super::leaf_job::BASE_LEVEL;
use crate::life::tree::NodeId;
use crate::life::{Point, Rect};

/// The tag of a node that lies wholly within the walls, or in a universe that has none.
pub(super) const NO_WALLS: NodeId = NodeId::EMPTY;
/// The tag of a node whose centre lies outside the walls, so that its result is empty.
pub(super) const OUTSIDE: NodeId = NodeId::tag(0);

/// One way in which the walls cross a node.
pub(super) struct Walls {
    /// Where cells may live, relative to the node's corner. `None` means everywhere.
    pub bounds: Option<Rect>,
    /// The tags of the nine subnodes that the first round of the recursion advances.
    pub subnodes: [NodeId; 9],
    /// The tags of the four nodes that the second round advances.
    pub groups: [NodeId; 4],
}

#[derive(Default)]
pub(super) struct WallTable {
    /// The walls of tag 1, tag 2 and so on.
    walls: Vec<Walls>,
    /// Keyed by a level and the bounds.
    tags: FxHashMap<(u32, Rect), NodeId>,
}

impl WallTable {
    /// The tag of a node of this level whose cells live only in `grid`, which is relative to the
    /// node's corner. It lists the walls of all the smaller nodes too.
    pub fn add(&mut self, grid: Rect, level: u32) -> NodeId {
        let (side, eighth) = (1 << level, 1 << (level - 3));
        let (whole, centre) =
            (Rect::new(0, 0, side, side), Rect::new(2 * eighth, 2 * eighth, side / 2, side / 2));
        let bounds = match grid.intersection(whole) {
            Some(bounds) if bounds == whole => return NO_WALLS,
            Some(bounds) if bounds.intersection(centre).is_some() => bounds,
            _ => return OUTSIDE,
        };
        if let Some(&tag) = self.tags.get(&(level, bounds)) {
            return tag;
        }
        // Tags a half-size node in a square of `count` by `count`, whose first is `inset` from the corner.
        let mut add_part = |index: usize, count: usize, inset: i64| {
            let [x, y] = [index % count, index / count].map(|at| inset + 2 * eighth * at as i64);
            match level {
                BASE_LEVEL => OUTSIDE,
                _ => self.add(bounds.moved(Point::new(-x, -y)), level - 1),
            }
        };
        let subnodes = std::array::from_fn(|index| add_part(index, 3, 0));
        let groups = std::array::from_fn(|index| add_part(index, 2, eighth));
        self.walls.push(Walls { bounds: Some(bounds), subnodes, groups });
        let tag = NodeId::tag(self.walls.len() as u32);
        self.tags.insert((level, bounds), tag);
        tag
    }

    /// The walls of any tag but [`OUTSIDE`].
    pub fn get(&self, tag: NodeId) -> &Walls {
        match tag {
            NO_WALLS => &Walls { bounds: None, subnodes: [NO_WALLS; 9], groups: [NO_WALLS; 4] },
            _ => &self.walls[tag.tag_number() as usize - 1],
        }
    }
}
