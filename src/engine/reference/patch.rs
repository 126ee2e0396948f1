//! A copy of a rectangle of cells and of all their neighbours, so that a rule need not know of
//! edges.

use crate::life::{Grid, Point, Rect};

pub(super) struct Patch {
    /// The cells to advance.
    pub core: Rect,
    /// `core`, with a margin as wide as the rule's range.
    pub rect: Rect,
    /// The states of all of `rect`, row by row.
    states: Vec<u8>,
}

impl Patch {
    /// Every cell starts dead.
    pub fn new(core: Rect, range: u32) -> Self {
        let rect = core.grown(range.into());
        Self { core, rect, states: vec![0; rect.area() as usize] }
    }

    #[inline]
    fn index(&self, cell: Point) -> usize {
        ((cell.y - self.rect.y) * self.rect.width as i64 + cell.x - self.rect.x) as usize
    }

    #[inline]
    pub fn get(&self, cell: Point) -> u8 {
        self.states[self.index(cell)]
    }

    pub fn set(&mut self, cell: Point, state: u8) {
        let index = self.index(cell);
        self.states[index] = state;
    }

    /// The states of row `y`, including the margin.
    pub fn row(&self, y: i64) -> &[u8] {
        &self.states[self.index(Point::new(self.rect.x, y))..][..self.rect.width as usize]
    }

    /// Copies the cells of `part` that lie in `rect`, from a grid whose top-left cell is at
    /// `corner`.
    pub fn copy(&mut self, grid: &Grid, corner: Point, part: Rect) {
        let Some(part) = part.intersection(self.rect) else { return };
        for y in part.rows() {
            let (start, width) = (self.index(Point::new(part.x, y)), part.width as usize);
            let row = &grid.current_row((y - corner.y) as usize)[(part.x - corner.x) as usize..];
            self.states[start..][..width].copy_from_slice(&row[..width]);
        }
    }
}
