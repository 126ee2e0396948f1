//! Carries out what the user chose in a dialog.

use super::dialog::{Dialog, DialogOutcome, FillForm};
use super::input::Answer;
use super::workspace::{Request, Workspace};
use crate::error::{Error, Result};
use crate::life::Soup;
use crate::platform::os;

impl Workspace {
    /// Closes the dialog if the answer can be carried out. Otherwise the dialog stays open and
    /// shows the error, so that the user can correct it.
    pub(super) fn answer(&mut self, answer: Answer) {
        let request = match self.try_answer(answer) {
            Ok(DialogOutcome::Stay) => return,
            Ok(DialogOutcome::Close) => Request::CloseDialog,
            Err(error) => Request::DialogProblem(error.to_string()),
        };
        self.requests.push(request);
    }

    fn try_answer(&mut self, answer: Answer) -> Result<DialogOutcome> {
        let document = &mut self.document;
        match answer {
            Answer::GoTo(form) => document.go_to(form.generation(document.stamp().generation)?)?,
            // A viewer in a web page has no use for the rest, and so need not download it.
            _ if !os::HAS_EXTRAS => {}
            Answer::File(mut form, path) => {
                let outcome = self.take_file(&mut form, path)?;
                if outcome == DialogOutcome::Stay {
                    self.dialog = Some(Dialog::File(form));
                }
                return Ok(outcome);
            }
            Answer::Rule(form) => {
                let (rule, universe) = form.choice(document)?;
                if (rule, universe) != (document.rule(), document.universe()) {
                    document.change_rule_and_grid(rule, universe, form.crops)?;
                }
            }
            Answer::RunUntil(until) => document.run_until(until)?,
            Answer::Fill(FillForm { rect, density, .. }) => {
                let rect = rect.intersection(document.universe().rect());
                let rect = rect.ok_or_else(|| Error::input("that region is outside the grid"))?;
                document.fill(rect, Soup::new(density, fastrand::u32(..).into())?)?;
                self.fill_density = density;
            }
            Answer::Save { saving, wants_a_name } => self.save_version(saving, wants_a_name)?,
            Answer::Discard(by) => self.replace_now(by)?,
            Answer::OpenWithSize(origin, size) => self.open(origin, Some(size.parse()?))?,
            Answer::Enlarge(universe) => self.enlarge_grid(universe)?,
            Answer::CutOff(middle) => self.place_what_fits(middle, false)?,
        }
        Ok(DialogOutcome::Close)
    }
}
