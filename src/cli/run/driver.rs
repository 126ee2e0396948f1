//! The run itself: steps toward the end, stopping wherever something must see the cells.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use super::checkpoints::{Checkpoints, Remembered};
use super::progress::Progress;
use super::records::Records;
use crate::cli::{Ending, output};
use crate::error::{Error, Result};
use crate::numbers::grouped;
use crate::render::PictureOptions;
use crate::simulation::verify::{Coverage, Verifier};
use crate::simulation::watch::{Course, Stop};
use crate::simulation::{Outcome, SLICE, Simulation};

pub(super) struct Driver<'a> {
    pub simulation: &'a mut Simulation,
    pub course: Course,
    pub verifier: Option<Verifier>,
    pub records: Records,
    pub checkpoints: Option<&'a mut Checkpoints>,
}

pub(super) struct Finished {
    pub ending: Ending,
    pub outcome: Option<Outcome>,
    pub verified: Option<Coverage>,
}

impl Driver<'_> {
    /// Gives `None` if it was interrupted.
    pub fn drive(&mut self, interrupted: &AtomicBool) -> Result<Option<Stop>> {
        let mut progress = Progress::new(self.simulation.generation(), self.course.limit);
        loop {
            let due = self.visit()?;
            if interrupted.load(Ordering::Relaxed) {
                return Ok(None);
            }
            if let Some(stop) = self.course.advance(self.simulation, due, SLICE)? {
                return Ok(Some(stop));
            }
            progress.update(self.simulation, self.course.is_searching());
        }
    }

    /// Shows the current generation to whatever waits for it, and gives the next that is awaited.
    fn visit(&mut self) -> Result<u64> {
        let now = self.simulation.generation();
        let mut due = u64::MAX;
        if let Some(verifier) = &mut self.verifier {
            if verifier.due(now) <= now {
                verifier.visit(self.simulation)?;
            }
            due = due.min(verifier.due(now));
        }
        due = due.min(self.records.visit(self.simulation)?);
        if self.checkpoints.as_ref().is_some_and(|checkpoints| checkpoints.is_due()) {
            self.save_checkpoint()?;
        }
        Ok(due.max(now.saturating_add(1)))
    }

    fn save_checkpoint(&mut self) -> Result<()> {
        let Some(checkpoints) = &mut self.checkpoints else { return Ok(()) };
        // Rows go to disk first: a resumed run can drop rows, but cannot make up missing ones.
        let series = self.records.sync(self.simulation.generation())?;
        checkpoints
            .save(self.simulation, &Remembered { series, settling: self.course.settling.clone() })
    }

    /// Saves whatever can still be trusted, given how [`Self::drive`] ended.
    pub fn finish(
        mut self,
        driven: Result<Option<Stop>>,
        stills: &[PathBuf],
        picture: &PictureOptions,
    ) -> Result<Finished> {
        let generation = grouped(self.simulation.generation());
        let stop = match driven {
            Ok(stop) => stop,
            Err(Error::OutOfMemory(why)) => {
                let has_files = !stills.is_empty() || self.checkpoints.is_some();
                self.save(stills, picture)?;
                let saved = if has_files { ", which was saved" } else { "" };
                return Err(Error::OutOfMemory(format!(
                    "{why}. The run stopped at generation {generation}{saved}"
                )));
            }
            // A file failed, but the cells are sound.
            Err(error @ Error::Write { .. }) => {
                let saved = output::save_all(self.simulation, stills, picture);
                saved.err().iter().for_each(output::error);
                return Err(error);
            }
            Err(error) => return Err(error),
        };
        let Some(stop) = stop else {
            output::note(format_args!("interrupted at generation {generation}"));
            // With a checkpoint the job is not over, so its results are not yet due.
            let stills = if self.checkpoints.is_some() { &[] } else { stills };
            self.save(stills, picture)?;
            return Ok(Finished { ending: Ending::Interrupted, outcome: None, verified: None });
        };
        let verified =
            self.verifier.take().map(|verifier| verifier.finish(self.simulation)).transpose()?;
        self.save(stills, picture)?;
        Ok(Finished { ending: Ending::Done, outcome: stop.outcome(), verified })
    }

    /// One file that fails does not cost the others.
    fn save(mut self, stills: &[PathBuf], picture: &PictureOptions) -> Result<()> {
        let checkpoint = self.save_checkpoint();
        let stills = output::save_all(self.simulation, stills, picture);
        let end = checkpoint.is_ok().then(|| self.simulation.generation());
        output::last_failure([checkpoint, stills, self.records.finish(self.simulation, end)])
    }
}
