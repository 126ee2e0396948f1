//! A search from its options to its report.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::checkpoint::SearchLedger;
use super::gpu::LaneUse;
use super::haul::{Elder, Haul, Portion};
use super::lifespans::{LongestLives, RECORDS};
use super::lines::SoupLines;
use super::options::SearchOptions;
use super::pool::{Crew, Workforce};
use super::ranks::RemoteCrew;
use super::report::{Methuselah, SearchNews, SearchReport};
use super::scheduler::Foreman;
use super::shared::Camp;
use super::spec::Ground;
use super::worker::Prospector;
use crate::engine::Cluster;
use crate::error::{Error, Result, quoted};
use crate::numbers::so_many;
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
    camp: Arc<Camp>,
    foreman: Foreman,
    longest_lives: LongestLives,
    ledger: SearchLedger,
    lines: Option<SoupLines>,
    end: u64,
    resumed_with: u64,
    started: Instant,
    last_saved: Instant,
    news: Vec<SearchNews>,
    failure: Option<Error>,
    canceller: Canceller,
    _locks: Vec<FileLock>,
}

impl SoupSearch {
    /// Checks the options and the files, and refuses a rule in which soups explode.
    pub fn new(options: &SearchOptions) -> Result<Self> {
        Self::on_cluster(options, &Cluster::default())
    }

    pub(crate) fn on_cluster(options: &SearchOptions, cluster: &Cluster) -> Result<Self> {
        let end = options.soups.map_or(Some(u64::MAX), |soups| options.first.checked_add(soups));
        let end = end.ok_or_else(|| {
            Error::input("the soups' numbers would pass 2^64 - 1: take fewer, or begin lower")
        })?;
        let outputs = options.haul.iter().chain(&options.each).map(|path| path.as_path());
        let locks = lock_all(outputs, options.checkpoint.as_deref())?;

        let saved = options.checkpoint.as_deref().map(SearchLedger::open).transpose()?.flatten();
        let root = options
            .root
            .clone()
            .or(saved.as_ref().map(|saved| saved.brief.root.clone()))
            .unwrap_or_else(random_root);
        let ground = Ground::new(&root, options.symmetry, options.rule)?;
        let fresh = SearchLedger {
            brief: ground.brief(),
            first: options.first,
            haul: Haul::default(),
            each: Some(Default::default()),
        };
        let mut notes = Vec::new();
        let ledger = match saved.zip(options.checkpoint.as_deref()) {
            Some((saved, path)) => {
                check_same_search(&saved, &fresh, options, path)?;
                notes.push(format!(
                    "going on from {}, after {}",
                    path.display(),
                    so_many(saved.haul.soups, "soup")
                ));
                saved
            }
            None => fresh,
        };

        let camp =
            Arc::new(Camp::new(ground, &options.engine, options.each.is_some(), options.verify));
        Prospector::new(camp.clone())?.try_the_rule()?;
        let next = options.first + ledger.haul.soups;
        let share = options.soups.map(|_| (end - next) / cluster.ranks().unwrap_or(1) as u64);
        let remote = RemoteCrew::all(cluster, &camp, share);
        let mut crews: Vec<Box<dyn Workforce>> =
            vec![Box::new(Crew::new(camp.clone(), share, cluster, &mut notes)?)];
        for mut crew in remote {
            crew.wait_until_ready(&mut notes)?;
            crews.push(Box::new(crew));
        }
        let mut longest_lives = LongestLives::new(&camp.ground, &options.engine)?;
        for &elder in &ledger.haul.elders {
            longest_lives.offer(elder)?;
        }
        let kept = options.checkpoint.as_ref().and(ledger.each);
        Ok(Self {
            lines: options.each.as_deref().map(|path| SoupLines::open(path, kept)).transpose()?,
            longest_lives,
            foreman: Foreman::new(crews, next..end),
            options: options.clone(),
            resumed_with: ledger.haul.soups,
            camp,
            ledger,
            end,
            started: Instant::now(),
            last_saved: Instant::now(),
            news: notes.into_iter().map(SearchNews::Note).collect(),
            failure: None,
            canceller: Canceller::default(),
            _locks: locks,
        })
    }

    /// Ends the search from another thread. What it has counted is kept.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    fn next(&self) -> u64 {
        self.ledger.first + self.ledger.haul.soups
    }

    fn goes_on(&self) -> bool {
        self.next() < self.end && self.failure.is_none() && !self.canceller.is_cancelled()
    }

    /// Takes in what its threads do for about `slice`, and says whether there is more to come.
    /// After a failure there is not, and [`Self::finish`] gives it.
    pub fn advance(&mut self, slice: Duration) -> bool {
        let called = Instant::now();
        while self.goes_on() {
            self.failure = self
                .take_in(slice.saturating_sub(called.elapsed()).min(Duration::from_millis(50)))
                .err();
            if called.elapsed() >= slice {
                break;
            }
        }
        self.goes_on()
    }

    fn take_in(&mut self, wait: Duration) -> Result<()> {
        let Some(Portion { haul, lines, .. }) = self.foreman.portion_from(self.next(), wait)?
        else {
            return Ok(());
        };
        self.lines.as_mut().map_or(Ok(()), |file| file.write(&lines))?;
        let (seeds, total) = (&self.camp.ground.seeds, &mut self.ledger.haul);
        // What is common under another rule shows only by coming early.
        let can_tell = self.camp.ground.rule == Default::default() || total.soups >= 10_000;
        let is_news =
            |code: &String| can_tell && !total.objects.contains_key(code) && is_rare(code);
        for (code, sighted) in haul.objects.iter().filter(|(code, _)| is_news(code)) {
            self.news.extend(
                sighted
                    .samples
                    .first()
                    .map(|&soup| SearchNews::Rare { id: seeds.id(soup), apgcode: code.clone() }),
            );
        }
        self.news
            .extend(haul.unresolved.iter().map(|&soup| SearchNews::Unresolved(seeds.id(soup))));
        let record = self.longest_lives.record().map(|elder| elder.soup);
        for &elder in &haul.elders {
            self.longest_lives.offer(elder)?;
        }
        total.merge(haul);
        if let [elder] = *self.longest_lives.longest(1)?
            && Some(elder.soup) != record
        {
            self.news.push(SearchNews::Record(self.methuselah(elder)));
        }
        if self.last_saved.elapsed() >= self.options.checkpoint_every {
            self.save_checkpoint()?;
        }
        Ok(())
    }

    fn methuselah(&self, elder: Elder) -> Methuselah {
        Methuselah { id: self.camp.ground.seeds.id(elder.soup), lifespan: elder.lifespan }
    }

    fn save_checkpoint(&mut self) -> Result<()> {
        let Some(path) = &self.options.checkpoint else { return Ok(()) };
        self.lines.as_mut().map_or(Ok(()), SoupLines::sync)?;
        self.ledger.each = self.lines.as_ref().map(|lines| lines.mark);
        self.ledger.haul.elders = self.longest_lives.longest(RECORDS)?.to_vec();
        self.ledger.save(path)?;
        self.last_saved = Instant::now();
        Ok(())
    }

    /// What it has had to say since the last call. That must be taken, or it adds up.
    pub fn take_news(&mut self) -> Vec<SearchNews> {
        std::mem::take(&mut self.news)
    }

    /// The report so far, whose `longest_lived` has only the first.
    pub(crate) fn report(&self) -> SearchReport {
        let SearchLedger { brief, first, haul, .. } = &self.ledger;
        let ids =
            |soups: &[u64]| soups.iter().map(|&soup| self.camp.ground.seeds.id(soup)).collect();
        let adapter = self.foreman.crews().find_map(|crew| crew.appetite().adapter.clone());
        SearchReport {
            soups: haul.soups,
            objects: haul
                .objects
                .iter()
                .map(|(code, sighted)| (code.clone(), sighted.count))
                .collect(),
            samples: haul
                .objects
                .iter()
                .map(|(code, sighted)| (code.clone(), ids(&sighted.samples)))
                .collect(),
            longest_lived: Vec::from_iter(
                self.longest_lives.record().map(|elder| self.methuselah(elder)),
            ),
            unresolved: ids(&haul.unresolved),
            soups_per_second: (haul.soups - self.resumed_with) as f64
                / self.started.elapsed().as_secs_f64().max(1e-9),
            engine: if adapter.is_some() { "gpu" } else { "cpu" }.into(),
            adapter,
            root: brief.root.clone(),
            first: *first,
            symmetry: brief.symmetry.clone(),
            rule: brief.rule.clone(),
            sent_back: haul.sent_back,
            verified: haul.verified,
            interrupted: self.next() < self.end,
        }
    }

    pub(crate) fn lane_use(&self) -> LaneUse {
        self.foreman.crews().next().map(Workforce::lane_use).unwrap_or_default()
    }

    /// Stops, and saves all that was asked for, even after a failure.
    pub fn finish(mut self) -> Result<SearchReport> {
        let mut report = self.report();
        self.camp.canceller.cancel();
        let eldest = self.longest_lives.longest(RECORDS).map(<[Elder]>::to_vec);
        let measured = eldest.map(|eldest| {
            report.longest_lived = eldest.into_iter().map(|elder| self.methuselah(elder)).collect()
        });
        let saved = [
            self.save_checkpoint(),
            self.options
                .haul
                .as_deref()
                .map_or(Ok(()), |path| write_atomically(path, |out| Ok(report.write_haul(out)?))),
            self.lines.take().map_or(Ok(()), SoupLines::close),
        ];
        self.failure.take().map_or(measured, Err)?;
        saved.into_iter().collect::<Result<()>>().map(|()| report)
    }
}

impl std::fmt::Debug for SoupSearch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SoupSearch")
            .field("root", &self.ledger.brief.root)
            .field("next", &self.next())
            .finish_non_exhaustive()
    }
}

fn random_root() -> String {
    let mut random = fork::unshared_rng();
    let letters: String = std::iter::repeat_with(|| random.alphanumeric()).take(12).collect();
    format!("w_{letters}_")
}

fn check_same_search(
    saved: &SearchLedger,
    asked: &SearchLedger,
    options: &SearchOptions,
    path: &Path,
) -> Result<()> {
    let SearchLedger { brief, first, haul, each } = saved;
    let why = if *brief != asked.brief || *first != asked.first {
        format!(
            "is of another search, in {} and {} from the soup {}: ask for the same",
            brief.rule,
            brief.symmetry,
            quoted(&format!("{}{first}", brief.root))
        )
    } else if haul.soups > options.soups.unwrap_or(u64::MAX - first) {
        format!("already has {}: ask for at least as many", so_many(haul.soups, "soup"))
    } else if each.is_none() && options.each.is_some() {
        "has soups whose lines were not written, so their file would have a gap: do without it"
            .into()
    } else {
        return Ok(());
    };
    Err(Error::input(format!("{} {why}, or name another checkpoint", path.display())))
}
