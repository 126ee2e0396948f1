//! Cells that have been copied from the grid or a file, and the modes in which they can be pasted.

use crate::engine::Options;
use crate::error::{Error, Result};
use crate::life::{Cells, Pattern, Point, Rect, Rule, Turn};
use crate::numbers::grouped;
use crate::simulation::{InitialCells, ResolvedStart, Simulation, check_states};

/// The most live cells in a clip. They are copied and rotated one at a time.
const MAX_CLIP_CELLS: u64 = 20_000_000;

/// How a clip's cells are combined with those under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PasteMode {
    Or,
    Copy,
    Xor,
    And,
}

impl PasteMode {
    pub const ALL: [Self; 4] = [Self::Or, Self::Copy, Self::Xor, Self::And];

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Or => "Add its live cells",
            Self::Copy => "Replace all that lies under it",
            Self::Xor => "Flip the cells under its live ones",
            Self::And => "Keep only the cells that are live in both",
        }
    }

    pub(super) fn combine(self, under: &Cells, clip: &Cells, rule: Rule) -> Cells {
        match self {
            Self::Or => under.with_added(clip, rule),
            Self::Copy => clip.clone(),
            Self::Xor => under.without(clip).overlaid(&clip.without(under)),
            Self::And => under.without(&under.without(clip)),
        }
    }
}

/// Cells in a rectangle whose corner is (0, 0).
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Clip {
    pub cells: Cells,
    pub frame: Rect,
    /// The rule that the pattern's file named.
    pub rule: Option<Rule>,
}

impl Clip {
    pub fn of(pattern: Pattern) -> Result<Self> {
        check_clip_size(pattern.cells.population())?;
        let rule = pattern.rule;
        let Pattern { cells, width, height, .. } = pattern.cells.into();
        match cells.is_empty() {
            true => Err(Error::input("there is nothing to paste: that pattern has no live cells")),
            false => Ok(Self { cells, frame: Rect::new(0, 0, width, height), rule }),
        }
    }

    /// The same without the History or Super marks that `rule` lacks, if it has any such.
    pub fn without_marks_for(&self, rule: Rule) -> Option<Self> {
        let cells = self.cells.with_states(self.rule?.states_under(rule)?);
        (cells != self.cells).then_some(Self { cells, ..*self })
    }

    pub fn turned(&self, turn: Turn) -> Self {
        let cells = turn.of_cells(&self.cells, self.frame);
        Self { cells, frame: turn.of_frame(self.frame), ..*self }
    }

    /// The next generation, run in isolation on the infinite plane, and its frame relative to the
    /// old one's corner.
    pub(super) fn advanced(&self, rule: Rule) -> Result<(Self, Rect)> {
        if rule.has_b0() {
            return Err(Error::input(format!(
                "under {rule} empty space changes too, so a piece cannot be advanced by itself"
            )));
        }
        check_states(self.cells.highest_state(), &rule)?;
        let start = ResolvedStart::on_the_plane(InitialCells::list(self.cells.clone()), rule);
        let options = Options { expected_generations: Some(1), ..Options::default() };
        let mut alone = Simulation::from_resolved(start, &options)?;
        alone.step(1)?;
        let cells = alone.cells()?;
        let place = cells.bbox().map_or(self.frame, |bbox| bbox.union(self.frame));
        let back = place.corner().negated();
        Ok((Self { cells: cells.moved(back), frame: place.moved(back), ..*self }, place))
    }

    /// The rectangle that the clip covers when centred on `cell`.
    pub fn around(&self, cell: Point) -> Rect {
        self.frame.moved(cell.minus(self.frame.middle()))
    }
}

pub(super) fn check_clip_size(population: u64) -> Result<()> {
    match population {
        ..=MAX_CLIP_CELLS => Ok(()),
        count => Err(Error::too_large(format!(
            "{} live cells are too many to copy, paste, turn or identify; the most is {}. Save and open a file instead",
            grouped(count),
            grouped(MAX_CLIP_CELLS)
        ))),
    }
}
