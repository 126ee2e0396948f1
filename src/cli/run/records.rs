//! What is recorded every K generations: `--stats`, `--plot` and a GIF.

use std::num::NonZeroU64;
use std::path::PathBuf;

use crate::cli::output;
use crate::error::{Error, Result};
use crate::life::{Sample, Series};
use crate::numbers::{grouped, parse_count};
use crate::platform::files::check_writable;
use crate::render::{PictureOptions, plot};
use crate::simulation::Animation;
use crate::simulation::Simulation;
use crate::simulation::stats::StatsFile;

#[derive(clap::Args)]
#[command(next_help_heading = "Saving")]
pub(super) struct RecordArgs {
    /// Write generation,population rows
    #[arg(long, value_name = "FILE.csv")]
    pub stats: Option<PathBuf>,
    /// Plot the population
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// The generations between rows, points and a GIF's frames [default: 1]
    #[arg(long, value_name = "K", value_parser = parse_step, allow_negative_numbers = true)]
    every: Option<NonZeroU64>,
}

impl RecordArgs {
    pub fn check(&self, animations: &[PathBuf]) -> Result<()> {
        if self.every.is_some()
            && self.stats.is_none()
            && self.plot.is_none()
            && animations.is_empty()
        {
            return Err(Error::input(
                "--every spaces out --stats, --plot and a .gif, but none was asked for: add one, or drop --every",
            ));
        }
        if let Some(path) = self
            .plot
            .as_ref()
            .filter(|path| !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("svg")))
        {
            return Err(Error::input(format!(
                "a plot is an SVG file: end {} in .svg",
                path.display()
            )));
        }
        self.stats.iter().chain(&self.plot).try_for_each(|path| check_writable(path))
    }
}

fn parse_step(text: &str) -> Result<NonZeroU64, &'static str> {
    NonZeroU64::new(parse_count(text)?).ok_or("give a number of generations from 1")
}

pub(super) struct Records {
    stats: Option<StatsFile>,
    plot: Option<PathBuf>,
    animations: Vec<Animation>,
    series: Series,
    every: u64,
    /// The next generation to record.
    due: Option<u64>,
}

impl Records {
    /// For a job that began at `first` and stands at `now`. `earlier` is what a checkpoint kept.
    pub fn open(
        args: &RecordArgs,
        animations: &[PathBuf],
        picture: &PictureOptions,
        first: u64,
        now: u64,
        earlier: Option<Series>,
    ) -> Result<Self> {
        let every = args.every.map_or(1, NonZeroU64::get);
        let previous = now - (now - first) % every;
        let mut stats = None;
        if let Some(path) = &args.stats {
            if now > first && path.exists() {
                stats = Some(StatsFile::resume(path, previous)?.ok_or_else(|| {
                    Error::input(format!(
                        "{} has no row for generation {}, so going on from the checkpoint would leave a gap in it: \
                         give the --every that it was made with, or name another file",
                        path.display(),
                        grouped(previous)
                    ))
                })?);
            } else {
                stats = Some(StatsFile::create(path)?);
            }
        }
        let series = earlier.unwrap_or_default();
        let is_whole = |has_past: bool| now == first || has_past;
        let begun_late = args.stats.iter().filter(|path| !is_whole(path.exists()));
        let begun_late =
            begun_late.chain(args.plot.iter().filter(|_| !is_whole(!series.samples().is_empty())));
        for path in begun_late.chain(animations.iter().filter(|_| !is_whole(false))) {
            output::warn(format_args!(
                "{} starts at the checkpoint's generation, not at the job's first",
                path.display()
            ));
        }
        let animations = animations
            .iter()
            .map(|path| Animation::new(path, picture))
            .collect::<Result<Vec<_>>>()?;
        let is_wanted = stats.is_some() || args.plot.is_some() || !animations.is_empty();
        let due = if previous == now { Some(now) } else { previous.checked_add(every) };
        Ok(Self {
            stats,
            plot: args.plot.clone(),
            animations,
            series,
            every,
            due: due.filter(|_| is_wanted),
        })
    }

    /// Records the current generation if it is due, and gives the next that is.
    pub fn visit(&mut self, simulation: &mut Simulation) -> Result<u64> {
        let generation = simulation.generation();
        if self.due == Some(generation) {
            if self.stats.is_some() || self.plot.is_some() {
                let sample = Sample { generation, population: simulation.population()? };
                self.series.push(sample);
                self.stats.iter_mut().try_for_each(|stats| stats.push(sample))?;
            }
            self.animations.iter_mut().try_for_each(|animation| animation.add_frame(simulation))?;
            self.due = generation.checked_add(self.every);
        }
        Ok(self.due.unwrap_or(u64::MAX))
    }

    /// Makes the rows last, and gives what a checkpoint at `generation` must keep.
    pub fn sync(&mut self, generation: u64) -> Result<Series> {
        self.stats.iter_mut().try_for_each(StatsFile::sync)?;
        self.series.forget_after(generation);
        Ok(self.series.clone())
    }

    /// Writes the files. A run that found a cycle has been past its `end`, which is left out.
    pub fn finish(mut self, simulation: &mut Simulation, end: Option<u64>) -> Result<()> {
        let end = end.unwrap_or(u64::MAX);
        self.series.forget_after(end);
        let stats = self.stats.map(|mut stats| stats.forget_after(end).and_then(|()| stats.sync()));
        let plot =
            self.plot.map(|path| plot::save(&path, &title(simulation), self.series.samples()));
        let animations = self.animations.into_iter().map(|mut animation| {
            animation.end_at(simulation, end)?;
            animation.finish()
        });
        output::last_failure(stats.into_iter().chain(plot).chain(animations))
    }
}

fn title(simulation: &Simulation) -> String {
    let shorten = |text: &str, most: usize| match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    };
    let subject = simulation
        .setup()
        .subject()
        .map_or(String::new(), |subject| format!("{}: ", shorten(&subject, 36)));
    format!(
        "{subject}{}, {}",
        shorten(&simulation.rule().to_string(), 24),
        simulation.universe().describe()
    )
}
