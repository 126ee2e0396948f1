//! The search, the patterns that it may start from, and the sum of several searches.

use std::path::PathBuf;

use lifewarp::{SearchNews, SearchOptions, SoupSearch, StartSource};
use pyo3::prelude::*;

use crate::arguments::{Engine, parse_optional, parse_rule};
use crate::calls::{SLICE, interruptibly, to_exception, without_gil};
use crate::jobs::{as_json, warn};

/// An entry of a list, or a target.
#[pyclass(frozen)]
pub struct Pattern(lifewarp::Pattern);

#[pymethods]
impl Pattern {
    #[staticmethod]
    fn named(name: &str) -> PyResult<Self> {
        lifewarp::Pattern::named(name).map(Self).map_err(to_exception)
    }

    #[staticmethod]
    fn text(text: &str) -> PyResult<Self> {
        text.parse().map(Self).map_err(to_exception)
    }

    #[staticmethod]
    fn file(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        without_gil(py, || lifewarp::Pattern::open(path).map(Self))
    }

    #[staticmethod]
    fn rows(states: &[u8], width: usize) -> PyResult<Self> {
        lifewarp::Pattern::from_slice(states, width).map(Self).map_err(to_exception)
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }
}

/// The arguments of `search`, from a dict. Python has checked that they name at most one source.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct SearchArgs {
    root: Option<String>,
    first: u64,
    soups: Option<u64>,
    symmetry: String,
    rule: Option<String>,
    file: Option<PathBuf>,
    patterns: Option<Vec<Py<Pattern>>>,
    cells: Option<u32>,
    gliders: Option<u32>,
    target: Option<Py<Pattern>>,
    find: Vec<String>,
    only: bool,
    max_matches: u64,
    max_population: Option<u64>,
    rows: bool,
    verify: bool,
    matches: Option<PathBuf>,
    csv: Option<PathBuf>,
    haul: Option<PathBuf>,
    checkpoint: Option<PathBuf>,
}

impl SearchArgs {
    fn source(&self) -> StartSource {
        let copy = |pattern: &Py<Pattern>| pattern.get().0.clone();
        match (&self.file, &self.patterns, self.cells, self.gliders) {
            (Some(path), ..) => StartSource::File(path.clone()),
            (_, Some(patterns), ..) => StartSource::Patterns(patterns.iter().map(copy).collect()),
            (.., Some(cells), _) => StartSource::Cells(cells),
            (.., Some(count)) => {
                StartSource::Gliders { count, target: self.target.as_ref().map(copy).map(Box::new) }
            }
            _ => StartSource::Soups,
        }
    }
}

#[pyfunction]
pub fn search(py: Python<'_>, job: SearchArgs, engine: Engine) -> PyResult<String> {
    let mut options = SearchOptions::default();
    options.source = job.source();
    options.root = job.root;
    options.first = job.first;
    options.soups = job.soups;
    options.symmetry = parse_optional(Some(&job.symmetry))?.unwrap_or_default();
    let rule = job.rule.as_deref().map(parse_rule).transpose().map_err(to_exception)?;
    options.rule = rule.unwrap_or_default();
    options.overrides_rule = job.rule.is_some();
    options.find = job.find;
    options.only = job.only;
    options.max_matches = job.max_matches;
    options.max_population = job.max_population;
    options.keeps_rows = job.rows;
    options.verify = job.verify;
    options.matches = job.matches;
    options.csv = job.csv;
    options.haul = job.haul;
    options.checkpoint = job.checkpoint;
    options.engine = engine.options()?;
    let (report, warnings) = interruptibly(py, |should_continue| {
        let mut search = SoupSearch::new(&options)?;
        let (mut warnings, mut has_more) = (Vec::new(), true);
        while has_more {
            has_more = search.advance(SLICE) && should_continue();
            // The progress messages are discarded, since they would pile up.
            for news in search.take_news() {
                if let SearchNews::GpuFailed(why) | SearchNews::Skipped(why) = news {
                    warnings.push(why);
                }
            }
        }
        let report = search.finish()?;
        warnings.extend(report.notes_of_kept_files());
        Ok((report, warnings))
    })?;
    warn(py, warnings)?;
    as_json(&report)
}

#[pyfunction]
pub fn merge(py: Python<'_>, files: Vec<PathBuf>, output: Option<PathBuf>) -> PyResult<String> {
    as_json(&without_gil(py, || lifewarp::merge(&files, output.as_deref()))?)
}
