//! Counting the cells of one piece of a tile.
//!
//! Everything here is inlined into an entry point that enables its instructions.

use super::layout::{HALO, MOST_STRANDS, strand_mask};
use super::tile::TileData;
use crate::engine::tiles::{Piece, Shape};
use crate::life::{BRICK, Blocks, Census, DensityMap, Digest, Point, Tally};

#[inline(always)]
pub(super) fn census<const STRANDS: usize>(
    tile: &TileData,
    piece: &Piece,
    shape: &Shape,
    tally: Tally,
) -> Census {
    let mut census = Census::default();
    match tally {
        Tally::Population => census.population = population::<STRANDS>(tile, piece),
        Tally::Everything => each_row::<STRANDS>(
            tile,
            piece,
            shape,
            #[inline(always)]
            |y, bricks| census = census.plus(Census::of_row(y, piece.origin.x / BRICK, bricks, 1)),
        ),
        Tally::Shape => each_row::<STRANDS>(
            tile,
            piece,
            shape,
            #[inline(always)]
            |y, bricks| {
                census.digest =
                    census.digest.plus(shape_of_row(Point::new(piece.origin.x, y), bricks))
            },
        ),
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
    let mut map = DensityMap::new(Blocks::covering(piece.rect(), level));
    each_row::<STRANDS>(
        tile,
        piece,
        shape,
        #[inline(always)]
        |y, bricks| map.add_bricks(y, piece.origin.x / BRICK, bricks),
    );
    map
}

#[inline(always)]
fn population<const STRANDS: usize>(tile: &TileData, piece: &Piece) -> u64 {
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
fn shape_of_row(start: Point, bricks: &[u32]) -> Digest {
    let mut shape = Digest::default();
    for (left, &brick) in (start.x..).step_by(BRICK as usize).zip(bricks) {
        let mut live = brick;
        while live != 0 {
            let cell = Point::new(left + i64::from(live.trailing_zeros()), start.y);
            shape = shape.plus(Digest::of_cell(cell, 1));
            live &= live - 1;
        }
    }
    shape
}

/// Calls `visit` with the y and the bricks of each of the piece's rows that is not empty.
#[inline(always)]
fn each_row<const STRANDS: usize>(
    tile: &TileData,
    piece: &Piece,
    shape: &Shape,
    mut visit: impl FnMut(i64, &[u32]),
) {
    let mut masks = [0; 2 * MOST_STRANDS];
    masks[..shape.bricks()].copy_from_slice(&piece.masks(shape));
    for y in piece.rows.clone() {
        if tile.row::<STRANDS>(y) != [0; STRANDS] {
            let mut bricks = [0; 2 * MOST_STRANDS];
            tile.read_row::<STRANDS>(y, &mut bricks[..2 * STRANDS]);
            for (brick, mask) in bricks.iter_mut().zip(masks) {
                *brick &= mask;
            }
            visit(piece.origin.y + i64::from(y), &bricks[..2 * STRANDS]);
        }
    }
}
