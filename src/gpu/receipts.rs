//! Proof that the device did what it was given.
//!
//! wgpu counts work that Metal gave up on as finished, and what is then read back is stale or zero.
//! A submission's uploads, each of its passes and its last copies can each fail alone. So a *token*
//! goes through them all: it is uploaded, every compute pass adds one to it, and it is copied back
//! as the *receipt*. Nothing counts as done before every receipt up to its own has been found right.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::commands::Commands;
use super::health::Health;
use super::shader;
use super::staging::{Readback, Staging};

/// What each compute pass ends with.
pub(super) struct PassStamp {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    token: wgpu::Buffer,
}

impl PassStamp {
    pub const SOURCE: &str = shader!("common/stamp");

    /// `pipeline` is that of [`Self::SOURCE`].
    pub fn new(device: &wgpu::Device, pipeline: wgpu::ComputePipeline) -> Self {
        use wgpu::BufferUsages as Usage;
        let token = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("token"),
            size: 4,
            usage: Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
            mapped_at_creation: false,
        });
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("token"),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: token.as_entire_binding() }],
        });
        Self { pipeline, bindings, token }
    }

    pub fn end(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }
}

struct Receipt {
    serial: u64,
    expected: u32,
    found: Readback,
}

#[derive(Default)]
pub(super) struct ReceiptBook {
    /// The number of the last submission.
    pub serial: u64,
    unchecked: VecDeque<Receipt>,
    staging: Staging,
}

impl ReceiptBook {
    /// Sends a token through `commands`, which must be the next to be submitted.
    pub fn ask_for(
        &mut self,
        stamp: &PassStamp,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        commands: &mut Commands,
    ) {
        self.serial += 1;
        // An odd factor keeps it far from the tokens before it, which a stale buffer would hold.
        let token = (self.serial as u32).wrapping_mul(0x9e37_79b9);
        queue.write_buffer(&stamp.token, 0, &token.to_ne_bytes());
        let expected = token.wrapping_add(commands.compute_passes);
        let found = self.staging.read_back(device, commands, 1, |encoder, receipt| {
            encoder.copy_buffer_to_buffer(&stamp.token, 0, receipt, 0, 4);
        });
        self.unchecked.push_back(Receipt { serial: self.serial, expected, found });
    }
}

#[derive(Clone, Default)]
pub(super) struct Receipts(Arc<Mutex<ReceiptBook>>);

impl Receipts {
    /// It must be held from asking for a receipt until that submission is made.
    pub fn book(&self) -> MutexGuard<'_, ReceiptBook> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Checks those up to submission `serial`, which must be over.
    pub fn audit(&self, serial: u64, health: &Health) {
        let mut book = self.book();
        while let Some(receipt) = book.unchecked.pop_front_if(|receipt| receipt.serial <= serial) {
            if !receipt.found.into_words(Vec::new()).is_ok_and(|found| found == [receipt.expected])
            {
                health.fail("it left some of its work undone, and gave no reason");
            }
        }
    }
}
