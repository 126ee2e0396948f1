//! Finds a small grid's cycle exactly, for little more than the cost of reaching it.
//!
//! When a run has repeated is defined in `src/simulation/stop`: the least period, and the first
//! generation of the cycle. This file must give the same answer, but cannot use that code, which
//! samples hashes from a `Simulation` and replays copies of it. A small grid is fast because it has
//! no `Simulation` and no engine, so its cells are simply copied and compared.
//!
//! Every [`STRIDE`] generations the grid is compared with the one a stride before, which catches
//! most ash at once. It is also compared with a *mark* that moves up at doubling intervals, which
//! catches any period (Brent's method). Stepping on from a repeat gives the least period, and two
//! copies that run a period apart first agree at the start of the cycle.

use super::grid::{GridStepper, SmallGrid};
use crate::platform::cancel::Canceller;
use crate::sharing::WorkMeter;

/// The generations between two comparisons.
pub(super) const STRIDE: u64 = 64;

/// A grid's cells at some generation.
#[derive(Clone)]
pub(in crate::sweep) struct Snapshot {
    pub grid: SmallGrid,
    pub generation: u64,
}

pub(in crate::sweep) enum Ending {
    /// No cycle was found. These are the cells at the limit.
    AtLimit(SmallGrid),
    /// `first` is the cycle's first generation. Its first period may end after the limit.
    Cycle { first: Snapshot, period: u64 },
}

/// Advances snapshots. Each method returns `None` once the sweep is cancelled.
struct Runner<'a> {
    stepper: &'a GridStepper,
    spare: SmallGrid,
    canceller: &'a Canceller,
}

impl GridStepper {
    /// Runs a grid on from `ahead` until it repeats or reaches generation `limit`. `origin` is the
    /// same grid at generation 0. Returns `None` if the sweep is cancelled.
    ///
    /// At the limit, it also looks for a cycle that the grid has entered unnoticed, with a period
    /// of at most `longest`. The cell updates on the way there are added to `meter`.
    pub fn run(
        &self,
        origin: &SmallGrid,
        ahead: Snapshot,
        limit: u64,
        mut longest: u64,
        meter: &WorkMeter,
        canceller: &Canceller,
    ) -> Option<Ending> {
        let mut runner = Runner { stepper: self, spare: origin.clone(), canceller };
        let (mut older, mut before, mut mark, mut now) =
            (ahead.clone(), ahead.clone(), ahead.clone(), ahead);
        // Other threads use the meter too, so it is not touched after every stride.
        const METERED_STRIDES: u64 = 64;
        let mut metered = now.generation;
        for comparison in 1u64.. {
            let stride = STRIDE.min(limit - now.generation);
            if stride == 0 {
                break;
            }
            std::mem::swap(&mut older, &mut before);
            before.clone_from(&now);
            runner.advance(&mut now, stride)?;
            if self.are_equal(&now.grid, &before.grid) || self.are_equal(&now.grid, &mark.grid) {
                longest = u64::MAX;
                break;
            } else if comparison.is_power_of_two() {
                mark.clone_from(&now);
            }
            if comparison.is_multiple_of(METERED_STRIDES) {
                meter.add(self.updates(now.generation - metered));
                metered = now.generation;
            }
        }
        meter.add(self.updates(now.generation - metered));
        let Some(period) = runner.period_of(&now, longest)? else {
            return Some(Ending::AtLimit(now.grid));
        };
        // The cycle usually began within the last two strides. If not, search from generation 0.
        let mut first = runner.first_in_cycle(older.clone(), period)?;
        if first.generation == older.generation {
            first =
                runner.first_in_cycle(Snapshot { grid: origin.clone(), generation: 0 }, period)?;
        }
        Some(Ending::Cycle { first, period })
    }

    /// The cells this many `generations` later, or `None` if the sweep is cancelled.
    pub fn after(
        &self,
        grid: &SmallGrid,
        generations: u64,
        canceller: &Canceller,
    ) -> Option<SmallGrid> {
        let mut later = Snapshot { grid: grid.clone(), generation: 0 };
        Runner { stepper: self, spare: grid.clone(), canceller }
            .advance(&mut later, generations)?;
        Some(later.grid)
    }
}

impl Runner<'_> {
    fn advance(&mut self, cells: &mut Snapshot, mut generations: u64) -> Option<()> {
        while generations > 0 {
            if self.canceller.is_cancelled() {
                return None;
            }
            let stride = generations.min(STRIDE);
            self.stepper.advance(&mut cells.grid, &mut self.spare, stride);
            (cells.generation, generations) = (cells.generation + stride, generations - stride);
        }
        Some(())
    }

    /// The least period of `cells`. The inner option is `None` unless they return within `longest`.
    fn period_of(&mut self, cells: &Snapshot, longest: u64) -> Option<Option<u64>> {
        let mut later = cells.clone();
        for period in 1..=longest {
            self.advance(&mut later, 1)?;
            if self.stepper.are_equal(&later.grid, &cells.grid) {
                return Some(Some(period));
            }
        }
        Some(None)
    }

    /// The first generation, from `cells` on, that is the same as the one a `period` later.
    fn first_in_cycle(&mut self, mut cells: Snapshot, period: u64) -> Option<Snapshot> {
        let mut later = cells.clone();
        self.advance(&mut later, period)?;
        while !self.stepper.are_equal(&cells.grid, &later.grid) {
            self.advance(&mut cells, 1)?;
            self.advance(&mut later, 1)?;
        }
        Some(cells)
    }
}
