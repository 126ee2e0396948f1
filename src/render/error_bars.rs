//! Plots a sweep's means with error bars, as an SVG.

use std::path::Path;

use plotters::prelude::*;

use super::plot::{COLOURS, DrawResult, Page, add_legend, add_line, save_page, styled_mesh, tick};
use crate::error::{Result, printable};

/// One point of the plot. `error` is half the height of its bar.
#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    pub x: f64,
    pub mean: f64,
    pub error: Option<f64>,
}

/// The points that share a colour and an entry in the legend.
pub(crate) struct Series {
    pub name: String,
    pub estimates: Vec<Estimate>,
}

#[derive(Default)]
pub(crate) struct MeansPlot {
    pub across: &'static str,
    pub up: &'static str,
    /// If x is not a number, the labels of the positions 1, 2 and so on. Otherwise empty.
    pub categories: Vec<String>,
    pub series: Vec<Series>,
}

pub(crate) fn save(path: &Path, title: &str, mut figure: MeansPlot) -> Result<()> {
    figure.series.iter_mut().for_each(|line| line.estimates.sort_by(|a, b| a.x.total_cmp(&b.x)));
    save_page(path, title, 600, |paper| draw(paper, &figure))
}

fn draw(paper: &Page<'_>, MeansPlot { across, up, categories, series }: &MeansPlot) -> DrawResult {
    let all = series.iter().flat_map(|line| &line.estimates);
    let [left, right] =
        [f64::min, f64::max].map(|end| all.clone().map(|it| it.x).reduce(end).unwrap_or(0.0));
    let top = all.map(|it| it.mean + it.error.unwrap_or(0.0)).fold(0.0, f64::max);
    let margin = if categories.is_empty() && right > left { (right - left) / 25.0 } else { 0.5 };
    let name_of = |x: &f64| {
        if categories.is_empty() {
            return tick(x);
        }
        match categories.get((*x as usize).wrapping_sub(1)) {
            Some(name) if x.fract() == 0.0 => printable(name),
            _ => String::new(),
        }
    };
    let top = if top > 0.0 { top * 1.1 } else { 1.0 };
    let mut chart = ChartBuilder::on(paper)
        .margin(20)
        .x_label_area_size(55)
        .y_label_area_size(95)
        .build_cartesian_2d(left - margin..right + margin, 0.0..top)?;
    styled_mesh(&mut chart)
        .x_labels(11.max(categories.len() + 1))
        .x_desc(*across)
        .y_desc(*up)
        .x_label_formatter(&name_of)
        .y_label_formatter(&tick)
        .draw()?;
    for (Series { name, estimates }, &colour) in series.iter().zip(COLOURS.iter().cycle()) {
        let points = estimates.iter().map(|it| (it.x, it.mean));
        let joined = points.clone().filter(|_| categories.is_empty());
        add_line(&mut chart, &printable(name), joined, colour, 2)?;
        chart.draw_series(points.map(|point| Circle::new(point, 3, colour.filled())))?;
        for &Estimate { x, mean, error } in estimates {
            let Some(error) = error else { continue };
            let ends = [(x, mean - error), (x, mean + error)];
            chart.draw_series([PathElement::new(ends, colour)])?;
            let cap = |end| EmptyElement::at(end) + PathElement::new([(-5, 0), (5, 0)], colour);
            chart.draw_series(ends.map(cap))?;
        }
    }
    if series.len() > 1 { add_legend(&mut chart) } else { Ok(()) }
}
