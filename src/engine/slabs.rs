//! Cutting the occupied part of a universe into *slabs*: runs of whole rows that are small enough
//! to pass through the host's memory together.

use crate::life::{BRICK, Rect};

/// The usual number of cells in a slab.
pub(crate) const SLAB_CELLS: u64 = 1 << 24;

/// A rectangle in which an engine may hold live cells.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub rect: Rect,
    /// Which of the engine's separate allocations holds it. Verification probes where two meet.
    pub bank: usize,
}

/// From row `y` down, the total width of the regions changes `by` this much.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WidthChange {
    y: i64,
    by: i128,
}

/// Cuts `rect` into slabs that each hold about `cells` cells of the `regions`. Rows that no region
/// touches cost nothing, so a sparse pattern needs few slabs however tall it is.
pub(super) fn slabs_over(regions: &[Region], rect: Rect, cells: u64) -> Vec<Rect> {
    let mut changes = Vec::with_capacity(2 * regions.len());
    for Region { rect, .. } in regions {
        let width = i128::from(rect.width.max(BRICK as u64));
        changes.extend([
            WidthChange { y: rect.y, by: width },
            WidthChange { y: rect.bottom(), by: -width },
        ]);
    }
    changes.sort_unstable();

    let mut slabs: Vec<Rect> = Vec::new();
    let (mut width, mut room) = (0, 0);
    for (change, next) in changes.iter().zip(changes.iter().skip(1)) {
        width += change.by;
        let mut top = change.y;
        while width > 0 && top < next.y {
            if room < width {
                slabs.push(Rect::spanning(rect.columns(), top..top));
                room = width.max(cells.into());
            }
            let rows = (room / width).min((next.y - top).into());
            top += rows as i64;
            room -= rows * width;
            if let Some(slab) = slabs.last_mut() {
                slab.height = top.abs_diff(slab.y);
            }
        }
    }
    slabs
}
