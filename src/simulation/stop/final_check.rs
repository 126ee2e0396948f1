//! Finds a cycle that has closed by the end of a run, though no two samples have shown it.
//!
//! If the current cells were also there one period ago, then the generations that come next repeat
//! those that came then, and one of those was sampled. So a copy runs on for as long as the widest
//! gap between two samples, and counts its populations. Each population that equals a sample's
//! suggests a period. The later samples then refute that period by their populations, or prove it by
//! their hashes.

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::probe::Probe;
use super::timeline::Timeline;
use crate::error::Result;
use crate::life::Digest;
use crate::simulation::Simulation;
use crate::simulation::fingerprint::{Fingerprint, Repeat};
use crate::simulation::sampler::{Sample, by_shape};

pub(super) struct FinalCheck {
    /// The last is of the run's current generation, and is hashed.
    samples: Vec<Sample>,
    now: u64,
    fingerprint: Fingerprint,
    by_shape: FxHashMap<Digest, Sample>,
    by_population: FxHashMap<u64, Vec<usize>>,
    /// How many generations past `now` have their population counted.
    reach: u64,
    /// The populations from `now` on.
    pub populations_ahead: Vec<u64>,
    /// How many of those have had their suspects listed.
    listed: usize,
    /// The generations still to be visited, each with the samples that it would repeat.
    planned: BTreeMap<u64, Vec<usize>>,
    pub repeat: Option<Repeat>,
}

impl FinalCheck {
    /// `samples` may be none: then it tries only the periods up to `least_reach`. It gives `None` if the
    /// samples have left nothing open.
    pub fn new(run: &mut Simulation, samples: &[Sample], least_reach: u64) -> Result<Option<Self>> {
        let now = run.generation();
        let mut samples: Vec<Sample> =
            samples.iter().copied().filter(|sample| sample.generation < now).collect();
        let ends = samples.iter().skip(1).map(|sample| sample.generation).chain([now]);
        let widest = samples
            .iter()
            .zip(ends)
            .map(|(sample, end)| end - sample.generation)
            .max()
            .unwrap_or(0);
        let has_seen_all = widest <= 1 && samples.iter().all(|sample| sample.shape.is_some());
        if has_seen_all && least_reach == 0 {
            return Ok(None);
        }
        let (population, fingerprint) = (run.population()?, Fingerprint::of(run)?);
        samples.push(fingerprint.as_sample(now, population));
        let mut by_population: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (index, sample) in samples.iter().enumerate() {
            by_population.entry(sample.population).or_default().push(index);
        }
        let reach = widest.max(least_reach).min(u64::MAX - now);
        Ok((reach > 0).then(|| Self {
            by_shape: by_shape(&samples),
            listed: 0,
            populations_ahead: vec![population],
            planned: BTreeMap::new(),
            repeat: None,
            samples,
            now,
            fingerprint,
            by_population,
            reach,
        }))
    }

    fn is_counting(&self) -> bool {
        self.populations_ahead.len() as u64 <= self.reach
    }

    /// Finds each period that the next counted population allows, and plans where to test it.
    fn list_suspects(&mut self) {
        let later = self.now + self.listed as u64;
        let alike = self.by_population.get(&self.populations_ahead[self.listed]);
        self.listed += 1;
        for &index in alike.into_iter().flatten() {
            let period = later - self.samples[index].generation;
            // Each period is taken up once, at the first sample that lies within it.
            let is_first = index == 0 || self.now - self.samples[index - 1].generation > period;
            if period > 0
                && is_first
                && let Some(Comparison { generation, sample }) = self.next_test(period, index)
            {
                // One hash is compared with all the hashed samples at once.
                let Sample { population, shape, .. } = self.samples[sample];
                let is_as_good = |&other: &usize| {
                    let other = self.samples[other];
                    shape.is_some() && other.shape.is_some() && other.population == population
                };
                let suspects = self.planned.entry(generation).or_default();
                if !suspects.iter().any(is_as_good) {
                    suspects.push(sample);
                }
            }
        }
    }

    /// Where `period` is to be tested next. It is `None` if the counted populations refute it for
    /// some sample from number `first` on.
    fn next_test(&self, period: u64, first: usize) -> Option<Comparison> {
        for (index, sample) in self.samples.iter().enumerate().skip(first) {
            let later = sample.generation.checked_add(period)?;
            match self.populations_ahead.get((later - self.now) as usize) {
                Some(&population) if population == sample.population => {}
                Some(_) => return None,
                None => return Some(Comparison { generation: later, sample: index }),
            }
        }
        // The copy has already passed `now + period`, but a multiple of a period is a period too.
        let has_this_period = self
            .populations_ahead
            .iter()
            .zip(&self.populations_ahead[period as usize..])
            .all(|(a, b)| a == b);
        let generation = self.now.checked_add((self.reach + 1).next_multiple_of(period))?;
        has_this_period.then_some(Comparison { generation, sample: self.samples.len() - 1 })
    }

    /// Compares the current generation with each of the `suspects`, which are numbers of samples.
    fn visit(&mut self, life: &mut Simulation, suspects: Vec<usize>) -> Result<()> {
        let (later, population) = (life.generation(), life.population()?);
        let mut is_worth_hashing = false;
        for index in
            suspects.into_iter().filter(|&index| self.samples[index].population == population)
        {
            if self.samples[index].shape.is_some() {
                is_worth_hashing = true;
            } else if let Some(next) = later
                .checked_add(self.samples[index + 1].generation - self.samples[index].generation)
            {
                self.planned.entry(next).or_default().push(index + 1);
            }
        }
        if is_worth_hashing && let Some(&earlier) = self.by_shape.get(&Fingerprint::of(life)?.shape)
        {
            let distance = later - earlier.generation;
            self.repeat = Some(Repeat { fingerprint: self.fingerprint, earlier, distance });
        }
        Ok(())
    }
}

/// A generation that is to be compared with a sample.
struct Comparison {
    generation: u64,
    sample: usize,
}

impl Probe for FinalCheck {
    fn advance(&mut self, life: &mut Simulation, _: &mut Timeline, slice: Duration) -> Result<()> {
        if self.is_counting() {
            self.populations_ahead.extend(life.count_toward(self.now + self.reach, slice)?);
            if !self.is_counting() {
                life.count_populations(false)?;
            }
        } else if self.listed < self.populations_ahead.len() {
            self.list_suspects();
        } else if let Some(next) = self.planned.first_entry() {
            life.advance(*next.key(), slice)?;
            if life.generation() == *next.key() {
                let suspects = next.remove();
                self.visit(life, suspects)?;
            }
        }
        Ok(())
    }

    fn restart(&mut self) {
        self.populations_ahead.truncate(1);
        self.planned.clear();
        self.listed = 0;
    }

    fn is_over(&self) -> bool {
        self.repeat.is_some() || self.listed as u64 > self.reach && self.planned.is_empty()
    }
}
