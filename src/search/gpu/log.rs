//! What the device tells of its soups. Each record is a heading, a serial number, and perhaps more.

use std::ops::Range;

use super::sizes::COMMON;
use crate::search::cluster_cache::{Entry, Outline};

// The top four bits of a heading, as in `shaders/soups/common.wgsl`.
const SETTLED: u32 = 1;
const GIVEN_UP: u32 = 2;
const FOUND: u32 = 3;
const UNKNOWN: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct LogRecord<'a>(&'a [u32]);

impl<'a> LogRecord<'a> {
    /// Those that fill the start of `words`.
    pub fn all(mut words: &'a [u32]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let heading = *words.first()?;
            let more = match heading >> 28 {
                SETTLED | GIVEN_UP => COMMON / 2,
                FOUND => 0,
                UNKNOWN => (heading >> 1 & 63) as usize,
                _ => return None,
            };
            words.split_off(..2 + more).map(Self)
        })
    }

    pub fn serial(self) -> u32 {
        self.0[1]
    }

    fn kind(self) -> u32 {
        self.0[0] >> 28
    }

    fn value(self) -> u32 {
        self.0[0] & (u32::MAX >> 4)
    }
}

/// The records of one batch.
pub(in crate::search) struct Milled {
    pub soups: Range<u64>,
    /// Among its device's, from 0.
    pub number: u32,
    words: Vec<u32>,
    ended: u64,
}

/// Something that became of a soup. Its clusters come before its end.
pub(in crate::search) enum MillEvent<'a> {
    Found(Entry),
    Unknown(Outline<'a>),
    /// With how many it has of each of the catalogue's first entries.
    Settled {
        by: u32,
        counts: &'a [u16],
    },
    GivenUp,
}

impl Milled {
    pub(super) fn new(soups: Range<u64>, number: u32) -> Self {
        Self { soups, number, words: Vec::new(), ended: 0 }
    }

    /// Keeps a record of the soup at this `offset` in the batch.
    pub(super) fn add(&mut self, record: LogRecord<'_>, offset: u32) {
        self.words.extend([record.0[0], offset]);
        self.words.extend(&record.0[2..]);
        self.ended += u64::from(matches!(record.kind(), SETTLED | GIVEN_UP));
    }

    pub(super) fn is_whole(&self) -> bool {
        self.ended == self.soups.end - self.soups.start
    }

    /// With the index of each one's soup, in order.
    pub fn events(&self) -> impl Iterator<Item = (u64, MillEvent<'_>)> {
        let mut records: Vec<LogRecord<'_>> = LogRecord::all(&self.words).collect();
        records.sort_by_cached_key(|record| record.serial());
        records.into_iter().map(|record| {
            let rest = &record.0[2..];
            let event = match record.kind() {
                SETTLED => {
                    MillEvent::Settled { by: record.value(), counts: bytemuck::cast_slice(rest) }
                }
                FOUND => MillEvent::Found(Entry(record.value())),
                UNKNOWN => {
                    MillEvent::Unknown(Outline { rows: rest, is_ship: record.value() & 1 == 1 })
                }
                _ => MillEvent::GivenUp,
            };
            (self.soups.start + u64::from(record.serial()), event)
        })
    }
}
