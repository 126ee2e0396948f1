//! Steps: how long each is, and working on one for a while.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::foresight::{Effort, Seer};
use super::framing::{Leap, longest_exponent};
use super::noted::NoteTaker;
use super::state::{HashLife, UnderWay, Woven};
use super::streams::{Parted, TimedStep, Weaver};
use crate::error::{Error, Result};
use crate::life::tree::{Id, Root};

/// Steps double until one takes this long. Only a finished one can be saved or shown.
const LONG_STEP: Duration = Duration::from_secs(4);
/// Other threads join a step that has taken this long.
const WORTH_SHARING: Duration = Duration::from_millis(2);
/// A helper's way down the tallest tree takes 1.5 MB, and it may help others on that way.
const STACK_BYTES: usize = 16 << 20;

/// One thread's part in an effort. However it ends, even by a panic, the others stop too.
struct Shift<'a>(&'a AtomicBool);

impl Drop for Shift<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl HashLife {
    /// Works for about `effort` toward `limit` more generations, which is at least 1, and gives
    /// those that it has completed. After an error, the cells are those from before the call.
    pub fn leap(&mut self, limit: &BigUint, effort: Duration) -> Result<BigUint> {
        if self.cells.id == Id::EMPTY && !self.rule.fills_the_void() {
            return Ok(limit.clone());
        } else if let Some(period) =
            self.recurrence.period.filter(|&period| *limit >= period.into())
        {
            return Ok(limit - limit % period);
        }
        // The odd remainder goes first, so that steps double as they go and end on the limit.
        let evenness = limit.trailing_zeros().unwrap_or(0);
        let exponent =
            evenness.min(self.longest.min(longest_exponent(self.universe)).into()) as u32;
        let started = Instant::now();
        let Some(mut step) = self.step_of(exponent, started + effort)? else {
            return Ok(BigUint::ZERO);
        };
        let alone = if self.kits.len() > 1 && step.woven.is_none() {
            WORTH_SHARING.saturating_sub(step.spent)
        } else {
            effort
        };
        let future = self.foresee(
            step,
            started + effort.min(if alone.is_zero() { effort } else { alone }),
            alone.is_zero(),
        );
        let landed = future.map(|future| self.landing(step, future));
        step.spent += started.elapsed();
        step.failed_landings += u32::from(matches!(landed, Some(Err(_))));
        self.under_way = Some(step);

        if let Some(Ok(cells)) = landed {
            self.land(cells, step);
            return Ok(BigUint::from(1u8) << exponent);
        }
        let is_stuck = (landed.is_some() || self.forest.is_full()) && !self.make_room();
        if step.woven.is_some() {
            // Merging the two trees may fail again and again, though each collection finds room.
            let is_too_slow = self.streams.is_too_slow(TimedStep { exponent, spent: step.spent });
            if is_stuck || is_too_slow || step.failed_landings > 1 {
                self.streams.give_up(step.spent);
                self.under_way = None;
            }
        } else if is_stuck {
            self.shorten_the_step(exponent)?;
        }
        Ok(BigUint::ZERO)
    }

    /// The generations that the step under way will make.
    pub fn generations_under_way(&self) -> f64 {
        self.under_way.map_or(0.0, |step| f64::from(step.leap.exponent).exp2())
    }

    /// The cell updates that it has made since the last call.
    pub fn take_updates(&mut self) -> u128 {
        self.kits.iter_mut().map(|kit| u128::from(std::mem::take(&mut kit.updates))).sum()
    }

    /// `None` if setting it up must go on after the `deadline`, or if there is room only for a shorter one.
    fn step_of(&mut self, exponent: u32, deadline: Instant) -> Result<Option<UnderWay>> {
        if let Some(step) = self.under_way.filter(|step| step.leap.exponent == exponent) {
            return Ok(Some(step));
        } else if self.cells.level.max(exponent) + 3 > Root::HIGHEST {
            return Err(Error::OutOfMemory(format!(
                "the pattern has grown wider than 2^{} cells",
                Root::HIGHEST - 4
            )));
        }
        let universe = self.universe;
        let leap = self.with_room(|forest, cells| {
            forest.edit_until(deadline, |forest| Leap::new(forest, cells, universe, exponent))
        });
        self.kits.iter_mut().for_each(|kit| kit.in_hand.clear());
        let Ok(leap) = leap else { return self.shorten_the_step(exponent).map(|()| None) };
        Ok(leap.map(|leap| {
            // Pairs take more of the stack for each level, and no stream is so long.
            let weave = self.streams.weave_for(exponent).filter(|_| leap.node.level <= Root::NEAR);
            let woven = weave.map(|weave| Woven { weave, cells: self.parted_like(leap.node) });
            UnderWay { leap, woven, spent: Duration::ZERO, collections: 0, failed_landings: 0 }
        }))
    }

    /// The cells of a leap's node, as the last step parted them if there is room for that.
    fn parted_like(&mut self, node: Root) -> Parted<Id> {
        let mut padded = |root| self.forest.padded(root, node.level).ok().map(|root| root.id);
        let as_they_were = self.streams.parted.and_then(|Parted { rest, northbound }| {
            Some(Parted { rest: padded(rest)?, northbound: padded(northbound)? })
        });
        as_they_were.unwrap_or(Parted::unparted(node.id))
    }

    /// The cells, given the `future` of a step.
    fn landing(&mut self, step: UnderWay, future: Parted<Id>) -> Result<Root> {
        let (forest, universe) = (&mut self.forest, self.universe);
        let rest = step.leap.landing(forest, future.rest, universe)?;
        if future.northbound == Id::EMPTY {
            self.streams.parted = None;
            return Ok(rest);
        }
        let northbound = step.leap.landing(forest, future.northbound, universe)?;
        let cells = forest.merged(rest, northbound)?;
        self.streams.parted = Some(Parted { rest, northbound });
        Ok(cells)
    }

    fn foresee(
        &mut self,
        step: UnderWay,
        deadline: Instant,
        is_shared: bool,
    ) -> Option<Parted<Id>> {
        let Self { forest, kernel, crossings, kits, rule, .. } = self;
        let fills_the_void = rule.fills_the_void();
        let effort =
            Effort { forest, kernel, market: Default::default(), deadline, is_over: false.into() };
        let (Leap { node: Root { id, level }, exponent, within }, crossings) =
            (step.leap, &*crossings);
        let (own, others) = kits.split_first_mut()?;
        if !is_shared {
            let seer = Seer::<false>::new(&effort, own);
            let mut taker = NoteTaker { seer, crossings, exponent, fills_the_void };
            return match step.woven {
                Some(Woven { weave, cells }) => Weaver::new(taker, weave).advance(cells, level),
                None => taker.advance(id, level, within).map(Parted::unparted),
            };
        }
        let effort = &effort;
        std::thread::scope(|scope| {
            for kit in others {
                // A thread that cannot be started is done without.
                let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(
                    scope,
                    move || {
                        let _shift = Shift(&effort.is_over);
                        Seer::<true>::new(effort, kit).help(u32::MAX, || false);
                    },
                );
            }
            let _shift = Shift(&effort.is_over);
            let seer = Seer::<true>::new(effort, own);
            NoteTaker { seer, crossings, exponent, fills_the_void }
                .advance(id, level, within)
                .map(Parted::unparted)
        })
    }

    fn land(&mut self, cells: Root, UnderWay { leap, woven, spent, collections, .. }: UnderWay) {
        (self.cells, self.under_way) = (cells, None);
        let timed = TimedStep { exponent: leap.exponent, spent };
        self.streams.note_step(timed, woven.is_some(), &self.forest, cells);
        self.take_parity(self.kernel.is_odd != (leap.exponent == 0));
        if self.universe.size().is_some() {
            self.recurrence.note_step(1 << leap.exponent, cells);
        }
        if spent > 8 * LONG_STEP {
            self.longest = leap.exponent.saturating_sub(1);
        } else if spent < LONG_STEP && collections < 2 {
            self.longest = self.longest.max(leap.exponent + 1);
        }
    }

    /// For a step that has no room even for what it has in hand.
    fn shorten_the_step(&mut self, exponent: u32) -> Result<()> {
        self.give_up_the_step();
        self.longest = exponent.checked_sub(1).ok_or_else(|| self.forest.out_of_memory())?;
        self.tell_of_collections();
        Ok(())
    }
}
