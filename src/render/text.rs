//! Draws a line of text into a picture, in the same typeface as the window.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use ab_glyph::{Font as _, FontRef, GlyphId, PxScale, ScaleFont, point};

use crate::error::{Error, Result};

/// Glyphs are placed to this fraction of a pixel.
const STEPS_IN_PIXEL: f32 = 4.0;
/// The typeface is thin, so the coverage of each pixel is multiplied by this to strengthen it.
const BOLDNESS: f32 = 1.5;

/// The pixels that a glyph touches, relative to its origin, and how much of each it covers.
type GlyphPixels = Arc<[([i32; 2], f32)]>;

/// The built-in typeface at one size. It has the Latin, Greek and Cyrillic alphabets.
pub(crate) struct Font {
    face: FontRef<'static>,
    scale: PxScale,
    /// The glyphs drawn so far, for each step within a pixel.
    drawn: Mutex<HashMap<(GlyphId, u8), GlyphPixels>>,
}

impl Font {
    /// `size` is in pixels, and means what `font-size` does in CSS.
    ///
    /// It fails on WebAssembly, where the typeface would be a large part of the download.
    pub fn new(size: f32) -> Result<Self> {
        if cfg!(target_family = "wasm") {
            return Err(Error::input("this build has no font with which to write in a picture"));
        }
        let face = FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT)
            .map_err(|why| Error::input(format!("the built-in font cannot be read: {why}")))?;
        let line_in_ems = face.height_unscaled() / face.units_per_em().unwrap_or(1000.0);
        Ok(Self { face, scale: PxScale::from(size * line_in_ems), drawn: Mutex::default() })
    }

    /// The width of `text` in pixels.
    pub fn width(&self, text: &str) -> f32 {
        text.chars().map(|symbol| self.advance(self.face.glyph_id(symbol))).sum()
    }

    /// Calls `paint` with each pixel that `text` touches, and the share of it that is covered, from
    /// 0 to 1. Pixel `[0, 0]` lies just below the left end of the baseline, so most have a negative y.
    pub fn draw(&self, text: &str, mut paint: impl FnMut([i32; 2], f32)) {
        let mut left = 0.0f32;
        for glyph in text.chars().map(|symbol| self.face.glyph_id(symbol)) {
            let step = (left.fract() * STEPS_IN_PIXEL) as u8;
            for &([x, y], coverage) in self.pixels(glyph, step).iter() {
                paint([left as i32 + x, y], coverage);
            }
            left += self.advance(glyph);
        }
    }

    fn advance(&self, glyph: GlyphId) -> f32 {
        self.face.as_scaled(self.scale).h_advance(glyph)
    }

    fn pixels(&self, glyph: GlyphId, step: u8) -> GlyphPixels {
        let rasterise = || {
            let origin = point(f32::from(step) / STEPS_IN_PIXEL, 0.0);
            let placed = glyph.with_scale_and_position(self.scale, origin);
            let mut pixels = Vec::new();
            if let Some(outline) = self.face.outline_glyph(placed) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, coverage| {
                    if coverage > 0.002 {
                        let pixel = [corner.x as i32 + x as i32, corner.y as i32 + y as i32];
                        pixels.push((pixel, (coverage * BOLDNESS).min(1.0)));
                    }
                });
            }
            pixels.into()
        };
        let mut drawn = self.drawn.lock().unwrap_or_else(PoisonError::into_inner);
        drawn.entry((glyph, step)).or_insert_with(rasterise).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stands_on_its_baseline_within_its_width_and_digits_are_equally_wide() {
        let font = Font::new(40.0).unwrap();
        let mut pixels = Vec::new();
        font.draw("HE 1", |pixel, _| pixels.push(pixel));
        let reach = |axis: usize| {
            let places = pixels.iter().map(|pixel| pixel[axis]);
            (places.clone().min().unwrap(), places.max().unwrap())
        };
        let ((left, right), (top, bottom)) = (reach(0), reach(1));
        let width = font.width("HE 1") as i32;
        assert!((0..6).contains(&left) && (width - 12..width).contains(&right), "{left} {right}");
        assert!((-30..-26).contains(&top) && bottom == -1, "{top} {bottom}");
        assert_eq!(font.width("111"), font.width("808"));
    }
}
