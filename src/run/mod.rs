//! Takes a simulation to its end, while verifying, recording and checkpointing it.
//!
//! A [`Run`] is used in three steps:
//!
//! 1. [`Run::new`] checks and locks the output files, and resumes the checkpoint if there is one
//!    (`starting.rs`).
//! 2. [`Run::advance`] steps for a slice of time, and is called until it returns `false`.
//! 3. [`Run::finish`] saves the files, even after most errors (`ending.rs`).
//!
//! Several parts of a run need to see particular generations. [`Verifier`] compares cells with the
//! reference engine, [`Records`] collects statistics and animation frames, and [`PopulationLimit`]
//! counts the cells. Each says which generation it needs next, and the run has its [`StopDriver`]
//! step no further than the earliest of those. [`Checkpoints`] saves between steps, by the clock.
//!
//! The window and the terminal wrap their run in a [`Player`], which adds pausing and a [`Speed`].

mod adaptive_step;
mod average;
mod checkpoints;
mod columns;
mod curves;
mod ending;
mod events;
mod files;
mod frames;
mod options;
mod player;
mod population_history;
mod population_limit;
mod records;
mod save_report;
mod speed;
mod starting;
mod stats;
mod verify;
mod warnings;

use std::path::PathBuf;
use std::time::Duration;

pub(crate) use average::check_average;
use checkpoints::{Checkpoints, SavedState};
pub use columns::Measure;
pub use events::{Notice, Progress, Summary};
pub(crate) use files::{check_distinct, lock_all};
pub(crate) use options::BigLimit;
pub use options::{Limit, RunOptions};
pub(crate) use player::Player;
use population_limit::PopulationLimit;
use records::Records;
pub(crate) use speed::Speed;
pub use verify::Coverage;
use verify::Verifier;

use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::hint::Hint;
use crate::numbers::grouped;
use crate::platform::cancel::Canceller;
use crate::platform::clock::Instant;
use crate::platform::lock::FileLock;
use crate::platform::os;
use crate::render::PictureOptions;
use crate::simulation::stop::{Goal, Stop, StopDriver};
use crate::simulation::{Simulation, Until};

/// A whole job, as `lifewarp run` does it: it stops at a limit or on a condition, and verifies,
/// records, checkpoints and saves as its [`RunOptions`] say.
///
/// ```
/// use std::time::Duration;
/// use lifewarp::{Pattern, Run, RunOptions, Start, Until};
///
/// let mut options = RunOptions::default();
/// options.until = Some(Until::Still);
/// options.verify = true;
/// let mut run = Run::new(&Start::pattern(Pattern::named("diehard")?), &options)?;
/// while run.advance(Duration::from_millis(50)) {
///     println!("generation {}", run.progress().generation);
/// }
/// let summary = run.finish()?;
/// assert_eq!(summary.outcome.map(|outcome| outcome.since), Some(130));
/// # Ok::<(), lifewarp::Error>(())
/// ```
pub struct Run {
    pub(crate) simulation: Simulation,
    stop_driver: StopDriver,
    /// The last generation. `stop_driver` has it too, but only up to `u64::MAX`.
    limit: Option<Generation>,
    population_limit: Option<PopulationLimit>,
    verifier: Option<Verifier>,
    records: Records,
    checkpoints: Option<Checkpoints>,
    /// The files that will hold the last generation.
    stills: Vec<PathBuf>,
    locks: Vec<FileLock>,
    pub(crate) picture: PictureOptions,
    canceller: Canceller,
    notices: Vec<Notice>,
    has_noted_growth: bool,
    /// The generation at which this `Run` began, which is the checkpoint's if it resumed one.
    first: u64,
    started: Instant,
    /// The generation at the end of the last slice, to detect steps taken behind the run's back.
    left_at: u64,
    state: State,
}

enum State {
    Going,
    Stopped(Stop),
    Cancelled,
    Failed(Error),
    Finished,
}

impl Run {
    /// Works for about `slice`, and returns whether there is more to do. After it returns `false`,
    /// call [`Self::finish`], which saves the files and returns any error.
    pub fn advance(&mut self, slice: Duration) -> bool {
        let started = Instant::now();
        while self.advance_to(u64::MAX, slice.saturating_sub(started.elapsed())) {
            if started.elapsed() >= slice / 2 {
                return true;
            }
        }
        false
    }

    /// Works for at most about `slice`, and not past generation `target`. A `target` of `u64::MAX`
    /// means the run's own limit, however large.
    pub(crate) fn advance_to(&mut self, target: u64, slice: Duration) -> bool {
        if matches!(self.state, State::Going) {
            // Read this before working, so that a cancelled run still records its last generation.
            let is_cancelled = self.canceller.is_cancelled();
            let target = self.far_limit().filter(|_| target == u64::MAX).unwrap_or(target.into());
            self.state = match self.check_untouched().and_then(|()| self.work(target, slice)) {
                Ok(Some(stop)) => State::Stopped(stop),
                Ok(None) if is_cancelled => State::Cancelled,
                Ok(None) => State::Going,
                Err(error) => State::Failed(error),
            };
            self.left_at = self.simulation.generation();
        }
        matches!(self.state, State::Going)
    }

    /// The limit, if it is too large for the stop driver.
    fn far_limit(&self) -> Option<Generation> {
        self.limit.clone().filter(|limit| limit.to_u64().is_none())
    }

    /// Replaces the stop condition and the limit, and forgets what the old condition had seen.
    fn set_stop_condition(&mut self, until: Option<Until>, limit: Option<Generation>) {
        let last = limit.as_ref().map(Generation::saturated);
        let goal = Goal::new(until, last, self.stop_driver.goal.is_interactive);
        self.stop_driver = StopDriver::new(goal, self.canceller());
        self.limit = limit;
    }

    /// Records the current generation, and then steps toward `target` for about `slice`. It does
    /// not update `state`, because a [`Player`] can continue after a stop or an error.
    fn work(&mut self, target: Generation, slice: Duration) -> Result<Option<Stop>> {
        // A viewer in a web page has no records or stop conditions, and need not download them.
        if !os::HAS_EXTRAS {
            self.simulation.forget_populations_before(u64::MAX);
            return self.advance_unwatched(target, self.limit.clone(), slice);
        }
        let mut next_pause = self.visit()?;
        if let Some(population_limit) = &mut self.population_limit {
            if let Some(outcome) = population_limit.check(&mut self.simulation)? {
                return Ok(Some(Stop::Found(outcome)));
            }
            next_pause = next_pause.min(population_limit.due);
        } else {
            self.note_endless_growth();
        }
        if self.canceller.is_cancelled() {
            return Ok(None);
        }
        let is_past_watching = self.simulation.generation() == u64::MAX
            && self.stop_driver.goal.limit.is_none_or(|_| target.to_u64().is_none());
        if self.stop_driver.goal.until.take_if(|_| is_past_watching).is_some() {
            return Err(Error::input("stop conditions are not watched past generation 2^64 - 1"));
        }
        self.simulation.forget_populations_before(self.records.population_due());
        // The stop driver counts in `u64`. Go past that directly, once nothing needs a generation
        // on the way.
        let needs_no_pause = next_pause == u64::MAX
            && self.verifier.is_none()
            && self.stop_driver.goal.until.is_none()
            && self.stop_driver.goal.limit.is_none_or(|limit| limit == u64::MAX);
        if target.to_u64().is_some() || !needs_no_pause && self.simulation.generation() < u64::MAX {
            let target = target.saturated().min(next_pause);
            return self.stop_driver.advance(&mut self.simulation, target, slice);
        }
        self.advance_unwatched(target, self.far_limit(), slice)
    }

    /// Tells the user, once, if the run waits for a stop condition that may never be met.
    fn note_endless_growth(&mut self) {
        let can_grow_for_ever = self.simulation.universe().size().is_none();
        if !self.has_noted_growth && can_grow_for_ever && self.stop_driver.may_never_end() {
            self.has_noted_growth = true;
            self.notices.push(Notice::Note(format!(
                "the pattern is still growing at generation {}. If it grows for ever, as a gun does, this run will not end: {}",
                grouped(self.simulation.generation()),
                Hint::GiveLimit
            )));
        }
    }

    /// Steps toward `target`, or `limit` if that is sooner, without the stop driver.
    fn advance_unwatched(
        &mut self,
        target: Generation,
        limit: Option<Generation>,
        slice: Duration,
    ) -> Result<Option<Stop>> {
        let now = self.simulation.now();
        let target = limit.as_ref().map_or(&target, |limit| limit.min(&target));
        if now < *target {
            self.simulation.advance(target.clone(), slice)?;
        }
        Ok((limit == Some(now)).then_some(Stop::Limit))
    }

    /// Verifies, records and checkpoints the current generation, as far as each is due. Returns the
    /// next generation at which the run must pause for them.
    fn visit(&mut self) -> Result<u64> {
        let now = self.simulation.generation();
        let mut next_pause = u64::MAX;
        if let Some(verifier) = &mut self.verifier {
            if verifier.due(now) <= now {
                verifier.visit(&mut self.simulation)?;
            }
            next_pause = verifier.due(now);
        }
        next_pause = next_pause.min(self.records.visit(&mut self.simulation)?);
        if (now > self.first || now == u64::MAX)
            && self.checkpoints.as_ref().is_some_and(Checkpoints::is_due)
        {
            // Rows go to disk first: a resumed run can drop rows, but cannot make up missing ones.
            let synced = self.records.sync(&mut self.simulation);
            let saved_state = self.saved_state()?;
            self.save_checkpoint(&saved_state).and(synced)?;
        }
        Ok(next_pause.max(now.saturating_add(1)))
    }

    fn saved_state(&mut self) -> Result<SavedState> {
        self.records.catch_up_average(&mut self.simulation)?;
        Ok(SavedState {
            recorded: self.records.recorded_by(self.simulation.generation()),
            stop_state: self.stop_driver.state_to_save(),
        })
    }

    fn save_checkpoint(&mut self, saved_state: &SavedState) -> Result<()> {
        let Some(checkpoints) = &mut self.checkpoints else { return Ok(()) };
        checkpoints.save(&mut self.simulation, saved_state)
    }

    /// Fails if the caller stepped or edited the simulation of a batch run. Its records,
    /// checkpoints and stop condition would no longer describe the cells.
    fn check_untouched(&self) -> Result<()> {
        let is_touched =
            self.simulation.is_edited() || self.simulation.generation() != self.left_at;
        if is_touched && !self.stop_driver.goal.is_interactive {
            return Err(Error::input(
                "the simulation was stepped or edited in the middle of its run",
            ));
        }
        Ok(())
    }

    /// How far the run has got.
    pub fn progress(&self) -> Progress {
        Progress {
            generation: self.simulation.generation(),
            first: self.first,
            last: self.stop_driver.goal.limit,
            updates: self.simulation.work().updates,
            elapsed: self.started.elapsed(),
            is_searching: self.stop_driver.is_probing(),
        }
    }

    /// A handle that cancels the run, from any thread.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// The notes, warnings and secondary errors since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.notices.extend(self.simulation.take_notices().into_iter().map(Notice::Note));
        std::mem::take(&mut self.notices)
    }

    /// The simulation, for reading between slices. Stepping or editing it before [`Self::finish`]
    /// makes the run fail.
    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.simulation
    }
}

impl std::fmt::Debug for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run").field("simulation", &self.simulation).finish_non_exhaustive()
    }
}
