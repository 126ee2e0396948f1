//! Contenders that run an engine in this process.

use std::time::{Duration, Instant};

use super::benchmark::{Contender, Measurement, Unit};
use super::files::scratch_folder;
use super::workload::{DigestCheck, Workload};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::render::Framing;
use crate::run::{Limit, Run, RunOptions};
use crate::simulation::{Simulation, Work};

/// A short workload is repeated until it has taken this long in total.
const MIN_TIME: Duration = Duration::from_millis(150);

/// Untimed generations before a rate is measured, to page in memory and raise the clock speed.
pub(super) const WARM_UP_GENERATIONS: u64 = 32;

/// Records the simulation's digest. Fails if it fell back to another engine than the one being
/// timed.
fn record_digest(
    digests: &mut DigestCheck,
    workload: &Workload,
    simulation: &mut Simulation,
) -> Result<()> {
    if let Some(why) = simulation.take_notices().first().filter(|_| !simulation.is_free_to_move()) {
        return Err(Error::failed(format!("no figure is reported, since {why}")));
    }
    let digest = simulation.census()?.digest;
    digests.record(workload, &simulation.engine().to_string(), digest)
}

/// Repeats the workload for [`MIN_TIME`]. Returns the total work, leaving out the first `untimed`
/// generations of each run, and the number of runs.
fn repeat(simulation: &mut Simulation, workload: &Workload, untimed: u64) -> Result<(Work, u32)> {
    let (origin, started) = (simulation.start().clone(), Instant::now());
    let (mut timed, mut runs) = (Work::default(), 0);
    loop {
        simulation.step(untimed)?;
        let before = simulation.work();
        simulation.step(workload.generations - untimed)?;
        timed.updates += simulation.work().updates - before.updates;
        timed.busy += simulation.work().busy - before.busy;
        runs += 1;
        if started.elapsed() >= MIN_TIME {
            return Ok((timed, runs));
        }
        simulation.rewind(&origin)?;
    }
}

/// Measures cell updates a second. Cells that the engine skips do not count.
pub(super) fn rate(name: &str, workload: Workload, options: Options) -> Contender {
    let name = name.to_owned();
    Box::new(move |digests| {
        let mut simulation = Simulation::with_options(&workload.start()?, &options)?;
        let is_long = workload.generations > WARM_UP_GENERATIONS;
        let untimed = if is_long { WARM_UP_GENERATIONS } else { 0 };
        let (work, _) = repeat(&mut simulation, &workload, untimed)?;
        record_digest(digests, &workload, &mut simulation)?;
        let rate = work.updates as f64 / work.busy.as_secs_f64();
        Ok(vec![Measurement::new(&name, Unit::UpdatesPerSecond, rate)])
    })
}

/// Measures the time for the whole workload, so an engine gains from whatever it skips.
pub(super) fn time(name: &str, workload: Workload, options: Options) -> Contender {
    let name = name.to_owned();
    Box::new(move |digests| {
        let options =
            Options { expected_generations: Some(workload.generations), ..options.clone() };
        let mut simulation = Simulation::with_options(&workload.start()?, &options)?;
        let (work, runs) = repeat(&mut simulation, &workload, 0)?;
        record_digest(digests, &workload, &mut simulation)?;
        Ok(vec![Measurement::new(&name, Unit::Seconds, work.busy.as_secs_f64() / f64::from(runs))])
    })
}

/// Measures the wall-clock time of a whole [`Run`], until its files are saved. The statistics, if
/// `options` ask for any, go to a temporary folder.
pub(super) fn whole_run(name: &str, workload: Workload, options: RunOptions) -> Contender {
    let name = name.to_owned();
    Box::new(move |digests| {
        let folder = scratch_folder()?;
        let options = RunOptions {
            limit: Some(Limit::After(workload.generations)),
            stats: options.stats.as_ref().map(|file| folder.path().join(file)),
            ..options.clone()
        };
        let mut run = Run::new(&workload.start()?, &options)?;
        let started = Instant::now();
        run.finish()?;
        let seconds = started.elapsed().as_secs_f64();
        record_digest(digests, &workload, run.simulation())?;
        Ok(vec![Measurement::new(&name, Unit::Seconds, seconds)])
    })
}

/// Measures a density map of the whole grid, and a population count to compare it with.
pub(super) fn thumbnail(workload: Workload, options: Options) -> Contender {
    let mut kept = None;
    Box::new(move |digests| {
        let simulation = match &mut kept {
            Some(simulation) => simulation,
            None => {
                let simulation = kept.insert(workload.run(&options)?);
                record_digest(digests, &workload, simulation)?;
                simulation
            }
        };
        let (whole, started) = (simulation.universe().rect(), Instant::now());
        let population = simulation.population()?;
        let counting = started.elapsed();
        let framing = Framing::new(whole, simulation.rule(), None, Framing::PICTURE)?;
        let map = simulation.density(whole, framing.blocks)?;
        let drawing = started.elapsed() - counting;
        if map.total() != population {
            return Err(Error::failed(
                "no time is reported, since the thumbnail's blocks do not add up",
            ));
        }
        Ok(vec![
            Measurement::new("its population counted", Unit::Seconds, counting.as_secs_f64()),
            Measurement::new("its blocks counted", Unit::Seconds, drawing.as_secs_f64()),
        ])
    })
}
