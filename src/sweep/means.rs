//! Averages a quantity over the seeds.

use std::collections::BTreeMap;

use serde::Serialize;

use super::options::Quantity;
use super::row::SweepRow;

/// The mean of a group: the runs that differ only in their seeds. Runs without the quantity are
/// left out.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct GroupMean {
    pub rule: String,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub soup: Option<f64>,
    pub runs: u64,
    pub mean: f64,
    /// `None` for a single run.
    pub standard_error: Option<f64>,
    pub synchrony: f64,
    pub noise: f64,
    /// The sum of the squared deviations from the mean.
    #[serde(skip)]
    squares: f64,
}

impl GroupMean {
    /// The group of `row`, with no runs yet.
    fn of(row: &SweepRow) -> Self {
        let SweepRow { rule, width, height, soup, synchrony, noise, .. } = row.clone();
        let (runs, mean, standard_error, squares) = (0, 0.0, None, 0.0);
        Self { rule, width, height, soup, runs, mean, standard_error, synchrony, noise, squares }
    }

    pub fn size(&self) -> String {
        let size = self.width.zip(self.height);
        size.map_or("the plane".into(), |(width, height)| format!("{width}x{height}"))
    }

    /// Welford's method, which needs no earlier values.
    fn add(&mut self, value: f64) {
        self.runs += 1;
        let (runs, deviation) = (self.runs as f64, value - self.mean);
        self.mean += deviation / runs;
        self.squares += deviation * (value - self.mean);
        self.standard_error = (self.runs > 1).then(|| (self.squares / (runs - 1.0) / runs).sqrt());
    }
}

/// The means of all the groups so far.
pub(super) struct Means {
    pub quantity: Quantity,
    /// By the group's number in the plan.
    groups: BTreeMap<u64, GroupMean>,
}

impl Means {
    pub fn new(quantity: Quantity) -> Self {
        Self { quantity, groups: BTreeMap::new() }
    }

    pub fn add(&mut self, group: u64, row: &SweepRow) {
        if let Some(value) = row.value_of(self.quantity) {
            self.groups.entry(group).or_insert_with(|| GroupMean::of(row)).add(value);
        }
    }

    /// Takes the groups out, in the plan's order.
    pub fn take(&mut self) -> Vec<GroupMean> {
        std::mem::take(&mut self.groups).into_values().collect()
    }
}
