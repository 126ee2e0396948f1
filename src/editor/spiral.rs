//! The spiral of soup that the window and the web app show when they have no pattern to open.

use crate::life::{BRICK, Cells, Pattern, Point, Size};
use crate::simulation::Start;

const ARMS: f32 = 3.0;
/// The spiral's shape is sampled once for each square of this many cells a side.
const GRAIN: usize = 8;

/// A torus with a new spiral. Its width must be a multiple of 32, and its height of 8.
pub(crate) fn spiral_of_soup(size: Size) -> Start {
    let name = Some("A spiral of soup".into());
    let pattern = Pattern { name, cells: spiral(size), ..Pattern::default() };
    Start::pattern(pattern).size(size).at(Point::default())
}

fn spiral(size: Size) -> Cells {
    let (width, height) = (size.width() as usize, size.height() as usize);
    let mut random = fastrand::Rng::new();
    let mut words = Vec::with_capacity(width * height / BRICK as usize);
    for y in (0..height).step_by(GRAIN) {
        let square = |x: usize| {
            let [x, y] = [(x, width), (y, height)]
                .map(|(at, side)| (at as f32 - side as f32 / 2.0) / height as f32);
            let wave = (ARMS * y.atan2(x) + 26.0 * x.hypot(y).sqrt()).sin();
            // The arms fray at their edges, and meet in a solid core.
            if wave + 0.05 / x.hypot(y) > 0.25 + 0.6 * random.f32() { u8::MAX } else { 0 }
        };
        let row: Vec<u8> = (0..width).step_by(GRAIN).map(square).collect();
        for _ in 0..GRAIN {
            // `a & (b | c)` of random words gives a density of 3/8.
            let soup = |arms: &[u8; 4]| {
                u32::from_le_bytes(*arms) & random.u32(..) & (random.u32(..) | random.u32(..))
            };
            words.extend(row.as_chunks().0.iter().map(soup));
        }
    }
    let mut cells = Cells::default();
    cells.push_rows(size.rect(), &words, 1);
    cells
}
