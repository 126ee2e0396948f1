//! The columns of a run's statistics: how a generation is measured, and how it is written as CSV.

use std::fmt::Write;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, quoted};
use crate::life::{BirthsDeaths, Rect, Sample};
use crate::simulation::Simulation;

/// A column of a run's statistics. It parses from its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// The cells that are not dead.
    Population,
    /// The cells that were dead a generation earlier, and are not now.
    Births,
    /// The cells that are dead now, and were not a generation earlier.
    Deaths,
    /// The population over the area of a finite grid.
    Density,
    /// Four columns: `x`, `y`, `width` and `height`.
    Bbox,
    /// The live cells of a History or Super rule, without the states that only mark a dead cell.
    Live,
}

impl FromStr for Measure {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "population" => Ok(Self::Population),
            "live" => Ok(Self::Live),
            "births" => Ok(Self::Births),
            "deaths" => Ok(Self::Deaths),
            "density" => Ok(Self::Density),
            "bbox" => Ok(Self::Bbox),
            _ => Err(Error::input(format!(
                "{} is no column: choose from population, live, births, deaths, density and bbox",
                quoted(text)
            ))),
        }
    }
}

impl Measure {
    fn heading(self) -> &'static str {
        match self {
            Self::Population => "population",
            Self::Live => "live",
            Self::Births => "births",
            Self::Deaths => "deaths",
            Self::Density => "density",
            Self::Bbox => "x,y,width,height",
        }
    }
}

/// One generation's measurements. Checkpoints store this, so the stored names must not change.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Measurements {
    #[serde(flatten)]
    pub sample: Sample,
    #[serde(rename = "turnover", skip_serializing_if = "Option::is_none")]
    pub births_deaths: Option<BirthsDeaths>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bbox: Option<Rect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<u64>,
}

#[derive(Clone, Default)]
pub(super) struct Columns {
    pub measures: Vec<Measure>,
    /// The number of cells in the grid, if it is finite.
    pub area: Option<u64>,
}

impl Columns {
    pub fn has(&self, measure: Measure) -> bool {
        self.measures.contains(&measure)
    }

    pub fn has_births_deaths(&self) -> bool {
        self.has(Measure::Births) || self.has(Measure::Deaths)
    }

    /// Whether the engine must pause at each row's generation. Only the population can be counted
    /// while it steps.
    pub fn needs_pause(&self) -> bool {
        self.has_births_deaths() || self.has(Measure::Bbox) || self.has(Measure::Live)
    }

    /// Completes the row for `sample`. If [`Self::needs_pause`] holds, the simulation must be at
    /// the sample's generation.
    pub fn measure(&self, sample: Sample, simulation: &mut Simulation) -> Result<Measurements> {
        let is_the_first = sample.generation == simulation.start().generation.saturated();
        let births_deaths = simulation.births_deaths().or(is_the_first.then(BirthsDeaths::default));
        let births_deaths = births_deaths.filter(|_| self.has_births_deaths());
        let bbox = if self.has(Measure::Bbox) { simulation.bbox()? } else { None };
        let live = if self.has(Measure::Live) { Some(simulation.live_population()?) } else { None };
        Ok(Measurements { sample, births_deaths, bbox, live })
    }

    pub fn header(&self) -> String {
        let headings = self.measures.iter().map(|measure| measure.heading());
        std::iter::once("generation").chain(headings).collect::<Vec<_>>().join(",")
    }

    pub fn density(&self, population: u128) -> Option<f64> {
        self.area.map(|area| population as f64 / area as f64)
    }

    /// Appends a CSV row to `text`. An unknown value is an empty field.
    pub fn write_row(&self, text: &mut String, row: &Measurements) {
        let Measurements { sample, births_deaths, bbox, live } = *row;
        let _ = write!(text, "{}", sample.generation);
        for measure in &self.measures {
            match measure {
                Measure::Population => add_field(text, Some(sample.population)),
                Measure::Live => add_field(text, live),
                Measure::Births => add_field(text, births_deaths.map(|counts| counts.births)),
                Measure::Deaths => add_field(text, births_deaths.map(|counts| counts.deaths)),
                Measure::Density => add_field(text, self.density(sample.population)),
                Measure::Bbox => match bbox {
                    Some(Rect { x, y, width, height }) => {
                        _ = write!(text, ",{x},{y},{width},{height}")
                    }
                    None => text.push_str(",,,,"),
                },
            }
        }
        text.push('\n');
    }
}

fn add_field(text: &mut String, value: Option<impl std::fmt::Display>) {
    text.push(',');
    if let Some(value) = value {
        let _ = write!(text, "{value}");
    }
}
