//! Whether a population that seems to have settled stays so. A ship keeps its own steady, until it
//! meets a wall or comes round to the rest.

use std::time::Duration;

use super::inquiry::Inquiry;
use super::outcome::Outcome;
use crate::error::Result;
use crate::life::{Topology, Universe};
use crate::simulation::Simulation;

/// The generations that a slow ship, such as the copperhead, takes for each cell.
const SLOW: u64 = 10;
/// A lone glider takes some seconds over this many.
const FARTHEST: u64 = 1 << 22;

pub(super) struct Voyage {
    now: u64,
    last: u64,
    /// The populations of the period that follows `now`.
    expected: Vec<u64>,
    checked: u64,
    /// The first generation whose population breaks the period.
    pub broken_at: Option<u64>,
}

impl Voyage {
    /// `extent` is that of the first cells. It gives `None` if any ship has had its time already.
    pub fn new(
        run: &Simulation,
        settled: Outcome,
        expected: Vec<u64>,
        extent: u64,
    ) -> Option<Self> {
        let now = run.generation();
        let last = settled.since.saturating_add(duration(run.universe(), extent).min(FARTHEST));
        (last > now).then_some(Self { now, last, expected, checked: 0, broken_at: None })
    }
}

/// The generations within which a ship meets whatever lies in its way.
fn duration(universe: Universe, extent: u64) -> u64 {
    let Some(size) = universe.size() else {
        let breadth = universe.least_breadth().map_or(0, u64::from);
        return extent.max(breadth).saturating_mul(SLOW);
    };
    let (width, height) = (u64::from(size.width), u64::from(size.height));
    // A glider is back after 4 lcm(W, H) generations, or twice that where it comes back mirrored.
    let round_trip = num_integer::lcm(width, height).saturating_mul(4);
    let crossing = SLOW * width.max(height);
    match universe.topology() {
        Topology::Bounded => crossing,
        _ if universe.is_twisted() => crossing.max(round_trip).saturating_mul(2),
        _ => crossing.max(round_trip),
    }
}

impl Inquiry for Voyage {
    fn advance(&mut self, life: &mut Simulation, slice: Duration) -> Result<()> {
        for population in life.count_toward(self.last, slice)? {
            let expected = self.expected[(self.checked % self.expected.len() as u64) as usize];
            self.checked += 1;
            if population != expected {
                self.broken_at = Some(self.now + self.checked);
                break;
            }
        }
        Ok(())
    }

    fn restart(&mut self) {
        self.checked = 0;
    }

    fn is_over(&self) -> bool {
        self.broken_at.is_some() || self.now + self.checked == self.last
    }
}
