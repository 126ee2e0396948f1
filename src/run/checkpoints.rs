//! A run's checkpoint: whether a file belongs to this job, and when to save it again.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::news::Notice;
use super::records::Recorded;
use crate::error::{Error, Result, printable};
use crate::format::checkpoint::{Checkpoint, Job, stored_rule};
use crate::numbers::in_groups;
use crate::simulation::stop::SavedStopState;
use crate::simulation::{ResolvedStart, Simulation};

/// What a run keeps in a checkpoint besides the cells. Its fields keep their names and meanings.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Remembered {
    #[serde(flatten)]
    pub recorded: Recorded,
    #[serde(flatten)]
    pub watched: SavedStopState,
}

pub(super) struct Resumed {
    pub setup: ResolvedStart,
    pub remembered: Remembered,
}

pub(super) struct Checkpoints {
    pub path: PathBuf,
    job: Job,
    interval: Duration,
    saved_at: Instant,
    /// The generation that the file holds, if there is a file.
    saved: Option<BigUint>,
}

impl Checkpoints {
    pub fn new(path: &Path, interval: Duration, origin: &ResolvedStart) -> Self {
        Self {
            path: path.to_owned(),
            job: origin.job(),
            interval,
            saved_at: Instant::now(),
            saved: None,
        }
    }

    /// What the file holds of this job, if anything. `pattern` is the file that the job starts from.
    pub fn resume(
        &mut self,
        origin: &ResolvedStart,
        pattern: Option<&Path>,
        max_memory: Option<u64>,
        notices: &mut Vec<Notice>,
    ) -> Result<Option<Resumed>> {
        let path = &self.path;
        if !path.exists() {
            return Ok(None);
        }
        let found = Arc::new(Checkpoint::open(path)?);
        if pattern.is_some_and(|pattern| same_file::is_same_file(pattern, path).unwrap_or(false)) {
            // This job overwrites its own start, so only the file can say where it began.
            self.job.start = format!(
                "in place under {}:{}",
                stored_rule::text(origin.rule),
                origin.grid_in_job()
            );
            match &found.header.job {
                Some(job) if job.start == self.job.start => self.job = job.clone(),
                _ => return Ok(None),
            }
        }
        if found.header.job.as_ref() != Some(&self.job) {
            let theirs = found
                .header
                .job
                .as_ref()
                .map_or("cells that were edited".into(), |job| printable(&job.start));
            return Err(Error::input(format!(
                "{} belongs to another job, and was left as it is. It began with {theirs}, and this one with {}. \
                 Name another checkpoint, or give that file as the pattern to go on from it",
                path.display(),
                self.job.start
            )));
        }
        let generation = &found.header.beyond + found.header.generation;
        notices.push(Notice::Note(format!(
            "going on from generation {} in {}",
            in_groups(&generation),
            path.display()
        )));
        self.saved = Some(generation);
        let remembered = serde_json::from_value(found.header.progress.clone()).unwrap_or_default();
        Ok(Some(Resumed { setup: ResolvedStart::of_checkpoint(found, max_memory)?, remembered }))
    }

    pub fn first_generation(&self) -> BigUint {
        &self.job.beyond + self.job.generation
    }

    pub fn is_due(&self) -> bool {
        self.saved_at.elapsed() >= self.interval
    }

    pub fn save(&mut self, simulation: &mut Simulation, remembered: &Remembered) -> Result<()> {
        if self.saved != Some(simulation.exact_generation().0) {
            let progress = serde_json::to_value(remembered).unwrap_or_default();
            simulation.save_checkpoint(&self.path, Some(self.job.clone()), progress)?;
            self.saved = Some(simulation.exact_generation().0);
        }
        // Counted from the end of a save, so that slow saves still leave time to run.
        self.saved_at = Instant::now();
        Ok(())
    }

    /// Says what is left of a run that failed.
    pub fn left_after(&self, failure: &Error) -> Notice {
        let path = self.path.display();
        match &self.saved {
            Some(_) if matches!(failure, Error::Mismatch { .. }) => Notice::Warning(format!(
                "{path} may hold the wrong cells too, so do not go on from it"
            )),
            Some(generation) => Notice::Note(format!(
                "the last checkpoint is {path}, at generation {}; the same command goes on from it",
                in_groups(generation)
            )),
            None => Notice::Note("no checkpoint had been saved yet".into()),
        }
    }
}
