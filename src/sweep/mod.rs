//! Parameter sweeps: one run for every combination of some rules, sizes, soup densities and seeds.
//!
//! A [`Sweep`] is built from [`SweepOptions`], and works like this:
//!
//! 1. A [`plan::SweepPlan`] numbers the runs. Given a run's number, it knows the run's start.
//! 2. If the CSV file exists, [`resume`] checks that its rows are this plan's first runs.
//!    [`stored_row::StoredRow`] is one such row, which a spreadsheet may have rounded.
//! 3. A [`runner::SweepRunner`] does the remaining runs in batches, on a thread of its own. Each run
//!    gives a [`SweepRow`]. Small grids need no engine: [`small`] has kernels for them.
//! 4. The `Sweep` receives the rows in the plan's order. It appends them to the
//!    [`table::SweepTable`], so the file never has a gap, and adds them to the [`means::Means`].

mod driver;
mod means;
mod options;
mod plan;
mod resume;
mod row;
mod runner;
mod small;
mod stored_row;
mod table;

pub use driver::{Sweep, SweepReport};
pub(crate) use means::GroupMean;
pub use options::{Quantity, SweepOptions};
pub use row::SweepRow;
#[cfg(test)]
pub(crate) use small::grid_batch_source;
