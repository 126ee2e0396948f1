//! The proof that work was submitted, by which its end is learnt.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::health::Health;
use super::pending::Signal;
use super::receipts::Receipts;
use crate::error::Result;
use crate::platform::panics::catch_panic;

pub(super) struct Ticket {
    device: wgpu::Device,
    health: Health,
    receipts: Receipts,
    serial: u64,
    index: wgpu::SubmissionIndex,
    is_done: Arc<AtomicBool>,
    seen_ending: OnceLock<Instant>,
}

impl Ticket {
    pub fn submit(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        health: &Health,
        receipts: &Receipts,
        serial: u64,
        encoder: wgpu::CommandEncoder,
    ) -> Result<Self> {
        health.check()?;
        let is_done = Arc::new(AtomicBool::new(false));
        let on_done = is_done.clone();
        encoder.on_submitted_work_done(move || on_done.store(true, Ordering::Release));
        let index = queue.submit([encoder.finish()]);
        health.check()?;
        Ok(Self {
            device: device.clone(),
            health: health.clone(),
            receipts: receipts.clone(),
            serial,
            index,
            is_done,
            seen_ending: OnceLock::new(),
        })
    }

    fn audit(&self) -> Result<()> {
        self.health.check()?;
        self.receipts.audit(self.serial, &self.health);
        self.health.check()
    }

    fn poll(&self, how: wgpu::PollType) -> Result<()> {
        self.health.check()?;
        // wgpu has no way but a panic to say that the device was lost meanwhile.
        match catch_panic(|| self.device.poll(how)) {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => self.health.fail(error),
            Err(_) => self.health.fail("the device was lost"),
        }
        self.health.check()
    }
}

impl Signal for Ticket {
    fn is_done(&self) -> Result<bool> {
        // A wait with no time would be shorter to write, but wgpu can panic in one that times out
        // while another thread polls.
        if !self.is_done.load(Ordering::Acquire) {
            self.poll(wgpu::PollType::Poll)?;
        }
        let is_done = self.is_done.load(Ordering::Acquire);
        if is_done {
            self.audit()?;
        }
        self.health.check().map(|()| is_done)
    }

    fn wait(&self) -> Result<()> {
        if !self.is_done()? {
            let submission_index = Some(self.index.clone());
            self.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
            self.seen_ending.get_or_init(Instant::now);
            self.is_done.store(true, Ordering::Release);
        }
        self.audit()
    }

    fn seen_ending(&self) -> Option<Instant> {
        self.seen_ending.get().copied()
    }
}
