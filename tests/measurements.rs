//! The columns of `--stats`, and the limit on the population.

use lifewarp::{EngineKind, Start};
use serde_json::json;

use crate::support::{Folder, after};

const COLUMNS: &str = "--columns bbox,deaths,births,population";

/// The expected file, computed from the reference engine's cells in each generation.
fn expected(folder: &Folder, job: &str, last: u64, every: usize) -> String {
    folder.report(&format!("{job} -n 0 -o start.lwc"));
    let mut life = after(&Start::open(folder.path("start.lwc")).unwrap(), EngineKind::Reference, 0);
    let (mut before, mut rows) = (life.cells().unwrap(), Vec::new());
    for generation in 0..=last {
        let now = life.cells().unwrap();
        let births = now.iter().filter(|&(cell, _)| before.get(cell) == 0).count();
        let deaths = before.iter().filter(|&(cell, _)| now.get(cell) == 0).count();
        let bbox = now
            .bbox()
            .map_or(",,,".into(), |it| format!("{},{},{},{}", it.x, it.y, it.width, it.height));
        rows.push(format!("{generation},{bbox},{deaths},{births},{}\n", now.population()));
        before = now;
        life.step(1).unwrap();
    }
    "generation,x,y,width,height,deaths,births,population\n".to_owned()
        + &rows.into_iter().step_by(every).collect::<String>()
}

#[test]
fn births_deaths_and_the_box_are_the_references_on_cpu_and_gpu() {
    let folder = Folder::new();
    for (job, every, engines) in [
        ("--soup 0.4 --size 1100x40", 33, "cpu gpu gpu-cell hashlife reference"),
        ("diehard", 1, "auto gpu hashlife"),
        ("--soup 0.2 --size 60x50 --rule 345/2/4", 50, "cpu gpu"),
        ("--soup 0.4 --size 60x50 --topology klein", 7, "cpu"),
        ("b0-ship", 3, "cpu hashlife"),
    ] {
        let expected = expected(&folder, job, 135, every);
        for engine in engines.split(' ') {
            let ran = folder.run(&format!(
                "run {job} -n 135 --every {every} --stats - {COLUMNS} --engine {engine}"
            ));
            assert_eq!(ran.ok().out, expected, "{job} on {engine}");
        }
    }
}

#[test]
fn columns_resume_from_a_checkpoint_and_are_plotted() {
    let (folder, job) = (Folder::new(), "--soup 0.4 --size 40");
    for last in [19, 25, 40] {
        folder.report(&format!(
            "{job} -n {last} --every 5 {COLUMNS} --stats rows.csv --plot p.svg --checkpoint job.lwc"
        ));
    }
    assert_eq!(folder.text("rows.csv"), expected(&folder, job, 40, 5));
    assert!(
        ["Population", "Births", "Deaths", "Height"]
            .iter()
            .all(|name| folder.text("p.svg").contains(name))
    );
    folder
        .run(&format!("run {job} -n 50 --every 5 --stats rows.csv --checkpoint job.lwc"))
        .fails(2, &["does not start with"]);
    assert_eq!(
        folder.run("run block --size 4 -n 0 --stats - --columns density").ok().out,
        "generation,density\n0,0.25\n"
    );
    folder.run("run block -n 1 --columns births").fails(2, &["--stats"]);
}

#[test]
fn a_run_stops_at_the_first_generation_past_its_population_limit() {
    let folder = Folder::new();
    for (job, most) in [("acorn --rule B2/S23", 3000), ("gosper-gun", 120), ("block", 3)] {
        let rows = folder.run(&format!("run {job} -n 600 --stats -")).ok().out;
        let first = rows
            .lines()
            .skip(1)
            .position(|row| row.split_once(',').unwrap().1.parse::<u64>().unwrap() > most)
            .unwrap();
        for flags in ["", "-n 1e30", "-n 900 --engine hashlife"] {
            let report = folder.report(&format!("{job} --max-population {most} {flags}"));
            assert_eq!(
                json!([report["outcome"]["kind"], report["generation"]]),
                json!(["population-limit", first]),
                "{job} {flags}"
            );
        }
    }
    assert_eq!(folder.report("blinker --max-population 3")["outcome"]["kind"], "periodic");
}

#[test]
fn the_report_has_the_density_and_the_soup() {
    let keys = |job| ["density", "soup", "seed"].map(|key| Folder::new().report(job)[key].take());
    assert_eq!(json!(keys("--soup 1 --seed 7 --size 8 -n 0")), json!([1.0, 1.0, 7]));
    assert_eq!(json!(keys("glider -n 0")), json!([null, null, null]));
}
