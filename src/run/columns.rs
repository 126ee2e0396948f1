//! What is measured of each generation that is recorded.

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
    /// Those that were dead a generation before.
    Births,
    /// Those that are dead, and were not.
    Deaths,
    /// The population over the area of a finite grid.
    Density,
    /// Four columns: `x`, `y`, `width` and `height`.
    Bbox,
    /// The population without the marks of a History or Super rule.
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

/// One row. A checkpoint may hold it, so its fields keep their names and meanings.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Measured {
    #[serde(flatten)]
    pub sample: Sample,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turnover: Option<BirthsDeaths>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bbox: Option<MeasuredBox>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<u64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct MeasuredBox {
    pub x: i64,
    pub y: i64,
    pub width: u64,
    pub height: u64,
}

#[derive(Clone, Default)]
pub(super) struct Columns {
    pub measures: Vec<Measure>,
    /// Of a finite grid.
    pub area: Option<u64>,
}

impl Columns {
    pub fn has_turnover(&self) -> bool {
        self.measures.iter().any(|measure| matches!(measure, Measure::Births | Measure::Deaths))
    }

    /// Whether a row needs more than the population, which can be counted on the way.
    pub fn needs_a_stop(&self) -> bool {
        self.has_turnover()
            || self.measures.contains(&Measure::Bbox)
            || self.measures.contains(&Measure::Live)
    }

    /// Unless it [needs a stop](Self::needs_a_stop), the sample may be of an earlier generation.
    pub fn measure(&self, sample: Sample, simulation: &mut Simulation) -> Result<Measured> {
        let is_the_first = sample.generation == simulation.start().generation.saturated();
        let turnover = simulation.births_deaths().or(is_the_first.then(BirthsDeaths::default));
        let bbox = if self.measures.contains(&Measure::Bbox) { simulation.bbox()? } else { None };
        let bbox = bbox.map(|Rect { x, y, width, height }| MeasuredBox { x, y, width, height });
        let live = self
            .measures
            .contains(&Measure::Live)
            .then(|| simulation.live_population())
            .transpose()?;
        Ok(Measured { sample, turnover: turnover.filter(|_| self.has_turnover()), bbox, live })
    }

    pub fn header(&self) -> String {
        let headings = self.measures.iter().map(|measure| measure.heading());
        std::iter::once("generation").chain(headings).collect::<Vec<_>>().join(",")
    }

    pub fn density(&self, population: u128) -> Option<f64> {
        self.area.map(|area| population as f64 / area as f64)
    }

    /// What is not known is left empty.
    pub fn write_row(
        &self,
        text: &mut String,
        Measured { sample, turnover, bbox, live }: &Measured,
    ) {
        let _ = write!(text, "{}", sample.generation);
        for measure in &self.measures {
            let _ = match (measure, turnover, self.density(sample.population), bbox) {
                (Measure::Population, ..) => write!(text, ",{}", sample.population),
                (Measure::Live, ..) => match live {
                    Some(live) => write!(text, ",{live}"),
                    None => write!(text, ","),
                },
                (Measure::Births, Some(turnover), ..) => write!(text, ",{}", turnover.births),
                (Measure::Deaths, Some(turnover), ..) => write!(text, ",{}", turnover.deaths),
                (Measure::Density, _, Some(density), _) => write!(text, ",{density}"),
                (Measure::Bbox, .., Some(MeasuredBox { x, y, width, height })) => {
                    write!(text, ",{x},{y},{width},{height}")
                }
                (Measure::Bbox, ..) => write!(text, ",,,,"),
                _ => write!(text, ","),
            };
        }
        text.push('\n');
    }
}
