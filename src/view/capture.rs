//! Takes the pixels for screenshots and recordings. The editor's thread and the recorder's write
//! the files.

use std::path::PathBuf;
use std::time::Duration;

use super::link::EditorLink;
use super::surface::{Scene, Surface};
use crate::editor::Input;
use crate::error::Result;
use crate::render::Recorder;

pub(super) struct Screenshot {
    pub path: PathBuf,
    pub has_panels: bool,
}

#[derive(Default)]
pub(super) struct Capture {
    /// The screenshots that wait for the picture to be final.
    pub screenshots: Vec<Screenshot>,
    pub recorder: Option<Box<Recorder>>,
}

impl Capture {
    pub fn take_screenshots(
        &mut self,
        surface: &mut Surface,
        scene: &mut Scene<'_>,
        editor: &EditorLink,
    ) {
        for Screenshot { path, has_panels } in self.screenshots.drain(..) {
            editor.send(match surface.screenshot(scene, has_panels) {
                Ok((size, pixels)) => Input::SaveScreenshot { path, size, pixels },
                Err(error) => Input::ShowError(error.to_string()),
            });
        }
    }

    /// Adds the scene to the recording, if there is one. If the recorder is not ready for it, this
    /// returns when to draw again.
    pub fn record(
        &mut self,
        surface: &mut Surface,
        scene: &mut Scene<'_>,
        editor: &EditorLink,
    ) -> Result<Option<Duration>> {
        let Some(recorder) = &mut self.recorder else { return Ok(None) };
        let wait = recorder.due_in();
        if !wait.is_zero() {
            return Ok(Some(wait));
        }
        let pixels = surface.capture_cells(scene, recorder.size)?;
        if !recorder.add(pixels, scene.painter.colours(&scene.style.palette)) {
            self.stop_recording(editor);
        }
        Ok(None)
    }

    pub fn stop_recording(&mut self, editor: &EditorLink) {
        if let Some(recorder) = self.recorder.take() {
            editor.send(Input::FinishRecording(recorder));
        }
    }
}
