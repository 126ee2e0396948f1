//! What can be told from a job's first generation, before anything has been timed.

use super::estimates::{DenseEstimate, effort, seconds_to_move};
use crate::engine::Workload;
use crate::life::{Cells, Rule};

/// HashLife gains little on steps shorter than this, except under a large rule table.
pub(super) const MIN_HASHLIFE_STEP: u64 = 256;
/// A table that is this many times slower than Life on a dense engine counts as large.
const LARGE_TABLE_EFFORT: u64 = 64;
/// A sparse pattern starts on HashLife if its first steps would take a dense engine this many seconds.
const SLOW_DENSE_START: f64 = 0.02;
/// By this generation a pattern on the plane is likely to have spread too thinly for tiles.
const LATE_GENERATION: u64 = 1 << 16;
/// A pattern with more active cells than this takes too long to load into HashLife on a guess.
const MAX_SPECULATIVE_CELLS: u64 = 1 << 28;

/// The form in which a job's first generation is given.
#[derive(Clone, Copy)]
pub(crate) enum InitialCells<'a> {
    List(&'a Cells),
    Tree,
    Soup { area: f64, probability: f64 },
    Checkpoint { generation: u64, packed_bytes: u64 },
}

impl InitialCells<'_> {
    /// Whether a job that HashLife can run, and that has this many `generations`, should start on it.
    pub(super) fn suit_hashlife(self, job: Workload, generations: Option<u64>) -> bool {
        match self {
            Self::Tree => true,
            Self::Soup { .. } => false,
            Self::Checkpoint { generation, packed_bytes } => {
                let has_spread = job.universe.size().is_none() && generation >= LATE_GENERATION;
                (has_spread || is_large_table(job.rule)) && packed_bytes < MAX_SPECULATIVE_CELLS
            }
            Self::List(cells) => {
                let is_long = generations.is_some_and(|count| count >= 16 * MIN_HASHLIFE_STEP);
                // A small pattern costs nothing to load into a dense engine, and may be done there at once.
                let is_large_and_long = is_long && job.active_cells >= 1 << 15;
                let is_promising = is_large_and_long || is_large_table(job.rule);
                (is_promising && job.active_cells < MAX_SPECULATIVE_CELLS)
                    || is_too_sparse_for_tiles(cells, job.rule, generations)
            }
        }
    }

    /// A lower estimate of the memory that the cells take in any engine.
    pub(super) fn min_bytes(self) -> f64 {
        /// Generating a larger soup than this takes a CPU too long, however few cells come of it.
        const MAX_SOUP_AREA: f64 = 1e12;
        match self {
            Self::List(_) | Self::Tree => 0.0,
            Self::Checkpoint { packed_bytes, .. } => packed_bytes as f64,
            Self::Soup { area, .. } if area > MAX_SOUP_AREA => f64::INFINITY,
            // Random cells share no squares: it takes a bit for every cell, or a node for each odd one out.
            Self::Soup { area, probability } => {
                (area / 8.0).min(32.0 * area * probability.min(1.0 - probability))
            }
        }
    }
}

/// Whether a dense engine would spend noticeable time on empty space before HashLife got its trial.
fn is_too_sparse_for_tiles(cells: &Cells, rule: Rule, generations: Option<u64>) -> bool {
    let Some(estimate) = DenseEstimate::if_sparse(cells, rule) else { return false };
    let first_generations = generations.unwrap_or(u64::MAX).min(MIN_HASHLIFE_STEP) as f64;
    seconds_to_move(estimate.bytes) + estimate.seconds_per_generation * first_generations
        >= SLOW_DENSE_START
}

/// A dense engine evaluates the whole circuit of such a table for every cell near a change, whereas
/// HashLife evaluates only squares that it has not met before.
pub(super) fn is_large_table(rule: Rule) -> bool {
    rule.as_table().is_some() && effort(rule) >= LARGE_TABLE_EFFORT
}
