//! The glow around bright cells: a blurred copy of the picture at half resolution, which sets a
//! minimum brightness. `shaders/draw/glow.wgsl` does the same for the window.

use super::palette::BRIGHTEST;

/// A binomial blur kernel, applied along the rows and then along the columns.
const BLUR: [f32; 5] = [1.0 / 16.0, 0.25, 0.375, 0.25, 1.0 / 16.0];

/// The minimum brightness, from 0 to 1, of each square of 2×2 blocks.
pub(super) struct Glow {
    tones: Vec<f32>,
    width: usize,
}

impl Glow {
    /// Computes the glow from the tone of each block, with `blocks_across` blocks in a row.
    pub fn around(tones: &[u8], blocks_across: usize) -> Self {
        let width = blocks_across.div_ceil(2);
        let mut light = vec![0.0; width * (tones.len() / blocks_across).div_ceil(2)];
        for (y, row) in tones.chunks(blocks_across).enumerate() {
            for (x, &tone) in row.iter().enumerate() {
                // Tones up to 0.4, which is that of ash, give no light.
                let given = (f32::from(tone) / f32::from(BRIGHTEST) - 0.4).max(0.0) / 0.6;
                light[y / 2 * width + x / 2] += given / 4.0;
            }
        }
        // Blurs along a row if `step` is 1, or a column if it is `width`. Only indices `within`
        // count.
        let blurred =
            |light: &[f32], at: usize, step: usize, within: std::ops::Range<usize>| -> f32 {
                let near = (0..BLUR.len()).map(|tap| (at + tap * step).wrapping_sub(2 * step));
                near.zip(BLUR)
                    .filter(|(at, _)| within.contains(at))
                    .map(|(at, weight)| light[at] * weight)
                    .sum()
            };
        let row_of = |at: usize| at - at % width..at - at % width + width;
        let across: Vec<f32> =
            (0..light.len()).map(|at| blurred(&light, at, 1, row_of(at))).collect();
        let tone = |at| (0.8 * blurred(&across, at, width, 0..across.len()).sqrt()).min(0.6);
        Self { tones: (0..across.len()).map(tone).collect(), width }
    }

    /// Brightens `picture`, which has `width` pixels in a row and `pixels` across a block. Pixels
    /// of the tone `lines` are grid lines, and are left alone.
    pub fn apply(&self, picture: &mut [u8], width: usize, pixels: usize, lines: u8) {
        // For bilinear interpolation: the squares on either side of a pixel, and the second's
        // weight.
        let between = |at: usize, squares: usize| {
            let place = ((at as f32 + 0.5) / (2 * pixels) as f32 - 0.5).max(0.0);
            (place as usize, (place as usize + 1).min(squares - 1), place.fract())
        };
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let columns: Vec<_> = (0..width).map(|x| between(x, self.width)).collect();
        for (y, row) in picture.chunks_mut(width).enumerate() {
            let (above, below, down) = between(y, self.tones.len() / self.width);
            let at = |x: usize| {
                mix(self.tones[above * self.width + x], self.tones[below * self.width + x], down)
            };
            for (pixel, &(left, right, across)) in
                row.iter_mut().zip(&columns).filter(|(pixel, _)| **pixel != lines)
            {
                let tone = mix(at(left), at(right), across) * f32::from(BRIGHTEST) + 0.5;
                *pixel = (*pixel).max(tone as u8);
            }
        }
    }
}
