//! Ending a run: it saves whatever can still be trusted, and one file that fails costs no other.

use super::{Notice, Run, State, Summary};
use crate::error::{Error, Result};
use crate::numbers::grouped;
use crate::simulation::SLICE;

impl Run {
    /// Runs to the end, unless it is there or was cancelled, and saves the files.
    ///
    /// If the pattern outgrew the memory or a file failed, the last whole generation is still saved
    /// wherever it can be. A cancelled run saves its outputs only if it has no checkpoint.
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
        self.claims.clear();
        // Whoever takes the simulation on from here reads no log.
        let stopped_counting = self.simulation.count_populations(false);
        ended.and_then(|summary| stopped_counting.map(|()| summary))
    }

    fn verify_and_save(&mut self, mut summary: Summary) -> Result<Summary> {
        self.check_untouched()?;
        self.simulation.finish_steps()?;
        if let Some(verifier) = self.verifier.take() {
            summary.verified = Some(verifier.finish(&mut self.simulation)?);
        }
        let mut failures = self.save_everything();
        let last = failures.pop();
        self.notices.extend(failures.into_iter().map(Notice::Failure));
        last.map_or(Ok(summary), Err)
    }

    /// Saves the cells if `error` has left them sound, and gives the error to report.
    fn save_after(&mut self, error: Error) -> Error {
        if !matches!(error, Error::OutOfMemory(_) | Error::Write { .. }) {
            return error;
        }
        let failures = self.save_everything();
        let is_saved =
            failures.is_empty() && (self.checkpoints.is_some() || !self.stills.is_empty());
        let others = failures.into_iter().filter(|failure| !is_same_file(failure, &error));
        self.notices.extend(others.map(Notice::Failure));

        let stopped = format!("stopped at generation {}", grouped(self.simulation.generation()));
        if let Error::OutOfMemory(why) = error {
            let saved = if is_saved { ", which was saved" } else { "" };
            return Error::OutOfMemory(format!("{why}. The run {stopped}{saved}"));
        }
        self.notices.push(Notice::Note(format!("the run {stopped}, and saved what it could")));
        error
    }

    /// Tries every file, the checkpoint first, and gives the failures.
    fn save_everything(&mut self) -> Vec<Error> {
        let mut failures = Vec::from_iter(self.save_checkpoint().err());
        // An older checkpoint may lie past a cycle's closing, and going on from it needs those rows.
        let end = failures.is_empty().then(|| self.simulation.generation());
        for path in &self.stills {
            match self.simulation.save_as(path, &self.picture) {
                Ok(warnings) => self.notices.extend(warnings.into_iter().map(Notice::Warning)),
                Err(error) => failures.push(error),
            }
        }
        failures.extend(std::mem::take(&mut self.records).finish(&mut self.simulation, end));
        failures
    }
}

fn is_same_file(one: &Error, other: &Error) -> bool {
    matches!((one, other), (Error::Write { path: one, .. }, Error::Write { path: other, .. }) if one == other)
}
