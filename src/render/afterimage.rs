//! What each block of a picture has lately done, and the tone that this gives it.
//!
//! Activity is how far a block's count has changed since the last look at a generation of the same
//! parity, so that blinkers are ash. It needs nothing of an engine but density maps, and so works at
//! any zoom. The window's twins are `traces`, `contrast` and `tones` in `shaders/draw/`.

use super::look::{Colouring, Look};
use super::palette::{BRIGHTEST, LIVE_TONE, TRAIL_TONE, faintest};
use crate::life::{Blocks, DensityMap};

/// The heat of a block whose count changes by the length of its side.
const UNIT_HEAT: f32 = 16384.0;
/// The contrast is worked out from so many blocks.
const SAMPLES: u32 = 4096;
/// The tone of the oldest cells, and of ash where single cells are seen.
const ASH_TONE: f32 = 0.4;

/// The way from one look to the next.
#[derive(Clone, Copy)]
pub(crate) struct Passage {
    pub generations: u64,
    pub ends_odd: bool,
    /// The share of the heat that the latest change makes up.
    pub weight: f32,
}

impl Passage {
    pub fn new(generations: u64, ends_odd: bool) -> Self {
        Self { generations, ends_odd, weight: if generations == 0 { 0.0 } else { 0.15 } }
    }

    /// The share of a trail that is left. It fades by the frame once frames are far apart.
    pub fn trail_kept(self) -> f32 {
        0.94f32.powi(self.generations.min(3) as i32)
    }
}

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Trace {
    /// At the last even and odd generation: 1 + the count's low 15 bits, or 0 if it was not seen.
    counts: [u16; 2],
    heat_or_age: u16,
    trail: u16,
}

pub(crate) struct Afterimage {
    pub blocks: Blocks,
    pub traces: Vec<Trace>,
    /// As it is at the level of the blocks.
    look: Look,
}

/// The values that are drawn darkest and brightest.
#[derive(Clone, Copy)]
struct Contrast {
    low: f32,
    high: f32,
}

impl Contrast {
    /// `values` are those of the blocks that are not empty.
    fn of(values: impl Iterator<Item = f32>, least_high: f32) -> Self {
        let [count, sum, squares] = values.fold([0.0; 3], |[count, sum, squares], value| {
            [count + 1.0, sum + value, squares + value * value]
        });
        let mean = sum / f32::max(count, 1.0);
        let spread = (squares / count.max(1.0) - mean * mean).max(0.0).sqrt();
        // Weighed by themselves, the values have a mean that a sea of zeros does not lower.
        let high = (squares / sum.max(1e-20) + 2.0 * spread).max(least_high);
        Self { low: (mean - 0.5 * spread).clamp(0.0, 0.95 * high), high }
    }

    fn share(self, value: f32) -> f32 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }
}

impl Afterimage {
    pub fn new(blocks: Blocks, look: Look) -> Self {
        Self { blocks, look, traces: vec![Trace::default(); blocks.rect.area() as usize] }
    }

    fn side(&self) -> f32 {
        2f32.powi(self.blocks.level as i32)
    }

    /// Looks at `map`, which has its blocks.
    pub fn take(&mut self, map: &DensityMap, passage: Passage) {
        let (is_near, side) = (self.blocks.level == 0, self.side());
        let elapsed = passage.generations.min(u16::MAX.into()) as u16;
        for (trace, &count) in self.traces.iter_mut().zip(&map.values) {
            let (was_seen, now) = (trace.counts != [0; 2], (count & 0x7fff) as u16 + 1);
            let before = std::mem::replace(&mut trace.counts[usize::from(passage.ends_odd)], now);
            let ahead = now.wrapping_sub(before) & 0x7fff;
            let (change, old) = (ahead.min(0x8000 - ahead), trace.heat_or_age);
            trace.heat_or_age = match self.look.colouring {
                Colouring::Age if is_near && count == 0 => 0,
                // What comes into view is mostly ash.
                Colouring::Age if !was_seen => u16::MAX,
                Colouring::Age if old == 0 || !is_near && before != 0 && change != 0 => 1,
                Colouring::Age => old.saturating_add(elapsed),
                _ if before == 0 => old,
                _ => {
                    let least = 0.004 * f32::from(change.min(1));
                    let heat = (f32::from(change) / side).clamp(least, 3.9) * UNIT_HEAT;
                    (f32::from(old) + (heat - f32::from(old)) * passage.weight) as u16
                }
            };
            trace.trail = (f32::from(trace.trail) * passage.trail_kept()) as u16;
        }
    }

    /// The blocks that stand for all. They are spread evenly, but on no lattice that a pattern may share.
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

    /// The tone of each block of `map`, which also renews their trails.
    pub fn tones(&mut self, map: &DensityMap) -> Vec<u8> {
        let (is_near, side, look) = (self.blocks.level == 0, self.side(), self.look);
        let filled = self.samples().filter(|&index| map.values[index] != 0);
        let heat_of = |trace: &Trace| f32::from(trace.heat_or_age) / UNIT_HEAT;
        let counts = Contrast::of(filled.clone().map(|index| map.values[index] as f32), 1.0);
        let heats =
            Contrast::of(filled.map(|index| heat_of(&self.traces[index])), (0.4 / side).max(0.002));
        let faintest = faintest(map.total() as f64 / self.blocks.cells().area() as f64);

        let tone = |(trace, &count): (&mut Trace, &u32)| {
            let (density, heat) = (counts.share(count as f32), heats.share(heat_of(trace)));
            let ash = if is_near { ASH_TONE } else { faintest - 0.18 + 0.26 * density };
            let own = match look.colouring {
                Colouring::Activity if count == 0 => 0.6 * TRAIL_TONE * heat,
                _ if count == 0 => 0.0,
                Colouring::Activity => ash + (1.0 - ash) * heat,
                Colouring::Age => {
                    let doublings = f32::from(trace.heat_or_age.max(1)).log2();
                    let youth = (1.0 - doublings / if is_near { 6.0 } else { 11.0 }).max(0.0);
                    ash + (1.0 - ash) * youth * if is_near { 1.0 } else { youth }
                }
                _ if is_near => LIVE_TONE,
                _ => LIVE_TONE * (faintest + (1.0 - faintest) * density),
            };
            if look.has_trails && count != 0 {
                trace.trail = trace.trail.max((own / LIVE_TONE * 65535.0) as u16);
            }
            let trail = TRAIL_TONE * f32::from(trace.trail) / 65535.0;
            (own.max(trail) * f32::from(BRIGHTEST) + 0.5) as u8
        };
        self.traces.iter_mut().zip(&map.values).map(tone).collect()
    }
}
