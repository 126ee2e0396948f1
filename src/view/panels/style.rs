//! How the panels look, and the buttons that they share.

use egui::{
    Button, Color32, CornerRadius, Frame, Margin, Response, Stroke, TextStyle, Ui, Visuals,
    WidgetText, vec2,
};

use crate::editor::Command;
use crate::editor::Workspace;
use crate::render::Theme;
use crate::render::palette::{Palette, Rgb};

pub(super) fn colour([red, green, blue]: Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

struct Tones {
    button: Rgb,
    hovered: Rgb,
    line: Rgb,
    text: Rgb,
    chosen: Rgb,
    accent: Rgb,
}

const DARK: Tones = Tones {
    button: [41, 48, 63],
    hovered: [54, 64, 83],
    line: [44, 52, 68],
    text: [214, 220, 230],
    chosen: [26, 84, 76],
    accent: [126, 240, 200],
};

const LIGHT: Tones = Tones {
    button: [222, 223, 224],
    hovered: [208, 213, 218],
    line: [206, 207, 208],
    text: [24, 30, 38],
    chosen: [184, 217, 240],
    accent: [16, 84, 136],
};

pub(super) fn install(context: &egui::Context) {
    for (theme, tones, mut visuals) in
        [(Theme::Dark, DARK, Visuals::dark()), (Theme::Light, LIGHT, Visuals::light())]
    {
        let panel = Palette::of(theme).outside;
        // The frame is cleared to this colour, which is far quicker in software than painting it.
        (visuals.panel_fill, visuals.window_fill) = (Color32::TRANSPARENT, colour(panel));
        visuals.window_stroke = Stroke::new(1.0, colour(tones.line));
        (visuals.selection.bg_fill, visuals.selection.stroke.color) =
            (colour(tones.chosen), colour(tones.accent));
        visuals.slider_trailing_fill = true;
        // A blinking cursor would keep a paused window drawing.
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = colour(tones.line);
        let fills = [
            (&mut widgets.noninteractive, panel),
            (&mut widgets.inactive, tones.button),
            (&mut widgets.hovered, tones.hovered),
            (&mut widgets.active, tones.hovered),
            (&mut widgets.open, tones.hovered),
        ];
        for (widget, fill) in fills {
            (widget.bg_fill, widget.weak_bg_fill) = (colour(fill), colour(fill));
            (widget.fg_stroke.color, widget.corner_radius) =
                (colour(tones.text), CornerRadius::same(5));
        }
        context.set_visuals_of(egui_theme(theme), visuals);
    }
    context.all_styles_mut(|style| {
        (style.spacing.button_padding, style.spacing.item_spacing) =
            (vec2(9.0, 4.0), vec2(5.0, 6.0));
        style.spacing.interact_size.y = 24.0;
        style.interaction.selectable_labels = false;
        for text in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(text, egui::FontId::proportional(14.0));
        }
        style.text_styles.insert(TextStyle::Small, egui::FontId::proportional(11.5));
    });
}

fn egui_theme(theme: Theme) -> egui::Theme {
    if theme == Theme::Light { egui::Theme::Light } else { egui::Theme::Dark }
}

pub(super) fn choose(ui: &Ui, theme: Theme) {
    let wanted = egui_theme(theme);
    if ui.ctx().theme() != wanted {
        ui.ctx().set_theme(wanted);
        ui.ctx().request_discard("the theme changed");
    }
}

pub(super) fn accent(ui: &Ui) -> Color32 {
    ui.visuals().selection.stroke.color
}

pub(super) fn bar() -> Frame {
    Frame::new().inner_margin(Margin::symmetric(8, 5))
}

/// A button for a command, whose tooltip gives its key.
pub(super) fn button(
    ui: &mut Ui,
    workspace: &mut Workspace,
    text: impl Into<WidgetText>,
    command: Command,
) {
    let button = Button::new(text).selected(workspace.is_on(command) == Some(true));
    command_button(ui, workspace, button, command);
}

pub(super) fn command_button(
    ui: &mut Ui,
    workspace: &mut Workspace,
    button: Button<'_>,
    command: Command,
) -> Response {
    let response = ui.add_enabled(workspace.can(command), button);
    let response = response
        .on_hover_text(crate::view::keys::tooltip(command))
        .on_disabled_hover_text(crate::view::keys::tooltip(command));
    if response.clicked() {
        workspace.perform(command);
    }
    response
}

/// An error's message as a sentence.
pub(super) fn sentence(message: &str) -> String {
    let mut text = message.to_owned();
    // A file's name keeps its case.
    let first_word = message.split(' ').next().unwrap_or_default();
    if !first_word.is_empty() && first_word.chars().all(|letter| letter.is_ascii_lowercase()) {
        text[..1].make_ascii_uppercase();
    }
    text
}
