//! Averages a quantity over the seeds, and plots the means.

use std::path::Path;

use serde::Serialize;

use super::options::Quantity;
use super::row::SweepRow;
use crate::error::Result;
use crate::render::error_bars::{self, Estimate, MeansPlot, Series};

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
}

impl GroupMean {
    pub fn size(&self) -> String {
        let size = self.width.zip(self.height);
        size.map_or("the plane".into(), |(width, height)| format!("{width}x{height}"))
    }

    fn includes(&self, row: &SweepRow) -> bool {
        (&self.rule, self.width, self.height, self.soup)
            == (&row.rule, row.width, row.height, row.soup)
    }
}

/// The means of all the groups so far. A group's rows arrive one after another.
pub(super) struct Means {
    pub quantity: Quantity,
    pub groups: Vec<GroupMean>,
    /// The sum of the last group's squared deviations from its mean.
    squares: f64,
}

impl Means {
    pub fn new(quantity: Quantity) -> Self {
        Self { quantity, groups: Vec::new(), squares: 0.0 }
    }

    /// Updates the row's group by Welford's method, which needs no earlier values.
    pub fn add(&mut self, row: &SweepRow) {
        let Some(value) = row.value_of(self.quantity) else { return };
        if !self.groups.last().is_some_and(|group| group.includes(row)) {
            let SweepRow { rule, width, height, soup, .. } = row.clone();
            let (runs, mean, standard_error) = (0, 0.0, None);
            self.groups.push(GroupMean { rule, width, height, soup, runs, mean, standard_error });
            self.squares = 0.0;
        }
        let Some(group) = self.groups.last_mut() else { return };
        group.runs += 1;
        let (runs, deviation) = (group.runs as f64, value - group.mean);
        group.mean += deviation / runs;
        self.squares += deviation * (value - group.mean);
        group.standard_error =
            (group.runs > 1).then(|| (self.squares / (runs - 1.0) / runs).sqrt());
    }

    /// Saves an SVG plot. Its x axis is the first of soup, size and rule that varies. Each combination
    /// of the others that vary gets a line, and those that do not vary go in the title.
    pub fn plot(&self, path: &Path) -> Result<()> {
        let varies = |of: fn(&GroupMean) -> String| {
            self.groups.iter().any(|group| of(group) != of(&self.groups[0]))
        };
        let soup: fn(&GroupMean) -> String =
            |group| group.soup.map_or(String::new(), |soup| format!("soups of {soup}"));
        let aspects = [soup, GroupMean::size, |group| short_name(&group.rule)];
        let varying = aspects.map(varies);
        let across = varying.iter().position(|&varies| varies).unwrap_or(aspects.len() - 1);
        // Names a group's aspects, other than the x axis, that vary or that do not.
        let describe = |group: &GroupMean, is_varying: bool| {
            let is_wanted = |&index: &usize| index != across && varying[index] == is_varying;
            let names =
                (0..aspects.len()).rev().filter(is_wanted).map(|index| aspects[index](group));
            names.filter(|name| !name.is_empty()).collect::<Vec<_>>().join(", ")
        };
        let is_square = self.groups.iter().all(|group| group.width == group.height);
        let size_title = if is_square { "Side of the grid" } else { "Cells in the grid" };
        let mut figure = MeansPlot {
            across: ["Initial density", size_title, "Rule"][across],
            up: self.quantity.title(),
            ..MeansPlot::default()
        };
        for group in &self.groups {
            let width = f64::from(group.width.unwrap_or(0));
            let x = match across {
                0 => group.soup.unwrap_or(0.0),
                1 if is_square => width,
                1 => width * f64::from(group.height.unwrap_or(0)),
                _ => {
                    figure.categories.push(aspects[2](group));
                    figure.categories.len() as f64
                }
            };
            let name = describe(group, true);
            let estimate = Estimate { x, mean: group.mean, error: group.standard_error };
            match figure.series.last_mut() {
                Some(line) if line.name == name => line.estimates.push(estimate),
                _ => figure.series.push(Series { name, estimates: vec![estimate] }),
            }
        }
        let counts = self.groups.iter().map(|group| group.runs);
        let (fewest, runs) = (counts.clone().min().unwrap_or(0), counts.max().unwrap_or(0));
        let from = if fewest < runs { format!("{fewest} to ") } else { String::new() };
        let shared = self.groups.first().map(|group| describe(group, false)).unwrap_or_default();
        let method = (runs > 1).then(|| format!("mean and standard error of {from}{runs} seeds"));
        let title: Vec<String> =
            Some(shared).into_iter().filter(|text| !text.is_empty()).chain(method).collect();
        error_bars::save(path, &title.join(": "), figure)
    }
}

/// A long rule is cut short, and ends in a checksum so that it still differs from others.
fn short_name(rule: &str) -> String {
    match rule.chars().count() {
        ..=24 => rule.into(),
        _ => format!("{rule:.15}…{:08x}", crc32fast::hash(rule.as_bytes())),
    }
}
