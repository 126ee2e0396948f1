//! A running pattern: a start, an engine and a generation.
//!
//! A [`Start`] describes a first generation, and may leave the rule or the grid open. Resolving it
//! gives a [`ResolvedStart`], whose [`InitialCells`] can be loaded into any engine, any number of
//! times. A [`Simulation`] loads them into the engine that the [`EngineSelector`] names, and keeps
//! the start so that it can go back there.
//!
//! An engine only submits work to its device. The waiting is done here: a method that returns cells
//! or counts blocks until it has them, and a step blocks while the engine's queue is full.
//!
//! The methods of `Simulation` are in these files. Those that save pictures and pattern files are
//! in `export/`, a layer higher.
//!
//! | File | Its methods |
//! |---|---|
//! | `stepping` | Advance. This is the one stepping loop. |
//! | `skipping` | Skip whole periods of a cycle on a long run. |
//! | `switching` | Move the cells to another engine. |
//! | `cells`, `measuring` | Read, write and count the current generation. |
//! | `populations`, `births_deaths` | Count generations while stepping. |
//! | `fingerprint`, `fork`, `stop` | Find out when a pattern has repeated or settled. |
//! | `saving` | Write a checkpoint. |

mod births_deaths;
mod cells;
mod checks;
mod count;
mod fingerprint;
mod fork;
mod initial_cells;
mod loading;
mod measuring;
mod meter;
mod population_log;
mod populations;
mod resolved_start;
mod sampler;
mod saving;
mod skipping;
mod start;
mod stepping;
pub(crate) mod stop;
mod switching;
#[cfg(test)]
mod tests;
pub(crate) mod unmarked;

use std::time::Duration;

pub(crate) use checks::{check_b0, check_can_repeat, check_rule, check_states};
pub use count::Count;
pub(crate) use initial_cells::InitialCells;
use meter::Meter;
use population_log::PopulationLog;
pub(crate) use resolved_start::{Notes, ResolvedStart};
use sampler::Sampler;
pub use start::Start;
pub(crate) use stepping::generation_after;
pub use stop::{Fate, Outcome, Until};

pub(crate) use crate::engine::Work;
use crate::engine::{
    Adapter, Capabilities, Cluster, EngineHandle, EngineKind, EngineSelector, Options,
};
use crate::error::Result;
use crate::generation::Generation;
use crate::life::rule::{AlternatingRule, B0Mode};
use crate::life::{BirthsDeaths, Point, Rule, Universe};

/// How long a simulation steps before its caller can check for input or cancellation. One
/// submission to a GPU takes half of this, far below the two seconds at which drivers reset a GPU.
pub(crate) const SLICE: Duration = Duration::from_millis(80);

/// A universe under a rule, on one of the engines.
///
/// ```
/// use lifewarp::{Pattern, Simulation, Start};
///
/// let mut life = Simulation::new(&Start::pattern(Pattern::named("r-pentomino")?))?;
/// life.step(1103)?;
/// assert_eq!(life.population()?, 116);
/// # Ok::<(), lifewarp::Error>(())
/// ```
pub struct Simulation {
    start: ResolvedStart,
    /// Whether cells have been edited, so that replaying `start` would not give the current ones.
    is_edited: bool,
    engine: EngineHandle,
    generation: Generation,
    switching: Switching,
    tracking: Tracking,
}

/// What is needed to change engines, and the record of the changes so far.
struct Switching {
    selector: EngineSelector,
    /// Every engine is built from these options, on this cluster.
    options: Options,
    cluster: Cluster,
    /// Each kind of engine that has run, in order of first use.
    engines_used: Vec<EngineKind>,
    /// Messages for the user that have not been collected yet.
    notices: Vec<String>,
}

/// What is measured while stepping.
#[derive(Default)]
struct Tracking {
    meter: Meter,
    skipping: Skipping,
    /// `Some` while the population of every generation is being counted.
    populations: Option<PopulationLog>,
    births_deaths: Option<BirthsDeathsRequest>,
}

/// How far a long run has got in finding a cycle whose periods it can skip.
#[derive(Default)]
enum Skipping {
    #[default]
    NotBegun,
    /// The samples so far, and the time that they have taken.
    Sampling(Box<Sampler>, Duration),
    Found(Cycle),
    GivenUp,
}

#[derive(Clone, Copy)]
struct Cycle {
    /// A multiple of the period.
    generations: u64,
    /// How far the cells move in that time.
    displacement: Point,
}

/// A generation whose births and deaths are wanted, and their counts once it has been reached.
#[derive(Clone, Copy)]
struct BirthsDeathsRequest {
    generation: u64,
    counts: Option<BirthsDeaths>,
}

impl Simulation {
    /// Starts on whichever engine is fastest for this start.
    pub fn new(start: &Start) -> Result<Self> {
        Self::with_options(start, &Options::default())
    }

    /// Starts on the engine that `options` describe.
    pub fn with_options(start: &Start, options: &Options) -> Result<Self> {
        Self::from_resolved(start.resolve()?, options)
    }

    pub(crate) fn from_resolved(start: ResolvedStart, options: &Options) -> Result<Self> {
        Self::on_cluster(start, options, &Cluster::default())
    }

    pub(crate) fn on_cluster(
        start: ResolvedStart,
        options: &Options,
        cluster: &Cluster,
    ) -> Result<Self> {
        checks::check_randomness(start.rule, start.universe)?;
        // The initial cells stay in memory beside the engine's, so they count toward the cap.
        let max_memory = options.max_memory.map(|cap| cap.saturating_sub(start.cells.bytes()));
        let options = Options { max_memory, ..options.clone() };
        let selector = loading::selector_for(&start, &options, cluster);
        let first = selector.first_engine(options.engine);
        let engine = loading::start_engine(first, &start, &selector, &options, cluster)?;
        Ok(Self::with_engine(engine, start, selector, options, cluster.clone()))
    }

    /// Wraps an engine that already holds the cells of `start`.
    fn with_engine(
        engine: EngineHandle,
        start: ResolvedStart,
        selector: EngineSelector,
        options: Options,
        cluster: Cluster,
    ) -> Self {
        let (engines_used, notices) = (Vec::new(), Vec::new());
        let mut simulation = Self {
            generation: start.generation.clone(),
            start,
            is_edited: false,
            engine,
            switching: Switching { selector, options, cluster, engines_used, notices },
            tracking: Tracking::default(),
        };
        simulation.record_new_engine();
        simulation
    }

    /// The current generation's number, up to `u64::MAX`. [`Self::exact_generation`] has no limit.
    pub fn generation(&self) -> u64 {
        self.generation.saturated()
    }

    /// The current generation's number, however large.
    pub fn exact_generation(&self) -> Count {
        Count(self.generation.exact())
    }

    /// The same, for use within the crate.
    pub(crate) fn now(&self) -> Generation {
        self.generation.clone()
    }

    /// The rule, with its [`randomness`](Rule::randomness).
    pub fn rule(&self) -> Rule {
        self.start.rule.as_written()
    }

    /// What the cells stand for, if the rule has B0.
    pub fn b0(&self) -> Option<B0Mode> {
        self.start.rule.b0_on(self.start.universe)
    }

    pub(crate) fn rule_pair(&self) -> AlternatingRule {
        self.start.rule_pair()
    }

    /// The topology and the size.
    pub fn universe(&self) -> Universe {
        self.start.universe
    }

    /// The engine that is running now. It is never [`EngineKind::Auto`], but if that was asked for,
    /// the engine may change during a step.
    pub fn engine(&self) -> EngineKind {
        self.engine.kind
    }

    /// The GPU that the engine runs on, if it runs on one.
    pub fn adapter(&self) -> Option<&Adapter> {
        self.engine.adapter.as_ref()
    }

    /// What the current engine is good at.
    pub(crate) fn capabilities(&self) -> Capabilities {
        self.engine.capabilities()
    }

    /// Steps cost least in multiples of this many generations.
    pub(crate) fn stride(&self) -> u64 {
        self.engine.stride()
    }

    pub(crate) fn start(&self) -> &ResolvedStart {
        &self.start
    }

    /// Takes the cells and the generation of `to`, which is an earlier or a later generation of the
    /// same pattern, under the same rule and on the same grid.
    pub(crate) fn rewind(&mut self, to: &ResolvedStart) -> Result<()> {
        self.finish_steps()?;
        self.set_generation(to.generation.clone());
        self.reload(to)?;
        self.restart_population_log()
    }

    /// Renumbers the current generation, and drops the cycle samples taken under the old numbers.
    fn set_generation(&mut self, generation: Generation) {
        self.generation = generation;
        self.tracking.skipping = Skipping::NotBegun;
    }

    /// Renumbers the current generation as 0 or 1. Only its parity affects the cells to come, apart
    /// from which draws a random rule gets. So this lets a throwaway copy step on from the last
    /// generation that an engine can reach.
    pub(crate) fn reduce_generation_to_parity(&mut self) {
        self.set_generation(u64::from(self.generation.is_odd()).into());
        self.is_edited = true;
    }

    /// Declares that replaying `origin`, with no edits, gives the current cells.
    pub(crate) fn set_origin(&mut self, origin: ResolvedStart) {
        self.start = origin;
        self.is_edited = false;
    }

    pub(crate) fn is_edited(&self) -> bool {
        self.is_edited
    }

    /// Declares that replaying the start no longer gives the current cells.
    pub(crate) fn mark_edited(&mut self) {
        self.is_edited = true;
    }

    /// The earliest start from which a replay, with no edits, gives the current cells.
    pub(crate) fn replayable(&mut self) -> Result<ResolvedStart> {
        if self.is_edited { self.replayable_from_here() } else { Ok(self.start.clone()) }
    }

    fn is_at_start(&self) -> bool {
        !self.is_edited && self.generation == self.start.generation
    }

    /// A start at the current generation. It copies the cells, unless they are still the first.
    pub(crate) fn replayable_from_here(&mut self) -> Result<ResolvedStart> {
        if self.is_at_start() {
            return Ok(self.start.clone());
        }
        let (cells, generation) = (self.snapshot()?, self.generation.clone());
        Ok(ResolvedStart { cells, generation, ..self.start.clone() })
    }

    /// The stepping done so far, and its time.
    pub(crate) fn work(&self) -> Work {
        self.tracking.meter.work()
    }

    /// Each kind of engine that has run, in order of first use.
    pub(crate) fn engines(&self) -> &[EngineKind] {
        &self.switching.engines_used
    }

    /// The messages for the user that have arisen since the last call.
    pub(crate) fn take_notices(&mut self) -> Vec<String> {
        self.switching.notices.extend(self.engine.take_notices());
        std::mem::take(&mut self.switching.notices)
    }

    /// For lifewarp's own tests: how often HashLife has collected garbage, and how many work items
    /// its helper threads have taken. It is `None` on any other engine.
    #[cfg(feature = "faults")]
    #[doc(hidden)]
    pub fn collections_and_shared_items(&mut self) -> Option<(u64, u64)> {
        self.engine.collections_and_shared_items()
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulation")
            .field("generation", &self.generation())
            .field("rule", &self.start.rule)
            .field("universe", &self.start.universe)
            .field("engine", &self.engine.kind)
            .finish_non_exhaustive()
    }
}
