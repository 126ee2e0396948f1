//! Golly's macrocell format: a quadtree in which equal squares are written once.
//!
//! With two states a leaf is a picture of 8×8 cells. With more, it is a node of level 1 whose four
//! numbers are states. The root is centred so that its south-east quarter starts at (0, 1).

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::io::Write;

use rustc_hash::FxHashMap;

use super::reader::Reader;
use super::writer::Export;
use crate::error::Result;
use crate::life::{Point, Segment};
use crate::platform::files::Written;

const PICTURE_LEVEL: u32 = 3;
/// A root of this level reaches past [`Point::LIMIT`], and its coordinates still fit in 64 bits.
const HIGHEST_LEVEL: u32 = 62;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Square {
    /// Bit `8y + x`.
    Picture(u64),
    /// North-west, north-east, south-west and south-east: states at level 1, and nodes above it.
    Quarters { level: u32, parts: [u32; 4] },
}

#[derive(Clone, Copy)]
struct Node {
    square: Square,
    /// At most what its cells take once expanded, or 0 if it has none.
    bytes: u128,
}

impl Square {
    fn level(self) -> u32 {
        match self {
            Self::Picture(_) => PICTURE_LEVEL,
            Self::Quarters { level, .. } => level,
        }
    }
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<()> {
    reader.text.skip_space();
    reader.text.line();
    // Node 0 is empty space at any level.
    let mut nodes = vec![Node { square: Square::Picture(0), bytes: 0 }];
    while let Some(symbol) = reader.text.skip_space() {
        match symbol {
            b'#' => note(reader)?,
            b'.' | b'*' | b'$' => nodes.push(picture(reader)?),
            _ => nodes.push(quarters(reader, &nodes)?),
        }
        reader.text.segments += u64::from(symbol != b'#' && nodes.len() % 8 == 0);
        reader.make_room(size_of_val(&*nodes) as u128)?;
    }
    let root = nodes.len() - 1;
    // A few lines can describe more than any memory holds, so this comes before expanding.
    reader.make_room(nodes[root].bytes)?;
    let mut has_parent = vec![false; nodes.len()];
    for node in &nodes {
        if let Square::Quarters { level: 2.., parts } = node.square {
            for part in parts {
                has_parent[part as usize] = true;
            }
        }
    }
    if root > 1 && has_parent[1..root].contains(&false) {
        reader.warn("some of its nodes belong to no other, so it may be cut off");
    }

    let level = nodes[root].square.level();
    let half = 1 << (level - 1);
    if nodes[root].bytes > 0 {
        expand(reader, &nodes, level, 1 - half, &[Placed { x: -half, node: root as u32 }])?;
    }
    if let Some(bbox) = reader.pattern.cells.bbox() {
        for corner in [bbox.corner(), Point::new(bbox.right() - 1, bbox.bottom() - 1)] {
            corner.checked().map_err(|error| reader.error(error))?;
        }
    }
    reader.keep_coordinates();
    Ok(())
}

fn note(reader: &mut Reader<'_>) -> Result<()> {
    let place = reader.text.place();
    let line = reader.text.line();
    let (tag, text) = line.split_once(' ').unwrap_or((&line, ""));
    match tag {
        "#R" => reader.set_rule(text, place)?,
        "#G" => reader.set_generation(text, place)?,
        "#N" => reader.set_name(text),
        "#O" => reader.set_author(text),
        "#C" | "#D" => reader.labelled_comment(text),
        "#FRAMES" | "#FRAME" => return Err(reader.error_at(place, "found a timeline, which is not supported: delete it in Golly and save the pattern again")),
        _ => reader.comment(&line[1..]),
    }
    Ok(())
}

fn picture(reader: &mut Reader<'_>) -> Result<Node> {
    let (mut bits, mut x, mut y) = (0u64, 0, 0);
    while let Some(symbol @ (b'.' | b'*' | b'$')) = reader.text.peek() {
        if y >= 8 || (x >= 8 && symbol != b'$') {
            return Err(reader.expected("a leaf to end within 8x8 cells"));
        }
        bits |= u64::from(symbol == b'*') << ((8 * y + x) % 64);
        (x, y) = if symbol == b'$' { (0, y + 1) } else { (x + 1, y) };
        reader.text.skip(1);
    }
    reader.end_line()?;
    let rows = bits.to_le_bytes().iter().filter(|&&row| row != 0).count();
    Ok(Node { square: Square::Picture(bits), bytes: 32 * rows as u128 })
}

fn quarters(reader: &mut Reader<'_>, nodes: &[Node]) -> Result<Node> {
    let place = reader.text.place();
    let level = reader.integer("a node's level, or a leaf in '.', '*' and '$'")?;
    let Some(level) = u32::try_from(level).ok().filter(|level| (1..=HIGHEST_LEVEL).contains(level))
    else {
        return Err(reader.error_at(place, format!("found level {level}, expected 1 to {HIGHEST_LEVEL}: a larger pattern does not fit in 64-bit coordinates")));
    };
    let (mut parts, mut bytes) = ([0; 4], 0u128);
    let mut is_pictures = false;
    for part in &mut parts {
        reader.text.skip_blanks();
        let place = reader.text.place();
        let number = reader.integer("a node's number")?;
        let child = usize::try_from(number).ok().and_then(|number| nodes.get(number));
        bytes += match child {
            _ if level == 1 && (0..256).contains(&number) => 64 * u128::from(number != 0),
            _ if level == 1 => {
                return Err(reader
                    .error_at(place, format!("found {number}, expected a state from 0 to 255")));
            }
            None => {
                return Err(reader.error_at(
                    place,
                    format!(
                        "found node {number}, expected one of the {} before this line",
                        nodes.len() - 1
                    ),
                ));
            }
            Some(child) if number == 0 || child.square.level() == level - 1 => child.bytes,
            Some(child) => {
                return Err(reader.error_at(
                    place,
                    format!(
                        "found a node of level {}, expected level {}",
                        child.square.level(),
                        level - 1
                    ),
                ));
            }
        };
        is_pictures |= matches!(nodes.get(1), Some(Node { square: Square::Picture(_), .. }));
        *part = number as u32;
    }
    reader.end_line()?;
    // However full it is, a square takes no more than its bitmap and a span for each row.
    let side = 1u128 << level;
    let full = side * side / if is_pictures { 8 } else { 1 } + 64 * side;
    Ok(Node { square: Square::Quarters { level, parts }, bytes: bytes.min(full) })
}

#[derive(Clone, Copy)]
struct Placed {
    x: i64,
    node: u32,
}

/// Adds the cells of some squares of one level that lie side by side, from their top row down.
fn expand(
    reader: &mut Reader<'_>,
    nodes: &[Node],
    level: u32,
    top: i64,
    strip: &[Placed],
) -> Result<()> {
    let square = |placed: &Placed| nodes[placed.node as usize].square;
    let pictures =
        strip.iter().filter(|placed| matches!(square(placed), Square::Picture(_))).count();
    if pictures == strip.len() {
        for row in 0..8 {
            for placed in strip {
                if let Square::Picture(bits) = square(placed) {
                    reader.push_bits(
                        Point::new(placed.x, top + row),
                        u32::from((bits >> (8 * row)) as u8),
                    );
                }
            }
        }
        return Ok(());
    } else if pictures > 0 {
        return Err(reader
            .error("found leaves of both kinds, expected only pictures or only nodes of level 1"));
    }

    let half = 1 << (level - 1);
    for (first_part, y) in [(0, top), (2, top + half)] {
        let parts = strip.iter().flat_map(|placed| {
            let Square::Quarters { parts, .. } = square(placed) else {
                unreachable!("there is no picture here")
            };
            [
                Placed { x: placed.x, node: parts[first_part] },
                Placed { x: placed.x + half, node: parts[first_part + 1] },
            ]
        });
        if level == 1 {
            for cell in parts {
                reader.push(Segment {
                    start: Point::new(cell.x, y),
                    length: 1,
                    state: cell.node as u8,
                })?;
            }
        } else {
            let occupied: Vec<Placed> =
                parts.filter(|part| nodes[part.node as usize].bytes > 0).collect();
            if !occupied.is_empty() {
                expand(reader, nodes, level - 1, y, &occupied)?;
            }
        }
    }
    Ok(())
}

pub(super) fn write(out: &mut dyn Write, export: &mut Export<'_>) -> Written {
    writeln!(out, "[M2] (lifewarp)\n#R {}", export.rule_string())?;
    if export.about.generation != 0 {
        writeln!(out, "#G {}", export.about.generation)?;
    }
    export.write_notes(out, ["#C Name: ", "#C Author: ", "#C "])?;

    // In these coordinates the root's middle is (0, 0).
    let offset = export.offset_or_centred().minus(Point::new(0, 1));
    let leaf_level = if export.is_multistate { 1 } else { PICTURE_LEVEL };
    let mut tree = Tree { out, numbers: FxHashMap::default() };
    let mut squares = Vec::new();
    // The row of leaves that is being filled, each with a byte for each row or for each state.
    let mut leaves: BTreeMap<[i64; 2], u64> = BTreeMap::new();
    let mut flush = |leaves: &mut BTreeMap<[i64; 2], u64>, tree: &mut Tree<'_>| -> Written {
        for (place, bits) in std::mem::take(leaves) {
            let states = Square::Quarters {
                level: 1,
                parts: std::array::from_fn(|part| (bits >> (8 * part)) as u32 & 0xff),
            };
            squares.push((
                place,
                tree.number(if leaf_level == 1 { states } else { Square::Picture(bits) })?,
            ));
        }
        Ok(())
    };
    export.each_slab(|cells| {
        for (cell, state) in cells.iter() {
            let Point { x, y } = cell.plus(offset);
            if leaves.first_key_value().is_some_and(|([row, _], _)| *row != y >> leaf_level) {
                flush(&mut leaves, &mut tree)?;
            }
            let bit =
                if leaf_level == 1 { 16 * (y & 1) + 8 * (x & 1) } else { 8 * (y & 7) + (x & 7) };
            *leaves.entry([y >> leaf_level, x >> leaf_level]).or_default() |=
                u64::from(state) << bit;
        }
        Ok(())
    })?;
    flush(&mut leaves, &mut tree)?;

    for level in leaf_level + 1.. {
        // Golly wants a root above the leaves of either kind.
        let is_root = level > PICTURE_LEVEL
            && squares
                .iter()
                .all(|(place, _)| place.iter().all(|coordinate| (-1..=0).contains(coordinate)));
        let mut parents: BTreeMap<[i64; 2], [u32; 4]> = BTreeMap::new();
        for (place, number) in squares {
            let [y, x] = place.map(|coordinate| coordinate + i64::from(is_root));
            parents.entry([y >> 1, x >> 1]).or_default()[(2 * (y & 1) + (x & 1)) as usize] = number;
        }
        squares = parents
            .into_iter()
            .map(|(place, parts)| Ok((place, tree.number(Square::Quarters { level, parts })?)))
            .collect::<std::io::Result<_>>()?;
        if is_root {
            break;
        }
    }
    Ok(())
}

/// The nodes written so far.
struct Tree<'a> {
    out: &'a mut dyn Write,
    numbers: FxHashMap<Square, u32>,
}

impl Tree<'_> {
    /// The node's number. It is written out if it is new.
    fn number(&mut self, square: Square) -> std::io::Result<u32> {
        let next = self.numbers.len() as u32 + 1;
        let Entry::Vacant(entry) = self.numbers.entry(square) else {
            return Ok(self.numbers[&square]);
        };
        match square {
            Square::Quarters { level, parts: [a, b, c, d] } => {
                writeln!(self.out, "{level} {a} {b} {c} {d}")?
            }
            Square::Picture(bits) => {
                let rows = &bits.to_le_bytes()[..8 - bits.leading_zeros() as usize / 8];
                let symbols = |&row: &u8| {
                    (0..8 - row.leading_zeros())
                        .map(move |x| if row >> x & 1 == 1 { '*' } else { '.' })
                        .chain(['$'])
                };
                writeln!(self.out, "{}", rows.iter().flat_map(symbols).collect::<String>())?;
            }
        }
        Ok(*entry.insert(next))
    }
}
