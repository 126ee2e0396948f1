//! Limits the memory that a pattern may take while it is read into a list of cells.

use super::memory;
use crate::numbers;

/// The limit is a quarter of the free memory, or half of the user's cap, because the cells are
/// copied again on their way to an engine.
pub(crate) struct MemoryBudget {
    max_memory: Option<u64>,
    /// The limit so far. Asking the system is slow, so that waits until a pattern exceeds `MIN_BYTES`.
    bytes: u64,
    has_asked_system: bool,
}

impl MemoryBudget {
    /// Any cap allows this much, since what a small pattern needs is only roughly known.
    const MIN_BYTES: u64 = 1 << 20;

    pub fn new(max_memory: Option<u64>) -> Self {
        Self { max_memory, bytes: Self::MIN_BYTES, has_asked_system: false }
    }

    /// Checks the pattern's total size. The error is a clause for the caller's own message.
    #[inline]
    pub fn check(&mut self, bytes: u128) -> Result<(), String> {
        if bytes <= self.bytes.into() { Ok(()) } else { self.check_with_system(bytes) }
    }

    #[cold]
    fn check_with_system(&mut self, bytes: u128) -> Result<(), String> {
        let of_cap = self.max_memory.map_or(u64::MAX, |cap| cap / 2);
        if !std::mem::replace(&mut self.has_asked_system, true) {
            self.bytes = of_cap.min(memory::available() / 4).max(Self::MIN_BYTES);
        }
        if bytes <= self.bytes.into() {
            return Ok(());
        }
        let limit = match self.max_memory.filter(|_| of_cap <= self.bytes) {
            Some(cap) => format!("of the {} of memory that it may use", numbers::bytes(cap)),
            None => "here, a quarter of the free memory".into(),
        };
        Err(format!(
            "its live cells need {} or more, but a pattern may take {} {limit}",
            numbers::bytes(bytes),
            numbers::bytes(self.bytes)
        ))
    }
}
