//! A pattern as two trees that cover the same area.

use crate::life::tree::NodeId;

/// The cells are the union of both parts. Which part a cell is in affects only the speed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine::hashlife) struct StreamPair<T> {
    pub rest: T,
    /// The cells in the lanes of the northbound stream.
    pub northbound: T,
}

impl StreamPair<NodeId> {
    pub const fn unsplit(rest: NodeId) -> Self {
        Self { rest, northbound: NodeId::EMPTY }
    }
}

impl<T> StreamPair<T> {
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> StreamPair<U> {
        StreamPair { rest: change(self.rest), northbound: change(self.northbound) }
    }

    pub fn try_map<U>(self, mut change: impl FnMut(T) -> Option<U>) -> Option<StreamPair<U>> {
        Some(StreamPair { rest: change(self.rest)?, northbound: change(self.northbound)? })
    }
}
