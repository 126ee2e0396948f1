//! The kernels that visit pieces of tiles: soup, census, survey, read and write.

use std::collections::BTreeMap;

use wgpu::BufferUsages as Usage;

use super::Kernel;
use super::pages::Pages;
use super::source::tile_prelude;
use crate::engine::tiles::{Activity, Piece, Task};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::begin_compute;
use crate::gpu::shader;
use crate::life::{BRICK, Census, Digest, Point, Rect, Soup, Tally};

/// Twin of `Piece` in `shaders/tiles/piece.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PieceRecord {
    column: i64,
    y: i64,
    place: u32,
    top: u32,
    bottom: u32,
    left: u32,
    right: u32,
    offset: u32,
}

/// Twin of `PieceCensus` in `shaders/count/census.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PieceCensus {
    digest: [u32; 4],
    population: u32,
    inverted_left: u32,
    inverted_top: u32,
    right: u32,
    bottom: u32,
}

/// Pieces in one submission: a few milliseconds of a small GPU, even for the costliest soup.
const MOST_VISITS: usize = 1024;
/// Pieces in one transfer of their rows: at most 16 MB.
const MOST_COPIES: usize = 64;

/// A kernel, and how many of the two buffers it binds after its pieces and its words.
pub(super) struct Visit<'a> {
    pub label: &'a str,
    pub source: &'a str,
    pub buffers: usize,
}

pub(super) struct Visitor<'a> {
    pub gpu: &'a Gpu,
    pub kernel: &'a Kernel,
    pub pages: &'a Pages,
}

impl Visitor<'_> {
    pub fn fill(&self, pieces: &[Piece], soup: &Soup) -> Result<()> {
        let visit = Visit { label: "soup", source: shader!("count/mix", "tiles/soup"), buffers: 1 };
        let settings = self.gpu.upload("soup", &[soup.threshold, soup.seed], Usage::STORAGE);
        pieces.chunks(MOST_VISITS).try_for_each(|pieces| self.run(&visit, pieces, |_| 0, &settings))
    }

    pub fn write(&self, pieces: &[Piece], mut words: &[u32]) -> Result<()> {
        let visit = Visit { label: "write", source: shader!("tiles/write"), buffers: 1 };
        pieces.chunks(MOST_COPIES).try_for_each(|pieces| {
            let count = pieces.iter().map(|piece| self.row_words(piece)).sum();
            let rows = self.gpu.upload(
                "rows",
                words.split_off(..count).unwrap_or_default(),
                Usage::STORAGE,
            );
            self.run(&visit, pieces, |piece| self.row_words(piece), &rows)
        })
    }

    pub fn read(&self, pieces: &[Piece]) -> Result<Vec<u32>> {
        let visit = Visit { label: "read", source: shader!("tiles/read"), buffers: 1 };
        self.collect(&visit, pieces, MOST_COPIES, |piece| self.row_words(piece))
    }

    pub fn census(&self, pieces: &[Piece], tally: Tally) -> Result<Census> {
        let source = format!(
            "const EVERYTHING = {};\n{}",
            tally == Tally::Everything,
            shader!("count/mix", "count/census")
        );
        let visit = Visit { label: "census", source: &source, buffers: 1 };
        let words = self.collect(&visit, pieces, MOST_VISITS, |_| size_of::<PieceCensus>() / 4)?;
        let census = |(piece, found): (&Piece, &PieceCensus)| {
            let (left, top) = (i64::from(!found.inverted_left), i64::from(!found.inverted_top));
            let bbox = (found.right > 0).then(|| {
                Rect::spanning(left..found.right.into(), top..found.bottom.into())
                    .moved(piece.origin)
            });
            Census { population: found.population.into(), bbox, digest: Digest(found.digest) }
        };
        Ok(pieces
            .iter()
            .zip(bytemuck::cast_slice(&words))
            .map(census)
            .fold(Census::default(), Census::plus))
    }

    /// How each task's rows differ between the current buffer and the next.
    pub fn survey(&self, tasks: &[Task]) -> Result<Vec<Activity>> {
        let shape = self.kernel.shape();
        let source = format!(
            "const BAND = {}u;\nconst ROUND = {};\n{}",
            shape.band,
            shape.round,
            shader!("tiles/survey")
        );
        let visit = Visit { label: "survey", source: &source, buffers: 2 };
        let pieces_of = |task: &Task| {
            let (slot, width) = (task.slot, task.width);
            task.rows().map(move |rows| Piece {
                slot,
                origin: Point::default(),
                columns: 0..width,
                rows,
            })
        };
        let pieces: Vec<Piece> = tasks.iter().flat_map(pieces_of).collect();
        let words =
            self.collect(&visit, &pieces, 16 * MOST_VISITS, |_| size_of::<Activity>() / 4)?;
        let mut found = bytemuck::cast_slice::<u32, [u32; 4]>(&words).iter();
        let of_task =
            |task: &Task| {
                let parts = found.by_ref().take(task.rows().count());
                bytemuck::cast(parts.fold([0u32; 4], |all, part| {
                    std::array::from_fn(|field| all[field] | part[field])
                }))
            };
        Ok(tasks.iter().map(of_task).collect())
    }

    fn row_words(&self, piece: &Piece) -> usize {
        piece.rows.len() * self.kernel.shape().bricks()
    }

    fn run(
        &self,
        visit: &Visit<'_>,
        pieces: &[Piece],
        words: impl Fn(&Piece) -> usize,
        buffer: &wgpu::Buffer,
    ) -> Result<()> {
        self.gpu.submit(self.encode(visit, pieces, words, buffer))?;
        self.gpu.wait()
    }

    /// Gives the words that `visit` writes for each piece in turn.
    fn collect(
        &self,
        visit: &Visit<'_>,
        pieces: &[Piece],
        most: usize,
        words: impl Fn(&Piece) -> usize,
    ) -> Result<Vec<u32>> {
        let mut all = Vec::with_capacity(pieces.iter().map(&words).sum());
        for pieces in pieces.chunks(most) {
            let count: usize = pieces.iter().map(&words).sum();
            let results = self.gpu.buffer(visit.label, 4 * count, Usage::STORAGE | Usage::COPY_SRC);
            let encoder = self.encode(visit, pieces, &words, &results);
            all.extend(self.gpu.download(encoder, count, |encoder, staging| {
                encoder.copy_buffer_to_buffer(&results, 0, staging, 0, None)
            })?);
        }
        Ok(all)
    }

    /// One dispatch for each page. Each piece owns `words` of `buffer`, in turn.
    pub fn encode(
        &self,
        visit: &Visit<'_>,
        pieces: &[Piece],
        words: impl Fn(&Piece) -> usize,
        buffer: &wgpu::Buffer,
    ) -> wgpu::CommandEncoder {
        let mut by_page: BTreeMap<usize, Vec<PieceRecord>> = BTreeMap::new();
        let mut offset = 0;
        for piece in pieces {
            by_page.entry(self.pages.page_of(piece.slot)).or_default().push(PieceRecord {
                column: piece.origin.x / BRICK,
                y: piece.origin.y,
                place: self.pages.place_of(piece.slot),
                top: piece.rows.start,
                bottom: piece.rows.end,
                left: piece.columns.start,
                right: piece.columns.end,
                offset,
            });
            offset += words(piece) as u32;
        }

        let source = [&tile_prelude(self.kernel), shader!("tiles/piece"), visit.source].concat();
        let (pipeline, _) = self.gpu.pipeline(visit.label, source, None);
        let mut encoder = self.gpu.encoder(visit.label);
        let mut pass = begin_compute(&mut encoder, visit.label);
        pass.set_pipeline(&pipeline);
        for (page, records) in by_page {
            let listed = self.gpu.upload("pieces", &records, Usage::STORAGE);
            let textures = (0..visit.buffers).map(|which| {
                wgpu::BindingResource::TextureView(
                    self.pages.texture(page, self.pages.current ^ which),
                )
            });
            let resources = [listed.as_entire_binding(), buffer.as_entire_binding()]
                .into_iter()
                .chain(textures);
            pass.set_bind_group(
                0,
                &self.gpu.bind(visit.label, &pipeline.get_bind_group_layout(0), resources),
                &[],
            );
            pass.dispatch_workgroups(records.len() as u32, 1, 1);
        }
        drop(pass);
        encoder
    }
}
