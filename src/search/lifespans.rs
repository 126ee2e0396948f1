//! Finds the soups that lived longest.
//!
//! The kernels give only an upper bound on each lifespan, which may be a few hundred generations
//! too high. The exact figure takes a hundred times as long, so soups are kept as candidates by
//! their bounds, and are measured only when they might be among the longest. No candidate is
//! dropped until ten soups are known to have outlived it.

use std::cmp::Reverse;

use super::cpu::{SoupRunner, SoupState};
use super::fallback::{Fallback, SoupFate};
use super::haul::MethuselahCandidate;
use super::spec::SearchConfig;
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::life::{Rule, Universe};
use crate::objects::{Classifier, SoupGenerator};
use crate::settling::{Effort, Prover};

/// How many of the longest lives are reported.
pub(super) const RECORDS: usize = 10;
/// With more candidates than this, the longest are measured so that the rest can be dropped.
const MAX_CANDIDATES: usize = 8192;
/// An upper bound is seldom more than this many generations too high.
const USUAL_SLACK: u64 = 360;

/// The sort key: longer lives come first, and of two that are equal the earlier soup.
fn rank(candidate: &MethuselahCandidate) -> (Reverse<u64>, u64) {
    (Reverse(candidate.lifespan), candidate.soup)
}

/// The soups that may be the longest lived. It ignores cancellation, so that an interrupted search
/// still reports exact lifespans.
pub(super) struct LongestLives {
    /// Sorted by [`rank`].
    candidates: Vec<MethuselahCandidate>,
    /// The tenth longest of the exact lifespans. A soup must outrank it to be a candidate.
    cutoff: Option<MethuselahCandidate>,
    generator: SoupGenerator,
    rule: Rule,
    runner: SoupRunner,
    fallback: Fallback,
    prover: Prover,
}

impl LongestLives {
    pub fn new(config: &SearchConfig, options: &Options) -> Result<Self> {
        Ok(Self {
            candidates: Vec::new(),
            cutoff: None,
            generator: config.generator.clone(),
            rule: config.rule,
            runner: SoupRunner::new(config.rule, options)?,
            fallback: Fallback::new(config.rule, Classifier::new(config.table), Default::default()),
            prover: Prover::new(Universe::INFINITE, config.rule.into(), Default::default()),
        })
    }

    /// Considers a soup, and returns whether it may be one of the longest lived.
    pub fn offer(&mut self, candidate: MethuselahCandidate) -> Result<bool> {
        if self.is_ruled_out(candidate) {
            return Ok(false);
        }
        self.insert(candidate);
        if self.candidates.len() > MAX_CANDIDATES {
            self.longest(RECORDS)?;
            self.candidates.truncate(RECORDS);
        }
        Ok(true)
    }

    /// The `count` longest lives so far, measured exactly. `count` must be at most [`RECORDS`].
    pub fn longest(&mut self, count: usize) -> Result<&[MethuselahCandidate]> {
        while let Some(index) = self.candidates.iter().take(count).position(|it| !it.is_exact) {
            let candidate = self.candidates[index];
            if self.is_ruled_out(candidate) {
                self.candidates.remove(index);
                continue;
            }
            let lifespan = self.measure(candidate)?;
            self.candidates.remove(index);
            self.insert(MethuselahCandidate { lifespan, is_exact: true, ..candidate });
        }
        Ok(&self.candidates[..count.min(self.candidates.len())])
    }

    /// The longest life, as of the last call of [`Self::longest`].
    pub fn record(&self) -> Option<MethuselahCandidate> {
        self.candidates.iter().copied().find(|candidate| candidate.is_exact)
    }

    fn insert(&mut self, candidate: MethuselahCandidate) {
        let index = self.candidates.partition_point(|other| rank(other) < rank(&candidate));
        self.candidates.insert(index, candidate);
        if candidate.is_exact {
            self.cutoff = self.candidates.iter().copied().filter(|it| it.is_exact).nth(RECORDS - 1);
        }
    }

    /// Whether `candidate` is known not to outrank the cutoff, without measuring it.
    fn is_ruled_out(&mut self, candidate: MethuselahCandidate) -> bool {
        let Some(cutoff) = self.cutoff else { return false };
        if rank(&candidate) > rank(&cutoff) {
            return true;
        }
        // Under a rule whose soups die young, every upper bound is above the cutoff. Checking one
        // generation, the last at which settling would be too early, is far cheaper than measuring.
        let too_short = cutoff.lifespan.checked_sub(u64::from(candidate.soup < cutoff.soup));
        !candidate.is_exact
            && candidate.lifespan <= cutoff.lifespan + USUAL_SLACK
            && too_short.is_some_and(|generation| self.has_settled_by(candidate.soup, generation))
    }

    /// Whether `soup` has settled by `generation`. It may wrongly say no, but never yes.
    fn has_settled_by(&mut self, soup: u64, generation: u64) -> bool {
        let (reached, mut cells) =
            match self.runner.state_by(&self.generator.soup(soup), generation) {
                SoupState::Settled => return true,
                SoupState::GivenUp => return false,
                SoupState::Running { generation, cells } => (generation, cells),
            };
        let Some(table) = self.rule.blocks() else { return false };
        for _ in reached..generation {
            cells = cells.stepped(table);
        }
        // Hardly any object has a longer period.
        let effort = Effort::after_a_steady_population(6, 0);
        let ash = self.prover.prove(&cells.to_cells(), generation, effort);
        ash.is_some_and(|ash| ash.meeting().is_none())
    }

    /// The exact lifespan. The CPU kernel runs the soup to shortly before its upper bound, and the
    /// fallback measures the rest. If the soup had already settled there, it tries again from
    /// earlier.
    fn measure(&mut self, candidate: MethuselahCandidate) -> Result<u64> {
        let soup = self.generator.soup(candidate.soup);
        for stretch in [480, 960, 2400, u64::MAX] {
            let latest = candidate.lifespan.saturating_sub(stretch);
            if let SoupState::Running { generation, cells } = self.runner.state_by(&soup, latest)
                && let SoupFate::Settled { lifespan: lifespan @ 1.., .. } =
                    self.fallback.run(&cells, EngineKind::Cpu)?
            {
                return Ok(generation + lifespan);
            }
        }
        Ok(0)
    }
}
