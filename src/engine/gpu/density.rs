//! Counts a texture's cells into a density map, with `shaders/common/density.wgsl`.
//!
//! The map has one count for each *block* of 2^level cells a side. A block can be enormous, so the
//! shader counts *squares* of at most 32×32 cells, and adds each to the block that it lies in.

use std::sync::Arc;

use crate::engine::{Density, DeviceMap};
use crate::error::Result;
use crate::gpu::{Gpu, Pending, shader};
use crate::life::{Blocks, Point, Rect, StateColours};

/// A square has at most 2^5 cells a side, so that no invocation takes long.
const MAX_SQUARE_LEVEL: u32 = 5;
/// No patch is 2^16 squares across, so the shader can treat any larger block as that large.
const MAX_SHIFT: u32 = 16;
/// The rows of cells that one invocation counts.
const ROWS: u32 = 32;
const WORKGROUP_SIDE: u32 = 8;
/// The patches in one submission, which then takes a small GPU a few milliseconds.
const MAX_PATCHES: usize = 1024;

/// A rectangle of cells that lies within one texture.
pub(super) struct Patch {
    /// The rectangle, relative to the density map's origin.
    pub cells: Rect,
    /// The cell that the shader's `count_blocks` calls (0, 0), relative to the same origin.
    pub anchor: Point,
    /// The first argument of `count_blocks`: a tile's address, or the textbook grid's width.
    pub address: u32,
}

/// Must match `Patch` in the shader, which describes the fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct PatchRecord {
    cells: [i32; 4],
    start: [i32; 2],
    block: [u32; 2],
    skipped: [u32; 2],
    address: u32,
    square_level: u32,
    shift: u32,
    groups_in_row: u32,
    colours_start: u32,
    padding: u32,
}

/// Where the counting of a patch starts along one axis. The shader finds the block of the patch's
/// nth square as `block + ((skipped + n) >> shift)`:
///
/// ```text
/// blocks   |       block       |   block + 1
/// squares  |  skipped  | 0 | 1 | 2 | 3 | …
///                      ^ cell
/// ```
///
/// When the shift is capped at [`MAX_SHIFT`], `skipped` is chosen so that the right number of
/// squares still come before the block's end.
struct AxisStart {
    cell: i64,
    block: u32,
    skipped: u32,
}

impl AxisStart {
    /// `first` is the patch's first cell, and `map_start` is the map's first block. If a block is a
    /// single square, the start is rounded down to a multiple of `group` blocks.
    fn new(first: i64, map_start: i64, level: u32, group: i64) -> Self {
        let block = (first >> level) - map_start;
        if level <= MAX_SQUARE_LEVEL {
            let block = block - block % group;
            return Self { cell: (map_start + block) << level, block: block as u32, skipped: 0 };
        }
        let square = first >> MAX_SQUARE_LEVEL;
        let squares_left = (((first >> level) + 1) << (level - MAX_SQUARE_LEVEL)) - square;
        let skipped = ((1 << shift(level)) - squares_left).max(0) as u32;
        Self { cell: square << MAX_SQUARE_LEVEL, block: block as u32, skipped }
    }
}

/// The log of a block's side in squares.
fn shift(level: u32) -> u32 {
    level.saturating_sub(MAX_SQUARE_LEVEL).min(MAX_SHIFT)
}

impl PatchRecord {
    fn new(&Patch { cells, anchor, address }: &Patch, blocks: Blocks) -> Self {
        let across = AxisStart::new(cells.x, blocks.rect.x, blocks.level, DeviceMap::GROUP as i64);
        let down = AxisStart::new(cells.y, blocks.rect.y, blocks.level, 1);
        let local = cells.moved(anchor.negated());
        Self {
            cells: [local.x, local.y, local.right(), local.bottom()].map(|at| at as i32),
            start: [across.cell - anchor.x, down.cell - anchor.y].map(|at| at as i32),
            block: [across.block, down.block],
            skipped: [across.skipped, down.skipped],
            address,
            square_level: blocks.level.min(MAX_SQUARE_LEVEL),
            shift: shift(blocks.level),
            groups_in_row: DeviceMap::groups_in_row(blocks) as u32,
            colours_start: DeviceMap::words(blocks) as u32,
            padding: 0,
        }
    }

    /// The workgroups across and down that cover the patch.
    fn workgroups(&self) -> [u32; 2] {
        let [.., right, bottom] = self.cells;
        let columns = (DeviceMap::GROUP as u32) << self.square_level;
        [
            right.abs_diff(self.start[0]).div_ceil(columns * WORKGROUP_SIDE),
            bottom.abs_diff(self.start[1]).div_ceil(ROWS * WORKGROUP_SIDE),
        ]
    }
}

/// Adds the cells in `patches` of `texture` to `density`. `count_source` is the WGSL that defines
/// `count_blocks` for the texture's layout.
pub(super) fn add(
    gpu: &Arc<Gpu>,
    count_source: &str,
    texture: &wgpu::TextureView,
    patches: &[Patch],
    density: &mut Density,
) -> Result<Pending<()>> {
    let has_colours = density.colours.is_some();
    let colours = density.colours.as_ref().map_or(vec![0; 4], StateColours::words);
    let colours = gpu.upload("state colours", &colours, wgpu::BufferUsages::STORAGE);
    let map = density.on_device(gpu);
    let is_in_bytes = DeviceMap::is_in_bytes(map.blocks);
    let source = format!(
        "const IS_IN_BYTES = {is_in_bytes};\nconst HAS_COLOURS = {has_colours};\n{count_source}{}",
        shader!("common/density")
    );
    let mut added = Pending::ready(());
    for patches in patches.chunks(MAX_PATCHES) {
        let records: Vec<_> =
            patches.iter().map(|patch| PatchRecord::new(patch, map.blocks)).collect();
        let most =
            |axis: usize| records.iter().map(|record| record.workgroups()[axis]).fold(0, u32::max);
        let listed = gpu.upload("patches", &records, wgpu::BufferUsages::STORAGE);
        let resources = [
            listed.as_entire_binding(),
            map.buffer.as_entire_binding(),
            wgpu::BindingResource::TextureView(texture),
            colours.as_entire_binding(),
        ];
        let mut encoder = gpu.encoder("density");
        let workgroups = [most(0), most(1), records.len() as u32];
        gpu.dispatch(&mut encoder, "density", &source, resources, workgroups);
        added = gpu.submit(encoder)?;
    }
    Ok(added)
}
