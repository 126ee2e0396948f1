//! Measures a soup's exact lifespan, as `identify` defines it, in about ten times the time of its
//! census.
//!
//! 1. The CPU kernel runs the soup, and records the population of every eighth generation.
//! 2. It runs the soup again, to the last of those whose population is not yet that of the ash.
//! 3. Plain code goes on from there, one generation at a time, until the cells are proved to be ash.
//!    That is nearly always eight generations later.
//! 4. The lifespan is the first of those generations whose cells are the ash's, run backward.
//!
//! If the proof does not come soon, a general engine takes over at step 3.

use super::cpu::{ROUND, SoupRunner, SoupState};
use super::fallback::{Fallback, SoupFate, kind_of};
use super::spec::SearchConfig;
use crate::analysis::Kind;
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::life::rule::BlockTable;
use crate::life::{Cells, Universe};
use crate::objects::{CellList, Classifier};
use crate::settling::{Ash, Effort, Prover};

/// When step 3 tries the proof: after how many generations, and allowing periods up to what length.
const ATTEMPTS: [(usize, u64); 5] = [(8, 4), (16, 6), (32, 6), (64, 15), (128, 6)];

/// Measures lifespans. It ignores cancellation, so that an interrupted search can still use it.
pub(super) struct LifespanMeter {
    table: &'static BlockTable,
    runner: SoupRunner,
    fallback: Fallback,
    prover: Prover,
}

impl LifespanMeter {
    pub fn new(config: &SearchConfig, options: &Options) -> Result<Self> {
        let SearchConfig { rule, table, .. } = *config;
        let mut fallback = Fallback::new(rule, Classifier::new(table), Default::default());
        fallback.is_thorough = config.spec.is_list();
        Ok(Self {
            table,
            runner: SoupRunner::new(rule, None, options)?,
            fallback,
            prover: Prover::new(Universe::INFINITE, rule.into(), Default::default()),
        })
    }

    /// The kind and the lifespan of a soup that a kernel has found to settle. Returns `None` if a
    /// general engine cannot confirm that.
    pub fn measure(&mut self, soup: &Cells) -> Result<Option<(Kind, u64)>> {
        let Some((first, cells, leaves_nothing)) = self.last_unsettled(soup) else {
            return self.on_a_general_engine(soup);
        };
        let rest = match self.in_plain_code(&cells) {
            Some(found) => Some(found),
            None => self.on_a_general_engine(&cells.to_cells())?,
        };
        // The cells had already settled, although their population differed a round later. So some
        // object's period does not divide a round, and step 2 may have gone past the lifespan.
        // Start again on a general engine.
        if first > 0 && rest.is_some_and(|(_, lifespan)| lifespan == 0) {
            return self.on_a_general_engine(soup);
        }
        Ok(rest.map(|(kind, lifespan)| match kind {
            _ if leaves_nothing => (Kind::Extinct, first + lifespan),
            // The ships that had escaped by then were not among the cells.
            _ if first > 0 => (Kind::Settles, first + lifespan),
            _ => (kind, lifespan),
        }))
    }

    /// Whether `soup` has settled by `generation`. It may wrongly say no, but never yes.
    pub fn has_settled_by(&mut self, soup: &Cells, generation: u64) -> bool {
        let (reached, mut cells) = match self.runner.state_by(soup, generation) {
            SoupState::Settled => return true,
            SoupState::GivenUp => return false,
            SoupState::Running { generation, cells } => (generation, cells),
        };
        for _ in reached..generation {
            cells = cells.stepped(self.table);
        }
        // Hardly any object has a longer period.
        self.settled_ash(&cells, generation, 6).is_some()
    }

    /// Finds the last multiple of 8 at which the population of `soup` differs from its population
    /// one [`ROUND`] later, or else 0. Returns that generation, its cells, and whether the soup
    /// dies out. Returns `None` if the kernel gives up.
    fn last_unsettled(&mut self, soup: &Cells) -> Option<(u64, CellList, bool)> {
        let populations = self.runner.populations(soup)?;
        let mut a_round_apart = populations.iter().zip(populations.iter().skip(ROUND as usize / 8));
        let last = a_round_apart.rposition(|(then, later)| then != later).unwrap_or(0);
        match self.runner.state_by(soup, 8 * last as u64) {
            SoupState::Running { generation, cells } => {
                Some((generation, cells, populations.last() == Some(&0)))
            }
            SoupState::Settled | SoupState::GivenUp => None,
        }
    }

    /// Steps 3 and 4 of the method. Returns the kind and the lifespan of `cells`, or `None` unless
    /// they settle soon.
    fn in_plain_code(&mut self, cells: &CellList) -> Option<(Kind, u64)> {
        let mut history = vec![cells.clone()];
        for (age, period) in ATTEMPTS {
            while history.len() <= age {
                history.push(history[history.len() - 1].stepped(self.table));
            }
            if let Some(lifespan) = history.iter().position(|cells| cells.is_empty()) {
                return Some((Kind::Extinct, lifespan as u64));
            }
            let Some(ash) = self.settled_ash(&history[age], age as u64, period) else { continue };
            let has_its_population =
                |&age: &usize| history[age].len() as u64 == ash.population_at(age as u64);
            let earliest = (0..age).rev().take_while(has_its_population).last().unwrap_or(age);
            let has_its_cells = |&age: &usize| history[age].to_cells() == ash.cells_at(age as u64);
            let lifespan = (earliest..age).find(has_its_cells).unwrap_or(age) as u64;
            return Some((kind_of(&ash, lifespan), lifespan));
        }
        None
    }

    /// Tries to prove that `cells` are objects that will never meet, with periods of at most
    /// `period`. Returns those objects if it succeeds.
    fn settled_ash(&mut self, cells: &CellList, generation: u64, period: u64) -> Option<Ash> {
        let effort = Effort::after_a_steady_population(period, 0);
        let ash = self.prover.prove(&cells.to_cells(), generation, effort);
        ash.filter(|ash| ash.meeting().is_none())
    }

    fn on_a_general_engine(&mut self, cells: &Cells) -> Result<Option<(Kind, u64)>> {
        Ok(match self.fallback.run(cells, EngineKind::Cpu)? {
            SoupFate::Settled { kind, lifespan, .. } => Some((kind, lifespan)),
            SoupFate::Grew(_) | SoupFate::Unresolved | SoupFate::Outgrown => None,
        })
    }
}
