//! Everything that the packed engine does to tiles, apart from stepping them: it fills, reads,
//! writes and counts them with the kernels in `shaders/tiles/`.
//!
//! Each operation takes a list of [`Piece`]s, which are rectangles within single tiles, and gives
//! one or more workgroups to each. Rows pass to and from the host as *bricks*: 32 consecutive cells in one
//! word for each bit plane.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use wgpu::BufferUsages as Usage;

use super::KernelConfig;
use super::counts::DeviceCounts;
use super::density::{self, Patch};
use super::pages::Pages;
use super::source::{change_scan_source, tile_prelude};
use crate::engine::tiles::Piece;
use crate::engine::{Density, PackedRows};
use crate::error::Result;
use crate::gpu::{BoundsChecks, Commands, Gpu, Pending, shader};
use crate::life::{Census, CensusKind, Point, Soup};

/// Must match `Piece` in `shaders/tiles/piece.wgsl`, which describes the fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PieceRecord {
    x: i64,
    y: i64,
    address: u32,
    top: u32,
    bottom: u32,
    left: u32,
    right: u32,
    offset: u32,
    pitch: u32,
    bricks: u32,
}

/// The pieces in one submission. Even the costliest soup then takes a small GPU a few milliseconds.
const MAX_SUBMISSION_PIECES: usize = 1024;
/// The longest dispatch that every adapter allows.
pub(super) const MAX_WORKGROUPS: usize = 65_535;
/// The size of one read-back, roughly.
const MAX_READ_WORDS: usize = 1 << 21;
/// The rows for one workgroup on a real GPU, where a workgroup for each tile would leave most of the
/// device idle. A census that hashes cell by cell takes no more on any adapter, or it could pass the
/// 65,535 iterations after which lavapipe silently ends a loop.
const WORKGROUP_ROWS: u32 = 128;

/// The kernels that work on pieces.
#[derive(Clone, Copy)]
enum PieceKernel {
    Soup,
    Read,
    /// Adds the cells beside each piece to the rows that are about to be written.
    Keep,
    Write,
    Census(CensusKind),
    Survivors,
}

impl PieceKernel {
    fn label(self) -> &'static str {
        match self {
            Self::Soup => "soup",
            Self::Read => "read",
            Self::Keep => "keep",
            Self::Write => "write",
            Self::Census(_) => "census",
            Self::Survivors => "survivors",
        }
    }

    fn source(self, kernel: &KernelConfig) -> String {
        let own = match self {
            Self::Soup => shader!("common/mix", "common/soup", "tiles/soup").into(),
            Self::Read | Self::Keep => {
                let keeps_outside = matches!(self, Self::Keep);
                format!("const KEEPS_OUTSIDE = {keeps_outside};\n{}", shader!("tiles/read"))
            }
            Self::Write => shader!("tiles/write").into(),
            Self::Census(tally) => {
                DeviceCounts::constants(tally)
                    + shader!("common/mix", "common/counts", "tiles/census")
            }
            Self::Survivors => shader!("tiles/survivors").into(),
        };
        tile_prelude(kernel) + shader!("tiles/piece") + &own
    }
}

/// Compiles the small kernels that every run needs, side by side. One after another, as they are
/// first used, they would take longer than a fast GPU takes to step a large grid.
pub(super) fn compile_common_kernels(gpu: &Gpu, kernel: &KernelConfig) {
    use PieceKernel::{Census, Read, Soup, Write};
    let sources = [Census(CensusKind::Everything), Soup, Read, Write]
        .map(|common| (common.label(), common.source(kernel)));
    let change_scan = ("change scan", change_scan_source(kernel));
    std::thread::scope(|scope| {
        for (label, source) in sources.iter().chain([&change_scan]) {
            // If no thread can be started, the kernel is compiled when it is first used.
            let _ = std::thread::Builder::new()
                .spawn_scoped(scope, move || gpu.pipeline(label, source, BoundsChecks::On));
        }
    });
}

/// A dispatch that is ready to be added to a compute pass.
pub(super) struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    workgroups: [u32; 2],
}

impl Dispatch {
    /// `source` is compiled with bounds checks, and `resources` are bound to group 0 in order.
    pub fn new<'a>(
        gpu: &Gpu,
        label: &str,
        source: &str,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
        workgroups: [u32; 2],
    ) -> Self {
        let pipeline = gpu.pipeline(label, source, BoundsChecks::On);
        let bindings = gpu.bind(label, &pipeline.get_bind_group_layout(0), resources);
        Self { pipeline, bindings, workgroups }
    }
}

/// A piece, and where its data starts in the kernel's buffer.
type PieceAt<'a> = (&'a Piece, usize);

/// The operations on the current buffer's tiles. Each submits its work, and does not wait for it.
pub(super) struct TileOps<'a> {
    pub gpu: &'a Arc<Gpu>,
    pub kernel: &'a KernelConfig,
    pub pages: &'a Pages,
    /// The most rows of a piece that one workgroup takes.
    pub max_rows: u32,
}

impl<'a> TileOps<'a> {
    pub fn new(gpu: &'a Arc<Gpu>, kernel: &'a KernelConfig, pages: &'a Pages) -> Self {
        let max_rows = if kernel.is_for_hardware { WORKGROUP_ROWS } else { kernel.tile_rows };
        Self { gpu, kernel, pages, max_rows }
    }
}

impl TileOps<'_> {
    /// Fills pieces of empty tiles with a soup.
    pub fn fill(&self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>> {
        let buffer = &self.gpu.upload("soup", &[soup.threshold, soup.seed], Usage::STORAGE);
        let in_field = |piece: &Piece| piece.clone().relative_to(Point::new(0, -soup.first_row));
        let mut filled = Pending::ready(());
        for pieces in pieces.chunks(MAX_SUBMISSION_PIECES) {
            let pieces: Vec<Piece> = pieces.iter().map(in_field).collect();
            let placed = pieces.iter().map(|piece| (piece, 0));
            let dispatches = self.dispatches(PieceKernel::Soup, buffer, None, placed);
            filled = self.gpu.submit(self.encode("soup", &dispatches))?;
        }
        Ok(filled)
    }

    /// Overwrites pieces. `words` has the whole rows of each piece in turn, with zeros outside the
    /// piece's columns, where the tile keeps its old cells.
    pub fn write(&self, pieces: &[Piece], words: &[u32]) -> Result<Pending<()>> {
        let buffer = &self.gpu.upload("rows", words, Usage::STORAGE);
        self.gpu.submit(self.encode("write", &self.writing(pieces, buffer)))
    }

    /// The dispatches of [`Self::write`], for words that are already in a `buffer`.
    pub fn writing(&self, pieces: &[Piece], buffer: &wgpu::Buffer) -> Vec<Dispatch> {
        // A kernel cannot both read and write the texture. So one kernel first merges the cells to
        // keep into the buffer, and a second writes whole rows.
        let shape = self.kernel.shape();
        let partial = self.rows_of(pieces).filter(|(piece, _)| !piece.has_whole_rows(&shape));
        let mut dispatches = self.dispatches(PieceKernel::Keep, buffer, None, partial);
        dispatches.extend(self.dispatches(PieceKernel::Write, buffer, None, self.rows_of(pieces)));
        dispatches
    }

    /// Reads the whole rows of each piece in turn.
    pub fn read(&self, pieces: &[Piece]) -> Result<Pending<Vec<u32>>> {
        let max_words = pieces.iter().map(|piece| self.row_words(piece)).fold(1, usize::max);
        let mut parts = Vec::new();
        for pieces in pieces.chunks(MAX_READ_WORDS.div_ceil(max_words)) {
            let buffer = &self.gpu.results("rows", self.words_in(pieces));
            let encoder = self.encode("read", &self.reading(pieces, buffer));
            parts.push(self.gpu.submit_and_read_buffer(encoder, buffer)?);
        }
        Ok(Pending::all(parts).map(|parts| parts.concat()))
    }

    /// The dispatches that put the whole rows of each piece in turn into `buffer`.
    pub fn reading(&self, pieces: &[Piece], buffer: &wgpu::Buffer) -> Vec<Dispatch> {
        self.dispatches(PieceKernel::Read, buffer, None, self.rows_of(pieces))
    }

    /// Copies pieces into `rows` of `packed`, which stays on the device. Whatever the pieces do not
    /// cover in those rows is cleared.
    pub fn pack(
        &self,
        pieces: &[Piece],
        packed: &mut PackedRows,
        rows: Range<usize>,
    ) -> Result<()> {
        let (buffer, (offset, length)) = (&packed.on_device(self.gpu)?, packed.bytes(&rows));
        let mut encoder = self.gpu.encoder("pack");
        let words: usize = pieces
            .iter()
            .map(|piece| {
                piece.rows.len() * piece.first_words(packed.pitch, packed.bit_planes, 0).len()
            })
            .sum();
        if 4 * (words as u64) < length {
            encoder.clear_buffer(buffer, offset, Some(length));
        }
        let placed = in_packed_rows(pieces, packed);
        let dispatches = self.dispatches(PieceKernel::Read, buffer, Some(packed.pitch), placed);
        self.add_pass(&mut encoder, "pack", &dispatches);
        self.gpu.submit(encoder).map(drop)
    }

    /// Copies pieces from `packed` back into their tiles.
    pub fn unpack(&self, pieces: &[Piece], packed: &mut PackedRows) -> Result<()> {
        let buffer = &packed.on_device(self.gpu)?;
        let placed = in_packed_rows(pieces, packed);
        let dispatches = self.dispatches(PieceKernel::Write, buffer, Some(packed.pitch), placed);
        self.gpu.submit(self.encode("unpack", &dispatches)).map(drop)
    }

    /// Adds up the census of all the pieces.
    pub fn census(&self, pieces: &[Piece], tally: CensusKind) -> Result<Pending<Census>> {
        let is_slow = tally == CensusKind::Shape;
        let ops = Self { max_rows: if is_slow { WORKGROUP_ROWS } else { self.max_rows }, ..*self };
        let cuts = if is_slow { self.kernel.tile_rows.div_ceil(WORKGROUP_ROWS) } else { 1 };
        let mut parts = Vec::new();
        for pieces in pieces.chunks(MAX_SUBMISSION_PIECES / cuts as usize) {
            let buffer = &self.gpu.results("census", pieces.len() * DeviceCounts::WORDS);
            let numbered = pieces.iter().zip(0..);
            let dispatches = ops.dispatches(PieceKernel::Census(tally), buffer, None, numbered);
            let encoder = self.encode("census", &dispatches);
            let corners: Vec<Point> = pieces.iter().map(|piece| piece.origin).collect();
            parts.push(self.gpu.submit_and_read_buffer(encoder, buffer)?.map(|words| {
                let counts = bytemuck::cast_slice::<u32, DeviceCounts>(&words).iter().zip(corners);
                counts
                    .map(|(counts, corner)| counts.census(corner))
                    .fold(Census::default(), Census::plus)
            }));
        }
        Ok(Pending::all(parts).map(|parts| parts.into_iter().fold(Census::default(), Census::plus)))
    }

    /// Counts the cells of the pieces that are alive in both buffers.
    pub fn survivors(&self, pieces: &[Piece]) -> Result<Pending<u64>> {
        let mut parts = Vec::new();
        for pieces in pieces.chunks(MAX_SUBMISSION_PIECES) {
            let buffer = &self.gpu.results("survivors", pieces.len());
            let numbered = pieces.iter().zip(0..);
            let dispatches = self.dispatches(PieceKernel::Survivors, buffer, None, numbered);
            let encoder = self.encode("survivors", &dispatches);
            parts.push(self.gpu.submit_and_read_buffer(encoder, buffer)?);
        }
        Ok(Pending::all(parts).map(|parts| parts.into_iter().flatten().map(u64::from).sum()))
    }

    /// Adds the pieces' cells to a density map.
    pub fn density(&self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>> {
        let mut by_page: BTreeMap<usize, Vec<Patch>> = BTreeMap::new();
        for piece in pieces {
            let address = self.pages.address_of(piece.slot);
            let patch = Patch { cells: piece.rect(), anchor: piece.origin, address };
            by_page.entry(self.pages.page_of(piece.slot)).or_default().push(patch);
        }
        let count = tile_prelude(self.kernel) + shader!("tiles/count");
        let mut added = Pending::ready(());
        for (page, patches) in by_page {
            let texture = self.pages.texture(page, self.pages.current);
            added = density::add(self.gpu, &count, texture, &patches, density)?;
        }
        Ok(added)
    }

    /// The words that a piece's whole rows take.
    fn row_words(&self, piece: &Piece) -> usize {
        piece.rows.len() * self.kernel.shape().row_words()
    }

    /// The words that the whole rows of all these pieces take.
    pub fn words_in(&self, pieces: &[Piece]) -> usize {
        pieces.iter().map(|piece| self.row_words(piece)).sum()
    }

    /// Places each piece in a buffer that holds their whole rows, one piece after another.
    pub fn rows_of<'a>(&self, pieces: &'a [Piece]) -> impl Iterator<Item = PieceAt<'a>> {
        let mut next = 0;
        pieces.iter().map(move |piece| {
            let offset = next;
            next += self.row_words(piece);
            (piece, offset)
        })
    }

    /// Commands that run `dispatches` in order.
    pub fn encode(&self, label: &str, dispatches: &[Dispatch]) -> Commands {
        let mut encoder = self.gpu.encoder(label);
        self.add_pass(&mut encoder, label, dispatches);
        encoder
    }

    /// The dispatches share one compute pass, since a pass costs far more than a dispatch.
    fn add_pass(&self, encoder: &mut Commands, label: &str, dispatches: &[Dispatch]) {
        self.gpu.compute(encoder, label, |pass| {
            for Dispatch { pipeline, bindings, workgroups: [across, down] } in dispatches {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bindings, &[]);
                pass.dispatch_workgroups(*across, *down, 1);
            }
        });
    }

    /// The dispatches that run `kernel` on these pieces: one for each page that holds any of them.
    /// `grid_pitch` is the words in a row if `buffer` holds rows of the whole grid, and `None` if it
    /// holds each piece's data in turn.
    fn dispatches<'a>(
        &self,
        kernel: PieceKernel,
        buffer: &wgpu::Buffer,
        grid_pitch: Option<usize>,
        placed: impl Iterator<Item = PieceAt<'a>>,
    ) -> Vec<Dispatch> {
        let shape = self.kernel.shape();
        let pitch = match kernel {
            PieceKernel::Read | PieceKernel::Keep | PieceKernel::Write => {
                grid_pitch.unwrap_or(shape.row_words()) as u32
            }
            // All the rows of a piece share one place in the buffer.
            PieceKernel::Soup | PieceKernel::Census(_) | PieceKernel::Survivors => 0,
        };
        let mut by_page: BTreeMap<usize, Vec<PieceRecord>> = BTreeMap::new();
        for (piece, offset) in placed {
            let bricks =
                grid_pitch.map_or(shape.bricks(), |pitch| piece.first_words(pitch, 1, 0).len());
            let record = |top: u32| PieceRecord {
                x: piece.origin.x,
                y: piece.origin.y,
                address: self.pages.address_of(piece.slot),
                top,
                bottom: piece.rows.end.min(top + self.max_rows),
                left: piece.columns.start,
                right: piece.columns.end,
                offset: offset as u32 + (top - piece.rows.start) * pitch,
                pitch,
                bricks: bricks as u32,
            };
            let records = piece.rows.clone().step_by(self.max_rows as usize).map(record);
            by_page.entry(self.pages.page_of(piece.slot)).or_default().extend(records);
        }

        // A soup has one bit plane, and survivors are found from all the planes of both buffers.
        let both = [self.pages.current, self.pages.current ^ 1];
        let (planes, buffers) = match kernel {
            PieceKernel::Soup => (1, &both[..1]),
            PieceKernel::Survivors => (1, &both[..]),
            _ => (self.kernel.planes, &both[..1]),
        };
        let (source, mut dispatches) = (kernel.source(self.kernel), Vec::new());
        for (&page, records) in &by_page {
            for records in records.chunks(MAX_WORKGROUPS) {
                let listed = self.gpu.upload("pieces", records, Usage::STORAGE);
                let textures = buffers.iter().map(|&buffer| {
                    wgpu::BindingResource::TextureView(self.pages.texture(page, buffer))
                });
                let resources = [listed.as_entire_binding(), buffer.as_entire_binding()]
                    .into_iter()
                    .chain(textures);
                let (label, workgroups) = (kernel.label(), [records.len() as u32, planes]);
                dispatches.push(Dispatch::new(self.gpu, label, &source, resources, workgroups));
            }
        }
        dispatches
    }
}

/// Places each piece in a buffer that holds rows of the whole grid.
fn in_packed_rows<'a>(
    pieces: &'a [Piece],
    packed: &PackedRows,
) -> impl Iterator<Item = PieceAt<'a>> {
    pieces
        .iter()
        .map(move |piece| (piece, piece.first_words(packed.pitch, packed.bit_planes, 0).start))
}
