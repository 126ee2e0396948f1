//! The clusters that a search has met, each under a hash of its cells, so that it is named only once.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::objects::{CellList, Classifier};

/// One phase of a cluster, as a fast engine found it.
#[derive(Clone, Copy)]
pub(super) struct Outline<'a> {
    /// The first and the last are not empty, and one has its lowest bit set.
    pub rows: &'a [u32],
    /// Whether it was seen to move.
    pub is_ship: bool,
}

impl Outline<'_> {
    /// Two hashes of 32 bits, as `shaders/soups/count.wgsl` makes them.
    pub fn key(self) -> u64 {
        let stir = |word: u32, factor: u32| {
            let once = (word ^ word >> 16).wrapping_mul(factor);
            (once ^ once >> 15).wrapping_mul(factor)
        };
        let (mut low, mut high) = (1 + u32::from(self.is_ship), 3u32);
        for &row in self.rows {
            low = stir(low ^ row, 0x9e37_79b1);
            high = stir(high.wrapping_add(row), 0x85eb_ca6b);
        }
        u64::from(high) << 32 | u64::from(low)
    }
}

/// The number of a list of objects. Clusters that differ only in how they lie have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Entry(pub u32);

#[derive(Clone, Debug)]
pub(super) enum Naming {
    Listed(Entry),
    /// The apgcodes of a cluster for which the catalogue has no room.
    Unlisted(Arc<[String]>),
    /// It does not repeat alone, or not soon enough for a fast engine to have seen all its phases.
    TooComplex,
}

#[derive(Default)]
pub(super) struct Catalogue(Mutex<Shelves>);

#[derive(Default)]
struct Shelves {
    by_key: FxHashMap<u64, Option<Entry>>,
    /// In the order in which they came.
    keys: Vec<u64>,
    objects: Vec<Arc<[String]>>,
    by_objects: FxHashMap<Arc<[String]>, Entry>,
}

impl Catalogue {
    /// It takes no more keys than this, so that a search's memory is bounded.
    pub const CAPACITY: usize = 1 << 19;
    /// A fast engine links the cells of this many generations in a row.
    const PHASES_SEEN: u64 = 5;
    /// The period of a cluster with objects of all such periods.
    const LONGEST_PERIOD: u64 = 60;

    fn shelves(&self) -> MutexGuard<'_, Shelves> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn name(&self, outline: Outline<'_>, classifier: &mut Classifier) -> Naming {
        let key = outline.key();
        if let Some(entry) = self.shelves().by_key.get(&key) {
            return entry.map_or(Naming::TooComplex, Naming::Listed);
        }
        let specimen = classifier.classify(&CellList::of_rows(outline.rows), Self::LONGEST_PERIOD);
        let objects: Option<Arc<[String]>> = specimen
            .filter(|it| {
                it.longest_period <= Self::PHASES_SEEN && it.orbit.moves() == outline.is_ship
            })
            .map(|specimen| specimen.objects.as_slice().into());

        let mut shelves = self.shelves();
        if shelves.keys.len() >= Self::CAPACITY {
            return objects.map_or(Naming::TooComplex, Naming::Unlisted);
        }
        let entry = objects.map(|objects| shelves.entry_for(objects));
        if shelves.by_key.insert(key, entry).is_none() {
            shelves.keys.push(key);
        }
        entry.map_or(Naming::TooComplex, Naming::Listed)
    }

    pub fn objects(&self, entry: Entry) -> Option<Arc<[String]>> {
        self.shelves().objects.get(entry.0 as usize).cloned()
    }

    /// Those after the first `known`, each with its entry unless it is too complex.
    pub fn keys_after(&self, known: usize) -> Vec<(u64, Option<Entry>)> {
        let shelves = self.shelves();
        shelves.keys[known..].iter().map(|key| (*key, shelves.by_key[key])).collect()
    }
}

impl Shelves {
    fn entry_for(&mut self, objects: Arc<[String]>) -> Entry {
        *self.by_objects.entry(objects).or_insert_with_key(|objects| {
            self.objects.push(objects.clone());
            Entry(self.objects.len() as u32 - 1)
        })
    }
}
