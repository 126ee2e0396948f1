//! Cell counts in square blocks, from which a picture is drawn at any zoom.
//!
//! The caller chooses [`Blocks`] of about one pixel each, and an engine fills a [`DensityMap`] for
//! them. The cost of the transfer then depends on the picture's size, and not on the pattern's.

use super::brick::occupied_bits;
use super::{BRICK, Cells, Point, Rect};

/// A rectangle of square blocks. Each block is 2^`level` cells wide, and is aligned to its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Blocks {
    pub level: u32,
    /// The position and size of the rectangle, in blocks.
    pub rect: Rect,
}

impl Blocks {
    /// The coarsest level, at which a few blocks cover the whole range of coordinates.
    pub const MAX_LEVEL: u32 = 58;

    /// The blocks of this level that overlap the rectangle `cells`.
    pub fn covering(cells: Rect, level: u32) -> Self {
        let touched = |first: i64, end: i64| first >> level..((end - 1) >> level) + 1;
        let (columns, rows) = (touched(cells.x, cells.right()), touched(cells.y, cells.bottom()));
        Self { level, rect: Rect::spanning(columns, rows) }
    }

    /// The rectangle of cells that these blocks cover, clipped to [`Rect::EVERYWHERE`].
    pub fn cells(self) -> Rect {
        let reach = Rect::EVERYWHERE.right() >> self.level;
        let edge = |block: i64| block.clamp(-reach, reach) << self.level;
        Rect::spanning(
            edge(self.rect.x)..edge(self.rect.right()),
            edge(self.rect.y)..edge(self.rect.bottom()),
        )
    }

    /// A block's index in reading order, or `None` if it lies outside.
    fn index(self, block: Point) -> Option<usize> {
        let Point { x, y } = block.minus(self.rect.corner());
        self.rect.contains(block).then(|| y as usize * self.rect.width as usize + x as usize)
    }
}

/// One value for each block, in reading order. At level 0 a block is one cell, and the value is its
/// state. At higher levels the value is the block's population, which saturates.
pub(crate) struct DensityMap {
    pub blocks: Blocks,
    pub values: Vec<u32>,
}

impl DensityMap {
    pub fn new(blocks: Blocks) -> Self {
        Self { blocks, values: vec![0; blocks.rect.area() as usize] }
    }

    /// The value of a block, or 0 outside the map.
    pub fn get(&self, block: Point) -> u32 {
        self.blocks.index(block).map_or(0, |index| self.values[index])
    }

    pub fn total(&self) -> u64 {
        self.values.iter().map(|&value| u64::from(value)).sum()
    }

    pub(super) fn add(&mut self, block: Point, amount: u32) {
        if let Some(index) = self.blocks.index(block) {
            self.values[index] = self.values[index].saturating_add(amount);
        }
    }

    /// Adds `cells` to the map. They must not overlap any cells that were added before.
    pub fn add_cells(&mut self, cells: &Cells) {
        let level = self.blocks.level;
        if level == 0 && cells.depth() > 1 {
            return cells.iter().for_each(|(cell, state)| self.add(cell, state.into()));
        }
        for brick in cells.bricks_in(self.blocks.cells()) {
            self.add_bricks(brick.y, brick.column, &[occupied_bits(brick.words)]);
        }
    }

    /// Adds consecutive two-state bricks of row `y`, starting at brick column `first_column`.
    #[inline(always)]
    pub fn add_bricks(&mut self, y: i64, first_column: i64, bricks: &[u32]) {
        let Blocks { level, rect } = self.blocks;
        let Some(start) = self.blocks.index(Point::new(rect.x, y >> level)) else { return };
        let row = &mut self.values[start..][..rect.width as usize];
        let side = BRICK.min(1 << level) as u32;
        let block_mask = u32::MAX >> (u32::BITS - side);
        for (column, &brick) in (first_column..).zip(bricks) {
            let mut left = brick;
            while left != 0 {
                let first = left.trailing_zeros() & !(side - 1);
                let in_block = left & block_mask << first;
                left ^= in_block;
                let x = ((column * BRICK + i64::from(first)) >> level) - rect.x;
                if let Some(value) = usize::try_from(x).ok().and_then(|x| row.get_mut(x)) {
                    *value = value.saturating_add(in_block.count_ones());
                }
            }
        }
    }

    /// Adds the counts of another map, whose level must be no higher than this one's.
    pub fn add_map(&mut self, finer: &Self) {
        let (Blocks { level, rect }, steps) =
            (finer.blocks, self.blocks.level - finer.blocks.level);
        if steps == 0 && self.blocks.rect.covers(rect) {
            for (y, values) in rect.rows().zip(finer.values.chunks(rect.width as usize)) {
                let start = self.blocks.index(Point::new(rect.x, y)).unwrap_or(0);
                for (own, &value) in self.values[start..].iter_mut().zip(values) {
                    *own = own.saturating_add(value);
                }
            }
            return;
        }
        let blocks = rect.points().map(|Point { x, y }| Point::new(x >> steps, y >> steps));
        for (block, &value) in blocks.zip(&finer.values).filter(|&(_, &value)| value != 0) {
            self.add(block, if level == 0 && steps > 0 { 1 } else { value });
        }
    }
}
