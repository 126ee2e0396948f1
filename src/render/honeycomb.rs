//! Cells as regular hexagons. Each row lies half a cell to the left of the one above, so a cell touches
//! all its neighbours on the square grid but the north-east and the south-west.

use crate::life::Point;

/// From one row to the next, and from a hexagon's middle to its tip, in cells' widths.
const ROW_PITCH: f64 = 0.866_025_403_784_438_6;
const TIP: f64 = 2.0 / 3.0 * ROW_PITCH;

#[derive(Clone, Copy)]
pub(super) struct Honeycomb {
    pub columns: u64,
    pub rows: u64,
    /// The width of a cell.
    pub pixels: u32,
}

pub(super) struct Hexagon {
    pub cell: Point,
    /// Whether the pixel lies on its outline.
    pub is_at_edge: bool,
}

impl Honeycomb {
    /// Fewer pixels than this cannot show a shape.
    pub const FEWEST_PIXELS: u32 = 4;

    pub fn size(self) -> [u64; 2] {
        let later_rows = (self.rows - 1) as f64;
        [self.columns as f64 + later_rows / 2.0, later_rows * ROW_PITCH + 2.0 * TIP]
            .map(|cells| (cells * f64::from(self.pixels)).ceil() as u64)
    }

    /// An SVG path round a hexagon, from its top.
    pub const OUTLINE: &str = "l.5 .289v.577l-.5 .289l-.5-.289v-.577z";

    /// The top of a cell's hexagon, in cells' widths.
    pub fn top_of(self, x: usize, y: usize) -> [f64; 2] {
        [x as f64 + 0.5 + ((self.rows - 1) as f64 - y as f64) / 2.0, y as f64 * ROW_PITCH]
    }

    /// The window's twin is `nearest_hexagon` in `shaders/draw/screen.wgsl`.
    pub fn at(self, pixel: [u32; 2]) -> Hexagon {
        let [across, down] = pixel.map(|at| (f64::from(at) + 0.5) / f64::from(self.pixels));
        let y = (down - TIP) / ROW_PITCH;
        let x = across - 0.5 + (y - (self.rows - 1) as f64) / 2.0;
        let mut near = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|[right, below]| {
            let (column, row) = (x.floor() + right, y.floor() + below);
            let (dx, dy) = (x - column, y - row);
            (dx * dx + dy * dy - dx * dy, Point::new(column as i64, row as i64))
        });
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        // The difference of the squares is twice the way to the edge between the two.
        Hexagon {
            cell: near[0].1,
            is_at_edge: (near[1].0 - near[0].0) * f64::from(self.pixels) < 1.0,
        }
    }
}
