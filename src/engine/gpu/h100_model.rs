//! The `gpu` engine on a simulated H100, for `lifewarp bench host`. No cells are computed, and
//! each submission is charged the time that it would take at a speed that an H100 has shown.
//!
//! A *pass* advances the cells by several generations in one trip through memory. It cuts them into
//! *strips* of rows, and gives each strip to a workgroup that holds it in registers, as a *sheet*.
//! A *change scan* compares the cells before and after a pass, to find the bands of rows that later
//! passes can skip.

use super::stepper::Batch;
use super::store::{GpuStore, Purpose, SelfTests};
use super::{AutotuneMode, KernelConfig};
use crate::engine::Engine;
use crate::engine::tiles::{Activity, PassOutput, Passes, Tiled};
use crate::engine::tuning::Tuning;
use crate::error::Result;
use crate::gpu::SimulatedH100;
use crate::life::{Edges, Rule, Size, Universe};

/// The cell updates that the device makes in a second, with those in halos, which are thrown away.
/// An H100 made 34.7·10¹² useful ones on a 65536×65536 torus, where they are 85% of all.
const UPDATES_PER_SECOND: f64 = 34.7e12 / 0.85;

/// An engine for B3/S23 on a torus. If `never_sleeps`, it always computes the whole grid, and so
/// runs no change scans.
pub(in crate::engine) fn engine(size: Size, never_sleeps: bool) -> Result<Box<dyn Engine>> {
    let (h100, gpu) = SimulatedH100::open()?;
    let (universe, rule_pair) = (Universe::joined(size, Edges::Torus)?, Rule::default().into());
    let kernel = KernelConfig::choose(gpu.found, Some(size), rule_pair, &Tuning::default());
    // A device that computes nothing would fail every self-test.
    let purpose = Purpose::Run(SelfTests::NONE, AutotuneMode::Off);
    let mut store = GpuStore::new(gpu, kernel, rule_pair, universe, u64::MAX, purpose);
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

/// Adds the time of these passes to the next submission.
fn charge(h100: &SimulatedH100, kernel: &KernelConfig, batch: &Batch, passes: Passes) {
    // In each row of a sheet, an invocation holds one texel of 128 cells.
    let cells = match batch.config.rows() {
        Some(rows) => batch.strips() * u64::from(batch.config.workgroup * rows * 128),
        None => batch.cells / u64::from(kernel.shape().width) * u64::from(kernel.lanes * 128),
    };
    let updates = cells as f64 * f64::from(passes.count * passes.length);
    h100.charge(updates / UPDATES_PER_SECOND, updates);
}
