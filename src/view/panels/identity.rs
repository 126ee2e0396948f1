//! The Identify dialog, which says what kind of object the pattern or the selection is.

use std::time::Duration;

use egui::{Align, Grid, Key, Label, Layout, RichText, ScrollArea, Ui};

use super::fields::{Pressed, button_row};
use super::style::{accent, sentence};
use crate::analysis::Identity;
use crate::editor::{DialogOutcome, IdentifyTask, Request, Workspace};

pub(super) fn show(
    ui: &mut Ui,
    workspace: &mut Workspace,
    task: &mut IdentifyTask,
) -> DialogOutcome {
    ui.heading(if task.is_of_a_selection { "The selection" } else { "This pattern" });
    let mut code = None;
    match task.result() {
        None => {
            ui.label("Running a copy until it repeats, settles or grows regularly…");
            ui.ctx().request_repaint_after(Duration::from_millis(50));
        }
        Some(Err(error)) => {
            ui.colored_label(ui.visuals().warn_fg_color, sentence(&error.to_string()));
        }
        Some(Ok(identity)) => {
            facts(ui, identity);
            code = identity.apgcode.as_ref();
        }
    }

    let mut buttons = vec![("Close", Pressed::Accept)];
    buttons.extend(code.map(|_| ("Copy the apgcode  (C)", Pressed::Other)));
    let pressed = button_row(ui, &buttons);
    if let Some(code) = code
        && (pressed == Some(Pressed::Other) || ui.input(|input| input.key_pressed(Key::C)))
    {
        workspace.requests.push(Request::SetClipboard(code.clone()));
        workspace.show_message("Copied the apgcode");
        return DialogOutcome::Close;
    }
    if pressed.is_some() { DialogOutcome::Close } else { DialogOutcome::Stay }
}

fn facts(ui: &mut Ui, identity: &Identity) {
    ui.label(RichText::new(format!("{}.", identity.headline())).color(accent(ui)));
    ui.spacing_mut().interact_size.y = 18.0;
    ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 200.0).show(ui, |ui| {
        Grid::new("facts").num_columns(2).spacing([16.0, 4.0]).show(ui, |ui| {
            for fact in identity.facts() {
                ui.with_layout(Layout::top_down(Align::Min), |ui| {
                    ui.add(Label::new(RichText::new(fact.label).weak()).extend())
                });
                ui.add(Label::new(fact.text).wrap());
                ui.end_row();
            }
        });
    });
}
