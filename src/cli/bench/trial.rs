//! One trial: warm up, take turns, confirm, and sum up.

use serde::Serialize;

use super::ledger::Ledger;
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Unit {
    UpdatesPerSecond,
    BytesPerSecond,
    FramesPerSecond,
    SoupsPerSecond,
    Seconds,
    Bytes,
    Count,
    /// A plain number.
    Ratio,
}

pub(super) struct Reading {
    pub name: String,
    pub unit: Unit,
    pub value: f64,
}

impl Reading {
    pub fn new(name: impl Into<String>, unit: Unit, value: f64) -> Self {
        Self { name: name.into(), unit, value }
    }
}

/// Does its work once, and enters the cells that it made in the ledger.
pub(super) type Contender = Box<dyn FnMut(&mut Ledger) -> Result<Vec<Reading>>>;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

struct Target {
    reading: String,
    against: Option<String>,
    bound: Option<Bound>,
}

pub(super) struct Trial {
    title: String,
    contenders: Vec<Contender>,
    goals: Vec<Target>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Results {
    pub title: String,
    pub figures: Vec<Figure>,
    pub notes: Vec<String>,
}

impl Results {
    pub fn left_out(title: &str, why: &str) -> Self {
        Self { title: title.into(), figures: Vec::new(), notes: vec![format!("left out: {why}")] }
    }
}

#[derive(Serialize)]
pub(super) struct Figure {
    pub name: String,
    pub unit: Unit,
    pub median: f64,
    /// The highest less the lowest, as a share of the median.
    pub spread: f64,
    pub target: Option<Bound>,
    pub met: Option<bool>,
}

impl Figure {
    pub fn of(name: String, unit: Unit, mut values: Vec<f64>, target: Option<Bound>) -> Self {
        values.sort_by(f64::total_cmp);
        let median = values[values.len() / 2].midpoint(values[(values.len() - 1) / 2]);
        let spread =
            if median > 0.0 { (values[values.len() - 1] - values[0]) / median } else { 0.0 };
        let met = target.map(|bound| match bound {
            Bound::AtLeast(least) => median >= least,
            Bound::AtMost(most) => median <= most,
        });
        Self { name, unit, median, spread, target, met }
    }
}

impl Trial {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), contenders: Vec::new(), goals: Vec::new(), notes: Vec::new() }
    }

    pub fn enter(&mut self, contender: Contender) {
        self.contenders.push(contender);
    }

    /// Reports `reading` divided by `against`, round by round.
    pub fn ratio(&mut self, reading: &str, against: &str, bound: Option<Bound>) {
        self.goals.push(Target { reading: reading.into(), against: Some(against.into()), bound });
    }

    pub fn target(&mut self, reading: &str, bound: Bound) {
        self.goals.push(Target { reading: reading.into(), against: None, bound: Some(bound) });
    }

    /// `judges` is whether the work is of the size for which the targets were set.
    pub fn run(mut self, rounds: usize, judges: bool) -> Result<Results> {
        let mut ledger = Ledger::default();
        let mut able = Vec::new();
        for mut contender in self.contenders {
            match contender(&mut ledger) {
                Ok(_) => able.push(contender),
                Err(Error::TooLarge(why)) => self.notes.push(format!("left out: {why}")),
                Err(error) => return Err(error),
            }
        }
        let mut taken = Vec::new();
        for _ in 0..rounds {
            let mut readings = Vec::new();
            for contender in &mut able {
                readings.extend(contender(&mut ledger)?);
            }
            taken.push(readings);
        }
        ledger.confirm()?;

        // A round may lack a reading, such as the memory of a very short run.
        let value = |round: &[Reading], name: &str| {
            round.iter().find(|reading| reading.name == name).map(|reading| reading.value)
        };
        let mut figures = Vec::new();
        for Reading { name, unit, .. } in &taken[0] {
            let goal =
                self.goals.iter().find(|goal| goal.against.is_none() && goal.reading == *name);
            figures.push(Figure::of(
                name.clone(),
                *unit,
                taken.iter().filter_map(|round| value(round, name)).collect(),
                goal.and_then(|goal| goal.bound).filter(|_| judges),
            ));
        }
        for Target { reading, against, bound } in &self.goals {
            let Some(against) = against else { continue };
            let ratios: Vec<f64> = taken
                .iter()
                .filter_map(|round| Some(value(round, reading)? / value(round, against)?))
                .collect();
            if !ratios.is_empty() {
                figures.push(Figure::of(
                    format!("[{reading}] / [{against}]"),
                    Unit::Ratio,
                    ratios,
                    bound.filter(|_| judges),
                ));
            }
        }
        Ok(Results { title: self.title, figures, notes: self.notes })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_is_of_one_round_even_where_a_reading_is_missing() {
        let mut trial = Trial::new("");
        // The first of each is for warming up.
        for (name, values) in [("a", [0.0, 2.0, 0.0, 200.0]), ("b", [0.0, 1.0, 10.0, 100.0])] {
            let mut values = values.into_iter();
            trial.enter(Box::new(move |_| {
                let value = values.next().filter(|&value| value > 0.0);
                Ok(value.map(|value| Reading::new(name, Unit::Bytes, value)).into_iter().collect())
            }));
        }
        trial.ratio("a", "b", None);
        let figures = trial.run(3, false).unwrap().figures;
        let medians: Vec<f64> = figures.iter().map(|figure| figure.median).collect();
        assert_eq!(medians, [101.0, 10.0, 2.0]);
        assert_eq!(figures[2].spread, 0.0);
    }
}
