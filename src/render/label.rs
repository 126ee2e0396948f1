//! Writes the generation in a strip below a picture, where it hides no cells.

use font8x8::legacy::BASIC_LEGACY;

use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::hint::Hint;

/// The width and height of a character, in font pixels.
const GLYPH: usize = 8;
/// The space around the text, in font pixels.
const MARGIN: usize = 3;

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
    /// The picture pixels per font pixel.
    pub zoom: usize,
}

impl LabelStrip {
    /// Lays out a strip below a picture of this size, wide enough for the `longest` label.
    pub fn below(picture: [u32; 2], longest: &Label) -> Result<Self> {
        let above = picture.map(|side| side as usize);
        let text = GLYPH * longest.0.len() + 2 * MARGIN;
        let zoom = (above[0] / 320 + 1).min(above[0] / text).clamp(1, 8);
        let strip = Self { above, width: above[0].max(zoom * text), zoom };
        if strip.size()[1] > u16::MAX.into() {
            return Err(Error::refusal("the picture is too tall for a label", Hint::ShrinkPicture));
        }
        Ok(strip)
    }

    /// The size of the picture and the strip together.
    pub fn size(self) -> [u32; 2] {
        [self.width, self.above[1] + self.zoom * (GLYPH + 2 * MARGIN)].map(|side| side as u32)
    }

    /// Returns `picture` with the strip added. The text has the tone `ink`, and the background tone
    /// 0.
    pub fn add(self, picture: &[u8], label: &Label, ink: u8) -> Vec<u8> {
        let mut pixels = vec![0; self.width * self.size()[1] as usize];
        for (row, own) in pixels.chunks_mut(self.width).zip(picture.chunks(self.above[0])) {
            row[..own.len()].copy_from_slice(own);
        }
        let rows = pixels.chunks_mut(self.width).skip(self.above[1] + self.zoom * MARGIN);
        for (y, row) in rows.take(self.zoom * GLYPH).enumerate() {
            let bytes =
                label.0.bytes().map(|symbol| BASIC_LEGACY[usize::from(symbol)][y / self.zoom]);
            let bits = bytes.flat_map(|byte| (0..GLYPH).map(move |x| byte >> x & 1));
            for (dots, bit) in row.chunks_mut(self.zoom).skip(MARGIN).zip(bits) {
                dots.fill(bit * ink);
            }
        }
        pixels
    }
}
