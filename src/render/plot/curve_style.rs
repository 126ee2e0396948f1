//! The colour and the marker that tell one curve from the others.

use super::page::{Place, Shape};
use crate::render::palette::Rgb;

/// The colours of the curves, chosen to stay distinct for colour-blind readers.
const COLOURS: [Rgb; 8] = [
    [24, 104, 160],
    [213, 94, 0],
    [0, 158, 115],
    [204, 121, 167],
    [230, 159, 0],
    [90, 90, 90],
    [86, 180, 233],
    [110, 50, 130],
];

/// The corners of each marker, clockwise around its centre. The first has none, and is a dot. The
/// markers tell curves apart in a print without colour.
const MARKERS: [&[Place]; 5] = [
    &[],
    &[[-3.8, -3.8], [3.8, -3.8], [3.8, 3.8], [-3.8, 3.8]],
    &[[0.0, -6.0], [5.4, 3.4], [-5.4, 3.4]],
    &[[0.0, -5.6], [5.6, 0.0], [0.0, 5.6], [-5.6, 0.0]],
    &[[0.0, 6.0], [-5.4, -3.4], [5.4, -3.4]],
];
const DOT_RADIUS: f32 = 4.2;

#[derive(Clone, Copy)]
pub(super) struct CurveStyle {
    pub colour: Rgb,
    corners: &'static [Place],
}

impl CurveStyle {
    /// The style of a panel's curve with this index. The first 40 all differ.
    pub fn of(index: usize) -> Self {
        Self { colour: COLOURS[index % COLOURS.len()], corners: MARKERS[index % MARKERS.len()] }
    }

    pub fn marker(self, centre: Place) -> Shape {
        let Self { colour, corners } = self;
        if corners.is_empty() {
            return Shape::Dot { centre, radius: DOT_RADIUS, colour };
        }
        let corners = corners.iter().map(|[x, y]| [centre[0] + x, centre[1] + y]).collect();
        Shape::Polygon { corners, colour }
    }
}
