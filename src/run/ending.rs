//! Ending a run: it saves whatever can still be trusted, and one file that fails costs no other.

use std::path::{Path, PathBuf};

use super::checkpoints::Remembered;
use super::salvage::Salvage;
use super::{Notice, Run, State, Summary};
use crate::error::{Error, Result};
use crate::export::OutputKind;
use crate::platform::destination::is_stream;
use crate::simulation::SLICE;

impl Run {
    /// Runs to the end, unless it is there or was cancelled, and saves the files.
    ///
    /// If the pattern outgrew the memory or a file failed, the last whole generation is still saved
    /// wherever it can be, and a [`Notice`] says where. A cancelled run saves its outputs only if it has no checkpoint.
    pub fn finish(&mut self) -> Result<Summary> {
        while self.advance_to(u64::MAX, SLICE) {}
        let ended = match std::mem::replace(&mut self.state, State::Finished) {
            State::Finished => return Err(Error::input("this run has been finished already")),
            State::Failed(error) => Err(self.save_after(error)),
            State::Stopped(stop) => {
                self.verify_and_save(Summary { outcome: stop.outcome(), ..Summary::default() })
            }
            State::Going | State::Cancelled => {
                if self.checkpoints.is_some() {
                    // The job is not over, so its results are not yet due.
                    self.stills.clear();
                }
                self.verifier = None;
                self.verify_and_save(Summary { was_cancelled: true, ..Summary::default() })
            }
        };
        if let (Err(error), Some(checkpoints)) = (&ended, &self.checkpoints) {
            self.notices.push(checkpoints.left_after(error));
        }
        self.locks.clear();
        // Whoever takes the simulation on from here reads no log.
        self.simulation.request_births_deaths(None);
        let stopped_counting = self.simulation.count_populations(false);
        ended.and_then(|summary| stopped_counting.map(|()| summary))
    }

    fn verify_and_save(&mut self, mut summary: Summary) -> Result<Summary> {
        self.check_untouched()?;
        self.simulation.finish_steps()?;
        if let Some(verifier) = self.verifier.take() {
            summary.verified = Some(verifier.finish(&mut self.simulation)?);
        }
        let mut salvage = self.save_everything();
        match salvage.failures.pop() {
            Some(last) => Err(self.account_for(last, salvage)),
            None => Ok(summary),
        }
    }

    /// Saves whatever `error` has left sound, and gives the error to report.
    fn save_after(&mut self, error: Error) -> Error {
        if matches!(error, Error::Mismatch { .. }) || self.check_untouched().is_err() {
            return error;
        } else if !matches!(error, Error::Device(_) | Error::Failed(_)) {
            let salvage = self.save_everything();
            return self.account_for(error, salvage);
        }
        // The cells are gone, but not what was recorded of them.
        let mut salvage = Salvage::at(self.simulation.exact_generation());
        std::mem::take(&mut self.records).finish(&mut self.simulation, u64::MAX, &mut salvage);
        let others =
            salvage.failures.into_iter().filter(|other| matches!(other, Error::Write { .. }));
        self.notices.extend(others.map(Notice::Failure));
        error
    }

    /// Says what else failed beside `error`, and what was saved.
    fn account_for(&mut self, error: Error, salvage: Salvage) -> Error {
        let account = salvage.account();
        let others = salvage.failures.into_iter().filter(|failure| !is_same_file(failure, &error));
        self.notices.extend(others.map(Notice::Failure));
        if let Error::OutOfMemory(why) = error {
            return Error::OutOfMemory(format!("{why}. The run {account}"));
        }
        self.notices.push(Notice::Note(format!("the run {account}")));
        error
    }

    /// Tries every file, the checkpoint first.
    fn save_everything(&mut self) -> Salvage {
        let now = self.simulation.generation();
        let mut salvage = Salvage::at(self.simulation.exact_generation());
        let mut remembered = None;
        if self.checkpoints.is_some() {
            // If this fails, so will finishing the records, which reports it.
            let _ = self.records.sync(&mut self.simulation);
            remembered = self.remembered().map_err(|error| salvage.failures.push(error)).ok();
        }
        let mut checkpointed = remembered.as_ref().map(|kept| self.save_checkpoint(kept));
        for path in &self.stills {
            let saved = self.simulation.save_as(path, &self.picture);
            if matches!(saved, Err(Error::TooLarge(_)))
                && self.checkpoints.is_none()
                && self.simulation.is_too_large_to_list()
                && let Some(instead) = free_macrocell_name(path)
            {
                salvage.note(&instead, self.simulation.save(&instead).map(drop));
            }
            let warn =
                |warnings: Vec<_>| self.notices.extend(warnings.into_iter().map(Notice::Warning));
            salvage.note(path, saved.map(warn));
        }

        // An older checkpoint may lie past a cycle's closing, and going on from it needs those rows.
        let has_failed = matches!(checkpointed, Some(Err(_)));
        let records = std::mem::take(&mut self.records);
        let frames_file = records.frames_file();
        records.finish(&mut self.simulation, if has_failed { u64::MAX } else { now }, &mut salvage);
        // The frames can be computed again, so they give up their room on the disk to the cells.
        if has_failed && frames_file.is_some_and(|path| std::fs::remove_file(path).is_ok()) {
            checkpointed = remembered.as_ref().map(|kept| self.save_checkpoint(kept));
        }
        if matches!(checkpointed, Some(Err(_)))
            && self.save_checkpoint(&Remembered::default()).is_ok()
        {
            let warning = "the checkpoint had room for the cells alone, so statistics and plots cannot go on from it";
            self.notices.push(Notice::Warning(warning.into()));
            checkpointed = Some(Ok(()));
        }
        if let (Some(saved), Some(checkpoints)) = (checkpointed, &self.checkpoints) {
            salvage.note(&checkpoints.path, saved);
        }
        salvage
    }
}

/// Where a tree can go in place of a file of cells, without replacing anything.
fn free_macrocell_name(path: &Path) -> Option<PathBuf> {
    if !matches!(OutputKind::of(path), Ok(OutputKind::Pattern(_))) || is_stream(path) {
        return None;
    }
    let endings = std::iter::once("mc".into()).chain((2..100).map(|number| format!("{number}.mc")));
    endings.map(|ending| path.with_added_extension(ending)).find(|name| !name.exists())
}

fn is_same_file(one: &Error, other: &Error) -> bool {
    matches!((one, other), (Error::Write { path: one, .. }, Error::Write { path: other, .. }) if one == other)
}
