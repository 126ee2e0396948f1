//! The GPU engine's choice among its launch configurations, and the cache that remembers it.

use std::collections::BTreeMap;
use std::process::Stdio;

use crate::support::{Folder, Running, wait_until};

const CACHE: &str = "cache/kernels.json";
/// It never settles, and each pass takes a device long enough to be timed.
const JOB: &str = "--soup 0.4 --size 600x400 --rule B34/S34 --engine gpu";

fn winners(folder: &Folder) -> BTreeMap<String, String> {
    serde_json::from_slice(&folder.bytes(CACHE)).unwrap()
}

fn on_the_cpu(folder: &Folder, generations: &serde_json::Value) -> serde_json::Value {
    folder.report(&format!("{} -n {generations}", JOB.replace("gpu", "cpu")))["digest"].clone()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs signals and subgroups")]
fn a_run_tries_forms_on_its_own_work_and_remembers_one_on_the_gpu() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("cache")).unwrap();
    folder.write(CACHE, b"{\"damaged\": \xff");
    // The walks among the candidates are wrong, and must neither win nor do harm.
    let mut command = folder.command(&format!(
        "run {JOB} -n 1e12 --checkpoint job.lwc --tuning hardware,tune=now,miscompile=walk"
    ));
    let mut running = Running::start(command.stdout(Stdio::null()).stderr(Stdio::null()));
    wait_until("a winner", || folder.bytes(CACHE).ends_with(b"}"));
    running.signal("INT");
    running.status();

    let saved = folder.report("job.lwc -n 0");
    assert_eq!(saved["digest"], on_the_cpu(&folder, &saved["generation"]));
    let (contest, winner) = winners(&folder).pop_first().unwrap();
    assert!(
        contest.contains("Life-like; 2^17 cells")
            && winner.starts_with("sheet=")
            && !winner.contains("exchange"),
        "{contest}: {winner}"
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs subgroups, which FXC and virtual GPUs lack")]
fn bench_tune_remembers_a_winner_that_later_runs_take_on_the_gpu() {
    let folder = Folder::new();
    let told =
        folder.run("bench tune --smallest 64 --largest 64 --rounds 1 --tuning hardware").ok().out;
    assert!(
        told.contains("sheet=") && told.contains("strips=") && told.contains("is remembered in"),
        "{told}"
    );
    let contest = winners(&folder).pop_first().unwrap().0;
    let row: Vec<&str> = told.rsplit("measured.tsv: ").next().unwrap().split('\t').collect();
    assert_eq!(row[3..6], ["Life", "64", &winners(&folder)[&contest]], "{told}");

    // Only a walk is spoilt by this fault, so the note shows which configuration was taken.
    let takes_a_walk = |winner: &str| {
        folder.write(CACHE, serde_json::to_vec(&BTreeMap::from([(&contest, winner)])).unwrap());
        let ran = folder.run("run --soup 0.4 --size 64 -n 64 --engine gpu --tuning hardware,tune=cached,miscompile=walk");
        ran.ok().err.contains("known-answer")
    };
    let walk = told.split_whitespace().find(|word| word.starts_with("strips=")).unwrap();
    assert!(takes_a_walk(walk));
    // These are too long for a walk, from before forms had workgroups, or no forms at all.
    for winner in [
        "strips=64,workgroup=32,generations=32",
        "strips=64,generations=8",
        "sheet=1,generations=32",
        "strips=0,generations=999",
        "sheet=0",
        "",
    ] {
        assert!(!takes_a_walk(winner), "{winner}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs subgroups, which FXC and virtual GPUs lack")]
fn bench_tune_races_any_rule_and_goes_on_past_a_wrong_form_on_the_gpu() {
    let race = "bench tune --quick --smallest 64 --tuning hardware";
    let told = Folder::new().run(&format!("{race} --rule /2/3")).ok().out;
    for part in ["barriers=0", "barriers=1", "strips=", "\t2-bit states, range 1"] {
        assert!(told.contains(part), "{told}");
    }
    let told = Folder::new().run(&format!("{race},miscompile=walk")).ok().out;
    assert!(told.contains("REJECTED strips=") && told.contains("the fastest, sheet="), "{told}");
}

#[test]
fn a_cache_that_cannot_be_read_or_written_is_harmless_on_the_gpu() {
    let spoilers: [fn(&Folder); 3] = [
        |folder| folder.write("cache", "a file where its folder should be"),
        |folder| std::fs::create_dir_all(folder.path(CACHE)).unwrap(),
        |folder| {
            std::fs::create_dir(folder.path("cache")).unwrap();
            folder.write(CACHE, "[1, 2]");
        },
    ];
    for (index, spoil) in spoilers.into_iter().enumerate() {
        let folder = Folder::new();
        spoil(&folder);
        let ran = folder.run(&format!("run --json {JOB} -n 2100 --tuning hardware,tune=now"));
        assert_eq!(ran.err, "");
        assert_eq!(ran.json()["digest"], on_the_cpu(&folder, &2100.into()));
        if index == 0 {
            let told = folder
                .run("bench tune --smallest 64 --largest 64 --rounds 1 --tuning hardware")
                .ok()
                .out;
            assert!(told.contains("cannot be remembered"), "{told}");
        }
    }
}
