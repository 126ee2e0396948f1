//! The thread of a search that feeds a GPU. It first makes the kernels pass a known-answer test, and
//! then moves batches from the backlog to the GPU, and their output back.

use std::sync::{Arc, Mutex, PoisonError};

use super::gpu::{BatchOutput, GpuSoupSearch, Progress, WorkCounts};
use super::shared::Shared;
use super::source::SourceSpec;
use super::spec::SearchConfig;
use super::worker::Worker;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::life::Rule;
use crate::sharing::{Backlog, BatchDevice};

/// The known-answer test runs up to this many starts, from number 0. Under Life, that many soups
/// leave some 700 objects, with ships in every direction.
const TEST_SOUPS: u64 = 32;

/// What the feeder tells the other threads.
#[derive(Clone, Copy, Default)]
pub(super) struct Figures {
    /// How many soups the GPU needs to hold in order to stay busy.
    pub soups_to_hold: u64,
    pub work_counts: WorkCounts,
}

/// Clones share the same figures.
#[derive(Clone, Default)]
pub(super) struct GpuFigures(Arc<Mutex<Figures>>);

impl GpuFigures {
    pub fn get(&self) -> Figures {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn update(&self, search: &GpuSoupSearch) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) =
            Figures { soups_to_hold: search.soups_to_hold(), work_counts: search.work_counts };
    }
}

pub(super) struct GpuFeeder {
    search: GpuSoupSearch,
    shared: Arc<Shared>,
    figures: GpuFigures,
}

impl GpuFeeder {
    /// Compiles the kernels and tests them. It gives up between kernels if the search has ended.
    pub fn new(gpu: Arc<Gpu>, shared: Arc<Shared>, figures: GpuFigures) -> Result<Self> {
        let mut search = GpuSoupSearch::new(gpu, &shared)?;
        if !passes_known_answer_test(&mut search, &shared)? {
            return Err(Error::device("its search kernels failed a known-answer test"));
        }
        search.reset_measurements();
        figures.update(&search);
        Ok(Self { search, shared, figures })
    }

    /// Returns how many soups ended.
    fn hand_in(&self, progress: Progress, backlog: &Backlog<BatchOutput>) -> u64 {
        self.figures.update(&self.search);
        for output in progress.batches {
            backlog.hand_in(output.soups.clone(), output);
        }
        progress.ended
    }
}

/// Whether the GPU finds what the CPU does in a few soups, in the buffers that the search will use.
fn passes_known_answer_test(search: &mut GpuSoupSearch, shared: &Arc<Shared>) -> Result<bool> {
    let batch = shared.config.starts.test_batch(TEST_SOUPS.min(search.batch_size()));
    search.add_batch(&batch);
    while !shared.canceller.is_cancelled() {
        if let Some(output) = search.advance(&shared.cluster_cache)?.batches.pop() {
            // Broken kernels may just give up every soup. Under Life, sound ones seldom give up any,
            // unless they have a limit on the population or a target of a long period.
            let SearchConfig { rule, spec, .. } = &shared.config;
            let has_target =
                matches!(spec.source, Some(SourceSpec::Gliders { target: Some(_), .. }));
            let is_easy = *rule == Rule::default() && spec.max_population.is_none() && !has_target;
            let fewest = if is_easy { batch.numbers.end / 2 } else { 0 };
            let agreed = Worker::new(shared.clone())?.compare(&batch, &output);
            return Ok(agreed.is_some_and(|agreed| agreed >= fewest));
        }
    }
    Ok(false)
}

impl BatchDevice for GpuFeeder {
    type Output = BatchOutput;

    fn advance(&mut self, backlog: &Backlog<BatchOutput>) -> Result<u64> {
        let search = &mut self.search;
        while search.has_room()
            && let Some(soups) = backlog.borrow(search.is_idle(), |_| search.batch_size())
        {
            search.add_batch(&self.shared.config.starts.batch(soups));
        }
        if search.is_idle() {
            return Ok(0);
        }
        let progress = search.advance(&self.shared.cluster_cache)?;
        Ok(self.hand_in(progress, backlog))
    }

    fn drain(&mut self, backlog: &Backlog<BatchOutput>) -> Result<u64> {
        let progress = self.search.read_next_log()?;
        Ok(self.hand_in(progress, backlog))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::shared::Extras;
    use crate::search::spec::SearchSpec;

    #[test]
    fn the_rest_of_a_batch_that_a_core_took_soups_from_is_counted_on_the_gpu() {
        let (root, symmetry, rule) = ("part".into(), "C1".into(), "B3/S23".into());
        let spec = SearchSpec { root, symmetry, rule, ..Default::default() };
        let config = SearchConfig::new(spec, Rule::default(), u64::MAX).unwrap();
        let extras = Extras { lines: true, ..Default::default() };
        let shared = Arc::new(Shared::new(config, &Default::default(), extras));
        let gpu = Gpu::open(crate::gpu::find(None, 0).unwrap()).unwrap();
        let mut search = GpuSoupSearch::new(gpu, &shared).unwrap();
        search.add_batch(&shared.config.starts.batch(100..120));
        let mut outputs = Vec::new();
        while outputs.is_empty() {
            outputs = search.advance(&shared.cluster_cache).unwrap().batches;
        }
        let mut worker = Worker::new(shared).unwrap();
        let found = worker.finish(113..120, &outputs[0]).unwrap().unwrap();
        let on_the_cpu = |soup| worker.search(soup..soup + 1, &Default::default()).unwrap();
        let expected: String = (113..120).flat_map(on_the_cpu).map(|it| it.lines).collect();
        assert_eq!((found.soups, found.haul.soups, found.lines), (113..120, 7, expected));
    }
}
