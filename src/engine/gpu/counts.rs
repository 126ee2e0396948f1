//! The result of a census kernel, which both GPU engines use.

use crate::life::{Census, CensusKind, Digest, Point, Rect};

/// A population, a digest and a bounding box. Must match `Counts` in `shaders/common/counts.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct DeviceCounts {
    digest: [u32; 4],
    population: u32,
    /// The left and top are stored with their bits inverted, so that the kernel can start from
    /// zeros and use `atomicMax` for all four sides.
    inverted_left: u32,
    inverted_top: u32,
    right: u32,
    bottom: u32,
}

impl DeviceCounts {
    pub const WORDS: usize = size_of::<Self>() / 4;

    /// The WGSL constants that make a census kernel compute only what `tally` asks for.
    pub fn constants(tally: CensusKind) -> String {
        let (everything, shape) = (tally == CensusKind::Everything, tally == CensusKind::Shape);
        format!("const EVERYTHING = {everything};\nconst SHAPE = {shape};\n")
    }

    /// Converts the result. The kernel's coordinates are relative to `corner`.
    pub fn census(&self, corner: Point) -> Census {
        let columns = i64::from(!self.inverted_left)..self.right.into();
        let rows = i64::from(!self.inverted_top)..self.bottom.into();
        Census {
            population: self.population.into(),
            bbox: (self.right > 0).then(|| Rect::spanning(columns, rows).moved(corner)),
            digest: Digest(self.digest),
        }
    }
}
