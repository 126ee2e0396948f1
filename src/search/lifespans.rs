//! Finds the soups that lived longest.
//!
//! A fast engine gives only an upper bound on each lifespan, which may be a few hundred generations
//! too high. The exact figure takes a hundred times as long, so soups are kept as candidates by their
//! bounds, and are measured only when they might be among the longest. No candidate is dropped until
//! ten soups are known to have outlived it.

use std::cmp::Reverse;

use super::cpu::{SoupRunner, SoupState};
use super::fallback::{PlainCensus, SoupFate};
use super::haul::Elder;
use super::spec::Ground;
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::life::{Rule, Universe};
use crate::objects::{Classifier, Seeds};
use crate::settling::{Effort, Prover};

/// How many of the longest lives are reported.
pub(super) const RECORDS: usize = 10;
/// With more candidates than this, the longest are measured so that the rest can be dropped.
const MOST_CANDIDATES: usize = 8192;
/// A bound is seldom more than so many generations too high.
const USUAL_SLACK: u64 = 360;

/// Longer lives come first, and of two that are equal the earlier soup.
fn rank(candidate: &Elder) -> (Reverse<u64>, u64) {
    (Reverse(candidate.lifespan), candidate.soup)
}

/// No cancelling stops it, so that an interrupted search still reports exact lifespans.
pub(super) struct LongestLives {
    /// By rank.
    candidates: Vec<Elder>,
    /// The tenth of the candidates that are exact, which a soup must outrank to be of interest.
    bar: Option<Elder>,
    seeds: Seeds,
    rule: Rule,
    runner: SoupRunner,
    plain: PlainCensus,
    prover: Prover,
}

impl LongestLives {
    pub fn new(ground: &Ground, options: &Options) -> Result<Self> {
        Ok(Self {
            candidates: Vec::new(),
            bar: None,
            seeds: ground.seeds.clone(),
            rule: ground.rule,
            runner: SoupRunner::new(ground.rule, options)?,
            plain: PlainCensus::new(ground.rule, Classifier::new(ground.table), Default::default()),
            prover: Prover::new(Universe::INFINITE, ground.rule.into(), Default::default()),
        })
    }

    /// Takes in a soup, and says whether it may be one of the longest lived.
    pub fn offer(&mut self, candidate: Elder) -> Result<bool> {
        if self.is_ruled_out(candidate) {
            return Ok(false);
        }
        self.insert(candidate);
        if self.candidates.len() > MOST_CANDIDATES {
            self.longest(RECORDS)?;
            self.candidates.truncate(RECORDS);
        }
        Ok(true)
    }

    /// The `count` longest lives so far, measured exactly. That is at most [`RECORDS`].
    pub fn longest(&mut self, count: usize) -> Result<&[Elder]> {
        while let Some(index) = self.candidates.iter().take(count).position(|it| !it.is_exact) {
            let candidate = self.candidates[index];
            let lifespan =
                (!self.is_ruled_out(candidate)).then(|| self.measure(candidate)).transpose()?;
            self.candidates.remove(index);
            if let Some(lifespan) = lifespan {
                self.insert(Elder { lifespan, is_exact: true, ..candidate });
            }
        }
        Ok(&self.candidates[..count.min(self.candidates.len())])
    }

    /// The longest life, as of the last call of [`Self::longest`].
    pub fn record(&self) -> Option<Elder> {
        self.candidates.iter().copied().find(|candidate| candidate.is_exact)
    }

    fn insert(&mut self, candidate: Elder) {
        let index = self.candidates.partition_point(|other| rank(other) < rank(&candidate));
        self.candidates.insert(index, candidate);
        if candidate.is_exact {
            self.bar = self.candidates.iter().copied().filter(|it| it.is_exact).nth(RECORDS - 1);
        }
    }

    fn is_ruled_out(&mut self, candidate: Elder) -> bool {
        let Some(bar) = self.bar else { return false };
        if rank(&candidate) > rank(&bar) {
            return true;
        }
        // Where soups die young, every bound is above the bar, and this test has to do the work.
        let too_short = bar.lifespan.checked_sub(u64::from(candidate.soup < bar.soup));
        !candidate.is_exact
            && candidate.lifespan <= bar.lifespan + USUAL_SLACK
            && too_short.is_some_and(|generation| self.has_settled_by(candidate.soup, generation))
    }

    /// It may wrongly say no, but never yes.
    fn has_settled_by(&mut self, soup: u64, generation: u64) -> bool {
        let (reached, mut cells) = match self.runner.state_by(&self.seeds.soup(soup), generation) {
            SoupState::Settled => return true,
            SoupState::GivenUp => return false,
            SoupState::Running { generation, cells } => (generation, cells),
        };
        let Some(table) = self.rule.blocks() else { return false };
        for _ in reached..generation {
            cells = cells.stepped(table);
        }
        // A fast engine counts only objects whose periods are 5 at most.
        let effort = Effort::after_a_steady_population(5, 0);
        let ash = self.prover.prove(&cells.to_cells(), generation, effort);
        ash.is_some_and(|ash| ash.meeting().is_none())
    }

    /// Only the last stretch of a soup's life needs a general engine.
    fn measure(&mut self, candidate: Elder) -> Result<u64> {
        let soup = self.seeds.soup(candidate.soup);
        for stretch in [480, 960, 2400, u64::MAX] {
            let latest = candidate.lifespan.saturating_sub(stretch);
            if let SoupState::Running { generation, cells } = self.runner.state_by(&soup, latest)
                && let SoupFate::Settled { lifespan: lifespan @ 1.., .. } =
                    self.plain.of(&cells, EngineKind::Cpu)?
            {
                return Ok(generation + lifespan);
            }
        }
        Ok(0)
    }
}
