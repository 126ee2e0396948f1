//! Whether a device has failed.
//!
//! wgpu panics on an error that nobody asked about. Here the first one is kept instead, and comes
//! out of everything that is asked of the device from then on.

use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};

#[derive(Clone, Default)]
pub(super) struct Health(Arc<OnceLock<String>>);

impl Health {
    pub fn watching(device: &wgpu::Device) -> Self {
        let health = Self::default();
        let (on_error, on_loss) = (health.clone(), health.clone());
        device.on_uncaptured_error(Arc::new(move |error| on_error.fail(error)));
        device.set_device_lost_callback(move |_, why| {
            on_loss.fail(format_args!("the device was lost ({why})"));
        });
        health
    }

    pub fn fail(&self, why: impl ToString) {
        self.0.get_or_init(|| why.to_string());
    }

    pub fn check(&self) -> Result<()> {
        match self.0.get() {
            Some(why) => Err(Error::Device(why.clone())),
            None => Ok(()),
        }
    }
}
