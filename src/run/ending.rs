//! Finishes a run. It saves everything that can still be trusted, and a file that fails does not
//! stop the others from being saved.

use std::path::{Path, PathBuf};

use super::checkpoints::SavedState;
use super::save_report::SaveReport;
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
                    // The job can be resumed, so do not save this generation as its result.
                    self.stills.clear();
                }
                self.verifier = None;
                self.verify_and_save(Summary { was_cancelled: true, ..Summary::default() })
            }
        };
        if let (Err(error), Some(checkpoints)) = (&ended, &self.checkpoints) {
            self.notices.push(checkpoints.notice_after(error));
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
        summary.mean_density = self.records.catch_up_average(&mut self.simulation)?;
        let mut save_report = self.save_everything();
        match save_report.failures.pop() {
            Some(last) => Err(self.report_failure(last, save_report)),
            None => Ok(summary),
        }
    }

    /// Saves whatever is still valid after `error`, and returns the error to report. Nothing is
    /// saved if the cells are known to be wrong.
    fn save_after(&mut self, error: Error) -> Error {
        if matches!(error, Error::Mismatch { .. }) || self.check_untouched().is_err() {
            return error;
        } else if !matches!(error, Error::Device(_) | Error::Failed(_)) {
            let save_report = self.save_everything();
            return self.report_failure(error, save_report);
        }
        // The engine has lost the cells, but the statistics and frames so far are still valid.
        let mut save_report = SaveReport::at(self.simulation.now());
        let records = std::mem::take(&mut self.records);
        records.finish(&mut self.simulation, u64::MAX, &mut save_report, &mut self.notices);
        let others =
            save_report.failures.into_iter().filter(|other| matches!(other, Error::Write { .. }));
        self.notices.extend(others.map(Notice::Failure));
        error
    }

    /// Adds notices of what was saved and what else failed, and returns the run's `error`.
    fn report_failure(&mut self, error: Error, save_report: SaveReport) -> Error {
        let summary = save_report.summary();
        let others =
            save_report.failures.into_iter().filter(|failure| !is_same_file(failure, &error));
        self.notices.extend(others.map(Notice::Failure));
        if let Error::OutOfMemory(why) = error {
            return Error::OutOfMemory(why.followed_by(format!(". The run {summary}")));
        }
        self.notices.push(Notice::Note(format!("the run {summary}")));
        error
    }

    /// Tries to save every file, starting with the checkpoint.
    fn save_everything(&mut self) -> SaveReport {
        let mut save_report = SaveReport::at(self.simulation.now());
        let mut saved_state = None;
        if self.checkpoints.is_some() {
            // If this fails, so will finishing the records, which reports it.
            let _ = self.records.sync(&mut self.simulation);
            saved_state = self.saved_state().map_err(|error| save_report.failures.push(error)).ok();
        }
        let mut checkpointed = saved_state.as_ref().map(|kept| self.save_checkpoint(kept));
        for path in &self.stills {
            let saved = self.simulation.save_as(path, &self.picture);
            if matches!(saved, Err(Error::TooLarge(_)))
                && self.checkpoints.is_none()
                && self.simulation.check_listable().is_err()
                && let Some(instead) = free_macrocell_name(path)
            {
                save_report.note(&instead, self.simulation.save(&instead).map(drop));
            }
            let warn =
                |warnings: Vec<_>| self.notices.extend(warnings.into_iter().map(Notice::Warning));
            save_report.note(path, saved.map(warn));
        }

        // If the checkpoint failed, keep every row. The older checkpoint may be from after the
        // generation at which a cycle closed, and resuming it needs the rows up to there.
        let has_failed = matches!(checkpointed, Some(Err(_)));
        let records = std::mem::take(&mut self.records);
        let frames_file = records.frames_file();
        let end = if has_failed { u64::MAX } else { self.simulation.generation() };
        records.finish(&mut self.simulation, end, &mut save_report, &mut self.notices);
        // The disk may be full. Frames can be computed again, so delete them and retry the
        // checkpoint.
        if has_failed && frames_file.is_some_and(|path| std::fs::remove_file(path).is_ok()) {
            checkpointed = saved_state.as_ref().map(|kept| self.save_checkpoint(kept));
        }
        if matches!(checkpointed, Some(Err(_)))
            && self.save_checkpoint(&SavedState::default()).is_ok()
        {
            let warning = "the checkpoint had room for the cells alone, so statistics and plots cannot go on from it";
            self.notices.push(Notice::Warning(warning.into()));
            checkpointed = Some(Ok(()));
        }
        if let (Some(saved), Some(checkpoints)) = (checkpointed, &self.checkpoints) {
            save_report.note(&checkpoints.path, saved);
        }
        save_report
    }
}

/// An unused `.mc` name beside `path`, for a pattern that is too large for the requested format.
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
