//! The population, bounding box and digest of a generation.
//!
//! All three can be computed for separate regions and then combined, so an engine can count its
//! tiles in parallel. `shaders/tiles/census.wgsl` must give the same values on the GPU.

use std::fmt;

use super::brick::occupied_bits;
use super::mix::{keyed, row_key};
use super::{BRICK, Point, Rect};

/// A 128-bit hash of the coordinates and states of the cells that are not dead.
///
/// It is the same on every engine and in every release, and prints as 32 hex digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(pub(crate) [u32; 4]);

impl Digest {
    /// The term that one set bit of a cell's state contributes to a [`CensusKind::Shape`] hash.
    #[inline(always)]
    pub(crate) fn of_cell(cell: Point, plane: usize) -> Self {
        Self(keyed(row_key(cell.y, DIGEST_SALT), cell.x, 1 << plane))
    }

    /// Combines the digests of two sets of bricks. A digest is a sum of one hash for each brick, so
    /// the order of combining does not matter.
    #[inline(always)]
    pub(crate) fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].wrapping_add(other.0[lane])))
    }
}

/// The hash keys of 32 rows, for one bit plane. Each of a key's four words has an array of its own,
/// which lets the compiler vectorise the hashing across rows.
pub(super) struct RowKeys([[u32; 32]; 4]);

impl RowKeys {
    #[inline(always)]
    pub fn new(plane: usize, row: impl Fn(usize) -> i64) -> Self {
        let [mut a, mut b, mut c, mut d] = [[0; 32]; 4];
        for index in 0..32 {
            [a[index], b[index], c[index], d[index]] =
                row_key(row(index), DIGEST_SALT + plane as u64);
        }
        Self([a, b, c, d])
    }

    /// The digest of one brick from each of the 32 rows, all in brick column `column`.
    #[inline(always)]
    pub fn digest(&self, column: i64, bricks: &[u32; 32]) -> Digest {
        let (Self([a, b, c, d]), mut sums) = (self, [0u32; 4]);
        // A machine's tape can be one row of millions of cells. So few bricks are quicker one by one.
        let mut used = (0..32).fold(0u32, |used, row| used | u32::from(bricks[row] != 0) << row);
        if used.count_ones() <= 2 {
            let mut sum = Digest::default();
            while used != 0 {
                let row = used.trailing_zeros() as usize;
                sum =
                    sum.plus(Digest(keyed([a[row], b[row], c[row], d[row]], column, bricks[row])));
                used &= used - 1;
            }
            return sum;
        }
        for (index, &bits) in bricks.iter().enumerate() {
            let hash = keyed([a[index], b[index], c[index], d[index]], column, bits);
            for lane in 0..4 {
                sums[lane] = sums[lane].wrapping_add(if bits == 0 { 0 } else { hash[lane] });
            }
        }
        Digest(sums)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|lane| write!(f, "{lane:08x}"))
    }
}

/// A summary of one generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The number of cells that are not dead.
    pub population: u64,
    /// The smallest rectangle that holds those cells, or `None` if there are none.
    pub bbox: Option<Rect>,
    /// The hash of those cells.
    pub digest: Digest,
}

/// Which parts of a [`Census`] the caller needs. An engine may leave the others at their defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum CensusKind {
    Population,
    Everything,
    /// A hash for recognising a pattern that has moved, returned in place of the digest. It is the
    /// sum of [`Digest::of_cell`] over single cells, so an engine can measure the coordinates from
    /// any origin. The ordinary digest hashes whole bricks, and is tied to their alignment.
    Shape,
}

impl Census {
    /// The census of two regions that do not overlap.
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            population: self.population + other.population,
            bbox: self.bbox.into_iter().chain(other.bbox).reduce(Rect::union),
            digest: self.digest.plus(other.digest),
        }
    }

    /// The census of consecutive bricks of row `y`, starting at brick column `first_column`. Each
    /// brick takes `depth` of the `words`, one for each bit plane.
    #[inline(always)]
    pub(crate) fn of_row(y: i64, first_column: i64, words: &[u32], depth: usize) -> Self {
        let live = || words.chunks_exact(depth).map(occupied_bits);
        let Some((first, west)) = live().enumerate().find(|&(_, bits)| bits != 0) else {
            return Self::default();
        };
        let (last, east) =
            live().enumerate().rfind(|&(_, bits)| bits != 0).unwrap_or((first, west));
        let left = (first_column + first as i64) * BRICK + i64::from(west.trailing_zeros());
        let right = (first_column + last as i64 + 1) * BRICK - i64::from(east.leading_zeros());

        let mut digest = Digest::default();
        for plane in 0..depth {
            let key = row_key(y, DIGEST_SALT + plane as u64);
            for index in first..last + 1 {
                let bits = words[index * depth + plane];
                let hash = keyed(key, first_column + index as i64, bits);
                digest = digest.plus(Digest(hash.map(|lane| if bits == 0 { 0 } else { lane })));
            }
        }
        Self {
            population: live().map(|bits| u64::from(bits.count_ones())).sum(),
            bbox: Some(Rect::spanning(left..right, y..y + 1)),
            digest,
        }
    }
}

/// "life" in ASCII, in the high word. Soups use the same hash with their seed as the salt, and this
/// keeps the digest independent of any soup with a small seed.
const DIGEST_SALT: u64 = 0x6c69_6665 << 32;
