//! The menus and buttons at the top. They are in groups, which wrap onto more rows in a narrow
//! window.

use egui::{Button, ComboBox, Label, MenuBar, RichText, ScrollArea, Slider, Ui};

use super::icons;
use super::style::{button, colour};
use crate::editor::{Command, Input, Tool};
use crate::error::printable;
use crate::run::Speed;
use crate::view::keys::{MENUS, Menu};
use crate::view::link::EditorLink;

const GROUPS: [fn(&mut Ui, &EditorLink); 6] = [menus, run_buttons, speed, tools, pen, view_buttons];
const GAP: f32 = 12.0;

#[derive(Default)]
pub(super) struct Toolbar {
    /// The width of each group in the last frame, which decides where the rows wrap.
    widths: [f32; GROUPS.len()],
}

impl Toolbar {
    pub fn show(&mut self, ui: &mut Ui, editor: &EditorLink) {
        ui.spacing_mut().item_spacing = egui::vec2(3.0, 4.0);
        let (before, mut next) = (self.widths, 0);
        while next < GROUPS.len() {
            let (first, mut room) = (next, ui.available_width());
            MenuBar::new().style(|_: &mut egui::Style| {}).ui(ui, |ui| {
                while next < GROUPS.len() && (next == first || before[next] <= room) {
                    self.widths[next] =
                        ui.scope(|ui| GROUPS[next](ui, editor)).response.rect.width();
                    let gap = if self.widths[next] > 0.0 { GAP } else { 0.0 };
                    ui.add_space(gap - 3.0);
                    room -= before[next] + gap;
                    next += 1;
                }
            });
        }
        if self.widths != before {
            ui.ctx().request_discard("the toolbar's groups changed");
        }
    }
}

fn menus(ui: &mut Ui, editor: &EditorLink) {
    ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
    (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (0.0, 8.0);
    let tallest = ui.ctx().content_rect().height() - 56.0;
    for menu in &MENUS {
        ui.menu_button(menu.title, |ui| {
            let area = ScrollArea::vertical().max_height(tallest).min_scrolled_height(tallest);
            area.show(ui, |ui| entries(ui, editor, menu))
        });
    }
}

fn entries(ui: &mut Ui, editor: &EditorLink, menu: &Menu) {
    ui.set_min_width(240.0);
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().button_padding.x) = (0.0, 6.0);
    for (index, group) in menu.entries.iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for entry in *group {
            let is_on = editor.status.is_on(entry.command);
            let button = Button::new(entry.label).shortcut_text(entry.keys()).selected(is_on);
            if ui.add_enabled(editor.status.can(entry.command), button).clicked() {
                editor.perform(entry.command);
            }
        }
    }
}

fn run_buttons(ui: &mut Ui, editor: &EditorLink) {
    let toggle = if editor.status.run.is_moving { icons::PAUSE } else { icons::PLAY };
    icons::button(ui, editor, icons::RESET, Command::Reset);
    icons::button(ui, editor, icons::STEP_BACK, Command::StepBack);
    icons::button(ui, editor, toggle, Command::Toggle);
    icons::button(ui, editor, icons::STEP, Command::Step);
    icons::button(ui, editor, icons::BIG_STEP, Command::BigStep);
}

fn speed(ui: &mut Ui, editor: &EditorLink) {
    let speed = editor.status.run.speed;
    let mut notch = speed.notch();
    ui.spacing_mut().slider_width = 84.0;
    let slider = Slider::new(&mut notch, 0..=Speed::LAST_NOTCH).show_value(false);
    if ui.add(slider).on_hover_text("Speed  (+ and -)").changed() {
        editor.send(Input::SetSpeed(Speed::at_notch(notch)));
    }
    ui.add_sized([84.0, 24.0], Label::new(speed.to_string()).extend());
}

fn tools(ui: &mut Ui, editor: &EditorLink) {
    icons::button(ui, editor, icons::PENCIL, Command::Use(Tool::Draw));
    icons::button(ui, editor, icons::ERASER, Command::Use(Tool::Erase));
    icons::button(ui, editor, icons::LINE, Command::Use(Tool::Line));
    icons::button(ui, editor, icons::SELECT, Command::Use(Tool::Select));
    icons::button(ui, editor, icons::MOVE, Command::Use(Tool::Move));
    icons::button(ui, editor, icons::UNDO, Command::Undo);
    icons::button(ui, editor, icons::REDO, Command::Redo);
}

/// The choice of the state to draw, for a rule with more than two states.
fn pen(ui: &mut Ui, editor: &EditorLink) {
    let rule = editor.status.rule;
    if rule.states() <= 2 {
        return;
    }
    let (palette, ink) = (editor.status.style.palette(rule), ui.visuals().text_color());
    let caption = |ui: &Ui, state: u8| {
        let name = printable(rule.name_of_state(state).unwrap_or_default());
        let mut text = egui::text::LayoutJob::default();
        let swatch = RichText::new("⬛ ").color(colour(palette.state(state, rule)));
        for part in [swatch, RichText::new(format!("{state} {name:.28}")).color(ink)] {
            part.append_to(&mut text, ui.style(), Default::default(), egui::Align::Center);
        }
        text
    };
    let picker = ComboBox::from_id_salt("pen").width(128.0).height(400.0).truncate();
    let picker = picker.selected_text(caption(ui, editor.status.canvas.pen));
    let shown = ui.allocate_ui(egui::vec2(132.0, 24.0), |ui| {
        picker.show_ui(ui, |ui| {
            for state in (1..rule.states()).map(|state| state as u8) {
                if ui
                    .selectable_label(state == editor.status.canvas.pen, caption(ui, state))
                    .clicked()
                {
                    editor.perform(Command::Pen(state));
                }
            }
        })
    });
    shown.inner.response.on_hover_text("The state to draw  (1 to 9)");
}

fn view_buttons(ui: &mut Ui, editor: &EditorLink) {
    icons::button(ui, editor, icons::FIT, Command::Fit);
    icons::button(ui, editor, icons::FOLLOW, Command::Follow);
    icons::button(ui, editor, icons::GLIDER, Command::Patterns);
    icons::button(ui, editor, icons::IDENTIFY, Command::Identify);
    button(ui, editor, "Rule", Command::RuleAndGrid);
    if editor.status.has_comments {
        icons::button(ui, editor, icons::NOTES, Command::Notes);
    }
    icons::button(ui, editor, icons::RECORD, Command::Record);
    icons::button(ui, editor, icons::PRESENT, Command::Present);
    button(ui, editor, "?", Command::Help);
}
