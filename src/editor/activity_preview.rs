//! Finds the activity of a paused pattern.
//!
//! Activity normally comes from comparing successive frames, and a paused pattern has only one. So
//! a copy is run a few generations ahead on another thread.

use super::workspace::Workspace;
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::life::{Blocks, Rect};
use crate::platform::task::BackgroundTask;
use crate::render::{ActivityBuffer, Colouring};
use crate::simulation::Simulation;

/// Copying more cells than this would keep the editor from its input for too long.
const MAX_COPIED_CELLS: u64 = 1 << 27;
/// Once this many generations have been drawn in the same view, the activity is known already.
const ENOUGH_GENERATIONS: u32 = 4;

#[derive(Default)]
pub(super) struct ActivityPreview {
    /// The number of generations drawn since the view last changed.
    generations_seen: u32,
    task: Option<BackgroundTask<ActivityBuffer>>,
}

impl ActivityPreview {
    /// Call this after each new density map. It cancels any preview in progress, which is now
    /// stale.
    pub fn note(&mut self, has_the_same_view: bool, has_run: bool) {
        let seen = self.generations_seen.saturating_add(has_run.into());
        self.generations_seen = if has_the_same_view { seen } else { 0 };
        self.task = None;
    }

    pub fn is_running(&self) -> bool {
        self.task.is_some()
    }

    pub fn is_wanted(&self, workspace: &Workspace) -> bool {
        let style = workspace
            .shown_style()
            .at(workspace.canvas.camera.blocks().level, workspace.document.rule());
        // The preview replaces the blocks' history, which would erase trails.
        (style.colouring, style.has_trails) == (Colouring::Activity, false)
            && self.generations_seen < ENOUGH_GENERATIONS
            && workspace.document.idle_for().is_none()
            && !workspace.canvas.camera.is_gliding()
            && !workspace.canvas.pointer.is_dragging()
    }

    /// Starts the background task, unless the pattern is too large. `blocks` must be those of the
    /// last map.
    pub fn begin(&mut self, workspace: &mut Workspace, blocks: Blocks) -> Result<()> {
        self.generations_seen = ENOUGH_GENERATIONS;
        let style = workspace.shown_style().at(blocks.level, workspace.document.rule());
        let max_memory = workspace.document.options.max_memory;
        let simulation = workspace.document.simulation();
        if simulation.slabs(Rect::EVERYWHERE, MAX_COPIED_CELLS).len() > 1 {
            return Ok(());
        }
        // Cells that are stored compressed, as in HashLife, may not fit in a dense engine. So their
        // copy runs on the same kind of engine.
        let is_compressed = simulation.capabilities().compresses_cells;
        let engine = if is_compressed { simulation.engine() } else { EngineKind::Cpu };
        let start = simulation.replayable_from_here()?;
        self.task = Some(BackgroundTask::start(move |canceller| {
            let copy = Simulation::from_resolved(start, &Options { max_memory, ..engine.into() })?;
            let mut activity = ActivityBuffer::new(blocks, style);
            copy.look_ahead(blocks.cells(), &mut activity, || !canceller.is_cancelled())?;
            Ok(activity)
        })?);
        Ok(())
    }

    /// The result, if it is ready. A failure is ignored, since the picture then only lacks its
    /// activity.
    pub fn take(&mut self) -> Option<ActivityBuffer> {
        let seen = self.task.as_mut()?.take()?;
        self.task = None;
        seen.ok()
    }
}
