//! The ids that one thread is working on.
//!
//! Each stage of an evaluation reads lists of ids and pushes a new list, and a batch pops all its
//! lists when it is done. One stack holds them all, so nothing is allocated, and garbage collection
//! can find every node that an interrupted evaluation will need again.

use std::ops::{Index, IndexMut};

use crate::life::tree::NodeId;

/// Consecutive ids on a [`Stack`].
#[derive(Clone, Copy)]
pub(super) struct List {
    start: u32,
    len: u32,
}

impl List {
    pub fn len(self) -> usize {
        self.len as usize
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The first `len` ids, and the others.
    pub fn split_at(self, len: usize) -> (Self, Self) {
        let len = self.len.min(len as u32);
        (Self { start: self.start, len }, Self { start: self.start + len, len: self.len - len })
    }
}

#[derive(Default)]
pub(super) struct Stack {
    /// Only the first `len` are on the stack. The others are kept so that pushing need not clear them.
    ids: Vec<NodeId>,
    len: usize,
}

impl Stack {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn ids_mut(&mut self) -> &mut [NodeId] {
        &mut self.ids[..self.len]
    }

    /// Pushes a list of `len` ids, all of which the caller must write. Returns the list, the ids
    /// below it, and its own ids.
    #[inline(always)]
    pub fn push_unwritten(&mut self, len: usize) -> (List, Lists<'_>, &mut [NodeId]) {
        let start = self.len;
        self.len += len;
        if self.len > self.ids.len() {
            self.grow();
        }
        let (below, ids) = self.ids[..self.len].split_at_mut(start);
        (List { start: start as u32, len: len as u32 }, Lists(below), ids)
    }

    #[cold]
    fn grow(&mut self) {
        assert!(u32::try_from(self.len).is_ok());
        self.ids.resize(self.len, NodeId::EMPTY);
    }

    pub fn push(&mut self, ids: &[NodeId]) -> List {
        let (list, _, new) = self.push_unwritten(ids.len());
        new.copy_from_slice(ids);
        list
    }

    /// Pushes a list of `count` groups of `N` ids. `make` gets the earlier lists and the group's index.
    #[inline(always)]
    pub fn push_groups<const N: usize>(
        &mut self,
        count: usize,
        make: impl Fn(Lists<'_>, usize) -> [NodeId; N],
    ) -> List {
        let (list, below, ids) = self.push_unwritten(N * count);
        for (index, group) in ids.as_chunks_mut().0.iter_mut().enumerate() {
            *group = make(below, index);
        }
        list
    }

    /// Pushes the `N` ids that `make` makes of each id in `list`.
    #[inline(always)]
    pub fn push_mapped<const N: usize>(
        &mut self,
        list: List,
        make: impl Fn(NodeId) -> [NodeId; N],
    ) -> List {
        let (mapped, below, ids) = self.push_unwritten(N * list.len());
        for (group, &id) in ids.as_chunks_mut().0.iter_mut().zip(&below[list]) {
            *group = make(id);
        }
        mapped
    }

    /// Pushes the ids of `list` that `keep` accepts.
    #[inline(always)]
    pub fn push_filtered(&mut self, list: List, keep: impl Fn(NodeId) -> bool) -> List {
        let (kept, below, ids) = self.push_unwritten(list.len());
        let mut len = 0;
        for &id in &below[list] {
            // A rejected id is overwritten by the next, which saves an unpredictable branch.
            ids[len] = id;
            len += usize::from(keep(id));
        }
        self.shorten(kept, len)
    }

    /// Keeps the first `len` ids of `list`, and pops everything above them.
    pub fn shorten(&mut self, list: List, len: usize) -> List {
        self.len = list.start as usize + len;
        list.split_at(len).0
    }

    /// Pops `list` and everything above it.
    pub fn pop(&mut self, list: List) {
        self.shorten(list, 0);
    }

    pub fn lists(&self) -> Lists<'_> {
        Lists(&self.ids[..self.len])
    }
}

/// The lists on a [`Stack`], for reading.
#[derive(Clone, Copy)]
pub(super) struct Lists<'a>(&'a [NodeId]);

impl Lists<'_> {
    /// One id of a list.
    #[inline(always)]
    pub fn id(self, list: List, index: usize) -> NodeId {
        self.0[list.start as usize + index]
    }

    /// One of the groups of `N` ids that make up a list.
    #[inline(always)]
    pub fn group<const N: usize>(self, list: List, index: usize) -> [NodeId; N] {
        self[list].as_chunks().0[index]
    }
}

impl Index<List> for Lists<'_> {
    type Output = [NodeId];

    #[inline(always)]
    fn index(&self, list: List) -> &[NodeId] {
        &self.0[list.start as usize..list.start as usize + list.len()]
    }
}

impl Index<List> for Stack {
    type Output = [NodeId];

    #[inline(always)]
    fn index(&self, list: List) -> &[NodeId] {
        &self.ids[list.start as usize..list.start as usize + list.len()]
    }
}

impl IndexMut<List> for Stack {
    #[inline(always)]
    fn index_mut(&mut self, list: List) -> &mut [NodeId] {
        &mut self.ids[list.start as usize..list.start as usize + list.len()]
    }
}
