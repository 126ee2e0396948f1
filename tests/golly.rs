//! Golly's `bgolly` as an outside oracle.

use std::path::{Path, PathBuf};

use lifewarp::EngineKind::{self, Cpu, Gpu, GpuCell, Reference};
use lifewarp::{B0Mode, Cells, Pattern, Point, Rule, Simulation, Start, Topology};
use proptest::prelude::*;

use crate::support::strategies::{self, for_all};
use crate::support::{Folder, Ran, after, noise, size};

/// Golly's output has no position, so shapes are compared.
fn shape(cells: Cells) -> Cells {
    Pattern::from(cells).cells
}

const VON_NEUMANN: [&str; 3] = ["JvN29", "Nobili32", "Hutton32"];

fn golly(folder: &Folder, file: &Path, rule: Rule, generation: u64) -> Cells {
    let is_macrocell = file.to_string_lossy().contains(".mc");
    let name = rule.to_string();
    let algorithm = match (
        name.contains(','),
        name.contains('/') || name.starts_with("MAP") || name[1..].parse::<u8>().is_ok(),
    ) {
        (true, _) => "Larger than Life",
        _ if VON_NEUMANN.contains(&name.as_str()) => "JvN",
        (_, false) => "RuleLoader",
        _ if rule.states() > 2 => "Generations",
        _ if is_macrocell => "HashLife",
        _ => "QuickLife",
    };
    let rules = if folder.path(&format!("{name}.rule")).exists() {
        "./"
    } else {
        "/usr/share/golly/Rules/"
    };
    let _ = std::fs::remove_file(folder.path("golly.rle"));
    let output = folder
        .tool("bgolly", &format!("-q -q -s {rules} -m {generation} -o golly.rle"))
        .args(["-a", algorithm])
        .arg(file)
        .output();
    Ran::from(output.expect("golly is installed")).ok();
    // Under this rule every state is read as it stands.
    let text = folder.text("golly.rle");
    let body = text.split_once("rule = ").unwrap().1.split_once('\n').unwrap().1;
    shape(format!("x = 1, y = 1, rule = /2/256\n{body}").parse::<Pattern>().unwrap().cells)
}

fn check(start: &Start, engines: &[EngineKind], generations: u64) {
    let (folder, mut first) = (Folder::new(), after(start, Reference, 0));
    first.save(folder.path("start.rle")).unwrap();
    let expected = golly(&folder, "start.rle".as_ref(), first.rule(), generations);
    for &engine in engines {
        assert!(
            shape(after(start, engine, generations).cells().unwrap()) == expected,
            "{first:?} on {engine}"
        );
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn soups_match_golly_on_every_plain_topology() {
    for topology in [Topology::Torus, Topology::Bounded, Topology::Infinite] {
        check(
            &Start::soup(0.4, 5).size(size(131, 77)).topology(topology),
            &[Gpu, Cpu, Reference],
            300,
        );
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn twisted_grids_match_golly() {
    let suffixes = [
        "T30+5,20",
        "T30,21-7",
        "T31-1,20",
        "K30*,20",
        "K31,20*",
        "K30*+1,20",
        "K30,20*+1",
        "K31*+1,21",
        "C30,20",
        "C7,9",
        "S30",
        "S5",
    ];
    for (suffix, seed) in suffixes.into_iter().flat_map(|suffix| [(suffix, 1), (suffix, 2)]) {
        let rule = if seed == 1 { "B34/S234" } else { "345/2/4" };
        check(
            &Start::soup(0.4, seed).universe(suffix.parse().unwrap()).rule(rule.parse().unwrap()),
            &[Cpu, GpuCell, Reference],
            9,
        );
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn random_rules_of_each_family_match_golly() {
    for family in strategies::families().into_iter().chain([strategies::generations().boxed()]) {
        // B0 has tests of its own.
        let rules =
            family.prop_map(|text| text.parse::<Rule>().unwrap()).prop_filter("no B0", |&rule| {
                after(&Start::offsets([]).size(size(1, 1)).rule(rule), Reference, 1)
                    .population()
                    .unwrap()
                    == 0
            });
        for_all(12, rules, |rule| {
            check(&Start::soup(0.3, 2).size(size(40, 33)).rule(rule), &[Cpu], 6)
        });
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn golly_opens_saved_files_at_the_same_place_and_generation() {
    let folder = Folder::new();
    for name in ["saved.rle", "saved.mc", "saved.rle.gz"] {
        // What is left after the wall depends on just where the pattern lay.
        let start = Start::pattern(Pattern::named("r-pentomino").unwrap())
            .size(size(41, 30))
            .topology(Topology::Bounded)
            .at(Point::new(3, 20));
        after(&start, Cpu, 17).save(folder.path(name)).unwrap();
        assert_eq!(
            golly(&folder, name.as_ref(), Rule::default(), 90),
            shape(after(&start, Cpu, 90).cells().unwrap()),
            "{name}"
        );
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries =
        std::fs::read_dir(folder).expect("golly is installed").map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn golly_opens_the_cleanest_match_of_a_search() {
    let folder = Folder::new();
    folder.run("search --gliders 2 --find pond --matches ponds.rle").ok();
    let found = golly(&folder, "ponds.rle".as_ref(), Rule::default(), 200);
    assert_eq!(found, shape(Pattern::named("pond").unwrap().cells));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn gollys_own_patterns_match() {
    let (folder, mut matched) = (Folder::new(), 0);
    for file in files_under("/usr/share/golly/Patterns".as_ref()) {
        // `bgolly` opens neither of these.
        if file.extension().is_some_and(|ending| ending == "lua" || ending == "zip") {
            continue;
        }
        let mut life = Simulation::new(&Start::open(&file).unwrap()).unwrap();
        let is_large = life.population().unwrap() > 2_000_000;
        life.step(if is_large { 2 } else { 30 }).unwrap();
        let is_same = match is_large {
            true => {
                life.exact_population().unwrap().to_string()
                    == gollys_population(&folder, &file, &life)
            }
            false => {
                shape(life.cells().unwrap())
                    == golly(&folder, &file, life.rule(), life.generation())
            }
        };
        assert!(is_same, "{}", file.display());
        matched += 1;
    }
    assert_eq!(matched, 341);
}

/// Golly's population, for a pattern that Golly would take minutes to save as cells.
fn gollys_population(folder: &Folder, file: &Path, life: &Simulation) -> String {
    let algorithm = match life.rule() {
        rule if rule.states() == 2 => "HashLife",
        rule if VON_NEUMANN.contains(&rule.to_string().as_str()) => "JvN",
        _ => "RuleLoader",
    };
    let arguments = format!("-s /usr/share/golly/Rules/ -a {algorithm} -m {}", life.generation());
    let printed = Ran::from(folder.tool("bgolly", &arguments).arg(file).output().unwrap()).ok().out;
    printed.rsplit(' ').next().unwrap().trim().replace(',', "")
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn random_tables_are_read_as_golly_reads_them() {
    for_all(60, strategies::table(), |text| {
        let (folder, start) = (Folder::new(), noise(text.parse().unwrap(), 40, 30, 0));
        folder.write("Tried.rule", &text);
        let mut life = after(&start, Reference, 0);
        life.save(folder.path("start.rle")).unwrap();
        life.step(3).unwrap();
        assert!(
            shape(life.cells().unwrap()) == golly(&folder, "start.rle".as_ref(), life.rule(), 3)
        );
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn the_other_families_and_the_built_in_tables_match_golly() {
    let rules = "WireWorld Langtons-Ant LifeHistory W30 W110 B013568/S01 B0123478/S01234678 B02/S1H B01/S2V 345/2/4";
    for (rule, grid) in
        rules.split(' ').flat_map(|rule| ["T0,0", "T0,30", "P40,0"].map(|grid| (rule, grid)))
    {
        check(
            &noise(rule.parse().unwrap(), 40, 30, 1).universe(grid.parse().unwrap()),
            &[Reference],
            7,
        );
    }
    for rule in ["Bosco", "R3,C4,M0,S5..12,B6..9,NN", "R4,C0,M1,S20..40,B22..33,NC"] {
        for grid in ["T0,0", "T40,30", "P40,30"] {
            check(
                &noise(rule.parse().unwrap(), 40, 30, 1).universe(grid.parse().unwrap()),
                &[Reference],
                3,
            );
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn von_neumanns_rules_match_golly_on_random_cells() {
    for name in VON_NEUMANN {
        let rule: Rule = name.parse().unwrap();
        // Ordinary transmission cells, which are states 9 to 16, take part in the most transitions.
        let mut random = fastrand::Rng::with_seed(1);
        let state = |_| {
            let states = if random.bool() { 9..17 } else { 0..rule.states() };
            random.u16(states) as u8
        };
        let cells = Pattern::from_slice(&(0..500 * 500).map(state).collect::<Vec<_>>(), 500);
        check(&Start::pattern(cells.unwrap()).rule(rule), &[Reference], 1);
        check(&noise(rule, 64, 64, 2), &[Cpu, EngineKind::HashLife], 9);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn map_rules_on_fewer_neighbours_are_read_as_golly_reads_them() {
    let maps = prop_oneof!["MAP[A-P][A-Za-z0-9+/]{20}[AQgw]", "MAP[A-P][A-Za-z0-9+/]{4}[AQgw]"];
    for_all(12, (maps, prop_oneof![Just(""), Just("/3")]), |(map, states)| {
        let folder = Folder::new();
        folder.write(
            "start.rle",
            format!("x = 4, y = 3, rule = {map}{states}:T40,40\n2obo$b3o$o2bo!\n"),
        );
        let mut life = after(&Start::open(folder.path("start.rle")).unwrap(), Cpu, 6);
        let expected = golly(&folder, "start.rle".as_ref(), life.rule(), 6);
        assert!(shape(life.cells().unwrap()) == expected, "{map}{states}");
        assert_eq!(life.rule().to_string().parse::<Rule>().unwrap(), life.rule());
    });
}

/// Random cells under a random rule with B0, on a random finite grid, at a generation of either parity.
fn b0_starts(grids: &'static str) -> impl Strategy<Value = (Start, u64)> {
    let rules = prop_oneof![strategies::life_like(), strategies::hensel()];
    let grids = prop::sample::select(grids.split(' ').collect::<Vec<_>>());
    (rules, grids, any::<u64>(), 0..4u64).prop_map(|(rule, grid, seed, generation)| {
        let rule = rule.replace('B', "B0").parse().unwrap();
        (Start::soup(0.4, seed).universe(grid.parse().unwrap()).rule(rule), generation)
    })
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn b0_files_on_finite_grids_run_as_in_golly() {
    let grids = "T20,15 P20,15 P7,33 T20+3,15 K20*,15 K15,20*+1 C20,15 S17";
    for_all(80, (b0_starts(grids), 1..12u64), |((start, generation), more)| {
        let folder = Folder::new();
        after(&start.b0(B0Mode::Relative), Cpu, generation).save(folder.path("a.rle")).unwrap();
        let mut life = after(&Start::open(folder.path("a.rle")).unwrap(), Cpu, more);
        let expected = golly(&folder, "a.rle".as_ref(), life.rule(), generation + more);
        assert!(shape(life.cells().unwrap()) == expected, "{life:?}");
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn golly_continues_a_literal_b0_run_but_for_the_background() {
    let grids = "T20,15 T20+3,15 K20*,15 K15,20*+1 C20,15 S17";
    for_all(60, (b0_starts(grids), 1..12u64), |((start, generation), more)| {
        let folder = Folder::new();
        after(&start, Cpu, generation).save(folder.path("a.rle")).unwrap();
        let mut life = after(&start, Reference, generation + more);
        let whole = life.universe().rect();
        let nothing = Start::offsets([]).universe(life.universe()).rule(life.rule());
        let background = after(&nothing, Reference, generation + more).to_vec(whole).unwrap()[0];
        let differing: Vec<u8> =
            life.to_vec(whole).unwrap().iter().map(|state| state ^ background).collect();
        let differing = Pattern::from_slice(&differing, whole.width as usize).unwrap().cells;
        let expected = golly(&folder, "a.rle".as_ref(), life.rule(), generation + more);
        assert!(shape(differing) == expected, "{life:?}");
    });
}
