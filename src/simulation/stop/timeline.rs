//! What is known of a run's past, and the way back to any generation of it.

use std::sync::Arc;
use std::time::Duration;

use crate::error::Result;
use crate::platform::cancel::Canceller;
use crate::settling::{Ash, Effort, Prover};
use crate::simulation::{InitialCells, ResolvedStart, Simulation};

/// A meeting that is nearer than this many generations is simply stepped to.
pub(crate) const SHORTEST_JUMP: u64 = 1 << 14;

/// Generations that the run jumped over, because nothing met in them. Checkpoints store this.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct Jump {
    pub from: u64,
    pub to: u64,
    /// What the proof took. A replay proves it again, which spares keeping the cells.
    effort: Effort,
}

/// The populations of consecutive generations.
struct Populations {
    first: u64,
    counts: Vec<u64>,
}

pub(crate) struct Timeline {
    /// The run's cells follow from this, with no edit on the way.
    pub(super) origin: ResolvedStart,
    pub(super) jumps: Vec<Jump>,
    /// Oldest first. A jump leaves a gap.
    populations: Vec<Populations>,
    prover: Prover,
    /// The latest ash that was proved, and the effort that it took.
    ash: Option<(Arc<Ash>, Effort)>,
}

impl Timeline {
    pub fn new(origin: ResolvedStart, canceller: Canceller) -> Self {
        let prover = Prover::new(origin.universe, origin.rule_pair(), canceller);
        Self { origin, jumps: Vec::new(), populations: Vec::new(), prover, ash: None }
    }

    pub fn record_population(&mut self, generation: u64, population: u64) {
        match self.populations.last_mut() {
            Some(last) if last.first + last.counts.len() as u64 == generation => {
                last.counts.push(population);
            }
            _ => self.populations.push(Populations { first: generation, counts: vec![population] }),
        }
    }

    /// The populations since the last jump, oldest first.
    pub fn latest_populations(&self) -> &[u64] {
        self.populations.last().map_or(&[], |last| &last.counts)
    }

    /// Keeps the memory of an endless run bounded.
    pub(super) fn forget_old_populations(&mut self) {
        const MOST_KEPT: usize = 1 << 20;
        const MOST_STRETCHES: usize = 16;
        self.populations.drain(..self.populations.len().saturating_sub(MOST_STRETCHES));
        if let Some(last) = self.populations.last_mut().filter(|last| last.counts.len() > MOST_KEPT)
        {
            let dropped = last.counts.len() - MOST_KEPT / 2;
            last.counts.drain(..dropped);
            last.first += dropped as u64;
        }
    }

    /// Each generation whose population was recorded, with that population, from the latest back.
    pub(super) fn populations_backward(&self) -> impl Iterator<Item = (u64, u64)> {
        self.populations.iter().rev().flat_map(|Populations { first, counts }| {
            counts.iter().enumerate().rev().map(move |(age, &count)| (first + age as u64, count))
        })
    }

    /// The generation at which the last jump landed, or else the first.
    pub(super) fn last_landing(&self) -> u64 {
        self.jumps.last().map_or(self.origin.generation.saturated(), |jump| jump.to)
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
        if life.generation() > target {
            life.rewind(&self.origin)?;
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
