//! One soup's census the slow way, on a general engine. It takes any soup, and defines what is right.

use crate::analysis::{Destiny, Follower, Patience};
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::life::{Rect, Rule};
use crate::objects::{Counted, Dots, LinearGrowth, Naturalist, clusters_over, code_by_slope};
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
        objects: Counted,
    },
    /// Only the things that grow are counted, since their debris has no end.
    Grew(Counted),
    Unresolved,
}

pub(super) struct PlainCensus {
    rule: Rule,
    pub naturalist: Naturalist,
    patience: Patience,
}

impl PlainCensus {
    pub fn new(rule: Rule, naturalist: Naturalist, canceller: Canceller) -> Self {
        Self {
            rule,
            naturalist,
            patience: Patience { generations: GENERATIONS, work: WORK, canceller },
        }
    }

    pub fn of(&mut self, dots: &Dots, engine: EngineKind) -> Result<SoupFate> {
        let mut growers = Naturalist::new(self.naturalist.table());
        let mut follower = follower(dots, self.rule, engine, &mut self.naturalist, &self.patience)?;
        let (mut tries_left, mut next_look) = (4, FIRST_LOOK);
        loop {
            let code = match follower.follow_to(next_look, false)? {
                Destiny::Settles { lifespan, objects } => {
                    return Ok(SoupFate::Settled { lifespan, objects });
                }
                Destiny::Grows(growth) => {
                    let dots = follower.dots()?;
                    tries_left -= 1;
                    match growers_in(&dots, &growth, self.rule, &mut growers, &self.patience)? {
                        Some(codes) => return Ok(SoupFate::Grew(codes)),
                        None if tries_left > 0 => continue,
                        None => Some(growth.code()),
                    }
                }
                Destiny::Repeats(_) | Destiny::EntersACycle(_) | Destiny::Unknown => {
                    let code = code_by_slope(follower.populations());
                    let is_last = next_look >= GENERATIONS || follower.is_spent();
                    if !is_last {
                        let (dots, age) = (
                            follower.dots()?,
                            std::mem::replace(&mut next_look, 2 * follower.age()),
                        );
                        if code.is_none()
                            || !has_a_restless_front(
                                &dots,
                                age,
                                self.rule,
                                &mut growers,
                                &self.patience,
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
    pub fn explodes(&mut self, dots: &Dots) -> Result<bool> {
        const CROWD: u64 = 2000;
        let patience =
            Patience { generations: 10_000, work: 10_000 * CROWD, ..self.patience.clone() };
        let mut follower =
            follower(dots, self.rule, EngineKind::Cpu, &mut self.naturalist, &patience)?;
        let is_unknown = matches!(follower.follow(false)?, Destiny::Unknown);
        Ok(is_unknown && follower.populations().last() > Some(&CROWD))
    }
}

fn follower<'a>(
    dots: &Dots,
    rule: Rule,
    engine: EngineKind,
    naturalist: &'a mut Naturalist,
    patience: &'a Patience,
) -> Result<Follower<'a>> {
    let options = Options { threads: Some(std::num::NonZeroUsize::MIN), ..engine.into() };
    Follower::new(
        Setup::on_the_plane(Seed::cells(dots.to_cells()), rule),
        &options,
        Some(naturalist),
        patience,
    )
}

/// The code of each thing that grows, if they can be taken out and together account for the `whole`.
/// A code is made of populations, which any beacon left beside it would change.
fn growers_in(
    dots: &Dots,
    whole: &LinearGrowth,
    rule: Rule,
    naturalist: &mut Naturalist,
    patience: &Patience,
) -> Result<Option<Counted>> {
    let (mut codes, mut rate) = (Counted::new(), 0.0);
    for part in busy_parts(dots, naturalist) {
        match follower(&part, rule, EngineKind::Cpu, naturalist, patience)?.follow(false)? {
            Destiny::Grows(growth) => {
                *codes.entry(growth.code()).or_default() += 1;
                rate += growth.rate();
            }
            Destiny::Unknown => return Ok(None),
            Destiny::Settles { .. } | Destiny::Repeats(_) | Destiny::EntersACycle(_) => {}
        }
    }
    Ok(((rate / whole.rate() - 1.0).abs() < 1e-9).then_some(codes))
}

/// Whether something has come too far for any chaos, and goes on alone with no rhythm.
fn has_a_restless_front(
    dots: &Dots,
    age: u64,
    rule: Rule,
    naturalist: &mut Naturalist,
    patience: &Patience,
) -> Result<bool> {
    let distance = |part: &Dots| part.iter().map(|dot| dot.x.abs().max(dot.y.abs())).max();
    let farthest = busy_parts(dots, naturalist).into_iter().max_by_key(distance);
    let Some(front) = farthest.filter(|part| distance(part) > Some(age as i64 / 10)) else {
        return Ok(false);
    };
    let mut alone = follower(&front, rule, EngineKind::Cpu, naturalist, patience)?;
    Ok(matches!(alone.follow_to(age / 2, false)?, Destiny::Unknown))
}

/// The clusters that do not repeat alone, each with all that is near it.
fn busy_parts(dots: &Dots, naturalist: &mut Naturalist) -> Vec<Dots> {
    const SPAN: u64 = 30;
    /// How far from its busy cells it may have parts, or debris that it still needs.
    const REACH: u64 = 48;
    let clumps = clusters_over(dots, naturalist.table(), SPAN, None);
    let mut regions: Vec<Rect> = Vec::new();
    for clump in clumps.iter().filter(|clump| naturalist.examine(&clump.dots, SPAN).is_none()) {
        let mut region = clump.extent.grown(REACH);
        while let Some(index) =
            regions.iter().position(|other| other.intersection(region).is_some())
        {
            region = region.union(regions.swap_remove(index));
        }
        regions.push(region);
    }

    let part = |region: Rect| {
        let near = clumps.iter().filter(|clump| clump.extent.intersection(region).is_some());
        near.flat_map(|clump| clump.dots.iter().copied()).collect()
    };
    regions.into_iter().map(part).collect()
}
