//! Splits the cells of a generation into clusters that each repeat.
//!
//! The cells are run for a *span* of generations. Their *envelope* is every place that was occupied
//! in that time, and parts of it that have no neighbour in common cannot have affected each other.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ash::{Ash, saturating_lcm};
use super::cluster::{Cluster, Shape, Velocity};
use super::space::{Axis, Space, grouped};
use crate::life::rule::AlternatingRule;
use crate::life::{Cells, Point, Universe};
use crate::objects::{CellList, Envelope, Orbit};
use crate::platform::cancel::Canceller;
use crate::platform::memory;

/// The period of the common spaceships, and a multiple of the commonest oscillators'.
const SHORTEST_SPAN: u64 = 4;

/// How hard a [`Prover`] tries. Running a cell for a generation takes it about 100 ns, which is a
/// few hundred times what it takes an engine, so the effort follows what the run has cost so far.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Effort {
    /// The population's period, or 1 if none is known. Some cluster's period is likely to be a multiple.
    period: u64,
    /// The generations for which the pattern may have been repeating.
    age: u64,
    /// The cells times generations that may be run, however young the pattern is.
    free_work: u64,
}

impl Effort {
    /// For a pattern whose population has had this `period` for `age` generations.
    pub fn after_a_steady_population(period: u64, age: u64) -> Self {
        Self { period, age, free_work: 2_000_000 }
    }

    /// For cells that are known to repeat as a whole with this `period`.
    pub fn for_a_cycle(period: u64) -> Self {
        Self { period, age: period.saturating_mul(8), free_work: 20_000_000 }
    }

    /// For a pattern that has run for `age` generations, with no sign of having settled.
    pub fn without_a_hint(age: u64) -> Self {
        Self { period: 1, age, free_work: 0 }
    }

    pub fn age(self) -> u64 {
        self.age
    }

    /// The spans to try, from the shortest. Each is four times the last, up to half the `age` or
    /// until the work would cost too much. A longer period of the population may come last.
    /// `step_cost` is that of [`Space::cost_of_a_step`].
    fn spans(self, population: u64, step_cost: u64) -> Vec<u64> {
        /// A period up to this is the first span, however large the population is.
        const SHORT_PERIOD: u64 = 120;
        /// A longer period is tried only if it takes at most this many cells times generations.
        const MOST_WORK_FOR_THE_PERIOD: u64 = 100_000_000;
        let step_cost = step_cost.max(1);
        let work = (population / 2 + 1000).saturating_mul(self.age / 64);
        let longest = (work.saturating_add(self.free_work) / step_cost).min(self.age / 2);
        let shortest = match self.period {
            ..=SHORT_PERIOD => self.period.max(SHORTEST_SPAN),
            _ => SHORTEST_SPAN,
        };
        let longer = std::iter::successors(Some(shortest), |span| span.checked_mul(4));
        let mut spans: Vec<u64> =
            longer.take_while(|&span| span <= longest.max(shortest)).collect();
        if self.period > spans[spans.len() - 1]
            && self.period <= MOST_WORK_FOR_THE_PERIOD / step_cost
        {
            spans.push(self.period);
        }
        spans
    }
}

/// Proves patterns to be [`Ash`] under one rule and on one grid. It caches the shapes that it meets.
pub(crate) struct Prover {
    /// `None` if no proof is possible under this rule and on this grid.
    space: Option<Space>,
    /// The key is a cluster's cells, moved to the origin, and whether the generation is odd. That is
    /// always false unless two rules alternate, as they may under B0.
    shapes: FxHashMap<(CellList, bool), Arc<Shape>>,
    canceller: Canceller,
}

impl Prover {
    const CACHE_SIZE: usize = 1 << 14;

    pub fn new(universe: Universe, rule_pair: AlternatingRule, canceller: Canceller) -> Self {
        Self { space: Space::new(universe, rule_pair), shapes: FxHashMap::default(), canceller }
    }

    /// Whether there is enough memory for a proof on `population` cells.
    pub fn has_room_for(population: u64) -> bool {
        const BYTES_FOR_A_CELL: u64 = 200;
        // Asking the system takes longer than a small proof.
        population < 1 << 20 || population <= memory::available() / BYTES_FOR_A_CELL
    }

    /// Whether a proof on `population` cells could succeed, under this rule and on this grid.
    pub fn can_try(&self, population: u64) -> bool {
        self.space.is_some() && Self::has_room_for(population)
    }

    /// The `cells` of this `generation` as ash, or `None` if they could not be shown to be that.
    pub fn prove(&mut self, cells: &Cells, generation: u64, effort: Effort) -> Option<Ash> {
        let space = self.space.clone()?;
        let cells = space.with_copies(cells.into());
        let is_odd = space.alternates() && generation % 2 == 1;
        let (mut phase, mut age, mut envelope) = (cells.clone(), 0, Envelope::default());
        envelope.add(&cells);

        let spans = effort.spans(cells.len() as u64, space.cost_of_a_step(&cells));
        let (mut most_cells, mut best) = (cells.len(), None);
        for &span in &spans {
            while age < span {
                if self.canceller.is_cancelled() || phase.len() > 4 * cells.len() + 1000 {
                    return best;
                }
                phase = space.step(&phase, is_odd != (age % 2 == 1))?;
                envelope.add(&phase);
                most_cells = most_cells.max(phase.len());
                age += 1;
            }
            let groups = split(&cells, envelope.sorted(), &space);
            let trial = Trial { space: &space, span, is_odd, most_cells };
            let clusters = groups.iter().map(|group| self.cluster(group, trial));
            let clusters = clusters.collect::<Option<Vec<_>>>();
            let Some(clusters) = clusters.filter(|all| ships_keep_their_distance(all, span)) else {
                // A longer span cannot split a group that fills the grid, so it could only show that
                // the whole pattern repeats. An engine finds that out far sooner.
                let fills_the_grid =
                    groups.len() == 1 && 4 * envelope.sorted().len() as u128 >= space.rect.area();
                if fills_the_grid && span >= effort.period {
                    break;
                }
                continue;
            };
            let ash = Ash::new(space.clone(), generation, clusters, span);
            // A glider that is about to meet a reflector may be part of a loop, which a longer span
            // shows to be one oscillator.
            if ash.meeting().is_none_or(|meeting| meeting - generation > spans[spans.len() - 1]) {
                return Some(ash);
            }
            best = Some(ash);
        }
        best
    }

    /// What `cells` are, if they repeat within the span with nothing else around.
    fn cluster(&mut self, cells: &CellList, trial: Trial<'_>) -> Option<Cluster> {
        let Trial { space, is_odd, .. } = trial;
        if let Some(cluster) = self.on_the_plane(cells, trial)
            && is_clear_of_edges(&cluster, is_odd, space)
        {
            return Some(cluster);
        } else if space.universe == Universe::INFINITE {
            return None;
        }
        // It may repeat only because of a wall, or because it touches itself across joined edges.
        // It can then move only along an axis that has no end.
        let folded = cells.with_states().map(|(cell, state)| (space.fold(cell), state)).collect();
        let is_a_repeat = |generations, offset| {
            let is_along_the_edges = |axis: Axis| space.is_endless(axis) || axis.of(offset) == 0;
            space.is_a_symmetry(generations, offset)
                && [Axis::X, Axis::Y].into_iter().all(is_along_the_edges)
        };
        let orbit = self.orbit(&folded, trial, Space::step, is_a_repeat)?;
        Some(Cluster { shape: Shape::new(orbit, true), offset: Point::default() })
    }

    fn on_the_plane(&mut self, cells: &CellList, trial: Trial<'_>) -> Option<Cluster> {
        let Trial { space, span, is_odd, .. } = trial;
        let mut offset = cells.corner();
        // Under a triangular rule, only every other move keeps each triangle pointing the same way.
        offset.x -= i64::from(!space.is_a_symmetry(0, offset));
        let key = (cells.moved(offset.negated()), is_odd);
        if let Some(shape) = self.shapes.get(&key) {
            return (shape.orbit.period() <= span)
                .then(|| Cluster { shape: shape.clone(), offset });
        }
        let is_a_repeat = |generations, offset| space.is_a_symmetry(generations, offset);
        let shape =
            Shape::new(self.orbit(&key.0, trial, Space::step_on_plane, is_a_repeat)?, false);
        if self.shapes.len() >= Self::CACHE_SIZE {
            self.shapes.clear();
        }
        self.shapes.insert(key, shape.clone());
        Some(Cluster { shape, offset })
    }

    /// [`Orbit::of`] within the limits of the `trial`. It gives up if the proof is cancelled.
    fn orbit(
        &self,
        cells: &CellList,
        trial: Trial<'_>,
        step: fn(&Space, &CellList, bool) -> Option<CellList>,
        is_a_repeat: impl Fn(u64, Point) -> bool,
    ) -> Option<Orbit> {
        let step = |cells: &CellList, age| {
            let next = step(trial.space, cells, trial.is_odd != (age % 2 == 1))?;
            (next.len() <= trial.most_cells && !self.canceller.is_cancelled()).then_some(next)
        };
        Orbit::of(cells, trial.span, step, is_a_repeat)
    }
}

/// How each group of cells is run alone, to see whether it repeats.
#[derive(Clone, Copy)]
struct Trial<'a> {
    space: &'a Space,
    span: u64,
    /// Whether the first generation is odd, where two rules alternate.
    is_odd: bool,
    /// The whole pattern's highest population during the span. A group that outgrows this on the
    /// plane was held back by the grid's edges.
    most_cells: usize,
}

/// Groups `cells` by the parts of their `envelope` that are out of each other's reach. A group that
/// lies across a joined edge is put back in one piece.
fn split(cells: &CellList, envelope: &CellList, space: &Space) -> Vec<CellList> {
    // Ghosts are the copies of places that are seen just beyond the joined edges.
    let with_ghosts = (!space.wraps.is_empty()).then(|| space.with_ghosts(envelope, space.reach()));
    let places = with_ghosts.as_ref().unwrap_or(envelope);
    let index_of = |place| places.index_of(place).expect("the envelope holds every cell");
    let mut sets = space.groups(places);
    let ghosts = places.iter().enumerate().filter(|(_, place)| !space.rect.contains(**place));
    for (index, &ghost) in ghosts.clone() {
        sets.unite(index, index_of(space.fold(ghost)));
    }
    let labels = sets.labels();

    // Only groups that have ghosts can lie across an edge.
    let mut near_edges: BTreeMap<usize, Vec<Point>> =
        ghosts.map(|(index, _)| (labels[index], Vec::new())).collect();
    for (place, label) in places.iter().zip(&labels) {
        if let Some(envelope) = near_edges.get_mut(label) {
            envelope.push(space.fold(*place));
        }
    }
    let mut groups = grouped(cells.with_states(), cells.iter().map(|&cell| labels[index_of(cell)]));
    for (label, envelope) in near_edges {
        join_across_edges(&mut groups[label], envelope, space);
    }
    groups.into_iter().map(CellList::from_iter).collect()
}

/// Cuts the grid open at the widest gap in a group's `envelope`, and moves the cells that lie
/// before the cut round to the other side.
fn join_across_edges(cells: &mut [(Point, u8)], mut envelope: Vec<Point>, space: &Space) {
    for wrap in &space.wraps {
        let place_of = |point: &Point| wrap.axis.of(*point).rem_euclid(wrap.length());
        let mut places: Vec<i64> = envelope.iter().map(place_of).collect();
        places.sort_unstable();
        places.push(places[0] + wrap.length());
        let widest_gap = places.windows(2).max_by_key(|pair| pair[1] - pair[0]);
        let cut = widest_gap.map_or(0, |pair| pair[1]);
        for point in envelope.iter_mut().chain(cells.iter_mut().map(|(cell, _)| cell)) {
            *point =
                point.minus(wrap.times((wrap.axis.of(*point) - cut).div_euclid(wrap.length())));
        }
    }
}

/// Whether a cluster that repeats on the plane does the same where it is, for now.
fn is_clear_of_edges(cluster: &Cluster, is_odd: bool, space: &Space) -> bool {
    let Shape { orbit, hull, extent, .. } = &*cluster.shape;
    if space.wraps.is_empty() {
        return space.rect.covers(extent.moved(cluster.offset));
    } else if space.translations(*hull, hull.grown(space.reach())) == [Point::default()] {
        return true;
    }
    // It comes near itself round the grid, which may still change nothing.
    let folded = |generation: u64| -> CellList {
        let cells = orbit.at(generation as i64);
        cells.map(|(cell, state)| (space.fold(cell.plus(cluster.offset)), state)).collect()
    };
    (0..).zip(&orbit.phases).all(|(age, phase)| {
        let cells = folded(age);
        cells.len() == phase.len()
            && space.step(&cells, is_odd != (age % 2 == 1)) == Some(folded(age + 1))
    })
}

/// Whether ships of the same velocity have been seen apart in every combination of their phases.
fn ships_keep_their_distance(clusters: &[Cluster], span: u64) -> bool {
    let mut periods: BTreeMap<Velocity, u64> = BTreeMap::new();
    for Cluster { shape, .. } in clusters.iter().filter(|cluster| cluster.shape.orbit.moves()) {
        let period = periods.entry(shape.velocity).or_insert(1);
        *period = saturating_lcm([*period, shape.orbit.period()].into_iter());
    }
    periods.values().all(|&period| period <= span)
}
