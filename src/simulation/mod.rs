//! A running universe, and what watches over it.

mod export;
pub(crate) mod player;
mod setup;
mod start;
pub(crate) mod stats;
pub(crate) mod verify;
pub(crate) mod watch;

use std::time::Duration;

pub(crate) use setup::{Seed, Setup};
pub use start::Start;
pub(crate) use start::{check_rule, check_states};
pub use watch::{Fate, Outcome, Until};

use crate::engine::Adapter;
use crate::engine::{self, Built, EngineKind, Options, Work, Workload};
use crate::error::{Error, Result};
use crate::life::{Cells, Census, Point, Rect, Rule, Tally, Universe};

/// How long an engine works between two looks at the outside world. It is also the longest that a
/// GPU is kept busy, far below the two seconds at which drivers reset it.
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
    /// How it began, and so how to go back there.
    setup: Setup,
    /// Whether its cells no longer follow from `setup`.
    is_edited: bool,
    generation: u64,
    work: Work,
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
        Self::built_by(engine::build, setup, options)
    }

    pub(crate) fn built_by(
        build: impl Fn(Workload, &Options) -> Result<Built>,
        setup: Setup,
        options: &Options,
    ) -> Result<Self> {
        let built = build(setup.workload(), options)?;
        let chose_a_gpu = built.adapter.is_some()
            && options.engine == EngineKind::Auto
            && options.adapter.is_none();
        match Self::on(built, setup.clone()) {
            // How much of a GPU's memory is free shows only in trying.
            Err(Error::TooLarge(why)) if chose_a_gpu => {
                let built = build(
                    setup.workload(),
                    &Options { engine: EngineKind::Cpu, ..options.clone() },
                )?;
                Self::on(
                    Built { notice: Some(format!("{why}, so this runs on the CPU")), ..built },
                    setup,
                )
            }
            started => started,
        }
    }

    /// Plants `setup` in an empty engine.
    fn on(mut built: Built, setup: Setup) -> Result<Self> {
        setup.seed.plant(&mut *built.engine).map_err(|error| match error {
            Error::OutOfMemory(why) => Error::TooLarge(why),
            other => other,
        })?;
        Ok(Self {
            built,
            generation: setup.generation,
            setup,
            is_edited: false,
            work: Work::default(),
        })
    }

    /// Advances this many generations.
    ///
    /// After an [`Error::OutOfMemory`] it holds the last whole generation, which can still be saved.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        let target = generation_after(self.generation, generations)?;
        while self.generation < target {
            self.advance(target, SLICE)?;
        }
        Ok(())
    }

    /// Works for about `slice` toward generation `target`. It may finish no generation.
    pub(crate) fn advance(&mut self, target: u64, slice: Duration) -> Result<()> {
        if target > self.generation {
            let progress = self.built.engine.advance(target - self.generation, slice)?;
            self.generation += progress.generations;
            self.work += progress;
        }
        Ok(())
    }

    /// The current generation's number.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The rule.
    pub fn rule(&self) -> Rule {
        self.setup.rule
    }

    /// The topology and the size.
    pub fn universe(&self) -> Universe {
        self.setup.universe
    }

    /// The engine that really runs, which is never [`EngineKind::Auto`].
    pub fn engine(&self) -> EngineKind {
        self.built.kind
    }

    /// The GPU that it runs on, if it runs on one.
    pub fn adapter(&self) -> Option<&Adapter> {
        self.built.adapter.as_ref()
    }

    /// The number of cells that are not dead.
    pub fn population(&mut self) -> Result<u64> {
        Ok(self.census_in(self.setup.universe.rect(), Tally::Population)?.population)
    }

    /// Population, bounding box and digest.
    pub fn census(&mut self) -> Result<Census> {
        self.census_in(self.setup.universe.rect(), Tally::Everything)
    }

    /// `rect` lies within the universe.
    pub(crate) fn census_in(&mut self, rect: Rect, tally: Tally) -> Result<Census> {
        self.built.engine.census(rect, tally, 0)
    }

    /// Every cell that is not dead.
    pub fn cells(&mut self) -> Result<Cells> {
        self.cells_in(Rect::EVERYWHERE)
    }

    /// The cells within `rect` that are not dead.
    pub fn cells_in(&mut self, rect: Rect) -> Result<Cells> {
        rect.intersection(self.setup.universe.rect())
            .map_or(Ok(Cells::default()), |rect| self.built.engine.read(rect))
    }

    /// The states within `rect`, one byte a cell, row after row. 0 is dead.
    pub fn to_vec(&mut self, rect: Rect) -> Result<Vec<u8>> {
        if rect.area() > 1 << 24 && rect.area() > crate::platform::memory::available().into() {
            return Err(Error::TooLarge(format!(
                "{}x{} bytes do not fit in memory: read a smaller rectangle, or use `cells`",
                rect.width, rect.height
            )));
        }
        Ok(self.cells_in(rect)?.states(rect))
    }

    /// Makes `cells` the only ones alive within `rect`. Those that lie outside it are an error.
    pub fn set_cells(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        let inside = rect.intersection(self.setup.universe.rect());
        if let Some(bbox) =
            cells.bbox().filter(|&bbox| !inside.is_some_and(|inside| inside.covers(bbox)))
        {
            let place = if rect.covers(bbox) {
                self.setup.universe.describe()
            } else {
                "rectangle that they are to replace".into()
            };
            return Err(Error::input(format!(
                "cells of {}x{} at {} reach outside the {place}",
                bbox.width,
                bbox.height,
                bbox.corner()
            )));
        }
        check_states(cells, &self.setup.rule)?;
        self.is_edited = true;
        inside.map_or(Ok(()), |inside| self.built.engine.write(inside, cells))
    }

    /// Sets one cell's state. 0 is dead.
    pub fn set_cell(&mut self, cell: Point, state: u8) -> Result<()> {
        self.set_cells(Rect::cell(cell), &Cells::new([(cell, state)])?)
    }

    /// Goes back, or on, to the cells and the generation of `to`, which has the same rule and grid
    /// and lies on the same course.
    pub(crate) fn rewind(&mut self, to: &Setup) -> Result<()> {
        self.built.engine.clear()?;
        self.generation = to.generation;
        to.seed.plant(&mut *self.built.engine)
    }

    /// Declares that the cells follow from `origin`, with no edit on the way.
    pub(crate) fn set_origin(&mut self, origin: Setup) {
        (self.setup, self.is_edited) = (origin, false);
    }

    /// Declares that the cells no longer follow from its setup.
    pub(crate) fn disown_origin(&mut self) {
        self.is_edited = true;
    }

    /// The earliest setup from which the cells follow with no edit on the way.
    pub(crate) fn replayable(&mut self) -> Result<Setup> {
        if self.is_edited { self.replayable_from_here() } else { Ok(self.setup.clone()) }
    }

    /// A setup that starts at the current generation: the original, or else a copy of the cells.
    pub(crate) fn replayable_from_here(&mut self) -> Result<Setup> {
        if !self.is_edited && self.generation == self.setup.generation {
            return Ok(self.setup.clone());
        }
        Ok(Setup {
            seed: Seed::cells(self.cells()?),
            generation: self.generation,
            ..self.setup.clone()
        })
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    pub(crate) fn work(&self) -> Work {
        self.work
    }

    /// Why `auto` wanted a GPU and went without.
    pub(crate) fn notice(&self) -> Option<&str> {
        self.built.notice.as_deref()
    }

    /// The textures that hold `rect`, if the cells are on a GPU.
    #[cfg(feature = "window")]
    pub(crate) fn textures(&self, rect: Rect) -> Option<engine::gpu::Textures> {
        self.built.engine.textures(rect)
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
