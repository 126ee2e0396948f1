//! Reads the log in which the GPU reports on its soups.
//!
//! A record starts with a header word, which has the record's kind in its top four bits and a value
//! in the rest. The second word is the soup's serial number, and what follows depends on the kind:
//!
//! | Kind | Value | Further words |
//! |---|---|---|
//! | `SETTLED`, `GIVEN_UP` | The generation | The counts of the common clusters, in 16 bits each |
//! | `FOUND` | The cluster's id | None |
//! | `UNKNOWN` | Twice the height, plus 1 for a ship | The cluster's rows |

use std::ops::Range;

use super::sizes::COMMON_IDS;
use crate::search::cluster_cache::{ClusterBitmap, ObjectListId, PHASES_OF_A_STEP};

// These must match `shaders/soups/common.wgsl`.
const SETTLED: u32 = 1;
const GIVEN_UP: u32 = 2;
const FOUND: u32 = 3;
const UNKNOWN: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct LogRecord<'a>(&'a [u32]);

impl<'a> LogRecord<'a> {
    /// An object that is not there.
    #[cfg(feature = "faults")]
    pub const SPURIOUS: Self = Self(&[FOUND << 28, 0]);

    /// The records at the start of `words`. The rest of the log is zeros.
    pub fn all(mut words: &'a [u32]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let header = *words.first()?;
            let extra_words = match header >> 28 {
                SETTLED | GIVEN_UP => COMMON_IDS / 2,
                FOUND => 0,
                UNKNOWN => (header >> 1 & 63) as usize,
                _ => return None,
            };
            words.split_off(..2 + extra_words).map(Self)
        })
    }

    pub fn serial(self) -> u32 {
        self.0[1]
    }

    pub fn ends_a_soup(self) -> bool {
        matches!(self.kind(), SETTLED | GIVEN_UP)
    }

    fn kind(self) -> u32 {
        self.0[0] >> 28
    }

    fn value(self) -> u32 {
        self.0[0] & (u32::MAX >> 4)
    }
}

/// The log records of one batch.
pub(in crate::search) struct BatchOutput {
    pub soups: Range<u64>,
    /// The soup that settled last.
    pub last_settled: Option<u64>,
    /// The records, with each serial number replaced by the soup's offset in the batch.
    words: Vec<u32>,
    /// How many of the soups have settled or been given up.
    ended: u64,
}

/// What one record says. A soup's clusters come before its `Settled` or `GivenUp`.
pub(in crate::search) enum SoupEvent<'a> {
    /// A cluster that is in the cache, but is not a common one.
    Found(ObjectListId),
    /// A cluster that was not in the GPU's copy of the cache.
    Unknown(ClusterBitmap<'a>),
    /// The soup had settled `by` this generation. `counts` has its common clusters, indexed by id.
    Settled {
        by: u32,
        counts: &'a [u16],
    },
    GivenUp,
}

impl BatchOutput {
    pub(super) fn new(soups: Range<u64>) -> Self {
        Self { soups, last_settled: None, words: Vec::new(), ended: 0 }
    }

    /// Keeps a record of the soup at this `offset` in the batch.
    pub(super) fn add(&mut self, record: LogRecord<'_>, offset: u32) {
        self.words.extend([record.0[0], offset]);
        self.words.extend(&record.0[2..]);
        if record.kind() == SETTLED {
            self.last_settled = Some(self.soups.start + u64::from(offset));
        }
        self.ended += u64::from(record.ends_a_soup());
    }

    pub(super) fn is_complete(&self) -> bool {
        self.ended >= self.soups.end - self.soups.start
    }

    /// Every event with the number of its soup, in the order of the soups.
    pub fn events(&self) -> impl Iterator<Item = (u64, SoupEvent<'_>)> {
        let mut records: Vec<LogRecord<'_>> = LogRecord::all(&self.words).collect();
        records.sort_by_cached_key(|record| record.serial());
        records.into_iter().map(|record| {
            let rest = &record.0[2..];
            let event = match record.kind() {
                SETTLED => {
                    SoupEvent::Settled { by: record.value(), counts: bytemuck::cast_slice(rest) }
                }
                FOUND => SoupEvent::Found(ObjectListId(record.value())),
                UNKNOWN => SoupEvent::Unknown(ClusterBitmap {
                    rows: rest,
                    is_ship: record.value() & 1 == 1,
                    phases_seen: PHASES_OF_A_STEP,
                }),
                _ => SoupEvent::GivenUp,
            };
            (self.soups.start + u64::from(record.serial()), event)
        })
    }
}
