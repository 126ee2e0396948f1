//! The calls that do a whole job, and give its report as JSON.

use std::path::PathBuf;

use lifewarp::{IdentifyOptions, Limit, SearchOptions, SoupSearch, Sweep, SweepOptions};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::arguments::{Engine, Start, parsed, size_of};
use crate::waiting::{SLICE, interruptibly};

fn as_json(report: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(report).map_err(|why| PyRuntimeError::new_err(why.to_string()))
}

fn each_parsed<T: std::str::FromStr<Err = lifewarp::Error>>(texts: &[String]) -> PyResult<Vec<T>> {
    texts.iter().filter_map(|text| parsed(Some(text)).transpose()).collect()
}

#[pyfunction]
pub fn identify(
    py: Python<'_>,
    start: &Start,
    limit: Option<u64>,
    engine: Engine,
) -> PyResult<String> {
    let mut options = IdentifyOptions::default();
    (options.engine, options.limit) = (engine.options()?, limit);
    let (start, canceller, (sender, answer)) =
        (start.start.clone(), options.canceller.clone(), std::sync::mpsc::channel());
    std::thread::Builder::new()
        .stack_size(16 << 20)
        .spawn(move || sender.send(lifewarp::identify(&start, &options)).is_ok())?;
    let identity = interruptibly(py, move |goes_on| {
        loop {
            match answer.recv_timeout(SLICE) {
                Ok(identity) => return identity,
                Err(std::sync::mpsc::RecvTimeoutError::Timeout) if goes_on() => {}
                Err(_) => {
                    canceller.cancel();
                    return Err(lifewarp::Error::Failed("it ended with no answer".into()));
                }
            }
        }
    });
    as_json(&identity?)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Search {
    root: Option<String>,
    first: u64,
    soups: u64,
    symmetry: String,
    rule: String,
    verify: bool,
    checkpoint: Option<PathBuf>,
}

#[pyfunction]
pub fn search(py: Python<'_>, job: Search, engine: Engine) -> PyResult<String> {
    let mut options = SearchOptions::default();
    (options.root, options.first, options.soups) = (job.root, job.first, Some(job.soups));
    (options.verify, options.checkpoint, options.engine) =
        (job.verify, job.checkpoint, engine.options()?);
    options.symmetry = parsed(Some(&job.symmetry))?.unwrap_or_default();
    options.rule = parsed(Some(&job.rule))?.unwrap_or_default();
    as_json(&interruptibly(py, |goes_on| {
        let mut search = SoupSearch::new(&options)?;
        while search.advance(SLICE) && goes_on() {
            search.take_news();
        }
        search.finish()
    })?)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Lists {
    soups: Vec<f64>,
    /// The first and the last of each range.
    seeds: Vec<(u64, u64)>,
    sizes: Vec<(u64, u64)>,
    rules: Vec<String>,
    topology: Option<String>,
    b0: Option<String>,
    generations: Option<u64>,
    until: Option<String>,
    max_population: Option<u64>,
    csv: Option<PathBuf>,
    plot: Option<PathBuf>,
    mean: Option<String>,
}

#[pyfunction]
pub fn sweep(py: Python<'_>, job: Lists, engine: Engine) -> PyResult<String> {
    let mut options = SweepOptions::default();
    options.soups = job.soups;
    options.seeds = job.seeds.into_iter().map(|(first, last)| first..=last).collect();
    options.sizes = job.sizes.into_iter().map(size_of).collect::<PyResult<_>>()?;
    options.rules = each_parsed(&job.rules)?;
    options.topology = parsed(job.topology.as_deref())?;
    options.b0 = parsed(job.b0.as_deref())?;
    (options.limit, options.max_population) =
        (job.generations.map(Limit::After), job.max_population);
    options.until = parsed(job.until.as_deref())?;
    options.quantity = parsed(job.mean.as_deref())?;
    (options.csv, options.plot, options.keeps_rows) = (job.csv, job.plot, true);
    options.engine = engine.options()?;
    let report = interruptibly(py, |goes_on| {
        let mut sweep = Sweep::new(&options)?;
        while sweep.advance(SLICE) && goes_on() {}
        sweep.finish()
    })?;
    as_json(&report.rows)
}
