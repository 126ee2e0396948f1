//! What one call of a kernel is to do.

use crate::life::Rect;
use crate::life::tree::{Forest, Quarters};

pub(super) struct FourLeaves<'a> {
    pub forest: &'a Forest,
    pub leaves: Quarters,
    pub generations: u32,
    /// Where cells may live, from the first leaf's corner, if that is not everywhere.
    pub within: Option<Rect>,
}
