//! The pattern in the window: it runs, takes edits, and travels through its own history.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::history::{Change, ChapterId, History, Leg, Moment};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::life::{Cells, Rect, Rule, Universe};
use crate::numbers::{excess, saturated};
use crate::run::Player;
use crate::simulation::{Seed, Setup, Simulation, Until, check_rule};

/// Work that takes no longer than this is done on the spot, so that input keeps its order.
const AT_ONCE: Duration = Duration::from_millis(20);
/// Copying more cells than this for a keyframe would be felt.
const MOST_KEYFRAME_CELLS: u64 = 1 << 25;
/// When edits hold more than this, the past is forgotten.
const MOST_HISTORY_BYTES: u64 = 2 << 30;

/// Differs whenever the cells do.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub revision: u64,
    pub generation: BigUint,
}

pub(crate) struct Document {
    pub player: Player,
    pub options: Options,
    history: History,
    chapter: ChapterId,
    /// The chapter that was last opened or saved.
    saved: Option<ChapterId>,
    journey: VecDeque<Leg>,
    destination: Option<Moment>,
    revision: u64,
    /// Running time that may still pass before a keyframe is worth its cost.
    until_keyframe: Duration,
}

impl Document {
    pub fn new(player: Player, options: Options) -> Self {
        let mut history = History::new(player.run.simulation.setup().clone());
        // It may be running already.
        history.mark(Moment { chapter: History::FIRST, generation: player.generation() });
        Self {
            history,
            player,
            options,
            chapter: History::FIRST,
            saved: Some(History::FIRST),
            journey: VecDeque::new(),
            destination: None,
            revision: 0,
            until_keyframe: Duration::from_millis(200),
        }
    }

    /// Starts afresh. After an error nothing has changed.
    pub fn replace(&mut self, setup: Setup) -> Result<()> {
        self.player.run.simulation = Simulation::from_setup(setup.clone(), &self.options)?;
        (self.history, self.chapter, self.saved) =
            (History::new(setup), History::FIRST, Some(History::FIRST));
        self.stop();
        self.changed();
        Ok(())
    }

    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.player.run.simulation
    }

    pub fn rule(&self) -> Rule {
        self.player.run.simulation.rule()
    }

    pub fn universe(&self) -> Universe {
        self.player.run.simulation.universe()
    }

    pub fn stamp(&self) -> Stamp {
        Stamp { revision: self.revision, generation: self.player.generation() }
    }

    fn now(&self) -> Moment {
        Moment { chapter: self.chapter, generation: self.player.generation() }
    }

    /// Where it is, or will be once it has finished travelling.
    fn moment(&self) -> Moment {
        self.destination.clone().unwrap_or_else(|| self.now())
    }

    /// Whether the cells are those of some other moment, on the way to the one that is wanted.
    pub fn is_away(&self) -> bool {
        self.destination.is_some()
    }

    /// The generation that it is working toward, if it is not just playing.
    pub fn goal(&self) -> Option<BigUint> {
        self.destination.clone().map(|moment| moment.generation).or(self.player.destination())
    }

    /// Running alone loses nothing, since it can be done again.
    pub fn has_unsaved_edits(&self) -> bool {
        self.saved != Some(self.moment().chapter)
    }

    pub fn mark_saved(&mut self) {
        self.saved = Some(self.chapter);
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo(self.moment())
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    pub fn can_go_back(&self) -> bool {
        self.moment().generation > self.history.first_generation()
    }

    /// Makes the present a moment that undo comes back to.
    pub fn mark(&mut self) {
        self.history.mark(self.moment());
    }

    pub fn toggle(&mut self) {
        if self.goal().is_some() {
            return self.stop();
        }
        if !self.player.is_playing() {
            self.mark();
        }
        self.player.toggle();
    }

    /// Runs as fast as it can until the condition holds.
    pub fn run_until(&mut self, until: Until) {
        self.stop();
        self.mark();
        self.player.run_until(until);
    }

    /// Pauses wherever it has got to.
    pub fn stop(&mut self) {
        self.player.pause();
        if self.is_away() {
            self.arrive();
        }
    }

    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.go_to(self.goal().unwrap_or(self.now().generation) + generations)
    }

    pub fn step_back(&mut self) -> Result<()> {
        self.go_to(self.moment().generation.max(1u8.into()) - 1u8)
    }

    /// Goes back to the first generation, with the edits that were made in it.
    pub fn reset(&mut self) -> Result<()> {
        self.go_to(self.history.first_generation())
    }

    /// A generation before the first is taken as the first.
    pub fn go_to(&mut self, generation: BigUint) -> Result<()> {
        self.player.run.simulation.check_reach(&generation)?;
        self.mark();
        if generation > self.now().generation && self.destination.is_none() {
            self.player.reach(generation);
            return self.work(AT_ONCE);
        }
        self.travel(self.history.earlier(self.moment(), generation))
    }

    pub fn undo(&mut self) -> Result<()> {
        self.history.undo(self.moment()).map_or(Ok(()), |moment| self.travel(moment))
    }

    pub fn redo(&mut self) -> Result<()> {
        self.history.redo(self.moment()).map_or(Ok(()), |moment| self.travel(moment))
    }

    fn travel(&mut self, to: Moment) -> Result<()> {
        self.player.pause();
        self.simulation().count_populations(false)?;
        (self.journey, self.destination) = (self.history.route(self.now(), to.clone()), Some(to));
        self.work(AT_ONCE)
    }

    pub fn check_present(&self) -> Result<()> {
        match self.is_away() {
            true => Err(Error::input(
                "the pattern is still being replayed: wait a moment, or press Esc to stop where it is",
            )),
            false => Ok(()),
        }
    }

    /// Replaces `rect` by what `change` makes of it. Undo takes back all since the last [`Self::mark`].
    pub fn patch(&mut self, rect: Rect, change: impl FnOnce(&Cells) -> Cells) -> Result<()> {
        self.check_present()?;
        let before = self.simulation().cells_in(rect)?;
        let after = change(&before);
        if after != before {
            self.simulation().set_cells(rect, &after)?;
            self.record(Change::Patch { rect, before, after })?;
        }
        Ok(())
    }

    /// Replaces all the cells, and perhaps the rule and the grid, as one edit.
    pub fn begin(&mut self, seed: Seed, rule: Rule, universe: Universe) -> Result<()> {
        self.check_present()?;
        check_rule(&rule, universe)?;
        let before = self.now();
        let setup = Setup {
            seed,
            rule,
            universe,
            generation: saturated(&before.generation),
            beyond: excess(&before.generation),
            ..self.player.run.simulation.setup().clone()
        };
        self.player.run.simulation = Simulation::from_setup(setup.clone(), &self.options)?;
        self.history.mark(before);
        self.record(Change::Begin(setup))
    }

    fn record(&mut self, change: Change) -> Result<()> {
        self.chapter = self.history.add(self.now(), change);
        if self.history.bytes > MOST_HISTORY_BYTES {
            self.history = History::new(self.simulation().replayable_from_here()?);
            (self.chapter, self.saved) = (History::FIRST, None);
        }
        self.changed();
        Ok(())
    }

    fn changed(&mut self) {
        self.revision += 1;
        self.player.start_over();
    }

    /// How long until there is work to do. `None` is for ever.
    pub fn idle_for(&self) -> Option<Duration> {
        self.destination.as_ref().map(|_| Duration::ZERO).or(self.player.idle_for())
    }

    pub fn work(&mut self, slice: Duration) -> Result<()> {
        let started = Instant::now();
        if self.destination.is_none() {
            self.player.work(slice)?;
            self.until_keyframe = self.until_keyframe.saturating_sub(started.elapsed());
            return if self.until_keyframe.is_zero() { self.take_keyframe() } else { Ok(()) };
        }
        while let Some(leg) = self.journey.pop_front() {
            self.go(leg, slice).inspect_err(|_| self.arrive())?;
            if started.elapsed() >= slice && !self.journey.is_empty() {
                return Ok(());
            }
        }
        self.arrive();
        Ok(())
    }

    /// Finishes a journey, however long it takes.
    pub fn come_back(&mut self) -> Result<()> {
        while self.is_away() {
            self.work(AT_ONCE)?;
        }
        Ok(())
    }

    fn go(&mut self, leg: Leg, slice: Duration) -> Result<()> {
        let simulation = &mut self.player.run.simulation;
        match leg {
            Leg::Restore(setup, chapter) => {
                match (setup.rule, setup.universe) == (simulation.rule(), simulation.universe()) {
                    true => simulation.rewind(&setup)?,
                    false => *simulation = Simulation::from_setup(*setup, &self.options)?,
                }
                simulation.disown_origin();
                self.chapter = chapter;
            }
            Leg::Advance(ref generation) => {
                simulation.advance_far(generation, slice)?;
                if simulation.exact_generation().0 < *generation {
                    self.journey.push_front(leg);
                }
            }
            Leg::Apply(chapter) | Leg::Revert(chapter) => {
                if let Change::Patch { rect, before, after } = self.history.change(chapter) {
                    let is_back = matches!(leg, Leg::Revert(_));
                    simulation.set_cells(*rect, if is_back { before } else { after })?;
                    self.chapter =
                        self.history.parent(chapter).filter(|_| is_back).unwrap_or(chapter);
                }
            }
            Leg::Keyframe => self.take_keyframe()?,
        }
        Ok(())
    }

    fn arrive(&mut self) {
        self.journey.clear();
        self.destination = None;
        if let Change::Begin(setup) = self.history.change(self.chapter) {
            self.player.run.simulation.set_origin(setup.clone());
        }
        self.changed();
    }

    fn take_keyframe(&mut self) -> Result<()> {
        let started = Instant::now();
        if self.player.run.simulation.slabs(Rect::EVERYWHERE, MOST_KEYFRAME_CELLS).len() <= 1 {
            let setup = self.simulation().replayable_from_here()?;
            self.history.add_keyframe(self.chapter, setup);
        }
        self.until_keyframe = (20 * started.elapsed()).max(Duration::from_millis(200));
        Ok(())
    }
}
