//! Reading a macrocell file, into cells or into a tree.

use super::building::tree_of;
use super::item::Item;
use crate::error::Result;
use crate::format::detect::starts_with_any_case;
use crate::format::reader::Reader;
use crate::format::rules;
use crate::format::scanner::Location;
use crate::life::tree::Root;
use crate::life::{CellRun, Point};

/// A pattern that takes at most this many bytes as cells is expanded, rather than kept as a tree.
const MAX_BYTES_TO_EXPAND: u128 = 1 << 18;
/// The highest level that can be expanded into cells. Such a root reaches past [`Point::LIMIT`],
/// but its coordinates still fit in 64 bits.
const MAX_EXPANDABLE_LEVEL: u32 = 62;

#[derive(Clone, Copy)]
struct Node {
    square: Item,
    /// An upper bound on the memory that the node takes as cells. It is 0 only if the node is
    /// empty.
    bytes: u128,
}

pub(in crate::format) fn read(reader: &mut Reader<'_>) -> Result<()> {
    let mut table = None;
    read_to_the_signature(reader, &mut table)?;
    // Node 0 is empty space at any level.
    let mut nodes = vec![Node { square: Item::Picture(0), bytes: 0 }];
    while let Some(symbol) = reader.text.skip_space() {
        match symbol {
            b'#' => comment_line(reader, &mut table)?,
            b'@' => {
                let (place, heading) = (reader.text.place(), reader.text.line());
                reader.trailing_rule(heading, place)?;
            }
            b'.' | b'*' | b'$' => nodes.push(read_leaf(reader)?),
            _ => nodes.push(quarters(reader, &nodes)?),
        }
        reader.text.segments += u64::from(symbol != b'#' && nodes.len() % 8 == 0);
        reader.check_memory(size_of_val(&*nodes) as u128)?;
    }
    if let Some(EmbeddedTable { text, place }) = table {
        reader.embedded_rule(&text, place)?;
    }
    let root = nodes.len() - 1;
    let mut has_parent = vec![false; nodes.len()];
    for node in &nodes {
        if let Item::Quarters { level: 2.., parts } = node.square {
            for part in parts {
                has_parent[part as usize] = true;
            }
        }
    }
    let level = nodes[root].square.level();
    // Children come before their parents, so a truncated file has parentless nodes at least as
    // large as its last one. Smaller unused nodes are harmless.
    if (1..root).any(|node| !has_parent[node] && nodes[node].square.level() >= level) {
        return Err(reader.error(
            "found the end of the file, expected a node that joins those so far: the file is cut off",
        ));
    }
    if reader.options.keeps_trees
        && (nodes[root].bytes > MAX_BYTES_TO_EXPAND || level >= MAX_EXPANDABLE_LEVEL)
    {
        let items: Vec<Item> = nodes.into_iter().map(|node| node.square).collect();
        let tree = tree_of(&items, reader.options.max_memory)?;
        reader.pattern = std::mem::take(&mut reader.pattern).with_tree(tree);
        return Ok(());
    } else if level > MAX_EXPANDABLE_LEVEL {
        return Err(reader.error(format!(
            "found level {level}, expected at most {MAX_EXPANDABLE_LEVEL}: a larger pattern does not fit in 64-bit coordinates, and can only be run from its file"
        )));
    }
    // A few lines can describe more cells than any memory holds, so check before expanding.
    reader.check_memory(nodes[root].bytes)?;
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

/// Reads the comments above the line that starts with `[M2]`, and that line.
fn read_to_the_signature(reader: &mut Reader<'_>, table: &mut Option<EmbeddedTable>) -> Result<()> {
    while let Some(symbol) = reader.text.skip_space() {
        if symbol == b'#' {
            comment_line(reader, table)?;
            continue;
        }
        let line = reader.text.line();
        if starts_with_any_case(&line, "[M2]") {
            break;
        }
        reader.labelled_comment(line.strip_prefix('!').unwrap_or(&line));
    }
    Ok(())
}

/// The text of a `.rule` file that is embedded with `#T` before each line. Golly reads those lines
/// as comments.
struct EmbeddedTable {
    text: String,
    place: Location,
}

/// Reads a line that starts with `#`.
fn comment_line(reader: &mut Reader<'_>, table: &mut Option<EmbeddedTable>) -> Result<()> {
    let place = reader.text.place();
    let line = reader.text.line();
    let (tag, text) = line.split_once([' ', '\t']).unwrap_or((&line, ""));
    match tag {
        "#R" => reader.set_rule(text, place)?,
        "#G" => reader.set_generation(text, place)?,
        "#N" => reader.set_name(text),
        "#O" => reader.set_author(text),
        "#C" | "#c" | "#D" => reader.labelled_comment(&line[2..]),
        "#T" if table.is_some() || text.starts_with("@RULE") => {
            let table = table.get_or_insert(EmbeddedTable { text: String::new(), place });
            if table.text.len() as u64 <= rules::MAX_FILE_BYTES {
                table.text.extend([text, "\n"]);
            }
        }
        "#FRAMES" | "#FRAME" => return Err(reader.error_at(place, "found a timeline, which is not supported: delete it in Golly and save the pattern again")),
        _ => reader.comment(&line[1..]),
    }
    Ok(())
}

/// Reads a two-state leaf, such as `.*$..*$***$`.
fn read_leaf(reader: &mut Reader<'_>) -> Result<Node> {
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
    Ok(Node { square: Item::Picture(bits), bytes: 32 * rows as u128 })
}

/// Reads a node's level and its four children, which must be among `nodes`.
fn quarters(reader: &mut Reader<'_>, nodes: &[Node]) -> Result<Node> {
    let place = reader.text.place();
    let level = reader.integer("a node's level, or a leaf in '.', '*' and '$'")?;
    let Some(level) =
        u32::try_from(level).ok().filter(|level| (1..=Root::MAX_LEVEL).contains(level))
    else {
        return Err(reader
            .error_at(place, format!("found level {level}, expected 1 to {}", Root::MAX_LEVEL)));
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
        is_pictures |= matches!(nodes.get(1), Some(Node { square: Item::Picture(_), .. }));
        *part = number as u32;
    }
    reader.end_line()?;
    // Even a full node takes no more than its bitmap and one span for each row.
    let side = 1u128 << level.min(MAX_EXPANDABLE_LEVEL);
    let full = side * side / if is_pictures { 8 } else { 1 } + 64 * side;
    Ok(Node { square: Item::Quarters { level, parts }, bytes: bytes.min(full) })
}

/// A node with the x coordinate of its left edge.
#[derive(Clone, Copy)]
struct Placed {
    x: i64,
    node: u32,
}

/// Appends the cells of `strip`, a row of nodes of this level whose top edge is at y = `top`. The
/// upper halves of all the nodes are expanded before the lower halves, which yields reading order.
fn expand(
    reader: &mut Reader<'_>,
    nodes: &[Node],
    level: u32,
    top: i64,
    strip: &[Placed],
) -> Result<()> {
    let square = |placed: &Placed| nodes[placed.node as usize].square;
    let pictures = strip.iter().filter(|placed| matches!(square(placed), Item::Picture(_))).count();
    if pictures == strip.len() {
        for row in 0..8 {
            for placed in strip {
                if let Item::Picture(bits) = square(placed) {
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
            let Item::Quarters { parts, .. } = square(placed) else {
                unreachable!("there is no picture here")
            };
            [
                Placed { x: placed.x, node: parts[first_part] },
                Placed { x: placed.x + half, node: parts[first_part + 1] },
            ]
        });
        if level == 1 {
            for cell in parts {
                reader.push(CellRun {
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
