//! Times every launch configuration of the GPU's step kernel, and caches the fastest.

use super::benchmark::{Benchmark, Results};
use super::engines::rate;
use super::workload::Workload;
use crate::engine::{self, Options};
use crate::error::Result;
use crate::simulation::ResolvedStart;

/// `options` must select the `gpu` engine. With `cache_winner`, later runs use the fastest
/// configuration.
pub(super) fn run(
    workload: Workload,
    options: &Options,
    rounds: usize,
    cache_winner: bool,
) -> Result<Results> {
    let ResolvedStart { universe, rule, .. } = workload.start()?.resolve()?;
    let candidates = engine::candidates(universe, rule, options)?;
    let configs = candidates.all();
    let mut benchmark =
        Benchmark::new(format!("The kernel's forms on a {} under {rule}", universe.describe()));
    for config in &configs {
        let tuning = format!("{},{config},tune=never", options.tuning);
        benchmark.add(rate(&config.to_string(), workload, Options { tuning, ..options.clone() }));
    }
    let mut results = benchmark.run(rounds, false)?;
    let fastest = results.figures.iter().max_by(|a, b| a.median.total_cmp(&b.median));
    if let Some(&winner) =
        fastest.and_then(|figure| configs.iter().find(|config| config.to_string() == figure.name))
    {
        let status = match cache_winner.then(|| candidates.remember(winner)) {
            Some(Ok(path)) => format!("is remembered in {}", path.display()),
            Some(Err(why)) => format!("cannot be remembered: {why}"),
            None => "is not remembered, since only a full run on a real GPU counts".into(),
        };
        results.notes.push(format!("the fastest, {winner}, {status}"));
    }
    Ok(results)
}
