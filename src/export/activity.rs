//! Colouring a single picture by activity, age or trails.
//!
//! Those need more than one generation. So a copy of the simulation runs a little ahead to show what
//! is active, or replays the past to show ages and trails.

use crate::error::{Error, Result};
use crate::hint::Hint;
use crate::life::{DensityMap, Rect};
use crate::platform::memory;
use crate::render::{ActivityBuffer, Colouring, Style, TimeStep};
use crate::simulation::{Count, Simulation};

/// A larger population is copied only if the user asked for a colouring that needs it.
const MAX_COPIED_BY_DEFAULT: u32 = 1 << 28;
/// The memory for each block: its history, its count in the copy's density map (with room for that
/// list to grow), and its share of the glow.
const ACTIVITY_BYTES_PER_BLOCK: u128 = 20;
/// How many later generations are sampled for activity.
const SAMPLES_AHEAD: u8 = 4;
/// The distance between those samples. Oscillators of periods 2 and 3 seem still at this distance.
const SAMPLE_INTERVAL: u64 = 6;
/// For ages and trails, each of this many past generations is sampled.
const RECENT_GENERATIONS: u64 = 64;

impl Simulation {
    /// The history of each block of `map`, which counts the current cells of `region`.
    ///
    /// Returns `None` if the style needs none. If it would take too much memory, that is an error
    /// when the style `is_asked_for` by the user, and `None` when it is only the default.
    pub(super) fn activity_buffer(
        &mut self,
        region: Rect,
        map: &DensityMap,
        style: Style,
        is_asked_for: bool,
    ) -> Result<Option<ActivityBuffer>> {
        if !style.is_graded()
            || !is_asked_for && self.exact_population()?.0 > MAX_COPIED_BY_DEFAULT.into()
        {
            return Ok(None);
        }
        let needed = map.blocks.rect.area() * ACTIVITY_BYTES_PER_BLOCK;
        if needed > memory::available().into() {
            if !is_asked_for {
                return Ok(None);
            }
            let cause = format!(
                "a picture of activity, ages, trails or a glow needs {} of memory at this scale, which is more than is free",
                crate::numbers::bytes(needed)
            );
            return Err(Error::refusal(cause, Hint::ShrinkPicture));
        }
        let mut activity = ActivityBuffer::new(map.blocks, style);
        let sampled = match style.colouring {
            by if by == Colouring::Age || style.has_trails => self.look_back(region, &mut activity),
            Colouring::Activity => {
                self.fork().and_then(|copy| copy.look_ahead(region, &mut activity, || true))
            }
            _ => Ok(()),
        };
        match sampled {
            Err(Error::TooLarge(_) | Error::OutOfMemory(_)) if !is_asked_for => Ok(None),
            Err(Error::TooLarge(why) | Error::OutOfMemory(why)) => {
                Err(Error::TooLarge(why.preceded_by(
                    "a picture of activity, ages or trails needs a copy of the cells, but ",
                )))
            }
            sampled => sampled.map(|()| Some(activity)),
        }
    }

    /// Runs this throwaway copy a little ahead, and adds samples to `activity`. It stops early if
    /// `goes_on` returns `false`.
    pub(crate) fn look_ahead(
        mut self,
        region: Rect,
        activity: &mut ActivityBuffer,
        goes_on: impl Fn() -> bool,
    ) -> Result<()> {
        self.reduce_generation_to_parity();
        for sample in (0..=SAMPLES_AHEAD).take_while(|_| goes_on()) {
            self.leap_while(&Count::from(SAMPLE_INTERVAL * u64::from(sample.min(1))), &goes_on)?;
            let weight = f32::from(sample.max(1)).recip();
            let time_step =
                TimeStep { weight, ..TimeStep::new(SAMPLE_INTERVAL, self.now().is_odd()) };
            activity.add(&self.density(region, activity.blocks)?, time_step);
        }
        Ok(())
    }

    /// Replays the pattern on a copy, and adds samples of its past to `activity`.
    fn look_back(&mut self, region: Rect, activity: &mut ActivityBuffer) -> Result<()> {
        let (origin, now) = (self.replayable()?, self.now());
        let age = now.since(&origin.generation);
        let mut copy = self.replay_from(origin)?;

        // How long ago each sample is, the oldest first.
        let mut samples = Vec::new();
        if activity.blocks.level > 0 {
            // Where a block holds many cells, ages reach back 2048 generations, in even steps
            // that shrink by a factor of √2.
            let ago = |step: i32| RECENT_GENERATIONS as f64 * 2f64.powf(f64::from(step) / 2.0);
            samples.extend((1..=10).rev().map(|step| ago(step) as u64 & !1));
        }
        samples.extend((0..=RECENT_GENERATIONS).rev());
        samples.retain(|&ago| age >= ago.into());

        let mut previous = None;
        for ago in samples {
            copy.leap(&Count(now.since(&(copy.now() + ago)).exact()))?;
            let map = copy.density(region, activity.blocks)?;
            let elapsed = previous.map_or(0, |previous| previous - ago);
            activity.add(&map, TimeStep::new(elapsed, copy.now().is_odd()));
            activity.tones(&map);
            previous = Some(ago);
        }
        Ok(())
    }
}
