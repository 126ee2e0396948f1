//! Patterns and generations that only HashLife's quadtree can hold: in files, checkpoints and reports.

use std::process::Stdio;

use lifewarp::{Pattern, Simulation, Start};
use serde_json::json;

use crate::support::{Folder, Running, in_project, wait_until};

/// A square of this level, with a blinker in every 8×8 cells.
fn blinkers(level: u32) -> String {
    let nodes = (4..=level).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3));
    format!("[M2]\n#R B3/S23\n$$$..***$\n{}", nodes.collect::<String>())
}

/// The report as text, since its numbers may be too large to parse.
fn report(folder: &Folder, arguments: &str) -> String {
    let text = folder.run(&format!("run --json {arguments}")).ok().out;
    text.split(",\"engine\"").next().unwrap().to_owned()
}

#[test]
fn a_huge_macrocell_file_runs_draws_and_is_saved_as_a_quadtree() {
    let folder = Folder::new();
    for level in [30, 100] {
        folder.write("vast.mc", blinkers(level));
        let expected = num_bigint::BigUint::from(3u8) << (2 * (level - 3));
        let first = report(&folder, "vast.mc -n 1e6 -o again.mc -o again.lwc -o whole.png");
        assert!(
            first.contains(&format!("\"population\":{expected},"))
                && first.ends_with("\"digest\":null"),
            "{first}"
        );
        for saved in ["again.mc", "again.lwc"] {
            assert!(folder.bytes(saved).len() < 4000);
            assert_eq!(report(&folder, &format!("{saved} -n 0")), first);
        }
        folder.run("convert again.lwc converted.mc").ok();
        assert_eq!(folder.text("converted.mc"), folder.text("again.mc"));
        folder.run("run vast.mc -n 1 -o corner.png --region 0,0,8,8").ok();

        folder.run("run vast.mc -n 1 -o cells.rle").fails(2, &["listed", ".mc"]);
        folder.run("convert vast.mc cells.rle").fails(2, &["listed", ".mc"]);
        folder.run("run vast.mc -n 1 --engine cpu").fails(2, &["listed", "hashlife"]);
        folder
            .run("run vast.mc -n 1 --digest")
            .fails(2, &[if level == 30 { "digest" } else { "64-bit" }]);
    }
}

#[test]
fn a_quadtree_is_placed_as_its_cells_would_be() {
    let folder = Folder::new();
    folder.write("tree.mc", blinkers(11));
    // This is read as cells, since it is no macrocell file.
    folder.run("convert tree.mc cells.rle").ok();
    for place in [
        "",
        "--at 5,-1003",
        "--size 2100x2050",
        "--size 2200 --topology bounded --at 3,70",
        "--rule B36/S23:T2048,2048",
    ] {
        let [found, expected] = ["tree.mc", "cells.rle --engine cpu"]
            .map(|start| report(&folder, &format!("{start} {place} -n 3")));
        assert_eq!(found, expected, "{place}");
    }
    assert_eq!(folder.report("tree.mc -n 3")["engines"][0], "hashlife");
    folder.run("run tree.mc -n 1 --size 2000").fails(2, &["does not fit"]);

    // It is the same job, however its cells are held.
    folder.report("cells.rle -n 3 --checkpoint job.lwc --engine cpu");
    assert!(
        folder
            .run("run tree.mc -n 5 --checkpoint job.lwc")
            .ok()
            .err
            .contains("going on from generation 3")
    );
}

#[test]
fn generations_and_places_may_be_of_any_size() {
    let folder = Folder::new();
    let far = report(&folder, "glider -n 2^102 -o far.mc");
    let place = "1267650600228229401496703205376";
    assert!(
        far.starts_with("{\"generation\":5070602400912917605986812821504,\"population\":5,"),
        "{far}"
    );
    assert!(far.contains(&format!(
        "\"bbox\":{{\"x\":{place},\"y\":{place},\"width\":3,\"height\":3}},\"digest\":null"
    )));
    assert_eq!(report(&folder, "far.mc -n 0"), far);
    assert_eq!(
        report(&folder, "far.mc --to 2^103"),
        report(&folder, "glider -n 2^103 --engine hashlife")
    );
    assert!(
        report(&folder, "gosper-gun -n 3e600")
            .contains(&format!("\"population\":5{}36,", "0".repeat(597)))
    );

    // A pattern that stays near the origin keeps its digest, and its generation in an RLE.
    let near = report(&folder, "pulsar -n 1e30 -o near.rle");
    assert!(near.contains(folder.report("pulsar -n 1")["digest"].as_str().unwrap()));
    assert_eq!(report(&folder, "near.rle -n 0"), near);

    assert!(
        report(&folder, "gosper-gun -n 2^2048 --threads 2 -o last.lwc")
            == report(&folder, "last.lwc -n 0")
    );
    folder.run("run glider -n 2^64 --engine cpu").fails(2, &["2^64 - 1", "hashlife"]);
    folder.run("run glider -n 2^2049").fails(2, &["2^2048"]);
    folder.run("run glider -n 2^70 --stats rows.csv").fails(2, &["statistics", "2^64 - 1"]);
    folder
        .run("run glider -n 1 --engine hashlife --rule Bosco --size 99")
        .fails(2, &["range", "--engine cpu"]);
}

#[test]
fn statistics_count_past_64_bits_and_resume_from_a_checkpoint() {
    let folder = Folder::new();
    folder.write("vast.mc", blinkers(40));
    for last in [2, 4] {
        folder.run(&format!("run vast.mc -n {last} --every 2 --stats rows.csv --plot rows.svg --checkpoint job.lwc")).ok();
    }
    let population = 3u128 << 74;
    assert_eq!(
        folder.text("rows.csv"),
        format!("generation,population\n0,{population}\n2,{population}\n4,{population}\n")
    );
}

#[test]
fn a_checkpoint_is_a_quadtree_only_where_rows_cannot_serve() {
    let folder = Folder::new();
    for (last, version) in [("1e4", 1), ("1e12", 2), ("1e30", 2), ("1e31", 2)] {
        let resumed = report(
            &folder,
            &format!("gosper-gun -n {last} --engine hashlife --checkpoint job.lwc"),
        );
        assert_eq!(folder.bytes("job.lwc")[8], version);
        assert_eq!(resumed, report(&folder, &format!("gosper-gun -n {last} --engine hashlife")));
    }
    folder
        .run("run gosper-gun -n 1e25 --checkpoint job.lwc")
        .fails(2, &["past the 10,000,000,000,000,000,000,000,000 "]);
}

#[test]
fn the_first_checkpoint_of_version_2_still_opens() {
    let folder = Folder::new();
    std::fs::copy(in_project("tests/format-2/gun.lwc"), folder.path("gun.lwc")).unwrap();
    let ran = folder.run("run gosper-gun -n 6e30 --checkpoint gun.lwc").ok();
    assert!(ran.err.contains("going on from generation 3,000,000,000,000,000,000,000,000,000,000"));
    assert!(ran.out.contains("population  1,000,000,000,000,000,000,000,000,000,036"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's /proc")]
fn an_interrupt_in_a_huge_step_saves_the_generation_before_it() {
    let (folder, job) = (Folder::new(), "--soup 0.4 --size 100 --topology infinite --rule B34/S34");
    let mut command = folder.command(&format!(
        "run {job} -n 2^100 --engine hashlife --checkpoint job.lwc --checkpoint-every 1ms"
    ));
    let mut process = Running::start(command.stdout(Stdio::null()).stderr(Stdio::null()));
    process.wait_for_its_handlers();
    wait_until("a checkpoint", || folder.path("job.lwc").exists());
    process.signal("INT");
    assert_eq!(process.status(), Some(130));
    let saved = folder.report("job.lwc -n 0");
    assert_eq!(
        saved["digest"],
        folder.report(&format!("{job} -n {} --engine cpu", saved["generation"]))["digest"]
    );
}

#[test]
fn a_thinly_spread_pattern_comes_back_from_its_rows_on_hashlife() {
    let folder = Folder::new();
    let job = "gosper-gun --checkpoint job.lwc --max-memory 100M";
    folder.report(&format!("{job} -n 6e6"));
    assert_eq!(folder.bytes("job.lwc")[8], 1);
    assert_eq!(folder.report(&format!("{job} -n 6e12"))["population"], 1_000_000_000_036u64);
}

#[test]
fn a_far_spaceship_is_the_same_whichever_engine_sees_it_first() {
    let folder = Folder::new();
    let digest = folder.report("glider -n 6e18 --engine cpu")["digest"].take();
    assert_eq!(folder.report("glider -n 1e19")["population"], 5);
    folder.report("glider -n 6e18 -o far.mc");
    assert_eq!(folder.report("far.mc -n 0")["digest"], digest);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn a_long_line_is_hashed_in_little_memory() {
    let folder = Folder::new();
    let halves: String = (4..30).map(|level| format!("{level} {0} {0} 0 0\n", level - 3)).collect();
    folder.write("line.mc", format!("[M2]\n********$\n{halves}"));
    let ran =
        folder.run_script("ulimit -d 150000; exec $0 run line.mc -n 0 --digest --json").json();
    assert!(ran["population"] == 1 << 29 && ran["digest"].is_string());
}

#[test]
fn a_generation_that_is_set_back_stays_there() {
    let mut late: Pattern =
        format!("#CXRLE Gen=1{}\nx=3,y=1\n3o!", "0".repeat(30)).parse().unwrap();
    late.generation = 7;
    assert_eq!(
        Simulation::new(&Start::pattern(late)).unwrap().exact_generation().to_u64(),
        Some(7)
    );
}

#[test]
fn a_result_too_large_for_its_format_is_kept_as_a_macrocell_file() {
    let folder = Folder::new();
    folder.write("gun.rle.mc", "mine");
    folder.run("run gosper-gun -n 6e12 -o gun.rle").fails(2, &["saved in gun.rle.2.mc"]);
    assert_eq!(folder.text("gun.rle.mc"), "mine");
    assert_eq!(folder.report("gun.rle.2.mc -n 0")["population"], 1_000_000_000_036u64);
}

#[test]
fn stop_conditions_work_on_more_cells_than_could_be_visited() {
    let folder = Folder::new();
    let tiled = |tile: &str| blinkers(30).replace("$$$..***$", tile);
    for (tile, flags, outcome) in [
        ("$$$..***$", "--until periodic", json!({"kind": "periodic", "since": 0, "period": 2})),
        ("$$$..***$", "--until settled", json!({"kind": "periodic", "since": 0, "period": 2})),
        ("$$$..***$", "--until still -n 1e5", json!({"kind": "running"})),
        ("$$..****$", "--until still", json!({"kind": "still", "since": 2, "period": 1})),
        (
            "$$..****$",
            "--until still --size 1073741824",
            json!({"kind": "still", "since": 2, "period": 1}),
        ),
        (
            ".*$..*$***$",
            "--until periodic",
            json!({"kind": "spaceship", "since": 0, "period": 4, "dx": 1, "dy": 1}),
        ),
    ] {
        folder.write("vast.mc", tiled(tile));
        assert_eq!(folder.report(&format!("vast.mc {flags}"))["outcome"], outcome, "{flags}");
    }
}

#[test]
fn a_large_cycle_is_found_by_its_limit_whichever_engines_sampled_it() {
    let folder = Folder::new();
    // Beside 196,608 cells of blinkers, a diehard.
    let with_diehard = "......*$**$.*...***$\n4 10 0 0 0\n";
    let rise: String = (5..=11).map(|level| format!("{level} 0 0 0 {}\n", level + 6)).collect();
    folder.write("large.mc", format!("{}{with_diehard}{rise}12 9 0 0 18\n", blinkers(11)));
    let mut digests = Vec::new();
    for engine in ["--engine cpu", "--engine hashlife", "--tuning switch=45", "--tuning switch=100"]
    {
        let report =
            |limit: u64| folder.report(&format!("large.mc --until periodic -n {limit} {engine}"));
        assert_eq!(report(131)["outcome"]["kind"], "running", "{engine}");
        let mut closed = report(133);
        assert_eq!(
            closed["outcome"],
            json!({"kind": "periodic", "since": 130, "period": 2}),
            "{engine}"
        );
        digests.push(closed["digest"].take());
    }
    assert!(digests[0].is_string() && digests.iter().all(|digest| *digest == digests[0]));
}

#[test]
fn a_stop_condition_past_64_bits_is_refused() {
    let folder = Folder::new();
    folder.report("pulsar -n 2^100 -o late.rle");
    for flags in ["--until periodic -n 1000", "--until settled"] {
        folder.run(&format!("run late.rle {flags}")).fails(2, &["not watched past"]);
    }
}

#[test]
fn pictures_take_powers_as_generations_do() {
    let folder = Folder::new();
    folder.report("gosper-gun -n 2^40 --region=-2^30,0,2^38,2^38 --scale 1/2^30 -o powers.png");
    folder.report("gosper-gun -n 2^40 --region=-1073741824,0,274877906944,274877906944 --scale 1/1073741824 -o plain.png");
    assert_eq!(folder.bytes("powers.png"), folder.bytes("plain.png"));
}
