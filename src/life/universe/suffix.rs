//! Printing and parsing a universe as Golly's grid suffix, such as `T30+5,20`.
//!
//! The letter is the topology: `P` for dead edges, `T` for a torus, `K` for a Klein bottle, `C` for
//! a cross-surface and `S` for a sphere. The width and height follow, and 0 means infinite. A `*`
//! after a length twists the pair of edges of that length, and a signed number shifts them.

use std::fmt;
use std::str::FromStr;

use super::EdgePair::{LeftAndRight, TopAndBottom};
use super::{Channel, Edges, FiniteGrid, Universe};
use crate::error::{Error, Result, quoted};
use crate::life::{Point, Size};

impl fmt::Display for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(channel) = self.channel {
            let Point { x, y } = channel.across(channel.breadth.into());
            return write!(f, "{}{x},{y}", if channel.wraps { 'T' } else { 'P' });
        }
        let Some(FiniteGrid { size: Size { width, height }, edges }) = self.finite else {
            return f.write_str("T0,0");
        };
        let (letter, marked) = match edges {
            Edges::Sphere => return write!(f, "S{width}"),
            Edges::Dead => ('P', None),
            Edges::Torus => ('T', None),
            Edges::CrossSurface => ('C', None),
            Edges::ShiftedTorus { pair, shift } => ('T', Some((pair, format!("{shift:+}")))),
            Edges::Klein { twisted, shifted } => {
                ('K', Some((twisted, if shifted { "*+1" } else { "*" }.into())))
            }
        };
        match marked {
            None => write!(f, "{letter}{width},{height}"),
            Some((TopAndBottom, mark)) => write!(f, "{letter}{width}{mark},{height}"),
            Some((LeftAndRight, mark)) => write!(f, "{letter}{width},{height}{mark}"),
        }
    }
}

/// The width or the height in a grid suffix, with its twist and shift, such as `30*+1`.
#[derive(Clone, Copy, Default)]
struct Side {
    length: u64,
    twisted: bool,
    shift: i32,
}

impl Side {
    fn parse(text: &str) -> Option<Self> {
        let (length, marks) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let shift = match marks.strip_prefix('*').unwrap_or(marks) {
            "" => 0,
            signed if signed.starts_with(['+', '-']) => signed.parse().ok()?,
            _ => return None,
        };
        Some(Self { length: length.parse().ok()?, twisted: marks.starts_with('*'), shift })
    }
}

// The reasons for refusing a suffix. Each follows the words "the grid …".
const UNKNOWN: &str = "is not understood: write :T30,20 (torus), :P30,20 (bounded), :T30+5,20 (shifted), :K30*,20, :C30,20 or :S30";
const TWISTED_CHANNEL: &str =
    "is endless in one direction, so it can be only :T or :P, with no shift or twist";
const MISPLACED_TWIST: &str = "has a twist or a shift where none can be: a torus shifts one pair of edges (:T30+5,20), and a Klein bottle twists one pair and may shift that pair (:K30*+1,20)";

impl FromStr for Universe {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let shown = quoted(&format!(":{}", text.trim()));
        let refuse = |why: &str| Error::input(format!("the grid {shown} {why}"));
        let unknown = || refuse(UNKNOWN);
        let compact = text.split_whitespace().collect::<String>().to_ascii_uppercase();
        let Some((letter @ ("P" | "T" | "K" | "C" | "S"), sides)) = compact.split_at_checked(1)
        else {
            return Err(unknown());
        };
        let (first, second) = sides.split_once(',').map_or((sides, None), |(a, b)| (a, Some(b)));
        let across = Side::parse(first).ok_or_else(unknown)?;
        let down = match second {
            Some(second) => Side::parse(second).ok_or_else(unknown)?,
            None => Side { length: across.length, ..Side::default() },
        };
        let is_plain = matches!(letter, "P" | "T");
        match (across.length, down.length) {
            (0, 0) if is_plain => return Ok(Self::INFINITE),
            (0, breadth) | (breadth, 0) => {
                if !is_plain || [across, down].iter().any(|side| side.twisted || side.shift != 0) {
                    return Err(refuse(TWISTED_CHANNEL));
                }
                let edges = if across.length == 0 { TopAndBottom } else { LeftAndRight };
                let channel =
                    Channel { edges, breadth: Size::new(breadth, 1)?.width, wraps: letter == "T" };
                return Ok(Self { finite: None, channel: Some(channel) });
            }
            _ => {}
        }
        let edges = match (letter, [across.twisted, down.twisted], [across.shift, down.shift]) {
            ("P", [false, false], [0, 0]) => Edges::Dead,
            ("T", [false, false], [shift, 0]) => Edges::ShiftedTorus { pair: TopAndBottom, shift },
            ("T", [false, false], [0, shift]) => Edges::ShiftedTorus { pair: LeftAndRight, shift },
            ("K", [true, false], [shift, 0]) => {
                Edges::Klein { twisted: TopAndBottom, shifted: shift != 0 }
            }
            ("K", [false, _], [0, shift]) => {
                Edges::Klein { twisted: LeftAndRight, shifted: shift != 0 }
            }
            ("C", [false, false], [0, 0]) => Edges::CrossSurface,
            ("S", [false, false], [0, 0]) => Edges::Sphere,
            _ => return Err(refuse(MISPLACED_TWIST)),
        };
        Self::joined(Size::new(across.length, down.length)?, edges)
    }
}
