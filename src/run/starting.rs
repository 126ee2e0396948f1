//! Starting a run: it checks everything that it can, and then begins or resumes the job.

use std::path::Path;
use std::time::Instant;

use super::cautions;
use super::ceiling::Ceiling;
use super::checkpoints::{Checkpoints, Resumed};
use super::files::RunFiles;
use super::records::Records;
use super::verify::Verifier;
use super::{Notice, Run, RunOptions, State};
use crate::engine::Cluster;
use crate::error::{Error, Result};
use crate::format::checkpoint::Checkpoint;
use crate::numbers::{grouped, in_groups, saturated};
use crate::platform::cancel::Canceller;
use crate::simulation::stop::{Attendance, StopDriver};
use crate::simulation::{ResolvedStart, Simulation, Start};

impl Run {
    /// Checks that every file can be written, locks them against other runs, and builds the first generation, or goes on from
    /// the checkpoint.
    pub fn new(start: &Start, options: &RunOptions) -> Result<Self> {
        Self::on_cluster(start, options, &Cluster::default())
    }

    pub(crate) fn on_cluster(
        start: &Start,
        options: &RunOptions,
        cluster: &Cluster,
    ) -> Result<Self> {
        let origin = origin_of(start, options.checkpoint.as_deref())?;
        Self::begin(origin, start.file(), options, cluster, Attendance::Unattended)
    }

    /// A run for a window or a terminal, which is edited as it goes.
    pub(crate) fn attended(setup: ResolvedStart, options: &RunOptions) -> Result<Self> {
        Self::begin(setup, None, options, &Cluster::default(), Attendance::Attended)
    }

    /// `pattern` is the file that `origin` was read from.
    fn begin(
        origin: ResolvedStart,
        pattern: Option<&Path>,
        options: &RunOptions,
        cluster: &Cluster,
        attendance: Attendance,
    ) -> Result<Self> {
        let RunFiles { stills, animations, locks } = RunFiles::lock(options, &origin, pattern)?;
        let mut notices = Vec::new();
        let mut checkpoints = options
            .checkpoint
            .as_ref()
            .map(|path| Checkpoints::new(path, options.checkpoint_every, &origin));
        let resumed = match &mut checkpoints {
            Some(checkpoints) => {
                checkpoints.resume(&origin, pattern, options.engine.max_memory, &mut notices)?
            }
            None => None,
        };
        let Resumed { setup, remembered } = resumed
            .unwrap_or_else(|| Resumed { setup: origin.clone(), remembered: Default::default() });

        let exact_first = checkpoints
            .as_ref()
            .map_or_else(|| origin.generation.exact(), Checkpoints::first_generation);
        let limit = options.big_limit.clone().or(options.limit.map(Into::into));
        let exact_last = limit.map(|limit| limit.last(&exact_first)).transpose()?;
        if let Some(last) = exact_last.as_ref().filter(|&last| *last < setup.generation.exact()) {
            return Err(Error::input(format!(
                "the checkpoint is at generation {}, past the {} that was asked for: ask for more, or name another checkpoint",
                in_groups(&setup.generation.exact()),
                in_groups(last)
            )));
        }
        let (job_first, now, last) = (
            saturated(&exact_first),
            setup.generation.saturated(),
            exact_last.as_ref().map(saturated),
        );
        let far_limit = exact_last.filter(|last| last.bits() > 64);
        let has_records =
            options.stats.is_some() || options.plot.is_some() || !animations.is_empty();
        if far_limit.is_some() && has_records && options.until.is_none() {
            return Err(Error::input(
                "statistics, plots and animations go up to generation 2^64 - 1: ask for no more than that",
            ));
        }

        notices.extend(cautions::about_outputs(options, &setup));
        let mut engine = options.engine.clone();
        // Whoever attends a run may go on past its limit.
        if attendance == Attendance::Unattended && engine.expected_generations.is_none() {
            engine.expected_generations = last.map(|last| last - now);
        }
        let mut simulation = Simulation::on_cluster(setup, &engine, cluster)?;
        simulation.set_origin(origin);
        if let Some(last) = far_limit.as_ref().filter(|_| options.until.is_none()) {
            simulation.check_reach(last)?;
        }

        let canceller = Canceller::default();
        let mut course = StopDriver::new(options.until, last, attendance, canceller.clone());
        course.resume(remembered.watched);
        let records = Records::open(
            options,
            &animations,
            &mut simulation,
            job_first..now,
            remembered.recorded,
            &mut notices,
        )?;
        course.may_jump = !records.wants_populations();
        simulation.count_populations(
            records.wants_populations() || course.wants_populations(&simulation),
        )?;
        if options.verify && now > job_first {
            notices.push(Notice::Note(format!(
                "verification trusts the checkpoint, and covers the run from generation {}",
                grouped(now)
            )));
        }
        Ok(Self {
            verifier: options.verify.then(|| Verifier::new(&mut simulation, last)).transpose()?,
            ceiling: options.max_population.and_then(|most| Ceiling::new(most, &simulation)),
            simulation,
            attendance,
            course,
            far_limit,
            records,
            checkpoints,
            stills,
            locks,
            picture: options.picture,
            canceller,
            notices,
            first: now,
            started: Instant::now(),
            left_at: now,
            state: State::Going,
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
