//! Notices a pattern on the infinite plane that sends ships away, and so will never repeat.

/// The fewest generations that show it.
const PATIENCE: u64 = 4096;
/// The generations that a slow ship takes for each cell.
const SLOW: u64 = 32;

#[derive(Clone, Copy)]
struct Spread {
    generation: u64,
    extent: u64,
}

#[derive(Default)]
pub(super) struct Escape {
    peak: u64,
    first: Option<Spread>,
    after_peak: Option<Spread>,
    last: Option<Spread>,
}

impl Escape {
    pub fn note(&mut self, generation: u64, population: u64, extent: Option<u64>) {
        if population > self.peak {
            (self.peak, self.after_peak) = (population, None);
        }
        if let Some(sighting) = extent.map(|extent| Spread { generation, extent }) {
            self.first.get_or_insert(sighting);
            self.after_peak.get_or_insert(sighting);
            self.last = Some(sighting);
        }
    }

    /// Whether it has spread without growing, for longer than it took to grow, and than any two
    /// of its first parts could take to meet.
    pub fn is_evident(&self) -> bool {
        let (Some(first), Some(then), Some(now)) = (self.first, self.after_peak, self.last) else {
            return false;
        };
        let calm = now.generation - then.generation;
        calm >= PATIENCE
            .max(then.generation - first.generation)
            .max(first.extent.saturating_mul(SLOW))
            && now.extent.saturating_sub(then.extent) >= calm / SLOW
    }
}
