//! What is recorded every so many generations: statistics, a plot and animations.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::columns::Columns;
use super::curves::OtherSeries;
use super::frames::{Frames, FramesMark, starts_late};
use super::news::Notice;
use super::options::RunOptions;
use super::salvage::Salvage;
use super::stats::{Past, StatsFile, StatsMark};
use crate::error::Result;
use crate::life::{Sample, Series};
use crate::platform::destination::is_stream;
use crate::render::plot;
use crate::simulation::Simulation;

/// Rows that are closer than this are counted on the way. For others it is quicker to stop.
const CLOSEST_STOPS: u64 = 256;

/// What a checkpoint keeps of the records. Its fields keep their names and meanings.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(super) struct Recorded {
    series: Series,
    #[serde(skip_serializing_if = "OtherSeries::is_empty")]
    others: OtherSeries,
    stats: Option<StatsMark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frames: Option<FramesMark>,
}

#[derive(Default)]
pub(super) struct Records {
    stats: Option<StatsFile>,
    plot: Option<PathBuf>,
    columns: Columns,
    frames: Option<Frames>,
    recorded: Recorded,
    is_checkpointed: bool,
    every: u64,
    /// The next generation whose population is recorded.
    row_due: Option<u64>,
}

impl Records {
    /// For a job that has been through the generations `done`, of which a checkpoint kept `recorded`.
    pub fn open(
        options: &RunOptions,
        animations: &[PathBuf],
        simulation: &mut Simulation,
        done: Range<u64>,
        recorded: Recorded,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let (every, now) = (options.every.get(), done.end);
        let previous = now - (now - done.start) % every;
        let goes_on = |path: &Path| !done.is_empty() && path.exists() && !is_stream(path);
        if !done.is_empty() {
            let new_stats = options.stats.iter().filter(|path| !goes_on(path));
            let new_plot = options.plot.iter().filter(|_| recorded.series.samples().is_empty());
            notices.extend(new_stats.chain(new_plot).map(|path| starts_late(path)));
        }
        let mut frames = None;
        if !animations.is_empty() {
            let mark = recorded.frames.as_ref();
            frames =
                Some(Frames::open(animations, options, simulation, done.clone(), mark, notices)?);
        }
        let area = simulation.universe().size().map(|size| size.area());
        let columns = Columns { measures: options.columns.clone(), area };
        let stats = match &options.stats {
            Some(path) if goes_on(path) => {
                let past = Past {
                    last_row: previous,
                    every,
                    columns: &columns,
                    series: &recorded.series,
                    others: &recorded.others,
                    mark: recorded.stats.as_ref(),
                };
                Some(StatsFile::resume(path, &past)?)
            }
            Some(path) => Some(StatsFile::create(path, &columns, options.until.is_some())?),
            None => None,
        };
        let due = if previous == now { Some(now) } else { previous.checked_add(every) };
        Ok(Self {
            row_due: due.filter(|_| stats.is_some() || options.plot.is_some()),
            stats,
            columns,
            plot: options.plot.clone(),
            frames,
            recorded,
            is_checkpointed: options.checkpoint.is_some(),
            every,
        })
    }

    /// The next generation that is drawn.
    fn frame_due(&self) -> Option<u64> {
        self.frames.as_ref()?.due
    }

    /// Whether it would gain from [`Simulation::count_populations`].
    pub fn wants_populations(&self) -> bool {
        self.row_due.is_some()
            && self.frame_due().is_none()
            && self.every < CLOSEST_STOPS
            && !self.columns.needs_a_stop()
    }

    /// The next generation whose population it wants.
    pub fn population_due(&self) -> u64 {
        self.row_due.unwrap_or(u64::MAX)
    }

    /// Records what is due and known, and gives the next generation at which it must be visited.
    pub fn visit(&mut self, simulation: &mut Simulation) -> Result<u64> {
        self.add_rows(simulation)?;
        self.stats.as_mut().map_or(Ok(()), StatsFile::write_if_due)?;
        if let Some(frames) = &mut self.frames {
            frames.visit(simulation)?;
        }
        let row_stop = self
            .row_due
            .filter(|_| !simulation.counts_populations() || self.columns.needs_a_stop());
        Ok(row_stop.into_iter().chain(self.frame_due()).min().unwrap_or(u64::MAX))
    }

    fn add_rows(&mut self, simulation: &mut Simulation) -> Result<()> {
        while let Some(generation) = self.row_due
            && let Some(population) = simulation.large_population_at(generation)?
        {
            let sample = Sample { generation, population };
            let row = self.columns.measure(sample, simulation)?;
            self.recorded.series.push(sample);
            self.recorded.others.push(row);
            if let Some(stats) = &mut self.stats {
                stats.push(row);
            }
            self.row_due = generation.checked_add(self.every);
        }
        if self.columns.has_turnover() {
            simulation.request_births_deaths(self.row_due);
        }
        Ok(())
    }

    /// Adds the rows that were still on their way.
    fn catch_up(&mut self, simulation: &mut Simulation) -> Result<()> {
        simulation.finish_steps()?;
        self.add_rows(simulation)
    }

    /// Flushes the rows and the frames to the disk, up to the current generation.
    pub fn sync(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.catch_up(simulation)?;
        let rows = self.stats.as_mut().map_or(Ok(()), |stats| stats.sync(self.is_checkpointed));
        let frames = self.frames.as_ref().map_or(Ok(()), Frames::sync);
        rows.and(frames)
    }

    /// What a checkpoint of this generation must keep.
    pub fn recorded_by(&self, generation: u64) -> Recorded {
        let mut recorded = self.recorded.clone();
        recorded.series.forget_after(generation);
        recorded.others.forget_after(generation);
        recorded.stats = self.stats.as_ref().map(|stats| stats.mark(generation)).or(recorded.stats);
        if let Some(frames) = &self.frames {
            recorded.frames = Some(frames.mark(generation));
        }
        recorded
    }

    /// The file beside the checkpoint that holds the frames so far, if there is one.
    pub fn frames_file(&self) -> Option<PathBuf> {
        self.frames.as_ref()?.kept_file.clone()
    }

    /// Writes the files. A run that found a cycle has been past its `end`, which is left out.
    pub fn finish(mut self, simulation: &mut Simulation, end: u64, salvage: &mut Salvage) {
        salvage.failures.extend(self.catch_up(simulation).err());
        self.recorded.series.forget_after(end);
        self.recorded.others.forget_after(end);
        if let Some(mut stats) = self.stats {
            let saved = stats.forget_after(end).and_then(|()| stats.sync(self.is_checkpointed));
            if let Some(last) = stats.written_to.filter(|_| saved.is_err() && stats.is_published())
            {
                salvage.note_partial(stats.path(), last);
            }
            salvage.note(stats.path(), saved);
        }
        if let Some(path) = self.plot {
            let panels = self.recorded.others.panels(&self.recorded.series, &self.columns);
            salvage.note(&path, plot::save(&path, &title(simulation), &panels));
        }
        if let Some(frames) = self.frames {
            frames.finish(simulation, end, salvage);
        }
    }
}

fn title(simulation: &Simulation) -> String {
    let shorten = |text: &str, most: usize| match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    };
    let subject = simulation
        .start()
        .subject()
        .map_or(String::new(), |subject| format!("{}: ", shorten(&subject, 36)));
    format!(
        "{subject}{}, {}",
        shorten(&simulation.rule().to_string(), 24),
        simulation.universe().describe()
    )
}
