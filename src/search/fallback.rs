//! Takes one soup's census on a general engine. That is slow, but it works for any soup, and the
//! kernels are verified against it.

use super::cpu::ROUND;
use crate::analysis::{Analyser, Budget, Classification, Kind};
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::life::{Cells, Point, Rect, Rule};
use crate::objects::{
    CellList, Classifier, LinearGrowth, ObjectCounts, clusters_over, code_by_slope,
};
use crate::platform::cancel::Canceller;
use crate::settling::Ash;
use crate::simulation::{InitialCells, Outcome, ResolvedStart};

/// The most generations that a soup is stepped: twice the longest known life of a 16×16 soup.
const MAX_GENERATIONS: u64 = 1 << 17;
/// At this age, and at each doubling of it, a soup is checked for a replicator, which would take
/// seconds to follow to `MAX_GENERATIONS`.
const FIRST_CHECK: u64 = 1 << 13;
/// The most work for one soup, as [`Budget`] counts it.
const MAX_WORK: u64 = 1_000_000_000;
/// Naming the objects of a cycle holds all its phases, which may have this many cells together.
const MAX_CYCLE_CELLS: u64 = 10_000_000;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum SoupFate {
    Settled {
        kind: Kind,
        lifespan: u64,
        objects: ObjectCounts,
    },
    /// Only the objects that grow are counted, since their debris has no end.
    Grew(ObjectCounts),
    /// It neither settled nor clearly grew within the budget.
    Unresolved,
    /// Its population passed the limit.
    Outgrown,
}

/// The kind of a start that is `ash` from generation `lifespan` on, as `identify` would give it.
pub(super) fn kind_of(ash: &Ash, lifespan: u64) -> Kind {
    kind_of_a_cycle(ash.displacement(None), ash.period(), lifespan)
}

/// There is no `displacement` if the objects fly apart.
fn kind_of_a_cycle(displacement: Option<Point>, period: u64, lifespan: u64) -> Kind {
    match displacement.filter(|_| lifespan == 0) {
        None => Kind::Settles,
        Some(moved) if moved != Point::default() => Kind::Spaceship,
        Some(_) if period == 1 => Kind::StillLife,
        Some(_) => Kind::Oscillator,
    }
}

pub(super) struct Fallback {
    rule: Rule,
    pub classifier: Classifier,
    budget: Budget,
    pub max_population: Option<u64>,
    /// Whether to allow for behaviour that engineered patterns have and soups do not: oscillators
    /// of many different periods, and growth that is regular only for a while.
    pub is_thorough: bool,
}

impl Fallback {
    pub fn new(rule: Rule, classifier: Classifier, canceller: Canceller) -> Self {
        Self {
            rule,
            classifier,
            budget: Budget {
                steps: MAX_GENERATIONS,
                generations: u64::MAX,
                work: MAX_WORK,
                canceller,
            },
            max_population: None,
            is_thorough: false,
        }
    }

    /// Runs `cells` on `engine` until their fate is clear.
    pub fn run(&mut self, cells: &Cells, engine: EngineKind) -> Result<SoupFate> {
        let budget = self.budget_for(cells);
        let mut analyser = analyser(cells.clone(), self.rule, engine, &budget)?;
        let start_box = cells.bbox().unwrap_or(Rect::cell(Point::default()));
        let (mut tries_left, mut next_check) = (4, FIRST_CHECK);
        loop {
            let Some(found) = self.run_within_limit(&mut analyser, next_check)? else {
                return Ok(SoupFate::Outgrown);
            };
            let population = analyser.populations.last().copied().unwrap_or(0);
            let code = match found {
                Classification::Dies { lifespan } => {
                    let (kind, objects) = (Kind::Extinct, ObjectCounts::new());
                    return Ok(SoupFate::Settled { kind, lifespan, objects });
                }
                Classification::Settles { lifespan, ash } => {
                    let objects = ash.objects(&mut self.classifier);
                    return Ok(SoupFate::Settled {
                        kind: kind_of(&ash, lifespan),
                        lifespan,
                        objects,
                    });
                }
                Classification::Grows(growth) => {
                    if self.is_thorough && !analyser.keeps_to(&growth)? {
                        continue;
                    }
                    // The growing objects may not have left the rest yet, so try again later. After
                    // the last try, the whole soup counts as one.
                    let cells = analyser.cells()?;
                    tries_left -= 1;
                    match self.growing_objects(&cells, &growth)? {
                        Some(codes) => return Ok(SoupFate::Grew(codes)),
                        None if tries_left > 0 => continue,
                        None => Some(growth.code()),
                    }
                }
                Classification::Cycle(cycle)
                    if cycle.period.saturating_mul(population) <= MAX_CYCLE_CELLS =>
                {
                    return Ok(self.fate_of_a_cycle(&analyser.cells()?, cycle));
                }
                Classification::Cycle(_) | Classification::Unknown => {
                    let code = code_by_slope(&analyser.populations);
                    let is_last = next_check >= MAX_GENERATIONS || analyser.is_spent();
                    if !is_last {
                        let age = next_check;
                        next_check = 2 * analyser.steps();
                        // Life has no small replicator, but it has puffers that look like one until
                        // their debris has become regular.
                        let is_replicator = code.is_some()
                            && self.rule != Rule::default()
                            && self.has_replicating_front(&analyser.cells()?, start_box, age)?;
                        if !is_replicator {
                            continue;
                        }
                    }
                    code.map(String::from)
                }
            };
            return Ok(match code {
                Some(code) => SoupFate::Grew([(code, 1)].into()),
                None => SoupFate::Unresolved,
            });
        }
    }

    fn budget_for(&self, cells: &Cells) -> Budget {
        let work = MAX_WORK.max(cells.population().saturating_mul(Budget::WORK_FOR_A_CELL));
        Budget { work, ..self.budget.clone() }
    }

    /// Runs a `start` that is known to settle, and returns its cells at some time after it has.
    pub fn final_cells(&self, start: &Cells) -> Result<CellList> {
        let budget = self.budget_for(start);
        let mut analyser = analyser(start.clone(), self.rule, EngineKind::Cpu, &budget)?;
        // What grows regularly for a while may still settle.
        while let Classification::Grows(_) = analyser.run(self.is_thorough)? {}
        analyser.cells()
    }

    /// The fate of a start whose `cells` are now in a `cycle` as a whole.
    fn fate_of_a_cycle(&mut self, cells: &CellList, cycle: Outcome) -> SoupFate {
        let objects = self.classifier.count_objects(cells, cycle.period);
        let kind = kind_of_a_cycle(Some(cycle.displacement), cycle.period, cycle.since);
        SoupFate::Settled { kind, lifespan: cycle.since, objects }
    }

    /// Runs until there is an answer, or until the analyser has taken `steps` steps in all. Returns
    /// `None` if the population is above the limit at the end of any [`ROUND`], which is when the
    /// kernels count it.
    fn run_within_limit(
        &self,
        analyser: &mut Analyser<'_>,
        steps: u64,
    ) -> Result<Option<Classification>> {
        let Some(limit) = self.max_population else {
            return analyser.run_to(steps, self.is_thorough).map(Some);
        };
        let round = u64::from(ROUND);
        loop {
            let found =
                analyser.run_to(steps.min(analyser.steps() + 8 * round), self.is_thorough)?;
            let backward = (1..=analyser.generation()).rev().zip(analyser.populations.iter().rev());
            let mut counted = backward.filter(|(generation, _)| generation % round == 0);
            let settles_above_it = matches!(&found, Classification::Settles { ash, .. }
                if ash.population_at(analyser.generation().next_multiple_of(round)) > limit);
            if settles_above_it || counted.any(|(_, &population)| population > limit) {
                return Ok(None);
            }
            let is_over = analyser.steps() >= steps || analyser.is_spent();
            if is_over || !matches!(found, Classification::Unknown) {
                return Ok(Some(found));
            }
        }
    }

    /// Whether `cells` seem to explode: they are still unsettled and numerous at an age that few
    /// soups reach under a rule that is not explosive.
    pub fn explodes(&mut self, cells: Cells) -> Result<bool> {
        const LARGE_POPULATION: u64 = 2000;
        let budget =
            Budget { steps: 10_000, work: 10_000 * LARGE_POPULATION, ..self.budget.clone() };
        let mut analyser = analyser(cells, self.rule, EngineKind::Cpu, &budget)?;
        let is_unknown = matches!(analyser.run(false)?, Classification::Unknown);
        Ok(is_unknown && analyser.populations.last() > Some(&LARGE_POPULATION))
    }

    /// The apgcode of each object in `cells` that grows. Each is run alone, since the code is computed
    /// from populations, which any beacon nearby would change. Returns `None` unless their rates of
    /// growth add up to that of the `whole`.
    fn growing_objects(
        &mut self,
        cells: &CellList,
        whole: &LinearGrowth,
    ) -> Result<Option<ObjectCounts>> {
        let (mut codes, mut rate) = (ObjectCounts::new(), 0.0);
        for part in active_parts(cells, &mut self.classifier) {
            match analyser(part.to_cells(), self.rule, EngineKind::Cpu, &self.budget)?.run(false)? {
                Classification::Grows(growth) => {
                    *codes.entry(growth.code()).or_default() += 1;
                    rate += growth.rate();
                }
                Classification::Unknown => return Ok(None),
                Classification::Settles { .. }
                | Classification::Dies { .. }
                | Classification::Cycle(_) => {}
            }
        }
        Ok(((rate / whole.rate() - 1.0).abs() < 1e-9).then_some(codes))
    }

    /// Whether the farthest active part has left the `start` faster than c/10, which chaos does not,
    /// and when run alone neither repeats nor grows regularly. That is how a replicator looks.
    fn has_replicating_front(&mut self, cells: &CellList, start: Rect, age: u64) -> Result<bool> {
        let beyond = |cell: &Point| {
            let across = (start.x - cell.x).max(cell.x - start.right());
            across.max(start.y - cell.y).max(cell.y - start.bottom())
        };
        let distance = |part: &CellList| part.iter().map(beyond).max();
        let farthest = active_parts(cells, &mut self.classifier).into_iter().max_by_key(distance);
        let Some(front) = farthest.filter(|part| distance(part) > Some(age as i64 / 10)) else {
            return Ok(false);
        };
        let mut alone = analyser(front.to_cells(), self.rule, EngineKind::Cpu, &self.budget)?;
        Ok(matches!(alone.run_to(age / 2, false)?, Classification::Unknown))
    }
}

fn analyser<'a>(
    cells: Cells,
    rule: Rule,
    engine: EngineKind,
    budget: &'a Budget,
) -> Result<Analyser<'a>> {
    // Short passes have a narrower halo, which suits a few scattered objects.
    let (threads, tuning) = (Some(std::num::NonZeroUsize::MIN), "generations=8".into());
    let options = Options { threads, tuning, ..engine.into() };
    Analyser::new(ResolvedStart::on_the_plane(InitialCells::list(cells), rule), &options, budget)
}

/// The parts of `cells` that are still active: the clusters that do not repeat alone, each with
/// everything near it.
fn active_parts(cells: &CellList, classifier: &mut Classifier) -> Vec<CellList> {
    /// A cluster is active unless it repeats within this many generations.
    const SPAN: u64 = 30;
    /// How far from its active cells an object may have other parts, or debris that it still needs.
    const REACH: u64 = 48;
    let clusters = clusters_over(cells, classifier.table(), SPAN, None);
    let mut regions: Vec<Rect> = Vec::new();
    for cluster in
        clusters.iter().filter(|cluster| classifier.classify(&cluster.cells, SPAN).is_none())
    {
        let mut region = cluster.extent.grown(REACH);
        while let Some(index) =
            regions.iter().position(|other| other.intersection(region).is_some())
        {
            region = region.union(regions.swap_remove(index));
        }
        regions.push(region);
    }

    let part = |region: Rect| {
        let near = clusters.iter().filter(|cluster| cluster.extent.intersection(region).is_some());
        near.flat_map(|cluster| cluster.cells.iter().copied()).collect()
    };
    regions.into_iter().map(part).collect()
}
