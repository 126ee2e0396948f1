//! Following a pattern on the infinite plane until it is clear what becomes of it.
//!
//! The populations only give hints. That it has settled is proved: every cluster repeats alone, and
//! no ship is on its way to anything. Growth is taken to go on once it has been regular for half the run.

use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::objects::{Ash, Counted, Dots, LinearGrowth, Naturalist, Rhythm};
use crate::platform::cancel::Canceller;
use crate::simulation::watch::{Attendance, Course};
use crate::simulation::{Outcome, SLICE, Setup, Simulation, Until, generation_after};

/// When to give up.
#[derive(Clone)]
pub(crate) struct Patience {
    pub generations: u64,
    /// The sum of all the generations' populations.
    pub work: u64,
    pub canceller: Canceller,
}

pub(crate) enum Destiny {
    /// All of it comes back, from its first generation on.
    Repeats(Outcome),
    /// After so many generations. It may leave nothing.
    Settles {
        lifespan: u64,
        objects: Counted,
    },
    /// The same after some generations, where its objects cannot be told.
    EntersACycle(Outcome),
    Grows(LinearGrowth),
    Unknown,
}

pub(crate) struct Follower<'a> {
    setup: Setup,
    options: Options,
    simulation: Simulation,
    naturalist: Option<&'a mut Naturalist>,
    patience: &'a Patience,
    /// From the first generation on.
    populations: Vec<u64>,
    work: u64,
    /// How long growth must last, before nothing in the first generation is likely to stop it.
    crossing_time: u64,
}

impl<'a> Follower<'a> {
    /// Without a `naturalist`, it can tell only that the whole repeats, dies or grows.
    pub fn new(
        setup: Setup,
        options: &Options,
        naturalist: Option<&'a mut Naturalist>,
        patience: &'a Patience,
    ) -> Result<Self> {
        const SLOW_SHIP: u64 = 16;
        let mut simulation = Simulation::from_setup(setup.clone(), options)?;
        let extent = simulation.bbox()?.map_or(0, |bbox| bbox.width.max(bbox.height));
        Ok(Self {
            populations: vec![simulation.population()?],
            setup,
            options: options.clone(),
            simulation,
            naturalist,
            patience,
            work: 0,
            crossing_time: extent.saturating_mul(SLOW_SHIP),
        })
    }

    pub fn populations(&self) -> &[u64] {
        &self.populations
    }

    /// The generations that it has gone.
    pub fn age(&self) -> u64 {
        self.populations.len() as u64 - 1
    }

    pub fn dots(&mut self) -> Result<Dots> {
        Ok(Dots::from(&self.simulation.cells()?))
    }

    /// Something that repeats as a whole is taken for ash, unless it `looks_at_the_whole`. After
    /// [`Destiny::Grows`], it can be followed further.
    pub fn follow(&mut self, looks_at_the_whole: bool) -> Result<Destiny> {
        self.follow_to(self.patience.generations, looks_at_the_whole)
    }

    /// The same, but it stops at this age, from which it can be followed further too.
    pub fn follow_to(&mut self, last: u64, looks_at_the_whole: bool) -> Result<Destiny> {
        loop {
            let age = self.age();
            if age >= last || self.is_spent() {
                return Ok(Destiny::Unknown);
            }
            self.count_to(last.min(age + (age / 4).max(128)))?;
            if let Some(destiny) = self.verdict(looks_at_the_whole)? {
                return Ok(destiny);
            }
        }
    }

    pub fn is_spent(&self) -> bool {
        self.work >= self.patience.work || self.patience.canceller.is_cancelled()
    }

    fn count_to(&mut self, age: u64) -> Result<()> {
        let target = generation_after(self.setup.generation, age)?;
        while self.simulation.generation() < target && !self.patience.canceller.is_cancelled() {
            let counted = self.simulation.count_toward(target, SLICE)?;
            self.work = counted.iter().fold(self.work, |work, &more| work.saturating_add(more));
            self.populations.extend(counted);
        }
        Ok(())
    }

    fn verdict(&mut self, looks_at_the_whole: bool) -> Result<Option<Destiny>> {
        if self.populations.last() == Some(&0) {
            let lifespan = self.populations.partition_point(|&population| population > 0) as u64;
            return Ok(Some(Destiny::Settles { lifespan, objects: Counted::new() }));
        }
        let Some(rhythm) = Rhythm::at_end_of(&self.populations) else {
            let evidence = (self.age() / 2).max(1024).max(self.crossing_time);
            return Ok(LinearGrowth::at_end_of(&self.populations, evidence).map(Destiny::Grows));
        };
        if looks_at_the_whole && (rhythm.since == 0 || self.naturalist.is_none()) {
            let mut copy = Simulation::from_setup(self.setup.clone(), &self.options)?;
            match cycle_within(&mut copy, self.age(), &self.patience.canceller)? {
                Some(cycle) if cycle.since == self.setup.generation => {
                    return Ok(Some(Destiny::Repeats(cycle)));
                }
                Some(cycle) if self.naturalist.is_none() => {
                    return Ok(Some(Destiny::EntersACycle(cycle)));
                }
                _ => {}
            }
        }
        let Some(ash) = self.ash(rhythm)?.filter(Ash::is_final) else { return Ok(None) };
        let objects = ash.objects();
        Ok(self.lifespan(&ash)?.map(|lifespan| Destiny::Settles { lifespan, objects }))
    }

    /// Whether the population is still as `growth` says far ahead, which a sawtooth's is not. That is
    /// taken on trust under a rule that HashLife lacks.
    pub fn keeps_to(&mut self, growth: &LinearGrowth) -> Result<bool> {
        const TIMES_ITS_AGE: u64 = 256;
        let options =
            Options { max_memory: self.options.max_memory, ..EngineKind::HashLife.into() };
        let Ok(mut probe) =
            Simulation::from_setup(self.simulation.replayable_from_here()?, &options)
        else {
            return Ok(true);
        };
        let (first, mut periods) = (probe.generation(), self.age() / growth.period);
        // In steps, since what leaves its course may then cost anything.
        while periods * growth.period <= TIMES_ITS_AGE * self.age() {
            let target = generation_after(first, periods * growth.period)?;
            while probe.generation() < target {
                if self.patience.canceller.is_cancelled() {
                    return Ok(false);
                }
                probe.advance(target, SLICE)?;
            }
            if i128::from(probe.population()?) != growth.population_after(periods) {
                return Ok(false);
            }
            periods *= 2;
        }
        Ok(true)
    }

    /// An object's period may be a multiple of its population's.
    fn ash(&mut self, rhythm: Rhythm) -> Result<Option<Ash>> {
        /// Cells times generations, in plain code.
        const MOST_WORK: u64 = 100_000_000;
        let calm = self.age() - rhythm.since;
        let Some(naturalist) = &mut self.naturalist else { return Ok(None) };
        let dots = Dots::from(&self.simulation.cells()?);
        let spans = [1, 4, 16, 256].map(|laps| laps * rhythm.period.max(4));
        let is_worth_it = |&span: &u64| {
            span == 4
                || span <= calm / 2
                    && span * dots.len() as u64 <= MOST_WORK
                    && !self.patience.canceller.is_cancelled()
        };
        Ok(spans.into_iter().take_while(is_worth_it).find_map(|span| naturalist.ash(&dots, span)))
    }

    /// The first generation whose cells are those of the `ash`, run backwards.
    fn lifespan(&self, ash: &Ash) -> Result<Option<u64>> {
        let back_to = |age: u64| age as i64 - self.age() as i64;
        let differs =
            |&age: &u64| ash.population_at(back_to(age)) != self.populations[age as usize];
        let earliest = (0..self.age()).rev().find(differs).map_or(0, |age| age + 1);
        let mut copy = Simulation::from_setup(self.setup.clone(), &self.options)?;
        for age in earliest..=self.age() {
            while copy.generation() < self.setup.generation + age {
                if self.patience.canceller.is_cancelled() {
                    return Ok(None);
                }
                copy.advance(self.setup.generation + age, SLICE)?;
            }
            if Dots::from(&copy.cells()?) == ash.at(back_to(age)) {
                return Ok(Some(age));
            }
        }
        Ok(None)
    }
}

/// Runs it until all its cells repeat, for at most so many generations.
pub(super) fn cycle_within(
    simulation: &mut Simulation,
    generations: u64,
    canceller: &Canceller,
) -> Result<Option<Outcome>> {
    let limit = simulation.generation().saturating_add(generations);
    let mut course =
        Course::new(Some(Until::Periodic), Some(limit), Attendance::Unattended, canceller.clone());
    while !canceller.is_cancelled() {
        if let Some(stop) = course.advance(simulation, u64::MAX, SLICE)? {
            return Ok(stop.outcome());
        }
    }
    Ok(None)
}
