//! Many runs in one: every combination of some rules, sizes, soups and seeds.
//!
//! `plan` numbers the runs, and `runner` does them in batches on a thread of its own. `driver` takes their
//! rows in order, so the file in `table` never has a gap, and `means` adds them up for the plot.

mod driver;
mod means;
mod options;
mod plan;
mod row;
mod runner;
mod table;

pub use driver::{Sweep, SweepReport};
pub(crate) use means::GroupMean;
pub use options::{Quantity, SweepOptions};
pub use row::SweepRow;
