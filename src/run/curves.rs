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
        [births, deaths, width, height, live]
            .into_iter()
            .for_each(|series| series.forget_after(generation));
    }

    /// One panel for each group of measures with similar magnitudes, such as births and deaths.
    pub fn panels<'a>(&'a self, populations: &'a Series, columns: &Columns) -> Vec<PlotPanel<'a>> {
        let curves = |named: &[(Measure, &'static str, &'a Series)]| -> Vec<Curve<'a>> {
            let wanted = named.iter().filter(|(measure, ..)| columns.measures.contains(measure));
            wanted.map(|&(_, name, series)| Curve { name, samples: series.samples() }).collect()
        };
        let births_deaths =
            [(Measure::Births, "Births", &self.births), (Measure::Deaths, "Deaths", &self.deaths)];
        let sides =
            [(Measure::Bbox, "Width", &self.width), (Measure::Bbox, "Height", &self.height)];
        let density = columns.density(1).map(|unit| PlotPanel {
            curves: curves(&[(Measure::Density, "Density", populations)]),
            unit,
        });
        let counts = |curves| Some(PlotPanel { curves, unit: 1.0 });
        let panels = [
            counts(curves(&[
                (Measure::Population, "Population", populations),
                (Measure::Live, "Live", &self.live),
            ])),
            density,
            counts(curves(&births_deaths)),
            counts(curves(&sides)),
        ];
        panels.into_iter().flatten().filter(|panel| !panel.curves.is_empty()).collect()
    }
}
