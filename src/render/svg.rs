//! Saves a generation as an SVG, with one path for each colour. Coordinates are in cells.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;

use super::hex_layout::HexLayout;
use super::label::LabelStrip;
use super::picture::{LINE, Picture};
use crate::error::{Error, Result};
use crate::hint::Hint;
use crate::life::Rect;
use crate::platform::files::write_atomically;

/// SVG viewers cannot draw more shapes than this in a reasonable time.
const MAX_SHAPES: usize = 1 << 22;

pub(crate) fn save_svg(path: &Path, picture: &Picture) -> Result<()> {
    if picture.tones.iter().filter(|&&value| value != 0).count() > MAX_SHAPES {
        let cause = "an .svg holds at most 2^22 cells that are not dead";
        return Err(Error::refusal(cause, Hint::ShrinkPicture));
    }
    let size = picture.framing.size();
    let strip = picture.label.as_ref().map(|label| LabelStrip::below(size, label)).transpose()?;
    write_atomically(path, |out| Ok(write(out, picture, strip)?))
}

fn write(out: &mut dyn Write, picture: &Picture, strip: Option<LabelStrip>) -> io::Result<()> {
    let Picture { framing, population, label, .. } = picture;
    let palette = framing.palette(*population);
    let colour = |tone: u8| {
        let [red, green, blue] = palette.as_chunks().0[usize::from(tone)];
        format!("#{red:02x}{green:02x}{blue:02x}")
    };
    let [width, height] = strip.map_or(framing.size(), LabelStrip::size);
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
    )?;
    writeln!(out, r#"<rect width="{width}" height="{height}" fill="{}"/>"#, colour(0))?;
    let rendering = if framing.hex_layout().is_some() { "auto" } else { "crispEdges" };
    writeln!(out, r#"<g transform="scale({})" shape-rendering="{rendering}">"#, framing.pixels)?;
    for (tone, path) in paths(picture) {
        writeln!(out, r#"<path fill="{}" d="{path}"/>"#, colour(tone))?;
    }
    if framing.has_lines() && framing.hex_layout().is_none() {
        let Rect { width, height, .. } = framing.blocks.rect;
        let columns = (0..=width).map(|x| format!("M{x} 0v{height}"));
        let lines: String =
            columns.chain((0..=height).map(|y| format!("M0 {y}h{width}"))).collect();
        let one_pixel = f64::from(framing.pixels).recip();
        writeln!(
            out,
            r#"<path fill="none" stroke="{}" stroke-width="{one_pixel:.4}" d="{lines}"/>"#,
            colour(LINE)
        )?;
    }
    writeln!(out, "</g>")?;
    if let Some((label, strip)) = label.as_ref().zip(strip) {
        let ([x, y], size, ink) =
            (strip.text_origin(), strip.font_size, colour(framing.label_ink()));
        writeln!(
            out,
            r#"<text x="{x}" y="{y}" font-family="Ubuntu, Helvetica, Arial, sans-serif" font-size="{size}" fill="{ink}">{}</text>"#,
            label.0
        )?;
    }
    writeln!(out, "</svg>")
}

/// The SVG path data for each tone except the background. A run of equal square cells is one
/// rectangle.
fn paths(Picture { framing, tones, .. }: &Picture) -> BTreeMap<u8, String> {
    let mut paths = BTreeMap::<u8, String>::new();
    let hex_layout = framing.hex_layout();
    for (y, row) in tones.chunks(framing.blocks.rect.width as usize).enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b && hex_layout.is_none()) {
            if run[0] != 0 {
                let path = paths.entry(run[0]).or_default();
                let _ = match hex_layout.map(|layout| layout.top_of(x, y)) {
                    Some([left, top]) => write!(path, "M{left:.3} {top:.3}{}", HexLayout::OUTLINE),
                    None => write!(path, "M{x} {y}h{0}v1h-{0}z", run.len()),
                };
            }
            x += run.len();
        }
    }
    paths
}
