//! The window, which shows the [`crate::editor`] and passes input to it. All use of winit and egui
//! is in this folder.
//!
//! [`Desktop::show`] starts the editor on a thread of its own, and runs the event loop, [`App`], on
//! the main one. The main thread never touches a cell or a pattern file, so it is always free to
//! answer the user. For each picture, its `MainWindow` does three things:
//!
//! 1. It sends the mouse and the keys to the editor through the [`EditorLink`], and takes in the
//!    editor's latest status and cells.
//! 2. It lays out the `panels` from that status.
//! 3. It draws the cells and the panels on the `Surface`.

mod app;
mod capture;
mod demonstration;
mod editor_thread;
mod keys;
mod link;
#[cfg(target_os = "macos")]
mod macos;
mod main_window;
mod measure;
mod mouse;
mod panels;
mod remote;
mod routing;
mod surface;
mod window_attributes;

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread::Builder;

use winit::event_loop::EventLoop;

use app::App;
pub(crate) use demonstration::Demonstration;
use link::EditorLink;
use measure::Timings;
use remote::{Call, Remote};
use surface::cannot_show;

use crate::editor::{
    Document, Editor, Input, MapLimits, Origin, Outputs, Recovery, Request, WindowSettings,
    Workspace,
};
use crate::engine::{Adapter, Options};
use crate::error::{Error, Result};
use crate::gpu::{self, Gpu};
use crate::platform::panics::catch_panic;
use crate::platform::task::STACK_BYTES;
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
    /// What the window itself must open: a collection to browse, or a pattern that cannot open
    /// without a grid size, for which it asks.
    pub left_to_open: Option<Origin>,
    pub outputs: Outputs,
    /// The output files from which the pattern was loaded, and which therefore hold its start.
    pub reopened: Vec<PathBuf>,
    /// The apgcode or the name of an object to go to, among those that the pattern leaves.
    pub find: Option<String>,
    /// Whether the flags chose the theme, and the speed. They override the pattern's script.
    pub has_own_theme: bool,
    pub has_own_speed: bool,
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
        let protected = outputs.protect_on_closing(document, *was_asked_on_closing, notes);
        let saved = finish(&mut document.player.run);
        if *was_asked_on_closing || (is_kept && saved.is_ok()) || !document.has_unsaved_edits() {
            recovery.forget();
        } else {
            notes.push(match recovery.flush(document, name) {
                Ok(()) => "some edits were not saved; the next window will offer them".into(),
                Err(why) => format!("the latest edits could not be kept for recovery: {why}"),
            });
        }
        protected.and(saved)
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
        if launch.has_own_theme {
            workspace.script_runner.give_up_theme();
        }
        workspace.script_runner.leaves_speed_alone = launch.has_own_speed;
        let at_launch = workspace.current_settings();
        workspace.set_file(launch.file, launch.owns_file);
        workspace.outputs = launch.outputs;
        for file in &launch.reopened {
            workspace.outputs.note_contents(file, &workspace.document.current());
        }
        workspace.recovery = launch.own_folder.as_deref().map(Recovery::within).unwrap_or_default();
        if let Some(origin) = launch.left_to_open {
            workspace.attempt(|workspace| workspace.open(origin, None));
        }
        if let Some(object) = launch.find {
            workspace.attempt(|workspace| workspace.find(object));
        }
        let (remote, calls) = Remote::new(self.0.create_proxy());
        #[cfg(target_os = "macos")]
        macos::route_quitting_to(remote.clone());
        let measurer = launch.measures.then(|| measure::start(&mut workspace, remote));

        workspace.requests.extend(workspace.dialog.take().map(Request::ShowDialog));
        let mut editor = Editor::new(workspace, map_limits(&gpu));
        let outcome = self.run(gpu, &mut editor, calls);
        let mut workspace = editor.workspace;
        if let Some(folder) = &launch.own_folder {
            workspace.current_settings().save(&at_launch, folder);
        }
        let outcome = outcome.and(workspace.document.finish_seek());
        let timings = measurer.and_then(|thread| thread.join().ok().flatten());
        workspace.document.player.run.picture = workspace.style.into();
        Closed { workspace, outcome, timings }
    }

    /// Runs the editor's thread and the event loop until either ends. A panic in either becomes an
    /// error, because the `-o` files must still be saved.
    fn run(self, gpu: Arc<Gpu>, editor: &mut Editor, calls: Receiver<Call>) -> Result<()> {
        let ((input_sender, inputs), (updates, update_receiver)) = (channel(), channel());
        let link = EditorLink::new(editor.status(), input_sender, update_receiver);
        let mut app = App::new(gpu, link, editor.workspace.document.player.run.canceller(), calls);
        let window = self.0.create_proxy();
        let failed = |why: &dyn Display| Error::failed(format!("the window failed: {why}"));
        let (outcome, size) = std::thread::scope(|scope| {
            let editor = &mut *editor;
            let serve = move || {
                let wake = || _ = window.send_event(());
                let served = catch_panic(|| editor_thread::serve(editor, &inputs, updates, wake));
                wake();
                // Even after a failure, a recording that the window hands back must be completed.
                let is_a_recording = |input: &Input| matches!(input, Input::FinishRecording(_));
                inputs.iter().filter(is_a_recording).for_each(|input| editor.handle(input));
                served.unwrap_or_else(|why| Err(failed(&why)))
            };
            let thread = Builder::new().name("editor".into()).stack_size(STACK_BYTES);
            let thread = thread.spawn_scoped(scope, serve).map_err(Error::no_thread)?;
            let shown = match catch_panic(|| self.0.run_app(&mut app)) {
                Ok(Ok(())) => app.failure.take().map_or(Ok(()), Err),
                Ok(Err(why)) => Err(failed(&why)),
                Err(why) => Err(failed(&why)),
            };
            let size = app.size;
            app.close();
            // This closes the link, which tells the editor to finish its input and stop.
            drop(app);
            let served = thread.join().unwrap_or_else(|_| Err(failed(&"the editor panicked")));
            Ok::<_, Error>((shown.and(served), size))
        })?;
        editor.workspace.settings.window = size;
        outcome.and(editor.workspace.failure_on_closing.take().map_or(Ok(()), Err))
    }
}

fn map_limits(gpu: &Gpu) -> MapLimits {
    let limits = gpu.device.limits();
    // A software adapter takes a long time over each block.
    let is_software = Adapter::of(gpu.found).software;
    MapLimits {
        longest_side: limits.max_texture_dimension_2d.into(),
        max_bytes: limits.max_storage_buffer_binding_size,
        max_blocks_while_running: if is_software { 250_000 } else { u64::MAX },
    }
}
