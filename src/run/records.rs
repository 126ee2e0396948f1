//! Records a run at a fixed interval of generations, as statistics, a plot and animations, and
//! keeps its time average.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::average::TimeAverage;
use super::columns::Columns;
use super::curves::OtherSeries;
use super::events::Notice;
use super::frames::{Frames, FramesMark, starts_late};
use super::options::RunOptions;
use super::save_report::SaveReport;
use super::stats::{KnownRows, StatsFile, StatsMark};
use crate::error::Result;
use crate::life::{Sample, Series};
use crate::platform::destination::is_stream;
use crate::render::plot::LogAxes;
use crate::simulation::Simulation;

/// For rows closer together than this, the engine counts every generation while it steps. For rows
/// further apart, it is faster to pause and count at each.
const MIN_PAUSE_INTERVAL: u64 = 256;

/// What a checkpoint stores about the records. This is a file format, so the stored names must not
/// change.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(super) struct Recorded {
    series: Series,
    #[serde(skip_serializing_if = "OtherSeries::is_empty")]
    others: OtherSeries,
    stats: Option<StatsMark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frames: Option<FramesMark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub average: Option<TimeAverage>,
}

#[derive(Default)]
pub(super) struct Records {
    stats: Option<StatsFile>,
    plot: Option<PathBuf>,
    pub plot_title: String,
    log_axes: LogAxes,
    columns: Columns,
    frames: Option<Frames>,
    pub average: Option<TimeAverage>,
    recorded: Recorded,
    is_checkpointed: bool,
    every: u64,
    /// The next generation whose population is recorded.
    row_due: Option<u64>,
}

impl Records {
    /// Creates or resumes the records. `done` is the generations that the job has already run, and
    /// `recorded` is what its checkpoint stored about them.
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
        let is_resumed = |path: &Path| !done.is_empty() && path.exists() && !is_stream(path);
        if !done.is_empty() {
            let new_stats = options.stats.iter().filter(|path| !is_resumed(path));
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
            Some(path) if is_resumed(path) => {
                let past = KnownRows {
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
            plot_title: String::new(),
            log_axes: options.log_axes,
            frames,
            average: None,
            recorded,
            is_checkpointed: options.checkpoint.is_some(),
            every,
        })
    }

    /// The next generation that is drawn.
    fn frame_due(&self) -> Option<u64> {
        self.frames.as_ref()?.due
    }

    /// Whether the rows would be faster with [`Simulation::count_populations`] on.
    pub fn wants_populations(&self) -> bool {
        self.row_due.is_some()
            && self.frame_due().is_none()
            && self.every < MIN_PAUSE_INTERVAL
            && !self.columns.needs_pause()
    }

    /// The next generation whose population is needed, or `u64::MAX` if there is none.
    pub fn population_due(&self) -> u64 {
        let average_due = self.average.as_ref().map(TimeAverage::due);
        self.row_due.into_iter().chain(average_due).min().unwrap_or(u64::MAX)
    }

    /// Brings the average up to the current generation, and returns the mean density.
    pub fn catch_up_average(&mut self, simulation: &mut Simulation) -> Result<Option<f64>> {
        let Some(average) = &mut self.average else { return Ok(None) };
        average.catch_up(simulation)?;
        Ok(average.mean_density(simulation))
    }

    /// Records the rows and frames that are due. Returns the next generation at which the run must
    /// pause.
    pub fn visit(&mut self, simulation: &mut Simulation) -> Result<u64> {
        self.add_rows(simulation)?;
        self.stats.as_mut().map_or(Ok(()), StatsFile::write_if_due)?;
        if let Some(frames) = &mut self.frames {
            frames.visit(simulation)?;
        }
        let average_stop = self.average.as_mut().map(|it| it.visit(simulation)).transpose()?;
        let row_stop =
            self.row_due.filter(|_| !simulation.counts_populations() || self.columns.needs_pause());
        Ok(row_stop
            .into_iter()
            .chain(self.frame_due())
            .chain(average_stop)
            .min()
            .unwrap_or(u64::MAX))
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
        if self.columns.has_births_deaths() {
            simulation.request_births_deaths(self.row_due);
        }
        Ok(())
    }

    /// Waits for the engine's outstanding counts, and adds their rows.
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
        recorded.average = self.average.or(recorded.average);
        if let Some(frames) = &self.frames {
            recorded.frames = Some(frames.mark(generation));
        }
        recorded
    }

    /// The file beside the checkpoint that holds the frames so far, if there is one.
    pub fn frames_file(&self) -> Option<PathBuf> {
        self.frames.as_ref()?.kept_file.clone()
    }

    /// Writes the files, up to generation `end`. Later records are dropped: a run that finds a
    /// cycle goes past its last generation before it notices.
    pub fn finish(
        mut self,
        simulation: &mut Simulation,
        end: u64,
        save_report: &mut SaveReport,
        notices: &mut Vec<Notice>,
    ) {
        save_report.failures.extend(self.catch_up(simulation).err());
        self.recorded.series.forget_after(end);
        self.recorded.others.forget_after(end);
        if let Some(mut stats) = self.stats {
            let saved = stats.forget_after(end).and_then(|()| stats.sync(self.is_checkpointed));
            if let Some(last) = stats.written_to.filter(|_| saved.is_err() && stats.is_published())
            {
                save_report.note_partial(stats.path(), last);
            }
            save_report.note(stats.path(), saved);
        }
        if let Some(path) = self.plot {
            let Recorded { series, others, .. } = &self.recorded;
            let figure = others.figure(series, &self.columns, self.plot_title, self.log_axes);
            save_report.note(&path, figure.save(&path));
        }
        if let Some(frames) = self.frames {
            frames.finish(simulation, end, save_report, notices);
        }
    }
}
