//! The population graph. Clicking or dragging in it goes to that generation.

use egui::{
    Align2, Color32, CursorIcon, Mesh, Painter, Pos2, Rect, Sense, Stroke, TextStyle, Ui, pos2,
    vec2,
};

use super::style::accent;
use crate::editor::Input;
use crate::life::Sample;
use crate::numbers::{brief, grouped, metric};
use crate::view::link::EditorLink;

/// The space for the axis labels, on the left and below.
const MARGIN: egui::Vec2 = vec2(52.0, 15.0);
/// The curve is broken where uncounted generations leave a gap of more than this many points.
const MAX_GAP: f32 = 3.0;
/// Within a column this many points wide, only the lowest and highest samples are drawn.
const COLUMN: f32 = 2.0;
const MIN_GENERATIONS: u64 = 100;

/// Maps generations and populations to positions on the screen.
struct Chart {
    area: Rect,
    first: u64,
    span: u64,
    peak: u128,
}

impl Chart {
    fn new(area: Rect, samples: &[Sample]) -> Option<Self> {
        let (first, last) = (samples.first()?.generation, samples.last()?.generation);
        let peak = samples.iter().map(|sample| sample.population).fold(1, u128::max);
        Some(Self { area, first, span: (last - first).max(MIN_GENERATIONS), peak })
    }

    fn x(&self, generation: u64) -> f32 {
        let share = generation.saturating_sub(self.first) as f64 / self.span as f64;
        self.area.left() + share.min(1.0) as f32 * self.area.width()
    }

    fn place(&self, sample: Sample) -> Pos2 {
        let share = sample.population as f64 / self.peak as f64;
        pos2(self.x(sample.generation), self.area.bottom() - share as f32 * self.area.height())
    }

    fn generation_at(&self, x: f32) -> u64 {
        let share = ((x - self.area.left()) / self.area.width()).clamp(0.0, 1.0);
        self.first.saturating_add((f64::from(share) * self.span as f64).round() as u64)
    }

    /// The unbroken pieces of the curve, thinned to the extremes of each column.
    fn polylines(&self, samples: &[Sample]) -> Vec<Vec<Pos2>> {
        let is_joined = |a: &Sample, b: &Sample| {
            b.generation - a.generation == 1
                || self.x(b.generation) - self.x(a.generation) <= MAX_GAP
        };
        let column = |sample: &Sample| (self.x(sample.generation) / COLUMN) as i32;
        let thinned = |polyline: &[Sample]| {
            let mut kept = Vec::new();
            for near in polyline.chunk_by(|a, b| column(a) == column(b)) {
                kept.extend(near.iter().min_by_key(|sample| sample.population).copied());
                kept.extend(near.iter().max_by_key(|sample| sample.population).copied());
            }
            kept.sort_by_key(|sample| sample.generation);
            kept.dedup();
            kept.into_iter().map(|sample| self.place(sample)).collect()
        };
        samples.chunk_by(is_joined).map(thinned).collect()
    }

    /// Round generations for the axis labels, at least `apart` points from each other.
    fn ticks(&self, apart: f32) -> impl Iterator<Item = u64> {
        let least = self.span as f64 * f64::from(apart / self.area.width().max(1.0));
        let power = 10f64.powf(least.max(1.0).log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|times| times * power >= least).unwrap_or(10.0);
        let (step, last) = ((step * power) as u64, self.first.saturating_add(self.span));
        let first = self.first.checked_next_multiple_of(step);
        std::iter::successors(first, move |tick| tick.checked_add(step))
            .take_while(move |&tick| tick <= last)
    }
}

pub(super) fn show(ui: &mut Ui, editor: &EditorLink) {
    let (whole, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
    let area = Rect::from_min_max(whole.min + vec2(MARGIN.x, 6.0), whole.max - vec2(6.0, MARGIN.y));
    let samples = &editor.status.samples;
    let Some(chart) = Chart::new(area, samples) else { return };
    let (painter, ink) = (ui.painter_at(whole), accent(ui));
    axes(ui, &painter, &chart);
    curve(&painter, chart.polylines(samples), ink);
    let now =
        editor.status.run.seeks.as_ref().unwrap_or(&editor.status.shown.generation).saturated();
    painter.vline(chart.x(now), area.y_range(), Stroke::new(1.0, ui.visuals().text_color()));

    let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
    let wanted = chart.generation_at(pointer.x);
    if let Some(&sample) = samples.iter().min_by_key(|sample| sample.generation.abs_diff(wanted)) {
        painter.circle_filled(chart.place(sample), 3.5, ink);
        let [generation, population] =
            [sample.generation.into(), sample.population].map(|count: u128| brief(&count.into()));
        let text = format!("Generation {generation}: {population} cells");
        readout(ui, &painter, area, pointer.x, text);
    }
    ui.ctx().set_cursor_icon(CursorIcon::ResizeColumn);
    let is_new =
        ui.input(|input| input.pointer.primary_pressed() || input.pointer.delta().x != 0.0);
    if response.clicked() || response.is_pointer_button_down_on() && is_new {
        let begins_drag = ui.input(|input| input.pointer.primary_pressed());
        editor.send(Input::Scrub { generation: wanted, begins_drag });
    }
}

/// Draws the curve. Where its points are dense, it draws a bar for each column, because smooth
/// lines take several times as many triangles and slow down a software adapter.
fn curve(painter: &Painter, polylines: Vec<Vec<Pos2>>, ink: Color32) {
    let mut bars = Mesh::default();
    for polyline in polylines {
        let width = Rect::from_points(&polyline).width();
        if width > 4.0 * polyline.len() as f32 {
            painter.line(polyline, Stroke::new(1.5, ink));
            continue;
        }
        let mut last = polyline[0];
        for near in polyline.chunk_by(|a, b| (a.x / COLUMN).floor() == (b.x / COLUMN).floor()) {
            let bar = Rect::from_points(near).union(Rect::from_pos(last));
            bars.add_colored_rect(bar.expand(if width < COLUMN { 1.0 } else { 0.6 }), ink);
            last = near[near.len() - 1];
        }
    }
    painter.add(bars);
}

fn axes(ui: &Ui, painter: &Painter, chart: &Chart) {
    let (font, faint) = (TextStyle::Small.resolve(ui.style()), ui.visuals().weak_text_color());
    let (area, line) = (chart.area, ui.visuals().widgets.noninteractive.bg_stroke);
    let peak =
        if chart.peak < 10_000 { grouped(chart.peak as u64) } else { metric(chart.peak as f64) };
    for (y, text) in [(area.top(), peak), (area.bottom(), "0".into())] {
        painter.hline(area.x_range(), y, line);
        painter.text(pos2(area.left() - 8.0, y), Align2::RIGHT_CENTER, text, font.clone(), faint);
    }
    // Labels such as 1.25M have three digits, which only differ if the graph starts near zero.
    let is_metric = chart.span >= 10_000_000 && chart.span > chart.first;
    let label = |tick: u64| if is_metric { metric(tick as f64) } else { grouped(tick) };
    let widest = label(chart.first.saturating_add(chart.span)).len() as f32 * 7.0;
    for tick in chart.ticks(widest + 36.0) {
        let (x, text) = (chart.x(tick), painter.layout_no_wrap(label(tick), font.clone(), faint));
        painter.vline(x, area.bottom()..=area.bottom() + 3.0, line);
        let left = (x - text.size().x / 2.0).min(painter.clip_rect().right() - text.size().x);
        painter.galley(pos2(left, area.bottom() + 2.0), text, faint);
    }
}

/// Draws a caption beside the pointer, on the side that has more room.
fn readout(ui: &Ui, painter: &Painter, area: Rect, x: f32, text: String) {
    let ink = ui.visuals().text_color();
    let text = painter.layout_no_wrap(text, TextStyle::Small.resolve(ui.style()), ink);
    let left = if x < area.center().x { x + 14.0 } else { x - 14.0 - text.size().x };
    let place = Rect::from_min_size(pos2(left, area.top()), text.size());
    painter.rect_filled(place.expand(4.0), 4.0, ui.visuals().widgets.inactive.bg_fill);
    painter.galley(place.min, text, ink);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_crosses_generations_that_were_not_counted() {
        let samples = [0, 1, 2, 50, 99, 100].map(|generation| Sample { generation, population: 7 });
        let area = Rect::from_min_size(Pos2::ZERO, vec2(1000.0, 80.0));
        let polylines = Chart::new(area, &samples).unwrap().polylines(&samples);
        assert_eq!(polylines.iter().map(Vec::len).collect::<Vec<_>>(), [3, 1, 2]);
    }
}
