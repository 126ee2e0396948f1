//! A copy of some cells with all that they can see, so that a rule need know nothing of edges.

use crate::life::{Grid, Point, Rect};

pub(super) struct Sight {
    /// The cells that are to be advanced.
    pub core: Rect,
    /// Those, and a margin of the rule's range.
    pub rect: Rect,
    states: Vec<u8>,
}

impl Sight {
    /// All dead.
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

    /// With its margin.
    pub fn row(&self, y: i64) -> &[u8] {
        &self.states[self.index(Point::new(self.rect.x, y))..][..self.rect.width as usize]
    }

    /// Takes what it sees of `part` of a grid whose top-left cell is at `corner`.
    pub fn copy(&mut self, grid: &Grid, corner: Point, part: Rect) {
        let Some(part) = part.intersection(self.rect) else { return };
        for y in part.rows() {
            let (start, width) = (self.index(Point::new(part.x, y)), part.width as usize);
            let row = &grid.current_row((y - corner.y) as usize)[(part.x - corner.x) as usize..];
            self.states[start..][..width].copy_from_slice(&row[..width]);
        }
    }
}
