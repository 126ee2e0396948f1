//! The `gpu` engine on a simulated H100, for `lifewarp bench host`. No cells are computed, and
//! each submission is charged the time that its instruction counts predict. `docs/performance.md`
//! has the derivation.
//!
//! A *pass* advances the cells by several generations in one trip through memory. It cuts them into
//! *strips* of rows, and gives each strip to a workgroup that holds it in registers, as a *sheet*.
//! A *change scan* compares the cells before and after a pass, to find the bands of rows that later
//! passes can skip.

use super::stepper::Batch;
use super::store::{GpuStore, Role};
use super::{AutotuneMode, KernelConfig, Method};
use crate::engine::Engine;
use crate::engine::tiles::{Activity, PassOutput, Passes, Tiled};
use crate::engine::tuning::Tuning;
use crate::error::Result;
use crate::gpu::SimulatedH100;
use crate::life::{Edges, Rule, Size, Universe};

/// For one multiprocessor, which has 64 integer lanes at 1.7 GHz.
const INSTRUCTIONS_PER_SECOND: f64 = 64.0 * 1.7e9;
/// The bandwidth of the device's memory.
const BYTES_PER_SECOND: f64 = 3e12;
const SECONDS_PER_DISPATCH: f64 = 3e-6;

/// An engine for B3/S23 on a torus. If `never_sleeps`, it always computes the whole grid, and so
/// runs no change scans.
pub(in crate::engine) fn engine(size: Size, never_sleeps: bool) -> Result<Box<dyn Engine>> {
    let (h100, gpu) = SimulatedH100::open()?;
    let (universe, rule_pair) = (Universe::joined(size, Edges::Torus)?, Rule::default().into());
    let kernel = KernelConfig::choose(gpu.found, Some(size), rule_pair, &Tuning::default());
    // A device that computes nothing would fail any real self-test, so this one always passes.
    let role = Role::Run(|_, _, _, _| Ok(true), AutotuneMode::Off);
    let mut store = GpuStore::new(gpu, kernel, rule_pair, universe, u64::MAX, role);
    store.submit_passes = Box::new(move |stepper, batch, passes, pages| {
        charge(&h100, &kernel, batch, passes);
        let pass_output = stepper.submit(batch, passes, pages)?;
        // The change scan comes back as zeros. Report every band as changing, as in a real soup.
        let busy = Activity { occupied: !0, changed: !0, changed_west: !0, changed_east: !0 };
        let change_scan = pass_output.change_scan.map(move |tasks| vec![busy; tasks.len()]);
        Ok(PassOutput { change_scan, ..pass_output })
    });
    Ok(Box::new(Tiled::new(store, universe, rule_pair, never_sleeps)))
}

/// Adds the time of these passes to the next submission. Only sheets are modelled.
fn charge(h100: &SimulatedH100, kernel: &KernelConfig, batch: &Batch, passes: Passes) {
    let Method::Sheet { rows } = batch.config.method else { return };
    let strips: u64 = batch.dispatches.iter().map(|dispatch| u64::from(dispatch.strips)).sum();
    // In each wave, each of the `kernel.units` multiprocessors computes one sheet.
    let waves = strips.div_ceil(kernel.units.into()) as f64;
    let threads = f64::from(kernel.sheet_workgroup);
    let instructions = batch.config.instructions(passes.length) as f64;
    let compute = waves * threads * instructions / INSTRUCTIONS_PER_SECOND;
    // A pass reads one bit and writes one bit for each cell. That overlaps with other sheets'
    // computing, except in the first wave.
    let memory = batch.cells as f64 / 4.0 / BYTES_PER_SECOND;
    let launches = batch.dispatches.len() as f64 * SECONDS_PER_DISPATCH;
    let pass = compute.max(memory) + memory / waves + launches;
    let change_scan = if passes.is_scanned { memory } else { 0.0 };
    // In each row, a thread holds one texel of 128 cells.
    let updates = strips as f64 * threads * 128.0 * f64::from(rows * passes.count * passes.length);
    h100.charge(f64::from(passes.count) * pass + change_scan, updates);
}
