//! Benchmarks against Golly on patterns from its collection, most of which suit HashLife. Each run is
//! timed as a whole process.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::benchmark::Bound::{AtLeast, AtMost};
use super::benchmark::{Benchmark, Contender, Figure, Measurement, Results, Unit, ratio_name};
use super::processes::{ChildRun, this_program};
use super::workload::Workload;
use crate::error::{Error, Result};
use crate::format::rules::gollys_patterns;
use crate::life::Topology;
use crate::numbers::parse_big_count;

#[derive(Clone, Copy)]
struct Case {
    file: &'static str,
    generations: &'static str,
    /// The final population according to Golly, which our result must match.
    population: &'static str,
    /// The step size at which Golly is fastest, if that is not its default.
    gollys_step: Option<u32>,
    /// Whether the case runs long enough to be timed on two threads as well.
    is_long: bool,
    algorithm: &'static str,
}

const fn case(
    file: &'static str,
    generations: &'static str,
    population: &'static str,
    gollys_step: Option<u32>,
) -> Case {
    Case { file, generations, population, gollys_step, is_long: false, algorithm: "HashLife" }
}

const DEMONOID: &str = "HashLife/demonoid-c512-hashlife-friendly.mc.gz";
const PROPAGATOR: &str = "HashLife/linear-propagator-p237228340.mc.gz";

#[rustfmt::skip]
const TWO_STATE_CASES: [Case; 12] = [
    case("Life/Breeders/spacefiller.rle", "1e30", "250000000000000000000000000008500000000000000000000000000200", None),
    case("Life/Breeders/slide-breeder.rle", "2^100", "164107234912070085329040247731244249164882572587319364548", None),
    case("Life/Guns/golly-ticker.rle", "2^32", "8259", None),
    case("Life/Breeders/p100-H-channel-breeder.rle", "2^30", "226953570277799", Some(1 << 22)),
    case("HashLife/metacatacryst.mc", "2^28", "533640664", Some(1 << 24)),
    case("HashLife/metapixel-galaxy.mc.gz", "2^17", "6416346", None),
    case("Life/Signal-Circuitry/Turing-Machine-3-state.rle", "2^18", "36606", Some(1 << 14)),
    case("Life/Methuselahs/ark2.rle", "2^19", "223791", Some(1 << 11)),
    case(DEMONOID, "2^17", "106560", None),
    case(PROPAGATOR, "2^22", "290152", Some(1 << 18)),
    Case { is_long: true, ..case(DEMONOID, "2^20", "106639", None) },
    Case { is_long: true, ..case(PROPAGATOR, "2^25", "290928", Some(1 << 21)) },
];

const fn table(
    file: &'static str,
    generations: &'static str,
    population: &'static str,
    gollys_step: u32,
) -> Case {
    Case { algorithm: "RuleLoader", ..case(file, generations, population, Some(gollys_step)) }
}

#[rustfmt::skip]
const MULTISTATE_CASES: [Case; 9] = [
    table("WireWorld/NickGardner.mcl", "2^16", "8024", 1 << 16),
    table("WireWorld/primes.mc", "2^22", "62037", 1 << 22),
    table("Loops/Langtons-Loops.rle", "2^15", "7401724", 1 << 15),
    table("Loops/Evoloop.rle", "2^13", "72638", 1 << 8),
    table("Self-Rep/Codd/golly-constructor.rle.gz", "2^18", "720026", 1 << 18),
    table("Self-Rep/Devore/Devore-rep.rle", "2^18", "129491", 1 << 18),
    table("Self-Rep/Banks/Banks-IV-constructor.rle.gz", "2^12", "5016139", 1 << 12),
    Case { algorithm: "Generations", ..table("Generations/Sawfish.rle", "2^12", "40152", 1 << 7) },
    Case { algorithm: "Generations", ..table("Generations/SediMental.mcl", "2^10", "1259", 1 << 10) },
];

/// A case that Golly runs with this `algorithm`, and with its default step size.
const fn everyday(
    file: &'static str,
    generations: &'static str,
    population: &'static str,
    algorithm: &'static str,
) -> Case {
    Case { algorithm, ..case(file, generations, population, None) }
}

const LARGER_THAN_LIFE: &str = "Larger than Life";

/// Files that a user might open and run for a moment. They are cases in which Golly was faster than
/// release 0.2.0. Golly 3.3 gave their populations.
#[rustfmt::skip]
const EVERYDAY_CASES: [Case; 10] = [
    everyday("Loops/Evoloop-finite.rle", "8192", "334724", "RuleLoader"),
    everyday("Loops/SDSR-Loop.rle", "4096", "34295", "RuleLoader"),
    everyday("Patersons-Worms/worm-1042020.rle", "2^20", "804941", "RuleLoader"),
    everyday("Self-Rep/Codd/Goucher-replicator.mc.gz", "2^19", "5737593", "RuleLoader"),
    everyday("Turmites/LangtonsAnt_LLRR.rle", "2^18", "2090", "RuleLoader"),
    everyday("WireWorld/primes.mc", "2^17", "62037", "RuleLoader"),
    everyday("Self-Rep/JvN/Hutton-replicator.rle", "2^16", "26070", "JvN"),
    everyday("Larger-than-Life/R100-NN-bug.rle", "128", "11250", LARGER_THAN_LIFE),
    everyday("Larger-than-Life/R100-alien-bug.rle", "1024", "19334", LARGER_THAN_LIFE),
    everyday("Larger-than-Life/BugGun.rle", "2^15", "354", LARGER_THAN_LIFE),
];

/// The side, the edges and the rule of each soup that is timed on one thread and on two.
const THREADED_SOUPS: [(u32, Topology, &str); 2] =
    [(4096, Topology::Bounded, "B3/S23"), (2048, Topology::Torus, "B013568/S01")];

/// Some patterns, and the engines that are timed on them.
pub(super) struct CaseSet {
    cases: &'static [Case],
    /// Each engine's name, its target speedup over Golly on every pattern, and its target for the
    /// geometric mean.
    engines: &'static [(&'static str, f64, f64)],
    /// The most memory that the first engine should take, as a share of Golly's.
    memory_target: f64,
}

pub(super) const TWO_STATES: CaseSet = CaseSet {
    cases: &TWO_STATE_CASES,
    engines: &[("hashlife", 2.0, 6.0), ("auto", 1.5, 4.0)],
    memory_target: 0.5,
};
pub(super) const MORE_STATES: CaseSet =
    CaseSet { cases: &MULTISTATE_CASES, engines: &[("hashlife", 2.0, 4.0)], memory_target: 1.0 };
pub(super) const EVERYDAY: CaseSet =
    CaseSet { cases: &EVERYDAY_CASES, engines: &[("auto", 2.0, 4.0)], memory_target: 1.0 };

const GOLLY: &str = "Golly";

/// Reports each pattern's results, and then each engine's geometric mean speedup.
pub(super) fn run(
    set @ &CaseSet { cases, engines, .. }: &CaseSet,
    rounds: usize,
    is_quick: bool,
    mut report: impl FnMut(Results) -> Result<()>,
) -> Result<()> {
    let Some(folder) = gollys_patterns().filter(|_| super::golly::is_installed()) else {
        let why = "it needs bgolly, and Golly's Patterns folder in GOLLY_PATTERNS";
        return report(Benchmark::left_out("HashLife against Golly's", why).run(0, false)?);
    };
    let mut figures = Vec::new();
    for &case in &cases[..if is_quick { 1 } else { cases.len() }] {
        let benchmark = match find_pattern(&folder, case.file) {
            Some(file) => benchmark(case, set, &file),
            None => Benchmark::left_out(case.file, "this Golly has no pattern of that name"),
        };
        let results = benchmark.run(rounds, !is_quick)?;
        figures.extend(results.figures.iter().map(|figure| (figure.name.clone(), figure.median)));
        report(results)?;
    }
    let mut means = Vec::new();
    for &(engine, _, least) in engines {
        let name = ratio_name(GOLLY, engine);
        let speedups = figures.iter().filter(|(other, _)| *other == name);
        let logarithms: Vec<f64> = speedups.map(|(_, speedup)| speedup.ln()).collect();
        if logarithms.is_empty() {
            continue;
        }
        let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
        let target = (!is_quick).then_some(AtLeast(least));
        means.push(Figure::of(name, Unit::Ratio, vec![mean], target));
    }
    let title = "The geometric mean over those patterns".into();
    report(Results { title, figures: means, notes: Vec::new() })
}

/// The pattern that Golly 3.3 has at `file`. Later versions keep some of them in other folders, or
/// compress others, so any file of the same name will do.
fn find_pattern(patterns: &Path, file: &str) -> Option<PathBuf> {
    let name = |path: &Path| {
        Some(path.file_name()?.to_str()?.trim_end_matches(".gz").to_ascii_lowercase())
    };
    let usual = patterns.join(file);
    if usual.is_file() {
        return Some(usual);
    }
    let entries = walkdir::WalkDir::new(patterns).sort_by_file_name().into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).find(|path| name(path) == name(&usual))
}

fn benchmark(
    case: Case,
    &CaseSet { engines, memory_target, .. }: &CaseSet,
    file: &Path,
) -> Benchmark {
    let mut benchmark = Benchmark::new(format!(
        "{} to generation {}, in CPU time on one thread",
        case.file, case.generations
    ));
    benchmark.add(golly(case, file.to_owned()));
    for &(engine, least, _) in engines {
        benchmark.add(lifewarp(case, file.to_owned(), engine, 1));
        benchmark.ratio(GOLLY, engine, Some(AtLeast(least)));
    }
    let memory = format!("{}'s memory", engines[0].0);
    benchmark.ratio(&memory, "Golly's memory", Some(AtMost(memory_target)));
    if case.is_long {
        benchmark.add(lifewarp(case, file.to_owned(), "hashlife", 2));
        benchmark.ratio("hashlife", "two threads, by the clock", Some(AtLeast(1.5)));
    }
    benchmark
}

/// Times two threads against one, between walls and under a rule with B0.
pub(super) fn threads_on_soups(is_quick: bool) -> Result<Vec<Benchmark>> {
    let mut benchmarks = Vec::new();
    for (side, topology, rule) in THREADED_SOUPS {
        let (side, generations) = if is_quick { (64, 32) } else { (side, 2048) };
        let workload =
            Workload { topology, rule: rule.parse()?, ..Workload::soup(side, generations) };
        let mut benchmark = Benchmark::new(format!(
            "HashLife on a {side}x{side} soup ({topology}, {rule}) for {generations} generations, by the clock"
        ));
        for (name, threads) in [("one thread", "1"), ("two threads", "2")] {
            benchmark.add(Box::new(move |digests| {
                let mut command = this_program()?;
                command.args(["run", "--json", "--engine=hashlife", "--threads", threads]);
                let run = ChildRun::run(command.args(workload.arguments()))?;
                let report: serde_json::Value =
                    serde_json::from_slice(&run.printed).unwrap_or_default();
                digests.record(
                    &workload,
                    "hashlife",
                    report["digest"].as_str().unwrap_or("none"),
                )?;
                Ok(vec![Measurement::new(name, Unit::Seconds, run.seconds)])
            }));
        }
        benchmark.ratio("one thread", "two threads", Some(AtLeast(1.5)));
        benchmarks.push(benchmark);
    }
    Ok(benchmarks)
}

fn measurements(name: &str, run: &ChildRun) -> Vec<Measurement> {
    let mut measurements = vec![Measurement::new(name, Unit::Seconds, run.cpu_seconds)];
    measurements.extend(run.memory(format!("{name}'s memory")));
    measurements
}

fn golly(case: Case, file: PathBuf) -> Contender {
    Box::new(move |_| {
        let generations = parse_big_count(case.generations).map_err(Error::input)?;
        let mut command = Command::new("bgolly");
        command.args(["-q", "-q", "-a", case.algorithm, "-M", "4000"]);
        command.arg("-m").arg(generations.to_string());
        let rules = gollys_patterns().unwrap_or_default().join("../Rules/");
        command.arg("-s").arg(rules);
        command.args(case.gollys_step.iter().flat_map(|step| ["-i".into(), step.to_string()]));
        Ok(measurements(GOLLY, &ChildRun::run(command.arg(&file))?))
    })
}

fn lifewarp(case: Case, file: PathBuf, engine: &'static str, threads: usize) -> Contender {
    Box::new(move |_| {
        let mut command = this_program()?;
        command.args(["run", "--json", "--to", case.generations, "--engine", engine]);
        command.arg(format!("--threads={threads}"));
        let run = ChildRun::run(command.arg(&file))?;
        if !String::from_utf8_lossy(&run.printed)
            .contains(&format!("\"population\":{},", case.population))
        {
            return Err(Error::failed(format!(
                "no figure is reported, since {engine} gets another population than Golly for {}",
                case.file
            )));
        }
        Ok(match threads {
            1 => measurements(engine, &run),
            _ => vec![Measurement::new("two threads, by the clock", Unit::Seconds, run.seconds)],
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_that_golly_has_moved_is_found() {
        let patterns = tempfile::tempdir().unwrap();
        let moved = patterns.path().join("Life/Growth/spacefiller.rle.gz");
        std::fs::create_dir_all(moved.parent().unwrap()).unwrap();
        std::fs::write(&moved, "").unwrap();
        assert_eq!(find_pattern(patterns.path(), "Life/Breeders/spacefiller.rle"), Some(moved));
        assert_eq!(find_pattern(patterns.path(), "Life/Breeders/slide-breeder.rle"), None);
    }
}
