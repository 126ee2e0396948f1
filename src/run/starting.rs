//! Starts a run. Everything that can be checked is checked first, so that a long job does not fail
//! at its end.

use std::path::Path;

use super::average::TimeAverage;
use super::checkpoints::Checkpoints;
use super::files::RunFiles;
use super::population_limit::PopulationLimit;
use super::records::Records;
use super::verify::Verifier;
use super::{Notice, Run, RunOptions, State, curves, warnings};
use crate::engine::Cluster;
use crate::error::{Error, Result};
use crate::format::checkpoint::Checkpoint;
use crate::generation::Generation;
use crate::numbers::{grouped, in_groups};
use crate::platform::cancel::Canceller;
use crate::platform::clock::Instant;
use crate::simulation::stop::{Goal, StopDriver};
use crate::simulation::{ResolvedStart, Simulation, Start, check_can_repeat};

impl Run {
    /// Checks that every file can be written and locks it against other runs. Then builds the first
    /// generation, or resumes the checkpoint.
    pub fn new(start: &Start, options: &RunOptions) -> Result<Self> {
        Self::on_cluster(start, options, &Cluster::default())
    }

    pub(crate) fn on_cluster(
        start: &Start,
        options: &RunOptions,
        cluster: &Cluster,
    ) -> Result<Self> {
        let origin = origin_of(start, options.checkpoint.as_deref())?;
        Self::begin(origin, start.file(), options, cluster, false)
    }

    /// A run for the window or the terminal, whose user may edit the cells while it runs.
    pub(crate) fn interactive(start: ResolvedStart, options: &RunOptions) -> Result<Self> {
        Self::begin(start, None, options, &Cluster::default(), true)
    }

    /// A run that only steps `simulation`: it has no end, no files and no checks.
    pub(crate) fn plain(simulation: Simulation) -> Self {
        let (now, canceller) = (simulation.generation(), Canceller::default());
        Self {
            simulation,
            stop_driver: StopDriver::new(Goal::new(None, None, true), canceller.clone()),
            limit: None,
            population_limit: None,
            verifier: None,
            records: Records::default(),
            checkpoints: None,
            stills: Vec::new(),
            locks: Vec::new(),
            picture: Default::default(),
            canceller,
            notices: Vec::new(),
            has_noted_growth: false,
            first: now,
            started: Instant::now(),
            left_at: now,
            state: State::Going,
        }
    }

    /// `origin` is the job's first generation, and `pattern` is the file that it was read from.
    fn begin(
        origin: ResolvedStart,
        pattern: Option<&Path>,
        options: &RunOptions,
        cluster: &Cluster,
        is_interactive: bool,
    ) -> Result<Self> {
        if options.until.is_some() {
            check_can_repeat(origin.rule)?;
        }
        let RunFiles { stills, animations, locks } = RunFiles::lock(options, &origin, pattern)?;
        let mut notices = Vec::new();
        let (mut checkpoints, mut resumed, mut first) = (None, None, origin.generation.clone());
        if let Some(path) = &options.checkpoint {
            let own = checkpoints.insert(Checkpoints::new(path, options.checkpoint_every, &origin));
            resumed = own.resume(&origin, pattern, options.engine.max_memory, &mut notices)?;
            first = own.first_generation();
        }
        let (start, saved_state) = resumed.unwrap_or_else(|| (origin.clone(), Default::default()));

        let limit = options.big_limit.clone().or(options.limit.map(Into::into));
        let limit = limit.map(|limit| limit.last(&first)).transpose()?;
        if let Some(last) = limit.as_ref().filter(|&last| *last < start.generation) {
            return Err(Error::input(format!(
                "the checkpoint is at generation {}, past the {} that was asked for: ask for more, or name another checkpoint",
                in_groups(&start.generation),
                in_groups(last)
            )));
        }
        let (first, now) = (first.saturated(), start.generation.saturated());
        let last = limit.as_ref().map(Generation::saturated);
        // A stop condition may well end the run before it passes 64 bits.
        let far_limit =
            limit.as_ref().filter(|last| last.to_u64().is_none() && options.until.is_none());
        let has_records = options.stats.is_some()
            || options.plot.is_some()
            || options.average_from.is_some()
            || !animations.is_empty();
        if far_limit.is_some() && has_records {
            return Err(Error::input(
                "statistics, averages, plots and animations go up to generation 2^64 - 1: ask for no more than that",
            ));
        }

        notices.extend(warnings::about_outputs(options, &start));
        let mut engine = options.engine.clone();
        // An interactive user may continue past the limit, so it predicts only a batch run's
        // length.
        if !is_interactive && engine.expected_generations.is_none() {
            engine.expected_generations = last.map(|last| last - now);
        }
        let mut simulation = Simulation::on_cluster(start, &engine, cluster)?;
        simulation.set_origin(origin);
        if let Some(last) = far_limit {
            simulation.check_reach(&last.exact())?;
        }

        let canceller = Canceller::default();
        let mut stop_driver =
            StopDriver::new(Goal::new(options.until, last, is_interactive), canceller.clone());
        stop_driver.saved = saved_state.stop_state;
        let (done, recorded) = (first..now, saved_state.recorded);
        let average = options
            .average_from
            .map(|from| TimeAverage::new(from, last, &simulation, recorded.average))
            .transpose()?;
        let mut records =
            Records::open(options, &animations, &mut simulation, done, recorded, &mut notices)?;
        records.average = average;
        records.plot_title = curves::title(simulation.start(), pattern);
        stop_driver.may_jump = !records.wants_populations() && average.is_none();
        simulation.count_populations(records.wants_populations())?;
        if options.verify && now > first {
            notices.push(Notice::Note(format!(
                "verification trusts the checkpoint, and covers the run from generation {}",
                grouped(now)
            )));
        }
        Ok(Self {
            verifier: options.verify.then(|| Verifier::new(&mut simulation, last)).transpose()?,
            population_limit: options
                .max_population
                .and_then(|most| PopulationLimit::new(most, &simulation)),
            stop_driver,
            limit,
            records,
            checkpoints,
            stills,
            locks,
            picture: options.picture,
            canceller,
            notices,
            ..Self::plain(simulation)
        })
    }
}

/// Resolves `start` for a run that keeps its checkpoint at `path`.
///
/// A job that was begun with literal B0 goes on that way, unless `start` asks for a mode.
fn origin_of(start: &Start, path: Option<&Path>) -> Result<ResolvedStart> {
    let origin = start.resolve()?;
    let is_relative = origin.rule.is_relative_on_a_grid(origin.universe);
    if let Some(path) = path.filter(|path| is_relative && path.is_file()) {
        let literal = start.literal_by_default().resolve()?;
        if Checkpoint::open(path)?.header.job == Some(literal.job()) {
            return Ok(literal);
        }
    }
    Ok(origin)
}
