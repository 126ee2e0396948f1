//! Contenders that run an engine in this process.

use std::time::{Duration, Instant};

use super::ledger::{Exercise, Ledger};
use super::trial::{Contender, Reading, Unit};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::render::Framing;
use crate::run::{Limit, Run, RunOptions};
use crate::simulation::{Simulation, Until, Work};

/// Short exercises are repeated until they have taken this long together.
const LEAST_TIME: Duration = Duration::from_millis(150);

/// Generations run before a rate is timed, so that memory has been touched and the clock is up.
pub(super) const LEAD_IN: u64 = 32;

/// A simulation that has had to fall back is not the contender that its name says.
fn enter(ledger: &mut Ledger, exercise: &Exercise, simulation: &mut Simulation) -> Result<()> {
    if let Some(why) = simulation.take_notices().first().filter(|_| !simulation.is_free_to_move()) {
        return Err(Error::Failed(format!("no figure is reported, since {why}")));
    }
    ledger.enter(
        exercise,
        &simulation.engine().to_string(),
        simulation.census()?.digest.to_string(),
    )
}

/// Runs the exercise again and again, and gives the work done after its first `untimed` generations.
fn repeat(simulation: &mut Simulation, exercise: &Exercise, untimed: u64) -> Result<(Work, u32)> {
    let (origin, started) = (simulation.start().clone(), Instant::now());
    let (mut timed, mut runs) = (Work::default(), 0);
    loop {
        simulation.step(untimed)?;
        let before = simulation.work();
        simulation.step(exercise.generations - untimed)?;
        timed.updates += simulation.work().updates - before.updates;
        timed.busy += simulation.work().busy - before.busy;
        runs += 1;
        if started.elapsed() >= LEAST_TIME {
            return Ok((timed, runs));
        }
        simulation.rewind(&origin)?;
    }
}

/// Cells really updated in a second.
pub(super) fn rate(name: &str, exercise: Exercise, options: Options) -> Contender {
    let name = name.to_owned();
    Box::new(move |ledger| {
        let mut simulation = Simulation::with_options(&exercise.start()?, &options)?;
        let (work, _) = repeat(
            &mut simulation,
            &exercise,
            if exercise.generations > LEAD_IN { LEAD_IN } else { 0 },
        )?;
        enter(ledger, &exercise, &mut simulation)?;
        Ok(vec![Reading::new(
            &name,
            Unit::UpdatesPerSecond,
            work.updates as f64 / work.busy.as_secs_f64(),
        )])
    })
}

/// The time for the whole exercise, whatever it skips.
pub(super) fn time(name: &str, exercise: Exercise, options: Options) -> Contender {
    let name = name.to_owned();
    Box::new(move |ledger| {
        let options =
            Options { expected_generations: Some(exercise.generations), ..options.clone() };
        let mut simulation = Simulation::with_options(&exercise.start()?, &options)?;
        let (work, runs) = repeat(&mut simulation, &exercise, 0)?;
        enter(ledger, &exercise, &mut simulation)?;
        Ok(vec![Reading::new(&name, Unit::Seconds, work.busy.as_secs_f64() / f64::from(runs))])
    })
}

#[derive(Clone, Copy)]
pub(super) enum Watching {
    Nothing,
    /// For a condition that is never met.
    Until(Until),
    /// Every generation's population, into a file.
    Stats,
}

/// The time on the clock, from the first generation until the files are saved.
pub(super) fn watched(
    name: &str,
    exercise: Exercise,
    options: Options,
    watching: Watching,
) -> Contender {
    let name = name.to_owned();
    Box::new(move |ledger| {
        let folder = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
        let options = RunOptions {
            engine: options.clone(),
            limit: Some(Limit::After(exercise.generations)),
            until: if let Watching::Until(until) = watching { Some(until) } else { None },
            stats: matches!(watching, Watching::Stats).then(|| folder.path().join("stats.csv")),
            ..RunOptions::default()
        };
        let mut run = Run::new(&exercise.start()?, &options)?;
        let started = Instant::now();
        run.finish()?;
        let seconds = started.elapsed().as_secs_f64();
        enter(ledger, &exercise, run.simulation())?;
        Ok(vec![Reading::new(&name, Unit::Seconds, seconds)])
    })
}

/// The time to count the blocks of a picture of the whole grid, and to count its cells alone.
pub(super) fn thumbnail(exercise: Exercise, options: Options) -> Contender {
    let mut kept = None;
    Box::new(move |ledger| {
        let simulation = match &mut kept {
            Some(simulation) => simulation,
            None => {
                let simulation = kept.insert(exercise.run(&options)?);
                enter(ledger, &exercise, simulation)?;
                simulation
            }
        };
        let (whole, started) = (simulation.universe().rect(), Instant::now());
        let population = simulation.population()?;
        let counting = started.elapsed();
        let map = simulation.density(
            whole,
            Framing::new(whole, simulation.rule(), None, Framing::PICTURE)?.blocks,
        )?;
        let drawing = started.elapsed() - counting;
        if map.total() != population {
            return Err(Error::Failed(
                "no time is reported, since the thumbnail's blocks do not add up".into(),
            ));
        }
        Ok(vec![
            Reading::new("its population counted", Unit::Seconds, counting.as_secs_f64()),
            Reading::new("its blocks counted", Unit::Seconds, drawing.as_secs_f64()),
        ])
    })
}
