//! Lists every distinct collision of two bodies, and of three. A *body* is a glider or the target.
//!
//! A collision is stored as its generation 0, which is the last in which all its bodies are intact.
//! So two collisions that differ only by a shift in time are stored alike. Those that differ by a
//! translation, a rotation or a reflection have the same [`Enumerator::key`].

use rustc_hash::FxHashSet;

use super::contact::{ContactFinder, GliderSet};
use super::glider::Glider;
use super::placements::{Placement, PlacementFinder};
use crate::life::rule::BlockTable;
use crate::life::{Point, Rect};
use crate::objects::{CellList, Orbit, Orientation};

/// A reaction is not followed further once it has gained more cells than this. Under Life, none
/// does.
const MAX_POPULATION: usize = 1000;

/// A still life or an oscillator, with its middle at the origin.
pub(super) struct Target {
    pub orbit: Orbit,
    /// The bounding box of all its phases.
    pub bbox: Rect,
}

/// Up to three bodies, in a word each. The gliders come first, as [`Glider::packed`] gives them. If
/// there is a target, the last word is its phase.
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

type Keys = FxHashSet<u64>;

/// The distinct collisions of three bodies so far. Keys are slow to compute, so they are compared only
/// where a collision could come twice.
struct Triples {
    by_delay: Vec<Vec<PackedCollision>>,
    /// The keys of the collisions that begin with the current pair of bodies. Only a symmetric pair
    /// can give the same collision twice, so this is `None` for any other.
    keys_by_pair: Option<Keys>,
    /// The keys of the collisions whose three bodies all meet at once. Different pairs can lead to
    /// the same one of these.
    simultaneous: Keys,
}

impl Triples {
    fn begin_pair(&mut self, is_symmetric: bool) {
        self.keys_by_pair = is_symmetric.then(Keys::default);
    }

    fn add(&mut self, collision: PackedCollision, delay: usize, key: impl FnOnce() -> u64) {
        let keys =
            if delay == 0 { Some(&mut self.simultaneous) } else { self.keys_by_pair.as_mut() };
        if keys.is_none_or(|keys| keys.insert(key())) {
            self.by_delay[delay].push(collision);
        }
    }
}

/// The generations of a reaction, from `start` on.
fn reaction(start: CellList, table: &BlockTable) -> impl Iterator<Item = CellList> {
    let most = MAX_POPULATION + start.len();
    let generations = std::iter::successors(Some(start), |cells| Some(cells.stepped(table)));
    generations.take_while(move |cells| cells.len() <= most)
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
        let (mut pairs, mut keys) = (Vec::new(), Keys::default());
        for first in firsts {
            let cells: CellList = first.cells(self.target, 0).collect();
            for glider in self.contacts.gliders_at(&cells) {
                let all = cells.iter().copied().chain(glider.cells());
                if self.comes_from_afar(glider, &first) && keys.insert(self.key(all)) {
                    let gliders = first.gliders.iter().copied().chain([glider]).collect();
                    pairs.push(Bodies { gliders, phase: first.phase });
                }
            }
        }
        pairs
    }

    /// Every way in which one more body can hit a collision of two, or what that turns into, within
    /// `delays` generations. They are in the order of the generation in which it does. `pairs` are
    /// those of [`Self::pairs`].
    pub fn triples(&mut self, pairs: &[Bodies], delays: usize) -> Vec<PackedCollision> {
        let by_delay = vec![Vec::new(); delays];
        let mut triples = Triples { by_delay, keys_by_pair: None, simultaneous: Keys::default() };
        self.add_a_glider_last(pairs, &mut triples);
        if let Some(target) = self.target {
            self.add_the_target_last(target, &mut triples);
        }
        triples.by_delay.into_iter().flatten().collect()
    }

    fn add_a_glider_last(&mut self, pairs: &[Bodies], triples: &mut Triples) {
        let mut have_hit = GliderSet::new();
        for pair in pairs {
            let start: CellList = pair.cells(self.target, 0).collect();
            triples.begin_pair(self.is_symmetric(&start));
            have_hit.clear();
            let reaction = reaction(start.clone(), self.table).take(triples.by_delay.len());
            for (delay, cells) in reaction.enumerate() {
                for glider in self.contacts.gliders_at(&cells) {
                    let glider = glider.after(-(delay as i64));
                    if have_hit.insert(glider) && self.comes_from_afar(glider, pair) {
                        let key = || self.key(start.iter().copied().chain(glider.cells()));
                        triples.add(pair.packed_with(Some(glider)), delay, key);
                    }
                }
            }
        }
    }

    /// Adds the collisions in which two gliders meet first, and their reaction then hits the target.
    fn add_the_target_last(&self, target: &Target, triples: &mut Triples) {
        // The target is never turned, so the gliders must come in every orientation. Only the
        // target's own symmetries make two of those equivalent.
        let orientations = self.symmetries_of(target);
        let mut gliders_alone = Self { orientations, ..Self::new(self.table, None) };
        let mut finder = PlacementFinder::new(self.table, &target.orbit);
        for pair in gliders_alone.pairs() {
            let start: CellList = pair.cells(None, 0).collect();
            triples.begin_pair(gliders_alone.is_symmetric(&start));
            let reaction = reaction(start, self.table).take(triples.by_delay.len());
            for Placement { offset, phase, delay } in finder.hit_by(reaction) {
                let gliders = pair.gliders.iter().map(|it| it.moved(offset.negated())).collect();
                let bodies = Bodies { gliders, phase };
                if !self.has_hit_on_the_way(&bodies, target) {
                    triples.add(bodies.packed(), delay, || self.key(bodies.cells(self.target, 0)));
                }
            }
        }
    }

    /// Whether either of two gliders has interacted with the target in a generation before 0.
    fn has_hit_on_the_way(&self, bodies: &Bodies, target: &Target) -> bool {
        [[0, 1], [1, 0]].into_iter().any(|[own, other]| {
            let others = Bodies { gliders: vec![bodies.gliders[other]], phase: bodies.phase };
            let earlier = (1..).map(|age| (bodies.gliders[own].after(-age), -age));
            let mut earlier =
                earlier.take_while(|(glider, _)| !glider.has_not_reached(target.bbox));
            earlier.any(|(glider, generation)| {
                glider.is_near(target.bbox)
                    && self.contacts.interacts(glider, others.cells(Some(target), generation))
            })
        })
    }

    /// Whether `glider` can have flown in from far away, without interacting with the `others`
    /// before generation 0.
    fn comes_from_afar(&self, glider: Glider, others: &Bodies) -> bool {
        // Counts the generations in which only gliders with the same heading were near. Their
        // arrangement repeats every four generations, so four without an interaction are enough.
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
            let target = self.target.filter(|target| earlier.is_near(target.bbox));
            if self.contacts.interacts(earlier, others.cells(target, generation)) {
                return false;
            }
        }
        true
    }

    /// A hash of `cells` that does not depend on their position or orientation.
    fn key(&self, cells: impl Iterator<Item = Point>) -> u64 {
        self.hashes(&Vec::from_iter(cells)).min().unwrap_or(0)
    }

    fn is_symmetric(&self, cells: &[Point]) -> bool {
        let hashes: Vec<u64> = self.hashes(cells).collect();
        hashes[1..].contains(&hashes[0])
    }

    /// The orientations that turn the target into one of its own phases. The first is the identity.
    fn symmetries_of(&self, Target { orbit, .. }: &Target) -> Vec<Orientation> {
        let unturned: Keys = orbit.phases.iter().filter_map(|it| self.hashes(it).next()).collect();
        let turned = self.hashes(&orbit.phases[0]).zip(&self.orientations);
        turned.filter(|(hash, _)| unturned.contains(hash)).map(|(_, &it)| it).collect()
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
