//! The generations around the current one, which a single picture needs for its activity, ages and
//! trails. They are made on a copy.

use num_bigint::BigUint;

use super::{Count, Simulation};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::life::{DensityMap, Rect};
use crate::platform::memory;
use crate::remedy::Remedy;
use crate::render::{Afterimage, Colouring, Look, Passage};

/// Unless it was asked for, no copy is made of more live cells than this.
const MOST_COPIED_UNASKED: u32 = 1 << 28;
/// A block's trace, its count in the copy's density map with room to grow, and its share of a halo.
const AFTERIMAGE_BYTES_PER_BLOCK: u128 = 20;
/// So many looks are taken ahead, so far apart that oscillators of periods 2 and 3 seem still.
const LOOKS_AHEAD: u8 = 4;
const AHEAD_APART: u64 = 6;
/// So many generations back, every one is looked at.
const LATELY: u64 = 64;

impl Simulation {
    /// For a picture of `map`, which counts the current cells of `region`. It is `None` for a plain
    /// look, and where one that `is_asked_for` by nobody would cost too much.
    pub(super) fn afterimage(
        &mut self,
        region: Rect,
        map: &DensityMap,
        look: Look,
        is_asked_for: bool,
    ) -> Result<Option<Afterimage>> {
        if !look.is_graded()
            || !is_asked_for && self.exact_population()?.0 > MOST_COPIED_UNASKED.into()
        {
            return Ok(None);
        }
        let needed = map.blocks.rect.area() * AFTERIMAGE_BYTES_PER_BLOCK;
        if needed > memory::available().into() {
            if !is_asked_for {
                return Ok(None);
            }
            let cause = format!(
                "a picture of activity, ages, trails or a glow needs {} of memory at this scale, which is more than is free",
                crate::numbers::bytes(needed)
            );
            return Err(Error::refusal(cause, Remedy::ShrinkPicture));
        }
        let mut seen = Afterimage::new(map.blocks, look);
        let exposed = match look.colouring {
            _ if look.has_trails => self.look_back(region, &mut seen),
            Colouring::Age => self.look_back(region, &mut seen),
            Colouring::Activity => {
                self.fork().and_then(|copy| copy.look_ahead(region, &mut seen, || true))
            }
            _ => Ok(()),
        };
        match exposed {
            Err(Error::TooLarge(_) | Error::OutOfMemory(_)) if !is_asked_for => Ok(None),
            Err(Error::TooLarge(why) | Error::OutOfMemory(why)) => Err(Error::TooLarge(format!(
                "a picture of activity, ages or trails needs a copy of the cells, but {why}"
            ))),
            exposed => exposed.map(|()| Some(seen)),
        }
    }

    fn is_odd(&self) -> bool {
        self.exact_generation().0.bit(0)
    }

    /// Runs on a little to see what changes, for as long as `goes_on` says so.
    pub(crate) fn look_ahead(
        mut self,
        region: Rect,
        seen: &mut Afterimage,
        goes_on: impl Fn() -> bool,
    ) -> Result<()> {
        // Only the parity matters, and a generation past the last could not be stepped from.
        (self.generation, self.beyond, self.is_edited) =
            (self.is_odd().into(), BigUint::ZERO, true);
        for looks in (0..=LOOKS_AHEAD).take_while(|_| goes_on()) {
            self.leap_while(&Count::from(AHEAD_APART * u64::from(looks.min(1))), &goes_on)?;
            let weight = f32::from(looks.max(1)).recip();
            let passage = Passage { weight, ..Passage::new(AHEAD_APART, self.is_odd()) };
            seen.take(&self.density(region, seen.blocks)?, passage);
        }
        Ok(())
    }

    fn look_back(&mut self, region: Rect, seen: &mut Afterimage) -> Result<()> {
        let (origin, now) = (self.replayable()?, self.exact_generation().0);
        let lived = &now - origin.exact_generation();
        let left = self.built.budget.saturating_sub(self.built.engine.bytes());
        let options = Options { max_memory: Some(left), ..self.options.clone() };
        let mut copy = Self::on_cluster(origin, &options, &self.cluster)?;

        // From far away, ages reach back to 2048 generations.
        let long_ago = (1..=10)
            .rev()
            .map(|step| (LATELY as f64 * 2f64.powf(f64::from(step) / 2.0)) as u64 & !1);
        let is_far = seen.blocks.level > 0;
        let mut last = None;
        for ago in
            long_ago.filter(|_| is_far).chain((0..=LATELY).rev()).filter(|&ago| lived >= ago.into())
        {
            copy.leap(&Count(&now - ago - copy.exact_generation().0))?;
            let map = copy.density(region, seen.blocks)?;
            seen.take(
                &map,
                Passage::new(last.replace(ago).map_or(0, |last| last - ago), copy.is_odd()),
            );
            seen.tones(&map);
        }
        Ok(())
    }
}
