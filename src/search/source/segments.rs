//! A start's cells in the form that the kernels load.

use crate::life::{BRICK, Cells, Point};

/// The kernels take no start that is wider or taller than this.
const MAX_SIDE: u64 = 384;

/// 32 cells of one row, from `at` eastward. The first is in bit 0.
#[derive(Clone, Copy)]
pub(in crate::search) struct Segment {
    pub at: Point,
    pub bits: u32,
}

/// The segments that have a live cell, moved by `offset`.
pub(in crate::search) fn segments(cells: &Cells, offset: Point) -> impl Iterator<Item = Segment> {
    let depth = cells.depth();
    let of_spans = cells.spans(i64::MIN..i64::MAX).flat_map(move |span| {
        (span.column..).zip(span.words.chunks(depth)).map(move |(column, planes)| Segment {
            at: Point::new(column * BRICK, span.y).plus(offset),
            bits: planes[0],
        })
    });
    of_spans.filter(|segment| segment.bits != 0)
}

/// The segments with the pattern's middle at the origin, or `None` if it is too large for a kernel.
pub(in crate::search) fn centred_segments(cells: &Cells) -> Option<impl Iterator<Item = Segment>> {
    let bbox = cells.bbox();
    let fits = bbox.is_none_or(|bbox| bbox.width.max(bbox.height) <= MAX_SIDE);
    fits.then(|| segments(cells, bbox.map(|bbox| bbox.middle().negated()).unwrap_or_default()))
}
