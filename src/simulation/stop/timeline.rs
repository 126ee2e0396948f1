//! The way back to any generation of a run: a replay from its start, or from a snapshot.

use std::sync::Arc;
use std::time::Duration;

use crate::error::Result;
use crate::platform::cancel::Canceller;
use crate::settling::{Ash, Effort, Prover};
use crate::simulation::{InitialCells, ResolvedStart, Simulation};

/// A meeting that is nearer than this many generations is simply stepped to.
pub(crate) const SHORTEST_JUMP: u64 = 1 << 14;

/// Loading a snapshot takes about as long as stepping this many generations.
const GENERATIONS_PER_LOAD: u64 = 64;

/// Generations that the run jumped over, because nothing met in them. Checkpoints store this.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct Jump {
    pub from: u64,
    pub to: u64,
    /// What the proof took. A replay proves it again, which spares keeping the cells.
    effort: Effort,
}

pub(crate) struct Timeline {
    /// The run's cells follow from this, with no edit on the way.
    pub(super) origin: ResolvedStart,
    pub(super) jumps: Vec<Jump>,
    /// Copies of a small pattern from all over its run, oldest first.
    snapshots: Vec<ResolvedStart>,
    /// A copy of the generation at which the next replay is likely to begin.
    replay_start: Option<ResolvedStart>,
    prover: Prover,
    /// The latest ash that was proved, and the effort that it took.
    ash: Option<(Arc<Ash>, Effort)>,
}

impl Timeline {
    pub fn new(origin: ResolvedStart, canceller: Canceller) -> Self {
        let prover = Prover::new(origin.universe, origin.rule_pair(), canceller);
        let (jumps, snapshots) = Default::default();
        Self { origin, jumps, snapshots, replay_start: None, prover, ash: None }
    }

    /// The run's first generation.
    pub(super) fn first(&self) -> u64 {
        self.origin.generation.saturated()
    }

    /// Keeps a copy of the run's current cells, if they are few and the last copy is long ago.
    pub fn keep_snapshot(&mut self, run: &mut Simulation, population: u64) -> Result<()> {
        const MAX_POPULATION: u64 = 1 << 14;
        let last = self.snapshots.last().unwrap_or(&self.origin).generation.saturated();
        let spacing = ((last - self.first()) / 16).max(256);
        let is_due = run.generation() >= last.saturating_add(spacing);
        if is_due && population <= MAX_POPULATION && run.has_room_for_a_copy() {
            self.snapshots.push(run.replayable_from_here()?);
        }
        Ok(())
    }

    /// Keeps a copy of the current cells of `life`, for the next replay to begin at.
    pub(super) fn begin_replays_at(&mut self, life: &mut Simulation) -> Result<()> {
        self.replay_start = Some(life.replayable_from_here()?);
        Ok(())
    }

    /// The generation at which the last jump landed, or else the first.
    pub(super) fn last_landing(&self) -> u64 {
        self.jumps.last().map_or(self.first(), |jump| jump.to)
    }

    /// Tries to prove that the current cells of `life` are ash.
    pub fn prove(&mut self, life: &mut Simulation, effort: Effort) -> Result<Option<Arc<Ash>>> {
        if !self.prover.can_try(life.population()?) {
            return Ok(None);
        }
        let ash = self.prover.prove(&life.cells()?, life.generation(), effort).map(Arc::new);
        self.ash = ash.clone().map(|ash| (ash, effort));
        Ok(ash)
    }

    /// Whether the last proof showed that ships leave for ever, so that the cells never repeat.
    pub(super) fn flies_apart(&self) -> bool {
        self.ash.as_ref().is_some_and(|(ash, _)| ash.meeting().is_none() && ash.flies_apart())
    }

    /// The generation of the meeting that the last proof foresaw.
    pub(super) fn next_meeting(&self) -> Option<u64> {
        self.ash.as_ref()?.0.farthest_jump()
    }

    /// Jumps toward the meeting that the last proof foresaw, but not past `target`, if that is far
    /// enough to be worth it. It says whether it did.
    pub fn jump_toward(&mut self, life: &mut Simulation, target: u64) -> Result<bool> {
        let Some((ash, effort)) = &self.ash else { return Ok(false) };
        let to = ash.farthest_jump().map_or(0, |end| end.min(target));
        let distance = to.saturating_sub(life.generation());
        if distance < SHORTEST_JUMP {
            return Ok(false);
        }
        life.go_to(to, ash)?;
        life.tracking.meter.count(distance, 0);
        // A run that is to stop for pictures or rows goes over one flight in several jumps.
        self.jumps.pop_if(|jump| jump.from == ash.generation());
        self.jumps.push(Jump { from: ash.generation(), to, effort: *effort });
        Ok(true)
    }

    /// Works for about `slice` to bring `life` to generation `target`, which it may have passed.
    /// It says whether it is there.
    pub(super) fn seek(
        &mut self,
        life: &mut Simulation,
        target: u64,
        slice: Duration,
    ) -> Result<bool> {
        if let Some((ash, _)) = &self.ash
            && (ash.generation()..=ash.farthest_jump().unwrap_or(0)).contains(&target)
        {
            life.go_to(target, ash)?;
            return Ok(true);
        }
        let copies = self.snapshots.iter().chain(&self.replay_start);
        let nearest = copies
            .filter(|copy| copy.generation <= target.into())
            .max_by_key(|copy| copy.generation.saturated())
            .unwrap_or(&self.origin);
        let saving = nearest.generation.saturated().saturating_sub(life.generation());
        if life.generation() > target || saving > GENERATIONS_PER_LOAD {
            life.rewind(nearest)?;
        }
        let now = life.generation();
        let next_jump = self.jumps.iter().find(|jump| now < jump.to && jump.from < target).copied();
        let Some(jump) = next_jump else {
            life.advance(target, slice)?;
            return Ok(life.generation() == target);
        };
        let landing = jump.to.min(target);
        if now < jump.from {
            life.advance(jump.from, slice)?;
        } else if let Some(ash) = self.prove(life, jump.effort)?
            && ash.farthest_jump().is_some_and(|end| end > now)
        {
            life.go_to(landing.min(ash.farthest_jump().unwrap_or(landing)), &ash)?;
        } else {
            life.advance(landing, slice)?;
        }
        Ok(life.generation() == target)
    }
}

impl Simulation {
    /// Takes the cells that `ash` has in this generation, which must be this simulation's.
    pub(super) fn go_to(&mut self, generation: u64, ash: &Ash) -> Result<()> {
        let (cells, generation) = (InitialCells::list(ash.cells_at(generation)), generation.into());
        self.rewind(&ResolvedStart { cells, generation, ..self.start.clone() })
    }
}
