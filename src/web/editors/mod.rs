//! The editor, as a page drives it. `bindings/web/ts/board/` is the other side.
//!
//! A [`PageEditor`] wraps the same `Editor` as the desktop's window does. The page gives it *turns*:
//! some input goes in, the pattern runs for a few milliseconds, and a status and a picture come out.
//!
//! - `requests` has the types of what the page sends.
//! - `input` turns the page's input into the editor's, and the editor's requests into notices.
//! - `status` and `scene` turn the editor's status into JSON.
//! - `painting` draws the frames, with WebGPU or on the CPU.
//! - `saving` makes files of the cells, for downloads, links and the browser's storage.

mod input;
mod painting;
mod requests;
mod saving;
mod scene;
mod status;

use std::sync::Arc;
use std::time::Duration;

#[cfg(feature = "web-extras")]
pub use painting::OffscreenCanvas;
use painting::Painting;
pub(super) use painting::{GpuCanvas, with_image};
pub(super) use requests::{EditorOptions, EditorRequest, PageInput};
use serde_json::{Value, json};

use super::start::StartRequest;
use crate::editor::{Document, Editor, HeldClip, Input, Version, WindowSettings, Workspace};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::platform::clock::Instant;
use crate::platform::os;
use crate::render::live::Image;
use crate::run::{Player, Run, Speed};
use crate::simulation::Simulation;

/// The longest sleep that the editor asks for. It wakes this often even when idle, to update its
/// recovery files. A page has no such files, so an idle editor there needs no more turns.
const RESTING_SLEEP: Duration = Duration::from_millis(250);
/// After a longer gap between pictures, the camera glides as if it had been this long.
const MAX_GLIDE: Duration = Duration::from_millis(50);
/// The most bytes of a pattern's comments that the page is given to show.
const MAX_COMMENT_BYTES: usize = 20_000;

pub(super) struct PageEditor {
    editor: Editor,
    painting: Painting,
    /// The notices that will be sent to the page with the next turn.
    notices: Vec<Value>,
    glided_at: Instant,
    last_edit: ChangeCounter<Version>,
    held: ChangeCounter<Option<Arc<HeldClip>>>,
}

/// A value, and the number of times that it has changed. The page is only given the number.
struct ChangeCounter<T> {
    value: T,
    changes: u32,
}

impl<T> ChangeCounter<T> {
    fn update(&mut self, value: T, is_same: impl Fn(&T, &T) -> bool) {
        self.changes += u32::from(!is_same(&self.value, &value));
        self.value = value;
    }
}

impl PageEditor {
    pub fn open(
        request: &StartRequest,
        options: EditorOptions,
        canvas: &mut GpuCanvas,
    ) -> Result<Self> {
        let (start, mut warnings) = request.resolved_for_an_editor()?;
        let engine = Options { is_drawn: true, ..request.options()? };
        let run = Run::plain(Simulation::from_resolved(start, &engine)?);
        let document = Document::new(Player::new(run, Speed::default()), engine);
        let last_edit = ChangeCounter { value: document.last_edit(), changes: 0 };
        let mut workspace = Workspace::new(document, options.look.over(WindowSettings::default())?);
        if request.is_demonstration() {
            workspace.demonstrate("");
            workspace.document.player.set_speed(Speed::Rate(60));
            workspace.message = None;
        }
        // The page shows a script's warning permanently, so don't repeat it as a message.
        if let Some(own) = workspace.script_runner.status(&workspace.shown.generation).warning {
            warnings.retain(|warning| !warning.contains(&own));
        }
        if !warnings.is_empty() {
            // A warning may be about something that only the full build understands. So the small
            // build fails here, and the viewer then tries the full one.
            os::leave_out_of_small_wasm!();
            workspace.show_error(warnings.join("\n"));
        }
        let painting = Painting::new(options.gpu, canvas);
        let mut editor = Editor::new(workspace, painting.limits());
        editor.handle(Input::ReadyForFrame);
        let held = ChangeCounter { value: None, changes: 0 };
        let mut own = Self {
            editor,
            painting,
            notices: Vec::new(),
            glided_at: Instant::now(),
            last_edit,
            held,
        };
        own.handle(PageInput::Layout {
            size: options.size,
            pixels_per_point: options.pixels_per_point,
        });
        own.finish_opening().map(|()| own)
    }

    pub fn perform(
        &mut self,
        inputs: Vec<PageInput>,
        request: EditorRequest,
        canvas: &mut GpuCanvas,
        out: &mut Vec<u8>,
    ) -> Result<Value> {
        for input in inputs {
            self.handle(input);
        }
        let workspace = &mut self.editor.workspace;
        match request {
            EditorRequest::Turn { slice_ms, draws } => {
                let slice = Duration::try_from_secs_f64(slice_ms / 1000.0).unwrap_or_default();
                self.take_turn(slice, draws, canvas, out)
            }
            EditorRequest::Nothing => Ok(Value::Null),
            _ if !os::HAS_EXTRAS => Err(Error::failed("the small build can only play")),
            EditorRequest::HeldPicture => {
                Ok(self.held.value.as_ref().map_or(Value::Null, |held| {
                    let image = Image::of_live_cells(&held.picture, workspace.style, held.rule);
                    json!({ "picture": with_image(image, out) })
                }))
            }
            EditorRequest::Notes => {
                let notes = &workspace.document.simulation().start().notes;
                let mut comments = notes.comments.join("\n");
                comments.truncate(comments.floor_char_boundary(MAX_COMMENT_BYTES));
                Ok(json!({ "author": notes.author, "comments": comments }))
            }
            EditorRequest::Save(of, name) => saving::save(workspace, of, &name, out),
            EditorRequest::SaveForLink => saving::save_for_link(workspace, out),
        }
    }

    /// Brings a new pattern to its opening view, and starts its script. Then the view, the speed and
    /// the generation that a link asks for can override those.
    fn finish_opening(&mut self) -> Result<()> {
        while !self.editor.workspace.has_been_counted {
            self.editor.work(RESTING_SLEEP)?;
        }
        let Workspace { script_runner, document, canvas, .. } = &mut self.editor.workspace;
        script_runner.cue(document, &canvas.camera).map(drop)
    }

    fn take_turn(
        &mut self,
        slice: Duration,
        draws: bool,
        canvas: &mut GpuCanvas,
        out: &mut Vec<u8>,
    ) -> Result<Value> {
        if draws {
            let elapsed = std::mem::replace(&mut self.glided_at, Instant::now()).elapsed();
            if self.editor.workspace.canvas.camera.is_gliding() {
                self.editor.handle(Input::Glide(elapsed.min(MAX_GLIDE).as_secs_f64()));
            }
        }
        let sleep = self.editor.work(slice)?;
        self.collect_notices();
        let is_at_rest =
            sleep >= RESTING_SLEEP && self.editor.workspace.document.idle_for().is_none();
        let mut turn = json!({
            "notices": std::mem::take(&mut self.notices),
            "sleepMs": (!is_at_rest).then(|| sleep.as_micros().div_ceil(1000) as u32),
            "status": null,
        });
        // An update that cannot be drawn yet waits in the editor, which makes no frames meanwhile.
        let Some(update) = draws.then(|| self.editor.take_update()).flatten() else {
            return Ok(turn);
        };
        if !update.frames.is_empty() {
            self.editor.handle(Input::ReadyForFrame);
        }
        turn["picture"] = self.painting.draw(update.frames, &update.status, canvas, out)?;
        if update.status.refresh_progress.has_map || update.status.run.is_moving {
            self.last_edit.update(self.editor.workspace.document.last_edit(), Version::is_like);
            let held = update.status.canvas.held().map(|(held, _)| held.clone());
            self.held.update(held, |old, new| {
                old.as_ref().map(Arc::as_ptr) == new.as_ref().map(Arc::as_ptr)
            });
            turn["status"] = self.status_as_json(&update.status);
        }
        Ok(turn)
    }
}
