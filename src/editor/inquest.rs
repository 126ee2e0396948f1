//! Identifying the pattern or the selection on a thread of its own, so that the window goes on answering.

use super::clip::check_handleable;
use super::document::Document;
use crate::analysis::{IdentifyOptions, Identity, identify_setup};
use crate::engine::Options;
use crate::error::Result;
use crate::life::Rect;
use crate::platform::task::BackgroundTask;
use crate::simulation::{Seed, Setup};

/// Dropping it ends the work.
pub(crate) struct Inquest {
    pub is_of_a_selection: bool,
    task: BackgroundTask<Identity>,
    finding: Option<Result<Identity>>,
}

impl Inquest {
    /// A selection is taken alone, on the infinite plane.
    pub(super) fn open(document: &mut Document, selection: Option<Rect>) -> Result<Self> {
        let setup = match selection {
            Some(selection) => {
                Setup::on_the_plane(Seed::cells(document.lift(selection)?.cells), document.rule())
            }
            None => {
                document.check_present()?;
                check_handleable(document.simulation().population()?)?;
                document.simulation().replayable_from_here()?
            }
        };
        // The window's own engine was chosen for drawing.
        let engine = Options { max_memory: document.options.max_memory, ..Options::default() };
        let task = BackgroundTask::start(move |canceller| {
            identify_setup(
                setup,
                &IdentifyOptions { engine, canceller, ..IdentifyOptions::default() },
            )
        })?;
        Ok(Self { is_of_a_selection: selection.is_some(), task, finding: None })
    }

    /// `None` while it is at work.
    pub fn finding(&mut self) -> Option<&Result<Identity>> {
        self.finding = self.finding.take().or_else(|| self.task.take());
        self.finding.as_ref()
    }
}
