//! Identifies the pattern or the selection on a background thread, so that the window stays
//! responsive.

use super::clip::check_clip_size;
use super::document::Document;
use crate::analysis::{IdentifyOptions, Identity, identify_resolved};
use crate::engine::Options;
use crate::error::Result;
use crate::life::Rect;
use crate::platform::task::BackgroundTask;
use crate::simulation::{InitialCells, ResolvedStart};

/// An identification in progress, or its result. Dropping it cancels the work.
pub(crate) struct IdentifyTask {
    pub is_of_a_selection: bool,
    task: BackgroundTask<Identity>,
    result: Option<Result<Identity>>,
}

impl IdentifyTask {
    /// Starts the task. A selection is run by itself on the infinite plane.
    pub(super) fn open(document: &mut Document, selection: Option<Rect>) -> Result<Self> {
        let start = match selection {
            Some(selection) => {
                let cells = InitialCells::list(document.copy_cells(selection)?.cells);
                ResolvedStart::on_the_plane(cells, document.rule())
            }
            None => {
                document.check_not_seeking()?;
                check_clip_size(document.simulation().population()?)?;
                document.simulation().replayable_from_here()?
            }
        };
        // Choose the engine afresh, because the window's was chosen to suit drawing.
        let engine = Options { max_memory: document.options.max_memory, ..Options::default() };
        let task = BackgroundTask::start(move |canceller| {
            let options = IdentifyOptions { engine, canceller, ..IdentifyOptions::default() };
            identify_resolved(start, &options)
        })?;
        Ok(Self { is_of_a_selection: selection.is_some(), task, result: None })
    }

    /// The result, or `None` while the task is still running.
    pub fn result(&mut self) -> Option<&Result<Identity>> {
        self.result = self.result.take().or_else(|| self.task.take());
        self.result.as_ref()
    }
}
