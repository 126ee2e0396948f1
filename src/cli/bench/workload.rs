//! A [`Workload`] is a job to time, and a [`DigestCheck`] makes sure that every contender got the
//! same cells from it.

use std::collections::BTreeMap;

use crate::engine::{EngineKind, Options};
use crate::error::{Error, Result};
use crate::life::{EdgePair, Edges, Pattern, Rule, Size, Topology, Universe};
use crate::simulation::{Simulation, Start};

#[derive(Clone, Copy)]
pub(super) struct Workload {
    /// A built-in pattern's name. `None` is a soup of density 0.5.
    pub pattern: Option<&'static str>,
    /// Whether a soup under a rule table has uniformly random states, which are slow to make.
    pub has_every_state: bool,
    pub size: Option<Size>,
    pub topology: Topology,
    /// The shift, in cells, between a torus's top and bottom edges.
    pub shift: i32,
    pub rule: Rule,
    pub generations: u64,
}

impl Workload {
    pub fn soup(side: u32, generations: u64) -> Self {
        Self {
            pattern: None,
            has_every_state: true,
            size: Some(Size { width: side, height: side }),
            topology: Topology::Torus,
            shift: 0,
            rule: Rule::default(),
            generations,
        }
    }

    pub fn classic(name: &'static str, generations: u64) -> Self {
        let topology = Topology::Infinite;
        Self { pattern: Some(name), size: None, topology, ..Self::soup(0, generations) }
    }

    pub fn start(&self) -> Result<Start> {
        let start = match (self.pattern, self.size) {
            (Some(name), _) => Start::pattern(Pattern::named(name)?),
            (None, Some(size)) if self.has_every_state && self.rule.as_table().is_some() => {
                let mut random = fastrand::Rng::with_seed(0);
                let states: Vec<u8> =
                    (0..size.area()).map(|_| random.u16(..self.rule.states()) as u8).collect();
                Start::pattern(Pattern::from_slice(&states, size.width as usize)?)
            }
            _ => Start::soup(0.5, 0),
        };
        let start = match self.size {
            Some(size) if self.shift != 0 => start.universe(Universe::joined(
                size,
                Edges::ShiftedTorus { pair: EdgePair::TopAndBottom, shift: self.shift },
            )?),
            Some(size) => start.size(size),
            None => start,
        };
        Ok(start.topology(self.topology).rule(self.rule))
    }

    /// The arguments that make `lifewarp run` do this workload.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = vec![self.pattern.unwrap_or("--soup=0.5").to_owned()];
        arguments.extend(self.size.map(|size| format!("--size={size}")));
        arguments.push(format!("--topology={}", self.topology));
        arguments.push(match self.size {
            Some(Size { width, height }) if self.shift != 0 => {
                format!("--rule={}:T{width}{:+},{height}", self.rule, self.shift)
            }
            _ => format!("--rule={}", self.rule),
        });
        if let Some(randomness) = self.rule.randomness() {
            arguments.push(format!("--synchrony={}", randomness.synchrony()));
            arguments.push(format!("--noise={}", randomness.noise()));
        }
        arguments.push(format!("-n{}", self.generations));
        arguments
    }

    pub fn area(&self) -> u64 {
        self.size.map_or(0, Size::area)
    }

    pub fn run(&self, options: &Options) -> Result<Simulation> {
        let mut simulation = Simulation::with_options(&self.start()?, options)?;
        simulation.step(self.generations)?;
        Ok(simulation)
    }
}

struct Entry {
    workload: Workload,
    digest: String,
    /// The engine that first produced the digest.
    producer: String,
    /// Whether a different engine has produced the same digest.
    is_confirmed: bool,
}

#[derive(Default)]
pub(super) struct DigestCheck {
    /// Keyed by [`Workload::arguments`].
    entries: BTreeMap<Vec<String>, Entry>,
}

impl DigestCheck {
    /// Records the digest that the engine `producer` got. Fails if an earlier one differs.
    pub fn record(
        &mut self,
        workload: &Workload,
        producer: &str,
        digest: impl ToString,
    ) -> Result<()> {
        let digest = digest.to_string();
        let new = Entry {
            workload: *workload,
            digest: digest.clone(),
            producer: producer.into(),
            is_confirmed: false,
        };
        let entry = self.entries.entry(workload.arguments()).or_insert(new);
        if entry.digest != digest {
            return Err(Error::failed(format!(
                "no rate is reported, since the cells differ: on `lifewarp run {}`, {} gives the digest {} and {producer} gives {digest}",
                workload.arguments().join(" "),
                entry.producer,
                entry.digest
            )));
        }
        entry.is_confirmed |= entry.producer != producer;
        Ok(())
    }

    /// Checks each workload that only one engine ran, by running it again with another tile size
    /// and pass length.
    pub fn confirm(&mut self) -> Result<()> {
        /// About a minute's work for a CPU. A larger workload is checked on the GPU.
        const TOO_MANY_UPDATES: u128 = 1 << 44;
        let unconfirmed = self.entries.values().filter(|entry| !entry.is_confirmed);
        let workloads: Vec<Workload> = unconfirmed.map(|entry| entry.workload).collect();
        for workload in workloads {
            let updates = u128::from(workload.area()) * u128::from(workload.generations);
            let is_heavy = workload.pattern.is_none() && updates > TOO_MANY_UPDATES;
            let run_on = |engine| {
                let tuning = "tile-rows=128,generations=4".into();
                workload.run(&Options { engine, tuning, ..Options::default() })
            };
            let mut rerun = match (!is_heavy).then(|| run_on(EngineKind::Cpu)) {
                None | Some(Err(Error::TooLarge(_))) => run_on(EngineKind::Gpu)?,
                Some(rerun) => rerun?,
            };
            self.record(&workload, "a second run with other tiles", rerun.census()?.digest)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_digest_stops_the_report() {
        let (workload, mut digests) = (Workload::soup(64, 10), DigestCheck::default());
        digests.record(&workload, "a broken engine", "0".repeat(32)).unwrap();
        assert!(
            digests
                .confirm()
                .unwrap_err()
                .to_string()
                .contains("a broken engine gives the digest 000")
        );
    }
}
