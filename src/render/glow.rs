//! The halo around bright cells. The window's twin is `shaders/draw/glow.wgsl`.

use super::palette::BRIGHTEST;

const BLUR: [f32; 5] = [1.0 / 16.0, 0.25, 0.375, 0.25, 1.0 / 16.0];

/// The least tone that anything has, for each square of 2×2 blocks.
pub(super) struct Halo {
    tones: Vec<f32>,
    width: usize,
}

impl Halo {
    /// `tones` are those of blocks, `blocks_across` to a row.
    pub fn around(tones: &[u8], blocks_across: usize) -> Self {
        let width = blocks_across.div_ceil(2);
        let mut light = vec![0.0; width * (tones.len() / blocks_across).div_ceil(2)];
        for (y, row) in tones.chunks(blocks_across).enumerate() {
            for (x, &tone) in row.iter().enumerate() {
                // Ash gives no light.
                let given = (f32::from(tone) / f32::from(BRIGHTEST) - 0.4).max(0.0) / 0.6;
                light[y / 2 * width + x / 2] += given / 4.0;
            }
        }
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

    /// Brightens a picture, `width` pixels to a row and `pixels` to a block, but not its grid `lines`.
    pub fn shine_on(&self, picture: &mut [u8], width: usize, pixels: usize, lines: u8) {
        // The square before a pixel, the one after it, and how far it lies toward that.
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
