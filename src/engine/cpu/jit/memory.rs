//! The memory that a compiled rule works on: the cells, and room for other values.

use crate::engine::circuit::{Operation, Value};

/// How a compiled rule's cells lie in memory. The word for a bit plane, strand and row is at
/// `(plane * strands + strand) * pitch + row * row_stride`.
#[derive(Clone, Copy)]
pub(crate) struct CellLayout {
    /// The words in a row. Cell p of the row is bit `p / strands` of word `p % strands`.
    pub strands: usize,
    /// The words that each strand has room for.
    pub pitch: usize,
    /// The distance in words from a cell to the one below it. If it is more than 1, that many
    /// separate patterns are interleaved, and the rows of all of them count as rows to advance.
    pub row_stride: usize,
}

impl CellLayout {
    /// The offset of a word.
    pub(super) fn word(self, bit_plane: usize, strand: usize, row: i32) -> usize {
        (bit_plane * self.strands + strand) * self.pitch + row as usize * self.row_stride
    }

    /// The stores of a listing's `outputs`, in order. Cells are updated in place, so each result is
    /// stored as soon as it is computed and the last load from its strand is done.
    pub(super) fn stores(self, operations: &[Operation], outputs: &[Vec<Value>]) -> Vec<Store> {
        // A state has at most 8 bit planes.
        let mut last_loads = vec![[0; 8]; self.strands];
        for (value, operation) in operations.iter().enumerate() {
            if let &Operation::Load { bit_plane, strand, .. } = operation {
                last_loads[strand][bit_plane] = value;
            }
        }
        let mut stores = Vec::new();
        for (strand, bit_planes) in outputs.iter().enumerate() {
            for (bit_plane, &value) in bit_planes.iter().enumerate() {
                let after = value.max(last_loads[strand][bit_plane]);
                stores.push(Store { after, value, word: self.word(bit_plane, strand, 0) });
            }
        }
        stores.sort_by_key(|store| store.after);
        stores
    }
}

/// The writing of `value` to the cells at offset `word`, once the operation `after` is done.
pub(super) struct Store {
    pub after: Value,
    pub value: Value,
    pub word: usize,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct SpillSlot([u64; 8]);

/// One thread's spill area: memory for the values that do not fit in registers.
#[derive(Default)]
pub(crate) struct SpillArea(Vec<SpillSlot>);

impl SpillArea {
    /// At least `count` words, of which the first eight are zeros and the next eight are all ones.
    #[inline]
    pub(super) fn words(&mut self, count: usize) -> &mut [u64] {
        if 8 * self.0.len() < count {
            self.0.resize(count.div_ceil(8).max(2), SpillSlot([0; 8]));
            self.0[1] = SpillSlot([u64::MAX; 8]);
        }
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
