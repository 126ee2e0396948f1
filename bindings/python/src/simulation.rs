//! Wraps the library's `Simulation` as a Python class.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use lifewarp::{Count, Point, Rect, Until};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::arguments::{Engine, Start};
use crate::calls::{interruptibly, to_exception, without_gil};

/// x, y, width and height.
type Region = (i64, i64, u64, u64);

/// PyO3 already gives one caller at a time `&mut self`. The mutex is never locked, and is only
/// there because a Python class must be `Sync`.
#[pyclass]
pub struct Simulation(Mutex<lifewarp::Simulation>);

impl Simulation {
    fn life(&mut self) -> &mut lifewarp::Simulation {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python<'_>, start: &Start, engine: Engine) -> PyResult<Self> {
        let options = engine.options()?;
        without_gil(py, || lifewarp::Simulation::with_options(&start.start, &options))
            .map(|life| Self(life.into()))
    }

    fn step(&mut self, py: Python<'_>, generations: &str) -> PyResult<()> {
        let generations: Count = generations.parse().map_err(to_exception)?;
        interruptibly(py, |should_continue| self.life().leap_while(&generations, should_continue))
    }

    fn run_until(&mut self, py: Python<'_>, until: &str, limit: Option<u64>) -> PyResult<String> {
        let until: Until = until.parse().map_err(to_exception)?;
        let outcome = interruptibly(py, |should_continue| {
            self.life().run_until_while(until, limit, should_continue)
        })?;
        let report = outcome.map(|it| {
            serde_json::json!({ "kind": it.fate.to_string(), "since": it.since, "period": it.period, "dx": it.displacement.x, "dy": it.displacement.y })
        });
        Ok(report.unwrap_or_default().to_string())
    }

    fn generation(&mut self) -> String {
        self.life().exact_generation().to_string()
    }

    fn population(&mut self, py: Python<'_>) -> PyResult<String> {
        without_gil(py, || Ok(self.life().exact_population()?.to_string()))
    }

    fn live(&mut self, py: Python<'_>) -> PyResult<String> {
        without_gil(py, || Ok(self.life().exact_live_population()?.to_string()))
    }

    fn b0(&mut self) -> Option<String> {
        self.life().b0().map(|mode| mode.to_string())
    }

    fn digest(&mut self, py: Python<'_>) -> PyResult<String> {
        without_gil(py, || Ok(self.life().census()?.digest.to_string()))
    }

    fn bbox(&mut self, py: Python<'_>) -> PyResult<Option<Region>> {
        without_gil(py, || Ok(self.life().bbox()?.map(|it| (it.x, it.y, it.width, it.height))))
    }

    fn size(&mut self) -> Option<(u32, u32)> {
        self.life().universe().size().map(|size| (size.width(), size.height()))
    }

    fn rule(&mut self) -> String {
        self.life().rule().to_string()
    }

    fn topology(&mut self) -> String {
        self.life().universe().topology().to_string()
    }

    fn engine(&mut self) -> String {
        self.life().engine().to_string()
    }

    fn states<'py>(
        &mut self,
        py: Python<'py>,
        region: Region,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let (x, y, width, height) = region;
        let states = without_gil(py, || self.life().to_vec(Rect::new(x, y, width, height)))?;
        Ok(PyByteArray::new(py, &states))
    }

    fn set_cell(&mut self, x: i64, y: i64, state: u8) -> PyResult<()> {
        self.life().set_cell(Point::new(x, y), state).map_err(to_exception)
    }

    fn flip(&mut self, x: i64, y: i64) -> PyResult<()> {
        self.life().flip(Point::new(x, y)).map_err(to_exception)
    }

    fn copy(&mut self, py: Python<'_>) -> PyResult<Self> {
        without_gil(py, || self.life().copy()).map(|life| Self(life.into()))
    }

    /// The synchrony, the noise and their seed, or `None` if the rule is deterministic.
    fn randomness(&mut self) -> Option<(f64, f64, u64)> {
        self.life().rule().randomness().map(|it| (it.synchrony(), it.noise(), it.seed()))
    }

    fn save(&mut self, py: Python<'_>, path: PathBuf) -> PyResult<Vec<String>> {
        without_gil(py, || self.life().save(path))
    }
}
