//! Shows the open dialog. Enter accepts it and Esc cancels it.

use egui::{Id, Key, Modal, RichText, Ui};

use super::fields::{Pressed, choices, conclude, main_field};
use super::file_dialog::FileDialog;
use super::style::{accent, sentence};
use super::{forms, identity};
use crate::editor::{Dialog, DialogOutcome, DoesNotFitForm, Origin, SaveForm, Workspace};
use crate::error::{Result, printable};
use crate::generation::Generation;
use crate::life::{Rect, Universe};
use crate::view::keys::MENUS;

pub(super) fn show(ui: &Ui, workspace: &mut Workspace, files: &mut FileDialog) {
    if !matches!(workspace.dialog, Some(Dialog::File(_))) {
        *files = FileDialog::default();
    }
    let Some(mut dialog) = workspace.dialog.take() else { return };
    let id = Id::unique(std::mem::discriminant(&dialog));
    let problem_id = id.with("problem");
    let frame = egui::Frame::popup(ui.style()).inner_margin(16);
    let shown = Modal::new(id).frame(frame).show(ui.ctx(), |ui| {
        let wanted: f32 = match dialog {
            Dialog::Help => 1000.0,
            Dialog::Notes => 680.0,
            _ => 460.0,
        };
        ui.set_width(wanted.min(ui.ctx().content_rect().width() - 40.0).max(60.0));
        let tallest = ui.ctx().content_rect().height() - 48.0;
        let area = egui::ScrollArea::vertical().max_height(tallest).min_scrolled_height(tallest);
        let form = area.show(ui, |ui| match &mut dialog {
            Dialog::File(form) => files.show(ui, workspace, form),
            Dialog::Rule(form) => forms::rule_and_grid(ui, workspace, form),
            Dialog::GoTo(form) => forms::go_to(ui, workspace, form),
            Dialog::Fill => forms::fill(ui, workspace),
            Dialog::Identify(task) => Ok(identity::show(ui, workspace, task)),
            Dialog::Save(form) => save(ui, workspace, form),
            Dialog::NeedsSize { origin, why, size } => needs_size(ui, workspace, origin, why, size),
            Dialog::DoesNotFit(form) => does_not_fit(ui, workspace, form),
            Dialog::Notes => Ok(notes(ui, workspace)),
            Dialog::Help => Ok(help(ui)),
        });
        // An error is shown in the dialog, which stays open so that the user can correct it.
        let outcome = form.inner.unwrap_or_else(|error| {
            ui.data_mut(|data| data.insert_temp(problem_id, sentence(&error.to_string())));
            DialogOutcome::Stay
        });
        if let Some(problem) = ui.data(|data| data.get_temp::<String>(problem_id)) {
            ui.label(RichText::new(problem).color(ui.visuals().warn_fg_color));
        }
        outcome
    });
    // While the system's picker is open, a click outside the dialog must not close it and lose the
    // choice.
    let is_stray = files.is_picking() && shown.backdrop_response.clicked();
    if shown.inner == DialogOutcome::Stay && (is_stray || !shown.should_close()) {
        workspace.dialog.get_or_insert(dialog);
    } else {
        ui.data_mut(|data| data.remove::<String>(problem_id));
        ui.ctx().request_repaint();
    }
}

/// Asks whether to save, and which version.
fn save(ui: &mut Ui, workspace: &mut Workspace, form: &mut SaveForm) -> Result<DialogOutcome> {
    let SaveForm { versions, saving } = form;
    let name = workspace.save_target(saving).map_or(workspace.name(), |target| target.name);
    let has_edits = workspace.document.has_unsaved_edits();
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
    let target = workspace.save_target(saving);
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
        (None, _) | (Some(Pressed::Discard), None) => return Ok(DialogOutcome::Stay),
        (Some(Pressed::Discard), Some(by)) => workspace.replace_now(by)?,
        (Some(Pressed::Cancel), _) => {}
        (Some(pressed), _) => {
            let wants_a_name = (pressed == Pressed::Accept) == replaced.is_some();
            workspace.save_version(saving.clone(), wants_a_name)?
        }
    }
    Ok(DialogOutcome::Close)
}

/// Offers a torus for a pattern that cannot open without a grid size.
fn needs_size(
    ui: &mut Ui,
    workspace: &mut Workspace,
    origin: &Origin,
    why: &str,
    size: &mut String,
) -> Result<DialogOutcome> {
    ui.heading("This pattern needs a size");
    ui.label(format!("{}.", sentence(why)));
    ui.label("It can be opened on a torus of this size:");
    main_field(ui, size, "WxH");
    conclude(ui, "Open", || workspace.open(origin.clone(), Some(size.parse()?)))
}

/// Asks what to do with a pasted pattern that crosses the grid's edge.
fn does_not_fit(
    ui: &mut Ui,
    workspace: &mut Workspace,
    form: &DoesNotFitForm,
) -> Result<DialogOutcome> {
    ui.heading("It does not fit there");
    let (Rect { width, height, .. }, grid) = (form.frame, workspace.document.universe().describe());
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
        None => return Ok(DialogOutcome::Stay),
        Some(Pressed::Cancel) => return Ok(DialogOutcome::Close),
        Some(Pressed::Accept) => best,
        Some(Pressed::Other) => other,
        Some(Pressed::Discard) => None,
    };
    match grid {
        Some(grid) => workspace.enlarge_grid(grid)?,
        None => workspace.place_what_fits(form.middle, false)?,
    }
    Ok(DialogOutcome::Close)
}

fn notes(ui: &mut Ui, workspace: &Workspace) -> DialogOutcome {
    let notes = &workspace.document.player.run.simulation.start().notes;
    ui.heading(notes.name.as_deref().map_or(workspace.name(), printable));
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
fn close_button(ui: &mut Ui, keys: &[Key]) -> DialogOutcome {
    let is_clicked = ui.button("Close").clicked();
    let is_dismissed = ui.input(|input| keys.iter().any(|&key| input.key_pressed(key)));
    if is_clicked || is_dismissed { DialogOutcome::Close } else { DialogOutcome::Stay }
}

fn help(ui: &mut Ui) -> DialogOutcome {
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
