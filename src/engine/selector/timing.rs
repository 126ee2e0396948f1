//! Measuring engines: the one that runs a job, and a spare one that is given some of the same cells.
//! All times are in seconds.

use std::time::Duration;

use crate::engine::build::{LocalRank, build};
use crate::engine::step::Step;
use crate::engine::{EngineHandle, EngineKind, Options, Workload};
use crate::error::{Error, Result};
use crate::platform::cancel::Canceller;
use crate::platform::clock::Instant;
use crate::platform::clock::processor_time;

/// How much stepping a simulation has done, and how long that took.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub generations: u64,
    /// Cells really computed, times generations. Halos and sleeping regions do not count.
    pub updates: u128,
    /// From each step's start until the device was seen to have finished. Compiling does not count.
    pub busy: Duration,
}

impl Work {
    pub(super) fn since(self, earlier: Self) -> Self {
        Self {
            generations: self.generations.saturating_sub(earlier.generations),
            updates: self.updates.saturating_sub(earlier.updates),
            busy: self.busy.saturating_sub(earlier.busy),
        }
    }

    pub(super) fn seconds(self) -> f64 {
        self.busy.as_secs_f64()
    }

    /// The average for a generation. There must have been at least one.
    pub(super) fn pace(self) -> Pace {
        let generations = self.generations as f64;
        Pace { seconds: self.seconds() / generations, updates: self.updates as f64 / generations }
    }
}

/// What one generation takes.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub seconds: f64,
    pub updates: f64,
}

/// Where a job stands, and what its caller has asked for next.
#[derive(Clone, Copy)]
pub(crate) struct Progress {
    pub work: Work,
    pub generation: u64,
    /// The generations that the caller wants before it looks at the cells again. At least 1.
    pub step: u64,
    /// Whether the population of every generation is being counted.
    pub is_counted: bool,
    /// The generations since the start, if no cell has been edited.
    pub unedited_generations: Option<u64>,
}

impl Progress {
    /// The generations that are known to be still to come.
    pub(super) fn generations_left(self, options: &Options) -> f64 {
        let expected = options.expected_generations.unwrap_or(0);
        expected.saturating_sub(self.work.generations).max(self.step) as f64
    }
}

/// A change of engine that the timings call for.
#[derive(Clone, Copy)]
pub(crate) struct Switch {
    pub to: EngineKind,
    /// Whether to make the soup again on the new engine and step it, in place of copying the cells.
    pub by_replay: bool,
}

/// Leaves out of a time on the CPU the part in which other programs had the cores. One such pause can
/// be many times as long as what is being timed.
#[derive(Clone, Copy, Default)]
pub(super) struct LoadFilter {
    started: Option<Duration>,
}

impl LoadFilter {
    pub fn start() -> Self {
        Self { started: processor_time() }
    }

    /// Caps `time`, which `engine` has taken since the start, at the processor time used since then.
    pub fn apply(self, time: Duration, engine: &EngineHandle) -> Duration {
        match (self.started, processor_time()) {
            // A coarse clock may not have moved at all.
            (Some(started), Some(now)) if now > started && engine.adapter.is_none() => {
                time.min(now - started)
            }
            _ => time,
        }
    }
}

/// How to time a spare engine. It is stepped as the job's own engine is, and then thrown away.
pub(super) struct SpeedTest {
    pub job: Workload,
    /// These name the engine to time.
    pub options: Options,
    pub progress: Progress,
    /// A shorter timing than this is not trusted.
    pub min_time: Duration,
    /// Whether to time the engine as if no other program were running.
    pub ignores_load: bool,
}

/// The result of a [`SpeedTest`].
#[derive(Clone, Copy)]
pub(super) struct Speed {
    pub pace: Pace,
    pub seconds_to_load: f64,
}

impl SpeedTest {
    /// Cells that have died or stopped would never fill `min_time`.
    const MAX_GENERATIONS: u64 = 4096;

    /// Builds the engine, lets `load` fill it, and times it. It is an error if a GPU turns out to be
    /// unusable, or if the test is cancelled.
    pub fn run(
        &self,
        load: impl FnOnce(&mut EngineHandle) -> Result<()>,
        canceller: &Canceller,
    ) -> Result<Speed> {
        let mut engine = build(self.job, &self.options, LocalRank::ALONE)?;
        if engine.kind != self.options.engine {
            return Err(Error::device("it gave wrong cells in a known-answer test"));
        }
        let (loading, ()) = self.time(&mut engine, load)?;
        engine.set_generation(self.progress.generation);
        engine.count_populations(self.progress.is_counted)?;

        // The first steps touch fresh memory, and find out which cells may sleep.
        let mut generations = engine.stride().min(self.longest_step());
        self.step(&mut engine, generations, canceller)?;
        loop {
            let (busy, step) =
                self.time(&mut engine, |engine| self.step(engine, generations, canceller))?;
            if step.has_compiled {
                continue;
            }
            if busy >= self.min_time || generations >= Self::MAX_GENERATIONS {
                let pace = Work { generations, updates: step.updates, busy }.pace();
                return Ok(Speed { pace, seconds_to_load: loading.as_secs_f64() });
            }
            generations *= 2;
        }
    }

    /// A power of two, because other lengths cost an engine more.
    fn longest_step(&self) -> u64 {
        1 << self.progress.step.ilog2()
    }

    /// Advances by `generations`, and waits for the device after each step of the caller's length.
    fn step(
        &self,
        engine: &mut EngineHandle,
        generations: u64,
        canceller: &Canceller,
    ) -> Result<Step> {
        let (length, mut step) = (generations.min(self.longest_step()), Step::of(0));
        for _ in 0..generations / length {
            step.left = length;
            while step.left > 0 {
                if canceller.is_cancelled() {
                    return Err(Error::failed("the speed test was cancelled"));
                }
                step.submit_some(&mut **engine)?;
            }
            engine.steps_done()?.wait()?;
        }
        Ok(step)
    }

    fn time<T>(
        &self,
        engine: &mut EngineHandle,
        work: impl FnOnce(&mut EngineHandle) -> Result<T>,
    ) -> Result<(Duration, T)> {
        let filter = if self.ignores_load { LoadFilter::start() } else { LoadFilter::default() };
        let started = Instant::now();
        let result = work(engine)?;
        Ok((filter.apply(started.elapsed(), engine), result))
    }
}
