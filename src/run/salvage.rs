//! Which of a run's files were saved, and why the others were not.

use std::path::Path;

use crate::error::{Error, Result};
use crate::numbers::{grouped, in_groups};
use crate::simulation::Count;

pub(super) struct Salvage {
    /// The run's last.
    generation: Count,
    whole: Vec<String>,
    partial: Vec<String>,
    pub failures: Vec<Error>,
}

impl Salvage {
    pub fn at(generation: Count) -> Self {
        Self { generation, whole: Vec::new(), partial: Vec::new(), failures: Vec::new() }
    }

    pub fn note(&mut self, path: &Path, saved: Result<()>) {
        match saved {
            Ok(()) => self.whole.push(path.display().to_string()),
            Err(error) => self.failures.push(error),
        }
    }

    /// For a record of the run that ends early.
    pub fn note_partial(&mut self, path: &Path, last: u64) {
        self.partial.push(format!("{} ends at generation {}", path.display(), grouped(last)));
    }

    /// `stopped at generation 9, which was saved in a.rle`, and so on.
    pub fn account(&self) -> String {
        let saved = match self.whole.is_empty() {
            true => "which was not saved".into(),
            false => format!("which was saved in {}", self.whole.join(", ")),
        };
        let stopped = format!("stopped at generation {}, {saved}", in_groups(&self.generation));
        [&[stopped][..], &self.partial].concat().join("; ")
    }
}
