//! Benchmarks a sweep of small tori against a loop that starts `lifewarp run` for each.

use std::time::Instant;

use super::benchmark::Bound::{AtLeast, AtMost};
use super::benchmark::{Benchmark, Contender, Measurement, Unit};
use super::processes::{ChildRun, this_program};
use crate::error::{Error, Result};

const JOB: [&str; 3] = ["--soup=0.5", "--size=64", "--until=periodic"];

pub(super) fn benchmark(runs: u64) -> Benchmark {
    let mut benchmark = Benchmark::new(format!("{runs} tori of 64x64, until periodic"));
    benchmark.add(swept("sweep", runs));
    benchmark.add(swept("a tenth of them", runs.div_ceil(10)));
    benchmark.add(looped(runs));
    benchmark.ratio("a loop", "sweep", Some(AtLeast(30.0)));
    benchmark.ratio("memory of sweep", "memory of a tenth of them", Some(AtMost(1.5)));
    benchmark
}

/// Runs a sweep in a child process, which prints its CSV rows.
fn sweep(runs: u64) -> Result<ChildRun> {
    let seeds = format!("--seed=0..{}", runs - 1);
    ChildRun::run(this_program()?.arg("sweep").args(JOB).args([&seeds, "--csv=-"]))
}

fn swept(name: &'static str, runs: u64) -> Contender {
    Box::new(move |_| {
        let swept = sweep(runs)?;
        let mut measurements = vec![Measurement::new(name, Unit::Seconds, swept.seconds)];
        measurements.extend(swept.memory(format!("memory of {name}")));
        Ok(measurements)
    })
}

/// Estimates the loop's time from 1% of the runs, and checks their digests against a sweep's.
fn looped(runs: u64) -> Contender {
    Box::new(move |_| {
        let sample = runs.div_ceil(100);
        let rows = String::from_utf8_lossy(&sweep(sample)?.printed).into_owned();
        let header = rows.lines().next().unwrap_or_default();
        let digest_column = header.split(',').position(|name| name == "digest");
        let started = Instant::now();
        for (seed, row) in rows.lines().skip(1).enumerate() {
            let mut run = this_program()?;
            let ran = run.arg("run").args(JOB).args(["--json", &format!("--seed={seed}")]).output();
            let digest = digest_column.and_then(|column| row.split(',').nth(column)).unwrap_or(row);
            if !ran.is_ok_and(|ran| String::from_utf8_lossy(&ran.stdout).contains(digest)) {
                return Err(Error::failed(format!(
                    "no figure is reported, since seed {seed} ends otherwise in a sweep"
                )));
            }
        }
        let seconds = started.elapsed().as_secs_f64() * runs as f64 / sample as f64;
        Ok(vec![Measurement::new("a loop", Unit::Seconds, seconds)])
    })
}
