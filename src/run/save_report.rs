//! Tracks which of a run's files were saved, so that a failed run can say what survived.

use std::path::Path;

use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::numbers::{grouped, in_groups};

pub(super) struct SaveReport {
    /// The generation at which the run stopped.
    generation: Generation,
    /// The paths that were saved in full.
    complete: Vec<String>,
    /// A phrase for each file that was cut short.
    partial: Vec<String>,
    pub failures: Vec<Error>,
}

impl SaveReport {
    pub fn at(generation: Generation) -> Self {
        Self { generation, complete: Vec::new(), partial: Vec::new(), failures: Vec::new() }
    }

    pub fn note(&mut self, path: &Path, saved: Result<()>) {
        match saved {
            Ok(()) => self.complete.push(path.display().to_string()),
            Err(error) => self.failures.push(error),
        }
    }

    /// Notes statistics or an animation that could be saved only up to generation `last`.
    pub fn note_partial(&mut self, path: &Path, last: u64) {
        self.partial.push(format!("{} ends at generation {}", path.display(), grouped(last)));
    }

    /// A phrase such as "stopped at generation 9, which was saved in a.rle".
    pub fn summary(&self) -> String {
        let saved = if self.complete.is_empty() {
            "which was not saved".into()
        } else {
            format!("which was saved in {}", self.complete.join(", "))
        };
        let mut phrases =
            vec![format!("stopped at generation {}, {saved}", in_groups(&self.generation))];
        phrases.extend_from_slice(&self.partial);
        phrases.join("; ")
    }
}
