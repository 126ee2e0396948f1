//! The soups of apgsearch and Catagolue.
//!
//! The 256 bits of the SHA-256 of a soup's id are read as 16×16 cells. A [`Symmetry`] then mirrors
//! or rotates those into a soup of up to 32×32.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::cell_list::CellList;
use crate::error::{Error, Result, printable, quoted};
use crate::life::{Pattern, Point};

/// Every soup lies within a square of this side, whose middle is the origin.
pub(crate) const SOUP_SIDE: usize = 32;
const HALF: i64 = SOUP_SIDE as i64 / 2;

const SYMMETRIES: [&str; 16] = [
    "C1", "C2_1", "C2_2", "C2_4", "C4_1", "C4_4", "D2_+1", "D2_+2", "D2_x", "D4_+1", "D4_+2",
    "D4_+4", "D4_x1", "D4_x4", "D8_1", "D8_4",
];

/// One of apgsearch's sixteen symmetries, which parses from its name, such as `D4_+2`. The default
/// is `C1`, which means no symmetry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetry(&'static str);

impl Default for Symmetry {
    fn default() -> Self {
        Self(SYMMETRIES[0])
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = SYMMETRIES.into_iter().find(|name| name.eq_ignore_ascii_case(text.trim()));
        known.map(Self).ok_or_else(|| {
            Error::input(format!(
                "{} is no symmetry: choose {}",
                quoted(text),
                SYMMETRIES.join(", ")
            ))
        })
    }
}

impl Symmetry {
    /// The soup that a search in this symmetry calls `id`.
    pub fn soup(self, id: &str) -> Pattern {
        let soup = SoupGenerator::new(id, self).soup_of_id(id).cells();
        let cells = soup.at_origin().to_cells();
        let name = Some(format!("Soup {} in {self}", printable(id)));
        Pattern { cells, position: Some(soup.corner()), name, ..Pattern::default() }
    }

    /// The cells of the soup that are live if `cell` of the digest's 16×16 square is.
    fn images(self, cell: Point, id: &str) -> Vec<Point> {
        // The name's last digit says whether each axis runs through cells or between them.
        let (is_x_between, is_y_between) = match self.0 {
            "D2_+2" => (false, true),
            name => (name.ends_with(['2', '4']), name.ends_with('4')),
        };
        let flip_x = |cell: Point| Point::new(-cell.x - i64::from(is_x_between), cell.y);
        let flip_y = |cell: Point| Point::new(cell.x, -cell.y - i64::from(is_y_between));
        let transposed = Point::new(cell.y, cell.x);
        // A diagonal mirror uses only the triangle on one side of the diagonal.
        let half = |is_in: bool| if is_in { vec![cell, transposed] } else { Vec::new() };
        let (upper, lower) = (half(cell.x >= cell.y), half(cell.x <= cell.y));
        let four = |cell: Point| [cell, flip_x(cell), flip_y(cell), flip_x(flip_y(cell))];
        match self.0 {
            "C1" => vec![cell],
            // Catagolue's C2_2 soups are transposed, except for ids that begin with `l_`.
            "C2_2" if !id.starts_with("l_") => vec![transposed, flip_x(flip_y(transposed))],
            "C2_1" | "C2_2" | "C2_4" => vec![cell, flip_x(flip_y(cell))],
            "C4_1" | "C4_4" => {
                vec![cell, flip_x(flip_y(cell)), flip_x(transposed), flip_y(transposed)]
            }
            "D2_+1" | "D2_+2" => vec![cell, flip_y(cell)],
            "D2_x" => upper,
            "D4_+1" | "D4_+2" | "D4_+4" => four(cell).into(),
            "D4_x1" | "D4_x4" => {
                let along = upper.into_iter().flat_map(|cell| [cell, flip_x(flip_y(cell))]);
                along
                    .chain(lower.into_iter().flat_map(|cell| [flip_x(cell), flip_y(cell)]))
                    .collect()
            }
            _ => upper.into_iter().flat_map(four).collect(),
        }
    }
}

/// A soup as one word for each row, with the west in bit 0.
#[derive(Clone, Copy)]
pub(crate) struct SoupRows(pub [u32; SOUP_SIDE]);

impl SoupRows {
    pub fn cells(&self) -> CellList {
        CellList::of_rows(&self.0).moved(Point::new(-HALF, -HALF))
    }
}

/// Makes the soups whose ids are `root` followed by a number.
#[derive(Clone)]
pub(crate) struct SoupGenerator {
    pub root: String,
    /// For each bit of a digest, the cells that it sets, as `SOUP_SIDE * row + column`.
    pub images: Vec<Vec<u32>>,
}

impl SoupGenerator {
    pub fn new(root: &str, symmetry: Symmetry) -> Self {
        let place = |cell: Point| ((cell.y + HALF) * 2 * HALF + cell.x + HALF) as u32;
        let images = |bit: i64| symmetry.images(Point::new(bit % 16, bit / 16), root);
        let images = (0..256).map(|bit| images(bit).into_iter().map(place).collect()).collect();
        Self { root: root.into(), images }
    }

    pub fn id(&self, index: u64) -> String {
        format!("{}{index}", self.root)
    }

    pub fn soup(&self, index: u64) -> SoupRows {
        self.soup_of_id(&self.id(index))
    }

    /// The soup of a whole id.
    fn soup_of_id(&self, id: &str) -> SoupRows {
        let mut rows = [0; SOUP_SIDE];
        for (bytes, images) in Sha256::digest(id).as_chunks().0.iter().zip(self.images.chunks(64)) {
            let mut bits = u64::from_be_bytes(*bytes);
            while bits != 0 {
                for &place in &images[63 - bits.trailing_zeros() as usize] {
                    rows[place as usize / SOUP_SIDE % SOUP_SIDE] |= 1 << (place % 32);
                }
                bits &= bits - 1;
            }
        }
        SoupRows(rows)
    }
}
