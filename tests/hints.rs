//! Commands as people first type them.

use crate::support::{Folder, Ran};

#[test]
fn near_misses_are_pointed_to_what_was_meant() {
    let folder = Folder::new();
    let misses: [(&str, &[&str]); 14] = [
        ("search --soups 1 --seed 3", &["use --root"]),
        ("run glider -n 1 --stats a.csv --columns density", &["give --size"]),
        ("run glider --steps 5", &["use -n"]),
        ("run glider --gens=5", &["use -n"]),
        ("term glider --gens 5", &["use -n"]),
        ("run --random -n 5", &["use --soup"]),
        ("view --density 0.5", &["use --soup"]),
        ("--steps 5", &["use -n with `lifewarp run`"]),
        ("acorn.rle", &["lifewarp view acorn.rle"]),
        ("glider", &["lifewarp view glider"]),
        ("run gosper -n 5", &["did you mean gosper-gun?"]),
        ("run gun -n 5", &["gosper-gun or simkin-gun"]),
        ("run --soup 50 -n 5", &["50%"]),
        ("run glider -n 5 --rule B3/S23Investigator", &["Investigator"]),
    ];
    for (arguments, words) in misses {
        folder.run(arguments).fails(2, words);
    }
    assert!(!folder.run("run glider --steps 5").err.contains("--stats"));
    assert!(!folder.run("convert glider a.rle --steps 5").err.contains("use -n"));
}

#[test]
fn percentages_typed_rle_and_apgcodes_with_a_rule_are_taken() {
    let folder = Folder::new();
    let facts = |start: &str| {
        let report =
            Ran::from(folder.command("run --json -n 4").arg(start).output().unwrap()).json();
        (report["digest"].clone(), report["rule"].clone())
    };
    for (typed, plain) in [
        ("--soup=50%", "--soup=0.5"),
        ("--soup=35.7%", "--soup=0.357"),
        ("bo$2bo$3o!", "glider"),
        ("bo$2bo$3o", "glider"),
        (".O./..O/OOO", "glider"),
        (".o./..o/ooo", "glider"),
        ("010/001/111", "glider"),
        (".X.\n..X\nXXX", "glider"),
        ("x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!", "glider"),
        ("x = 3, y = 3, rule = B3/S23\\nbo$2bo$3o!", "glider"),
        ("xq4_456/b36s23", "x = 3, y = 3, rule = B36/S23 bo$2bo$3o!"),
    ] {
        assert_eq!(facts(typed), facts(plain), "{typed}");
    }
}

#[test]
fn help_lists_every_topology() {
    let folder = Folder::new();
    for command in ["run", "view", "term", "console"] {
        let help = folder.run(&format!("{command} --help")).ok().out;
        for topology in ["torus", "bounded", "infinite", "klein", "cross-surface", "sphere"] {
            assert!(help.contains(topology), "{topology} in {command}");
        }
    }
}

#[test]
fn an_invisible_character_is_named() {
    let folder = Folder::new();
    for arguments in [
        "glider\u{200b} -n 1",
        "glider -n 1\u{200b}",
        "glider -n 1 --rule B3/S2\u{200b}3",
        "a\u{200b}.rle -n 1",
    ] {
        folder.run(&format!("run {arguments}")).fails(2, &["U+200B zero-width space"]);
    }
    for text in [
        "x = 3, y = 3\nbo$\u{200b}2bo$3o!",
        "bo$\u{200b}2bo$3o!",
        ".O.\n.\u{200b}.O\nOOO",
        "0,1\n\u{200b}1,1",
    ] {
        folder.run_with_input("run - -n 1", text).fails(2, &["U+200B zero-width space"]);
    }
}

#[test]
fn converting_cells_that_would_not_run_gets_a_warning() {
    assert!(Folder::new().run("convert .O.$..O$OOO! -").ok().err.contains("state 15"));
}

#[test]
fn a_quoted_error_still_gives_its_hint_as_a_flag() {
    let folder = Folder::new();
    folder.write("drawing.rle", "x = 1, y = 1, rule = Nonesuch\no!\n");
    folder.run("term -n 1 -o drawing.rle").fails(2, &["with --rules. It is unchanged"]);
}
