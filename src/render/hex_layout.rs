//! Lays out the cells of a hexagonal rule as regular hexagons.
//!
//! Each row lies half a cell to the left of the one above. A cell therefore touches all its Moore
//! neighbours except the north-east and the south-west, as in Golly's hexagonal neighbourhood.

use crate::life::Point;

/// The distance between rows, in cell widths: √3 / 2.
const ROW_PITCH: f64 = 0.866_025_403_784_438_6;
/// The distance from a hexagon's centre to its tip, in cell widths.
const TIP: f64 = 2.0 / 3.0 * ROW_PITCH;

#[derive(Clone, Copy)]
pub(super) struct HexLayout {
    pub columns: u64,
    pub rows: u64,
    /// The width of a cell in pixels.
    pub pixels: u32,
}

/// The hexagon that holds a pixel.
pub(super) struct Hexagon {
    pub cell: Point,
    /// Whether the pixel lies on the hexagon's outline.
    pub is_at_edge: bool,
}

impl HexLayout {
    /// The smallest cell width at which a hexagon can be told from a square.
    pub const MIN_PIXELS: u32 = 4;

    /// The size of the picture in pixels.
    pub fn size(self) -> [u64; 2] {
        let later_rows = (self.rows - 1) as f64;
        [self.columns as f64 + later_rows / 2.0, later_rows * ROW_PITCH + 2.0 * TIP]
            .map(|cells| (cells * f64::from(self.pixels)).ceil() as u64)
    }

    /// SVG path data for a hexagon, starting from its top.
    pub const OUTLINE: &str = "l.5 .289v.577l-.5 .289l-.5-.289v-.577z";

    /// The position of the top of a cell's hexagon, in cell widths.
    pub fn top_of(self, x: usize, y: usize) -> [f64; 2] {
        [x as f64 + 0.5 + ((self.rows - 1) as f64 - y as f64) / 2.0, y as f64 * ROW_PITCH]
    }

    /// Finds the hexagon whose centre is nearest to `pixel`. `nearest_hexagon` in
    /// `shaders/draw/screen.wgsl` does the same for the window.
    pub fn at(self, pixel: [u32; 2]) -> Hexagon {
        let [across, down] = pixel.map(|at| (f64::from(at) + 0.5) / f64::from(self.pixels));
        let y = (down - TIP) / ROW_PITCH;
        let x = across - 0.5 + (y - (self.rows - 1) as f64) / 2.0;
        // The squared distances to the four nearest centres, measured on axes that are 120° apart.
        let mut near = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|[right, below]| {
            let (column, row) = (x.floor() + right, y.floor() + below);
            let (dx, dy) = (x - column, y - row);
            (dx * dx + dy * dy - dx * dy, Point::new(column as i64, row as i64))
        });
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        // The difference of the squared distances is twice the distance to the shared edge.
        Hexagon {
            cell: near[0].1,
            is_at_edge: (near[1].0 - near[0].0) * f64::from(self.pixels) < 1.0,
        }
    }
}
