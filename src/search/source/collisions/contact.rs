//! Finds the gliders that would interact with some cells.
//!
//! A glider *interacts* with other cells if their next generation together is not just that of each
//! alone. Being near them is not enough.

use super::glider::{Glider, SHAPES};
use crate::life::Point;
use crate::life::rule::{Block, BlockTable};
use crate::objects::CellList;

/// The side of the square of cells that a glider can affect: its frame and a margin of one.
const SIDE: usize = 6;
/// Cells further than this from the origin are ignored.
pub(super) const MAX_DISTANCE: u64 = 180;

/// A set of a glider's shapes, with a bit for each.
type Shapes = u16;

/// Whether two sets of cells interact at a cell round which they form these 3×3 blocks.
pub(super) fn blocks_interact(table: &BlockTable, one: Block, other: Block) -> bool {
    let alone = u8::from(table.lives(one)) + u8::from(table.lives(other));
    one & other != 0 || u8::from(table.lives(one | other)) != alone
}

/// A value for each cell that is less than 256 from the origin.
pub(super) struct CellMap<T>(Vec<T>);

impl<T: Clone + Default> CellMap<T> {
    const WIDTH: i64 = 512;

    pub fn new() -> Self {
        Self(vec![T::default(); (Self::WIDTH * Self::WIDTH) as usize])
    }

    pub fn at(&mut self, Point { x, y }: Point) -> &mut T {
        &mut self.0[((y + Self::WIDTH / 2) * Self::WIDTH + x + Self::WIDTH / 2) as usize]
    }
}

/// A set of gliders, by their corners.
pub(super) type GliderSet = CellMap<Shapes>;

impl GliderSet {
    /// Returns whether the glider is new.
    pub fn insert(&mut self, glider: Glider) -> bool {
        let (shapes, bit) = (self.at(glider.corner), 1 << glider.shape);
        std::mem::replace(shapes, *shapes | bit) & bit == 0
    }

    pub fn clear(&mut self) {
        self.0.fill(0);
    }
}

pub(super) struct ContactFinder {
    /// The shapes of glider that would interact with other cells at one cell. The first index is
    /// the 3×3 block that the other cells form round that cell. The second is that cell's place in
    /// the glider's square.
    by_block: Vec<[Shapes; SIDE * SIDE]>,
    /// Empty between calls.
    found: GliderSet,
}

impl ContactFinder {
    pub fn new(table: &BlockTable) -> Self {
        let mut by_block = vec![[0; SIDE * SIDE]; 512];
        for shape in 0..SHAPES {
            let cells: CellList = Glider::at_origin(shape).cells().collect();
            cells.for_each_block(|cell, own| {
                for (other, places) in (0..).zip(&mut by_block).skip(1) {
                    if blocks_interact(table, own, other) {
                        places[place_in_square(cell)] |= 1 << shape;
                    }
                }
            });
        }
        Self { by_block, found: GliderSet::new() }
    }

    /// Whether `glider` interacts with `others`.
    pub fn interacts(&self, glider: Glider, others: impl Iterator<Item = Point>) -> bool {
        // The glider's square and a margin of one, with the west in the highest bit of each row.
        let mut rows = [0u8; SIDE + 2];
        for cell in others {
            let Point { x, y } = cell.minus(glider.corner).plus(Point::new(2, 2));
            if (0..8).contains(&x) && (0..8).contains(&y) {
                rows[y as usize] |= 0x80 >> x;
            }
        }
        let mut shapes = 0;
        for (y, three) in rows.windows(3).enumerate().filter(|(_, three)| *three != [0; 3]) {
            for x in 0..SIDE {
                let add_row =
                    |block, &row: &u8| block << 3 | usize::from(row >> (SIDE - 1 - x) & 7);
                shapes |= self.by_block[three.iter().fold(0, add_row)][y * SIDE + x];
            }
        }
        shapes >> glider.shape & 1 == 1
    }

    /// Every glider that would interact with `cells`, in a fixed order.
    pub fn gliders_at(&mut self, cells: &CellList) -> Vec<Glider> {
        let mut corners = Vec::new();
        cells.for_each_block(|cell, block| {
            if cell.x.unsigned_abs().max(cell.y.unsigned_abs()) > MAX_DISTANCE {
                return;
            }
            for (y, row) in (-1..).zip(self.by_block[block as usize].chunks(SIDE)) {
                for (x, &shapes) in (-1..).zip(row) {
                    let corner = cell.minus(Point::new(x, y));
                    let found = self.found.at(corner);
                    if *found == 0 && shapes != 0 {
                        corners.push(corner);
                    }
                    *found |= shapes;
                }
            }
        });
        let mut gliders = Vec::with_capacity(SHAPES * corners.len());
        for corner in corners {
            let mut shapes = std::mem::take(self.found.at(corner));
            while shapes != 0 {
                gliders.push(Glider { corner, shape: shapes.trailing_zeros() as usize });
                shapes &= shapes - 1;
            }
        }
        gliders
    }
}

/// `cell` is relative to the glider's corner.
fn place_in_square(cell: Point) -> usize {
    (cell.y + 1) as usize * SIDE + (cell.x + 1) as usize
}
