//! The kernels of `shaders/cells/` that take the textbook engine's cells brick by brick.

use wgpu::BufferUsages as Usage;

use crate::engine::SLAB_CELLS;
use crate::engine::gpu::counts::DeviceCounts;
use crate::error::Result;
use crate::gpu::{Commands, Gpu, Pending, shader};
use crate::life::{BRICK, Cells, Census, Point, Rect, Soup, Tally};

const WORKGROUP: u64 = 64;

/// Twin of `Area` in `shaders/cells/brick.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct BrickArea {
    cells: [u32; 4],
    seen_at: [i64; 2],
    grid_width: u32,
    layers: u32,
    padding: [u32; 2],
}

pub(super) struct Bricks<'a> {
    pub gpu: &'a Gpu,
    pub texture: &'a wgpu::TextureView,
    pub grid_width: u32,
    /// The words in a brick.
    pub layers: u32,
}

impl Bricks<'_> {
    pub fn write(&self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        let mut written = Pending::ready(());
        for part in parts(rect) {
            let buffer = self.gpu.upload(
                "bricks",
                &cells.to_rows(part, self.layers as usize),
                Usage::STORAGE,
            );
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
        let (layers, mut read) = (self.layers as usize, Vec::new());
        for part in parts(rect) {
            let buffer = self.gpu.results("bricks", bricks_in(part) as usize * layers);
            let encoder = self.encode(
                "read",
                shader!("cells/layers", "cells/read"),
                part,
                Point::default(),
                &buffer,
            );
            read.push(self.gpu.submit_and_fetch(encoder, &buffer)?.map(move |words| (part, words)));
        }
        Ok(Pending::all(read).map(move |parts| {
            let mut cells = Cells::default();
            for (part, words) in parts {
                cells.push_rows(part, &words, layers);
            }
            cells
        }))
    }

    pub fn census(&self, rect: Rect, tally: Tally, origin: Point) -> Result<Pending<Census>> {
        let source = DeviceCounts::constants(tally)
            + shader!("common/counts", "cells/layers", "cells/census");
        // The engine holds too few cells for a count to pass 32 bits.
        let buffer = self.gpu.results("census", DeviceCounts::WORDS);
        for part in parts(rect) {
            self.gpu.submit(self.encode("census", &source, part, origin, &buffer))?;
        }
        let words = self.gpu.submit_and_fetch(self.gpu.encoder("census"), &buffer)?;
        Ok(words.map(move |words| {
            bytemuck::cast_slice::<u32, DeviceCounts>(&words)[0].census(origin.negated())
        }))
    }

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
            seen_at: [-origin.x, -origin.y],
            grid_width: self.grid_width,
            layers: self.layers,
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

/// `rect` in reading order, in parts that are small enough for one dispatch.
fn parts(rect: Rect) -> impl Iterator<Item = Rect> {
    let rows = SLAB_CELLS / (rect.bricks().count() as u64 * BRICK as u64);
    // A row that is cut across is a part's only row, which keeps the order.
    if rows == 0 { rect.cut(SLAB_CELLS, 1) } else { rect.cut(1 << 32, rows) }
}

fn bricks_in(part: Rect) -> u64 {
    part.bricks().count() as u64 * part.height
}
