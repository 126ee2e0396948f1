//! B0 on a finite grid: literal, or relative to the background as in Golly.

use lifewarp::B0Mode::{Literal, Relative};
use lifewarp::EngineKind::{Auto, Cpu, Gpu, GpuCell, HashLife, Reference};
use lifewarp::{Fate, Format, Rule, Simulation, Start, Universe, Until};
use proptest::prelude::*;

use crate::engines::{assert_same, check};
use crate::families::{ON_CPU, ON_GPU, starts, with_b0};
use crate::support::strategies::{self, for_all};
use crate::support::{Folder, after, in_project, noise, size};

/// This rule's background flashes, and the next one's stays alive.
const FLASHING: &str = "B013568/S01";
const STEADY: &str = "B0123478/S34678";

const EMPTY_TORUS: &str = "x = 6, y = 4, rule = B0/S:T6,4\n!\n";
const WALLED: &str = "x = 8, y = 8, rule = B013568/S01:P20,16\n\
    boboobbb$boobboob$bobboobb$oooboobb$booboboo$booooobb$oobbbooo$obbboboo!\n";

fn life_like_with_b0() -> impl Strategy<Value = String> {
    strategies::life_like().prop_map(|text| text.replace('B', "B0"))
}

fn soup(rule: &str, grid: &str) -> Start {
    Start::soup(0.4, 3).rule(rule.parse().unwrap()).universe(grid.parse().unwrap())
}

/// The populations are those that bgolly 5.1 gives.
#[test]
fn a_file_that_names_a_b0_rule_runs_as_in_golly() {
    let folder = Folder::new();
    let glider = format!("x = 3, y = 3, rule = {STEADY}:T14,14\nbo$2bo$3o!\n");
    for (text, generations, population) in [(glider.as_str(), 4, 5), (WALLED, 9, 45)] {
        for engine in ["auto", "reference", "cpu", "hashlife", "gpu", "gpu-cell"] {
            let command = format!("run - -n {generations} --engine {engine} --verify --json");
            let report = folder.run_with_input(&command, text).json();
            assert_eq!(report["population"], population, "{engine}: {text}");
        }
    }
}

#[test]
fn the_start_decides_the_mode_unless_one_is_given() {
    let folder = Folder::new();
    folder.write("empty.rle", EMPTY_TORUS);
    folder.write("plane.rle", "x = 0, y = 0, rule = B0/S\n!\n");
    folder.write("life.rle", "x = 0, y = 0, rule = B3/S23:T6,4\n!\n");
    folder.report("empty.rle -n 0 -o empty.npy -o relative.lwc");
    folder.report("empty.rle -n 0 --b0 literal -o literal.lwc");
    for (job, mode) in [
        ("empty.rle", "relative"),
        ("empty.rle --rule B01/S", "relative"),
        ("empty.rle --b0 literal", "literal"),
        ("empty.rle --rule /0/3", "literal"),
        ("plane.rle --size 6x4", "relative"),
        ("life.rle --rule B0/S", "literal"),
        ("life.rle --rule B0/S --b0 relative", "relative"),
        ("--soup 0 --rule B0/S:T6,4", "literal"),
        ("--soup 0 --rule B0/S:T6,4 --b0 relative", "relative"),
        ("empty.npy --rule B0/S:T6,4", "literal"),
        ("relative.lwc", "relative"),
        ("relative.lwc --topology bounded", "relative"),
        ("relative.lwc --b0 literal", "literal"),
        ("literal.lwc", "literal"),
        ("literal.lwc --topology bounded", "literal"),
        ("literal.lwc --b0 relative", "relative"),
    ] {
        let report = folder.report(&format!("{job} -n 1"));
        let population = if mode == "literal" { 24 } else { 0 };
        assert_eq!(
            (&report["b0"], &report["population"]),
            (&mode.into(), &population.into()),
            "{job}"
        );
    }
    assert!(folder.report("glider --size 9 -n 1 --b0 relative")["b0"].is_null());
    for (flag, population) in [("", 0), ("--b0 literal", 24)] {
        let sweep = folder.run(&format!("sweep empty.rle -n 1 --json {flag}")).json();
        assert_eq!(sweep["rows"][0]["population"], population);
    }
    folder.run("run plane.rle -n 1 --b0 literal").fails(2, &["(B0)", "--size"]);
    folder.run("run empty.rle -n 1 --rule /0/3 --b0 relative").fails(2, &["only literally"]);
    folder.run("run empty.rle -n 1 --b0 golly").fails(2, &["literal or relative"]);
}

#[test]
fn the_library_gives_the_rule_as_written_and_its_patterns_keep_their_mode() {
    for mode in [Literal, Relative] {
        let start = soup(FLASHING, "P30,20").b0(mode);
        let mut life = after(&start, Cpu, 3);
        assert_eq!((life.rule(), life.b0()), (FLASHING.parse::<Rule>().unwrap(), Some(mode)));
        let pattern = life.to_pattern().unwrap();
        assert_eq!(pattern.rule, Some(life.rule()));
        assert_eq!(pattern.to_text(Format::Rle).is_ok(), mode == Relative);
        assert_same(&mut after(&Start::pattern(pattern), Cpu, 4), &mut after(&start, Reference, 7));
    }
}

#[test]
fn relative_b0_is_right_on_the_cpu_from_either_parity() {
    // A rule whose cells decay runs only literally.
    let has_a_relative_form =
        |text: &String| text.ends_with("History") || text.parse::<Rule>().unwrap().states() == 2;
    let rules = with_b0().prop_filter("no decay", has_a_relative_form);
    for_all(40, starts(rules, "TW,H PW,H", 8), |start| {
        check(&start.b0(Relative), &ON_CPU, &[1, 16, 3, 17])
    });
    for_all(24, starts(life_like_with_b0(), "TW,H PW,H", 8), |start| {
        check(&start.b0(Relative), &[(HashLife, ""), (Auto, "switch=7")], &[32, 1, 32, 5])
    });
    for_all(20, starts(life_like_with_b0(), "TW+3,H KW*,H KW,H*+1 CW,H", 8), |start| {
        check(&start.b0(Relative), &[(Cpu, "")], &[1, 40, 3, 17])
    });
    check(&soup(FLASHING, "S70").b0(Relative), &[(Cpu, "")], &[1, 40, 3, 17]);
}

#[test]
fn relative_b0_is_right_on_the_gpu_from_either_parity() {
    for grid in ["T1030,70", "P61,50", "K40*,30"] {
        let start = soup(FLASHING, grid).b0(Relative);
        check(&start, &ON_GPU, &[4, 1, 4, 3]);
        check(&start, &[(GpuCell, "")], &[4, 1, 4, 3]);
    }
    check(&soup(STEADY, "P61,50").b0(Relative), &[(Gpu, ""), (GpuCell, "")], &[33]);
}

#[test]
fn sampled_verification_follows_the_mode() {
    let job = format!("--soup 0.4 --size 3000 --rule {FLASHING} -n 501 --engine cpu --verify");
    let report = Folder::new().report(&format!("{job} --b0 relative"));
    assert_eq!(report["verified"]["complete"], false);
}

/// On a small grid the same cells often come again in the other phase, and then go on differently.
#[test]
fn a_cycle_needs_the_phase_of_the_background_to_repeat_too() {
    let grids = prop::sample::select(vec!["T2,2", "T4,2", "P2,2", "P3,2", "T3,3", "T4,4"]);
    for_all(150, (life_like_with_b0(), grids, 0..99u64), |(rule, grid, seed)| {
        let (rule, grid): (Rule, Universe) = (rule.parse().unwrap(), grid.parse().unwrap());
        let start = Start::soup(0.5, seed).rule(rule).universe(grid).b0(Relative);
        let outcome = after(&start, Cpu, 0).run_until(Until::Periodic, None).unwrap().unwrap();
        let period = if outcome.fate == Fate::Extinct { 1 } else { outcome.period };
        let cells_at = |generation| after(&start, Reference, generation).cells().unwrap();
        for generation in outcome.since..outcome.since + 3 {
            assert_eq!(cells_at(generation), cells_at(generation + period), "{outcome}");
        }
        let far = 1_000_000_001;
        let expected = cells_at(outcome.since + (far - outcome.since) % period);
        assert_eq!(after(&start, Cpu, far).cells().unwrap(), expected);
        let mut tree = after(&start, HashLife, 0);
        for _ in 0..21 {
            tree.step(1).unwrap();
        }
        tree.step(far - 21).unwrap();
        assert_eq!(tree.cells().unwrap(), expected);
    });
}

#[test]
fn a_literal_torus_is_saved_relative_to_its_background() {
    let folder = Folder::new();
    for (rule, name, generation, is_inverted) in [
        (FLASHING, "a.rle", 4, false),
        (FLASHING, "a.rle", 5, true),
        (STEADY, "a.rle", 4, true),
        (STEADY, "a.mc", 5, true),
    ] {
        for engine in [Cpu, HashLife] {
            let start = noise(rule.parse().unwrap(), 20, 9, 1).size(size(45, 31));
            let warnings = after(&start, engine, generation).save(folder.path(name)).unwrap();
            assert_eq!(warnings.iter().any(|text| text.contains("inverted")), is_inverted);
            let mut reopened = after(&Start::open(folder.path(name)).unwrap(), Cpu, 6);
            let whole = size(45, 31).rect();
            let mut expected = after(&start, Reference, generation + 6).to_vec(whole).unwrap();
            expected.iter_mut().for_each(|state| *state ^= u8::from(is_inverted));
            assert_eq!(reopened.to_vec(whole).unwrap(), expected, "{rule} in {name}");
        }
    }
}

#[test]
fn converting_a_literal_file_makes_it_relative() {
    let folder = Folder::new();
    for position in ["", "#CXRLE Pos=-4,1\n"] {
        folder.write("old.rle", format!("{position}x = 3, y = 2, rule = {STEADY}:T9,8\n2o$b2o!\n"));
        folder.run("convert old.rle new.rle --b0 literal").ok();
        folder.report("old.rle --b0 literal -n 3 -o old.csv");
        folder.report("new.rle -n 3 -o new.csv");
        let inverted = folder.text("new.csv").replace('0', "x").replace('1', "0").replace('x', "1");
        assert_eq!(inverted, folder.text("old.csv"));
    }
}

#[test]
fn a_file_that_golly_would_continue_differently_is_refused_before_the_run() {
    let folder = Folder::new();
    for (job, name, words) in [
        (format!("--rule {FLASHING}:P20,20"), "a.rle", "--b0 relative"),
        (format!("--rule {STEADY}:P20,20"), "a.mc", "--b0 relative"),
        (format!("--rule {STEADY}History:T20,20"), "a.rle", "--b0 relative"),
        (format!("--rule {FLASHING}:T20,20 --b0 relative"), "a.mc", "no HashLife"),
        ("--rule 2/03/3:T20,20".into(), "a.rle.gz", "Golly cannot run"),
    ] {
        let command = format!("run --soup 0.5 {job} -n 3 --stats rows.csv -o {name}");
        folder.run(&command).fails(2, &[words, ".lwc"]);
        assert!(!folder.path("rows.csv").exists() && !folder.path(name).exists());
        folder.report(&format!("--soup 0.5 {job} -n 3 -o a.lwc -o a.npy"));
        folder.run(&format!("convert a.lwc {name}")).fails(2, &[words]);
        let mut life = Simulation::new(&Start::open(folder.path("a.lwc")).unwrap()).unwrap();
        assert!(life.save(folder.path(name)).is_err() && !folder.path(name).exists());
    }
}

#[test]
fn a_checkpoint_resumes_in_its_own_b0_mode() {
    let folder = Folder::new();
    folder.write("walled.rle", WALLED);
    let digest = |job: &str| folder.report(job)["digest"].clone();
    // Release 2 saved the first, and ran such a file literally.
    for (from, mode, other) in
        [("format-1", "literal", "relative"), ("format-3", "relative", "literal")]
    {
        std::fs::copy(in_project("tests").join(from).join("b0.lwc"), folder.path("b0.lwc"))
            .unwrap();
        let expected = |last| digest(&format!("walled.rle -n {last} --b0 {mode}"));
        assert_eq!(digest("b0.lwc --to 9"), expected(9));
        folder
            .run(&format!("run walled.rle -n 9 --b0 {other} --checkpoint b0.lwc"))
            .fails(2, &["another job", "relative B0"]);
        for last in [8, 11] {
            let resumed =
                folder.run(&format!("run walled.rle -n {last} --checkpoint b0.lwc --json"));
            assert!(resumed.err.contains("going on from generation"), "{}", resumed.err);
            assert_eq!(resumed.json()["digest"], expected(last));
        }
        assert_eq!(digest("b0.lwc --to 14 --checkpoint b0.lwc"), expected(14));
        assert_eq!(folder.bytes("b0.lwc")[8], if mode == "literal" { 1 } else { 3 });
    }
}

#[test]
fn a_checkpoint_of_format_4_holds_a_relative_quadtree() {
    let folder = Folder::new();
    std::fs::copy(in_project("tests/format-4/b0.lwc"), folder.path("b0.lwc")).unwrap();
    let ship = "b0-ship --size 16 --engine hashlife";
    folder.report(&format!("{ship} -n 2^70 -o again.lwc"));
    let expected = folder.report(&format!("{ship} -n 3"))["digest"].clone();
    for name in ["b0.lwc", "again.lwc"] {
        assert_eq!(folder.bytes(name)[8], 4);
        assert_eq!(folder.report(&format!("{name} -n 3"))["digest"], expected);
    }
}
