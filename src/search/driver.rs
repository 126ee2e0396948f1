//! [`SoupSearch`], which takes a search from its options to its report.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::checkpoint::Checkpoint;
use super::gpu::WorkCounts;
use super::haul::{BatchResult, Haul, MethuselahCandidate};
use super::lifespans::{LongestLives, RECORDS};
use super::lines::SoupLines;
use super::options::SearchOptions;
use super::pool::{Backend, WorkerPool};
use super::ranks::RemotePool;
use super::report::{Methuselah, SearchNews, SearchReport};
use super::scheduler::Scheduler;
use super::shared::Shared;
use super::spec::SearchConfig;
use super::worker::Worker;
use crate::engine::Cluster;
use crate::error::{Error, Result, quoted};
use crate::numbers::count_with_noun;
use crate::objects::is_rare;
use crate::platform::cancel::Canceller;
use crate::platform::files::write_atomically;
use crate::platform::fork;
use crate::platform::lock::FileLock;
use crate::run::lock_all;

/// Runs apgsearch's soups to their end, and counts every object that they leave.
///
/// ```
/// use std::time::Duration;
/// use lifewarp::{SearchOptions, SoupSearch};
///
/// let mut options = SearchOptions::default();
/// (options.root, options.soups) = (Some("demo".into()), Some(100));
/// let mut search = SoupSearch::new(&options)?;
/// while search.advance(Duration::from_millis(100)) {}
/// let report = search.finish()?;
/// assert!(report.objects["xs4_33"] > report.objects["xs5_253"]);
/// # Ok::<(), lifewarp::Error>(())
/// ```
pub struct SoupSearch {
    options: SearchOptions,
    shared: Arc<Shared>,
    scheduler: Scheduler,
    longest_lives: LongestLives,
    /// The results so far. They are kept in this form even if no checkpoint file is wanted.
    checkpoint: Checkpoint,
    lines: Option<SoupLines>,
    /// The number after that of the last soup.
    end: u64,
    /// How many soups the checkpoint had when this process began.
    resumed_with: u64,
    started: Instant,
    last_saved: Instant,
    news: Vec<SearchNews>,
    failure: Option<Error>,
    canceller: Canceller,
    /// These keep other processes from writing the same files.
    _locks: Vec<FileLock>,
}

impl SoupSearch {
    /// Checks the options and the files, and refuses a rule in which soups explode.
    pub fn new(options: &SearchOptions) -> Result<Self> {
        Self::on_cluster(options, &Cluster::default())
    }

    pub(crate) fn on_cluster(options: &SearchOptions, cluster: &Cluster) -> Result<Self> {
        let end = match options.soups {
            None => u64::MAX,
            Some(soups) => options.first.checked_add(soups).ok_or_else(|| {
                Error::input("the soups' numbers would pass 2^64 - 1: take fewer, or begin lower")
            })?,
        };
        let outputs = options.haul.iter().chain(&options.each).map(|path| path.as_path());
        let locks = lock_all(outputs, options.checkpoint.as_deref())?;

        let saved = match &options.checkpoint {
            Some(path) => Checkpoint::open(path)?,
            None => None,
        };
        let root = match (&options.root, &saved) {
            (Some(root), _) => root.clone(),
            (None, Some(saved)) => saved.spec.root.clone(),
            (None, None) => random_root(),
        };
        let config = SearchConfig::new(&root, options.symmetry, options.rule)?;
        let fresh = Checkpoint {
            spec: config.spec(),
            first: options.first,
            haul: Haul::default(),
            each: Some(Default::default()),
        };
        let mut notes = Vec::new();
        let checkpoint = match saved.zip(options.checkpoint.as_deref()) {
            Some((saved, path)) => {
                check_same_search(&saved, &fresh, options, path)?;
                notes.push(format!(
                    "going on from {}, after {}",
                    path.display(),
                    count_with_noun(saved.haul.soups, "soup")
                ));
                saved
            }
            None => fresh,
        };

        let shared =
            Arc::new(Shared::new(config, &options.engine, options.each.is_some(), options.verify));
        Worker::new(shared.clone())?.reject_explosive_rule()?;
        let next = options.first + checkpoint.haul.soups;
        let share = options.soups.map(|_| (end - next) / cluster.ranks().unwrap_or(1) as u64);
        // The other ranks start their GPUs while this one starts its own.
        let remote = RemotePool::all(cluster, &shared, share);
        let mut backends: Vec<Box<dyn Backend>> =
            vec![Box::new(WorkerPool::new(shared.clone(), share, cluster)?)];
        for mut backend in remote {
            backend.wait_until_ready()?;
            backends.push(Box::new(backend));
        }
        let mut longest_lives = LongestLives::new(&shared.config, &options.engine)?;
        for &candidate in &checkpoint.haul.candidates {
            longest_lives.offer(candidate)?;
        }
        let mark = options.checkpoint.as_ref().and(checkpoint.each);
        Ok(Self {
            lines: options.each.as_deref().map(|path| SoupLines::open(path, mark)).transpose()?,
            longest_lives,
            scheduler: Scheduler::new(backends, next..end),
            options: options.clone(),
            resumed_with: checkpoint.haul.soups,
            shared,
            checkpoint,
            end,
            started: Instant::now(),
            last_saved: Instant::now(),
            news: notes.into_iter().map(SearchNews::Note).collect(),
            failure: None,
            canceller: Canceller::default(),
            _locks: locks,
        })
    }

    /// Returns a handle that ends the search from another thread. What has been counted is kept.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// The number of the first soup that has not been counted.
    fn next(&self) -> u64 {
        self.checkpoint.first + self.checkpoint.haul.soups
    }

    fn is_running(&self) -> bool {
        self.next() < self.end && self.failure.is_none() && !self.canceller.is_cancelled()
    }

    /// Collects the threads' results for about `slice`, and returns whether the search goes on.
    /// After a failure it returns false, and [`Self::finish`] returns the error.
    pub fn advance(&mut self, slice: Duration) -> bool {
        let called = Instant::now();
        while self.is_running() {
            let wait = slice.saturating_sub(called.elapsed()).min(Duration::from_millis(50));
            self.failure = self.add_next_batch(wait).err();
            if called.elapsed() >= slice {
                break;
            }
        }
        self.is_running()
    }

    /// Adds the next batch to the totals, if it arrives within `wait`, and saves a checkpoint if
    /// one is due.
    fn add_next_batch(&mut self, wait: Duration) -> Result<()> {
        let result = self.scheduler.result_from(self.next(), wait)?;
        let notices = self.scheduler.backends.iter_mut().filter_map(|it| it.take_notice());
        self.news.extend(notices.map(SearchNews::GpuFailed));
        let Some(BatchResult { haul, lines, .. }) = result else { return Ok(()) };
        if let Some(file) = &mut self.lines {
            file.write(&lines)?;
        }
        let (generator, total) = (&self.shared.config.generator, &mut self.checkpoint.haul);
        // Only Life has a list of common objects. Under another rule, what the first soups leave
        // is taken to be common.
        let knows_common = self.shared.config.rule == Default::default() || total.soups >= 10_000;
        for (code, occurrences) in &haul.objects {
            if knows_common
                && !total.objects.contains_key(code)
                && is_rare(code)
                && let Some(&soup) = occurrences.samples.first()
            {
                self.news.push(SearchNews::Rare { id: generator.id(soup), apgcode: code.clone() });
            }
        }
        for &soup in &haul.unresolved {
            self.news.push(SearchNews::Unresolved(generator.id(soup)));
        }
        let record = self.longest_lives.record().map(|candidate| candidate.soup);
        for &candidate in &haul.candidates {
            self.longest_lives.offer(candidate)?;
        }
        total.merge(haul);
        if let [candidate] = *self.longest_lives.longest(1)?
            && Some(candidate.soup) != record
        {
            self.news.push(SearchNews::Record(self.methuselah(candidate)));
        }
        if self.last_saved.elapsed() >= self.options.checkpoint_every {
            self.save_checkpoint()?;
        }
        Ok(())
    }

    fn methuselah(&self, candidate: MethuselahCandidate) -> Methuselah {
        Methuselah {
            id: self.shared.config.generator.id(candidate.soup),
            lifespan: candidate.lifespan,
        }
    }

    fn save_checkpoint(&mut self) -> Result<()> {
        let Some(path) = &self.options.checkpoint else { return Ok(()) };
        if let Some(lines) = &mut self.lines {
            lines.sync()?;
        }
        self.checkpoint.each = self.lines.as_ref().map(|lines| lines.mark);
        self.checkpoint.haul.candidates = self.longest_lives.longest(RECORDS)?.to_vec();
        self.checkpoint.save(path)?;
        self.last_saved = Instant::now();
        Ok(())
    }

    /// Returns the messages since the last call. Call it now and then, or they accumulate.
    pub fn take_news(&mut self) -> Vec<SearchNews> {
        std::mem::take(&mut self.news)
    }

    /// The report so far. Its `longest_lived` has only the record, as the others are slow to
    /// measure.
    pub(crate) fn report(&self) -> SearchReport {
        let Checkpoint { spec, first, haul, .. } = &self.checkpoint;
        let ids = |soups: &[u64]| {
            soups.iter().map(|&soup| self.shared.config.generator.id(soup)).collect()
        };
        let adapter = self.scheduler.backends.iter().find_map(|backend| backend.adapter());
        SearchReport {
            soups: haul.soups,
            objects: haul
                .objects
                .iter()
                .map(|(code, occurrences)| (code.clone(), occurrences.count))
                .collect(),
            samples: haul
                .objects
                .iter()
                .map(|(code, occurrences)| (code.clone(), ids(&occurrences.samples)))
                .collect(),
            longest_lived: Vec::from_iter(
                self.longest_lives.record().map(|candidate| self.methuselah(candidate)),
            ),
            unresolved: ids(&haul.unresolved),
            soups_per_second: (haul.soups - self.resumed_with) as f64
                / self.started.elapsed().as_secs_f64().max(1e-9),
            engine: if adapter.is_some() { "gpu" } else { "cpu" }.into(),
            adapter,
            root: spec.root.clone(),
            first: *first,
            symmetry: spec.symmetry.clone(),
            rule: spec.rule.clone(),
            sent_back: haul.sent_back,
            verified: haul.verified,
            interrupted: self.next() < self.end,
        }
    }

    pub(crate) fn work_counts(&self) -> WorkCounts {
        self.scheduler.backends[0].work_counts()
    }

    /// Stops the search and returns its report. The files are saved even if the search has failed.
    pub fn finish(mut self) -> Result<SearchReport> {
        let mut report = self.report();
        self.shared.canceller.cancel();
        let measured = self.longest_lives.longest(RECORDS).map(<[MethuselahCandidate]>::to_vec);
        if let Ok(longest) = &measured {
            report.longest_lived =
                longest.iter().map(|&candidate| self.methuselah(candidate)).collect();
        }
        // Each file is saved before any error is returned.
        let checkpoint_saved = self.save_checkpoint();
        let haul_saved = match &self.options.haul {
            Some(path) => write_atomically(path, |out| Ok(report.write_haul(out)?)),
            None => Ok(()),
        };
        let lines_saved = self.lines.take().map_or(Ok(()), SoupLines::close);
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        measured?;
        checkpoint_saved?;
        haul_saved?;
        lines_saved?;
        Ok(report)
    }
}

impl std::fmt::Debug for SoupSearch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SoupSearch")
            .field("root", &self.checkpoint.spec.root)
            .field("next", &self.next())
            .finish_non_exhaustive()
    }
}

fn random_root() -> String {
    let mut random = fork::unshared_rng();
    let letters: String = std::iter::repeat_with(|| random.alphanumeric()).take(12).collect();
    format!("w_{letters}_")
}

/// Fails unless the search that was `asked` for can continue from the `saved` one.
fn check_same_search(
    saved: &Checkpoint,
    asked: &Checkpoint,
    options: &SearchOptions,
    path: &Path,
) -> Result<()> {
    let Checkpoint { spec, first, haul, each } = saved;
    let why = if *spec != asked.spec || *first != asked.first {
        format!(
            "is of another search, in {} and {} from the soup {}: ask for the same",
            spec.rule,
            spec.symmetry,
            quoted(&format!("{}{first}", spec.root))
        )
    } else if haul.soups > options.soups.unwrap_or(u64::MAX - first) {
        format!("already has {}: ask for at least as many", count_with_noun(haul.soups, "soup"))
    } else if each.is_none() && options.each.is_some() {
        "has soups whose lines were not written, so their file would have a gap: do without it"
            .into()
    } else {
        return Ok(());
    };
    Err(Error::input(format!("{} {why}, or name another checkpoint", path.display())))
}
