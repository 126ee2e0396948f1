//! Reads, writes, fills and counts the textbook engine's cells, with the kernels in
//! `shaders/cells/`.
//!
//! The texture has one cell in each texel, but the host keeps cells as *bricks*: 32 consecutive
//! cells of a row, in one word for each bit of their states. Each invocation converts one brick.

use wgpu::BufferUsages as Usage;

use crate::engine::SLAB_CELLS;
use crate::engine::gpu::counts::DeviceCounts;
use crate::error::Result;
use crate::gpu::{Commands, Gpu, Pending, shader};
use crate::life::{BRICK, Cells, Census, CensusKind, Point, Rect, Soup};

const WORKGROUP: u64 = 64;

/// Must match `Area` in `shaders/cells/brick.wgsl`, which describes the fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct BrickArea {
    cells: [u32; 4],
    origin: [i64; 2],
    grid_width: u32,
    planes: u32,
    padding: [u32; 2],
}

/// The operations on one texture. Each submits its work, and does not wait for it.
pub(super) struct Bricks<'a> {
    pub gpu: &'a Gpu,
    pub texture: &'a wgpu::TextureView,
    pub grid_width: u32,
    /// The number of bits in a state, and so of words in a brick.
    pub planes: u32,
}

impl Bricks<'_> {
    pub fn write(&self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        let mut written = Pending::ready(());
        for part in parts(rect) {
            let words = cells.to_rows(part, self.planes as usize);
            let buffer = self.gpu.upload("bricks", &words, Usage::STORAGE);
            let encoder =
                self.encode("write", shader!("cells/write"), part, Point::default(), &buffer);
            written = self.gpu.submit(encoder)?;
        }
        Ok(written)
    }

    pub fn fill(&self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        let buffer = self.gpu.upload("soup", &[soup.threshold, soup.seed], Usage::STORAGE);
        let (source, origin) =
            (shader!("common/soup", "cells/soup"), Point::new(0, -soup.first_row));
        let mut filled = Pending::ready(());
        for part in parts(rect) {
            filled = self.gpu.submit(self.encode("soup", source, part, origin, &buffer))?;
        }
        Ok(filled)
    }

    pub fn read(&self, rect: Rect) -> Result<Pending<Cells>> {
        let (planes, mut read) = (self.planes as usize, Vec::new());
        for part in parts(rect) {
            let buffer = self.gpu.results("bricks", bricks_in(part) as usize * planes);
            let source = shader!("cells/planes", "cells/read");
            let encoder = self.encode("read", source, part, Point::default(), &buffer);
            read.push(
                self.gpu.submit_and_read_buffer(encoder, &buffer)?.map(move |words| (part, words)),
            );
        }
        Ok(Pending::all(read).map(move |parts| {
            let mut cells = Cells::default();
            for (part, words) in parts {
                cells.push_rows(part, &words, planes);
            }
            cells
        }))
    }

    /// Takes the census of `rect`, in coordinates relative to `origin`.
    pub fn census(&self, rect: Rect, tally: CensusKind, origin: Point) -> Result<Pending<Census>> {
        let source = DeviceCounts::constants(tally)
            + shader!("common/counts", "cells/planes", "cells/census");
        // One set of 32-bit counters is enough, since this engine holds at most 2^28 cells.
        let buffer = self.gpu.results("census", DeviceCounts::WORDS);
        for part in parts(rect) {
            self.gpu.submit(self.encode("census", &source, part, origin, &buffer))?;
        }
        let words = self.gpu.submit_and_read_buffer(self.gpu.encoder("census"), &buffer)?;
        Ok(words.map(move |words| {
            bytemuck::cast_slice::<u32, DeviceCounts>(&words)[0].census(origin.negated())
        }))
    }

    /// Records one dispatch of `source` over `part`, with `buffer` as its input or output.
    fn encode(
        &self,
        label: &str,
        source: &str,
        part: Rect,
        origin: Point,
        buffer: &wgpu::Buffer,
    ) -> Commands {
        let area = BrickArea {
            cells: [part.x, part.y, part.right(), part.bottom()].map(|at| at as u32),
            origin: [-origin.x, -origin.y],
            grid_width: self.grid_width,
            planes: self.planes,
            padding: [0; 2],
        };
        let area = self.gpu.upload("area", &[area], Usage::UNIFORM);
        let resources = [
            area.as_entire_binding(),
            buffer.as_entire_binding(),
            wgpu::BindingResource::TextureView(self.texture),
        ];
        let source = [shader!("common/mix", "cells/brick"), source].concat();
        let mut encoder = self.gpu.encoder(label);
        let workgroups = [bricks_in(part).div_ceil(WORKGROUP) as u32, 1, 1];
        self.gpu.dispatch(&mut encoder, label, &source, resources, workgroups);
        encoder
    }
}

/// Splits `rect` into parts that are small enough for one dispatch, in reading order.
fn parts(rect: Rect) -> impl Iterator<Item = Rect> {
    let rows = SLAB_CELLS / (rect.bricks().count() as u64 * BRICK as u64);
    // If even one row is too long, each part is a piece of a single row, which keeps that order.
    if rows == 0 { rect.cut(SLAB_CELLS, 1) } else { rect.cut(1 << 32, rows) }
}

fn bricks_in(part: Rect) -> u64 {
    part.bricks().count() as u64 * part.height
}
