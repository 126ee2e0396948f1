//! Benchmarks of synchrony and noise, against plain Life on the same engine and against NumPy.

use std::process::Command;

use super::benchmark::Bound::AtLeast;
use super::benchmark::{Benchmark, Contender, Measurement, Unit};
use super::engines::{WARM_UP_GENERATIONS, rate, whole_run};
use super::workload::Workload;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::life::rule::Randomness;
use crate::run::RunOptions;

/// Prints the seconds for one generation, given the side, the synchrony and the noise. It draws only
/// the numbers that it needs, in the quickest form that is fine enough for a small noise.
const NUMPY_STEP: &str = "
import sys, time, numpy as np
side, synchrony, noise = int(sys.argv[1]), float(sys.argv[2]), float(sys.argv[3])
random = np.random.default_rng(0)
grid = random.integers(0, 2, (side, side), np.uint8)
times = []
for _ in range(4):
    started = time.perf_counter()
    rows = grid + np.roll(grid, 1, 0) + np.roll(grid, -1, 0)
    block = rows + np.roll(rows, 1, 1) + np.roll(rows, -1, 1)
    changes = grid ^ ((block == 3) | ((block == 4) & (grid == 1)))
    if synchrony < 1:
        changes &= random.random(grid.shape, np.float32) < synchrony
    if noise > 0:
        changes ^= random.random(grid.shape, np.float32) < noise
    grid ^= changes
    times.append(time.perf_counter() - started)
print(min(times))
";

/// `options` must stop tiles from sleeping, so that Life computes every cell too.
pub(super) fn benchmark(life: Workload, options: &Options) -> Result<Benchmark> {
    let title = format!("{} on {} cells, with synchrony and noise", options.engine, life.area());
    let mut benchmark = Benchmark::new(title);
    let numpy = Command::new("python3").args(["-c", "import numpy"]).output();
    let has_numpy = numpy.is_ok_and(|ran| ran.status.success());
    if !has_numpy {
        benchmark.notes.push("left out: NumPy, since python3 cannot import it".into());
    }
    let generations = WARM_UP_GENERATIONS + life.generations / 8;
    for (synchrony, noise) in [(0.9, 0.0), (1.0, 0.001), (0.9, 0.001)] {
        let randomness = Randomness::new(synchrony, noise, 0)?;
        let workload =
            Workload { rule: life.rule.with_randomness(randomness)?, generations, ..life };
        let name = randomness.describe();
        // Life is timed again just before each case, since the machine's speed drifts.
        let beside = format!("Life, before {name}");
        benchmark.add(rate(&beside, life, options.clone()));
        benchmark.add(rate(&name, workload, options.clone()));
        benchmark.ratio(&name, &beside, Some(AtLeast(0.05)));
        if has_numpy {
            let rival = format!("{name} in NumPy");
            benchmark.add(numpy_step(&rival, life.area().isqrt(), randomness));
            benchmark.ratio(&name, &rival, Some(AtLeast(100.0)));
        }
        if noise == 0.0 {
            let plain = RunOptions { engine: options.clone(), ..RunOptions::default() };
            let averaged = RunOptions { average_from: Some(0), ..plain.clone() };
            benchmark.add(whole_run("a run", workload, plain));
            benchmark.add(whole_run("a run with a time average", workload, averaged));
            benchmark.ratio("a run", "a run with a time average", Some(AtLeast(0.8)));
        }
    }
    Ok(benchmark)
}

/// Measures NumPy's cell updates a second. It has random numbers of its own, so its cells are not
/// compared with ours.
fn numpy_step(name: &str, side: u64, randomness: Randomness) -> Contender {
    let name = name.to_owned();
    Box::new(move |_| {
        let arguments = [side as f64, randomness.synchrony(), randomness.noise()];
        let mut python = Command::new("python3");
        python.args(["-c", NUMPY_STEP]).args(arguments.map(|number| number.to_string()));
        let printed = python.output().map(|ran| ran.stdout).unwrap_or_default();
        let seconds: f64 = String::from_utf8_lossy(&printed)
            .trim()
            .parse()
            .map_err(|_| Error::failed("the step in NumPy failed"))?;
        Ok(vec![Measurement::new(&name, Unit::UpdatesPerSecond, side.pow(2) as f64 / seconds)])
    })
}
