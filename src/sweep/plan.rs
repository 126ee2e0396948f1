//! The runs of a sweep, in their order.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use super::options::SweepOptions;
use super::row::SweepRow;
use crate::error::{Error, Result};
use crate::life::{Census, Pattern, Size, Soup};
use crate::run::Limit;
use crate::simulation::{Fate, Outcome, Seed, Setup, Start};

/// The runs that share a rule and a grid.
pub(super) struct Arena {
    /// That of its first run.
    pub setup: Setup,
    start: Start,
    rule: String,
}

const RUNNING: &str = "running";

pub(super) struct SweepPlan {
    arenas: Vec<Arena>,
    soups: Vec<f64>,
    seeds: Vec<RangeInclusive<u64>>,
    seed_count: u64,
    limit: Option<Limit>,
    pub runs: u64,
}

fn or_default<T: Copy>(list: &[T]) -> Vec<Option<T>> {
    if list.is_empty() { vec![None] } else { list.iter().copied().map(Some).collect() }
}

/// A run that came twice would count as two in a mean, and narrow its error.
fn check_distinct(options: &SweepOptions) -> Result<()> {
    let mut seeds = options.seeds.clone();
    seeds.sort_by_key(|range| *range.start());
    let overlap = seeds.windows(2).find(|pair| pair[1].start() <= pair[0].end());
    let names = (options.rules.iter().map(|rule| format!("rule {rule}")))
        .chain(options.sizes.iter().map(|size| format!("size {size}")))
        .chain(options.soups.iter().map(|soup| format!("soup {soup}")));
    let mut seen = HashSet::new();
    let mut repeated = names.filter(|name| !seen.insert(name.clone()));
    match repeated.next().or(overlap.map(|pair| format!("seed {}", pair[1].start()))) {
        Some(name) => Err(Error::input(format!("the {name} is listed twice: give each once"))),
        None => Ok(()),
    }
}

impl SweepPlan {
    /// Checks every start.
    pub fn new(options: &SweepOptions) -> Result<Self> {
        let SweepOptions { soups, seeds, pattern, .. } = options;
        let start = match (pattern, &soups[..], &seeds[..]) {
            (Some(pattern), [], []) => Start::pattern(Pattern::clone(pattern)),
            (None, [first, ..], _) => Start::soup(*first, 0),
            _ => {
                return Err(Error::input(
                    "a sweep takes either a pattern, or soups and their seeds",
                ));
            }
        };
        soups.iter().try_for_each(|&probability| Soup::new(probability, 0).map(drop))?;
        let start = options.topology.into_iter().fold(start, Start::topology);
        let mut arenas = Vec::new();
        for rule in or_default(&options.rules) {
            for size in or_default(&options.sizes) {
                let start = size
                    .into_iter()
                    .fold(rule.into_iter().fold(start.clone(), Start::rule), Start::size);
                let setup = start.resolve()?;
                arenas.push(Arena { rule: as_text(setup.rule.to_string()), setup, start });
            }
        }

        if seeds.iter().any(RangeInclusive::is_empty) {
            return Err(Error::input("a range of seeds ends before it begins"));
        }
        check_distinct(options)?;
        let seeds = if seeds.is_empty() { vec![0..=0] } else { seeds.clone() };
        let seed_count: u128 =
            seeds.iter().map(|range| u128::from(range.end() - range.start()) + 1).sum();
        let runs =
            u64::try_from(seed_count.saturating_mul((arenas.len() * soups.len().max(1)) as u128));
        let runs = runs.map_err(|_| Error::input("a sweep has at most 2^64 - 1 runs"))?;
        Ok(Self {
            arenas,
            soups: soups.clone(),
            seeds,
            seed_count: seed_count as u64,
            limit: options.limit,
            runs,
        })
    }

    pub fn arenas(&self) -> &[Arena] {
        &self.arenas
    }

    pub fn runs_in_an_arena(&self) -> u64 {
        self.runs / self.arenas.len() as u64
    }

    pub fn arena_of(&self, run: u64) -> &Arena {
        &self.arenas[(run / self.runs_in_an_arena()) as usize]
    }

    /// At most so many runs from this one on, in one arena.
    pub fn batch_from(&self, run: u64, most: u64) -> Range<u64> {
        run..run + most.min(self.runs_in_an_arena() - run % self.runs_in_an_arena())
    }

    fn soup_of(&self, run: u64) -> Option<f64> {
        self.soups.get((run % self.runs_in_an_arena() / self.seed_count) as usize).copied()
    }

    fn seed_of(&self, run: u64) -> u64 {
        let mut index = run % self.seed_count;
        for range in &self.seeds {
            match index.checked_sub((range.end() - range.start()).saturating_add(1)) {
                Some(later) => index = later,
                None => return range.start() + index,
            }
        }
        0
    }

    pub fn start_of(&self, run: u64) -> Start {
        let start = &self.arena_of(run).start;
        self.soup_of(run)
            .map_or(start.clone(), |probability| start.with_soup(probability, self.seed_of(run)))
    }

    /// With only the columns that say which run it is.
    pub fn blank_row(&self, run: u64) -> SweepRow {
        let (Arena { setup, rule, .. }, soup) = (self.arena_of(run), self.soup_of(run));
        let size = match setup.seed {
            Seed::Soup { rect, .. } => Size::new(rect.width, rect.height).ok(),
            _ => setup.universe.size(),
        };
        let (width, height) = (size.map(Size::width), size.map(Size::height));
        SweepRow {
            rule: rule.clone(),
            width,
            height,
            soup,
            seed: soup.map(|_| self.seed_of(run)),
            ..SweepRow::default()
        }
    }

    pub fn row(
        &self,
        run: u64,
        generation: u64,
        census: Census,
        outcome: Option<Outcome>,
    ) -> SweepRow {
        let digest = Some(census.digest.to_string());
        SweepRow {
            digest,
            ..self.row_without_digest(run, generation, census.population.into(), outcome)
        }
    }

    /// Whether a run could have ended as `row` says under this sweep's limit.
    pub fn keeps_to_the_limit(&self, run: u64, row: &SweepRow) -> bool {
        let last = self.limit.map(|limit| match limit {
            Limit::After(generations) => {
                self.arena_of(run).setup.generation.saturating_add(generations)
            }
            Limit::At(last) => last,
        });
        match row.outcome == RUNNING {
            true => last == Some(row.generation),
            false => last.is_none_or(|last| row.generation <= last),
        }
    }

    pub fn row_without_digest(
        &self,
        run: u64,
        generation: u64,
        population: u128,
        outcome: Option<Outcome>,
    ) -> SweepRow {
        let size = self.arena_of(run).setup.universe.size();
        SweepRow {
            generation,
            population,
            density: size.map(|size| population as f64 / size.area() as f64),
            outcome: outcome.map_or(RUNNING.into(), |outcome| outcome.fate.to_string()),
            since: outcome.map(|outcome| outcome.since),
            period: outcome
                .filter(|outcome| outcome.fate != Fate::PopulationLimit)
                .map(|outcome| outcome.period),
            ..self.blank_row(run)
        }
    }
}

/// A spreadsheet would take a table's name for a formula, if it began like one.
fn as_text(name: String) -> String {
    if name.starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name }
}
