//! Remembers the recent history of each block, for colouring by activity or age and for trails.
//!
//! A block's *heat* is a moving average of how much its population changes. Each count is compared
//! with the last one at a generation of the same parity, so blinkers stay cold. This needs only
//! density maps, so it works with every engine and at any zoom.
//!
//! The window does the same on the GPU, in `traces`, `contrast` and `tones` in `shaders/draw/`.
//! Keep the two in step.

use super::palette::{BRIGHTEST, LIVE_TONE, TRAIL_TONE, faintest};
use super::style::{Colouring, Style};
use crate::life::{Blocks, DensityMap};

/// The stored heat of a block whose population keeps changing by the length of its side.
const UNIT_HEAT: f32 = 16384.0;
/// The number of blocks from which the contrast is estimated.
const SAMPLES: u32 = 4096;
/// The brightness of the oldest or least active cells at level 0.
const ASH_TONE: f32 = 0.4;

/// The time between one density map and the next.
#[derive(Clone, Copy)]
pub(crate) struct TimeStep {
    pub generations: u64,
    /// Whether the newer map is of an odd generation.
    pub ends_odd: bool,
    /// The weight of the newest change in the moving average of the heat.
    pub weight: f32,
}

impl TimeStep {
    pub fn new(generations: u64, ends_odd: bool) -> Self {
        Self { generations, ends_odd, weight: if generations == 0 { 0.0 } else { 0.15 } }
    }

    /// The factor by which trails fade. At most three generations count, so that trails stay
    /// visible when frames are far apart.
    pub fn trail_kept(self) -> f32 {
        0.94f32.powi(self.generations.min(3) as i32)
    }
}

/// One block's history. The GPU stores the same layout in an `rgba16uint` texel.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct BlockHistory {
    /// The block's count at the last even and the last odd generation, as 1 + its low 15 bits. 0
    /// means that no such generation has been seen.
    counts: [u16; 2],
    /// The age in generations when colouring by age, and otherwise the heat.
    heat_or_age: u16,
    /// The brightness of the trail, where `u16::MAX` is a fresh one.
    trail: u16,
}

/// The history of a rectangle of blocks. For each new density map, call [`Self::add`] and then
/// [`Self::tones`].
pub(crate) struct ActivityBuffer {
    pub blocks: Blocks,
    pub traces: Vec<BlockHistory>,
    /// The style, already resolved for the level of `blocks`.
    style: Style,
}

/// The range of values that is stretched from the darkest tone to the brightest.
#[derive(Clone, Copy)]
struct Contrast {
    low: f32,
    high: f32,
}

impl Contrast {
    /// Estimates the range from the `values` of non-empty blocks. Its top is at least `min_high`.
    fn of(values: impl Iterator<Item = f32>, min_high: f32) -> Self {
        let [count, sum, squares] = values.fold([0.0; 3], |[count, sum, squares], value| {
            [count + 1.0, sum + value, squares + value * value]
        });
        let mean = sum / f32::max(count, 1.0);
        let deviation = (squares / count.max(1.0) - mean * mean).max(0.0).sqrt();
        // `squares / sum` is the mean weighted by the values themselves, which zeros do not lower.
        let high = (squares / sum.max(1e-20) + 2.0 * deviation).max(min_high);
        Self { low: (mean - 0.5 * deviation).clamp(0.0, 0.95 * high), high }
    }

    /// Where `value` lies in the range, from 0 to 1.
    fn share(self, value: f32) -> f32 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }
}

impl ActivityBuffer {
    pub fn new(blocks: Blocks, style: Style) -> Self {
        Self { blocks, style, traces: vec![BlockHistory::default(); blocks.rect.area() as usize] }
    }

    /// The width of a block in cells.
    fn side(&self) -> f32 {
        2f32.powi(self.blocks.level as i32)
    }

    /// Adds the next density map to the history. `map` must cover the same blocks as the buffer.
    pub fn add(&mut self, map: &DensityMap, time_step: TimeStep) {
        let (is_single_cell, side) = (self.blocks.level == 0, self.side());
        let elapsed = time_step.generations.min(u16::MAX.into()) as u16;
        for (history, &count) in self.traces.iter_mut().zip(&map.values) {
            let (was_seen, now) = (history.counts != [0; 2], (count & 0x7fff) as u16 + 1);
            let before =
                std::mem::replace(&mut history.counts[usize::from(time_step.ends_odd)], now);
            // Counts are stored modulo 2^15, so the change is the shorter way round.
            let ahead = now.wrapping_sub(before) & 0x7fff;
            let (change, old) = (ahead.min(0x8000 - ahead), history.heat_or_age);
            history.heat_or_age = match self.style.colouring {
                Colouring::Age if is_single_cell && count == 0 => 0,
                // A block that has just come into view is most likely old ash.
                Colouring::Age if !was_seen => u16::MAX,
                Colouring::Age if old == 0 || !is_single_cell && before != 0 && change != 0 => 1,
                Colouring::Age => old.saturating_add(elapsed),
                _ if before == 0 => old,
                _ => {
                    let least = 0.004 * f32::from(change.min(1));
                    let heat = (f32::from(change) / side).clamp(least, 3.9) * UNIT_HEAT;
                    (f32::from(old) + (heat - f32::from(old)) * time_step.weight) as u16
                }
            };
            history.trail = (f32::from(history.trail) * time_step.trail_kept()) as u16;
        }
    }

    /// The indices of the sampled blocks. They follow a low-discrepancy sequence, because a regular
    /// lattice could line up with a periodic pattern.
    fn samples(&self) -> impl Iterator<Item = usize> + Clone {
        let rect = self.blocks.rect;
        let along = |index: u32, step: u32, length: u64| {
            (u64::from(index.wrapping_mul(step) >> 16) * length) >> 16
        };
        (0..SAMPLES).map(move |index| {
            (along(index, 0x91e1_0da5, rect.height) * rect.width
                + along(index, 0xc13f_a9a9, rect.width)) as usize
        })
    }

    /// Returns the tone of each block of `map`, and renews the trails of those that are not empty.
    pub fn tones(&mut self, map: &DensityMap) -> Vec<u8> {
        let (is_single_cell, side, style) = (self.blocks.level == 0, self.side(), self.style);
        let filled = self.samples().filter(|&index| map.values[index] != 0);
        let heat_of = |history: &BlockHistory| f32::from(history.heat_or_age) / UNIT_HEAT;
        let counts = Contrast::of(filled.clone().map(|index| map.values[index] as f32), 1.0);
        let heats =
            Contrast::of(filled.map(|index| heat_of(&self.traces[index])), (0.4 / side).max(0.002));
        let faintest = faintest(map.total(), self.blocks);

        let tone = |(history, &count): (&mut BlockHistory, &u32)| {
            let (density, heat) = (counts.share(count as f32), heats.share(heat_of(history)));
            let ash = if is_single_cell { ASH_TONE } else { faintest - 0.18 + 0.26 * density };
            let own = match style.colouring {
                Colouring::Activity if count == 0 => 0.6 * TRAIL_TONE * heat,
                _ if count == 0 => 0.0,
                Colouring::Activity => ash + (1.0 - ash) * heat,
                Colouring::Age => {
                    let doublings = f32::from(history.heat_or_age.max(1)).log2();
                    let youth =
                        (1.0 - doublings / if is_single_cell { 6.0 } else { 11.0 }).max(0.0);
                    ash + (1.0 - ash) * youth * if is_single_cell { 1.0 } else { youth }
                }
                _ if is_single_cell => LIVE_TONE,
                _ => LIVE_TONE * (faintest + (1.0 - faintest) * density),
            };
            if style.has_trails && count != 0 {
                history.trail = history.trail.max((own / LIVE_TONE * 65535.0) as u16);
            }
            let trail = TRAIL_TONE * f32::from(history.trail) / 65535.0;
            (own.max(trail) * f32::from(BRIGHTEST) + 0.5) as u8
        };
        self.traces.iter_mut().zip(&map.values).map(tone).collect()
    }
}
