//! How much memory a pattern may take as a list of cells.

use super::memory;
use crate::numbers;

/// It is only a share of what there is, since cells are copied on their way to an engine.
pub(crate) struct Allowance {
    max_memory: Option<u64>,
    /// What they may take before the system must be asked.
    bytes: u64,
    has_asked: bool,
}

impl Allowance {
    /// Any cap allows this much, since what a small pattern needs is only roughly known.
    const LEAST: u64 = 1 << 20;

    pub fn new(max_memory: Option<u64>) -> Self {
        Self { max_memory, bytes: Self::LEAST, has_asked: false }
    }

    /// If `bytes` are too many, it gives the rest of a sentence that says so.
    #[inline]
    pub fn check(&mut self, bytes: u128) -> Result<(), String> {
        if bytes <= self.bytes.into() { Ok(()) } else { self.ask_for(bytes) }
    }

    #[cold]
    fn ask_for(&mut self, bytes: u128) -> Result<(), String> {
        let of_cap = self.max_memory.map_or(u64::MAX, |cap| cap / 2);
        if !std::mem::replace(&mut self.has_asked, true) {
            self.bytes = of_cap.min(memory::available() / 4).max(Self::LEAST);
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
