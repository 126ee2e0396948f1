//! Finds a cycle that has closed by the end of a run, though no two looks have shown it.
//!
//! If the cells of now were here one period ago, then what followed then follows now. So a copy
//! that goes on for the widest gap between two looks passes the twin of a look, if there is a cycle.
//! It counts its populations on the way, and each that equals a look's makes a period suspect. The
//! twins of the later looks then refute that period by their population, or prove it by their hash.

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::inquiry::Inquiry;
use super::repeats::{Glimpse, Repeat, by_shape};
use crate::error::Result;
use crate::life::Digest;
use crate::simulation::Simulation;
use crate::simulation::fingerprint::Fingerprint;

pub(super) struct LastCheck {
    /// The last is of the generation where the run stands, and is hashed.
    looks: Vec<Glimpse>,
    now: u64,
    fingerprint: Fingerprint,
    seen: FxHashMap<Digest, u64>,
    by_population: FxHashMap<u64, Vec<usize>>,
    /// How many generations are counted.
    reach: u64,
    /// The populations from `now` on.
    ahead: Vec<u64>,
    /// The generations still to be visited, each with the looks whose twin it would be.
    agenda: BTreeMap<u64, Vec<usize>>,
    pub repeat: Option<Repeat>,
}

impl LastCheck {
    /// `looks` may be none: then it tries only the periods up to `least_reach`. It gives `None` if the
    /// looks have left nothing open.
    pub fn new(run: &mut Simulation, looks: &[Glimpse], least_reach: u64) -> Result<Option<Self>> {
        let now = run.generation();
        let mut looks: Vec<Glimpse> =
            looks.iter().copied().filter(|look| look.generation < now).collect();
        let ends = looks.iter().skip(1).map(|look| look.generation).chain([now]);
        let widest =
            looks.iter().zip(ends).map(|(look, end)| end - look.generation).max().unwrap_or(0);
        let has_seen_all = widest <= 1 && looks.iter().all(|look| look.shape.is_some());
        if has_seen_all && least_reach == 0 {
            return Ok(None);
        }
        let (population, fingerprint) = (run.population()?, Fingerprint::of(run)?);
        looks.push(Glimpse { generation: now, population, shape: Some(fingerprint.shape.0) });
        let mut by_population: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (index, look) in looks.iter().enumerate() {
            by_population.entry(look.population).or_default().push(index);
        }
        let reach = widest.max(least_reach).min(u64::MAX - now);
        Ok((reach > 0).then(|| Self {
            seen: by_shape(&looks),
            ahead: vec![population],
            agenda: BTreeMap::new(),
            repeat: None,
            looks,
            now,
            fingerprint,
            by_population,
            reach,
        }))
    }

    fn is_counting(&self) -> bool {
        self.ahead.len() as u64 <= self.reach
    }

    fn list_suspects(&mut self) {
        let mut visits = Vec::new();
        for (twin, population) in (self.now..=u64::MAX).zip(&self.ahead) {
            for &index in self.by_population.get(population).into_iter().flatten() {
                let period = twin - self.looks[index].generation;
                // Each period is taken up once, at the first look that lies within it.
                let is_first = index == 0 || self.now - self.looks[index - 1].generation > period;
                visits.extend(
                    (period > 0 && is_first).then(|| self.next_test(period, index)).flatten(),
                );
            }
        }
        for Appointment { generation, look } in visits {
            self.agenda.entry(generation).or_default().push(look);
        }
    }

    /// Where a period is tested next, unless the counted populations refute it from look `first` on.
    fn next_test(&self, period: u64, first: usize) -> Option<Appointment> {
        for (index, look) in self.looks.iter().enumerate().skip(first) {
            let twin = look.generation.checked_add(period)?;
            match self.ahead.get((twin - self.now) as usize) {
                Some(&population) if population == look.population => {}
                Some(_) => return None,
                None => return Some(Appointment { generation: twin, look: index }),
            }
        }
        // The copy is past the twin of now, but a multiple of a period is one too.
        let keeps_to_it =
            self.ahead.iter().zip(&self.ahead[period as usize..]).all(|(a, b)| a == b);
        let generation = self.now.checked_add((self.reach + 1).next_multiple_of(period))?;
        keeps_to_it.then_some(Appointment { generation, look: self.looks.len() - 1 })
    }

    fn visit(&mut self, life: &mut Simulation, suspects: Vec<usize>) -> Result<()> {
        let (twin, population) = (life.generation(), life.population()?);
        let mut is_worth_hashing = false;
        for index in
            suspects.into_iter().filter(|&index| self.looks[index].population == population)
        {
            if self.looks[index].shape.is_some() {
                is_worth_hashing = true;
            } else if let Some(next) =
                twin.checked_add(self.looks[index + 1].generation - self.looks[index].generation)
            {
                self.agenda.entry(next).or_default().push(index + 1);
            }
        }
        if is_worth_hashing && let Some(&within) = self.seen.get(&Fingerprint::of(life)?.shape) {
            self.repeat =
                Some(Repeat { fingerprint: self.fingerprint, distance: twin - within, within });
        }
        Ok(())
    }
}

struct Appointment {
    generation: u64,
    look: usize,
}

impl Inquiry for LastCheck {
    fn advance(&mut self, life: &mut Simulation, slice: Duration) -> Result<()> {
        if self.is_counting() {
            self.ahead.extend(life.count_toward(self.now + self.reach, slice)?);
            if !self.is_counting() {
                life.count_populations(false)?;
                self.list_suspects();
            }
        } else if let Some(next) = self.agenda.first_entry() {
            life.advance(*next.key(), slice)?;
            if life.generation() == *next.key() {
                let suspects = next.remove();
                self.visit(life, suspects)?;
            }
        }
        Ok(())
    }

    fn restart(&mut self) {
        self.ahead.truncate(1);
        self.agenda.clear();
    }

    fn is_over(&self) -> bool {
        self.repeat.is_some() || !self.is_counting() && self.agenda.is_empty()
    }
}
