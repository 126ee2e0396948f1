//! A copy of a rectangle of cells to another place in the same grid, perhaps mirrored or transposed.

use crate::gpu::Pending;
use crate::life::{Bitmap, Cells, Point, Rect};

#[derive(Clone, Copy, Debug)]
pub(crate) struct RectCopy {
    pub source: Rect,
    /// Where the cells go. It has the size of `source`, with the sides swapped if `transposes`.
    pub place: Rect,
    /// Whether x and y are swapped, before any mirroring.
    pub transposes: bool,
    /// Whether left and right are swapped.
    pub mirrors_x: bool,
    /// Whether top and bottom are swapped.
    pub mirrors_y: bool,
}

/// What an engine did when it was asked to copy cells on its device.
pub(crate) enum Copying {
    Submitted,
    /// Nothing yet. Wait for this, and ask again.
    Blocked(Pending<()>),
    /// Nothing. Its cells are in main memory, or its device failed the self-test of copying.
    LeftToCaller,
}

impl RectCopy {
    /// The part of this copy that lands in `rect`, if any does.
    pub fn landing_in(self, rect: Rect) -> Option<Self> {
        let place = self.place.intersection(rect)?;
        let offset = self.swapped(self.mirrored(place.moved(self.place.corner().negated())));
        Some(Self { source: offset.moved(self.source.corner()), place, ..self })
    }

    /// The part of this copy that comes from `rect`, if any does.
    pub fn coming_from(self, rect: Rect) -> Option<Self> {
        let source = self.source.intersection(rect)?;
        let offset = self.mirrored(self.swapped(source.moved(self.source.corner().negated())));
        Some(Self { source, place: offset.moved(self.place.corner()), ..self })
    }

    fn swapped(self, part: Rect) -> Rect {
        if self.transposes { Rect::new(part.y, part.x, part.height, part.width) } else { part }
    }

    /// Mirrors `part`, whose coordinates are relative to the corner of `place`, within that.
    fn mirrored(self, part: Rect) -> Rect {
        let x = if self.mirrors_x { self.place.width as i64 - part.right() } else { part.x };
        let y = if self.mirrors_y { self.place.height as i64 - part.bottom() } else { part.y };
        Rect { x, y, ..part }
    }

    /// The cell that is copied to the top-left corner of `place`. Then how far the cell to copy
    /// moves for a step to the right in `place`, and for a step down.
    pub fn first_cell_and_steps(self) -> [Point; 3] {
        let first = self.swapped(self.mirrored(Rect::cell(Point::default())));
        let [x, y] = [self.mirrors_x, self.mirrors_y].map(|mirrors| if mirrors { -1 } else { 1 });
        let [right, down] = if self.transposes {
            [Point::new(0, x), Point::new(y, 0)]
        } else {
            [Point::new(x, 0), Point::new(0, y)]
        };
        [first.moved(self.source.corner()).corner(), right, down]
    }

    /// Does the copy in main memory. `cells` are those of `source`, and `rows` are the bricks of
    /// `rect`, which covers `place`.
    pub fn add_to_rows(self, cells: &Cells, rows: &mut [u32], rect: Rect, bit_planes: usize) {
        let source = cells.to_rows(self.source, bit_planes);
        for bit_plane in 0..bit_planes {
            let mut bitmap = Bitmap::of_plane(&source, self.source, bit_planes, bit_plane);
            if self.transposes {
                bitmap = bitmap.transposed();
            }
            if self.mirrors_x {
                bitmap = bitmap.flipped_left_right();
            }
            if self.mirrors_y {
                bitmap = bitmap.flipped_top_bottom();
            }
            bitmap.add_to(self.place, rows, rect, bit_planes, bit_plane);
        }
    }
}
