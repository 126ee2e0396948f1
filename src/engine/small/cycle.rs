//! Finding a small grid's cycle exactly, for little more than the cost of getting there.
//!
//! It is compared every [`STRIDE`] generations with the look before, which catches most ash, and with a mark
//! that moves at doubling intervals, which catches any period. Two copies a period apart then find the start.

use super::grid::{SmallGrid, SmallWorld};
use crate::platform::cancel::Canceller;

pub(in crate::engine) const STRIDE: u64 = 64;

/// The cells of some generation.
#[derive(Clone)]
pub(crate) struct HeadStart {
    pub grid: SmallGrid,
    pub generation: u64,
}

pub(crate) enum SmallEnding {
    /// These are the cells at the limit, and no cycle was found.
    AtTheLimit(SmallGrid),
    /// With its first generation. It may close only after the limit.
    Cycle { first: HeadStart, period: u64 },
}

struct Walker<'a> {
    world: &'a SmallWorld,
    spare: SmallGrid,
    canceller: &'a Canceller,
}

impl SmallWorld {
    /// Runs the cells of generation 0 on from `ahead`. At the `limit`, it still finds any cycle that they are in
    /// with a period up to `longest`. It gives `None` once it is cancelled.
    pub fn run(
        &self,
        origin: &SmallGrid,
        ahead: HeadStart,
        limit: u64,
        mut longest: u64,
        canceller: &Canceller,
    ) -> Option<SmallEnding> {
        let mut walker = Walker { world: self, spare: origin.clone(), canceller };
        let (mut older, mut before, mut mark, mut now) =
            (ahead.clone(), ahead.clone(), ahead.clone(), ahead);
        for look in 1u64.. {
            let stride = STRIDE.min(limit - now.generation);
            if stride == 0 {
                break;
            }
            std::mem::swap(&mut older, &mut before);
            before.clone_from(&now);
            walker.advance(&mut now, stride)?;
            if self.are_equal(&now.grid, &before.grid) || self.are_equal(&now.grid, &mark.grid) {
                longest = u64::MAX;
                break;
            } else if look.is_power_of_two() {
                mark.clone_from(&now);
            }
        }
        let Some(period) = walker.period_of(&now, longest)? else {
            return Some(SmallEnding::AtTheLimit(now.grid));
        };
        let mut first = walker.first_in_cycle(older.clone(), period)?;
        if first.generation == older.generation {
            first =
                walker.first_in_cycle(HeadStart { grid: origin.clone(), generation: 0 }, period)?;
        }
        Some(SmallEnding::Cycle { first, period })
    }

    /// The cells so many generations later.
    pub fn after(
        &self,
        grid: &SmallGrid,
        generations: u64,
        canceller: &Canceller,
    ) -> Option<SmallGrid> {
        let mut later = HeadStart { grid: grid.clone(), generation: 0 };
        Walker { world: self, spare: grid.clone(), canceller }.advance(&mut later, generations)?;
        Some(later.grid)
    }
}

impl Walker<'_> {
    fn advance(&mut self, cells: &mut HeadStart, mut generations: u64) -> Option<()> {
        while generations > 0 {
            if self.canceller.is_cancelled() {
                return None;
            }
            let stride = generations.min(STRIDE);
            self.world.advance(&mut cells.grid, &mut self.spare, stride);
            (cells.generation, generations) = (cells.generation + stride, generations - stride);
        }
        Some(())
    }

    fn period_of(&mut self, cells: &HeadStart, longest: u64) -> Option<Option<u64>> {
        let mut later = cells.clone();
        for period in 1..=longest {
            self.advance(&mut later, 1)?;
            if self.world.are_equal(&later.grid, &cells.grid) {
                return Some(Some(period));
            }
        }
        Some(None)
    }

    fn first_in_cycle(&mut self, mut cells: HeadStart, period: u64) -> Option<HeadStart> {
        let mut later = cells.clone();
        self.advance(&mut later, period)?;
        while !self.world.are_equal(&cells.grid, &later.grid) {
            self.advance(&mut cells, 1)?;
            self.advance(&mut later, 1)?;
        }
        Some(cells)
    }
}
