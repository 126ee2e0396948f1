//! The proof that a pattern has settled, which `run --until settled`, `identify` and `search` share.

use lifewarp::{
    Cells, EngineKind, Fate, Kind, Pattern, Point, Start, Symmetry, Universe, Until, identify,
};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::support::strategies::for_all;
use crate::support::{Folder, after, scene, simulation};

const DISTANT_BLOCK: &str = "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n\
    1100000 1100000\n1100001 1100000\n1100000 1100001\n1100001 1100001\n";
const LOAFER_BEHIND_COPPERHEAD: &str = "x = 159, y = 9, rule = B3/S23\n\
    3b2obo144b2o2bob2o$o6bo142bo2bo2b2o$o2bo3b2o142bobo$b2o5bob2o140bo$b2o\n\
    5bob2o146bo$o2bo3b2o147b3o$o6bo147bo$3b2obo149bo$157b2o!\n";

fn identified(folder: &Folder, start: &str) -> Value {
    folder.run(&format!("identify --json {start}")).json()
}

/// The generation at which `run` and `identify` both say that it settles. The cells that the run
/// ends with must be those that plain stepping gives.
#[track_caller]
fn lifespan(folder: &Folder, start: &str) -> u64 {
    let report = folder.report(&format!("{start} --until settled"));
    let stepped = folder.report(&format!("{start} --to {}", report["generation"]));
    assert_eq!(report["digest"], stepped["digest"], "{start}");
    assert_eq!(report["outcome"]["since"], identified(folder, start)["lifespan"], "{start}");
    report["outcome"]["since"].as_u64().unwrap()
}

#[test]
fn a_collision_is_foreseen_however_far_off() {
    let folder = Folder::new();
    folder.write("block.lif", DISTANT_BLOCK);
    folder.write("ships.rle", LOAFER_BEHIND_COPPERHEAD);
    folder.write("near.lif", DISTANT_BLOCK.replace("110000", "10"));
    folder.write("farther.lif", DISTANT_BLOCK.replace("110000", "100000000000"));
    // A glider takes four generations for each cell.
    let near = lifespan(&folder, "near.lif");
    assert_eq!(lifespan(&folder, "block.lif"), near + 4 * (1_100_000 - 100));
    assert_eq!(lifespan(&folder, "farther.lif"), near + 4 * (1_000_000_000_000 - 100));
    assert!(lifespan(&folder, "ships.rle") > 3000);
    for engine in ["cpu", "gpu", "hashlife", "reference"] {
        let outcome =
            &folder.report(&format!("block.lif --until settled --engine {engine}"))["outcome"];
        assert_eq!(outcome["since"], near + 4 * (1_100_000 - 100), "{engine}");
    }

    let before = folder.report("block.lif --until settled -n 4e6");
    assert_eq!(before["outcome"]["kind"], "running");
    assert_eq!(before["digest"], folder.report("block.lif -n 4e6")["digest"]);
    assert_eq!(identified(&folder, "block.lif -n 4e6")["given_up_at"], 4_000_000);
}

#[test]
fn a_job_that_is_resumed_in_the_middle_of_a_long_flight_ends_the_same() {
    let folder = Folder::new();
    folder.write("far.lif", DISTANT_BLOCK.replace("110000", "100000000000"));
    let job = "far.lif --until settled --engine cpu";
    folder.report(&format!("{job} -n 1e12 --checkpoint far.lwc"));
    let (resumed, whole) =
        (folder.report(&format!("{job} --checkpoint far.lwc")), folder.report(job));
    assert_eq!((&resumed["outcome"], &resumed["digest"]), (&whole["outcome"], &whole["digest"]));
}

#[test]
fn statistics_have_every_generation_of_a_long_flight() {
    let folder = Folder::new();
    folder.write("far.lif", DISTANT_BLOCK.replace("110000", "1000"));
    let report = folder.report("far.lif --until settled --stats far.csv");
    assert_eq!(
        folder.text("far.csv").lines().count() as u64,
        report["generation"].as_u64().unwrap() + 2
    );
    assert_eq!(report["outcome"], folder.report("far.lif --until settled")["outcome"]);
}

#[test]
fn the_walls_of_a_strip_are_met_and_a_tube_is_flown_round() {
    let folder = Folder::new();
    for breadth in [100, 100_000] {
        let start = format!("glider --rule B3/S23:P0,{breadth}");
        assert!(lifespan(&folder, &start) > 2 * breadth - 20);
        assert_eq!(identified(&folder, &start)["objects"], json!({"xs4_33": 1}));
    }
    for start in ["glider --rule B3/S23:T0,100", "lwss --rule B3/S23:P0,100"] {
        assert_eq!(identified(&folder, start)["kind"], "spaceship", "{start}");
    }
    assert_ne!(identified(&folder, "gosper-gun --rule B3/S23:P0,2000 -n 3000")["kind"], "growth");
    assert_eq!(identified(&folder, "gosper-gun --rule B3/S23:T0,100")["growth"], 5);
}

#[test]
fn a_ship_on_a_vast_grid_is_not_followed_all_the_way() {
    let folder = Folder::new();
    assert_eq!(identified(&folder, "glider --size 10000x10001")["apgcode"], "xq4_153");
    let walled = identified(&folder, "glider --size 2000000 --topology bounded");
    assert_eq!(
        (&walled["lifespan"], &walled["objects"]),
        (&json!(3_999_995), &json!({"xs4_33": 1}))
    );
}

#[test]
fn what_needs_an_edge_is_counted_and_has_no_code() {
    let folder = Folder::new();
    assert_eq!(identified(&folder, "glider --size 4")["objects"], json!({"PATHOLOGICAL": 1}));
    // Two stripes round a torus, a block, and a cell that dies.
    for width in [20, 700] {
        let ring = format!("{width}o2${width}o");
        folder.write(
            "rings.rle",
            format!("x = {width}, y = 24, rule = B3/S23:T{width},200\n4b2o$4b2o10$9bo!"),
        );
        assert_eq!(identified(&folder, "rings.rle")["objects"], json!({"xs4_33": 1}));
        folder.write(
            "rings.rle",
            format!("x = {width}, y = 24, rule = B/S23:T{width},200\n{ring}10$4b2o$4b2o10$9bo!"),
        );
        assert_eq!(
            identified(&folder, "rings.rle")["objects"],
            json!({"PATHOLOGICAL": 1, "xs4_33": 1})
        );
    }
    let ring = identified(&folder, "20o! --rule B/S2:T20,20");
    assert_eq!((&ring["kind"], &ring["apgcode"]), (&json!("still-life"), &Value::Null));
}

#[test]
fn a_start_that_had_already_settled_has_no_lifespan() {
    let folder = Folder::new();
    folder.report("r-pentomino -n 2000 -o late.rle -o late.lwc");
    folder.report("r-pentomino -n 1000 -o early.rle");
    for start in ["late.rle", "late.lwc"] {
        let found = identified(&folder, start);
        assert_eq!((&found["kind"], &found["lifespan"]), (&json!("settles"), &Value::Null));
        assert_eq!(found["objects"]["xq4_153"], 6);
    }
    assert!(folder.run("identify late.rle").ok().out.contains("already settled"));
    assert_eq!(identified(&folder, "early.rle")["lifespan"], 1103);
}

#[test]
fn only_live_cells_count_under_history_and_super() {
    let folder = Folder::new();
    for rule in ["LifeHistory", "LifeSuper"] {
        let glider = identified(&folder, &format!("glider --rule {rule}"));
        assert_eq!((&glider["kind"], &glider["name"]), (&json!("spaceship"), &json!("glider")));
        assert_eq!(lifespan(&folder, &format!("r-pentomino --rule {rule}")), 1103);
        for job in [
            "diehard --until still",
            "glider --until periodic",
            "--soup 0.3 --size 300 --until periodic",
        ] {
            let (marked, plain) =
                (folder.report(&format!("{job} --rule {rule}")), folder.report(job));
            assert_eq!(
                (&marked["outcome"], &marked["generation"]),
                (&plain["outcome"], &plain["generation"])
            );
            let start = job.split(" --until").next().unwrap();
            let stepped =
                folder.report(&format!("{start} --rule {rule} -n {}", plain["generation"]));
            assert_eq!(marked["digest"], stepped["digest"], "{job}");
        }
    }
}

#[test]
fn boundary_cells_kill_but_are_not_live() {
    let folder = Folder::new();
    let write =
        |body: &str| folder.write("b.rle", format!("x = 0, y = 0, rule = LifeHistory\n{body}!"));
    write(".A$2.A$3A18$10.30F");
    let found = identified(&folder, "b.rle");
    assert_eq!(
        (&found["kind"], &found["population"], &found["live"]),
        (&json!("extinct"), &json!(35), &json!(5))
    );
    let outcome = &folder.report("b.rle --until still")["outcome"];
    assert_eq!((&outcome["kind"], &outcome["since"]), (&json!("extinct"), &found["lifespan"]));

    write("F10$.A$2.A$3A");
    assert_eq!(identified(&folder, "b.rle")["apgcode"], "xq4_153");
    // The lone cell dies first.
    write("F5.A10$.A$2.A$3A");
    assert_eq!(identified(&folder, "b.rle")["objects"], json!({"xq4_153": 1}));
    let outcome = &folder.report("b.rle --until periodic")["outcome"];
    assert_eq!(*outcome, json!({"kind": "spaceship", "since": 1, "period": 4, "dx": 1, "dy": 1}));
}

#[test]
fn ships_under_rules_of_many_states_and_long_ranges_are_followed_too() {
    let folder = Folder::new();
    let rule = |name| Pattern::named(name).unwrap().rule.unwrap();
    // Two ships of Brian's Brain, flying apart, and head-on from far away.
    let brain = format!("--rule {}", rule("brain-ship"));
    folder.write("apart.rle", "2A$2B100000$2B$2A!");
    folder.write("head-on.rle", "2B$2A100000$2A$2B!");
    assert_eq!(lifespan(&folder, &format!("apart.rle {brain}")), 0);
    assert!(lifespan(&folder, &format!("head-on.rle {brain}")) >= 49_990);
    // Life, written as a rule of range 2 whose outer cells have no weight.
    let wide = "--rule R2,C2,S2-3,B3,N@0399c0";
    folder.write("block.lif", DISTANT_BLOCK.replace("110000", "1000"));
    assert_eq!(lifespan(&folder, &format!("r-pentomino {wide}")), 1103);
    assert_eq!(lifespan(&folder, &format!("block.lif {wide}")), lifespan(&folder, "block.lif"));
}

#[test]
fn a_population_of_a_long_period_settles_too() {
    let parts =
        [("queen-bee-shuttle", 0, 0), ("galaxy", 0, 60), ("loafer", -80, 30), ("glider", 90, 90)];
    let start = scene(&parts);
    for limit in [None, Some(9000)] {
        let mut life = simulation(&start, EngineKind::Cpu, "");
        let outcome = life.run_until(Until::Settled, limit).unwrap().unwrap();
        assert_eq!((outcome.fate, outcome.since, outcome.period), (Fate::Settled, 0, 840));
        assert_eq!(
            life.cells().unwrap(),
            after(&start, EngineKind::Cpu, life.generation()).cells().unwrap()
        );
    }
    assert_eq!(identify(&start, &Default::default()).unwrap().lifespan, Some(0));
}

/// Ships and still lifes, turned at random, on a grid of any topology.
fn scattered_objects() -> impl Strategy<Value = Start> {
    let names = vec!["glider", "glider", "lwss", "loafer", "block", "blinker"];
    let object = (select(names), 0..8u8, 0..8i64, 0..8i64, 0..20i64, 0..20i64);
    let grids = vec![
        "T0,0",
        "T320,320",
        "T320,400",
        "T0,320",
        "T320,0",
        "P0,320",
        "P320,320",
        "T320+40,320",
        "T320,320-80",
        "K320*,320",
        "K320,320*+1",
        "C320,320",
        "S320",
    ];
    (prop::collection::vec(object, 2..4), select(grids)).prop_map(|(objects, grid)| {
        let mut cells = Vec::new();
        for (name, turn, column, row, x, y) in objects {
            for (cell, state) in Pattern::named(name).unwrap().cells.iter() {
                let (a, b) = if turn & 4 == 0 { (cell.x, cell.y) } else { (cell.y, cell.x) };
                let flipped = |place, bit: u8| if turn & bit == 0 { place } else { 10 - place };
                let at = Point::new(40 * column + x + flipped(a, 1), 40 * row + y + flipped(b, 2));
                cells.push((at, state));
            }
        }
        let cells = Cells::new(cells).unwrap();
        let bbox = cells.bbox().unwrap();
        let start = Start::pattern(cells.into()).at(Point::new(bbox.x, bbox.y));
        start.universe(grid.parse::<Universe>().unwrap())
    })
}

#[test]
fn what_is_called_settled_keeps_its_population_and_what_keeps_it_is_mostly_called_settled() {
    /// More than any ship here needs to have been everywhere that it will ever be.
    const LONG: u64 = 30_000;
    let (steady, called_settled) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    for_all(80, scattered_objects(), |start| {
        let mut plain = simulation(&start, EngineKind::Cpu, "");
        let mut populations = Vec::new();
        // The objects' periods divide 28.
        while plain.generation() < LONG && populations.first() == populations.last() {
            populations.push(plain.population().unwrap());
            plain.step(28).unwrap();
        }
        let is_steady = populations.first() == populations.last();
        let mut life = simulation(&start, EngineKind::Cpu, "");
        let outcome = life.run_until(Until::Settled, Some(1100)).unwrap();
        let never_changed = outcome.is_some_and(|outcome| outcome.since == 0);
        assert!(
            is_steady || !never_changed,
            "{outcome:?}, but it changes by {}",
            plain.generation()
        );
        assert_eq!(
            life.cells().unwrap(),
            after(&start, EngineKind::Cpu, life.generation()).cells().unwrap()
        );
        steady.set(steady.get() + u32::from(is_steady));
        called_settled.set(called_settled.get() + u32::from(never_changed));
    });
    // A ship that passes within a cell or two of something is not settled until it is past.
    assert!(
        steady.get() >= 15 && 10 * called_settled.get() >= 8 * steady.get(),
        "{called_settled:?} of {steady:?}"
    );
}

#[test]
fn a_search_reports_the_longest_lifespans_under_rules_where_all_are_short() {
    let folder = Folder::new();
    for rule in ["B3/S2", "B2/S34H"] {
        const SOUPS: u64 = 600;
        let life_of = |number: u64| {
            let start =
                Start::pattern("C1".parse::<Symmetry>().unwrap().soup(&format!("g_{number}")));
            let found = identify(&start.rule(rule.parse().unwrap()), &Default::default()).unwrap();
            assert_ne!(found.kind, Kind::Unknown);
            (std::cmp::Reverse(found.lifespan.unwrap()), number)
        };
        let mut lives: Vec<_> = (0..SOUPS).map(life_of).collect();
        lives.sort_unstable();
        let longest = lives[..10]
            .iter()
            .map(|(lifespan, number)| json!({"id": format!("g_{number}"), "lifespan": lifespan.0}));
        let longest = Value::from_iter(longest);
        for engine in ["cpu", "gpu"] {
            let job =
                format!("search --json --root g_ --soups {SOUPS} --rule {rule} --engine {engine}");
            assert_eq!(folder.run(&job).json()["longest_lived"], longest, "{job}");
        }
    }
    let longest =
        folder.run("search --json --root g_ --soups 3000 --rule B3/S2").json()["longest_lived"]
            .take();
    assert_eq!([0, 1, 2].map(|rank| longest[rank]["lifespan"].as_u64().unwrap()), [17, 17, 16]);
}

#[test]
fn the_longest_lifespans_do_not_depend_on_how_a_long_search_is_split() {
    let folder = Folder::new();
    let search = |more: &str| {
        folder.run(&format!("search --json --root g_ --rule B3/S2 {more}")).json()["longest_lived"]
            .take()
    };
    let whole = search("--soups 40000 --threads 1");
    for soups in (5000..=35_000).step_by(5000) {
        search(&format!("--soups {soups} --checkpoint s.json"));
    }
    assert_eq!(search("--soups 40000 --checkpoint s.json"), whole);
}
