//! The interface between the tiled engine and the CPU or GPU that holds its tiles.
//!
//! A [`Store`] states the [`Shape`] of its tiles, and hands out a [`Slot`] for each. To step, the
//! engine describes the work as [`Task`]s and submits [`Passes`] over them. To read, write or count
//! cells, it names [`Piece`]s of tiles.
//!
//! A *pass* advances some tiles by several generations, from one buffer into the other. A *round*
//! is a series of passes over the same *bands*, which are groups of a tile's rows. A *change scan*
//! compares the two buffers after a pass. A *brick* is 32 cells side by side, stored as one word
//! for each *bit plane*, that is, for each bit of the cells' states.

use std::ops::Range;

use crate::engine::{Advance, Density, PackedRows, RectCopy};
use crate::error::{Error, Result};
use crate::gpu::Pending;
use crate::life::{BRICK, Census, CensusKind, Draws, Point, Rect, Size, Soup};

/// The number by which a store knows a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(pub u32);

/// The dimensions of a store's tiles, and the lengths of its passes and rounds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// A tile's width: a multiple of 32, and at least twice [`Self::margin`] unless it spans the
    /// grid.
    pub width: u32,
    /// A tile's height: at least twice [`Self::reach_in_cells`] unless it spans the grid.
    pub height: u32,
    /// The rows in a band. A tile has at most 32 bands.
    pub band: u32,
    /// The number of bit planes.
    pub bit_planes: usize,
    /// The rule's range: how many cells a change can travel in one generation.
    pub range: u32,
    /// The most generations in a pass.
    pub longest_pass: u32,
    /// The most generations in a round that lets bands sleep. It is at least `longest_pass`.
    pub round: u32,
    /// How many generations past a change scan may be planned from it. If this is twice `round`, a
    /// round can be planned while the one before is still being computed.
    pub reach: u32,
    /// The generations in the first dense phase, in which a busy grid is computed whole.
    pub dense_phase: u32,
    /// A guess at the store's speed until it is measured, in tile rows times generations a second.
    pub initial_rate: f64,
    /// The bytes in both buffers of one tile.
    pub bytes: u64,
}

impl Shape {
    /// The bytes that one tile takes, including its bookkeeping.
    pub fn footprint(&self) -> u64 {
        self.bytes + 500
    }

    /// The bytes that all the tiles of a finite grid take.
    pub fn footprint_of(&self, size: Size) -> u128 {
        u128::from(size.width.div_ceil(self.width))
            * u128::from(size.height.div_ceil(self.height))
            * u128::from(self.footprint())
    }

    /// The least width of a tile: whole bricks, and enough that no change crosses it between scans.
    pub fn margin(&self) -> u32 {
        self.reach_in_cells().next_multiple_of(BRICK as u32)
    }

    /// How far a change can travel in [`Self::reach`] generations.
    pub fn reach_in_cells(&self) -> u32 {
        self.reach * self.range
    }

    /// The words in a row as [`Store::read`] and [`Store::write`] pass it: all the bit planes of
    /// the first brick, then those of the second, and so on.
    pub fn row_words(&self) -> usize {
        self.bricks() * self.bit_planes
    }

    /// The bricks in a row of a tile.
    pub fn bricks(&self) -> usize {
        self.width as usize / BRICK as usize
    }

    /// A mask of the bands that hold any of `rows`.
    pub fn bands_of(&self, rows: Range<u32>) -> u32 {
        if rows.is_empty() {
            return 0;
        }
        ((1u64 << rows.end.div_ceil(self.band)) - (1u64 << (rows.start / self.band))) as u32
    }
}

/// The rows of each run of consecutive bands in the mask `bands`. A band has `band` rows, and the
/// tile has `height`.
pub(super) fn rows_of(mut bands: u32, band: u32, height: u32) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        let first = (bands != 0).then(|| bands.trailing_zeros())?;
        let end = first + (bands >> first).trailing_ones();
        bands &= (u64::MAX << end) as u32;
        Some(first * band..height.min(end * band))
    })
}

/// What a change scan found in one tile. Each field has one bit for each band. The GPU's change
/// scan shader writes a struct with the same layout.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Activity {
    /// The bands that hold a live cell.
    pub occupied: u32,
    /// The bands that differ between the two buffers.
    pub changed: u32,
    /// The bands that differ within [`Shape::reach_in_cells`] of the west side.
    pub changed_west: u32,
    /// The bands that differ within [`Shape::reach_in_cells`] of the east side.
    pub changed_east: u32,
}

/// Which sides of a tile lie on the edge of a bounded grid, beyond which cells stay dead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Walls {
    pub north: bool,
    pub south: bool,
    pub west: bool,
    pub east: bool,
}

/// The bands to advance in one tile, and where to find the neighbouring cells that they depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Task {
    pub slot: Slot,
    /// The tile's top-left cell. Its x is a multiple of 32.
    pub origin: Point,
    /// The 3×3 tiles centred on this one, in rows from north to south. `None` is empty space.
    pub around: [[Option<Slot>; 3]; 3],
    /// This tile's size. The last tiles of a finite grid are smaller than the [`Shape`].
    pub width: u32,
    pub height: u32,
    /// The sizes of the tiles to the west and north, which locate their last columns and rows.
    pub west_width: u32,
    pub north_height: u32,
    pub walls: Walls,
    /// The rows in a band.
    pub band: u32,
    /// A mask of the bands to advance.
    pub bands: u32,
}

impl Task {
    /// The rows to advance, as runs of consecutive ones.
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
    /// The tile's top-left cell, from which `columns` and `rows` count. Its x is a multiple of 32.
    pub origin: Point,
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Piece {
    pub fn rect(&self) -> Rect {
        let wide = |range: &Range<u32>| range.start.into()..range.end.into();
        Rect::spanning(wide(&self.columns), wide(&self.rows)).moved(self.origin)
    }

    /// The same piece, in coordinates relative to `origin`.
    pub fn relative_to(self, origin: Point) -> Self {
        Self { origin: self.origin.minus(origin), ..self }
    }

    /// Where the piece's first row lies in a buffer of whole grid rows. The buffer has `pitch`
    /// words a row, and starts at x = 0 and y = `top`.
    pub fn first_words(&self, pitch: usize, bit_planes: usize, top: usize) -> Range<usize> {
        let row = (self.origin.y + i64::from(self.rows.start)) as usize - top;
        let start = row * pitch + (self.origin.x / BRICK) as usize * bit_planes;
        start..start + self.columns.end.div_ceil(BRICK as u32) as usize * bit_planes
    }

    /// Whether the piece spans a full-sized tile's width.
    pub fn has_whole_rows(&self, shape: &Shape) -> bool {
        self.columns.len() == shape.width as usize
    }

    /// For each word of a row, the bits that lie within the piece.
    pub fn masks(&self, shape: &Shape) -> Vec<u32> {
        let columns = self.columns.start.into()..self.columns.end.into();
        (0..shape.row_words())
            .map(|word| crate::life::brick_mask((word / shape.bit_planes) as i64, &columns))
            .collect()
    }
}

/// A copy of cells from one tile to one other, or to elsewhere in the same one.
pub(crate) struct PieceCopy {
    /// The piece that holds `cells.source`.
    pub source: Piece,
    /// The index of the piece that holds `cells.place`, in a list of targets.
    pub target: usize,
    pub cells: RectCopy,
}

/// Consecutive passes over one batch. The store swaps its buffers between them, but not after the
/// last, because other batches may have to go through that pass too.
#[derive(Clone, Copy)]
pub(crate) struct Passes {
    pub count: u32,
    /// The generations in each pass.
    pub length: u32,
    /// Whether two rules alternate and the first pass starts with the odd generations' rule. When
    /// rules alternate, a pass of odd length is always submitted alone.
    pub is_odd: bool,
    /// Whether the last pass ends with a change scan.
    pub is_scanned: bool,
    /// Whether to count the population of the batch's rows after every generation.
    pub is_counted: bool,
    /// Under a random rule, the draws of the first pass. Each pass is then one generation long.
    pub draws: Option<Draws>,
}

impl Passes {
    /// The largest `count`.
    pub const MOST: u32 = 256;
}

/// The results of some [`Passes`]. Each list is empty unless it was asked for.
pub(crate) struct PassOutput {
    /// The change scan, with one entry for each task. Even if empty, it is ready only when the
    /// whole submission is done.
    pub change_scan: Pending<Vec<Activity>>,
    /// One count for each generation.
    pub populations: Pending<Vec<u64>>,
}

/// Holds tiles in two buffers, *current* and *next*, and advances them from one into the other.
///
/// Calls take effect in the order in which they are made. A method that returns a [`Pending`] does
/// not wait for a GPU.
pub(crate) trait Store: Send {
    /// Tasks in a form that the store can run repeatedly. It is valid until more tiles are
    /// allocated.
    type Batch: Send;

    fn shape(&self) -> Shape;

    /// The most bytes that the tiles may take.
    fn budget(&self) -> u64;

    /// Allocates `count` tiles that are empty in both buffers. On failure, none is allocated.
    fn allocate(&mut self, count: usize) -> Result<Vec<Slot>>;

    /// Frees a tile, which must be empty in both buffers.
    fn release(&mut self, slot: Slot);

    /// Frees every tile, whatever it holds.
    fn clear(&mut self);

    /// Which of the store's separate allocations, such as a GPU's textures, holds the tile.
    fn bank(&self, _slot: Slot) -> usize {
        0
    }

    /// Chooses the length of a full pass in the next round, which must divide
    /// [`Shape::longest_pass`]. A store that tunes itself can use `awake_cells`, the size of the
    /// last round, which is 0 if that round is no guide to its speed.
    fn next_length(&mut self, _awake_cells: u64) -> u32 {
        self.shape().longest_pass
    }

    /// Whether the store is timing its submissions, so that each must finish before the next
    /// starts.
    fn is_timing_itself(&self) -> bool {
        false
    }

    fn prepare(&mut self, tasks: Vec<Task>) -> Result<Self::Batch>;

    /// Whether the batch must be prepared again, because the store has changed its kernel.
    fn is_outdated(&self, _batch: &Self::Batch) -> bool {
        false
    }

    /// Whether these passes can be submitted without a call of [`Self::compile`] first.
    fn is_compiled(&self, _batch: &Self::Batch, _passes: Passes) -> bool {
        true
    }

    /// Compiles one kernel that the passes need, and blocks meanwhile. This may outdate the batch.
    fn compile(&mut self, _batch: &Self::Batch, _passes: Passes) -> Result<Advance> {
        Ok(Advance::Compiling(Pending::ready(())))
    }

    /// Takes the messages for the user that have arisen since the last call.
    fn take_notices(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// Starts `passes` over the batch.
    fn submit(&mut self, batch: &mut Self::Batch, passes: Passes) -> Result<PassOutput>;

    /// The population of the batch's rows in each generation of the last pass, whether or not they
    /// slept through it. That pass must have been complete and counted, with the length and parity
    /// of `like`.
    fn recount(&mut self, batch: &mut Self::Batch, like: Passes) -> Result<Pending<Vec<u64>>> {
        // The other buffer still holds that pass's input, so run the pass again.
        self.swap();
        let found = self.submit(batch, Passes { count: 1, is_scanned: false, ..like });
        self.swap();
        Ok(found?.populations)
    }

    /// Exchanges the current and next buffers.
    fn swap(&mut self);

    /// The rows of each piece in turn, from the current buffer. Each has [`Shape::row_words`]
    /// words, so it includes the cells beside the piece.
    fn read(&mut self, pieces: &[Piece]) -> Result<Pending<Vec<u32>>>;

    /// Replaces the pieces in the current buffer. `words` is laid out as [`Self::read`] returns it,
    /// and must be zero beside the pieces, where the cells stay as they are.
    fn write(&mut self, pieces: &[Piece], words: &[u32]) -> Result<Pending<()>>;

    /// Whether the store supports [`Self::copy`].
    fn can_copy(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// Replaces `targets`, which share no row of a tile, by what `copies` bring to them.
    fn copy(&mut self, _targets: &[Piece], _copies: &[PieceCopy]) -> Result<()> {
        Err(Error::failed("these tiles cannot be copied where they are"))
    }

    /// Clears `rows` of `packed`, and copies the pieces there. Each piece must span its tile's
    /// width, and have coordinates relative to the corner of `packed`. This may wait for a GPU.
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
            let first = piece.first_words(pitch, shape.bit_planes, rows.start);
            for (row, own) in
                words[first.start..].chunks_mut(pitch).take(piece.rows.len()).zip(&mut own)
            {
                row[..first.len()].copy_from_slice(&own[..first.len()]);
            }
        }
        Ok(())
    }

    /// The reverse of [`Self::pack`]: replaces the pieces with what `rows` of `packed` hold.
    fn unpack(
        &mut self,
        pieces: &[Piece],
        packed: &mut PackedRows,
        rows: Range<usize>,
    ) -> Result<()> {
        let (shape, pitch, mut own) = (self.shape(), packed.pitch, Vec::new());
        let words = packed.on_host(rows.clone());
        for piece in pieces {
            let first = piece.first_words(pitch, shape.bit_planes, rows.start);
            for row in words[first.start..].chunks(pitch).take(piece.rows.len()) {
                own.extend(&row[..first.len()]);
                own.resize(own.len() + shape.row_words() - first.len(), 0);
            }
        }
        self.write(pieces, &own).map(drop)
    }

    /// Fills the pieces with a soup. Their tiles must be empty.
    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>>;

    /// Measures the cells of the pieces, as far as `tally` asks.
    fn census(&mut self, pieces: &[Piece], tally: CensusKind) -> Result<Pending<Census>>;

    /// Counts the cells of the pieces whose state is not 0 in either buffer.
    fn survivors(&mut self, pieces: &[Piece]) -> Result<Pending<u64>> {
        let (shape, mut count) = (self.shape(), 0);
        for piece in pieces {
            let now = self.read(std::slice::from_ref(piece))?.wait()?;
            self.swap();
            let before = self.read(std::slice::from_ref(piece));
            self.swap();
            let (before, masks) = (before?.wait()?, piece.masks(&shape));
            let live = |planes: &[u32]| planes.iter().fold(0, |any, plane| any | plane);
            let bricks = now.chunks(shape.bit_planes).zip(before.chunks(shape.bit_planes));
            for ((now, before), mask) in bricks.zip(masks.iter().step_by(shape.bit_planes).cycle())
            {
                count += u64::from((live(now) & live(before) & mask).count_ones());
            }
        }
        Ok(Pending::ready(count))
    }

    /// Adds the pieces' cells to `density`. The pieces must lie within its blocks, and have
    /// coordinates relative to its origin.
    fn density(&mut self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>>;
}
