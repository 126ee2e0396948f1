//! Where a search's starts come from.
//!
//! A *start* is the first generation of one run, and each has a number. The user chooses a
//! [`StartSource`], and every thread then gets the cells for a number from [`Starts`]. There are two
//! ways in which that works:
//!
//! - **Made from the number.** Soups and [`collisions`] need nothing else, so any thread, any rank
//!   and a GPU can make them.
//! - **Listed.** The patterns of a file, and the [`polyplets`] of some size, come one after another.
//!   A [`Feed`] reads them on a thread of its own, a little ahead of the search, into a
//!   [`StartQueue`]. They stay there until their results have been added up.

mod collisions;
mod feed;
mod opening;
mod polyplets;
mod queue;
mod segments;
mod starts;

pub(super) use collisions::{Collisions, MAX_GLIDERS, MAX_TARGET_PERIOD, NEAR_WORDS};
pub(super) use feed::Feed;
pub use opening::StartSource;
pub(super) use opening::{OpenSource, SourceSpec};
pub(super) use queue::{ListedStart, StartQueue};
pub(super) use segments::{Segment, centred_segments, segments};
pub(super) use starts::{StartBatch, Starts, soup_cells};
