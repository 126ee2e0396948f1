//! Contenders that run an engine in this process.

use std::time::{Duration, Instant};

use super::ledger::Exercise;
use super::trial::{Contender, Reading, Unit};
use crate::engine::Options;
use crate::error::Result;
use crate::simulation::{Simulation, Until, Work};

/// Short exercises are repeated until they have taken this long together.
const LEAST_TIME: Duration = Duration::from_millis(150);

/// Generations run before a rate is timed, so that memory has been touched and the clock is up.
pub(super) const LEAD_IN: u64 = 32;

fn maker(simulation: &Simulation) -> String {
    simulation.engine().to_string()
}

/// Runs the exercise again and again, and gives the work done after its first `untimed` generations.
fn repeat(simulation: &mut Simulation, exercise: &Exercise, untimed: u64) -> Result<(Work, u32)> {
    let (origin, started) = (simulation.setup().clone(), Instant::now());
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
        ledger.enter(&exercise, &maker(&simulation), simulation.census()?.digest.to_string())?;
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
        ledger.enter(&exercise, &maker(&simulation), simulation.census()?.digest.to_string())?;
        Ok(vec![Reading::new(&name, Unit::Seconds, work.busy.as_secs_f64() / f64::from(runs))])
    })
}

/// The time on the clock, with or without a watch for a condition that is never met.
pub(super) fn watched(
    name: &str,
    exercise: Exercise,
    options: Options,
    until: Option<Until>,
) -> Contender {
    let name = name.to_owned();
    Box::new(move |ledger| {
        let mut simulation = Simulation::with_options(&exercise.start()?, &options)?;
        let started = Instant::now();
        match until {
            Some(until) => drop(simulation.run_until(until, Some(exercise.generations))?),
            None => simulation.step(exercise.generations)?,
        }
        let seconds = started.elapsed().as_secs_f64();
        ledger.enter(&exercise, &maker(&simulation), simulation.census()?.digest.to_string())?;
        Ok(vec![Reading::new(&name, Unit::Seconds, seconds)])
    })
}
