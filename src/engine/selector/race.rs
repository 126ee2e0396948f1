//! The CPU or a GPU: timing both on the job's own cells. All times are in seconds.
//!
//! A large card is a hundred times as fast as a few cores, and a laptop's graphics may be slower than
//! one. Opening either takes a good part of a second. So a job begins on the CPU, and at ever longer
//! intervals the device that is *not* running it, the *rival*, is put to a test:
//!
//! 1. Another thread opens the rival, compiles for it, and times it on a sample of the cells. The job
//!    goes on meanwhile, and is timed too.
//! 2. If the rival is faster by enough to repay the move, the job moves. A soup is made again there
//!    and stepped to the current generation, if that is quicker than copying it.
//! 3. A sample can mislead, so the job is timed again after the move, and goes back if it is slower.
//!
//! A job that would take long even to load on the CPU starts on a GPU, if that is expected to win.

use std::time::Duration;

use super::timing::{Pace, Progress, Speed, SpeedTest, Switch, Work};
use super::winners::RememberedWinner;
use crate::engine::build::{LocalRank, hardware_gpu};
use crate::engine::tuning::{AutotuneMode, Tuning};
use crate::engine::{EngineHandle, EngineKind, Options, Workload, slabs};
use crate::error::{Error, Result};
use crate::gpu::{self, AdapterInfo};
use crate::platform::clock::Instant;
use crate::platform::cores;
use crate::platform::os;
use crate::platform::task::BackgroundTask;

/// About the time that a GPU takes to open. It is also the time before the first test.
const OPENING_TIME: f64 = 0.25;
/// An integrated GPU is seldom much faster than the cores, and compiling for it takes one of them for
/// about a second. So unless it has won before, it waits until they have worked for this long in all.
const CORE_SECONDS_BEFORE_AN_INTEGRATED_GPU: f64 = 5.0;
/// The time that a job has taken grows by this factor from one test to the next.
const TEST_SPACING: f64 = 4.0;
/// A rival must be this many times as fast, so that noise does not move a job to and fro.
const MIN_SPEEDUP: f64 = 1.2;
/// How long a job is timed after a move.
const TIME_TO_CONFIRM: f64 = 0.1;
/// Enough cells to fill the largest GPU.
const SAMPLE_CELLS: u64 = 1 << 26;
const MIN_SAMPLE_TIME: Duration = Duration::from_millis(2);
/// Loading this many cells takes a few cores about as long as opening a GPU.
const SLOW_LOAD_CELLS: u64 = 1 << 29;
/// With shorter steps than this, the time goes in waiting for the device, and is not typical of it.
const MIN_TYPICAL_STEP: u64 = 16;

/// What the background thread hands back.
enum Finding {
    Adapter(Result<&'static AdapterInfo, String>),
    Sample { speed: Speed, share: f64 },
}

enum Stage {
    Resting,
    /// Another thread is looking for a GPU, or timing the rival.
    Testing(BackgroundTask<Finding>),
    /// The rival has been timed on this `share` of the occupied space.
    Sampled {
        speed: Speed,
        share: f64,
    },
    /// The job has just moved, from an engine that took this long for a generation.
    Confirming {
        seconds_before: f64,
    },
    /// There is no rival that could take the job.
    Over,
}

/// For lifewarp's own tests: rates in cell updates a second, which take the place of the clock. The
/// race then waits for its other thread, and takes any GPU to be integrated.
#[derive(Clone, Copy)]
struct StagedRates {
    cpu: f64,
    gpu: f64,
    gpu_on_a_sample: f64,
}

/// Says when a job on a dense engine should move between the CPU and a GPU.
pub(super) struct DeviceRace {
    /// Its `active_cells` are those that were being computed at the start of the last test.
    job: Workload,
    options: Options,
    /// Whether the cells have come from a soup, which a GPU can make again in no time.
    pub is_soup: bool,
    may_remember: bool,
    staged_rates: Option<StagedRates>,
    adapter: Option<&'static AdapterInfo>,
    stage: Stage,
    /// Nothing is decided until the job has taken this long.
    next_look: f64,
    /// The work at the last call, and at the start of the stretch that is being timed.
    latest: Work,
    stretch_start: Work,
    /// Whether the job is so large that the user should be told if there is no GPU.
    expects_a_gpu: bool,
    /// A message for the user that has not been collected yet.
    pub notice: Option<String>,
}

impl DeviceRace {
    pub fn new(job: Workload, is_soup: bool, options: &Options, tuning: &Tuning) -> Self {
        #[cfg(feature = "faults")]
        let rates = tuning.faults.rates;
        #[cfg(not(feature = "faults"))]
        let rates: Option<[f64; 3]> = None;
        Self {
            job,
            options: options.clone(),
            is_soup,
            may_remember: tuning.autotune != Some(AutotuneMode::Off),
            staged_rates: rates.map(|[cpu, gpu, gpu_on_a_sample]| StagedRates {
                cpu,
                gpu,
                gpu_on_a_sample,
            }),
            adapter: None,
            stage: Stage::Resting,
            next_look: OPENING_TIME,
            latest: Work::default(),
            stretch_start: Work::default(),
            expects_a_gpu: false,
            notice: None,
        }
    }

    /// The engine for a job that does not start on HashLife. If the job looks long and starts on the
    /// CPU, another thread begins to look for a GPU.
    pub fn first_engine(&mut self) -> EngineKind {
        /// Most of a soup has stopped changing by this generation, however long the run is.
        const BUSY_GENERATIONS: u64 = 4096;
        /// Making a soup takes the CPU about as long as this many generations.
        const GENERATIONS_TO_MAKE_A_SOUP: u64 = 100;
        // A window's GPU is open already, and drawing from it needs no upload.
        if self.options.is_drawn
            && self.job.could_fill_a_gpu()
            && let Ok(adapter) = hardware_gpu(&self.options)
        {
            self.adapter = Some(adapter);
            let guess = if self.is_integrated() { EngineKind::Cpu } else { EngineKind::Gpu };
            return self.remembered_winner().unwrap_or(guess);
        }
        let busy = self.options.expected_generations.unwrap_or(u64::MAX).min(BUSY_GENERATIONS);
        let generations = busy + if self.is_soup { GENERATIONS_TO_MAKE_A_SOUP } else { 0 };
        let is_staged = self.is_staged() && self.job.could_fill_a_gpu();
        self.expects_a_gpu = is_staged || self.job.is_worth_a_gpu(Some(generations));
        if !self.expects_a_gpu {
            return EngineKind::Cpu;
        }
        if self.job.active_cells < SLOW_LOAD_CELLS && !is_staged {
            self.look_for_a_gpu();
            return EngineKind::Cpu;
        }
        self.receive(Ok(Finding::Adapter(hardware_gpu(&self.options))));
        match self.remembered_winner() {
            Some(winner) => winner,
            None if self.adapter.is_none() || self.is_integrated() => EngineKind::Cpu,
            None => EngineKind::Gpu,
        }
    }

    /// Whether another thread is at work, so that [`Self::check`] should be called again soon.
    pub fn is_testing(&self) -> bool {
        matches!(self.stage, Stage::Testing(_))
    }

    /// Gives up on changing devices.
    pub fn stop(&mut self) {
        self.stage = Stage::Over;
    }

    /// Starts timing afresh, after HashLife has run or the cells have been replaced.
    pub fn restart(&mut self, work: Work) {
        (self.latest, self.stretch_start) = (work, work);
        if matches!(self.stage, Stage::Sampled { .. } | Stage::Confirming { .. }) {
            self.stage = Stage::Resting;
        }
    }

    /// Collects what the other thread has found, if it has finished.
    pub fn poll(&mut self) {
        let Stage::Testing(task) = &mut self.stage else { return };
        let finding = if self.staged_rates.is_some() { Some(task.wait()) } else { task.take() };
        if let Some(finding) = finding {
            self.receive(finding);
        }
    }

    fn receive(&mut self, finding: Result<Finding>) {
        self.next_look = 0.0;
        match finding {
            Ok(Finding::Adapter(Ok(adapter))) => {
                (self.adapter, self.stage) = (Some(adapter), Stage::Resting)
            }
            Ok(Finding::Adapter(Err(why))) => {
                self.notice = self.expects_a_gpu.then(|| format!("{why}, so this runs on the CPU"));
                self.stop();
            }
            Ok(Finding::Sample { speed, share }) => self.stage = Stage::Sampled { speed, share },
            Err(why) => self.note_failed_switch(&why),
        }
    }

    /// Gives up after the rival has failed, or has proved too small for the job.
    pub fn note_failed_switch(&mut self, why: &Error) {
        if matches!(why, Error::Device(_)) {
            self.notice = Some(format!("{why}, so this stays on the CPU"));
        }
        self.stop();
    }

    /// Takes the next step of the race, if one is due. `engine` is the `cpu` or the `gpu` engine.
    pub fn check(
        &mut self,
        engine: &mut EngineHandle,
        progress: Progress,
    ) -> Result<Option<Switch>> {
        let before = self.latest;
        self.latest = self.with_staged_time(progress.work, engine.kind);
        // A pass over a huge grid takes many calls. Only a stretch of whole passes gives a true pace.
        let has_advanced = self.latest.generations > before.generations;
        // In a window, short steps wait for the drawing, and say nothing of the engine.
        let is_paced = self.options.is_drawn && progress.step < 4 * MIN_TYPICAL_STEP;
        if matches!(self.stage, Stage::Testing(_) | Stage::Over)
            || self.latest.seconds() < self.next_look
            || !has_advanced
            || is_paced
        {
            return Ok(None);
        }
        // The work so far includes what a GPU has been given and has not finished.
        let waiting = Instant::now();
        engine.steps_done()?.wait()?;
        let finished = Work { busy: progress.work.busy + waiting.elapsed(), ..progress.work };
        self.latest = self.with_staged_time(finished, engine.kind);
        let pace = self.latest.since(self.stretch_start).pace();
        self.stretch_start = self.latest;
        self.next_look = (TEST_SPACING * self.latest.seconds()).max(OPENING_TIME);

        let progress = Progress { work: self.latest, ..progress };
        Ok(match std::mem::replace(&mut self.stage, Stage::Resting) {
            Stage::Sampled { speed, share } => {
                self.compare(engine.kind, pace, speed, share, progress)
            }
            Stage::Confirming { seconds_before } => {
                let winner = self.judge(engine.kind, pace.seconds, seconds_before, progress);
                (winner != engine.kind).then_some(Switch { to: winner, by_replay: false })
            }
            _ => {
                self.job.active_cells = pace.updates as u64;
                if engine.kind == EngineKind::Gpu || self.is_gpu_worth_a_test(pace, progress) {
                    self.test_rival(engine, progress)?;
                }
                None
            }
        })
    }

    /// For a job on the CPU. If no GPU is known yet, this begins to look for one.
    fn is_gpu_worth_a_test(&mut self, pace: Pace, progress: Progress) -> bool {
        let time_left = pace.seconds * self.generations_left(progress);
        if !self.job.could_fill_a_gpu() || time_left < OPENING_TIME && self.knows_its_length() {
            return false;
        }
        if self.adapter.is_none() {
            self.look_for_a_gpu();
            return false;
        }
        let winner = self.remembered_winner();
        if winner != Some(EngineKind::Gpu) && self.is_integrated() {
            let wait = CORE_SECONDS_BEFORE_AN_INTEGRATED_GPU / cores::allowed() as f64;
            if progress.work.seconds() < wait {
                self.next_look = wait;
                return false;
            }
            if time_left < wait / 2.0 {
                return false;
            }
        }
        if let (Some(EngineKind::Cpu), Some(remembered)) = (winner, self.remembered()) {
            remembered.count_a_use();
            return false;
        }
        true
    }

    fn look_for_a_gpu(&mut self) {
        let options = self.options.clone();
        let task = gpu::in_background(move |_| Ok(Finding::Adapter(hardware_gpu(&options))));
        self.stage = task.map_or(Stage::Over, Stage::Testing);
    }

    /// Begins to time the other device on some rows from the middle of the pattern. They stay where
    /// they are in the grid, so that a GPU compiles the very kernels that the job would need.
    fn test_rival(&mut self, engine: &mut EngineHandle, progress: Progress) -> Result<()> {
        os::leave_out_of_small_wasm!();
        let universe = self.job.universe.rect();
        let regions = engine.occupied(universe);
        let slabs = slabs::slabs_over(&regions, universe, SAMPLE_CELLS);
        let Some(&rows) = slabs.get(slabs.len().saturating_sub(1) / 2) else { return Ok(()) };
        let area_within = |rect| -> f64 {
            let parts = regions.iter().filter_map(|region| region.rect.intersection(rect));
            parts.map(|part| part.area() as f64).sum()
        };
        let share = if slabs.len() == 1 { 1.0 } else { area_within(rows) / area_within(universe) };

        let test = SpeedTest {
            job: self.job,
            options: Options { engine: rival_of(engine.kind), ..self.options.clone() },
            progress,
            min_time: MIN_SAMPLE_TIME,
            ignores_load: false,
        };
        let sample = engine.read(rows)?;
        let load = move |spare: &mut EngineHandle| {
            let sample = sample.wait()?;
            sample.bbox().map_or(Ok(()), |bbox| spare.replace(bbox, &sample))
        };
        let task = gpu::in_background(move |canceller| {
            Ok(Finding::Sample { speed: test.run(load, &canceller)?, share })
        });
        self.stage = task.map_or(Stage::Over, Stage::Testing);
        Ok(())
    }

    /// Compares the job's `pace` on the engine `current` with the rival's on a `share` of the cells.
    fn compare(
        &mut self,
        current: EngineKind,
        pace: Pace,
        mut sample: Speed,
        share: f64,
        progress: Progress,
    ) -> Option<Switch> {
        if let Some(StagedRates { cpu, gpu_on_a_sample, .. }) = self.staged_rates {
            let rate = if current == EngineKind::Gpu { cpu } else { gpu_on_a_sample };
            sample.pace.seconds = sample.pace.updates / rate;
            sample.seconds_to_load = 4.0 * sample.pace.updates / cpu;
        }
        let mut seconds = sample.pace.seconds;
        if share < 1.0 {
            // A sample spreads beyond its rows, so scale it by the cells that were really computed.
            seconds *= pace.updates / sample.pace.updates.max(1.0);
        }
        let winner = self.judge(current, pace.seconds, seconds, progress);

        let copying = sample.seconds_to_load / share;
        let replaying = match progress.unedited_generations {
            // Earlier generations may have been busier than these, or may have been skipped.
            Some(generations) if self.is_soup && winner == EngineKind::Gpu => {
                seconds * (generations as f64).max(progress.work.seconds() / pace.seconds)
            }
            _ => f64::INFINITY,
        };
        let gain = (pace.seconds - seconds) * self.generations_left(progress);
        if winner == current || gain <= copying.min(replaying) {
            return None;
        }
        self.stage = Stage::Confirming { seconds_before: pace.seconds };
        self.next_look = progress.work.seconds() + TIME_TO_CONFIRM;
        Some(Switch { to: winner, by_replay: replaying < copying })
    }

    /// Names and remembers the faster engine, given what a generation takes on each.
    fn judge(
        &self,
        current: EngineKind,
        seconds: f64,
        rival_seconds: f64,
        progress: Progress,
    ) -> EngineKind {
        let winner =
            if MIN_SPEEDUP * rival_seconds < seconds { rival_of(current) } else { current };
        if let Some(remembered) = self.remembered().filter(|_| progress.step >= MIN_TYPICAL_STEP) {
            remembered.set(winner);
        }
        winner
    }

    fn knows_its_length(&self) -> bool {
        self.options.expected_generations.is_some()
    }

    /// A job of unknown length is expected to last as long again.
    fn generations_left(&self, progress: Progress) -> f64 {
        let known = progress.generations_left(&self.options);
        if self.knows_its_length() { known } else { known.max(progress.work.generations as f64) }
    }

    fn is_integrated(&self) -> bool {
        self.is_staged() || self.adapter.is_some_and(AdapterInfo::uses_host_memory)
    }

    fn remembered(&self) -> Option<RememberedWinner> {
        os::leave_out_of_small_wasm!(None);
        let adapter = self.adapter.filter(|_| self.may_remember)?;
        Some(RememberedWinner::of(self.job, adapter, LocalRank::ALONE.threads_for(&self.options)))
    }

    fn remembered_winner(&self) -> Option<EngineKind> {
        self.remembered()?.get()
    }

    pub fn is_staged(&self) -> bool {
        self.staged_rates.is_some()
    }

    /// In a test with staged rates, replaces the time of `work` by what those rates would give.
    fn with_staged_time(&self, work: Work, current: EngineKind) -> Work {
        let Some(StagedRates { cpu, gpu, .. }) = self.staged_rates else { return work };
        let rate = if current == EngineKind::Gpu { gpu } else { cpu };
        let seconds = work.since(self.latest).updates as f64 / rate;
        Work { busy: self.latest.busy + Duration::from_secs_f64(seconds), ..work }
    }
}

fn rival_of(engine: EngineKind) -> EngineKind {
    if engine == EngineKind::Gpu { EngineKind::Cpu } else { EngineKind::Gpu }
}
