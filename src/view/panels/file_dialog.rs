//! Asks for a file with the system's file picker, and with a text field as a fallback.

use std::path::PathBuf;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use egui::{Label, Ui};
use rfd::{AsyncFileDialog, FileHandle};

use super::fields::{Pressed, Reaction, choices, main_field};
use crate::editor::{Answer, FileForm, Purpose};
use crate::error::printable;

/// A Linux desktop may have no picker, which we cannot tell from a cancelled one. There the text
/// field stays open after the picker closes.
const ALWAYS_HAS_A_PICKER: bool = cfg!(any(windows, target_os = "macos"));

const BROWSE: &[(&str, Pressed)] = &[("Browse…", Pressed::Other)];

type Picker = Pin<Box<dyn Future<Output = Option<FileHandle>>>>;

#[derive(Default)]
pub(super) struct FileDialog {
    has_begun: bool,
    picker: Option<Picker>,
}

impl FileDialog {
    pub fn show(&mut self, ui: &mut Ui, form: &mut FileForm) -> Reaction {
        // A screenshot has an option to set before the picker opens.
        let is_picker_first = !matches!(form.purpose, Purpose::Screenshot { .. });
        let pressed = fields(ui, form);
        let wants_picker = pressed == Some(Pressed::Other) || (is_picker_first && !self.has_begun);
        if wants_picker && self.picker.is_none() {
            self.picker = Some(open_picker(form));
        }
        self.has_begun = true;

        match (self.picked(ui), pressed) {
            (Poll::Ready(Some(path)), _) => {
                // The picker has already asked about overwriting a file of this very name, but not
                // about the frames that a name such as `frame-%04d.png` stands for.
                let to_replace = path.exists().then(|| path.clone());
                let confirmed = FileForm { to_replace, ..form.clone() };
                Reaction::Answer(Answer::File(confirmed, path))
            }
            (Poll::Ready(None), _) if ALWAYS_HAS_A_PICKER && is_picker_first => Reaction::Close,
            (_, Some(Pressed::Accept)) => {
                Reaction::Answer(Answer::File(form.clone(), form.typed_path()))
            }
            (_, Some(Pressed::Cancel)) => Reaction::Close,
            _ => Reaction::Nothing,
        }
    }

    pub fn is_picking(&self) -> bool {
        self.picker.is_some()
    }

    /// Polls the picker. The result is `None` if it was cancelled.
    fn picked(&mut self, ui: &Ui) -> Poll<Option<PathBuf>> {
        let Some(picker) = &mut self.picker else { return Poll::Pending };
        ui.ctx().request_repaint_after(Duration::from_millis(100));
        let file = std::task::ready!(picker.as_mut().poll(&mut Context::from_waker(Waker::noop())));
        self.picker = None;
        Poll::Ready(file.map(PathBuf::from))
    }
}

fn title(purpose: &Purpose) -> &'static str {
    match purpose {
        Purpose::Open => "Open a pattern",
        Purpose::Folder => "Browse a folder",
        Purpose::Save(_) => "Save the pattern",
        Purpose::Record => "Record what is on the canvas",
        Purpose::Screenshot { .. } => "Save a screenshot",
    }
}

fn open_picker(form: &FileForm) -> Picker {
    let picker = AsyncFileDialog::new().set_title(title(&form.purpose)).set_directory(&form.folder);
    match form.purpose {
        Purpose::Open => Box::pin(picker.pick_file()),
        Purpose::Folder => Box::pin(picker.pick_folder()),
        // The name may contain a NUL, which the system would reject.
        _ => Box::pin(picker.set_file_name(printable(&form.name)).save_file()),
    }
}

fn fields(ui: &mut Ui, form: &mut FileForm) -> Option<Pressed> {
    ui.heading(title(&form.purpose));
    ui.add(Label::new(format!("In {}", printable(&form.folder.to_string_lossy()))).truncate());
    if main_field(ui, &mut form.name, "A name, or a whole path").changed() {
        form.to_replace = None;
    }
    match &mut form.purpose {
        Purpose::Open | Purpose::Folder => return choices(ui, "Open", BROWSE),
        Purpose::Save(_) => ui.weak(".rle, .mc, .cells or .lif, each also with .gz; .png; .lwc"),
        Purpose::Record => ui.weak(".gif; .mp4 or .webm, with ffmpeg; frame-%04d.png. F9 stops."),
        Purpose::Screenshot { has_panels } => ui.checkbox(has_panels, "With the panels"),
    };
    if form.to_replace.is_none() {
        let accept = if matches!(form.purpose, Purpose::Record) { "Record" } else { "Save" };
        return choices(ui, accept, BROWSE);
    }
    let question = format!("{} exists. Replace it?", printable(&form.name));
    ui.colored_label(ui.visuals().warn_fg_color, question);
    choices(ui, "Replace", BROWSE)
}
