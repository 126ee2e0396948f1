//! The pictures of the cells that the editor sends to its front end.

use crate::engine::{Density, DeviceColours, DeviceMap};
use crate::life::{Blocks, Rect, Rule};
use crate::render::live::ColourParams;
use crate::render::{ActivityBuffer, Style};

/// A front end must take every frame, in order, because activity, ages and trails build on the
/// frames before.
#[allow(clippy::large_enum_variant, reason = "only a frame or two exist at a time")]
pub(crate) enum Frame {
    /// The cells in view, and how to colour them. A GPU engine leaves the map on its device.
    Map { density: Density, params: ColourParams },
    /// The activity of a paused pattern. It replaces the history of the last map's blocks, and
    /// shows from the next map on.
    Activity(ActivityBuffer),
}

/// The largest density map that the front end can draw.
#[derive(Clone, Copy)]
pub(crate) struct MapLimits {
    /// The most blocks in a row or a column.
    pub longest_side: u64,
    /// The most bytes in a map, at four for each block, or twenty if it has colours.
    pub max_bytes: u64,
    /// While the pattern is running, the blocks are made larger if there would be more than this.
    /// That helps a front end that draws in software.
    pub max_blocks_while_running: u64,
}

impl MapLimits {
    /// An empty map of these blocks for drawing in `style`, cut down to the limits if need be.
    pub(super) fn blank_map(
        self,
        Blocks { level, rect }: Blocks,
        style: Style,
        rule: Rule,
    ) -> Density {
        let colours = style.state_colours(level, rule);
        let block_words = 1 + colours.as_ref().map_or(0, |_| DeviceColours::Sums.words() as u64);
        // Align the left edge to a group of blocks, so that a group more often lies within one
        // texel of the engine's tiles.
        let spare = rect.x.rem_euclid(DeviceMap::GROUP as i64);
        let width = (rect.width + spare as u64).min(self.longest_side);
        let max_rows =
            self.max_bytes / (4 * block_words * width.next_multiple_of(DeviceMap::GROUP));
        let height = rect.height.min(self.longest_side).min(max_rows);
        let rect = Rect::new(rect.x - spare, rect.y, width, height);
        let mut density = Density::new(Blocks { level, rect });
        density.colours = colours;
        density
    }
}
