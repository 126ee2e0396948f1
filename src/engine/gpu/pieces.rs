//! The kernels that visit pieces of tiles: soup, census, survivors, read and write.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use wgpu::BufferUsages as Usage;

use super::Kernel;
use super::counts::DeviceCounts;
use super::density::{self, Patch};
use super::pages::Pages;
use super::source::tile_prelude;
use crate::engine::tiles::Piece;
use crate::engine::{Density, PackedRows};
use crate::error::Result;
use crate::gpu::{Commands, Gpu, Pending, shader};
use crate::life::{Census, Point, Soup, Tally};

/// Twin of `Piece` in `shaders/tiles/piece.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PieceRecord {
    x: i64,
    y: i64,
    place: u32,
    top: u32,
    bottom: u32,
    left: u32,
    right: u32,
    offset: u32,
    pitch: u32,
    bricks: u32,
}

/// Pieces in one submission: a few milliseconds of a small GPU, even for the costliest soup.
const MOST_VISITS: usize = 1024;
/// Pieces in one dispatch, which every adapter takes.
const MOST_WORKGROUPS: usize = 65_535;
/// The words in one read-back.
const MOST_READ_WORDS: usize = 1 << 21;
/// A shape is hashed cell by cell, and lavapipe ends a loop after 65,535 turns without a word.
const MOST_SHAPE_ROWS: usize = 128;

/// One of the kernels, and what it binds after its pieces.
struct Errand<'a> {
    label: &'a str,
    source: &'a str,
    buffer: &'a wgpu::Buffer,
    /// The words in a row of the buffer, if it holds rows of the grid and not of each piece in turn.
    pitch: Option<usize>,
    /// A workgroup takes each of so many layers.
    layers: u32,
}

/// A piece, and where its share of the errand's buffer begins.
type Call<'a> = (&'a Piece, usize);

pub(super) struct Visitor<'a> {
    pub gpu: &'a Arc<Gpu>,
    pub kernel: &'a Kernel,
    pub pages: &'a Pages,
}

impl Visitor<'_> {
    pub fn fill(&self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>> {
        let buffer = &self.gpu.upload("soup", &[soup.threshold, soup.seed], Usage::STORAGE);
        let source = shader!("common/mix", "common/soup", "tiles/soup");
        let errand = Errand { label: "soup", source, buffer, pitch: None, layers: 1 };
        let in_field = |piece: &Piece| piece.clone().seen_from(Point::new(0, -soup.first_row));
        let mut filled = Pending::ready(());
        for pieces in pieces.chunks(MOST_VISITS) {
            let pieces: Vec<Piece> = pieces.iter().map(in_field).collect();
            let mut encoder = self.gpu.encoder("soup");
            self.encode(&mut encoder, &errand, pieces.iter().map(|piece| (piece, 0)));
            filled = self.gpu.submit(encoder)?;
        }
        Ok(filled)
    }

    pub fn write(&self, pieces: &[Piece], words: &[u32]) -> Result<Pending<()>> {
        let (shape, buffer) =
            (self.kernel.shape(), &self.gpu.upload("rows", words, Usage::STORAGE));
        let mut encoder = self.gpu.encoder("write");
        // A texel cannot be read and written at once, so the cells to keep join the new ones first.
        let keep = Errand {
            label: "keep",
            source: &read_source(true),
            buffer,
            pitch: None,
            layers: self.kernel.layers,
        };
        let partial = self.rows_of(pieces).filter(|(piece, _)| !piece.has_whole_rows(&shape));
        self.encode(&mut encoder, &keep, partial);
        let write = Errand {
            label: "write",
            source: shader!("tiles/write"),
            buffer,
            pitch: None,
            layers: self.kernel.layers,
        };
        self.encode(&mut encoder, &write, self.rows_of(pieces));
        self.gpu.submit(encoder)
    }

    pub fn read(&self, pieces: &[Piece]) -> Result<Pending<Vec<u32>>> {
        let most_words = pieces.iter().map(|piece| self.row_words(piece)).fold(1, usize::max);
        let mut parts = Vec::new();
        for pieces in pieces.chunks(MOST_READ_WORDS.div_ceil(most_words)) {
            let words = pieces.iter().map(|piece| self.row_words(piece)).sum();
            let buffer = &self.gpu.results("rows", words);
            let errand = Errand {
                label: "read",
                source: &read_source(false),
                buffer,
                pitch: None,
                layers: self.kernel.layers,
            };
            let mut encoder = self.gpu.encoder("read");
            self.encode(&mut encoder, &errand, self.rows_of(pieces));
            parts.push(self.gpu.submit_and_fetch(encoder, buffer)?);
        }
        Ok(Pending::all(parts).map(|parts| parts.concat()))
    }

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
            .map(|piece| piece.rows.len() * piece.first_words(packed.pitch, packed.layers, 0).len())
            .sum();
        if 4 * (words as u64) < length {
            encoder.clear_buffer(buffer, offset, Some(length));
        }
        let errand = Errand {
            label: "pack",
            source: &read_source(false),
            buffer,
            pitch: Some(packed.pitch),
            layers: self.kernel.layers,
        };
        self.encode(&mut encoder, &errand, side_by_side(pieces, packed));
        self.gpu.submit(encoder).map(drop)
    }

    pub fn unpack(&self, pieces: &[Piece], packed: &mut PackedRows) -> Result<()> {
        let buffer = &packed.on_device(self.gpu)?;
        let mut encoder = self.gpu.encoder("unpack");
        let errand = Errand {
            label: "unpack",
            source: shader!("tiles/write"),
            buffer,
            pitch: Some(packed.pitch),
            layers: self.kernel.layers,
        };
        self.encode(&mut encoder, &errand, side_by_side(pieces, packed));
        self.gpu.submit(encoder).map(drop)
    }

    pub fn census(&self, pieces: &[Piece], tally: Tally) -> Result<Pending<Census>> {
        let source =
            DeviceCounts::constants(tally) + shader!("common/mix", "common/counts", "tiles/census");
        let most_rows = if tally == Tally::Shape { MOST_SHAPE_ROWS } else { u32::MAX as usize };
        let cuts = (self.kernel.tile_rows as usize).div_ceil(most_rows);
        let mut parts = Vec::new();
        for pieces in pieces.chunks(MOST_VISITS / cuts) {
            let buffer = &self.gpu.results("census", pieces.len() * DeviceCounts::WORDS);
            let errand = Errand {
                label: "census",
                source: &source,
                buffer,
                pitch: None,
                layers: self.kernel.layers,
            };
            let mut encoder = self.gpu.encoder("census");
            let numbered = pieces.iter().zip(0..);
            let calls: Vec<_> = numbered
                .flat_map(|(piece, number)| cut(piece, most_rows).map(move |part| (part, number)))
                .collect();
            self.encode(&mut encoder, &errand, calls.iter().map(|(part, number)| (part, *number)));
            let corners: Vec<Point> = pieces.iter().map(|piece| piece.origin).collect();
            parts.push(self.gpu.submit_and_fetch(encoder, buffer)?.map(|words| {
                let counts = bytemuck::cast_slice::<u32, DeviceCounts>(&words).iter().zip(corners);
                counts
                    .map(|(counts, corner)| counts.census(corner))
                    .fold(Census::default(), Census::plus)
            }));
        }
        Ok(Pending::all(parts).map(|parts| parts.into_iter().fold(Census::default(), Census::plus)))
    }

    pub fn survivors(&self, pieces: &[Piece]) -> Result<Pending<u64>> {
        let mut parts = Vec::new();
        for pieces in pieces.chunks(MOST_VISITS) {
            let buffer = &self.gpu.results("survivors", pieces.len());
            let errand = Errand {
                label: "survivors",
                source: shader!("tiles/survivors"),
                buffer,
                pitch: None,
                layers: 1,
            };
            let mut encoder = self.gpu.encoder("survivors");
            let buffers = [self.pages.current, self.pages.current ^ 1];
            self.encode_with(&buffers, &mut encoder, &errand, pieces.iter().zip(0..));
            parts.push(self.gpu.submit_and_fetch(encoder, buffer)?);
        }
        Ok(Pending::all(parts).map(|parts| parts.into_iter().flatten().map(u64::from).sum()))
    }

    pub fn density(&self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>> {
        let mut by_page: BTreeMap<usize, Vec<Patch>> = BTreeMap::new();
        for piece in pieces {
            let place = self.pages.place_of(piece.slot);
            let patch = Patch { cells: piece.rect(), anchor: piece.origin, place };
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

    fn row_words(&self, piece: &Piece) -> usize {
        piece.rows.len() * self.kernel.shape().row_words()
    }

    /// The calls for a buffer that holds the whole rows of each piece in turn.
    fn rows_of<'a>(&self, pieces: &'a [Piece]) -> impl Iterator<Item = Call<'a>> {
        let mut next = 0;
        pieces.iter().map(move |piece| {
            let offset = next;
            next += self.row_words(piece);
            (piece, offset)
        })
    }

    /// Adds a dispatch for each page that a call is on.
    fn encode<'a>(
        &self,
        encoder: &mut Commands,
        errand: &Errand<'_>,
        calls: impl Iterator<Item = Call<'a>>,
    ) {
        self.encode_with(&[self.pages.current], encoder, errand, calls);
    }

    /// The same, with the textures of these `buffers`.
    fn encode_with<'a>(
        &self,
        buffers: &[usize],
        encoder: &mut Commands,
        errand: &Errand<'_>,
        calls: impl Iterator<Item = Call<'a>>,
    ) {
        let shape = self.kernel.shape();
        let mut by_page: BTreeMap<usize, Vec<PieceRecord>> = BTreeMap::new();
        for (piece, offset) in calls {
            by_page.entry(self.pages.page_of(piece.slot)).or_default().push(PieceRecord {
                x: piece.origin.x,
                y: piece.origin.y,
                place: self.pages.place_of(piece.slot),
                top: piece.rows.start,
                bottom: piece.rows.end,
                left: piece.columns.start,
                right: piece.columns.end,
                offset: offset as u32,
                pitch: errand.pitch.unwrap_or(shape.row_words()) as u32,
                bricks: errand
                    .pitch
                    .map_or(shape.bricks(), |pitch| piece.first_words(pitch, 1, 0).len())
                    as u32,
            });
        }
        let source = [&tile_prelude(self.kernel), shader!("tiles/piece"), errand.source].concat();
        for (&page, records) in &by_page {
            for records in records.chunks(MOST_WORKGROUPS) {
                let listed = self.gpu.upload("pieces", records, Usage::STORAGE);
                let textures = buffers.iter().map(|&buffer| {
                    wgpu::BindingResource::TextureView(self.pages.texture(page, buffer))
                });
                let resources = [listed.as_entire_binding(), errand.buffer.as_entire_binding()]
                    .into_iter()
                    .chain(textures);
                let workgroups = [records.len() as u32, errand.layers, 1];
                self.gpu.dispatch(encoder, errand.label, &source, resources, workgroups);
            }
        }
    }
}

/// The calls for a buffer that holds rows of the grid.
fn side_by_side<'a>(pieces: &'a [Piece], packed: &PackedRows) -> impl Iterator<Item = Call<'a>> {
    pieces.iter().map(move |piece| (piece, piece.first_words(packed.pitch, packed.layers, 0).start))
}

fn read_source(keeps: bool) -> String {
    format!("const KEEPS = {keeps};\n{}", shader!("tiles/read"))
}

/// `piece`, in parts of at most this many rows.
fn cut(piece: &Piece, most_rows: usize) -> impl Iterator<Item = Piece> {
    piece.rows.clone().step_by(most_rows).map(move |top| {
        let bottom = piece.rows.end.min(top.saturating_add(most_rows as u32));
        Piece { rows: top..bottom, ..piece.clone() }
    })
}
