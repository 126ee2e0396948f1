//! What all the threads of a search in one process share.

use super::cluster_cache::ClusterCache;
use super::spec::SearchConfig;
use crate::engine::Options;
use crate::platform::cancel::Canceller;

pub(super) struct Shared {
    pub config: SearchConfig,
    pub cluster_cache: ClusterCache,
    pub options: Options,
    /// Whether a line is written for each soup.
    pub wants_lines: bool,
    /// Whether a sample of the soups is checked against the reference engine.
    pub verifies: bool,
    /// Stops the threads. It is not the user's canceller, which stops the `SoupSearch` first.
    pub canceller: Canceller,
}

impl Shared {
    pub fn new(config: SearchConfig, options: &Options, wants_lines: bool, verifies: bool) -> Self {
        let (cluster_cache, canceller) = Default::default();
        Self { config, cluster_cache, options: options.clone(), wants_lines, verifies, canceller }
    }
}
