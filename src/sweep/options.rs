//! The options of a sweep.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use crate::engine::Options;
use crate::error::{Error, Result, quoted};
use crate::life::rule::B0Mode;
use crate::life::{Pattern, Rule, Size, Topology};
use crate::render::plot::LogAxes;
use crate::run::Limit;
use crate::simulation::Until;

/// The lists of a [`Sweep`](crate::Sweep), and what it saves. An empty list stands for a run's default.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SweepOptions {
    /// The rules. In the order of the runs, the rule varies slowest.
    pub rules: Vec<Rule>,
    /// The grids, or the soups' extents on the infinite plane.
    pub sizes: Vec<Size>,
    /// The probabilities that a cell follows the rule. See [`Start::synchrony`](crate::Start::synchrony).
    pub synchronies: Vec<f64>,
    /// The probabilities that a cell flips. See [`Start::noise`](crate::Start::noise).
    pub noises: Vec<f64>,
    /// The soups' probabilities.
    pub soups: Vec<f64>,
    /// The seeds of the soups, the synchrony and the noise. In the order of the runs, the seed varies fastest.
    pub seeds: Vec<RangeInclusive<u64>>,
    /// A pattern to start from, in place of soups. It takes seeds only with synchrony or noise.
    pub pattern: Option<Pattern>,
    /// The default is a torus where there is a size.
    pub topology: Option<Topology>,
    /// How rules with B0 run on a finite grid. See [`Start::b0`](crate::Start::b0).
    pub b0: Option<B0Mode>,
    /// Where each run stops at the latest.
    pub limit: Option<Limit>,
    /// The condition on which each run stops.
    pub until: Option<Until>,
    /// Each run stops at the first generation with more cells than this.
    pub max_population: Option<u64>,
    /// Gives each row the mean density over the generations after this one.
    pub average_from: Option<u64>,
    /// All engines give the same rows.
    pub engine: Options,
    /// A file with a row for each run. If it has some of the rows already, only the others are run.
    pub csv: Option<PathBuf>,
    /// A plot of the means with their standard errors, as SVG or PNG.
    pub plot: Option<PathBuf>,
    /// Which of the plot's axes are logarithmic.
    pub log_axes: LogAxes,
    /// The quantity whose means are taken. The default is the mean density if there is one, or else the
    /// density, or without a finite grid the population.
    pub quantity: Option<Quantity>,
    /// Whether the report holds the rows, which then take memory.
    pub keeps_rows: bool,
}

/// A column of a sweep's rows that has a mean. It parses from its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Quantity {
    /// The density in the last generation.
    Density,
    /// The population in the last generation.
    Population,
    /// The last generation.
    Generation,
    /// The first generation of the cycle, in the runs that found one.
    Since,
    /// The period of that cycle.
    Period,
    /// The density, averaged over the generations after [`SweepOptions::average_from`].
    MeanDensity,
}

impl FromStr for Quantity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "density" => Ok(Self::Density),
            "mean_density" | "mean-density" => Ok(Self::MeanDensity),
            "population" => Ok(Self::Population),
            "generation" => Ok(Self::Generation),
            "since" => Ok(Self::Since),
            "period" => Ok(Self::Period),
            _ => Err(Error::input(format!(
                "{} has no mean: choose density, mean_density, population, generation, since or period",
                quoted(text)
            ))),
        }
    }
}

impl Quantity {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Density => "Final density",
            Self::MeanDensity => "Mean density",
            Self::Population => "Final population",
            Self::Generation => "Last generation",
            Self::Since => "Generations to stabilise",
            Self::Period => "Final period",
        }
    }
}
