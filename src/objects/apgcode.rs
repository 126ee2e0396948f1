//! Writing Catagolue's names for objects. `format/apgcode.rs` reads them.

use super::cell_list::CellList;
use super::orientation::Orientation;

const STRIP_ROWS: i64 = 5;
/// Past either of these an object is *oversized*, and its code gives only its kind.
const MOST_CHARACTERS: usize = 1280;
const LARGEST_BOX: u128 = 40_000;

/// The cells of one phase in one orientation, and how they are spelled.
pub(crate) struct Spelling {
    text: String,
    pub(super) cells: CellList,
}

impl Spelling {
    /// The shorter, or else the first in ASCII.
    pub fn better(self, other: Self) -> Self {
        std::cmp::min_by(self, other, |a, b| (a.text.len(), &a.text).cmp(&(b.text.len(), &b.text)))
    }
}

/// The best spelling of one phase, unless its box is oversized.
pub(crate) fn code_of_phase(phase: &CellList, orientations: &[Orientation]) -> Option<Spelling> {
    phase.bbox().filter(|bbox| bbox.grown(1).area() <= LARGEST_BOX)?;
    let spelled = |orientation: &Orientation| {
        let cells =
            phase.iter().map(|&cell| orientation.of(cell)).collect::<CellList>().at_origin();
        Spelling { text: spell(&cells), cells }
    };
    orientations.iter().map(spelled).reduce(Spelling::better)
}

/// The code of an object, given the `best` spelling of all its phases.
pub(crate) fn apgcode(best: Option<&Spelling>, period: u64, moves: bool, cells: usize) -> String {
    let kind = match (moves, period) {
        (true, _) => format!("q{period}"),
        (false, 1) => format!("s{cells}"),
        (false, _) => format!("p{period}"),
    };
    match best.filter(|best| best.text.len() <= MOST_CHARACTERS) {
        Some(best) => format!("x{kind}_{}", best.text),
        None => format!("ov_{kind}"),
    }
}

/// `cells` lie at the origin.
fn spell(cells: &CellList) -> String {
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
        text.extend((number > 0).then_some('z'));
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
