//! Checks that the device really ran each submission.
//!
//! When Metal abandons a command buffer, wgpu still reports it as finished, and whatever is read
//! back is stale or zero. A submission's uploads, each of its passes and its final copies can also
//! fail separately. So one word, the *token*, is sent through all of them:
//!
//! 1. [`SubmissionCheck::count_pass`] ends each compute pass by adding one to the token.
//! 2. [`SubmissionCheck::submit`] uploads a fresh token ahead of the commands, and copies it back
//!    after them.
//! 3. [`SubmissionCheck::verify`] checks that the token grew by the number of passes.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::commands::Commands;
use super::compile::{BoundsChecks, compute_pipeline};
use super::health::Health;
use super::shader;
use super::staging::{Readback, StagingPool};

/// A token on its way back from the device.
struct Token {
    /// The number of its submission.
    serial: u64,
    expected: u32,
    actual: Readback,
}

#[derive(Default)]
struct Tokens {
    last_serial: u64,
    unverified: VecDeque<Token>,
}

pub(super) struct SubmissionCheck {
    /// Adds one to the word in `buffer`.
    increment: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    buffer: wgpu::Buffer,
    staging: StagingPool,
    tokens: Mutex<Tokens>,
}

impl SubmissionCheck {
    pub fn new(device: &wgpu::Device) -> Self {
        use wgpu::BufferUsages as Usage;
        let source = shader!("common/token");
        let increment = compute_pipeline(device, "token", source, &[], BoundsChecks::On);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("token"),
            size: 4,
            usage: Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
            mapped_at_creation: false,
        });
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("token"),
            layout: &increment.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
        });
        Self {
            increment,
            bindings,
            buffer,
            staging: StagingPool::default(),
            tokens: Mutex::default(),
        }
    }

    fn tokens(&self) -> MutexGuard<'_, Tokens> {
        self.tokens.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn hold_back_submissions(&self, action: impl FnOnce()) {
        let _tokens = self.tokens();
        action();
    }

    /// Adds the dispatch that increments the token. It must be the last in `pass`.
    pub fn count_pass(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.increment);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }

    /// Submits `commands` with a fresh token. Returns the serial number to give to
    /// [`Self::verify`], and wgpu's index for the submission.
    pub fn submit(
        &self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        mut commands: Commands,
    ) -> (u64, wgpu::SubmissionIndex) {
        // The lock is held to the end, so that no other thread submits between the token's upload
        // and these commands.
        let mut tokens = self.tokens();
        tokens.last_serial += 1;
        let serial = tokens.last_serial;
        // The large odd factor puts each token far from the earlier ones, which a stale buffer
        // would still hold.
        let token = (serial as u32).wrapping_mul(0x9e37_79b9);
        queue.write_buffer(&self.buffer, 0, &token.to_ne_bytes());
        let expected = token.wrapping_add(commands.compute_passes);
        let actual = self.staging.read_back(device, &mut commands, 1, |encoder, staging| {
            encoder.copy_buffer_to_buffer(&self.buffer, 0, staging, 0, 4);
        });
        tokens.unverified.push_back(Token { serial, expected, actual });
        (serial, queue.submit([commands.encoder.finish()]))
    }

    /// Checks the tokens of all submissions up to `serial`, which must have finished. A wrong
    /// token marks the device as failed.
    pub fn verify(&self, serial: u64, health: &Health) {
        let mut tokens = self.tokens();
        while let Some(token) = tokens.unverified.pop_front_if(|token| token.serial <= serial) {
            if !token.actual.into_words(Vec::new()).is_ok_and(|words| words == [token.expected]) {
                health.fail("it left some of its work undone, and gave no reason");
            }
        }
    }
}
