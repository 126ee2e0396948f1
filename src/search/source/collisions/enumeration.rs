//! Lists every distinct collision of two bodies, and of three. A *body* is a glider or the target.
//!
//! A collision is held as it is in generation 0, which is the last in which all its bodies are
//! intact. So two collisions that differ only by some generations are held alike, and those that
//! differ by a move, a rotation or a reflection have the same [`Enumerator::key`].

use rustc_hash::FxHashSet;

use super::contact::{ContactFinder, GliderSet};
use super::glider::Glider;
use crate::life::rule::BlockTable;
use crate::life::{Point, Rect};
use crate::objects::{CellList, Orbit, Orientation};

/// A reaction with more cells than this gets no later gliders. Under Life, none has so many.
const MAX_POPULATION: usize = 1000;

/// A still life or an oscillator, with its middle at the origin.
pub(super) struct Target {
    pub orbit: Orbit,
    /// The bounding box of all its phases.
    pub bbox: Rect,
}

/// Up to three bodies as words: first the gliders, packed, and in the last the target's phase.
pub(super) type PackedCollision = [u32; 3];

/// Some bodies in generation 0.
#[derive(Clone)]
pub(super) struct Bodies {
    pub gliders: Vec<Glider>,
    /// The target's phase, if there is a target.
    pub phase: usize,
}

impl Bodies {
    /// The cells of an earlier generation. `generation` must not be positive.
    pub fn cells(&self, target: Option<&Target>, generation: i64) -> impl Iterator<Item = Point> {
        let of_target = target.into_iter().flat_map(move |target| {
            target.orbit.at(self.phase as i64 + generation).map(|(cell, _)| cell)
        });
        self.gliders
            .iter()
            .flat_map(move |glider| glider.after(generation).cells())
            .chain(of_target)
    }

    fn packed_with(&self, last: Option<Glider>) -> PackedCollision {
        let mut words = [0, 0, self.phase as u32];
        for (word, glider) in words.iter_mut().zip(self.gliders.iter().copied().chain(last)) {
            *word = glider.packed();
        }
        words
    }

    pub fn packed(&self) -> PackedCollision {
        self.packed_with(None)
    }
}

pub(super) struct Enumerator<'a> {
    table: &'static BlockTable,
    target: Option<&'a Target>,
    contacts: ContactFinder,
    /// The rule's symmetries.
    orientations: Vec<Orientation>,
}

impl<'a> Enumerator<'a> {
    pub fn new(table: &'static BlockTable, target: Option<&'a Target>) -> Self {
        let orientations = Orientation::symmetries_of(table);
        Self { table, target, contacts: ContactFinder::new(table), orientations }
    }

    /// Every collision of one glider with the target, or with another glider if there is no target.
    pub fn pairs(&mut self) -> Vec<Bodies> {
        let firsts: Vec<Bodies> = match self.target {
            Some(target) => {
                let phases = 0..target.orbit.phases.len();
                phases.map(|phase| Bodies { gliders: Vec::new(), phase }).collect()
            }
            None => {
                let glider = |shape| Glider { corner: Point::new(-2, -2), shape };
                (0..16).map(|shape| Bodies { gliders: vec![glider(shape)], phase: 0 }).collect()
            }
        };
        let (mut pairs, mut keys) = (Vec::new(), FxHashSet::default());
        for first in firsts {
            let cells: CellList = first.cells(self.target, 0).collect();
            for glider in self.contacts.gliders_at(&cells) {
                if self.comes_from_afar(glider, &first) && keys.insert(self.key(&cells, glider)) {
                    let gliders = first.gliders.iter().copied().chain([glider]).collect();
                    pairs.push(Bodies { gliders, phase: first.phase });
                }
            }
        }
        pairs
    }

    /// Every way in which one more glider can hit one of `pairs`, or what that turns into, within
    /// `delays` generations. They are in the order of the generation in which it does.
    pub fn triples(&mut self, pairs: &[Bodies], delays: usize) -> Vec<PackedCollision> {
        let mut by_delay = vec![Vec::new(); delays];
        // If three bodies meet at once, different pairs may lead to the same collision.
        let mut simultaneous = FxHashSet::default();
        let mut have_hit = GliderSet::new();
        for pair in pairs {
            let start: CellList = pair.cells(self.target, 0).collect();
            let hashes: Vec<u64> = self.hashes(&start).collect();
            let is_symmetric = hashes[1..].contains(&hashes[0]);
            let (mut reaction, mut keys) = (start.clone(), FxHashSet::default());
            have_hit.clear();
            for (delay, triples) in (0..).zip(&mut by_delay) {
                for glider in self.contacts.gliders_at(&reaction) {
                    let glider = glider.after(-delay);
                    if !have_hit.insert(glider) || !self.comes_from_afar(glider, pair) {
                        continue;
                    }
                    let is_new = match delay {
                        0 => simultaneous.insert(self.key(&start, glider)),
                        _ => !is_symmetric || keys.insert(self.key(&start, glider)),
                    };
                    if is_new {
                        triples.push(pair.packed_with(Some(glider)));
                    }
                }
                reaction = reaction.stepped(self.table);
                if reaction.len() > MAX_POPULATION + start.len() {
                    break;
                }
            }
        }
        by_delay.into_iter().flatten().collect()
    }

    /// Whether `glider` has interacted with the `others` in no generation before 0.
    fn comes_from_afar(&self, glider: Glider, others: &Bodies) -> bool {
        // The generations for which only gliders that fly alongside it have been near.
        let mut alongside = 0;
        let mut generation = 0;
        while alongside < 4 {
            generation -= 1;
            let earlier = glider.after(generation);
            let near = others.gliders.iter().map(|other| other.after(generation));
            let mut near = near.filter(|&other| !earlier.has_been_far_from(other)).peekable();
            if self.target.is_none_or(|target| earlier.has_not_reached(target.bbox)) {
                if near.peek().is_none() {
                    return true;
                }
                alongside += u32::from(near.all(|other| other.heading() == glider.heading()));
            }
            if self.contacts.interacts(earlier, others.cells(self.target, generation)) {
                return false;
            }
        }
        true
    }

    /// A hash of `cells` and `glider` that does not depend on their position or orientation.
    fn key(&self, cells: &[Point], glider: Glider) -> u64 {
        let all: Vec<Point> = cells.iter().copied().chain(glider.cells()).collect();
        self.hashes(&all).min().unwrap_or(0)
    }

    /// For each orientation, a hash of the cells' positions relative to their centre of mass.
    fn hashes(&self, cells: &[Point]) -> impl Iterator<Item = u64> {
        let (count, sum) =
            (cells.len() as i64, cells.iter().fold(Point::default(), |a, &b| a.plus(b)));
        self.orientations.iter().map(move |orientation| {
            let hash_of = |cell: &Point| {
                let Point { x, y } =
                    orientation.of(Point::new(cell.x * count, cell.y * count).minus(sum));
                let mix = |word: u64| (word ^ word >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                mix(mix(mix((x << 32).wrapping_add(y) as u64)))
            };
            cells.iter().map(hash_of).fold(0, u64::wrapping_add)
        })
    }
}
