//! Writing a macrocell file.

use std::collections::hash_map::Entry;
use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::item::{Item, PICTURE_LEVEL};
use crate::format::writer::Export;
use crate::life::Point;
use crate::life::tree::{Leaf, NodeContent, NodeStore, Root, Tree};
use crate::platform::files::Written;
use crate::platform::memory;

pub(in crate::format) fn write(out: &mut dyn Write, export: &mut Export<'_>) -> Written {
    writeln!(out, "[M2] (lifewarp)\n#R {}", export.rule_string())?;
    if export.about.generation != 0 {
        writeln!(out, "#G {}", export.about.exact_generation())?;
    }
    export.write_notes(out, ["#C Name: ", "#C Author: ", "#C "])?;
    export.write_randomness(out)?;

    // The format puts the root's centre at (0, 1), and a tree has it at (0, 0).
    let offset = export.offset_or_centred().minus(Point::new(0, 1));
    let mut numbering =
        Numbering { out, numbers: FxHashMap::default(), has_states: export.is_multistate };
    let tree = match export.source.tree() {
        Some(tree) => tree.moved(offset)?,
        None => {
            let mut tree = Tree { node_store: NodeStore::new(memory::budget()), root: Root::EMPTY };
            export.each_slab(|cells| {
                let slab = tree.node_store.tree_of(&cells.moved(offset))?;
                tree.root = tree.node_store.merged(tree.root, slab)?;
                Ok(())
            })?;
            tree
        }
    };
    tree.view().each_node(&mut |content| match content {
        NodeContent::Leaf(leaf) => numbering.number_part_of(leaf, Leaf::LEVEL, [0, 0]),
        NodeContent::Node { level, quarters } => {
            numbering.number(Item::Quarters { level, parts: quarters })
        }
    })?;
    Ok(export.write_table(out, "#T ")?)
}

/// Writes each distinct node once, and remembers its number.
struct Numbering<'a> {
    out: &'a mut dyn Write,
    numbers: FxHashMap<Item, u32>,
    /// Whether the leaves are level-1 nodes of states, rather than 8×8 pictures.
    has_states: bool,
}

impl Numbering<'_> {
    /// Writes the square of this level whose top-left corner is at (`x`, `y`) in `leaf`, and
    /// returns its node number. At level 0 it returns the cell's state.
    fn number_part_of(&mut self, leaf: &[Leaf], level: u32, [x, y]: [usize; 2]) -> io::Result<u32> {
        if level == 0 {
            return Ok(leaf.iter().rfold(0, |higher, plane| 2 * higher + (plane.row(y) >> x & 1)));
        } else if level == PICTURE_LEVEL && !self.has_states {
            let bits =
                u64::from_le_bytes(std::array::from_fn(|row| (leaf[0].row(y + row) >> x) as u8));
            return if bits == 0 { Ok(0) } else { self.number(Item::Picture(bits)) };
        }
        let (mut parts, half) = ([0; 4], 1 << (level - 1));
        for (index, part) in parts.iter_mut().enumerate() {
            *part =
                self.number_part_of(leaf, level - 1, [x + index % 2 * half, y + index / 2 * half])?;
        }
        if parts == [0; 4] { Ok(0) } else { self.number(Item::Quarters { level, parts }) }
    }

    /// Returns the node's number, first writing its line if it is new.
    fn number(&mut self, item: Item) -> io::Result<u32> {
        let next = self.numbers.len() as u32 + 1;
        let Entry::Vacant(entry) = self.numbers.entry(item) else {
            return Ok(self.numbers[&item]);
        };
        match item {
            Item::Quarters { level, parts: [a, b, c, d] } => {
                writeln!(self.out, "{level} {a} {b} {c} {d}")?
            }
            Item::Picture(bits) => {
                let mut line = String::new();
                for row in &bits.to_le_bytes()[..8 - bits.leading_zeros() as usize / 8] {
                    let symbol = |x| if row >> x & 1 == 1 { '*' } else { '.' };
                    line.extend((0..8 - row.leading_zeros()).map(symbol).chain(['$']));
                }
                writeln!(self.out, "{line}")?;
            }
        }
        Ok(*entry.insert(next))
    }
}
