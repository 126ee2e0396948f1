//! [`SoupSearch`], which takes a search from its options to its report.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::checkpoint::Checkpoint;
use super::gpu::WorkCounts;
use super::haul::{Haul, MethuselahCandidate};
use super::lifespans::{LongestLives, RECORDS};
use super::matches::Match;
use super::options::SearchOptions;
use super::outputs::{Outputs, lock_outputs};
use super::pool::{Backend, WorkerPool};
use super::ranks::RemotePool;
use super::report::{Methuselah, SearchNews, SearchReport};
use super::scheduler::Scheduler;
use super::setup::Setup;
use super::shared::{Extras, Shared};
use super::source::StartBatch;
use super::table::SearchRow;
use super::worker::Worker;
use crate::engine::Cluster;
use crate::error::{Error, Result};
use crate::format::list::{from_one_line_rle, one_line_rle};
use crate::life::{Cells, Rule};
use crate::objects::is_rare;
use crate::platform::cancel::Canceller;

/// How many of the cleanest matches a report has.
const REPORTED_MATCHES: usize = 100;
/// A report leaves out the RLE of a start that has more cells than this.
const MAX_SHOWN_CELLS: u64 = 1000;

/// Runs soups, listed patterns or collisions to their end, and counts every object that they leave.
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
    outputs: Outputs,
    /// The rows that the caller has not taken yet.
    rows: Vec<SearchRow>,
    /// How many soups the checkpoint had when this process began.
    resumed_with: u64,
    started: Instant,
    last_saved: Instant,
    /// The number of the first soup that the checkpoint's file does not have.
    saved_end: u64,
    news: Vec<SearchNews>,
    /// The fewest unwanted objects that any match announced so far has left.
    fewest_others: Option<u64>,
    failure: Option<Error>,
    canceller: Canceller,
}

impl SoupSearch {
    /// Checks the options and the files, and refuses a rule in which soups explode. If the starts
    /// are listed, this reads the list as far as the first entry that is to be run.
    pub fn new(options: &SearchOptions) -> Result<Self> {
        Self::on_cluster(options, &Cluster::default())
    }

    pub(crate) fn on_cluster(options: &SearchOptions, cluster: &Cluster) -> Result<Self> {
        let locks = lock_outputs(options)?;
        let Setup { config, checkpoint, end, feed, notes } = Setup::new(options)?;
        let extras = Extras {
            lines: options.each.is_some(),
            rows: options.csv.is_some() || options.keeps_rows,
            verify: options.verify,
        };
        let shared = Arc::new(Shared::new(config, &options.engine, extras));
        Worker::new(shared.clone())?.run_trial_soups()?;
        let (next, queue) = (checkpoint.next(), shared.config.starts.queue().cloned());
        // A list is assumed to be short at first, so that no GPU is opened for a few patterns.
        let expected = if queue.is_some() { Some(0) } else { (end < u64::MAX).then(|| end - next) };
        let share = expected.map(|soups| soups / cluster.ranks().unwrap_or(1) as u64);
        // The other ranks start their GPUs while this one starts its own.
        let remote = RemotePool::all(cluster, &shared, share, end);
        let mut backends: Vec<Box<dyn Backend>> =
            vec![Box::new(WorkerPool::new(shared.clone(), share, cluster)?)];
        for mut backend in remote {
            backend.wait_until_ready()?;
            backends.push(Box::new(backend));
        }
        let scheduler = Scheduler::new(backends, next..end, queue.clone());
        if let (Some(feed), Some(queue)) = (feed, queue) {
            feed.start(queue, end)?;
        }
        let mut longest_lives = LongestLives::new(&shared.config, &options.engine)?;
        for &candidate in &checkpoint.haul.candidates {
            longest_lives.offer(candidate, None)?;
        }
        let mut search = Self {
            outputs: Outputs::open(options, &checkpoint, locks)?,
            longest_lives,
            scheduler,
            options: options.clone(),
            resumed_with: checkpoint.haul.starts(),
            shared,
            checkpoint,
            rows: Vec::new(),
            started: Instant::now(),
            last_saved: Instant::now(),
            saved_end: next,
            news: notes.into_iter().map(SearchNews::Note).collect(),
            fewest_others: None,
            failure: None,
            canceller: Canceller::default(),
        };
        search.announce_match(search.checkpoint.haul.matches.cleanest(|soup| search.id(soup)));
        Ok(search)
    }

    /// Returns a handle that ends the search from another thread. What has been counted is kept.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// The rule, which may have come from a pattern.
    pub(crate) fn rule(&self) -> Rule {
        self.shared.config.rule
    }

    /// What to call one start, such as "soup".
    pub(crate) fn noun(&self) -> &'static str {
        self.checkpoint.spec.noun()
    }

    /// How many soups are still to be counted, if that is known.
    pub(crate) fn soups_left(&self) -> Option<u64> {
        let end = self.scheduler.end();
        (end < u64::MAX).then(|| end - self.checkpoint.next())
    }

    /// The RLE of a start that a [`SearchNews`] has named, unless it is a soup or is very large.
    pub(crate) fn rle_of(&self, id: &str) -> Option<&str> {
        self.checkpoint.patterns.get(&id.parse().ok()?).map(String::as_str)
    }

    fn is_complete(&self) -> bool {
        self.checkpoint.next() >= self.scheduler.end()
    }

    fn is_running(&self) -> bool {
        !self.is_complete() && self.failure.is_none() && !self.canceller.is_cancelled()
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
        let result = self.scheduler.result_from(self.checkpoint.next(), wait)?;
        let notices = self.scheduler.backends.iter_mut().filter_map(|it| it.take_notice());
        self.news.extend(notices.map(SearchNews::GpuFailed));
        // Drop a result that arrives after cancellation. Ctrl-C also ends the program that pipes in
        // a list, so the last entry may have been cut short.
        if let Some(mut result) = result.filter(|_| !self.canceller.is_cancelled()) {
            self.outputs.append(&result)?;
            if self.options.keeps_rows {
                self.rows.append(&mut result.rows);
            }
            let batch = self.shared.config.starts.batch(result.soups);
            self.add_haul(result.haul, &batch)?;
        }
        let has_unsaved = self.outputs.has_checkpoint() && self.checkpoint.next() > self.saved_end;
        if has_unsaved && self.last_saved.elapsed() >= self.options.checkpoint_every {
            self.update_rankings()?;
            self.outputs.save_checkpoint(&mut self.checkpoint)?;
            (self.last_saved, self.saved_end) = (Instant::now(), self.checkpoint.next());
        }
        match self.shared.config.starts.queue().filter(|_| self.is_complete()) {
            Some(queue) => queue.take_failure().map_or(Ok(()), Err),
            None => Ok(()),
        }
    }

    /// Adds the haul of the next soups to the totals, and announces what is new in it.
    fn add_haul(&mut self, mut haul: Haul, batch: &StartBatch) -> Result<()> {
        if let Some(queue) = self.shared.config.starts.queue() {
            for start in queue.remove_before(batch.numbers.end) {
                self.checkpoint.list_checksum = start.checksum;
                haul.skipped += u64::from(start.cells.is_err());
                self.news.extend(start.cells.err().map(SearchNews::Skipped));
            }
        }
        self.announce_finds(&haul, batch);
        self.announce_match(haul.matches.cleanest(|soup| self.id(soup)));
        let candidates = std::mem::take(&mut haul.candidates);
        self.checkpoint.haul.merge(haul);
        if self.checkpoint.haul.matches.len() / 2 > self.options.max_matches {
            self.checkpoint.haul.matches.keep_cleanest(self.options.max_matches);
        }
        let record = self.longest_lives.record().map(|candidate| candidate.soup);
        for candidate in candidates {
            self.longest_lives.offer(candidate, batch.listed(candidate.soup))?;
        }
        if let [candidate] = *self.longest_lives.longest(1)?
            && Some(candidate.soup) != record
        {
            self.keep_pattern(candidate.soup, self.longest_lives.listed(candidate.soup));
            self.news.push(SearchNews::Record(self.methuselah(candidate)));
        }
        Ok(())
    }

    /// Announces a haul's rare objects and unresolved soups. Call this before the haul is added to
    /// the totals.
    fn announce_finds(&mut self, haul: &Haul, batch: &StartBatch) {
        let (starts, total) = (self.shared.config.starts.clone(), &self.checkpoint.haul);
        // Only Life has a list of common objects. Under another rule, what the first soups leave
        // is taken to be common.
        let knows_common = self.rule() == Rule::default() || total.soups >= 10_000;
        let mut firsts = Vec::new();
        for (code, occurrences) in &haul.objects {
            if !total.objects.contains_key(code)
                && let Some(&soup) = occurrences.samples.first()
            {
                firsts.push(soup);
                if knows_common && is_rare(code) {
                    self.news.push(SearchNews::Rare { id: starts.id(soup), apgcode: code.clone() });
                }
            }
        }
        firsts.extend(haul.unresolved.first().filter(|_| total.unresolved.is_empty()));
        // Under a limit on the population, unresolved soups are expected.
        if self.options.max_population.is_none() {
            self.news
                .extend(haul.unresolved.iter().map(|&it| SearchNews::Unresolved(starts.id(it))));
        }
        for soup in firsts {
            self.keep_pattern(soup, batch.listed(soup).cloned());
        }
    }

    /// Announces a match, unless an earlier one left as few unwanted objects. `cleanest` holds the
    /// number of those objects, and the match.
    fn announce_match(&mut self, cleanest: Option<(u64, Match)>) {
        if let Some((others, found)) = cleanest
            && self.fewest_others.is_none_or(|fewest| others < fewest)
        {
            self.fewest_others = Some(others);
            self.news.push(SearchNews::Match(found));
        }
    }

    fn id(&self, soup: u64) -> String {
        self.shared.config.starts.id(soup)
    }

    /// Keeps the RLE of a start that a report may show, unless its id is enough to make it again.
    fn keep_pattern(&mut self, soup: u64, listed: Option<Arc<Cells>>) {
        if self.checkpoint.spec.source.is_some()
            && let Some(cells) = listed.or_else(|| self.shared.config.starts.make(soup))
            && cells.population() <= MAX_SHOWN_CELLS
        {
            self.checkpoint.patterns.insert(soup, one_line_rle(&cells));
        }
    }

    fn methuselah(&self, candidate: MethuselahCandidate) -> Methuselah {
        Methuselah { id: self.id(candidate.soup), lifespan: candidate.lifespan }
    }

    /// Puts the cleanest matches and the longest lives in the checkpoint, in order.
    fn update_rankings(&mut self) -> Result<()> {
        self.checkpoint.haul.matches.keep_cleanest(self.options.max_matches);
        let longest = self.longest_lives.longest(RECORDS)?;
        for candidate in &longest {
            self.keep_pattern(candidate.soup, self.longest_lives.listed(candidate.soup));
        }
        self.checkpoint.haul.candidates = longest;
        Ok(())
    }

    /// Runs the longest-lived starts again, and adds the objects that each leaves to `report`.
    fn add_ash(&self, report: &mut SearchReport) -> Result<()> {
        let Checkpoint { haul, patterns, .. } = &self.checkpoint;
        let mut worker = Worker::new(self.shared.clone())?;
        for &MethuselahCandidate { soup, .. } in &haul.candidates {
            if let Some(rle) = patterns.get(&soup)
                && let Some(objects) = worker.ash_of(&from_one_line_rle(rle)?)?
            {
                report.ash.insert(self.id(soup), objects);
            }
        }
        Ok(())
    }

    /// Returns the rows since the last call, in order, if the options keep them. Calling this now and
    /// then keeps a long search from holding them all.
    pub fn take_rows(&mut self) -> Vec<SearchRow> {
        std::mem::take(&mut self.rows)
    }

    /// Returns the messages since the last call. Call it now and then, or they accumulate.
    pub fn take_news(&mut self) -> Vec<SearchNews> {
        std::mem::take(&mut self.news)
    }

    /// The report so far. Its `longest_lived` has only the longest life, because the others are
    /// slow to measure. It has no `matches`, `patterns`, `ash` or `rows`.
    pub(crate) fn report(&self) -> SearchReport {
        let Checkpoint { spec, first, haul, .. } = &self.checkpoint;
        let ids = |soups: &[u64]| soups.iter().map(|&soup| self.id(soup)).collect();
        let adapter = self.scheduler.backends.iter().find_map(|backend| backend.adapter());
        SearchReport {
            soups: haul.starts(),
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
            soups_per_second: (haul.starts() - self.resumed_with) as f64
                / self.started.elapsed().as_secs_f64().max(1e-9),
            engine: if adapter.is_some() { "gpu" } else { "cpu" }.into(),
            adapter,
            root: spec.root.clone(),
            first: *first,
            symmetry: spec.symmetry.clone(),
            rule: spec.rule.clone(),
            sent_back: haul.sent_back,
            verified: haul.verified,
            interrupted: !self.is_complete(),
            source: spec.label(),
            skipped: haul.skipped,
            matched: haul.matches.count,
            ..SearchReport::default()
        }
    }

    pub(crate) fn work_counts(&self) -> WorkCounts {
        self.scheduler.backends[0].work_counts()
    }

    /// Stops the search and returns its report. The files are saved even if the search has failed.
    /// But a search that has counted nothing replaces no older file: see [`SearchReport::kept_files`].
    pub fn finish(mut self) -> Result<SearchReport> {
        let mut report = self.report();
        if report.interrupted {
            self.shared.canceller.cancel();
        }
        let ranked = self.update_rankings().and_then(|()| self.add_ash(&mut report));
        self.shared.canceller.cancel();
        let Checkpoint { haul, patterns, .. } = &self.checkpoint;
        let id = |soup| self.shared.config.starts.id(soup);
        report.longest_lived = haul.candidates.iter().map(|&it| self.methuselah(it)).collect();
        report.matches = haul.matches.iter(id).take(REPORTED_MATCHES).collect();
        let firsts = haul.objects.values().filter_map(|it| it.samples.first());
        let shown =
            haul.candidates.iter().map(|it| &it.soup).chain(firsts).chain(haul.unresolved.first());
        report.patterns =
            shown.filter_map(|soup| Some((id(*soup), patterns.get(soup)?.clone()))).collect();
        report.rows = self.rows;
        if report.soups == 0 {
            report.kept_files = self.outputs.keep_older_files();
        }
        // Each file is saved before any error is returned.
        let saved = self.outputs.finish(&mut self.checkpoint, &self.shared.config);
        self.failure.map_or(Ok(()), Err).and(ranked).and(saved).map(|()| report)
    }
}

impl std::fmt::Debug for SoupSearch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SoupSearch")
            .field("root", &self.checkpoint.spec.root)
            .field("next", &self.checkpoint.next())
            .finish_non_exhaustive()
    }
}
