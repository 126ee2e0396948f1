//! A dense rectangle of bits, for rotating and reflecting patterns 32 cells at a time.

use super::{BRICK, Rect};

const SIDE: usize = BRICK as usize;

/// One bit plane of a rectangle of cells. Each row starts at a word, wherever the rectangle lies.
pub(crate) struct Bitmap {
    width: usize,
    height: usize,
    /// The rows from top to bottom, with the leftmost cell in the lowest bit. Unused bits are 0.
    words: Vec<u32>,
}

/// Returns the 32 bits of a row that start at bit `first`. `word` gives the row's words by index,
/// and bits outside the row read as 0.
#[inline]
fn bits_at(word: impl Fn(usize) -> Option<u32>, first: i64) -> u32 {
    let at = |index: i64| u64::from(usize::try_from(index).ok().and_then(&word).unwrap_or(0));
    ((at(first >> 5) | at((first >> 5) + 1) << SIDE) >> (first & 31)) as u32
}

impl Bitmap {
    /// The number of words in a row.
    fn pitch(&self) -> usize {
        self.width.div_ceil(SIDE)
    }

    /// Extracts one bit plane from `rows`, which come from `Cells::to_rows(rect, planes)`. They
    /// must have no cells outside `rect`.
    pub fn of_plane(rows: &[u32], rect: Rect, planes: usize, plane: usize) -> Self {
        let mut bitmap =
            Self { width: rect.width as usize, height: rect.height as usize, words: Vec::new() };
        for row in rows.chunks(rect.bricks().count() * planes) {
            let word = |index: usize| row.get(index * planes + plane).copied();
            let starts = (rect.x.rem_euclid(BRICK)..).step_by(SIDE).take(bitmap.pitch());
            bitmap.words.extend(starts.map(|first| bits_at(word, first)));
        }
        bitmap
    }

    /// ORs this bitmap into one bit plane of `rows`, which have the layout of `Cells::to_rows(rect,
    /// planes)`. `place` is the part of `rect` that the bitmap covers.
    pub fn add_to(&self, place: Rect, rows: &mut [u32], rect: Rect, planes: usize, plane: usize) {
        let rows =
            rows.chunks_mut(rect.bricks().count() * planes).skip((place.y - rect.y) as usize);
        for (row, own) in rows.zip(self.words.chunks(self.pitch())) {
            for column in place.bricks() {
                row[(column - rect.bricks().start) as usize * planes + plane] |=
                    bits_at(|index| own.get(index).copied(), column * BRICK - place.x);
            }
        }
    }

    /// Swaps left and right.
    pub fn flipped_left_right(self) -> Self {
        let mut words = Vec::with_capacity(self.words.len());
        for row in self.words.chunks(self.pitch()) {
            let word = |index: usize| row.get(index).copied();
            let starts = (1..=row.len() as i64).map(|count| self.width as i64 - BRICK * count);
            words.extend(starts.map(|first| bits_at(word, first).reverse_bits()));
        }
        Self { words, ..self }
    }

    /// Swaps top and bottom.
    pub fn flipped_top_bottom(self) -> Self {
        Self { words: self.words.rchunks(self.pitch()).collect::<Vec<_>>().concat(), ..self }
    }

    /// Swaps rows and columns, one square of 32×32 bits at a time. Within a square, the two
    /// off-diagonal quarters are exchanged, then those within each quarter, and so on down to
    /// single bits.
    pub fn transposed(self) -> Self {
        let mut transposed = Self {
            width: self.height,
            height: self.width,
            words: vec![0; self.width * self.height.div_ceil(SIDE)],
        };
        let (pitch, transposed_pitch) = (self.pitch(), transposed.pitch());
        for down in 0..transposed_pitch {
            for across in 0..pitch {
                let mut square: [u32; SIDE] = std::array::from_fn(|row| {
                    self.words.get((down * SIDE + row) * pitch + across).copied().unwrap_or(0)
                });
                for distance in [16, 8, 4, 2, 1] {
                    let low_halves = u32::MAX / ((1 << distance) + 1);
                    for row in (0..SIDE).filter(|row| row & distance == 0) {
                        let moved = (square[row] >> distance ^ square[row + distance]) & low_halves;
                        square[row] ^= moved << distance;
                        square[row + distance] ^= moved;
                    }
                }
                for (row, bits) in (across * SIDE..transposed.height).zip(square) {
                    transposed.words[row * transposed_pitch + down] = bits;
                }
            }
        }
        transposed
    }
}
