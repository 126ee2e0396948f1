//! The soup search: runs many small patterns until they settle, and counts the objects that they
//! leave.
//!
//! # The method
//!
//! A *soup* is 16×16 random cells, taken from the SHA-256 of an id such as `demo42`, and perhaps
//! mirrored or rotated into a symmetry. These are apgsearch's soups, so a find can be shared by its
//! id. A typical soup churns for some hundreds of generations, and leaves *ash*: still lifes,
//! oscillators, and a few gliders that fly away. The count of each kind of object is the *census*.
//!
//! The first generation of each run is its *start*. The [`source`] of the starts may also be a
//! list, every pattern of some size, or collisions of gliders. All are run in the same way, and
//! most of the code calls each of them a soup.
//!
//! Rare objects take millions of soups, so each step avoids work that a general engine would do:
//!
//! 1. **Step only what changes.** Most of a soup is ash long before all of it is. The cells are cut
//!    into tiles, and a tile is computed only if something near it differs from eight generations
//!    before. So still lifes and blinkers cost nothing.
//! 2. **Remove the ships.** A soup with a glider never repeats, and its area grows for ever. Every
//!    120 generations, ships that are clear ahead of everything else are counted and erased. That
//!    is safe in rules where nothing can overtake them.
//! 3. **Guess that it has settled.** Either no tile is changing, or a hash of the cells is the same
//!    as 120 generations ago.
//! 4. **Cut the ash into clusters.** A *cluster* is a group of cells that nothing else comes near
//!    enough to affect. If each cluster repeats when it is run alone, the guess was right.
//! 5. **Name each cluster only once.** Running a cluster alone and finding its apgcodes is slow,
//!    but nearly every cluster has been seen before. The [`cluster_cache`] finds it by a hash of
//!    its cells.
//!
//! [`cpu`] does this for one soup at a time, and [`gpu`] for thousands at once. Both give up on a
//! soup that grows too large, lives too long, or leaves a rare ship or an oscillator whose period
//! does not divide 120. The GPU also gives up on any period above 5. A soup that the GPU gives up
//! goes to the CPU kernel. One that the CPU kernel gives up goes to the [`fallback`], which uses a
//! general engine and takes any soup. All three give the same census.
//!
//! # How the work is shared
//!
//! 1. [`SoupSearch`] checks the [`SearchOptions`], and opens the [`checkpoint`] if there is one.
//! 2. Its [`scheduler::Scheduler`] hands out ranges of soup numbers. They go to this process's
//!    [`pool::WorkerPool`] and, under MPI, to those of the other [`ranks`].
//! 3. Each thread of a pool is a [`worker::Worker`]. It takes a *batch* of those soups and runs it
//!    on the CPU, or adds up the output of a batch that the pool's [`feeder`] has run on a GPU. It
//!    returns the batch's results, which are called a [`haul::Haul`].
//! 4. The `SoupSearch` adds up the hauls in the order of their soups, so a checkpoint never has a
//!    gap, and the result does not depend on which thread was faster. [`lifespans`] picks out the
//!    soups that lived longest, and [`matches`] those that left what is [`wanted`].
//! 5. [`outputs`] writes the files: the [`lines`] and the [`table`] as the search goes, and the
//!    rest at the end. [`merging`] adds up the [`haul_file`]s of several searches.

mod checkpoint;
mod cluster_cache;
mod constellation;
mod cpu;
mod driver;
mod fallback;
mod feeder;
mod gpu;
mod haul;
mod haul_file;
mod lifespan_meter;
mod lifespans;
mod lines;
mod matches;
mod merging;
mod options;
mod outputs;
mod pool;
mod ranks;
mod report;
mod scheduler;
mod setup;
mod shared;
mod source;
mod spec;
mod table;
mod wanted;
mod worker;

pub use driver::SoupSearch;
#[cfg(test)]
pub(crate) use gpu::{Sizes, Stage};
pub use matches::Match;
pub use merging::{MergeReport, merge};
pub use options::SearchOptions;
pub(crate) use ranks::follow;
pub(crate) use report::by_count;
pub use report::{Methuselah, SearchNews, SearchReport};
pub use source::StartSource;
pub use table::SearchRow;
