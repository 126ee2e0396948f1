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

#[derive(Default)]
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
        let is_wanted = stats.is_some() || options.plot.is_some() || !animations.is_empty();
        let due = if previous == now { Some(now) } else { previous.checked_add(every) };
        Ok(Self {
            stats,
            plot: options.plot.clone(),
            animations: animations
                .iter()
                .map(|path| Animation::new(path, &options.picture))
                .collect::<Result<_>>()?,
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
                if let Some(stats) = &mut self.stats {
                    stats.push(sample)?;
                }
            }
            for animation in &mut self.animations {
                animation.add_frame(simulation)?;
            }
            self.due = generation.checked_add(self.every);
        }
        Ok(self.due.unwrap_or(u64::MAX))
    }

    /// Makes the rows last, and gives what a checkpoint at `generation` must keep.
    pub fn sync(&mut self, generation: u64) -> Result<Series> {
        if let Some(stats) = &mut self.stats {
            stats.sync()?;
        }
        self.series.forget_after(generation);
        Ok(self.series.clone())
    }

    /// Writes the files, and gives the failures. A run that found a cycle has been past its `end`, which is left out.
    pub fn finish(mut self, simulation: &mut Simulation, end: Option<u64>) -> Vec<Error> {
        let end = end.unwrap_or(u64::MAX);
        self.series.forget_after(end);
        let stats = self.stats.map(|mut stats| stats.forget_after(end).and_then(|()| stats.sync()));
        let plot =
            self.plot.map(|path| plot::save(&path, &title(simulation), self.series.samples()));
        let animations = self.animations.into_iter().map(|mut animation| {
            animation.end_at(simulation, end)?;
            animation.finish()
        });
        stats.into_iter().chain(plot).chain(animations).filter_map(Result::err).collect()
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
