//! A census as the kernels take it.

use crate::life::{Census, Digest, Point, Rect, Tally};

/// Twin of `Counts` in `shaders/common/counts.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct DeviceCounts {
    digest: [u32; 4],
    population: u32,
    inverted_left: u32,
    inverted_top: u32,
    right: u32,
    bottom: u32,
}

impl DeviceCounts {
    pub const WORDS: usize = size_of::<Self>() / 4;

    /// The constants by which a kernel does no more than `tally` asks.
    pub fn constants(tally: Tally) -> String {
        let (everything, shape) = (tally == Tally::Everything, tally == Tally::Shape);
        format!("const EVERYTHING = {everything};\nconst SHAPE = {shape};\n")
    }

    /// `corner` is the cell from which the kernel took its columns and rows.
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
