//! The reference engine's finite universe, of any topology, stored as one [`Grid`].

use super::byte_grid::{ByteGrid, read_row, write_grid};
use super::patch::Patch;
use super::rules::step;
use crate::error::Result;
use crate::life::{CellDraws, Cells, FiniteGrid, Grid, Point, Rect, Rule};

pub(super) struct Finite {
    shape: FiniteGrid,
    grid: Grid,
}

impl Finite {
    pub fn new(shape: FiniteGrid) -> Result<Self> {
        let grid = Grid::new(shape.size.height as usize, shape.size.width as usize)?;
        Ok(Self { shape, grid })
    }
}

impl ByteGrid for Finite {
    fn bytes(&self) -> u64 {
        2 * self.shape.size.area()
    }

    fn generation(&mut self, rule: Rule, mut draws: Option<CellDraws>) -> Result<u128> {
        let whole = self.shape.size.rect();
        for part in whole.cut(1 << 16, 64 * u64::from(rule.range())) {
            let mut patch = Patch::new(part, rule.range());
            patch.copy(&self.grid, Point::default(), whole);
            // For each cell beyond the grid's edges, ask the topology which cell is there.
            for y in patch.rect.rows() {
                let inside = if whole.rows().contains(&y) { whole.columns() } else { 0..0 };
                let west = patch.rect.x..inside.start;
                let east = patch.rect.x.max(inside.end)..patch.rect.right();
                for x in west.chain(east) {
                    if let Some(seen) = self.shape.resolve(Point::new(x, y)) {
                        let state = self.grid.get_current(seen.y as usize, seen.x as usize);
                        patch.set(Point::new(x, y), state);
                    }
                }
            }
            step(rule, &patch, |cell, mut state| {
                let (row, column) = (cell.y as usize, cell.x as usize);
                if let Some(draws) = &mut draws {
                    state = draws.next_state(cell, self.grid.get_current(row, column), state);
                }
                self.grid.set_next(row, column, state)
            });
        }
        self.grid.flip();
        Ok(self.shape.size.area().into())
    }

    fn reserve(&mut self, _cells: &Cells, _offset: Point) -> Result<()> {
        Ok(())
    }

    fn write(&mut self, rect: Rect, cells: &Cells) {
        write_grid(&mut self.grid, Point::default(), rect, cells);
    }

    fn clear(&mut self) {
        self.write(self.shape.size.rect(), &Cells::default());
    }

    fn read(&self, rect: Rect) -> Cells {
        let mut cells = Cells::default();
        for y in rect.rows() {
            read_row(&self.grid, Point::default(), rect, y, &mut cells);
        }
        cells
    }

    fn occupied(&self, rect: Rect) -> Vec<Rect> {
        vec![rect]
    }
}
