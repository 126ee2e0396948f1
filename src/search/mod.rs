//! The soup search.
//!
//! A soup is tried on the fastest thing that may manage it, and handed down if that gives up: from the
//! GPU's mill, to the CPU's runner, to `plain`. All count alike. `foreman` deals ranges to each
//! process's `crew`, whose threads are each a `prospector`, and `driver` adds up what comes back in
//! order, so a checkpoint never has a gap.

mod brief;
mod camp;
mod crew;
mod driver;
mod foreman;
mod haul;
mod ledger;
mod lifespans;
mod lines;
mod options;
mod plain;
mod prospector;
mod ranks;
mod report;

pub use driver::SoupSearch;
pub use options::SearchOptions;
pub(crate) use ranks::follow;
pub use report::{Methuselah, SearchNews, SearchReport};
