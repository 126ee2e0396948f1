//! From a start to its identity.

use super::destiny::{Destiny, Follower, Patience, cycle_within};
use super::identity::{Identity, Kind};
use super::pieces::count_in_pieces;
use super::vitals::describe;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::life::{Size, Universe};
use crate::objects::{Dots, Naturalist, Orbit, table_of};
use crate::platform::cancel::Canceller;
use crate::simulation::{Fate, Seed, Setup, Simulation, Start};

const GENERATIONS: u64 = 1_000_000;
/// The populations of all its generations may add up to this, or to so many times the first.
const WORK: u64 = 2_000_000_000;
const WORK_FOR_A_CELL: u64 = 20_000;
/// Each generation's population is kept, which then takes 800 MB.
const MOST_GENERATIONS: u64 = 100_000_000;

/// How [`identify`] goes about it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct IdentifyOptions {
    /// What runs the pattern.
    pub engine: Options,
    /// The generations after which it gives up, at most 10⁸. By default that is a million, or sooner
    /// once the populations of a pattern that grows add up to 2·10⁹.
    pub limit: Option<u64>,
    /// Makes it give up at once.
    pub canceller: Canceller,
}

/// Runs a pattern until it is clear what it is.
///
/// ```
/// use lifewarp::{Kind, Pattern, Start, identify};
///
/// let acorn = identify(&Start::pattern(Pattern::named("acorn")?), &Default::default())?;
/// assert_eq!((acorn.kind, acorn.lifespan), (Kind::Settles, Some(5206)));
/// assert_eq!(acorn.objects.unwrap()["xq4_153"], 13);
/// # Ok::<(), lifewarp::Error>(())
/// ```
pub fn identify(start: &Start, options: &IdentifyOptions) -> Result<Identity> {
    identify_setup(start.resolve()?, options)
}

pub(crate) fn identify_setup(setup: Setup, options: &IdentifyOptions) -> Result<Identity> {
    if options.limit > Some(MOST_GENERATIONS) {
        return Err(Error::input(
            "a pattern can be followed for at most 1e8 generations: give a lower limit",
        ));
    }
    let mut simulation = Simulation::from_setup(setup.clone(), &options.engine)?;
    let population = simulation.population()?;
    let mut identity = Identity { population, rule: setup.rule, ..Identity::default() };
    match setup.universe.size() {
        Some(size) => on_a_finite_grid(&mut identity, simulation, size, options)?,
        None => {
            drop(simulation);
            on_the_plane(&mut identity, setup, options)?;
        }
    }
    Ok(identity)
}

fn on_the_plane(identity: &mut Identity, setup: Setup, options: &IdentifyOptions) -> Result<()> {
    let work = WORK.max(identity.population.saturating_mul(WORK_FOR_A_CELL));
    let patience = Patience {
        generations: options.limit.unwrap_or(GENERATIONS),
        work: options.limit.map_or(work, |_| u64::MAX),
        canceller: options.canceller.clone(),
    };
    let table = table_of(setup.rule);
    let mut naturalist = table.map(Naturalist::new);
    let mut follower =
        Follower::new(setup.clone(), &options.engine, naturalist.as_mut(), &patience)?;
    let mut destiny = follower.follow(true)?;
    while let Destiny::Grows(growth) = &destiny
        && !follower.keeps_to(growth)?
    {
        destiny = follower.follow(true)?;
    }
    let age = follower.age();
    drop(follower);
    match destiny {
        Destiny::Repeats(cycle) => {
            let mut simulation = Simulation::from_setup(setup, &options.engine)?;
            describe(identity, &mut simulation, cycle, table, &options.canceller)?;
        }
        Destiny::Settles { lifespan, objects } => {
            identity.kind = if objects.is_empty() { Kind::Extinct } else { Kind::Settles };
            (identity.lifespan, identity.objects) =
                (Some(setup.generation + lifespan), Some(objects));
        }
        Destiny::EntersACycle(cycle) => {
            (identity.kind, identity.lifespan, identity.period) =
                (Kind::Settles, Some(cycle.since), Some(cycle.period));
        }
        Destiny::Grows(growth) => {
            (identity.kind, identity.period, identity.growth) =
                (Kind::Growth, Some(growth.period), Some(growth.gain()));
            identity.growth_varies = growth.varies();
            if table.is_some() {
                identity.set_apgcode(growth.code());
            }
        }
        Destiny::Unknown => identity.given_up_at = Some(setup.generation + age),
    }
    Ok(())
}

fn on_a_finite_grid(
    identity: &mut Identity,
    mut simulation: Simulation,
    size: Size,
    options: &IdentifyOptions,
) -> Result<()> {
    /// A larger pattern is not tried on the plane.
    const MOST_CELLS_OF_AN_OBJECT: u64 = 100_000;
    let setup = simulation.setup().clone();
    let Some(cycle) =
        cycle_within(&mut simulation, options.limit.unwrap_or(GENERATIONS), &options.canceller)?
    else {
        identity.given_up_at = Some(simulation.generation());
        return Ok(());
    };
    let table = table_of(setup.rule);
    if cycle.fate == Fate::Extinct {
        (identity.kind, identity.lifespan, identity.objects) =
            (Kind::Extinct, Some(cycle.since), Some(Default::default()));
    } else if cycle.since > setup.generation {
        (identity.kind, identity.lifespan) = (Kind::Settles, Some(cycle.since));
        let is_plain = !setup.universe.is_twisted();
        if let Some(table) = table.filter(|_| is_plain) {
            let naturalist = &mut Naturalist::new(table);
            identity.objects = count_in_pieces(
                &mut simulation,
                size,
                cycle.period,
                naturalist,
                &options.canceller,
            )?;
        } else {
            identity.period = Some(cycle.period);
        }
    } else {
        // A glider is a spaceship, though on a torus it comes back to where it was.
        if let Some(table) = table.filter(|_| identity.population <= MOST_CELLS_OF_AN_OBJECT) {
            let cells = simulation.cells()?;
            let orbit = Orbit::of(&Dots::from(&cells), table, cycle.period.min(1200));
            if orbit.is_some_and(|orbit| orbit.moves() || orbit.period() == cycle.period) {
                let alone =
                    Setup { universe: Universe::default(), seed: Seed::cells(cells), ..setup };
                return on_the_plane(
                    identity,
                    alone,
                    &IdentifyOptions { limit: None, ..options.clone() },
                );
            }
        }
        describe(identity, &mut simulation, cycle, None, &options.canceller)?;
    }
    Ok(())
}
