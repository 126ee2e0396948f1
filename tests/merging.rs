//! `lifewarp merge`.

use serde_json::json;

use crate::search::census;
use crate::support::Folder;

#[test]
fn the_parts_of_a_search_add_up_to_the_whole() {
    let folder = Folder::new();
    let whole = census(&folder, "--root a --soups 300 -o whole.txt");
    census(&folder, "--root a --soups 100 -o 1.txt");
    census(&folder, "--root a --first 100 --soups 50 --checkpoint 2.json");
    census(&folder, "--root a --first 150 --soups 150 -o 3.txt");
    // As Windows may save it.
    let text = format!("\u{feff}{}", folder.text("3.txt").replace('\n', " \r\n"));
    folder.write("3.txt", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let sum = folder.run("merge 3.txt 1.txt 2.json -o sum.txt --json").json();
    for key in ["soups", "objects", "samples"] {
        assert_eq!(sum[key], whole[key], "{key}");
    }
    assert_eq!(folder.text("sum.txt"), folder.text("whole.txt"));
}

#[test]
fn no_soup_is_counted_twice() {
    let folder = Folder::new();
    for (name, job) in [
        ("low", "--root a --soups 15"),
        ("high", "--root a --first 20 --soups 10"),
        ("gap", "--root a --first 15 --soups 5"),
        ("across", "--root a --first 29 --soups 5"),
        ("longer", "--root a1 --soups 3"),
        ("other", "--root b% --soups 15"),
    ] {
        census(&folder, &format!("{job} -o {name}"));
    }
    assert_eq!(folder.run("merge low high other -o sum --json").json()["soups"], 40);
    let again = folder.run("merge sum gap --json").json();
    assert_eq!(again, folder.run("merge low high other gap --json").json());
    // Version 0.2.0 did not say where a haul began.
    let without_its_range = folder.text("high").replace("@RANGE 20 10 a\n", "");
    assert!(!without_its_range.contains("@RANGE"));
    folder.write("old", without_its_range);
    assert_eq!(folder.run("merge low gap old --json").json()["soups"], 30);
    for (files, soup) in [
        ("low low", "'a0'"),
        ("high across", "'a29'"),
        ("old across", "'a29'"),
        ("low longer", "'a10'"),
        ("sum other", "'b%0'"),
        ("sum across", "'a29'"),
    ] {
        folder.run(&format!("merge {files} -o refused")).fails(2, &["twice", soup]);
    }
    assert!(!folder.path("refused").exists());
}

#[test]
fn different_lists_add_up_and_the_same_one_does_not() {
    let folder = Folder::new();
    folder.run_with_input("search --from - -o one", "3o!\nbad\n3o!").ok();
    folder.run_with_input("search --from - -o two", "2o$2o!\n3o!").ok();
    folder.run_with_input("search --from - --first 2 -o part", "3o!\nbad\n3o!").ok();
    let sum = folder.run("merge one two --json").json();
    assert_eq!((&sum["soups"], &sum["objects"]), (&json!(4), &json!({"xp2_7": 3, "xs4_33": 1})));
    folder.run("merge one part").fails(2, &["twice"]);
}

#[test]
fn what_does_not_belong_together_is_refused() {
    let folder = Folder::new();
    census(&folder, "--root a --soups 9 -o life --checkpoint life.json");
    census(&folder, "--root b --soups 9 -o high --rule B36/S23");
    census(&folder, "--root c --soups 9 -o mirrored --symmetry D2_x");
    census(&folder, "--cells 4 -o cells");
    let life = folder.text("life");
    folder.write("cut", &life[..life.find("xs4_33").unwrap()]);
    folder.write("cut-late", &life[..life.rfind("xs4_33").unwrap() + 8]);
    folder.write("joined", life.repeat(2));
    folder.write("glider", "bo$2bo$3o!");
    for (files, words) in [
        ("life high", ["B3/S23", "B36/S23"]),
        ("life mirrored", ["C1", "D2_x"]),
        ("life cells", ["C1", "cells-4"]),
        ("high cut", ["cut", "cut off"]),
        ("cut-late", ["cut-late", "cut off"]),
        ("joined", ["joined", "second haul"]),
        ("glider", ["glider", "neither a haul"]),
        ("life.json -o life.json", ["life.json", "is a checkpoint"]),
    ] {
        folder.run(&format!("merge {files}")).fails(2, &words);
    }
}

#[test]
fn a_haul_keeps_its_limit_on_the_population() {
    let folder = Folder::new();
    let whole = census(&folder, "--root a --soups 40 --max-population 100 -o whole");
    census(&folder, "--root a --soups 20 --max-population 100 -o one");
    census(&folder, "--root a --first 20 --soups 20 --max-population 100 -o two");
    census(&folder, "--root b --soups 5 -o unlimited");
    folder.run("merge one two -o sum").ok();
    let unresolved = whole["unresolved"].as_array().unwrap().len();
    let lines = format!("@MAX_POPULATION 100\n@NUM_UNRESOLVED {unresolved}\n");
    assert!(unresolved > 0 && folder.text("sum").contains(&lines));
    assert_eq!(folder.text("sum"), folder.text("whole"));
    folder.run("merge sum unlimited").fails(2, &["limits", "100 and none"]);
}

#[test]
fn no_result_replaces_a_checkpoint() {
    let folder = Folder::new();
    census(&folder, "--root a --soups 5 --checkpoint long.json -o haul.txt.gz");
    let checkpoint = folder.bytes("long.json");
    for job in ["search -n 3 -o", "search -n 3 --csv", "merge haul.txt.gz -o"] {
        folder.run(&format!("{job} long.json")).fails(2, &["long.json is a checkpoint"]);
        assert_eq!(folder.bytes("long.json"), checkpoint);
    }
}

#[test]
fn a_haul_may_be_gzipped() {
    let folder = Folder::new();
    let found = census(&folder, "--root a --soups 5 -o haul.txt.gz");
    assert!(folder.bytes("haul.txt.gz").starts_with(&[0x1f, 0x8b]));
    assert_eq!(folder.run("merge haul.txt.gz --json").json()["objects"], found["objects"]);
}
