//! Resolving a [`Start`]: deciding its grid, its rule and the position of its cells.
//!
//! Each property comes from the caller if it was set, otherwise from the pattern's file, and
//! otherwise from a default.

use std::sync::Arc;

use super::{Content, Start};
use crate::error::{Error, Result};
use crate::format::ReadOptions;
use crate::format::checkpoint::Checkpoint;
use crate::hint::Hint;
use crate::life::{Cells, FiniteGrid, Pattern, Point, Rect, Rule, Size, Soup, Topology, Universe};
use crate::platform::os;
use crate::simulation::checks::{check_b0, check_randomness, check_rule, check_states};
use crate::simulation::initial_cells::InitialCells;
use crate::simulation::resolved_start::{Notes, ResolvedStart};

/// A soup's size when none is given.
const DEFAULT_SOUP: Size = Size { width: 1024, height: 1024 };

impl Start {
    /// Decides everything that was left open, and checks that it all fits together.
    pub(crate) fn resolve(&self) -> Result<ResolvedStart> {
        match &self.content {
            Content::Checkpoint(checkpoint) => self.resolve_checkpoint(checkpoint),
            Content::Pattern(file) => self.resolve_with(file, |rule, universe| {
                let pattern = &match file.states_under(rule) {
                    Some(_) => Arc::new(Pattern::clone(file).under(rule)?),
                    None => file.clone(),
                };
                check_states(pattern.highest_state(), &rule)?;
                let corner = self.place(pattern, universe)?;
                Ok(match pattern.tree.clone() {
                    Some(tree) => InitialCells::Tree {
                        tree,
                        offset: corner.minus(pattern.position.unwrap_or_default()),
                    },
                    None => InitialCells::List { pattern: pattern.clone(), corner },
                })
            }),
            &Content::Soup { probability, seed } => self.resolve_unplaced(|extent| {
                let rect = extent.unwrap_or(DEFAULT_SOUP).rect();
                Ok(InitialCells::Soup { soup: Soup::new(probability, seed)?, rect })
            }),
            Content::Offsets(offsets) => self.resolve_unplaced(|extent| {
                let size = extent.ok_or_else(|| {
                    Error::refusal("offsets need a grid to count in", Hint::GiveSize)
                })?;
                let cells = offsets.iter().map(|&offset| Ok((offset_to_cell(offset, size)?, 1)));
                Ok(InitialCells::list(Cells::from_unsorted(cells.collect::<Result<_>>()?)))
            }),
        }
    }

    /// Decides the rule and the grid, with `file` supplying what is not set, and then makes the cells.
    fn resolve_with(
        &self,
        file: &Pattern,
        make_cells: impl FnOnce(Rule, Universe) -> Result<InitialCells>,
    ) -> Result<ResolvedStart> {
        let universe = self.choose_universe(file.universe)?;
        let rule = self.choose_rule(file, universe)?;
        let cells = make_cells(rule, universe)?;
        let generation = file.exact_generation().into();
        Ok(ResolvedStart { universe, rule, generation, cells, notes: Notes::of(file) })
    }

    /// This start's rule or else the file's, with its B0 mode, its synchrony and its noise.
    fn choose_rule(&self, file: &Pattern, universe: Universe) -> Result<Rule> {
        let rule = self.rule.or(file.rule).unwrap_or_default().deterministic();
        check_rule(&rule, universe)?;
        if let Some(mode) = self.b0 {
            check_b0(mode, rule, universe)?;
        }
        let rule = rule.with_b0(self.b0.unwrap_or(file.b0()), universe);
        let rule = rule.with_randomness(self.randomness()?)?;
        check_randomness(rule, universe).map(|()| rule)
    }

    /// Resolves a soup or a list of offsets. `make_cells` is given the size to fill, if there is one.
    fn resolve_unplaced(
        &self,
        make_cells: impl FnOnce(Option<Size>) -> Result<InitialCells>,
    ) -> Result<ResolvedStart> {
        if self.at.is_some() {
            let cause =
                "only a pattern can be placed, and a soup or a list of offsets has its own place";
            return Err(Error::refusal(cause, Hint::DropPosition));
        }
        self.resolve_with(&Pattern::default(), |_, universe| {
            let Some(channel) = universe.channel else {
                return make_cells(universe.size().or(self.size));
            };
            // On a grid that is infinite in one direction, the cells reach from edge to edge in the
            // other, unless a smaller size is given.
            let (whole, wanted) = (universe.rect(), self.size.unwrap_or(DEFAULT_SOUP));
            let side = |whole: u64, wanted: u32| {
                if self.size.is_none() && whole == u64::from(channel.breadth) {
                    whole
                } else {
                    whole.min(wanted.into())
                }
            };
            let size =
                Size::new(side(whole.width, wanted.width), side(whole.height, wanted.height));
            make_cells(Some(size?))
        })
    }

    /// A checkpoint is loaded straight from its file, unless its cells must be moved or changed.
    fn resolve_checkpoint(&self, checkpoint: &Arc<Checkpoint>) -> Result<ResolvedStart> {
        os::leave_out_of_small_wasm!();
        let own = ResolvedStart::of_checkpoint(checkpoint.clone(), self.max_memory)?;
        let rule = self.rule.unwrap_or(own.rule);
        let keeps_its_place = self.at.is_none()
            && self.size.is_none()
            && self.topology.is_none_or(|topology| topology == own.universe.topology())
            && self.universe.is_none_or(|universe| universe == own.universe);
        let keeps_its_states =
            rule.states() >= own.rule.states() && own.rule.states_under(rule).is_none();
        if keeps_its_place && keeps_its_states {
            let rule = self.choose_rule(&checkpoint.about(), own.universe)?;
            return Ok(ResolvedStart { rule, ..own });
        }
        let pattern = checkpoint.to_pattern(ReadOptions::for_a_start(self.max_memory))?;
        Self { content: Content::Pattern(Arc::new(pattern)), ..self.clone() }.resolve()
    }

    /// The grid, from this start's settings and the one `in_file`. Settings that conflict are an error.
    fn choose_universe(&self, in_file: Option<Universe>) -> Result<Universe> {
        let is_pattern = matches!(self.content, Content::Pattern(_));
        let universe = match self.universe {
            Some(universe) => universe,
            None => match in_file.filter(|file| file.channel.is_some() && self.size.is_none()) {
                Some(endless) if self.topology.is_none_or(|given| given == endless.topology()) => {
                    endless
                }
                _ => self.combine(in_file.and_then(|universe| universe.finite))?,
            },
        };
        if let Some(topology) = self.topology.filter(|&topology| topology != universe.topology()) {
            let grid = universe.describe();
            let cause = format!("the topology {topology} contradicts the grid, which is a {grid}");
            return Err(Error::refusal(cause, Hint::DropTopologyOrGrid));
        }
        match (self.size, universe.size()) {
            (Some(size), Some(other)) if size != other => Err(Error::refusal(
                format!("the size {size} contradicts the grid, which is a {}", universe.describe()),
                Hint::DropSizeOrGrid,
            )),
            (Some(size), None) if is_pattern => Err(Error::refusal(
                format!("the size {size} contradicts the {}, which has none", universe.describe()),
                Hint::DropSizeOrGrid,
            )),
            _ => Ok(universe),
        }
    }

    /// This start's size and topology, with the file's for whichever is missing.
    fn combine(&self, in_file: Option<FiniteGrid>) -> Result<Universe> {
        let is_finite = self.topology.is_some_and(|topology| topology != Topology::Infinite);
        let default_size = match &self.content {
            Content::Soup { .. } => Some(DEFAULT_SOUP),
            Content::Pattern(array) if array.is_an_array && is_finite => {
                Size::new(array.width, array.height).ok()
            }
            _ => None,
        };
        let size = self.size.or(in_file.map(|grid| grid.size)).or(default_size);
        let same_kind = in_file.filter(|&grid| {
            self.topology.is_none_or(|topology| {
                topology == Universe { finite: Some(grid), channel: None }.topology()
            })
        });
        match (size, same_kind, self.topology) {
            (Some(size), Some(grid), _) => Universe::joined(size, grid.edges),
            (Some(size), None, topology) => {
                Universe::new(topology.unwrap_or(Topology::Torus), size)
            }
            (None, _, None | Some(Topology::Infinite)) => Ok(Universe::INFINITE),
            (None, _, Some(topology)) => {
                Err(Error::refusal(format!("the topology {topology} needs a size"), Hint::GiveSize))
            }
        }
    }

    /// The position of the pattern's top-left corner, if this start or the file gives one.
    fn given_corner(&self, pattern: &Pattern, universe: Universe) -> Result<Option<Point>> {
        if let Some(corner) = self.at {
            return corner.checked().map(Some);
        }
        // A position on the file's own grid means nothing on a grid that replaces it.
        let is_given_a_grid =
            self.universe.and_then(Universe::unless_plane).is_some() && pattern.universe.is_none();
        match pattern.position {
            Some(position) if self.size.is_none() && !is_given_a_grid => {
                Ok(Some(position.checked()?.plus(universe.golly_origin())))
            }
            _ => Ok(None),
        }
    }

    /// Where the pattern's top-left corner goes. It is an error if the cells would not fit there.
    fn place(&self, pattern: &Pattern, universe: Universe) -> Result<Point> {
        let given = self.given_corner(pattern, universe)?;
        let Some(bbox) = pattern.bbox() else {
            let is_far = pattern.tree.as_ref().is_some_and(|tree| !tree.view().is_within_limit());
            if is_far && (given.is_some() || universe != Universe::INFINITE) {
                return Err(Error::input(
                    "the pattern has cells beyond ±2^60, so it can lie only in its own place on the infinite plane",
                ));
            }
            return Ok(Point::default());
        };
        if universe == Universe::INFINITE {
            let corner = given.unwrap_or_default();
            return bbox.moved(corner).checked().map(|_| corner);
        }
        let whole = universe.rect();
        let grid =
            universe.size().map_or_else(|| universe.describe(), |size| format!("{size} grid"));
        let what = format!("the pattern is {}x{}", bbox.width, bbox.height);
        if bbox.width > whole.width || bbox.height > whole.height {
            let cause = format!("{what}, which does not fit in the {grid}");
            return Err(Error::refusal(cause, Hint::GiveLargerSize));
        }

        let fits = |corner: Point| whole.covers(bbox.moved(corner));
        let centring = |frame: Rect| universe.golly_origin().minus(frame.middle());
        match given {
            Some(corner) if fits(corner) => Ok(corner),
            Some(corner) => {
                let at = bbox.moved(corner).corner();
                let cause = format!("{what}, and at {at} it reaches outside the {grid}");
                Err(Error::refusal(cause, Hint::PlaceElsewhere))
            }
            // Golly centres the frame that the header declares. If that does not fit, centre the cells.
            None if fits(centring(declared_frame(pattern))) => {
                Ok(centring(declared_frame(pattern)))
            }
            None => Ok(centring(bbox)),
        }
    }
}

/// The rectangle that the file's header declares, or without one the pattern's own frame.
fn declared_frame(pattern: &Pattern) -> Rect {
    let [width, height] = [pattern.width, pattern.height].map(|side| side.min(Point::LIMIT as u64));
    if width == 0 || height == 0 { pattern.frame() } else { Rect::new(0, 0, width, height) }
}

fn offset_to_cell(offset: u64, size: Size) -> Result<Point> {
    if offset >= size.area() {
        return Err(Error::input(format!(
            "the offset {offset} is outside a {size} grid, whose offsets are 0 to {}",
            size.area() - 1
        )));
    }
    Ok(Point::new((offset % u64::from(size.width)) as i64, (offset / u64::from(size.width)) as i64))
}
