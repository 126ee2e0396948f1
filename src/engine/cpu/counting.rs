//! The census and the density of one piece of a tile.
//!
//! Everything here is inlined into an entry point that enables its instructions.

use std::ops::Range;

use super::layout::{HALO, LINE, MOST_STRANDS, strand_mask, strand_masks};
use super::tile::{TileData, TileLayer};
use crate::engine::tiles::{Piece, Shape};
use crate::life::{BRICK, Blocks, Census, DensityMap, Digest, Point, Tally, brick_mask};

#[inline(always)]
pub(super) fn census<const STRANDS: usize>(
    tile: &TileData,
    piece: &Piece,
    shape: &Shape,
    tally: Tally,
) -> Census {
    let mut census = Census::default();
    match tally {
        Tally::Population => {
            census.population = tile.with_occupied(
                #[inline(always)]
                |cells| population::<STRANDS>(cells, piece),
            )
        }
        Tally::Everything if shape.layers > 1 => {
            let (masks, mut words) = (piece.masks(shape), vec![0; shape.row_words()]);
            for y in piece.rows.clone() {
                tile.read_row::<STRANDS>(y, shape.layers, &mut words);
                words.iter_mut().zip(&masks).for_each(|(word, mask)| *word &= mask);
                census = census.plus(Census::of_row(
                    piece.origin.y + i64::from(y),
                    piece.origin.x / BRICK,
                    &words,
                    shape.layers,
                ));
            }
        }
        Tally::Everything => each_row::<STRANDS>(
            tile.layer(0),
            piece,
            #[inline(always)]
            |y, bricks| census = census.plus(Census::of_row(y, piece.origin.x / BRICK, bricks, 1)),
        ),
        Tally::Shape => {
            for layer in 0..shape.layers {
                each_row::<STRANDS>(
                    tile.layer(layer),
                    piece,
                    #[inline(always)]
                    |y, bricks| {
                        census.digest = census.digest.plus(shape_of_row(
                            Point::new(piece.origin.x, y),
                            layer,
                            bricks,
                        ))
                    },
                );
            }
        }
    }
    census
}

/// A map of the blocks of this level that the piece touches.
#[inline(always)]
pub(super) fn density<const STRANDS: usize>(
    tile: &TileData,
    piece: &Piece,
    shape: &Shape,
    level: u32,
) -> DensityMap {
    if level > 0 {
        return tile.with_occupied(
            #[inline(always)]
            |cells| density_of::<STRANDS>(cells, piece, level),
        );
    }
    // Single cells have their states.
    let mut states = density_of::<STRANDS>(tile.layer(0), piece, 0);
    for layer in 1..shape.layers {
        let bits = density_of::<STRANDS>(tile.layer(layer), piece, 0);
        states.values.iter_mut().zip(bits.values).for_each(|(state, bit)| *state |= bit << layer);
    }
    states
}

#[inline(always)]
fn density_of<const STRANDS: usize>(tile: &TileLayer, piece: &Piece, level: u32) -> DensityMap {
    let mut map = DensityMap::new(Blocks::covering(piece.rect(), level));
    if STRANDS == MOST_STRANDS && level >= MOST_STRANDS.ilog2() {
        add_large_blocks(&mut map, tile, piece);
        return map;
    }
    each_row::<STRANDS>(
        tile,
        piece,
        #[inline(always)]
        |y, bricks| map.add_bricks(y, piece.origin.x / BRICK, bricks),
    );
    map
}

/// Blocks of 8 cells or more are whole bits of every strand, so no row need be unpacked.
#[inline(always)]
fn add_large_blocks(map: &mut DensityMap, tile: &TileLayer, piece: &Piece) {
    const WIDE: usize = MOST_STRANDS;
    let Blocks { level, rect } = map.blocks;
    let positions = HALO + piece.columns.start as usize..HALO + piece.columns.end as usize;
    let masks = strand_masks::<WIDE>(positions.clone());
    let bits = positions.start / WIDE..positions.end.div_ceil(WIDE);
    let mut block_of_bit = [0; 64];
    for bit in bits.clone() {
        block_of_bit[bit] =
            (((piece.origin.x + (bit * WIDE - HALO) as i64) >> level) - rect.x) as usize;
    }
    let mut top = piece.rows.start as usize;
    for (block_y, blocks) in rect.rows().zip(map.values.chunks_exact_mut(rect.width as usize)) {
        let end = (((block_y + 1) << level) - piece.origin.y).min(piece.rows.end.into()) as usize;
        let counts = count_by_bit(tile, top..end, &masks);
        for bit in bits.clone() {
            blocks[block_of_bit[bit]] += u32::from(counts[bit % 16][bit / 16]);
        }
        top = end;
    }
}

/// The live cells at each bit of the strands in these `rows`. Bit b is at `[b % 16][b / 16]`.
#[inline(always)]
fn count_by_bit(
    tile: &TileLayer,
    rows: Range<usize>,
    masks: &[u64; MOST_STRANDS],
) -> [[u16; 4]; 16] {
    /// The lowest bit of every field of this width.
    const fn lowest(width: u32) -> u64 {
        u64::MAX / ((1 << width) - 1)
    }
    // Each count is kept in a field of a word, for a line of rows at once, and moved to a wider
    // field before it could overflow.
    let mut wide = [0; 16];
    for first in rows.clone().step_by(31 * LINE) {
        let mut bytes = [[0; LINE]; 8];
        for top in (first..rows.end.min(first + 31 * LINE)).step_by(LINE) {
            let mut nibbles = [[0u64; LINE]; 4];
            for (strand, mask) in masks.iter().enumerate() {
                let words = &tile.strand::<MOST_STRANDS>(strand)[top..rows.end];
                let line = words.first_chunk().copied().unwrap_or_else(|| padded(words));
                for (shift, nibbles) in nibbles.iter_mut().enumerate() {
                    for row in 0..LINE {
                        nibbles[row] += (line[row] & mask) >> shift & lowest(4);
                    }
                }
            }
            for (shift, bytes) in bytes.iter_mut().enumerate() {
                for row in 0..LINE {
                    bytes[row] += nibbles[shift % 4][row] >> (shift / 4 * 4) & (15 * lowest(8));
                }
            }
        }
        for (shift, wide) in wide.iter_mut().enumerate() {
            for bytes in bytes[shift % 8] {
                *wide += bytes >> (shift / 8 * 8) & (255 * lowest(16));
            }
        }
    }
    bytemuck::cast::<[u64; 16], _>(wide)
}

#[cold]
fn padded(words: &[u64]) -> [u64; LINE] {
    std::array::from_fn(|row| words.get(row).copied().unwrap_or(0))
}

#[inline(always)]
fn population<const STRANDS: usize>(tile: &TileLayer, piece: &Piece) -> u64 {
    let positions = HALO + piece.columns.start as usize..HALO + piece.columns.end as usize;
    let mut population = 0;
    for strand in 0..STRANDS {
        let mask = strand_mask::<STRANDS>(strand, positions.clone());
        for word in
            &tile.strand::<STRANDS>(strand)[piece.rows.start as usize..piece.rows.end as usize]
        {
            population += u64::from((word & mask).count_ones());
        }
    }
    population
}

#[inline(always)]
fn shape_of_row(start: Point, layer: usize, bricks: &[u32]) -> Digest {
    let mut shape = Digest::default();
    for (left, &brick) in (start.x..).step_by(BRICK as usize).zip(bricks) {
        let mut live = brick;
        while live != 0 {
            let cell = Point::new(left + i64::from(live.trailing_zeros()), start.y);
            shape = shape.plus(Digest::of_cell(cell, layer));
            live &= live - 1;
        }
    }
    shape
}

/// Calls `visit` with the y and the bricks of each of the piece's rows that is not empty.
#[inline(always)]
fn each_row<const STRANDS: usize>(
    tile: &TileLayer,
    piece: &Piece,
    mut visit: impl FnMut(i64, &[u32]),
) {
    let columns = piece.columns.start.into()..piece.columns.end.into();
    let masks: [u32; 2 * MOST_STRANDS] =
        std::array::from_fn(|brick| brick_mask(brick as i64, &columns));
    for y in piece.rows.clone() {
        if tile.row::<STRANDS>(y) != [0; STRANDS] {
            let mut bricks = tile.bricks::<STRANDS>(y);
            for (brick, mask) in bricks.iter_mut().zip(masks) {
                *brick &= mask;
            }
            visit(piece.origin.y + i64::from(y), &bricks[..2 * STRANDS]);
        }
    }
}
