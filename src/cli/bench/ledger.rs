//! The exercises that contenders run, and the check that they all got the same cells.

use std::collections::BTreeMap;

use crate::engine::{EngineKind, Options};
use crate::error::{Error, Result};
use crate::life::{Edges, Pair, Pattern, Rule, Size, Topology, Universe};
use crate::simulation::{Simulation, Start};

#[derive(Clone, Copy)]
pub(super) struct Exercise {
    /// A built-in pattern's name. With none it is a soup of one half, or of all a table's states.
    pub pattern: Option<&'static str>,
    pub size: Option<Size>,
    pub topology: Topology,
    /// How far a torus is shifted along its top and bottom.
    pub shift: i32,
    pub rule: Rule,
    pub generations: u64,
}

impl Exercise {
    pub fn soup(side: u32, generations: u64) -> Self {
        let size = Some(Size { width: side, height: side });
        Self {
            pattern: None,
            size,
            topology: Topology::Torus,
            shift: 0,
            rule: Rule::default(),
            generations,
        }
    }

    pub fn classic(name: &'static str, generations: u64) -> Self {
        Self {
            pattern: Some(name),
            size: None,
            topology: Topology::Infinite,
            shift: 0,
            rule: Rule::default(),
            generations,
        }
    }

    pub fn start(&self) -> Result<Start> {
        let start = match (self.pattern, self.size) {
            (Some(name), _) => Start::pattern(Pattern::named(name)?),
            (None, Some(size)) if self.rule.as_table().is_some() => {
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
                Edges::ShiftedTorus { pair: Pair::TopAndBottom, shift: self.shift },
            )?),
            Some(size) => start.size(size),
            None => start,
        };
        Ok(start.topology(self.topology).rule(self.rule))
    }

    /// The same, as arguments of `lifewarp run`.
    pub fn arguments(&self) -> Vec<String> {
        let content = self.pattern.unwrap_or("--soup=0.5").to_owned();
        let rest = [
            format!("--topology={}", self.topology),
            match self.size.filter(|_| self.shift != 0) {
                Some(Size { width, height }) => {
                    format!("--rule={}:T{width}{:+},{height}", self.rule, self.shift)
                }
                None => format!("--rule={}", self.rule),
            },
            format!("-n{}", self.generations),
        ];
        [content]
            .into_iter()
            .chain(self.size.map(|size| format!("--size={size}")))
            .chain(rest)
            .collect()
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

struct LedgerLine {
    exercise: Exercise,
    digest: String,
    /// The first to make that digest.
    maker: String,
    is_confirmed: bool,
}

#[derive(Default)]
pub(super) struct Ledger {
    entries: BTreeMap<Vec<String>, LedgerLine>,
}

impl Ledger {
    /// Notes a result. `maker` names an engine, which cannot confirm itself.
    pub fn enter(&mut self, exercise: &Exercise, maker: &str, digest: String) -> Result<()> {
        let new = LedgerLine {
            exercise: *exercise,
            digest: digest.clone(),
            maker: maker.into(),
            is_confirmed: false,
        };
        let entry = self.entries.entry(exercise.arguments()).or_insert(new);
        if entry.digest != digest {
            return Err(Error::Failed(format!(
                "no rate is reported, since the cells differ: on `lifewarp run {}`, {} gives the digest {} and {maker} gives {digest}",
                exercise.arguments().join(" "),
                entry.maker,
                entry.digest
            )));
        }
        entry.is_confirmed |= entry.maker != maker;
        Ok(())
    }

    /// Has each exercise that only one engine ran run again, with other tiles and passes of another length.
    pub fn confirm(&mut self) -> Result<()> {
        /// More than a CPU does in a minute or so.
        const TOO_MANY_UPDATES: u128 = 1 << 44;
        let unconfirmed: Vec<Exercise> = self
            .entries
            .values()
            .filter(|entry| !entry.is_confirmed)
            .map(|entry| entry.exercise)
            .collect();
        for exercise in unconfirmed {
            let is_heavy = exercise.pattern.is_none()
                && u128::from(exercise.area()) * u128::from(exercise.generations)
                    > TOO_MANY_UPDATES;
            let on = |engine| {
                exercise.run(&Options {
                    engine,
                    tuning: "tile-rows=128,generations=4".into(),
                    ..Options::default()
                })
            };
            let mut witness = match (!is_heavy).then(|| on(EngineKind::Cpu)) {
                None | Some(Err(Error::TooLarge(_))) => on(EngineKind::Gpu)?,
                Some(witness) => witness?,
            };
            self.enter(
                &exercise,
                "a second run with other tiles",
                witness.census()?.digest.to_string(),
            )?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_digest_stops_the_report() {
        let (exercise, mut ledger) = (Exercise::soup(64, 10), Ledger::default());
        ledger.enter(&exercise, "a broken engine", "0".repeat(32)).unwrap();
        assert!(
            ledger
                .confirm()
                .unwrap_err()
                .to_string()
                .contains("a broken engine gives the digest 000")
        );
    }
}
