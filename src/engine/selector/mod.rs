//! The choice of engine under [`EngineKind::Auto`].
//!
//! There are two kinds of engine. A *dense* engine (`cpu`, `gpu` or `reference`) stores every cell
//! of the area that a pattern occupies. HashLife stores each distinct square once, and is far faster
//! on patterns that are sparse or repetitive, and far slower on chaos. A GPU may likewise be far
//! faster or far slower than the CPU. So the choice rests on measurement: `trial` times HashLife
//! against the dense engine, and `race` times the CPU against a GPU, both by the means in `timing`.
//! Only the first engine is guessed, from `start`, `estimates` and the `winners` of earlier runs.
//!
//! [`EngineSelector`] makes every choice, and never changes a cell. A simulation asks it at the
//! moments below, moves the cells to the engine that it names, and tells it the result.
//!
//! | Moment | Question |
//! |---|---|
//! | At the start | [`EngineSelector::first_engine`] |
//! | Before each slice of stepping | [`EngineSelector::before_stepping`] |
//! | When every generation is to be counted | [`EngineSelector::before_counting`] |
//! | When all the cells are replaced | [`EngineSelector::before_reloading`] |
//! | When an engine is out of memory | [`EngineSelector::fallbacks`] |

mod estimates;
mod race;
mod start;
mod timing;
mod trial;
mod winners;

use std::time::Duration;

use estimates::DenseEstimate;
use race::DeviceRace;
pub(crate) use start::InitialCells;
use start::{MIN_HASHLIFE_STEP, is_large_table};
pub(crate) use timing::{Progress, Switch, Work};
use trial::{HashLifeTrials, MIN_TIMING};

use super::EngineKind::{Cpu, Gpu, HashLife, Reference};
use super::build::hardware_gpu;
use super::tuning::Tuning;
use super::{EngineHandle, EngineKind, Options, Workload};
use crate::error::{Error, Result};
use crate::life::Rule;
use crate::life::tree::TreeView;

/// The largest pattern, as tiles, that leaves HashLife so that its generations can be counted.
const MAX_BYTES_TO_COUNT: f64 = 64e6;
/// While a GPU is being opened, the selector is asked this often, so that it is used at once.
const POLLING_INTERVAL: Duration = Duration::from_millis(5);

/// Decides which engine runs a job, from its start to its end. The default never changes engine.
#[derive(Default)]
pub(crate) struct EngineSelector {
    /// `None` if the user named an engine or an adapter, or the job runs on a cluster.
    job: Option<Workload>,
    options: Options,
    first: Option<EngineKind>,
    /// A lower estimate of the memory that the first generation takes.
    min_bytes: f64,
    /// The dense engine that ran last, to which a job returns from HashLife.
    last_dense: Option<EngineKind>,
    at_last_switch: Work,
    /// `None` if HashLife cannot run the job, or there is no choice.
    trials: Option<HashLifeTrials>,
    /// `None` if there is no choice.
    race: Option<DeviceRace>,
    /// Tests change between HashLife and a dense engine at every multiple of this generation.
    forced_every: Option<u64>,
    /// Whether the population of every generation is wanted.
    pub is_counting_wanted: bool,
    /// The engines that have been tried for lack of memory at generation `tried_at`.
    tried: Vec<EngineKind>,
    tried_at: u64,
}

impl EngineSelector {
    /// The only engine that goes beyond 64-bit generations and coordinates.
    pub const UNBOUNDED: EngineKind = HashLife;
    /// Takes over from a GPU that has failed, even if the user asked for that GPU.
    pub const AFTER_A_FAULTY_GPU: EngineKind = Cpu;

    /// For a job in one process.
    pub fn new(job: Workload, cells: InitialCells<'_>, options: &Options) -> Self {
        // Building the first engine will report a tuning that is not valid.
        let (true, Ok(tuning)) = (options.leaves_the_choice(), options.tuning.parse::<Tuning>())
        else {
            return Self::default();
        };
        let is_soup = matches!(cells, InitialCells::Soup { .. });
        let mut race = DeviceRace::new(job, is_soup, options, &tuning);
        let first = if job.can_be_a_tree() && cells.suit_hashlife(job, options.expected_generations)
        {
            HashLife
        } else {
            race.first_engine()
        };
        let trials = job.can_be_a_tree().then(|| {
            let may_be_chaos = is_soup || matches!(cells, InitialCells::Checkpoint { .. });
            let min_step = match is_large_table(job.rule) {
                _ if race.is_staged() => u64::MAX,
                true => 1,
                false => MIN_HASHLIFE_STEP,
            };
            HashLifeTrials::new(job, may_be_chaos && first != HashLife, min_step)
        });
        Self {
            job: Some(job),
            options: options.clone(),
            first: Some(first),
            min_bytes: cells.min_bytes(),
            trials,
            race: Some(race),
            forced_every: tuning.switch_every.map(u64::from),
            ..Self::default()
        }
    }

    /// Whether it may change the engine at all.
    pub fn is_automatic(&self) -> bool {
        self.job.is_some()
    }

    /// Whether it may change to HashLife, which alone goes beyond 64-bit generations and coordinates.
    pub fn may_use_hashlife(&self) -> bool {
        self.trials.is_some()
    }

    /// The engine to start on.
    pub fn first_engine(&self, requested: EngineKind) -> EngineKind {
        self.first.unwrap_or(requested)
    }

    fn dense_engine(&self) -> EngineKind {
        self.last_dense.unwrap_or(Cpu)
    }

    /// The change to make before the next slice of stepping, if any.
    pub fn before_stepping(
        &mut self,
        engine: &mut EngineHandle,
        progress: Progress,
    ) -> Result<Option<Switch>> {
        if let Some(race) = &mut self.race {
            race.poll();
            if matches!(engine.kind, Cpu | Gpu)
                && let Some(switch) = race.check(engine, progress)?
            {
                return Ok(Some(switch));
            }
        }
        let (dense, is_on_hashlife) = (self.dense_engine(), engine.kind == HashLife);
        let Some(trials) = self.trials.as_mut().filter(|_| !progress.is_counted) else {
            return Ok(None);
        };
        let should_switch = match self.forced_every {
            Some(every) => (progress.generation / every % 2 == 1) != is_on_hashlife,
            None if is_on_hashlife => trials.has_failed(engine, dense, progress, &self.options),
            None => trials.should_begin(engine, progress, &self.options),
        };
        if should_switch && is_on_hashlife {
            trials.end(progress.work);
        }
        let to = if is_on_hashlife { dense } else { HashLife };
        Ok(should_switch.then_some(Switch { to, by_replay: false }))
    }

    /// The last generation that may be reached before [`Self::before_stepping`] is asked again.
    pub fn next_decision(&self, generation: u64) -> u64 {
        // With staged rates, no decision may depend on how much a slice of real time gets done.
        let staged = self.race.as_ref().is_some_and(DeviceRace::is_staged).then_some(16);
        match self.forced_every.filter(|_| self.may_use_hashlife()).or(staged) {
            Some(every) => (generation / every + 1).saturating_mul(every),
            None => u64::MAX,
        }
    }

    /// The longest that the engine `current` may work before [`Self::before_stepping`] is asked again.
    /// It is short at first, so that a bad choice is soon corrected. A GPU would idle between such
    /// short submissions.
    pub fn max_effort(&self, current: EngineKind, work: Work) -> Duration {
        let Some(race) = self.race.as_ref().filter(|_| current != Gpu) else {
            return Duration::MAX;
        };
        let effort = (work.since(self.at_last_switch).busy / 4).max(2 * MIN_TIMING);
        if race.is_testing() { effort.min(POLLING_INTERVAL) } else { effort }
    }

    /// The engine to change to when the population of every generation is wanted, if any. Dense
    /// engines count as they step, whereas HashLife must stop at each generation.
    pub fn before_counting(&mut self, engine: &EngineHandle, work: Work) -> Option<EngineKind> {
        let (job, tree) = (self.job?, engine.tree()?);
        // The pattern must have room to grow.
        let max_bytes = MAX_BYTES_TO_COUNT.min(engine.budget as f64 / 2.0);
        if is_large_table(job.rule) || DenseEstimate::of_tree(tree, job.rule).bytes > max_bytes {
            return None;
        }
        self.trials.as_mut()?.end(work);
        Some(self.dense_engine())
    }

    /// The engine for `cells` that replace all those of the engine `current`.
    pub fn before_reloading(
        &mut self,
        current: EngineKind,
        cells: InitialCells<'_>,
        is_counted: bool,
        work: Work,
    ) -> EngineKind {
        if let Some(race) = &mut self.race {
            race.is_soup = false;
            race.restart(work);
        }
        let Some(trials) = &mut self.trials else { return current };
        trials.forget_cells();
        if matches!(cells, InitialCells::Tree) && !is_counted { HashLife } else { current }
    }

    /// Whether a dense engine with this `budget` could hold `tree`.
    pub fn fits_a_dense_engine(tree: TreeView<'_>, rule: Rule, budget: u64) -> bool {
        DenseEstimate::of_tree(tree, rule).bytes <= budget as f64
    }

    /// The engines to try, in order, when `full` has too little memory.
    pub fn fallbacks(&self, full: EngineKind) -> impl Iterator<Item = EngineKind> + use<> {
        let mut engines = Vec::new();
        if let Some(job) = self.job {
            // A GPU has memory of its own, but a cap holds there too.
            let has_gpu_kernel = self.options.max_memory.is_none() && job.can_use_a_gpu();
            let is_dense = has_gpu_kernel && job.could_fill_a_gpu();
            let offered = [
                (Gpu, full == HashLife && self.last_dense == Some(Gpu)),
                (Cpu, job.can_be_packed()),
                (Gpu, is_dense),
                (HashLife, job.can_be_a_tree()),
                // Its tiles are the smallest, so it may hold a sparse pattern that HashLife cannot run.
                (Reference, !job.can_be_a_tree() || !job.can_be_packed()),
                (Gpu, has_gpu_kernel),
            ];
            for (engine, is_suitable) in offered {
                if is_suitable && engine != full && !engines.contains(&engine) {
                    engines.push(engine);
                }
            }
        }
        // Looking for a GPU is slow, so that waits until the engines before it have been tried.
        let options = self.options.clone();
        engines.into_iter().filter(move |&engine| engine != Gpu || hardware_gpu(&options).is_ok())
    }

    /// Whether a fallback with this `budget` could hold the first generation. Finding out by
    /// loading a huge soup would take minutes.
    pub fn could_start_within(&self, budget: u64) -> bool {
        self.min_bytes <= budget as f64
    }

    /// The most that the cells may take in `fallback` when they leave a full engine with this
    /// `budget`, if there is such a limit. HashLife needs about three times the size of its cells to
    /// take a step, so a larger pattern stays where it is, and can be saved from there.
    pub fn max_bytes_in(fallback: EngineKind, budget: u64) -> Option<u64> {
        (fallback == HashLife).then_some(budget / 3)
    }

    /// Records that `engine` is tried for lack of memory, and says whether that is its first try at
    /// this `generation`. Otherwise two full engines would pass the cells back and forth for ever.
    pub fn is_first_try(&mut self, engine: EngineKind, generation: u64) -> bool {
        if self.tried_at != generation {
            self.tried.clear();
            self.tried_at = generation;
        }
        let is_first = !self.tried.contains(&engine);
        self.tried.push(engine);
        is_first
    }

    /// Records that a GPU has failed, or has proved too small.
    pub fn note_unusable_gpu(&mut self) {
        if let Some(race) = &mut self.race {
            race.stop();
        }
    }

    /// Records that the cells have moved from the engine `previous` to `current`.
    pub fn note_switch(&mut self, previous: EngineKind, current: EngineKind, work: Work) {
        self.at_last_switch = work;
        if previous != HashLife {
            self.last_dense = Some(previous);
        } else if let Some(race) = &mut self.race {
            race.restart(work);
        }
        if current != HashLife {
            self.last_dense = Some(current);
        }
        if let Some(trials) = &mut self.trials {
            trials.restart_timing(work);
        }
    }

    /// Records that the cells could not be moved to `engine`, and why.
    pub fn note_failed_switch(&mut self, engine: EngineKind, why: &Error, work: Work) {
        match (engine, &mut self.trials, &mut self.race) {
            (HashLife, Some(trials), _) => trials.end(work),
            (Cpu | Gpu, _, Some(race)) => race.note_failed_switch(why),
            _ => {}
        }
    }

    /// A message for the user about the choice, if one has arisen since the last call.
    pub fn take_notice(&mut self) -> Option<String> {
        self.race.as_mut()?.notice.take()
    }
}
