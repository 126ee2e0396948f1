//! Loading a first generation into the engine that the [`EngineSelector`] names for it.

use super::initial_cells::InitialCells;
use super::resolved_start::ResolvedStart;
use crate::engine::{self, Cluster, EngineHandle, EngineKind, EngineSelector, Options};
use crate::error::{Error, Result};

/// The selector for a job that begins at `start`. On a cluster, the engine never changes.
pub(super) fn selector_for(
    start: &ResolvedStart,
    options: &Options,
    cluster: &Cluster,
) -> EngineSelector {
    if cluster.ranks().is_some() {
        return EngineSelector::default();
    }
    let cells = match &start.cells {
        InitialCells::List { pattern, .. } => engine::InitialCells::List(&pattern.cells),
        InitialCells::Tree { .. } => engine::InitialCells::Tree,
        InitialCells::Soup { soup, rect } => engine::InitialCells::Soup {
            area: rect.area() as f64,
            probability: soup.threshold as f64 / 2f64.powi(32),
        },
        InitialCells::Checkpoint(checkpoint) => engine::InitialCells::Checkpoint {
            generation: start.generation.saturated(),
            packed_bytes: checkpoint.packed_bytes,
        },
    };
    EngineSelector::new(start.workload(), cells, options, engine::forced_switches(options))
}

/// Builds an engine of kind `first`, and loads `start` into it. If that lacks the memory, the
/// selector's fallbacks are tried in turn.
pub(super) fn start_engine(
    first: EngineKind,
    start: &ResolvedStart,
    selector: &EngineSelector,
    options: &Options,
    cluster: &Cluster,
) -> Result<EngineHandle> {
    let build = |engine| cluster.build(start.workload(), &Options { engine, ..options.clone() });
    let load = |mut built: EngineHandle| start.cells.load_into(&mut built).map(|()| built);

    let built = build(first);
    // `first` may be `Auto`, so only the engine knows which kind was tried.
    let full = built.as_ref().map_or(first, |built| built.kind);
    let mut why = match built.and_then(load) {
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
                return Ok(EngineHandle { notice, ..built });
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
