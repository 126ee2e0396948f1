//! One thread's work: the census of a range of soups, or of what a GPU has told of one.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::cluster_cache::{Entry, Naming, Outline};
use super::cpu::SoupRunner;
use super::fallback::{PlainCensus, SoupFate};
use super::gpu::{MillEvent, Milled};
use super::haul::{Elder, Haul, Portion, Sighted};
use super::lifespans::LongestLives;
use super::shared::Camp;
use super::spec::Ground;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::objects::{Classifier, ObjectCounts, Seeds, SoupRows};
use crate::remedy::Remedy;

/// So many of each batch from a GPU are run again on the CPU, whether or not the search is verified.
const SPOT_CHECKS: u64 = 4;
/// One soup of so many ranges or batches is verified. It takes the reference as long as 5,000 take the runner.
const BATCHES_FOR_A_VERIFIED_SOUP: u32 = 32;
/// Slow soups are handed in after this long, so that they are shown and saved.
const LONGEST_PORTION: Duration = Duration::from_millis(300);

/// One soup's objects.
#[derive(Default)]
struct Finds {
    listed: Vec<(Entry, u64)>,
    others: ObjectCounts,
}

impl Finds {
    fn clear(&mut self) {
        self.listed.clear();
        self.others.clear();
    }

    /// Gives `None` for what is too complex.
    fn add(&mut self, naming: Naming) -> Option<()> {
        match naming {
            Naming::Listed(entry) => self.listed.push((entry, 1)),
            Naming::Unlisted(codes) => {
                codes.iter().for_each(|code| *self.others.entry(code.clone()).or_default() += 1)
            }
            Naming::TooComplex => return None,
        }
        Some(())
    }
}

pub(super) struct Prospector {
    camp: Arc<Camp>,
    runner: SoupRunner,
    plain: PlainCensus,
    /// The commonest part of the catalogue, which needs no lock.
    entries: FxHashMap<u64, Entry>,
    finds: Finds,
    sighted: FxHashMap<Entry, Sighted>,
    haul: Haul,
    /// Of this thread's soups. It keeps those that cannot be records out of the haul.
    longest_lives: LongestLives,
    lines: String,
    ranges_begun: u32,
}

impl Prospector {
    pub fn new(camp: Arc<Camp>) -> Result<Self> {
        let Ground { rule, table, .. } = camp.ground;
        Ok(Self {
            runner: SoupRunner::new(rule, &camp.options)?,
            plain: PlainCensus::new(rule, Classifier::new(table), camp.canceller.clone()),
            longest_lives: LongestLives::new(&camp.ground, &camp.options)?,
            camp,
            entries: FxHashMap::default(),
            finds: Finds::default(),
            sighted: FxHashMap::default(),
            haul: Haul::default(),
            lines: String::new(),
            ranges_begun: 0,
        })
    }

    /// Refuses a rule in which soups explode. It fills the catalogue with the common objects too.
    pub fn try_the_rule(&mut self) -> Result<()> {
        const SOUPS: u64 = 32;
        let Ground { rule, symmetry, .. } = self.camp.ground;
        let (seeds, mut explosions) = (Seeds::new("trial", symmetry), 0);
        for tried in 1..=SOUPS {
            let soup = seeds.soup(tried);
            explosions +=
                u64::from(self.run_fast(&soup).is_none() && self.plain.explodes(&soup.cells())?);
            if explosions == 5 {
                return Err(Error::input(format!(
                    "{rule} is explosive: {explosions} of {tried} trial soups went on growing with no end in sight, so there is no ash to count"
                )));
            }
        }
        Ok(())
    }

    /// Takes the first of the `soups`, and often all. It gives `None` once the search is cancelled.
    pub fn search(&mut self, soups: Range<u64>) -> Result<Option<Portion>> {
        let started = Instant::now();
        let is_sampled = self.ranges_begun.is_multiple_of(BATCHES_FOR_A_VERIFIED_SOUP);
        self.ranges_begun = self.ranges_begun.wrapping_add(1);
        for soup in soups.clone() {
            let elder = self.run_here(soup)?;
            if self.record(soup, elder, is_sampled && soup == soups.start)?.is_none() {
                return Ok(None);
            } else if soup + 1 < soups.end && started.elapsed() > LONGEST_PORTION {
                return Ok(Some(Portion {
                    has_more: true,
                    ..self.portion(soups.start..soup + 1)?
                }));
            }
        }
        self.portion(soups).map(Some)
    }

    /// The same for a whole batch.
    pub fn finish(&mut self, milled: &Milled) -> Result<Option<Portion>> {
        let (mut is_simple, mut due) = (true, milled.soups.start);
        let is_sampled = milled.number.is_multiple_of(BATCHES_FOR_A_VERIFIED_SOUP);
        self.finds.clear();
        for (soup, event) in milled.events() {
            if soup != due {
                return Err(Error::Device("it told of a soup twice, or not at all".into()));
            }
            let elder = match event {
                MillEvent::Found(entry) => {
                    self.finds.listed.push((entry, 1));
                    continue;
                }
                MillEvent::Unknown(outline) => {
                    let naming = self.camp.catalogue.name(outline, &mut self.plain.classifier);
                    is_simple &= self.finds.add(naming).is_some();
                    continue;
                }
                MillEvent::Settled { by, counts } if is_simple => {
                    let common = (0..).zip(counts).filter(|(_, count)| **count > 0);
                    self.finds
                        .listed
                        .extend(common.map(|(entry, &count)| (Entry(entry), count.into())));
                    if soup - milled.soups.start < SPOT_CHECKS {
                        self.spot_check(soup)?;
                    }
                    Some(Elder { soup, lifespan: by.into(), is_exact: false })
                }
                MillEvent::Settled { .. } | MillEvent::GivenUp => {
                    self.haul.sent_back += 1;
                    self.run_here(soup)?
                }
            };
            if self.record(soup, elder, is_sampled && soup == milled.soups.start)?.is_none() {
                return Ok(None);
            }
            (is_simple, due) = (true, soup + 1);
            self.finds.clear();
        }
        self.portion(milled.soups.clone()).map(Some)
    }

    fn run_fast(&mut self, soup: &SoupRows) -> Option<u32> {
        const MOST_ENTRIES: usize = 1 << 14;
        let Self { camp, entries, finds, plain, .. } = self;
        finds.clear();
        self.runner.run(soup, &mut |outline: Outline<'_>| {
            let key = outline.key();
            if let Some(&entry) = entries.get(&key) {
                return finds.add(Naming::Listed(entry));
            }
            let naming = camp.catalogue.name(outline, &mut plain.classifier);
            if let (&Naming::Listed(entry), ..MOST_ENTRIES) = (&naming, entries.len()) {
                entries.insert(key, entry);
            }
            finds.add(naming)
        })
    }

    /// Fills in the finds, and gives the soup's lifespan if it has one.
    fn run_here(&mut self, soup: u64) -> Result<Option<Elder>> {
        let rows = self.camp.ground.seeds.soup(soup);
        if let Some(settled_by) = self.run_fast(&rows) {
            return Ok(Some(Elder { soup, lifespan: settled_by.into(), is_exact: false }));
        }
        self.finds.clear();
        match self.plain.of(&rows.cells(), EngineKind::Cpu)? {
            SoupFate::Settled { lifespan, objects } => {
                self.finds.others = objects;
                return Ok(Some(Elder { soup, lifespan, is_exact: true }));
            }
            SoupFate::Grew(codes) => self.finds.others = codes,
            SoupFate::Unresolved => self.haul.unresolved.push(soup),
        }
        Ok(None)
    }

    fn counted(&self) -> ObjectCounts {
        let mut counted = self.finds.others.clone();
        for &(entry, count) in &self.finds.listed {
            for code in self.camp.catalogue.objects(entry).iter().flat_map(|codes| codes.iter()) {
                *counted.entry(code.clone()).or_default() += count;
            }
        }
        counted
    }

    fn spot_check(&mut self, soup: u64) -> Result<()> {
        let from_the_gpu = self.counted();
        self.run_here(soup)?;
        if self.counted() == from_the_gpu || self.camp.canceller.is_cancelled() {
            return Ok(());
        }
        let id = self.camp.ground.seeds.id(soup);
        Err(Error::Device(format!(
            "its census of the soup {id} is not the CPU's: {}",
            Remedy::UseCpu
        )))
    }

    /// Adds the finds to the haul, unless the search has been cancelled meanwhile.
    fn record(&mut self, soup: u64, elder: Option<Elder>, is_sample: bool) -> Result<Option<()>> {
        #[cfg(feature = "faults")]
        if self.camp.options.tuning.contains("miscount") {
            self.finds.listed.pop();
        }
        if self.camp.verifies && is_sample {
            self.verify(soup, elder)?;
        }
        if self.camp.canceller.is_cancelled() {
            return Ok(None);
        }
        for &(entry, count) in &self.finds.listed {
            self.sighted.entry(entry).or_default().add(soup, count);
        }
        for (code, &count) in &self.finds.others {
            self.haul.objects.entry(code.clone()).or_default().add(soup, count);
        }
        if let Some(elder) = elder
            && self.longest_lives.offer(elder)?
        {
            self.haul.elders.push(elder);
        }
        if self.camp.wants_lines {
            let _ = writeln!(
                self.lines,
                "{}\t{}",
                self.camp.ground.seeds.id(soup),
                as_pairs(&self.counted())
            );
        }
        Ok(Some(()))
    }

    /// A soup that does not settle has been run the plain way already.
    fn verify(&mut self, soup: u64, elder: Option<Elder>) -> Result<()> {
        let Some(elder) = elder else { return Ok(()) };
        let (found, seeds) = (self.counted(), &self.camp.ground.seeds);
        let expected = match self.plain.of(&seeds.soup(soup).cells(), EngineKind::Reference)? {
            SoupFate::Settled { lifespan, objects }
                if lifespan <= elder.lifespan && objects == found =>
            {
                self.haul.verified += 1;
                return Ok(());
            }
            _ if self.camp.canceller.is_cancelled() => return Ok(()),
            SoupFate::Settled { lifespan, objects } => {
                format!("{} at generation {lifespan}", as_pairs(&objects))
            }
            SoupFate::Grew(_) | SoupFate::Unresolved => "that it does not settle".into(),
        };
        Err(Error::Miscount(format!(
            "the soup {} left {} by generation {}, but the reference says {expected}",
            seeds.id(soup),
            as_pairs(&found),
            elder.lifespan
        )))
    }

    fn portion(&mut self, soups: Range<u64>) -> Result<Portion> {
        let mut haul = Haul { soups: soups.end - soups.start, ..std::mem::take(&mut self.haul) };
        for (entry, sighted) in self.sighted.drain() {
            let codes = self.camp.catalogue.objects(entry);
            for code in codes
                .ok_or_else(|| {
                    Error::Device("it counted an object that it was not told of".into())
                })?
                .iter()
            {
                haul.objects.entry(code.clone()).or_default().merge(&sighted);
            }
        }
        Ok(Portion { soups, haul, lines: std::mem::take(&mut self.lines), has_more: false })
    }
}

fn as_pairs(counted: &BTreeMap<String, u64>) -> String {
    counted.iter().map(|(code, count)| format!("{code}:{count}")).collect::<Vec<_>>().join(" ")
}
