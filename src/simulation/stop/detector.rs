//! What a stop driver has learnt about its run, and when it is worth trying to learn more.

use std::sync::Arc;

use super::final_check::FinalCheck;
use super::outcome::Outcome;
use super::period::Goal;
use super::sampler::{LONGEST_INTERVAL, Sample, Sampler};
use super::timeline::{Jump, Timeline};
use crate::error::Result;
use crate::platform::cancel::Canceller;
use crate::settling::Ash;
use crate::simulation::Simulation;

/// What the proof of settling has shown so far.
pub(super) enum ProofState {
    /// Nothing yet. A periodic population has it tried at once, and otherwise it waits for `due`.
    Open { due: u64 },
    /// The pattern has settled, but the run waits for its cells to repeat.
    NotWanted,
    /// The run is to end on `outcome` at generation `last`, unless a cycle closes first.
    Done { outcome: Outcome, last: u64, ash: Arc<Ash> },
}

pub(super) struct Detector {
    pub timeline: Timeline,
    pub sampler: Sampler,
    pub proof: ProofState,
    /// No proof is tried before this generation: one has just failed, or has foreseen a meeting there.
    pub next_attempt: u64,
    /// The generation of the last [`FinalCheck`].
    pub checked_at: Option<u64>,
    /// The generations that a resumed job went through before any were sampled.
    unsampled: u64,
}

impl Detector {
    /// A run that goes on from a checkpoint is given the samples and the jumps that were `saved` in it.
    pub fn begin(
        run: &mut Simulation,
        may_be_coarse: bool,
        saved: Option<(Vec<Sample>, Vec<Jump>)>,
        canceller: &Canceller,
    ) -> Result<Box<Self>> {
        let (now, origin, is_resumed) = (run.generation(), run.replayable()?, saved.is_some());
        let (mut samples, mut jumps) = saved.unwrap_or_default();
        samples.retain(|sample| (origin.generation.saturated()..now).contains(&sample.generation));
        samples.sort_by_key(|sample| sample.generation);
        samples.dedup_by_key(|sample| sample.generation);
        jumps.retain(|jump| origin.generation.saturated() <= jump.from && jump.from < jump.to);
        jumps.iter_mut().for_each(|jump| jump.to = jump.to.min(now));
        let first_sampled = samples.first().map_or(now, |sample| sample.generation);
        let unsampled = if is_resumed {
            first_sampled.saturating_sub(origin.generation.saturated())
        } else {
            0
        };
        let mut timeline = Timeline::new(origin, canceller.clone());
        timeline.jumps = jumps;
        Ok(Box::new(Self {
            timeline,
            sampler: Sampler::new(now, may_be_coarse, samples),
            proof: ProofState::Open { due: 0 },
            next_attempt: 0,
            checked_at: None,
            unsampled,
        }))
    }

    /// The generations since the start or the last jump.
    pub fn age(&self, now: u64) -> u64 {
        now.saturating_sub(self.timeline.last_landing())
    }

    /// For a run that is about to end. It gives `None` if no cycle can have been missed.
    pub fn final_check(&mut self, run: &mut Simulation, goal: Goal) -> Result<Option<FinalCheck>> {
        self.checked_at = Some(run.generation());
        if goal.takes_any_cycle {
            // The check runs for as long as the widest gap between samples, so it leaves jumps out.
            let samples = &self.sampler.samples;
            let landing = self.timeline.last_landing();
            let first = samples.partition_point(|sample| sample.generation < landing);
            return FinalCheck::new(run, &samples[first..], self.unsampled.min(LONGEST_INTERVAL));
        }
        match self.sampler.latest {
            [Some(before), Some(now)]
                if before.generation + 1 == now.generation
                    && before.population != now.population =>
            {
                Ok(None)
            }
            _ => {
                let has_stepped = run.generation() > self.timeline.origin.generation.saturated();
                FinalCheck::new(run, &[], has_stepped.into())
            }
        }
    }
}
