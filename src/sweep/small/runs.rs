//! Says which of a sweep's runs are small grids, and makes their first cells and their rows.

use std::sync::Arc;

use super::cycle::{Ending, Snapshot};
use super::grid::{GridStepper, SmallGrid};
use crate::engine::{EngineKind, Options};
use crate::error::{Error, Result};
use crate::life::Point;
use crate::platform::cancel::Canceller;
use crate::run::Limit;
use crate::sharing::WorkMeter;
use crate::simulation::{Fate, InitialCells, Outcome, Simulation, Until};
use crate::sweep::options::SweepOptions;
use crate::sweep::plan::SweepPlan;
use crate::sweep::row::SweepRow;

/// A run's grid at generation 0, and as far as a GPU has taken it.
pub(in crate::sweep) struct PartialRun {
    pub(super) origin: SmallGrid,
    pub(super) ahead: Snapshot,
}

#[derive(Clone)]
pub(in crate::sweep) struct SmallRuns {
    pub(super) plan: Arc<SweepPlan>,
    pub(super) engine: Options,
    limit: Option<Limit>,
    until: Option<Until>,
    max_population: Option<u64>,
    is_averaged: bool,
    canceller: Canceller,
}

impl SmallRuns {
    pub fn new(plan: Arc<SweepPlan>, options: &SweepOptions, canceller: Canceller) -> Self {
        let SweepOptions { limit, until, max_population, .. } = *options;
        let (engine, is_averaged) = (options.engine.clone(), options.average_from.is_some());
        Self { plan, engine, limit, until, max_population, is_averaged, canceller }
    }

    /// The last generation of a run that starts at generation 0.
    pub(super) fn last_generation(&self) -> u64 {
        self.limit.map_or(u64::MAX, |(Limit::After(last) | Limit::At(last))| last)
    }

    /// Returns `None` if this run needs an ordinary engine.
    pub fn stepper(&self, run: u64) -> Result<Option<GridStepper>> {
        let setup = &self.plan.block_of(run).setup;
        let takes_any_engine = matches!(
            (self.engine.engine, &self.engine.adapter),
            (EngineKind::Auto | EngineKind::Gpu, _) | (EngineKind::Cpu, None)
        );
        let needs_populations =
            self.until == Some(Until::Settled) || self.max_population.is_some() || self.is_averaged;
        if !takes_any_engine || needs_populations || setup.generation != 0 {
            return Ok(None);
        }
        GridStepper::new(setup.rule, setup.universe, &self.engine)
    }

    /// The stepper of a run that is known to be a small grid.
    pub fn listed_stepper(&self, run: u64) -> Result<GridStepper> {
        self.stepper(run)?.ok_or_else(|| Error::failed(format!("run {run} is no small grid")))
    }

    /// Roughly how long one core would take for all the small grids, or `None` if there are none.
    pub fn core_seconds(&self) -> Result<Option<f64>> {
        /// A small soup settles after about this long.
        const GENERATIONS: u64 = 2000;
        const UPDATES_PER_CORE_SECOND: f64 = 1e11;
        let (runs, mut seconds) = (self.plan.runs_per_block(), None);
        for first in (0..self.plan.runs).step_by(runs as usize) {
            if let Some(stepper) = self.stepper(first)? {
                let updates = stepper.updates(self.last_generation().min(GENERATIONS)) as f64;
                *seconds.get_or_insert(0.0) += runs as f64 * updates / UPDATES_PER_CORE_SECOND;
            }
        }
        Ok(seconds)
    }

    /// A run that is still at generation 0.
    pub fn start(&self, stepper: &GridStepper, run: u64) -> Result<PartialRun> {
        let setup = self.plan.start_of(run).resolve()?;
        let origin = stepper.grid_of(&match setup.cells {
            InitialCells::Soup { soup, rect } => soup.cells(rect),
            _ => Simulation::from_resolved(setup, &EngineKind::Cpu.into())?.cells()?,
        });
        Ok(PartialRun { ahead: Snapshot { grid: origin.clone(), generation: 0 }, origin })
    }

    /// Finishes a run on the CPU, at the generation at which an ordinary engine would end it.
    /// Returns `None` if the sweep is cancelled.
    pub fn finish(
        &self,
        stepper: &GridStepper,
        run: u64,
        start: PartialRun,
        meter: &WorkMeter,
    ) -> Option<SweepRow> {
        let (limit, PartialRun { origin, ahead }) = (self.last_generation(), start);
        let longest_period = match (self.until, self.limit) {
            (None, _) => 0,
            (Some(Until::Still), Some(_)) => 1,
            (Some(_), _) => limit.max(1),
        };
        let (first, period) =
            match stepper.run(&origin, ahead, limit, longest_period, meter, &self.canceller)? {
                Ending::AtLimit(grid) => {
                    return Some(self.plan.row(run, limit, stepper.cells_of(&grid).census(), None));
                }
                Ending::Cycle { first, period } => (first, period),
            };
        let (census, since) = (stepper.cells_of(&first.grid).census(), first.generation);
        let (fate, closing) = match (census.population, period) {
            (0, _) => (Fate::Extinct, since),
            (_, 1) => (Fate::Still, since + 1),
            _ => (Fate::Periodic, since + period),
        };
        if period <= longest_period && closing <= limit {
            let outcome = Outcome { fate, since, period, displacement: Point::default() };
            return Some(self.plan.row(run, closing, census, Some(outcome)));
        }
        let last = stepper.after(&first.grid, (limit - since) % period, &self.canceller)?;
        Some(self.plan.row(run, limit, stepper.cells_of(&last).census(), None))
    }
}
