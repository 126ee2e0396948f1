//! The arguments that several commands share, and how they become a start and its options.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::output;
use crate::engine::{EngineKind, Options};
use crate::error::{Error, Result, quoted};
use crate::format::{self, Overridden, builtin};
use crate::life::rule::RuleSpec;
use crate::life::{Pattern, Point, Size, Topology};
use crate::simulation::Start;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "The first generation")]
pub(super) struct StartArgs {
    /// A file, - for standard input, a built-in name (glider, acorn, gosper-gun, …) or an apgcode
    #[arg(group = "content")]
    pattern: Option<PathBuf>,

    /// A random start, in which each cell is live with probability P
    #[arg(long, value_name = "P", group = "content", allow_negative_numbers = true)]
    soup: Option<f64>,

    /// Which soup [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<u64>,

    /// Live cells by row-major offset, 0 at the top left; needs --size
    #[arg(long, value_name = "A,B,…", group = "content", allow_hyphen_values = true)]
    offsets: Option<String>,

    /// A finite grid: WxH, or N for a square [default for a soup: 1024]
    #[arg(long, value_name = "WxH", allow_hyphen_values = true)]
    size: Option<Size>,

    /// torus, bounded or infinite [default: torus where there is a size, else infinite]
    #[arg(long)]
    topology: Option<Topology>,

    /// A rule or its name, perhaps with a grid: B36/S23, HighLife, B3/S23:T30,20 [default: B3/S23]
    #[arg(long)]
    rule: Option<RuleSpec>,

    /// Where the pattern's top-left corner goes [default: centred, or 0,0 on the infinite plane]
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    at: Option<Point>,
}

impl StartArgs {
    pub fn start(&self) -> Result<Start> {
        if self.seed.is_some() && self.soup.is_none() {
            return Err(Error::input(
                "--seed chooses a soup, but there is no --soup: add one, or drop --seed",
            ));
        }
        let mut start = match (&self.pattern, self.soup, &self.offsets) {
            (Some(name), ..) => self.open(name)?,
            (_, Some(probability), _) => Start::soup(probability, self.seed.unwrap_or(0)),
            (.., Some(offsets)) => Start::offsets(parse_offsets(offsets)?),
            _ => {
                return Err(Error::input(
                    "there is nothing to start from: give a pattern's file or name (glider), --soup 0.5 or --offsets",
                ));
            }
        };
        start = self.size.into_iter().fold(start, Start::size);
        start = self.topology.into_iter().fold(start, Start::topology);
        start = self.rule.and_then(|spec| spec.rule).into_iter().fold(start, Start::rule);
        start = self.rule.and_then(|spec| spec.universe).into_iter().fold(start, Start::universe);
        Ok(self.at.into_iter().fold(start, Start::at))
    }

    fn open(&self, name: &Path) -> Result<Start> {
        let overridden = Overridden {
            rule: self.rule.is_some_and(|spec| spec.rule.is_some()),
            grid: self.size.is_some()
                || self.topology == Some(Topology::Infinite)
                || self.rule.is_some_and(|spec| spec.universe.is_some()),
        };
        read_pattern(name, overridden).map(Start::pattern)
    }
}

/// A file, standard input, a built-in pattern or an apgcode, in that order. Warnings are printed.
pub(super) fn read_pattern(name: &Path, overridden: Overridden) -> Result<Pattern> {
    let text = name.to_string_lossy();
    let pattern = if text == "-" {
        format::read(&mut std::io::stdin(), "standard input", overridden)?
    } else if name.exists() && !(name.is_dir() && builtin::find(&text).is_some()) {
        format::open(name, overridden)?
    } else if format::is_apgcode(&text) {
        format::read(&mut text.as_bytes(), "the apgcode", overridden)?
    } else if text.contains(['/', '\\', '.']) {
        format::open(name, overridden)?
    } else {
        Pattern::named(&text)?
    };
    pattern.warnings.iter().for_each(output::warn);
    Ok(pattern)
}

/// Whole numbers between commas or spaces.
pub(super) fn parse_offsets(text: &str) -> Result<Vec<u64>> {
    let words = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
    let offset = |word: &str| {
        word.parse().map_err(|_| {
            Error::input(format!(
                "{} is no offset: give whole numbers from 0, as in 6,11,12,16",
                quoted(word)
            ))
        })
    };
    words.map(offset).collect()
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "The engine")]
pub(super) struct EngineArgs {
    /// auto, gpu, gpu-cell, cpu or reference [default: auto]
    #[arg(long)]
    pub engine: Option<EngineKind>,

    /// Which GPU: its number in `lifewarp adapters`, or part of its name
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,

    /// How many threads the cpu engine uses [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads, allow_negative_numbers = true)]
    threads: Option<NonZeroUsize>,

    /// The most memory that the cells may take, such as 500M or 8G [default: what is free]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    max_memory: Option<u64>,

    #[arg(long, hide = true, default_value = "")]
    tuning: String,
}

impl EngineArgs {
    pub fn options(&self, expected_generations: Option<u64>) -> Options {
        Options {
            engine: self.engine.unwrap_or_default(),
            adapter: self.adapter.clone(),
            threads: self.threads,
            max_memory: self.max_memory,
            expected_generations,
            tuning: self.tuning.clone(),
        }
    }
}

fn parse_threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse()
        .ok()
        .filter(|threads: &NonZeroUsize| threads.get() <= 4096)
        .ok_or("give a number of threads from 1 to 4096")
}

fn parse_bytes(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_ascii_uppercase();
    let (number, unit) =
        text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let base: f64 = if unit.contains('I') { 1024.0 } else { 1000.0 };
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|&prefix| prefix == unit.trim_end_matches(['I', 'B']));
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * base.powi(power as i32));
    bytes
        .filter(|&bytes| bytes >= 1.0)
        .map(|bytes| bytes as u64)
        .ok_or("give an amount such as 500M or 8G")
}

/// A number of generations: `1000000`, `1_000_000`, `1,000,000` or `1e6`.
pub(super) fn parse_count(text: &str) -> Result<u64, &'static str> {
    let is_grouped = text.split(',').skip(1).all(|group| group.len() == 3);
    let digits = text.replace([',', '_'], "");
    let (number, exponent) = digits.split_once(['e', 'E']).unwrap_or((&digits, "0"));
    let count =
        || number.parse::<u64>().ok()?.checked_mul(10u64.checked_pow(exponent.parse().ok()?)?);
    count()
        .filter(|_| is_grouped)
        .ok_or("give a whole number from 0 to 2^64 - 1, such as 1000 or 1e6")
}
