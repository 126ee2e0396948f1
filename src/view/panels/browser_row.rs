//! One pattern in the browser: its thumbnail, its title and description, and its buttons.

use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{
    Align, Button, Color32, FontId, Galley, Layout, Rect, RectAlign, RichText, Sense, Tooltip, Ui,
    UiBuilder, vec2,
};

use super::previews::{self, Preview, Previews};
use super::style::{accent, sentence};
use crate::editor::{BrowserItem, Input};

const PADDING: f32 = 4.0;
/// The height of a row that is not allowed to grow, which has room for three lines of description.
pub(super) const HEIGHT: f32 = previews::SIZE.y + 2.0 * PADDING;

/// Shows `item`, and returns what the user asked to do with it. If the row `may_grow`, it is as tall
/// as its description needs.
pub(super) fn show(
    ui: &mut Ui,
    item: &BrowserItem,
    previews: &mut Previews,
    may_grow: bool,
) -> Option<Input> {
    let text_left = previews::SIZE.x + 3.0 * PADDING;
    let width = ui.available_width() - text_left - 2.0 * PADDING;
    let (plain, weak) = (ui.visuals().text_color(), ui.visuals().weak_text_color());
    let lines = |text: &str, size: f32, colour: Color32, most: usize| -> Arc<Galley> {
        let mut job = LayoutJob::simple(text.into(), FontId::proportional(size), colour, width);
        (job.wrap.max_rows, job.wrap.break_anywhere) = (most, most == 1);
        ui.painter().layout_job(job)
    };
    // A file that has no comments shows its size and its rule, or else what is wrong with it.
    let description = match previews.if_made(&item.origin) {
        Some(preview) if item.description.is_empty() => sentence(&preview.caption),
        _ => item.description.clone(),
    };
    let detail_lines = if may_grow && !item.is_a_file() { 2 } else { 1 };
    let texts = [
        Some(lines(&item.title, 14.0, plain, 1)),
        (!item.detail.is_empty())
            .then(|| lines(&item.detail, 11.5, accent(ui).gamma_multiply(0.85), detail_lines)),
        Some(lines(
            &description,
            11.5,
            plain.lerp_to_gamma(weak, 0.6),
            if may_grow { 6 } else { 3 },
        )),
    ];
    let text_height: f32 = texts.iter().flatten().map(|text| text.size().y).sum();
    let height = if may_grow { HEIGHT.max(text_height + 3.0 * PADDING) } else { HEIGHT };
    let (area, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
    if !ui.is_rect_visible(area) {
        return None;
    }

    let is_hovered = response.contains_pointer();
    if is_hovered {
        ui.painter().rect_filled(area, 5.0, ui.visuals().widgets.inactive.bg_fill);
    }
    let frame = Rect::from_min_size(area.min + vec2(PADDING, PADDING), previews::SIZE);
    let preview = previews.of(ui, &item.origin);
    match preview {
        Some(preview) => preview.paint(ui, frame),
        None => _ = ui.painter().rect_filled(frame, 4.0, ui.visuals().extreme_bg_color),
    }
    let mut corner = area.min + vec2(text_left, PADDING - 1.0);
    for text in texts.into_iter().flatten() {
        let height = text.size().y;
        ui.painter().galley(corner, text, plain);
        corner.y += height;
    }

    let is_clicked = response.clicked();
    // Below the row, the tooltip would hide the next patterns.
    let mut beside = Tooltip::for_enabled(&response);
    beside.popup = beside.popup.align(RectAlign::LEFT_START).gap(14.0);
    beside.show(|ui| tooltip(ui, item, preview));
    let pressed = is_hovered.then(|| buttons(ui, frame, item)).flatten();
    pressed.or(is_clicked.then(|| Input::Open(item.origin.clone())))
}

fn tooltip(ui: &mut Ui, item: &BrowserItem, preview: Option<&Preview>) {
    ui.set_max_width(340.0);
    ui.label(&item.title);
    let caption = preview.map(|preview| sentence(&preview.caption));
    let small =
        [Some(&*item.detail), Some(&*item.description), item.credit.as_deref(), caption.as_deref()];
    for text in small.into_iter().flatten().filter(|text| !text.is_empty()) {
        ui.label(RichText::new(text).small());
    }
}

/// The buttons that lie over the foot of the thumbnail's `frame`.
fn buttons(ui: &mut Ui, frame: Rect, item: &BrowserItem) -> Option<Input> {
    let layout = Layout::left_to_right(Align::Max);
    let mut ui = ui.new_child(UiBuilder::new().max_rect(frame.shrink(2.0)).layout(layout));
    let spacing = ui.spacing_mut();
    (spacing.interact_size.y, spacing.button_padding, spacing.item_spacing.x) =
        (18.0, vec2(6.0, 1.0), 2.0);
    let mut is_pressed = |text: &str, tooltip: &str| {
        let button = Button::new(RichText::new(text).small()).selected(true);
        ui.add(button).on_hover_text(tooltip).clicked()
    };
    let opens = is_pressed("Open", "Open it in place of the current pattern");
    let places = is_pressed("Place", "Add it to the current pattern, wherever you click next");
    match (opens, places) {
        (true, _) => Some(Input::Open(item.origin.clone())),
        (_, true) => Some(Input::Place(item.origin.clone())),
        _ => None,
    }
}
