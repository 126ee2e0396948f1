//! Golly's `bgolly` as an outside oracle.

use std::path::{Path, PathBuf};

use lifewarp::EngineKind::{self, Cpu, Gpu, GpuCell, Reference};
use lifewarp::{Cells, Error, Pattern, Point, Rule, Simulation, Start, Topology};
use proptest::prelude::*;

use crate::support::strategies::{self, for_all};
use crate::support::{Folder, Ran, after, size};

/// Golly's output has no position, so shapes are compared.
fn shape(cells: Cells) -> Cells {
    Pattern::from(cells).cells
}

fn golly(folder: &Folder, file: &Path, rule: Rule, generation: u64) -> Cells {
    let is_macrocell = file.to_string_lossy().contains(".mc");
    let algorithm = if rule.states() > 2 {
        "Generations"
    } else if is_macrocell {
        "HashLife"
    } else {
        "QuickLife"
    };
    let _ = std::fs::remove_file(folder.path("golly.rle"));
    let output = folder
        .tool("bgolly", &format!("-q -q -a {algorithm} -m {generation} -o golly.rle"))
        .arg(file)
        .output();
    Ran::from(output.expect("golly is installed")).ok();
    shape(Pattern::open(folder.path("golly.rle")).unwrap().cells)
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
            &[GpuCell, Reference],
            9,
        );
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly")]
fn random_rules_of_each_family_match_golly() {
    for family in strategies::families().into_iter().chain([strategies::generations().boxed()]) {
        // Golly shows a B0 rule inverted, so it is no oracle for one.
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
fn gollys_own_patterns_match_or_are_refused_by_name() {
    let (folder, mut matched) = (Folder::new(), 0);
    let reasons = [
        "rule tables",
        "MCell",
        "zip",
        "Larger than Life",
        "Generations rule",
        "(B0)",
        "endless",
        "script",
        "live cells need",
    ];
    for file in files_under("/usr/share/golly/Patterns".as_ref()) {
        let opened = Pattern::open(&file).and_then(|pattern| {
            // The few largest take minutes, and LifeHistory's markings would not compare.
            let is_compared = pattern.cells.population() < 2_000_000
                && pattern.warnings.iter().all(|warning| !warning.contains("LifeHistory"));
            is_compared
                .then(|| Simulation::with_options(&Start::pattern(pattern), &Cpu.into()))
                .transpose()
        });
        match opened {
            Ok(None) => {}
            Ok(Some(mut life)) => {
                life.step(30).unwrap();
                assert!(
                    shape(life.cells().unwrap())
                        == golly(&folder, &file, life.rule(), life.generation()),
                    "{}",
                    file.display()
                );
                matched += 1;
            }
            Err(Error::TooLarge(_)) => {}
            Err(error) => {
                assert!(reasons.iter().any(|reason| error.to_string().contains(reason)), "{error}")
            }
        }
    }
    assert!(matched > 150, "only {matched} were compared");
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
