//! GPUs that compile a kernel wrongly, or fail with work in flight.

use serde_json::json;

use crate::support::Folder;

const JOB: &str = "--soup 0.4 --size 300x100 --topology bounded -n 64";

/// The engines that ran, and what the user was told.
#[track_caller]
fn miscompiled(fault: &str, more: &str) -> (serde_json::Value, String) {
    let folder = Folder::new();
    let ran = folder.run(&format!("run {JOB} --json --engine gpu --tuning {fault} {more}"));
    let (stderr, report) = (ran.err.clone(), ran.json());
    assert_eq!(
        report["digest"],
        folder.report(&format!("{JOB} --stats right.csv --engine reference"))["digest"]
    );
    if more.contains("--stats") {
        assert!(folder.text("found.csv") == folder.text("right.csv"));
    }
    (report["engines"].clone(), stderr)
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs subgroups, which FXC and virtual GPUs lack")]
fn a_gpu_with_wrong_subgroups_goes_on_without_them() {
    for fault in [
        "miscompile=subgroups,generations=4",
        "miscompile=subgroups,hardware",
        "miscompile=gaps,hardware",
        "miscompile=syntax",
    ] {
        let (engines, stderr) = miscompiled(fault, "");
        assert_eq!(engines, json!(["gpu"]));
        assert!(stderr.contains("with subgroups, so this goes on without them"), "{stderr}");
    }
}

#[test]
fn a_gpu_that_is_wrong_in_any_way_falls_back_to_the_cpu() {
    for (fault, more) in [("all", "--adapter 0"), ("walls", ""), ("counts", "--stats found.csv")] {
        let (engines, stderr) = miscompiled(&format!("hardware,miscompile={fault}"), more);
        assert_eq!(engines, json!(["gpu", "cpu"]));
        assert!(
            stderr.contains("failed a known-answer test, so this goes on on the CPU"),
            "{stderr}"
        );
    }
}

#[test]
fn a_gpu_that_cannot_hold_cells_is_never_given_any() {
    let (engines, stderr) = miscompiled("miscompile=transfers", "--adapter 0 --until periodic");
    assert_eq!(engines, json!(["cpu"]));
    assert!(stderr.contains("failed a known-answer test, so this runs on the CPU"), "{stderr}");
}

#[test]
fn a_right_gpu_passes_its_self_test_silently() {
    assert_eq!(miscompiled("hardware", "--stats found.csv"), (json!(["gpu"]), String::new()));
}

#[test]
fn a_gpu_that_goes_wrong_in_mid_run_hands_its_cells_over() {
    // The kernel for walls is first needed when the glider comes near one.
    let (folder, job) =
        (Folder::new(), "glider --size 3000x400 --at 1200,150 --topology bounded -n 1280");
    let ran = folder.run(&format!("run {job} --json --engine gpu --tuning hardware,tile-rows=64,miscompile=walls --stats found.csv"));
    let report = ran.json();
    assert_eq!(report["engines"], json!(["gpu", "cpu"]));
    assert_eq!(report["digest"], folder.report(&format!("{job} --stats right.csv"))["digest"]);
    assert!(folder.text("found.csv") == folder.text("right.csv"));
}

#[test]
fn no_benchmark_figure_is_given_for_a_kernel_that_was_not_the_one_to_run() {
    Folder::new()
        .run("bench sizes --quick --engine gpu --tuning hardware,miscompile=all")
        .fails(1, &["no figure is reported", "known-answer"]);
}

#[test]
fn a_gpu_lost_with_rounds_in_flight_leaves_the_last_checkpoint_and_its_rows_whole() {
    // A real GPU has several rounds of a sparse pattern in flight, with their change scans and counts.
    let job = "gosper-gun --engine gpu --stats job.csv --checkpoint job.lwc --tuning hardware,tile-rows=64";
    for submissions in [1, 2, 3, 4, 17] {
        let folder = Folder::new();
        folder.report(&format!("{job} -n 160"));
        let ran = folder.run(&format!("run {job},lose-device={submissions} -n 1e9"));
        ran.fails(1, &["GPU failed", "the last checkpoint is job.lwc", "generation 160"]);

        let resumed = folder.report(&format!("{job} -n 480"));
        assert_eq!(
            resumed["digest"],
            folder.report("gosper-gun -n 480 --stats right.csv")["digest"]
        );
        assert!(folder.text("job.csv") == folder.text("right.csv"));
    }
}

/// Metal reports a pass that failed as finished.
#[test]
fn a_pass_that_silently_did_nothing_fails_the_run_and_spoils_no_file() {
    for engine in ["gpu --tuning hardware,", "gpu --tuning ", "gpu-cell --tuning "] {
        let (folder, job) =
            (Folder::new(), "--soup 0.4 --size 200 --checkpoint job.lwc -o last.rle");
        folder.report(&format!("{job} -n 32"));
        let before = [folder.bytes("job.lwc"), folder.bytes("last.rle")];
        let ran = folder.run(&format!("run {job} -n 4000 --engine {engine}drop-pass=1"));
        ran.fails(1, &["GPU failed", "left some of its work undone", "generation 32"]);
        assert!([folder.bytes("job.lwc"), folder.bytes("last.rle")] == before, "{engine}");
    }
}
