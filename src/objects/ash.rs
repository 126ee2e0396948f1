//! A pattern as clusters that each repeat for ever, and whether they will keep out of each other's way.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::apgcode::{Spelling, apgcode, code_of_phase};
use super::clusters::clusters_over;
use super::dots::Dots;
use super::orbit::Orbit;
use super::orientation::Orientation;
use super::separation::split;
use crate::life::Point;
use crate::life::rule::BlockTable;

/// How many there are of each apgcode.
pub(crate) type Counted = BTreeMap<String, u64>;

/// A cluster that repeats, with its first phase at the origin.
pub(crate) struct Specimen {
    pub orbit: Orbit,
    /// The apgcodes of its objects, in order.
    pub objects: Vec<String>,
    /// Of any one of them.
    pub longest_period: u64,
}

impl Specimen {
    pub fn add_to(&self, counted: &mut Counted) {
        self.objects.iter().for_each(|code| *counted.entry(code.clone()).or_default() += 1);
    }
}

/// Names clusters under one rule, and remembers the last few thousand.
pub(crate) struct Naturalist {
    table: &'static BlockTable,
    orientations: Vec<Orientation>,
    known: FxHashMap<Dots, Arc<Specimen>>,
}

impl Naturalist {
    const MEMORY: usize = 4096;

    pub fn new(table: &'static BlockTable) -> Self {
        Self { table, orientations: Orientation::kept_by(table), known: FxHashMap::default() }
    }

    pub fn table(&self) -> &'static BlockTable {
        self.table
    }

    /// What `cluster` is, if alone it repeats within `longest` generations.
    pub fn examine(&mut self, cluster: &Dots, longest: u64) -> Option<Arc<Specimen>> {
        let shape = cluster.at_origin();
        if let Some(known) = self.known.get(&shape) {
            return (known.orbit.period() <= longest).then(|| known.clone());
        }
        let orbit = Orbit::of(&shape, self.table, longest)?;
        let (period, moves) = (orbit.period(), orbit.moves());
        let spellings =
            orbit.phases.iter().filter_map(|phase| code_of_phase(phase, &self.orientations));
        let best = spellings.reduce(Spelling::better);
        // A cluster may split in several ways. The first that is found must not depend on how it lay.
        let standard = best.as_ref().and_then(|best| Orbit::of(&best.dots, self.table, period));
        let (mut objects, mut longest_period) = (Vec::new(), period);
        match split(standard.as_ref().unwrap_or(&orbit), self.table) {
            None => objects.push(apgcode(best.as_ref(), period, moves, shape.len())),
            Some(parts) => {
                longest_period = 1;
                for part in parts {
                    let part = self.examine(&part, period)?;
                    objects.extend_from_slice(&part.objects);
                    longest_period = longest_period.max(part.longest_period);
                }
                objects.sort_unstable();
            }
        }
        if self.known.len() >= Self::MEMORY {
            self.known.clear();
        }
        let specimen = Arc::new(Specimen { orbit, objects, longest_period });
        self.known.insert(shape, specimen.clone());
        Some(specimen)
    }

    /// `dots` as ash, if every cluster of them repeats within `span` generations.
    pub fn ash(&mut self, dots: &Dots, span: u64) -> Option<Ash> {
        let clumps = clusters_over(dots, self.table, span, None);
        let inhabitants = clumps.iter().map(|clump| {
            Some(Inhabitant {
                corner: clump.dots.corner(),
                specimen: self.examine(&clump.dots, span)?,
            })
        });
        inhabitants.collect::<Option<_>>().map(Ash)
    }
}

struct Inhabitant {
    corner: Point,
    specimen: Arc<Specimen>,
}

pub(crate) struct Ash(Vec<Inhabitant>);

impl Ash {
    pub fn objects(&self) -> Counted {
        let mut counted = Counted::new();
        self.0.iter().for_each(|inhabitant| inhabitant.specimen.add_to(&mut counted));
        counted
    }

    /// Where its cells would be so many generations later, or earlier, if nothing met.
    pub fn at(&self, generation: i64) -> Dots {
        let inhabitants = self.0.iter();
        inhabitants
            .flat_map(|inhabitant| {
                inhabitant.specimen.orbit.at(generation).map(|dot| dot.plus(inhabitant.corner))
            })
            .collect()
    }

    pub fn population_at(&self, generation: i64) -> u64 {
        self.0
            .iter()
            .map(|inhabitant| inhabitant.specimen.orbit.phase_at(generation).len() as u64)
            .sum()
    }

    /// Whether no ship will ever come near anything. One that will may yet pass it by.
    pub fn is_final(&self) -> bool {
        let (ships, fixed): (Vec<Track>, Vec<Track>) =
            self.0.iter().map(Track::of).partition(Track::moves);
        let all_fixed = fixed.iter().copied().reduce(Track::around_both);
        ships.iter().enumerate().all(|(index, ship)| {
            let meets = |other: &Track| ship.will_meet(other);
            let meets_a_fixed = all_fixed.iter().any(meets) && fixed.iter().any(meets);
            !meets_a_fixed && !ships[..index].iter().any(meets)
        })
    }
}

/// Along one axis, the stretch that holds a cluster and its neighbours, and how fast that moves.
#[derive(Clone, Copy)]
struct Stretch {
    low: f64,
    high: f64,
    speed: f64,
}

#[derive(Clone, Copy)]
struct Track([Stretch; 2]);

impl Track {
    fn of(inhabitant: &Inhabitant) -> Self {
        let orbit = &inhabitant.specimen.orbit;
        let stretch = |along: fn(Point) -> i64| {
            let speed = along(orbit.displacement) as f64 / orbit.period() as f64;
            let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
            for (generation, phase) in orbit.phases.iter().enumerate() {
                for dot in phase.iter() {
                    let place =
                        along(dot.plus(inhabitant.corner)) as f64 - speed * generation as f64;
                    (low, high) = (low.min(place), high.max(place));
                }
            }
            // Cells two apart share a neighbour. The rest is for rounding.
            Stretch { low: low - 1.01, high: high + 1.01, speed }
        };
        Self([stretch(|point| point.x), stretch(|point| point.y)])
    }

    fn moves(&self) -> bool {
        self.0.iter().any(|stretch| stretch.speed != 0.0)
    }

    fn around_both(self, other: Self) -> Self {
        Self([0, 1].map(|axis| {
            let (a, b) = (self.0[axis], other.0[axis]);
            Stretch { low: a.low.min(b.low), high: a.high.max(b.high), ..a }
        }))
    }

    /// Two that keep their distance have been seen to be apart.
    fn will_meet(&self, other: &Self) -> bool {
        let (mut from, mut until) = (0.0, f64::INFINITY);
        for (a, b) in self.0.iter().zip(&other.0) {
            let (closing, gaps) = (a.speed - b.speed, [b.low - a.high, b.high - a.low]);
            if closing != 0.0 {
                let [one, other] = gaps.map(|gap| gap / closing);
                (from, until) = (one.min(other).max(from), one.max(other).min(until));
            } else if gaps[0] > 0.0 || gaps[1] < 0.0 {
                return false;
            }
        }
        from <= until && until.is_finite()
    }
}
