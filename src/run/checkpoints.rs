//! Saves a run's checkpoint at intervals, and resumes from it.
//!
//! A checkpoint names its [`Job`], which identifies the start, rule and grid. A file from another
//! job is neither resumed nor overwritten.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::events::Notice;
use super::records::Recorded;
use crate::error::{Error, Result, printable};
use crate::format::checkpoint::{Checkpoint, Job, stored_rule};
use crate::generation::Generation;
use crate::numbers::in_groups;
use crate::platform::clock::Instant;
use crate::simulation::stop::SavedStopState;
use crate::simulation::{ResolvedStart, Simulation};

/// What a checkpoint stores besides the cells. This is a file format, so the stored names must not
/// change.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SavedState {
    #[serde(flatten)]
    pub recorded: Recorded,
    #[serde(flatten)]
    pub stop_state: SavedStopState,
}

pub(super) struct Checkpoints {
    pub path: PathBuf,
    job: Job,
    interval: Duration,
    saved_at: Instant,
    /// The generation that the file holds, if there is a file.
    saved: Option<Generation>,
}

impl Checkpoints {
    pub fn new(path: &Path, interval: Duration, origin: &ResolvedStart) -> Self {
        let (path, job) = (path.to_owned(), origin.job());
        Self { path, job, interval, saved_at: Instant::now(), saved: None }
    }

    /// Opens the checkpoint, or returns `None` if there is nothing to resume. `origin` is the job's
    /// first generation, and `pattern` is the file that it was read from.
    pub fn resume(
        &mut self,
        origin: &ResolvedStart,
        pattern: Option<&Path>,
        max_memory: Option<u64>,
        notices: &mut Vec<Notice>,
    ) -> Result<Option<(ResolvedStart, SavedState)>> {
        let path = &self.path;
        if !path.exists() {
            return Ok(None);
        }
        let found = Arc::new(Checkpoint::open(path)?);
        if pattern.is_some_and(|pattern| same_file::is_same_file(pattern, path).unwrap_or(false)) {
            // The checkpoint is also the starting pattern. Each save replaces that start, so only
            // the job stored in the file still knows the first generation.
            let (rule, grid) = (stored_rule::text(origin.rule), origin.grid_in_job());
            self.job.start = format!("in place under {rule}:{grid}");
            match &found.header.job {
                Some(job) if job.start == self.job.start => self.job = job.clone(),
                _ => return Ok(None),
            }
        }
        if found.header.job.as_ref() != Some(&self.job) {
            let theirs = match &found.header.job {
                Some(job) => printable(&job.start),
                None => "cells that were edited".into(),
            };
            return Err(Error::input(format!(
                "{} belongs to another job, and was left as it is. It began with {theirs}, and this one with {}. \
                 Name another checkpoint, or give that file as the pattern to go on from it",
                path.display(),
                self.job.start
            )));
        }
        let saved_state = serde_json::from_value(found.header.progress.clone()).unwrap_or_default();
        let start = ResolvedStart::of_checkpoint(found, max_memory)?;
        let generation = in_groups(&start.generation);
        let note = format!("going on from generation {generation} in {}", path.display());
        notices.push(Notice::Note(note));
        self.saved = Some(start.generation.clone());
        Ok(Some((start, saved_state)))
    }

    /// The generation at which the job began, before any checkpoint.
    pub fn first_generation(&self) -> Generation {
        Generation::from_stored(self.job.generation, &self.job.beyond)
    }

    pub fn is_due(&self) -> bool {
        self.saved_at.elapsed() >= self.interval
    }

    pub fn save(&mut self, simulation: &mut Simulation, saved_state: &SavedState) -> Result<()> {
        if self.saved != Some(simulation.now()) {
            let progress = serde_json::to_value(saved_state).unwrap_or_default();
            simulation.save_checkpoint(&self.path, Some(self.job.clone()), progress)?;
            self.saved = Some(simulation.now());
        }
        // Counted from the end of a save, so that slow saves still leave time to run.
        self.saved_at = Instant::now();
        Ok(())
    }

    /// Tells the user whether the checkpoint can be resumed after `failure`.
    pub fn notice_after(&self, failure: &Error) -> Notice {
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
