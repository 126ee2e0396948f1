//! An engine's textures, lent to the render pass that draws them.

use std::collections::BTreeMap;

use super::Kernel;
use super::pages::Pages;
use super::source::tile_prelude;
use crate::engine::tiles::Piece;
use crate::gpu::shader;
use crate::life::{Point, Rect, Size};

pub(crate) struct Textures {
    /// WGSL for the function `count` of `shaders/count/density.wgsl`, which knows the layout.
    pub source: String,
    pub pages: Vec<Page>,
}

pub(crate) struct Page {
    pub texture: wgpu::TextureView,
    pub patches: Vec<Patch>,
}

/// A rectangle of cells in one texture.
pub(crate) struct Patch {
    pub cells: Rect,
    /// The cell from which `count` takes its coordinates.
    pub anchor: Point,
    /// The first argument of `count`.
    pub place: u32,
}

impl Textures {
    pub(super) fn of_tiles(kernel: &Kernel, pages: &Pages, pieces: &[Piece]) -> Self {
        let mut by_page: BTreeMap<usize, Vec<Patch>> = BTreeMap::new();
        for piece in pieces {
            let patch = Patch {
                cells: piece.rect(),
                anchor: piece.origin,
                place: pages.place_of(piece.slot),
            };
            by_page.entry(pages.page_of(piece.slot)).or_default().push(patch);
        }
        let page =
            |(page, patches)| Page { texture: pages.texture(page, pages.current).clone(), patches };
        Self {
            source: tile_prelude(kernel) + shader!("count/density-tiles"),
            pages: by_page.into_iter().map(page).collect(),
        }
    }

    pub(super) fn of_cells(texture: &wgpu::TextureView, size: Size, rect: Rect) -> Self {
        // lavapipe ends a fragment's loops after 65,535 turns, so no patch may hold that many cells.
        const SIDE: u64 = 128;
        let starts = |range: std::ops::Range<i64>| {
            (range.start / SIDE as i64 * SIDE as i64..range.end).step_by(SIDE as usize)
        };
        let squares = starts(rect.rows())
            .flat_map(|y| starts(rect.columns()).map(move |x| Rect::new(x, y, SIDE, SIDE)));
        let patch = |square: Rect| {
            Some(Patch {
                cells: square.intersection(rect)?,
                anchor: Point::default(),
                place: size.width,
            })
        };
        let page = Page { texture: texture.clone(), patches: squares.filter_map(patch).collect() };
        Self { source: shader!("count/density-cells").into(), pages: vec![page] }
    }
}
