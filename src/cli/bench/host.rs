//! Benchmarks the CPU's share of a GPU job, using a simulated device that computes nothing.

use super::benchmark::Bound::{AtLeast, AtMost};
use super::benchmark::{Benchmark, Measurement, Unit};
use crate::engine::{SimulatedRun, simulate_job, simulate_shard};
use crate::life::Size;
use crate::simulation::SLICE;

const GENERATIONS: u64 = 1000;
/// Each soup's side, and any target for an H100 in cell updates a second over the whole job. The
/// host may take a tenth of the time that the target allows.
const JOBS: [(u32, Option<f64>); 8] = [
    (1024, None),
    (4096, Some(10e12)),
    (8192, None),
    (16_384, Some(30e12)),
    (32_768, None),
    (65_536, Some(38e12)),
    (262_144, Some(38e12)),
    (524_288, Some(38e12)),
];
/// The side of the grid that a cluster divides among its ranks.
const CLUSTER_SIDE: u32 = 1 << 20;

const HOST_TIME: &str = "host time";
const STAGING: &str = "staging";
const EFFICIENCY: &str = "estimated efficiency";
const CAVEAT: &str = "No GPU ran this. The device keeps to an H100's best speed; the host's time is measured, without a driver's.";

fn counts(SimulatedRun { traffic, host_time, .. }: &SimulatedRun) -> Vec<Measurement> {
    vec![
        Measurement::new("submissions", Unit::Count, traffic.submissions as f64),
        Measurement::new("of which on an empty queue", Unit::Count, traffic.on_empty_queue as f64),
        Measurement::new(HOST_TIME, Unit::Seconds, host_time.as_secs_f64()),
        Measurement::new(STAGING, Unit::Bytes, traffic.staging_bytes as f64),
    ]
}

fn host_benchmark(title: String) -> Benchmark {
    let mut benchmark = Benchmark::new(title);
    benchmark.target(STAGING, AtMost(64e6));
    benchmark.notes.push(CAVEAT.into());
    benchmark
}

/// A benchmark for each size within `sides`.
pub(super) fn jobs(sides: &std::ops::RangeInclusive<u32>) -> Vec<Benchmark> {
    let benchmark = |(side, target): (u32, Option<f64>)| {
        let size = Size { width: side, height: side };
        let updates = size.area() as f64 * GENERATIONS as f64;
        let mut benchmark = host_benchmark(format!(
            "The host's side of {GENERATIONS} generations of a {size} soup"
        ));
        benchmark.add(Box::new(move |_| {
            let simulated_run = simulate_job(size, GENERATIONS, SLICE / 2)?;
            let kept = updates / simulated_run.traffic.updates;
            let mut measurements = counts(&simulated_run);
            measurements.push(Measurement::new("share of updates kept", Unit::Ratio, kept));
            Ok(measurements)
        }));
        if let Some(rate) = target {
            benchmark.target(HOST_TIME, AtMost(updates / rate / 10.0));
        }
        benchmark
    };
    JOBS.into_iter().filter(|(side, _)| sides.contains(side)).map(benchmark).collect()
}

/// Compares one rank of a cluster with the same rows run as a job of their own. The grid's side is
/// divided by `scale`.
pub(super) fn shard(ranks: u32, scale: u32) -> Benchmark {
    let side = CLUSTER_SIDE / scale;
    let size = Size { width: side, height: side / ranks };
    // A few seconds of device time, which is the shortest job that is worth a cluster.
    let generations = u64::from(128 * ranks / scale).max(64);
    let mut benchmark = host_benchmark(format!(
        "One of {ranks} ranks on a {side}x{side} soup, for {generations} generations"
    ));
    benchmark.add(Box::new(move |_| {
        let (alone, shared) =
            (simulate_job(size, generations, SLICE / 2)?, simulate_shard(size, generations)?);
        let seconds = shared.time.as_secs_f64();
        let efficiency = alone.time.div_duration_f64(shared.time);
        let mut measurements = counts(&shared);
        measurements.push(Measurement::new("estimated time", Unit::Seconds, seconds));
        measurements.push(Measurement::new(EFFICIENCY, Unit::Ratio, efficiency));
        Ok(measurements)
    }));
    benchmark.target(EFFICIENCY, AtLeast(0.85));
    benchmark
}
