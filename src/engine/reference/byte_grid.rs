//! What the reference engine needs of a finite or an infinite universe, and helpers for both.

use crate::error::Result;
use crate::life::{CellDraws, CellRun, Cells, Grid, Point, Rect, Rule};

/// A universe stored at one byte for each cell. The methods are like those of `Engine`, but finish
/// their work before they return.
pub(super) trait ByteGrid: Send {
    fn bytes(&self) -> u64;
    /// Advances one generation, and returns the number of cells that it updated. A random rule
    /// comes with the generation's `draws`.
    fn generation(&mut self, rule: Rule, draws: Option<CellDraws>) -> Result<u128>;
    fn reserve(&mut self, cells: &Cells, offset: Point) -> Result<()>;
    /// Replaces the cells in `rect`. [`Self::reserve`] must have made room for them.
    fn write(&mut self, rect: Rect, cells: &Cells);
    fn clear(&mut self);
    fn read(&self, rect: Rect) -> Cells;
    /// The parts of `rect` in which cells may live.
    fn occupied(&self, rect: Rect) -> Vec<Rect>;
}

/// Replaces the cells in `rect` of a grid whose top-left cell is at `corner`.
pub(super) fn write_grid(grid: &mut Grid, corner: Point, rect: Rect, cells: &Cells) {
    for y in rect.rows() {
        let row = grid.current_row_mut((y - corner.y) as usize);
        row[(rect.x - corner.x) as usize..][..rect.width as usize].fill(0);
    }
    for CellRun { start, length, state } in cells.cropped(rect).runs() {
        let at = start.minus(corner);
        grid.current_row_mut(at.y as usize)[at.x as usize..][..length as usize].fill(state);
    }
}

/// Appends row `y` of `rect` to `cells`, from a grid whose top-left cell is at `corner`.
pub(super) fn read_row(grid: &Grid, corner: Point, rect: Rect, y: i64, cells: &mut Cells) {
    let states = &grid.current_row((y - corner.y) as usize)[(rect.x - corner.x) as usize..];
    cells.push_states(Point::new(rect.x, y), &states[..rect.width as usize]);
}
