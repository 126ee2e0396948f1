//! Everything that the packed engine does to tiles, apart from stepping them: it fills, reads,
//! writes and counts them with the kernels in `shaders/tiles/`.
//!
//! Each operation takes a list of [`Piece`]s, which are rectangles within single tiles, and gives
//! one workgroup to each. Rows pass to and from the host as *bricks*: 32 consecutive cells in one
//! word for each bit plane.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use wgpu::BufferUsages as Usage;

use super::KernelConfig;
use super::counts::DeviceCounts;
use super::density::{self, Patch};
use super::pages::Pages;
use super::source::tile_prelude;
use crate::engine::tiles::Piece;
use crate::engine::{Density, PackedRows};
use crate::error::Result;
use crate::gpu::{Commands, Gpu, Pending, shader};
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
const MAX_WORKGROUPS: usize = 65_535;
/// The size of one read-back, roughly.
const MAX_READ_WORDS: usize = 1 << 21;
/// The rows for one workgroup of a census that hashes cell by cell. With more, it could pass the
/// 65,535 iterations after which lavapipe silently ends a loop.
const MAX_SHAPE_ROWS: usize = 128;

/// One of the kernels, with the buffer that it reads or writes.
struct PieceKernel<'a> {
    label: &'a str,
    source: &'a str,
    buffer: &'a wgpu::Buffer,
    /// `Some` if the buffer holds rows of the whole grid, each of this many words. `None` if it
    /// holds each piece's data in turn.
    pitch: Option<usize>,
    /// The workgroups for each piece: one for each bit plane, or 1 if the kernel needs no more.
    planes: u32,
}

/// A piece, and where its data starts in the kernel's buffer.
type PieceAt<'a> = (&'a Piece, usize);

/// The operations on the current buffer's tiles. Each submits its work, and does not wait for it.
pub(super) struct TileOps<'a> {
    pub gpu: &'a Arc<Gpu>,
    pub kernel: &'a KernelConfig,
    pub pages: &'a Pages,
}

impl TileOps<'_> {
    /// Fills pieces of empty tiles with a soup.
    pub fn fill(&self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>> {
        let buffer = &self.gpu.upload("soup", &[soup.threshold, soup.seed], Usage::STORAGE);
        let source = shader!("common/mix", "common/soup", "tiles/soup");
        let kernel = PieceKernel { label: "soup", source, buffer, pitch: None, planes: 1 };
        let in_field = |piece: &Piece| piece.clone().relative_to(Point::new(0, -soup.first_row));
        let mut filled = Pending::ready(());
        for pieces in pieces.chunks(MAX_SUBMISSION_PIECES) {
            let pieces: Vec<Piece> = pieces.iter().map(in_field).collect();
            let mut encoder = self.gpu.encoder("soup");
            self.encode(&mut encoder, &kernel, pieces.iter().map(|piece| (piece, 0)));
            filled = self.gpu.submit(encoder)?;
        }
        Ok(filled)
    }

    /// Overwrites pieces. `words` has the whole rows of each piece in turn, with zeros outside the
    /// piece's columns, where the tile keeps its old cells.
    pub fn write(&self, pieces: &[Piece], words: &[u32]) -> Result<Pending<()>> {
        let (shape, buffer) =
            (self.kernel.shape(), &self.gpu.upload("rows", words, Usage::STORAGE));
        let mut encoder = self.gpu.encoder("write");
        // A kernel cannot both read and write the texture. So one kernel first merges the cells to
        // keep into the buffer, and a second writes whole rows.
        let keep_source = read_source(true);
        let keep = self.per_plane("keep", &keep_source, buffer);
        let partial = self.rows_of(pieces).filter(|(piece, _)| !piece.has_whole_rows(&shape));
        self.encode(&mut encoder, &keep, partial);
        let write = self.per_plane("write", shader!("tiles/write"), buffer);
        self.encode(&mut encoder, &write, self.rows_of(pieces));
        self.gpu.submit(encoder)
    }

    /// Reads the whole rows of each piece in turn.
    pub fn read(&self, pieces: &[Piece]) -> Result<Pending<Vec<u32>>> {
        let max_words = pieces.iter().map(|piece| self.row_words(piece)).fold(1, usize::max);
        let mut parts = Vec::new();
        for pieces in pieces.chunks(MAX_READ_WORDS.div_ceil(max_words)) {
            let words = pieces.iter().map(|piece| self.row_words(piece)).sum();
            let buffer = &self.gpu.results("rows", words);
            let source = read_source(false);
            let kernel = self.per_plane("read", &source, buffer);
            let mut encoder = self.gpu.encoder("read");
            self.encode(&mut encoder, &kernel, self.rows_of(pieces));
            parts.push(self.gpu.submit_and_read_buffer(encoder, buffer)?);
        }
        Ok(Pending::all(parts).map(|parts| parts.concat()))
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
        let source = read_source(false);
        let kernel =
            PieceKernel { pitch: Some(packed.pitch), ..self.per_plane("pack", &source, buffer) };
        self.encode(&mut encoder, &kernel, in_packed_rows(pieces, packed));
        self.gpu.submit(encoder).map(drop)
    }

    /// Copies pieces from `packed` back into their tiles.
    pub fn unpack(&self, pieces: &[Piece], packed: &mut PackedRows) -> Result<()> {
        let buffer = &packed.on_device(self.gpu)?;
        let mut encoder = self.gpu.encoder("unpack");
        let source = shader!("tiles/write");
        let kernel =
            PieceKernel { pitch: Some(packed.pitch), ..self.per_plane("unpack", source, buffer) };
        self.encode(&mut encoder, &kernel, in_packed_rows(pieces, packed));
        self.gpu.submit(encoder).map(drop)
    }

    /// Adds up the census of all the pieces.
    pub fn census(&self, pieces: &[Piece], tally: CensusKind) -> Result<Pending<Census>> {
        let source =
            DeviceCounts::constants(tally) + shader!("common/mix", "common/counts", "tiles/census");
        let max_rows = if tally == CensusKind::Shape { MAX_SHAPE_ROWS } else { u32::MAX as usize };
        let cuts = (self.kernel.tile_rows as usize).div_ceil(max_rows);
        let mut parts = Vec::new();
        for pieces in pieces.chunks(MAX_SUBMISSION_PIECES / cuts) {
            let buffer = &self.gpu.results("census", pieces.len() * DeviceCounts::WORDS);
            let kernel = self.per_plane("census", &source, buffer);
            let mut encoder = self.gpu.encoder("census");
            let numbered = pieces.iter().zip(0..);
            let placed: Vec<_> = numbered
                .flat_map(|(piece, number)| cut(piece, max_rows).map(move |part| (part, number)))
                .collect();
            self.encode(&mut encoder, &kernel, placed.iter().map(|(part, number)| (part, *number)));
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
            let source = shader!("tiles/survivors");
            let kernel = PieceKernel { label: "survivors", source, buffer, pitch: None, planes: 1 };
            let mut encoder = self.gpu.encoder("survivors");
            let buffers = [self.pages.current, self.pages.current ^ 1];
            self.encode_with(&buffers, &mut encoder, &kernel, pieces.iter().zip(0..));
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

    /// A kernel that gives each bit plane of each piece its own workgroup.
    fn per_plane<'a>(
        &self,
        label: &'a str,
        source: &'a str,
        buffer: &'a wgpu::Buffer,
    ) -> PieceKernel<'a> {
        PieceKernel { label, source, buffer, pitch: None, planes: self.kernel.planes }
    }

    /// The words that a piece's whole rows take.
    fn row_words(&self, piece: &Piece) -> usize {
        piece.rows.len() * self.kernel.shape().row_words()
    }

    /// Places each piece in a buffer that holds their whole rows, one piece after another.
    fn rows_of<'a>(&self, pieces: &'a [Piece]) -> impl Iterator<Item = PieceAt<'a>> {
        let mut next = 0;
        pieces.iter().map(move |piece| {
            let offset = next;
            next += self.row_words(piece);
            (piece, offset)
        })
    }

    /// Adds the dispatches that run `kernel` on these pieces of the current buffer.
    fn encode<'a>(
        &self,
        encoder: &mut Commands,
        kernel: &PieceKernel<'_>,
        placed: impl Iterator<Item = PieceAt<'a>>,
    ) {
        self.encode_with(&[self.pages.current], encoder, kernel, placed);
    }

    /// Adds a dispatch for each page that holds any of the pieces, with that page's textures for
    /// `buffers` bound in order.
    fn encode_with<'a>(
        &self,
        buffers: &[usize],
        encoder: &mut Commands,
        kernel: &PieceKernel<'_>,
        placed: impl Iterator<Item = PieceAt<'a>>,
    ) {
        let shape = self.kernel.shape();
        let mut by_page: BTreeMap<usize, Vec<PieceRecord>> = BTreeMap::new();
        for (piece, offset) in placed {
            by_page.entry(self.pages.page_of(piece.slot)).or_default().push(PieceRecord {
                x: piece.origin.x,
                y: piece.origin.y,
                address: self.pages.address_of(piece.slot),
                top: piece.rows.start,
                bottom: piece.rows.end,
                left: piece.columns.start,
                right: piece.columns.end,
                offset: offset as u32,
                pitch: kernel.pitch.unwrap_or(shape.row_words()) as u32,
                bricks: kernel
                    .pitch
                    .map_or(shape.bricks(), |pitch| piece.first_words(pitch, 1, 0).len())
                    as u32,
            });
        }
        let source = [&tile_prelude(self.kernel), shader!("tiles/piece"), kernel.source].concat();
        for (&page, records) in &by_page {
            for records in records.chunks(MAX_WORKGROUPS) {
                let listed = self.gpu.upload("pieces", records, Usage::STORAGE);
                let textures = buffers.iter().map(|&buffer| {
                    wgpu::BindingResource::TextureView(self.pages.texture(page, buffer))
                });
                let resources = [listed.as_entire_binding(), kernel.buffer.as_entire_binding()]
                    .into_iter()
                    .chain(textures);
                let workgroups = [records.len() as u32, kernel.planes, 1];
                self.gpu.dispatch(encoder, kernel.label, &source, resources, workgroups);
            }
        }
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

fn read_source(keeps_outside: bool) -> String {
    format!("const KEEPS_OUTSIDE = {keeps_outside};\n{}", shader!("tiles/read"))
}

/// Splits `piece` into parts of at most `max_rows` rows.
fn cut(piece: &Piece, max_rows: usize) -> impl Iterator<Item = Piece> {
    piece.rows.clone().step_by(max_rows).map(move |top| {
        let bottom = piece.rows.end.min(top.saturating_add(max_rows as u32));
        Piece { rows: top..bottom, ..piece.clone() }
    })
}
