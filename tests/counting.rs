//! Populations that are counted inside a pass, against the reference's count of each generation.

use std::num::NonZeroU64;
use std::time::Duration;

use lifewarp::EngineKind::{self, Cpu, Gpu, Reference};
use lifewarp::{Limit, Pattern, Point, Run, RunOptions, Start, Topology};
use proptest::prelude::*;
use serde_json::json;

use crate::support::strategies::{for_all, side};
use crate::support::{Folder, scene, size};

const CPUS: [(EngineKind, &str); 3] =
    [(Cpu, ""), (Cpu, "tile-rows=64,isa=baseline,generations=5"), (Cpu, "late")];
const GPUS: [(EngineKind, &str); 2] =
    [(Gpu, "tile-rows=64,generations=4"), (Gpu, "hardware,tile-rows=64,texture=64")];

struct Counted {
    rows: String,
    /// The cell updates that were computed on the way to generation 512, and after it.
    early_updates: u128,
    late_updates: u128,
}

fn counted(
    start: &Start,
    (engine, tuning): (EngineKind, &str),
    generations: u64,
    every: u64,
) -> Counted {
    let (folder, mut options) = (Folder::new(), RunOptions::default());
    (options.engine, options.limit) = (engine.into(), Some(Limit::After(generations)));
    (options.stats, options.every) =
        (Some(folder.path("stats.csv")), NonZeroU64::new(every).unwrap());
    options.engine.tuning = tuning.into();
    let mut run = Run::new(start, &options).unwrap();
    while run.progress().generation < 512 && run.advance(Duration::ZERO) {}
    let early_updates = run.progress().updates;
    run.finish().unwrap();
    let late_updates = run.progress().updates - early_updates;
    Counted { rows: folder.text("stats.csv"), early_updates, late_updates }
}

#[track_caller]
fn check(start: &Start, engines: &[(EngineKind, &str)], generations: u64, every: u64) {
    let expected = counted(start, (Reference, ""), generations, every).rows;
    assert_eq!(expected.lines().count() as u64, 2 + generations / every);
    for &engine in engines {
        let found = counted(start, engine, generations, every).rows;
        let first = found.lines().zip(expected.lines()).find(|(found, expected)| found != expected);
        assert!(found == expected, "{engine:?} differs, first at {first:?}");
    }
}

#[test]
fn every_generation_of_a_soup_is_counted_on_cpu_and_gpu() {
    let edges = prop::sample::select(vec![Topology::Torus, Topology::Bounded]);
    let rules = prop::sample::select(vec!["B3/S23", "B3/S012345678", "B0123478/S34678"]);
    for_all(
        40,
        (side(), side(), &edges, rules, 1..70u64, 1..4u64),
        |(width, height, edges, rule, generations, every)| {
            let start = Start::soup(0.4, width)
                .size(size(width, height.min(300_000 / width)))
                .topology(edges);
            let start = start.rule(rule.parse().unwrap());
            check(&start, &[CPUS[0], CPUS[1]], generations, every)
        },
    );
    for (width, height, topology) in [(1101, 1100, Topology::Bounded), (37, 33, Topology::Torus)] {
        let start = Start::soup(0.4, 1).size(size(width, height)).topology(topology);
        check(&start, &[(Gpu, ""), (Gpu, "hardware"), (Gpu, "hardware,strips=64")], 64, 1);
    }
}

#[test]
fn sheets_of_every_kind_count_each_generation_on_the_gpu() {
    let forms = [
        (Gpu, "hardware,sheet=2,sheet-workgroup=96,barriers=1,generations=4"),
        (Gpu, "hardware,sheet=6,barriers=0,generations=8"),
    ];
    let start = Start::soup(0.4, 1).size(size(90, 100)).rule("Star Wars".parse().unwrap());
    check(&start, &forms, 24, 1);
}

#[test]
fn a_full_grid_overflows_no_count_on_cpu_and_gpu() {
    let full = Start::soup(1.0, 0).size(size(960, 600)).rule("B/S8".parse().unwrap());
    check(&full, &[CPUS[0], CPUS[1], (Cpu, "isa=baseline"), (Gpu, "generations=4")], 48, 1);
}

#[test]
fn sleeping_bands_are_counted_as_they_wake_and_fall_asleep_on_cpu_and_gpu() {
    let engines = [&CPUS[..], &GPUS].concat();
    for topology in [Topology::Torus, Topology::Bounded] {
        check(&Start::soup(0.06, 3).size(size(1030, 270)).topology(topology), &engines, 801, 1);
    }
    for_all(4, (0..8i64, 1200..1700u64), |(aside, generations)| {
        let parts = [
            ("glider", -200, -200),
            ("figure-eight", 150 + aside, 150),
            ("galaxy", -400, -100),
            ("lwss", 300, -95),
        ];
        check(&scene(&parts), &engines, generations, 1);
    });
    check(&scene(&[("acorn", 0, 0)]), &[CPUS[0], CPUS[2], (Gpu, "")], 2048, 1);
}

/// Such a tile looks empty to every change scan.
#[test]
fn a_spark_that_crosses_into_an_empty_tile_is_counted_on_cpu_and_gpu() {
    // A figure eight is six cells across in its first phase, and ten in its widest.
    let parts = [
        ("figure-eight", 0, 0),
        ("figure-eight", -6, 506),
        ("glider", -160, -150),
        ("glider", 700, 300),
    ];
    check(&scene(&parts), &[&CPUS[..], &GPUS].concat(), 1000, 1);
}

#[test]
fn ships_at_the_speed_of_light_are_counted_on_cpu_and_gpu() {
    let moons: Pattern = "bo40bo$o42bo$o42bo$bo40bo30$20bo2bo$21b2o3$2o$2o!".parse().unwrap();
    let start = Start::pattern(moons).at(Point::new(-20, -20)).rule("B2/S".parse().unwrap());
    check(&start, &[CPUS[0], CPUS[2], GPUS[1]], 320, 1);
}

#[test]
fn counting_wakes_no_sleeping_band_on_cpu_and_gpu() {
    let start = scene(&[("galaxy", 0, 0), ("blinker", 470, 60), ("mold", -2000, 700)]);
    for engine in [CPUS[0], CPUS[2], GPUS[1]] {
        let long = counted(&start, engine, 200_000, 1);
        assert!(
            long.early_updates > 0 && long.late_updates == 0,
            "{engine:?}: {}",
            long.late_updates
        );
        let populations: Vec<&str> =
            long.rows.lines().filter_map(|row| Some(row.split_once(',')?.1)).skip(1).collect();
        assert!(populations.len() == 200_001 && populations[8..] == populations[..200_001 - 8]);
        assert_ne!(populations[0], populations[1]);
    }
}

#[test]
fn counts_continue_through_verification_a_checkpoint_and_another_engine() {
    let (folder, job) = (Folder::new(), "acorn --until settled --stats");
    let whole = folder.report(&format!("{job} whole.csv --engine reference"));
    let mut last = json!(null);
    for part in [
        "-n 333 --verify --engine cpu",
        "-n 512 --engine gpu --tuning hardware",
        "-n 5900 --tuning late",
        "",
    ] {
        last = folder.report(&format!("{job} parts.csv --checkpoint job.lwc {part}"));
    }
    assert!(folder.text("parts.csv") == folder.text("whole.csv"));
    assert_eq!((&last["generation"], &last["outcome"]), (&whole["generation"], &whole["outcome"]));
}

/// These are release 1's answers, which it found by hashing the cells in every generation.
#[test]
fn a_settling_run_still_finds_a_true_cycle_and_only_once_it_has_closed() {
    let folder = Folder::new();
    for (job, kind, generation) in [
        ("pulsar -n 3", "periodic", 3),
        ("pulsar -n 2", "running", 2),
        ("glider -n 3", "running", 3),
        ("glider -n 5", "spaceship", 4),
        ("loafer -n 100", "spaceship", 7),
        ("queen-bee-shuttle -n 59", "periodic", 30),
        ("diehard -n 129", "running", 129),
        ("diehard -n 130", "extinct", 130),
        ("pi-heptomino -n 174", "running", 174),
        ("pi-heptomino -n 175", "periodic", 175),
        ("glider --size 13x11", "periodic", 572),
        ("glider --size 13x11 -n 571", "running", 571),
        ("glider --size 13x11 -n 572", "periodic", 572),
        // Its population has period 4, and equals its last at many shorter distances.
        (
            "--soup 0.1 --seed 36 --size 257x63 --topology infinite --rule B3678/S34678 -n 34",
            "periodic",
            34,
        ),
        ("r-pentomino", "settled", 2103),
    ] {
        for engine in ["--engine cpu", "--tuning late", "--engine reference"] {
            let report = folder.report(&format!("{job} --until settled {engine}"));
            assert_eq!(
                (&report["outcome"]["kind"], &report["generation"]),
                (&json!(kind), &json!(generation)),
                "{job} {engine}"
            );
        }
    }
}
