//! Copying, pasting and moving parts of the pattern.
//!
//! A pasted pattern first *floats*: it follows the pointer until a click places it.

use super::clip::Clip;
use super::dialog::{Dialog, DoesNotFitForm};
use super::loading::Origin;
use super::workspace::{Request, Workspace};
use crate::error::{Error, Result};
use crate::format::{Format, ReadOptions};
use crate::life::rule::B0Mode;
use crate::life::{Pattern, Point, Rect, Rule, Universe};
use crate::simulation::check_states;

impl Workspace {
    fn selected(&self) -> Result<Rect> {
        self.selection.ok_or_else(|| {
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
        // Under a History or Super rule, a table of numbers holds states.
        let given_rule = Some(self.document.rule()).filter(|rule| rule.has_history_states());
        let within = ReadOptions::within(self.document.options.max_memory);
        let pattern = origin.read(ReadOptions { given_rule, is_grid_given: true, ..within })?;
        check_states(pattern.highest_state(), &pattern.rule.unwrap_or(self.document.rule()))?;
        if !pattern.warnings.is_empty() {
            self.show_message(pattern.warnings.join("\n"));
        }
        self.floating = Some(Clip::of(pattern)?);
        Ok(())
    }

    pub fn paste(&mut self, text: &str) -> Result<()> {
        self.load_floating(&Origin::Clipboard(text.into()))
    }

    /// The floating pattern's rule, if it differs from the document's.
    pub fn pasted_rule(&self) -> Option<Rule> {
        self.floating.as_ref()?.rule.filter(|&own| own != self.document.rule().as_written())
    }

    pub(super) fn adopt_rule(&mut self) -> Result<()> {
        let Some(rule) = self.pasted_rule() else { return Ok(()) };
        let universe = self.document.universe();
        // The pattern named the rule itself, so under B0 its cells are relative to the background.
        let rule = rule.with_b0(B0Mode::Relative, universe);
        self.document.change_rule_and_grid(rule, universe, false)
    }

    /// Places the floating pattern, or asks what to do if it does not fit. With `keeps_it`, it goes
    /// on floating.
    pub(super) fn place(&mut self, middle: Point, keeps_it: bool) -> Result<()> {
        self.settle_marks()?;
        let Some(clip) = &self.floating else { return Ok(()) };
        check_states(clip.cells.highest_state(), &self.document.rule())?;
        if !self.document.universe().rect().covers(clip.around(middle).checked()?) {
            self.dialog =
                Some(Dialog::DoesNotFit(DoesNotFitForm::new(&self.document, clip.frame, middle)));
            return Ok(());
        }
        self.place_what_fits(middle, keeps_it)
    }

    /// Deals with marks of the floating pattern that the document's rule lacks. If the pattern's
    /// rule is the document's with marks, the document takes it. Otherwise the marks are dropped.
    fn settle_marks(&mut self) -> Result<()> {
        let (Some(clip), own) = (&self.floating, self.document.rule()) else { return Ok(()) };
        let (Some(marked), Some(unmarked)) = (clip.rule, clip.without_marks_for(own)) else {
            return Ok(());
        };
        if marked.adds_marks_to(own) {
            self.adopt_rule()?;
            self.show_message(format!("The rule is now {marked}, which keeps the marks"));
        } else {
            self.floating = Some(unmarked);
            self.show_message(format!("Placed without the marks of {marked}, which {own} lacks"));
        }
        Ok(())
    }

    /// Places the floating pattern, cutting off any part outside the grid.
    pub fn place_what_fits(&mut self, middle: Point, keeps_it: bool) -> Result<()> {
        if let Some(clip) = &self.floating {
            self.document.paste_clip(clip, middle, self.paste_mode)?;
        }
        self.floating.take_if(|_| !keeps_it);
        Ok(())
    }

    /// Changes the grid so that the floating pattern will fit. The pattern goes on floating.
    pub fn enlarge_grid(&mut self, universe: Universe) -> Result<()> {
        self.document.change_rule_and_grid(self.document.rule(), universe, false)
    }

    pub(super) fn shift_selection(&mut self, by: Point) -> Result<()> {
        let shifted = self.document.shift(self.selected()?, by, self.shifted.as_ref())?;
        (self.selection, self.shifted) = (Some(shifted.place), Some(shifted));
        Ok(())
    }

    /// Advances the floating pattern, or else the selection, by one generation.
    pub(super) fn advance_selection(&mut self) -> Result<()> {
        let Some(clip) = &mut self.floating else {
            self.selection = Some(self.document.advance_alone(self.selected()?)?);
            return Ok(());
        };
        let own = self.document.rule();
        let (next, _) = match clip.rule.filter(|rule| rule.adds_marks_to(own)) {
            Some(marked) => clip.advanced(marked)?,
            None => clip.without_marks_for(own).as_ref().unwrap_or(clip).advanced(own)?,
        };
        if next.cells.is_empty() {
            return Err(Error::input("it dies out in the next generation"));
        }
        *clip = Clip::of(Pattern { cells: next.cells, rule: next.rule, ..Pattern::default() })?;
        Ok(())
    }
}
