//! The choice of engine under [`EngineKind::Auto`].
//!
//! There are two kinds of engine. A *dense* engine (`cpu`, `gpu` or `reference`) stores every cell
//! of the area that a pattern occupies, so its time and memory are easy to estimate. HashLife stores
//! each distinct square once. It is far faster on patterns that are sparse or repetitive, and far
//! slower on chaos, and the only way to know which is to try it.
//!
//! [`EngineSelector`] makes every choice between them. It never touches a cell: a simulation asks
//! it at the moments below, copies the cells to the engine that it names, and tells it the result.
//!
//! | Moment | Question |
//! |---|---|
//! | At the start | [`EngineSelector::first_engine`] |
//! | Before each slice of stepping | [`EngineSelector::before_stepping`] |
//! | After each slice | [`EngineSelector::gpu_check`], then [`EngineSelector::should_move_to_gpu`] |
//! | When every generation is to be counted | [`EngineSelector::before_counting`] |
//! | When an engine is out of memory | [`EngineSelector::fallbacks`] |
//!
//! `costs` estimates what a dense engine would take, `trial` times HashLife against that estimate,
//! and `device` chooses between the CPU and a GPU.

mod costs;
mod device;
mod trial;

use std::time::Duration;

use costs::{DenseCost, Occupancy};
pub(super) use device::{Decision, decide, engine_for};
pub(crate) use device::{Offer, Workload};
use trial::HashLifeTrial;
pub(crate) use trial::Work;

use super::{EngineKind, Options, circuit};
use crate::life::rule::AlternatingRule;
use crate::life::tree::TreeView;
use crate::life::{Cells, Rule};

/// HashLife gains little on steps shorter than this, except under a large rule table.
const MIN_HASHLIFE_STEP: u64 = 256;
/// A table that is this many times slower than Life on a dense engine counts as large.
const LARGE_TABLE_EFFORT: u64 = 64;
/// From this effort on, HashLife is ahead even in the first generations of a large, busy pattern.
const HUGE_TABLE_EFFORT: u64 = 256;
/// A sparse pattern starts on HashLife if its first steps would take a dense engine this many seconds.
const SLOW_DENSE_START: f64 = 0.02;
/// By this generation a pattern on the plane is likely to have spread too thinly for tiles.
const LATE_GENERATION: u64 = 1 << 16;
/// A pattern with more active cells than this takes too long to load into HashLife on a guess.
const MAX_SPECULATIVE_CELLS: u64 = 1 << 28;
/// The largest pattern, as tiles, that leaves HashLife so that its generations can be counted.
const MAX_BYTES_TO_COUNT: f64 = 64e6;
/// A GPU is considered again after this many cell updates: some tens of milliseconds on a CPU.
const UPDATES_BETWEEN_GPU_CHECKS: u128 = 1 << 32;

/// The form in which a job's first generation is given.
#[derive(Clone, Copy)]
pub(crate) enum InitialCells<'a> {
    List(&'a Cells),
    Tree,
    Soup { area: f64, probability: f64 },
    Checkpoint { generation: u64, packed_bytes: u64 },
}

/// The engine that is running now.
#[derive(Clone, Copy)]
pub(crate) struct CurrentEngine<'a> {
    pub kind: EngineKind,
    pub bytes: u64,
    /// The bytes that it may use.
    pub budget: u64,
    /// Its cells, if it is HashLife.
    pub tree: Option<TreeView<'a>>,
    /// The generations of the step that HashLife has begun and not finished.
    pub unfinished_generations: f64,
}

/// Decides which engine runs a job, from its start to its end. The default never changes engine.
#[derive(Default)]
pub(crate) struct EngineSelector {
    /// `None` if the user named an engine or an adapter, or the job runs on a cluster.
    job: Option<Workload>,
    options: Options,
    starts_on_hashlife: bool,
    /// A lower estimate of the memory that the first generation takes in HashLife.
    min_tree_bytes: f64,
    /// The engine to return to from HashLife. `Auto` leaves the CPU or a GPU still to be chosen.
    dense: EngineKind,
    /// `None` if HashLife cannot run the job, or there is no choice.
    trial: Option<HashLifeTrial>,
    /// Tests change engine at every multiple of this generation, whatever the timings are.
    forced_every: Option<u64>,
    /// The work that had been done when a GPU was last considered, while one still may be.
    last_gpu_check: Option<Work>,
    /// Whether the population of every generation is wanted.
    pub is_counting_wanted: bool,
    /// The engines that have been tried for lack of memory at generation `tried_at`.
    tried: Vec<EngineKind>,
    tried_at: u64,
}

impl EngineSelector {
    /// For a job in one process. `forced_every` is the `switch` setting of the tuning.
    pub fn new(
        job: Workload,
        cells: InitialCells<'_>,
        options: &Options,
        forced_every: Option<u64>,
    ) -> Self {
        if !options.leaves_the_choice() {
            return Self::default();
        }
        let starts_on_hashlife =
            job.can_be_a_tree() && suits_hashlife(job, cells, options.expected_generations);
        let may_be_chaos =
            matches!(cells, InitialCells::Soup { .. } | InitialCells::Checkpoint { .. });
        let trial = job.can_be_a_tree().then(|| {
            let min_step = if is_large_table(job.rule) { 1 } else { MIN_HASHLIFE_STEP };
            let is_soup = may_be_chaos && !starts_on_hashlife;
            HashLifeTrial::new(job, is_soup, min_step, options.expected_generations)
        });
        Self {
            job: Some(job),
            options: options.clone(),
            starts_on_hashlife,
            min_tree_bytes: min_tree_bytes(cells),
            trial,
            forced_every,
            last_gpu_check: Some(Work::default()),
            ..Self::default()
        }
    }

    /// Whether it may change the engine at all.
    pub fn is_automatic(&self) -> bool {
        self.job.is_some()
    }

    /// Whether it may change to HashLife, which alone goes beyond 64-bit generations and coordinates.
    pub fn may_use_hashlife(&self) -> bool {
        self.trial.is_some()
    }

    /// The engine to start on. If this is `Auto`, building it chooses the device with [`decide`].
    pub fn first_engine(&self, requested: EngineKind) -> EngineKind {
        if self.starts_on_hashlife { EngineKind::HashLife } else { requested }
    }

    /// Whether a fallback with this `budget` could hold the first generation. Finding out by
    /// loading a huge soup would take minutes.
    pub fn could_start_within(&self, budget: u64) -> bool {
        self.min_tree_bytes <= budget as f64
    }

    /// The engine to change to before advancing from `generation` toward `target`, if any.
    pub fn before_stepping(
        &mut self,
        current: CurrentEngine<'_>,
        work: Work,
        generation: u64,
        target: u64,
    ) -> Option<EngineKind> {
        let trial = self.trial.as_mut()?;
        let step = target - generation;
        match (self.forced_every, current.tree) {
            (Some(every), Some(_)) => (generation / every).is_multiple_of(2).then_some(self.dense),
            (Some(every), None) => (generation / every % 2 == 1).then_some(EngineKind::HashLife),
            (None, Some(tree)) => {
                let cost = trial.check(tree, work, step, current.unfinished_generations)?;
                trial.end(work);
                self.dense_engine_if_it_fits(cost, current)
            }
            (None, None) => {
                trial.should_begin(work, step, current.bytes).then_some(EngineKind::HashLife)
            }
        }
    }

    /// The last generation that may be reached before [`Self::before_stepping`] is asked again.
    pub fn next_decision(&self, generation: u64) -> u64 {
        match self.forced_every.filter(|_| self.may_use_hashlife()) {
            Some(every) => (generation / every + 1).saturating_mul(every),
            None => u64::MAX,
        }
    }

    /// The longest that an engine may work before [`Self::before_stepping`] is asked again. It is
    /// short at first, so that a bad choice is soon corrected.
    pub fn max_effort(&self, work: Work) -> Duration {
        match self.trial {
            Some(_) => (work.busy / 2).max(Duration::from_micros(500)),
            None => Duration::MAX,
        }
    }

    /// The engine to change to when the population of every generation is wanted, if any. Dense
    /// engines count as they step, whereas HashLife must stop at each generation.
    pub fn before_counting(
        &mut self,
        current: CurrentEngine<'_>,
        work: Work,
    ) -> Option<EngineKind> {
        let (job, tree) = (self.job?, current.tree?);
        let cost =
            DenseCost::of(Occupancy::of_tree(tree), AlternatingRule::new(job.rule, job.universe));
        if cost.bytes > MAX_BYTES_TO_COUNT || is_large_table(job.rule) {
            return None;
        }
        self.trial.as_mut()?.end(work);
        self.dense_engine_if_it_fits(cost, current)
    }

    /// It must leave room for the pattern to grow.
    fn dense_engine_if_it_fits(
        &self,
        cost: DenseCost,
        current: CurrentEngine<'_>,
    ) -> Option<EngineKind> {
        (2.0 * cost.bytes <= current.budget as f64).then_some(self.dense)
    }

    /// Whether a dense engine with this `budget` could hold `tree`.
    pub fn fits_a_dense_engine(
        tree: TreeView<'_>,
        rule_pair: AlternatingRule,
        budget: u64,
    ) -> bool {
        DenseCost::of(Occupancy::of_tree(tree), rule_pair).bytes <= budget as f64
    }

    /// The job as the CPU has lately been computing it, if that may be worth a GPU. The caller then
    /// counts the cells, which is too slow to do after every slice, for [`Self::should_move_to_gpu`].
    pub fn gpu_check(&mut self, current: EngineKind, work: Work) -> Option<Workload> {
        let before = self.last_gpu_check.filter(|_| current == EngineKind::Cpu)?;
        let updates = work.updates.saturating_sub(before.updates);
        if updates < UPDATES_BETWEEN_GPU_CHECKS {
            return None;
        }
        self.last_gpu_check = Some(work);
        let generations = work.generations.saturating_sub(before.generations).max(1);
        let job =
            Workload { active_cells: (updates / u128::from(generations)) as u64, ..self.job? };
        job.is_worth_a_gpu(self.generations_left(work)).then_some(job)
    }

    /// Whether to move `job` to the GPU that `offer` finds. It says yes at most once.
    pub fn should_move_to_gpu(
        &mut self,
        job: &Workload,
        work: Work,
        offer: impl FnOnce() -> Offer,
    ) -> bool {
        let decision = decide(job, self.generations_left(work), offer);
        if decision != Decision::Cpu {
            self.last_gpu_check = None;
        }
        decision == Decision::Gpu
    }

    fn generations_left(&self, work: Work) -> Option<u64> {
        self.options.expected_generations?.checked_sub(work.generations)
    }

    /// The engines to try, in order, when `full` has too little memory. Looking for a GPU is slow,
    /// so `offer` is called only once the others have been tried.
    pub fn fallbacks<F: Fn(&Options) -> Offer>(
        &self,
        full: EngineKind,
        offer: F,
    ) -> impl Iterator<Item = EngineKind> + use<F> {
        let mut engines = Vec::new();
        if let Some(job) = self.job {
            if full == EngineKind::HashLife && self.dense != EngineKind::Cpu {
                engines.push(self.dense);
            }
            if job.can_be_packed() {
                engines.push(EngineKind::Cpu);
            }
            if job.can_be_a_tree() {
                engines.push(EngineKind::HashLife);
            }
            // Its tiles are the smallest, so it may hold a sparse pattern that HashLife cannot run.
            if !job.can_be_a_tree() || !job.can_be_packed() {
                engines.push(EngineKind::Reference);
            }
            // A GPU has memory of its own, but a cap holds there too.
            if self.options.max_memory.is_none() && job.can_use_a_gpu() {
                engines.push(EngineKind::Gpu);
            }
        }
        let options = self.options.clone();
        engines.into_iter().filter(move |&engine| {
            engine != full && (engine != EngineKind::Gpu || offer(&options) == Offer::Hardware)
        })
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

    /// Records that a GPU has been taken, or was wanted and could not be had.
    pub fn stop_gpu_checks(&mut self) {
        self.last_gpu_check = None;
    }

    /// Records that the cells have moved from the engine `previous` to `current`.
    pub fn note_switch(&mut self, previous: EngineKind, current: CurrentEngine<'_>, work: Work) {
        if let (Some(trial), Some(tree)) = (&mut self.trial, current.tree)
            && previous != EngineKind::HashLife
        {
            self.dense = previous;
            trial.calibrate(tree);
        }
        if current.kind != EngineKind::HashLife && self.last_gpu_check.is_some() {
            // HashLife's updates say nothing of what a dense engine computes.
            self.last_gpu_check = Some(work);
        }
    }

    /// Records that the cells could not be moved to the engine that was named.
    pub fn note_failed_switch(&mut self, engine: EngineKind, work: Work) {
        if let Some(trial) = self.trial.as_mut().filter(|_| engine == EngineKind::HashLife) {
            trial.end(work);
        }
    }
}

/// Whether a job that HashLife can run should start on it.
fn suits_hashlife(job: Workload, cells: InitialCells<'_>, generations: Option<u64>) -> bool {
    match cells {
        InitialCells::Tree => true,
        InitialCells::Soup { .. } => false,
        InitialCells::Checkpoint { generation, packed_bytes } => {
            let has_spread = job.universe.size().is_none() && generation >= LATE_GENERATION;
            (has_spread || has_too_costly_a_table(job)) && packed_bytes < MAX_SPECULATIVE_CELLS
        }
        InitialCells::List(cells) => {
            let is_long = generations.is_some_and(|count| count >= 16 * MIN_HASHLIFE_STEP);
            // A small pattern costs nothing to load into a dense engine, and may be done there at once.
            let is_large_and_long = is_long && job.active_cells >= 1 << 15;
            let is_promising = is_large_and_long || has_too_costly_a_table(job);
            (is_promising && job.active_cells < MAX_SPECULATIVE_CELLS)
                || is_too_sparse_for_tiles(job, cells, generations)
        }
    }
}

/// Whether a dense engine would spend noticeable time on empty space before HashLife got its trial.
fn is_too_sparse_for_tiles(job: Workload, cells: &Cells, generations: Option<u64>) -> bool {
    let Some(occupancy) = Occupancy::if_sparse(cells) else { return false };
    let cost = DenseCost::of(occupancy, AlternatingRule::new(job.rule, job.universe));
    let first_generations = generations.unwrap_or(u64::MAX).min(MIN_HASHLIFE_STEP);
    cost.seconds_to_load() + cost.seconds_per_generation * first_generations as f64
        >= SLOW_DENSE_START
}

/// A dense engine evaluates the whole circuit of such a table for every cell near a change, whereas
/// HashLife evaluates only squares that it has not met before.
fn is_large_table(rule: Rule) -> bool {
    rule.as_table().is_some() && circuit::effort(rule.into()) >= LARGE_TABLE_EFFORT
}

/// Whether the job's table alone is reason to start on HashLife. A small pattern is done there
/// before a dense engine has compiled the circuit.
fn has_too_costly_a_table(job: Workload) -> bool {
    let is_small = job.active_cells < 1 << 17;
    is_large_table(job.rule) && (is_small || circuit::effort(job.rule.into()) >= HUGE_TABLE_EFFORT)
}

fn min_tree_bytes(cells: InitialCells<'_>) -> f64 {
    /// Generating a larger soup than this takes a CPU too long, however few cells come of it.
    const MAX_SOUP_AREA: f64 = 1e12;
    match cells {
        InitialCells::List(_) | InitialCells::Tree => 0.0,
        InitialCells::Checkpoint { packed_bytes, .. } => packed_bytes as f64,
        InitialCells::Soup { area, .. } if area > MAX_SOUP_AREA => f64::INFINITY,
        // Random cells share no squares: it takes a bit for every cell, or a node for each odd one out.
        InitialCells::Soup { area, probability } => {
            (area / 8.0).min(32.0 * area * probability.min(1.0 - probability))
        }
    }
}
