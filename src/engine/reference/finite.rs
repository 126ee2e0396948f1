//! A finite grid, as one [`Grid`].

use super::bytes::{Bytes, read_row, step, write_grid};
use crate::error::Result;
use crate::life::{Cells, FiniteGrid, Grid, Point, Rect, Rule};

pub(super) struct Finite {
    shape: FiniteGrid,
    rule: Rule,
    grid: Grid,
}

impl Finite {
    pub fn new(shape: FiniteGrid, rule: Rule) -> Result<Self> {
        let grid = Grid::new(shape.size.height as usize, shape.size.width as usize)?;
        Ok(Self { shape, rule, grid })
    }
}

impl Bytes for Finite {
    fn bytes(&self) -> u64 {
        2 * self.shape.size.area()
    }

    fn generation(&mut self) -> Result<u128> {
        step(&mut self.grid, &self.rule, |grid, cell| match self.shape.resolve(cell) {
            Some(seen) => grid.get_current(seen.y as usize, seen.x as usize),
            None => 0,
        });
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
