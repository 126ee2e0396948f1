//! Converts arguments from Python into the library's types.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use lifewarp::{Error, Options, Pattern, Point, Rule, Size};
use pyo3::prelude::*;

use crate::calls::{to_exception, without_gil};

/// Parses an optional string argument. Bad text raises the library's error in Python.
pub fn parse_optional<T: FromStr<Err = Error>>(text: Option<&str>) -> PyResult<Option<T>> {
    text.map(str::parse).transpose().map_err(to_exception)
}

/// Parses a rule for a job that takes no grid with it.
pub fn parse_rule(text: &str) -> lifewarp::Result<Rule> {
    match Rule::parse_with_grid(text)? {
        (Some(rule), None) => Ok(rule),
        // This fails, with the library's own message about the grid.
        _ => text.parse(),
    }
}

pub fn to_size((width, height): (u64, u64)) -> PyResult<Size> {
    Size::new(width, height).map_err(to_exception)
}

/// The fields of the named tuple `Engine` in `_arguments.py`.
#[derive(FromPyObject)]
pub struct Engine {
    engine: String,
    adapter: Option<String>,
    threads: Option<NonZeroUsize>,
}

impl Engine {
    pub fn options(self) -> PyResult<Options> {
        let mut options = Options::default();
        (options.adapter, options.threads) = (self.adapter, self.threads);
        options.engine = self.engine.parse().map_err(to_exception)?;
        Ok(options)
    }
}

/// A first generation, with any warnings from reading its pattern.
#[pyclass(frozen)]
pub struct Start {
    pub start: lifewarp::Start,
    #[pyo3(get)]
    warnings: Vec<String>,
}

impl Start {
    fn new(start: lifewarp::Start) -> Self {
        Self { warnings: start.warnings().to_vec(), start }
    }

    fn of(pattern: Pattern) -> Self {
        Self::new(lifewarp::Start::pattern(pattern))
    }
}

#[pymethods]
impl Start {
    #[staticmethod]
    fn named(name: &str) -> PyResult<Self> {
        Pattern::named(name).map(Self::of).map_err(to_exception)
    }

    #[staticmethod]
    fn text(py: Python<'_>, text: &str) -> PyResult<Self> {
        without_gil(py, || text.parse().map(Self::of))
    }

    #[staticmethod]
    fn file(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        without_gil(py, || lifewarp::Start::open(path).map(Self::new))
    }

    #[staticmethod]
    fn rows(py: Python<'_>, states: &[u8], width: usize) -> PyResult<Self> {
        without_gil(py, || Pattern::from_slice(states, width).map(Self::of))
    }

    #[staticmethod]
    fn soup(probability: f64, seed: u64) -> Self {
        Self::new(lifewarp::Start::soup(probability, seed))
    }

    /// Returns a copy with whichever of the synchrony, the noise and the seed are given.
    fn randomised(&self, synchrony: Option<f64>, noise: Option<f64>, seed: Option<u64>) -> Self {
        let mut start = self.start.clone();
        if let Some(synchrony) = synchrony {
            start = start.synchrony(synchrony);
        }
        if let Some(noise) = noise {
            start = start.noise(noise);
        }
        if let Some(seed) = seed {
            start = start.seed(seed);
        }
        Self::new(start)
    }

    /// Returns a copy with each given setting applied. `rule` may have a grid after a colon.
    /// `default_size` is used if neither that nor `size` is given.
    fn placed(
        &self,
        rule: Option<&str>,
        size: Option<(u64, u64)>,
        topology: Option<&str>,
        at: Option<(i64, i64)>,
        b0: Option<&str>,
        default_size: Option<(u64, u64)>,
    ) -> PyResult<Self> {
        let (rule, grid) = match rule {
            Some(text) => Rule::parse_with_grid(text).map_err(to_exception)?,
            None => (None, None),
        };
        let size = if grid.is_some() { size } else { size.or(default_size) };
        let mut start = self.start.clone();
        if let Some(rule) = rule {
            start = start.rule(rule);
        }
        if let Some(universe) = grid {
            start = start.universe(universe);
        }
        if let Some(size) = size {
            start = start.size(to_size(size)?);
        }
        if let Some(topology) = parse_optional(topology)? {
            start = start.topology(topology);
        }
        if let Some((x, y)) = at {
            start = start.at(Point::new(x, y));
        }
        if let Some(mode) = parse_optional(b0)? {
            start = start.b0(mode);
        }
        Ok(Self::new(start))
    }
}
