//! Places a figure's title, axes, curves and legends on a page.
//!
//! A legend stands to the right of its panel, where it hides no data.

use super::curve_style::CurveStyle;
use super::figure::{Curve, DataPoint, Figure, Panel};
use super::page::{Anchor, INK, Page, Place, Shape, Text};
use super::scale::{Scale, Tick};
use crate::render::palette::Rgb;

const GRID_COLOUR: Rgb = [229, 231, 234];

const PAGE_WIDTH: f32 = 960.0;
const MARGIN: f32 = 22.0;
const PANEL_GAP: f32 = 26.0;
const TITLE_SIZE: f32 = 23.0;
const AXIS_NAME_SIZE: f32 = 20.0;
const LABEL_SIZE: f32 = 17.0;
const TICK_LENGTH: f32 = 7.0;
const LEGEND_LINE_HEIGHT: f32 = 24.0;
/// The room for the stroke before each name in a legend.
const LEGEND_KEY_WIDTH: f32 = 48.0;
/// A longer curve is only a line, with no marker on each point.
const MAX_MARKERS: usize = 60;

/// Estimates the width of `words`, generously enough for the usual fonts. It cannot be measured,
/// because the program that opens an SVG chooses the font.
fn text_width(words: &str, size: f32) -> f32 {
    0.57 * size * words.chars().count() as f32
}

fn widest<'a>(labels: impl Iterator<Item = &'a str>) -> f32 {
    labels.map(|label| text_width(label, LABEL_SIZE)).fold(0.0, f32::max)
}

/// The rectangle within one panel's axes, and what their ranges are.
struct Frame<'a> {
    left: f32,
    right: f32,
    top: f32,
    bottom: f32,
    x: &'a Scale,
    y: &'a Scale,
}

impl Frame<'_> {
    fn across(&self, x: f64) -> f32 {
        self.left + self.x.share(x) as f32 * (self.right - self.left)
    }

    fn down(&self, y: f64) -> f32 {
        self.bottom - self.y.share(y) as f32 * (self.bottom - self.top)
    }
}

impl Figure {
    fn has_categories(&self) -> bool {
        !self.x.categories.is_empty()
    }

    fn shown_points<'a>(&'a self, panel: &'a Panel) -> impl Iterator<Item = &'a DataPoint> {
        panel.curves.iter().flat_map(|curve| &curve.points).filter(|point| self.log.can_show(point))
    }

    fn x_scale(&self) -> Scale {
        if self.has_categories() {
            return Scale::of_categories(self.x.categories.len());
        }
        let mut curves = self.panels.iter().flat_map(|panel| &panel.curves);
        let points = self.panels.iter().flat_map(|panel| self.shown_points(panel));
        Scale::fitting(
            points.map(|point| point.x),
            self.log.x,
            curves.any(|curve| self.has_markers(curve)),
        )
    }

    fn y_scale(&self, panel: &Panel) -> Scale {
        let with_bar = |point: &DataPoint| {
            let error = point.error.unwrap_or(0.0);
            [point.y - error, point.y, point.y + error]
        };
        let values = self.shown_points(panel).flat_map(with_bar);
        Scale::fitting(values.filter(|&value| value > 0.0 || !self.log.y), self.log.y, true)
    }

    fn has_markers(&self, curve: &Curve) -> bool {
        let has_bars = curve.points.iter().any(|point| point.error.is_some());
        curve.points.len() <= MAX_MARKERS || has_bars || self.has_categories()
    }

    /// As many ticks as have room along an x axis of this `length`, and whether their labels must be
    /// turned upright.
    fn x_ticks(&self, scale: &Scale, length: f32) -> (Vec<Tick>, bool) {
        if !self.has_categories() {
            let label_width = widest(scale.ticks(10).iter().map(|tick| &*tick.label));
            return (scale.ticks(((length / (label_width + 24.0)) as usize).clamp(2, 10)), false);
        }
        let names = &self.x.categories;
        let room = length / names.len() as f32;
        let tick = |(index, name): (usize, &String)| Tick {
            value: index as f64 + 1.0,
            label: name.clone(),
        };
        let apart = (1.15 * LABEL_SIZE / room).ceil() as usize;
        let ticks = names.iter().enumerate().step_by(apart.max(1)).map(tick).collect();
        (ticks, widest(names.iter().map(String::as_str)) + 8.0 > room)
    }
}

pub(super) fn lay_out(figure: &Figure) -> Page {
    let panel_height = if figure.panels.len() > 1 { 260.0 } else { 440.0 };
    let x_scale = figure.x_scale();
    let y_scales: Vec<Scale> = figure.panels.iter().map(|panel| figure.y_scale(panel)).collect();
    let y_ticks: Vec<_> = y_scales.iter().map(|y| y.ticks(panel_height as usize / 45)).collect();
    let legends: Vec<_> = figure.panels.iter().map(|panel| legend(panel, panel_height)).collect();

    let y_label_width = widest(y_ticks.iter().flatten().map(|tick| &*tick.label));
    let (left, right) =
        ((MARGIN + AXIS_NAME_SIZE + 22.0 + y_label_width).round(), PAGE_WIDTH - 50.0);
    let legend_width = match widest(legends.iter().flatten().map(|(name, _)| &**name)) {
        0.0 => 0.0,
        names => (LEGEND_KEY_WIDTH + names + MARGIN - (PAGE_WIDTH - right)).ceil(),
    };
    let (x_ticks, has_upright_labels) = figure.x_ticks(&x_scale, right - left);

    let mut page = Page { size: [PAGE_WIDTH + legend_width, 0.0], shapes: Vec::new() };
    let mut top = page.add_title(figure, left.midpoint(right));
    for (index, panel) in figure.panels.iter().enumerate() {
        let bottom = top + panel_height;
        let frame = Frame { left, right, top, bottom, x: &x_scale, y: &y_scales[index] };
        page.add_axes(&frame, &x_ticks, &y_ticks[index]);
        let name_at = [MARGIN + 0.8 * AXIS_NAME_SIZE, top.midpoint(bottom)];
        page.add_upright(Text::new(&panel.y.name, name_at, Anchor::Middle, AXIS_NAME_SIZE));
        for (index, curve) in panel.curves.iter().enumerate() {
            page.add_curve(figure, &frame, curve, CurveStyle::of(index));
        }
        let has_markers = panel.curves.iter().any(|curve| figure.has_markers(curve));
        page.add_legend(&frame, &legends[index], has_markers);
        top = bottom + PANEL_GAP;
    }

    // Only the last panel has its x axis labelled.
    let bottom = top - PANEL_GAP;
    let frame = Frame { left, right, top, bottom, x: &x_scale, y: &x_scale };
    for tick in x_ticks.iter().filter(|tick| !tick.label.is_empty()) {
        let x = frame.across(tick.value);
        if has_upright_labels {
            let at = [x + 0.35 * LABEL_SIZE, bottom + 8.0];
            page.add_upright(Text::new(&tick.label, at, Anchor::End, LABEL_SIZE));
        } else if figure.has_categories() {
            page.add(Text::new(&tick.label, [x, bottom + 25.0], Anchor::Middle, LABEL_SIZE));
        } else {
            page.add(Text::number(&tick.label, [x, bottom + 25.0], Anchor::Middle));
        }
    }
    let label_height = if has_upright_labels {
        widest(x_ticks.iter().map(|tick| &*tick.label))
    } else {
        LABEL_SIZE
    };
    let baseline = (bottom + label_height + 20.0 + AXIS_NAME_SIZE).round();
    let name_at = [left.midpoint(right), baseline];
    page.add(Text::new(&figure.x.name, name_at, Anchor::Middle, AXIS_NAME_SIZE));
    page.size[1] = baseline + MARGIN;
    page
}

/// The lines of a panel's legend, each with its curve's style. A single curve needs none.
fn legend(panel: &Panel, panel_height: f32) -> Vec<(String, Option<CurveStyle>)> {
    let (count, room) = (panel.curves.len(), (panel_height / LEGEND_LINE_HEIGHT) as usize);
    let named = if count > room { room - 1 } else { count };
    let curves = panel.curves.iter().enumerate().take(named).filter(|_| count > 1);
    let mut lines: Vec<_> =
        curves.map(|(index, curve)| (curve.name.clone(), Some(CurveStyle::of(index)))).collect();
    if named < count {
        lines.push((format!("and {} more", count - named), None));
    }
    lines
}

impl Text {
    fn new(words: &str, at: Place, anchor: Anchor, size: f32) -> Self {
        Self { words: words.into(), exponent: String::new(), at, anchor, size, is_upright: false }
    }

    /// A tick's number, in which an exponent follows a `^`.
    fn number(label: &str, at: Place, anchor: Anchor) -> Self {
        let (words, exponent) = label.split_once('^').unwrap_or((label, ""));
        Self { exponent: exponent.into(), ..Self::new(words, at, anchor, LABEL_SIZE) }
    }
}

impl Page {
    fn add(&mut self, text: Text) {
        self.shapes.push(Shape::Text(text));
    }

    fn add_upright(&mut self, text: Text) {
        self.add(Text { is_upright: true, ..text });
    }

    fn add_line(&mut self, points: &[Place], colour: Rgb, width: f32) {
        self.shapes.push(Shape::Line { points: points.into(), colour, width, is_data: false });
    }

    /// Centres the title and the subtitle on `middle`, and returns the top of the first panel.
    fn add_title(&mut self, figure: &Figure, middle: f32) -> f32 {
        let (room, mut baseline) = (2.0 * (self.size[0] - middle).min(middle), MARGIN - 12.0);
        for (words, size) in [(&figure.title, TITLE_SIZE), (&figure.subtitle, LABEL_SIZE)] {
            if !words.is_empty() {
                baseline += size + 9.0;
                let fitting = size.min(room / text_width(words, 1.0));
                self.add(Text::new(words, [middle, baseline], Anchor::Middle, fitting));
            }
        }
        baseline + 20.0
    }

    /// Adds the grid, a box with ticks inside all its sides, and the labels of the y axis.
    fn add_axes(&mut self, frame: &Frame<'_>, x_ticks: &[Tick], y_ticks: &[Tick]) {
        let Frame { left, right, top, bottom, .. } = *frame;
        let mut lines = Vec::new();
        for tick in x_ticks {
            let x = frame.across(tick.value);
            lines.push((tick, [[x, top], [x, bottom]], [0.0, 1.0]));
        }
        for tick in y_ticks {
            let y = frame.down(tick.value);
            lines.push((tick, [[left, y], [right, y]], [1.0, 0.0]));
            if !tick.label.is_empty() {
                self.add(Text::number(
                    &tick.label,
                    [left - 9.0, y + 0.35 * LABEL_SIZE],
                    Anchor::End,
                ));
            }
        }
        for (_, ends, _) in lines.iter().filter(|(tick, ..)| !tick.label.is_empty()) {
            self.add_line(ends, GRID_COLOUR, 1.0);
        }
        for (tick, ends, [dx, dy]) in lines {
            let length = if tick.label.is_empty() { TICK_LENGTH / 2.0 } else { TICK_LENGTH };
            for ([x, y], inward) in ends.into_iter().zip([length, -length]) {
                self.add_line(&[[x, y], [x + dx * inward, y + dy * inward]], INK, 1.0);
            }
        }
        let corners = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]];
        self.add_line(&corners, INK, 1.0);
    }

    fn add_curve(&mut self, figure: &Figure, frame: &Frame<'_>, curve: &Curve, style: CurveStyle) {
        let colour = style.colour;
        let place = |point: &DataPoint| [frame.across(point.x), frame.down(point.y)];
        let width = if curve.points.len() > 2000 { 1.2 } else { 2.0 };
        // The line has a gap wherever a point cannot be shown.
        for stretch in curve.points.split(|point| !figure.log.can_show(point)) {
            if stretch.len() > 1 && !figure.has_categories() {
                let points = stretch.iter().map(place).collect();
                self.shapes.push(Shape::Line { points, colour, width, is_data: true });
            }
            if stretch.len() > 1 && !figure.has_markers(curve) {
                continue;
            }
            for point in stretch {
                let centre @ [x, _] = place(point);
                if let Some(error) = point.error {
                    let ends = [point.y - error, point.y + error].map(|end| frame.down(end));
                    self.add_line(&ends.map(|y| [x, y]), colour, 1.2);
                    ends.iter()
                        .for_each(|&y| self.add_line(&[[x - 4.5, y], [x + 4.5, y]], colour, 1.2));
                }
                self.shapes.push(style.marker(centre));
            }
        }
    }

    fn add_legend(
        &mut self,
        frame: &Frame<'_>,
        lines: &[(String, Option<CurveStyle>)],
        has_markers: bool,
    ) {
        for (index, (name, style)) in lines.iter().enumerate() {
            let (x, y) = (frame.right, frame.top + (index as f32 + 0.5) * LEGEND_LINE_HEIGHT);
            if let Some(style) = style {
                let (start, end) = (x + 16.0, x + LEGEND_KEY_WIDTH - 8.0);
                self.add_line(&[[start, y], [end, y]], style.colour, 2.0);
                self.shapes.extend(has_markers.then(|| style.marker([start.midpoint(end), y])));
            }
            let at = [x + LEGEND_KEY_WIDTH, y + 0.35 * LABEL_SIZE];
            self.add(Text::new(name, at, Anchor::Start, LABEL_SIZE));
        }
    }
}
