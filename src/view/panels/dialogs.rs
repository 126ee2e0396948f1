//! Shows the open dialog. Enter accepts it and Esc cancels it.

use egui::{Id, Key, Modal, RichText, Ui};

use super::fields::{Pressed, Reaction, accept_or_cancel, choices, main_field};
use super::file_dialog::FileDialog;
use super::forms;
use super::rule_dialog::{self, RuleDialog};
use super::style::{accent, sentence};
use crate::editor::{Answer, Dialog, DoesNotFitForm, Input, Origin, RulePreview, SaveForm};
use crate::error::printable;
use crate::generation::Generation;
use crate::life::{Rect, Universe};
use crate::simulation::Notes;
use crate::view::keys::MENUS;
use crate::view::link::EditorLink;

/// The open dialog, with what the user has typed into it.
#[derive(Default)]
pub(in crate::view) struct Dialogs {
    open: Option<Dialog>,
    /// Why the last answer was refused.
    problem: Option<String>,
    /// Whether the dialog is hidden, because the editor is taking a long time to carry out the
    /// answer. It comes back if the answer is refused.
    is_hidden: bool,
    files: FileDialog,
    rules: RuleDialog,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.open.is_some() && !self.is_hidden
    }

    pub fn open(&mut self, dialog: Dialog) {
        (self.open, self.problem) = (Some(dialog), None);
    }

    pub fn close(&mut self) {
        *self = Self::default();
    }

    /// Shows the problem in the dialog, or as a message if the dialog has been closed meanwhile.
    pub fn show_problem(&mut self, problem: String, editor: &EditorLink) {
        match self.open {
            Some(_) => self.problem = Some(sentence(&problem)),
            None => editor.send(Input::ShowError(problem)),
        }
    }

    /// Takes the editor's view of the rule dialog, unless the user has changed the form since.
    pub fn update_rule(&mut self, preview: RulePreview) {
        if let Some(Dialog::Rule(shown)) = &mut self.open
            && shown.form == preview.form
        {
            (*shown, self.problem) = (preview, None);
        }
    }

    pub(super) fn show(&mut self, ui: &Ui, editor: &EditorLink) {
        self.is_hidden = editor.should_defer_input() && editor.slow_work(ui.ctx()).is_some();
        let Some(dialog) = self.open.as_mut().filter(|_| !self.is_hidden) else { return };
        let id = Id::unique(std::mem::discriminant(dialog));
        let frame = egui::Frame::popup(ui.style()).inner_margin(16);
        let shown = Modal::new(id).frame(frame).show(ui.ctx(), |ui| {
            let wanted: f32 = match dialog {
                Dialog::Help => 1000.0,
                Dialog::Notes(_) => 680.0,
                Dialog::Rule(_) => rule_dialog::WIDTH + 8.0,
                _ => 460.0,
            };
            ui.set_width(wanted.min(ui.ctx().content_rect().width() - 40.0).max(60.0));
            let tallest = ui.ctx().content_rect().height() - 48.0;
            let area =
                egui::ScrollArea::vertical().max_height(tallest).min_scrolled_height(tallest);
            let form = area.show(ui, |ui| match dialog {
                Dialog::File(form) => self.files.show(ui, form),
                Dialog::Rule(preview) => self.rules.show(ui, editor, preview),
                Dialog::GoTo(form) => forms::go_to(ui, form),
                Dialog::Fill(form) => forms::fill(ui, form),
                Dialog::Save(form) => save(ui, form),
                Dialog::NeedsSize { origin, why, size } => needs_size(ui, origin, why, size),
                Dialog::DoesNotFit(form) => does_not_fit(ui, form, editor.status.universe),
                Dialog::Notes(shown) => notes(ui, shown),
                Dialog::Help => help(ui),
            });
            if let Some(problem) = &self.problem {
                ui.label(RichText::new(problem).color(ui.visuals().warn_fg_color));
            }
            form.inner
        });
        // While the system's picker is open, a click outside the dialog must not close it and lose
        // the choice.
        let is_stray = self.files.is_picking() && shown.backdrop_response.clicked();
        let is_dismissed = !is_stray && shown.should_close();
        match shown.inner {
            Reaction::Answer(answer) => editor.send(Input::Answer(answer)),
            Reaction::Nothing if !is_dismissed => {}
            Reaction::Nothing | Reaction::Close => self.close(),
        }
    }
}

/// Asks whether to save, and which version.
fn save(ui: &mut Ui, form: &mut SaveForm) -> Reaction {
    let SaveForm { name, has_edits, versions, targets, saving } = form;
    let has_edits = *has_edits;
    let name = targets.iter().flatten().next().map_or(&*name, |target| &target.name);
    ui.heading(match saving.then {
        Some(_) if has_edits => format!("Save your edits to {name}?"),
        Some(_) => format!("Which generation should {name} keep?"),
        None => format!("Which generation of {name}?"),
    });
    if versions.len() > 1 {
        let pressed = |key| usize::from(ui.input(|input| input.key_pressed(key)));
        let place = versions.iter().position(|version| *version == saving.version).unwrap_or(0);
        let place = (place + pressed(Key::ArrowDown)).saturating_sub(pressed(Key::ArrowUp));
        saving.version = versions[place.min(versions.len() - 1)].clone();
        for version in versions.iter() {
            let text = format!("{}: generation {}", version.name, version.generation().brief());
            ui.radio_value(&mut saving.version, version.clone(), text);
        }
    }
    let place = versions.iter().position(|version| version.is_like(&saving.version));
    let target = &targets[place.unwrap_or(0)];
    let replaced =
        target.as_ref().and_then(|target| target.replaced.as_ref()).map(Generation::brief);
    match &replaced {
        Some(held) => {
            ui.colored_label(ui.visuals().warn_fg_color, format!("{name} holds generation {held}."))
        }
        None if saving.then.is_some() => ui.weak("What is not saved will be lost."),
        None => ui.weak("The window stays at the current one."),
    };
    // If the file holds another generation, the default is Save As, so Enter never overwrites it.
    let [accept, other] =
        if replaced.is_some() { ["Save as…", "Replace it"] } else { ["Save", "Save as…"] };
    let mut others = Vec::new();
    others.extend(target.is_some().then_some((other, Pressed::Other)));
    others.extend(saving.then.is_some().then_some(("Discard  (D)", Pressed::Discard)));
    let discards = ui.input(|input| input.key_pressed(Key::D)).then_some(Pressed::Discard);
    match (choices(ui, accept, &others).or(discards), saving.then.clone()) {
        (None, _) | (Some(Pressed::Discard), None) => Reaction::Nothing,
        (Some(Pressed::Discard), Some(by)) => Reaction::Answer(Answer::Discard(by)),
        (Some(Pressed::Cancel), _) => Reaction::Close,
        (Some(pressed), _) => {
            let wants_a_name = (pressed == Pressed::Accept) == replaced.is_some();
            Reaction::Answer(Answer::Save { saving: saving.clone(), wants_a_name })
        }
    }
}

/// Offers a torus for a pattern that cannot open without a grid size.
fn needs_size(ui: &mut Ui, origin: &Origin, why: &str, size: &mut String) -> Reaction {
    ui.heading("This pattern needs a size");
    ui.label(format!("{}.", sentence(why)));
    ui.label("It can be opened on a torus of this size:");
    main_field(ui, size, "WxH");
    accept_or_cancel(ui, "Open", || Answer::OpenWithSize(origin.clone(), size.clone()))
}

/// Asks what to do with a pasted pattern that crosses the grid's edge.
fn does_not_fit(ui: &mut Ui, form: &DoesNotFitForm, universe: Universe) -> Reaction {
    ui.heading("It does not fit there");
    let (Rect { width, height, .. }, grid) = (form.frame, universe.describe());
    ui.label(format!("Its {width} × {height} cells reach over the edge of the {grid}."));
    let endless = form.can_be_endless.then_some(Universe::INFINITE);
    let mut grids = endless.into_iter().chain(form.larger);
    let (best, other) = (grids.next(), grids.next());
    let name = |grid: Universe| {
        grid.size().map_or("Make it infinite".into(), |size| format!("Grow to {size}"))
    };
    let (accept, growing) = (best.map_or("Cut it off".into(), name), other.map(name));
    let mut others = Vec::from_iter(growing.as_deref().map(|text| (text, Pressed::Other)));
    others.extend(best.map(|_| ("Cut it off", Pressed::Discard)));
    let grid = match choices(ui, &accept, &others) {
        None => return Reaction::Nothing,
        Some(Pressed::Cancel) => return Reaction::Close,
        Some(Pressed::Accept) => best,
        Some(Pressed::Other) => other,
        Some(Pressed::Discard) => None,
    };
    Reaction::Answer(grid.map_or(Answer::CutOff(form.middle), Answer::Enlarge))
}

fn notes(ui: &mut Ui, notes: &Notes) -> Reaction {
    ui.heading(printable(notes.name.as_deref().unwrap_or_default()));
    if let Some(author) = &notes.author {
        ui.label(RichText::new(printable(author)).color(accent(ui)));
    }
    if notes.comments.is_empty() {
        ui.weak("This pattern has no comments.");
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        let area = egui::ScrollArea::both().max_height(ui.ctx().content_rect().height() - 190.0);
        let height = ui.text_style_height(&egui::TextStyle::Monospace);
        area.show_rows(ui, height, notes.comments.len(), |ui, rows| {
            for line in &notes.comments[rows] {
                let text =
                    RichText::new(printable(&format!("{:.2000}", line.replace('\t', "    "))));
                ui.add(egui::Label::new(text.monospace()).selectable(true).extend());
            }
        });
    });
    close_button(ui, &[Key::Enter])
}

/// Shows a Close button, which any of `keys` also presses.
fn close_button(ui: &mut Ui, keys: &[Key]) -> Reaction {
    let is_clicked = ui.button("Close").clicked();
    let is_dismissed = ui.input(|input| keys.iter().any(|&key| input.key_pressed(key)));
    if is_clicked || is_dismissed { Reaction::Close } else { Reaction::Nothing }
}

fn help(ui: &mut Ui) -> Reaction {
    ui.heading("Keys and mouse");
    ui.label("A left drag draws, or erases if it starts on a live cell; with Shift it selects. A right or middle drag pans, as the arrows do, and the wheel zooms. Shift with an arrow nudges the selection, and a digit picks the state to draw. Click or drag in the graph to go to a generation. Drop a file on the window to open it.");
    let entries = MENUS.iter().flat_map(|menu| menu.entries).flat_map(|group| *group);
    let bound: Vec<_> = entries.filter(|entry| !entry.keys().is_empty()).collect();
    let columns = ((ui.available_width() / 215.0) as usize).max(1);
    ui.scope(|ui| {
        (ui.spacing_mut().interact_size.y, ui.spacing_mut().item_spacing) =
            (18.0, egui::vec2(24.0, 3.0));
        ui.columns(columns, |parts| {
            for (ui, entries) in parts.iter_mut().zip(bound.chunks(bound.len().div_ceil(columns))) {
                for entry in entries {
                    egui::Sides::new().shrink_left().truncate().spacing(6.0).show(
                        ui,
                        |ui| ui.label(entry.label.trim_end_matches('…')),
                        |ui| ui.label(RichText::new(entry.keys()).color(accent(ui))),
                    );
                }
            }
        })
    });
    close_button(ui, &[Key::Enter, Key::Questionmark, Key::F1])
}
