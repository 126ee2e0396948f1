//! Benchmarks the soup search: each engine's rate, and a soup's cost in QuickLife cell updates.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;
use std::time::Instant;

use tempfile::NamedTempFile;

use super::benchmark::Bound::{AtLeast, AtMost};
use super::benchmark::{Benchmark, Contender, Measurement, Unit};
use crate::engine::{EngineKind, Options};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::life::{Pattern, Rule};
use crate::objects::Symmetry;
use crate::search::{SearchNews, SearchOptions, SoupSearch, StartSource};
use crate::simulation::SLICE;

/// The name under which the caller must add QuickLife's rate.
pub(super) const QUICKLIFE_RATE: &str = "Q";

/// Adds the CPU search on one thread, on all that `options` allow, and under two other rules.
pub(super) fn on_the_cpu(benchmark: &mut Benchmark, soups: u64, options: &Options) {
    const ALONE: &str = "cpu, one thread";
    let one_thread = Options { threads: Some(NonZeroUsize::MIN), ..options.clone() };
    benchmark.add(contender(ALONE, Rule::default(), soups, one_thread.clone()));
    benchmark.add(contender("cpu", Rule::default(), soups, options.clone()));
    benchmark.ratio(QUICKLIFE_RATE, ALONE, Some(AtMost(300_000.0)));
    for name in ["B2n3/S23-q", "HighLife"] {
        let rule = name.parse().expect("it is a rule");
        benchmark.add(contender(name, rule, soups, one_thread.clone()));
        benchmark.ratio(name, ALONE, Some(AtLeast(0.4)));
    }
}

/// Measures the other sources of starts beside soups, on the engine that `options` name.
pub(super) fn sources(soups: u64, options: &Options) -> Benchmark {
    const SOUPS: &str = "soups";
    const LIST: &str = "the same soups, from a file of RLEs";
    let mut benchmark = Benchmark::new(format!("Other starts beside soups, on {}", options.engine));
    let of = |source| SearchOptions {
        source,
        soups: Some(soups),
        engine: options.clone(),
        ..Default::default()
    };
    benchmark.add(timed(SOUPS, soup_search(Rule::default(), soups, options.clone())));
    let (mut listed, list) = (None, of(StartSource::Soups));
    benchmark.add(Box::new(move |check| {
        let (_, contender) = match &mut listed {
            Some(listed) => listed,
            None => {
                let file = list_of_soups(soups)?;
                let source = StartSource::File(file.path().into());
                listed.insert((file, timed(LIST, SearchOptions { source, ..list.clone() })))
            }
        };
        contender(check)
    }));
    benchmark.ratio(LIST, SOUPS, Some(AtLeast(0.7)));
    // In later collisions of three, the last glider mostly hits a mess, which lives longer.
    let later = (10 * soups).min(1_000_000u64.saturating_sub(soups));
    for (name, count, first) in [
        ("the first collisions of 3 gliders", 3, 0),
        ("later collisions of 3 gliders", 3, later),
        ("collisions of 4 gliders", 4, 0),
    ] {
        let gliders = of(StartSource::Gliders { count, target: None });
        benchmark.add(timed(name, SearchOptions { first, ..gliders }));
        benchmark.ratio(name, SOUPS, Some(AtLeast(1.0)));
    }
    benchmark
}

/// Times a whole search of every pattern of some `cells`, on two threads.
pub(super) fn small_patterns(cells: u32, options: &Options) -> Benchmark {
    const NAME: &str = "cpu, two threads";
    let mut benchmark = Benchmark::new(format!("Every pattern of {cells} cells"));
    let engine = Options { threads: NonZeroUsize::new(2), ..options.clone() };
    let options = SearchOptions { source: StartSource::Cells(cells), engine, ..Default::default() };
    benchmark.add(Box::new(move |_| {
        let started = Instant::now();
        let mut search = SoupSearch::new(&options)?;
        while search.advance(SLICE) {}
        let patterns = search.finish()?.soups;
        Ok(vec![
            Measurement::new(NAME, Unit::Seconds, started.elapsed().as_secs_f64()),
            Measurement::new("patterns", Unit::Count, patterns as f64),
        ])
    }));
    benchmark.target(NAME, AtMost(60.0));
    benchmark
}

/// A file with the benchmark's soups as whole RLEs.
fn list_of_soups(soups: u64) -> Result<NamedTempFile> {
    let folder = std::env::temp_dir();
    let file = NamedTempFile::new().map_err(Error::writing(&folder))?;
    let mut out = BufWriter::new(file.as_file());
    for number in 0..soups {
        let soup = Pattern::from(Symmetry::default().soup(&format!("{ROOT}{number}")).cells);
        let text = Pattern { position: None, ..soup }.to_text(Format::Rle)?;
        out.write_all(text.as_bytes()).map_err(Error::writing(file.path()))?;
    }
    out.flush().map_err(Error::writing(file.path()))?;
    drop(out);
    Ok(file)
}

pub(super) fn on_the_gpu(
    benchmark: &mut Benchmark,
    soups: u64,
    options: &Options,
    is_hardware: bool,
) {
    benchmark.add(contender("gpu", Rule::default(), soups, options.clone()));
    benchmark.ratio("gpu", "cpu", (!is_hardware).then_some(AtLeast(0.2)));
    benchmark.target(BUSY, AtLeast(0.8));
    benchmark.target(SENT_BACK, AtMost(0.001));
}

const ROOT: &str = "bench_";
const BUSY: &str = "share of lanes busy";
const SENT_BACK: &str = "share of soups sent back";

fn soup_search(rule: Rule, soups: u64, engine: Options) -> SearchOptions {
    SearchOptions {
        root: Some(ROOT.into()),
        soups: Some(soups),
        rule,
        engine,
        ..Default::default()
    }
}

/// Measures soups a second, and on a GPU also how its kernels did.
fn contender(name: &'static str, rule: Rule, soups: u64, engine: Options) -> Contender {
    let has_details = engine.engine == EngineKind::Gpu;
    measured(name, soup_search(rule, soups, engine), has_details)
}

fn timed(name: &'static str, options: SearchOptions) -> Contender {
    measured(name, options, false)
}

/// Measures starts a second, not counting kernel compilation or the table of collisions. It records no
/// digest, because a search checks its GPU against the CPU as it goes.
fn measured(name: &'static str, options: SearchOptions, has_details: bool) -> Contender {
    let mut first_census: Option<BTreeMap<String, u64>> = None;
    Box::new(move |_| {
        // Only the untimed warm-up round is verified against the reference engine.
        let verify = first_census.is_none();
        let mut search = SoupSearch::new(&SearchOptions { verify, ..options.clone() })?;
        let started = Instant::now();
        while search.advance(SLICE) {}
        let (seconds, work) = (started.elapsed().as_secs_f64(), search.work_counts());
        for news in search.take_news() {
            if let SearchNews::GpuFailed(why) = news {
                return Err(Error::failed(format!("no rate is reported, since {why}")));
            }
        }
        let report = search.finish()?;
        if *first_census.get_or_insert_with(|| report.objects.clone()) != report.objects {
            return Err(Error::failed(format!(
                "no rate is reported, since two searches on {name} counted differently"
            )));
        }
        let soups = report.soups;
        let mut measurements =
            vec![Measurement::new(name, Unit::SoupsPerSecond, soups as f64 / seconds)];
        if has_details {
            measurements.extend([
                Measurement::new(BUSY, Unit::Ratio, work.windows as f64 / work.lanes as f64),
                Measurement::new("windows a soup", Unit::Ratio, work.windows as f64 / soups as f64),
                Measurement::new("scans a soup", Unit::Ratio, work.scans as f64 / soups as f64),
                Measurement::new(SENT_BACK, Unit::Ratio, report.sent_back as f64 / soups as f64),
            ]);
        }
        Ok(measurements)
    })
}
