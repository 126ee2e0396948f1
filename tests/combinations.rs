//! Features together: any rule, grid, engine, start, stop condition and outputs, with a kill and a
//! resume on another engine, give the reference's answer or are refused before any work.

use std::time::Duration;

use lifewarp::{
    Census, EngineKind, Error, Limit, Measure, Outcome, Pattern, Rule, Run, RunOptions, Simulation,
    Start, Universe, Until,
};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::support::strategies::{families, for_all, generations, larger, many_states};
use crate::support::{Folder, in_project, size};

const ENGINES: [EngineKind; 6] = {
    use EngineKind::{Auto, Cpu, Gpu, GpuCell, HashLife, Reference};
    [Auto, Cpu, Gpu, GpuCell, HashLife, Reference]
};

#[derive(Clone, Copy, Debug)]
enum StartKind {
    Soup,
    /// Cells of every state.
    Pattern,
    /// The same, by way of a file of this name.
    File(&'static str),
}

#[derive(Clone, Debug)]
struct Combination {
    rule: String,
    grid: String,
    start_kind: StartKind,
    seed: u64,
    limit: u64,
    until: Option<Until>,
    max_population: Option<u64>,
    outputs: Vec<&'static str>,
    columns: Vec<Measure>,
    every: u64,
    /// The engine that is killed after `slices` slices, and the engine that resumes.
    engines: [EngineKind; 2],
    slices: u32,
}

fn grids() -> impl Strategy<Value = String> {
    let suffixes = [
        "T0,0", "T0,0", "TW,H", "TW,H", "PW,H", "TW+3,H", "KW*,H", "KW,H*", "CW,H", "SW", "T0,H",
        "PW,0",
    ];
    (select(suffixes.to_vec()), 12..70u32, 12..40u32).prop_map(|(suffix, width, height)| {
        suffix.replace('W', &width.to_string()).replace('H', &height.to_string())
    })
}

fn combinations() -> impl Strategy<Value = Combination> {
    let named =
        select(vec!["Life", "Life", "HighLife", "W110", "B013568/S01"]).prop_map(String::from);
    let rules = prop_oneof![3 => named, 2 => prop::strategy::Union::new(families()), 1 => generations(), 2 => many_states(), 1 => larger(1..=3)];
    let start_kinds = select(vec![
        StartKind::Soup,
        StartKind::Pattern,
        StartKind::File("start.mc"),
        StartKind::File("start.rle.gz"),
        StartKind::File("start.lwc"),
    ]);
    let stops = (
        prop_oneof![0..80u64, 1000..1500u64],
        prop::option::of(select(vec![Until::Still, Until::Periodic, Until::Settled])),
        prop::option::weighted(0.2, 50..600u64),
    );
    let outputs = (
        subsequence(
            vec!["a.rle", "a.mc", "a.lwc", "a.npy", "a.png", "a.svg", "a.gif", "stats.csv"],
            0..5,
        ),
        subsequence(
            vec![Measure::Population, Measure::Births, Measure::Deaths, Measure::Bbox],
            1..3,
        ),
        select(vec![1, 1, 7, 32, 300]),
    );
    let engines = (select(ENGINES.to_vec()), select(ENGINES.to_vec()), 0..12u32);
    (rules, grids(), start_kinds, any::<u64>(), stops, outputs, engines).prop_map(
        |(
            rule,
            grid,
            start_kind,
            seed,
            (limit, until, max_population),
            (outputs, columns, every),
            (first, second, slices),
        )| {
            // An explosive rule must not run for long in an infinite universe.
            let is_infinite = grid.parse::<Universe>().unwrap().size().is_none();
            let limit = if is_infinite && rule != "Life" { limit % 40 } else { limit };
            Combination {
                rule,
                grid,
                start_kind,
                seed,
                limit,
                until,
                max_population,
                outputs,
                columns,
                every,
                engines: [first, second],
                slices,
            }
        },
    )
}

#[derive(Debug, PartialEq)]
struct Answer {
    generation: u64,
    census: Census,
    outcome: Option<Outcome>,
    files: Vec<(&'static str, String)>,
}

impl Combination {
    fn start(&self, folder: &Folder) -> lifewarp::Result<Start> {
        let (rule, universe): (Rule, Universe) = (self.rule.parse()?, self.grid.parse()?);
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut state = |_| if random.bool() { 0 } else { random.u16(1..rule.states()) as u8 };
        let pattern = Pattern::from_slice(&(0..100).map(&mut state).collect::<Vec<_>>(), 10)?;
        let start = match self.start_kind {
            StartKind::Soup => {
                Start::soup(0.35, self.seed).size(universe.size().unwrap_or(size(12, 12)))
            }
            _ => Start::pattern(pattern),
        };
        let start = start.rule(rule).universe(universe);
        let StartKind::File(name) = self.start_kind else { return Ok(start) };
        Simulation::with_options(&start, &EngineKind::Reference.into())?.save(folder.path(name))?;
        Ok(Start::open(folder.path(name))?.rule(rule))
    }

    fn options(&self, engine: EngineKind, folder: &Folder) -> RunOptions {
        let mut options = RunOptions::default();
        let (stats, outputs): (Vec<_>, _) = self
            .outputs
            .iter()
            .map(|name| folder.path(name))
            .partition(|path| path.ends_with("stats.csv"));
        (options.engine, options.limit) = (engine.into(), Some(Limit::After(self.limit)));
        (options.until, options.max_population) = (self.until, self.max_population);
        (options.outputs, options.stats) = (outputs, stats.first().cloned());
        (options.columns, options.every) = (self.columns.clone(), self.every.try_into().unwrap());
        (options.checkpoint, options.checkpoint_every) =
            (Some(folder.path("job.lwc")), Duration::ZERO);
        options.picture.scale = Some("1".parse().unwrap());
        if engine == EngineKind::Auto {
            options.engine.tuning = format!("switch={}", 1 + self.seed % 90);
        }
        options
    }

    fn answer(&self, mut run: Run, folder: &Folder) -> Answer {
        let outcome = run.finish().unwrap().outcome;
        let content = |name: &'static str| match name {
            "a.mc" | "a.lwc" => {
                let mut saved = Simulation::new(
                    &Start::open(folder.path(name)).unwrap().rule(self.rule.parse().unwrap()),
                )
                .unwrap();
                format!("{} {:?}", saved.generation(), saved.census().unwrap())
            }
            _ => format!("{:x}", md5::compute(folder.bytes(name))),
        };
        let files = self.outputs.iter().map(|&name| (name, content(name))).collect();
        Answer {
            generation: run.simulation().generation(),
            census: run.simulation().census().unwrap(),
            outcome,
            files,
        }
    }

    /// Returns `None` after a refusal, which must give its reason and touch no file.
    fn begin(&self, start: &Start, engine: EngineKind, folder: &Folder) -> Option<Run> {
        let listing = || std::fs::read_dir(folder.path("")).unwrap().count();
        let before = listing();
        let error = match Run::new(start, &self.options(engine, folder)) {
            Ok(run) => return Some(run),
            Err(error) => error,
        };
        assert!(matches!(error, Error::Input(_)) && listing() == before, "{engine}: {error:?}");
        None
    }

    /// Returns whether there was an answer to compare.
    fn check(&self) -> bool {
        let [source, plain, crossed] = [(); 3].map(|()| Folder::new());
        let Ok(start) = self.start(&source) else { return false };
        let Some(reference) = self.begin(&start, EngineKind::Reference, &plain) else {
            assert!(
                self.engines.iter().all(|&engine| self.begin(&start, engine, &crossed).is_none())
            );
            return false;
        };
        let begin = |engine: EngineKind| {
            let run = self.begin(&start, engine, &crossed);
            assert!(
                run.is_some() || matches!(engine, EngineKind::GpuCell | EngineKind::HashLife),
                "{engine} refused"
            );
            run
        };
        if let Some(mut killed) = begin(self.engines[0]) {
            // A run that is dropped unfinished leaves on the disk what a kill would.
            (0..self.slices).all(|_| killed.advance(Duration::ZERO));
        }
        let resumed = begin(self.engines[1]).or_else(|| begin(EngineKind::Cpu)).unwrap();
        assert_eq!(self.answer(resumed, &crossed), self.answer(reference, &plain));
        true
    }
}

#[test]
fn any_features_together_give_the_references_answer_or_are_refused_at_once() {
    let cases = std::env::var("LIFEWARP_CROSSINGS").map_or(24, |cases| cases.parse().unwrap());
    let compared = std::cell::Cell::new(0);
    for_all(cases, combinations(), |combination| {
        compared.set(compared.get() + u32::from(combination.check()))
    });
    println!("{} of {cases} had an answer", compared.get());
    assert!(3 * compared.get() >= 2 * cases);
}

#[test]
fn the_manuals_table_of_engines_is_true() {
    let (manual, folder) =
        (std::fs::read_to_string(in_project("docs/commands.md")).unwrap(), Folder::new());
    let table = manual.lines().skip_while(|line| !line.starts_with("| Job | Such as |"));
    let cells = |line: &str| line.split('|').map(|cell| cell.trim().replace('`', "")).collect();
    let rows: Vec<Vec<String>> =
        table.take_while(|line| line.starts_with('|')).map(cells).collect();
    assert!(rows.len() > 10);
    for row in &rows[2..] {
        let limit = if row[2].contains("-n ") { "" } else { "-n 0" };
        for (engine, documented) in
            rows[0].iter().zip(row).skip(3).filter(|(engine, _)| !engine.is_empty())
        {
            let ran = folder.run(&format!("run block {} {limit} --engine {engine} --json", row[2]));
            let found = match ran.status {
                Some(2) => "no".to_owned(),
                _ => format!("on {}", ran.json()["engine"].as_str().unwrap())
                    .replace(&format!("on {engine}"), "yes"),
            };
            assert_eq!(found, *documented, "{} on {engine}", row[1]);
        }
    }
}
