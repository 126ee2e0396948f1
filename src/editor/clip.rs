//! Cells that have been copied from the grid or a file, and the modes in which they can be pasted.

use crate::engine::Options;
use crate::error::{Error, Result};
use crate::life::rule::AlternatingRule;
use crate::life::{Cells, Pattern, Point, Rect, Rule, Turn, Universe};
use crate::numbers::grouped;
use crate::platform::os;
use crate::settling::{Ash, Effort, Prover};
use crate::simulation::{InitialCells, ResolvedStart, Simulation, check_states};

/// The most live cells in a clip. They are copied and rotated one at a time.
const MAX_CLIP_CELLS: u64 = 20_000_000;
/// The most live cells in a clip that is taken apart into still lifes, oscillators and spaceships.
const MAX_ASH_CELLS: u64 = 100_000;
/// The generation number that a clip is given when it is split into objects. It must not be 0,
/// because rewinding asks for the generation before it.
const ASH_GENERATION: u64 = 1;

/// A way to move a pattern in time by one generation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TimeDirection {
    Forward,
    Backward,
}

/// How a clip's cells are combined with those under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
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

    /// A copy of the clip without the History or Super marks that `rule` lacks. `None` if the clip
    /// has no such marks.
    pub fn without_marks_for(&self, rule: Rule) -> Option<Self> {
        let cells = self.cells.with_states(self.rule?.states_under(rule)?);
        (cells != self.cells).then_some(Self { cells, ..*self })
    }

    pub fn turned(&self, turn: Turn) -> Self {
        let cells = turn.of_cells(&self.cells, self.frame);
        Self { cells, frame: turn.of_frame(self.frame), ..*self }
    }

    /// The next or the previous generation, in isolation on the infinite plane, and its frame
    /// relative to the old one's corner.
    pub(super) fn moved_in_time(
        &self,
        direction: TimeDirection,
        rule: Rule,
    ) -> Result<(Self, Rect)> {
        // The user steps a clip to choose its phase and position, so synchrony and noise are left
        // out.
        let rule = rule.deterministic();
        if rule.has_b0() {
            return Err(Error::input(format!(
                "under {rule} empty space changes too, so a piece cannot be run by itself"
            )));
        }
        check_states(self.cells.highest_state(), &rule)?;
        let cells = match direction {
            TimeDirection::Forward => next_generation(&self.cells, rule)?,
            TimeDirection::Backward => self.previous_generation(rule)?,
        };
        let place = cells.bbox().map_or(self.frame, |bbox| bbox.union(self.frame));
        let back = place.corner().negated();
        Ok((Self { cells: cells.moved(back), frame: place.moved(back), ..*self }, place))
    }

    /// Life cannot be run backward in general. But a still life, an oscillator or a spaceship has an
    /// obvious past, and so has a group of them, such as the gliders of a synthesis.
    fn previous_generation(&self, rule: Rule) -> Result<Cells> {
        let Some(ash) = self.as_ash(rule, Effort::after_a_steady_population(1, 8192)) else {
            return Err(Error::input(
                "only still lifes, oscillators and spaceships can be moved back in time, and not all of this is one",
            ));
        };
        let (earlier, live) = (ash.cells_at(ASH_GENERATION - 1), self.live_cells(rule));
        if next_generation(&earlier, rule.without_marks())? != live {
            return Err(Error::input("its parts would have touched in the generation before"));
        }
        if !rule.has_history_states() {
            return Ok(earlier);
        }
        // A marked cell keeps its mark: states 3 and 5 are live, and become 4 when they die.
        let marks = self.cells.with_states(|state| match state {
            1 => 2,
            state if state % 2 == 1 => 4,
            state => state,
        });
        let revived = |(cell, _)| match self.cells.get(cell) {
            state if state % 2 == 1 => (cell, state),
            4 => (cell, 3),
            _ => (cell, 1),
        };
        let marked = marks.overlaid(&Cells::from_unsorted(earlier.iter().map(revived).collect()));
        // Boundary cells kill their neighbours, and Super has more live states than are kept here.
        let has_other_live_states = self.cells.iter().any(|(_, state)| state > 5 && state % 2 == 1);
        if has_other_live_states || next_generation(&marked, rule)?.odd_states() != live {
            return Err(Error::input("these marks cannot be moved back in time"));
        }
        Ok(marked)
    }

    /// The cells without the marks of a History or Super rule.
    fn live_cells(&self, rule: Rule) -> Cells {
        let is_marked = |rule: Rule| rule.has_history_states();
        if is_marked(rule) || self.rule.is_some_and(is_marked) {
            return self.cells.odd_states();
        }
        self.cells.clone()
    }

    /// The live cells as separate still lifes, oscillators and spaceships, if they are just those.
    pub(super) fn as_ash(&self, rule: Rule, effort: Effort) -> Option<Ash> {
        os::leave_out_of_small_wasm!(None);
        if rule.has_b0() || self.cells.population() > MAX_ASH_CELLS {
            return None;
        }
        let (cells, rule) = (self.live_cells(rule), rule.without_marks().deterministic());
        check_states(cells.highest_state(), &rule).ok()?;
        let rule_pair = AlternatingRule::new(rule, Universe::INFINITE);
        let mut prover = Prover::new(Universe::INFINITE, rule_pair, Default::default());
        prover.prove(&cells, ASH_GENERATION, effort)
    }

    /// The rectangle that the clip covers when centred on `cell`.
    pub fn around(&self, cell: Point) -> Rect {
        self.frame.moved(cell.minus(self.frame.middle()))
    }
}

fn next_generation(cells: &Cells, rule: Rule) -> Result<Cells> {
    let start = ResolvedStart::on_the_plane(InitialCells::list(cells.clone()), rule);
    let options = Options { expected_generations: Some(1), ..Options::default() };
    let mut alone = Simulation::from_resolved(start, &options)?;
    alone.step(1)?;
    alone.cells()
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
