//! The neighbourhoods of Larger than Life rules.
//!
//! A neighbourhood gives a weight to each cell within range. [`WeightedNeighbourhood::weight`] is the
//! definition, and [`WeightedNeighbourhood::boxes`] gives the same weights as rectangles, which an engine can
//! sum quickly.

use std::fmt;

use crate::error::quoted;
use crate::life::Rect;

/// The limit on a neighbourhood's boxes. The time for each cell grows with their number.
const MAX_BOXES: usize = 1 << 15;

/// A named shape such as `NM` (Moore), a custom mask (`N@`), or a list of weights (`NW`).
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct WeightedNeighbourhood {
    pub(super) range: u32,
    /// What follows the rule's `N`, in canonical form.
    text: String,
    /// The weight of each position, row by row, for `N@` and `NW`. It is empty for the named
    /// shapes.
    listed: Vec<i8>,
    /// The value of a cell in each state, if an `NW` rule lists them.
    pub state_weights: Vec<u8>,
    boxes: Vec<WeightedBox>,
}

/// A rectangle of cells that share one weight. Its coordinates are relative to the middle cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct WeightedBox {
    pub rect: Rect,
    pub weight: i32,
}

impl WeightedNeighbourhood {
    /// Parses what follows the `N` of a rule string.
    pub(super) fn parse(text: &str, range: u32, states: u16) -> Result<Self, String> {
        let (letter, rest) = text.split_at_checked(1).ok_or("a letter must follow N")?;
        let letter = letter.to_ascii_uppercase();
        let digits = rest.strip_suffix(['H', 'h', 'L', 'l']).unwrap_or(rest);
        let suffix = rest[digits.len()..].to_ascii_uppercase();
        let text = format!("{letter}{}{suffix}", digits.to_ascii_lowercase());
        let (listed, state_weights, boxes) = Default::default();
        let mut neighbourhood = Self { range, text, listed, state_weights, boxes };
        let cells = (2 * range as usize + 1).pow(2);
        match letter.as_str() {
            "@" => neighbourhood.listed = mask(&hexadecimal(digits)?, cells)?,
            "W" => {
                let (of_cells, of_states) = digits.split_once(',').unwrap_or((digits, ""));
                (neighbourhood.listed, neighbourhood.state_weights) =
                    (weights(&hexadecimal(of_cells)?, cells)?, hexadecimal(of_states)?);
                if ![0, states.into()].contains(&neighbourhood.state_weights.len()) {
                    return Err(format!("it needs one weight for each of its {states} states"));
                }
            }
            "L" if range > 250 => return Err("the range of NL is at most 250".into()),
            "G" if range > 50 => return Err("the range of NG is at most 50".into()),
            known if rest.is_empty() && "MNC2BD+X*#HA3LG".contains(known) => {}
            _ => {
                return Err(format!(
                    "{} is no neighbourhood: N is followed by one of M N C 2 B D + X * # H A 3 L G, or by @ or W and digits",
                    quoted(&neighbourhood.text)
                ));
            }
        }
        neighbourhood.boxes = neighbourhood.find_boxes();
        match neighbourhood.boxes.len() {
            ..=MAX_BOXES => Ok(neighbourhood),
            _ => Err(format!(
                "its neighbourhood falls into more than {MAX_BOXES} separate pieces, which is the limit"
            )),
        }
    }

    fn letter(&self) -> u8 {
        self.text.as_bytes()[0]
    }

    /// The greatest horizontal or vertical distance to a neighbour. Triangles are narrow, so for
    /// `NL` it is twice the range.
    pub fn reach(&self) -> u32 {
        if self.letter() == b'L' { 2 * self.range } else { self.range }
    }

    pub(super) fn is_default(&self) -> bool {
        self.letter() == b'M'
    }

    pub(super) fn is_hexagonal(&self) -> bool {
        self.text.ends_with('H') || b"A3".contains(&self.letter())
    }

    /// Whether the cells are triangles. The neighbourhood is then flipped vertically where x + y is
    /// odd.
    pub fn is_triangular(&self) -> bool {
        self.text.ends_with('L')
    }

    /// Whether this is `NW`, which lists the middle cell's weight too, so that the rule's `M` is
    /// ignored.
    pub(super) fn lists_weights(&self) -> bool {
        self.letter() == b'W'
    }

    /// Whether the middle has a weight even under `M0`.
    pub(super) fn middle_has_weight(&self) -> bool {
        b"GW".contains(&self.letter())
    }

    /// The weight of the cell `i` columns to the right and `j` rows down. The middle cell's is 0,
    /// except under `NG` and `NW`.
    pub fn weight(&self, i: i32, j: i32) -> i32 {
        let (r, across, down) = (self.range as i32, i.abs(), j.abs());
        if down > r || across > self.reach() as i32 || [i, j] == [0, 0] && !self.middle_has_weight()
        {
            return 0;
        }
        let (on_axis, on_diagonal) = (i == 0 || j == 0, across == down);
        i32::from(match self.letter() {
            b'G' => return (r + 1 - across) * (r + 1 - down),
            b'@' | b'W' => return self.listed[((j + r) * (2 * r + 1) + i + r) as usize].into(),
            b'N' => across + down <= r,
            b'C' => i * i + j * j <= r * r + r,
            b'2' => i * i + j * j <= r * r,
            b'B' => (i + j) % 2 != 0,
            b'D' => (i + j) % 2 == 0,
            b'+' => on_axis,
            b'X' => on_diagonal,
            b'*' => on_axis || on_diagonal,
            b'#' => across == 1 || down == 1,
            b'H' => (i - j).abs() <= r,
            b'A' => on_axis || i == j,
            b'3' => on_axis && i + j < 0 || i == j && i > 0,
            b'L' => across <= 2 * r - down + i32::from(j < 0),
            _ => true,
        })
    }

    /// Rectangles whose weights add up to [`Self::weight`] at every position.
    pub fn boxes(&self) -> &[WeightedBox] {
        &self.boxes
    }

    /// Splits each row into runs of equal weight. A run extends the box above it if the two line
    /// up, so a Moore neighbourhood needs two boxes, whatever its range.
    fn find_boxes(&self) -> Vec<WeightedBox> {
        let reach = self.reach() as i32;
        // To avoid a hole, the middle takes the weight of the cell to its right. The last box
        // corrects that.
        let smooth = |i: i32, j: i32| self.weight(i + i32::from([i, j] == [0, 0]), j);
        let (mut boxes, mut open): (Vec<WeightedBox>, Vec<usize>) = Default::default();
        for j in -reach..=reach {
            let row: Vec<i32> = (-reach..=reach).map(|i| smooth(i, j)).collect();
            let (above, mut x) = (std::mem::take(&mut open), i64::from(-reach));
            for run in row.chunk_by(|a, b| a == b) {
                let (rect, weight) = (Rect::new(x, j.into(), run.len() as u64, 1), run[0]);
                x += run.len() as i64;
                let same_start = above.binary_search_by_key(&rect.x, |&index| boxes[index].rect.x);
                if let Ok(index) = same_start.map(|found| above[found])
                    && (boxes[index].rect.width, boxes[index].weight) == (rect.width, weight)
                {
                    boxes[index].rect.height += 1;
                    open.push(index);
                } else if weight != 0 {
                    open.push(boxes.len());
                    boxes.push(WeightedBox { rect, weight });
                }
            }
        }
        let weight = self.weight(0, 0) - smooth(0, 0);
        boxes.push(WeightedBox { rect: Rect::new(0, 0, 1, 1), weight });
        boxes
    }
}

impl fmt::Display for WeightedNeighbourhood {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "N{}", self.text)
    }
}

fn hexadecimal(text: &str) -> Result<Vec<u8>, String> {
    let digit = |symbol: char| symbol.to_digit(16).map(|digit| digit as u8);
    let digits: Option<Vec<u8>> = text.chars().map(digit).collect();
    digits.ok_or_else(|| format!("{} is not hexadecimal", quoted(text)))
}

/// Decodes the digits of `N@`, which have one bit for each of the `cells` positions but the middle.
fn mask(digits: &[u8], cells: usize) -> Result<Vec<i8>, String> {
    if digits.len() != cells / 4 {
        return Err(format!("at this range N@ takes {} digits, not {}", cells / 4, digits.len()));
    }
    let mut bits: Vec<i8> =
        digits.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| (digit >> bit & 1) as i8)).collect();
    bits.insert(cells / 2, 0);
    Ok(bits)
}

/// Decodes the digits of `NW`, which have one or two for each position. The top bit is the sign.
fn weights(digits: &[u8], cells: usize) -> Result<Vec<i8>, String> {
    let (found, double) = (digits.len(), 2 * cells);
    if found != cells && found != double {
        return Err(format!("at this range NW takes {cells} or {double} digits, not {found}"));
    }
    let weight = |digits: &[u8]| {
        let size = digits[1..].iter().fold(digits[0] & 7, |high, digit| high << 4 | digit) as i8;
        if digits[0] >= 8 { -size } else { size }
    };
    Ok(digits.chunks(digits.len() / cells).map(weight).collect())
}
