//! Paints a plot's shapes as pixels, with smooth edges.

use super::page::{Anchor, EXPONENT_RISE, EXPONENT_SIZE, INK, Page, Place, Shape, Text};
use crate::error::{Result, printable};
use crate::render::palette::{Rgb, blend};
use crate::render::text::Font;

/// The PNG's pixels per CSS pixel of the page. That gives about 300 dpi when the plot is printed at
/// the width of a sheet of paper.
const ZOOM: f32 = 2.0;

pub(super) struct Raster {
    pub size: [u32; 2],
    pub pixels: Vec<Rgb>,
    /// How much of each pixel the shape in progress covers, and the pixels for which that is not 0.
    /// A shape is blended in only when it is complete, so that its parts do not darken each other.
    coverage: Vec<f32>,
    covered: Vec<usize>,
}

pub(super) fn paint(page: &Page) -> Result<Raster> {
    let size = page.size.map(|side| (side * ZOOM) as u32);
    let area = size[0] as usize * size[1] as usize;
    let mut raster = Raster {
        size,
        pixels: vec![[255; 3]; area],
        coverage: vec![0.0; area],
        covered: Vec::new(),
    };
    for shape in &page.shapes {
        match shape {
            Shape::Line { points, colour, width, .. } => {
                points
                    .windows(2)
                    .for_each(|ends| raster.cover_segment(ends[0], ends[1], width / 2.0));
                raster.finish_shape(*colour);
            }
            &Shape::Dot { centre, radius, colour } => {
                raster.cover_segment(centre, centre, radius);
                raster.finish_shape(colour);
            }
            Shape::Polygon { corners, colour } => {
                raster.cover_polygon(corners);
                raster.finish_shape(*colour);
            }
            Shape::Text(text) => {
                raster.cover_text(text)?;
                raster.finish_shape(INK);
            }
        }
    }
    Ok(raster)
}

impl Raster {
    fn cover(&mut self, [x, y]: [i32; 2], share: f32) {
        let [width, height] = self.size.map(|side| side as i32);
        if share > 0.0 && (0..width).contains(&x) && (0..height).contains(&y) {
            let index = (y * width + x) as usize;
            if self.coverage[index] == 0.0 {
                self.covered.push(index);
            }
            self.coverage[index] = self.coverage[index].max(share.min(1.0));
        }
    }

    fn finish_shape(&mut self, colour: Rgb) {
        for index in self.covered.drain(..) {
            let share = std::mem::take(&mut self.coverage[index]);
            self.pixels[index] = blend(self.pixels[index], colour, share);
        }
    }

    /// Covers everything within `radius` of the segment between two places.
    fn cover_segment(&mut self, from: Place, to: Place, radius: f32) {
        let ([from, to], reach) =
            ([from, to].map(|end| end.map(|at| at * ZOOM)), radius * ZOOM + 0.5);
        let along = [to[0] - from[0], to[1] - from[1]];
        let length_squared = (along[0] * along[0] + along[1] * along[1]).max(1e-6);
        let span = |axis: usize| {
            (from[axis].min(to[axis]) - reach) as i32..=(from[axis].max(to[axis]) + reach) as i32
        };
        for y in span(1) {
            for x in span(0) {
                let offset = [x as f32 + 0.5 - from[0], y as f32 + 0.5 - from[1]];
                let nearest = (offset[0] * along[0] + offset[1] * along[1]) / length_squared;
                let [dx, dy] =
                    [0, 1].map(|axis| offset[axis] - nearest.clamp(0.0, 1.0) * along[axis]);
                self.cover([x, y], reach - (dx * dx + dy * dy).sqrt());
            }
        }
    }

    /// Covers a convex polygon whose corners go clockwise.
    fn cover_polygon(&mut self, corners: &[Place]) {
        let corners: Vec<Place> = corners.iter().map(|corner| corner.map(|at| at * ZOOM)).collect();
        let span = |axis: usize| {
            let positions = corners.iter().map(|corner| corner[axis] as i32);
            positions.clone().min().unwrap_or(0) - 1..=positions.max().unwrap_or(0) + 1
        };
        for y in span(1) {
            for x in span(0) {
                // How far the pixel's middle lies inside the nearest side.
                let mut depth = f32::INFINITY;
                for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                    let side = [to[0] - from[0], to[1] - from[1]];
                    let offset = [x as f32 + 0.5 - from[0], y as f32 + 0.5 - from[1]];
                    let cross_product = side[0] * offset[1] - side[1] * offset[0];
                    depth = depth.min(cross_product / side[0].hypot(side[1]));
                }
                self.cover([x, y], depth + 0.5);
            }
        }
    }

    fn cover_text(&mut self, text: &Text) -> Result<()> {
        let (size, words) = (text.size * ZOOM, printable(&text.words));
        let (font, small_font) = (Font::new(size)?, Font::new(size * EXPONENT_SIZE)?);
        let width = font.width(&words) + small_font.width(&text.exponent);
        let start = match text.anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => -width / 2.0,
            Anchor::End => -width,
        };
        let [x, y] = text.at.map(|at| (at * ZOOM).round() as i32);
        for (font, words, origin) in [
            (&font, &words, [start, 0.0]),
            (&small_font, &text.exponent, [start + font.width(&words), -EXPONENT_RISE * size]),
        ] {
            font.draw(words, |pixel, share| {
                let [along, down] = [0, 1].map(|axis| pixel[axis] + origin[axis].round() as i32);
                let pixel =
                    if text.is_upright { [x + down, y - along] } else { [x + along, y + down] };
                self.cover(pixel, share);
            });
        }
        Ok(())
    }
}
