//! Opens the identify panel, and finds the objects that it lists in the pattern.

use super::identify::{Identification, ObjectKind, Report};
use super::workspace::{BboxAction, Request, Workspace};
use crate::error::{Error, Result, quoted};
use crate::life::Rect;
use crate::life::rule::simplified;
use crate::objects::{Classifier, table_of};

/// The cells of space that are shown around an object that has been found.
const MARGIN: u64 = 20;

impl Workspace {
    /// Identifies `selection`, or without one the whole pattern.
    pub(super) fn identify(&mut self, selection: Option<Rect>) -> Result<()> {
        self.identification = Some(Identification::start(&mut self.document, selection)?);
        self.document.stop()
    }

    pub(super) fn is_identifying(&self) -> bool {
        self.identification.as_ref().is_some_and(|current| current.status.result.is_none())
    }

    /// Copies the apgcode of the object that was last found, or else that of the whole pattern.
    pub(super) fn copy_apgcode(&mut self) -> Result<()> {
        let code =
            self.identification.as_ref().and_then(|current| current.status.apgcode_to_copy());
        let code =
            code.ok_or_else(|| Error::input("there is no apgcode to copy: press I first"))?;
        self.show_message(format!("Copied {code:.40}"));
        self.requests.push(Request::SetClipboard(code));
        Ok(())
    }

    /// Shows the next `object`, which is an apgcode or a name. The pattern is first identified if it
    /// has not been, and run until it has settled.
    pub fn find(&mut self, object: String) -> Result<()> {
        if self.identification.is_none() {
            self.identify(self.canvas.selection)?;
        }
        self.document.stop()?;
        if let Some(identification) = &mut self.identification {
            (identification.wanted, identification.has_run_ahead) = (Some(object), false);
        }
        Ok(())
    }

    /// Collects the identification's result, and goes on with a search for an object. Returns
    /// whether anything has changed.
    pub(super) fn update_identification(&mut self) -> bool {
        let Some(identification) = &mut self.identification else { return false };
        let has_arrived = identification.poll();
        // A new pattern's first view would replace the view of the object.
        let can_look = self.document.goal().is_none() && self.bbox_action.is_none();
        let Some(report) = identification.report().filter(|_| can_look) else { return has_arrived };
        let Some(object) = identification.wanted.take() else { return has_arrived };
        self.attempt(|workspace| workspace.show_next(&report, object));
        true
    }

    fn show_next(&mut self, report: &Report, object: String) -> Result<()> {
        let Some(identification) = &mut self.identification else { return Ok(()) };
        let kind = report.kind_called(&object)?;
        let table = table_of(report.identity.rule.without_marks());
        let (Some(ash), Some(table)) = (&report.ash, table) else {
            // The objects' positions are unknown. Either the whole pattern is this one object, or
            // it has too many objects.
            identification.status.found = Some((kind.apgcode.clone(), 0));
            if report.identity.objects.is_some() {
                return Err(Error::too_large("the pattern is too large to look through"));
            }
            match identification.selection {
                Some(selection) => self.canvas.camera.fit(selection.grown(MARGIN)),
                None => self.bbox_action = Some(BboxAction::Fit),
            }
            return Ok(());
        };

        // A selection was run from generation 0, whatever the document's generation was.
        let time_offset =
            if identification.selection.is_some() { identification.began_at } else { 0 };
        let settled_at = match report.identity.lifespan {
            Some(lifespan) => lifespan.saturating_add(time_offset),
            None => identification.began_at,
        };
        let now = self.document.simulation().generation();
        if now < settled_at {
            // Run ahead only once. If an earlier run did not get there, the user stopped it.
            if !std::mem::replace(&mut identification.has_run_ahead, true) {
                identification.wanted = Some(object);
                self.document.go_to(settled_at.into())?;
            }
            return Ok(());
        }

        let index = match &identification.status.found {
            Some((code, last)) if *code == kind.apgcode => (last + 1) % kind.count,
            _ => 0,
        };
        identification.status.found = Some((kind.apgcode.clone(), index));
        let cells = ash.find(&kind.apgcode, index, now - time_offset, &mut Classifier::new(table));
        let cells = cells.map(|cells| cells.cropped(self.document.universe().rect()));
        let place = cells.as_ref().and_then(|cells| cells.bbox());
        let (Some(cells), Some(place)) = (cells, place) else {
            return Err(Error::input("that object could not be told apart from its neighbours"));
        };
        if !cells.without(&self.document.simulation().cells_in(place)?.odd_states()).is_empty() {
            return Err(Error::input(match identification.selection {
                Some(_) => {
                    "that object is not there: the rest of the pattern, or an edit, disturbs it"
                }
                None => {
                    "that object is no longer there: the pattern has changed, so identify it again"
                }
            }));
        }
        self.canvas.selection = Some(place);
        self.canvas.follows = false;
        self.canvas.camera.fit(place.grown(MARGIN));
        Ok(())
    }
}

impl Report {
    /// The kind of object with this apgcode or name. Case, spaces and punctuation do not matter in
    /// a name.
    fn kind_called(&self, object: &str) -> Result<&ObjectKind> {
        let is_meant = |kind: &&ObjectKind| {
            kind.apgcode == object
                || kind.name.as_deref().map(simplified) == Some(simplified(object))
        };
        self.objects.iter().find(is_meant).ok_or_else(|| {
            Error::input(format!("{} is not among the objects that this leaves", quoted(object)))
        })
    }
}
