//! One thread of a search. It takes the census of a batch of soups, either by running them or from
//! a GPU's output, and checks a sample of the results.

use std::convert::identity;
use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::cluster_cache::{ClusterBitmap, Lookup, ObjectListId};
use super::cpu::{KernelEnd, SoupRunner};
use super::fallback::{Fallback, SoupFate};
use super::gpu::{BatchOutput, SoupEvent};
use super::haul::{BatchResult, Haul, MethuselahCandidate, Occurrences};
use super::lifespans::LongestLives;
use super::matches::Score;
use super::shared::Shared;
use super::source::{StartBatch, soup_cells};
use super::spec::SearchConfig;
use super::table::{SearchRow, as_pairs};
use crate::analysis::Kind;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::format::list::one_line_rle;
use crate::hint::Hint;
use crate::life::Cells;
use crate::objects::{Classifier, ObjectCounts, SoupGenerator};
use crate::sharing::WorkMeter;

/// In each batch from a GPU, this many of the first soups that it counted are run again on the CPU,
/// and compared. So is the soup that settled last, because a GPU that went wrong at any time during
/// the batch will have spoilt that one.
const SPOT_CHECKS: u64 = 3;
/// The most soups that a worker runs for one result.
pub(super) const CPU_BATCH: u64 = 250;
/// A verified search checks one soup in this many against the reference engine, which is some 5,000
/// times slower than the CPU kernel. For this purpose a GPU's batch counts as at most [`CPU_BATCH`]
/// soups.
const SOUPS_PER_VERIFIED_SOUP: u64 = 8000;
/// A batch that has taken this long returns a partial result, so that slow soups are shown and
/// saved.
const MAX_BATCH_TIME: Duration = Duration::from_millis(300);

/// The objects that one soup left.
#[derive(Default)]
struct SoupObjects {
    /// The clusters that are in the cache, each with a count.
    cached: Vec<(ObjectListId, u64)>,
    /// All other objects, by apgcode.
    others: ObjectCounts,
}

impl SoupObjects {
    fn clear(&mut self) {
        self.cached.clear();
        self.others.clear();
    }

    /// Adds one cluster. Returns `None` if it is too complex, so that the soup needs the fallback.
    fn add(&mut self, lookup: Lookup) -> Option<()> {
        match lookup {
            Lookup::Cached(list_id) => self.cached.push((list_id, 1)),
            Lookup::Uncached(codes) => {
                for code in codes.iter() {
                    *self.others.entry(code.clone()).or_default() += 1;
                }
            }
            Lookup::TooComplex => return None,
        }
        Some(())
    }
}

/// How a soup ended.
#[derive(Clone, Copy)]
enum Ending {
    /// A kernel found that it had settled by this generation.
    SettledBy(u64),
    Settled {
        kind: Kind,
        lifespan: u64,
    },
    Grew,
    Unresolved,
}

pub(super) struct Worker {
    shared: Arc<Shared>,
    runner: SoupRunner,
    fallback: Fallback,
    /// A copy of the cluster cache's commonest keys, which this thread can read without a lock.
    local_cache: FxHashMap<u64, ObjectListId>,
    /// The objects of the current soup.
    found: SoupObjects,
    /// The current batch's cached clusters. They are turned into apgcodes only once, at its end.
    occurrences: FxHashMap<ObjectListId, Occurrences>,
    /// The rest of the current batch's results.
    haul: Haul,
    /// The longest lives among this thread's soups. A soup that is not even among those is left out
    /// of the haul's candidates.
    longest_lives: LongestLives,
    /// The current batch's lines, if a line is wanted for each soup.
    lines: String,
    /// The current batch's rows, if those are wanted.
    rows: Vec<SearchRow>,
    /// Whether each cached cluster has an object that the search is to find.
    is_wanted: FxHashMap<ObjectListId, bool>,
    /// How many more soups may begin before another is to be verified.
    until_verified: u64,
    /// Whether the next soup that settles is checked against the reference engine.
    verifies_next: bool,
}

impl Worker {
    pub fn new(shared: Arc<Shared>) -> Result<Self> {
        let SearchConfig { rule, table, ref spec, .. } = shared.config;
        let mut fallback = Fallback::new(rule, Classifier::new(table), shared.canceller.clone());
        fallback.max_population = spec.max_population;
        fallback.is_thorough = spec.is_list();
        Ok(Self {
            runner: SoupRunner::new(rule, spec.max_population, &shared.options)?,
            fallback,
            longest_lives: LongestLives::new(&shared.config, &shared.options)?,
            shared,
            local_cache: FxHashMap::default(),
            found: SoupObjects::default(),
            occurrences: FxHashMap::default(),
            haul: Haul::default(),
            lines: String::new(),
            rows: Vec::new(),
            is_wanted: FxHashMap::default(),
            until_verified: 0,
            verifies_next: false,
        })
    }

    /// Runs a few soups, and fails if the rule is explosive and the population has no limit. This also
    /// gives the common objects the cache's first ids, which a GPU counts fastest.
    pub fn run_trial_soups(&mut self) -> Result<()> {
        const SOUPS: u64 = 32;
        let SearchConfig { rule, symmetry, .. } = self.shared.config;
        let has_limit = self.shared.config.spec.max_population.is_some();
        let (generator, mut explosions) = (SoupGenerator::new("trial", symmetry), 0);
        for tried in 1..=SOUPS {
            let soup = soup_cells(&generator, tried);
            let has_settled = matches!(self.run_kernel(&soup), KernelEnd::SettledBy(_));
            if !has_settled && !has_limit && self.fallback.explodes(soup)? {
                explosions += 1;
            }
            if explosions == 5 {
                let cause = format!(
                    "{rule} is explosive, as {explosions} of {tried} trial soups went on growing with no end in sight"
                );
                return Err(Error::refusal(cause, Hint::LimitPopulation));
            }
        }
        Ok(())
    }

    fn begin_batch(&mut self, soups: Range<u64>) -> StartBatch {
        if self.until_verified == 0 {
            self.verifies_next = self.shared.extras.verify;
            self.until_verified = SOUPS_PER_VERIFIED_SOUP;
        }
        let counted = (soups.end - soups.start).min(CPU_BATCH);
        self.until_verified = self.until_verified.saturating_sub(counted);
        self.shared.config.starts.batch(soups)
    }

    /// Runs a batch on the CPU, and adds each soup to `meter`. If the soups are slow, the result
    /// covers only the first of them. Returns `None` if the search is cancelled.
    pub fn search(&mut self, soups: Range<u64>, meter: &WorkMeter) -> Result<Option<BatchResult>> {
        let (started, batch) = (Instant::now(), self.begin_batch(soups.clone()));
        for soup in soups.clone().filter(|&soup| !batch.is_skipped(soup)) {
            let ending = self.run_on_cpu(&batch.cells(soup))?;
            meter.add(1);
            if !self.record(&batch, soup, ending)? {
                return Ok(None);
            } else if started.elapsed() > MAX_BATCH_TIME {
                return self.take_result(soups.start..soup + 1).map(Some);
            }
        }
        self.take_result(soups).map(Some)
    }

    /// Takes the census of these `soups` from a GPU's `output`, and runs on the CPU any that the
    /// GPU gave up. Returns `None` if the search is cancelled. After an error the worker must not
    /// be used again.
    pub fn finish(
        &mut self,
        soups: Range<u64>,
        output: &BatchOutput,
    ) -> Result<Option<BatchResult>> {
        let (batch, mut unchecked) = (self.begin_batch(soups.clone()), SPOT_CHECKS);
        let mut events = output.events().skip_while(|&(soup, _)| soup < soups.start);
        for soup in soups.clone() {
            let ending = match self.read_soup(soup, &mut events)? {
                _ if batch.is_skipped(soup) => continue,
                Some(settled_by) => {
                    if unchecked > 0 || output.last_settled == Some(soup) {
                        self.spot_check(&batch, soup)?;
                        unchecked = unchecked.saturating_sub(1);
                    }
                    Ending::SettledBy(settled_by.into())
                }
                None => {
                    self.haul.sent_back += 1;
                    self.run_on_cpu(&batch.cells(soup))?
                }
            };
            if !self.record(&batch, soup, ending)? {
                return Ok(None);
            }
        }
        self.take_result(soups).map(Some)
    }

    /// Compares a GPU's whole batch with the CPU kernel. Returns the number of soups on which they
    /// agree, or `None` if they differ on any. A soup that either kernel gives up is left out.
    pub fn compare(&mut self, batch: &StartBatch, output: &BatchOutput) -> Option<u64> {
        let (mut events, mut agreed) = (output.events(), 0);
        for soup in output.soups.clone() {
            if self.read_soup(soup, &mut events).ok()?.is_none() {
                continue;
            }
            let from_the_gpu = self.object_counts();
            if let KernelEnd::SettledBy(_) = self.run_kernel(&batch.cells(soup)) {
                if self.object_counts() != from_the_gpu {
                    return None;
                }
                agreed += 1;
            }
        }
        Some(agreed)
    }

    /// Reads one soup's events into `self.found`, and names the clusters that the GPU did not know.
    /// Returns a generation by which the soup had settled, or `None` if the CPU must run it.
    fn read_soup<'a>(
        &mut self,
        soup: u64,
        events: &mut impl Iterator<Item = (u64, SoupEvent<'a>)>,
    ) -> Result<Option<u32>> {
        self.found.clear();
        let mut is_too_complex = false;
        for (_, event) in events.take_while(|&(told_of, _)| told_of == soup) {
            match event {
                SoupEvent::Found(list_id) => self.found.cached.push((list_id, 1)),
                SoupEvent::Unknown(bitmap) => {
                    let lookup =
                        self.shared.cluster_cache.look_up(bitmap, &mut self.fallback.classifier);
                    is_too_complex |= self.found.add(lookup).is_none();
                }
                SoupEvent::Settled { by, counts } if !is_too_complex => {
                    for (list_id, &count) in (0..).zip(counts) {
                        if count > 0 {
                            self.found.cached.push((ObjectListId(list_id), count.into()));
                        }
                    }
                    return Ok(Some(by));
                }
                SoupEvent::Settled { .. } | SoupEvent::GivenUp => return Ok(None),
            }
        }
        Err(Error::device("it told of a soup twice, or not at all"))
    }

    /// Runs a soup on the CPU kernel, and fills in `self.found`.
    fn run_kernel(&mut self, soup: &Cells) -> KernelEnd {
        const LOCAL_CACHE_SIZE: usize = 1 << 14;
        let Self { shared, local_cache, found, fallback, .. } = self;
        found.clear();
        self.runner.run(soup, &mut |bitmap: ClusterBitmap<'_>| {
            let key = bitmap.key();
            if let Some(&list_id) = local_cache.get(&key) {
                return found.add(Lookup::Cached(list_id));
            }
            let lookup = shared.cluster_cache.look_up(bitmap, &mut fallback.classifier);
            if let Lookup::Cached(list_id) = lookup
                && local_cache.len() < LOCAL_CACHE_SIZE
            {
                local_cache.insert(key, list_id);
            }
            found.add(lookup)
        })
    }

    /// Runs a soup on the CPU kernel or else the fallback, and fills in `self.found`.
    fn run_on_cpu(&mut self, soup: &Cells) -> Result<Ending> {
        let fate = match self.run_kernel(soup) {
            KernelEnd::SettledBy(generation) => return Ok(Ending::SettledBy(generation.into())),
            KernelEnd::Outgrown => SoupFate::Outgrown,
            KernelEnd::Unsettled | KernelEnd::GivenUp => {
                self.fallback.run(soup, EngineKind::Cpu)?
            }
        };
        self.found.clear();
        Ok(match fate {
            SoupFate::Settled { kind, lifespan, objects } => {
                self.found.others = objects;
                Ending::Settled { kind, lifespan }
            }
            SoupFate::Grew(codes) => {
                self.found.others = codes;
                Ending::Grew
            }
            SoupFate::Unresolved | SoupFate::Outgrown => Ending::Unresolved,
        })
    }

    /// The objects that a soup leaves, unless it does not settle or the search is cancelled first.
    pub fn ash_of(&mut self, soup: &Cells) -> Result<Option<ObjectCounts>> {
        let ending = self.run_on_cpu(soup)?;
        Ok(matches!(ending, Ending::SettledBy(_) | Ending::Settled { .. })
            .then(|| self.object_counts()))
    }

    /// The current soup's objects, by apgcode.
    fn object_counts(&self) -> ObjectCounts {
        let mut object_counts = self.found.others.clone();
        for &(list_id, count) in &self.found.cached {
            for code in
                self.shared.cluster_cache.objects(list_id).iter().flat_map(|codes| codes.iter())
            {
                *object_counts.entry(code.clone()).or_default() += count;
            }
        }
        object_counts
    }

    /// Fails unless the CPU finds the same objects in `soup` as are in `self.found`.
    fn spot_check(&mut self, batch: &StartBatch, soup: u64) -> Result<()> {
        let from_the_gpu = self.object_counts();
        self.run_on_cpu(&batch.cells(soup))?;
        if self.object_counts() == from_the_gpu || self.shared.canceller.is_cancelled() {
            return Ok(());
        }
        let id = self.shared.config.starts.id(soup);
        Err(Error::device(format!(
            "its census of the soup {id} is not the CPU's (any that it gave before were checked only by sample)"
        )))
    }

    /// Adds the current soup's objects to the batch. Returns false if the search has been cancelled.
    /// The soup may then have been cut short, and the batch must be dropped.
    fn record(&mut self, batch: &StartBatch, soup: u64, mut ending: Ending) -> Result<bool> {
        #[cfg(feature = "faults")]
        if self.shared.options.tuning.split(',').any(|key| key == "miscount") {
            self.found.cached.pop();
        }
        if self.shared.extras.rows {
            ending = self.add_row(&batch.cells(soup), soup, ending)?;
        }
        let candidate = match ending {
            Ending::SettledBy(lifespan) => {
                Some(MethuselahCandidate { soup, lifespan, is_exact: false })
            }
            Ending::Settled { lifespan, .. } => {
                Some(MethuselahCandidate { soup, lifespan, is_exact: true })
            }
            Ending::Grew | Ending::Unresolved => None,
        };
        // A soup that does not settle is not verified, as its result came from a general engine.
        if let Some(candidate) = candidate
            && std::mem::take(&mut self.verifies_next)
        {
            self.verify(&batch.cells(soup), candidate)?;
        }
        if self.shared.canceller.is_cancelled() {
            return Ok(false);
        }
        for &(list_id, count) in &self.found.cached {
            self.occurrences.entry(list_id).or_default().add(soup, count);
        }
        for (code, &count) in &self.found.others {
            self.haul.objects.entry(code.clone()).or_default().add(soup, count);
        }
        if let Ending::Unresolved = ending {
            self.haul.unresolved.push(soup);
        }
        if let Some(candidate) = candidate
            && (!self.longest_lives.can_judge(soup)
                || self.longest_lives.offer(candidate, batch.listed(soup))?)
        {
            self.haul.candidates.push(candidate);
        }
        if self.shared.extras.lines {
            let (id, pairs) = (self.shared.config.starts.id(soup), as_pairs(&self.object_counts()));
            let _ = writeln!(self.lines, "{id}\t{pairs}");
        }
        self.note_if_match(batch, soup, matches!(ending, Ending::Grew))?;
        Ok(!self.shared.canceller.is_cancelled())
    }

    /// Adds the current soup's row to the batch. Returns its ending, with the exact lifespan.
    fn add_row(&mut self, cells: &Cells, soup: u64, mut ending: Ending) -> Result<Ending> {
        let objects = self.object_counts();
        if let Ending::SettledBy(_) = ending
            && let Some((kind, lifespan)) = self.longest_lives.meter.measure(cells)?
        {
            ending = Ending::Settled { kind, lifespan };
        }
        let (kind, lifespan) = match ending {
            Ending::Settled { kind, lifespan } => (kind, Some(lifespan)),
            Ending::SettledBy(_) => (Kind::Settles, None),
            Ending::Grew => (Kind::Growth, None),
            Ending::Unresolved => (Kind::Unknown, None),
        };
        let (id, population) = (self.shared.config.starts.id(soup), cells.population());
        self.rows.push(SearchRow {
            id,
            kind,
            lifespan,
            population,
            objects,
            rle: one_line_rle(cells),
        });
        Ok(ending)
    }

    /// Adds the current soup to the batch's matches, if it is one. This may run the soup again,
    /// which overwrites `self.found`.
    fn note_if_match(&mut self, batch: &StartBatch, soup: u64, grows: bool) -> Result<()> {
        let Some(wanted) = &self.shared.config.spec.find else { return Ok(()) };
        // Rule out most soups by the ids of their clusters. Turning every soup's clusters into
        // apgcodes would take longer than a GPU takes to run the soups.
        let is_wanted = |code: &String| self.shared.config.wants(code);
        let mut has_a_wanted_object = |list_id: ObjectListId| {
            *self.is_wanted.entry(list_id).or_insert_with(|| {
                let codes = self.shared.cluster_cache.objects(list_id);
                codes.is_some_and(|codes| codes.iter().any(is_wanted))
            })
        };
        let cached = self.found.cached.iter().map(|&(list_id, _)| has_a_wanted_object(list_id));
        let mut are_wanted = cached.chain(self.found.others.keys().map(is_wanted));
        let may_match =
            if wanted.only { are_wanted.all(identity) } else { are_wanted.any(identity) };
        if !may_match {
            return Ok(());
        }

        let (shared, cells, objects) =
            (self.shared.clone(), batch.cells(soup), self.object_counts());
        let SearchConfig { spec, constellations, .. } = &shared.config;
        let (mut copies, mut rest) = (0, objects.clone());
        if constellations.iter().any(|it| it.may_be_among(&objects)) {
            let ash = match self.run_kernel(&cells) {
                KernelEnd::SettledBy(_) => self.runner.cells(),
                _ => self.fallback.final_cells(&cells)?,
            };
            copies = constellations.iter().map(|it| it.take_copies(&ash, &mut rest)).sum();
        }
        if let Some(score) = spec.find.as_ref().and_then(|it| Score::of(it, copies, &rest, grows)) {
            self.haul.matches.add(score, soup, &objects, one_line_rle(&cells));
        }
        Ok(())
    }

    /// Fails unless the reference engine agrees about the current soup.
    fn verify(&mut self, cells: &Cells, found: MethuselahCandidate) -> Result<()> {
        let object_counts = self.object_counts();
        let is_possible = |lifespan: u64| {
            lifespan == found.lifespan || lifespan < found.lifespan && !found.is_exact
        };
        let expected = match self.fallback.run(cells, EngineKind::Reference)? {
            SoupFate::Settled { lifespan, objects, .. }
                if is_possible(lifespan) && objects == object_counts =>
            {
                self.haul.verified += 1;
                return Ok(());
            }
            _ if self.shared.canceller.is_cancelled() => return Ok(()),
            SoupFate::Settled { lifespan, objects, .. } => {
                format!("{} at generation {lifespan}", as_pairs(&objects))
            }
            SoupFate::Outgrown => "that it has too many cells".into(),
            SoupFate::Grew(_) | SoupFate::Unresolved => "that it does not settle".into(),
        };
        Err(Error::miscount(format!(
            "the {} {} left {} by generation {}, but the reference says {expected}",
            self.shared.config.spec.noun(),
            self.shared.config.starts.id(found.soup),
            as_pairs(&object_counts),
            found.lifespan
        )))
    }

    /// Ends the current batch, and returns its result.
    fn take_result(&mut self, soups: Range<u64>) -> Result<BatchResult> {
        let mut haul = Haul { soups: soups.end - soups.start, ..std::mem::take(&mut self.haul) };
        for (list_id, occurrences) in self.occurrences.drain() {
            let Some(codes) = self.shared.cluster_cache.objects(list_id) else {
                return Err(Error::device("it counted an object that it was not told of"));
            };
            for code in codes.iter() {
                haul.objects.entry(code.clone()).or_default().merge(&occurrences);
            }
        }
        let (lines, rows) = (std::mem::take(&mut self.lines), std::mem::take(&mut self.rows));
        Ok(BatchResult { soups, haul, lines, rows })
    }
}
