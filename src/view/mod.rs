//! The window, which shows the [`crate::editor`] and passes input to it. All use of winit and egui
//! is in this folder.
//!
//! [`Desktop::show`] runs the event loop. On one thread, [`App`] takes turns at three jobs, each
//! for a few milliseconds, so that input is never kept waiting:
//!
//! 1. It advances the document.
//! 2. It has `Refresh` fetch a density map and a population from the engine.
//! 3. It has `Frame` handle the input, lay out the `panels`, and draw everything on the `Surface`.

mod activity_preview;
mod app;
mod demonstration;
mod frame;
mod keys;
#[cfg(target_os = "macos")]
mod macos;
mod measure;
mod mouse;
mod panels;
mod refresh;
mod remote;
mod surface;
mod window_attributes;

use std::path::PathBuf;
use std::sync::Arc;

use winit::event_loop::EventLoop;

use app::App;
pub(crate) use demonstration::Demonstration;
use measure::Timings;
use remote::Remote;
use surface::cannot_show;

use crate::editor::{Document, Origin, Outputs, Recovery, WindowSettings, Workspace};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::gpu::{self, Gpu};
use crate::platform::panics::catch_panic;
use crate::run::{Player, Run};

/// Opens the GPU that draws the window. The GPU engines use the same device.
pub(crate) fn open_gpu(options: &Options) -> Result<Arc<Gpu>> {
    let found = gpu::find(options.adapter.as_deref(), 0).map_err(|why| match options.adapter {
        Some(_) => why,
        None => cannot_show(format_args!(
            "no GPU adapter was found to draw it. {}",
            gpu::hidden_gpus_notice().as_deref().unwrap_or(gpu::HOW_TO_GET_A_DRIVER)
        )),
    });
    Gpu::open(found?)
}

/// Everything that the command line decides about a new window.
pub(crate) struct Launch {
    pub player: Player,
    pub options: Options,
    /// The stored settings, overridden by the flags.
    pub settings: WindowSettings,
    /// The folder for settings and recovery files. With `None`, nothing is stored.
    pub own_folder: Option<PathBuf>,
    /// The file that the pattern came from, or else the one that Save will create.
    pub file: Option<PathBuf>,
    /// Whether Save may write `file` without asking for a name.
    pub owns_file: bool,
    /// A pattern that cannot open without a grid size. The window asks for one.
    pub unsized_pattern: Option<Origin>,
    pub outputs: Outputs,
    /// The output files from which the pattern was loaded, and which therefore hold its start.
    pub reopened: Vec<PathBuf>,
    pub is_demonstration: bool,
    /// Whether to run the window's benchmark.
    pub measures: bool,
}

/// What is left when the window has closed.
pub(crate) struct Closed {
    workspace: Workspace,
    pub outcome: Result<()>,
    pub timings: Option<Timings>,
}

impl Closed {
    pub fn run(&mut self) -> &mut Run {
        &mut self.workspace.document.player.run
    }

    /// Saves the outputs by calling `finish`, which ends the run. Edits that were neither saved nor
    /// discarded are kept for the next window to recover. Messages for the user are added to
    /// `notes`.
    pub fn save(
        &mut self,
        finish: impl FnOnce(&mut Run) -> Result<()>,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let name = self.workspace.name();
        let Workspace { document, outputs, recovery, was_asked_on_closing, .. } =
            &mut self.workspace;
        let is_kept = outputs.can_keep_the_current_generation(document);
        let settled = outputs.settle(document, *was_asked_on_closing, notes);
        let saved = finish(&mut document.player.run);
        if *was_asked_on_closing || (is_kept && saved.is_ok()) || !document.has_unsaved_edits() {
            recovery.forget();
        } else {
            notes.push(match recovery.flush(document, name) {
                Ok(()) => "some edits were not saved; the next window will offer them".into(),
                Err(why) => format!("the latest edits could not be kept for recovery: {why}"),
            });
        }
        settled.and(saved)
    }
}

/// A connection to the display.
pub(crate) struct Desktop(EventLoop<()>);

impl Desktop {
    pub fn connect() -> Result<Self> {
        // winit panics if a library that it loads is missing.
        let event_loop = catch_panic(EventLoop::new).map_err(cannot_show)?;
        // winit's own message gives little more than a line of its source.
        let why =
            "no display was found (see DISPLAY or WAYLAND_DISPLAY), or its libraries are missing";
        event_loop.map(Self).map_err(|_| cannot_show(why))
    }

    /// Runs until the window is closed or the run is cancelled.
    pub fn show(self, gpu: Arc<Gpu>, launch: Launch) -> Closed {
        let mut workspace =
            Workspace::new(Document::new(launch.player, launch.options), launch.settings);
        if launch.is_demonstration {
            workspace.demonstrate(demonstration::HINT);
        }
        let at_launch = workspace.current_settings();
        workspace.set_file(launch.file, launch.owns_file);
        workspace.outputs = launch.outputs;
        for file in &launch.reopened {
            workspace.outputs.note_contents(file, &workspace.document.current());
        }
        workspace.recovery = launch.own_folder.as_deref().map(Recovery::within).unwrap_or_default();
        if let Some(origin) = launch.unsized_pattern {
            workspace.attempt(|workspace| workspace.open(origin, None));
        }
        let (remote, calls) = Remote::new(self.0.create_proxy());
        #[cfg(target_os = "macos")]
        macos::route_quitting_to(remote.clone());
        let measurer = launch.measures.then(|| measure::start(&mut workspace, remote));

        let mut app = App::new(gpu, &mut workspace, calls);
        // Even if the display or the driver panics, the `-o` files must still be saved.
        let outcome = match catch_panic(|| self.0.run_app(&mut app)) {
            Ok(Ok(())) => app.failure.take().map_or(Ok(()), Err),
            Ok(Err(why)) => Err(Error::failed(format!("the window failed: {why}"))),
            Err(why) => Err(Error::failed(format!("the window failed: {why}"))),
        };
        drop(app);
        if let Some(folder) = &launch.own_folder {
            workspace.current_settings().save(&at_launch, folder);
        }
        let outcome = outcome.and(workspace.document.finish_seek()).and(workspace.stop_recording());
        let timings = measurer.and_then(|thread| thread.join().ok().flatten());
        workspace.document.player.run.picture = workspace.view.style.into();
        Closed { workspace, outcome, timings }
    }
}
