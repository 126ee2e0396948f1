//! Plots: curves with error bars on linear or logarithmic axes, saved as SVG or PNG.
//!
//! A caller fills in a [`Figure`], and [`Figure::save`] does the rest in three steps:
//!
//! 1. A [`scale::Scale`] fits each axis to the data, and chooses its ticks.
//! 2. `layout` places the lines, dots and text on a [`page::Page`].
//! 3. The page is written as SVG, or painted by `raster` for a PNG. Both show the same shapes.

mod curve_style;
mod figure;
mod layout;
mod page;
mod raster;
mod scale;

use std::path::Path;

pub use figure::LogAxes;
pub(crate) use figure::{Axis, Curve, DataPoint, Figure, Panel};

use super::write_png;
use crate::error::{Error, Result};
use crate::platform::destination::is_stream;
use crate::platform::files::write_atomically;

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

/// A grid's size or description as it is set in print, with a multiplication sign: `64×64 torus`.
pub(crate) fn with_times_sign(grid: &str) -> String {
    match grid.split_once('x') {
        Some((width, rest)) if width.ends_with(|last: char| last.is_ascii_digit()) => {
            format!("{width}×{rest}")
        }
        _ => grid.to_owned(),
    }
}

/// Cuts `text` down to `most` characters and an ellipsis, for a title.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
