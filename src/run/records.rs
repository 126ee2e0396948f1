//! What is recorded every so many generations: statistics, a plot and animations.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::news::Notice;
use super::options::RunOptions;
use super::stats::StatsFile;
use crate::error::{Error, Result};
use crate::life::{Sample, Series};
use crate::numbers::grouped;
use crate::remedy::Remedy;
use crate::render::plot;
use crate::simulation::{Animation, Simulation};

/// Rows that are closer than this are counted on the way. For others it is quicker to stop.
const CLOSEST_STOPS: u64 = 256;

#[derive(Default)]
pub(super) struct Records {
    stats: Option<StatsFile>,
    plot: Option<PathBuf>,
    animations: Vec<Animation>,
    series: Series,
    every: u64,
    /// The next generation whose population is recorded, and the next that is drawn.
    row_due: Option<u64>,
    frame_due: Option<u64>,
}

impl Records {
    /// For a job that has been through the generations `done`, of which a checkpoint kept `series`.
    pub fn open(
        options: &RunOptions,
        animations: &[PathBuf],
        done: Range<u64>,
        series: Series,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let (every, now) = (options.every.get(), done.end);
        let previous = now - (now - done.start) % every;
        if !done.is_empty() {
            let new_stats = options.stats.iter().filter(|path| !path.exists());
            let new_plot = options.plot.iter().filter(|_| series.samples().is_empty());
            for path in new_stats.chain(new_plot).chain(animations) {
                notices.push(Notice::Warning(format!(
                    "{} starts at the checkpoint's generation, not at the job's first",
                    path.display()
                )));
            }
        }
        let stats = match &options.stats {
            Some(path) if !done.is_empty() && path.exists() => Some(resume_stats(path, previous)?),
            Some(path) => Some(StatsFile::create(path)?),
            None => None,
        };
        let due = if previous == now { Some(now) } else { previous.checked_add(every) };
        Ok(Self {
            row_due: due.filter(|_| stats.is_some() || options.plot.is_some()),
            frame_due: due.filter(|_| !animations.is_empty()),
            stats,
            plot: options.plot.clone(),
            animations: animations
                .iter()
                .map(|path| Animation::new(path, &options.picture))
                .collect::<Result<_>>()?,
            series,
            every,
        })
    }

    /// Whether it would gain from [`Simulation::count_populations`].
    pub fn wants_populations(&self) -> bool {
        self.row_due.is_some() && self.frame_due.is_none() && self.every < CLOSEST_STOPS
    }

    /// The next generation whose population it wants.
    pub fn population_due(&self) -> u64 {
        self.row_due.unwrap_or(u64::MAX)
    }

    /// Records what is due and known, and gives the next generation at which it must be visited.
    pub fn visit(&mut self, simulation: &mut Simulation) -> Result<u64> {
        self.add_rows(simulation)?;
        let generation = simulation.generation();
        if self.frame_due == Some(generation) {
            for animation in &mut self.animations {
                animation.add_frame(simulation)?;
            }
            self.frame_due = generation.checked_add(self.every);
        }
        let row_stop = self.row_due.filter(|_| !simulation.counts_populations());
        Ok(row_stop.into_iter().chain(self.frame_due).min().unwrap_or(u64::MAX))
    }

    fn add_rows(&mut self, simulation: &mut Simulation) -> Result<()> {
        while let Some(generation) = self.row_due
            && let Some(population) = simulation.population_at(generation)?
        {
            let sample = Sample { generation, population };
            self.series.push(sample);
            if let Some(stats) = &mut self.stats {
                stats.push(sample)?;
            }
            self.row_due = generation.checked_add(self.every);
        }
        Ok(())
    }

    /// Adds the rows that were still on their way.
    fn catch_up(&mut self, simulation: &mut Simulation) -> Result<()> {
        simulation.finish_steps()?;
        self.add_rows(simulation)
    }

    /// Makes the rows last, and gives what a checkpoint of the current generation must keep.
    pub fn sync(&mut self, simulation: &mut Simulation) -> Result<Series> {
        self.catch_up(simulation)?;
        if let Some(stats) = &mut self.stats {
            stats.sync()?;
        }
        self.series.forget_after(simulation.generation());
        Ok(self.series.clone())
    }

    /// Writes the files, and gives the failures. A run that found a cycle has been past its `end`, which is left out.
    pub fn finish(mut self, simulation: &mut Simulation, end: Option<u64>) -> Vec<Error> {
        let (end, caught_up) = (end.unwrap_or(u64::MAX), self.catch_up(simulation));
        self.series.forget_after(end);
        let stats = self.stats.map(|mut stats| stats.forget_after(end).and_then(|()| stats.sync()));
        let plot =
            self.plot.map(|path| plot::save(&path, &title(simulation), self.series.samples()));
        let animations = self.animations.into_iter().map(|mut animation| {
            animation.end_at(simulation, end)?;
            animation.finish()
        });
        [caught_up]
            .into_iter()
            .chain(stats)
            .chain(plot)
            .chain(animations)
            .filter_map(Result::err)
            .collect()
    }
}

fn resume_stats(path: &Path, last: u64) -> Result<StatsFile> {
    StatsFile::resume(path, last)?.ok_or_else(|| {
        let cause = format!(
            "{} has no row for generation {}, so going on from the checkpoint would leave a gap in it",
            path.display(),
            grouped(last)
        );
        Error::refusal(cause, Remedy::KeepInterval)
    })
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
