//! Cell counts in square blocks, from which a picture is drawn at any zoom.
//!
//! The caller chooses [`Blocks`] of about one pixel each, and an engine fills a [`DensityMap`] for
//! them. The cost of the transfer then depends on the picture's size, and not on the pattern's.

use super::brick::occupied_bits;
use super::{BRICK, Cells, ColourSum, Point, Rect, StateColours};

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
    pub fn index(self, block: Point) -> Option<usize> {
        let Point { x, y } = block.minus(self.rect.corner());
        self.rect.contains(block).then(|| y as usize * self.rect.width as usize + x as usize)
    }

    /// Visits each of these blocks that holds some of the `bits` of a brick, with its place in its
    /// row and the number of those bits.
    #[inline(always)]
    fn split_brick(self, column: i64, mut bits: u32, mut visit: impl FnMut(usize, u32)) {
        let side = BRICK.min(1 << self.level) as u32;
        let block_mask = u32::MAX >> (u32::BITS - side);
        while bits != 0 {
            let first = bits.trailing_zeros() & !(side - 1);
            let in_block = bits & block_mask << first;
            bits ^= in_block;
            let x = ((column * BRICK + i64::from(first)) >> self.level) - self.rect.x;
            if x.cast_unsigned() < self.rect.width {
                visit(x as usize, in_block.count_ones());
            }
        }
    }
}

/// One value for each block, in reading order. At level 0 a block is one cell, and the value is its
/// state. At higher levels the value is the block's population, which saturates.
pub(crate) struct DensityMap {
    pub blocks: Blocks,
    pub values: Vec<u32>,
    /// Only a map above level 0 can have colours, and only if the caller asks for them.
    pub colours: Option<BlockColours>,
}

/// The sum of the colours of each block's cells.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct BlockColours {
    pub of_state: StateColours,
    pub sums: Vec<ColourSum>,
}

impl DensityMap {
    pub fn new(blocks: Blocks) -> Self {
        Self::of_values(blocks, vec![0; blocks.rect.area() as usize])
    }

    pub fn of_values(blocks: Blocks, values: Vec<u32>) -> Self {
        Self { blocks, values, colours: None }
    }

    /// An empty map. If it is given `colours`, it also sums those of the cells that are added.
    pub fn coloured(blocks: Blocks, colours: Option<&StateColours>) -> Self {
        let colours = colours.filter(|_| blocks.level > 0).map(|colours| BlockColours {
            of_state: colours.clone(),
            sums: vec![ColourSum::default(); blocks.rect.area() as usize],
        });
        Self { colours, ..Self::new(blocks) }
    }

    /// The mean colour of each block's cells, or nothing if the map has no colours.
    pub fn mean_colours(&self) -> impl Iterator<Item = [u8; 3]> {
        let sums = self.colours.as_ref().map_or(&[][..], |colours| &colours.sums);
        sums.iter().map(|sum| sum.mean())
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

    pub(super) fn add_colour(&mut self, block: Point, sum: ColourSum) {
        if let Some((colours, index)) = self.colours.as_mut().zip(self.blocks.index(block)) {
            colours.sums[index].add(sum, 1.0);
        }
    }

    /// Adds the colours of a brick, given its bit planes. [`Self::add_bricks`] adds its count.
    #[inline(always)]
    pub fn add_brick_colours(&mut self, y: i64, column: i64, planes: &[u32]) {
        let (blocks, Some(colours)) = (self.blocks, &mut self.colours) else { return };
        let Some(start) = blocks.index(Point::new(blocks.rect.x, y >> blocks.level)) else {
            return;
        };
        let row = &mut colours.sums[start..];
        colours.of_state.for_each_in(planes, |colour, bits| {
            blocks.split_brick(column, bits, |x, count| row[x].add(colour, count as f32));
        });
    }

    /// Adds `cells` to the map. They must not overlap any cells that were added before.
    pub fn add_cells(&mut self, cells: &Cells) {
        let level = self.blocks.level;
        if level == 0 && cells.depth() > 1 {
            return cells.iter().for_each(|(cell, state)| self.add(cell, state.into()));
        }
        for brick in cells.bricks_in(self.blocks.cells()) {
            self.add_bricks(brick.y, brick.column, &[occupied_bits(brick.words)]);
            self.add_brick_colours(brick.y, brick.column, brick.words);
        }
    }

    /// Adds consecutive two-state bricks of row `y`, starting at brick column `first_column`.
    #[inline(always)]
    pub fn add_bricks(&mut self, y: i64, first_column: i64, bricks: &[u32]) {
        let Blocks { level, rect } = self.blocks;
        let Some(start) = self.blocks.index(Point::new(rect.x, y >> level)) else { return };
        let row = &mut self.values[start..][..rect.width as usize];
        for (column, &brick) in (first_column..).zip(bricks) {
            self.blocks
                .split_brick(column, brick, |x, count| row[x] = row[x].saturating_add(count));
        }
    }

    /// Adds the counts and the colours of another map, whose level must be no higher than this
    /// one's. Whatever lies outside this map is left out.
    pub fn add_map(&mut self, finer: &Self) {
        let (Blocks { level, rect }, steps) =
            (finer.blocks, self.blocks.level - finer.blocks.level);
        if steps == 0 {
            return self.add_map_of_same_level(finer);
        }
        let blocks = rect.points().map(|Point { x, y }| Point::new(x >> steps, y >> steps));
        let each = blocks.zip(&finer.values).enumerate();
        for (index, (block, &value)) in each.filter(|&(_, (_, &value))| value != 0) {
            self.add(block, if level == 0 { 1 } else { value });
            let sum = match (&self.colours, &finer.colours) {
                (Some(own), None) if level == 0 => own.of_state.of(value as u8),
                (_, Some(theirs)) => theirs.sums[index],
                _ => continue,
            };
            self.add_colour(block, sum);
        }
    }

    fn add_map_of_same_level(&mut self, other: &Self) {
        let Some(shared) = self.blocks.rect.intersection(other.blocks.rect) else { return };
        for y in shared.rows() {
            let [to, from] = [self.blocks, other.blocks].map(|blocks| {
                let start = blocks.index(Point::new(shared.x, y)).unwrap_or(0);
                start..start + shared.width as usize
            });
            for (own, &value) in self.values[to.clone()].iter_mut().zip(&other.values[from.clone()])
            {
                *own = own.saturating_add(value);
            }
            if let Some((own, theirs)) = self.colours.as_mut().zip(other.colours.as_ref()) {
                for (own, &sum) in own.sums[to].iter_mut().zip(&theirs.sums[from]) {
                    own.add(sum, 1.0);
                }
            }
        }
    }
}
