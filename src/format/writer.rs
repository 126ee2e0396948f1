//! What the writers of all formats share: a [`Source`] of cells, and the [`Export`] that describes
//! them.

use std::io::{self, Write};

use super::rules::is_known_to_golly;
use crate::error::printable;
use crate::life::tree::TreeView;
use crate::life::{Cells, Pattern, Point, Rect, Rule, Universe};
use crate::platform::files::Written;

/// With a colon, starts the comment that holds a pattern's synchrony, noise and seed.
pub(super) const RANDOMNESS_LABEL: &str = "lifewarp";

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

    /// The offset, for formats that cannot leave it out. A pattern with no position is centred on a
    /// finite grid, and left where it is on the plane.
    pub(super) fn offset_or_centred(&self) -> Point {
        match (self.offset, self.about.universe.and_then(Universe::unless_plane)) {
            (Some(offset), _) => offset,
            (None, Some(_)) => self.frame.middle().negated(),
            (None, None) => Point::default(),
        }
    }

    pub(super) fn rule_string(&self) -> String {
        let rule = self.about.rule.unwrap_or_default();
        let rule = format!("{rule}{}", rule.lifeviewer_suffix().unwrap_or_default());
        match self.about.universe.and_then(Universe::unless_plane) {
            Some(universe) => format!("{rule}:{universe}"),
            None => rule,
        }
    }

    /// Writes a random rule's synchrony, noise and seed, as a comment that other programs pass over.
    pub(super) fn write_randomness(&self, out: &mut dyn Write) -> io::Result<()> {
        match self.about.rule.and_then(Rule::randomness) {
            Some(randomness) => writeln!(out, "#C {RANDOMNESS_LABEL}: {randomness}"),
            None => Ok(()),
        }
    }

    /// Embeds the rule's table, with `prefix` before each line, if whoever opens the file may not
    /// have that table.
    pub(super) fn write_table(&self, out: &mut dyn Write, prefix: &str) -> io::Result<()> {
        let unknown = self.about.rule.filter(|&rule| !is_known_to_golly(rule));
        let text = unknown.and_then(Rule::as_table).map_or("", |table| &table.text);
        for line in text.lines().map(str::trim_start).skip_while(|line| !line.starts_with("@RULE"))
        {
            writeln!(out, "{prefix}{line}")?;
        }
        Ok(())
    }

    /// Writes the name, the author and the comments, each line after the prefix for its kind.
    pub(super) fn write_notes(&self, out: &mut dyn Write, prefixes: [&str; 3]) -> io::Result<()> {
        let Pattern { name, author, comments, .. } = self.about;
        for (prefix, notes) in
            prefixes.into_iter().zip([name.as_slice(), author.as_slice(), comments])
        {
            for line in notes.iter().flat_map(|text| text.split('\n')) {
                // A reader drops one space after the prefix.
                let space = if line.starts_with(' ') && !prefix.ends_with(' ') { " " } else { "" };
                writeln!(out, "{}", format!("{prefix}{space}{}", printable(line)).trim_end())?;
            }
        }
        Ok(())
    }
}
