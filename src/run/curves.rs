//! Collects a run's measurements as series, and arranges them into the panels of its plot.

use serde::{Deserialize, Serialize};

use super::columns::{Columns, Measure, Measurements};
use crate::life::{Sample, Series};
use crate::render::plot::{Curve, PlotPanel};

/// The series other than the population. Checkpoints store this, so the stored names must not
/// change.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct OtherSeries {
    births: Series,
    deaths: Series,
    width: Series,
    height: Series,
    live: Series,
}

impl OtherSeries {
    pub fn is_empty(&self) -> bool {
        [&self.births, &self.width, &self.live].iter().all(|series| series.samples().is_empty())
    }

    pub fn push(&mut self, Measurements { sample, births_deaths, bbox, live }: Measurements) {
        let of = |value: u64| Sample { population: value.into(), ..sample };
        if let Some(births_deaths) = births_deaths {
            self.births.push(of(births_deaths.births));
            self.deaths.push(of(births_deaths.deaths));
        }
        if let Some(live) = live {
            self.live.push(of(live));
        }
        if let Some(bbox) = bbox {
            self.width.push(of(bbox.width));
            self.height.push(of(bbox.height));
        }
    }

    /// The series for the CSV column with this heading.
    pub fn named(&self, heading: &str) -> Option<&Series> {
        match heading {
            "births" => Some(&self.births),
            "deaths" => Some(&self.deaths),
            "width" => Some(&self.width),
            "height" => Some(&self.height),
            _ => None,
        }
    }

    pub fn forget_after(&mut self, generation: u64) {
        let Self { births, deaths, width, height, live } = self;
        for series in [births, deaths, width, height, live] {
            series.forget_after(generation);
        }
    }

    /// One panel for each group of measures with similar magnitudes, such as births and deaths.
    pub fn panels<'a>(&'a self, populations: &'a Series, columns: &Columns) -> Vec<PlotPanel<'a>> {
        use Measure::{Bbox, Births, Deaths, Density, Live, Population};
        let mut panels = Vec::new();
        let mut add = |unit: f64, named: &[(Measure, &'static str, &'a Series)]| {
            let wanted = named.iter().filter(|(measure, ..)| columns.has(*measure));
            let curves = wanted.map(|&(_, name, series)| Curve { name, samples: series.samples() });
            panels.push(PlotPanel { curves: curves.collect(), unit });
        };
        add(1.0, &[(Population, "Population", populations), (Live, "Live", &self.live)]);
        if let Some(unit) = columns.density(1) {
            add(unit, &[(Density, "Density", populations)]);
        }
        add(1.0, &[(Births, "Births", &self.births), (Deaths, "Deaths", &self.deaths)]);
        add(1.0, &[(Bbox, "Width", &self.width), (Bbox, "Height", &self.height)]);
        panels.retain(|panel| !panel.curves.is_empty());
        panels
    }
}
