//! `lifewarp search`: every engine against `identify`, which shares none of their short cuts.

use std::collections::BTreeMap;
use std::process::Stdio;

use lifewarp::{Start, Symmetry, identify};
use serde_json::{Value, json};

use crate::support::{Folder, Running, wait_until};

type Objects = BTreeMap<String, u64>;

/// The report, less what depends on the engine.
pub fn census(folder: &Folder, arguments: &str) -> Value {
    counts_of(&folder.run(&format!("search --json {arguments}")).json())
}

fn counts_of(report: &Value) -> Value {
    let keys = ["soups", "objects", "samples", "longest_lived", "unresolved"];
    keys.into_iter().map(|key| (key, report[key].clone())).collect()
}

fn each(arguments: &str) -> BTreeMap<String, Objects> {
    let pair = |pair: &str| {
        pair.split_once(':').map(|(code, count)| (code.into(), count.parse().unwrap()))
    };
    let line = |line: &str| {
        let (id, pairs) = line.split_once('\t').unwrap();
        (id.into(), pairs.split(' ').filter_map(pair).collect())
    };
    Folder::new().run(&format!("search --each - {arguments}")).ok().out.lines().map(line).collect()
}

fn agrees_with_identify(symmetry: &str, rule: &str, soups: usize, engines: &[&str]) {
    let job = format!("--root test_ --soups {soups} --symmetry {symmetry} --rule {rule}");
    let identified = |index: usize| {
        let id = format!("test_{index}");
        let soup = Start::pattern(symmetry.parse::<Symmetry>().unwrap().soup(&id));
        let found = identify(&soup.rule(rule.parse().unwrap()), &Default::default()).unwrap();
        (id, found.objects.unwrap())
    };
    let expected: BTreeMap<String, Objects> = (0..soups).map(identified).collect();
    for engine in engines {
        assert_eq!(each(&format!("{job} {engine}")), expected, "{job} {engine}");
    }
}

const RULES: [&str; 4] = ["B36/S23", "B3/S12", "B3/S2-i34q", "B2-a/S12"];

#[test]
fn the_cpu_counts_what_identify_does() {
    let engines = ["--engine cpu", "--engine cpu --tuning isa=baseline --threads 1"];
    agrees_with_identify("C1", "B3/S23", 300, &engines);
    RULES.iter().for_each(|rule| agrees_with_identify("C1", rule, 30, &engines));
    // A sixth of these soups leave an oscillator of period 6, and a fifth a glider.
    agrees_with_identify("C1", "B2n3/S23-q", 300, &engines);
    let all = "C2_1 C2_2 C2_4 C4_1 C4_4 D2_+1 D2_+2 D2_x D4_+1 D4_+2 D4_+4 D4_x1 D4_x4 D8_1 D8_4";
    all.split(' ').for_each(|symmetry| agrees_with_identify(symmetry, "B3/S23", 6, &engines[..1]));
}

#[test]
fn the_same_is_counted_on_the_gpu() {
    let long_root = "r".repeat(119);
    for (job, tuning) in [
        ("--root test_ --soups 3000", ""),
        // So few slots run out of tiles, and of room in the log.
        ("--root test_ --soups 300", "slots=3"),
        ("--root test_ --soups 300 --symmetry D8_4", "workgroup=32"),
        // The sizes of a hardware GPU.
        ("--root test_ --soups 300", "workgroup=128,slots=64"),
        (&format!("--root {long_root} --first 9999999999999900 --soups 200 --symmetry C2_2"), ""),
        ("--root test_ --soups 300 --rule B36/S23", ""),
        ("--root test_ --soups 300 --rule B2-a/S12", ""),
        ("--root test_ --soups 300 --rule B2n3/S23-q", ""),
    ] {
        let (on_the_gpu, told) = with_lines(&format!("{job} --engine gpu --tuning={tuning}"));
        assert!(!told.contains("on the CPU"), "{job} {tuning}: {told}");
        assert!(on_the_gpu == with_lines(&format!("{job} --engine cpu")).0, "{job} {tuning}");
    }
    let report = Folder::new().run("search --root test_ --soups 3000 --engine gpu --json").json();
    assert!(report["engine"] == "gpu" && report["sent_back"].as_u64().unwrap() <= 6, "{report}");
}

#[test]
fn soups_and_their_counts_are_those_of_apgsearch() {
    let found = each("--root lifewarp_ --soups 1");
    let counts = ["xp2_7", "xq4_153", "xs4_33", "xs6_356"].map(|code| found["lifewarp_0"][code]);
    assert_eq!(counts, [8, 6, 16, 3]);
    let found = each("--root lifewarp_ --first 68556 --soups 1");
    assert_eq!(
        json!(found),
        json!({"lifewarp_68556": {"yl144_1_16_afb5f3db909e60548f086e22ee3353ac": 1}})
    );
}

#[test]
fn a_replicator_is_classified() {
    let found = each("--root test_ --first 31 --soups 1 --rule HighLife");
    assert_eq!(json!(found), json!({"test_31": {"zz_REPLICATOR": 1}}));
}

#[test]
fn the_longest_lives_are_exact() {
    let lifespan = |index: u64| {
        let soup = Start::pattern(Symmetry::default().soup(&format!("age{index}")));
        identify(&soup, &Default::default()).unwrap().lifespan.unwrap()
    };
    let mut lives: Vec<(u64, u64)> = (0..150).map(|index| (index, lifespan(index))).collect();
    lives.sort_by_key(|&(_, lifespan)| std::cmp::Reverse(lifespan));
    let expected: Value = lives[..10]
        .iter()
        .map(|(index, lifespan)| json!({"id": format!("age{index}"), "lifespan": lifespan}))
        .collect();
    assert_eq!(census(&Folder::new(), "--root age --soups 150")["longest_lived"], expected);
}

#[test]
fn the_haul_is_laid_out_as_apgsearchs() {
    let folder = Folder::new();
    let report = census(&folder, "--root abc --soups 40 --symmetry D2_x -o haul.txt");
    let objects: Objects = serde_json::from_value(report["objects"].clone()).unwrap();
    let (haul, blocks) = (folder.text("haul.txt"), objects["xs4_33"]);
    let heading = format!(
        "\n@MD5 900150983cd24fb0d6963f7d28e17f72\n@ROOT abc\n@RULE b3s23\n@SYMMETRY D2_x\n@NUM_SOUPS 40\n@NUM_OBJECTS {}\n\n@CENSUS TABLE\n",
        objects.values().sum::<u64>()
    );
    let (table, samples) =
        haul.split_once(&heading).unwrap().1.split_once("\n\n@SAMPLE_SOUPIDS\n").unwrap();
    assert!(table.lines().any(|line| line == format!("xs4_33 {blocks}")));
    assert!(
        table.lines().rev().is_sorted_by_key(|line| line
            .split(' ')
            .nth(1)
            .unwrap()
            .parse::<u64>()
            .unwrap())
    );
    assert_eq!([table.lines().count(), samples.lines().count()], [objects.len(); 2]);
    assert_eq!(samples.lines().next().unwrap().split(' ').count(), 11);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs Unix's signals")]
fn a_search_goes_on_after_a_kill_and_a_ctrl_c_as_if_nothing_had_happened() {
    let (folder, files) = (Folder::new(), "--checkpoint s.json --each s.tsv");
    let saved = || {
        let text = std::fs::read(folder.path("s.json")).unwrap_or_default();
        let saved: Value = serde_json::from_slice(&text).unwrap_or_default();
        saved["ledger"]["haul"]["soups"].as_u64().unwrap_or(0)
    };
    for signal in ["KILL", "INT"] {
        let before = saved();
        let mut command = folder
            .command(&format!("search {files} --checkpoint-every 10ms --threads 1 --engine cpu"));
        let mut running = Running::start(command.stdout(Stdio::null()).stderr(Stdio::null()));
        wait_until("a later checkpoint", || saved() > before);
        running.signal(signal);
        assert_eq!(running.status(), (signal == "INT").then_some(130));
    }
    let soups = saved() + 300;
    let resumed = census(&folder, &format!("{files} --soups {soups}"));
    let root = resumed["samples"]["xs4_33"][0].as_str().unwrap().trim_end_matches(char::is_numeric);
    assert_eq!(
        resumed,
        census(&folder, &format!("--root {root} --soups {soups} --each whole.tsv"))
    );
    assert!(folder.text("s.tsv") == folder.text("whole.tsv"));
}

#[test]
fn a_checkpoint_of_something_else_is_refused_and_left_alone() {
    let folder = Folder::new();
    folder.run("search --root a --soups 20 --checkpoint s.json").ok();
    let saved = folder.text("s.json");
    for (flags, word) in [
        ("--root b --soups 30", "another search"),
        ("--symmetry D8_1 --soups 30", "another search"),
        ("--soups 10", "already has 20"),
        ("--soups 30 --each late.tsv", "lines"),
    ] {
        folder.run(&format!("search --checkpoint s.json {flags}")).fails(2, &[word]);
    }
    assert_eq!(folder.text("s.json"), saved);
    folder.run("search --root a --soups 5 --checkpoint e.json --each own.tsv").ok();
    folder.write("other.tsv", &saved);
    folder.run("search --soups 9 --checkpoint e.json --each other.tsv").fails(2, &["other.tsv"]);
    assert_eq!(folder.text("other.tsv"), saved);
    for (text, word) in [
        (saved.replace("\"soups\":20", "\"soups\":21"), "damaged"),
        (saved.replace("\"version\":1", "\"version\":3"), "later lifewarp"),
        (saved[..saved.len() / 2].into(), "not a whole one"),
    ] {
        folder.write("s.json", &text);
        folder.run("search --checkpoint s.json --soups 30").fails(2, &[word]);
        assert_eq!(folder.text("s.json"), text);
    }
}

#[test]
fn what_cannot_be_searched_is_refused_with_the_reason() {
    for (flags, word) in [
        ("--rule B2/S", "explosive"),
        ("--rule B37/S23", "explosive"),
        ("--rule B03/S23", "without B0"),
        ("--rule 345/2/4", "two states"),
        ("--rule B3/S23:T30,30", "infinite plane"),
        ("--engine hashlife", "auto, gpu or cpu"),
        ("--first 18446744073709551615", "2^64"),
        ("-o same.txt --each same.txt", "same.txt"),
    ] {
        Folder::new().run(&format!("search --soups 10 {flags}")).fails(2, &[word]);
    }
}

#[test]
#[cfg_attr(not(feature = "faults"), ignore = "needs the faults feature")]
fn a_wrong_count_is_caught_by_verify() {
    let (folder, job) = (Folder::new(), "search --root v --soups 300");
    assert!(folder.run(&format!("{job} --verify --json")).json()["verified"].as_u64() > Some(0));
    folder.run(&format!("{job} --verify --tuning miscount")).fails(3, &["the soup v", "reference"]);
}

/// A search's census and its lines, and what the user was told.
fn with_lines(arguments: &str) -> ((Value, String), String) {
    let folder = Folder::new();
    let ran = folder.run(&format!("search --json --each each.tsv {arguments}"));
    let told = ran.err.clone();
    ((counts_of(&ran.json()), folder.text("each.tsv")), told)
}

#[test]
#[cfg_attr(not(feature = "faults"), ignore = "needs the faults feature")]
fn a_search_on_a_faulty_gpu_goes_on_on_the_cpu_and_counts_each_soup_once() {
    let expected = with_lines("--root v --soups 600 --engine cpu").0;
    for (fault, words) in [
        ("miscompile=census", "failed a known-answer test, so this runs on the CPU"),
        ("miscount=0", "failed a known-answer test, so this runs on the CPU"),
        ("miscount=5", "is not the CPU's"),
        ("lose-device=1", "so this runs on the CPU"),
        // A submission has at most 32 rounds, and these soups need over 6,000 in one slot.
        ("lose-device=60,slots=1", "the GPU failed"),
        ("drop-pass=60,slots=1", "left some of its work undone"),
    ] {
        let (found, told) =
            with_lines(&format!("--root v --soups 600 --engine gpu --tuning slots=64,{fault}"));
        assert!(found == expected, "{fault}");
        assert!(told.contains(words) && told.contains("on the CPU"), "{fault}: {told}");
    }
}

#[test]
fn the_cores_and_a_gpu_together_count_what_the_cpu_does() {
    // With four threads, a search of this size opens the GPU at once.
    let job = "--root v --soups 45000 --threads 4";
    let (found, told) = with_lines(&format!("{job} --tuning hardware,slots=16"));
    assert!(!told.contains("on the CPU"), "{told}");
    assert!(found == with_lines(&format!("{job} --engine cpu")).0);
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the mpi feature")]
fn ranks_count_what_one_process_does() {
    let (folder, job) = (Folder::new(), "--root m --first 5 --soups 2100");
    let alone = census(&folder, &format!("{job} --each alone.tsv"));
    let shared = folder
        .run_script(&format!("mpirun -n 3 $0 search --json {job} --each shared.tsv </dev/null"))
        .json();
    alone
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| assert_eq!(shared[key], *value, "{key}"));
    assert!(folder.text("shared.tsv") == folder.text("alone.tsv"));
    folder.run_script("mpirun -n 2 $0 search --rule B2/S </dev/null").fails(2, &["explosive"]);
}

#[test]
fn a_search_that_counts_nothing_replaces_no_older_file() {
    let (folder, names) = (Folder::new(), ["haul.txt", "each.tsv", "rows.csv", "found.rle"]);
    let job = "search --root a --engine cpu -o haul.txt --each each.tsv --csv rows.csv --find block --matches found.rle --checkpoint job.json";
    for name in names {
        folder.write(name, "older");
    }
    let said = folder.run(&format!("{job} --soups 0")).ok().err;
    for name in names {
        assert_eq!(folder.text(name), "older");
        assert!(said.contains(&format!("{name} was left as it is")), "{said}");
    }

    folder.run(&format!("{job} --soups 2")).ok();
    assert!(folder.text("haul.txt").contains("@NUM_SOUPS 2\n"));
    assert_eq!(["each.tsv", "rows.csv"].map(|name| folder.text(name).lines().count()), [2, 3]);
}
