//! `auto` choosing its engine, at the start and in mid-run. The tuning `hardware` lets a software
//! adapter stand in for a GPU, and `rates` says how fast each device seems to be.

use lifewarp::EngineKind::{Auto, Cpu, Gpu, HashLife};
use lifewarp::{Cells, Options, Point, Rect, Simulation, Start, Topology, Until};
use serde_json::json;

use crate::support::{Folder, after, in_project, size};

const FAST_GPU: &str = "hardware,rates=1e8/1e11/1e11";
const SLOW_GPU: &str = "hardware,rates=1e8/1e7/1e7";
/// Just large enough for a GPU, and busy for ever.
const CHAOS: &str = "--soup 0.4 --size 1536 --rule B34/S34 --threads 1";

/// A few cells that fill the plane at the speed of light.
fn explosion() -> Start {
    Start::soup(0.5, 1)
        .size(size(20, 20))
        .topology(Topology::Infinite)
        .rule("B2/S".parse().unwrap())
}

/// The explosion under `auto`, with a fast GPU that is not remembered.
fn automatic() -> Simulation {
    let mut options = Options::from(Auto);
    options.tuning = "hardware,tune=never,rates=1e9/1e12/1e12".into();
    Simulation::with_options(&explosion(), &options).unwrap()
}

#[test]
fn a_growing_pattern_moves_to_the_gpu_with_every_cell_and_every_edit() {
    for is_edited in [false, true] {
        let (mut life, mut expected) = (automatic(), after(&explosion(), Cpu, 0));
        for life in [&mut life, &mut expected].into_iter().filter(|_| is_edited) {
            life.set_cells(Rect::new(0, 0, 5, 5), &Cells::default()).unwrap();
        }
        assert_eq!(life.engine(), Cpu);
        while life.engine() == Cpu {
            assert!(life.generation() < 5000, "it never left the CPU");
            life.step(32).unwrap();
        }
        assert!(life.engine() == Gpu && life.adapter().is_some());
        expected.step(life.generation()).unwrap();
        assert_eq!(life.census().unwrap(), expected.census().unwrap());
    }
}

#[test]
fn it_stays_on_the_cpu_if_the_gpu_is_slower_or_the_job_nearly_over() {
    let folder = Folder::new();
    // The CPU seems to take 6 seconds for 256 generations, and the GPU is tried within 5.
    for (generations, options) in
        [(512, format!("--tuning {SLOW_GPU},tune=never")), (32, format!("--tuning {FAST_GPU}"))]
    {
        let ran = folder.run(&format!("run {CHAOS} -n {generations} --json {options}"));
        assert_eq!(ran.err, "");
        assert_eq!(ran.json()["engines"], json!(["cpu"]), "{options}");
    }
}

#[test]
fn the_faster_device_is_remembered_and_a_wrong_memory_heals() {
    let folder = Folder::new();
    let digest = &folder.report(&format!("{CHAOS} -n 512 --engine cpu"))["digest"];
    let engines = |tuning: &str| {
        let report = folder.report(&format!("{CHAOS} -n 512 --tuning {tuning}"));
        assert_eq!(&report["digest"], digest);
        report["engines"].clone()
    };
    assert_eq!(engines(FAST_GPU), json!(["cpu", "gpu"]));
    assert_eq!(engines(FAST_GPU), json!(["gpu"]));
    assert_eq!(engines(SLOW_GPU), json!(["gpu", "cpu"]));
    assert_eq!(engines(FAST_GPU), json!(["cpu"]));
    assert!((0..4).any(|_| engines(FAST_GPU) == json!(["cpu", "gpu"])));
}

#[test]
fn a_job_goes_back_to_the_cpu_if_the_sample_flattered_the_gpu() {
    let (folder, job) = (Folder::new(), format!("{CHAOS} -n 512"));
    let report = folder.report(&format!("{job} --tuning hardware,rates=1e8/1e7/1e11"));
    assert_eq!((&report["engines"], &report["engine"]), (&json!(["cpu", "gpu"]), &json!("cpu")));
    assert_eq!(report["digest"], folder.report(&format!("{job} --engine cpu"))["digest"]);
}

#[test]
fn a_gpu_that_fails_its_test_never_gets_the_job() {
    let tuning = format!("{FAST_GPU},miscompile=transfers");
    let ran = Folder::new().run(&format!("run {CHAOS} -n 512 --json --tuning {tuning}"));
    assert!(ran.err.contains("known-answer test, so this stays on the CPU"), "{}", ran.err);
    assert_eq!(ran.json()["engines"], json!(["cpu"]));
}

#[test]
fn a_pattern_that_outgrows_the_gpu_goes_on_on_the_cpu() {
    let (folder, job) = (Folder::new(), "--soup 0.5 --size 1500 --topology infinite");
    let tuning = format!("--tuning {FAST_GPU},tile-rows=2048");
    let cramped = folder.report(&format!("{job} -n 320 {tuning} --max-memory 3M"));
    assert_eq!(cramped["engines"], json!(["cpu"]));
    assert_eq!(folder.report(&format!("{job} -n 512 {tuning}"))["engine"], "gpu");
    // It now starts on the GPU, where its neighbouring tiles do not fit.
    let report = folder.report(&format!("{job} -n 64 {tuning} --max-memory 3M"));
    assert_eq!(report["engines"], json!(["gpu", "cpu"]));
    assert_eq!(report["digest"], folder.report(&format!("{job} -n 64 --engine cpu"))["digest"]);
}

/// `count` copies of a small pattern in rows of 200, `apart` cells from each other.
fn scattered(rows: &[&str], count: i64, apart: i64) -> Cells {
    let mut cells = Vec::new();
    for copy in 0..count {
        let (left, top) = (copy % 200 * apart + 100, copy / 200 * apart + 100);
        for (y, row) in (top..).zip(rows) {
            let live = (left..).zip(row.chars()).filter(|&(_, cell)| cell == 'O');
            cells.extend(live.map(|(x, _)| (Point::new(x, y), 1)));
        }
    }
    Cells::new(cells).unwrap()
}

const BLOCK: [&str; 2] = ["OO", "OO"];
const R_PENTOMINO: [&str; 3] = [".OO", "OO.", ".O."];

fn save(folder: &Folder, name: &str, cells: Cells) {
    lifewarp::Pattern::from(cells).save(folder.path(name)).unwrap();
}

fn capped(bytes: u64) -> Options {
    let mut options = Options::from(Auto);
    options.max_memory = Some(bytes);
    options
}

#[test]
fn a_sparse_pattern_takes_hashlife_for_any_short_job() {
    let folder = Folder::new();
    save(&folder, "blocks.rle", scattered(&BLOCK, 30_000, 1000));
    folder.run("run blocks.rle -n 10 --max-memory 500M --engine cpu").fails(2, &["memory"]);
    let digest = &folder.report("blocks.rle -n 0 --engine hashlife")["digest"];
    for job in [
        "-n 0",
        "-n 10",
        "-n 10 --max-memory 500M",
        "-n 10 --max-memory 500M --stats counts.csv",
        "--until still --max-memory 500M",
    ] {
        let report = folder.report(&format!("blocks.rle {job}"));
        assert_eq!(
            (&report["engines"], &report["digest"]),
            (&json!(["hashlife"]), digest),
            "{job}"
        );
    }
    assert_eq!(folder.text("counts.csv").matches(",120000").count(), 11);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn a_sparse_pattern_is_converted_in_little_memory() {
    let folder = Folder::new();
    save(&folder, "blocks.rle", scattered(&BLOCK, 30_000, 1000));
    folder.run_script("ulimit -d 400000; exec $0 convert blocks.rle blocks.lwc").ok();
    assert_eq!(folder.report("blocks.lwc -n 0")["population"], 120_000);
    // The checkpoint does not say how sparse it is, so this one finds out by trying.
    assert_eq!(folder.report("blocks.lwc -n 3 --max-memory 100M")["population"], 120_000);
}

#[test]
fn a_start_that_does_not_fit_in_tiles_takes_an_engine_that_holds_it() {
    let folder = Folder::new();
    save(&folder, "blocks.rle", scattered(&BLOCK, 100, 1000));
    for (job, engine) in [
        ("blocks.rle -n 10 --max-memory 1M", "hashlife"),
        ("glider --size 1048576 -n 10 --max-memory 20M", "hashlife"),
        ("--soup 0.00001 --size 16384 -n 1 --max-memory 20M", "hashlife"),
        // HashLife has no rules of range 2.
        ("blocks.rle --rule R2,C2,S3,B9 -n 10 --max-memory 1200K", "reference"),
    ] {
        folder.run(&format!("run {job} --engine cpu")).fails(2, &[]);
        let named = folder.report(&format!("{job} --engine {engine}"));
        let automatic = folder.report(job);
        assert_eq!(
            (&automatic["engine"], &automatic["digest"]),
            (&json!(engine), &named["digest"])
        );
    }
}

#[test]
fn a_pattern_that_outgrows_its_tiles_goes_on_with_every_count() {
    let folder = Folder::new();
    // These fit in one tile each at first, and in several each once their gliders have left.
    save(&folder, "seeds.rle", scattered(&R_PENTOMINO, 20, 3840));
    let job = "seeds.rle -n 2000";
    folder.run(&format!("run {job} --max-memory 2M --engine cpu")).fails(1, &["memory"]);
    for columns in ["population", "population,births"] {
        let job = format!("{job} --columns {columns}");
        let roomy = folder.report(&format!("{job} --engine cpu --stats roomy.csv"));
        let cramped = folder.report(&format!("{job} --max-memory 2M --stats cramped.csv"));
        assert_eq!(cramped["engines"], json!(["cpu", "hashlife"]));
        assert_eq!(cramped["digest"], roomy["digest"]);
        assert_eq!(folder.text("cramped.csv"), folder.text("roomy.csv"));
    }

    let start = Start::pattern(scattered(&R_PENTOMINO, 20, 3840).into());
    let mut life = Simulation::with_options(&start, &capped(2_000_000)).unwrap();
    (0..200).for_each(|_| life.step(10).unwrap());
    assert_eq!(life.census().unwrap(), after(&start, Cpu, 2000).census().unwrap());
}

#[test]
fn counting_goes_on_when_hashlife_gives_way_to_tiles() {
    let folder = Folder::new();
    // As tiles this is too large to leave HashLife at once.
    save(&folder, "seeds.rle", scattered(&R_PENTOMINO, 2200, 300));
    folder.report("seeds.rle -n 40 --engine cpu --stats expected.csv");
    let report = folder.report("seeds.rle -n 40 --tuning switch=5 --stats found.csv");
    assert_eq!(report["engines"], json!(["hashlife", "cpu"]));
    assert_eq!(folder.text("found.csv"), folder.text("expected.csv"));
}

#[test]
fn an_edit_that_does_not_fit_in_tiles_moves_to_hashlife() {
    let empty = Start::pattern(Default::default());
    let mut life = Simulation::with_options(&empty, &capped(20 << 20)).unwrap();
    let blocks = scattered(&BLOCK, 2000, 1000);
    life.set_cells(blocks.bbox().unwrap(), &blocks).unwrap();
    assert_eq!(life.engine(), HashLife);
    assert_eq!(life.run_until(Until::Still, Some(100)).unwrap().unwrap().since, 0);
    assert_eq!(life.cells().unwrap(), blocks);
}

#[test]
fn a_large_table_takes_hashlife_even_to_count_each_generation() {
    let folder = Folder::new();
    for name in ["slow-table.rle", "Thicket.rule"] {
        std::fs::copy(in_project("tests/cases/large-table").join(name), folder.path(name)).unwrap();
    }
    for job in ["slow-table.rle -n 30", "slow-table.rle -n 30 --stats counts.csv"] {
        let report = folder.report(job);
        // The population is bgolly 3.3's.
        assert_eq!(
            (&report["engines"], &report["population"]),
            (&json!(["hashlife"]), &json!(2701))
        );
    }
}
