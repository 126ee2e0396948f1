//! Plots measurements against the generation, as an SVG. Also holds the styling that all plots
//! share.

use std::path::Path;

use plotters::chart::MeshStyle;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use crate::error::{Result, printable};
use crate::life::Sample;
use crate::numbers::{grouped, in_groups};
use crate::platform::files::write_atomically;

const INK: RGBColor = RGBColor(40, 44, 52);
/// The colours of the curves, chosen to stay distinct for colour-blind readers.
pub(super) const COLOURS: [RGBColor; 6] = [
    RGBColor(24, 104, 160),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(90, 90, 90),
];
const FONT: &str = "sans-serif";

pub(super) type DrawResult = Result<(), DrawingAreaErrorKind<std::io::Error>>;
pub(super) type Page<'a> = DrawingArea<SVGBackend<'a>, plotters::coord::Shift>;
type Axes = Cartesian2d<RangedCoordf64, RangedCoordf64>;

pub(crate) struct Curve<'a> {
    pub name: &'static str,
    pub samples: &'a [Sample],
}

/// One pair of axes, and the curves on it.
pub(crate) struct PlotPanel<'a> {
    pub curves: Vec<Curve<'a>>,
    /// The factor by which the samples are multiplied before they are plotted.
    pub unit: f64,
}

/// Saves the panels one above another, under a common title.
pub(crate) fn save(path: &Path, title: &str, panels: &[PlotPanel<'_>]) -> Result<()> {
    let height = 240 + 300 * panels.len() as u32;
    let samples = panels.iter().flat_map(|panel| &panel.curves).flat_map(|curve| curve.samples);
    let peak = samples.map(|sample| sample.population).max().unwrap_or(0);
    let min_digits = if panels.len() > 1 { 5 } else { 0 };
    let label_width = 50 + 8 * in_groups(&peak).len().max(min_digits) as u32;
    save_page(path, title, height, |paper| {
        let parts = paper.split_evenly((panels.len().max(1), 1));
        parts.iter().zip(panels).try_for_each(|(part, panel)| draw(part, panel, label_width))
    })
}

/// Makes a white page with a title, lets `draw` fill the rest, and saves it.
pub(super) fn save_page(
    path: &Path,
    title: &str,
    height: u32,
    draw: impl FnOnce(&Page<'_>) -> DrawResult,
) -> Result<()> {
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, (960, height)).into_drawing_area();
    let titled = page.fill(&WHITE).and_then(|()| {
        page.margin(20, 0, 0, 0).titled(&printable(title), (FONT, 22).into_font().color(&INK))
    });
    let drawn = titled.and_then(|paper| draw(&paper)).and_then(|()| page.present());
    let drawn = drawn.map_err(std::io::Error::other);
    drop(page);
    write_atomically(path, |out| Ok(drawn.and_then(|()| out.write_all(svg.as_bytes()))?))
}

/// Formats an axis label. Rounding to `f32` hides errors such as 0.30000000000000004.
pub(super) fn tick(value: &f64) -> String {
    if value.fract() == 0.0 && *value >= 0.0 {
        in_groups(&(*value as u128))
    } else {
        (*value as f32).to_string()
    }
}

/// The axes and grid lines of `chart`, in the style of all our plots.
pub(super) fn styled_mesh<'a, 'b, 'c>(
    chart: &'b mut ChartContext<'a, SVGBackend<'c>, Axes>,
) -> MeshStyle<'a, 'b, RangedCoordf64, RangedCoordf64, SVGBackend<'c>> {
    let mut mesh = chart.configure_mesh();
    mesh.label_style((FONT, 16).into_font().color(&INK))
        .axis_desc_style((FONT, 19).into_font().color(&INK))
        .axis_style(INK)
        .bold_line_style(INK.mix(0.12))
        .max_light_lines(0);
    mesh
}

/// Draws a line through `points`, and names it for the legend.
pub(super) fn add_line<'a, 'b: 'a>(
    chart: &mut ChartContext<'a, SVGBackend<'b>, Axes>,
    name: &str,
    points: impl Iterator<Item = (f64, f64)>,
    colour: RGBColor,
    width: u32,
) -> DrawResult {
    let key = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2));
    chart.draw_series(LineSeries::new(points, colour.stroke_width(width)))?.label(name).legend(key);
    Ok(())
}

pub(super) fn add_legend<'a, 'b: 'a>(
    chart: &mut ChartContext<'a, SVGBackend<'b>, Axes>,
) -> DrawResult {
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::UpperRight)
        .background_style(WHITE.mix(0.85))
        .border_style(INK.mix(0.3));
    legend.label_font((FONT, 16).into_font().color(&INK)).draw()
}

fn draw(paper: &Page<'_>, panel: &PlotPanel<'_>, label_width: u32) -> DrawResult {
    let PlotPanel { curves, unit } = panel;
    let samples = curves.iter().flat_map(|curve| curve.samples);
    let first = samples.clone().map(|sample| sample.generation).min().unwrap_or(0);
    let last = samples.clone().map(|sample| sample.generation).max().unwrap_or(0);
    let peak = samples.map(|sample| sample.population).max().unwrap_or(0);
    // Huge generations are plotted relative to the first, so that they are exact as floats and
    // their labels stay short.
    let base = if first > 1 << 40 { first } else { 0 };
    let across = match base {
        0 => "Generation".into(),
        _ => format!("Generations after {}", grouped(base)),
    };
    let whole = |value: &f64| if value.fract() == 0.0 { tick(value) } else { String::new() };

    let mut chart = ChartBuilder::on(paper)
        .margin(12)
        .margin_left(20)
        .margin_right(25 + 5 * grouped(last - base).len() as u32)
        .x_label_area_size(55)
        .y_label_area_size(label_width)
        .build_cartesian_2d(
            (first - base) as f64..((last - base) as f64).max((first - base + 1) as f64),
            0.0..(peak as f64 * 1.05).max(1.0) * unit,
        )?;
    styled_mesh(&mut chart)
        .x_labels((70 / grouped(last - base).len()).clamp(2, 11))
        .x_desc(across)
        .y_desc(curves.iter().map(|curve| curve.name).collect::<Vec<_>>().join(", "))
        .x_label_formatter(&whole)
        .y_label_formatter(&|value| if *unit < 1.0 { tick(value) } else { whole(value) })
        .draw()?;
    for (Curve { name, samples }, colour) in curves.iter().zip(COLOURS) {
        let points = samples.iter().map(|sample| {
            (sample.generation.saturating_sub(base) as f64, sample.population as f64 * unit)
        });
        let width = if samples.len() > 2000 { 1 } else { 2 };
        add_line(&mut chart, name, points.clone(), colour, width)?;
        if samples.len() <= 40 {
            chart.draw_series(points.map(|point| Circle::new(point, 3, colour.filled())))?;
        }
    }
    if curves.len() > 1 { add_legend(&mut chart) } else { Ok(()) }
}
