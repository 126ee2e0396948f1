//! The options of a run, and its limit on generations.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use super::columns::Measure;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::hint::Hint;
use crate::numbers::in_groups;
use crate::render::PictureOptions;
use crate::render::plot::LogAxes;
use crate::simulation::Until;

/// The generation past which a run does not go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// This many generations after the start's own.
    After(u64),
    /// The generation of this number.
    At(u64),
}

/// A [`Limit`] of any size.
#[derive(Clone, Debug)]
pub(crate) enum BigLimit {
    After(Generation),
    At(Generation),
}

impl From<Limit> for BigLimit {
    fn from(limit: Limit) -> Self {
        match limit {
            Limit::After(generations) => Self::After(generations.into()),
            Limit::At(last) => Self::At(last.into()),
        }
    }
}

impl BigLimit {
    /// The last generation of a job that begins at `first`.
    pub(super) fn last(self, first: &Generation) -> Result<Generation> {
        match self {
            Self::After(generations) => Ok(first.clone() + generations),
            Self::At(last) if last >= *first => Ok(last),
            Self::At(last) => {
                let (last, first) = (in_groups(&last), in_groups(first));
                let cause = format!(
                    "generation {last} lies before the pattern's own generation, {first}, and Life cannot run backwards"
                );
                Err(Error::refusal(cause, Hint::GiveLaterLimit))
            }
        }
    }
}

/// What a [`Run`](crate::Run) does. By default it only steps, until it is cancelled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// The engine. The run works out [`Options::expected_generations`], unless that is set.
    pub engine: Options,
    /// The last generation, unless the run stops earlier.
    pub limit: Option<Limit>,
    /// A limit that may exceed `u64`. It overrides `limit`.
    pub(crate) big_limit: Option<BigLimit>,
    /// The condition on which it stops.
    pub until: Option<Until>,
    /// Stops the run at the first generation with more live cells than this.
    pub max_population: Option<u64>,
    /// Averages the density over the generations after this one, for [`Summary::mean_density`](crate::Summary::mean_density).
    pub average_from: Option<u64>,
    /// Whether to compare the cells with the reference engine's. A large job is only sampled.
    pub verify: bool,
    /// Files for the last generation, as [`Simulation::save`](crate::Simulation::save) takes them,
    /// or for the whole run, as an [`Animation`](crate::Animation) does.
    pub outputs: Vec<PathBuf>,
    /// How pictures and animations are drawn.
    pub picture: PictureOptions,
    /// What the statistics and the plot hold after the generation. The default is the population.
    pub columns: Vec<Measure>,
    /// A CSV file for the columns.
    pub stats: Option<PathBuf>,
    /// A plot of the columns, as SVG or PNG.
    pub plot: Option<PathBuf>,
    /// Which of the plot's axes are logarithmic.
    pub log_axes: LogAxes,
    /// The generations between rows, points and a GIF's frames. The default is 1.
    pub every: NonZeroU64,
    /// A file that is saved as the run goes, and at its end. If it holds this job, the run goes on
    /// from it.
    pub checkpoint: Option<PathBuf>,
    /// The time between checkpoints. The default is a minute.
    pub checkpoint_every: Duration,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            engine: Options::default(),
            limit: None,
            big_limit: None,
            until: None,
            max_population: None,
            average_from: None,
            columns: vec![Measure::Population],
            verify: false,
            outputs: Vec::new(),
            picture: PictureOptions::default(),
            stats: None,
            plot: None,
            log_axes: LogAxes::default(),
            every: NonZeroU64::MIN,
            checkpoint: None,
            checkpoint_every: Duration::from_secs(60),
        }
    }
}
