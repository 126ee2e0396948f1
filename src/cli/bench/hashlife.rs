//! HashLife against Golly's, on patterns from Golly's own collection. Each is a whole process.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::processes::{Exited, this_program};
use super::trial::Bound::{AtLeast, AtMost};
use super::trial::{Contender, Figure, Reading, Results, Trial, Unit};
use crate::error::{Error, Result};
use crate::format::rules::gollys_patterns;
use crate::numbers::parse_big_count;

#[derive(Clone, Copy)]
struct Showpiece {
    file: &'static str,
    generations: &'static str,
    /// As Golly counts it.
    population: &'static str,
    /// Its best step, if that is not the one that it takes by itself.
    gollys_step: Option<u32>,
    /// Whether it is long enough to be timed on two threads.
    is_long: bool,
    algorithm: &'static str,
}

const fn piece(
    file: &'static str,
    generations: &'static str,
    population: &'static str,
    gollys_step: Option<u32>,
) -> Showpiece {
    Showpiece { file, generations, population, gollys_step, is_long: false, algorithm: "HashLife" }
}

const DEMONOID: &str = "HashLife/demonoid-c512-hashlife-friendly.mc.gz";
const PROPAGATOR: &str = "HashLife/linear-propagator-p237228340.mc.gz";

#[rustfmt::skip]
const SHOWPIECES: [Showpiece; 12] = [
    piece("Life/Breeders/spacefiller.rle", "1e30", "250000000000000000000000000008500000000000000000000000000200", None),
    piece("Life/Breeders/slide-breeder.rle", "2^100", "164107234912070085329040247731244249164882572587319364548", None),
    piece("Life/Guns/golly-ticker.rle", "2^32", "8259", None),
    piece("Life/Breeders/p100-H-channel-breeder.rle", "2^30", "226953570277799", Some(1 << 22)),
    piece("HashLife/metacatacryst.mc", "2^28", "533640664", Some(1 << 24)),
    piece("HashLife/metapixel-galaxy.mc.gz", "2^17", "6416346", None),
    piece("Life/Signal-Circuitry/Turing-Machine-3-state.rle", "2^18", "36606", Some(1 << 14)),
    piece("Life/Methuselahs/ark2.rle", "2^19", "223791", Some(1 << 11)),
    piece(DEMONOID, "2^17", "106560", None),
    piece(PROPAGATOR, "2^22", "290152", Some(1 << 18)),
    Showpiece { is_long: true, ..piece(DEMONOID, "2^20", "106639", None) },
    Showpiece { is_long: true, ..piece(PROPAGATOR, "2^25", "290928", Some(1 << 21)) },
];

const fn table(
    file: &'static str,
    generations: &'static str,
    population: &'static str,
    gollys_step: u32,
) -> Showpiece {
    Showpiece { algorithm: "RuleLoader", ..piece(file, generations, population, Some(gollys_step)) }
}

#[rustfmt::skip]
const MANY_STATES: [Showpiece; 9] = [
    table("WireWorld/NickGardner.mcl", "2^16", "8024", 1 << 16),
    table("WireWorld/primes.mc", "2^22", "62037", 1 << 22),
    table("Loops/Langtons-Loops.rle", "2^15", "7401724", 1 << 15),
    table("Loops/Evoloop.rle", "2^13", "72638", 1 << 8),
    table("Self-Rep/Codd/golly-constructor.rle.gz", "2^18", "720026", 1 << 18),
    table("Self-Rep/Devore/Devore-rep.rle", "2^18", "129491", 1 << 18),
    table("Self-Rep/Banks/Banks-IV-constructor.rle.gz", "2^12", "5016139", 1 << 12),
    Showpiece { algorithm: "Generations", ..table("Generations/Sawfish.rle", "2^12", "40152", 1 << 7) },
    Showpiece { algorithm: "Generations", ..table("Generations/SediMental.mcl", "2^10", "1259", 1 << 10) },
];

/// Some patterns, and the engines that are timed on them.
pub(super) struct Programme {
    pieces: &'static [Showpiece],
    /// Each with the least that it is to be faster than Golly by: on each pattern, and on average.
    engines: &'static [(&'static str, f64, f64)],
}

pub(super) const TWO_STATES: Programme =
    Programme { pieces: &SHOWPIECES, engines: &[("hashlife", 2.0, 5.0), ("auto", 1.5, 4.0)] };
pub(super) const MORE_STATES: Programme =
    Programme { pieces: &MANY_STATES, engines: &[("hashlife", 3.0, 3.0)] };

const GOLLY: &str = "Golly";

pub(super) fn run(
    &Programme { pieces, engines }: &Programme,
    rounds: usize,
    is_quick: bool,
    mut report: impl FnMut(Results) -> Result<()>,
) -> Result<()> {
    let Some(folder) = gollys_patterns().filter(|_| super::golly::is_installed()) else {
        let why = "it needs bgolly, and Golly's Patterns folder in GOLLY_PATTERNS";
        return report(Results::left_out("HashLife against Golly's", why));
    };
    let mut logarithms = vec![Vec::new(); engines.len()];
    for &piece in &pieces[..if is_quick { 1 } else { pieces.len() }] {
        let results = trial(piece, engines, &folder.join(piece.file)).run(rounds, !is_quick)?;
        for ((engine, ..), logarithms) in engines.iter().copied().zip(&mut logarithms) {
            let ratio = results
                .figures
                .iter()
                .find(|figure| figure.name == format!("[{GOLLY}] / [{engine}]"));
            logarithms.extend(ratio.map(|ratio| ratio.median.ln()));
        }
        report(results)?;
    }
    let mean = |((engine, _, least), logarithms): ((&str, f64, f64), Vec<f64>)| {
        let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
        Figure::of(
            format!("[{GOLLY}] / [{engine}]"),
            Unit::Ratio,
            vec![mean],
            (!is_quick).then_some(AtLeast(least)),
        )
    };
    let figures = engines.iter().copied().zip(logarithms).map(mean).collect();
    report(Results {
        title: "The geometric mean over those patterns".into(),
        figures,
        notes: Vec::new(),
    })
}

fn trial(piece: Showpiece, engines: &[(&'static str, f64, f64)], file: &Path) -> Trial {
    let mut trial = Trial::new(format!(
        "{} to generation {}, in CPU time on one thread",
        piece.file, piece.generations
    ));
    trial.enter(golly(piece, file.to_owned()));
    for &(engine, least, _) in engines {
        trial.enter(lifewarp(piece, file.to_owned(), engine, 1));
        trial.ratio(GOLLY, engine, Some(AtLeast(least)));
    }
    trial.ratio(
        "hashlife's memory",
        "Golly's memory",
        (piece.algorithm == "HashLife").then_some(AtMost(0.5)),
    );
    if piece.is_long {
        trial.enter(lifewarp(piece, file.to_owned(), "hashlife", 2));
        trial.ratio("hashlife", "two threads, by the clock", Some(AtLeast(1.5)));
    }
    trial
}

fn readings(name: &str, run: &Exited) -> Vec<Reading> {
    let mut readings = vec![Reading::new(name, Unit::Seconds, run.cpu_seconds)];
    readings.extend(run.memory(format!("{name}'s memory")));
    readings
}

fn golly(piece: Showpiece, file: PathBuf) -> Contender {
    Box::new(move |_| {
        let generations = parse_big_count(piece.generations).map_err(Error::input)?;
        let mut command = Command::new("bgolly");
        command.args([
            "-q",
            "-q",
            "-a",
            piece.algorithm,
            "-M",
            "4000",
            "-m",
            &generations.to_string(),
        ]);
        let rules = gollys_patterns().unwrap_or_default().join("../Rules/");
        command.arg("-s").arg(rules);
        command.args(piece.gollys_step.iter().flat_map(|step| ["-i".into(), step.to_string()]));
        Ok(readings(GOLLY, &Exited::run(command.arg(&file))?))
    })
}

fn lifewarp(piece: Showpiece, file: PathBuf, engine: &'static str, threads: usize) -> Contender {
    Box::new(move |_| {
        let mut command = Command::new(this_program()?);
        command.args([
            "run",
            "--json",
            "--to",
            piece.generations,
            "--engine",
            engine,
            "--threads",
            &threads.to_string(),
        ]);
        let run = Exited::run(command.arg(&file))?;
        if !String::from_utf8_lossy(&run.printed)
            .contains(&format!("\"population\":{},", piece.population))
        {
            return Err(Error::Failed(format!(
                "no figure is reported, since {engine} gets another population than Golly for {}",
                piece.file
            )));
        }
        Ok(match threads {
            1 => readings(engine, &run),
            _ => vec![Reading::new("two threads, by the clock", Unit::Seconds, run.seconds)],
        })
    })
}
