//! The population over time, as an SVG.

use std::path::Path;

use plotters::prelude::*;

use crate::error::{Result, printable};
use crate::life::Sample;
use crate::numbers::{grouped, in_groups};
use crate::platform::files::write_atomically;

const INK: RGBColor = RGBColor(40, 44, 52);
const CURVE: RGBColor = RGBColor(24, 104, 160);
const FONT: &str = "sans-serif";

pub(crate) fn save(path: &Path, title: &str, samples: &[Sample]) -> Result<()> {
    let mut svg = String::new();
    let drawn = draw(&mut svg, &printable(title), samples).map_err(std::io::Error::other);
    write_atomically(path, |out| Ok(drawn.and_then(|()| out.write_all(svg.as_bytes()))?))
}

fn draw(
    svg: &mut String,
    title: &str,
    samples: &[Sample],
) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
    let first = samples.first().map_or(0, |sample| sample.generation);
    let last = samples.last().map_or(0, |sample| sample.generation);
    let peak = samples.iter().map(|sample| sample.population).max().unwrap_or(0);
    // Far from zero, generations are counted from the first, which keeps them exact and short.
    let base = if first > 1 << 40 { first } else { 0 };
    let across = if base == 0 {
        "Generation".into()
    } else {
        format!("Generations after {}", grouped(base))
    };
    let label = |value: &f64| {
        if value.fract() == 0.0 { in_groups(&(*value as u128)) } else { String::new() }
    };

    let page = SVGBackend::with_string(svg, (960, 540)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .caption(title, (FONT, 22).into_font().color(&INK))
        .margin(20)
        .margin_right(25 + 5 * grouped(last - base).len() as u32)
        .x_label_area_size(55)
        .y_label_area_size(50 + 8 * in_groups(&peak).len() as u32)
        .build_cartesian_2d(
            (first - base) as f64..((last - base) as f64).max((first - base + 1) as f64),
            0.0..(peak as f64 * 1.05).max(1.0),
        )?;
    chart
        .configure_mesh()
        .x_labels((70 / grouped(last - base).len()).clamp(2, 11))
        .x_desc(across)
        .y_desc("Population")
        .x_label_formatter(&label)
        .y_label_formatter(&label)
        .label_style((FONT, 16).into_font().color(&INK))
        .axis_desc_style((FONT, 19).into_font().color(&INK))
        .axis_style(INK)
        .bold_line_style(INK.mix(0.12))
        .max_light_lines(0)
        .draw()?;
    let points = samples
        .iter()
        .map(|sample| (sample.generation.saturating_sub(base) as f64, sample.population as f64));
    chart.draw_series(LineSeries::new(
        points.clone(),
        CURVE.stroke_width(if samples.len() > 2000 { 1 } else { 2 }),
    ))?;
    chart.draw_series(
        points.filter(|_| samples.len() <= 40).map(|point| Circle::new(point, 3, CURVE.filled())),
    )?;
    page.present()
}
