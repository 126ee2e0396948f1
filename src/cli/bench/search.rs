//! Benchmarks the soup search: each engine's rate, and a soup's cost in QuickLife cell updates.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Instant;

use super::benchmark::Bound::{AtLeast, AtMost};
use super::benchmark::{Benchmark, Contender, Measurement, Unit};
use crate::engine::{EngineKind, Options};
use crate::error::Error;
use crate::life::Rule;
use crate::search::{SearchNews, SearchOptions, SoupSearch};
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

const BUSY: &str = "share of lanes busy";
const SENT_BACK: &str = "share of soups sent back";

/// Measures soups a second, not counting kernel compilation. It records no digest, because a search
/// checks its GPU against the CPU as it goes.
fn contender(name: &'static str, rule: Rule, soups: u64, engine: Options) -> Contender {
    let is_on_the_gpu = engine.engine == EngineKind::Gpu;
    let options = SearchOptions {
        root: Some("bench_".into()),
        soups: Some(soups),
        rule,
        engine,
        ..SearchOptions::default()
    };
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
        let mut measurements =
            vec![Measurement::new(name, Unit::SoupsPerSecond, soups as f64 / seconds)];
        if is_on_the_gpu {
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
