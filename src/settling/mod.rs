//! Proves that a pattern has settled: that nothing in it will ever meet anything else.
//!
//! `run --until settled`, `sweep`, `identify`, `search` and the window all get their answer here. The
//! proof works on one generation's cells, under any rule and on any grid, in two steps.
//!
//! 1. **Split the cells into clusters that each repeat.** The [`Prover`] runs the cells in plain
//!    code for a *span* of generations, and groups those that came near enough to share a neighbour.
//!    The groups cannot have affected each other. If each of them, run alone, comes back within the
//!    span, then the pattern is [`Ash`]: still lifes, oscillators and spaceships. If one does not,
//!    the prover tries a longer span, as far as its [`Effort`] allows.
//! 2. **Work out when two clusters first meet.** Clusters with the same velocity keep their
//!    distance. For any other pair, and for a ship and a wall, the time follows from their positions
//!    and velocities, however far away it is. If there is no such time, the pattern has settled.
//!
//! Until that first meeting the ash gives the cells of any generation directly, so a caller can jump
//! there. It errs only on the safe side: what it foresees may turn out to be a near miss, and the
//! caller then tries again once that is past.
//!
//! [`Space`](space::Space) hides the topology from both steps. An edge of the grid is either a *wall*,
//! beyond which every cell is dead, or is *joined* to another edge, as on a torus. `Space` makes
//! every joined edge a plain translation.

mod ash;
mod cluster;
mod lane;
mod meeting;
mod prover;
mod space;
#[cfg(test)]
mod tests;

pub(crate) use ash::Ash;
pub(crate) use lane::Lane;
pub(crate) use prover::{Effort, Prover};
