//! Plots: curves with error bars on linear or logarithmic axes, saved as SVG or PNG.
//!
//! A caller fills in a [`Figure`], and [`Figure::save`] does the rest in three steps:
//!
//! 1. A [`scale::Scale`] fits each axis to the data, and chooses its ticks.
//! 2. `layout` places the lines, dots and text on a [`page::Page`].
//! 3. The page is written as SVG, or painted by `raster` for a PNG. Both show the same shapes.

mod layout;
mod page;
mod raster;
mod scale;

use std::path::Path;
use std::str::FromStr;

use super::write_png;
use crate::error::{Error, Result, quoted};
use crate::platform::destination::is_stream;
use crate::platform::files::write_atomically;

/// Which axes of a plot are logarithmic. It parses from `x`, `y` or `xy`.
///
/// Such an axis has no place for 0, so points there are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogAxes {
    /// The horizontal axis.
    pub x: bool,
    /// The vertical axis.
    pub y: bool,
}

impl FromStr for LogAxes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().replace([',', ' '], "").as_str() {
            "x" => Ok(Self { x: true, y: false }),
            "y" => Ok(Self { x: false, y: true }),
            "xy" | "yx" | "both" => Ok(Self { x: true, y: true }),
            _ => Err(Error::input(format!("{} names no axes: choose x, y or xy", quoted(text)))),
        }
    }
}

/// Panels one above another, which share a title and their x axis.
pub(crate) struct Figure {
    pub title: String,
    /// A smaller line below the title. It may be empty.
    pub subtitle: String,
    pub x: Axis,
    pub panels: Vec<Panel>,
    pub log: LogAxes,
}

pub(crate) struct Axis {
    pub name: String,
    /// If the values are not numbers, the labels of the positions 1, 2 and so on. Otherwise empty.
    pub categories: Vec<String>,
}

impl Axis {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), categories: Vec::new() }
    }
}

pub(crate) struct Panel {
    pub y: Axis,
    pub curves: Vec<Curve>,
}

/// The points that share a colour and an entry in the legend, in order of x.
pub(crate) struct Curve {
    pub name: String,
    pub points: Vec<DataPoint>,
}

#[derive(Clone, Copy)]
pub(crate) struct DataPoint {
    pub x: f64,
    pub y: f64,
    /// Half the height of the point's error bar, if it has one.
    pub error: Option<f64>,
}

impl Figure {
    /// Saves a PNG if `path` ends in `.png`, and otherwise an SVG.
    pub fn save(&self, path: &Path) -> Result<()> {
        let page = layout::lay_out(self);
        if has_extension(path, "png") {
            let picture = raster::paint(&page)?;
            return write_png(path, picture.size, &picture.pixels);
        }
        write_atomically(path, |out| Ok(page.write_svg(out)?))
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Refuses a `path` that names no format for a plot. A pipe with no extension gets SVG.
pub(crate) fn check_path(path: &Path) -> Result<()> {
    let is_bare_stream = path.extension().is_none() && is_stream(path);
    if has_extension(path, "svg") || has_extension(path, "png") || is_bare_stream {
        return Ok(());
    }
    Err(Error::input(format!(
        "a plot is an SVG or a PNG file: end {} in .svg or .png",
        path.display()
    )))
}

/// Cuts `text` down to `most` characters and an ellipsis, for a title.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
