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
        let mut tries_left = 4;
        loop {
            let code = match follower.follow(false)? {
                Destiny::Settles { lifespan, objects } => {
                    return Ok(SoupFate::Settled {
                        lifespan,
                        objects: objects.unwrap_or_default(),
                    });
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
                Destiny::Repeats(_) | Destiny::Unknown => {
                    code_by_slope(follower.populations()).map(String::from)
                }
            };
            return Ok(code.map_or(SoupFate::Unresolved, |code| SoupFate::Grew([(code, 1)].into())));
        }
    }

    /// Whether it soon has more cells than any soup of a rule that can be searched.
    pub fn explodes(&mut self, dots: &Dots) -> Result<bool> {
        const CROWD: u64 = 10_000;
        let patience =
            Patience { generations: 10_000, work: 2_000 * CROWD, ..self.patience.clone() };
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

    let (mut codes, mut rate) = (Counted::new(), 0.0);
    for region in regions {
        let near = clumps.iter().filter(|clump| clump.extent.intersection(region).is_some());
        let part: Dots = near.flat_map(|clump| clump.dots.iter().copied()).collect();
        match follower(&part, rule, EngineKind::Cpu, naturalist, patience)?.follow(false)? {
            Destiny::Grows(growth) => {
                *codes.entry(growth.code()).or_default() += 1;
                rate += growth.rate();
            }
            Destiny::Unknown => return Ok(None),
            Destiny::Settles { .. } | Destiny::Repeats(_) => {}
        }
    }
    Ok(((rate / whole.rate() - 1.0).abs() < 1e-9).then_some(codes))
}
