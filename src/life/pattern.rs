//! [`Pattern`]: the contents of a pattern file, whatever its format.
//!
//! A pattern's *frame* is the rectangle that its file declares, such as `x = 3, y = 3` in RLE. It
//! may be larger than the bounding box of the cells.

use std::sync::Arc;

use num_bigint::BigUint;

use super::rule::{B0Mode, HistoryStates};
use super::tree::Tree;
use super::{Cells, Point, Rect, Rule, Universe};
use crate::error::{Error, Result};

/// Cells, together with what a file records about them, such as their rule and their position.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pattern {
    /// The cells, relative to the top-left corner of the pattern's frame.
    pub cells: Cells,
    /// The frame's width as the file declares it, or 0. It decides how the pattern is centred.
    pub width: u64,
    /// The frame's height as the file declares it, or 0.
    pub height: u64,
    /// Where the frame's corner is, in Golly's coordinates: on a finite grid (0, 0) is the middle.
    pub position: Option<Point>,
    /// The rule, if the file names one. Under a rule with B0, `cells` are those that differ from
    /// the background, unless they come from a run or a checkpoint in [`B0Mode::Literal`].
    pub rule: Option<Rule>,
    /// The grid, if the file names one.
    pub universe: Option<Universe>,
    /// The generation that the cells belong to.
    pub generation: u64,
    /// The pattern's name.
    pub name: Option<String>,
    /// Who found it.
    pub author: Option<String>,
    /// Comments, a line each.
    pub comments: Vec<String>,
    /// What the reader had to assume or leave out.
    pub warnings: Vec<String>,
    /// The cells as a quadtree, in Golly's coordinates. When this is set, `cells` is empty. A
    /// reader sets it only if the caller asked to keep a tree.
    pub(crate) tree: Option<Arc<Tree>>,
    /// The amount by which the generation exceeds `u64::MAX`. It counts only while `generation` is
    /// `u64::MAX`.
    pub(crate) beyond: BigUint,
    /// Whether `cells` are the live cells even though the rule has B0.
    pub(crate) is_literal: bool,
    /// Whether the pattern came from an array or an image, whose size can serve as the grid's.
    pub(crate) is_an_array: bool,
}

impl Pattern {
    /// A pattern from one byte a cell, row after row, `width` cells to a row. 0 is dead.
    pub fn from_slice(states: &[u8], width: usize) -> Result<Self> {
        if width == 0 || !states.len().is_multiple_of(width) {
            return Err(Error::input(format!(
                "{} cells do not make whole rows of {width}",
                states.len()
            )));
        }
        let frame = Rect::new(0, 0, width as u64, (states.len() / width) as u64);
        let cells = Cells::from_states(frame, states);
        Ok(Self { cells, width: frame.width, height: frame.height, ..Self::default() })
    }

    /// Replaces the cells. The new ones are in the simulation's coordinates, in which a finite
    /// grid's top-left cell is (0, 0), and the position is converted to Golly's.
    pub(crate) fn with_cells_of_grid(self, cells: Cells) -> Self {
        let Self { cells, width, height, position, .. } = cells.into();
        let origin = self.universe.unwrap_or_default().golly_origin();
        Self { cells, width, height, position: position.map(|corner| corner.minus(origin)), ..self }
    }

    /// Sets the cells from a quadtree. If the tree reaches past the coordinate limit, the pattern
    /// gets no frame and no position.
    pub(crate) fn with_tree(self, tree: Tree) -> Self {
        let frame = tree
            .view()
            .extent()
            .and_then(|extent| extent.rect())
            .filter(|_| tree.view().is_within_limit());
        let (width, height) = frame.map_or((0, 0), |frame| (frame.width, frame.height));
        Self { width, height, position: frame.map(Rect::corner), tree: Some(tree.into()), ..self }
    }

    /// Changes the pattern's rule. History and Super states that the new rule lacks are converted
    /// to states that it has. The synchrony and the noise stay, if it can have them.
    pub(crate) fn under(mut self, rule: Rule) -> Result<Self> {
        if let Some(new_state) = self.states_under(rule) {
            self.cells = self.cells.with_states(new_state);
            if let Some(tree) = self.tree.take() {
                self = self.with_tree(tree.view().with_states(new_state)?);
            }
        }
        let is_literal = self.b0() == B0Mode::Literal && rule.has_b0();
        let rule = rule.keeping_randomness_of(self.rule.unwrap_or_default());
        Ok(Self { rule: Some(rule), is_literal, ..self })
    }

    /// How to read the cells under a rule with B0. They are relative to the background only if the
    /// pattern's own rule has B0, and can be run that way.
    pub(crate) fn b0(&self) -> B0Mode {
        let has_a_background = |rule: Rule| rule.has_b0() && rule.runs_on_infinite_plane();
        match !self.is_literal && self.rule.is_some_and(has_a_background) {
            true => B0Mode::Relative,
            false => B0Mode::Literal,
        }
    }

    /// An empty pattern that records the rule, the universe and the B0 mode of a run.
    pub(crate) fn for_a_run(rule: Rule, universe: Universe) -> Self {
        Self {
            rule: Some(rule.as_written()),
            universe: universe.unless_plane(),
            is_literal: rule.b0_on(universe) == Some(B0Mode::Literal),
            ..Self::default()
        }
    }

    /// The conversion of states that a change to `rule` needs, or `None` if it needs none.
    pub(crate) fn states_under(&self, rule: Rule) -> Option<fn(u8) -> u8> {
        self.rule?.states_under(rule)
    }

    /// A warning if a change to `rule` would remove History's boundary cells. Unlike the other
    /// extra states, these affect how the live cells evolve.
    pub(crate) fn warning_under(&self, rule: Rule) -> Option<String> {
        let is_dropped = self.states_under(rule)?(HistoryStates::BOUNDARY) == 0;
        let has_boundary = || match &self.tree {
            Some(tree) => tree.view().holds_state(HistoryStates::BOUNDARY),
            None => self.cells.runs().any(|run| run.state == HistoryStates::BOUNDARY),
        };
        (is_dropped && has_boundary()).then(|| {
            format!(
                "under {rule} the pattern's boundary cells (state 6) are dead cells, and no longer kill what touches them"
            )
        })
    }

    /// The generation, which may exceed 64 bits.
    pub(crate) fn exact_generation(&self) -> BigUint {
        // `generation` is public, so a caller may have lowered it and left `beyond` stale.
        if self.generation == u64::MAX {
            &self.beyond + self.generation
        } else {
            self.generation.into()
        }
    }

    pub(crate) fn highest_state(&self) -> u8 {
        match &self.tree {
            Some(tree) => tree.view().highest_state(),
            None => self.cells.highest_state(),
        }
    }

    /// The bounding box of the cells, relative to the frame's top-left corner.
    pub(crate) fn bbox(&self) -> Option<Rect> {
        match self.tree {
            Some(_) => self.position.map(|_| self.frame()),
            None => self.cells.bbox(),
        }
    }

    /// The declared frame, grown to the right and down to hold every cell.
    pub(crate) fn frame(&self) -> Rect {
        let bbox = self.cells.bbox().unwrap_or(Rect::new(0, 0, 0, 0));
        let side =
            |declared: u64, used: i64| declared.min(Point::LIMIT as u64).max(used.max(0) as u64);
        Rect::new(0, 0, side(self.width, bbox.right()), side(self.height, bbox.bottom()))
    }
}

impl From<Cells> for Pattern {
    /// A pattern whose frame is the bounding box of `cells`, and whose position is where they are.
    fn from(cells: Cells) -> Self {
        let Some(bbox) = cells.bbox() else { return Self::default() };
        Self {
            cells: cells.moved(bbox.corner().negated()),
            width: bbox.width,
            height: bbox.height,
            position: Some(bbox.corner()),
            ..Self::default()
        }
    }
}
