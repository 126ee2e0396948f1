//! Generations, populations and places that 64 bits do not hold, which only a tree can have.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::count::Count;
use super::{SLICE, Seed, Simulation};
use crate::engine::{EngineKind, EngineSelector};
use crate::error::{Error, Result};
use crate::format::Source;
use crate::life::tree::{Extent, Root};
use crate::life::{Point, Rect, Tally};
use crate::numbers::{MOST_BITS, approximately, excess, saturated};

impl Simulation {
    /// Advances any number of generations. Past generation 2⁶⁴ − 1 that takes the `hashlife` engine,
    /// or `auto`.
    ///
    /// ```
    /// use lifewarp::{Pattern, Simulation, Start};
    ///
    /// let mut life = Simulation::new(&Start::pattern(Pattern::named("gosper-gun")?))?;
    /// life.leap(&"3e30".parse()?)?;
    /// assert_eq!(life.exact_population()?.to_string(), "500000000000000000000000000036");
    /// # Ok::<(), lifewarp::Error>(())
    /// ```
    pub fn leap(&mut self, generations: &Count) -> Result<()> {
        self.leap_while(generations, || true)
    }

    /// The same, but it asks `goes_on` about ten times a second, and stops early if that says no.
    pub fn leap_while(
        &mut self,
        generations: &Count,
        mut goes_on: impl FnMut() -> bool,
    ) -> Result<()> {
        let target = self.exact_generation().0 + &generations.0;
        self.check_reach(&target)?;
        while self.exact_generation().0 < target && goes_on() {
            self.advance_far(&target, SLICE)?;
        }
        self.finish_steps()
    }

    /// The current generation's number, however large.
    pub fn exact_generation(&self) -> Count {
        Count(&self.beyond + self.generation)
    }

    /// The number of cells that are not dead, however large.
    pub fn exact_population(&mut self) -> Result<Count> {
        match self.built.as_hashlife() {
            Some(engine) => Ok(Count(engine.population())),
            None => self.population().map(Count::from),
        }
    }

    /// For lifewarp's own tests: how often HashLife has collected garbage, and how many work items
    /// its helper threads have taken. It is `None` on any other engine.
    #[cfg(feature = "faults")]
    #[doc(hidden)]
    pub fn collections_and_shared_items(&mut self) -> Option<(u64, u64)> {
        self.built.as_hashlife().map(|engine| engine.collections_and_shared_items())
    }

    /// Refuses a generation that it could never get to.
    pub(crate) fn check_reach(&self, generation: &BigUint) -> Result<()> {
        if *generation > BigUint::from(1u8) << MOST_BITS {
            return Err(Error::input(format!("no run goes past generation 2^{MOST_BITS}")));
        } else if generation.bits() > 64 && !self.is_a_tree() && !self.selector.may_use_hashlife() {
            return Err(Error::input(format!(
                "that would pass the last generation of the {} engine, 2^64 - 1. Only hashlife goes farther, under a rule of range 1 on the plane, a plain torus or a bounded grid",
                self.engine()
            )));
        }
        Ok(())
    }

    /// Works for about `slice` toward a generation of any size.
    pub(crate) fn advance_far(&mut self, target: &BigUint, slice: Duration) -> Result<()> {
        if let Ok(near) = target.try_into() {
            return self.advance(near, slice);
        }
        self.check_reach(target)?;
        self.choose_an_engine(u64::MAX);
        if self.generation == u64::MAX {
            self.count_populations(false)?;
            if !self.is_a_tree() {
                self.move_to(EngineKind::HashLife)?;
            }
        }
        self.tell_the_parity();
        let (started, effort, mut now) =
            (Instant::now(), self.effort_in(slice), self.exact_generation().0);
        let is_counting = self.counts_populations();
        let Some(engine) = self.built.as_hashlife().filter(|_| !is_counting) else {
            return self.advance(u64::MAX, slice);
        };
        let (first, mut leapt) = (self.generation, Ok(()));
        self.meter.start(started);
        while now < *target && leapt.is_ok() {
            leapt = engine.leap(&(target - &now), effort).map(|made| now += made);
            if started.elapsed() >= effort {
                break;
            }
        }
        (self.generation, self.beyond) = (saturated(&now), excess(&now));
        self.meter.count(self.generation - first, engine.take_updates());
        self.meter.stop(Instant::now());
        match leapt {
            Err(Error::OutOfMemory(why)) => self.leave_a_full_engine(why),
            leapt => leapt,
        }
    }

    /// Whether a tree is small enough to hash unasked, or is one that a dense engine could have made.
    pub(crate) fn is_worth_a_digest(&mut self) -> bool {
        /// About an hour of a large GPU.
        const MOST_LIVE_UPDATES: f64 = 4e15;
        let generations =
            (self.exact_generation().0 - self.setup.exact_generation()).max(1u8.into());
        let (is_automatic, budget, law) =
            (self.selector.may_use_hashlife(), self.built.budget, self.law());
        let Some(engine) = self.built.as_hashlife() else { return true };
        let (population, tree) = (approximately(&engine.population()), engine.tree());
        let could_be_dense = || {
            population * approximately(&generations) <= MOST_LIVE_UPDATES
                && EngineSelector::fits_a_dense_engine(tree, law, budget)
        };
        // A dense engine's spaceship may fly twice as far out as cells may be placed.
        let is_in_reach = tree.is_near() || is_automatic && tree.root.level <= Root::NEAR;
        is_in_reach && (population <= f64::from(1 << 24) || is_automatic && could_be_dense())
    }

    /// Whether only a tree can hold its cells.
    pub(crate) fn is_too_vast_to_list(&mut self) -> bool {
        self.tree().is_some_and(|tree| tree.check_fits_as_cells(None).is_err())
    }

    /// Its cells outside `rect`, if it is a tree with more within than are worth listing.
    pub(crate) fn without_a_vast_part(&mut self, rect: Rect) -> Result<Option<Seed>> {
        const MOST_LISTED: u64 = 1 << 20;
        let part = rect.intersection(self.universe().rect()).filter(|_| self.is_a_tree());
        let Some(part) = part else { return Ok(None) };
        let population = self.census_in(part, Tally::Population, Point::default())?.population;
        let rest = self.tree().filter(|_| population > MOST_LISTED).map(|tree| tree.erased(part));
        Ok(rest.transpose()?.map(|rest| Seed::Tree { tree: rest.into(), offset: Point::default() }))
    }

    /// The box around the cells, of any size.
    pub(crate) fn extent(&mut self) -> Result<Option<Extent>> {
        match self.tree() {
            Some(tree) => Ok(tree.extent()),
            None => Ok(self.census()?.bbox.map(Extent::from)),
        }
    }

    /// The box around the cells that are not dead, as far as it has 64-bit coordinates. Unlike
    /// [`Self::census`], it takes no digest of a tree.
    pub fn bbox(&mut self) -> Result<Option<Rect>> {
        Ok(self.extent()?.and_then(|extent| extent.near_part()))
    }

    pub(super) fn check_is_near(&mut self) -> Result<()> {
        let Some(tree) = self.tree() else {
            return Ok(());
        };
        match tree.root.level <= Root::NEAR {
            true => Ok(()),
            false => Err(Error::TooLarge(
                "the pattern has cells beyond 64-bit coordinates, where they cannot be listed, hashed, watched for a cycle or drawn to a chosen scale. It can be run, drawn whole, and saved as .mc or a checkpoint".into(),
            )),
        }
    }
}
