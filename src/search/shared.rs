//! What all the threads of a search in one process share.

use serde::{Deserialize, Serialize};

use super::cluster_cache::ClusterCache;
use super::spec::SearchConfig;
use crate::engine::Options;
use crate::platform::cancel::Canceller;

pub(super) struct Shared {
    pub config: SearchConfig,
    pub cluster_cache: ClusterCache,
    pub options: Options,
    pub extras: Extras,
    /// Stops the threads. It is not the user's canceller, which stops the `SoupSearch` first.
    pub canceller: Canceller,
}

/// What the workers do besides counting. None of it affects the census.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Extras {
    /// Whether a line is written for each soup.
    pub lines: bool,
    /// Whether a row of a table is made for each soup, which needs its exact lifespan.
    pub rows: bool,
    /// Whether a sample of the soups is checked against the reference engine.
    pub verify: bool,
}

impl Shared {
    pub fn new(config: SearchConfig, options: &Options, extras: Extras) -> Self {
        let (cluster_cache, canceller) = Default::default();
        Self { config, cluster_cache, options: options.clone(), extras, canceller }
    }
}
