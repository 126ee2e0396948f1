//! Records the first failure of a device.
//!
//! By default wgpu panics on an error that no error scope captures. [`Health`] stores the error
//! instead, and every later submission or wait on that device returns it.

use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};
use crate::platform::fork::Process;

pub(super) const NO_GPU_AFTER_FORK: &str = "a forked process cannot use the GPU once its parent has loaded the driver: \
    start the process afresh, as Python's multiprocessing does with \"spawn\"";

/// The reason why a device failed, once it has. Clones share their state.
#[derive(Clone)]
pub(super) struct Health {
    failure: Arc<OnceLock<String>>,
    /// The process that opened the device. A forked child would wait on it for ever.
    owner: Process,
}

impl Health {
    /// Takes over the device's handlers for uncaptured errors and for its loss.
    pub fn watching(device: &wgpu::Device) -> Self {
        let health = Self { failure: Arc::default(), owner: Process::current() };
        let (on_error, on_loss) = (health.clone(), health.clone());
        device.on_uncaptured_error(Arc::new(move |error| on_error.fail(error)));
        device.set_device_lost_callback(move |_, why| {
            on_loss.fail(format_args!("the device was lost ({why})"));
        });
        health
    }

    /// Marks the device as failed. Only the first reason is kept, since the later ones usually
    /// follow from it.
    pub fn fail(&self, why: impl ToString) {
        self.failure.get_or_init(|| why.to_string());
    }

    pub fn check(&self) -> Result<()> {
        if !self.owner.is_current() {
            return Err(Error::device(NO_GPU_AFTER_FORK));
        }
        match self.failure.get() {
            Some(why) => Err(Error::device(why.clone())),
            None => Ok(()),
        }
    }
}
