//! A few live cells as a sorted list, which is the handiest form for taking them apart.

use crate::life::rule::{Block, BlockTable};
use crate::life::{Cells, Point, Rect};

/// In reading order, each once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Dots(Vec<Point>);

impl FromIterator<Point> for Dots {
    fn from_iter<I: IntoIterator<Item = Point>>(points: I) -> Self {
        let mut points: Vec<Point> = points.into_iter().collect();
        // This sort merges runs that are already in order.
        points.sort_by_key(|point| point.reading_order());
        points.dedup();
        Self(points)
    }
}

impl std::ops::Deref for Dots {
    type Target = [Point];

    fn deref(&self) -> &[Point] {
        &self.0
    }
}

impl From<&Cells> for Dots {
    fn from(cells: &Cells) -> Self {
        cells.iter().map(|(point, _)| point).collect()
    }
}

impl Dots {
    /// Each row has its west in the low bits.
    pub fn of_rows(rows: &[u32]) -> Self {
        let row = |(y, &row): (i64, &u32)| {
            (0..32).filter(move |x| row >> x & 1 == 1).map(move |x| Point::new(x, y))
        };
        Self((0..).zip(rows).flat_map(row).collect())
    }

    pub fn to_cells(&self) -> Cells {
        Cells::from_unsorted(self.iter().map(|&point| (point, 1)).collect())
    }

    pub fn index_of(&self, point: Point) -> Option<usize> {
        self.binary_search_by_key(&point.reading_order(), |dot| dot.reading_order()).ok()
    }

    pub fn bbox(&self) -> Option<Rect> {
        self.iter().map(|&point| Rect::cell(point)).reduce(Rect::union)
    }

    pub fn corner(&self) -> Point {
        self.bbox().map_or(Point::default(), Rect::corner)
    }

    pub fn moved(&self, by: Point) -> Self {
        Self(self.iter().map(|point| point.plus(by)).collect())
    }

    pub fn at_origin(&self) -> Self {
        self.moved(self.corner().negated())
    }

    pub fn within(mut self, rect: Rect) -> Self {
        self.0.retain(|&point| rect.contains(point));
        self
    }

    /// How far these are from `earlier`, if they are a copy of it.
    pub fn offset_from(&self, earlier: &Self) -> Option<Point> {
        let offset = self.first()?.minus(*earlier.first()?);
        let is_copy = self.len() == earlier.len()
            && self.iter().zip(earlier.iter()).all(|(now, then)| now.minus(*then) == offset);
        is_copy.then_some(offset)
    }

    pub fn stepped(&self, table: &BlockTable) -> Self {
        let mut next = Vec::with_capacity(2 * self.len());
        self.for_each_block(|point, block| {
            if table.lives(block) {
                next.push(point);
            }
        });
        Self(next)
    }

    /// Visits, in reading order, every cell whose block of nine is not empty.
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

/// Slides a block along the middle one of three rows, and leaps over the gaps.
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
