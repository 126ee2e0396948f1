//! The one driver: it takes a simulation to its end in slices, and shows it on the way to whatever
//! verifies, records or checkpoints it. The command line, the terminal and the window all use it.

mod cautions;
mod ceiling;
mod checkpoints;
mod chronicle;
mod columns;
mod curves;
mod ending;
mod files;
mod frames;
mod hop;
mod news;
mod options;
mod player;
mod records;
mod salvage;
mod speed;
mod starting;
mod stats;
mod verify;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use ceiling::Ceiling;
use checkpoints::{Checkpoints, Remembered};
pub use columns::Measure;
pub(crate) use files::{check_plot, lock_all};
pub use news::{Notice, Progress, Summary};
use num_bigint::BigUint;
pub(crate) use options::BigLimit;
pub use options::{Limit, RunOptions};
pub(crate) use player::Player;
use records::Records;
pub(crate) use speed::Speed;
pub use verify::Coverage;
use verify::Verifier;

use crate::error::{Error, Result};
use crate::numbers::saturated;
use crate::platform::cancel::Canceller;
use crate::platform::lock::FileLock;
use crate::render::PictureOptions;
use crate::simulation::Simulation;
use crate::simulation::stop::{Attendance, Stop, StopDriver};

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
    attendance: Attendance,
    course: StopDriver,
    /// The last generation, if that is past any that the course can know.
    far_limit: Option<BigUint>,
    ceiling: Option<Ceiling>,
    verifier: Option<Verifier>,
    records: Records,
    checkpoints: Option<Checkpoints>,
    /// The files that are to hold the last generation.
    stills: Vec<PathBuf>,
    locks: Vec<FileLock>,
    pub(crate) picture: PictureOptions,
    canceller: Canceller,
    notices: Vec<Notice>,
    /// The generation at which this `Run` took the job up, and when.
    first: u64,
    started: Instant,
    /// The generation at which the last slice left the simulation.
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
    /// Works for about `slice`, and says whether there is more to do. Once there is not,
    /// [`Self::finish`] says why: an error waits for it too, so that what is sound is still saved.
    pub fn advance(&mut self, slice: Duration) -> bool {
        let started = Instant::now();
        while self.advance_to(u64::MAX, slice.saturating_sub(started.elapsed())) {
            if started.elapsed() >= slice / 2 {
                return true;
            }
        }
        false
    }

    /// Works for at most about `slice`, and not past generation `target`.
    pub(crate) fn advance_to(&mut self, target: u64, slice: Duration) -> bool {
        if matches!(self.state, State::Going) {
            // Read first, so that the generation at which it ends has been visited.
            let is_cancelled = self.canceller.is_cancelled();
            self.state = match self.check_untouched().and_then(|()| self.work_to(target, slice)) {
                Ok(Some(stop)) => State::Stopped(stop),
                Ok(None) if is_cancelled => State::Cancelled,
                Ok(None) => State::Going,
                Err(error) => State::Failed(error),
            };
            self.left_at = self.simulation.generation();
        }
        matches!(self.state, State::Going)
    }

    /// The highest `target` stands for none.
    fn work_to(&mut self, target: u64, slice: Duration) -> Result<Option<Stop>> {
        let far = self.far_limit.clone().filter(|_| target == u64::MAX);
        self.work(&far.unwrap_or(target.into()), slice)
    }

    /// One piece of work. It leaves the state alone, since a [`Player`] goes on past stops and errors.
    fn work(&mut self, target: &BigUint, slice: Duration) -> Result<Option<Stop>> {
        let mut awaited = self.visit()?;
        if let Some(ceiling) = &mut self.ceiling {
            if let Some(outcome) = ceiling.look(&mut self.simulation)? {
                return Ok(Some(Stop::Found(outcome)));
            }
            awaited = awaited.min(ceiling.due);
        }
        if self.canceller.is_cancelled() {
            return Ok(None);
        }
        let is_past_watching = self.simulation.generation() == u64::MAX
            && self.course.limit.is_none_or(|_| target.bits() > 64);
        if self.course.until.take_if(|_| is_past_watching).is_some() {
            return Err(Error::input("stop conditions are not watched past generation 2^64 - 1"));
        }
        let wanted = self.records.population_due().min(self.course.population_due());
        self.simulation.forget_populations_before(wanted);
        let target = self.far_limit.as_ref().map_or(target, |limit| limit.min(target));
        let is_unhindered = awaited == u64::MAX
            && self.verifier.is_none()
            && self.course.until.is_none()
            && self.course.limit.is_none_or(|limit| limit == u64::MAX);
        if target.bits() <= 64 || !is_unhindered && self.simulation.generation() < u64::MAX {
            return self.course.advance(
                &mut self.simulation,
                saturated(target).min(awaited),
                slice,
            );
        }
        let now = self.simulation.exact_generation().0;
        if now < *target {
            self.simulation.advance(target.clone(), slice)?;
        }
        Ok((self.far_limit == Some(now)).then_some(Stop::Limit))
    }

    /// Shows the current generation to whatever waits for it, and gives the next that is awaited.
    fn visit(&mut self) -> Result<u64> {
        let now = self.simulation.generation();
        let mut awaited = u64::MAX;
        if let Some(verifier) = &mut self.verifier {
            if verifier.due(now) <= now {
                verifier.visit(&mut self.simulation)?;
            }
            awaited = verifier.due(now);
        }
        awaited = awaited.min(self.records.visit(&mut self.simulation)?);
        if (now > self.first || now == u64::MAX)
            && self.checkpoints.as_ref().is_some_and(Checkpoints::is_due)
        {
            // Rows go to disk first: a resumed run can drop rows, but cannot make up missing ones.
            let synced = self.records.sync(&mut self.simulation);
            let remembered = self.remembered()?;
            self.save_checkpoint(&remembered).and(synced)?;
        }
        Ok(awaited.max(now.saturating_add(1)))
    }

    fn remembered(&mut self) -> Result<Remembered> {
        Ok(Remembered {
            recorded: self.records.recorded_by(self.simulation.generation()),
            watched: self.course.state_to_save(&mut self.simulation)?,
        })
    }

    fn save_checkpoint(&mut self, remembered: &Remembered) -> Result<()> {
        let Some(checkpoints) = &mut self.checkpoints else { return Ok(()) };
        checkpoints.save(&mut self.simulation, remembered)
    }

    /// Records, checkpoints and stop conditions would all be wrong about cells changed from outside.
    fn check_untouched(&self) -> Result<()> {
        let is_touched =
            self.simulation.is_edited() || self.simulation.generation() != self.left_at;
        if is_touched && self.attendance == Attendance::Unattended {
            return Err(Error::input(
                "the simulation was stepped or edited in the middle of its run",
            ));
        }
        Ok(())
    }

    /// How far it has got.
    pub fn progress(&self) -> Progress {
        Progress {
            generation: self.simulation.generation(),
            first: self.first,
            last: self.course.limit,
            updates: self.simulation.work().updates,
            elapsed: self.started.elapsed(),
            is_searching: self.course.is_probing(),
        }
    }

    /// A handle that cancels it, from this thread or another.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// What it has had to say since the last call.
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
