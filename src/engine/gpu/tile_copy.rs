//! Copies cells from tile to tile without leaving the device, for the edges of a twisted grid.
//!
//! One compute pass reads the rows of the sources into a buffer, rearranges their cells into a
//! second buffer with `shaders/tiles/copy.wgsl`, and writes that to the targets.

use wgpu::BufferUsages as Usage;

use super::KernelConfig;
use super::source::tile_prelude;
use super::tile_ops::{Dispatch, MAX_WORKGROUPS, TileOps};
use crate::engine::tiles::{Piece, PieceCopy};
use crate::error::Result;
use crate::gpu::shader;
use crate::life::Point;

/// The rows for one workgroup: one for each invocation. The next step waits for the copy, so it is
/// spread over as much of the device as possible.
const ROWS: u32 = 32;

/// Must match `RectCopy` in `shaders/tiles/copy.wgsl`, which describes the fields.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct CopyRecord {
    first_cell_and_steps: [[i32; 2]; 3],
    source: u32,
    result: u32,
    left: i32,
    right: i32,
    rows: i32,
    padding: u32,
}

pub(super) fn source(kernel: &KernelConfig) -> String {
    let bricks = kernel.shape().bricks();
    let source = format!("const BRICKS: i32 = {bricks};\n{}", shader!("tiles/copy"));
    #[cfg(feature = "faults")]
    let source = kernel.miscompile.applied_to(&source);
    tile_prelude(kernel) + &source
}

/// Replaces the cells of `targets` by what `copies` bring to them, and by dead cells elsewhere.
pub(super) fn submit(ops: &TileOps, targets: &[Piece], copies: &[PieceCopy]) -> Result<()> {
    let ops = TileOps { max_rows: ROWS, ..*ops };
    let sources: Vec<Piece> = copies.iter().map(|copy| copy.source.clone()).collect();
    let results = ops.gpu.results("copied rows", ops.words_in(targets));
    let mut dispatches = Vec::new();
    if !copies.is_empty() {
        let rows = ops.gpu.results("rows to copy", ops.words_in(&sources));
        dispatches.extend(ops.reading(&sources, &rows));
        let source = source(ops.kernel);
        for records in records(&ops, &sources, targets, copies).chunks(MAX_WORKGROUPS) {
            let listed = ops.gpu.upload("copies", records, Usage::STORAGE);
            let resources = [&listed, &results, &rows].map(wgpu::Buffer::as_entire_binding);
            let workgroups = [records.len() as u32, ops.kernel.planes];
            dispatches.push(Dispatch::new(ops.gpu, "copy", &source, resources, workgroups));
        }
    }
    dispatches.extend(ops.writing(targets, &results));
    ops.gpu.submit(ops.encode("copy", &dispatches)).map(drop)
}

/// The work for each workgroup, given that the buffers hold the whole rows of each piece in turn.
fn records(
    ops: &TileOps,
    sources: &[Piece],
    targets: &[Piece],
    copies: &[PieceCopy],
) -> Vec<CopyRecord> {
    let starts: Vec<usize> = ops.rows_of(targets).map(|(_, start)| start).collect();
    let start_of_rows = |piece: &Piece| Point::new(piece.origin.x, piece.rect().y);
    let mut records = Vec::new();
    for (copy, (source, source_start)) in copies.iter().zip(ops.rows_of(sources)) {
        let parts = copy.cells.place.cut(copy.cells.place.width, ROWS.into());
        for part in parts.filter_map(|rect| copy.cells.landing_in(rect)) {
            let [first, right, down] = part.first_cell_and_steps();
            let place = part.place.moved(start_of_rows(&targets[copy.target]).negated());
            let row_start = place.y as usize * ops.kernel.shape().row_words();
            records.push(CopyRecord {
                first_cell_and_steps: [first.minus(start_of_rows(source)), right, down]
                    .map(|point| [point.x as i32, point.y as i32]),
                source: source_start as u32,
                result: (starts[copy.target] + row_start) as u32,
                left: place.x as i32,
                right: place.right() as i32,
                rows: place.height as i32,
                padding: 0,
            });
        }
    }
    records
}
