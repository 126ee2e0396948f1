//! What all the threads of a search share.

use super::cluster_cache::Catalogue;
use super::spec::Ground;
use crate::engine::Options;
use crate::platform::cancel::Canceller;

pub(super) struct Camp {
    pub ground: Ground,
    pub catalogue: Catalogue,
    pub options: Options,
    pub wants_lines: bool,
    pub verifies: bool,
    pub canceller: Canceller,
}

impl Camp {
    pub fn new(ground: Ground, options: &Options, wants_lines: bool, verifies: bool) -> Self {
        let (catalogue, canceller) = Default::default();
        Self { ground, catalogue, options: options.clone(), wants_lines, verifies, canceller }
    }
}
