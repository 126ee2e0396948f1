//! Keeps the uploads that a device has not yet taken within a few megabytes.
//!
//! wgpu stages each in a heap that may be only 256 MB, and loses the device if that runs out.

use std::collections::VecDeque;

use super::Pending;
use crate::error::Result;

const MOST_BYTES: u64 = 16 << 20;

struct Shipment {
    bytes: u64,
    done: Pending<()>,
}

#[derive(Default)]
pub(super) struct Uploads {
    /// Those that will go with the next submission.
    pub unsubmitted: u64,
    in_flight: VecDeque<Shipment>,
}

impl Uploads {
    pub fn bytes(&self) -> u64 {
        self.unsubmitted + self.in_flight.iter().map(|shipment| shipment.bytes).sum::<u64>()
    }

    /// Notes a submission, and waits for older ones if too much is on its way.
    pub fn ship(&mut self, done: Pending<()>) -> Result<()> {
        let bytes = std::mem::take(&mut self.unsubmitted);
        if bytes == 0 {
            return Ok(());
        }
        while let Some(oldest) = self.in_flight.front()
            && (self.bytes() + bytes > MOST_BYTES || oldest.done.is_ready()?)
        {
            self.in_flight.pop_front().map_or(Ok(()), |oldest| oldest.done.wait())?;
        }
        self.in_flight.push_back(Shipment { bytes, done });
        Ok(())
    }
}
