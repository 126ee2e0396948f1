//! A running universe: its start, its engine, and the conditions on which it stops.
//!
//! Engines never wait. This is the edge at which they are waited for: a method that gives cells or
//! counts blocks until it has them, and a step blocks only while its engine can take no more.

mod access;
mod animation;
mod checks;
mod count;
mod exposure;
mod far;
mod fingerprint;
mod fork;
mod leaping;
mod loading;
mod log;
mod meter;
mod output;
mod populations;
mod saving;
mod setup;
mod sightings;
mod start;
pub(crate) mod stop;
mod switching;
#[cfg(test)]
mod tests;
mod turnover;
pub(crate) mod unmarked;

use std::time::{Duration, Instant};

pub use animation::Animation;
pub(crate) use checks::{check_b0, check_rule, check_states};
pub use count::Count;
use log::PopulationLog;
use meter::Meter;
use num_bigint::BigUint;
pub(crate) use output::{OutputKind, has_contents, not_a_still};
pub(crate) use setup::{Seed, Setup};
use sightings::Sightings;
pub use start::Start;
pub use stop::{Fate, Outcome, Until};

pub(crate) use crate::engine::Work;
use crate::engine::{
    Adapter, Advance, Built, Cluster, EngineKind, EngineSelector, MOST_COUNTED, Options,
};
use crate::error::{Error, Result};
use crate::gpu::Pending;
use crate::life::rule::{B0Mode, Law};
use crate::life::{Rule, Turnover, Universe};

/// How long an engine works between two looks at the outside world. A submission to a GPU takes
/// half of it, far below the two seconds at which drivers reset one.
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
    built: Built,
    /// What another engine for it would be built from.
    options: Options,
    cluster: Cluster,
    selector: EngineSelector,
    engines: Vec<EngineKind>,
    notices: Vec<String>,
    /// How it began, and so how to go back there.
    setup: Setup,
    /// Whether its cells no longer follow from `setup`.
    is_edited: bool,
    generation: u64,
    /// The generations past that one, if it is the highest that there is.
    beyond: BigUint,
    meter: Meter,
    sightings: Sightings,
    /// While its steps count every generation.
    log: Option<PopulationLog>,
    turnover: Option<TurnoverWatch>,
}

/// A generation whose births and deaths are wanted.
#[derive(Clone, Copy)]
struct TurnoverWatch {
    generation: u64,
    found: Option<Turnover>,
}

impl Simulation {
    /// Starts on whichever engine is fastest for it.
    pub fn new(start: &Start) -> Result<Self> {
        Self::with_options(start, &Options::default())
    }

    /// Starts on the engine that `options` describe.
    pub fn with_options(start: &Start, options: &Options) -> Result<Self> {
        Self::from_setup(start.resolve()?, options)
    }

    pub(crate) fn from_setup(setup: Setup, options: &Options) -> Result<Self> {
        Self::on_cluster(setup, options, &Cluster::default())
    }

    pub(crate) fn on_cluster(setup: Setup, options: &Options, cluster: &Cluster) -> Result<Self> {
        // The first cells are kept beside the engine's, and count toward the cap.
        let max_memory = options.max_memory.map(|cap| cap.saturating_sub(setup.seed.bytes()));
        let options = &Options { max_memory, ..options.clone() };
        let selector = loading::selector_for(&setup, options, cluster);
        let first = selector.first_engine(options.engine);
        let built = loading::start_engine(first, &setup, &selector, options, cluster)?;
        Ok(Self::holding(built, selector, setup, options.clone(), cluster.clone()))
    }

    /// `built` has the cells of `setup`.
    fn holding(
        built: Built,
        selector: EngineSelector,
        setup: Setup,
        options: Options,
        cluster: Cluster,
    ) -> Self {
        let mut simulation = Self {
            built,
            options,
            cluster,
            selector,
            engines: Vec::new(),
            notices: Vec::new(),
            generation: setup.generation,
            beyond: setup.beyond.clone(),
            setup,
            is_edited: false,
            meter: Meter::default(),
            sightings: Sightings::default(),
            log: None,
            turnover: None,
        };
        simulation.note_the_engine();
        simulation
    }

    /// Advances this many generations. On a long way, a cycle is noticed and skipped.
    ///
    /// After an [`Error::OutOfMemory`] it holds the last whole generation, which can still be saved.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        let target = generation_after(self.generation, generations)?;
        while self.generation < target {
            self.advance(target, SLICE)?;
        }
        self.finish_steps()
    }

    /// Works for about `slice` toward generation `target`. It may complete no generation, and a
    /// GPU may go on working afterwards.
    pub(crate) fn advance(&mut self, target: u64, slice: Duration) -> Result<()> {
        let watched = self.turnover.map(|watch| watch.generation);
        let watched = watched.filter(|&at| self.generation < at && at <= target);
        if watched.is_some_and(|at| at - 1 == self.generation) {
            let advanced = self.step_and_count_turnover();
            return self.change_engines_after(advanced);
        }
        let target = self.choose_an_engine(watched.map_or(target, |at| at - 1));
        let (started, effort) = (Instant::now(), self.effort_in(slice));
        let most = if self.counts_populations() { MOST_COUNTED } else { u64::MAX };
        let target = self.skip_toward(target)?.min(self.generation.saturating_add(most));
        let mut advanced = Ok(());
        while self.generation < target && advanced.is_ok() {
            advanced = self.advance_once(target - self.generation, effort);
            if started.elapsed() >= effort {
                break;
            }
        }
        if self.built.engine.steps_done()?.is_ready()? {
            self.meter.stop(Instant::now());
        }
        self.take_in_populations()?;
        self.change_engines_after(advanced)
    }

    fn change_engines_after(&mut self, advanced: Result<()>) -> Result<()> {
        match advanced {
            Ok(()) => self.consider_a_gpu(),
            Err(Error::OutOfMemory(why)) => self.leave_a_full_engine(why),
            Err(error) => Err(error),
        }
    }

    fn advance_once(&mut self, limit: u64, effort: Duration) -> Result<()> {
        let called = Instant::now();
        self.meter.start(called);
        self.tell_the_parity();
        let limit = if self.counts_between_steps() { 1 } else { limit };
        match self.built.engine.advance(limit, effort)? {
            Advance::By { generations, updates } => {
                self.generation += generations;
                self.meter.count(generations, updates);
                if generations > 0 && self.counts_between_steps() {
                    self.log_the_current_population()?;
                }
                Ok(())
            }
            Advance::Blocked(room) => room.wait(),
            Advance::Compiling(compiled) => {
                self.meter.stop(called);
                compiled.wait()
            }
            Advance::Distrusted(why) => {
                self.meter.stop(called);
                self.leave_a_wrong_gpu(&why)
            }
        }
    }

    /// An engine may be new, or have been given the cells of another generation.
    fn tell_the_parity(&mut self) {
        self.built.engine.set_parity((self.generation % 2 == 1) != self.beyond.bit(0));
    }

    /// Waits until the engine's device has done the steps that it was given.
    pub(crate) fn finish_steps(&mut self) -> Result<()> {
        if self.meter.is_running() || self.counts_populations() {
            self.built.engine.steps_done()?.wait()?;
            self.meter.stop(Instant::now());
            // The engine times its work by when it learns of the end.
            self.built.engine.steps_done()?;
        }
        self.take_in_populations()
    }

    /// Waits for something that was asked of the engine after its last step, and is not timed as one.
    fn wait_for<T: Send + 'static>(&mut self, pending: Pending<T>) -> Result<T> {
        self.finish_steps()?;
        pending.wait()
    }

    /// The current generation's number, up to `u64::MAX`. [`Self::exact_generation`] has any.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.setup.rule.as_written()
    }

    /// What its cells stand for, if its rule has B0.
    pub fn b0(&self) -> Option<B0Mode> {
        self.setup.rule.b0_on(self.setup.universe)
    }

    pub(crate) fn law(&self) -> Law {
        Law::new(self.setup.rule, self.setup.universe)
    }

    /// The topology and the size.
    pub fn universe(&self) -> Universe {
        self.setup.universe
    }

    /// The engine that really runs, which is never [`EngineKind::Auto`]. Under that, it may change
    /// during a step.
    pub fn engine(&self) -> EngineKind {
        self.built.kind
    }

    /// The GPU that it runs on, if it runs on one.
    pub fn adapter(&self) -> Option<&Adapter> {
        self.built.adapter.as_ref()
    }

    /// Steps cost least in multiples of this many generations.
    pub(crate) fn stride(&self) -> u64 {
        self.built.engine.stride()
    }

    /// Goes back, or on, to the cells and the generation of `to`, which has the same rule and grid
    /// and lies on the same course.
    pub(crate) fn rewind(&mut self, to: &Setup) -> Result<()> {
        self.finish_steps()?;
        (self.generation, self.beyond) = (to.generation, to.beyond.clone());
        self.sightings = Sightings::default();
        self.reload(to)?;
        self.restart_the_log()
    }

    /// Declares that the cells follow from `origin`, with no edit on the way.
    pub(crate) fn set_origin(&mut self, origin: Setup) {
        (self.setup, self.is_edited) = (origin, false);
    }

    pub(crate) fn is_edited(&self) -> bool {
        self.is_edited
    }

    /// Declares that the cells no longer follow from its setup.
    pub(crate) fn disown_origin(&mut self) {
        self.is_edited = true;
    }

    /// The earliest setup from which the cells follow with no edit on the way.
    pub(crate) fn replayable(&mut self) -> Result<Setup> {
        if self.is_edited { self.replayable_from_here() } else { Ok(self.setup.clone()) }
    }

    fn is_at_its_start(&self) -> bool {
        !self.is_edited
            && self.generation == self.setup.generation
            && self.beyond == self.setup.beyond
    }

    /// A setup that starts at the current generation: the original, or else a copy of the cells.
    pub(crate) fn replayable_from_here(&mut self) -> Result<Setup> {
        if self.is_at_its_start() {
            return Ok(self.setup.clone());
        }
        Ok(Setup {
            seed: self.snapshot()?,
            generation: self.generation,
            beyond: self.beyond.clone(),
            ..self.setup.clone()
        })
    }

    /// A copy of the cells, as the engine holds them.
    pub(crate) fn snapshot(&mut self) -> Result<Seed> {
        match self.built.as_hashlife() {
            Some(engine) => {
                Ok(Seed::Tree { tree: engine.tree().to_tree()?.into(), offset: Default::default() })
            }
            None => self.cells().map(Seed::cells),
        }
    }

    pub(crate) fn is_a_tree(&self) -> bool {
        self.built.kind == EngineKind::HashLife
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    pub(crate) fn work(&self) -> Work {
        self.meter.work()
    }

    /// Every engine that it has run on, each once, in the order in which they came.
    pub(crate) fn engines(&self) -> &[EngineKind] {
        &self.engines
    }

    /// What its engines, and the choice of them, have had to say since the last call.
    pub(crate) fn take_notices(&mut self) -> Vec<String> {
        self.notices.extend(self.built.engine.take_notices());
        std::mem::take(&mut self.notices)
    }
}

pub(crate) fn generation_after(generation: u64, more: u64) -> Result<u64> {
    generation.checked_add(more).ok_or_else(|| {
        Error::input(format!("{more} more generations would pass the last one, 2^64 - 1"))
    })
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = f.debug_struct("Simulation");
        fields
            .field("generation", &self.generation)
            .field("rule", &self.setup.rule)
            .field("universe", &self.setup.universe);
        fields.field("engine", &self.built.kind).finish_non_exhaustive()
    }
}
