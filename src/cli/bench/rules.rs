//! Benchmarks of other rules and topologies, against Life on the same engine and against Golly.

use super::engines::time;
use super::golly;
use super::ledger::Exercise;
use super::trial::Bound::AtLeast;
use super::trial::{Benchmark, Unit};
use crate::engine::Options;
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
pub(super) fn against_life(life: Exercise, options: &Options) -> Result<Benchmark> {
    let mut trial = Benchmark::new(format!(
        "{} on {} cells, as shares of its rate under Life",
        options.engine,
        life.area()
    ));
    let mut cases = Vec::new();
    for (name, least) in RULES {
        cases.push((name, Exercise { rule: name.parse()?, ..life }, least));
    }
    cases.extend([
        ("Klein bottle", Exercise { topology: Topology::Klein, ..life }, Some(0.7)),
        ("sphere", Exercise { topology: Topology::Sphere, ..life }, Some(0.7)),
        ("shifted torus", Exercise { shift: 5, ..life }, Some(0.7)),
    ]);
    for (name, exercise, least) in cases {
        // Life is timed again just before each case, since the machine's speed drifts.
        let beside = format!("Life, before {name}");
        trial.enter(time(&beside, life, options.clone()));
        trial.enter(time(name, exercise, options.clone()));
        trial.ratio(&beside, name, least.map(AtLeast));
    }
    Ok(trial)
}

pub(super) fn against_golly(soup: Exercise, options: &Options) -> Result<Benchmark> {
    let mut trial = Benchmark::new(format!(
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
        let (exercise, rival) = (Exercise { rule, ..soup }, format!("{name} in Golly"));
        if soup.size.is_some_and(|size| size.width >= 2 * rule.range()) {
            trial.enter(golly::contender(&rival, exercise, Unit::Seconds));
            trial.enter(time(name, exercise, options.clone()));
            trial.ratio(&rival, name, rule.as_table().map(|_| AtLeast(3.0)));
        }
    }
    Ok(trial)
}
