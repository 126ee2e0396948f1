//! What became of one run.

use serde::{Deserialize, Serialize};

use super::options::Quantity;

/// One run of a [`Sweep`](crate::Sweep), as `lifewarp run` would report it. The fields are its file's columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SweepRow {
    /// The rule.
    pub rule: String,
    /// Of the grid, or of a soup on the infinite plane.
    pub width: Option<u32>,
    /// The same.
    pub height: Option<u32>,
    /// The soup's probability.
    pub soup: Option<f64>,
    /// The soup's seed.
    pub seed: Option<u64>,
    /// The last generation.
    pub generation: u64,
    /// Its population.
    pub population: u128,
    /// That over the area of a finite grid.
    pub density: Option<f64>,
    /// `running`, or the [`Fate`](crate::Fate) on which it stopped.
    pub outcome: String,
    /// The first generation of its cycle.
    pub since: Option<u64>,
    /// The cycle's least period.
    pub period: Option<u64>,
    /// Of the last generation, unless that is vast.
    pub digest: Option<String>,
}

impl SweepRow {
    pub(super) const HEADER: &str =
        "rule,width,height,soup,seed,generation,population,density,outcome,since,period,digest";

    /// Whether they differ at most in their seeds and in what became of them.
    pub(super) fn is_in_group_with(&self, other: &Self) -> bool {
        (&self.rule, self.width, self.height, self.soup)
            == (&other.rule, other.width, other.height, other.soup)
    }

    pub(super) fn value_of(&self, quantity: Quantity) -> Option<f64> {
        match quantity {
            Quantity::Density => self.density,
            Quantity::Population => Some(self.population as f64),
            Quantity::Generation => Some(self.generation as f64),
            // A run that passed a population limit has no cycle.
            Quantity::Since => self.period.and(self.since).map(|since| since as f64),
            Quantity::Period => self.period.map(|period| period as f64),
        }
    }
}
