//! The generation, written in a strip below the cells so that it hides none.

use font8x8::legacy::BASIC_LEGACY;
use num_bigint::BigUint;

use crate::error::{Error, Result};
use crate::numbers::brief;
use crate::remedy::Remedy;

const GLYPH: usize = 8;
/// Around the text, in its own pixels.
const MARGIN: usize = 3;

pub(crate) struct Label(pub(super) String);

impl Label {
    pub fn of(generation: &BigUint) -> Self {
        Self(format!("gen {}", brief(generation)))
    }
}

#[derive(Clone, Copy)]
pub(super) struct LabelStrip {
    /// Of the cells' picture.
    above: [usize; 2],
    width: usize,
    /// The pixels for each of the font's.
    pub zoom: usize,
}

impl LabelStrip {
    /// Wide enough for the `longest` label.
    pub fn below(picture: [u32; 2], longest: &Label) -> Result<Self> {
        let above = picture.map(|side| side as usize);
        let text = GLYPH * longest.0.chars().count() + 2 * MARGIN;
        let zoom = (above[0] / 320 + 1).min(above[0] / text).clamp(1, 8);
        let strip = Self { above, width: above[0].max(zoom * text), zoom };
        match u16::try_from(strip.size()[1]) {
            Ok(_) => Ok(strip),
            Err(_) => {
                Err(Error::refusal("the picture is too tall for a label", Remedy::ShrinkPicture))
            }
        }
    }

    /// With the picture.
    pub fn size(self) -> [u32; 2] {
        [self.width, self.above[1] + self.zoom * (GLYPH + 2 * MARGIN)].map(|side| side as u32)
    }

    /// The `picture` with the strip, whose ground is the palette's first colour.
    pub fn add(self, picture: &[u8], label: &Label, ink: u8) -> Vec<u8> {
        let mut pixels = vec![0; self.width * self.size()[1] as usize];
        for (row, own) in pixels.chunks_mut(self.width).zip(picture.chunks(self.above[0])) {
            row[..own.len()].copy_from_slice(own);
        }
        let rows = pixels.chunks_mut(self.width).skip(self.above[1] + self.zoom * MARGIN);
        for (y, row) in rows.take(self.zoom * GLYPH).enumerate() {
            let glyph_row = |symbol: char| {
                BASIC_LEGACY.get(symbol as usize).unwrap_or(&BASIC_LEGACY[usize::from(b'x')])
                    [y / self.zoom]
            };
            let bits = label
                .0
                .chars()
                .map(glyph_row)
                .flat_map(|bits| (0..GLYPH).map(move |x| bits >> x & 1));
            for (dots, bit) in row.chunks_mut(self.zoom).skip(MARGIN).zip(bits) {
                dots.fill(bit * ink);
            }
        }
        pixels
    }
}
