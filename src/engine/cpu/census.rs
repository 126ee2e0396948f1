//! Measures a rectangular piece of a CPU tile: its population, bounding box, hashes and density
//! map.
//!
//! A tile's row is interleaved over a few words, called *strands*, and starts with `HALO` unused
//! positions. Plain counts work on that form. The rest first unpack each row to *bricks*, which are
//! words of 32 cells side by side.
//!
//! All of this is inlined into a function that enables the vector instructions.

use std::ops::Range;

use super::layout::{HALO, LINE, MAX_STRANDS, strand_mask, strand_masks};
use super::tile::{BitPlane, TileData};
use crate::engine::tiles::{Piece, Shape};
use crate::life::{
    BRICK, Blocks, Census, CensusKind, DensityMap, Digest, Point, StateColours, brick_mask,
};

/// Measures as much of the piece as `tally` asks for.
#[inline(always)]
pub(super) fn census<const STRANDS: usize>(
    tile: &TileData,
    piece: &Piece,
    shape: &Shape,
    tally: CensusKind,
) -> Census {
    let mut census = Census::default();
    match tally {
        CensusKind::Population => {
            census.population = tile.with_occupied(
                #[inline(always)]
                |cells| population::<STRANDS>(cells, piece),
            )
        }
        CensusKind::Everything if shape.bit_planes > 1 => {
            let (masks, mut words) = (piece.masks(shape), vec![0; shape.row_words()]);
            for y in piece.rows.clone() {
                tile.read_row::<STRANDS>(y, shape.bit_planes, &mut words);
                words.iter_mut().zip(&masks).for_each(|(word, mask)| *word &= mask);
                let (y, column) = (piece.origin.y + i64::from(y), piece.origin.x / BRICK);
                census = census.plus(Census::of_row(y, column, &words, shape.bit_planes));
            }
        }
        CensusKind::Everything => each_row::<STRANDS>(
            tile.plane(0),
            piece,
            #[inline(always)]
            |y, bricks| census = census.plus(Census::of_row(y, piece.origin.x / BRICK, bricks, 1)),
        ),
        CensusKind::Shape => {
            for plane in 0..shape.bit_planes {
                each_row::<STRANDS>(
                    tile.plane(plane),
                    piece,
                    #[inline(always)]
                    |y, bricks| {
                        let start = Point::new(piece.origin.x, y);
                        census.digest = census.digest.plus(shape_of_row(start, plane, bricks));
                    },
                );
            }
        }
    }
    census
}

/// Counts the piece's cells in square blocks with sides of 2 to the power of `level`.
#[inline(always)]
pub(super) fn density<const STRANDS: usize>(
    tile: &TileData,
    piece: &Piece,
    shape: &Shape,
    level: u32,
    colours: Option<&StateColours>,
) -> DensityMap {
    if level > 0 {
        let mut map = tile.with_occupied(
            #[inline(always)]
            |cells| density_of::<STRANDS>(cells, piece, level),
        );
        if colours.is_some() {
            map.colours = DensityMap::coloured(map.blocks, colours).colours;
            add_colours::<STRANDS>(&mut map, tile, piece, shape);
        }
        return map;
    }
    // At level 0 a block is one cell, and its value is the cell's state.
    let mut states = density_of::<STRANDS>(tile.plane(0), piece, 0);
    for plane in 1..shape.bit_planes {
        let bits = density_of::<STRANDS>(tile.plane(plane), piece, 0);
        states.values.iter_mut().zip(bits.values).for_each(|(state, bit)| *state |= bit << plane);
    }
    states
}

fn add_colours<const STRANDS: usize>(
    map: &mut DensityMap,
    tile: &TileData,
    piece: &Piece,
    shape: &Shape,
) {
    let (masks, mut words) = (piece.masks(shape), vec![0; shape.row_words()]);
    for y in piece.rows.clone() {
        tile.read_row::<STRANDS>(y, shape.bit_planes, &mut words);
        words.iter_mut().zip(&masks).for_each(|(word, mask)| *word &= mask);
        for (column, planes) in (piece.origin.x / BRICK..).zip(words.chunks(shape.bit_planes)) {
            map.add_brick_colours(piece.origin.y + i64::from(y), column, planes);
        }
    }
}

#[inline(always)]
fn density_of<const STRANDS: usize>(tile: &BitPlane, piece: &Piece, level: u32) -> DensityMap {
    let mut map = DensityMap::new(Blocks::covering(piece.rect(), level));
    if STRANDS == MAX_STRANDS && level >= MAX_STRANDS.ilog2() {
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

/// Counts blocks that are at least 8 cells wide, without unpacking any row. With 8 strands, the
/// same bit of all of them is 8 adjacent cells, which lie in one block.
#[inline(always)]
fn add_large_blocks(map: &mut DensityMap, tile: &BitPlane, piece: &Piece) {
    const WIDE: usize = MAX_STRANDS;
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

/// For each bit position b, counts the set bits in `rows` of all strands, into `[b % 16][b / 16]`.
#[inline(always)]
fn count_by_bit(tile: &BitPlane, rows: Range<usize>, masks: &[u64; MAX_STRANDS]) -> [[u16; 4]; 16] {
    /// A mask of the lowest bit of every field of `width` bits.
    const fn lowest(width: u32) -> u64 {
        u64::MAX / ((1 << width) - 1)
    }
    // Counts are added up in fields of 4 bits, then of 8, then of 16. A 4-bit field takes the 8
    // strands, and an 8-bit field 31 such sums, so that none overflows.
    let mut wide = [0; 16];
    for first in rows.clone().step_by(31 * LINE) {
        let mut bytes = [[0; LINE]; 8];
        for top in (first..rows.end.min(first + 31 * LINE)).step_by(LINE) {
            let mut nibbles = [[0u64; LINE]; 4];
            for (strand, mask) in masks.iter().enumerate() {
                let words = &tile.strand::<MAX_STRANDS>(strand)[top..rows.end];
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

/// Pads the last few rows to a whole line with zeros.
#[cold]
fn padded(words: &[u64]) -> [u64; LINE] {
    std::array::from_fn(|row| words.get(row).copied().unwrap_or(0))
}

#[inline(always)]
fn population<const STRANDS: usize>(tile: &BitPlane, piece: &Piece) -> u64 {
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

/// The sum of the hashes of a row's set bits, where the first brick begins at `start`.
#[inline(always)]
fn shape_of_row(start: Point, plane: usize, bricks: &[u32]) -> Digest {
    let mut shape = Digest::default();
    for (left, &brick) in (start.x..).step_by(BRICK as usize).zip(bricks) {
        let mut live = brick;
        while live != 0 {
            let cell = Point::new(left + i64::from(live.trailing_zeros()), start.y);
            shape = shape.plus(Digest::of_cell(cell, plane));
            live &= live - 1;
        }
    }
    shape
}

/// Calls `visit` with the y and the bricks of the piece's rows, with the cells beside the piece
/// cleared. Rows that are empty across the tile are skipped.
#[inline(always)]
fn each_row<const STRANDS: usize>(
    tile: &BitPlane,
    piece: &Piece,
    mut visit: impl FnMut(i64, &[u32]),
) {
    let columns = piece.columns.start.into()..piece.columns.end.into();
    let masks: [u32; 2 * MAX_STRANDS] =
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
