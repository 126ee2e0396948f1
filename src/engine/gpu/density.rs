//! Counting the cells of a texture into a density map, with `shaders/common/density.wgsl`.

use std::sync::Arc;

use crate::engine::{Density, DeviceMap};
use crate::error::Result;
use crate::gpu::{Gpu, Pending, shader};
use crate::life::{Blocks, Point, Rect};

/// A larger block is counted as squares of this level, so that no invocation takes long.
const LARGEST_SQUARE: u32 = 5;
/// No patch is this many squares across, so a larger block may be taken as this large.
const LARGEST_SHIFT: u32 = 16;
/// The rows of cells that one invocation counts.
const ROWS: u32 = 32;
const WORKGROUP_SIDE: u32 = 8;
/// Patches in one submission: a few milliseconds of a small GPU.
const MOST_PATCHES: usize = 1024;

/// A rectangle of cells in one texture, seen from the density map's origin.
pub(super) struct Patch {
    pub cells: Rect,
    /// The cell from which `count` takes its coordinates.
    pub anchor: Point,
    /// The first argument of `count`.
    pub place: u32,
}

/// Twin of `Patch` in the shader.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PatchRecord {
    cells: [i32; 4],
    start: [i32; 2],
    block: [u32; 2],
    skipped: [u32; 2],
    place: u32,
    square_level: u32,
    shift: u32,
    groups_in_row: u32,
    padding: [u32; 2],
}

/// Where a patch's counting begins, along one axis. The shader finds the block of its nth square
/// as `block + ((skipped + n) >> shift)`:
///
/// ```text
/// blocks   |       block       |   block + 1
/// squares  |  skipped  | 0 | 1 | 2 | 3 | …
///                      ^ cell
/// ```
///
/// A block wider than any patch needs no exact shift, only the right number of squares before its end.
struct Beginning {
    cell: i64,
    block: u32,
    skipped: u32,
}

impl Beginning {
    /// `first` is the patch's first cell, and `map_start` the map's first block. Blocks that are
    /// one square each are taken `group` at a time.
    fn new(first: i64, map_start: i64, level: u32, group: i64) -> Self {
        let block = (first >> level) - map_start;
        if level <= LARGEST_SQUARE {
            let block = block - block % group;
            return Self { cell: (map_start + block) << level, block: block as u32, skipped: 0 };
        }
        let square = first >> LARGEST_SQUARE;
        let squares_left = (((first >> level) + 1) << (level - LARGEST_SQUARE)) - square;
        let skipped = ((1 << shift(level)) - squares_left).max(0) as u32;
        Self { cell: square << LARGEST_SQUARE, block: block as u32, skipped }
    }
}

fn shift(level: u32) -> u32 {
    level.saturating_sub(LARGEST_SQUARE).min(LARGEST_SHIFT)
}

impl PatchRecord {
    fn new(&Patch { cells, anchor, place }: &Patch, blocks: Blocks) -> Self {
        let across = Beginning::new(cells.x, blocks.rect.x, blocks.level, DeviceMap::GROUP as i64);
        let down = Beginning::new(cells.y, blocks.rect.y, blocks.level, 1);
        let local = cells.moved(anchor.negated());
        Self {
            cells: [local.x, local.y, local.right(), local.bottom()].map(|at| at as i32),
            start: [across.cell - anchor.x, down.cell - anchor.y].map(|at| at as i32),
            block: [across.block, down.block],
            skipped: [across.skipped, down.skipped],
            place,
            square_level: blocks.level.min(LARGEST_SQUARE),
            shift: shift(blocks.level),
            groups_in_row: DeviceMap::groups_in_row(blocks) as u32,
            padding: [0; 2],
        }
    }

    fn workgroups(&self) -> [u32; 2] {
        let [.., right, bottom] = self.cells;
        let columns = (DeviceMap::GROUP as u32) << self.square_level;
        [
            right.abs_diff(self.start[0]).div_ceil(columns * WORKGROUP_SIDE),
            bottom.abs_diff(self.start[1]).div_ceil(ROWS * WORKGROUP_SIDE),
        ]
    }
}

/// Adds `patches` of `texture` to `density`. `count` is WGSL for the function of that name, which
/// knows the texture's layout.
pub(super) fn add(
    gpu: &Arc<Gpu>,
    count: &str,
    texture: &wgpu::TextureView,
    patches: &[Patch],
    density: &mut Density,
) -> Result<Pending<()>> {
    let map = density.on_device(gpu);
    let is_in_bytes = DeviceMap::is_in_bytes(map.blocks);
    let source =
        format!("const IS_IN_BYTES = {is_in_bytes};\n{count}{}", shader!("common/density"));
    let mut added = Pending::ready(());
    for patches in patches.chunks(MOST_PATCHES) {
        let records: Vec<_> =
            patches.iter().map(|patch| PatchRecord::new(patch, map.blocks)).collect();
        let most =
            |axis: usize| records.iter().map(|record| record.workgroups()[axis]).fold(0, u32::max);
        let listed = gpu.upload("patches", &records, wgpu::BufferUsages::STORAGE);
        let resources = [
            listed.as_entire_binding(),
            map.buffer.as_entire_binding(),
            wgpu::BindingResource::TextureView(texture),
        ];
        let mut encoder = gpu.encoder("density");
        gpu.dispatch(
            &mut encoder,
            "density",
            &source,
            resources,
            [most(0), most(1), records.len() as u32],
        );
        added = gpu.submit(encoder)?;
    }
    Ok(added)
}
