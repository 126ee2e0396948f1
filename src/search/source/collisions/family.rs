//! [`Collisions`], which makes a collision from its number, given how many gliders there are and
//! any target.

use super::enumeration::{Bodies, Enumerator, PackedCollision, Target};
use super::glider::{Glider, NEAR, SHAPES};
use crate::error::{Error, Result};
use crate::life::rule::BlockTable;
use crate::life::{Cells, Point, Rect, Rule};
use crate::objects::{CellList, Orbit};

pub(in crate::search) const MAX_GLIDERS: u32 = 16;
pub(in crate::search) const MAX_TARGET_PERIOD: usize = 256;
const MAX_TARGET_SIDE: u64 = 128;
/// The third body arrives less than this many generations after the first two have met.
const MAX_DELAYS: usize = 256;
/// Replaces [`MAX_DELAYS`] in the collisions that get extra gliders.
const EARLY_DELAYS: usize = 32;

const NEAR_SIDE: usize = 2 * NEAR as usize + 1;
/// The length of [`Collisions::near`].
pub(in crate::search) const NEAR_WORDS: usize = SHAPES * NEAR_SIDE * NEAR_SIDE;

pub(in crate::search) struct Collisions {
    pub table: Vec<PackedCollision>,
    /// How many gliders each row of the table has.
    pub gliders_in_table: u32,
    /// How many gliders each collision has, including the extra ones.
    pub gliders: u32,
    target: Option<Target>,
    /// An extra glider is aimed so that its corner passes through this rectangle.
    pub aim: Rect,
    /// An extra glider reaches `aim` less than this many generations after the first contact.
    pub extra_delays: u32,
    /// Says which pairs of gliders are close enough to share a neighbouring cell. There is a word
    /// for each shape of the first glider and each offset of the second, with a bit for each shape
    /// of the second. [`near_index`] gives the word's index.
    pub near: Vec<u32>,
}

impl Collisions {
    /// A start is this many generations before its first contact, so that its gliders are plain to see.
    pub const LEAD: i64 = 16;

    /// Only the collisions whose numbers are below `end` can be made.
    pub fn new(
        gliders: u32,
        target: Option<&Cells>,
        (rule, blocks): (Rule, &'static BlockTable),
        end: u64,
    ) -> Result<Self> {
        let fewest = if target.is_some() { 1 } else { 2 };
        if !(fewest..=MAX_GLIDERS).contains(&gliders) {
            return Err(Error::input(format!(
                "a collision takes from 2 to {MAX_GLIDERS} gliders, or from 1 if it has a target, and not {gliders}"
            )));
        } else if !Glider::flies_under(blocks) {
            return Err(Error::input(format!("{rule} has no gliders like Life's to collide")));
        }
        let target = target.map(|cells| checked_target(cells, rule, blocks)).transpose()?;
        let first_body = target.as_ref().map_or(Rect::new(-2, -2, 4, 4), |target| target.bbox);
        let side = first_body.width.max(first_body.height) as usize;

        let mut enumerator = Enumerator::new(blocks, target.as_ref());
        let pairs = enumerator.pairs();
        if pairs.is_empty() {
            return Err(Error::input(format!("under {rule}, no glider collides with anything")));
        }
        // A large target has many pairs, each with many ways to be hit. Allowing fewer delays keeps
        // its table at a few million rows.
        let delays = (364_000 / (pairs.len() * (side + 16))).min(MAX_DELAYS);
        let (table, gliders_in_table) = if gliders == fewest || delays < 8 {
            (pairs.iter().map(Bodies::packed).collect(), fewest)
        } else {
            let mut table = enumerator.triples(&pairs, delays.min(EARLY_DELAYS));
            if gliders == fewest + 1 && end > table.len() as u64 {
                table = enumerator.triples(&pairs, delays);
            }
            (table, fewest + 1)
        };
        let aim = first_body.grown(6).moved(Point::new(-2, -2));
        let extra_delays = 2 * side as u32 + 56;
        Ok(Self { table, gliders_in_table, gliders, target, aim, extra_delays, near: near_table() })
    }

    /// The number of collisions. With extra gliders there is no end to them, and this is
    /// `u64::MAX`.
    pub fn count(&self) -> u64 {
        if self.gliders == self.gliders_in_table { self.table.len() as u64 } else { u64::MAX }
    }

    /// The row of the table that a collision begins with, and how often that row has been used before.
    pub fn row_and_lap(&self, number: u64) -> [u32; 2] {
        let rows = self.table.len() as u64;
        [(number % rows) as u32, (number / rows) as u32]
    }

    pub fn cells(&self, number: u64) -> Cells {
        let [row, lap] = self.row_and_lap(number);
        let words = self.table[row as usize];
        let gliders = words[..self.gliders_in_table as usize].iter().copied();
        let phase = if self.target.is_some() { words[2] as usize } else { 0 };
        let mut bodies = Bodies { gliders: gliders.map(Glider::unpacked).collect(), phase };
        let mut random = Random(hash(row ^ hash(lap)));
        while bodies.gliders.len() < self.gliders as usize {
            let extra = self.extra_glider(&bodies.gliders, &mut random);
            bodies.gliders.push(extra);
        }
        Cells::from_unsorted(
            bodies.cells(self.target.as_ref(), -Self::LEAD).map(|cell| (cell, 1)).collect(),
        )
    }

    /// Chooses random gliders until it finds one that has never been near the target or the
    /// `others`. Each attempt allows a longer delay, so one always fits in the end.
    fn extra_glider(&self, others: &[Glider], random: &mut Random) -> Glider {
        let mut delays = self.extra_delays;
        loop {
            let shape = 4 * random.below(4) as usize;
            let x = self.aim.x + random.below(self.aim.width as u32);
            let y = self.aim.y + random.below(self.aim.height as u32);
            let glider = Glider { corner: Point::new(x, y), shape }.after(-random.below(delays));
            if self.target_bbox().is_none_or(|bbox| glider.has_not_reached(bbox))
                && !others.iter().any(|&other| self.have_been_near(glider, other))
            {
                return glider;
            }
            delays += 1;
        }
    }

    /// Whether two gliders share a neighbour now, or did in any earlier generation.
    fn have_been_near(&self, mut one: Glider, mut other: Glider) -> bool {
        // Gliders with the same heading have only four arrangements.
        let generations = if one.heading() == other.heading() { 4 } else { u32::MAX };
        for _ in 0..generations {
            if one.has_been_far_from(other) {
                break;
            }
            let index = near_index(one.shape, other.corner.minus(one.corner));
            if index.is_some_and(|index| self.near[index] >> other.shape & 1 == 1) {
                return true;
            }
            (one, other) = (one.after(-1), other.after(-1));
        }
        false
    }

    pub fn target_bbox(&self) -> Option<Rect> {
        self.target.as_ref().map(|target| target.bbox)
    }

    /// For each phase that a row of the table may name, the target's cells at the start.
    pub fn target_starts(&self) -> Vec<Cells> {
        let Some(Target { orbit, .. }) = &self.target else { return Vec::new() };
        let start = |phase: i64| Cells::from_unsorted(orbit.at(phase - Self::LEAD).collect());
        (0..orbit.period() as i64).map(start).collect()
    }

    /// The cells of each shape of glider, with (x, y) of its frame in bit `4 * y + x`.
    pub fn glider_shapes() -> [u32; SHAPES] {
        std::array::from_fn(|shape| {
            Glider::at_origin(shape).cells().map(|cell| 1 << (4 * cell.y + cell.x)).sum()
        })
    }
}

fn checked_target(cells: &Cells, rule: Rule, blocks: &BlockTable) -> Result<Target> {
    let too_large = || {
        Error::input(format!(
            "a target may be at most {MAX_TARGET_SIDE} cells wide and as many high"
        ))
    };
    let fits = |bbox: &Rect| bbox.width.max(bbox.height) <= MAX_TARGET_SIDE;
    let bbox = cells.bbox().ok_or_else(|| Error::input("the target has no live cells"))?;
    if !fits(&bbox) {
        return Err(too_large());
    }
    let centred = CellList::from(cells).moved(bbox.middle().negated());
    let orbit = Orbit::under(blocks, &centred, MAX_TARGET_PERIOD as u64);
    let orbit = orbit.filter(|orbit| !orbit.moves()).ok_or_else(|| {
        Error::input(format!(
            "the target must be a still life or an oscillator under {rule}, with a period of at most {MAX_TARGET_PERIOD}"
        ))
    })?;
    let bbox = orbit.phases.iter().filter_map(CellList::bbox).reduce(Rect::union).filter(fits);
    Ok(Target { orbit, bbox: bbox.ok_or_else(too_large)? })
}

/// The index in [`Collisions::near`], unless the `offset` is too great for any shapes to be near.
fn near_index(shape: usize, offset: Point) -> Option<usize> {
    (offset.x.abs().max(offset.y.abs()) <= NEAR).then(|| {
        (shape * NEAR_SIDE + (offset.y + NEAR) as usize) * NEAR_SIDE + (offset.x + NEAR) as usize
    })
}

fn near_table() -> Vec<u32> {
    let cells = |shape| Glider::at_origin(shape).cells().map(move |cell| (shape, cell));
    let all_cells = (0..SHAPES).flat_map(cells);
    let mut near = vec![0; NEAR_WORDS];
    for (shape, cell) in all_cells.clone() {
        for (other_shape, other_cell) in all_cells.clone() {
            let offsets = Rect::cell(cell.minus(other_cell)).grown(2).points();
            for index in offsets.filter_map(|offset| near_index(shape, offset)) {
                near[index] |= 1 << other_shape;
            }
        }
    }
    near
}

/// A bijection on words, in 32 bits because a GPU may have no more.
fn hash(word: u32) -> u32 {
    let once = (word ^ word >> 16).wrapping_mul(0x9e37_79b1);
    let twice = (once ^ once >> 15).wrapping_mul(0x85eb_ca6b);
    twice ^ twice >> 16
}

/// The state of a generator of random numbers.
struct Random(u32);

impl Random {
    fn below(&mut self, end: u32) -> i64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        (hash(self.0) % end).into()
    }
}
