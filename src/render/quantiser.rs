//! Finds the nearest of a palette's 256 colours.

use super::palette::Rgb;

/// The square of the distance between two colours.
pub(super) fn difference(one: Rgb, other: Rgb) -> u32 {
    one.into_iter().zip(other).map(|(one, other)| u32::from(one.abs_diff(other)).pow(2)).sum()
}

/// The index of the colour in `colours` that is nearest to `wanted`.
pub(super) fn nearest(colours: &[Rgb], wanted: Rgb) -> u8 {
    let distance = |&index: &usize| difference(colours[index], wanted);
    (0..colours.len()).min_by_key(distance).unwrap_or(0) as u8
}

/// Like [`nearest`], but for whole pictures, whose pixels repeat a few colours.
pub(super) struct Quantiser {
    pub colours: Vec<Rgb>,
    /// Cached answers, indexed by the high six bits of each channel.
    known: Vec<Option<u8>>,
}

impl Quantiser {
    pub fn new(colours: &[Rgb]) -> Self {
        Self { colours: colours.to_vec(), known: vec![None; 1 << 18] }
    }

    pub fn index_of(&mut self, pixel: Rgb) -> u8 {
        let key = pixel.into_iter().fold(0, |key, channel| key << 6 | usize::from(channel >> 2));
        *self.known[key].get_or_insert_with(|| nearest(&self.colours, pixel))
    }
}
