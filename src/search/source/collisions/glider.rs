//! A glider as a position and a shape, which can be moved to any generation without running it.

use crate::life::rule::BlockTable;
use crate::life::{Point, Rect};
use crate::objects::CellList;

/// The four phases of a glider that flies south-east, in a *frame* of 4×4 cells. Bit `4 * y + x` is
/// the cell (x, y). After the last phase, the frame moves one cell diagonally.
const PHASES: [u16; 4] = [0x0742, 0x2650, 0x6540, 0x6c20];
/// A glider has four headings and four phases.
pub(super) const SHAPES: usize = 16;
/// Gliders whose frames are further apart than this, along either axis, share no neighbour.
pub(super) const NEAR: i64 = 5;

/// A glider in one generation. `shaders/soups/start-collision.wgsl` has its own version of these
/// methods, which must give the same results.
#[derive(Clone, Copy)]
pub(super) struct Glider {
    /// The north-west cell of its frame.
    pub corner: Point,
    /// Its phase, plus 4 if it flies west, plus 8 if it flies north.
    pub shape: usize,
}

impl Glider {
    /// Whether every shape turns into the next under this rule.
    pub fn flies_under(table: &BlockTable) -> bool {
        (0..SHAPES).map(Self::at_origin).all(|glider| {
            glider.cells().collect::<CellList>().stepped(table) == glider.after(1).cells().collect()
        })
    }

    pub fn at_origin(shape: usize) -> Self {
        Self { corner: Point::default(), shape }
    }

    pub fn moved(self, by: Point) -> Self {
        Self { corner: self.corner.plus(by), ..self }
    }

    /// Whether it may share a neighbour with a cell of `rect`.
    pub fn is_near(self, rect: Rect) -> bool {
        Rect::new(self.corner.x, self.corner.y, 4, 4).grown(2).intersection(rect).is_some()
    }

    /// How far it moves in four generations.
    pub fn heading(self) -> Point {
        let sign = |bit: usize| if self.shape & bit == 0 { 1 } else { -1 };
        Point::new(sign(4), sign(8))
    }

    /// The same glider some generations later, or earlier if they are negative.
    pub fn after(self, generations: i64) -> Self {
        let (age, heading) = (self.shape as i64 % 4 + generations, self.heading());
        let moves = age.div_euclid(4);
        Self {
            corner: self.corner.plus(Point::new(moves * heading.x, moves * heading.y)),
            shape: self.shape / 4 * 4 + age.rem_euclid(4) as usize,
        }
    }

    pub fn cells(self) -> impl Iterator<Item = Point> + Clone {
        let (heading, phase) = (self.heading(), PHASES[self.shape % 4]);
        let mirrored = |at: i64, sign: i64| if sign > 0 { at } else { 3 - at };
        (0..16).filter(move |bit| phase >> bit & 1 == 1).map(move |bit| {
            self.corner.plus(Point::new(mirrored(bit % 4, heading.x), mirrored(bit / 4, heading.y)))
        })
    }

    /// Whether this glider is far from `other`, and has been in every earlier generation. The
    /// answer may wrongly be no. For gliders with different headings, it is always yes once both
    /// are taken far enough back in time.
    pub fn has_been_far_from(self, other: Self) -> bool {
        let (gap, drift) = (other.corner.minus(self.corner), other.heading().minus(self.heading()));
        // Frames move at different moments, so a gap that does not drift still varies by one.
        let is_far = |gap: i64, drift: i64| gap.abs() > NEAR + 1 && gap * drift <= 0;
        is_far(gap.x, drift.x) || is_far(gap.y, drift.y)
    }

    /// Whether it has yet to come near the columns of `rect`, or its rows.
    pub fn has_not_reached(self, rect: Rect) -> bool {
        let is_short_of = |at: i64, sign: i64, first: i64, end: i64| {
            if sign > 0 { at + NEAR < first } else { at >= end + 2 }
        };
        let (corner, heading) = (self.corner, self.heading());
        is_short_of(corner.x, heading.x, rect.x, rect.right())
            || is_short_of(corner.y, heading.y, rect.y, rect.bottom())
    }

    /// One word: x and y in 14 bits each, with a sign, and then the shape in the lowest 4.
    pub fn packed(self) -> u32 {
        (self.corner.x as u32) << 18 | (self.corner.y as u32 & 0x3fff) << 4 | self.shape as u32
    }

    pub fn unpacked(word: u32) -> Self {
        let (x, y) = (word as i32 >> 18, (word << 14) as i32 >> 18);
        Self { corner: Point::new(x.into(), y.into()), shape: word as usize % SHAPES }
    }
}
