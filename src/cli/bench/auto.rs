//! Benchmarks `auto` against whichever named engine is fastest at each job. Each run is timed as a
//! whole process, so opening a GPU and changing engines count.

use super::benchmark::Bound::AtMost;
use super::benchmark::{Benchmark, Contender, Measurement, Unit};
use super::processes::{ChildRun, this_program};
use crate::engine::EngineKind::{self, Auto, Cpu, Gpu, HashLife};
use crate::engine::Options;
use crate::error::Error;
use crate::format::rules::gollys_patterns;

const FASTEST: &str = "the fastest of the others";

/// A start, as arguments of `run` or as a file in Golly's collection; the generations; and the
/// engines that have a chance of being fastest.
type Case = (&'static str, u64, &'static [EngineKind]);

const CASES: [Case; 14] = [
    ("--soup 0.5 --size 4096", 1000, &[Cpu, Gpu]),
    ("--soup 0.5 --size 16384", 1000, &[Cpu, Gpu]),
    ("--soup 0.5 --size 16384", 5000, &[Cpu, Gpu]),
    ("--soup 0.5 --size 1024", 100_000, &[Cpu, HashLife]),
    ("--soup 0.5 --size 512 --topology infinite", 10_000, &[Cpu, HashLife]),
    ("--soup 0.5 --size 512 --rule B34/S34", 100_000, &[Cpu]),
    ("Life/Methuselahs/lidka-predecessor.rle", 30_000, &[Cpu, HashLife]),
    ("Life/Puffers/puffer-train.rle", 100_000, &[HashLife]),
    ("Life/Guns/golly-ticker.rle", 10_000, &[Cpu, HashLife]),
    ("Life-Like/coral.rle", 10_000, &[Cpu, HashLife]),
    ("Generations/MeteorGuns.mcl", 20_000, &[Cpu, HashLife]),
    ("Loops/Evoloop-finite.rle", 8192, &[HashLife]),
    ("Loops/SDSR-Loop.rle", 2048, &[Cpu, HashLife]),
    ("Self-Rep/Devore/Devore-rep.rle", 30, &[Cpu, HashLife]),
];

/// `options` give the threads and the tuning. The `gpu` engine takes part only if it `has_a_gpu`.
pub(super) fn benchmarks(options: &Options, has_a_gpu: bool, is_quick: bool) -> Vec<Benchmark> {
    let benchmark = |&(start, generations, engines): &Case| {
        let generations = if is_quick { 32 } else { generations };
        let title = format!("{start}, for {generations} generations");
        let mut arguments: Vec<String> = match gollys_patterns() {
            _ if start.starts_with('-') => start.split(' ').map(String::from).collect(),
            Some(folder) => vec![folder.join(start).display().to_string()],
            None => {
                return Benchmark::left_out(title, "it needs Golly's Patterns in GOLLY_PATTERNS");
            }
        };
        arguments.extend([format!("-n{generations}"), format!("--tuning={}", options.tuning)]);
        arguments.extend(options.threads.map(|threads| format!("--threads={threads}")));
        let engines = engines.iter().copied().filter(|&engine| engine != Gpu || has_a_gpu);

        let mut benchmark = Benchmark::new(title);
        benchmark.add(contender(arguments, engines.collect()));
        benchmark.ratio("auto", FASTEST, Some(AtMost(1.2)));
        benchmark
    };
    CASES[..if is_quick { 1 } else { CASES.len() }].iter().map(benchmark).collect()
}

/// Runs the job under `auto` and then on each of `engines`, which must all get the same digest.
fn contender(arguments: Vec<String>, engines: Vec<EngineKind>) -> Contender {
    Box::new(move |_| {
        let run = |engine: EngineKind| {
            let mut command = this_program()?;
            command.args(["run", "--json", "--digest", "--engine", &engine.to_string()]);
            ChildRun::run(command.args(&arguments))
        };
        let auto = run(Auto)?;
        let mut measurements = vec![Measurement::new("auto", Unit::Seconds, auto.seconds)];
        let mut fastest = f64::INFINITY;
        for &engine in &engines {
            let named = run(engine)?;
            if named.json()["digest"] != auto.json()["digest"] {
                return Err(Error::failed(format!(
                    "no figure is reported, since auto and {engine} get different cells"
                )));
            }
            measurements.push(Measurement::new(engine.to_string(), Unit::Seconds, named.seconds));
            fastest = fastest.min(named.seconds);
        }
        measurements.push(Measurement::new(FASTEST, Unit::Seconds, fastest));
        Ok(measurements)
    })
}
