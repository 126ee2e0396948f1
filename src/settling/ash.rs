//! A pattern as clusters that each repeat, from which any generation follows without running it.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::cluster::{Cluster, Shape, Velocity};
use super::lane::Lane;
use super::meeting::first_meeting;
use super::space::{Axis, Space, grouped};
use crate::life::{Cells, Point, Rect};
use crate::objects::{CellList, Classifier, Envelope, ObjectCounts, PATHOLOGICAL, least_period};

/// The cells of one generation, split into still lifes, oscillators and spaceships.
pub(crate) struct Ash {
    space: Space,
    /// The generation in which each cluster is in its first phase.
    generation: u64,
    clusters: Vec<Cluster>,
    /// For each period that clusters have, their total population in each phase.
    populations: BTreeMap<u64, Vec<u64>>,
    meeting: Option<u64>,
}

impl Ash {
    /// The clusters have been seen to keep apart for `span` generations from `generation`.
    pub(super) fn new(space: Space, generation: u64, clusters: Vec<Cluster>, span: u64) -> Self {
        let mut populations: BTreeMap<u64, Vec<u64>> = BTreeMap::new();
        for (shape, count) in count_shapes(&clusters) {
            let phases = &shape.orbit.phases;
            let totals = populations.entry(shape.orbit.period()).or_insert(vec![0; phases.len()]);
            for (total, phase) in totals.iter_mut().zip(phases) {
                *total += count * phase.len() as u64;
            }
        }
        let meeting = first_meeting(&clusters, &space, span);
        let meeting = meeting.map(|wait| generation.saturating_add(wait));
        Self { space, generation, clusters, populations, meeting }
    }

    /// The generation whose cells were proved to be ash.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The first generation in which something may be near enough to affect something else. Up to
    /// and including that one, [`Self::cells_at`] is right. `None` means that it has settled.
    pub fn meeting(&self) -> Option<u64> {
        self.meeting
    }

    /// The latest generation that can be jumped to on the way to a meeting, or `None` if there is no
    /// meeting.
    pub fn farthest_jump(&self) -> Option<u64> {
        // Nothing moves faster than the rule's range, so coordinates stay well within 64 bits.
        let farthest = (Point::LIMIT as u64) / self.space.reach();
        self.meeting.map(|meeting| meeting.min(self.generation.saturating_add(farthest)))
    }

    /// The cells of an earlier or a later generation, if nothing met in between.
    pub fn cells_at(&self, generation: u64) -> Cells {
        let time = generation.wrapping_sub(self.generation) as i64;
        let mut cells = Vec::new();
        for Cluster { shape, offset } in &self.clusters {
            let placed = shape.orbit.at(time);
            cells.extend(placed.map(|(cell, state)| (self.space.fold(cell.plus(*offset)), state)));
        }
        if self.space.copies() > 1 {
            cells.retain(|&(cell, _)| self.space.universe.rect().contains(cell));
        }
        Cells::from_unsorted(cells)
    }

    /// The population of [`Self::cells_at`].
    pub fn population_at(&self, generation: u64) -> u64 {
        let time = i128::from(generation) - i128::from(self.generation);
        let of_period = |totals: &Vec<u64>| totals[time.rem_euclid(totals.len() as i128) as usize];
        self.populations.values().map(of_period).sum::<u64>() / self.space.copies()
    }

    /// A period of all the clusters together: the least common multiple of theirs.
    pub fn period(&self) -> u64 {
        saturating_lcm(self.populations.keys().copied())
    }

    /// The least period of the population. If that runs to millions, it may be a multiple of it.
    pub fn population_period(&self) -> u64 {
        const LONGEST_LISTED: u64 = 1 << 20;
        let period = saturating_lcm(self.populations.values().map(|totals| least_period(totals)));
        if period > LONGEST_LISTED {
            return period;
        }
        // The total may have a shorter period, since what one cluster gains another may lose.
        let totals: Vec<u64> = (0..period).map(|time| self.population_at(time)).collect();
        least_period(&totals)
    }

    /// The clusters that have a cell in a state other than `ignored`. Callers ignore the boundary
    /// cells of a History or Super rule, which never change and do not count as live.
    fn clusters_but(&self, ignored: Option<u8>) -> impl Iterator<Item = &Cluster> {
        self.clusters.iter().filter(move |cluster| {
            cluster.shape.orbit.at(0).any(|(_, state)| Some(state) != ignored)
        })
    }

    /// Whether some clusters fly away from others for ever, so that the whole never repeats.
    pub fn flies_apart(&self) -> bool {
        let mut velocities = self.clusters.iter().map(|cluster| cluster.shape.velocity);
        let Some(first) = velocities.next() else { return false };
        velocities.any(|other| {
            [Axis::X, Axis::Y].into_iter().any(|axis| {
                self.space.is_endless(axis)
                    && first.along(axis) * other.generations
                        != other.along(axis) * first.generations
            })
        })
    }

    /// How far the whole moves in a [`Self::period`], if all its clusters have the same velocity.
    /// Clusters that have only cells in the `ignored` state are left out.
    pub fn displacement(&self, ignored: Option<u8>) -> Option<Point> {
        let mut velocities = self.clusters_but(ignored).map(|cluster| cluster.shape.velocity);
        let common = velocities.next().unwrap_or(Velocity::ZERO);
        if velocities.any(|velocity| velocity != common) {
            return None;
        }
        common.over(self.period())
    }

    /// Whether no cluster has both cells in `state` and cells in other states.
    pub fn keeps_apart(&self, state: u8) -> bool {
        self.clusters_but(Some(state))
            .all(|cluster| cluster.shape.orbit.at(0).all(|(_, other)| other != state))
    }

    /// The cells as they would lie on the infinite plane, if they are one still life, oscillator or
    /// spaceship that would repeat without the grid's edges too; and how far that moves in a
    /// [`Self::period`].
    pub fn as_one_object(&self) -> Option<(Cells, Point)> {
        // A twisted grid is held as several copies of the pattern, and it is hard to tell which
        // clusters belong to the same copy. So there, one cluster must be a whole copy.
        let copies = self.space.copies();
        let clusters = if copies == 1 { &self.clusters[..] } else { self.clusters.get(..1)? };
        let velocity = clusters.first()?.shape.velocity;
        let fits =
            |Cluster { shape, .. }: &Cluster| shape.velocity == velocity && !shape.needs_edges;
        if self.meeting.is_some() || !clusters.iter().all(fits) {
            return None;
        }
        let placed = clusters.iter().flat_map(|Cluster { shape, offset }| {
            shape.orbit.at(0).map(|(cell, state)| (cell.plus(*offset), state))
        });
        let cells: CellList = placed.collect();
        // A cluster at a corner may be made of several copies of fewer cells, and be its own image.
        let population = self.population_at(self.generation);
        let is_a_whole_copy = cells.len() as u64 == population
            && self.space.with_copies(cells.clone()).len() as u64 == copies * population;
        let cells = Cells::from_unsorted(cells.with_states().collect());
        is_a_whole_copy.then_some((cells, velocity.over(self.period())?))
    }

    /// Counts the objects by apgcode, on a grid with no twist. Cells in states other than 1 are left out.
    pub fn objects(&self, classifier: &mut Classifier) -> ObjectCounts {
        let mut counts = ObjectCounts::new();
        for (shape, count) in count_shapes(&self.clusters) {
            for code in shape.objects.get_or_init(|| self.objects_of(shape, classifier)) {
                *counts.entry(code.clone()).or_default() += count;
            }
        }
        counts
    }

    /// The lanes of the spaceships, as they begin at [`Self::generation`].
    pub fn lanes(&self) -> Vec<Lane> {
        let lane = |cluster: &Cluster| Lane::of(&cluster.shape.orbit, cluster.offset);
        self.clusters.iter().filter_map(lane).collect()
    }

    /// The cells at `generation` of one of the objects with this apgcode. `index` says which,
    /// counting from 0. An object that lies across a torus's edge is not wrapped round.
    pub fn find(
        &self,
        code: &str,
        mut index: u64,
        generation: u64,
        classifier: &mut Classifier,
    ) -> Option<Cells> {
        for Cluster { shape, offset } in &self.clusters {
            let codes = shape.objects.get_or_init(|| self.objects_of(shape, classifier));
            let count = codes.iter().filter(|own| *own == code).count() as u64;
            if index >= count {
                index -= count;
                continue;
            }
            let phase = shape.orbit.at(generation.wrapping_sub(self.generation) as i64);
            let live = phase.filter(|&(_, state)| state == 1).map(|(cell, _)| cell.plus(*offset));
            let cluster: CellList = live.collect();
            let parts = classifier.parts_with_code(&cluster, shape.orbit.period(), code);
            // If the object cannot be separated in this phase, its whole cluster stands for it.
            let object = parts.get(index as usize).unwrap_or(&cluster);
            let middle = object.bbox()?.middle();
            return Some(object.moved(self.space.fold(middle).minus(middle)).to_cells());
        }
        None
    }

    fn objects_of(&self, shape: &Shape, classifier: &mut Classifier) -> Vec<String> {
        let period = shape.orbit.period();
        let live = |phase: &CellList| -> CellList {
            phase.with_states().filter(|&(_, state)| state == 1).collect()
        };
        let first = live(&shape.orbit.phases[0]);
        if !shape.needs_edges {
            return classifier.objects_in(&first, period);
        }
        // The parts that come within reach of an edge get one `PATHOLOGICAL` between them, which is
        // Catagolue's word for cells that are no object. The other parts are named as usual.
        let mut envelope = Envelope::default();
        shape.orbit.phases.iter().for_each(|phase| envelope.add(&live(phase)));
        let envelope = envelope.sorted();
        let mut codes = vec![PATHOLOGICAL.to_owned()];
        for part in grouped(envelope.iter().copied(), self.space.groups(envelope).labels()) {
            let is_inside =
                |&cell: &Point| self.space.rect.covers(Rect::cell(cell).grown(self.space.reach()));
            if part.iter().all(is_inside) {
                let cells = part.into_iter().filter(|&cell| first.index_of(cell).is_some());
                codes.extend(classifier.objects_in(&cells.collect(), period));
            }
        }
        codes
    }
}

/// Each distinct shape, with the number of clusters that have it.
fn count_shapes(clusters: &[Cluster]) -> impl Iterator<Item = (&Shape, u64)> {
    let mut counts: FxHashMap<*const Shape, (&Shape, u64)> = FxHashMap::default();
    for Cluster { shape, .. } in clusters {
        counts.entry(Arc::as_ptr(shape)).or_insert((shape, 0)).1 += 1;
    }
    counts.into_values()
}

pub(super) fn saturating_lcm(numbers: impl Iterator<Item = u64>) -> u64 {
    numbers.fold(1, |lcm, number| lcm.saturating_mul(number / lcm.gcd(&number)))
}
