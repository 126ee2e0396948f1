//! Which runs a sweep has, and in what order.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use super::options::SweepOptions;
use super::row::{RUNNING, SweepRow};
use crate::error::{Error, Result};
use crate::life::{Census, Pattern, Size, Soup};
use crate::run::Limit;
use crate::simulation::{Fate, InitialCells, Outcome, ResolvedStart, Start, Until};

/// The consecutive runs that share a rule and a grid, and differ only in their soups and seeds.
pub(super) struct Block {
    /// The resolved `start`, which has the rule and the grid.
    pub setup: ResolvedStart,
    /// Each run puts its own soup in place of this one's.
    start: Start,
    /// The columns that all of the block's rows share.
    shared_columns: SweepRow,
    /// A checksum of all that the runs share. Each run's `job` column adds its soup and seed.
    job: crc32fast::Hasher,
}

/// Numbers a sweep's runs from 0. The rule varies slowest, then the size, the soup and the seed.
pub(super) struct SweepPlan {
    blocks: Vec<Block>,
    soups: Vec<f64>,
    seeds: Vec<RangeInclusive<u64>>,
    seed_count: u64,
    pub runs: u64,
}

impl Block {
    fn new(start: Start, options: &SweepOptions) -> Result<Self> {
        let setup = start.resolve()?;
        let size = match setup.cells {
            InitialCells::Soup { rect, .. } => Size::new(rect.width, rect.height).ok(),
            _ => setup.universe.size(),
        };
        let limit = options.limit.map(|limit| match limit {
            Limit::After(generations) => setup.generation.saturated().saturating_add(generations),
            Limit::At(last) => last,
        });
        let until = options.until.map(Until::name);

        // Files store this checksum, so what goes into it must never change for an existing sweep.
        let mut job = crc32fast::Hasher::new();
        job.update(setup.job().start.as_bytes());
        job.update(until.unwrap_or_default().as_bytes());
        for number in [Some(setup.generation.saturated()), limit, options.max_population] {
            job.update(format!(" {}", number.map_or(-1, i128::from)).as_bytes());
        }

        let shared_columns = SweepRow {
            rule: guard_against_formula(setup.rule.to_string()),
            width: size.map(Size::width),
            height: size.map(Size::height),
            topology: setup.universe.topology().to_string(),
            limit,
            until: until.map(String::from),
            max_population: options.max_population,
            ..SweepRow::default()
        };
        Ok(Self { setup, start, shared_columns, job })
    }
}

/// The values of a list, or a single `None` that stands for the default if the list is empty.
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
    /// Fails if any of the runs could not start.
    pub fn new(options: &SweepOptions) -> Result<Self> {
        let SweepOptions { soups, seeds, pattern, .. } = options;
        let start = match (pattern, &soups[..], &seeds[..]) {
            (Some(pattern), [], []) => Start::pattern(Pattern::clone(pattern)),
            (None, [_, ..], _) => Start::soup(0.5, 0),
            _ => {
                return Err(Error::input(
                    "a sweep takes either a pattern, or soups and their seeds",
                ));
            }
        };
        soups.iter().try_for_each(|&probability| Soup::new(probability, 0).map(drop))?;
        let mut blocks = Vec::new();
        for rule in or_default(&options.rules) {
            for size in or_default(&options.sizes) {
                let mut start = start.clone();
                if let Some(topology) = options.topology {
                    start = start.topology(topology);
                }
                if let Some(rule) = rule {
                    start = start.rule(rule);
                }
                if let Some(mode) = options.b0 {
                    start = start.b0(mode);
                }
                if let Some(size) = size {
                    start = start.size(size);
                }
                blocks.push(Block::new(start, options)?);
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
            u64::try_from(seed_count.saturating_mul((blocks.len() * soups.len().max(1)) as u128));
        let runs = runs.map_err(|_| Error::input("a sweep has at most 2^64 - 1 runs"))?;
        Ok(Self { blocks, soups: soups.clone(), seeds, seed_count: seed_count as u64, runs })
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub fn runs_per_block(&self) -> u64 {
        self.runs / self.blocks.len() as u64
    }

    pub fn block_of(&self, run: u64) -> &Block {
        &self.blocks[(run / self.runs_per_block()) as usize]
    }

    /// Up to `most` runs from `run` on, all in the same block.
    pub fn batch_from(&self, run: u64, most: u64) -> Range<u64> {
        run..run + most.min(self.runs_per_block() - run % self.runs_per_block())
    }

    fn soup_of(&self, run: u64) -> Option<f64> {
        self.soups.get((run % self.runs_per_block() / self.seed_count) as usize).copied()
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
        let start = &self.block_of(run).start;
        self.soup_of(run)
            .map_or(start.clone(), |probability| start.with_soup(probability, self.seed_of(run)))
    }

    /// The number of cells in the run's grid, if that is finite.
    pub fn area_of(&self, run: u64) -> Option<u64> {
        self.block_of(run).setup.universe.size().map(Size::area)
    }

    /// A row with only the columns that describe the run, and none of its results.
    pub fn blank_row(&self, run: u64) -> SweepRow {
        let (block, soup) = (self.block_of(run), self.soup_of(run));
        let seed = soup.map(|_| self.seed_of(run));
        let mut job = block.job.clone();
        if let Some((soup, seed)) = soup.zip(seed) {
            job.update(&soup.to_le_bytes());
            job.update(&seed.to_le_bytes());
        }
        // The letter keeps a spreadsheet from taking it for a number.
        let job = format!("j{:08x}", job.finalize());
        SweepRow { soup, seed, job, ..block.shared_columns.clone() }
    }

    /// The row of a run that ended at `generation` with the cells that `census` describes.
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

    pub fn row_without_digest(
        &self,
        run: u64,
        generation: u64,
        population: u128,
        outcome: Option<Outcome>,
    ) -> SweepRow {
        SweepRow {
            generation,
            population,
            density: self.area_of(run).map(|area| population as f64 / area as f64),
            outcome: outcome.map_or(RUNNING.into(), |outcome| outcome.fate.to_string()),
            since: outcome.map(|outcome| outcome.since),
            period: outcome
                .filter(|outcome| outcome.fate != Fate::PopulationLimit)
                .map(|outcome| outcome.period),
            ..self.blank_row(run)
        }
    }
}

/// Keeps a spreadsheet from running a rule file's name as a formula, if the name begins like one.
fn guard_against_formula(name: String) -> String {
    if name.starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name }
}
