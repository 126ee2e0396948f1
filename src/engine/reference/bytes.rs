//! What both kinds of universe do with grids of bytes.

use crate::error::Result;
use crate::life::{Cells, Grid, Point, Rect, Rule, Segment};

/// A universe at one byte a cell. The methods are those of `Engine`, done on the spot.
pub(super) trait Bytes: Send {
    fn bytes(&self) -> u64;
    /// Advances one generation, and gives the number of cells that it updated.
    fn generation(&mut self, rule: Rule) -> Result<u128>;
    fn reserve(&mut self, cells: &Cells, offset: Point) -> Result<()>;
    /// There is room for `cells`.
    fn write(&mut self, rect: Rect, cells: &Cells);
    fn clear(&mut self);
    fn read(&self, rect: Rect) -> Cells;
    /// The parts of `rect` in which cells may live.
    fn occupied(&self, rect: Rect) -> Vec<Rect>;
}

/// Replaces `rect` of a grid whose top-left cell is at `corner`.
pub(super) fn write_grid(grid: &mut Grid, corner: Point, rect: Rect, cells: &Cells) {
    for y in rect.rows() {
        grid.current_row_mut((y - corner.y) as usize)[(rect.x - corner.x) as usize..]
            [..rect.width as usize]
            .fill(0);
    }
    for Segment { start, length, state } in cells.cropped(rect).segments() {
        let at = start.minus(corner);
        grid.current_row_mut(at.y as usize)[at.x as usize..][..length as usize].fill(state);
    }
}

/// Adds row `y` of `rect`, from a grid whose top-left cell is at `corner`.
pub(super) fn read_row(grid: &Grid, corner: Point, rect: Rect, y: i64, cells: &mut Cells) {
    let states = &grid.current_row((y - corner.y) as usize)[(rect.x - corner.x) as usize..];
    cells.push_states(Point::new(rect.x, y), &states[..rect.width as usize]);
}
