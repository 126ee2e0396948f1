//! Features together: any rule, grid, engine, start, noise, stop condition and outputs, with a kill
//! and a resume on another engine, give the reference's answer or are refused before any work.

use std::time::Duration;

use lifewarp::{
    B0Mode, Census, EngineKind, Error, Limit, Measure, Outcome, Pattern, Rule, Run, RunOptions,
    Simulation, Start, Universe, Until,
};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::support::strategies::{
    crossings, families, for_all, generations, larger, many_states, signals,
};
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

/// A rule, and how it is applied.
#[derive(Clone, Debug)]
struct Dynamics {
    rule: String,
    b0: Option<B0Mode>,
    /// The synchrony and the noise.
    probabilities: Option<(f64, f64)>,
}

#[derive(Clone, Debug)]
struct Combination {
    dynamics: Dynamics,
    grid: String,
    start_kind: StartKind,
    seed: u64,
    limit: u64,
    until: Option<Until>,
    max_population: Option<u64>,
    average_from: Option<u64>,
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

fn dynamics() -> impl Strategy<Value = Dynamics> {
    let named = |names: &[&'static str]| select(names.to_vec()).prop_map(String::from);
    let two_states = || prop::strategy::Union::new(families());
    let plain = prop_oneof![
        3 => named(&["Life", "Life", "HighLife", "W110", "B013568/S01"]),
        2 => two_states(),
        1 => generations(),
        2 => many_states(),
        1 => larger(1..=3),
        1 => named(&["LifeHistory", "LifeSuper", "JvN29", "Nobili32", "Hutton32"]),
    ];
    let b0_rules = named(&["B013568/S01", "B0123478/S01234678", "B02-a/S12", "B013/S1H"]);
    let b0_modes = select(vec![B0Mode::Literal, B0Mode::Relative]);
    let noisy_rules = prop_oneof![named(&["Life", "HighLife"]), two_states()];
    let probabilities = select(vec![(0.9, 0.0), (0.5, 0.0), (1.0, 0.01), (0.7, 0.001)]);
    prop_oneof![
        7 => plain.prop_map(|rule| (rule, None, None)),
        1 => (b0_rules, b0_modes).prop_map(|(rule, mode)| (rule, Some(mode), None)),
        2 => (noisy_rules, probabilities).prop_map(|(rule, pair)| (rule, None, Some(pair))),
    ]
    .prop_map(|(rule, b0, probabilities)| Dynamics { rule, b0, probabilities })
}

fn combinations() -> impl Strategy<Value = Combination> {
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
        prop::option::weighted(0.3, 0..40u64),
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
    (dynamics(), grids(), start_kinds, any::<u64>(), stops, outputs, engines).prop_map(
        |(
            dynamics,
            grid,
            start_kind,
            seed,
            (limit, until, max_population, average_from),
            (outputs, columns, every),
            (first, second, slices),
        )| {
            // An explosive rule must not run for long in an infinite universe.
            let is_infinite = grid.parse::<Universe>().unwrap().size().is_none();
            let limit = if is_infinite && dynamics.rule != "Life" { limit % 40 } else { limit };
            // These pairs are always refused, and would leave too few answers to compare.
            let until = until.filter(|_| dynamics.probabilities.is_none());
            let average_from = average_from.filter(|&from| !is_infinite && from < limit);
            Combination {
                dynamics,
                grid,
                start_kind,
                seed,
                limit,
                until,
                max_population,
                average_from,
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
    mean_density: Option<f64>,
    files: Vec<(&'static str, String)>,
}

impl Combination {
    fn start(&self, folder: &Folder) -> lifewarp::Result<Start> {
        let (rule, universe): (Rule, Universe) = (self.dynamics.rule.parse()?, self.grid.parse()?);
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut state = |_| if random.bool() { 0 } else { random.u16(1..rule.states()) as u8 };
        let pattern = Pattern::from_slice(&(0..100).map(&mut state).collect::<Vec<_>>(), 10)?;
        let start = match self.start_kind {
            StartKind::Soup => {
                Start::soup(0.35, self.seed).size(universe.size().unwrap_or(size(12, 12)))
            }
            _ => Start::pattern(pattern),
        };
        let mut start = start.rule(rule).universe(universe);
        if let Some(mode) = self.dynamics.b0 {
            start = start.b0(mode);
        }
        if let Some((synchrony, noise)) = self.dynamics.probabilities {
            start = start.synchrony(synchrony).noise(noise).seed(self.seed);
        }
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
        options.average_from = self.average_from;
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
        let summary = run.finish().unwrap();
        let (outcome, mean_density) = (summary.outcome, summary.mean_density);
        let content = |name: &'static str| match name {
            "a.mc" | "a.lwc" => {
                let mut saved = Simulation::new(
                    &Start::open(folder.path(name))
                        .unwrap()
                        .rule(self.dynamics.rule.parse().unwrap()),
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
            mean_density,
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

    /// Sends `signal` to the program in the middle of an endless run, and resumes the run on another
    /// engine. It must end as a run that was left alone does. Returns whether the job was accepted.
    fn check_signal(&self, signal: &str) -> bool {
        let [source, plain, crossed] = [(); 3].map(|()| Folder::new());
        let simulation = self
            .start(&source)
            .and_then(|start| Simulation::with_options(&start, &EngineKind::Reference.into()));
        let Ok(mut simulation) = simulation else { return false };
        simulation.save(source.path("start.lwc")).unwrap();
        // A row of statistics for each generation keeps a cycle from being skipped.
        let mut job =
            format!("run {} --stats stats.csv --json", source.path("start.lwc").display());
        if let Some(generation) = self.average_from {
            job += &format!(" --average-from {generation}");
        }
        let [first, second] = self.engines.map(|engine| {
            let status = Folder::new().run(&format!("{job} -n 40 --engine {engine}")).status;
            let engine = if status == Some(2) { EngineKind::Cpu } else { engine };
            format!("{job} --checkpoint job.lwc --engine {engine}")
        });

        let endless = format!("{first} -n 1e12 --checkpoint-every 1ms");
        let saved = || {
            let checkpoint = Start::open(crossed.path("job.lwc")).ok()?;
            let saved = Simulation::with_options(&checkpoint, &EngineKind::Reference.into());
            Some(saved.unwrap().generation())
        };
        crossed.interrupt(&endless, signal, || saved().is_some_and(|generation| generation > 0));

        let limit = saved().unwrap() + 40 + self.limit;
        let resumed = crossed.run(&format!("{second} -n {limit}")).json();
        let whole = plain.run(&format!("{job} -n {limit} --engine cpu")).json();
        for key in ["generation", "population", "live", "digest", "mean_density"] {
            assert_eq!(resumed[key], whole[key], "{key}");
        }
        assert!(crossed.text("stats.csv") == plain.text("stats.csv"), "the statistics differ");
        true
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs Unix's signals")]
fn any_run_resumes_after_a_real_signal() {
    let cases = crossings() / 3;
    // An endless run needs a finite grid.
    let finite = combinations().prop_filter("an infinite grid", |combination| {
        combination.grid.parse::<Universe>().unwrap().size().is_some()
    });
    let compared = std::cell::Cell::new(0);
    for_all(cases, (finite, signals()), |(combination, signal)| {
        compared.set(compared.get() + u32::from(combination.check_signal(signal)))
    });
    assert!(3 * compared.get() >= 2 * cases);
}

#[test]
fn any_features_together_give_the_references_answer_or_are_refused_at_once() {
    let cases = crossings();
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
