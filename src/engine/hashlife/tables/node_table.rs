//! The nodes of one level of the byte tree, each stored once, with their cached results.
//!
//! Entries lie in an array in the order in which they were added, and a node's id is its index. A
//! hash table finds them. It is divided into *buckets* of eight 32-bit slots, which are searched
//! all at once with vector instructions. A slot holds an id in its low bits and a *tag*, which is
//! part of the key's hash, in the rest. So a lookup seldom reads an entry that does not match.

use std::mem::MaybeUninit;

use bytemuck::cast;
use wide::{u32x4, u32x8};

use crate::platform::cache::{ask_for_huge_pages, prefetch};

/// Identifies a node within its level. Empty space is 0 at every level.
pub(super) type Id = u32;
/// The ids of an inner node's four children in reading order, or a leaf's four rows of four bytes.
pub(super) type Key = [u32; 4];

/// Stands in for a result that has not been computed.
pub(super) const UNKNOWN: Id = Id::MAX;
/// Stands in for a result that is about to be computed.
const CLAIMED: Id = Id::MAX - 1;

const BUCKET_LEN: usize = 8;
/// The table is rebuilt before its buckets hold more than this many ids on average.
const MAX_LOAD: usize = 6;
const MIN_BUCKETS: usize = 4;
/// This leaves a tag at least two bits.
const MAX_BUCKETS: usize = 1 << 27;

type Bucket = [u32; BUCKET_LEN];

/// The error when a table would have to grow past the memory that it was offered.
pub(super) struct Full;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub key: Key,
    /// The node's full result, which is an id of the level below.
    pub result: Id,
}

/// The results for steps of 2^`exponent` generations, where that is shorter than the full result.
pub(super) struct ShortResults {
    pub exponent: u32,
    /// Indexed by id. It may be shorter than the entries.
    pub results: Vec<Id>,
}

pub(super) struct NodeTable {
    /// Entry 0 has a key of zeros, and no slot leads to it.
    pub entries: Vec<Entry>,
    /// The first are those of the latest [`Self::prepare_short_results`].
    pub short: Vec<ShortResults>,
    index: Index,
}

/// The hash table. An empty slot is 0, and a bucket fills from its first slot.
struct Index {
    /// The buckets, after `padding` words that keep each within one cache line.
    words: Vec<u32>,
    padding: usize,
    /// A power of two.
    bucket_count: usize,
}

/// Only the high bits depend on the whole key, so those choose the bucket.
#[inline(always)]
fn hash(key: Key) -> u64 {
    let [north, south]: [u64; 2] = cast(key);
    north
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        .wrapping_add(south.wrapping_mul(0xd6e8_feb8_6659_fd93))
}

#[inline(always)]
fn are_equal(one: Key, other: Key) -> bool {
    u32x4::from(one).simd_eq(u32x4::from(other)).to_bitmask() == 0b1111
}

/// A bit for each slot of `bucket` whose bits under `mask` are `wanted`.
#[inline(always)]
fn slots_with(bucket: &Bucket, mask: u32, wanted: u32) -> u32 {
    (u32x8::from(*bucket) & u32x8::splat(mask)).simd_eq(u32x8::splat(wanted)).to_bitmask()
}

/// Puts `slot` in the first empty slot of `bucket`. Returns false if there is none.
#[inline(always)]
fn fill_slot(bucket: &mut Bucket, slot: u32) -> bool {
    let empty = slots_with(bucket, u32::MAX, 0);
    if empty != 0 {
        bucket[empty.trailing_zeros() as usize % BUCKET_LEN] = slot;
    }
    empty != 0
}

impl Index {
    fn bytes_for(bucket_count: usize) -> u64 {
        ((bucket_count + 1) * size_of::<Bucket>()) as u64
    }

    #[inline(always)]
    fn buckets(&self) -> &[Bucket] {
        self.words[self.padding..].as_chunks().0
    }

    #[inline(always)]
    fn buckets_mut(&mut self) -> &mut [Bucket] {
        self.words[self.padding..].as_chunks_mut().0
    }

    /// The bits of a slot that hold its id.
    #[inline(always)]
    fn id_mask(&self) -> u32 {
        (self.bucket_count * BUCKET_LEN - 1) as u32
    }

    /// The other bits of a slot, for a key with this hash.
    #[inline(always)]
    fn tag(&self, hash: u64) -> u32 {
        (hash >> 12) as u32 & !self.id_mask()
    }

    /// The first bucket to search for a hash.
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (hash >> (self.bucket_count as u64 - 1).leading_zeros()) as usize
    }

    fn rebuild(&mut self, bucket_count: usize, entries: &[Entry]) {
        let len = (bucket_count + 1) * BUCKET_LEN;
        self.words.clear();
        self.words.shrink_to(len);
        self.words.reserve_exact(len);
        ask_for_huge_pages(self.words.spare_capacity_mut());
        self.words.resize(len, 0);
        self.padding = self.words.as_ptr().addr().wrapping_neg() % size_of::<Bucket>() / 4;
        self.bucket_count = bucket_count;
        for (id, entry) in entries.iter().enumerate().skip(1) {
            if let Some(later) = entries.get(id + 16) {
                prefetch(self.buckets().as_ptr().wrapping_add(self.home(hash(later.key))));
            }
            let hash = hash(entry.key);
            let (mut at, slot) = (self.home(hash), self.tag(hash) | id as Id);
            while !fill_slot(&mut self.buckets_mut()[at], slot) {
                at = (at + 1) & (bucket_count - 1);
            }
        }
    }
}

impl Default for NodeTable {
    /// Even the result of empty space starts unknown, since cells may be born in it.
    fn default() -> Self {
        let mut table = Self {
            entries: vec![Entry { key: [0; 4], result: UNKNOWN }],
            short: Vec::new(),
            index: Index { words: Vec::new(), padding: 0, bucket_count: 0 },
        };
        table.shrink_and_reindex();
        table
    }
}

impl NodeTable {
    pub fn bytes(&self) -> u64 {
        let short: usize = self.short.iter().map(|short| size_of_val(&*short.results)).sum();
        (self.entries.capacity() * size_of::<Entry>() + short) as u64
            + Index::bytes_for(self.index.bucket_count)
    }

    #[inline(always)]
    pub fn key(&self, id: Id) -> Key {
        self.entries[id as usize].key
    }

    /// A node's `FULL` result, or else the short one that was last prepared for.
    #[inline(always)]
    pub fn result<const FULL: bool>(&self, id: Id) -> Id {
        if FULL { self.entries[id as usize].result } else { self.short[0].results[id as usize] }
    }

    #[inline(always)]
    pub fn set_result<const FULL: bool>(&mut self, id: Id, result: Id) {
        if FULL {
            self.entries[id as usize].result = result;
        } else {
            self.short[0].results[id as usize] = result;
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, id: Id) {
        // An entry may cross from one cache line into the next.
        let entry = self.entries.as_ptr().wrapping_add(id as usize);
        prefetch(entry);
        prefetch(entry.wrapping_byte_add(size_of::<Key>()));
    }

    /// Marks as [`CLAIMED`] each of `nodes` whose result is unknown, and appends it to `claimed`.
    #[inline(always)]
    pub fn claim<const FULL: bool>(&mut self, nodes: &[Id], claimed: &mut Vec<Id>) {
        for &id in nodes {
            if self.result::<FULL>(id) == UNKNOWN {
                self.set_result::<FULL>(id, CLAIMED);
                claimed.push(id);
            }
        }
    }

    /// Finds or adds one node. There must be room for it: see [`Self::reserve`].
    #[inline(always)]
    pub fn intern(&mut self, key: Key) -> Id {
        if are_equal(key, [0; 4]) {
            return 0;
        }
        let (hash, id_mask) = (hash(key), self.index.id_mask());
        let (mut at, tag) = (self.index.home(hash), self.index.tag(hash));
        let buckets = self.index.buckets_mut();
        loop {
            let bucket = &mut buckets[at];
            let mut tagged = slots_with(bucket, !id_mask, tag);
            while tagged != 0 {
                let id = bucket[tagged.trailing_zeros() as usize % BUCKET_LEN] & id_mask;
                if are_equal(self.entries[id as usize].key, key) {
                    return id;
                }
                tagged &= tagged - 1;
            }
            let id = self.entries.len() as Id;
            if fill_slot(bucket, tag | id) {
                self.entries.push(Entry { key, result: UNKNOWN });
                return id;
            }
            at = (at + 1) & (id_mask as usize / BUCKET_LEN);
        }
    }

    /// Finds or adds a node for each of `keys`, and writes their ids to `ids`. There must be room.
    ///
    /// A lookup misses the cache twice, for the bucket and for the entry. Each stage is done for all
    /// the keys before the next begins, so that those misses overlap.
    pub fn intern_all(&mut self, keys: &[Key], ids: &mut [Id]) {
        self.guess_ids(keys, ids);
        for (&key, id) in keys.iter().zip(ids) {
            if !are_equal(self.key(*id), key) {
                *id = self.intern(key);
            }
        }
    }

    /// Does [`Self::intern_all`] and then [`Self::claim`] on those nodes, in one pass.
    pub fn intern_and_claim<const FULL: bool>(
        &mut self,
        keys: &[Key],
        ids: &mut [Id],
        claimed: &mut Vec<Id>,
    ) {
        self.guess_ids(keys, ids);
        // Testing 64 nodes before dealing with any saves an unpredictable branch for each.
        for (keys, ids) in keys.chunks(64).zip(ids.chunks_mut(64)) {
            let mut to_do = 0u64;
            for (&key, &id) in keys.iter().zip(&*ids).rev() {
                let is_done = are_equal(self.key(id), key) & (self.result::<FULL>(id) != UNKNOWN);
                to_do = 2 * to_do + u64::from(!is_done);
            }
            while to_do != 0 {
                let at = to_do.trailing_zeros() as usize;
                to_do &= to_do - 1;
                ids[at] = self.intern(keys[at]);
                self.claim::<FULL>(&ids[at..=at], claimed);
            }
        }
    }

    /// Guesses each key's node, and prefetches it. The guess is the first node with the right tag in
    /// the key's home bucket, or else empty space.
    #[inline(always)]
    fn guess_ids(&self, keys: &[Key], ids: &mut [Id]) {
        let (buckets, id_mask) = (self.index.buckets(), self.index.id_mask());
        for &key in keys {
            prefetch(buckets.as_ptr().wrapping_add(self.index.home(hash(key))));
        }
        for (&key, id) in keys.iter().zip(ids) {
            let hash = hash(key);
            let bucket = &buckets[self.index.home(hash)];
            let tagged = slots_with(bucket, !id_mask, self.index.tag(hash));
            let slot = bucket[(tagged | 1 << BUCKET_LEN).trailing_zeros() as usize % BUCKET_LEN];
            *id = std::hint::select_unpredictable(tagged != 0, slot & id_mask, 0);
            self.prefetch(*id);
        }
    }

    /// Makes room for `count` more nodes, and takes any new memory out of `spare_bytes`.
    #[inline(always)]
    pub fn reserve(&mut self, count: usize, spare_bytes: &mut u64) -> Result<(), Full> {
        let needed = self.entries.len() + count;
        if needed <= self.entries.capacity() { Ok(()) } else { self.grow(needed, spare_bytes) }
    }

    #[cold]
    fn grow(&mut self, needed: usize, spare_bytes: &mut u64) -> Result<(), Full> {
        let (old_buckets, old_capacity) = (self.index.bucket_count, self.entries.capacity());
        let buckets = needed.div_ceil(MAX_LOAD).next_power_of_two().max(old_buckets);
        // Grow by up to a half, but leave most of the spare memory to the other levels.
        let affordable =
            usize::try_from(*spare_bytes / 4).unwrap_or(usize::MAX) / size_of::<Entry>();
        let growth = (old_capacity / 2).min(affordable).max(old_capacity / 64);
        let capacity = (old_capacity + growth).clamp(needed, buckets * MAX_LOAD);
        let bytes = ((capacity - old_capacity) * size_of::<Entry>()) as u64
            + (Index::bytes_for(buckets) - Index::bytes_for(old_buckets));
        if bytes > *spare_bytes || buckets > MAX_BUCKETS {
            return Err(Full);
        }
        self.entries.try_reserve_exact(capacity - self.entries.len()).map_err(|_| Full)?;
        *spare_bytes -= bytes;
        let start = self.entries.as_ptr().cast::<MaybeUninit<Entry>>();
        // SAFETY: the vector has room for this many entries, and they need not be initialised.
        ask_for_huge_pages(unsafe { std::slice::from_raw_parts(start, capacity) });
        if buckets > old_buckets {
            self.index.rebuild(buckets, &self.entries);
        }
        Ok(())
    }

    /// Makes the short results those for `exponent`, with a place for every node that there is room for.
    #[inline(always)]
    pub fn prepare_short_results(
        &mut self,
        exponent: u32,
        spare_bytes: &mut u64,
    ) -> Result<(), Full> {
        match self.short.first() {
            Some(short)
                if short.exponent == exponent && short.results.len() >= self.entries.capacity() =>
            {
                Ok(())
            }
            _ => self.switch_or_grow_short_results(exponent, spare_bytes),
        }
    }

    #[cold]
    fn switch_or_grow_short_results(
        &mut self,
        exponent: u32,
        spare_bytes: &mut u64,
    ) -> Result<(), Full> {
        let known = self.short.iter().position(|short| short.exponent == exponent);
        let place = known.unwrap_or_else(|| {
            self.short.push(ShortResults { exponent, results: Vec::new() });
            self.short.len() - 1
        });
        self.short.swap(0, place);
        let results = &mut self.short[0].results;
        let missing = self.entries.capacity().saturating_sub(results.len());
        *spare_bytes = spare_bytes.checked_sub((missing * size_of::<Id>()) as u64).ok_or(Full)?;
        results.try_reserve_exact(missing).map_err(|_| Full)?;
        results.resize(results.len() + missing, UNKNOWN);
        Ok(())
    }

    /// Frees spare memory and rebuilds the hash table, after entries have been removed or changed.
    pub fn shrink_and_reindex(&mut self) {
        self.entries.shrink_to_fit();
        let buckets = self.entries.capacity().div_ceil(MAX_LOAD).next_power_of_two();
        self.index.rebuild(buckets.max(MIN_BUCKETS), &self.entries);
    }
}
