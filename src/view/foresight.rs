//! The activity of a paused pattern, which cannot be seen from its frames. A copy is run a little
//! further on another thread.

use crate::editor::Workspace;
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::life::{Blocks, Rect};
use crate::platform::task::BackgroundTask;
use crate::render::{Afterimage, Colouring};
use crate::simulation::Simulation;

/// Copying more cells than this would keep the window from answering.
const MOST_COPIED: u64 = 1 << 27;
/// After so many generations in view, the frames have shown enough.
const ENOUGH_LOOKS: u32 = 4;

#[derive(Default)]
pub(super) struct Foresight {
    /// The generations in which all of the last map's blocks have been seen.
    looks: u32,
    task: Option<BackgroundTask<Afterimage>>,
}

impl Foresight {
    /// After each new map.
    pub fn note(&mut self, has_the_same_view: bool, has_run: bool) {
        self.looks = if has_the_same_view { self.looks.saturating_add(has_run.into()) } else { 0 };
        self.task = None;
    }

    pub fn is_at_work(&self) -> bool {
        self.task.is_some()
    }

    pub fn is_wanted(&self, workspace: &Workspace) -> bool {
        let look =
            workspace.switches.look.at(workspace.camera.blocks().level, workspace.document.rule());
        // It would wipe the trails.
        (look.colouring, look.has_trails) == (Colouring::Activity, false)
            && self.looks < ENOUGH_LOOKS
            && workspace.document.idle_for().is_none()
            && !workspace.camera.is_gliding()
            && !workspace.pointer.is_dragging()
    }

    /// `blocks` are those of the painter's map.
    pub fn begin(&mut self, workspace: &mut Workspace, blocks: Blocks) -> Result<()> {
        self.looks = ENOUGH_LOOKS;
        let look = workspace.switches.look.at(blocks.level, workspace.document.rule());
        let max_memory = workspace.document.options.max_memory;
        let simulation = workspace.document.simulation();
        if simulation.slabs(Rect::EVERYWHERE, MOST_COPIED).len() > 1 {
            return Ok(());
        }
        let engine = if simulation.is_a_tree() { EngineKind::HashLife } else { EngineKind::Cpu };
        let setup = simulation.replayable_from_here()?;
        self.task = Some(BackgroundTask::start(move |canceller| {
            let copy = Simulation::from_setup(setup, &Options { max_memory, ..engine.into() })?;
            let mut seen = Afterimage::new(blocks, look);
            copy.look_ahead(blocks.cells(), &mut seen, || !canceller.is_cancelled()).map(|()| seen)
        })?);
        Ok(())
    }

    /// If it has failed, the picture only lacks its heat.
    pub fn take(&mut self) -> Option<Afterimage> {
        let seen = self.task.as_mut()?.take()?;
        self.task = None;
        seen.ok()
    }
}
