//! A pattern that the pointer holds, because it is being placed or dragged.

use super::clip::Clip;
use crate::life::{Blocks, DensityMap, Point, Rect, Rule};
use crate::settling::{Effort, Lane};

/// The most blocks on a side of the picture.
const MAX_PICTURE_SIDE: u64 = 1024;
/// A clip with more spaceships than this shows no lanes, because they would hide the cells.
const MAX_LANES: usize = 32;

/// A clip, and all that a front end needs to draw it.
pub(crate) struct HeldClip {
    pub(super) clip: Clip,
    /// The cell of the clip that is under the pointer. It may be outside the clip's frame.
    anchor: Point,
    /// The clip's states, or for a very large one its density. Its corner is at (0, 0).
    pub picture: DensityMap,
    /// The rule that gives those states their colours.
    pub rule: Rule,
    /// The rule under which the lanes were worked out.
    pub(super) grid_rule: Rule,
    /// Where the spaceships in the clip will fly, relative to its corner. There are none unless all
    /// of the clip is periodic.
    pub lanes: Vec<Lane>,
}

impl HeldClip {
    /// Holds `clip` by its middle. `grid_rule` is the rule of the grid that it will be placed on.
    pub(super) fn new(clip: Clip, grid_rule: Rule) -> Self {
        let side = clip.frame.width.max(clip.frame.height);
        let level = side.div_ceil(MAX_PICTURE_SIDE).next_power_of_two().ilog2();
        let mut picture = DensityMap::new(Blocks::covering(clip.frame, level));
        picture.add_cells(&clip.cells);
        let has_its_own_states = |rule: &Rule| rule.states() > 2 && !grid_rule.adds_marks_to(*rule);
        let ash = clip.as_ash(grid_rule, Effort::without_a_hint(1024));
        Self {
            anchor: clip.frame.middle(),
            picture,
            grid_rule,
            rule: clip.rule.filter(has_its_own_states).unwrap_or(grid_rule),
            lanes: ash
                .map(|ash| ash.lanes())
                .filter(|all| all.len() <= MAX_LANES)
                .unwrap_or_default(),
            clip,
        }
    }

    /// Holds another generation of the same pattern, whose corner is at `corner` in this one's
    /// frame. The pointer keeps its place, so a spaceship moves along its lane.
    pub(super) fn replaced_by(&self, clip: Clip, corner: Point, grid_rule: Rule) -> Self {
        Self { anchor: self.anchor.minus(corner), ..Self::new(clip, grid_rule) }
    }

    /// The rectangle that the clip covers when the pointer is on `cell`.
    pub fn place_at(&self, cell: Point) -> Rect {
        self.clip.frame.moved(cell.minus(self.anchor))
    }
}
