//! The result of one run, which is one row of the CSV file.

use serde::{Deserialize, Serialize};

use super::options::Quantity;

/// One run of a [`Sweep`](crate::Sweep), as `lifewarp run` would report it. The fields are its file's columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SweepRow {
    /// The rule.
    pub rule: String,
    /// The width of the grid, or of a soup on the infinite plane.
    pub width: Option<u32>,
    /// The height of the grid, or of a soup on the infinite plane.
    pub height: Option<u32>,
    /// The soup's probability.
    pub soup: Option<f64>,
    /// The seed of the soup, the synchrony and the noise.
    pub seed: Option<u64>,
    /// The last generation.
    pub generation: u64,
    /// The population in the last generation.
    pub population: u128,
    /// The population divided by the area of a finite grid.
    pub density: Option<f64>,
    /// `running`, or the [`Fate`](crate::Fate) on which it stopped.
    pub outcome: String,
    /// The first generation of its cycle.
    pub since: Option<u64>,
    /// The cycle's least period.
    pub period: Option<u64>,
    /// The digest of the last generation, unless the pattern is too vast to have one.
    pub digest: Option<String>,
    /// The grid's topology, such as `torus`.
    #[serde(default)]
    pub topology: String,
    /// The generation at which the run was to stop at the latest.
    pub limit: Option<u64>,
    /// The stop condition: `still`, `periodic` or `settled`.
    pub until: Option<String>,
    /// The population above which the run was to stop.
    pub max_population: Option<u64>,
    /// A checksum of everything that decides the row, the pattern and the rule's definition included.
    #[serde(default)]
    pub job: String,
    /// The probability that a cell follows the rule, which is 1 unless the run is asynchronous.
    #[serde(default = "full_synchrony")]
    pub synchrony: f64,
    /// The probability that a cell flips.
    #[serde(default)]
    pub noise: f64,
    /// The mean density over the generations after the sweep's `average_from`, if the run got past that.
    pub mean_density: Option<f64>,
}

fn full_synchrony() -> f64 {
    1.0
}

/// The outcome of a run that went on to its limit.
pub(super) const RUNNING: &str = "running";

impl SweepRow {
    /// The file's header, in the order of the fields. New columns go at the end.
    pub(super) const COLUMNS: [&str; 20] = [
        "rule",
        "width",
        "height",
        "soup",
        "seed",
        "generation",
        "population",
        "density",
        "outcome",
        "since",
        "period",
        "digest",
        "topology",
        "limit",
        "until",
        "max_population",
        "job",
        "synchrony",
        "noise",
        "mean_density",
    ];
    /// Release 2 wrote only this many of the columns.
    pub(super) const RELEASE_2_COLUMNS: usize = 12;

    pub(super) fn value_of(&self, quantity: Quantity) -> Option<f64> {
        match quantity {
            Quantity::Density => self.density,
            Quantity::MeanDensity => self.mean_density,
            Quantity::Population => Some(self.population as f64),
            Quantity::Generation => Some(self.generation as f64),
            // A run that passed a population limit has no cycle.
            Quantity::Since => self.period.and(self.since).map(|since| since as f64),
            Quantity::Period => self.period.map(|period| period as f64),
        }
    }
}
