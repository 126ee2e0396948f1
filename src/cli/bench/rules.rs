//! Benchmarks of other rules and topologies, against Life on the same engine and against Golly.

use super::benchmark::Bound::AtLeast;
use super::benchmark::{Benchmark, Unit};
use super::engines::time;
use super::golly;
use super::workload::Workload;
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::life::Topology;

/// Each rule, with its target rate as a share of Life's.
const RULES: [(&str, Option<f64>); 10] = [
    ("B36/S125", Some(0.7)),
    ("B0138/S0248", Some(0.7)),
    ("B3/S2-i34q", Some(0.2)),
    ("B2-a/S12", Some(0.2)),
    ("Brian's Brain", Some(0.4)),
    ("Star Wars", Some(0.3)),
    ("WireWorld", Some(0.3)),
    ("LifeHistory", None),
    ("Langtons-Ant", None),
    ("Bosco", Some(0.08)),
];

/// `options` must stop tiles from sleeping, so that a rule under which the soup dies does not look
/// fast.
pub(super) fn against_life(life: Workload, options: &Options) -> Result<Benchmark> {
    let mut benchmark = Benchmark::new(format!(
        "{} on {} cells, as shares of its rate under Life",
        options.engine,
        life.area()
    ));
    let mut cases = Vec::new();
    for (name, least) in RULES {
        cases.push((name, Workload { rule: name.parse()?, ..life }, least));
    }
    cases.extend([
        ("Klein bottle", Workload { topology: Topology::Klein, ..life }, Some(0.7)),
        ("sphere", Workload { topology: Topology::Sphere, ..life }, Some(0.7)),
        ("shifted torus", Workload { shift: 5, ..life }, Some(0.7)),
    ]);
    for (name, workload, least) in cases {
        // Life is timed again just before each case, since the machine's speed drifts.
        let beside = format!("Life, before {name}");
        benchmark.add(time(&beside, life, options.clone()));
        benchmark.add(time(name, workload, options.clone()));
        benchmark.ratio(&beside, name, least.map(AtLeast));
    }
    if options.engine == EngineKind::Cpu {
        let shorter =
            |times: u64| Workload { generations: life.generations.div_ceil(times), ..life };
        add_interpreted(&mut benchmark, shorter(8), options)?;
        add_ranges(&mut benchmark, shorter(128), options)?;
    }
    Ok(benchmark)
}

pub(super) fn against_golly(soup: Workload, options: &Options) -> Result<Benchmark> {
    let mut benchmark = Benchmark::new(format!(
        "{} against Golly's best algorithm, on a torus of {} cells",
        options.engine,
        soup.area()
    ));
    // Codd is one of Golly's own rule tables, and is skipped if it is not installed.
    for name in [
        "B3/S2-i34q",
        "Brian's Brain",
        "Star Wars",
        "Bosco",
        // A majority rule, under which a soup stays alive. Golly would skip a dead one.
        "R50,C0,M1,S5101..10201,B5101..10201,NM",
        "WireWorld",
        "Langtons-Ant",
        "Codd",
    ] {
        let Ok(rule) = name.parse() else { continue };
        let (workload, rival) = (Workload { rule, ..soup }, format!("{name} in Golly"));
        if soup.size.is_some_and(|size| size.width >= 2 * rule.range()) {
            benchmark.add(golly::contender(&rival, workload, Unit::Seconds));
            benchmark.add(time(name, workload, options.clone()));
            benchmark.ratio(&rival, name, rule.as_table().map(|_| AtLeast(3.0)));
        }
    }
    Ok(benchmark)
}

/// Adds Hensel rules with no generated code, as on ARM, against Life on the same instructions.
fn add_interpreted(benchmark: &mut Benchmark, life: Workload, options: &Options) -> Result<()> {
    let options = Options { tuning: format!("{},isa=baseline", options.tuning), ..options.clone() };
    for rule in ["B3/S2-i34q", "B2-a/S12", "B2n3/S23-q"] {
        let name = format!("{rule}, interpreted");
        let beside = format!("Life, before {name}");
        benchmark.add(time(&beside, life, options.clone()));
        benchmark.add(time(&name, Workload { rule: rule.parse()?, ..life }, options.clone()));
        benchmark.ratio(&beside, &name, Some(AtLeast(0.25)));
    }
    Ok(())
}

/// Adds the shapes whose time should hardly grow with the range, each against its shortest range. All
/// use running sums, though at that range a circuit would often be faster.
fn add_ranges(benchmark: &mut Benchmark, soup: Workload, options: &Options) -> Result<()> {
    const RANGES: [u32; 4] = [10, 30, 100, 500];
    let options = Options { tuning: format!("{},sums=always", options.tuning), ..options.clone() };
    for (shape, letter) in [("square", 'M'), ("diamond", 'N'), ("cross", '+')] {
        let name = |range: u32| format!("{shape} of range {range}");
        for range in RANGES {
            // No cell changes under this rule, so the soup stays as dense as it starts. The kernel
            // cannot tell that without computing every sum.
            let cells = match letter {
                'M' => 4 * range * (range + 1),
                'N' => 2 * range * (range + 1),
                _ => 4 * range,
            };
            let rule = format!("R{range},C2,S0-{cells},B{cells},N{letter}").parse()?;
            if soup.size.is_some_and(|size| size.width >= 2 * range) {
                benchmark.add(time(&name(range), Workload { rule, ..soup }, options.clone()));
                if range != RANGES[0] {
                    benchmark.ratio(&name(RANGES[0]), &name(range), Some(AtLeast(0.5)));
                }
            }
        }
    }
    Ok(())
}
