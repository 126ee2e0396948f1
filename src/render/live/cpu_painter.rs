//! Colours each density map on the CPU, for a front end that has no GPU to draw with.
//!
//! It does the work of `ColourPass`. The result is an image with about a pixel for each block, which
//! the front end enlarges to its canvas.

use super::colour_pass::{ColourParams, ColourTableCache};
use crate::life::{Blocks, DensityMap, Point, Rule};
use crate::render::glow::Glow;
use crate::render::palette::{Rgb, faintest, tone};
use crate::render::{ActivityBuffer, Style, mixed_colours};

/// A glow is drawn at several pixels a block, so that it looks smooth, up to this many pixels in all.
const MAX_GLOW_PIXELS: f64 = 400_000.0;

/// Pixels of red, green, blue and opacity, row by row.
pub(crate) struct Image {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    /// One pixel for each block of `map`, in plain colours. Empty blocks are transparent.
    pub fn of_live_cells(map: &DensityMap, style: Style, rule: Rule) -> Self {
        const FAINTEST: f32 = 0.6;
        let (style, level) = (style.plain(), map.blocks.level);
        let colours = match map.colours {
            Some(_) => style.colours(level, rule, FAINTEST),
            None => style.palette(rule).tones(level, rule, FAINTEST),
        };
        let mut image =
            Self::of_tones(&plain_tones(map, &colours, FAINTEST), map.blocks, 1, &colours);
        for (pixel, _) in image.pixels.iter_mut().zip(&map.values).filter(|(_, value)| **value == 0)
        {
            *pixel = [0; 4];
        }
        image
    }

    fn of_tones(tones: &[u8], blocks: Blocks, block_pixels: usize, colours: &[Rgb; 256]) -> Self {
        let opaque = colours.map(|[red, green, blue]| [red, green, blue, u8::MAX]);
        Self {
            size: [blocks.rect.width, blocks.rect.height]
                .map(|side| side as u32 * block_pixels as u32),
            pixels: tones.iter().map(|&tone| opaque[usize::from(tone)]).collect(),
        }
    }
}

#[derive(Default)]
pub(crate) struct CpuPainter {
    /// The history of the last map's blocks, and the style that it was kept for.
    history: Option<(ActivityBuffer, Style)>,
    mixtures: ColourTableCache,
}

impl CpuPainter {
    /// Replaces the blocks' history with one that was computed ahead. It shows from the next map on.
    pub fn set_activity(&mut self, activity: ActivityBuffer) {
        if let Some((history, _)) = &mut self.history {
            *history = activity;
        }
    }

    /// `block_pixels` is the width at which a block will be shown.
    pub fn colour(&mut self, map: &DensityMap, params: ColourParams, block_pixels: f64) -> Image {
        let (blocks, ColourParams { rule, population, .. }) = (map.blocks, params);
        let style = params.style.at(blocks.level, rule);
        let faintest = faintest(population, blocks);
        let colours = match map.colours {
            Some(_) => self.mixtures.colours(style, blocks.level, rule),
            None => style.colours(blocks.level, rule, faintest),
        };
        let before = self
            .history
            .take()
            .filter(|(_, old)| params.continues_run && old.colouring == style.colouring);
        if !style.is_graded() {
            return Image::of_tones(&plain_tones(map, &colours, faintest), blocks, 1, &colours);
        }

        let mut history = ActivityBuffer::new(blocks, style);
        if let Some((before, _)) = before {
            copy_shared_blocks(&before, &mut history);
        }
        history.add(map, params.time_step);
        let tones = history.tones(map);
        self.history = Some((history, style));
        if !style.has_glow {
            return Image::of_tones(&tones, blocks, 1, &colours);
        }

        let across = blocks.rect.width as usize;
        let pixels =
            (MAX_GLOW_PIXELS / tones.len() as f64).sqrt().min(block_pixels).max(1.0) as usize;
        let mut glowing = enlarged(&tones, across, pixels);
        Glow::around(&tones, across).apply(&mut glowing, across * pixels, pixels, u8::MAX);
        Image::of_tones(&glowing, blocks, pixels, &colours)
    }
}

fn plain_tones(map: &DensityMap, colours: &[Rgb; 256], faintest: f32) -> Vec<u8> {
    if map.colours.is_some() {
        return mixed_colours::tones(map, colours, faintest);
    }
    // Computing a tone needs `powf`, so those of small counts are looked up.
    let level = map.blocks.level;
    let known: Vec<u8> = (0..=1024).map(|value| tone(value, level)).collect();
    let look_up =
        |&value: &u32| known.get(value as usize).copied().unwrap_or_else(|| tone(value, level));
    map.values.iter().map(look_up).collect()
}

/// Keeps the history of the blocks that are still in view after a pan. A zoom to another level keeps none.
fn copy_shared_blocks(from: &ActivityBuffer, to: &mut ActivityBuffer) {
    let shared = from.blocks.rect.intersection(to.blocks.rect);
    let Some(shared) = shared.filter(|_| from.blocks.level == to.blocks.level) else { return };
    for y in shared.rows() {
        let [old, new] = [from.blocks, to.blocks].map(|blocks| {
            let start = blocks.index(Point::new(shared.x, y)).unwrap_or(0);
            start..start + shared.width as usize
        });
        to.traces[new].copy_from_slice(&from.traces[old]);
    }
}

/// Makes each tone a square of `pixels` a side. A row has `across` tones.
fn enlarged(tones: &[u8], across: usize, pixels: usize) -> Vec<u8> {
    let mut image = Vec::with_capacity(tones.len() * pixels * pixels);
    for row in tones.chunks(across) {
        let start = image.len();
        image.extend(row.iter().flat_map(|&tone| std::iter::repeat_n(tone, pixels)));
        for _ in 1..pixels {
            image.extend_from_within(start..start + across * pixels);
        }
    }
    image
}
