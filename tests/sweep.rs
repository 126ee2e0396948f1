//! `lifewarp sweep`. On the reference engine each of its rows is a whole `Run`, which the others must equal.

use std::process::Stdio;

use serde_json::json;

use crate::support::{Folder, Running, wait_until};

fn rows(arguments: &str) -> String {
    Folder::new().run(&format!("sweep --csv - {arguments}")).ok().out
}

#[test]
fn a_row_is_what_run_reports() {
    let folder = Folder::new();
    let swept = folder.run("sweep --soup 0.1..0.3:0.1 --seed 4,7..8 --size 12,20x9 --rule Life --rule HighLife --until periodic --json").json();
    let rows = swept["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 36);
    for (index, job) in [
        (0, "--rule Life --size 12 --soup 0.1 --seed 4"),
        (16, "--rule Life --size 20x9 --soup 0.3 --seed 7"),
        (23, "--rule HighLife --size 12 --soup 0.2 --seed 8"),
    ] {
        let (row, report) = (&rows[index], folder.report(&format!("{job} --until periodic")));
        for key in "rule width height soup seed generation population density digest".split(' ') {
            assert_eq!(row[key], report[key], "{key} of {job}");
        }
        assert_eq!(
            json!({"kind": row["outcome"], "since": row["since"], "period": row["period"]}),
            report["outcome"]
        );
    }
    let densities: Vec<f64> =
        rows[6..9].iter().map(|row| row["density"].as_f64().unwrap()).collect();
    let mean = densities.iter().sum::<f64>() / 3.0;
    let error = (densities.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / 6.0).sqrt();
    for (key, expected) in [("mean", mean), ("standard_error", error)] {
        assert!((swept["means"][2][key].as_f64().unwrap() - expected).abs() < 1e-12);
    }
}

#[test]
fn small_grids_end_as_whole_runs_do() {
    let lists =
        "--soup 0.1,0.4 --seed 0..5 --size 1,2x7,8,17x13,65x5,130x4 --rule Life --rule B36/S125";
    for stop in [
        "-n 0",
        "-n 333",
        "--until still --topology bounded",
        "--until still -n 70",
        "--until periodic -n 64",
        "--until periodic -n 150 --topology bounded",
    ] {
        let expected = rows(&format!("{lists} {stop} --engine reference"));
        for engine in ["--engine cpu", "--engine cpu --tuning isa=baseline --threads 1"] {
            assert_eq!(rows(&format!("{lists} {stop} {engine}")), expected, "{stop} {engine}");
        }
    }
    // A cycle that closes just at the limit, and one that does not.
    let glider = |limit| rows(&format!("glider --size 25 --until periodic -n {limit}"));
    assert!(
        glider(100).contains(",100,5,0.008,periodic,0,100,")
            && glider(99).contains(",99,5,0.008,running,,,")
    );
}

#[test]
fn small_grids_share_dispatches_on_the_gpu() {
    for job in [
        "--soup 0.35 --seed 0..39 --size 32,70x9 --until periodic",
        "--soup 0.35 --seed 0..3 --size 33x20 --topology bounded --rule B34/S34 -n 2500",
    ] {
        assert_eq!(
            rows(&format!("{job} --engine gpu")),
            rows(&format!("{job} --engine cpu")),
            "{job}"
        );
    }
    assert!(
        Folder::new().run("sweep block --size 8 -n 200 --engine gpu --json").json()["adapter"]
            .is_string()
    );
}

#[test]
fn the_cores_and_a_gpu_together_make_the_rows_that_the_cpu_does() {
    // With four threads, a sweep of this size opens the GPU at once. The Hensel rule's grids are not
    // small ones, so the GPU may work ahead of them.
    let job = "--soup 0.02 --seed 0..1499 --size 224 --rule Life --rule B3/S2-i --rule HighLife --until periodic -n 2000 --threads 4";
    assert!(rows(&format!("{job} --tuning hardware")) == rows(&format!("{job} --engine cpu")));
}

#[test]
#[cfg_attr(not(feature = "faults"), ignore = "needs the faults feature")]
fn a_sweep_on_a_faulty_gpu_goes_on_on_the_cpu_with_the_same_rows() {
    let job = "--soup 0.35 --seed 0..2 --size 32 --rule Life --rule HighLife --rule B3/S238 -n 200";
    let expected = rows(&format!("{job} --engine cpu"));
    // Each rule takes two dispatches for its known-answer test, and then one for its runs.
    for (fault, words) in [
        ("miscount=0", "failed a known-answer test, so this runs on the CPU"),
        ("miscount=5", "its cells are not the CPU's"),
        ("lose-device=5", "the GPU failed"),
        ("drop-pass=5", "left some of its work undone"),
    ] {
        let folder = Folder::new();
        let ran = folder.run(&format!("sweep {job} --csv - --engine gpu --tuning {fault}")).ok();
        assert!(ran.out == expected, "{fault}");
        assert!(ran.err.contains(words) && ran.err.contains("on the CPU"), "{fault}: {}", ran.err);
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs Unix's signals")]
fn an_interrupted_sweep_keeps_its_rows_and_goes_on() {
    let (folder, job) =
        (Folder::new(), "--soup 0.4 --size 24 --until periodic --engine cpu --threads 1");
    let lines = || {
        std::fs::read(folder.path("s.csv")).unwrap_or_default().split(|&byte| byte == b'\n').count()
    };
    for signal in ["KILL", "INT"] {
        let (before, mut command) =
            (lines(), folder.command(&format!("sweep {job} --seed 0..1e9 --csv s.csv")));
        let mut running = Running::start(command.stdout(Stdio::null()).stderr(Stdio::null()));
        wait_until("more rows", || lines() > before + 3);
        running.signal(signal);
        assert_eq!(running.status(), (signal == "INT").then_some(130));
    }
    let (kept, seeds) = (folder.text("s.csv"), format!("--seed 0..{}", lines() + 20));
    folder.write("s.csv", &kept[..kept.len() - 9]);
    folder.run(&format!("sweep {job} {seeds} --csv s.csv")).ok();
    assert!(folder.text("s.csv") == rows(&format!("{job} {seeds}")));
}

#[test]
fn the_file_of_another_sweep_is_left_alone() {
    let folder = Folder::new();
    folder.run("sweep --soup 0.4 --seed 0..3 --size 20 -n 10 --csv s.csv").ok();
    let own = folder.text("s.csv");
    for (text, flags) in [
        (&*own, "--seed 1..9 -n 10"),
        (&own, "--seed 0..9 -n 11"),
        (&own, "--seed 0..2 -n 10"),
        ("notes", "-n 10"),
    ] {
        folder.write("s.csv", text);
        folder
            .run(&format!("sweep --soup 0.4 --size 20 {flags} --csv s.csv"))
            .fails(2, &["left as it is"]);
        assert_eq!(folder.text("s.csv"), text);
    }
}

#[test]
fn the_plot_is_against_the_list_that_varies() {
    let folder = Folder::new();
    for (lists, words) in [
        ("--soup 0.2,0.4 --size 8,9", ["Initial density", "Final density", "9×9"]),
        (
            "--soup 0.4 --size 8..12:2 --mean since",
            ["Side of the grid", "to stabilise", "40% soups"],
        ),
        ("--soup 0.4 --size 8 --rule Life --rule HighLife", ["Rule", "B36/S23", "3 seeds"]),
    ] {
        folder.run(&format!("sweep {lists} --seed 0..2 --until periodic --plot p.svg")).ok();
        assert!(words.iter().all(|word| folder.text("p.svg").contains(word)), "{lists}");
    }
}

#[test]
fn bad_lists_are_refused() {
    for (flags, word) in [
        ("--soup 0.1..0.9 -n 1", "step"),
        ("--soup 0.9..0.1:0.1 -n 1", "upward"),
        ("--soup 0.5,1.5 -n 1", "between 0 and 1"),
        ("--soup 0.5 --seed 1..5:0 -n 1", "above 0"),
        ("--soup 0.5 --seed 2..6,0..4 -n 1", "seed 2 is listed twice"),
        ("--soup 0.5,50% -n 1", "soup 0.5 is listed twice"),
        ("--soup 0.5 --size 8,8x8 -n 1", "size 8x8 is listed twice"),
        ("--soup 0.5 --rule Life --rule 23/3 -n 1", "rule B3/S23 is listed twice"),
        ("--soup 0.5 --rule Life,HighLife -n 1", "repeat --rule"),
        ("--soup 0.5", "when to stop"),
        ("--soup 0.5 -n 1 --mean since", "stop condition"),
        ("glider --seed 1 -n 1", "--seed"),
        ("gosper-gun --size 50,8 -n 1", "does not fit"),
    ] {
        Folder::new().run(&format!("sweep {flags}")).fails(2, &[word]);
    }
}

#[test]
fn rules_that_a_synchrony_makes_the_same_are_refused() {
    let rules = "--rule R1,C2,S2-3,B3,P100,90,10 --rule R1,C2,S2-3,B3,P100,60,40";
    let job = format!("--soup 0.4 --size 16 -n 9 {rules}");
    assert_eq!(rows(&job).lines().count(), 1 + 2);
    Folder::new().run(&format!("sweep {job} --synchrony 0.5")).fails(2, &["run twice"]);
}

#[test]
fn rows_that_were_run_to_another_limit_are_not_gone_on_from() {
    let (folder, job) =
        (Folder::new(), "sweep --soup 0.4,0.99 --size 40 --until periodic --csv a.csv");
    folder.run(&format!("{job} -n 20")).ok();
    folder.run(&format!("{job} -n 5000")).fails(2, &["line 2", "another limit"]);
}

#[test]
fn long_rules_get_a_line_each_and_a_population_limit_is_no_cycle() {
    let (folder, start) = (Folder::new(), "B2ce3aeiy4cekn5ceky/S1c2ace3acei4");
    folder
        .run(&format!(
            "sweep --soup 0.2,0.4 --size 16 -n 5 --rule {start}a --rule {start}w --plot a.svg"
        ))
        .ok();
    assert_eq!(folder.text("a.svg").matches('…').count(), 2);
    let limited = folder
        .run("sweep --soup 0.5 --size 64 --until periodic --max-population 9 --mean since --json");
    assert_eq!(limited.json()["means"], serde_json::json!([]));
}

#[test]
fn a_mean_says_how_many_runs_it_leaves_out() {
    let job = "sweep --soup 0.5 --seed 0..9 --size 32 --until periodic --mean since --json";
    let cut_short = Folder::new().run(&format!("{job} -n 300"));
    assert!(cut_short.err.contains("leave out 6 of 10 runs"), "{}", cut_short.err);
    assert_eq!(cut_short.json()["left_out"], 6);
    assert!(!Folder::new().run(job).ok().err.contains("leave out"));
}

#[test]
fn a_random_row_is_what_run_reports() {
    let folder = Folder::new();
    for start in ["--soup 0.4", "pulsar"] {
        let job = format!("{start} --size 24 -n 90 --average-from 30");
        let lists = "--synchrony 0.5..1:0.5 --noise 0,0.01 --seed 3..4";
        let swept = folder.run(&format!("sweep {job} {lists} --json")).json();
        assert_eq!((&swept["runs"], &swept["quantity"]), (&json!(8), &json!("mean_density")));
        for (index, flags) in [
            (1, "--synchrony 0.5 --seed 4"),
            (2, "--synchrony 0.5 --noise 0.01 --seed 3"),
            (7, "--noise 0.01 --seed 4"),
        ] {
            let (row, report) = (&swept["rows"][index], folder.report(&format!("{job} {flags}")));
            for key in ["synchrony", "noise", "seed", "digest", "mean_density"] {
                assert_eq!(row[key], report[key], "{key} of {job} {flags}");
            }
        }
        assert_eq!(swept["means"][3]["noise"], 0.01);
    }
}

#[test]
fn a_range_of_rules_has_every_life_like_rule_between_its_ends() {
    let job = "--soup 0.4 --size 16 -n 9";
    let listed = "--rule B3/S23 --rule B3/S238 --rule B36/S23 --rule B36/S238";
    assert_eq!(rows(&format!("{job} --rule Life..B36/S238")), rows(&format!("{job} {listed}")));
    assert_eq!(rows(&format!("{job} --rule B/S23..B012/S01234")).lines().count(), 1 + 64);
    assert_eq!(rows(&format!("{job} --rule R2,C0,M1,S3..5,B4..6,NM")).lines().count(), 1 + 1);
    for (flags, words) in [
        ("--rule B36/S23..B3/S238", "B3/S23..B36/S238"),
        ("--rule Life..B3/S2-a34", "Life-like"),
        ("--rule Life..HighLife --rule Life", "listed twice"),
        ("--noise 0.1 --until periodic", "no period"),
        ("--noise 0.1,10%", "noise 0.1 is listed twice"),
        ("--noise 0.1 --topology infinite", "would fill"),
        ("--average-from 9", "nothing after"),
        ("--mean mean_density", "average from"),
    ] {
        Folder::new().run(&format!("sweep {job} {flags}")).fails(2, &[words]);
    }
}
