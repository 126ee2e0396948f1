//! Limits the bytes that have been uploaded but not yet consumed by the device.
//!
//! wgpu stages every upload in a heap that may be as small as 256 MB, and the device is lost if
//! that heap runs out. A host that loads a huge grid could easily get that far ahead.

use std::collections::VecDeque;

use super::Pending;
use crate::error::Result;

const MAX_BYTES_IN_FLIGHT: u64 = 16 << 20;

/// The uploads of one submission.
struct Upload {
    bytes: u64,
    done: Pending<()>,
}

#[derive(Default)]
pub(super) struct Uploads {
    /// The bytes that will go with the next submission.
    pub unsubmitted: u64,
    in_flight: VecDeque<Upload>,
}

impl Uploads {
    /// The bytes that are staged now, submitted or not.
    pub fn bytes(&self) -> u64 {
        self.unsubmitted + self.in_flight.iter().map(|upload| upload.bytes).sum::<u64>()
    }

    /// Assigns the unsubmitted bytes to the submission that `done` stands for. If that would exceed
    /// the limit, it first waits for older submissions.
    pub fn record_submission(&mut self, done: Pending<()>) -> Result<()> {
        let bytes = std::mem::take(&mut self.unsubmitted);
        if bytes == 0 {
            return Ok(());
        }
        while let Some(oldest) = self.in_flight.front()
            && (self.bytes() + bytes > MAX_BYTES_IN_FLIGHT || oldest.done.is_ready()?)
        {
            self.in_flight.pop_front().map_or(Ok(()), |oldest| oldest.done.wait())?;
        }
        self.in_flight.push_back(Upload { bytes, done });
        Ok(())
    }
}
