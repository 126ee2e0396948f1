//! Stop conditions and statistics.

use std::collections::HashMap;

use lifewarp::{EngineKind, Start, Topology, Until};
use proptest::prelude::*;
use serde_json::json;

use crate::support::strategies::for_all;
use crate::support::{Folder, Ran, simulation, size};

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
fn the_cycle_found_is_the_one_that_remembering_everything_finds() {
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
fn a_search_needs_neither_memory_nor_disk_for_a_copy() {
    let folder = Folder::new();
    // This cycle does not end the run, so the search has to find its way back.
    let job = "--soup 0.3 --seed 5 --size 400x300 --topology bounded --until still -n 20001";
    let mut cramped = folder.command(&format!("run --json {job} --max-memory 90K"));
    let report = Ran::from(cramped.env("TMPDIR", folder.path("missing")).output().unwrap()).json();
    let roomy = folder.report(job);
    assert_eq!((&report["generation"], &report["digest"]), (&20001.into(), &roomy["digest"]));
}

#[test]
fn a_period_longer_than_the_memory_of_it_is_found() {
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
