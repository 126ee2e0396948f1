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
    EngineSelector::new(start.workload(), form_of(start), options)
}

/// What the selector needs to know about the cells of `start`.
pub(super) fn form_of(start: &ResolvedStart) -> engine::InitialCells<'_> {
    match &start.cells {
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
    }
}

/// Builds an engine of kind `first`, and loads `start` into it. If that lacks the memory, or is a
/// GPU that the selector chose and that fails, the selector's fallbacks are tried in turn.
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
    // An engine that cannot run the rule gives way to another, so ask the engine which was tried.
    let full = built.as_ref().map_or(first, |built| built.kind);
    let mut why = match built.and_then(load) {
        Err(Error::TooLarge(why) | Error::OutOfMemory(why)) => why,
        Err(error @ Error::Device(_)) if selector.is_automatic() => error.to_string().into(),
        started => return started,
    };
    for engine in selector.fallbacks(full) {
        let leaves_a_gpu = full == EngineKind::Gpu && engine == EngineKind::Cpu;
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
