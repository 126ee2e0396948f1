//! The families of rules beyond two states and range 1, and the grids beyond a plain torus: each
//! engine against the reference, cell for cell.

mod large_range;

use lifewarp::EngineKind::{self, Auto, Cpu, Gpu, HashLife, Reference};
use lifewarp::{Cells, Fate, Pattern, Point, Rect, Rule, Simulation, Start, Universe, Until};
use proptest::prelude::*;

use crate::engines::{assert_same, check};
use crate::support::strategies::{self, for_all};
use crate::support::{Folder, after, in_project, noise, simulation};

pub const ON_CPU: [(EngineKind, &str); 3] =
    [(Cpu, ""), (Cpu, "tile-rows=64,isa=baseline"), (Cpu, "late")];
pub const ON_GPU: [(EngineKind, &str); 2] =
    [(Gpu, "generations=2"), (Gpu, "hardware,tile-rows=64,texture=256,generations=1")];

fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

/// Noise under a rule, on one of these grids, in which W and H stand for even sides of at least `least`.
pub fn starts(
    rules: impl Strategy<Value = String>,
    grids: &'static str,
    least: u64,
) -> impl Strategy<Value = Start> {
    let grids = prop::sample::select(grids.split(' ').collect::<Vec<_>>());
    let starts = (rules, grids, strategies::side(), 0..70u64, any::<u64>()).prop_map(
        move |(text, grid, width, height, seed)| {
            let [width, height] =
                [width.min(540), height].map(|side| (side + least).next_multiple_of(2));
            let [width, height] = if seed % 4 == 0 { [height, width] } else { [width, height] };
            let universe = grid.replace('W', &width.to_string()).replace('H', &height.to_string());
            noise(rule(&text), width, height, seed).universe(universe.parse().unwrap())
        },
    );
    starts.prop_filter("its B0 suits the grid", |start| {
        match Simulation::with_options(start, &Reference.into()) {
            Err(refusal) => !refusal.to_string().contains("(B0)"),
            Ok(_) => true,
        }
    })
}

const PLAIN: &str = "TW,H PW,H T0,0 T0,H TW,0 P0,H PW,0";

#[test]
fn many_states_are_right_on_the_cpu() {
    for_all(60, starts(strategies::many_states(), PLAIN, 1), |start| {
        check(&start, &ON_CPU, &[0, 1, 18])
    });
}

#[test]
fn many_states_are_right_on_the_gpu() {
    for_all(7, starts(strategies::many_states(), PLAIN, 1), |start| {
        check(&start, &ON_GPU, &[0, 8])
    });
    for text in ["Brian's Brain", "WireWorld", "345/2/200", "LifeSuper"] {
        check(
            &noise(rule(text), 1030, 70, 1).universe("P1030,70".parse().unwrap()),
            &[(Gpu, "")],
            &[16],
        );
    }
    check(
        &noise(rule("Star Wars"), 200, 40, 1),
        &[(Gpu, "exchange=workgroup,generations=2")],
        &[6],
    );
}

#[test]
fn every_form_of_sheet_is_right_under_many_states_on_the_gpu() {
    let cases = [
        ("Brian's Brain", "P1030,210", "hardware"),
        ("WireWorld", "T992,210", "hardware,sheet=3,sheet-workgroup=64,barriers=1,generations=4"),
        ("LifeHistory", "T0,0", "hardware,sheet=2,barriers=1,exchange=workgroup"),
        ("B2/S34/C5H", "T200,70", "hardware,sheet=3,barriers=0,generations=2"),
        ("Langtons-Ant", "T200,70", "hardware,sheet=1,generations=4"),
        ("R1,C3,M0,S2..4,B2..3,NM", "P200,70", "hardware,sheet=2"),
        ("B013568/S01", "T0,0", "hardware,sheet=2"),
        ("Brian's Brain", "P200,70", "hardware,strips=16,workgroup=128,generations=2"),
    ];
    for (text, grid, tuning) in cases {
        let universe: Universe = grid.parse().unwrap();
        let size = universe.size().map_or([90, 70], |size| [size.width(), size.height()]);
        let start = noise(rule(text), size[0].into(), size[1].into(), 4).universe(universe);
        check(&start, &[(Gpu, tuning)], &[18]);
    }
}

#[test]
fn many_states_are_right_on_hashlife() {
    for_all(60, starts(strategies::many_states(), "TW,H PW,H T0,0", 1), |start| {
        check(
            &start,
            &[(HashLife, ""), (HashLife, "isa=baseline"), (Auto, "switch=21")],
            &[0, 3, 48],
        )
    });
}

#[test]
fn larger_than_life_is_right_on_the_cpu() {
    for_all(70, starts(strategies::larger(1..=8), PLAIN, 32), |start| {
        check(&start, &ON_CPU, &[1, 5])
    });
    for_all(14, starts(strategies::larger(9..=20), PLAIN, 80), |start| {
        check(&start, &[(Cpu, "")], &[3])
    });
    // This rule's halo covers most of the next tile.
    for grid in ["T1100,1010", "P1000,1090"] {
        let start = Start::soup(0.5, 1)
            .rule(rule("R500,C0,M1,S200000..501000,B250000..500500,NM"))
            .universe(grid.parse().unwrap());
        check(&start, &[(Cpu, "")], &[1]);
    }
}

#[test]
fn larger_than_life_is_right_on_the_gpu() {
    for_all(6, starts(strategies::larger(1..=4), PLAIN, 16), |start| check(&start, &ON_GPU, &[4]));
    check(
        &Start::soup(0.5, 0).rule(rule("Bosco")).universe("T1100,90".parse().unwrap()),
        &[(Gpu, "")],
        &[8],
    );
}

#[test]
fn a_rule_that_the_gpu_lacks_runs_on_the_cpu_and_says_so() {
    let ran = Folder::new()
        .run(
            "run --soup 0.5 --size 200 --rule R30,C2,S900-1900,B1000-1500 --engine gpu -n 2 --json",
        )
        .ok();
    assert!(ran.err.contains("so this runs on the CPU"), "{}", ran.err);
    assert_eq!(ran.json()["engine"], "cpu");
}

pub fn with_b0() -> impl Strategy<Value = String> {
    prop_oneof![
        4 => prop_oneof![strategies::life_like(), strategies::hensel()].prop_map(|text| text.replace('B', "B0")),
        1 => Just("B0123478/S01234678History".into()),
        1 => strategies::larger(1..=2).prop_map(|text| text.replace(",B", ",B0,")),
    ]
}

#[test]
fn b0_is_right_in_infinite_universes_from_either_parity() {
    let endless = "T0,0 T0,0 T0,H PW,0";
    for_all(40, starts(with_b0(), endless, 8), |start| check(&start, &ON_CPU, &[1, 16, 3, 17]));
    for_all(
        20,
        starts(strategies::life_like().prop_map(|text| text.replace('B', "B0")), "T0,0", 8),
        |start| check(&start, &[(HashLife, ""), (Auto, "switch=7")], &[32, 1, 32, 5]),
    );
    check(&noise(rule("B013568/S01"), 60, 50, 0), &ON_GPU, &[4, 1, 4, 3]);
}

#[test]
fn b0_wakes_what_was_still_under_the_other_rule_of_its_pair() {
    for start in [
        Start::pattern(Pattern::named("b0-oscillator").unwrap()),
        noise(rule("B0124/S0145"), 30, 30, 3),
    ] {
        check(&start, &ON_CPU, &[160, 1, 64, 1, 1, 47]);
    }
}

#[test]
fn a_b0_run_resumes_from_an_odd_generation_in_a_file() {
    let (folder, start) = (Folder::new(), noise(rule("B013568/S01"), 20, 20, 0));
    for name in ["odd.rle", "odd.mc", "odd.lwc"] {
        after(&start, Cpu, 7).save(folder.path(name)).unwrap();
        assert_same(
            &mut after(&Start::open(folder.path(name)).unwrap(), Auto, 10),
            &mut after(&start, Reference, 17),
        );
    }
}

#[test]
fn twisted_grids_are_right_on_the_packed_engines() {
    let grids = "TW+5,H TW,H-3 KW*,H KW,H* KW*+1,H KW,H*+1 CW,H";
    let rules = || prop_oneof![3 => Just("B34/S234".to_string()), 1 => strategies::map(), 2 => strategies::many_states()];
    for_all(50, starts(rules(), grids, 1), |start| {
        check(&start, &[(Cpu, ""), (Cpu, "late")], &[1, 70])
    });
    for (grid, width, height) in [
        ("S1", 1, 1),
        ("S7", 7, 7),
        ("S77", 77, 77),
        ("S500", 500, 500),
        ("K33*+1,3", 33, 3),
        ("C1,9", 1, 9),
    ] {
        for text in ["B34/S234", "Star Wars", "B2/S34H"] {
            let start = noise(rule(text), width, height, 2).universe(grid.parse().unwrap());
            check(&start, &[(Cpu, "")], &[5, 70]);
        }
    }
    for grid in ["S90", "K90*+1,90"] {
        check(
            &noise(rule("B34/S234"), 90, 90, 2).universe(grid.parse().unwrap()),
            &[(Gpu, "generations=4")],
            &[72],
        );
    }
}

#[test]
fn twisted_edges_are_joined_across_tiles_and_textures_on_the_gpu() {
    // The sides are such that the ghost cells straddle tiles, and no brick lines up with another.
    let tuning = "hardware,sheet=1,tile-rows=64,texture=64,generations=4";
    for (grid, text) in [
        ("S981", "B34/S234"),
        ("C1901,75", "B34/S234"),
        ("K1902*+1,110", "B34/S234"),
        ("K950,110*", "B34/S234"),
        ("T1000+333,110", "B34/S234"),
        ("T1000,110-7", "B34/S234"),
        ("S500", "Star Wars"),
        ("C500,70", "B2/S34H"),
    ] {
        let universe: Universe = grid.parse().unwrap();
        let size = universe.size().unwrap();
        let start = noise(rule(text), size.width().into(), size.height().into(), 5);
        check(&start.universe(universe), &[(Gpu, tuning)], &[36]);
    }
}

#[test]
fn a_glider_crosses_twisted_edges_while_the_rest_sleeps_on_the_gpu() {
    for grid in ["S1100", "K1100*,1100", "C1100,1100"] {
        let glider = Start::pattern(Pattern::named("glider").unwrap());
        let start = glider.universe(grid.parse().unwrap()).at(Point::new(1060, 1040));
        let mut found = simulation(&start, Gpu, "hardware,sheet=2,tile-rows=64,generations=4");
        found.step(512).unwrap();
        assert_eq!(found.population().unwrap(), 5);
        assert_same(&mut found, &mut after(&start, Cpu, 512));
    }
}

#[test]
fn a_gpu_that_copies_wrongly_has_its_twisted_edges_joined_on_the_cpu() {
    let (folder, job) = (Folder::new(), "--soup 0.4 --size 100 --topology klein -n 64");
    let ran =
        folder.run(&format!("run {job} --json --engine gpu --tuning hardware,miscompile=copies"));
    assert!(ran.err.contains("edges are joined on the CPU"), "{}", ran.err);
    assert_eq!(ran.json()["digest"], folder.report(&format!("{job} --engine reference"))["digest"]);
}

#[test]
fn an_edit_is_seen_across_a_twisted_edge_at_once() {
    let start = Start::offsets([]).universe("K40*,30".parse().unwrap());
    let [mut found, mut expected] = [Cpu, Reference].map(|engine| {
        let mut life = after(&start, engine, 3);
        (4..7).for_each(|x| life.set_cell(Point::new(x, 0), 1).unwrap());
        life.step(1).unwrap();
        life
    });
    assert_eq!(expected.cells().unwrap().get(Point::new(34, 29)), 1);
    assert_same(&mut found, &mut expected);
}

#[test]
fn ships_of_every_family_wake_the_tiles_that_they_enter() {
    for (name, generations) in
        [("bug", 1400), ("knight-bug", 1400), ("brain-ship", 700), ("b0-ship", 700)]
    {
        let start = Start::pattern(Pattern::named(name).unwrap());
        check(
            &start,
            &[(Cpu, "tile-rows=64"), (Cpu, "late"), (Gpu, "hardware,tile-rows=64,generations=2")],
            &[generations],
        );
    }
}

#[test]
fn results_from_golly_5_hold_on_each_engine() {
    let table = std::fs::read_to_string(in_project("tests/cases/rules.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split('\t').collect())
        .collect();
    assert_eq!(rows.len(), 29);
    let cells = |body: &str| format!("x = 1, y = 1\n{body}").parse::<Pattern>().unwrap().cells;
    for row in rows {
        let (name, grid) = row[0].split_once(':').unwrap_or((row[0], "T0,0"));
        let mut pattern = Pattern::default();
        (pattern.cells, pattern.position) = (cells(row[2]), Some(Point::default()));
        (pattern.rule, pattern.universe) = (Some(rule(name)), Some(grid.parse().unwrap()));
        for engine in [Reference, Cpu] {
            let found = after(&Start::pattern(pattern.clone()), engine, row[1].parse().unwrap())
                .cells()
                .unwrap();
            assert!(Pattern::from(found).cells == cells(row[3]), "{} on {engine}", row[0]);
        }
    }
}

#[test]
fn populations_and_pictures_count_every_state_on_each_engine() {
    let folder = Folder::new();
    after(&noise(rule("345/2/5"), 70, 40, 0), Reference, 0).save(folder.path("start.rle")).unwrap();
    let outputs = |engine: &str| {
        folder
            .run(&format!(
                "run start.rle -n 20 --engine {engine} --stats stats.csv -o near.png --verify"
            ))
            .ok();
        folder.run(&format!("run start.rle -n 20 --engine {engine} --scale 1/8 -o far.png")).ok();
        ["stats.csv", "near.png", "far.png"].map(|name| folder.bytes(name))
    };
    let expected = outputs("reference");
    for engine in ["cpu", "gpu --tuning generations=4", "hashlife"] {
        assert!(outputs(engine) == expected, "{engine}");
    }
}

#[test]
fn a_cycle_depends_on_states_parity_and_the_distance_from_a_wall() {
    let outcome = |start: &Start, engine| {
        let end =
            simulation(start, engine, "").run_until(Until::Periodic, Some(400)).unwrap().unwrap();
        (end.fate, end.since, end.period)
    };
    let named = |name| Start::pattern(Pattern::named(name).unwrap());
    for engine in [Cpu, Gpu, HashLife, Reference] {
        // Its cells stay where they are, and only their states go round.
        assert_eq!(outcome(&named("wireworld-clock"), engine), (Fate::Periodic, 0, 10));
    }
    let on = |grid: &str| named("glider").universe(grid.parse().unwrap());
    assert_eq!(outcome(&on("T0,20"), Cpu), (Fate::Spaceship, 0, 80));
    assert_eq!(outcome(&on("P0,20"), Cpu).0, Fate::Still);
}

#[test]
fn a_grid_that_is_infinite_one_way_is_saved_and_verified() {
    let folder = Folder::new();
    for grid in ["T0,20", "P30,0"] {
        let whole = folder.report(&format!("--soup 0.4 --rule Life:{grid} -n 200 --verify"));
        assert_eq!((&whole["grid"], &whole["width"]), (&grid.into(), &serde_json::Value::Null));
        for name in ["half.rle", "half.mc", "half.lwc"] {
            folder.report(&format!("--soup 0.4 --rule Life:{grid} -n 100 -o {name}"));
            assert_eq!(
                folder.report(&format!("{name} -n 100"))["digest"],
                whole["digest"],
                "{grid} in {name}"
            );
        }
    }
    let mut life = after(
        &Start::pattern(Pattern::default()).universe("T0,20".parse::<Universe>().unwrap()),
        Cpu,
        0,
    );
    let outside = Cells::new([(Point::new(0, 20), 1)]).unwrap();
    assert!(
        life.set_cells(Rect::EVERYWHERE, &outside)
            .unwrap_err()
            .to_string()
            .contains("endless tube")
    );
}

#[test]
fn sampled_verification_allows_for_the_range_the_parity_and_the_triangles() {
    for (job, fault) in [
        ("--size 5000 --rule Bosco -n 13", "fault=13@0/0"),
        ("--size 3000 --rule R2,C2,S11-16,B11-16,NL -n 60", "fault=60@0/0"),
        ("--size 3000 --topology infinite --rule B013568/S01 -n 501", "fault=501@-220/-220"),
    ] {
        let run = |more: &str| {
            Folder::new().run(&format!("run --soup 0.5 {job} --engine cpu --verify --json {more}"))
        };
        assert_eq!(run("").json()["verified"]["complete"], false, "{job}");
        run(&format!("--tuning {fault}")).fails(3, &["verification failed"]);
    }
}

#[test]
fn a_rule_and_a_grid_that_cannot_go_together_are_refused() {
    for (rule, words) in [
        ("Bosco:T9,40", "sides of at least 10"),
        ("Bosco:K40*,40", "plain torus"),
        ("R2,C2,S1,B1,NL:T41,40", "even sides"),
        ("/02/3:T0,0", "(B0)"),
        ("B0/SHistory:T0,9", "(B0)"),
    ] {
        Folder::new().run(&format!("run block -n 1 --rule {rule}")).fails(2, &[words]);
    }
    Folder::new()
        .run("run bosco -n 1 --engine hashlife")
        .fails(2, &["does not run", "--engine cpu"]);
}

#[test]
fn a_ship_has_not_settled_before_it_meets_the_wall_of_a_channel() {
    let report = Folder::new().report("glider --rule Life:P0,3000 --until settled");
    assert_eq!((&report["outcome"]["since"], &report["population"]), (&5995.into(), &4.into()));
}
