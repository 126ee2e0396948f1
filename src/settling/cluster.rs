//! A cluster of cells that repeats, and the room that it takes as it moves.

use std::sync::{Arc, OnceLock};

use num_integer::Integer;

use super::space::Axis;
use crate::life::{Point, Rect};
use crate::objects::Orbit;

/// A move of (`x`, `y`) cells every `generations`, in lowest terms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Velocity {
    pub x: i64,
    pub y: i64,
    pub generations: i64,
}

impl Velocity {
    pub const ZERO: Self = Self { x: 0, y: 0, generations: 1 };

    /// How far it moves in `generations`, which are a multiple of its own, unless that overflows.
    pub fn over(self, generations: u64) -> Option<Point> {
        let laps = i64::try_from(generations / self.generations as u64).unwrap_or(i64::MAX);
        Some(Point::new(self.x.checked_mul(laps)?, self.y.checked_mul(laps)?))
    }

    /// The cells that it moves along `axis`.
    pub fn along(self, axis: Axis) -> i64 {
        axis.of(Point::new(self.x, self.y))
    }
}

/// What is known of a cluster's shape, wherever it lies. Equal clusters share one.
pub(super) struct Shape {
    /// The cells of each phase of one period, and how far they move in it.
    pub orbit: Orbit,
    pub velocity: Velocity,
    /// A box that holds the cells in every generation, if the box slides along at `velocity`.
    pub hull: Rect,
    /// The box around all the phases of the first period.
    pub extent: Rect,
    /// Whether it repeats only because of a wall, or because it touches itself across joined edges.
    pub needs_edges: bool,
    /// The apgcodes of its objects, once they have been asked for.
    pub objects: OnceLock<Vec<String>>,
}

impl Shape {
    pub fn new(orbit: Orbit, needs_edges: bool) -> Arc<Self> {
        let (Point { x, y }, period) = (orbit.displacement, orbit.period() as i64);
        let common = x.gcd(&y).gcd(&period);
        let velocity = Velocity { x: x / common, y: y / common, generations: period / common };
        let [columns, rows] = [[1, 0], [0, 1]].map(|axis| {
            let [first, last] = projection(&orbit, axis);
            first as i64..last as i64 + 1
        });
        let extent = orbit.phases.iter().filter_map(|phase| phase.bbox()).reduce(Rect::union);
        Arc::new(Self {
            velocity,
            hull: Rect::spanning(columns, rows),
            extent: extent.expect("an orbit has cells"),
            orbit,
            needs_edges,
            objects: OnceLock::new(),
        })
    }
}

/// Bounds on `a·x + b·y` over the cells of every phase, each moved back along the orbit's velocity
/// to where it would have been in the first phase.
pub(super) fn projection(orbit: &Orbit, [a, b]: [i128; 2]) -> [i128; 2] {
    let project = |point: Point| a * i128::from(point.x) + b * i128::from(point.y);
    let period = i128::from(orbit.period());
    // These are multiplied by the period, which keeps them whole.
    let (mut least, mut most) = (i128::MAX, i128::MIN);
    for (generation, phase) in (0..).zip(&orbit.phases) {
        for &cell in phase.iter() {
            let place = project(cell) * period - project(orbit.displacement) * generation;
            (least, most) = (least.min(place), most.max(place));
        }
    }
    [Integer::div_floor(&least, &period), Integer::div_ceil(&most, &period)]
}

/// A shape in its place.
pub(super) struct Cluster {
    pub shape: Arc<Shape>,
    pub offset: Point,
}

impl Cluster {
    pub fn hull(&self) -> Rect {
        self.shape.hull.moved(self.offset)
    }
}
