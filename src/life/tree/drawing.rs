//! A tree as a density map. It takes time by the blocks that are filled, not by their cells.

use super::forest::{Forest, Id};
use super::leaf::Leaf;
use super::measuring::Populations;
use super::root::{Root, Square};
use super::whole::TreeView;
use crate::life::{Cells, DensityMap, Point, Rect, brick_mask};

pub(crate) struct Drawing<'a> {
    pub forest: &'a Forest,
    pub populations: &'a mut Populations,
    pub map: &'a mut DensityMap,
}

impl TreeView<'_> {
    pub fn draw(self, map: &mut DensityMap) {
        Drawing { forest: self.forest, populations: &mut Populations::default(), map }
            .draw(self.root);
    }
}

impl Drawing<'_> {
    /// Adds all the cells of `root` that lie in the map's blocks.
    pub fn draw(&mut self, root: Root) {
        let rect = self.map.blocks.cells();
        self.forest.near_parts(root).into_iter().for_each(|part| self.draw_square(part, rect));
    }

    fn draw_square(&mut self, square: Square, rect: Rect) {
        let (Point { x, y }, level) = (square.corner, self.map.blocks.level);
        if square.id == Id::EMPTY || square.rect().intersection(rect).is_none() {
        } else if square.level <= level {
            let population = self.populations.of(self.forest, square.id);
            self.map
                .add(Point::new(x >> level, y >> level), population.try_into().unwrap_or(u32::MAX));
        } else if square.id.is_leaf()
            && level == 0
            && self.forest.stack(square.id).higher != Id::EMPTY
        {
            let mut cells = Cells::default();
            self.forest.expand_strip(&[square], rect, &mut cells);
            self.map.add_cells(&cells);
        } else if square.id.is_leaf() {
            let (leaf, column) = (self.forest.occupied(square.id), x >> Leaf::LEVEL);
            let mask = brick_mask(column, &rect.columns());
            for row in (0..Leaf::SIDE).filter(|&row| leaf.row(row) & mask != 0) {
                self.map.add_bricks(y + row as i64, column, &[leaf.row(row) & mask]);
            }
        } else {
            self.forest.parts(square).into_iter().for_each(|part| self.draw_square(part, rect));
        }
    }

    /// The same for a root of any size, as if it were smaller by so many `levels`.
    pub fn draw_reduced(&mut self, root: Root, levels: u32) {
        // Squares keep their populations, which is all that is drawn of those above the leaves.
        self.draw(Root { level: root.level - levels, ..root });
    }
}
