//! The clusters that a search has met, so that each is named only once.
//!
//! A kernel finds a cluster as a [`ClusterBitmap`]. The [`ClusterCache`] maps its 64-bit hash to an
//! [`ObjectListId`], which stands for the apgcodes of the objects in it. So the kernels count small
//! integers, and never handle a name.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::objects::{CellList, Classifier};

/// A kernel's step of four generations shows this many, with the one that it starts from.
pub(super) const PHASES_OF_A_STEP: u32 = 5;

/// One phase of a cluster, as a kernel found it.
#[derive(Clone, Copy)]
pub(super) struct ClusterBitmap<'a> {
    /// One word for each row, with the west in bit 0. The rows are cropped to the cells: the first
    /// and the last are not empty, and some row has bit 0 set.
    pub rows: &'a [u32],
    /// Whether the kernel saw it move.
    pub is_ship: bool,
    /// The consecutive generations in which the kernel saw it keep apart from the other clusters. An
    /// object with a longer period could touch a neighbour in a phase that was missed.
    pub phases_seen: u32,
}

impl ClusterBitmap<'_> {
    /// Two hashes of 32 bits, since a GPU may have no 64-bit integers. `shaders/soups/count.wgsl`
    /// must compute the same.
    pub fn key(self) -> u64 {
        let mix = |word: u32, factor: u32| {
            let once = (word ^ word >> 16).wrapping_mul(factor);
            (once ^ once >> 15).wrapping_mul(factor)
        };
        let (mut low, mut high) =
            (1 + u32::from(self.is_ship), 3 + self.phases_seen - PHASES_OF_A_STEP);
        for &row in self.rows {
            low = mix(low ^ row, 0x9e37_79b1);
            high = mix(high.wrapping_add(row), 0x85eb_ca6b);
        }
        u64::from(high) << 32 | u64::from(low)
    }
}

/// Identifies a list of apgcodes. All phases and orientations of a cluster have the same id. Ids
/// count from 0 in order of discovery, so the common objects have the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ObjectListId(pub u32);

#[derive(Clone, Debug)]
pub(super) enum Lookup {
    Cached(ObjectListId),
    /// The apgcodes of a cluster for which the cache has no room.
    Uncached(Arc<[String]>),
    /// The cluster does not repeat alone, or not soon enough for a kernel to have seen all its
    /// phases. Its soup needs the fallback.
    TooComplex,
}

#[derive(Default)]
pub(super) struct ClusterCache(Mutex<Tables>);

#[derive(Default)]
struct Tables {
    /// `None` marks a cluster that is too complex.
    by_key: FxHashMap<u64, Option<ObjectListId>>,
    /// In order of insertion, so that a GPU's copy can be brought up to date.
    keys: Vec<u64>,
    /// Indexed by id.
    objects: Vec<Arc<[String]>>,
    by_objects: FxHashMap<Arc<[String]>, ObjectListId>,
}

impl ClusterCache {
    /// The most keys that are cached, which bounds a search's memory.
    pub const CAPACITY: usize = 1 << 19;
    /// No kernel waits for a longer period, and it is a multiple of all those up to 6.
    const MAX_CLUSTER_PERIOD: u64 = 120;

    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Finds a cluster in the cache, or else classifies it and adds it. The lock is not held while
    /// it is being classified.
    pub fn look_up(&self, bitmap: ClusterBitmap<'_>, classifier: &mut Classifier) -> Lookup {
        let key = bitmap.key();
        if let Some(list_id) = self.tables().by_key.get(&key) {
            return list_id.map_or(Lookup::TooComplex, Lookup::Cached);
        }
        let cluster =
            classifier.classify(&CellList::of_rows(bitmap.rows), Self::MAX_CLUSTER_PERIOD);
        let objects: Option<Arc<[String]>> = match cluster {
            Some(cluster)
                if cluster.longest_period <= bitmap.phases_seen.into()
                    && cluster.orbit.moves() == bitmap.is_ship =>
            {
                Some(cluster.objects.as_slice().into())
            }
            _ => None,
        };

        let mut tables = self.tables();
        if tables.keys.len() >= Self::CAPACITY {
            return objects.map_or(Lookup::TooComplex, Lookup::Uncached);
        }
        let list_id = objects.map(|objects| tables.id_of(objects));
        if tables.by_key.insert(key, list_id).is_none() {
            tables.keys.push(key);
        }
        list_id.map_or(Lookup::TooComplex, Lookup::Cached)
    }

    /// The apgcodes that an id stands for, or `None` if there is no such id.
    pub fn objects(&self, list_id: ObjectListId) -> Option<Arc<[String]>> {
        self.tables().objects.get(list_id.0 as usize).cloned()
    }

    /// The keys after the first `known`, each with its id unless the cluster is too complex.
    pub fn keys_after(&self, known: usize) -> Vec<(u64, Option<ObjectListId>)> {
        let tables = self.tables();
        tables.keys[known..].iter().map(|key| (*key, tables.by_key[key])).collect()
    }
}

impl Tables {
    /// The id of this list of apgcodes, which is added if it is new.
    fn id_of(&mut self, objects: Arc<[String]>) -> ObjectListId {
        *self.by_objects.entry(objects).or_insert_with_key(|objects| {
            self.objects.push(objects.clone());
            ObjectListId(self.objects.len() as u32 - 1)
        })
    }
}
