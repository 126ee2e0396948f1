//! Checkpoints, with real processes that are really killed.

use std::process::Stdio;
use std::time::Duration;

use crate::support::{Folder, Running, wait_until};

const JOB: &str = "--soup 0.4 --size 700x500 --rule B34/S34";

fn saved_generation(folder: &Folder) -> u64 {
    if folder.path("job.lwc").exists() {
        folder.report("job.lwc -n 0")["generation"].as_u64().unwrap()
    } else {
        0
    }
}

#[test]
fn a_run_killed_again_and_again_ends_like_an_unbroken_one() {
    let folder = Folder::new();
    let run =
        format!("run {JOB} --checkpoint job.lwc --checkpoint-every 1ms --stats job.csv --every 7");
    let mut reached = 0;
    for turn in 0..12 {
        let mut process =
            Running::start(folder.command(&format!("{run} -n 1e12")).stderr(Stdio::null()));
        wait_until("a newer checkpoint", || saved_generation(&folder) > reached);
        std::thread::sleep(Duration::from_millis(3 * turn));
        process.kill();
        reached = saved_generation(&folder);
    }
    let last = reached + 100;
    let resumed = folder.run(&format!("{run} -n {last} --json")).json();
    assert_eq!(
        resumed["digest"],
        folder.report(&format!("{JOB} -n {last} --stats whole.csv --every 7"))["digest"]
    );
    assert_eq!(folder.text("job.csv"), folder.text("whole.csv"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's /proc")]
fn ctrl_c_and_sigterm_save_and_exit_with_130() {
    let folder = Folder::new();
    for signal in ["INT", "TERM"] {
        let before = saved_generation(&folder);
        let mut command = folder
            .command(&format!("run {JOB} -n 1e12 --checkpoint job.lwc --checkpoint-every 1h"));
        let mut process = Running::start(command.stdout(Stdio::null()).stderr(Stdio::null()));
        process.wait_for_its_handlers();
        std::thread::sleep(Duration::from_millis(500));
        process.signal(signal);
        assert_eq!(process.status(), Some(130));
        assert!(saved_generation(&folder) > before);
    }
}

#[test]
fn any_engine_resumes_any_checkpoint_and_a_larger_n_extends_the_job() {
    let jobs: [(&str, &[&str]); 2] = [
        (JOB, &["cpu", "gpu", "gpu-cell", "reference"]),
        ("acorn --at -1000000000000,5", &["gpu", "reference", "cpu"]),
    ];
    for (job, engines) in jobs {
        let folder = Folder::new();
        for (last, engine) in (32..).step_by(32).zip(engines) {
            let report =
                folder.report(&format!("{job} -n {last} --checkpoint job.lwc --engine {engine}"));
            assert_eq!(
                (saved_generation(&folder), &report["digest"]),
                (last, &folder.report(&format!("{job} -n {last}"))["digest"])
            );
        }
    }
}

#[test]
fn rows_longer_than_a_chunk_survive() {
    let folder = Folder::new();
    let saved = folder.report("--soup 0.5 --size 40000000x3 -n 0 -o wide.lwc");
    assert_eq!(folder.report("wide.lwc -n 0")["digest"], saved["digest"]);
}

#[test]
fn a_job_can_be_saved_in_the_checkpoint_that_it_starts_from() {
    let folder = Folder::new();
    folder.report("acorn -n 100 -o job.lwc");
    for _ in 0..2 {
        assert_eq!(folder.report("job.lwc --checkpoint job.lwc -n 50")["generation"], 150);
    }
}

#[test]
fn a_resumed_run_finds_the_same_outcome() {
    for job in ["r-pentomino --until settled", "--soup 0.3 --size 40 --until periodic"] {
        let folder = Folder::new();
        let whole = folder.report(&format!("{job} --stats whole.csv"));
        for limit in [
            format!("-n {}", whole["generation"].as_u64().unwrap() - 1),
            String::new(),
            String::new(),
        ] {
            folder.report(&format!("{job} {limit} --checkpoint job.lwc --stats job.csv"));
        }
        let resumed = folder.report(&format!("{job} --checkpoint job.lwc"));
        assert_eq!(
            (&resumed["outcome"], &resumed["generation"]),
            (&whole["outcome"], &whole["generation"]),
            "{job}"
        );
        assert_eq!(folder.text("job.csv"), folder.text("whole.csv"), "{job}");
    }
}

#[test]
fn statistics_begun_late_resume_too() {
    let folder = Folder::new();
    for flags in ["-n 15", "-n 17 --stats late.csv --every 10", "-n 20 --stats late.csv --every 10"]
    {
        folder.report(&format!("block --checkpoint job.lwc {flags}"));
    }
    assert_eq!(folder.text("late.csv"), "generation,population\n20,4\n");
}

#[test]
fn a_checkpoint_that_is_damaged_newer_or_another_jobs_is_refused_and_left() {
    let folder = Folder::new();
    folder.report(&format!("{JOB} -n 10 --checkpoint job.lwc"));
    let whole = folder.bytes("job.lwc");
    let changed = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    let middle = whole.len() / 2;
    let cases = [
        (whole[..middle].to_vec(), JOB, "cut off"),
        (whole[..whole.len() - 8].to_vec(), JOB, "cut off"),
        (changed(middle, !whole[middle]), JOB, "checksum"),
        (changed(8, 2), JOB, "damaged"),
        (changed(8, 3), JOB, "damaged"),
        (changed(8, 5), JOB, "damaged"),
        (changed(8, 6), JOB, "newer version"),
        (b"3o!".to_vec(), JOB, "no checkpoint"),
        (whole.clone(), "--soup 0.4 --size 700x500", "another job"),
        (whole.clone(), "--soup 0.4 --size 700x500 --rule B34/S34 --seed 1", "another job"),
    ];
    for (bytes, job, why) in cases {
        folder.write("job.lwc", &bytes);
        folder.run(&format!("run {job} -n 20 --checkpoint job.lwc")).fails(2, &[why]);
        assert_eq!(folder.bytes("job.lwc"), bytes);
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs ulimit")]
fn a_full_disk_leaves_the_last_checkpoint_whole() {
    let folder = Folder::new();
    folder.report(&format!("{JOB} -n 10 --checkpoint job.lwc"));
    folder
        .run_script(&format!("ulimit -f 8; exec $0 run {JOB} -n 20 --checkpoint job.lwc"))
        .fails(1, &["cannot write job.lwc", "generation 10"]);
    assert_eq!(saved_generation(&folder), 10);
}

#[test]
fn a_lost_gpu_names_the_last_checkpoint() {
    let folder = Folder::new();
    let ran = folder.run(&format!("run {JOB} -n 1e9 --engine gpu --tuning lose-device=60 --checkpoint job.lwc --checkpoint-every 0s"));
    ran.fails(1, &["GPU failed", "the last checkpoint is job.lwc"]);
    let saved = folder.report("job.lwc -n 0");
    assert_eq!(
        saved["digest"],
        folder.report(&format!("{JOB} -n {}", saved["generation"]))["digest"]
    );
}

#[test]
fn statistics_that_are_not_the_jobs_own_are_refused_and_left() {
    let folder = Folder::new();
    folder.report("acorn -n 50 --checkpoint job.lwc --stats job.csv");
    folder.report("block -n 50 --checkpoint block.lwc --stats block.csv");
    folder.report("acorn -n 50 --checkpoint bare.lwc");
    folder.report("rabbits -n 500 --stats rabbits.csv");
    // It agrees with the block in every row.
    folder.report("xs4_252 -n 500 --stats tub.csv");
    folder.write("notes.csv", "day,count\n50,96\n51,4\n");
    for (job, file, why) in [
        ("acorn --checkpoint job.lwc", "rabbits.csv", "generation 0 differs"),
        ("acorn --checkpoint job.lwc", "notes.csv", "does not start with"),
        ("acorn --checkpoint bare.lwc", "rabbits.csv", "knows none of its rows"),
        ("block --checkpoint block.lwc", "tub.csv", "the job wrote block.csv"),
    ] {
        let before = folder.bytes(file);
        folder
            .run(&format!("run {job} -n 60 --stats {file}"))
            .fails(2, &[file, "not this job's", why]);
        assert_eq!(folder.bytes(file), before);
    }
    std::fs::rename(folder.path("job.csv"), folder.path("renamed.csv")).unwrap();
    folder.report("acorn -n 60 --checkpoint job.lwc --stats renamed.csv");
    assert_eq!(folder.text("renamed.csv"), folder.run("run acorn -n 60 --stats -").ok().out);
}

#[test]
fn a_cycle_that_spans_a_checkpoint_is_found_by_the_limit() {
    for (job, first_leg) in [
        ("glider --size 13x11", "--until periodic"),
        ("glider --size 13x11", ""),
        ("glider --size 60x50", "--until periodic"),
    ] {
        let (folder, whole) = (Folder::new(), format!("{job} --until periodic"));
        let unbroken = folder.report(&whole);
        let closing = unbroken["generation"].as_u64().unwrap();
        folder.report(&format!("{job} {first_leg} -n {} --checkpoint job.lwc", closing - 30));
        let resumed =
            |limit: u64| folder.report(&format!("{whole} -n {limit} --checkpoint job.lwc"));
        assert_eq!(resumed(closing - 1)["outcome"]["kind"], "running", "{job} {first_leg}");
        assert_eq!(resumed(closing)["outcome"], unbroken["outcome"], "{job} {first_leg}");
    }
}
