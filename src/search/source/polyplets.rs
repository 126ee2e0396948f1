//! Lists the *polyplets* of some size: the patterns whose cells are joined by edges or corners.
//!
//! This is Redelmeier's method, which reaches each pattern in each orientation exactly once, with no
//! memory of those before. A pattern grows from its first cell in reading order. Each cell that is
//! added puts those of its neighbours that are new on a list of *candidates*, and the next cell is
//! always taken from later on that list. Of a pattern's eight orientations, only one is returned.

use crate::life::Cells;

/// There are some 10¹⁴ patterns of this size.
pub(super) const MAX_CELLS: u32 = 20;
/// The row length of the grid in which patterns grow. The first cell is the middle one of row 1.
const WIDTH: usize = 2 * MAX_CELLS as usize + 2;
const FIRST_CELL: usize = WIDTH + WIDTH / 2;

/// One word for each row, with the west in bit 0.
type Rows = [u32; MAX_CELLS as usize];

/// A cell of the pattern that is growing.
struct Choice {
    /// Its index among the candidates.
    index: usize,
    /// How many candidates there were before its neighbours were added.
    candidates_before: usize,
}

/// Ids count the patterns in the order of this iterator, so that order must never change.
pub(super) struct Polyplets {
    size: usize,
    /// Positions in the grid.
    candidates: Vec<usize>,
    is_candidate: Vec<bool>,
    chosen: Vec<Choice>,
    /// The index of the candidate to try next.
    next: usize,
}

impl Polyplets {
    pub fn new(size: u32) -> Self {
        let mut is_candidate = vec![false; WIDTH * (MAX_CELLS as usize + 2)];
        // No cell may come before the first, so these count as having been tried.
        is_candidate[..=FIRST_CELL].fill(true);
        let (size, candidates) = (size as usize, vec![FIRST_CELL]);
        Self { size, candidates, is_candidate, chosen: Vec::new(), next: 0 }
    }

    /// Adds the candidate at `index` to the pattern.
    fn choose(&mut self, index: usize) {
        self.chosen.push(Choice { index, candidates_before: self.candidates.len() });
        let cell = self.candidates[index];
        for row in [cell - WIDTH, cell, cell + WIDTH] {
            for neighbour in row - 1..=row + 1 {
                if !std::mem::replace(&mut self.is_candidate[neighbour], true) {
                    self.candidates.push(neighbour);
                }
            }
        }
    }

    /// The rows of the chosen cells and the `last` one, if this is the orientation to return. That is
    /// at least as wide as it is tall, and has the greatest rows of all that are.
    fn standard_rows(&self, last: usize) -> Option<Rows> {
        let places = self.chosen.iter().map(|choice| self.candidates[choice.index]).chain([last]);
        let cells = places.map(|place| (place % WIDTH, place / WIDTH - 1));
        let (left, right, bottom) =
            cells.clone().fold((WIDTH, 0, 0), |(left, right, bottom), (x, y)| {
                (x.min(left), x.max(right), y.max(bottom))
            });
        let last_x = right - left;
        if last_x < bottom {
            return None;
        }
        let rows_of = |orientation: u8| {
            let mut rows = Rows::default();
            for (x, y) in cells.clone() {
                let x = if orientation & 1 == 0 { x - left } else { right - x };
                let y = if orientation & 2 == 0 { y } else { bottom - y };
                let (x, y) = if orientation & 4 == 0 { (x, y) } else { (y, x) };
                rows[y] |= 1 << x;
            }
            rows
        };
        let (rows, orientations) = (rows_of(0), if last_x == bottom { 8 } else { 4 });
        (1..orientations).all(|orientation| rows_of(orientation) <= rows).then_some(rows)
    }
}

impl Iterator for Polyplets {
    type Item = Cells;

    fn next(&mut self) -> Option<Cells> {
        loop {
            let index = self.next;
            if index == self.candidates.len() {
                let undone = self.chosen.pop()?;
                for cell in self.candidates.drain(undone.candidates_before..) {
                    self.is_candidate[cell] = false;
                }
                self.next = undone.index + 1;
                continue;
            }
            self.next += 1;
            if self.chosen.len() + 1 < self.size {
                self.choose(index);
            } else if let Some(rows) = self.standard_rows(self.candidates[index]) {
                let mut cells = Cells::default();
                for (y, row) in (0..).zip(rows).take_while(|&(_, row)| row != 0) {
                    cells.push_brick(y, 0, &[row]);
                }
                return Some(cells);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_counts_are_the_published_ones() {
        let counts = [1, 2, 3, 4, 5, 6, 7, 8].map(|size| Polyplets::new(size).count());
        assert_eq!(counts, [1, 2, 5, 22, 94, 524, 3031, 18770]);
        assert!(Polyplets::new(MAX_CELLS).take(1000).all(|cells| cells.population() == 20));
    }
}
