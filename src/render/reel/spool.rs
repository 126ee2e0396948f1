//! A frame's density map, made small for its wait in a file.

use std::io;

use crate::life::{Blocks, DensityMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Packing {
    /// Every value is 0 or 1.
    Bits,
    Words,
}

pub(super) fn pack(map: &DensityMap) -> io::Result<(Packing, Vec<u8>)> {
    if map.values.iter().fold(0, |any, value| any | value) > 1 {
        return Ok((Packing::Words, zstd::bulk::compress(bytemuck::cast_slice(&map.values), 1)?));
    }
    let word =
        |values: &[u32]| (0..).zip(values).fold(0, |bits, (bit, value)| bits | value << (bit % 32));
    let words: Vec<u32> = map.values.chunks(32).map(word).collect();
    Ok((Packing::Bits, zstd::bulk::compress(bytemuck::cast_slice(&words), 1)?))
}

pub(super) fn unpack(packing: Packing, packed: &[u8], blocks: Blocks) -> io::Result<DensityMap> {
    let mut map = DensityMap::new(blocks);
    if packing == Packing::Words {
        zstd::bulk::decompress_to_buffer(packed, bytemuck::cast_slice_mut(&mut map.values))?;
        return Ok(map);
    }
    let mut words = vec![0u32; map.values.len().div_ceil(32)];
    zstd::bulk::decompress_to_buffer(packed, bytemuck::cast_slice_mut(&mut words))?;
    for (values, word) in map.values.chunks_mut(32).zip(words) {
        values.iter_mut().enumerate().for_each(|(bit, value)| *value = word >> (bit % 32) & 1);
    }
    Ok(map)
}
