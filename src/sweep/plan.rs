//! Which runs a sweep has, and in what order.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use super::options::SweepOptions;
use super::row::{RUNNING, SweepRow};
use crate::error::{Error, Result};
use crate::life::{Census, Pattern, Size, Soup};
use crate::run::{Limit, check_average};
use crate::simulation::{
    Fate, InitialCells, Outcome, ResolvedStart, Start, Until, check_can_repeat,
};

/// The consecutive runs that share a rule, a grid, a synchrony and a noise, and differ only in
/// their soups and seeds.
pub(super) struct Block {
    /// The resolved `start`, which has the rule and the grid.
    pub setup: ResolvedStart,
    /// Each run puts its own soup in place of this one's.
    start: Start,
    /// The columns that all of the block's rows share.
    pub shared_columns: SweepRow,
    /// A checksum of all that the runs share. Each run's `job` column adds its soup and seed.
    job: crc32fast::Hasher,
}

/// Numbers a sweep's runs from 0. The rule varies slowest, then the size, the synchrony, the noise,
/// the soup and the seed. The runs that differ only in their seeds are a *group*.
pub(super) struct SweepPlan {
    blocks: Vec<Block>,
    soups: Vec<f64>,
    seeds: Vec<RangeInclusive<u64>>,
    seed_count: u64,
    /// Whether the seed matters to any run.
    has_seeds: bool,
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
        if until.is_some() {
            check_can_repeat(setup.rule)?;
        }

        // Files store this checksum, so what goes into it must never change for an existing sweep.
        let mut job = crc32fast::Hasher::new();
        job.update(setup.job().start.as_bytes());
        job.update(until.unwrap_or_default().as_bytes());
        for number in [Some(setup.generation.saturated()), limit, options.max_population] {
            job.update(format!(" {}", number.map_or(-1, i128::from)).as_bytes());
        }
        if let Some(from) = options.average_from {
            check_average(from, limit, setup.universe)?;
            job.update(format!(" averaged from {from}").as_bytes());
        }

        let randomness = setup.rule.randomness().unwrap_or_default();
        let shared_columns = SweepRow {
            rule: guard_against_formula(setup.rule.to_string()),
            width: size.map(Size::width),
            height: size.map(Size::height),
            topology: setup.universe.topology().to_string(),
            limit,
            until: until.map(String::from),
            max_population: options.max_population,
            synchrony: randomness.synchrony(),
            noise: randomness.noise(),
            ..SweepRow::default()
        };
        Ok(Self { setup, start, shared_columns, job })
    }
}

/// The values of a list, or a single `None` that stands for the default if the list is empty.
fn or_default<T: Copy>(list: &[T]) -> Vec<Option<T>> {
    if list.is_empty() { vec![None] } else { list.iter().copied().map(Some).collect() }
}

/// `start` with each combination of a synchrony and a noise.
fn with_each_randomness(start: Start, options: &SweepOptions) -> Vec<Start> {
    let mut starts = Vec::new();
    for synchrony in or_default(&options.synchronies) {
        let start = synchrony.map_or(start.clone(), |synchrony| start.clone().synchrony(synchrony));
        for noise in or_default(&options.noises) {
            starts.push(noise.map_or(start.clone(), |noise| start.clone().noise(noise)));
        }
    }
    starts
}

/// A run that came twice would count as two in a mean, and narrow its error.
fn check_distinct(options: &SweepOptions) -> Result<()> {
    let mut seeds = options.seeds.clone();
    seeds.sort_by_key(|range| *range.start());
    let overlap = seeds.windows(2).find(|pair| pair[1].start() <= pair[0].end());
    let names = (options
        .rules
        .iter()
        .map(|rule| format!("rule {rule}{}", rule.lifeviewer_suffix().unwrap_or_default())))
    .chain(options.synchronies.iter().map(|synchrony| format!("synchrony {synchrony}")))
    .chain(options.noises.iter().map(|noise| format!("noise {noise}")))
    .chain(options.sizes.iter().map(|size| format!("size {size}")))
    .chain(options.soups.iter().map(|soup| format!("soup {soup}")));
    let mut seen = HashSet::new();
    let mut repeated = names.filter(|name| !seen.insert(name.clone()));
    match repeated.next().or(overlap.map(|pair| format!("seed {}", pair[1].start()))) {
        Some(name) => Err(Error::input(format!("the {name} is listed twice: give each once"))),
        None => Ok(()),
    }
}

/// Rules that differ only in their own synchronies become the same if the sweep or its pattern
/// supplies another.
fn check_distinct_blocks(blocks: &[Block]) -> Result<()> {
    let mut seen = HashSet::new();
    for block in blocks {
        let SweepRow { rule, width, height, synchrony, noise, .. } = &block.shared_columns;
        if !seen.insert((rule, width, height, synchrony.to_bits(), noise.to_bits())) {
            return Err(Error::input(format!(
                "the rule {} would be run twice at a synchrony of {synchrony}: give it once",
                block.setup.rule
            )));
        }
    }
    Ok(())
}

impl SweepPlan {
    /// Fails if any of the runs could not start.
    pub fn new(options: &SweepOptions) -> Result<Self> {
        let SweepOptions { soups, seeds, pattern, .. } = options;
        let start = match (pattern, &soups[..]) {
            (Some(pattern), []) => Start::pattern(Pattern::clone(pattern)),
            (None, [_, ..]) => Start::soup(0.5, 0),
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
                for start in with_each_randomness(start, options) {
                    blocks.push(Block::new(start, options)?);
                }
            }
        }

        if seeds.iter().any(RangeInclusive::is_empty) {
            return Err(Error::input("a range of seeds ends before it begins"));
        }
        check_distinct(options)?;
        check_distinct_blocks(&blocks)?;
        let has_seeds =
            !soups.is_empty() || blocks.iter().any(|block| block.setup.rule.is_random());
        if !has_seeds && !seeds.is_empty() {
            return Err(Error::input(
                "a pattern has nothing to seed without synchrony or noise: add one of those, or give no seeds",
            ));
        }
        let own_seed = start.randomness()?.seed();
        let seeds = if seeds.is_empty() { vec![own_seed..=own_seed] } else { seeds.clone() };
        let seed_count: u128 =
            seeds.iter().map(|range| u128::from(range.end() - range.start()) + 1).sum();
        let runs =
            u64::try_from(seed_count.saturating_mul((blocks.len() * soups.len().max(1)) as u128));
        let runs = runs.map_err(|_| Error::input("a sweep has at most 2^64 - 1 runs"))?;
        Ok(Self {
            blocks,
            soups: soups.clone(),
            seeds,
            seed_count: seed_count as u64,
            has_seeds,
            runs,
        })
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

    pub fn group_of(&self, run: u64) -> u64 {
        run / self.seed_count
    }

    /// The run that has this `seed` in each group. The groups begin with that of the run `near`,
    /// and wrap around. If the seed is not known or not listed, this gives each group's first run.
    pub fn runs_with_seed(&self, seed: Option<u64>, near: u64) -> impl Iterator<Item = u64> {
        let (mut index, mut earlier) = (0, 0u64);
        for range in &self.seeds {
            if let Some(seed) = seed.filter(|seed| range.contains(seed)) {
                index = earlier + (seed - range.start());
            }
            earlier += range.end() - range.start() + 1;
        }
        let (first, groups) = (self.group_of(near), self.group_of(self.runs));
        (first..groups).chain(0..first).map(move |group| group * self.seed_count + index)
    }

    pub fn start_of(&self, run: u64) -> Start {
        let (start, seed) = (&self.block_of(run).start, self.seed_of(run));
        match self.soup_of(run) {
            Some(probability) => start.with_soup(probability, seed),
            None => start.clone().seed(seed),
        }
    }

    /// The number of cells in the run's grid, if that is finite.
    pub fn area_of(&self, run: u64) -> Option<u64> {
        self.block_of(run).setup.universe.size().map(Size::area)
    }

    /// A row with only the columns that describe the run, and none of its results.
    pub fn blank_row(&self, run: u64) -> SweepRow {
        let (block, soup) = (self.block_of(run), self.soup_of(run));
        let seed = self.has_seeds.then(|| self.seed_of(run));
        let mut job = block.job.clone();
        if let Some(soup) = soup {
            job.update(&soup.to_le_bytes());
        }
        if let Some(seed) = seed.filter(|_| soup.is_some() || block.setup.rule.is_random()) {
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
