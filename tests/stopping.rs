//! Stop conditions and statistics.

use std::collections::HashMap;

use lifewarp::{Cells, EngineKind, Fate, Pattern, Point, Start, Topology, Until};
use proptest::prelude::*;
use serde_json::json;

use crate::support::strategies::for_all;
use crate::support::{Folder, Ran, scene, simulation, size};

#[test]
fn outcomes_are_the_same_on_cpu_and_gpu() {
    let known = [
        ("block --until still", json!({"kind": "still", "since": 0, "period": 1})),
        ("diehard --until still", json!({"kind": "extinct", "since": 130, "period": 1})),
        ("blinker --until still", json!({"kind": "periodic", "since": 0, "period": 2})),
        ("blinker --until still -n 51", json!({"kind": "running"})),
        (
            "glider --size 13x11 --until periodic",
            json!({"kind": "periodic", "since": 0, "period": 572}),
        ),
        (
            "glider --size 33x5 --until periodic",
            json!({"kind": "periodic", "since": 0, "period": 660}),
        ),
        (
            "glider --until periodic",
            json!({"kind": "spaceship", "since": 0, "period": 4, "dx": 1, "dy": 1}),
        ),
        ("r-pentomino --until settled", json!({"kind": "settled", "since": 1103, "period": 1})),
        (
            "--soup 0 --size 5 --rule B0/S --until periodic",
            json!({"kind": "periodic", "since": 0, "period": 2}),
        ),
    ];
    let folder = Folder::new();
    for (job, outcome) in known {
        let reports = ["cpu", "gpu", "reference"]
            .map(|engine| folder.report(&format!("{job} --engine {engine}")));
        for report in &reports {
            assert_eq!(
                (&report["outcome"], &report["generation"]),
                (&outcome, &reports[0]["generation"]),
                "{job}"
            );
        }
        if let (Some(since), Some(period)) = (outcome["since"].as_u64(), outcome["period"].as_u64())
        {
            assert_eq!((reports[0]["generation"].as_u64().unwrap() - since) % period, 0, "{job}");
        }
    }
    assert_eq!(folder.report("acorn --until settled")["outcome"]["since"], 5206);
}

#[test]
fn a_lifespan_ends_when_the_cells_settle_though_the_population_did_before() {
    let settling = |start: &Start, engine| {
        let mut life = simulation(start, engine, "");
        let outcome = life.run_until(Until::Settled, None).unwrap().unwrap();
        assert_eq!((outcome.fate, life.generation()), (Fate::Settled, outcome.since + 1000));
        outcome.since
    };
    // Each keeps its population from the start. A glider keeps the whole from ever repeating.
    for (rle, lifespan) in [("o$2o$4bo", 1), ("o$bob2o$2bo$o", 2), ("2b3o2$2b2o$2obo", 4)] {
        let start = Start::pattern(format!("{rle}30$31bo$32bo$30b3o!").parse::<Pattern>().unwrap());
        for engine in [EngineKind::Cpu, EngineKind::HashLife] {
            assert_eq!(settling(&start, engine), lifespan, "{rle}");
        }
    }
    // A ship that is halfway through an edge has not changed.
    for topology in [Topology::Torus, Topology::Klein] {
        let glider = Start::pattern(Pattern::named("glider").unwrap());
        let start = glider.size(size(400, 400)).topology(topology).at(Point::new(200, 397));
        assert_eq!(settling(&start, EngineKind::Cpu), 0);
    }

    // Dean Hickerson's Blom, by the columns of each row.
    let rows: [&[i64]; 5] = [&[0, 11], &[1, 2, 3, 4, 11], &[2, 3, 11], &[10], &[8, 10]];
    let blom = (0..).zip(rows).flat_map(|(y, row)| row.iter().map(move |&x| (Point::new(x, y), 1)));
    assert_eq!(
        settling(&Start::pattern(Cells::new(blom).unwrap().into()), EngineKind::Cpu),
        23_314
    );
    for (name, lifespan) in [("b-heptomino", 148), ("rabbits", 17_331)] {
        assert_eq!(settling(&scene(&[(name, 0, 0)]), EngineKind::Auto), lifespan);
    }
}

#[test]
fn the_cycle_found_is_the_one_that_storing_every_generation_finds() {
    for_all(40, (prop_oneof![5..40u64, 250..400u64], any::<u64>()), |(side, seed)| {
        let start = Start::soup(0.3, seed).size(size(side, side)).topology(Topology::Bounded);
        let (mut plain, mut seen) = (simulation(&start, EngineKind::Cpu, ""), HashMap::new());
        let since = loop {
            match seen.insert(plain.census().unwrap().digest, plain.generation()) {
                Some(since) => break since,
                None => plain.step(1).unwrap(),
            }
        };
        let mut life = simulation(&start, EngineKind::Cpu, "");
        let outcome = life.run_until(Until::Periodic, None).unwrap().unwrap();
        assert_eq!((outcome.since, outcome.period), (since, plain.generation() - since));
        assert_eq!(life.cells().unwrap(), plain.cells().unwrap());
    });
}

#[test]
fn finding_a_period_needs_neither_memory_nor_disk_for_a_copy() {
    let folder = Folder::new();
    // This cycle does not end the run, so the probe has to find its way back.
    let job = "--soup 0.3 --seed 5 --size 400x300 --topology bounded --until still -n 20001";
    let mut cramped = folder.command(&format!("run --json {job} --max-memory 90K"));
    let report = Ran::from(cramped.env("TMPDIR", folder.path("missing")).output().unwrap()).json();
    let roomy = folder.report(job);
    assert_eq!((&report["generation"], &report["digest"]), (&20001.into(), &roomy["digest"]));
}

#[test]
fn a_period_longer_than_the_kept_samples_is_found() {
    let outcome = &Folder::new().report("glider --size 211x199 --until periodic")["outcome"];
    assert_eq!(*outcome, json!({"kind": "periodic", "since": 0, "period": 4 * 211 * 199}));
}

#[test]
fn statistics_have_a_row_every_k_generations_and_a_labelled_plot() {
    let folder = Folder::new();
    folder.report("gosper-gun -n 100 --every 30 --stats gun.csv --plot gun.svg");
    assert_eq!(folder.text("gun.csv"), "generation,population\n0,36\n30,41\n60,46\n90,51\n");
    assert!(
        ["Generation", "Population", "<polyline"]
            .iter()
            .all(|part| folder.text("gun.svg").contains(part))
    );
}

#[test]
fn statistics_end_where_the_report_does() {
    let folder = Folder::new();
    let report = folder.report(
        "--soup 0.05 --size 600 --topology bounded --until periodic --stats soup.csv --verify",
    );
    let rows = folder.text("soup.csv");
    assert_eq!(
        rows.lines().last().unwrap(),
        format!("{},{}", report["generation"], report["population"])
    );
    assert_eq!(rows.lines().count() as u64, report["generation"].as_u64().unwrap() + 2);
}

#[test]
fn a_cycle_is_reported_exactly_if_it_has_closed_by_the_limit() {
    let folder = Folder::new();
    for job in [
        "--soup 0.5 --size 1024 --rule B3/S012345678 --until still",
        "--soup 0.5 --size 512 --seed 1 --until periodic",
        "--soup 0.5 --size 512 --seed 1 --until settled",
        "--soup 0.02 --size 700 --topology bounded --until periodic --engine gpu",
        "glider --size 13x11 --until settled",
        "glider --size 211x199 --until periodic",
        "copperhead --until settled",
    ] {
        let whole = folder.report(job);
        let closing = whole["generation"].as_u64().unwrap();
        assert_ne!(whole["outcome"]["kind"], "settled", "{job}");
        assert_eq!(
            folder.report(&format!("{job} -n {}", closing - 1))["outcome"]["kind"],
            "running",
            "{job}"
        );
        for limit in [closing, closing + 7] {
            let report = folder.report(&format!("{job} -n {limit}"));
            assert_eq!(
                (&report["outcome"], &report["digest"]),
                (&whole["outcome"], &whole["digest"]),
                "{job}"
            );
        }
    }
}

/// Blocks make the pattern large, so that its samples are far apart, and keep its population steady.
#[test]
fn a_long_period_is_found_at_the_limit_between_coarse_samples() {
    let blocks =
        (0..6).flat_map(|row| (0..230).map(move |column| ("block", 4 * column, 30 + 4 * row)));
    for (ship, period) in [("lwss", 1840), ("loafer", 6440)] {
        let parts: Vec<_> =
            [("diehard", 400, 90), (ship, 10, 5)].into_iter().chain(blocks.clone()).collect();
        let start = scene(&parts).size(size(920, 140));
        for (limit, expected) in [(129 + period, None), (130 + period, Some((130, period)))] {
            let outcome = simulation(&start, EngineKind::Cpu, "")
                .run_until(Until::Periodic, Some(limit))
                .unwrap();
            assert_eq!(outcome.map(|outcome| (outcome.since, outcome.period)), expected, "{ship}");
        }
    }
}

#[test]
fn a_ship_that_will_meet_something_has_not_settled() {
    let folder = Folder::new();
    folder.write("far.rle", "bo$2bo$3o900$900b2o$900b2o!");
    for job in ["glider --size 1000 --topology bounded", "far.rle --size 4000", "far.rle"] {
        let (settled, periodic) = (
            folder.report(&format!("{job} --until settled")),
            folder.report(&format!("{job} --until periodic")),
        );
        assert!(periodic["outcome"]["since"].as_u64().unwrap() > 1900, "{job}");
        assert_eq!(settled["outcome"], periodic["outcome"], "{job}");
        assert_eq!(
            folder.report(&format!("{job} --until settled -n 1500"))["outcome"]["kind"],
            "running"
        );
    }
    let alone = folder.report("glider --size 1000 --until settled");
    assert_eq!(
        (&alone["outcome"], &alone["generation"]),
        (&json!({"kind": "settled", "since": 0, "period": 1}), &1000.into())
    );
}

/// The limit may come before any sample has shown a steady population.
#[test]
fn a_large_pattern_has_settled_exactly_if_the_limit_is_far_enough() {
    let blocks = (0..70 * 70).map(|index| ("block", 4 * (index % 70), 100 + 4 * (index / 70)));
    let others = [("diehard", 100, 50), ("pentadecathlon", 200, 50), ("glider", 400, 400)];
    let start = scene(&blocks.chain(others).collect::<Vec<_>>());
    let run = |limit| {
        let mut life = simulation(&start, EngineKind::Cpu, "");
        let outcome = life.run_until(Until::Settled, limit).unwrap();
        (outcome.map(|outcome| (outcome.since, outcome.period)), life.generation())
    };
    let (found, last) = ((130, 15), 130 + 1020);
    assert_eq!(run(None), (Some(found), last));
    assert_eq!(run(Some(last)), (Some(found), last));
    assert_eq!(run(Some(last - 1)), (None, last - 1));
}

#[test]
fn short_limits_add_up_to_a_cycle() {
    let mut life = simulation(&scene(&[("pentadecathlon", 0, 0)]), EngineKind::Cpu, "");
    let mut period = || life.run_until(Until::Periodic, Some(4)).unwrap().map(|found| found.period);
    assert_eq!([period(), period(), period(), period()], [None, None, None, Some(15)]);
}

#[test]
fn a_ship_that_leaves_a_boundary_cell_is_noticed_by_a_short_limit() {
    let folder = Folder::new();
    folder.write("marked.rle", "x = 0, y = 0, rule = LifeHistory\nF9$10.A$11.A$9.3A!");
    let outcome = &folder.report("marked.rle --until periodic -n 100")["outcome"];
    assert_eq!(*outcome, json!({"kind": "spaceship", "since": 0, "period": 4, "dx": 1, "dy": 1}));
}

/// Neither of these would end if every stretch of its generations were looked at.
#[test]
fn a_far_limit_is_reached_once_there_is_nothing_to_watch() {
    let folder = Folder::new();
    assert_eq!(folder.report("r-pentomino --until periodic -n 1e18")["population"], 116);
    let resume = |more: &str| folder.report(&format!("gosper-gun --checkpoint gun.lwc {more}"));
    resume("--until periodic --to 100");
    resume("--to 1e12");
    assert_eq!(resume("--until periodic --to 1000000000010")["outcome"]["kind"], "running");
}

#[cfg(unix)]
#[test]
fn a_run_that_waits_for_a_gun_to_settle_says_that_it_may_not_end() {
    let folder = Folder::new();
    let job = "run gosper-gun --until settled";
    folder.interrupt(job, "INT", || folder.text("errors").contains("give -n or --max-population"));
    assert_eq!(folder.text("errors").matches("still growing").count(), 1);
    let said = folder.run(&format!("{job} -n 150000")).ok().err;
    assert!(!said.contains("still growing"), "{said}");
}

#[test]
fn a_pattern_that_can_never_repeat_is_pointed_to_settled() {
    let folder = Folder::new();
    for condition in ["periodic", "still"] {
        let ran = folder.run(&format!("run r-pentomino --until {condition} -o last.rle"));
        ran.fails(2, &["never repeat", "--until settled", "saved in last.rle"]);
    }
    for limit in [2000, 9000] {
        let ran = folder.run(&format!("run r-pentomino --until periodic -n {limit}")).ok();
        assert!(ran.err.contains("--until settled") && ran.out.contains(",000\n"), "{}", ran.err);
    }
}

/// Without the grid's edges the ant would build its highway, which the proof must not follow.
#[test]
fn waiting_for_an_ant_to_repeat_ends_at_the_limit() {
    let folder = Folder::new();
    for job in ["langtons-ant --size 16 -n 300000", "langtons-ant -n 100000"] {
        let watched = folder.report(&format!("{job} --until periodic"));
        assert_eq!(watched["outcome"]["kind"], "running");
        assert_eq!(watched["digest"], folder.report(job)["digest"]);
    }
}
