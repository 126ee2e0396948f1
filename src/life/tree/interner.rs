//! A hash set that gives each distinct key a small index, and that threads can add to at once.
//!
//! Entries lie in an array in the order in which they were added, so entries that are used together
//! tend to be close in memory. A hash table with linear probing finds them. Each of its 32-bit
//! *slots* holds an entry's index in the low bits and part of the key's hash in the rest, so a
//! lookup seldom reads an entry that does not match. Beside its key, each entry has a 32-bit value
//! that can change.
//!
//! # Safety
//!
//! All the `unsafe` code of the quadtree is here. An entry goes through three states:
//!
//! 1. *Uninitialised*, while its index is `len` or more. Growing the array touches no memory.
//! 2. *Vacant*, once a thread has reserved its block: the value is `VACANT`, and only that thread's
//!    [`Cursor`] may write the key.
//! 3. *Published*, once the key is written and the value has been stored with `Release`. The key is
//!    never written again until [`Interner::compact`], which takes `&mut self`.
//!
//! Every read checks `len` and the value, and every write checks that the cursor's block is from
//! this interner since its last compaction. A stale or invented index therefore gives a panic or
//! some other key, but never undefined behaviour. `tests/loom/` checks this file for data races.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::sync::{AtomicU32, AtomicUsize, Mutex, UnsafeCell, ask_for_huge_pages, prefetch};

/// The value of an entry that has no key.
const VACANT: u32 = u32::MAX;
/// The value of a new entry.
pub(super) const UNSET: u32 = u32::MAX - 1;

/// A thread reserves this many entries at a time.
const BLOCK_LEN: usize = 128;
const MIN_SLOTS: usize = 1 << 10;
/// This leaves the two highest bits of an index free for the caller's flags.
const MAX_SLOTS: usize = 1 << 30;
/// While the hash table is rebuilt, each slot is prefetched this many entries before it is needed.
const PREFETCH_DISTANCE: usize = 16;

pub(super) trait Key: Copy + Default + Send + Sync {
    /// The high bits choose the slot and the low 32 bits are kept in it, so both must be well mixed.
    fn hash(&self) -> u64;

    /// Like `==`, but always inlined and without branches.
    fn equals(&self, other: &Self) -> bool;

    #[inline(always)]
    fn is_default(&self) -> bool {
        self.equals(&Self::default())
    }
}

struct Entry<K> {
    key: UnsafeCell<MaybeUninit<K>>,
    value: AtomicU32,
}

impl<K> Entry<K> {
    fn new(key: MaybeUninit<K>, value: u32) -> Self {
        Self { key: UnsafeCell::new(key), value: AtomicU32::new(value) }
    }
}

/// Vacant entries that only the holder may fill. It must never be `Clone`.
#[derive(Default)]
struct Block {
    indices: Range<u32>,
    /// The interner's epoch when the block was reserved.
    epoch: u64,
}

/// One thread's state for adding to an [`Interner`]. It takes a new block when it needs one, so it
/// can be kept across a compaction.
#[derive(Default)]
pub(super) struct Cursor {
    block: Block,
    /// Scratch space for a batch: the position and the hash of each key to be looked up.
    lookups: Vec<(usize, u64)>,
}

/// Entry 0 always holds the default key, and no slot leads to it.
pub(super) struct Interner<K> {
    entries: Vec<std::cell::UnsafeCell<MaybeUninit<Entry<K>>>>,
    /// How many entries are initialised. It never exceeds `entries.len()`.
    len: AtomicUsize,
    /// Held while a block is initialised and added to `len`.
    reserving: Mutex<()>,
    /// Unique to this interner and its latest compaction.
    epoch: u64,
    /// The hash table. Its length is a power of two, and an empty slot is 0.
    slots: Vec<AtomicU32>,
    /// A hash, shifted right by this, is the first slot to probe.
    shift: u32,
}

// SAFETY: an entry is initialised under a lock before `len` admits readers, and its key is written
// by one thread before its value admits readers. Both are stored with `Release` and loaded with
// `Acquire`. Nothing else that is shared changes without an atomic.
unsafe impl<K: Key> Sync for Interner<K> {}

// A panic can only leave entries that no slot leads to.
impl<K: Key> std::panic::RefUnwindSafe for Interner<K> {}

fn new_epoch() -> u64 {
    static NEXT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

/// The most entries for a hash table of this size. Beyond it, probing takes too many steps.
fn max_entries(slots: usize) -> usize {
    slots / 8 * 5
}

impl<K: Key> Interner<K> {
    pub fn new() -> Self {
        let default = Entry::new(MaybeUninit::new(K::default()), UNSET);
        let mut interner = Self {
            entries: vec![MaybeUninit::new(default).into()],
            len: AtomicUsize::new(1),
            reserving: Mutex::new(()),
            epoch: new_epoch(),
            slots: Vec::new(),
            shift: 0,
        };
        interner.entries.resize_with(2 * BLOCK_LEN, || MaybeUninit::uninit().into());
        interner.rebuild_table(MIN_SLOTS);
        interner
    }

    /// An upper bound on the indices in use.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len.load(Acquire)
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&*self.entries) + size_of_val(&*self.slots)) as u64
    }

    /// Whether no more blocks can be reserved until it grows.
    pub fn is_full(&self) -> bool {
        self.len() + BLOCK_LEN > self.entries.len()
    }

    #[inline(always)]
    fn entry(&self, index: u32) -> &Entry<K> {
        assert!((index as usize) < self.len(), "a stale node id");
        // SAFETY: the first `len` entries exist and are initialised, and are not replaced while
        // `self` is borrowed.
        unsafe { (*self.entries.get_unchecked(index as usize).get()).assume_init_ref() }
    }

    /// The key at `index`, or `None` if that entry is vacant. Panics unless `index < len`.
    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&K> {
        let entry = self.entry(index);
        if entry.value.load(Acquire) == VACANT {
            return None;
        }
        // SAFETY: the entry is published, so its key is initialised and is no longer written.
        Some(entry.key.with(|key| unsafe { (*key).assume_init_ref() }))
    }

    /// The key at `index`. Panics if there is none.
    #[inline(always)]
    pub fn key(&self, index: u32) -> &K {
        self.get(index).expect("a stale node id")
    }

    #[inline(always)]
    pub fn value(&self, index: u32) -> u32 {
        self.entry(index).value.load(Acquire)
    }

    /// Stores a value and returns the old one, in two separate accesses. Panics if the entry is
    /// vacant, since the store would publish it.
    #[inline(always)]
    pub fn replace_value(&self, index: u32, value: u32) -> u32 {
        let entry = self.entry(index);
        let old = entry.value.load(Acquire);
        assert!(old != VACANT, "a stale node id");
        entry.value.store(value, Release);
        old
    }

    /// Atomically stores a value if the old one is [`UNSET`]. Returns whether it did.
    #[inline(always)]
    pub fn set_value_if_unset(&self, index: u32, value: u32) -> bool {
        self.entry(index).value.compare_exchange(UNSET, value, Relaxed, Relaxed).is_ok()
    }

    /// Returns the index of `key`, and adds the key if it is new. `None` means that it must grow first.
    pub fn intern(&mut self, key: &K, cursor: &mut Cursor) -> Option<u32> {
        if key.is_default() {
            return Some(0);
        }
        self.find_or_insert::<false>(key, key.hash(), &mut cursor.block)
    }

    /// Interns a batch of keys, and calls `found(position, index)` for each one except the default.
    /// `None` means that it must grow first.
    ///
    /// A lookup misses the cache twice, for the slot and for the entry. Each stage is done for the
    /// whole batch before the next begins, so that those misses overlap.
    ///
    /// `SHARED` says that other threads may be adding keys too. Without it a compare-and-swap is
    /// saved, and a race could give one key two indices, though it would still be memory-safe.
    #[inline(always)]
    pub fn intern_all<const SHARED: bool>(
        &self,
        keys: &[K],
        Cursor { block, lookups }: &mut Cursor,
        mut found: impl FnMut(usize, u32),
    ) -> Option<()> {
        if lookups.len() < keys.len() {
            lookups.resize(keys.len(), (0, 0));
        }
        let mut count = 0;
        for (position, key) in keys.iter().enumerate() {
            let hash = key.hash();
            self.prefetch_slot(hash);
            // A default key is overwritten by the next one, which saves an unpredictable branch.
            lookups[count] = (position, hash);
            count += usize::from(!key.is_default());
        }
        for &(_, hash) in &lookups[..count] {
            self.prefetch_likely_entry(hash);
        }
        for &(position, hash) in &lookups[..count] {
            found(position, self.find_or_insert::<SHARED>(&keys[position], hash, block)?);
        }
        Some(())
    }

    /// The first slot to probe for a hash, and the bits of the hash that a slot keeps.
    #[inline(always)]
    fn slot_and_tag(&self, hash: u64) -> (usize, u32) {
        ((hash >> self.shift) as usize, hash as u32 & !((self.slots.len() - 1) as u32))
    }

    #[inline(always)]
    fn find_or_insert<const SHARED: bool>(
        &self,
        key: &K,
        hash: u64,
        block: &mut Block,
    ) -> Option<u32> {
        let mask = self.slots.len() - 1;
        let (mut at, tag) = self.slot_and_tag(hash);
        loop {
            let slot = &self.slots[at & mask];
            let content = slot.load(Acquire);
            if content != 0 {
                // If the tags match they cancel, and leave the index.
                let index = content ^ tag;
                if index as usize <= mask && self.key(index).equals(key) {
                    return Some(index);
                }
                at += 1;
                continue;
            }
            let index = self.publish(key, block)?;
            if !SHARED {
                slot.store(tag | index, Release);
                return Some(index);
            }
            if slot.compare_exchange(0, tag | index, Release, Relaxed).is_ok() {
                return Some(index);
            }
            // Another thread took the slot, perhaps for the same key. Abandon the new entry, so
            // that a rebuilt table has no duplicate, and look at the slot again.
            self.replace_value(index, VACANT);
        }
    }

    /// Writes `key` to the next entry of `block`, and returns that entry's index.
    #[inline(always)]
    fn publish(&self, key: &K, block: &mut Block) -> Option<u32> {
        if block.indices.is_empty() || block.epoch != self.epoch {
            *block = self.reserve_block()?;
        }
        let index = block.indices.next()?;
        let entry = self.entry(index);
        // SAFETY: the epoch shows that this interner reserved the entry for `block` alone, and a
        // block yields each index once. The entry is still vacant, so nobody reads its key.
        entry.key.with_mut(|place| unsafe { place.write(MaybeUninit::new(*key)) });
        entry.value.store(UNSET, Release);
        Some(index)
    }

    #[cold]
    fn reserve_block(&self) -> Option<Block> {
        let _guard = self.reserving.lock();
        let first = self.len();
        let end = first + BLOCK_LEN;
        for entry in self.entries.get(first..end)? {
            // SAFETY: nobody reads past `len`, and the lock keeps other writers out.
            unsafe { (*entry.get()).write(Entry::new(MaybeUninit::uninit(), VACANT)) };
        }
        self.len.store(end, Release);
        Some(Block { indices: first as u32..end as u32, epoch: self.epoch })
    }

    #[inline(always)]
    fn prefetch_slot(&self, hash: u64) {
        prefetch(self.slots.as_ptr().wrapping_add((hash >> self.shift) as usize));
    }

    /// Prefetches the entry whose tag matches `hash`, if it is in one of the first two slots probed.
    #[inline(always)]
    fn prefetch_likely_entry(&self, hash: u64) {
        let mask = self.slots.len() - 1;
        let (at, tag) = self.slot_and_tag(hash);
        // A matching tag cancels and leaves the smaller number. Branches here would be unpredictable.
        let [first, second] = [at, at + 1].map(|at| self.slots[at & mask].load(Relaxed) ^ tag);
        let index = first.min(second);
        self.prefetch_entry(if index as usize <= mask { index } else { 0 });
    }

    /// Prefetches every cache line of an entry. Any index is allowed.
    #[inline(always)]
    pub fn prefetch_entry(&self, index: u32) {
        let start = self.entries.as_ptr().wrapping_add(index as usize).cast::<u8>();
        for offset in (0..size_of::<Entry<K>>()).step_by(64).chain([size_of::<Entry<K>>() - 1]) {
            prefetch(start.wrapping_add(offset));
        }
    }

    /// Makes room for more entries within `spare_bytes`. Returns whether it could.
    pub fn grow(&mut self, spare_bytes: u64) -> bool {
        let (old_len, mut slots) = (self.entries.len(), self.slots.len());
        let mut spare = usize::try_from(spare_bytes).unwrap_or(usize::MAX);
        let min_growth = BLOCK_LEN.max(old_len / 64);
        if old_len + min_growth > max_entries(slots) {
            let Some(left) = spare.checked_sub(size_of_val(&*self.slots)) else { return false };
            (spare, slots) = (left, 2 * slots);
        }
        // Take at most half of what is spare, since other tables need to grow too.
        let growth = (max_entries(slots) - old_len).min(spare / 2 / size_of::<Entry<K>>());
        if growth < min_growth
            || slots > MAX_SLOTS
            || self.entries.try_reserve_exact(growth).is_err()
        {
            return false;
        }
        // SAFETY: the capacity has just been reserved, and the elements are `MaybeUninit`.
        unsafe { self.entries.set_len(old_len + growth) };
        ask_for_huge_pages(&self.entries);
        if slots > self.slots.len() {
            self.rebuild_table(slots);
        }
        true
    }

    fn rebuild_table(&mut self, slots: usize) {
        // Free the old table first, so that the two never take memory together.
        self.slots = Vec::new();
        self.slots.reserve_exact(slots);
        ask_for_huge_pages(self.slots.spare_capacity_mut());
        self.slots.resize_with(slots, AtomicU32::default);
        self.shift = u64::BITS - slots.ilog2();

        // Each hash waits in a ring while its slot is being prefetched.
        let mut ring = [None; PREFETCH_DISTANCE];
        let (mask, len) = (slots - 1, self.len());
        for index in 1..len + PREFETCH_DISTANCE {
            let newest = if index < len { self.get(index as u32).map(K::hash) } else { None };
            if let Some(hash) = newest {
                self.prefetch_slot(hash);
            }
            if let Some(oldest) = std::mem::replace(&mut ring[index % PREFETCH_DISTANCE], newest) {
                let (mut at, tag) = self.slot_and_tag(oldest);
                while self.slots[at & mask].load(Relaxed) != 0 {
                    at += 1;
                }
                self.slots[at & mask].store(tag | (index - PREFETCH_DISTANCE) as u32, Relaxed);
            }
        }
    }

    /// Keeps entry 0 and those entries for which `keep(index, key, value)` returns a new key and
    /// value. They keep their order, and get consecutive indices.
    pub fn compact(&mut self, mut keep: impl FnMut(u32, &K, u32) -> Option<(K, u32)>) {
        // This comes first, so that old blocks are void even if `keep` panics.
        self.epoch = new_epoch();
        let mut kept = 1;
        for index in 1..self.len() as u32 {
            if let Some(key) = self.get(index)
                && let Some((key, value)) = keep(index, key, self.value(index))
            {
                self.entries[kept].get_mut().write(Entry::new(MaybeUninit::new(key), value));
                kept += 1;
            }
        }
        self.len = AtomicUsize::new(kept);
        self.entries.truncate(kept);
        self.entries.shrink_to_fit();
        let mut slots = MIN_SLOTS;
        while max_entries(slots) < kept + BLOCK_LEN {
            slots *= 2;
        }
        self.rebuild_table(slots);
    }
}
