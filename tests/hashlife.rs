//! The HashLife engine against the reference, and `auto` changing to it and back.

use std::num::NonZeroUsize;

use lifewarp::EngineKind::{Auto, Cpu, HashLife, Reference};
use lifewarp::{
    Cells, Error, Options, Pattern, Point, Rect, Rule, Simulation, Start, Topology, Until,
};
use proptest::prelude::*;
use proptest::strategy::Union;
use serde_json::json;

use crate::engines::{assert_same, check, finite_soups};
use crate::support::strategies::{self, clusters, for_all};
use crate::support::{Folder, after, scene, simulation, size};

fn named(name: &str) -> Start {
    Start::pattern(Pattern::named(name).unwrap())
}

fn rules() -> impl Strategy<Value = Rule> {
    let famous = prop::sample::select(vec!["B3/S23", "B36/S23", "B3678/S34678"])
        .prop_map(String::from)
        .boxed();
    Union::new(strategies::families().into_iter().chain([famous.clone(), famous]))
        .prop_map(|rule| rule.parse().unwrap())
}

fn steps() -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(prop_oneof![1..20u64, 20..150u64, Just(64), Just(256)], 1..4)
}

fn with(start: &Start, threads: usize, max_memory: Option<u64>) -> Simulation {
    let mut options = Options::from(HashLife);
    (options.threads, options.max_memory) = (NonZeroUsize::new(threads), max_memory);
    Simulation::with_options(start, &options).unwrap()
}

#[test]
fn hashlife_is_right_on_any_grid_under_any_rule() {
    let small = (1..70u64, 1..70u64, any::<bool>()).prop_map(|(width, height, is_torus)| {
        Start::soup(0.4, width).size(size(width, height)).topology(if is_torus {
            Topology::Torus
        } else {
            Topology::Bounded
        })
    });
    for_all(
        150,
        (prop_oneof![3 => small, 1 => finite_soups()], rules(), steps()),
        |(start, rule, steps)| {
            check(&start.rule(rule), &[(HashLife, ""), (HashLife, "isa=baseline")], &steps);
        },
    );
}

#[test]
fn hashlife_is_right_on_the_plane_under_any_rule_and_anywhere() {
    let places =
        prop::sample::select(vec![40, 5000, 1 << 59]).prop_flat_map(|reach| clusters(reach, 1));
    for_all(80, (places, rules(), steps()), |(cells, rule, steps)| {
        let start = Start::pattern(cells.into()).rule(rule);
        // A few rules need a finite grid.
        if Simulation::with_options(&start, &Reference.into()).is_ok() {
            check(&start, &[(HashLife, "")], &steps);
        }
    });
}

#[test]
#[cfg(target_arch = "x86_64")]
fn hashlife_is_right_with_each_set_of_instructions() {
    let avx2 = if is_x86_feature_detected!("avx2") { "isa=avx2" } else { "isa=baseline" };
    for rule in ["B3/S23", "B368/S245", "B3/S2-i34q"] {
        let start = Start::soup(0.4, 1).size(size(150, 90)).rule(rule.parse().unwrap());
        check(&start.clone().topology(Topology::Bounded), &[(HashLife, avx2)], &[1, 100]);
        check(&start, &[(HashLife, avx2)], &[1, 100]);
    }
}

#[test]
fn garbage_collection_and_threads_change_no_cell() {
    let soup = Start::soup(0.4, 7).size(size(500, 420));
    let starts = [
        soup.clone(),
        soup.clone().topology(Topology::Bounded),
        soup.topology(Topology::Infinite),
        named("acorn"),
    ];
    let mut expected = starts.each_ref().map(|start| after(start, Cpu, 3000));
    for (threads, max_memory) in [(1, Some(400_000)), (3, Some(1_000_000)), (4, None)] {
        let (mut collections, mut shared_items) = (0, 0);
        for (start, expected) in starts.iter().zip(&mut expected) {
            let mut found = with(start, threads, max_memory);
            found.step(3000).unwrap();
            let counts = found.collections_and_shared_items().unwrap();
            collections += counts.0;
            shared_items += counts.1;
            assert_same(&mut found, expected);
        }
        println!("{threads} threads: {collections} collections, {shared_items} shared items");
        assert_eq!((collections > 0, shared_items > 0), (max_memory.is_some(), threads > 1));
    }
}

/// Gliders that fly south-east in a lane, or with `way` -1 north-west, at these gaps and phases.
fn stream(way: i64, lane: i64, gaps: &[(i64, usize)]) -> Vec<(i64, i64)> {
    let phases =
        [[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)], [(0, 0), (2, 0), (1, 1), (2, 1), (1, 2)]];
    let (mut cells, mut along) = (Vec::new(), 0);
    for &(gap, phase) in gaps {
        along -= gap;
        cells.extend(phases[phase % 2].map(|(x, y)| {
            let (x, y) = if phase < 2 { (x, y) } else { (y, x) };
            (way * (along + x) + lane, way * (along + y))
        }));
    }
    cells
}

#[test]
fn streamlife_streams_pass_or_collide_as_on_a_dense_engine() {
    let gaps = || prop::collection::vec((20..300i64, 0..4usize), 4..9);
    // Gliders graze each other at about 8 lanes, and lanes are told apart only modulo 64.
    let lanes = prop_oneof![3 => -12..=12i64, 1 => -80..80i64];
    let debris = prop::option::weighted(0.3, clusters(300, 1));
    let cases = (gaps(), gaps(), lanes, debris, any::<bool>(), 0..128i64, 1..3000u64);
    for_all(150, cases, |(south, north, lane, debris, is_rising, shift, first)| {
        let gliders = stream(1, 0, &south).into_iter().chain(stream(-1, lane, &north));
        let gliders =
            gliders.map(|(x, y)| (Point::new(shift + if is_rising { -x } else { x }, y), 1));
        let cells = Cells::new(gliders.chain(debris.iter().flat_map(Cells::iter))).unwrap();
        let start = Start::pattern(cells.into());

        let mut options = Options::from(HashLife);
        options.tuning = format!("streams={}", 8 + shift % 3);
        options.max_memory = (shift % 4 == 0).then_some(600_000);
        let mut found = Simulation::with_options(&start, &options).unwrap();
        let mut expected = simulation(&start, Cpu, "");
        for step in [1, first, 2048] {
            for life in [&mut found, &mut expected] {
                life.step(step).unwrap();
                if step % 2 == 0 {
                    life.set_cell(Point::new(0, 500), 1).unwrap();
                }
            }
            assert_same(&mut found, &mut expected);
        }
    });
}

/// Steps `start` on one thread and on several, and compares the cells with a dense engine's.
///
/// Helper threads start once a step has taken 2 ms, and these steps take far longer. The first batch
/// that is wide enough to share is then always left for a helper, so the count never depends on a race.
fn check_sharing(start: &Start, tuning: &str, generations: u64) {
    let mut expected = after(start, Cpu, 2 + generations);
    for threads in [1, 2, 12] {
        let mut options = Options::from(HashLife);
        (options.threads, options.tuning) = (NonZeroUsize::new(threads), tuning.into());
        let mut found = Simulation::with_options(start, &options).unwrap();
        // StreamLife never takes the first step, so that one is not counted.
        found.step(2).unwrap();
        let (_, shared_before) = found.collections_and_shared_items().unwrap();
        found.step(generations).unwrap();
        let (_, shared) = found.collections_and_shared_items().unwrap();
        assert_eq!(shared > shared_before, threads > 1);
        assert_same(&mut found, &mut expected);
    }
}

#[test]
fn threads_share_the_work_between_walls() {
    let soup = Start::soup(0.4, 3).topology(Topology::Bounded);
    check_sharing(&soup.clone().size(size(1500, 1111)), "", 1024);
    // Walls cross every node of this grid.
    check_sharing(&soup.size(size(20_000, 30)), "", 1024);
}

#[test]
fn threads_share_the_work_under_b0() {
    for rule in ["B0123478/S34678", "B013568/S01"] {
        let soup = Start::soup(0.5, 3).size(size(1000, 700)).rule(rule.parse().unwrap());
        check_sharing(&soup, "", 1024);
        check_sharing(&soup.topology(Topology::Bounded), "isa=baseline", 1024);
    }
}

#[test]
fn threads_share_the_work_of_streamlife() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut gaps =
        || (0..1000).map(|_| (random.i64(20..60), random.usize(0..4))).collect::<Vec<_>>();
    // The streams overlap for their whole length, and a few gliders crash into a soup.
    let northbound = stream(-1, 32, &gaps()).into_iter().map(|(x, y)| (x - 40_000, y - 40_000));
    let soup = (0..20_000).map(|index| (100 + index * 7919 % 211, 100 + index * index % 199));
    let cells = stream(1, 0, &gaps()).into_iter().chain(northbound).chain(soup);
    let cells = Cells::new(cells.map(|(x, y)| (Point::new(x, y), 1))).unwrap();
    check_sharing(&Start::pattern(cells.into()), "streams=9", 4096);
}

#[test]
fn short_memory_gets_a_warning_and_too_little_saves_the_last_whole_generation() {
    let (folder, job) =
        (Folder::new(), "--soup 0.5 --size 300 --topology infinite --engine hashlife");
    let ran = folder.run(&format!("run {job} -n 4096 --max-memory 250k")).ok();
    assert!(ran.err.contains("keeps filling the 250 kB"), "{}", ran.err);

    folder
        .run(&format!("run {job} --rule B2/S -n 1e6 --max-memory 1M -o last.rle"))
        .fails(1, &["memory", "was saved"]);
    let saved = folder.report("last.rle -n 0");
    let expected = folder.report(&format!(
        "{} --rule B2/S -n {}",
        job.replace("hashlife", "cpu"),
        saved["generation"]
    ));
    assert!(saved["generation"].as_u64().unwrap() > 10 && saved["digest"] == expected["digest"]);
}

#[test]
fn switches_at_any_generation_change_no_cell() {
    let starts = prop_oneof![
        finite_soups(),
        clusters(3000, 1).prop_map(|cells| Start::pattern(cells.into()))
    ];
    for_all(40, (starts, 1..90u32, steps()), |(start, every, steps)| {
        let tuning = format!("switch={every}");
        check(&start, &[(Auto, &tuning)], &steps);
        let mut life = simulation(&start, Auto, &tuning);
        for expected in [Cpu, HashLife, Cpu] {
            life.step(every.into()).unwrap();
            assert_eq!(life.engine(), expected);
        }
    });
}

#[test]
fn edits_and_reads_agree_with_the_reference() {
    let rects = (-150..150i64, -150..150i64, 1..200u64, 1..200u64)
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height));
    for_all(40, prop::collection::vec((rects, clusters(120, 1), 0..40u64), 1..5), |edits| {
        let [mut found, mut expected] =
            [HashLife, Reference].map(|engine| simulation(&named("acorn"), engine, ""));
        for (rect, cells, step) in edits {
            for life in [&mut found, &mut expected] {
                life.set_cells(rect, &cells.cropped(rect)).unwrap();
                life.step(step).unwrap();
            }
            assert_eq!(found.cells_in(rect).unwrap(), expected.cells_in(rect).unwrap());
            assert_same(&mut found, &mut expected);
        }
    });
}

#[test]
fn periodic_patterns_jump_on_a_torus_and_between_walls() {
    let far = 1_000_000_000_000_000u64;
    for (start, period) in [
        (named("glider").size(size(256, 1024)), 4096),
        (named("glider").size(size(100, 70)), 2800),
        (
            scene(&[("pulsar", 3, 3), ("galaxy", 900, 40)])
                .size(size(1001, 77))
                .topology(Topology::Bounded),
            24,
        ),
        (Start::soup(0.0, 0).size(size(9, 9)).rule("B0/S".parse().unwrap()), 2),
    ] {
        let mut found = after(&start, HashLife, far + 7);
        assert_eq!(found.cells().unwrap(), after(&start, Cpu, (far + 7) % period).cells().unwrap());
    }
}

#[test]
fn auto_takes_a_gun_to_hashlife_and_keeps_chaos_on_a_dense_engine() {
    let folder = Folder::new();
    // No dense engine would ever get there.
    let gun = folder.report("gosper-gun -n 3e15");
    assert_eq!(
        (&gun["population"], &gun["engine"], &gun["digest"]),
        (&json!(500_000_000_000_036u64), &json!("hashlife"), &json!(null))
    );
    let ash = folder.report("--soup 0.4 --size 200 --topology infinite -n 1e15");
    assert_eq!(ash["engines"], json!(["cpu", "hashlife"]));
    assert_eq!(
        folder.report("--soup 0.4 --size 300 --rule B34/S34 -n 200")["engines"],
        json!(["cpu"])
    );
}

#[test]
fn auto_leaves_hashlife_when_it_is_far_slower() {
    let (folder, mut options) = (Folder::new(), Options::default());
    after(&Start::soup(0.4, 0).size(size(2048, 2048)).rule("B34/S34".parse().unwrap()), Cpu, 0)
        .save(folder.path("chaos.mc"))
        .unwrap();
    options.threads = NonZeroUsize::new(1);
    let start = Start::open(folder.path("chaos.mc")).unwrap();
    let mut life = Simulation::with_options(&start, &options).unwrap();
    assert_eq!(life.engine(), HashLife);
    while life.engine() == HashLife {
        assert!(life.generation() < 100_000);
        life.step(7).unwrap();
    }
    let generation = life.generation();
    assert_same(&mut life, &mut after(&start, Cpu, generation));
}

#[test]
fn stop_conditions_give_what_they_give_on_a_dense_engine() {
    for (start, until) in [
        (named("diehard"), Until::Still),
        (named("loafer"), Until::Periodic),
        (named("r-pentomino"), Until::Settled),
        (Start::soup(0.26, 0).size(size(28, 27)), Until::Periodic),
    ] {
        let [found, expected] = [HashLife, Cpu].map(|engine| {
            let mut life = simulation(&start, engine, "");
            (
                life.run_until(until, None).unwrap().unwrap(),
                life.generation(),
                life.census().unwrap(),
            )
        });
        assert_eq!(found, expected);
    }
}

#[test]
fn every_file_is_the_same_as_from_a_dense_engine() {
    let folder = Folder::new();
    for job in [
        "acorn --at -77,13 -n 2500",
        "--soup 0.3 --size 301x77 -n 250",
        "acorn -n 2500 --scale 1/8 --region -333,-170,900,421",
    ] {
        for engine in ["cpu", "hashlife"] {
            let files = ["rle", "mc", "lif", "png", "gif", "lwc"]
                .map(|end| format!("-o {engine}.{end}"))
                .join(" ");
            folder.report(&format!(
                "{job} --engine {engine} {files} --stats {engine}.csv --every 250"
            ));
        }
        for end in ["rle", "mc", "lif", "png", "gif", "lwc", "csv"] {
            assert!(
                folder.bytes(&format!("cpu.{end}")) == folder.bytes(&format!("hashlife.{end}")),
                "{end} of {job}"
            );
        }
    }
}

#[test]
fn verify_covers_hashlife_and_catches_a_planted_cell() {
    let folder = Folder::new();
    assert_eq!(
        folder.report("acorn -n 300 --engine hashlife --verify")["verified"]["complete"],
        true
    );
    let covered = folder.report("gosper-gun -n 1e15 --engine hashlife --verify")["verified"].take();
    assert!(covered["complete"] == false && covered["comparisons"].as_u64().unwrap() >= 6);
    assert!((1e-14..1e-11).contains(&covered["generation_share"].as_f64().unwrap()), "{covered}");
    let far = folder.report("gosper-gun -n 2^100 --verify")["verified"].take();
    assert!(far["comparisons"].as_u64().unwrap() >= 6);
    folder.report("pulsar -n 2^70 -o late.rle");
    assert_eq!(folder.report("late.rle -n 4 --verify")["verified"]["generation_share"], 0.0);
    folder
        .run("run block -n 1e12 --engine hashlife --verify --tuning fault=64@7/9")
        .fails(3, &["generation 64", "(7, 9)"]);
}

#[test]
fn the_u64_methods_refuse_what_they_cannot_hold() {
    let mut life = Simulation::new(&named("gosper-gun")).unwrap();
    life.leap(&"3e30".parse().unwrap()).unwrap();
    assert_eq!(life.exact_generation().to_string(), format!("3{}", "0".repeat(30)));
    assert!(life.generation() == u64::MAX && life.exact_generation().to_u64().is_none());
    assert!(
        matches!(life.population(), Err(Error::TooLarge(_)))
            && matches!(life.census(), Err(Error::TooLarge(_)))
    );
    assert!(matches!(life.cells(), Err(Error::TooLarge(_))) && life.step(1).is_err());

    // The cells near the origin can still be read and changed.
    let gun = Rect::new(0, 0, 36, 9);
    assert_eq!(life.cells_in(gun).unwrap(), Pattern::named("gosper-gun").unwrap().cells);
    life.set_cells(gun, &Cells::default()).unwrap();
    life.set_cell(Point::new(-9, -9), 1).unwrap();
    assert_eq!(life.exact_population().unwrap().to_string(), "500000000000000000000000000001");

    let refusal = simulation(&named("glider"), Cpu, "").leap(&"2^64".parse().unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("Only hashlife"));
}
