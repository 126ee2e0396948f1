//! The functions that do a whole job and return its report as JSON.

use std::ffi::CString;
use std::path::PathBuf;

use lifewarp::{IdentifyOptions, Limit, Rule, Sweep, SweepOptions};
use pyo3::exceptions::{PyRuntimeError, PyUserWarning};
use pyo3::prelude::*;

use crate::arguments::{Engine, Start, parse_optional, parse_rule, to_size};
use crate::calls::{SLICE, interruptibly, to_exception};

pub fn warn(py: Python<'_>, texts: Vec<String>) -> PyResult<()> {
    for text in texts {
        PyErr::warn(py, py.get_type::<PyUserWarning>().as_any(), &CString::new(text)?, 2)?;
    }
    Ok(())
}

pub fn as_json(report: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(report).map_err(|why| PyRuntimeError::new_err(why.to_string()))
}

/// Parses a rule, or a range of Life-like rules such as `B3/S23..B36/S238`.
fn parse_rules(text: &str) -> lifewarp::Result<Vec<Rule>> {
    match text.split_once("..").map(|(first, last)| (first.parse::<Rule>(), last.parse())) {
        Some((Ok(first), Ok(last))) => first.up_to(last),
        _ => Ok(vec![parse_rule(text)?]),
    }
}

/// Identifies on another thread, because some stages cannot be cancelled for seconds and Ctrl-C
/// must still return promptly.
#[pyfunction]
pub fn identify(
    py: Python<'_>,
    start: &Start,
    limit: Option<u64>,
    engine: Engine,
) -> PyResult<String> {
    let mut options = IdentifyOptions::default();
    (options.engine, options.limit) = (engine.options()?, limit);
    let start = start.start.clone();
    let canceller = options.canceller.clone();
    let (sender, answer) = std::sync::mpsc::channel();
    std::thread::Builder::new()
        .stack_size(16 << 20)
        .spawn(move || sender.send(lifewarp::identify(&start, &options)).is_ok())?;
    let identity = interruptibly(py, move |should_continue| {
        loop {
            match answer.recv_timeout(SLICE) {
                Ok(identity) => return identity,
                Err(std::sync::mpsc::RecvTimeoutError::Timeout) if should_continue() => {}
                Err(_) => {
                    canceller.cancel();
                    return Err(lifewarp::Error::Failed("it ended with no answer".into()));
                }
            }
        }
    });
    as_json(&identity?)
}

/// The arguments of `sweep`, from a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SweepArgs {
    soups: Vec<f64>,
    /// The first and last seed of each range.
    seeds: Vec<(u64, u64)>,
    sizes: Vec<(u64, u64)>,
    rules: Vec<String>,
    synchronies: Vec<f64>,
    noises: Vec<f64>,
    average_from: Option<u64>,
    log: Option<String>,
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
pub fn sweep(py: Python<'_>, job: SweepArgs, engine: Engine) -> PyResult<String> {
    let mut options = SweepOptions::default();
    options.soups = job.soups;
    options.seeds = job.seeds.into_iter().map(|(first, last)| first..=last).collect();
    options.sizes = job.sizes.into_iter().map(to_size).collect::<PyResult<_>>()?;
    for text in &job.rules {
        options.rules.extend(parse_rules(text).map_err(to_exception)?);
    }
    (options.synchronies, options.noises) = (job.synchronies, job.noises);
    options.average_from = job.average_from;
    options.log_axes = parse_optional(job.log.as_deref())?.unwrap_or_default();
    options.topology = parse_optional(job.topology.as_deref())?;
    options.b0 = parse_optional(job.b0.as_deref())?;
    options.limit = job.generations.map(Limit::After);
    options.max_population = job.max_population;
    options.until = parse_optional(job.until.as_deref())?;
    options.quantity = parse_optional(job.mean.as_deref())?;
    options.csv = job.csv;
    options.plot = job.plot;
    options.keeps_rows = true;
    options.engine = engine.options()?;
    let (report, warning) = interruptibly(py, |should_continue| {
        let mut sweep = Sweep::new(&options)?;
        while sweep.advance(SLICE) && should_continue() {}
        let warning = sweep.take_notice();
        Ok((sweep.finish()?, warning))
    })?;
    warn(py, Vec::from_iter(warning))?;
    as_json(&report.rows)
}
