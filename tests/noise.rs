//! Synchrony and noise: the same cells everywhere, the right statistics, and the refusals.

use lifewarp::{Cells, EngineKind, Pattern, Point, Rule, Simulation, Start, Topology, Until};

use crate::support::{Folder, after, scene, simulation, size};

fn random(start: &Start, synchrony: f64, noise: f64) -> Start {
    start.clone().synchrony(synchrony).noise(noise).seed(0x0123_4567_89ab_cdef)
}

/// Every way to run a random rule but the reference: each engine with its tunings.
const ENGINES: [(EngineKind, &str); 5] = [
    (EngineKind::Cpu, ""),
    (EngineKind::Cpu, "isa=baseline,tile-rows=64"),
    (EngineKind::Cpu, "late"),
    (EngineKind::Gpu, "tile-rows=64"),
    (EngineKind::Gpu, "hardware,exchange=workgroup,sheet=9,generations=16"),
];

/// Checks the cells after each of `steps`.
#[track_caller]
fn assert_agrees_with_the_reference(start: &Start, engines: &[(EngineKind, &str)], steps: &[u64]) {
    let run = |engine, tuning| -> Vec<Cells> {
        let mut life = simulation(start, engine, tuning);
        let cells = steps.iter().map(|&step| life.step(step).and_then(|()| life.cells()).unwrap());
        let cells = cells.collect();
        assert_eq!(life.engine(), engine, "{tuning}");
        cells
    };
    let expected = run(EngineKind::Reference, "");
    assert!(!expected.last().unwrap().is_empty());
    for &(engine, tuning) in engines {
        assert!(run(engine, tuning) == expected, "{engine} {tuning}: {start:?}");
    }
}

#[test]
fn every_engine_makes_the_same_cells() {
    let soup = Start::soup(0.4, 3).size(size(1003, 131));
    for (synchrony, noise) in [(0.9, 0.0), (1.0, 0.003), (0.7, 0.02)] {
        assert_agrees_with_the_reference(&random(&soup, synchrony, noise), &ENGINES, &[1, 20]);
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn avx2_makes_the_same_cells() {
    let tuning = if is_x86_feature_detected!("avx2") { "isa=avx2" } else { "" };
    for (width, synchrony, noise) in [(500, 0.9, 0.0), (100, 0.7, 0.02)] {
        let start = random(&Start::soup(0.4, 3).size(size(width, 77)), synchrony, noise);
        assert_agrees_with_the_reference(&start, &[(EngineKind::Cpu, tuning)], &[9]);
    }
}

#[test]
fn every_grid_and_every_kind_of_rule_can_be_random() {
    let engines = [ENGINES[0], (EngineKind::Gpu, "")];
    for grid in ["P70,41", "T1,1", "T3,300", "K70*,41", "C70,41", "S50", "T70+3,41"] {
        let start = Start::soup(0.4, 1).universe(grid.parse().unwrap());
        let noise = if grid == "T1,1" { 1.0 } else { 0.01 };
        assert_agrees_with_the_reference(&random(&start, 0.8, noise), &engines, &[2, 17]);
    }
    for rule in ["B36/S23", "B2-a/S12", "B2/S34H", "B013/S23", "R1,C2,S2-3,B3,NN"] {
        let start = Start::soup(0.4, 1).size(size(70, 41)).rule(rule.parse().unwrap());
        assert_agrees_with_the_reference(&random(&start, 0.8, 0.01), &engines, &[2, 17]);
    }
}

#[test]
fn an_asynchronous_pattern_spreads_over_the_plane_and_never_sleeps() {
    // At this synchrony most cells stay as they are through a whole round, and then change.
    let slow = scene(&[("blinker", -300, -1), ("r-pentomino", 220, 255), ("pulsar", -5, 700)]);
    assert_agrees_with_the_reference(&random(&slow, 0.01, 0.0), &ENGINES[..4], &[700]);
    let growing = scene(&[("acorn", -3, -2)]).rule("B23/S123".parse().unwrap());
    assert_agrees_with_the_reference(&random(&growing, 0.9, 0.0), &ENGINES[..4], &[150]);
}

#[test]
fn noise_reaches_empty_space_and_no_cycle_is_skipped() {
    // The grid is empty in nearly every generation, which would pass for extinction.
    let empty = Start::pattern(Pattern::default()).size(size(8, 8));
    let start = random(&empty.rule("B/S012345678".parse().unwrap()), 1.0, 1e-6);
    let mut in_pieces = after(&start, EngineKind::Cpu, 0);
    (0..3).for_each(|_| in_pieces.step(100_000).unwrap());
    assert!(in_pieces.population().unwrap() > 0);
    let mut at_once = after(&start, EngineKind::Auto, 300_000);
    assert_eq!(at_once.cells().unwrap(), in_pieces.cells().unwrap());
}

#[test]
fn the_extreme_settings_leave_nothing_to_chance() {
    let (soup, whole) = (Start::soup(0.4, 3).size(size(200, 50)), size(200, 50).rect());
    let states = |start: &Start, engine, age| after(start, engine, age).to_vec(whole).unwrap();
    for engine in [EngineKind::Reference, EngineKind::Cpu, EngineKind::Gpu] {
        let inverted = |states: Vec<u8>| states.iter().map(|state| state ^ 1).collect::<Vec<_>>();
        let [first, second] = [0, 1].map(|age| states(&soup, engine, age));
        assert_eq!(states(&random(&soup, 1.0, 0.0), engine, 1), second);
        assert_eq!(states(&random(&soup, 0.0, 0.0), engine, 9), first);
        assert_eq!(states(&random(&soup, 0.0, 1.0), engine, 1), inverted(first));
        assert_eq!(states(&random(&soup, 1.0, 1.0), engine, 1), inverted(second));
    }
}

/// The densities are those of a plain NumPy program, which draws each cell's synchrony and noise
/// separately. It made four runs of each.
#[test]
fn mean_densities_are_those_of_an_independent_program() {
    for (flags, expected, error) in [
        ("--synchrony 0.5", 0.3849, 0.0002),
        ("--synchrony 0.8", 0.2088, 0.0011),
        ("--noise 0.05", 0.3199, 0.0001),
    ] {
        let job = format!("--soup 0.5 --size 256 -n 2000 --average-from 1000 {flags} --engine cpu");
        let mean = Folder::new().report(&job)["mean_density"].as_f64().unwrap();
        // One run has twice the standard error of four.
        assert!((mean - expected).abs() < 8.0 * error, "{flags}: {mean}");
    }
}

/// Blok and Bergersen put the transition at 0.908, and the density of the frozen phase at 0.026.
#[test]
fn a_soup_freezes_only_above_the_critical_synchrony() {
    let job =
        "--soup 0.5 --seed 0..1 --size 128 --synchrony 0.89,0.925 -n 12000 --average-from 10000";
    let report = Folder::new().run(&format!("sweep {job} --engine cpu --json")).json();
    let [active, frozen] = [0, 1].map(|group| report["means"][group]["mean"].as_f64().unwrap());
    assert!(active > 0.06 && (frozen - 0.026).abs() < 0.008, "{active} and {frozen}");
}

/// The manual's recipe for avalanches takes each lifetime from the start of the next cycle.
#[test]
fn the_cycle_after_a_flip_begins_where_a_plain_comparison_finds_it() {
    let mut life = after(&Start::soup(0.5, 1).size(size(40, 40)), EngineKind::Auto, 0);
    life.run_until(Until::Periodic, None).unwrap();
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..40 {
        life.flip(Point::new(random.i64(0..40), random.i64(0..40))).unwrap();
        let (mut copy, mut seen) = (life.copy().unwrap(), std::collections::HashMap::new());
        let since = loop {
            let cells = copy.to_vec(size(40, 40).rect()).unwrap();
            if let Some(first) = seen.insert(cells, copy.generation()) {
                break first;
            }
            copy.step(1).unwrap();
        };
        let outcome = life.run_until(Until::Periodic, None).unwrap().unwrap();
        assert_eq!(outcome.since, since, "{outcome:?}");
    }
}

#[test]
fn flips_are_independent_of_each_other() {
    const SIDE: usize = 1024;
    let (noise, whole) = (0.3, size(SIDE as u64, SIDE as u64));
    let blank = Start::pattern(Pattern::default()).size(whole).rule("B/S".parse().unwrap());
    let mut life = after(&random(&blank, 1.0, noise), EngineKind::Cpu, 1);
    let first = life.to_vec(whole.rect()).unwrap();
    life.step(1).unwrap();
    let flips = [first, life.to_vec(whole.rect()).unwrap()].concat();
    // Each set of offsets is a group of cells: beside each other, in the same bit of neighbouring
    // bricks or of a rectangle of them, a rotation of the hash apart, and a generation apart.
    let mut groups = vec![vec![0], vec![0, 32, SIDE, SIDE + 32], vec![0, 12, 19]];
    groups.extend((1..=33).chain([SIDE, SIDE * SIDE]).map(|offset| vec![0, offset]));
    for group in groups {
        let standardised = |cell: usize| (f64::from(flips[cell]) - noise) / (noise * 0.7f64).sqrt();
        let product =
            |cell| group.iter().map(|offset| standardised(cell + offset)).product::<f64>();
        let sigmas = (0..SIDE * SIDE).map(product).sum::<f64>() / SIDE as f64;
        assert!(sigmas.abs() < 4.5, "{group:?}: {sigmas}");
    }
}

#[test]
fn synchrony_and_noise_together_have_the_defined_probabilities() {
    // Under this rule every dead cell wants to be born, and every live one to stay.
    let soup = Start::soup(0.5, 5).size(size(1000, 1000));
    let start = random(&soup.rule("B012345678/S012345678".parse().unwrap()), 0.7, 0.1);
    let [before, now] = [0, 1]
        .map(|age| after(&start, EngineKind::Cpu, age).to_vec(size(1000, 1000).rect()).unwrap());
    for (state, expected) in [(0, 0.7 * 0.9 + 0.3 * 0.1), (1, 0.9)] {
        let next: Vec<_> = now.iter().zip(&before).filter(|(_, was)| **was == state).collect();
        let share = next.iter().filter(|(is, _)| **is == 1).count() as f64 / next.len() as f64;
        assert!((share - expected).abs() < 0.003, "{state}: {share}");
    }
}

#[test]
fn files_and_checkpoints_carry_the_settings() {
    let folder = Folder::new();
    for job in [
        "--soup 0.4 --size 90x61 --synchrony 0.8123456789012345 --noise 1e-3 --seed 18446744073709551615",
        "--soup 0.4 --size 40 --rule MAPFgFoF2gXgH5oF4B+gH4A6A --synchrony 0.8",
        "--soup 0.4 --size 40 --topology infinite --synchrony 50% --seed 4",
        "gosper-gun --at -70,-33 --rule R1,C2,S2-3,B3,P100,60,40 --seed 9",
    ] {
        let whole = folder.report(&format!("{job} -n 60"));
        folder.report(&format!("{job} -n 23 --checkpoint job.lwc -o a.rle -o a.mc -o a.lwc"));
        let resumed = format!("{job} --checkpoint job.lwc --engine reference");
        for start in ["a.rle", "a.mc", "a.lwc", &resumed] {
            let report = folder.report(&format!("{start} --to 60"));
            for key in ["digest", "rule", "synchrony", "noise", "seed"] {
                assert_eq!(report[key], whole[key], "{key} of {start} after {job}");
            }
        }
        let other =
            job.replace("ony 0.8", "ony 0.7").replace("50%", "40%").replace("60,40", "70,30");
        folder.run(&format!("run {other} -n 99 --checkpoint a.lwc")).fails(2, &["another job"]);
        std::fs::remove_file(folder.path("job.lwc")).unwrap();
    }
    assert!(folder.text("a.rle").contains("rule = R1,C2,S2-3,B3,P100,60,40"));
}

#[test]
fn flags_override_a_file_one_setting_at_a_time() {
    let folder = Folder::new();
    folder.report("glider --size 20 --synchrony 0.9 --noise 0.01 --seed 5 -n 3 -o a.rle -o a.lwc");
    assert!(folder.text("a.rle").contains("\n#C lifewarp: synchrony=0.9 noise=0.01 seed=5\n"));
    for (flags, expected) in [
        ("--noise 0", "0.9 0.0 5"),
        ("--seed 6", "0.9 0.01 6"),
        ("--rule HighLife", "0.9 0.01 5"),
        ("--noise 0 --synchrony 1", "1.0 0.0 null"),
    ] {
        for file in ["a.rle", "a.lwc"] {
            let report = folder.report(&format!("{file} {flags} -n 1 -o b.rle"));
            let found = format!("{} {} {}", report["synchrony"], report["noise"], report["seed"]);
            assert_eq!(found, expected, "{file} {flags}");
            let comments = folder.text("b.rle").matches("lifewarp:").count();
            assert_eq!(comments, usize::from(!expected.ends_with("null")));
        }
    }
    let job = "glider --size 20 --noise 0.01 --checkpoint job.lwc -n 5";
    folder.report(job);
    folder.run(&format!("run {job} --seed 1")).fails(2, &["another job", "seed=0", "seed=1"]);
    folder.write("typed.rle", "#C  Lifewarp:  Synchrony = 0.9  seed= 4\nx = 1, y = 1\no!");
    let typed = folder.report("typed.rle -n 1");
    assert_eq!(format!("{} {}", typed["synchrony"], typed["seed"]), "0.9 4");
    folder.write("bad.rle", "#C lifewarp: noise=lots\nx = 1, y = 1\no!");
    folder.run("run bad.rle -n 1").fails(2, &["bad.rle", "noise=lots"]);
}

#[test]
fn lifeviewers_suffix_is_read_where_it_is_a_synchrony() {
    let (folder, soup) = (Folder::new(), "--soup 0.4 --size 50 --seed 2 -n 30");
    let digest = |flags: &str| folder.report(&format!("{soup} {flags}"))["digest"].clone();
    assert_eq!(digest("--rule R1,C2,S2-3,B3,P100,90,10"), digest("--synchrony 0.9"));
    assert_eq!(digest("--rule R1,C2,S2-3,B3,NM,P100,7,93"), digest("--synchrony 0.07"));
    assert_eq!(digest("--rule R1,C2,S2-3,B3,P100,100,0"), digest(""));
    for (rule, words) in [
        ("R1,C2,S2-3,B3,P90,90,10", "not a synchrony"),
        ("R1,C2,S2-3,B3,P100,90,20", "not a synchrony"),
        ("R1,C2,S2-3,B3,P100,90", "three whole percentages"),
        ("R1,C2,S2-3,B3,P100,190,10", "three whole percentages"),
        ("R2,C2,S2-3,B3,P100,90,10", "a range of 1"),
        ("R1,C3,S2-3,B3,P100,90,10", "two states"),
    ] {
        let error = rule.parse::<Rule>().unwrap_err().to_string();
        assert!(error.contains(words), "{rule}: {error}");
    }
    folder.write("a.rle", "x = 3, y = 1, rule = R1,C2,S2-3,B3,P100,90,10\n3o!");
    assert_eq!(folder.report("a.rle -n 1")["synchrony"], 0.9);
    assert_eq!(folder.report("a.rle -n 1 --rule Life")["synchrony"], 1.0);
}

#[test]
fn what_cannot_work_is_refused_with_the_reason() {
    for (command, words) in [
        ("run glider --noise 0.1 -n 1", "would fill the infinite plane"),
        ("run glider --rule B3/S23:T0,20 --noise 0.1 -n 1", "--size"),
        ("run glider --rule B03/S23 --synchrony 0.5 -n 1", "(B0)"),
        ("run --soup 0.5 --rule B03/S23 --b0 relative --noise 0.1 -n 1", "literal B0"),
        ("run glider --synchrony 0.5 --engine hashlife -n 1", "hashlife engine cannot"),
        ("run glider --size 9 --noise 0.5 --engine gpu-cell -n 1", "no synchrony or noise"),
        ("run glider --synchrony 0.5 -n 2^70", "2^64 - 1"),
        ("run glider --synchrony 0.5 --until periodic -n 9", "no period"),
        ("run glider --size 9 --noise 0.5 --until still", "no period"),
        ("identify glider --synchrony 0.5", "no period"),
        ("search --rule R1,C2,S2-3,B3,P100,90,10 --soups 1", "cannot have synchrony 0.9"),
        ("run --soup 0.5 --rule 345/2/4 --noise 0.1 -n 1", "two states"),
        ("run --soup 0.5 --rule Bosco --synchrony 0.1 -n 1", "a range of 1"),
        ("run glider --synchrony 1.5 -n 1", "from 0 to 1"),
        ("run glider --size 9 --noise nan -n 1", "from 0 to 1"),
        ("run glider --seed 3 -n 1", "drop --seed"),
        ("run glider --average-from 0 -n 9", "finite grid"),
        ("run glider --size 9 --average-from 9 -n 9", "nothing after generation 9"),
    ] {
        Folder::new().run(command).fails(2, &[words]);
    }
    let mut life = Simulation::new(&scene(&[("block", 0, 0)]).synchrony(0.5)).unwrap();
    assert!(life.run_until(Until::Still, Some(9)).unwrap_err().to_string().contains("no period"));
}

#[test]
fn verification_and_a_population_limit_follow_a_random_rule() {
    let folder = Folder::new();
    for (grid, is_complete) in [("--size 99", true), ("--size 4000x3001", false)] {
        let job = format!("--soup 0.4 {grid} --synchrony 0.9 --noise 0.01 -n 99 --verify");
        assert_eq!(folder.report(&job)["verified"]["complete"], is_complete);
    }
    let filling = "--soup 0 --size 99 --rule B/S012345678 --noise 0.001";
    let limited = folder.report(&format!("{filling} --max-population 99 -n 999"));
    let last = limited["generation"].as_u64().unwrap();
    let before = folder.report(&format!("{filling} -n {}", last - 1))["population"].as_u64();
    assert!(before <= Some(99) && limited["population"].as_u64() > Some(99));
}

/// The mean of the densities after generation `from`, in a file of statistics.
fn mean_in(csv: &str, from: usize) -> f64 {
    let rows = csv.lines().skip(2 + from);
    let densities: Vec<f64> =
        rows.map(|row| row.split(',').nth(1).unwrap().parse().unwrap()).collect();
    densities.iter().sum::<f64>() / densities.len() as f64
}

#[test]
fn the_time_average_is_the_mean_of_the_statistics() {
    let folder = Folder::new();
    for job in [
        "--soup 0.4 --size 90x70 --noise 0.01 -n 333",
        "--soup 0.4 --size 90x70 --noise 0.01 -n 333 --engine gpu",
        "--soup 0.4 --size 40 --topology klein --synchrony 0.7 -n 99",
        "acorn --size 2000 --synchrony 0.7 -n 333",
        "--soup 0.4 --size 32 -n 333 --engine hashlife",
        "--soup 0.4 --size 64 --until periodic",
    ] {
        folder.report(&format!("{job} --columns density --stats a.csv"));
        let expected = mean_in(&folder.text("a.csv"), 37);
        for records in ["", "--columns births --every 50 --stats b.csv"] {
            let mean =
                &folder.report(&format!("{job} --average-from 37 {records}"))["mean_density"];
            assert!((mean.as_f64().unwrap() / expected - 1.0).abs() < 1e-12, "{job} {records}");
        }
    }
    let ended_early = folder.report("diehard --size 99 --until still --average-from 200");
    assert!(ended_early["mean_density"].is_null());
}

#[test]
fn the_time_average_goes_on_from_a_checkpoint() {
    let (folder, job) = (Folder::new(), "--soup 0.4 --size 50 --synchrony 0.7");
    let whole = folder.report(&format!("{job} -n 300 --average-from 100"));
    folder.report(&format!("{job} -n 60 --checkpoint a.lwc"));
    let part =
        |last, from| format!("run {job} -n {last} --average-from {from} --checkpoint a.lwc --json");
    folder.run(&part(170, 100)).ok();
    folder.run(&part(300, 90)).fails(2, &["generation 170", "not known"]);
    assert_eq!(folder.run(&part(300, 100)).json()["mean_density"], whole["mean_density"]);
}

#[test]
fn a_copy_has_the_same_future_until_a_cell_is_flipped() {
    let start = Start::soup(0.4, 1).size(size(99, 60)).topology(Topology::Bounded);
    for engine in [EngineKind::Auto, EngineKind::Gpu, EngineKind::Reference] {
        let mut life = after(&random(&start, 0.7, 0.01), engine, 11);
        let (mut copy, mut flipped) = (life.copy().unwrap(), life.copy().unwrap());
        let cell = Point::new(50, 30);
        flipped.flip(cell).unwrap();
        let [cells, other] = [&mut life, &mut flipped].map(|life| life.cells().unwrap());
        assert_eq!(other.get(cell), cells.get(cell) ^ 1);
        flipped.flip(cell).unwrap();
        life.step(20).unwrap();
        for other in [&mut copy, &mut flipped] {
            assert_eq!(other.generation(), 11);
            other.step(20).unwrap();
            assert_eq!(other.cells().unwrap(), life.cells().unwrap());
        }
        assert!(life.flip(Point::new(99, 0)).unwrap_err().to_string().contains("outside"));
    }
    // A copy chooses its engine as freely as the original does.
    let mut copy = after(&scene(&[("gosper-gun", 0, 0)]), EngineKind::Auto, 30).copy().unwrap();
    copy.leap(&"3e30".parse().unwrap()).unwrap();
    assert_eq!(copy.engine(), EngineKind::HashLife);
}

#[test]
fn lifeviewers_suffix_replaces_only_the_synchrony_of_a_file() {
    let folder = Folder::new();
    folder.report("--soup 0.5 --size 40x37 --synchrony 0.8 --noise 0.01 --seed 7 -n 5 -o a.rle");
    let digest = |options: &str| folder.report(&format!("a.rle {options} -n 9"))["digest"].clone();
    assert_eq!(digest("--rule R1,C2,S2-3,B3,P100,90,10"), digest("--synchrony 0.9"));
    assert_ne!(digest("--synchrony 0.9"), digest("--synchrony 0.9 --noise 0"));
}

#[test]
fn a_run_that_stops_before_its_average_says_so() {
    let ran = Folder::new().run("run block --size 16 --until still -n 100 --average-from 10").ok();
    assert!(ran.err.contains("no average") && !ran.out.contains("average"), "{}", ran.err);
}

#[test]
fn each_file_that_drops_the_settings_gets_a_warning() {
    let lossy = ["a.cells", "a.lif", "a.npy", "a.csv", "a.pbm", "a.png", "a.svg"];
    let job = "run glider --size 8 --synchrony 0.9 --noise 0.01 -n 1 --engine cpu";
    let outputs = format!("-o a.rle -o a.mc -o a.lwc -o {}", lossy.join(" -o "));
    let said = Folder::new().run(&format!("{job} {outputs}")).ok().err;
    let warned: Vec<&str> = said
        .lines()
        .filter(|line| line.contains("cannot hold the synchrony 0.9, noise 0.01"))
        .filter_map(|line| line.split(' ').nth(1))
        .collect();
    assert_eq!(warned, lossy, "{said}");
}

#[test]
fn settings_that_were_edited_by_hand_are_read_or_refused() {
    let read =
        |comments: &str| format!("{comments}\nx = 1, y = 1\no!").parse::<lifewarp::Pattern>();
    for comments in [
        "#C lifewarp : synchrony=0.9 noise=0.01",
        "#C\u{a0}lifewarp:\u{a0}synchrony=0.9 noise=0.01",
        "#C lifewarp: synchrony=0.9\n#C lifewarp: noise=0.01",
    ] {
        let found = read(comments).unwrap().rule.unwrap().randomness().unwrap();
        assert_eq!((found.synchrony(), found.noise()), (0.9, 0.01), "{comments}");
    }
    for settings in ["nosie=0.01", "noise: 0.01", "noise 0.01"] {
        let error = read(&format!("#C lifewarp: {settings}")).unwrap_err().to_string();
        assert!(error.contains("is no setting"), "{error}");
    }
    assert_eq!(read("#C lifewarp: noise kills it").unwrap().comments, ["lifewarp: noise kills it"]);
}

#[test]
fn the_settings_of_another_pattern_are_not_taken_for_this_ones() {
    let folder = Folder::new();
    folder.write("noisy.rle", "#C lifewarp: synchrony=0.5\nx = 2, y = 2\n2o$2o!\n");
    folder.write("both.rle", format!("x = 3, y = 1\n3o!\n{}", folder.text("noisy.rle")));
    folder.run("convert both.rle again.rle").ok();
    for name in ["both.rle", "again.rle"] {
        let pattern = lifewarp::Pattern::open(folder.path(name)).unwrap();
        assert!(pattern.rule.unwrap_or_default().randomness().is_none(), "{name}");
    }
    let said = folder.run("convert glider sum.rle --add noisy.rle@9,9").ok().err;
    assert_eq!(said, "warning: noisy.rle has synchrony 0.5, which the result does not keep\n");
}
