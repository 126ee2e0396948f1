//! Every engine and every kernel variant against the reference, cell for cell.

use lifewarp::EngineKind::{self, Cpu, Gpu, GpuCell, Reference};
use lifewarp::{
    Cells, Error, Limit, Options, Pattern, Point, Rect, Run, RunOptions, Simulation, Start,
    Topology,
};
use proptest::prelude::*;

use crate::support::strategies::{self, for_all, side};
use crate::support::{PACKED, after, scene, simulation, size};

/// Small tiles, so that small patterns cross many edges, and small textures, so that they cross pages.
const SMALL_TILES: [(EngineKind, &str); 3] = [
    (Cpu, "tile-rows=64"),
    (Gpu, "hardware,tile-rows=64,texture=64"),
    (Gpu, "tile-rows=64,generations=4"),
];

#[track_caller]
pub fn assert_same(found: &mut Simulation, expected: &mut Simulation) {
    let (cells, wanted) = (found.cells().unwrap(), expected.cells().unwrap());
    let first = cells.iter().zip(wanted.iter()).find(|(a, b)| a != b);
    assert!(cells == wanted, "{found:?} differs from the reference, first at {first:?}");
    assert_eq!(found.census().unwrap(), wanted.census());
}

/// Takes these steps in turn, and compares after each.
pub fn check(start: &Start, engines: &[(EngineKind, &str)], steps: &[u64]) {
    let mut expected = simulation(start, Reference, "");
    let mut others: Vec<_> =
        engines.iter().map(|&(engine, tuning)| simulation(start, engine, tuning)).collect();
    for &step in steps {
        expected.step(step).unwrap();
        for found in &mut others {
            found.step(step).unwrap();
            assert_same(found, &mut expected);
        }
    }
}

pub fn finite_soups() -> impl Strategy<Value = Start> {
    let edges = prop::sample::select(vec![Topology::Torus, Topology::Bounded]);
    (side(), side(), edges, 0.1..0.7, any::<u64>()).prop_map(
        |(width, height, topology, density, seed)| {
            Start::soup(density, seed)
                .size(size(width, height.min(300_000 / width)))
                .topology(topology)
        },
    )
}

fn check_variant(engine: EngineKind, tuning: &str, cases: u32) {
    for_all(cases, (finite_soups(), 0..12u64, 20..50u64), |(start, first, then)| {
        check(&start, &[(engine, tuning)], &[first, then])
    });
}

#[test]
fn the_cpu_engine_is_right_at_any_size() {
    check_variant(Cpu, "", 150);
    check_variant(Cpu, "tile-rows=64,generations=5,isa=baseline", 40);
}

#[test]
fn the_gpu_kernel_chosen_for_this_adapter_is_right_at_any_size() {
    check_variant(Gpu, "", 24);
}

#[test]
fn the_gpu_kernel_for_real_hardware_is_right_at_any_size() {
    check_variant(Gpu, "hardware,gates=2,sheet=3", 24);
    check_variant(Gpu, "hardware,gates=3", 6);
    check_variant(Gpu, "hardware,gates=3,strips=1", 6);
    check_variant(Gpu, "hardware,sheet=2,sheet-workgroup=128,layout=linear", 4);
}

#[test]
fn the_gpu_kernel_without_subgroups_is_right_at_any_size() {
    check_variant(Gpu, "exchange=workgroup", 8);
    check_variant(Gpu, "hardware,exchange=workgroup,generations=4,sheet=2", 6);
}

#[test]
fn sheets_with_fewer_barriers_are_right_at_any_size_on_the_gpu() {
    check_variant(Gpu, "hardware,sheet=3,sheet-workgroup=192,barriers=1", 5);
    check_variant(
        Gpu,
        "hardware,sheet=2,sheet-workgroup=64,barriers=1,generations=4,exchange=workgroup",
        4,
    );
    check_variant(Gpu, "hardware,sheet=5,barriers=0,generations=1", 5);
    // On a narrow grid, even a subgroup of 8 has invocations above one another.
    for (width, topology) in [(60, Topology::Torus), (401, Topology::Bounded)] {
        let start = Start::soup(0.4, 3).size(size(width, 150)).topology(topology);
        check(&start, &[(Gpu, "hardware,sheet=8,barriers=0,generations=4")], &[11]);
    }
}

#[test]
fn the_tallest_sheets_are_right_at_walls_and_seams_on_the_gpu() {
    let start = Start::soup(0.4, 2).size(size(1301, 1300)).topology(Topology::Bounded);
    check(&start, &[(Gpu, "hardware,gates=3,sheet=24,sheet-workgroup=128,generations=16")], &[37]);
}

#[test]
fn a_pattern_whose_rules_alternate_wakes_only_its_surroundings_on_cpu_and_gpu() {
    // Every pass of one generation wakes all live cells. The awake area must not grow each time.
    let start = Start::pattern(Pattern::named("b0-ship").unwrap());
    for (engine, tuning) in [(Cpu, "late,generations=1"), (Gpu, "hardware,generations=1")] {
        let tiles = updates(&start, engine, tuning, 48) / 48 / (992 * 1024);
        assert!(tiles < 4, "{tiles} tiles in each generation on {engine}");
    }
}

#[test]
fn the_gpu_cell_engine_is_right_at_any_size() {
    check_variant(GpuCell, "", 20);
}

#[test]
fn gpu_grids_larger_than_a_texture_have_no_seams() {
    for (width, height, topology) in
        [(9001, 150, Topology::Torus), (2100, 700, Topology::Bounded), (70, 9000, Topology::Torus)]
    {
        let start = Start::soup(0.4, 1).size(size(width, height)).topology(topology);
        check(&start, &[(Gpu, "hardware,texture=64"), (Gpu, "texture=64,generations=8")], &[24]);
    }
}

#[test]
fn the_smallest_grids_are_right_on_cpu_and_gpu() {
    for (width, height) in [(1, 1), (1, 2), (2, 1), (2, 2), (3, 1), (1, 7), (3, 3)] {
        for (topology, rule) in [
            (Topology::Torus, "B3/S23"),
            (Topology::Torus, "B036/S258"),
            (Topology::Bounded, "B036/S258"),
        ] {
            let start = Start::soup(0.6, width + height)
                .size(size(width, height))
                .topology(topology)
                .rule(rule.parse().unwrap());
            check(&start, &[(Cpu, ""), (Gpu, "generations=2"), (GpuCell, "")], &[0, 1, 6]);
        }
    }
}

#[test]
fn random_rules_of_each_family_are_right_on_cpu_and_gpu() {
    for family in strategies::families() {
        for_all(40, (finite_soups(), &family), |(start, rule)| {
            check(&start.rule(rule.parse().unwrap()), &[(Cpu, "")], &[19])
        });
        for_all(4, (finite_soups(), &family), |(start, rule)| {
            check(
                &start.rule(rule.parse().unwrap()),
                &[(Gpu, "generations=4"), (Gpu, "hardware,generations=4,sheet=2"), (GpuCell, "")],
                &[12],
            )
        });
    }
    for_all(12, (finite_soups(), strategies::generations()), |(start, rule)| {
        check(&start.rule(rule.parse().unwrap()), &[(Cpu, ""), (GpuCell, "")], &[3, 9])
    });
}

#[test]
fn soups_at_tile_corners_are_right_on_the_infinite_plane_on_cpu_and_gpu() {
    let corners = prop::sample::select(vec![0, -480, 960, -992, 29_760 << 20, -(29_760 << 40)]);
    for_all(10, (corners, strategies::clusters(50, 1), 1..90u64), |(corner, cells, step)| {
        let start =
            Start::pattern(Pattern::from(cells)).at(Point::new(corner - 30, corner * 2 - 30));
        check(&start, &SMALL_TILES, &[step, 160, 7]);
    });
}

#[test]
fn spaceships_at_the_speed_of_light_are_not_lost_on_cpu_and_gpu() {
    let mut moons = Vec::new();
    for (x, y) in [(1, 0), (0, 1), (0, 2), (1, 3)] {
        moons.extend(
            [(x - 20, y), (20 - x, y), (y, x - 20), (y, 20 - x)]
                .map(|(x, y)| (Point::new(x, y), 1)),
        );
    }
    let start = Start::pattern(Cells::new(moons).unwrap().into()).rule("B2/S".parse().unwrap());
    check(&start, &[(Cpu, ""), (Cpu, "late"), (Gpu, ""), SMALL_TILES[1]], &[1024, 256]);
    assert!(after(&start, Cpu, 1100).census().unwrap().bbox.unwrap().width > 2200);
}

#[test]
fn late_change_scans_lose_no_cell_through_odd_steps_and_edits() {
    // Under Seeds these fly at the speed of light, which is as fast as a change scan goes out of date.
    let moons = ["bo$o$o$bo!", "o$bo$bo$o!", "b2o$o2bo!", "o2bo$b2o!"];
    let classics = ["bo$2bo$3o!", "b2o$2o$bo!", "3o!", "bo2bo$o$o3bo$4o!"];
    let turns = prop::collection::vec((0..690i64, 0..490i64, prop_oneof![1..90u64, Just(160)]), 8);
    for (rule, pieces) in [("B2/S", moons), ("B3/S23", classics)] {
        for topology in [Topology::Infinite, Topology::Torus, Topology::Bounded] {
            for_all(2, &turns, |turns| {
                let start = Start::soup(0.0, 0)
                    .size(size(700, 500))
                    .topology(topology)
                    .rule(rule.parse().unwrap());
                let mut both = [simulation(&start, Cpu, "late"), simulation(&start, Reference, "")];
                for (turn, (x, y, generations)) in turns.into_iter().enumerate() {
                    for life in &mut both {
                        if let Some(piece) = pieces.get(turn) {
                            let piece = piece.parse::<Pattern>().unwrap().cells;
                            let cells =
                                Cells::new(piece.iter().map(|(cell, state)| {
                                    (Point::new(cell.x + x, cell.y + y), state)
                                }))
                                .unwrap();
                            life.set_cells(cells.bbox().unwrap(), &cells).unwrap();
                        }
                        life.step(generations).unwrap();
                    }
                    let [found, expected] = &mut both;
                    assert_same(found, expected);
                }
            });
        }
    }
}

/// The cell updates that are really computed in `generations` generations.
fn updates(start: &Start, engine: EngineKind, tuning: &str, generations: u64) -> u128 {
    let mut options = RunOptions::default();
    (options.engine, options.limit) = (engine.into(), Some(Limit::After(generations)));
    options.engine.tuning = tuning.into();
    let mut run = Run::new(start, &options).unwrap();
    run.finish().unwrap();
    run.progress().updates
}

#[test]
fn sleeping_oscillators_keep_their_phase_under_odd_steps_on_cpu_and_gpu() {
    let parts = [
        ("pulsar", 3000, -6),
        ("blinker", -1, 63),
        ("mold", 477, 700),
        ("figure-eight", -995, -900),
        ("block", 5000, 5000),
    ];
    let start = scene(&parts);
    let engines = [SMALL_TILES[0], SMALL_TILES[1], (Gpu, "")];
    for_all(5, prop::collection::vec(prop_oneof![1..10u64, 60..400u64], 8), |steps| {
        check(&start, &engines, &steps)
    });
    // All but the pulsar, whose period divides no pass, do sleep: running on costs nothing more.
    for (engine, tuning) in engines {
        let [short, long] = [256, 8192]
            .map(|generations| updates(&scene(&parts[1..]), engine, tuning, generations));
        assert!(short > 0 && long < 4 * short, "{engine} with {tuning}: {short}, then {long}");
    }
}

#[test]
fn a_glider_wakes_a_sleeping_tile_on_cpu_and_gpu() {
    for_all(4, (0..8i64, 1..40u64), |(aside, first)| {
        let start = scene(&[
            ("glider", -200, -200),
            ("figure-eight", 150 + aside, 150),
            ("blinker", 160, 170),
        ]);
        check(&start, &SMALL_TILES, &[first, 1600]);
    });
}

#[test]
fn an_edit_wakes_a_sleeping_tile_on_cpu_and_gpu() {
    for_all(6, (0..12i64, 0..12i64, 64..99u64, any::<bool>()), |(x, y, asleep, is_finite)| {
        let start = scene(&[("galaxy", 0, 0), ("blinker", 470, 60)]);
        let start =
            if is_finite { start.size(size(1100, 200)).at(Point::new(0, 0)) } else { start };
        let run = |engine, tuning| {
            let mut life = simulation(&start, engine, tuning);
            life.step(asleep).unwrap();
            life.set_cell(Point::new(x, y), 1).unwrap();
            life.set_cells(Rect::new(4, 0, 2, 9), &Cells::default()).unwrap();
            life.step(70).unwrap();
            life
        };
        let mut expected = run(Reference, "");
        for (engine, tuning) in SMALL_TILES {
            assert_same(&mut run(engine, tuning), &mut expected);
        }
    });
}

#[test]
fn a_soup_that_falls_asleep_stays_right_on_cpu_and_gpu() {
    for topology in [Topology::Torus, Topology::Bounded] {
        check(
            &Start::soup(0.06, 3).size(size(1030, 270)).topology(topology),
            &SMALL_TILES,
            &[300, 33, 400],
        );
    }
}

#[test]
fn two_gliders_far_apart_fit_in_a_few_megabytes_on_cpu_and_gpu() {
    for engine in PACKED {
        let mut options = Options::from(engine);
        options.max_memory = Some(8 << 20);
        let mut life = Simulation::with_options(
            &scene(&[("glider", 0, 0), ("glider", 1_000_000_000_000, -1_000_000_000_000)]),
            &options,
        )
        .unwrap();
        // They cross far more tiles than that memory holds, so those behind them must be given back.
        life.step(if engine == Cpu { 400_000 } else { 64_000 }).unwrap();
        let census = life.census().unwrap();
        assert_eq!((census.population, census.bbox.unwrap().width), (10, 1_000_000_000_003));
    }
}

#[test]
fn running_out_of_memory_leaves_a_whole_generation_on_cpu_and_gpu() {
    let start = Start::soup(0.5, 1)
        .size(size(20, 20))
        .topology(Topology::Infinite)
        .rule("B2/S".parse().unwrap());
    for (engine, bytes) in [(Cpu, 400_000), (Gpu, 2_500_000)] {
        let mut options = Options::from(engine);
        options.max_memory = Some(bytes);
        let mut life = Simulation::with_options(&start, &options).unwrap();
        assert!(matches!(life.step(100_000), Err(Error::OutOfMemory(_))));
        let reached = life.generation();
        assert!(reached > 100);
        assert_same(&mut life, &mut after(&start, Cpu, reached));
    }
}

#[test]
fn known_results_hold_on_cpu_and_gpu() {
    let known = [
        ("r-pentomino", None, 1103, 116),
        ("r-pentomino", Some(256), 1103, 142),
        ("r-pentomino", Some(64), 1103, 113),
        ("acorn", None, 5206, 633),
        ("diehard", None, 129, 2),
        ("diehard", None, 130, 0),
        ("rabbits", None, 17331, 1744),
        ("gosper-gun", None, 0, 36),
        ("gosper-gun", None, 30, 41),
        ("gosper-gun", None, 3000, 536),
    ];
    for engine in PACKED {
        for (name, side, generation, population) in known {
            let mut start = Start::pattern(Pattern::named(name).unwrap());
            if let Some(side) = side {
                start = start.size(size(side, side));
            }
            assert_eq!(
                after(&start, engine, generation).population().unwrap(),
                population,
                "{name} at {generation} on {engine}"
            );
        }
        let glider = Start::pattern(Pattern::named("glider").unwrap()).size(size(30, 14));
        assert_eq!(
            after(&glider, engine, 4 * 210).cells().unwrap(),
            after(&glider, engine, 0).cells().unwrap()
        );
        for (generation, density) in [(100, 0.095), (1000, 0.043)] {
            let found = after(&Start::soup(0.5, 0).size(size(2048, 2048)), engine, generation)
                .population()
                .unwrap() as f64
                / 2048f64.powi(2);
            assert!((found - density).abs() < 0.002, "{found} at {generation} on {engine}");
        }
    }
}

fn gun_at_100_000(engine: EngineKind) -> u64 {
    after(&Start::pattern(Pattern::named("gosper-gun").unwrap()), engine, 100_000)
        .population()
        .unwrap()
}

#[test]
fn the_gun_runs_long_on_the_cpu() {
    assert_eq!(gun_at_100_000(Cpu), 16713);
}

#[test]
#[ignore = "three minutes on a software adapter; `scripts/gpu-kit` runs it"]
fn the_gun_runs_long_on_the_gpu() {
    assert_eq!(gun_at_100_000(Gpu), 16713);
}

#[test]
fn very_long_grids_have_equal_digests_on_cpu_and_gpu() {
    for (width, height) in [(4_000_000, 100), (100, 4_000_000)] {
        let [cpu, gpu] = PACKED.map(|engine| {
            after(&Start::soup(0.5, 0).size(size(width, height)), engine, 32).census().unwrap()
        });
        assert_eq!(cpu, gpu);
    }
}
