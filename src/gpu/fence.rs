//! Tells when a submission has finished, and that the device really ran it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::commands::Commands;
use super::health::Health;
use super::pending::Signal;
use super::submission_check::SubmissionCheck;
use crate::error::Result;
use crate::platform::clock::Instant;
use crate::platform::os;
use crate::platform::panics::catch_panic;

/// The [`Signal`] of one submission to a real device.
pub(super) struct Fence {
    device: wgpu::Device,
    health: Health,
    check: Arc<SubmissionCheck>,
    /// The submission's number in `check`.
    serial: u64,
    index: wgpu::SubmissionIndex,
    /// Set by wgpu's callback, during a poll on any thread.
    is_done: Arc<AtomicBool>,
    finished_at: OnceLock<Instant>,
}

impl Fence {
    /// Submits `commands`, and returns the fence that follows them.
    pub fn submit(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        health: &Health,
        check: &Arc<SubmissionCheck>,
        commands: Commands,
    ) -> Result<Self> {
        let is_done = Arc::new(AtomicBool::new(false));
        let on_done = is_done.clone();
        commands.on_submitted_work_done(move || {
            on_done.store(true, Ordering::Release);
            os::wake();
        });
        let (serial, index) = check.submit(device, queue, commands);
        health.check()?;
        Ok(Self {
            device: device.clone(),
            health: health.clone(),
            check: check.clone(),
            serial,
            index,
            is_done,
            finished_at: OnceLock::new(),
        })
    }

    /// Fails unless the device ran all of this submission, and of those before it.
    fn verify(&self) -> Result<()> {
        self.health.check()?;
        self.check.verify(self.serial, &self.health);
        self.health.check()
    }

    fn poll(&self, how: wgpu::PollType) -> Result<()> {
        self.health.check()?;
        // If the device is lost during a poll, wgpu can only say so by panicking.
        match catch_panic(|| self.device.poll(how)) {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => self.health.fail(error),
            Err(_) => self.health.fail("the device was lost"),
        }
        self.health.check()
    }

    #[cfg(not(target_family = "wasm"))]
    fn block_until_done(&self) -> Result<()> {
        let submission_index = Some(self.index.clone());
        self.poll(wgpu::PollType::Wait { submission_index, timeout: None })
    }

    /// In a browser a poll does nothing, and only the callback tells that the work is done.
    #[cfg(target_family = "wasm")]
    fn block_until_done(&self) -> Result<()> {
        while !self.is_done.load(Ordering::Acquire) {
            os::waiting::suspend();
            self.health.check()?;
        }
        Ok(())
    }
}

impl Signal for Fence {
    fn is_done(&self) -> Result<bool> {
        // A wait with a zero timeout would be simpler, but wgpu can panic in a wait that times out
        // while another thread polls.
        if !self.is_done.load(Ordering::Acquire) {
            self.poll(wgpu::PollType::Poll)?;
        }
        let is_done = self.is_done.load(Ordering::Acquire);
        if is_done {
            self.verify()?;
        }
        self.health.check().map(|()| is_done)
    }

    fn wait(&self) -> Result<()> {
        if !self.is_done()? {
            self.block_until_done()?;
            self.finished_at.get_or_init(Instant::now);
            self.is_done.store(true, Ordering::Release);
        }
        self.verify()
    }

    fn finished_at(&self) -> Option<Instant> {
        self.finished_at.get().copied()
    }
}
