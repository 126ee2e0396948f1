//! Writes apgcodes, which are Catagolue's names for objects. `format/apgcode.rs` reads them.
//!
//! A code such as `xs4_33` has a prefix for the kind of object, and then its cells in extended
//! Wechsler format. That cuts the cells into strips of five rows, and writes each column of a strip
//! as one base-32 digit. Of all the object's phases and orientations, the shortest encoding is
//! taken.

use super::cell_list::CellList;
use super::orientation::Orientation;

const STRIP_ROWS: i64 = 5;
/// An object with a longer encoding or a larger bounding box is *oversized*. Its code, such as
/// `ov_p46`, gives only its kind.
const MAX_LENGTH: usize = 1280;
const MAX_AREA: u128 = 40_000;

/// One phase in one orientation, with its encoding.
pub(crate) struct Encoding {
    text: String,
    pub(super) cells: CellList,
}

impl Encoding {
    /// The shorter encoding, or of two equally long the first in ASCII order.
    pub fn better(self, other: Self) -> Self {
        std::cmp::min_by(self, other, |a, b| (a.text.len(), &a.text).cmp(&(b.text.len(), &b.text)))
    }
}

/// The best encoding of one phase in any of the `orientations`, or `None` if its box is oversized.
pub(crate) fn encode_phase(phase: &CellList, orientations: &[Orientation]) -> Option<Encoding> {
    if phase.bbox()?.grown(1).area() > MAX_AREA {
        return None;
    }
    let encoded = |orientation: &Orientation| {
        let cells =
            phase.iter().map(|&cell| orientation.of(cell)).collect::<CellList>().at_origin();
        Encoding { text: encode(&cells), cells }
    };
    orientations.iter().map(encoded).reduce(Encoding::better)
}

/// The apgcode of an object, given the `best` encoding of all its phases. Only a still life's code
/// uses the number of `cells`.
pub(crate) fn apgcode(best: Option<&Encoding>, period: u64, moves: bool, cells: usize) -> String {
    let kind = match (moves, period) {
        (true, _) => format!("q{period}"),
        (false, 1) => format!("s{cells}"),
        (false, _) => format!("p{period}"),
    };
    match best.filter(|best| best.text.len() <= MAX_LENGTH) {
        Some(best) => format!("x{kind}_{}", best.text),
        None => format!("ov_{kind}"),
    }
}

/// Encodes `cells`, whose bounding box starts at the origin. `z` separates strips. `0`, `w` and `x`
/// stand for one, two and three blank columns, and `y` with a digit for 4 to 39.
fn encode(cells: &CellList) -> String {
    let Some(bbox) = cells.bbox() else { return String::new() };
    let strips = bbox.height.div_ceil(STRIP_ROWS as u64) as usize;
    let mut columns = vec![0u8; strips * bbox.width as usize];
    for cell in cells.iter() {
        columns[(cell.y / STRIP_ROWS * bbox.width as i64 + cell.x) as usize] |=
            1 << (cell.y % STRIP_ROWS);
    }
    let digit = |value: u32| char::from_digit(value, 36).unwrap_or('z');
    let mut text = String::new();
    for (number, strip) in columns.chunks(bbox.width as usize).enumerate() {
        if number > 0 {
            text.push('z');
        }
        let mut blanks = 0;
        for &column in strip {
            if column == 0 {
                blanks += 1;
                continue;
            }
            while blanks >= 4 {
                let run = u32::min(blanks, 39);
                text.extend(['y', digit(run - 4)]);
                blanks -= run;
            }
            text.push_str(["", "0", "w", "x"][std::mem::take(&mut blanks) as usize]);
            text.push(digit(column.into()));
        }
    }
    text
}
