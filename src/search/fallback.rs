//! One soup's census the slow way, on a general engine. It takes any soup, and defines what is right.

use crate::analysis::{Analyser, Budget, Classification};
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::life::{Rect, Rule};
use crate::objects::{
    CellList, Classifier, LinearGrowth, ObjectCounts, clusters_over, code_by_slope,
};
use crate::platform::cancel::Canceller;
use crate::simulation::{Seed, Setup};

/// Twice the longest life that is known of any 16×16 soup.
const GENERATIONS: u64 = 1 << 17;
/// From this age on, a soup is looked at for a replicator, which would take seconds to follow to the end.
const FIRST_LOOK: u64 = 1 << 13;
const WORK: u64 = 1_000_000_000;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum SoupFate {
    Settled {
        lifespan: u64,
        objects: ObjectCounts,
    },
    /// Only the things that grow are counted, since their debris has no end.
    Grew(ObjectCounts),
    Unresolved,
}

pub(super) struct PlainCensus {
    rule: Rule,
    pub classifier: Classifier,
    budget: Budget,
}

impl PlainCensus {
    pub fn new(rule: Rule, classifier: Classifier, canceller: Canceller) -> Self {
        Self {
            rule,
            classifier,
            budget: Budget { steps: GENERATIONS, generations: u64::MAX, work: WORK, canceller },
        }
    }

    pub fn of(&mut self, cells: &CellList, engine: EngineKind) -> Result<SoupFate> {
        let mut analyser = analyser(cells, self.rule, engine, &self.budget)?;
        let (mut tries_left, mut next_look) = (4, FIRST_LOOK);
        loop {
            let code = match analyser.run_to(next_look, false)? {
                Classification::Dies { lifespan } => {
                    return Ok(SoupFate::Settled { lifespan, objects: ObjectCounts::new() });
                }
                Classification::Settles { lifespan, ash } => {
                    let objects = ash.objects(&mut self.classifier);
                    return Ok(SoupFate::Settled { lifespan, objects });
                }
                Classification::Grows(growth) => {
                    let cells = analyser.cells()?;
                    tries_left -= 1;
                    match growers_in(
                        &cells,
                        &growth,
                        self.rule,
                        &mut self.classifier,
                        &self.budget,
                    )? {
                        Some(codes) => return Ok(SoupFate::Grew(codes)),
                        None if tries_left > 0 => continue,
                        None => Some(growth.code()),
                    }
                }
                Classification::Cycle(_) | Classification::Unknown => {
                    let code = code_by_slope(analyser.populations());
                    let is_last = next_look >= GENERATIONS || analyser.is_spent();
                    if !is_last {
                        let (cells, age) = (
                            analyser.cells()?,
                            std::mem::replace(&mut next_look, 2 * analyser.steps()),
                        );
                        if code.is_none()
                            || !has_a_restless_front(
                                &cells,
                                age,
                                self.rule,
                                &mut self.classifier,
                                &self.budget,
                            )?
                        {
                            continue;
                        }
                    }
                    code.map(String::from)
                }
            };
            return Ok(code.map_or(SoupFate::Unresolved, |code| SoupFate::Grew([(code, 1)].into())));
        }
    }

    /// Whether it is large and still growing at an age that few soups reach in a rule that can be searched.
    pub fn explodes(&mut self, cells: &CellList) -> Result<bool> {
        const CROWD: u64 = 2000;
        let budget = Budget { steps: 10_000, work: 10_000 * CROWD, ..self.budget.clone() };
        let mut analyser = analyser(cells, self.rule, EngineKind::Cpu, &budget)?;
        let is_unknown = matches!(analyser.run(false)?, Classification::Unknown);
        Ok(is_unknown && analyser.populations().last() > Some(&CROWD))
    }
}

fn analyser<'a>(
    cells: &CellList,
    rule: Rule,
    engine: EngineKind,
    budget: &'a Budget,
) -> Result<Analyser<'a>> {
    let options = Options { threads: Some(std::num::NonZeroUsize::MIN), ..engine.into() };
    Analyser::new(Setup::on_the_plane(Seed::cells(cells.to_cells()), rule), &options, budget)
}

/// The code of each thing that grows, if they can be taken out and together account for the `whole`.
/// A code is made of populations, which any beacon left beside it would change.
fn growers_in(
    cells: &CellList,
    whole: &LinearGrowth,
    rule: Rule,
    classifier: &mut Classifier,
    budget: &Budget,
) -> Result<Option<ObjectCounts>> {
    let (mut codes, mut rate) = (ObjectCounts::new(), 0.0);
    for part in busy_parts(cells, classifier) {
        match analyser(&part, rule, EngineKind::Cpu, budget)?.run(false)? {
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

/// Whether something has come too far for any chaos, and goes on alone with no rhythm.
fn has_a_restless_front(
    cells: &CellList,
    age: u64,
    rule: Rule,
    classifier: &mut Classifier,
    budget: &Budget,
) -> Result<bool> {
    let distance = |part: &CellList| part.iter().map(|cell| cell.x.abs().max(cell.y.abs())).max();
    let farthest = busy_parts(cells, classifier).into_iter().max_by_key(distance);
    let Some(front) = farthest.filter(|part| distance(part) > Some(age as i64 / 10)) else {
        return Ok(false);
    };
    let mut alone = analyser(&front, rule, EngineKind::Cpu, budget)?;
    Ok(matches!(alone.run_to(age / 2, false)?, Classification::Unknown))
}

/// The clusters that do not repeat alone, each with all that is near it.
fn busy_parts(cells: &CellList, classifier: &mut Classifier) -> Vec<CellList> {
    const SPAN: u64 = 30;
    /// How far from its busy cells it may have parts, or debris that it still needs.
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
