//! Cells as a sorted list of points, which is the handiest form for taking a pattern apart.

use crate::life::rule::{Block, BlockTable};
use crate::life::{Cells, Point, Rect};

/// The cells that are not dead, in reading order, each once. It derefs to their positions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CellList {
    points: Vec<Point>,
    /// The state of each point. It is empty if all of them are in state 1.
    states: Vec<u8>,
}

/// Cells in state 1.
impl FromIterator<Point> for CellList {
    fn from_iter<I: IntoIterator<Item = Point>>(points: I) -> Self {
        let mut points: Vec<Point> = points.into_iter().collect();
        // Unlike the unstable sort, this one is fast on a few runs that are already in order.
        points.sort_by_key(|point| point.reading_order());
        points.dedup();
        Self::in_state_1(points)
    }
}

impl FromIterator<(Point, u8)> for CellList {
    fn from_iter<I: IntoIterator<Item = (Point, u8)>>(cells: I) -> Self {
        let mut cells: Vec<(Point, u8)> = cells.into_iter().collect();
        cells.sort_by_key(|(point, _)| point.reading_order());
        cells.dedup_by_key(|(point, _)| *point);
        if cells.iter().all(|&(_, state)| state == 1) {
            return Self::in_state_1(cells.into_iter().map(|(point, _)| point).collect());
        }
        let (points, states) = cells.into_iter().unzip();
        Self { points, states }
    }
}

impl std::ops::Deref for CellList {
    type Target = [Point];

    fn deref(&self) -> &[Point] {
        &self.points
    }
}

impl From<&Cells> for CellList {
    fn from(cells: &Cells) -> Self {
        cells.iter().collect()
    }
}

impl CellList {
    /// `points` are in reading order already.
    fn in_state_1(points: Vec<Point>) -> Self {
        Self { points, states: Vec::new() }
    }

    /// From one word for each row, whose lowest bit is the leftmost cell.
    pub fn of_rows(rows: &[u32]) -> Self {
        let row = |(y, &row): (i64, &u32)| {
            (0..32).filter(move |x| row >> x & 1 == 1).map(move |x| Point::new(x, y))
        };
        Self::in_state_1((0..).zip(rows).flat_map(row).collect())
    }

    pub fn with_states(&self) -> impl Iterator<Item = (Point, u8)> + '_ {
        self.iter().copied().zip(self.states.iter().copied().chain(std::iter::repeat(1)))
    }

    pub fn to_cells(&self) -> Cells {
        Cells::from_unsorted(self.with_states().collect())
    }

    pub fn index_of(&self, point: Point) -> Option<usize> {
        self.binary_search_by_key(&point.reading_order(), |cell| cell.reading_order()).ok()
    }

    pub fn bbox(&self) -> Option<Rect> {
        self.iter().map(|&point| Rect::cell(point)).reduce(Rect::union)
    }

    pub fn corner(&self) -> Point {
        self.bbox().map_or(Point::default(), Rect::corner)
    }

    pub fn moved(&self, by: Point) -> Self {
        let points = self.iter().map(|point| point.plus(by)).collect();
        Self { points, states: self.states.clone() }
    }

    pub fn at_origin(&self) -> Self {
        self.moved(self.corner().negated())
    }

    pub fn within(self, rect: Rect) -> Self {
        if self.iter().all(|&point| rect.contains(point)) {
            return self;
        }
        self.with_states().filter(|&(point, _)| rect.contains(point)).collect()
    }

    /// How far these cells have moved from `earlier`, if they are a copy of it.
    pub fn offset_from(&self, earlier: &Self) -> Option<Point> {
        let offset = self.first()?.minus(*earlier.first()?);
        let is_copy = self.len() == earlier.len()
            && self.states == earlier.states
            && self.iter().zip(earlier.iter()).all(|(now, then)| now.minus(*then) == offset);
        is_copy.then_some(offset)
    }

    /// The next generation on the infinite plane, under a rule of two states without B0.
    pub fn stepped(&self, table: &BlockTable) -> Self {
        let mut next = Vec::with_capacity(2 * self.len());
        self.for_each_block(|point, block| {
            if table.lives(block) {
                next.push(point);
            }
        });
        Self::in_state_1(next)
    }

    /// Visits, in reading order, every cell whose 3×3 block is not empty.
    pub fn for_each_block(&self, mut visit: impl FnMut(Point, Block)) {
        let mut rows = self.chunk_by(|a, b| a.y == b.y).peekable();
        let (mut three, mut y): ([&[Point]; 3], i64) = ([&[]; 3], 0);
        loop {
            y += 1;
            if three[1].is_empty() && three[2].is_empty() {
                let Some(next) = rows.peek() else { return };
                y = next[0].y - 1;
            }
            three = [three[1], three[2], rows.next_if(|row| row[0].y == y + 1).unwrap_or_default()];
            along_row(three, |x, block| visit(Point::new(x, y), block));
        }
    }
}

/// Slides a 3×3 block along the middle one of three rows, skipping empty stretches.
fn along_row(mut rows: [&[Point]; 3], mut visit: impl FnMut(i64, Block)) {
    const EAST_COLUMNS: Block = 0o333;
    while let Some(mut east) = rows.iter().filter_map(|row| Some(row.first()?.x)).min() {
        let mut block = 0;
        loop {
            block = (block & EAST_COLUMNS) << 1;
            for (row, bit) in rows.iter_mut().zip([0o100, 0o010, 0o001]) {
                if row.first().is_some_and(|point| point.x == east) {
                    (block, *row) = (block | bit, &row[1..]);
                }
            }
            visit(east - 1, block);
            if block & EAST_COLUMNS == 0 {
                break;
            }
            east += 1;
        }
    }
}
