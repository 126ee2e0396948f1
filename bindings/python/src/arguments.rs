//! Python's arguments as the library's.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use lifewarp::{Error, Options, Pattern, Point, Size};
use pyo3::prelude::*;

use crate::waiting::{detached, raised};

pub fn parsed<T: FromStr<Err = Error>>(text: Option<&str>) -> PyResult<Option<T>> {
    text.map(str::parse).transpose().map_err(raised)
}

pub fn size_of((width, height): (u64, u64)) -> PyResult<Size> {
    Size::new(width, height).map_err(raised)
}

/// `Engine` in `_arguments.py`.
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
        options.engine = self.engine.parse().map_err(raised)?;
        Ok(options)
    }
}

/// A first generation, and what its reader had to assume.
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
        Pattern::named(name).map(Self::of).map_err(raised)
    }

    #[staticmethod]
    fn text(py: Python<'_>, text: &str) -> PyResult<Self> {
        detached(py, || text.parse().map(Self::of))
    }

    #[staticmethod]
    fn file(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        detached(py, || lifewarp::Start::open(path).map(Self::new))
    }

    #[staticmethod]
    fn rows(py: Python<'_>, states: &[u8], width: usize) -> PyResult<Self> {
        detached(py, || Pattern::from_slice(states, width).map(Self::of))
    }

    #[staticmethod]
    fn soup(probability: f64, seed: u64) -> Self {
        Self::new(lifewarp::Start::soup(probability, seed))
    }

    fn placed(
        &self,
        rule: Option<&str>,
        size: Option<(u64, u64)>,
        topology: Option<&str>,
        at: Option<(i64, i64)>,
        b0: Option<&str>,
    ) -> PyResult<Self> {
        let (rule, grid) = match rule.and_then(|rule| rule.split_once(':')) {
            Some((rule, grid)) => (Some(rule), Some(grid)),
            None => (rule, None),
        };
        let mut start = self.start.clone();
        if let Some(rule) = parsed(rule)? {
            start = start.rule(rule);
        }
        if let Some(universe) = parsed(grid)? {
            start = start.universe(universe);
        }
        if let Some(size) = size {
            start = start.size(size_of(size)?);
        }
        if let Some(topology) = parsed(topology)? {
            start = start.topology(topology);
        }
        if let Some((x, y)) = at {
            start = start.at(Point::new(x, y));
        }
        if let Some(mode) = parsed(b0)? {
            start = start.b0(mode);
        }
        Ok(Self::new(start))
    }
}
