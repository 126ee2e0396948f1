//! What a checkpoint stores so that it can later recognise the bytes that a log held when it was saved.

/// The length and the checksum of some bytes. Checkpoints store it, so its fields keep their names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct LogMark {
    pub bytes: u64,
    crc32: u32,
}

impl LogMark {
    /// Extends the mark over the next `bytes`.
    pub fn add(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc32);
        hasher.update(bytes);
        *self = Self { bytes: self.bytes + bytes.len() as u64, crc32: hasher.finalize() };
    }
}
