//! The command line: its report, its starts, its refusals and `--verify`.

use serde_json::json;

use crate::support::{Folder, Ran};

#[test]
fn the_report_has_the_promised_keys() {
    let mut report = Folder::new().report("glider --rule b3s23:T30+5,20 -n 4");
    for key in ["seconds", "updates_per_second"] {
        assert!(report[key].take().as_f64().unwrap() > 0.0);
    }
    assert_eq!(report["digest"].take().as_str().unwrap().len(), 32);
    let expected = json!({
        "generation": 4, "population": 5, "rule": "B3/S23", "topology": "torus", "width": 30, "height": 20, "grid": "T30+5,20",
        "bbox": {"x": 15, "y": 10, "width": 3, "height": 3}, "digest": null, "engine": "cpu", "engines": ["cpu"], "adapter": null,
        "seconds": null, "updates_per_second": null, "outcome": {"kind": "running"}, "interrupted": false,
        "density": 5.0 / 600.0, "soup": null, "seed": null, "live": 5, "b0": null,
        "synchrony": 1.0, "noise": 0.0, "mean_density": null,
    });
    assert_eq!(report, expected);
}

#[test]
fn a_flag_beats_the_file_one_property_at_a_time() {
    let folder = Folder::new();
    folder
        .write("a.rle", "#CXRLE Pos=-15,-10 Gen=7\nx = 3, y = 3, rule = B3/S23:P30,20\nbo$2bo$3o!");
    let facts = |flags: &str| {
        let report = folder.report(&format!("a.rle --to 7 {flags}"));
        json!([report["rule"], report["grid"], report["bbox"]["x"], report["bbox"]["y"]])
    };
    assert_eq!(facts(""), json!(["B3/S23", "P30,20", 0, 0]));
    assert_eq!(facts("--rule B36/S23"), json!(["B36/S23", "P30,20", 0, 0]));
    assert_eq!(facts("--topology torus"), json!(["B3/S23", "T30,20", 0, 0]));
    assert_eq!(facts("--size 9x8"), json!(["B3/S23", "P9,8", 3, 3]));
    assert_eq!(facts("--at 5,6"), json!(["B3/S23", "P30,20", 5, 6]));
    assert_eq!(facts("--topology infinite"), json!(["B3/S23", null, -15, -10]));
}

#[test]
fn starts_come_from_offsets_apgcodes_soups_and_files_before_names() {
    let folder = Folder::new();
    assert_eq!(
        folder.report("--offsets 6,11,12,16 --size 5 -n 0")["bbox"],
        json!({"x": 1, "y": 1, "width": 2, "height": 3})
    );
    assert_eq!(folder.report("xq4_153 -n 8")["population"], 5);
    assert_eq!(folder.report("--soup 1 -n 0")["population"], 1024 * 1024);
    folder.write("glider", "3o!");
    assert_eq!(folder.report("glider -n 0")["population"], 3);
}

#[test]
fn bad_input_is_named_and_gets_status_2() {
    let folder = Folder::new();
    // None of these may start the work, which would take for ever.
    let refusals: [(&str, &[&str]); 18] = [
        ("--soup 0.5 --size 0", &["0x0", "1x1"]),
        ("--soup 1.5", &["1.5", "between 0 and 1"]),
        ("--soup NaN", &["between 0 and 1"]),
        ("glider --rule B3/X9", &["B3/X9"]),
        ("gosper-gun --size 20", &["36x9", "20x20"]),
        ("glider --size 9 --at 8,8", &["outside", "--at"]),
        ("glidr", &["did you mean glider"]),
        ("missing.rle", &["missing.rle"]),
        ("--soup 0.5 --size 2000000000", &["needs", "available", "largest square"]),
        ("--soup 0.5 --size 2000000000 --engine gpu", &["needs", "available", "largest square"]),
        ("--soup 0.5 -o nowhere/x.rle", &["nowhere"]),
        ("--soup 0.5 -o x.doc", &["x.doc", ".rle"]),
        ("--soup 0.5 --stats x.rle -o x.rle", &["two outputs"]),
        ("--offsets 25 --size 5", &["25", "0 to 24"]),
        ("--offsets 1", &["--size"]),
        ("glider --size 9 --topology infinite", &["contradicts"]),
        ("glider --rule /03/3", &["B0", "--size"]),
        ("glider --engine gpu --adapter none-such", &["none-such"]),
    ];
    for (arguments, words) in refusals {
        folder.run(&format!("run {arguments} -n 1e18")).fails(2, words);
    }
    folder.write("own.rle", "3o!");
    folder.run("run own.rle -n 1 --stats own.rle").fails(2, &["own.rle"]);
    folder.run("run glider -n 1 --checkpoint x.rle -o x.rle").fails(2, &["two outputs"]);
    folder.run("run glider").fails(2, &["-n", "--to", "--until"]);
    folder.run("run glider -n 1 --to 5").fails(2, &["--to"]);
}

#[test]
fn with_no_driver_auto_says_so_and_gpu_says_what_to_install() {
    let folder = Folder::new();
    let run = |arguments| {
        Ran::from(folder.command(arguments).env("WGPU_BACKEND", "noop").output().unwrap())
    };
    // The tuning makes the run wait for the search for a GPU, which it might otherwise outrun.
    let auto = run("run --soup 0.001 --size 2048 -n 64 --json --tuning rates=1e8/1e8/1e8");
    assert_eq!(auto.err, "note: no GPU driver was found, so this runs on the CPU\n");
    assert_eq!(auto.json()["engines"][0], "cpu");
    assert_eq!(run("run glider --size 64 -n 100").ok().err, "");
    run("run glider -n 1 --engine gpu")
        .fails(2, &[if cfg!(target_os = "linux") { "mesa-vulkan-drivers" } else { "driver" }]);
}

#[test]
fn a_gpu_is_listed_and_software_is_named_as_software() {
    let folder = Folder::new();
    let first = folder.run("adapters --json").json()[0].take();
    let used = folder.report("glider -n 1 --engine gpu --adapter 0")["adapter"].to_string();
    assert!(used.contains(first["name"].as_str().unwrap()));
    // Only Vulkan tells how much memory a card has.
    let largest = first["largest_side"].as_u64();
    assert!(largest.map_or(first["backend"] != "vulkan", |side| side > 4096));
    assert_eq!(used.contains("software"), first["software"] == true);
}

#[test]
fn verify_passes_a_right_gpu_run_and_says_what_it_covered() {
    let folder = Folder::new();
    assert_eq!(folder.report("acorn -n 200 --engine gpu --verify")["verified"]["complete"], true);
    for topology in ["torus", "bounded", "infinite"] {
        let covered = folder.report(&format!(
            "--soup 0.5 --size 4099x3001 --topology {topology} -n 512 --engine gpu --verify"
        ))["verified"]
            .take();
        assert!(
            covered["complete"] == false
                && covered["cell_share"].as_f64().unwrap() > 0.0
                && covered["generation_share"].as_f64().unwrap() > 0.1
        );
    }
}

#[test]
fn verify_catches_a_planted_cell_on_the_gpu() {
    let folder = Folder::new();
    let small = folder
        .run("run block --size 100 -n 200 --engine gpu --verify --tuning fault=64@7/9 -o kept.rle");
    small.fails(3, &["generation 64", "(7, 9)"]);
    assert!(!folder.path("kept.rle").exists());
    folder
        .run("run --soup 0.5 --size 8192 -n 1024 --engine gpu --verify --tuning fault=1024@8191/0")
        .fails(3, &["generation 1024", "(8191, 0)"]);
}

#[test]
fn running_out_of_memory_saves_the_last_whole_generation() {
    let (folder, job) = (Folder::new(), "--soup 0.5 --size 20 --topology infinite --rule B2/S");
    folder
        .run(&format!("run {job} -n 1e6 --max-memory 1M -o last.rle"))
        .fails(1, &["memory", "was saved"]);
    let saved = folder.report("last.rle -n 0");
    assert!(saved["generation"].as_u64().unwrap() > 100);
    assert_eq!(
        saved["digest"],
        folder.report(&format!("{job} -n {}", saved["generation"]))["digest"]
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn the_benchmark_runs_and_reports_medians() {
    let results = Folder::new().run("bench sizes rivals shapes noise sparse auto hashlife sweep watch files huge cluster host --quick --json --tuning generations=4").json();
    let figures: Vec<_> = results["trials"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|trial| trial["figures"].as_array().unwrap())
        .collect();
    for figure in &figures {
        let is_memory = figure["name"].as_str().unwrap().contains("memory");
        let least = if is_memory { f64::MIN_POSITIVE } else { 0.0 };
        assert!(figure["median"].as_f64().is_some_and(|median| median >= least), "{figure}");
    }
    for name in [
        "gpu, bounded, B36/S23",
        "[gpu] / [Q]",
        "[gpu] / [gpu-cell]",
        "[B36/S23] / [best case]",
        "[Golly] / [hashlife]",
        "load",
        "[a loop] / [sweep]",
        "[unwatched] / [--stats]",
        "share of updates kept",
        "estimated efficiency",
    ] {
        assert!(figures.iter().any(|figure| figure["name"] == name), "{name}");
    }
}

#[test]
fn a_slurm_allocation_is_no_cluster_by_itself() {
    let folder = Folder::new();
    let in_slurm = |arguments| {
        Ran::from(folder.command(arguments).env("SLURM_STEP_NUM_TASKS", "4").output().unwrap()).ok()
    };
    assert_eq!(in_slurm("patterns").err, "");
    assert!(in_slurm("run glider -n 4").err.contains("each runs its whole job alone"));
}
