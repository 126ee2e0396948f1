//! Runs one benchmark: a warm-up, timed rounds in which the contenders take turns, a check of their
//! results, and the medians.

use serde::Serialize;

use super::workload::DigestCheck;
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

pub(super) struct Measurement {
    pub name: String,
    pub unit: Unit,
    pub value: f64,
}

impl Measurement {
    pub fn new(name: impl Into<String>, unit: Unit, value: f64) -> Self {
        Self { name: name.into(), unit, value }
    }
}

/// One thing to be timed. Each call does its work once and records the digest of the result.
pub(super) type Contender = Box<dyn FnMut(&mut DigestCheck) -> Result<Vec<Measurement>>>;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Bound {
    AtLeast(f64),
    AtMost(f64),
}

/// A bound on a measurement, or on its ratio to the measurement named by `against`.
struct Target {
    measurement: String,
    against: Option<String>,
    bound: Option<Bound>,
}

pub(super) struct Benchmark {
    title: String,
    contenders: Vec<Contender>,
    targets: Vec<Target>,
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

/// A measurement or a ratio, summarised over the rounds.
#[derive(Serialize)]
pub(super) struct Figure {
    pub name: String,
    pub unit: Unit,
    pub median: f64,
    /// The highest value minus the lowest, as a share of the median.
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

impl Benchmark {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), contenders: Vec::new(), targets: Vec::new(), notes: Vec::new() }
    }

    pub fn add(&mut self, contender: Contender) {
        self.contenders.push(contender);
    }

    /// Reports `measurement` divided by `against`. The ratio is taken within each round.
    pub fn ratio(&mut self, measurement: &str, against: &str, bound: Option<Bound>) {
        self.targets.push(Target {
            measurement: measurement.into(),
            against: Some(against.into()),
            bound,
        });
    }

    pub fn target(&mut self, measurement: &str, bound: Bound) {
        self.targets.push(Target {
            measurement: measurement.into(),
            against: None,
            bound: Some(bound),
        });
    }

    /// Set `check_targets` only if the work has the size for which the targets were chosen.
    pub fn run(mut self, rounds: usize, check_targets: bool) -> Result<Results> {
        let mut digests = DigestCheck::default();
        // The warm-up round also drops the contenders that do not fit in memory.
        let mut runnable = Vec::new();
        for mut contender in self.contenders {
            match contender(&mut digests) {
                Ok(_) => runnable.push(contender),
                Err(Error::TooLarge(why)) => self.notes.push(format!("left out: {why}")),
                Err(error) => return Err(error),
            }
        }
        let mut measured_rounds = Vec::new();
        for _ in 0..rounds {
            let mut measurements = Vec::new();
            for contender in &mut runnable {
                measurements.extend(contender(&mut digests)?);
            }
            measured_rounds.push(measurements);
        }
        digests.confirm()?;

        // A round may lack a measurement, such as the memory of a very short run.
        let value = |round: &[Measurement], name: &str| {
            round
                .iter()
                .find(|measurement| measurement.name == name)
                .map(|measurement| measurement.value)
        };
        let mut figures = Vec::new();
        for Measurement { name, unit, .. } in &measured_rounds[0] {
            let target = self
                .targets
                .iter()
                .find(|target| target.against.is_none() && target.measurement == *name);
            figures.push(Figure::of(
                name.clone(),
                *unit,
                measured_rounds.iter().filter_map(|round| value(round, name)).collect(),
                target.and_then(|target| target.bound).filter(|_| check_targets),
            ));
        }
        for Target { measurement, against, bound } in &self.targets {
            let Some(against) = against else { continue };
            let ratios: Vec<f64> = measured_rounds
                .iter()
                .filter_map(|round| Some(value(round, measurement)? / value(round, against)?))
                .collect();
            if !ratios.is_empty() {
                figures.push(Figure::of(
                    format!("[{measurement}] / [{against}]"),
                    Unit::Ratio,
                    ratios,
                    bound.filter(|_| check_targets),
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
        let mut benchmark = Benchmark::new("");
        // The first of each is for warming up.
        for (name, values) in [("a", [0.0, 2.0, 0.0, 200.0]), ("b", [0.0, 1.0, 10.0, 100.0])] {
            let mut values = values.into_iter();
            benchmark.add(Box::new(move |_| {
                let value = values.next().filter(|&value| value > 0.0);
                Ok(value
                    .map(|value| Measurement::new(name, Unit::Bytes, value))
                    .into_iter()
                    .collect())
            }));
        }
        benchmark.ratio("a", "b", None);
        let figures = benchmark.run(3, false).unwrap().figures;
        let medians: Vec<f64> = figures.iter().map(|figure| figure.median).collect();
        assert_eq!(medians, [101.0, 10.0, 2.0]);
        assert_eq!(figures[2].spread, 0.0);
    }
}
