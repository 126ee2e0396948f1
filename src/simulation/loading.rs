//! Loading a first generation into the engine that the [`EngineSelector`] names for it.

use super::setup::{Seed, Setup};
use crate::engine::{self, Built, Cluster, EngineKind, EngineSelector, InitialCells, Options};
use crate::error::{Error, Result};

pub(super) fn selector_for(setup: &Setup, options: &Options, cluster: &Cluster) -> EngineSelector {
    if cluster.ranks().is_some() {
        return EngineSelector::default();
    }
    let cells = match &setup.seed {
        Seed::Cells { pattern, .. } => InitialCells::List(&pattern.cells),
        Seed::Tree { .. } => InitialCells::Tree,
        Seed::Soup { soup, rect } => InitialCells::Soup {
            area: rect.area() as f64,
            probability: soup.threshold as f64 / 2f64.powi(32),
        },
        Seed::Checkpoint(checkpoint) => InitialCells::Checkpoint {
            generation: setup.generation,
            packed_bytes: checkpoint.packed_bytes,
        },
    };
    EngineSelector::new(setup.workload(), cells, options, engine::forced_switches(options))
}

/// An engine that holds the cells of `setup`: `first`, or else a fallback that has the memory.
pub(super) fn start_engine(
    first: EngineKind,
    setup: &Setup,
    selector: &EngineSelector,
    options: &Options,
    cluster: &Cluster,
) -> Result<Built> {
    let build = |engine| cluster.build(setup.workload(), &Options { engine, ..options.clone() });
    let load = |mut built: Built| setup.seed.plant(&mut built).map(|()| built);

    let mut full = first;
    let mut why = match build(first).inspect(|built| full = built.kind).and_then(load) {
        Err(Error::TooLarge(why) | Error::OutOfMemory(why)) => why,
        started => return started,
    };
    for engine in selector.fallbacks(full, engine::offer) {
        let leaves_a_gpu = engine == EngineKind::Cpu && full != EngineKind::HashLife;
        let started = match build(engine) {
            Ok(built) if !selector.could_start_within(built.budget) => continue,
            built => built.and_then(load),
        };
        match started {
            Ok(built) if leaves_a_gpu => {
                let notice = Some(format!("{why}, so this runs on the CPU"));
                return Ok(Built { notice, ..built });
            }
            Ok(built) => return Ok(built),
            Err(Error::TooLarge(on_cpu) | Error::OutOfMemory(on_cpu)) if leaves_a_gpu => {
                why = on_cpu
            }
            Err(Error::TooLarge(_) | Error::OutOfMemory(_) | Error::Device(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Err(Error::TooLarge(why))
}
