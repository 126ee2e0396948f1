//! What the writers of all formats share: a [`Source`] of cells, and the [`Export`] that describes
//! them.

use std::io::{self, Write};

use super::rules::is_known_to_golly;
use crate::error::printable;
use crate::life::rule::RuleTable;
use crate::life::tree::TreeView;
use crate::life::{Cells, Pattern, Point, Rect, Universe};
use crate::platform::files::Written;

/// Cells that can be visited in reading order without all being in memory.
pub(crate) trait Source {
    /// Calls `visit` on successive bands of whole rows, from the top down.
    fn each_slab(&mut self, visit: &mut dyn FnMut(&Cells) -> Written) -> Written;

    /// The same cells as a quadtree, if the source stores them that way.
    fn tree(&mut self) -> Option<TreeView<'_>> {
        None
    }
}

impl Source for &Cells {
    fn each_slab(&mut self, visit: &mut dyn FnMut(&Cells) -> Written) -> Written {
        visit(self)
    }
}

/// Everything that a writer needs to save a pattern.
pub(crate) struct Export<'a> {
    /// The rule, grid, generation and comments. This pattern's own cells are ignored.
    pub about: &'a Pattern,
    pub source: &'a mut dyn Source,
    /// A rectangle that contains all the source's cells, in the source's coordinates.
    pub frame: Rect,
    /// The offset from the source's coordinates to Golly's, if the pattern has a position.
    pub offset: Option<Point>,
    pub is_multistate: bool,
}

impl<'a> Export<'a> {
    pub fn of(pattern: &'a Pattern, source: &'a mut dyn Source) -> Self {
        let is_multistate =
            pattern.rule.is_some_and(|rule| rule.states() > 2) || pattern.cells.highest_state() > 1;
        let frame =
            pattern.cells.bbox().map_or(pattern.frame(), |bbox| pattern.frame().union(bbox));
        Self { about: pattern, source, frame, offset: pattern.position, is_multistate }
    }

    pub(super) fn each_slab(&mut self, mut visit: impl FnMut(&Cells) -> Written) -> Written {
        self.source.each_slab(&mut visit)
    }

    /// The frame's top-left corner in Golly's coordinates, if the pattern has a position.
    pub(super) fn position(&self) -> Option<Point> {
        self.offset.map(|offset| self.frame.corner().plus(offset))
    }

    /// The offset, for formats that cannot leave it out. A pattern with no position is centred on a
    /// finite grid, and left where it is on the plane.
    pub(super) fn offset_or_centred(&self) -> Point {
        let is_finite = self.about.universe.and_then(Universe::unless_plane).is_some();
        self.offset.unwrap_or(if is_finite {
            self.frame.middle().negated()
        } else {
            Point::default()
        })
    }

    pub(super) fn rule_string(&self) -> String {
        let rule = self.about.rule.unwrap_or_default();
        match self.about.universe.and_then(Universe::unless_plane) {
            Some(universe) => format!("{rule}:{universe}"),
            None => rule.to_string(),
        }
    }

    /// The rule table to embed in the file, if whoever opens it may not have that table.
    fn table_to_embed(&self) -> Option<&'static RuleTable> {
        self.about.rule.filter(|&rule| !is_known_to_golly(rule))?.as_table()
    }

    /// Writes the rule table if it needs to be embedded, with `prefix` before each line.
    pub(super) fn write_table(&self, out: &mut dyn Write, prefix: &str) -> io::Result<()> {
        let lines = self.table_to_embed().into_iter().flat_map(|table| table.text.lines());
        lines
            .map(str::trim_start)
            .skip_while(|line| !line.starts_with("@RULE"))
            .try_for_each(|line| writeln!(out, "{prefix}{line}"))
    }

    /// Writes the name, the author and the comments, each line after the prefix for its kind.
    pub(super) fn write_notes(
        &self,
        out: &mut dyn Write,
        [name, author, comment]: [&str; 3],
    ) -> io::Result<()> {
        let Pattern { name: named, author: by, comments, .. } = self.about;
        let notes =
            named.iter().map(|text| (name, text)).chain(by.iter().map(|text| (author, text)));
        for (prefix, text) in notes.chain(comments.iter().map(|text| (comment, text))) {
            for line in text.split('\n') {
                // A reader drops one space after the prefix.
                let space = if line.starts_with(' ') && !prefix.ends_with(' ') { " " } else { "" };
                writeln!(out, "{}", format!("{prefix}{space}{}", printable(line)).trim_end())?;
            }
        }
        Ok(())
    }
}
