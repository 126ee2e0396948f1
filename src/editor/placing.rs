//! Copying, pasting and moving parts of the pattern.
//!
//! A pasted pattern first *floats*: it follows the pointer until a click places it.

use super::clip::{Clip, TimeDirection};
use super::dialog::{Dialog, DoesNotFitForm};
use super::held_clip::HeldClip;
use super::loading::Origin;
use super::workspace::{Request, Workspace};
use crate::error::{Error, Result};
use crate::format::{Format, ReadOptions};
use crate::life::rule::B0Mode;
use crate::life::{Pattern, Point, Rect, Rule, Turn, Universe};
use crate::simulation::check_states;

impl Workspace {
    fn selected(&self) -> Result<Rect> {
        self.canvas.selection.ok_or_else(|| {
            Error::input("select some cells first: drag with Shift, or press Ctrl+A")
        })
    }

    pub(super) fn copy(&mut self, cuts: bool) -> Result<()> {
        let selection = self.selected()?;
        let cells = self.document.copy_cells(selection)?.cells;
        let (Rect { width, height, .. }, rule) = (selection, Some(self.document.rule()));
        let pattern = Pattern { cells, width, height, rule, ..Pattern::default() };
        self.requests.push(Request::SetClipboard(pattern.to_text(Format::Rle)?));
        self.show_message(format!("Copied {width}x{height} cells as RLE"));
        if cuts { self.document.clear(Some(selection)) } else { Ok(()) }
    }

    /// Loads a pattern, and makes it float.
    pub fn load_floating(&mut self, origin: &Origin) -> Result<()> {
        // Tell the reader of a History or Super rule, so that it reads a CSV of numbers as states.
        let given_rule = Some(self.document.rule()).filter(|rule| rule.has_history_states());
        let within = ReadOptions::within(self.document.options.max_memory);
        let pattern = origin.read(ReadOptions { given_rule, is_grid_given: true, ..within })?;
        check_states(pattern.highest_state(), &pattern.rule.unwrap_or(self.document.rule()))?;
        if !pattern.warnings.is_empty() {
            self.show_message(pattern.warnings.join("\n"));
        }
        self.float(Clip::of(pattern)?);
        Ok(())
    }

    fn float(&mut self, clip: Clip) {
        self.canvas.floating = Some(HeldClip::new(clip, self.document.rule()).into());
    }

    fn floating_clip(&self) -> Option<&Clip> {
        self.canvas.floating.as_ref().map(|held| &held.clip)
    }

    /// Rotates or flips the floating pattern, or else the selection.
    pub(super) fn turn(&mut self, turn: Turn) -> Result<()> {
        match (self.floating_clip(), self.canvas.selection) {
            (Some(clip), _) => self.float(clip.turned(turn)),
            (None, Some(rect)) => self.canvas.selection = Some(self.document.turn(rect, turn)?),
            (None, None) => self.show_message("Select some cells first, or paste some"),
        }
        Ok(())
    }

    /// The floating pattern's rule, if the pattern would run differently under the document's. A
    /// Life pattern in LifeHistory, for example, runs the same and gives `None`.
    pub fn pasted_rule(&self) -> Option<Rule> {
        let own = self.document.rule().as_written();
        Some(self.floating_clip()?.rule?.keeping_randomness_of(own))
            .filter(|&rule| rule != own && !own.adds_marks_to(rule))
    }

    pub(super) fn adopt_rule(&mut self) -> Result<()> {
        let Some(rule) = self.pasted_rule() else { return Ok(()) };
        let universe = self.document.universe();
        // The pattern named the rule itself, so under B0 its cells are relative to the background.
        let rule = rule.with_b0(B0Mode::Relative, universe);
        self.document.change_rule_and_grid(rule, universe, false)
    }

    /// Places the floating pattern with the pointer on `cell`, or asks what to do if it does not
    /// fit. With `keeps_floating`, it goes on floating.
    pub(super) fn place(&mut self, cell: Point, keeps_floating: bool) -> Result<()> {
        self.reconcile_marks()?;
        let Some(held) = &self.canvas.floating else { return Ok(()) };
        let (clip, middle) = (&held.clip, held.place_at(cell).middle());
        check_states(clip.cells.highest_state(), &self.document.rule())?;
        if !self.document.universe().rect().covers(clip.around(middle).checked()?) {
            self.dialog =
                Some(Dialog::DoesNotFit(DoesNotFitForm::new(&self.document, clip.frame, middle)));
            return Ok(());
        }
        self.place_what_fits(middle, keeps_floating)
    }

    /// Deals with marks of the floating pattern that the document's rule lacks. If the pattern's
    /// rule is the document's with marks, the document takes it. Otherwise the marks are dropped.
    fn reconcile_marks(&mut self) -> Result<()> {
        let (Some(held), own) = (&self.canvas.floating, self.document.rule()) else {
            return Ok(());
        };
        let (Some(marked), Some(unmarked)) = (held.clip.rule, held.clip.without_marks_for(own))
        else {
            return Ok(());
        };
        if marked.adds_marks_to(own) {
            self.adopt_rule()?;
            self.show_message(format!("The rule is now {marked}, which keeps the marks"));
        } else {
            self.canvas.floating = Some(held.replaced_by(unmarked, Point::default(), own).into());
            self.show_message(format!("Placed without the marks of {marked}, which {own} lacks"));
        }
        Ok(())
    }

    /// Places the floating pattern, cutting off any part outside the grid.
    pub fn place_what_fits(&mut self, middle: Point, keeps_floating: bool) -> Result<()> {
        if let Some(held) = &self.canvas.floating {
            self.document.paste_clip(&held.clip, middle, self.paste_mode)?;
        }
        self.canvas.floating.take_if(|_| !keeps_floating);
        Ok(())
    }

    /// Changes the grid so that the floating pattern will fit. The pattern goes on floating.
    pub fn enlarge_grid(&mut self, universe: Universe) -> Result<()> {
        self.document.change_rule_and_grid(self.document.rule(), universe, false)
    }

    pub(super) fn shift_selection(&mut self, by: Point) -> Result<()> {
        let shifted = self.document.shift(self.selected()?, by, self.shifted.as_ref())?;
        (self.canvas.selection, self.shifted) = (Some(shifted.place), Some(shifted));
        Ok(())
    }

    /// Moves the floating pattern, or else the selection, in time by one generation.
    pub(super) fn move_in_time(&mut self, direction: TimeDirection) -> Result<()> {
        let Some(held) = &self.canvas.floating else {
            self.canvas.selection = Some(self.document.move_in_time(self.selected()?, direction)?);
            return Ok(());
        };
        let (clip, own) = (&held.clip, self.document.rule());
        let (moved, place) = match clip.rule.filter(|rule| rule.adds_marks_to(own)) {
            Some(marked) => clip.moved_in_time(direction, marked)?,
            // Step a clip that has no marks under the plain rule, so that it gains none.
            None if clip.cells.highest_state() == 1 => {
                clip.moved_in_time(direction, own.without_marks())?
            }
            None => clip
                .without_marks_for(own)
                .as_ref()
                .unwrap_or(clip)
                .moved_in_time(direction, own)?,
        };
        let Some(bbox) = moved.cells.bbox() else {
            return Err(Error::input("it dies out in the next generation"));
        };
        let cropped =
            Clip::of(Pattern { cells: moved.cells, rule: moved.rule, ..Pattern::default() })?;
        let corner = place.corner().plus(bbox.corner());
        self.canvas.floating = Some(held.replaced_by(cropped, corner, own).into());
        Ok(())
    }
}
