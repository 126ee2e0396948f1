//! `lifewarp sweep`: drives a [`Sweep`] under a progress bar, and prints a table of its means.

mod lists;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lists::{ListItem, flatten, parse_probabilities, parse_seeds, parse_sizes};

use super::args::{EngineArgs, LimitArgs, RuleFolderArgs, read_pattern};
use super::ending::Ending;
use super::output;
use super::signals::{SecondCtrlC, cancel_on_signals};
use crate::error::{Error, Result};
use crate::format::ReadOptions;
use crate::life::rule::B0Mode;
use crate::life::{Pattern, Rule, Size, Topology};
use crate::numbers::{count_with_noun, grouped, parse_count};
use crate::render::plot::LogAxes;
use crate::run::{BigLimit, Limit, check_distinct};
use crate::simulation::SLICE;
use crate::sweep::{GroupMean, Quantity, Sweep, SweepOptions, SweepReport};

#[derive(clap::Args)]
#[command(after_help = "\
A list is values between commas, or ranges such as 0..9 and 0.05..0.95:0.05, with both ends.

Examples:
  lifewarp sweep --soup 0.1..0.9:0.1 --seed 0..19 --size 64 -n 2000 --plot ash.svg
  lifewarp sweep --soup 0.5 --size 64 --synchrony 0.5..1:0.1 -n 900 --average-from 500
  lifewarp sweep --soup 0.5 --size 64 --rule B3/S23..B368/S238 -n 500
  lifewarp sweep acorn --rule Life --rule HighLife --size 32,64 -n 500 --csv rows.csv")]
pub(super) struct Args {
    /// In place of soups: a file, a built-in name, RLE or an apgcode
    #[arg(value_name = "PATTERN", conflicts_with = "soup", required_unless_present = "soup")]
    pattern: Option<PathBuf>,
    /// The soups' probabilities
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_probabilities, allow_hyphen_values = true)]
    soup: Vec<ListItem<f64>>,
    /// The seeds of the soups, and of --synchrony and --noise [default: 0]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_seeds, allow_hyphen_values = true)]
    seed: Vec<ListItem<RangeInclusive<u64>>>,
    /// Finite grids, each N or WxH [default: 1024 for a soup]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_sizes, allow_hyphen_values = true)]
    size: Vec<ListItem<Size>>,
    /// The probabilities that a cell follows the rule in a generation [default: the pattern's, or 1]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_probabilities, allow_hyphen_values = true)]
    synchrony: Vec<ListItem<f64>>,
    /// The probabilities that a cell flips after that [default: the pattern's, or 0]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_probabilities, allow_hyphen_values = true)]
    noise: Vec<ListItem<f64>>,
    /// A rule, its name, or all the Life-like rules between two, as in B3/S23..B36/S238; may be repeated [default: the pattern's, or B3/S23]
    #[arg(long)]
    rule: Vec<String>,
    /// How B0 runs on a finite grid: literal, or relative to the background as in Golly [default: relative if the pattern's file names a B0 rule]
    #[arg(long, value_name = "MODE")]
    b0: Option<B0Mode>,
    #[command(flatten)]
    folders: RuleFolderArgs,
    /// torus, bounded, infinite, klein, cross-surface or sphere [default: torus, where there is a size]
    #[arg(long)]
    topology: Option<Topology>,
    /// Print the means as one JSON object, and without --csv the rows too
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
    /// Stop a run once it has more than N live cells
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true, help_heading = "When to stop")]
    max_population: Option<u64>,
    /// Give each row the mean density over the generations after G
    #[arg(long, value_name = "G", value_parser = parse_count, allow_negative_numbers = true, help_heading = "Saving")]
    average_from: Option<u64>,
    /// Write a row for each run; - prints them; if FILE has some of the rows, such as those of fewer seeds, only the others are run
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    csv: Option<PathBuf>,
    /// Plot the means over the seeds, with error bars, against the list that varies, as .svg or .png
    #[arg(long, value_name = "FILE", help_heading = "Saving")]
    plot: Option<PathBuf>,
    /// Make the plot's axes logarithmic: x, y or xy
    #[arg(long, value_name = "AXES", requires = "plot", help_heading = "Saving")]
    log: Option<LogAxes>,
    /// What the means are of: density, mean_density, population, generation, since or period [default: mean_density if there is one, else density]
    #[arg(long, value_name = "COLUMN", help_heading = "Saving")]
    mean: Option<Quantity>,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    fn rules(&self) -> Result<Vec<Rule>> {
        let finder = self.folders.finder(self.pattern.as_deref())?;
        let mut rules = Vec::new();
        for text in &self.rule {
            // Larger than Life has two dots within a rule, and a path may too.
            let rule_in =
                |text| finder.argument(text).ok().filter(|spec| spec.universe.is_none())?.rule;
            if let Some((first, last)) = text.split_once("..")
                && let Some((first, last)) = rule_in(first).zip(rule_in(last))
            {
                rules.extend(first.up_to(last)?);
                continue;
            }
            let is_a_list =
                || text.contains(',') && text.split(',').all(|part| finder.argument(part).is_ok());
            let spec = match finder.argument(text) {
                Err(_) if is_a_list() => {
                    return Err(Error::input(
                        "rules may hold commas, so they make no list: repeat --rule for each",
                    ));
                }
                parsed => parsed?,
            };
            if spec.universe.is_some() {
                return Err(Error::input(
                    "a sweep takes its grids from --size and --topology: drop the suffix of --rule",
                ));
            }
            rules.push(spec.rule.unwrap_or_default());
        }
        Ok(rules)
    }

    /// Reads the pattern. One with no name gets that of its file, for the title of the plot.
    fn read(&self, name: &Path, reading: ReadOptions, rules: &[Rule]) -> Result<Pattern> {
        let mut pattern = read_pattern(name, reading)?;
        if name.is_file() {
            let outputs = self.csv.iter().chain(&self.plot).map(PathBuf::as_path);
            check_distinct(outputs.chain([name]))?;
        }
        let is_random = !self.synchrony.is_empty()
            || !self.noise.is_empty()
            || rules.iter().chain(&pattern.rule).any(|rule| rule.is_random());
        if !self.seed.is_empty() && !is_random {
            return Err(Error::input(
                "a pattern has nothing to seed without --synchrony or --noise: add one, or drop --seed",
            ));
        }
        let file_name = name.file_name().filter(|_| name.is_file());
        pattern.name = pattern.name.or(file_name.map(|name| name.to_string_lossy().into_owned()));
        Ok(pattern)
    }

    fn options(&self) -> Result<SweepOptions> {
        let limit = self.limits.limit().map(|limit| {
            let limit = match limit {
                BigLimit::After(count) => count.to_u64().map(Limit::After),
                BigLimit::At(last) => last.to_u64().map(Limit::At),
            };
            limit.ok_or_else(|| Error::input("a sweep's runs go up to generation 2^64 - 1"))
        });
        let (rules, engine) = (self.rules()?, self.engine.options());
        let reading = ReadOptions {
            given_rule: rules.first().copied(),
            is_grid_given: !self.size.is_empty(),
            ..ReadOptions::for_a_start(engine.max_memory)
        };
        let pattern =
            self.pattern.as_deref().map(|name| self.read(name, reading, &rules)).transpose()?;
        Ok(SweepOptions {
            rules,
            synchronies: flatten(&self.synchrony),
            noises: flatten(&self.noise),
            average_from: self.average_from,
            log_axes: self.log.unwrap_or_default(),
            sizes: flatten(&self.size),
            soups: flatten(&self.soup),
            seeds: flatten(&self.seed),
            pattern,
            topology: self.topology,
            b0: self.b0,
            limit: limit.transpose()?,
            until: self.limits.condition(self.max_population)?,
            max_population: self.max_population,
            engine,
            csv: self.csv.clone(),
            plot: self.plot.clone(),
            quantity: self.mean,
            keeps_rows: self.json && self.csv.is_none(),
        })
    }
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    let finished = Sweep::new(&args.options()?).and_then(with_progress);
    // The reader of the pipe has left, as `| head` does. That is not a failure.
    if finished.as_ref().is_err_and(output::is_closed_pipe) {
        return Ok(Ending::Done);
    }
    let report = finished?;
    let text = if args.json { output::as_json(&report)? } else { summary(&report) };
    output::print_report(text, args.csv.iter().chain(&args.plot))?;
    if report.left_out > 0 {
        let (some, all) = (grouped(report.left_out), count_with_noun(report.runs, "run"));
        let why = match report.quantity {
            Quantity::MeanDensity => "stopped before their time average began",
            _ => "found no cycle before the limit, so they may be too low",
        };
        output::warn(format_args!("the means leave out {some} of {all}, which {why}"));
    }
    if report.runs == report.planned {
        return Ok(Ending::Done);
    }
    let hint = if args.csv.is_some() { "; the same command goes on from there" } else { "" };
    let (done, planned) = (grouped(report.runs), count_with_noun(report.planned, "run"));
    output::note(format_args!("interrupted after {done} of {planned}{hint}"));
    Ok(Ending::Interrupted)
}

/// Runs the sweep to its end. The bar appears only on a terminal, after half a second.
fn with_progress(mut sweep: Sweep) -> Result<SweepReport> {
    cancel_on_signals(sweep.canceller(), SecondCtrlC::Exits);
    let SweepReport { planned, resumed, .. } = *sweep.progress();
    if resumed > 0 {
        let rows = count_with_noun(resumed, "row");
        output::note(format_args!("going on after the {rows} in the file"));
    }
    let template = "{bar:20} {percent:>3}%  {human_pos} of {human_len} runs, {eta} left";
    let bar = output::progress_bar(Some(planned - resumed), template);
    let mut has_more = true;
    while has_more {
        has_more = sweep.advance(SLICE);
        if let Some(notice) = sweep.take_notice() {
            bar.suspend(|| output::note(notice));
        }
        if bar.elapsed() > Duration::from_millis(500) {
            bar.set_position(sweep.progress().runs - resumed);
        }
    }
    bar.finish_and_clear();
    sweep.finish()
}

fn summary(report: &SweepReport) -> String {
    const ROWS: usize = 40;
    let width = report.means.iter().map(|group| group.rule.chars().count()).fold(4, usize::max);
    let is_random = report.means.iter().any(|group| group.synchrony < 1.0 || group.noise > 0.0);
    let line = |[rule, size, synchrony, noise, soup, runs, mean]: [&str; 7]| {
        let randomness =
            if is_random { format!("{synchrony:>9}  {noise:>9}  ") } else { String::new() };
        format!("{rule:<width$}  {size:>11}  {randomness}{soup:>6}  {runs:>9}  {mean}")
    };
    let quantity = report.quantity.title().to_lowercase();
    let mut lines = vec![line(["rule", "size", "synchrony", "noise", "soup", "runs", &quantity])];
    for group in report.means.iter().take(ROWS) {
        let GroupMean { rule, soup, runs, mean, standard_error, .. } = group;
        let is_density = matches!(report.quantity, Quantity::Density | Quantity::MeanDensity);
        let decimals = if is_density { 5 } else { 1 };
        let [synchrony, noise] = [group.synchrony, group.noise].map(|value| value.to_string());
        let soup = soup.map_or(String::new(), |soup| soup.to_string());
        let error = standard_error.map_or(String::new(), |error| format!(" ± {error:.decimals$}"));
        let mean = format!("{mean:.decimals$}{error}");
        lines.push(line([rule, &group.size(), &synchrony, &noise, &soup, &grouped(*runs), &mean]));
    }
    if let more @ 1.. = report.means.len().saturating_sub(ROWS) {
        let more = count_with_noun(more as u64, "more line");
        lines.push(format!("and {more}; --json gives them all"));
    }
    lines.join("\n")
}
