//! `--checkpoint`: whether a file belongs to this job, and when to save it again.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::cli::output;
use crate::error::{Error, Result, printable};
use crate::format::checkpoint::{Checkpoint, Job};
use crate::life::Series;
use crate::numbers::grouped;
use crate::platform::files::check_writable;
use crate::simulation::watch::Settling;
use crate::simulation::{Setup, Simulation};

const DEFAULT_INTERVAL: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(next_help_heading = "Saving")]
pub(super) struct CheckpointArgs {
    /// Save here as the run goes and on Ctrl-C; the same command then goes on from it
    #[arg(long = "checkpoint", value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// The time between checkpoints, such as 500ms, 60s, 10m or 2h [default: 60s]
    #[arg(long, value_name = "TIME", requires = "file", value_parser = parse_duration, allow_hyphen_values = true)]
    checkpoint_every: Option<Duration>,
}

/// What a run keeps in a checkpoint besides the cells. Its fields keep their names and meanings.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Remembered {
    pub series: Series,
    pub settling: Option<Settling>,
}

pub(super) struct Resumed {
    pub setup: Setup,
    pub progress: Remembered,
}

pub(super) struct Checkpoints {
    path: PathBuf,
    job: Job,
    interval: Duration,
    saved_at: Instant,
    /// The generation that the file holds, if there is a file.
    saved: Option<u64>,
}

impl Checkpoints {
    /// `pattern` is the file that the job starts from, if it has one.
    pub fn open(
        args: &CheckpointArgs,
        origin: &Setup,
        pattern: Option<&Path>,
    ) -> Result<(Option<Self>, Option<Resumed>)> {
        let Some(path) = &args.file else { return Ok((None, None)) };
        check_writable(path)?;
        let interval = args.checkpoint_every.unwrap_or(DEFAULT_INTERVAL);
        let mut checkpoints = Self {
            path: path.clone(),
            job: origin.job(),
            interval,
            saved_at: Instant::now(),
            saved: None,
        };
        if !path.exists() {
            return Ok((Some(checkpoints), None));
        }
        let found = Arc::new(Checkpoint::open(path)?);
        if pattern.is_some_and(|pattern| pattern.canonicalize().ok() == path.canonicalize().ok()) {
            // This job overwrites its own start, so only the file can say where it began.
            checkpoints.job.start = format!("in place under {}:{}", origin.rule, origin.universe);
            match &found.header.job {
                Some(job) if job.start == checkpoints.job.start => checkpoints.job = job.clone(),
                _ => return Ok((Some(checkpoints), None)),
            }
        }
        if found.header.job.as_ref() != Some(&checkpoints.job) {
            let theirs = found
                .header
                .job
                .as_ref()
                .map_or("cells that were edited".into(), |job| printable(&job.start));
            return Err(Error::input(format!(
                "{} belongs to another job, and was left as it is. It began with {theirs}, and this one with {}. \
                 Name another checkpoint, or give that file as the pattern to go on from it",
                path.display(),
                checkpoints.job.start
            )));
        }
        output::note(format_args!(
            "going on from generation {} in {}",
            grouped(found.header.generation),
            path.display()
        ));
        checkpoints.saved = Some(found.header.generation);
        let progress = serde_json::from_value(found.header.progress.clone()).unwrap_or_default();
        Ok((Some(checkpoints), Some(Resumed { setup: Setup::of_checkpoint(found)?, progress })))
    }

    pub fn first_generation(&self) -> u64 {
        self.job.generation
    }

    pub fn is_due(&self) -> bool {
        self.saved_at.elapsed() >= self.interval
    }

    pub fn save(&mut self, simulation: &mut Simulation, remembered: &Remembered) -> Result<()> {
        if self.saved != Some(simulation.generation()) {
            let progress = serde_json::to_value(remembered).unwrap_or_default();
            simulation.save_checkpoint(&self.path, Some(self.job.clone()), progress)?;
            self.saved = Some(simulation.generation());
        }
        // Counted from the end of a save, so that slow saves still leave time to run.
        self.saved_at = Instant::now();
        Ok(())
    }

    /// Says what is left of a run that failed.
    pub fn name_the_last(&self, failure: &Error) {
        match self.saved {
            Some(_) if matches!(failure, Error::Mismatch { .. }) => {
                output::warn(format_args!(
                    "{} may hold the wrong cells too, so do not go on from it",
                    self.path.display()
                ));
            }
            Some(generation) => output::note(format_args!(
                "the last checkpoint is {}, at generation {}; the same command goes on from it",
                self.path.display(),
                grouped(generation)
            )),
            None => output::note("no checkpoint had been saved yet"),
        }
    }
}

fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let (number, unit) =
        text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    let seconds = match unit {
        "ms" => Some(0.001),
        "" | "s" => Some(1.0),
        "m" | "min" => Some(60.0),
        "h" => Some(3600.0),
        _ => None,
    };
    let duration =
        || Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? * seconds?).ok();
    duration().ok_or("give a time such as 500ms, 60s, 10m or 2h")
}
