//! Identifying the pattern or the selection on a thread of its own, so that the window goes on answering.

use std::sync::{Arc, OnceLock};

use super::document::Document;
use super::editing::check_handleable;
use crate::analysis::{IdentifyOptions, Identity, identify_setup};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::life::Rect;
use crate::platform::cancel::Canceller;
use crate::platform::panics::catch_panic;
use crate::simulation::{Seed, Setup};

/// Dropping it ends the work.
pub(crate) struct Inquest {
    pub is_of_a_selection: bool,
    finding: Arc<OnceLock<Result<Identity>>>,
    canceller: Canceller,
}

impl Inquest {
    /// A selection is taken alone, on the infinite plane.
    pub(super) fn open(document: &mut Document, selection: Option<Rect>) -> Result<Self> {
        let setup = match selection {
            Some(selection) => {
                Setup::on_the_plane(Seed::cells(document.lift(selection)?.cells), document.rule())
            }
            None => {
                document.check_present()?;
                check_handleable(document.simulation().population()?)?;
                document.simulation().replayable_from_here()?
            }
        };
        // The window's own engine was chosen for drawing.
        let engine = Options { max_memory: document.options.max_memory, ..Options::default() };
        let options = IdentifyOptions { engine, ..IdentifyOptions::default() };
        let inquest = Self {
            is_of_a_selection: selection.is_some(),
            finding: Arc::default(),
            canceller: options.canceller.clone(),
        };
        let finding = inquest.finding.clone();
        let work = move || {
            let found = catch_panic(|| identify_setup(setup, &options));
            let _ = finding.set(found.unwrap_or_else(|why| Err(Error::Failed(why))));
        };
        std::thread::Builder::new().spawn(work).map_err(Error::no_thread)?;
        Ok(inquest)
    }

    /// `None` while it is at work.
    pub fn finding(&self) -> Option<&Result<Identity>> {
        self.finding.get()
    }
}

impl Drop for Inquest {
    fn drop(&mut self) {
        self.canceller.cancel();
    }
}
