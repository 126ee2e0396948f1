//! The lane of a spaceship: the strip of the plane that it sweeps as it flies.

use crate::life::Point;
use crate::objects::Orbit;

/// A strip that begins at a spaceship and has no end. Places are in cells, and whole numbers are
/// the corners of cells.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Lane {
    /// The points at which the strip's two edges begin, on either side of the ship's middle.
    pub edges: [[f64; 2]; 2],
    /// The direction of flight. Its length is 1.
    pub direction: [f64; 2],
}

impl Lane {
    /// The lane of `orbit` when it is moved by `offset`, or `None` if it is no spaceship.
    pub(super) fn of(orbit: &Orbit, offset: Point) -> Option<Self> {
        let first_box = orbit.phases[0].bbox().filter(|_| orbit.moves())?.moved(offset);
        let [dx, dy] = [orbit.displacement.x, orbit.displacement.y].map(|cells| cells as f64);
        let direction = [dx, dy].map(|part| part / dx.hypot(dy));
        let sideways = [-direction[1], direction[0]];
        let middle = [
            first_box.x as f64 + first_box.width as f64 / 2.0,
            first_box.y as f64 + first_box.height as f64 / 2.0,
        ];
        // How far to the side of the ship's middle each cell's middle lies, in any phase.
        let cells =
            orbit.phases.iter().flat_map(|phase| phase.iter().map(|cell| cell.plus(offset)));
        let distances = cells.map(|Point { x, y }| {
            (x as f64 + 0.5 - middle[0]) * sideways[0] + (y as f64 + 0.5 - middle[1]) * sideways[1]
        });
        let (least, most) = distances
            .fold((f64::MAX, f64::MIN), |(least, most), next| (least.min(next), most.max(next)));
        let half_a_cell = (sideways[0].abs() + sideways[1].abs()) / 2.0;
        let edge = |distance: f64| [0, 1].map(|axis| middle[axis] + distance * sideways[axis]);
        Some(Self { edges: [edge(least - half_a_cell), edge(most + half_a_cell)], direction })
    }
}
