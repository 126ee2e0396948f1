//! A search of any source, under any rule and with any outputs, can be ended by a real signal and
//! resumed on another engine. It then gives what a search that was left alone gives.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::Value;

use crate::support::Folder;
use crate::support::strategies::{crossings, for_all, signals};

/// Each has far more starts than a search can run before its signal comes.
const SOURCES: [&str; 8] = [
    "--root a",
    "--root b --symmetry D2_+1 --rule B2n3/S23-q",
    "--root c --rule B37/S23 --max-population 500",
    "--from list.rle",
    "--from list.rle --rule HighLife --max-population 400",
    "--cells 10 --first 1000",
    "--gliders 3 --first 100000",
    "--gliders 4 --target beehive",
];

/// Each flag, and the file that it writes.
const OUTPUTS: [(&str, &str); 4] = [
    ("-o", "haul.txt"),
    ("--csv", "starts.csv"),
    ("--each", "each.tsv"),
    ("--find blinker --matches", "matches.rle"),
];

const ENGINES: [&str; 4] = ["cpu --threads 1", "cpu --threads 3", "auto", "gpu"];

/// A pattern of random cells on each line.
static LIST: LazyLock<String> = LazyLock::new(|| {
    let mut random = fastrand::Rng::with_seed(1);
    let mut cell = |place| match place % 7 {
        0 => 'o',
        6 => '$',
        _ => ['b', 'o'][random.usize(..2)],
    };
    (0..200_000).map(|_| (0..34).map(&mut cell).collect::<String>() + "!\n").collect()
});

fn saved_starts(folder: &Folder) -> Option<u64> {
    let checkpoint = std::fs::read(folder.path("job.json")).ok()?;
    serde_json::from_slice::<Value>(&checkpoint).unwrap()["ledger"]["haul"]["soups"].as_u64()
}

/// Sends `signal` to a search on the `first` engine, and resumes it on the `second` for `more` starts.
fn check(
    source: &str,
    outputs: &[(&str, &str)],
    [first, second]: [&str; 2],
    signal: &str,
    more: u64,
) {
    let [plain, crossed] = [(); 2].map(|()| Folder::new());
    let mut job = format!("search {source} --json");
    for (flag, file) in outputs {
        job += &format!(" {flag} {file}");
    }
    plain.write("list.rle", &*LIST);
    crossed.write("list.rle", &*LIST);

    let resumable = format!("{job} --checkpoint job.json --checkpoint-every 1ms");
    crossed.interrupt(&format!("{resumable} --soups 150000 --engine {first}"), signal, || {
        saved_starts(&crossed).is_some_and(|starts| starts > 0)
    });

    let starts = saved_starts(&crossed).unwrap() + more;
    let resumed = crossed.run(&format!("{resumable} --soups {starts} --engine {second}")).json();
    let whole = plain.run(&format!("{job} --soups {starts} --engine cpu")).json();
    assert_eq!(whole["soups"], starts);
    for key in ["soups", "objects", "samples", "longest_lived", "unresolved", "matches"] {
        assert_eq!(resumed[key], whole[key], "{key}");
    }
    for (_, file) in outputs {
        assert!(crossed.text(file) == plain.text(file), "{file} differs");
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs Unix's signals")]
fn any_search_resumes_after_a_real_signal() {
    let cases = (
        select(SOURCES.to_vec()),
        subsequence(OUTPUTS.to_vec(), 1..=4),
        prop::array::uniform2(select(ENGINES.to_vec())),
        signals(),
        1..200u64,
    );
    for_all(crossings() / 6, cases, |(source, outputs, engines, signal, more)| {
        check(source, &outputs, engines, signal, more)
    });
}

/// A GPU finishes its batches out of order.
#[test]
#[cfg_attr(not(unix), ignore = "needs Unix's signals")]
fn starts_that_were_never_counted_push_none_out_of_the_longest_lived() {
    check("--from list.rle", &[("--csv", "starts.csv")], ["gpu", "cpu"], "KILL", 1);
}
