//! Parameter sweeps: one run for every combination of some rules, sizes, synchronies, noises,
//! soup densities and seeds.
//!
//! A [`Sweep`] is built from [`SweepOptions`], and works like this:
//!
//! 1. A [`plan::SweepPlan`] numbers the runs. Given a run's number, it knows the run's start.
//! 2. If the CSV file exists, [`resume`] finds out which of the plan's runs its rows are.
//!    [`stored_row::StoredRow`] is one such row, which a spreadsheet may have rounded.
//! 3. A [`runner::SweepRunner`] does the missing runs, a [`run_list::RunList`], in batches on a
//!    thread of its own. Each run gives a [`SweepRow`]. Small grids need no engine: [`small`] has
//!    kernels for them.
//! 4. The `Sweep` receives the rows in the plan's order. It appends them to the
//!    [`table::SweepTable`], and adds them to the [`means::Means`].
//! 5. At the end, the file is sorted if new rows belong between old ones, and `figure` plots
//!    the means.

mod driver;
mod figure;
mod means;
mod options;
mod plan;
mod resume;
mod row;
mod run_list;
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
