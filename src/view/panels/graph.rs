//! The live population graph.

use egui::Ui;
use egui_plot::{GridMark, Line, Plot};

use super::style::accent;
use crate::editor::Workspace;
use crate::numbers::{grouped, metric};

/// More points than this would cost frames and show nothing more.
const MOST_STRETCHES: usize = 250;

pub(super) fn show(ui: &mut Ui, workspace: &Workspace) {
    let samples = workspace.series.samples();
    let mut points = Vec::new();
    for stretch in samples.chunks(samples.len().div_ceil(MOST_STRETCHES).max(1)) {
        let extremes = [
            stretch.iter().min_by_key(|sample| sample.population),
            stretch.iter().max_by_key(|sample| sample.population),
        ];
        points.extend(
            extremes
                .into_iter()
                .flatten()
                .map(|sample| [sample.generation as f64, sample.population as f64]),
        );
    }
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    points.dedup();

    let whole = |value: f64| (value >= 0.0 && value.fract() == 0.0).then_some(value as u64);
    let first = points.first().map_or(0.0, |point| point[0]);
    let peak = points.iter().map(|point| point[1]).fold(1.0, f64::max);
    let line = Line::new("population", points).color(accent(ui)).width(1.5);
    let plot = Plot::new("population")
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_drag(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show_background(false)
        .show_grid(false)
        .include_y(0.0)
        .include_y(peak)
        .include_x(first + 100.0)
        .y_axis_min_width(56.0)
        .set_margin_fraction(egui::vec2(0.01, 0.2))
        .y_grid_spacer(move |_| [0.0, peak].map(|value| GridMark { value, step_size: peak }).into())
        .x_axis_formatter(|mark, range| match whole(mark.value) {
            Some(_)
                if mark.step_size >= 1e6 && range.end() - range.start() > range.end() / 10.0 =>
            {
                metric(mark.value)
            }
            generation => generation.map_or(String::new(), grouped),
        })
        .y_axis_formatter(|mark, _| {
            whole(mark.value).map_or(String::new(), |count| {
                if count < 10_000 { grouped(count) } else { metric(mark.value) }
            })
        });
    let area = plot.show(ui, |plot| plot.line(line)).response.rect;
    let (font, faint) =
        (egui::TextStyle::Small.resolve(ui.style()), ui.visuals().weak_text_color());
    ui.painter().text(
        area.right_top() - egui::vec2(0.0, 4.0),
        egui::Align2::RIGHT_TOP,
        match workspace.shown.generation.bits() {
            ..=64 => "Population by generation",
            _ => "The graph ends at generation 2^64",
        },
        font,
        faint,
    );
}
