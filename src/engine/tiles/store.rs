//! What the tiled engine asks of the CPU or the GPU.

use std::ops::Range;

use crate::engine::{Advance, Density, PackedRows};
use crate::error::Result;
use crate::gpu::Pending;
use crate::life::{BRICK, Census, Point, Rect, Size, Soup, Tally};

/// A tile's place in a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(pub u32);

/// The size of a store's tiles and passes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// A multiple of 32. Unless one tile spans the grid, at least twice [`Self::margin`].
    pub width: u32,
    /// Unless one tile spans the grid, at least twice [`Self::reach_in_cells`].
    pub height: u32,
    /// Rows in a band. A tile has at most 32 bands.
    pub band: u32,
    /// The bits of a state, and the cells that a change crosses in a generation.
    pub layers: usize,
    pub range: u32,
    pub longest_pass: u32,
    /// The most generations in a round, while anything sleeps. At least `longest_pass`.
    pub round: u32,
    /// The most generations that one survey can vouch for. At twice `round`, a round can be
    /// planned while the one before it is still being computed.
    pub reach: u32,
    /// The generations in the first spell.
    pub spell: u32,
    /// The rows that it is taken to advance by a generation in a second, until that is measured.
    pub first_rate: f64,
    /// What one tile takes, in both buffers.
    pub bytes: u64,
}

impl Shape {
    /// What one tile takes with its share of the bookkeeping.
    pub fn footprint(&self) -> u64 {
        self.bytes + 500
    }

    /// What all the tiles of a finite grid take.
    pub fn footprint_of(&self, size: Size) -> u128 {
        u128::from(size.width.div_ceil(self.width))
            * u128::from(size.height.div_ceil(self.height))
            * u128::from(self.footprint())
    }

    /// The narrowest that a tile may be: whole words, and too wide to cross within the reach.
    pub fn margin(&self) -> u32 {
        self.reach_in_cells().next_multiple_of(BRICK as u32)
    }

    pub fn reach_in_cells(&self) -> u32 {
        self.reach * self.range
    }

    /// The number of words in a row, as [`Store::read`] and [`Store::write`] pass it: each brick's layers in turn.
    pub fn row_words(&self) -> usize {
        self.bricks() * self.layers
    }

    pub fn bricks(&self) -> usize {
        self.width as usize / BRICK as usize
    }

    /// The bands that hold any of these rows.
    pub fn bands_of(&self, rows: Range<u32>) -> u32 {
        if rows.is_empty() {
            return 0;
        }
        ((1u64 << rows.end.div_ceil(self.band)) - (1u64 << (rows.start / self.band))) as u32
    }
}

/// The stretches of rows that these bands make, in a tile of this height.
pub(super) fn rows_of(mut bands: u32, band: u32, height: u32) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        let first = (bands != 0).then(|| bands.trailing_zeros())?;
        let end = first + (bands >> first).trailing_ones();
        bands &= (u64::MAX << end) as u32;
        Some(first * band..height.min(end * band))
    })
}

/// What is known of a tile, as one bit for each band. Its twin is in `shaders/tiles/survey.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Activity {
    /// Holds a live cell.
    pub occupied: u32,
    /// Differs between the two buffers.
    pub changed: u32,
    /// Differs within [`Shape::reach_in_cells`] of the west side.
    pub changed_west: u32,
    /// Differs within [`Shape::reach_in_cells`] of the east side.
    pub changed_east: u32,
}

/// Which sides of a tile are the dead edge of a bounded grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Walls {
    pub north: bool,
    pub south: bool,
    pub west: bool,
    pub east: bool,
}

/// Some bands of one tile, to be advanced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Task {
    pub slot: Slot,
    /// The tile and its neighbours, as rows from north to south. `None` is empty space.
    pub around: [[Option<Slot>; 3]; 3],
    /// The last tiles of a finite grid are smaller than the [`Shape`].
    pub width: u32,
    pub height: u32,
    pub west_width: u32,
    pub north_height: u32,
    pub walls: Walls,
    pub band: u32,
    pub bands: u32,
}

impl Task {
    pub fn rows(&self) -> impl Iterator<Item = Range<u32>> + use<> {
        rows_of(self.bands, self.band, self.height)
    }

    pub fn row_count(&self) -> u32 {
        self.rows().map(|rows| rows.end - rows.start).sum()
    }
}

/// A rectangle within one tile.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub slot: Slot,
    /// The tile's top-left cell. Its x is a multiple of 32.
    pub origin: Point,
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Piece {
    pub fn rect(&self) -> Rect {
        let wide = |range: &Range<u32>| range.start.into()..range.end.into();
        Rect::spanning(wide(&self.columns), wide(&self.rows)).moved(self.origin)
    }

    /// The same piece, with its tile's place taken from `origin`.
    pub fn seen_from(self, origin: Point) -> Self {
        Self { origin: self.origin.minus(origin), ..self }
    }

    /// The words of its first row, among rows of this `pitch` that begin at x = 0 and y = `top`.
    pub fn first_words(&self, pitch: usize, layers: usize, top: usize) -> Range<usize> {
        let row = (self.origin.y + i64::from(self.rows.start)) as usize - top;
        let start = row * pitch + (self.origin.x / BRICK) as usize * layers;
        start..start + self.columns.end.div_ceil(BRICK as u32) as usize * layers
    }

    /// Whether it is as wide as a tile can be.
    pub fn has_whole_rows(&self, shape: &Shape) -> bool {
        self.columns.len() == shape.width as usize
    }

    /// The bits of each of a row's words that lie within the piece.
    pub fn masks(&self, shape: &Shape) -> Vec<u32> {
        let columns = self.columns.start.into()..self.columns.end.into();
        (0..shape.row_words())
            .map(|word| crate::life::brick_mask((word / shape.layers) as i64, &columns))
            .collect()
    }
}

/// Passes over one batch, one after another. The buffers swap between them, but not after the last.
#[derive(Clone, Copy)]
pub(crate) struct Passes {
    pub count: u32,
    /// The generations in each.
    pub length: u32,
    /// Whether they begin at an odd generation of a law that alternates. Then only one may be of odd length.
    pub is_odd: bool,
    /// Whether each task's activity in the last one is wanted.
    pub is_surveyed: bool,
    /// Whether the population of the batch's rows in each generation is wanted.
    pub is_counted: bool,
}

impl Passes {
    /// The largest `count`.
    pub const MOST: u32 = 256;
}

/// What passes found. Each list is empty unless it was wanted.
pub(crate) struct Findings {
    /// Ready once all of the submission is done.
    pub survey: Pending<Vec<Activity>>,
    pub populations: Pending<Vec<u64>>,
}

/// Two buffers of tiles, *current* and *next*, and a kernel that advances from one to the other.
///
/// Its calls take effect in order, and never wait. A row passes in and out as [`Shape::row_words`]
/// words.
pub(crate) trait Store: Send {
    /// Tasks, made ready to be run again and again. It holds until more tiles are allocated.
    type Batch: Send;

    fn shape(&self) -> Shape;

    /// The bytes that its tiles may take.
    fn budget(&self) -> u64;

    /// Gives `count` tiles that are empty in both buffers, or none at all.
    fn allocate(&mut self, count: usize) -> Result<Vec<Slot>>;

    /// Takes back a tile that is empty in both buffers.
    fn release(&mut self, slot: Slot);

    /// Takes back every tile, whatever it holds.
    fn clear(&mut self);

    /// Which separately held part of the store this tile lies in.
    fn bank(&self, _slot: Slot) -> usize {
        0
    }

    /// The length of a full pass in the next round, which divides [`Shape::longest_pass`]. The last
    /// round computed `awake_cells`, or is to be passed over if that is 0.
    fn next_length(&mut self, _awake_cells: u64) -> u32 {
        self.shape().longest_pass
    }

    /// Whether its passes can be counted.
    fn counts(&self) -> bool {
        true
    }

    /// Whether it wants each submission to be waited for before the next.
    fn is_timing_itself(&self) -> bool {
        false
    }

    fn prepare(&mut self, tasks: Vec<Task>) -> Result<Self::Batch>;

    /// Whether its tasks must be prepared again, since the store has changed its kernel.
    fn is_outdated(&self, _batch: &Self::Batch) -> bool {
        false
    }

    /// Whether these passes over `batch` can do without [`Self::compile`].
    fn is_compiled(&self, _batch: &Self::Batch, _passes: Passes) -> bool {
        true
    }

    /// Does some of the compiling, which blocks. The batch may be outdated afterwards.
    fn compile(&mut self, _batch: &Self::Batch, _passes: Passes) -> Result<Advance> {
        Ok(Advance::Compiling(Pending::ready(())))
    }

    fn take_notices(&mut self) -> Vec<String> {
        Vec::new()
    }

    fn submit(&mut self, batch: &mut Self::Batch, passes: Passes) -> Result<Findings>;

    /// The populations that the batch's rows had in each generation of the last pass, which was
    /// whole, counted and `like` those to come, whether they slept in it or not.
    fn recall(&mut self, batch: &mut Self::Batch, like: Passes) -> Result<Pending<Vec<u64>>> {
        // The other buffer still holds what that pass began with, so it can be run again.
        self.swap();
        let found = self.submit(batch, Passes { count: 1, is_surveyed: false, ..like });
        self.swap();
        Ok(found?.populations)
    }

    fn swap(&mut self);

    /// The whole rows of each piece in turn, from the current buffer.
    fn read(&mut self, pieces: &[Piece]) -> Result<Pending<Vec<u32>>>;

    /// Replaces each piece in turn, in the current buffer. `words` has their whole rows, with
    /// zeros beside the pieces, where the cells stay as they are.
    fn write(&mut self, pieces: &[Piece], words: &[u32]) -> Result<Pending<()>>;

    /// Makes these `rows` of `packed` hold the pieces and nothing else. The pieces are as wide as
    /// their tiles, and are seen from the corner of `packed`.
    fn pack(
        &mut self,
        pieces: &[Piece],
        packed: &mut PackedRows,
        rows: Range<usize>,
    ) -> Result<()> {
        let (shape, pitch, own) = (self.shape(), packed.pitch, self.read(pieces)?.wait()?);
        let (mut own, words) = (own.chunks(shape.row_words()), packed.on_host(rows.clone()));
        words.fill(0);
        for piece in pieces {
            let first = piece.first_words(pitch, shape.layers, rows.start);
            for (row, own) in
                words[first.start..].chunks_mut(pitch).take(piece.rows.len()).zip(&mut own)
            {
                row[..first.len()].copy_from_slice(&own[..first.len()]);
            }
        }
        Ok(())
    }

    /// The reverse.
    fn unpack(
        &mut self,
        pieces: &[Piece],
        packed: &mut PackedRows,
        rows: Range<usize>,
    ) -> Result<()> {
        let (shape, pitch, mut own) = (self.shape(), packed.pitch, Vec::new());
        let words = packed.on_host(rows.clone());
        for piece in pieces {
            let first = piece.first_words(pitch, shape.layers, rows.start);
            for row in words[first.start..].chunks(pitch).take(piece.rows.len()) {
                own.extend(&row[..first.len()]);
                own.resize(own.len() + shape.row_words() - first.len(), 0);
            }
        }
        self.write(pieces, &own).map(drop)
    }

    /// Fills pieces of empty tiles with a soup.
    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>>;

    fn census(&mut self, pieces: &[Piece], tally: Tally) -> Result<Pending<Census>>;

    /// The cells of the pieces that are dead in neither buffer.
    fn survivors(&mut self, pieces: &[Piece]) -> Result<Pending<u64>> {
        let (shape, mut count) = (self.shape(), 0);
        for piece in pieces {
            let now = self.read(std::slice::from_ref(piece))?.wait()?;
            self.swap();
            let before = self.read(std::slice::from_ref(piece));
            self.swap();
            let (before, masks) = (before?.wait()?, piece.masks(&shape));
            let live = |layers: &[u32]| layers.iter().fold(0, |any, layer| any | layer);
            let bricks = now.chunks(shape.layers).zip(before.chunks(shape.layers));
            for ((now, before), mask) in bricks.zip(masks.iter().step_by(shape.layers).cycle()) {
                count += u64::from((live(now) & live(before) & mask).count_ones());
            }
        }
        Ok(Pending::ready(count))
    }

    /// The pieces lie within the blocks of `density`, and are seen from its origin.
    fn density(&mut self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>>;
}
