//! Writes the generation in a strip below a picture, where it hides no cells.

use std::ops::Range;

use super::palette::{Rgb, blend};
use super::quantiser::nearest;
use super::text::Font;
use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::hint::Hint;

/// The number of steps from the background to the text's colour, for the edges of letters.
const SHADES: usize = 16;
/// The smallest and the largest font size, in pixels.
const FONT_SIZES: [usize; 2] = [14, 96];

/// The text, which is ASCII.
pub(crate) struct Label(pub(super) String);

impl Label {
    pub fn of(generation: &Generation) -> Self {
        Self(format!("gen {}", generation.brief()))
    }
}

/// The layout of the strip that holds a [`Label`].
#[derive(Clone, Copy)]
pub(super) struct LabelStrip {
    /// The size of the picture above the strip.
    above: [usize; 2],
    width: usize,
    /// In pixels.
    pub font_size: usize,
}

impl LabelStrip {
    /// Lays out a strip below a picture of this size, wide enough for the `longest` label.
    pub fn below(picture: [u32; 2], longest: &Label) -> Result<Self> {
        let above = picture.map(|side| side as usize);
        // No character of a label is wider than 0.64 of the font size, and each margin is a half.
        let width_in_ems = 0.64 * longest.0.len() as f32 + 1.0;
        let fitting = (above[0] as f32 / width_in_ems) as usize;
        let font_size = (10 + above[0] / 56).min(fitting).clamp(FONT_SIZES[0], FONT_SIZES[1]);
        let width = above[0].max((width_in_ems * font_size as f32) as usize);
        let strip = Self { above, width, font_size };
        if strip.size()[1] > u16::MAX.into() {
            return Err(Error::refusal("the picture is too tall for a label", Hint::ShrinkPicture));
        }
        Ok(strip)
    }

    /// The size of the picture and the strip together.
    pub fn size(self) -> [u32; 2] {
        [self.width, self.above[1] + 2 * self.font_size].map(|side| side as u32)
    }

    /// The left end of the text's baseline.
    pub fn text_origin(self) -> [usize; 2] {
        [self.font_size / 2, self.above[1] + self.font_size * 13 / 10]
    }
}

/// Adds a [`LabelStrip`] to pictures whose pixels are tones.
pub(super) struct LabelWriter {
    pub strip: LabelStrip,
    font: Font,
    /// The tones from the background to the text's colour.
    shades: [u8; SHADES + 1],
}

impl LabelWriter {
    /// The text has the tone `ink`, and its background tone 0. The `spare` tones of `palette`, which
    /// no cell has, are given colours between those two.
    pub fn new(strip: LabelStrip, palette: &mut [u8], ink: u8, spare: Range<u8>) -> Result<Self> {
        let colours: &mut [Rgb] = palette.as_chunks_mut().0;
        let (background, ink) = (colours[0], colours[usize::from(ink)]);
        let shade = |step: usize, steps: usize| blend(background, ink, step as f32 / steps as f32);
        let steps = SHADES.min(spare.len() + 1);
        for (step, tone) in (1..steps).zip(spare) {
            colours[usize::from(tone)] = shade(step, steps);
        }
        let shades = std::array::from_fn(|step| {
            nearest(colours, shade((step * steps + SHADES / 2) / SHADES, steps))
        });
        Ok(Self { strip, font: Font::new(strip.font_size as f32)?, shades })
    }

    /// Returns `picture` with the strip added.
    pub fn add(&self, picture: &[u8], label: &Label) -> Vec<u8> {
        let LabelStrip { above, width, .. } = self.strip;
        let mut pixels = vec![0; width * self.strip.size()[1] as usize];
        for (row, own) in pixels.chunks_mut(width).zip(picture.chunks(above[0])) {
            row[..own.len()].copy_from_slice(own);
        }
        let [left, baseline] = self.strip.text_origin();
        debug_assert!(left as f32 + self.font.width(&label.0) <= width as f32);
        self.font.draw(&label.0, |[x, y], coverage| {
            let x = left.saturating_add_signed(x as isize).min(width - 1);
            let y = baseline.saturating_add_signed(y as isize);
            let pixel = &mut pixels[y * width + x];
            // The edges of two letters may share a pixel.
            if *pixel == 0 || coverage > 0.5 {
                *pixel = self.shades[(coverage * SHADES as f32).round() as usize];
            }
        });
        pixels
    }
}
