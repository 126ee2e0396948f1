//! [`Listing`]: pattern files whose comments are read on another thread.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use crate::error::{Error, Result};
use crate::format::collection::{self, CollectedFile};
use crate::platform::cancel::Canceller;
use crate::platform::task::BackgroundTask;

pub(super) struct Listing {
    /// The files that had been read by the last update.
    pub files: Vec<Arc<CollectedFile>>,
    pub problem: Option<String>,
    arriving: Receiver<Arc<CollectedFile>>,
    task: Option<BackgroundTask<()>>,
}

impl Listing {
    pub fn of_files(paths: Vec<PathBuf>) -> Self {
        Self::start(move |sender, _| {
            for path in paths {
                let _ = sender.send(CollectedFile::at(&path).into());
            }
            Ok(())
        })
    }

    /// Lists the folder or archive that `find` gives, if it gives one.
    pub fn of_collection(find: impl FnOnce() -> Option<PathBuf> + Send + 'static) -> Self {
        Self::start(move |sender, canceller| {
            let Some(root) = find() else { return Ok(()) };
            let is_whole = collection::list(&root, |file| {
                if let Some(file) = file {
                    let _ = sender.send(file.into());
                }
                if canceller.is_cancelled() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })?;
            if !is_whole {
                return Err(Error::input("there are too many files to list them all"));
            }
            Ok(())
        })
    }

    fn start(
        list: impl FnOnce(Sender<Arc<CollectedFile>>, Canceller) -> Result<()> + Send + 'static,
    ) -> Self {
        let (sender, arriving) = mpsc::channel();
        let task = BackgroundTask::start(move |canceller| list(sender, canceller));
        let problem = task.as_ref().err().map(ToString::to_string);
        Self { files: Vec::new(), problem, arriving, task: task.ok() }
    }

    /// Adds the files that have been read since the last call.
    pub fn update(&mut self) {
        if let Some(outcome) = self.task.as_mut().and_then(BackgroundTask::take) {
            (self.task, self.problem) = (None, outcome.err().map(|error| error.to_string()));
        }
        self.files.extend(self.arriving.try_iter());
    }

    pub fn is_busy(&self) -> bool {
        self.task.is_some()
    }
}
