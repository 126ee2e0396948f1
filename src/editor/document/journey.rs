//! A way through the history that is being gone, and what it takes to call that off.

use std::collections::VecDeque;
use std::time::Duration;

use crate::editor::history::{Change, ChapterId, History, Leg, Moment};
use crate::editor::undo::UndoMarks;
use crate::engine::Options;
use crate::error::Result;
use crate::simulation::{Setup, Simulation};

pub(super) struct Journey {
    pub destination: Moment,
    pub legs: VecDeque<Leg>,
    pub origin: Moment,
    /// As they were before it.
    pub marks: UndoMarks,
    pub way_back: WayBack,
}

pub(super) enum WayBack {
    /// It has only run forwards, so it can stop where it is.
    Needless,
    Copy(Box<Setup>),
    /// The cells were too many to copy, and the replay has a simulation of its own.
    Parked(Box<Simulation>),
    /// It is another journey: there was no memory for that, or only edits were made or taken back.
    Replay,
}

/// What a journey moves.
pub(super) struct Traveller<'a> {
    pub simulation: &'a mut Simulation,
    pub chapter: &'a mut ChapterId,
    pub history: &'a mut History,
    pub options: &'a Options,
}

impl Traveller<'_> {
    pub fn restore(&mut self, setup: Setup, chapter: ChapterId) -> Result<()> {
        let simulation = &mut *self.simulation;
        match (setup.rule, setup.universe) == (simulation.setup().rule, simulation.universe()) {
            true => simulation.rewind(&setup)?,
            false => *simulation = Simulation::from_setup(setup, self.options)?,
        }
        simulation.disown_origin();
        *self.chapter = chapter;
        Ok(())
    }
}

impl Journey {
    /// Goes the next leg, or about `slice` of it.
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

    /// Takes the cells of `setup`. If a replay is to follow, the present ones are kept.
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
