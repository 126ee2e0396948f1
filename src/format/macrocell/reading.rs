//! Reading a macrocell file into a tree, which is expanded into cells unless it is large.

use super::building::tree_of;
use super::item::Item;
use crate::error::Result;
use crate::format::reader::Reader;
use crate::format::rules;
use crate::format::scanner::{Location, starts_with_any_case};
use crate::life::tree::Root;

/// A pattern that takes at most this many bytes as cells is expanded, rather than kept as a tree.
const MAX_BYTES_TO_EXPAND: u128 = 1 << 18;
/// The highest level that can be expanded into cells. Such a root reaches past `Point::LIMIT`,
/// but its coordinates still fit in 64 bits.
const MAX_EXPANDABLE_LEVEL: u32 = 62;

#[derive(Clone, Copy)]
struct Node {
    item: Item,
    /// An upper bound on the memory that the node takes as cells.
    bytes: u128,
}

pub(in crate::format) fn read(reader: &mut Reader<'_>) -> Result<()> {
    let mut table = None;
    read_to_the_signature(reader, &mut table)?;
    // Node 0 is empty space at any level.
    let mut nodes = vec![Node { item: Item::Picture(0), bytes: 0 }];
    while let Some(symbol) = reader.text.skip_space() {
        match symbol {
            b'#' => comment_line(reader, &mut table)?,
            b'@' => {
                let (place, heading) = (reader.text.place(), reader.text.line());
                reader.trailing_rule(heading, place)?;
            }
            b'.' | b'*' | b'$' => nodes.push(read_leaf(reader)?),
            _ => nodes.push(read_node(reader, &nodes)?),
        }
        reader.text.runs += u64::from(symbol != b'#' && nodes.len() % 8 == 0);
        reader.check_memory(size_of_val(&*nodes) as u128)?;
    }
    if let Some(EmbeddedTable { text, place }) = table {
        reader.embedded_rule(&text, place)?;
    }
    let root = nodes.len() - 1;
    let mut has_parent = vec![false; nodes.len()];
    for node in &nodes {
        if let Item::Quarters { level: 2.., parts } = node.item {
            for part in parts {
                has_parent[part as usize] = true;
            }
        }
    }
    let level = nodes[root].item.level();
    // Children come before their parents, so a truncated file has parentless nodes at least as
    // large as its last one. Smaller unused nodes are harmless.
    if (1..root).any(|node| !has_parent[node] && nodes[node].item.level() >= level) {
        return Err(reader.error(
            "found the end of the file, expected a node that joins those so far: the file is cut off",
        ));
    }
    let bytes = nodes[root].bytes;
    let is_large = bytes > MAX_BYTES_TO_EXPAND || level >= MAX_EXPANDABLE_LEVEL;
    let items: Vec<Item> = nodes.into_iter().map(|node| node.item).collect();
    if reader.options.keeps_trees && is_large {
        let tree = tree_of(items, reader.options.max_memory)?;
        reader.pattern = std::mem::take(&mut reader.pattern).with_tree(tree);
        return Ok(());
    } else if level > MAX_EXPANDABLE_LEVEL {
        return Err(reader.error(format!(
            "found level {level}, expected at most {MAX_EXPANDABLE_LEVEL}: a larger pattern does not fit in 64-bit coordinates, and can only be run from its file"
        )));
    } else if items.iter().any(|item| item.level() == 1)
        && items[1..].iter().any(|item| matches!(item, Item::Picture(_)))
    {
        let problem = "found leaves of both kinds, expected only pictures or only nodes of level 1";
        return Err(reader.error(problem));
    }
    // A few lines can describe more cells than any memory holds, so check before expanding.
    reader.check_memory(bytes)?;
    // The tree takes about as much memory as the list of nodes, which was within the limit.
    reader.pattern.cells = tree_of(items, None)?.view().cells();
    if let Some(bbox) = reader.pattern.cells.bbox() {
        bbox.checked().map_err(|error| reader.error(error.to_string()))?;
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
    Ok(Node { item: Item::Picture(bits), bytes: 32 * rows as u128 })
}

/// Reads a node's level and its four children, which must be among `nodes`.
fn read_node(reader: &mut Reader<'_>, nodes: &[Node]) -> Result<Node> {
    let place = reader.text.place();
    let level = reader.integer("a node's level, or a leaf in '.', '*' and '$'")?;
    if !(1..=Root::MAX_LEVEL.into()).contains(&level) {
        let problem = format!("found level {level}, expected 1 to {}", Root::MAX_LEVEL);
        return Err(reader.error_at(place, problem));
    }
    let (level, mut parts, mut bytes) = (level as u32, [0; 4], 0);
    for part in &mut parts {
        reader.text.skip_blanks();
        let (place, number) = (reader.text.place(), reader.integer("a node's number")?);
        bytes += bytes_of_child(nodes, level, number).map_err(|why| reader.error_at(place, why))?;
        *part = number as u32;
    }
    reader.end_line()?;
    // Even a full node takes no more than its bitmap and one span for each row.
    let side = 1u128 << level.min(MAX_EXPANDABLE_LEVEL);
    let is_two_state = matches!(nodes.get(1), Some(Node { item: Item::Picture(_), .. }));
    let full = side * side / if is_two_state { 8 } else { 1 } + 64 * side;
    Ok(Node { item: Item::Quarters { level, parts }, bytes: bytes.min(full) })
}

/// Checks that `number` can be a child of a node of this level, and returns its [`Node::bytes`].
fn bytes_of_child(nodes: &[Node], level: u32, number: i64) -> Result<u128, String> {
    match (level, number) {
        (_, 0) => return Ok(0),
        (1, 1..256) => return Ok(64),
        (1, _) => return Err(format!("found {number}, expected a state from 0 to 255")),
        _ => {}
    }
    let Some(child) = usize::try_from(number).ok().and_then(|number| nodes.get(number)) else {
        let count = nodes.len() - 1;
        return Err(format!("found node {number}, expected one of the {count} before this line"));
    };
    match child.item.level() {
        found if found == level - 1 => Ok(child.bytes),
        found => Err(format!("found a node of level {found}, expected level {}", level - 1)),
    }
}
