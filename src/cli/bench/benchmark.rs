//! Runs one benchmark: a warm-up, timed rounds in which the contenders take turns, a check of their
//! results, and the medians.

use std::collections::HashMap;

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

#[derive(Default)]
pub(super) struct Benchmark {
    title: String,
    contenders: Vec<Contender>,
    /// The names of the two measurements in each ratio: the dividend and the divisor.
    ratios: Vec<(String, String)>,
    /// Keyed by the name of a measurement or a ratio.
    targets: HashMap<String, Bound>,
    pub notes: Vec<String>,
}

pub(super) fn ratio_name(measurement: &str, against: &str) -> String {
    format!("[{measurement}] / [{against}]")
}

#[derive(Serialize)]
pub(super) struct Results {
    pub title: String,
    pub figures: Vec<Figure>,
    pub notes: Vec<String>,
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
        Self { title: title.into(), ..Self::default() }
    }

    /// A benchmark with no contenders, which only reports `why`.
    pub fn left_out(title: impl Into<String>, why: &str) -> Self {
        Self { notes: vec![format!("left out: {why}")], ..Self::new(title) }
    }

    pub fn add(&mut self, contender: Contender) {
        self.contenders.push(contender);
    }

    /// Reports `measurement` divided by `against`. The ratio is taken within each round.
    pub fn ratio(&mut self, measurement: &str, against: &str, bound: Option<Bound>) {
        self.ratios.push((measurement.into(), against.into()));
        if let Some(bound) = bound {
            self.target(&ratio_name(measurement, against), bound);
        }
    }

    pub fn target(&mut self, measurement: &str, bound: Bound) {
        self.targets.insert(measurement.into(), bound);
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
        let mut all = Vec::new();
        for _ in 0..rounds {
            let mut round = Vec::new();
            for contender in &mut runnable {
                round.extend(contender(&mut digests)?);
            }
            for (dividend, divisor) in &self.ratios {
                // A round may lack a measurement, such as the memory of a very short run.
                let find = |name: &str| round.iter().find(|measurement| measurement.name == name);
                if let (Some(above), Some(below)) = (find(dividend), find(divisor)) {
                    let name = ratio_name(dividend, divisor);
                    round.push(Measurement::new(name, Unit::Ratio, above.value / below.value));
                }
            }
            all.extend(round);
        }
        digests.confirm()?;

        let mut figures: Vec<Figure> = Vec::new();
        for Measurement { name, unit, .. } in &all {
            if figures.iter().all(|figure| figure.name != *name) {
                let values = all.iter().filter(|each| each.name == *name).map(|each| each.value);
                let target = self.targets.get(name).copied().filter(|_| check_targets);
                figures.push(Figure::of(name.clone(), *unit, values.collect(), target));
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

    #[test]
    fn a_measurement_that_only_the_first_round_lacks_is_reported() {
        let mut benchmark = Benchmark::new("");
        let mut values = [None, None, Some(7.0)].into_iter();
        benchmark.add(Box::new(move |_| {
            let value = values.next().unwrap();
            Ok(Vec::from_iter(value.map(|value| Measurement::new("a", Unit::Bytes, value))))
        }));
        assert_eq!(benchmark.run(2, false).unwrap().figures[0].median, 7.0);
    }
}
