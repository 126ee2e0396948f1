//! Drawing a tree into a density map, which counts the live cells in each square block.
//!
//! The descent stops at nodes that fit in one block, so the time depends on the number of occupied
//! blocks, not on the number of cells.

use super::leaf::Leaf;
use super::measuring::PopulationCache;
use super::node::NodeId;
use super::root::{Root, Square};
use super::store::NodeStore;
use super::view::TreeView;
use crate::life::{Cells, DensityMap, Point, Rect, brick_mask};

/// Draws trees of one store into one map.
pub(crate) struct Drawing<'a> {
    pub store: &'a NodeStore,
    pub populations: &'a mut PopulationCache,
    pub map: &'a mut DensityMap,
}

impl TreeView<'_> {
    pub fn draw(self, map: &mut DensityMap) {
        let populations = &mut PopulationCache::default();
        Drawing { store: self.node_store, populations, map }.draw(self.root);
    }
}

impl Drawing<'_> {
    /// Adds the cells of `root` that lie within the map.
    pub fn draw(&mut self, root: Root) {
        let visible = self.map.blocks.cells();
        if let Some(colours) = &self.map.colours {
            self.populations.use_colours(&colours.of_state);
        }
        for quadrant in self.store.addressable_quadrants(root) {
            self.draw_square(quadrant, visible);
        }
    }

    fn draw_square(&mut self, square: Square, visible: Rect) {
        if square.id == NodeId::EMPTY || square.rect().intersection(visible).is_none() {
            return;
        }
        let (Point { x, y }, block_level) = (square.corner, self.map.blocks.level);
        if square.level <= block_level {
            let population = self.populations.saturating(self.store, square.id);
            let block = Point::new(x >> block_level, y >> block_level);
            self.map.add(block, population.try_into().unwrap_or(u32::MAX));
            if self.map.colours.is_some() {
                self.map.add_colour(block, self.populations.colour_sum(self.store, square.id));
            }
        } else if !square.id.is_leaf() {
            for quadrant in self.store.quadrants(square) {
                self.draw_square(quadrant, visible);
            }
        } else if block_level == 0 && self.store.leaf(square.id).higher != NodeId::EMPTY {
            // At one cell to a block, the map shows each cell's state.
            let mut cells = Cells::default();
            self.store.expand_strip(&[square], visible, &mut cells);
            self.map.add_cells(&cells);
        } else {
            let (leaf, column) = (self.store.occupied(square.id), x >> Leaf::LEVEL);
            let mask = brick_mask(column, &visible.columns());
            for row in (0..Leaf::SIDE).filter(|&row| leaf.row(row) & mask != 0) {
                self.map.add_bricks(y + row as i64, column, &[leaf.row(row) & mask]);
            }
            if self.map.colours.is_some() {
                self.store.for_each_brick(square.id, |row, planes| {
                    self.map.add_brick_colours(y + row as i64, column, planes);
                });
            }
        }
    }
}
