//! History and Super patterns keep every state, and lose their marks only on request.

use lifewarp::EngineKind::{Cpu, Gpu, HashLife, Reference};
use lifewarp::{Cells, Pattern, Rule, Start};
use serde_json::Value;

use crate::rule_files::zip;
use crate::support::{Folder, Ran, after, noise, size};

/// Every state but the boundary. Three of its five cells are live.
const MARKED: &str = "x = 3, y = 3, rule = LifeHistory\n.D$ACE$.B!\n";
const WALLED: &str = "x = 4, y = 1, rule = LifeHistory\n3AF!\n";
const EVERY_SUPER_STATE: &str = "x = 25, y = 1, rule = LifeSuper\nABCDEFGHIJKLMNOPQRSTUVWXpA!\n";

fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

fn counts(report: &Value) -> String {
    format!("{} {} {}", report["rule"].as_str().unwrap(), report["population"], report["live"])
}

fn cells_of(text: &str) -> Cells {
    text.parse::<Pattern>().unwrap().cells
}

/// A macrocell file of 2^(level - 1) × 2^(level - 1) squares of 2×2 cells, each in these states.
fn tiling(rule: &str, states: &str, level: u32) -> String {
    let nodes = (2..=level).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 1));
    format!("[M2]\n#R {rule}\n1 {states}\n{}", nodes.collect::<String>())
}

#[test]
fn every_route_keeps_every_state() {
    let folder = Folder::new();
    folder.write("marked.rle", MARKED);
    folder.write("marked.mcl", "#MCell 4.20\n#GAME Life\n#GOLLY LifeHistory\n#L .D$ACE$.B\n");
    folder.write("marked.zip", zip(&[("marked.rle", MARKED.as_bytes())]));
    for name in ["marked.rle", "marked.mc", "marked.rle.gz", "marked.lwc"] {
        assert_eq!(folder.run(&format!("convert marked.rle {name}")).ok().err, "");
    }
    for ending in ["rle", "mc", "rle.gz", "lwc", "mcl", "zip"] {
        let printed = folder.run(&format!("convert marked.{ending} -")).ok();
        assert_eq!((cells_of(&printed.out), printed.err.as_str()), (cells_of(MARKED), ""));
        assert_eq!(counts(&folder.report(&format!("marked.{ending} -n 0"))), "LifeHistory 5 3");
        let plain = folder.report(&format!("marked.{ending} -n 0 --rule Life"));
        assert_eq!(counts(&plain), "B3/S23 3 3", "{ending}");
    }
    for text in [MARKED, WALLED, EVERY_SUPER_STATE] {
        let printed = folder.run_with_input("run - -n 0 -o -", text).ok();
        assert_eq!(cells_of(&printed.out), cells_of(text));
    }
    assert!(folder.run("run marked.rle -n 0").ok().out.contains("live        3\n"));
}

/// The population is the one that bgolly 5.1 gives.
#[test]
fn a_marked_pattern_runs_as_in_golly_and_its_live_cells_as_in_life() {
    let text = "x = 9, y = 9, rule = LifeHistory\n..A.DDDCA$.D.CC.DAA$.B...E.CA$C.EADDEAB$\
        AADA.CE..$A.BECEAAA$DEC.DACC.$BEB.DE..E$CBD.D.AC.!";
    let start = Start::pattern(text.parse().unwrap());
    let plain = after(&start.clone().rule(Rule::default()), Reference, 12).population().unwrap();
    for engine in [Reference, Cpu, Gpu, HashLife] {
        let mut life = after(&start, engine, 12);
        assert_eq!((life.population().unwrap(), life.live_population().unwrap()), (85, plain));
    }
}

#[test]
fn live_cells_are_the_odd_states_only_under_history_and_super() {
    for (name, has_history_states) in
        [("B36/S23Super", true), ("Star Wars", false), ("WireWorld", false)]
    {
        for engine in [Cpu, HashLife] {
            let mut life = after(&noise(rule(name), 90, 70, 1).size(size(128, 128)), engine, 3);
            let cells = life.cells().unwrap();
            let live =
                cells.iter().filter(|(_, state)| !has_history_states || state % 2 == 1).count();
            assert_eq!(life.live_population().unwrap(), live as u64, "{name} on {engine}");
        }
    }
}

#[test]
fn a_rule_with_fewer_marks_keeps_the_live_cells_and_revives_no_dead_one() {
    let folder = Folder::new();
    folder.write("super.rle", EVERY_SUPER_STATE);
    folder.run("convert super.rle super.lwc").ok();
    for (name, expected) in [
        ("Life", "A.A.A.A.A.A.A.A.A.A.A.A.A!"),
        ("345/2/30", "A.A.A.A.A.A.A.A.A.A.A.A.A!"),
        ("LifeHistory", "ABCDEFCDABABA.A.A.A.A.A.A!"),
    ] {
        let expected = cells_of(&format!("x = 25, y = 1, rule = LifeHistory\n{expected}"));
        for command in ["convert super.rle -", "run super.rle -n 0 -o -", "run super.lwc -n 0 -o -"]
        {
            let printed = folder.run(&format!("{command} --rule {name}")).ok().out;
            assert_eq!(cells_of(&printed), expected, "{command} under {name}");
        }
        let start = Start::open(folder.path("super.rle")).unwrap().rule(rule(name));
        assert_eq!(after(&start, Cpu, 0).cells().unwrap(), expected);
    }
}

#[test]
fn dropping_boundary_cells_gets_a_warning() {
    let folder = Folder::new();
    for (text, has_boundary) in [(WALLED, true), (MARKED, false)] {
        let ran = folder.run_with_input("run - -n 0 --rule Life --json", text);
        assert_eq!(ran.err.contains("boundary cells"), has_boundary, "{}", ran.err);
        assert_eq!(counts(&ran.json()), "B3/S23 3 3");
        let start = Start::pattern(text.parse().unwrap());
        assert!(start.warnings().is_empty());
        assert_eq!(start.rule(Rule::default()).warnings().len(), usize::from(has_boundary));
    }
}

#[test]
fn a_huge_quadtree_is_counted_and_loses_its_marks_without_being_expanded() {
    let folder = Folder::new();
    folder.write("vast.mc", tiling("LifeHistory", "1 2 5 6", 41));
    let squares = 1u128 << 80;
    let printed = |job: &str| folder.run(&format!("run {job} -n 0 --json")).ok();
    let holds = |ran: &Ran, population: u128, live: u128| {
        let text: String = ran.out.split_whitespace().collect();
        text.contains(&format!("\"population\":{population},\"live\":{live},"))
    };
    assert!(holds(&printed("vast.mc"), 4 * squares, 2 * squares));
    let plain = printed("vast.mc --rule Life");
    assert!(holds(&plain, 2 * squares, 2 * squares) && plain.err.contains("boundary cells"));
    folder.run("convert vast.mc plain.mc --rule Life").ok();
    assert!(holds(&printed("plain.mc"), 2 * squares, 2 * squares));
}

#[test]
fn a_quadtree_and_a_list_of_cells_lose_the_same_marks() {
    let folder = Folder::new();
    after(&noise(rule("LifeSuper"), 700, 600, 2), Cpu, 0).save(folder.path("noise.mc")).unwrap();
    folder.run("convert noise.mc noise.rle").ok();
    for name in ["Life", "LifeHistory"] {
        let digest = |file| folder.report(&format!("{file} -n 0 --rule {name}"))["digest"].clone();
        assert_eq!(digest("noise.mc"), digest("noise.rle"), "{name}");
    }
}

#[test]
fn a_format_of_two_states_is_refused_until_the_marks_are_dropped() {
    let folder = Folder::new();
    folder.write("marked.rle", MARKED);
    for name in ["out.cells", "out.lif", "out.pbm"] {
        for command in ["convert marked.rle", "run marked.rle -n 1 -o"] {
            folder.run(&format!("{command} {name}")).fails(2, &["marks", "--rule"]);
        }
        assert!(Pattern::open(folder.path("marked.rle")).unwrap().save(folder.path(name)).is_err());
        assert!(!folder.path(name).exists());
        folder.run(&format!("convert marked.rle {name} --rule Life")).ok();
        assert_eq!(counts(&folder.report(&format!("{name} -n 0"))), "B3/S23 3 3");
    }
}

#[test]
fn an_added_pattern_brings_its_marks_and_they_hide_no_live_cell() {
    let folder = Folder::new();
    folder.write("marked.rle", MARKED);
    let result = |job: &str| {
        let said = folder.run(&format!("convert {job}")).ok().err;
        (counts(&folder.report("out.rle -n 0")), said)
    };
    for (job, expected) in [
        ("block out.rle --add marked.rle@10,0", "LifeHistory 9 7"),
        ("marked.rle out.rle --add block@10,0 --flip x", "LifeHistory 9 7"),
        ("block out.rle --add marked.rle@0,-2", "LifeHistory 8 7"),
    ] {
        assert_eq!(result(job), (expected.into(), String::new()), "{job}");
    }
    for (name, expected) in [("Life", "B3/S23 7 7"), ("HighLife", "B36/S23 7 7")] {
        let (found, said) = result(&format!("block out.rle --add marked.rle@10,0 --rule {name}"));
        assert!(found == expected && said.contains("dropped"), "{found}: {said}");
    }
}

#[test]
fn a_trail_does_not_count_toward_the_population_limit() {
    let report = Folder::new().report("glider --rule LifeHistory -n 100 --max-population 10");
    assert_eq!((&report["generation"], &report["live"]), (&100.into(), &5.into()));
}

#[test]
fn statistics_can_follow_the_live_cells() {
    let folder = Folder::new();
    folder.write("marked.rle", "x = 3, y = 1, rule = LifeHistory\n3A!\n");
    folder.report("marked.rle -n 2 --columns live,population --stats rows.csv --plot rows.svg");
    assert_eq!(folder.text("rows.csv"), "generation,live,population\n0,3,3\n1,3,5\n2,3,5\n");
    assert!(folder.text("rows.svg").contains("Live"));
}
