//! Parsing a `@TREE` section, which lists a decision tree with one node on each line.
//!
//! A line is the node's depth and then one entry for each state. At depth 1 the entries are
//! results, and above that they are the numbers of earlier nodes. The last node is the root.

use super::lines::Section;
use super::tree_builder::TreeBuilder;
use crate::error::Result;
use crate::life::Point;
use crate::life::rule::DecisionTree;

/// The cells that the tree tests, from the root down. With four neighbours, the first four are
/// skipped.
const ORDER: [[i64; 2]; 9] =
    [[-1, -1], [1, -1], [-1, 1], [1, 1], [0, -1], [-1, 0], [1, 0], [0, 1], [0, 0]];

struct ListedNode {
    depth: usize,
    branch: u32,
}

pub(super) fn read(section: &Section<'_>) -> Result<DecisionTree> {
    let mut lines = section.content().peekable();
    let (mut states, mut neighbours, mut count) = (None, None, None);
    while let Some(line) = lines.next_if(|line| line.text.contains('=')) {
        let (key, value) = line.text.split_once('=').unwrap_or_default();
        match (key.trim(), value.trim()) {
            ("num_states", value) => states = Some(line.states(value)?),
            ("num_neighbors", value @ ("4" | "8")) => neighbours = value.parse::<usize>().ok(),
            ("num_nodes", value) => {
                count = Some(line.number_below(value, 1 << 24, "a number of nodes")? as usize)
            }
            _ => {
                let expected = "num_states, num_nodes, or num_neighbors of 4 or 8";
                return Err(line.unexpected(line.text, expected));
            }
        }
    }
    let (Some(states), Some(neighbours), Some(count)) = (states, neighbours, count) else {
        return Err(section.heading.error("a tree begins with num_states=, num_neighbors= and num_nodes=, and one of them is missing"));
    };
    let (mut builder, mut nodes, mut last_line) =
        (TreeBuilder::new(states), Vec::<ListedNode>::new(), section.heading);
    for line in lines {
        let words: Vec<&str> = line.text.split_whitespace().collect();
        if words.len() != builder.states + 1 {
            let problem =
                format!("found {} numbers, expected a depth and {states} entries", words.len());
            return Err(line.error(problem));
        }
        let depth = line.number_below(words[0], neighbours + 2, "a depth")? as usize;
        if depth == 0 {
            return Err(line.unexpected(words[0], "a depth of 1 or more"));
        }
        let entry = |(centre, word): (u32, &&str)| {
            if depth == 1 {
                let state = line.number_below(word, states.into(), "a state")?;
                return Ok(if state == centre { DecisionTree::SAME } else { state });
            }
            let child =
                &nodes[line.number_below(word, nodes.len(), "an earlier node's number,")? as usize];
            (child.depth + 1 == depth)
                .then_some(child.branch)
                .ok_or_else(|| line.unexpected(word, "a node whose depth is one less"))
        };
        let entries = (0..).zip(&words[1..]).map(entry).collect::<Result<Vec<u32>>>()?;
        let branch = builder.node(&entries).map_err(|why| line.error(why))?;
        nodes.push(ListedNode { depth, branch });
        last_line = line;
    }
    match nodes.last() {
        Some(root) if nodes.len() == count && root.depth == neighbours + 1 => Ok(builder.finish(
            root.branch,
            ORDER[8 - neighbours..].iter().map(|&[x, y]| Point::new(x, y)).collect(),
        )),
        _ => Err(last_line.error(format!(
            "the tree ends after {} nodes, but should have {count}, the last of depth {}",
            nodes.len(),
            neighbours + 1
        ))),
    }
}
