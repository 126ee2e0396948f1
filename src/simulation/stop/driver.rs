//! Steps a simulation toward a limit or a stop condition, in slices of time.

use std::time::Duration;

use super::detector::{Detector, Phase, SavedStopState};
use super::live_copy::LiveCopy;
use super::outcome::{Goal, Stop};
use crate::error::Result;
use crate::platform::cancel::Canceller;
use crate::simulation::{Simulation, check_can_repeat};

pub(crate) struct StopDriver {
    pub goal: Goal,
    /// Whether generations may be jumped over. It is false if every population is being recorded.
    pub may_jump: bool,
    /// From a checkpoint, until the detector takes it.
    pub saved: SavedStopState,
    /// `None` until the first generation has been looked at, and if there is no stop condition.
    detector: Option<Box<Detector>>,
    /// Under a History or Super rule: a second simulation with no marks, which is the one watched.
    live_copy: Option<Box<LiveCopy>>,
    canceller: Canceller,
}

impl StopDriver {
    pub fn new(goal: Goal, canceller: Canceller) -> Self {
        let saved = SavedStopState::default();
        Self { goal, may_jump: true, saved, detector: None, live_copy: None, canceller }
    }

    /// What a checkpoint of the current generation must keep.
    pub fn state_to_save(&self) -> SavedStopState {
        match &self.detector {
            Some(detector) => detector.state_to_save(self.live_copy.is_some()),
            None => self.saved.clone(),
        }
    }

    /// How many generations the run has jumped over.
    pub fn generations_jumped(&self) -> u64 {
        let jumps = self.detector.iter().flat_map(|detector| &detector.timeline.jumps);
        jumps.map(|jump| jump.to.saturating_sub(jump.from)).sum()
    }

    /// The generation of the last meeting that was foreseen.
    pub fn next_meeting(&self) -> Option<u64> {
        self.detector.as_ref()?.timeline.next_meeting()
    }

    /// Whether only the stop condition can end the run, and the pattern is still growing after a long time.
    pub fn may_never_end(&self) -> bool {
        self.goal.is_endless() && self.detector.as_ref().is_some_and(|it| it.is_still_growing())
    }

    /// Whether the simulation stands still while a probe works on a copy.
    pub fn is_probing(&self) -> bool {
        self.detector.as_ref().is_some_and(|detector| detector.phase.is_probing())
            || self.live_copy.as_ref().is_some_and(|copy| copy.is_going_back())
    }

    /// Looks at the current generation, then works for up to about `slice` toward `target`.
    pub fn advance(
        &mut self,
        simulation: &mut Simulation,
        target: u64,
        slice: Duration,
    ) -> Result<Option<Stop>> {
        if self.goal.until.is_none() {
            return self.step(simulation, target, slice);
        }
        check_can_repeat(simulation.rule())?;
        if !simulation.rule().has_history_states() {
            return self.watch_and_step(simulation, None, target, slice);
        }
        let mut copy = match self.live_copy.take() {
            Some(copy) => copy,
            None => {
                // Samples that count the marks cannot be compared with the copy's.
                if !self.saved.is_unmarked {
                    self.saved = SavedStopState::default();
                }
                LiveCopy::of(simulation, &self.canceller)?
            }
        };
        let mut stop = Ok(None);
        if copy.is_due(simulation) {
            stop = self.watch_and_step(&mut copy.simulation, copy.boundary, target, slice);
        }
        let copy = self.live_copy.insert(copy);
        if let Some(stop) = stop? {
            copy.note_stop(stop)?;
        }
        copy.lead(simulation, target, slice)
    }

    /// `boundary` is a state whose cells never change and do not count as live, if there is one.
    fn watch_and_step(
        &mut self,
        simulation: &mut Simulation,
        boundary: Option<u8>,
        mut target: u64,
        slice: Duration,
    ) -> Result<Option<Stop>> {
        let detector = match &mut self.detector {
            Some(detector) => detector,
            None => {
                let (goal, saved) = (self.goal, std::mem::take(&mut self.saved));
                let detector = Detector::new(simulation, goal, saved, boundary, &self.canceller)?;
                self.detector.insert(detector)
            }
        };
        if detector.phase.is_probing() {
            detector.advance_probe(simulation, self.goal, slice, &self.canceller)?;
            // If the probe has taken the run back, stop in this same call. Otherwise the caller would
            // record that earlier generation a second time.
            if !matches!(detector.phase, Phase::Ending(..)) {
                return Ok(None);
            }
        }
        if matches!(detector.phase, Phase::Watching) {
            let due = detector.look(simulation, self.goal, target)?;
            if self.may_jump && detector.jump_toward(simulation, self.goal, target)? {
                return Ok(None);
            }
            target = target.min(due);
        }
        match detector.phase {
            Phase::Ending(outcome, last) if simulation.generation() >= last => {
                Ok(Some(Stop::Found(outcome)))
            }
            Phase::Ending(_, last) => self.step(simulation, target.min(last), slice),
            Phase::Watching | Phase::RunningToTheLimit => self.step(simulation, target, slice),
            _ => Ok(None),
        }
    }

    fn step(&self, run: &mut Simulation, target: u64, slice: Duration) -> Result<Option<Stop>> {
        let limit = self.goal.limit.unwrap_or(u64::MAX);
        if run.generation() >= limit {
            return Ok(Some(Stop::Limit));
        }
        run.advance(target.min(limit), slice).map(|()| None)
    }
}
