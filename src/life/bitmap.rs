//! One layer of a rectangle of cells, in a form that is quick to turn and to mirror.

use super::{BRICK, Rect};

const SIDE: usize = BRICK as usize;

pub(crate) struct Bitmap {
    width: usize,
    height: usize,
    /// Row after row, each from the lowest bit of a word. The bits after a row's end are 0.
    words: Vec<u32>,
}

/// The 32 bits from bit `first` of a row on, with zeros beyond its ends.
#[inline]
fn bits_at(word: impl Fn(usize) -> Option<u32>, first: i64) -> u32 {
    let at = |index: i64| u64::from(usize::try_from(index).ok().and_then(&word).unwrap_or(0));
    ((at(first >> 5) | at((first >> 5) + 1) << SIDE) >> (first & 31)) as u32
}

impl Bitmap {
    fn pitch(&self) -> usize {
        self.width.div_ceil(SIDE)
    }

    /// `rows` are as `Cells::to_rows` gives them for `rect`, and hold nothing outside it.
    pub fn of_layer(rows: &[u32], rect: Rect, layers: usize, layer: usize) -> Self {
        let mut bitmap =
            Self { width: rect.width as usize, height: rect.height as usize, words: Vec::new() };
        for row in rows.chunks(rect.bricks().count() * layers) {
            let word = |index: usize| row.get(index * layers + layer).copied();
            bitmap.words.extend(
                (0..bitmap.pitch() as i64)
                    .map(|index| bits_at(word, index * BRICK + rect.x.rem_euclid(BRICK))),
            );
        }
        bitmap
    }

    /// The reverse: adds it at `place` to such rows of `rect`.
    pub fn add_to(&self, place: Rect, rows: &mut [u32], rect: Rect, layers: usize, layer: usize) {
        let rows =
            rows.chunks_mut(rect.bricks().count() * layers).skip((place.y - rect.y) as usize);
        for (row, own) in rows.zip(self.words.chunks(self.pitch())) {
            for column in place.bricks() {
                row[(column - rect.bricks().start) as usize * layers + layer] |=
                    bits_at(|index| own.get(index).copied(), column * BRICK - place.x);
            }
        }
    }

    pub fn mirrored_across(self) -> Self {
        let mut words = Vec::with_capacity(self.words.len());
        for row in self.words.chunks(self.pitch()) {
            let from_the_end = |index: usize| {
                bits_at(
                    |index| row.get(index).copied(),
                    self.width as i64 - BRICK * (index as i64 + 1),
                )
            };
            words.extend((0..row.len()).map(|index| from_the_end(index).reverse_bits()));
        }
        Self { words, ..self }
    }

    pub fn mirrored_down(self) -> Self {
        Self { words: self.words.rchunks(self.pitch()).collect::<Vec<_>>().concat(), ..self }
    }

    pub fn transposed(self) -> Self {
        let mut turned = Self {
            width: self.height,
            height: self.width,
            words: vec![0; self.width * self.height.div_ceil(SIDE)],
        };
        let (pitch, turned_pitch) = (self.pitch(), turned.pitch());
        for (across, down) in
            (0..turned_pitch).flat_map(|down| (0..pitch).map(move |across| (across, down)))
        {
            let mut square: [u32; SIDE] = std::array::from_fn(|row| {
                self.words.get((down * SIDE + row) * pitch + across).copied().unwrap_or(0)
            });
            for apart in [16, 8, 4, 2, 1] {
                for row in (0..SIDE).filter(|row| row & apart == 0) {
                    let moved = (square[row] >> apart ^ square[row + apart])
                        & (u32::MAX / ((1 << apart) + 1));
                    square[row] ^= moved << apart;
                    square[row + apart] ^= moved;
                }
            }
            for (row, bits) in (across * SIDE..turned.height).zip(square) {
                turned.words[row * turned_pitch + down] = bits;
            }
        }
        turned
    }
}
