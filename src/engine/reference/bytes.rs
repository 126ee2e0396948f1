//! The rule on a grid of bytes, and what both kinds of universe do with such grids.

use crate::error::Result;
use crate::life::{Cells, Grid, Point, Rect, Rule, Segment};

/// A universe at one byte a cell. The methods are those of `Engine`, done on the spot.
pub(super) trait Bytes: Send {
    fn bytes(&self) -> u64;
    /// Advances one generation, and gives the number of cells that it updated.
    fn generation(&mut self) -> Result<u128>;
    fn reserve(&mut self, cells: &Cells, offset: Point) -> Result<()>;
    /// There is room for `cells`.
    fn write(&mut self, rect: Rect, cells: &Cells);
    fn clear(&mut self);
    fn read(&self, rect: Rect) -> Cells;
    /// The parts of `rect` in which cells may live.
    fn occupied(&self, rect: Rect) -> Vec<Rect>;
}

/// Sets the next generation of `grid`. `beyond(x, y)` is the state of a cell just outside it.
pub(super) fn step(grid: &mut Grid, rule: &Rule, beyond: impl Fn(&Grid, Point) -> u8) {
    let (rows, cols) = (grid.rows() as i64, grid.cols() as i64);
    let (table, states) = (rule.table(), rule.states());
    // Which cells of a row are live, with one more at each end. Only state 1 counts as live.
    let live_row = |grid: &Grid, y: i64| -> Vec<bool> {
        let outside = |x| beyond(grid, Point::new(x, y)) == 1;
        if (0..rows).contains(&y) {
            let inside = grid.current_row(y as usize).iter().map(|&state| state == 1);
            [outside(-1)].into_iter().chain(inside).chain([outside(cols)]).collect()
        } else {
            (-1..=cols).map(outside).collect()
        }
    };

    let (mut above, mut level) = (live_row(grid, -1), live_row(grid, 0));
    for row in 0..grid.rows() {
        let below = live_row(grid, row as i64 + 1);
        let column =
            |x: usize| u16::from(above[x]) << 6 | u16::from(level[x]) << 3 | u16::from(below[x]);
        let mut block = column(0) << 1 | column(1);
        for col in 0..grid.cols() {
            // The 3×3 block slides one cell to the right.
            block = block << 1 & 0o666 | column(col + 2);
            let state = grid.get_current(row, col);
            // Under a Generations rule a cell that fails to survive ages until it is dead.
            let aged = if state == 0 || u16::from(state) + 1 == states { 0 } else { state + 1 };
            let lives = (state <= 1) & table.lives(block);
            grid.set_next(row, col, std::hint::select_unpredictable(lives, 1, aged));
        }
        (above, level) = (level, below);
    }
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
