//! Collects a run's measurements as series, and arranges them into the panels of its plot.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::columns::{Columns, Measure, Measurements};
use crate::life::{Sample, Series};
use crate::numbers::grouped;
use crate::render::plot::{
    Axis, Curve, DataPoint, Figure, LogAxes, Panel, shortened, with_times_sign,
};
use crate::simulation::ResolvedStart;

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

    /// The plot, with one panel for each group of measures with similar magnitudes, such as births
    /// and deaths.
    pub fn figure(
        &self,
        populations: &Series,
        columns: &Columns,
        title: String,
        log: LogAxes,
    ) -> Figure {
        use Measure::{Bbox, Births, Deaths, Density, Live, Population};
        // Huge generations are plotted relative to the first, so that they are exact as floats.
        let first = populations.samples().first().map_or(0, |sample| sample.generation);
        let base = if first > 1 << 40 { first } else { 0 };
        let mut panels = Vec::new();
        let mut add = |unit: f64, named: &[(Measure, &str, &Series)]| {
            let point = |sample: &Sample| DataPoint {
                x: sample.generation.saturating_sub(base) as f64,
                y: sample.population as f64 * unit,
                error: None,
            };
            let mut curves = Vec::new();
            for (_, name, series) in named.iter().filter(|(measure, ..)| columns.has(*measure)) {
                let points = series.samples().iter().map(point).collect();
                curves.push(Curve { name: name.to_string(), points });
            }
            let names: Vec<&str> = curves.iter().map(|curve| &*curve.name).collect();
            panels.push(Panel { y: Axis::named(names.join(", ")), curves });
        };
        add(1.0, &[(Population, "Population", populations), (Live, "Live", &self.live)]);
        if let Some(unit) = columns.density(1) {
            add(unit, &[(Density, "Density", populations)]);
        }
        add(1.0, &[(Births, "Births", &self.births), (Deaths, "Deaths", &self.deaths)]);
        add(1.0, &[(Bbox, "Width", &self.width), (Bbox, "Height", &self.height)]);
        panels.retain(|panel| !panel.curves.is_empty());
        let x = Axis::named(match base {
            0 => "Generation".into(),
            _ => format!("Generations after {}", grouped(base)),
        });
        Figure { title, subtitle: String::new(), x, panels, log }
    }
}

/// The title of the plot of a run from `start`. A pattern with no name goes by that of its `file`.
pub(super) fn title(start: &ResolvedStart, file: Option<&Path>) -> String {
    let file_name = file.and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
    let subject = start.subject().or(file_name).map(|subject| shortened(&subject, 36) + ": ");
    let mut facts =
        vec![shortened(&start.rule.to_string(), 24), with_times_sign(&start.universe.describe())];
    facts.extend(start.rule.randomness().map(|randomness| randomness.describe()));
    subject.unwrap_or_default() + &facts.join(", ")
}
