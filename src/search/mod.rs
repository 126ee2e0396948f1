//! The soup search.
//!
//! A soup is tried on the fastest thing that may manage it, and handed down if that gives up: from the
//! GPU's mill, to the CPU's runner, to `plain`. All count alike. `foreman` deals ranges to each
//! process's `crew`, whose threads are each a `prospector`, and `driver` adds up what comes back in
//! order, so a checkpoint never has a gap.

mod checkpoint;
mod cluster_cache;
mod cpu;
mod device_choice;
mod driver;
mod fallback;
mod gpu;
mod haul;
mod lifespans;
mod lines;
mod options;
mod pool;
mod ranks;
mod report;
mod scheduler;
mod shared;
mod spec;
mod worker;

pub use driver::SoupSearch;
#[cfg(test)]
pub(crate) use gpu::{MillSize, MillStage};
pub use options::SearchOptions;
pub(crate) use ranks::follow;
pub use report::{Methuselah, SearchNews, SearchReport};
