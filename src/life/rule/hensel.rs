//! Hensel notation, in which a letter after a neighbour count names one arrangement of those
//! neighbours, up to rotation and reflection. In `B2a`, the two neighbours must be adjacent.

use super::block::{Block, CENTRE, Neighbourhood, mirrored, transposed};

/// An example block for each letter, for one to four neighbours. Each octal digit is a row.
#[rustfmt::skip]
const EXAMPLES: [&[(char, Block)]; 4] = [
    &[('c', 0o100), ('e', 0o200)],
    &[('a', 0o300), ('c', 0o101), ('e', 0o210), ('i', 0o202), ('k', 0o201), ('n', 0o104)],
    &[('a', 0o310), ('c', 0o105), ('e', 0o212), ('i', 0o700), ('j', 0o016), ('k', 0o214),
      ('n', 0o301), ('q', 0o304), ('r', 0o302), ('y', 0o205)],
    &[('a', 0o311), ('c', 0o505), ('e', 0o252), ('i', 0o303), ('j', 0o152), ('k', 0o143),
      ('n', 0o107), ('q', 0o314), ('r', 0o312), ('t', 0o207), ('w', 0o116), ('y', 0o145),
      ('z', 0o306)],
];

/// The letters that may follow `count`, in alphabetical order. 0 and 8 have none.
pub(super) fn letters(count: u32) -> impl Iterator<Item = char> {
    examples(count).iter().map(|&(letter, _)| letter)
}

/// The letter for the arrangement of neighbours in `block`. An arrangement of five to seven live
/// neighbours has the letter of the arrangement of its dead ones.
pub(super) fn letter(block: Block) -> Option<char> {
    let neighbours = block & !CENTRE;
    let count = neighbours.count_ones();
    let mut image = if count > 4 { neighbours ^ Neighbourhood::Moore.mask() } else { neighbours };
    // Two reflections in turn visit all eight symmetries of the square.
    (0..8).find_map(|step| {
        image = if step % 2 == 0 { transposed(image) } else { mirrored(image) };
        examples(count).iter().find(|&&(_, example)| example == image).map(|&(letter, _)| letter)
    })
}

fn examples(count: u32) -> &'static [(char, Block)] {
    match count.min(8 - count) {
        0 => &[],
        fewer => EXAMPLES[fewer as usize - 1],
    }
}
