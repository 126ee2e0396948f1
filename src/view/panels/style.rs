//! The colours and spacing of the panels, and the buttons that they share.

use egui::{
    Button, Color32, ColorImage, CornerRadius, Frame, Margin, Pos2, Rect, Response, Stroke,
    TextStyle, TextureFilter, TextureHandle, TextureOptions, Ui, Visuals, WidgetText, pos2, vec2,
};

use crate::editor::Command;
use crate::life::DensityMap;
use crate::render::Theme;
use crate::render::palette::{Palette, Rgb, blend};
use crate::view::link::EditorLink;

pub(super) fn colour([red, green, blue]: Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// The texture coordinates that select all of a texture.
pub(super) const WHOLE_TEXTURE: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));

/// A texture with a texel for each block of `map`, in the colour that `tint` gives its value.
pub(super) fn texture_of(
    ui: &Ui,
    map: &DensityMap,
    tint: impl Fn(u32) -> Color32,
) -> TextureHandle {
    let size = [map.blocks.rect.width as usize, map.blocks.rect.height as usize];
    let image = ColorImage::new(size, map.values.iter().copied().map(tint).collect());
    let options = TextureOptions { minification: TextureFilter::Linear, ..TextureOptions::NEAREST };
    ui.ctx().load_texture("cells", image, options)
}

/// Styles the controls to match the theme of the cells.
pub(super) fn install(context: &egui::Context, theme: Theme) {
    let palette = Palette::of(theme);
    let (side, mut visuals, text, accent) = match theme {
        Theme::Light => (egui::Theme::Light, Visuals::light(), [24, 30, 38], [16, 84, 136]),
        _ => (egui::Theme::Dark, Visuals::dark(), [214, 220, 230], palette.live),
    };
    let toward = |ink: Rgb, share: f32| colour(blend(palette.outside, ink, share));
    let (panel, line, hovered) = (colour(palette.outside), toward(text, 0.12), toward(text, 0.18));
    // The frame is cleared to the panels' colour, so they need no fill. That is much faster in
    // software.
    (visuals.panel_fill, visuals.window_fill) = (Color32::TRANSPARENT, panel);
    visuals.window_stroke = Stroke::new(1.0, line);
    (visuals.selection.bg_fill, visuals.selection.stroke.color) =
        (toward(accent, 0.24), colour(accent));
    visuals.slider_trailing_fill = true;
    // A blinking cursor would keep a paused window redrawing.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke.color = line;
    let fills = [
        (&mut widgets.noninteractive, panel),
        (&mut widgets.inactive, toward(text, 0.09)),
        (&mut widgets.hovered, hovered),
        (&mut widgets.active, hovered),
        (&mut widgets.open, hovered),
    ];
    for (widget, fill) in fills {
        (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
        (widget.fg_stroke.color, widget.corner_radius) = (colour(text), CornerRadius::same(5));
    }
    context.set_visuals_of(side, visuals);
    context.set_theme(side);
    context.all_styles_mut(|style| {
        (style.spacing.button_padding, style.spacing.item_spacing) =
            (vec2(9.0, 4.0), vec2(5.0, 6.0));
        style.spacing.interact_size.y = 24.0;
        // With a hidden scroll bar, a long menu would look cut off.
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;
        for text in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(text, egui::FontId::proportional(14.0));
        }
        style.text_styles.insert(TextStyle::Small, egui::FontId::proportional(11.5));
    });
}

/// egui's fonts, with the monospaced one as a fallback, because it has arrows and other symbols that
/// labels and comments use.
pub(in crate::view) fn fonts() -> egui::FontDefinitions {
    let mut fonts = egui::FontDefinitions::default();
    fonts.families.entry(egui::FontFamily::Proportional).or_default().push("Hack".into());
    fonts
}

pub(super) fn accent(ui: &Ui) -> Color32 {
    ui.visuals().selection.stroke.color
}

pub(super) fn bar() -> Frame {
    Frame::new().inner_margin(Margin::symmetric(8, 5))
}

/// A button for a command, with its shortcut in the tooltip.
pub(super) fn button(
    ui: &mut Ui,
    editor: &EditorLink,
    text: impl Into<WidgetText>,
    command: Command,
) {
    let button = Button::new(text).selected(editor.status.is_on(command));
    command_button(ui, editor, button, command);
}

pub(super) fn command_button(
    ui: &mut Ui,
    editor: &EditorLink,
    button: Button<'_>,
    command: Command,
) -> Response {
    let response = ui.add_enabled(editor.status.can(command), button);
    let tooltip = crate::view::keys::tooltip(command);
    let response = response.on_hover_text(&tooltip).on_disabled_hover_text(tooltip);
    if response.clicked() {
        editor.perform(command);
    }
    response
}

/// Capitalises an error message.
pub(super) fn sentence(message: &str) -> String {
    let mut text = message.to_owned();
    // Leave a file name as it is.
    let first_word = message.split(' ').next().unwrap_or_default();
    if !first_word.is_empty() && first_word.chars().all(|letter| letter.is_ascii_lowercase()) {
        text[..1].make_ascii_uppercase();
    }
    text
}
