//! Moves the simulation to another moment of the history, in slices, and in a way that can be
//! cancelled.

use std::collections::VecDeque;
use std::time::Duration;

use crate::editor::history::{Change, ChapterId, History, Leg, Moment};
use crate::editor::undo::UndoMarks;
use crate::engine::Options;
use crate::error::Result;
use crate::simulation::{Setup, Simulation};

/// A move through the history that is in progress.
pub(super) struct Journey {
    pub destination: Moment,
    /// The steps still to do.
    pub legs: VecDeque<Leg>,
    pub origin: Moment,
    /// The undo stacks before the seek, to restore if it is cancelled.
    pub marks: UndoMarks,
    pub way_back: WayBack,
}

/// How to return to the origin if the seek is cancelled.
pub(super) enum WayBack {
    /// The seek has only run forwards, so it can simply stop.
    Needless,
    /// Load this copy of the cells.
    Copy(Box<Setup>),
    /// Swap the original simulation back in. It was too large to copy, so the seek uses a second
    /// one.
    Parked(Box<Simulation>),
    /// Seek back to the origin. Either there was no memory for a copy, or only patches were applied
    /// or undone.
    Replay,
}

/// The parts of a document that a seek changes.
pub(super) struct Traveller<'a> {
    pub simulation: &'a mut Simulation,
    pub chapter: &'a mut ChapterId,
    pub history: &'a mut History,
    pub options: &'a Options,
}

impl Traveller<'_> {
    /// Loads `setup` into the simulation, rebuilding it if the rule or the grid differs.
    pub fn restore(&mut self, setup: Setup, chapter: ChapterId) -> Result<()> {
        let simulation = &mut *self.simulation;
        if (setup.rule, setup.universe) == (simulation.setup().rule, simulation.universe()) {
            simulation.rewind(&setup)?;
        } else {
            *simulation = Simulation::from_setup(setup, self.options)?;
        }
        simulation.disown_origin();
        *self.chapter = chapter;
        Ok(())
    }
}

impl Journey {
    /// Does the next step, or as much of it as fits in about `slice`.
    pub fn go_on(&mut self, mut traveller: Traveller<'_>, slice: Duration) -> Result<()> {
        let Some(leg) = self.legs.pop_front() else { return Ok(()) };
        match leg {
            Leg::Restore(setup, chapter) => self.leave_for(*setup, chapter, traveller)?,
            Leg::Advance(ref generation) => {
                traveller.simulation.advance_far(generation, slice)?;
                if traveller.simulation.exact_generation().0 < *generation {
                    self.legs.push_front(leg);
                }
            }
            Leg::Apply(chapter) | Leg::Revert(chapter) => {
                if matches!(self.way_back, WayBack::Needless) {
                    self.way_back = WayBack::Replay;
                }
                let Traveller { simulation, history, .. } = &mut traveller;
                if let Change::Patch { rect, before, after } = history.change(chapter) {
                    let is_back = matches!(leg, Leg::Revert(_));
                    simulation.set_cells(*rect, if is_back { before } else { after })?;
                    *traveller.chapter =
                        history.parent(chapter).filter(|_| is_back).unwrap_or(chapter);
                }
            }
            Leg::Keyframe => {
                traveller.history.add_keyframe(*traveller.chapter, traveller.simulation)?
            }
        }
        Ok(())
    }

    /// Loads `setup`. If a replay will follow, first keeps the current cells so that it can be
    /// cancelled.
    fn leave_for(
        &mut self,
        setup: Setup,
        chapter: ChapterId,
        mut traveller: Traveller<'_>,
    ) -> Result<()> {
        if !matches!(self.way_back, WayBack::Needless) {
            return traveller.restore(setup, chapter);
        }
        self.way_back = WayBack::Replay;
        let simulation = &mut *traveller.simulation;
        let is_at_origin = *traveller.chapter == self.origin.chapter
            && simulation.exact_generation().0 == self.origin.generation;
        if !is_at_origin || setup.exact_generation() == self.destination.generation {
            return traveller.restore(setup, chapter);
        }
        if History::is_quick_to_copy(simulation) {
            self.way_back = WayBack::Copy(Box::new(simulation.replayable_from_here()?));
        } else if simulation.has_room_for_a_copy()
            && let Ok(mut second) = Simulation::from_setup(setup.clone(), traveller.options)
        {
            second.disown_origin();
            self.way_back = WayBack::Parked(Box::new(std::mem::replace(simulation, second)));
            *traveller.chapter = chapter;
            return Ok(());
        }
        traveller.restore(setup, chapter)
    }
}
