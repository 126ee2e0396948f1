//! Population, bounding box and digest. The GPU's twin is `shaders/tiles/census.wgsl`.

use std::fmt;

use super::mix::{keyed, row_key};
use super::{BRICK, Point, Rect};

/// A 128-bit hash of the coordinates and states of the cells that are not dead.
///
/// It is the same on every engine and in every release, and prints as 32 hex digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(pub(crate) [u32; 4]);

impl Digest {
    /// What one bit of a cell's state adds to [`Tally::Shape`].
    #[inline(always)]
    pub(crate) fn of_cell(cell: Point, layer: usize) -> Self {
        Self(keyed(row_key(cell.y, DIGEST_SALT), cell.x, 1 << layer))
    }

    /// A digest is a sum, so that parts of a grid can be hashed apart and in any order.
    #[inline(always)]
    pub(crate) fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].wrapping_add(other.0[lane])))
    }
}

/// The keys of 32 rows, a word of all at a time, so that the compiler makes vectors of their hashing.
pub(super) struct RowKeys([[u32; 32]; 4]);

impl RowKeys {
    #[inline(always)]
    pub fn new(layer: usize, row: impl Fn(usize) -> i64) -> Self {
        let [mut a, mut b, mut c, mut d] = [[0; 32]; 4];
        for index in 0..32 {
            [a[index], b[index], c[index], d[index]] =
                row_key(row(index), DIGEST_SALT + layer as u64);
        }
        Self([a, b, c, d])
    }

    /// What its layer of a brick of each row adds.
    #[inline(always)]
    pub fn digest(&self, column: i64, bricks: &[u32; 32]) -> Digest {
        let (Self([a, b, c, d]), mut sums) = (self, [0u32; 4]);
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
    /// The smallest rectangle that holds them.
    pub bbox: Option<Rect>,
    /// Their hash.
    pub digest: Digest,
}

/// How much of a [`Census`] is wanted. An engine may leave the rest empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Tally {
    Population,
    Everything,
    /// In place of the digest, a sum of [`Digest::of_cell`]. Unlike the digest, which hashes whole
    /// bricks, an engine can take it from any origin. So it tells a shape wherever that lies.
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

    /// The census of part of row `y`, given as bricks of 32 cells from brick number `first_column`
    /// on. Each brick is `depth` words, one for each bit of the state.
    #[inline(always)]
    pub(crate) fn of_row(y: i64, first_column: i64, words: &[u32], depth: usize) -> Self {
        let live =
            || words.chunks_exact(depth).map(|brick| brick.iter().fold(0, |any, bits| any | bits));
        let Some((first, west)) = live().enumerate().find(|&(_, bits)| bits != 0) else {
            return Self::default();
        };
        let (last, east) =
            live().enumerate().rfind(|&(_, bits)| bits != 0).unwrap_or((first, west));
        let left = (first_column + first as i64) * BRICK + i64::from(west.trailing_zeros());
        let right = (first_column + last as i64 + 1) * BRICK - i64::from(east.leading_zeros());

        let mut digest = Digest::default();
        for layer in 0..depth {
            let key = row_key(y, DIGEST_SALT + layer as u64);
            for index in first..last + 1 {
                let bits = words[index * depth + layer];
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

/// "life" in the high word. It keeps a digest's keys apart from those of a soup with a small seed.
const DIGEST_SALT: u64 = 0x6c69_6665 << 32;
