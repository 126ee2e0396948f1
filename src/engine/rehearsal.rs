//! A whole job on the stand-in for an H100: the real planner, tables and submissions, and no cells.

use std::time::{Duration, Instant};

use super::cluster::ends::{self, Ends, Post};
use super::gpu::Kernel;
use super::tuning::Tuning;
use super::{Advance, Engine};
use crate::error::{Error, Result};
use crate::gpu::{self, Gpu, Traffic};
use crate::life::{Edges, Point, Rule, Size, Soup, Tally, Universe};

/// What the stepping of a job took. The staging is that of its soup and its report too.
pub(crate) struct Rehearsal {
    pub traffic: Traffic,
    /// Until the device was done. Compiling does not count, as in a run's report.
    pub time: Duration,
    /// The part of that in which the host was not waiting for it.
    pub host_time: Duration,
}

/// A soup under B3/S23, stepped with this `effort` as `lifewarp run` steps it.
pub(crate) fn rehearse(size: Size, generations: u64, effort: Duration) -> Result<Rehearsal> {
    let mut engine = engine(size, "")?;
    timed(&mut *engine, size, |engine| {
        let (mut left, mut compiling) = (generations, Duration::ZERO);
        while left > 0 {
            let called = Instant::now();
            match engine.advance(left, effort)? {
                Advance::By { generations, .. } => left -= generations,
                Advance::Blocked(room) => room.wait()?,
                Advance::Compiling(_) => compiling += called.elapsed(),
                Advance::Distrusted(why) => return Err(Error::Device(why)),
            }
        }
        Ok(compiling)
    })
}

/// The same as one shard of a cluster, whose neighbours are a network away.
pub(crate) fn rehearse_shard(size: Size, generations: u64) -> Result<Rehearsal> {
    let (mut shard, depth) = (engine(size, "")?, ends::depth(size));
    let small = engine(Size::new(size.width.into(), 6 * depth)?, "sleepless")?;
    let mut ends = Ends::new(small, size, depth, Rule::default());
    timed(&mut *shard, size, |shard| {
        for done in (0..generations).step_by(depth as usize) {
            ends.advance(shard, depth.min(generations - done), &Network)?;
        }
        Ok(Duration::ZERO)
    })
}

fn engine(size: Size, tuning: &str) -> Result<Box<dyn Engine>> {
    let (found, rule) = (gpu::stand_in()?, Rule::default().into());
    let tuning: Tuning = format!("tune=never,{tuning}").parse()?;
    let (kernel, universe) =
        (Kernel::choose(found, Some(size), rule, &tuning), Universe::joined(size, Edges::Torus)?);
    Ok(super::gpu::new(Gpu::open(found)?, kernel, universe, rule, &tuning, u64::MAX))
}

/// `step` gives the time that is not to count.
fn timed(
    engine: &mut dyn Engine,
    size: Size,
    step: impl FnOnce(&mut dyn Engine) -> Result<Duration>,
) -> Result<Rehearsal> {
    let device = Gpu::open(gpu::stand_in()?)?.stand_in.clone().unwrap_or_default();
    engine.fill(size.rect(), &Soup::new(0.5, 0)?)?.wait()?;
    let before = device.take_traffic();

    let started = Instant::now();
    let untimed = step(engine)?;
    engine.steps_done()?.wait()?;
    let (time, mut traffic) = (started.elapsed().saturating_sub(untimed), device.take_traffic());

    engine.census(size.rect(), Tally::Everything, Point::default())?.wait()?;
    let after = device.take_traffic();
    traffic.staging_bytes =
        traffic.staging_bytes.max(before.staging_bytes).max(after.staging_bytes);
    Ok(Rehearsal { traffic, time, host_time: time.saturating_sub(traffic.waited) })
}

/// It takes at least as long as 10 GB/s would, and the host copies the rows meanwhile, as MPI does without RDMA.
struct Network;

impl Post for Network {
    fn has_neighbours(&self) -> [bool; 2] {
        [true; 2]
    }

    fn trade(
        &self,
        rows: &[Vec<u32>; 2],
        received: &mut [Vec<u32>; 2],
        work: &mut dyn FnMut(&mut dyn FnMut()) -> Result<()>,
    ) -> Result<()> {
        let arrival = Instant::now() + Duration::from_secs_f64(8.0 * rows[0].len() as f64 / 10e9);
        work(&mut || {})?;
        for (inbox, rows) in received.iter_mut().zip(rows) {
            inbox.copy_from_slice(rows);
            // Empty edges would be passed over, and a soup's are not empty.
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
        // Counts only: each is bounded however slow the host, since a longer effort only merges submissions.
        for (side, least_kept) in [(4096, 0.5), (16_384, 0.8), (65_536, 0.88), (200_000, 0.9)] {
            let size = Size { width: side, height: side };
            let traffic = rehearse(size, 32, Duration::from_secs(3600)).unwrap().traffic;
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
