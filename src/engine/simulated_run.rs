//! Runs a whole job on the simulated H100, for `lifewarp bench host`. The planner, its tables and
//! its submissions are the real ones, but no cells are computed. That shows whether the host could
//! keep a fast GPU busy.

use std::time::Duration;

use super::cluster::ends::{self, Ends, Transport};
use super::gpu::h100_model;
use super::{Advance, Engine};
use crate::error::{Error, Result};
use crate::gpu::{SimulatedH100, SubmissionStats};
use crate::life::{CensusKind, Point, Rule, Size, Soup};
use crate::platform::clock::Instant;

/// The measurements of one job.
pub(crate) struct SimulatedRun {
    /// The submissions of the stepping alone. The peak staging memory also covers filling the soup
    /// and taking the final census.
    pub traffic: SubmissionStats,
    /// From the first step until the device was done. Compiling is left out, as in a run's report.
    pub time: Duration,
    /// The part of `time` in which the host was working, and not waiting for the device.
    pub host_time: Duration,
}

/// Steps a soup on a torus under B3/S23, as `lifewarp run` does. `effort` is the device time to aim
/// for in each submission.
pub(crate) fn simulate_job(size: Size, generations: u64, effort: Duration) -> Result<SimulatedRun> {
    let mut engine = h100_model::engine(size, false)?;
    timed(&mut *engine, size, |engine| {
        let (mut left, mut compiling) = (generations, Duration::ZERO);
        while left > 0 {
            let called = Instant::now();
            match engine.advance(left, effort)? {
                Advance::By { generations, .. } => left -= generations,
                Advance::Blocked(room) => room.wait()?,
                Advance::Compiling(_) => compiling += called.elapsed(),
                Advance::Distrusted(why) => return Err(Error::device(why)),
            }
        }
        Ok(compiling)
    })
}

/// Steps one rank's share of a cluster's grid, trading edge rows with imaginary neighbours.
pub(crate) fn simulate_shard(size: Size, generations: u64) -> Result<SimulatedRun> {
    let (mut shard, depth) = (h100_model::engine(size, false)?, ends::depth(size));
    let small = h100_model::engine(Size::new(size.width.into(), 6 * depth)?, true)?;
    let mut ends = Ends::new(small, size, depth, Rule::default());
    timed(&mut *shard, size, |shard| {
        for done in (0..generations).step_by(depth as usize) {
            ends.advance(shard, depth.min(generations - done), &Network)?;
        }
        Ok(Duration::ZERO)
    })
}

/// Fills `engine` with a soup, and measures `step`, which returns the time that it spent compiling.
fn timed(
    engine: &mut dyn Engine,
    size: Size,
    step: impl FnOnce(&mut dyn Engine) -> Result<Duration>,
) -> Result<SimulatedRun> {
    let (device, _) = SimulatedH100::open()?;
    engine.fill(size.rect(), &Soup::new(0.5, 0)?)?.wait()?;
    let before = device.take_traffic();

    let started = Instant::now();
    let untimed = step(engine)?;
    engine.steps_done()?.wait()?;
    let (time, mut traffic) = (started.elapsed().saturating_sub(untimed), device.take_traffic());

    engine.census(size.rect(), CensusKind::Everything, Point::default())?.wait()?;
    let after = device.take_traffic();
    traffic.staging_bytes =
        traffic.staging_bytes.max(before.staging_bytes).max(after.staging_bytes);
    Ok(SimulatedRun { traffic, time, host_time: time.saturating_sub(traffic.waited) })
}

/// A simulated network of 10 GB/s, which sends each rank's own rows back to it. The host copies the
/// rows itself, as MPI does without RDMA.
struct Network;

impl Transport for Network {
    fn has_neighbours(&self) -> [bool; 2] {
        [true; 2]
    }

    fn exchange(
        &self,
        rows: &[Vec<u32>; 2],
        received: &mut [Vec<u32>; 2],
        work: &mut dyn FnMut(&mut dyn FnMut()) -> Result<()>,
    ) -> Result<()> {
        let arrival = Instant::now() + Duration::from_secs_f64(8.0 * rows[0].len() as f64 / 10e9);
        work(&mut || {})?;
        for (inbox, rows) in received.iter_mut().zip(rows) {
            inbox.copy_from_slice(rows);
            // The engine would skip empty rows, and a real soup's are not empty.
            inbox[0] = 1;
        }
        std::thread::sleep(arrival.saturating_duration_since(Instant::now()));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_takes_few_submissions_and_little_staging_and_keeps_most_of_its_updates() {
        // Nothing here depends on the host's speed: with so long an effort, submissions are as
        // large as they can be. The sheets that were fastest on an H100 keep at most 86%.
        for (side, least_kept) in [(4096, 0.5), (16_384, 0.8), (65_536, 0.84), (200_000, 0.85)] {
            let size = Size { width: side, height: side };
            let traffic = simulate_job(size, 32, Duration::from_secs(3600)).unwrap().traffic;
            let kept = 32.0 * size.area() as f64 / traffic.updates;
            assert!((least_kept..1.0).contains(&kept), "{kept} at {side}");
            assert!((1..=6).contains(&traffic.submissions), "{} at {side}", traffic.submissions);
            assert!(
                (1..64_000_000).contains(&traffic.staging_bytes),
                "{} at {side}",
                traffic.staging_bytes
            );
        }
    }
}
