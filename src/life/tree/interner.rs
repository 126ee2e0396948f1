//! A hash set that gives each distinct key a small index, and that threads can add to at once.
//!
//! Entries lie in an array in the order in which they were added, so entries that are used together
//! tend to be close in memory. A hash table finds them. Each of its 32-bit *slots* holds an entry's
//! index in the low bits and a *tag*, which is part of the key's hash, in the rest. So a lookup
//! seldom reads an entry that does not match. The hash chooses a *bucket* of four slots, which are
//! compared without branches, and a full bucket overflows into the next. Beside its key, each entry
//! has a 32-bit value that can change.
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

use std::hint::select_unpredictable;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::sync::{AtomicU32, AtomicUsize, Mutex, UnsafeCell, ask_for_huge_pages, prefetch};

/// The value of an entry that has no key.
const VACANT: u32 = u32::MAX;
/// The value of a new entry.
pub(super) const UNSET: u32 = u32::MAX - 1;

/// A thread reserves this many entries at a time, or more in a large table.
const MIN_BLOCK_LEN: usize = 128;
const MAX_BLOCK_LEN: usize = 2048;
const BUCKET_LEN: usize = 4;
const MIN_SLOTS: usize = 1 << 10;
/// This leaves the two highest bits of an index free for the caller's flags.
const MAX_SLOTS: usize = 1 << 30;
/// The hash table is rebuilt in batches of this many entries, whose buckets are prefetched together.
const REBUILD_BATCH_LEN: usize = 64;
/// A thread that rebuilds the hash table takes this many entries at a time.
const REBUILD_PART_LEN: usize = 1 << 12;
/// A thread that clears a new hash table takes this many buckets at a time, which is one huge page.
const CLEARING_PART_LEN: usize = (2 << 20) / size_of::<Bucket>();
/// Starting a thread is worth it if it puts this many entries into a new hash table.
const MIN_ENTRIES_PER_THREAD: usize = 1 << 15;

/// Its slots are filled in order, and an empty slot is 0.
type Bucket = [AtomicU32; BUCKET_LEN];

pub(super) trait Key: Copy + Default + Send + Sync {
    /// The high bits choose the bucket and the low 32 bits make the tag, so both must be well mixed.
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

/// The entries that an interner had at some moment. A loop reads through this a little faster than
/// through the interner, whose length another thread may change at any time.
#[derive(Clone, Copy)]
pub(super) struct Entries<'a, K>(&'a [Entry<K>]);

impl<'a, K: Key> Entries<'a, K> {
    #[inline(always)]
    fn entry(self, index: u32) -> &'a Entry<K> {
        self.0.get(index as usize).expect("a stale node id")
    }

    /// The key at `index`, or `None` if that entry is vacant. Panics if there is no such entry.
    #[inline(always)]
    pub fn get(self, index: u32) -> Option<&'a K> {
        let entry = self.entry(index);
        if entry.value.load(Acquire) == VACANT {
            return None;
        }
        // SAFETY: the entry is published, so its key is initialised and is no longer written.
        Some(entry.key.with(|key| unsafe { (*key).assume_init_ref() }))
    }

    /// The key at `index`. Panics if there is none.
    #[inline(always)]
    pub fn key(self, index: u32) -> &'a K {
        self.get(index).expect("a stale node id")
    }

    #[inline(always)]
    pub fn value(self, index: u32) -> u32 {
        self.entry(index).value.load(Acquire)
    }

    /// Stores `change(old value)` and returns the old value, in two separate accesses. Panics if the
    /// entry is vacant, since the store would publish it.
    #[inline(always)]
    pub fn update_value(self, index: u32, change: impl FnOnce(u32) -> u32) -> u32 {
        let entry = self.entry(index);
        let old = entry.value.load(Acquire);
        assert!(old != VACANT, "a stale node id");
        entry.value.store(change(old), Release);
        old
    }

    /// Atomically stores a value if the old one is [`UNSET`]. Returns whether it did.
    #[inline(always)]
    pub fn set_value_if_unset(self, index: u32, value: u32) -> bool {
        self.entry(index).value.compare_exchange(UNSET, value, Relaxed, Relaxed).is_ok()
    }

    /// Prefetches every cache line of an entry. Any index is allowed.
    #[inline(always)]
    pub fn prefetch(self, index: u32) {
        let start = self.0.as_ptr().wrapping_add(index as usize).cast::<u8>();
        for line in 0..size_of::<Entry<K>>().div_ceil(64) {
            prefetch(start.wrapping_add(64 * line));
        }
        prefetch(start.wrapping_add(size_of::<Entry<K>>() - 1));
    }
}

/// The hash table.
#[derive(Clone, Copy)]
struct Table<'a> {
    /// Their number is a power of two.
    buckets: &'a [Bucket],
    /// A hash, shifted right by this, is the first bucket to look in.
    shift: u32,
    /// The bits of a slot that hold the tag.
    tag_mask: u32,
}

impl<'a> Table<'a> {
    /// The bucket to look in after `overflows` full ones.
    #[inline(always)]
    fn bucket(self, hash: u64, overflows: usize) -> &'a Bucket {
        &self.buckets[((hash >> self.shift) as usize + overflows) & (self.buckets.len() - 1)]
    }

    #[inline(always)]
    fn prefetch(self, hash: u64) {
        prefetch(self.buckets.as_ptr().wrapping_add((hash >> self.shift) as usize));
    }

    #[inline(always)]
    fn tag(self, hash: u64) -> u32 {
        hash as u32 & self.tag_mask
    }

    /// Fills a slot that was seen empty. Returns false if another thread has taken it since.
    #[inline(always)]
    fn fill<const SHARED: bool>(self, slot: &AtomicU32, hash: u64, index: u32) -> bool {
        if SHARED {
            return slot.compare_exchange(0, self.tag(hash) | index, Release, Relaxed).is_ok();
        }
        slot.store(self.tag(hash) | index, Release);
        true
    }

    /// Adds an entry that is known not to be in the table.
    #[inline(always)]
    fn insert<const SHARED: bool>(self, hash: u64, index: u32) {
        let mut overflows = 0;
        loop {
            let bucket = self.bucket(hash, overflows);
            match bucket.get(count_filled(load(bucket))) {
                Some(slot) if self.fill::<SHARED>(slot, hash, index) => return,
                Some(_) => {}
                None => overflows += 1,
            }
        }
    }
}

/// Reads the last slot first. So if another thread is filling them, the filled ones still come first.
#[inline(always)]
fn load([a, b, c, d]: &Bucket) -> [u32; BUCKET_LEN] {
    let (d, c, b, a) = (d.load(Acquire), c.load(Acquire), b.load(Acquire), a.load(Acquire));
    [a, b, c, d]
}

#[inline(always)]
fn count_filled(slots: [u32; BUCKET_LEN]) -> usize {
    slots.into_iter().map(|slot| usize::from(slot != 0)).sum()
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
    /// Scratch space for a batch: the hash of each key.
    hashes: Vec<u64>,
    /// Scratch space for a batch: the positions of the keys that were not found at the first try.
    misses: Vec<u32>,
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
    buckets: Vec<Bucket>,
    /// How many threads may rebuild the hash table.
    pub threads: usize,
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

/// Calls `work` on every one of `parts`, on this thread and `threads - 1` new ones.
fn for_each_in_parallel<T>(
    threads: usize,
    parts: impl Iterator<Item = T> + Send,
    work: impl Fn(T) + Sync,
) {
    let parts = std::sync::Mutex::new(parts);
    let next_part = || parts.lock().expect("taking a part never panics").next();
    let work_on_parts = || std::iter::from_fn(next_part).for_each(&work);
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // If a thread cannot be started, the others do its share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work_on_parts);
        }
        work_on_parts();
    });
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
            buckets: Vec::new(),
            threads: 1,
        };
        interner.entries.resize_with(2 * MIN_BLOCK_LEN, || MaybeUninit::uninit().into());
        interner.rebuild_table(MIN_SLOTS);
        interner
    }

    /// An upper bound on the indices in use.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len.load(Acquire)
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&*self.entries) + size_of_val(&*self.buckets)) as u64
    }

    /// Whether no more blocks can be reserved until it grows.
    pub fn is_full(&self) -> bool {
        self.len() + MIN_BLOCK_LEN > self.entries.len()
    }

    /// The entries so far.
    #[inline(always)]
    pub fn entries(&self) -> Entries<'_, K> {
        // SAFETY: the first `len` entries exist and are initialised, and are not replaced while
        // `self` is borrowed. `UnsafeCell` and `MaybeUninit` have the layout of what they hold.
        Entries(unsafe { std::slice::from_raw_parts(self.entries.as_ptr().cast(), self.len()) })
    }

    #[inline(always)]
    fn table(&self) -> Table<'_> {
        let (buckets, bits) = (&self.buckets[..], self.buckets.len().ilog2());
        Table {
            buckets,
            shift: u64::BITS - bits,
            tag_mask: u32::MAX << (bits + BUCKET_LEN.ilog2()),
        }
    }

    /// Returns the index of `key`, and adds the key if it is new. `None` means that it must grow first.
    pub fn intern(&mut self, key: &K, cursor: &mut Cursor) -> Option<u32> {
        self.find_or_insert::<false>(self.table(), key, key.hash(), &mut cursor.block)
    }

    /// Interns a batch of keys, and writes the index of each to `indices`. `None` means that it must
    /// grow first.
    ///
    /// A lookup misses the cache twice, for the bucket and for the entry. Each stage is done for the
    /// whole batch before the next begins, so that those misses overlap. Most keys are in their
    /// first bucket, and are found with no branch that the processor could mispredict.
    ///
    /// `SHARED` says that other threads may be adding keys too. Without it a compare-and-swap is
    /// saved, and a race could give one key two indices, though it would still be memory-safe.
    #[inline(always)]
    pub fn intern_all<const SHARED: bool>(
        &self,
        keys: &[K],
        Cursor { block, hashes, misses }: &mut Cursor,
        indices: &mut [u32],
    ) -> Option<()> {
        let (table, entries, len) = (self.table(), self.entries(), keys.len());
        if hashes.len() < len {
            hashes.resize(len, 0);
            misses.resize(len, 0);
        }
        let (hashes, misses, indices) =
            (&mut hashes[..len], &mut misses[..len], &mut indices[..len]);

        for (key, hash) in keys.iter().zip(&mut *hashes) {
            *hash = key.hash();
            table.prefetch(*hash);
        }
        // Guess each index from the tags. A matching tag cancels, and leaves the smallest number.
        // Where none matches the guess is 0, which is right for the default key.
        for (&hash, index) in hashes.iter().zip(&mut *indices) {
            let ([a, b, c, d], tag) = (load(table.bucket(hash, 0)), table.tag(hash));
            let guess = (a ^ tag).min(b ^ tag).min((c ^ tag).min(d ^ tag));
            *index = select_unpredictable((guess as usize) < entries.0.len(), guess, 0);
            entries.prefetch(*index);
        }
        // List the wrong guesses. The position of a right one is overwritten by the next.
        let mut miss_count = 0;
        for (position, (key, &index)) in keys.iter().zip(&*indices).enumerate() {
            misses[miss_count] = position as u32;
            miss_count += usize::from(!entries.key(index).equals(key));
        }
        for &position in &misses[..miss_count] {
            let at = position as usize;
            indices[at] = self.find_or_insert::<SHARED>(table, &keys[at], hashes[at], block)?;
        }
        Some(())
    }

    #[inline(always)]
    fn find_or_insert<const SHARED: bool>(
        &self,
        table: Table<'_>,
        key: &K,
        hash: u64,
        block: &mut Block,
    ) -> Option<u32> {
        if key.is_default() {
            return Some(0);
        }
        let mut overflows = 0;
        loop {
            let bucket = table.bucket(hash, overflows);
            let slots = load(bucket);
            for slot in slots {
                // If the tags match they cancel, and leave the index.
                let index = slot ^ table.tag(hash);
                if index & table.tag_mask == 0 && self.entries().key(index).equals(key) {
                    return Some(index);
                }
            }
            let Some(empty_slot) = bucket.get(count_filled(slots)) else {
                overflows += 1;
                continue;
            };
            let index = self.publish(key, block)?;
            if table.fill::<SHARED>(empty_slot, hash, index) {
                return Some(index);
            }
            // Another thread took the slot, perhaps for the same key. Abandon the new entry, so
            // that a rebuilt table has no duplicate, and look at the bucket again.
            self.entries().update_value(index, |_| VACANT);
        }
    }

    /// Writes `key` to the next entry of `block`, and returns that entry's index.
    #[inline(always)]
    fn publish(&self, key: &K, block: &mut Block) -> Option<u32> {
        if block.indices.is_empty() || block.epoch != self.epoch {
            *block = self.reserve_block()?;
        }
        let index = block.indices.next()?;
        let entry = self.entries().entry(index);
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
        // Every thread must fetch `len` again after it changes, so large blocks help many threads.
        let room = self.entries.len() - first;
        let end = first + (first / 256).min(room).clamp(MIN_BLOCK_LEN, MAX_BLOCK_LEN);
        for entry in self.entries.get(first..end)? {
            // SAFETY: nobody reads past `len`, and the lock keeps other writers out.
            unsafe { (*entry.get()).write(Entry::new(MaybeUninit::uninit(), VACANT)) };
        }
        self.len.store(end, Release);
        Some(Block { indices: first as u32..end as u32, epoch: self.epoch })
    }

    /// Makes room for more entries within `spare_bytes`. Returns whether it could.
    pub fn grow(&mut self, spare_bytes: u64) -> bool {
        let (old_len, mut slots) = (self.entries.len(), BUCKET_LEN * self.buckets.len());
        let mut spare = usize::try_from(spare_bytes).unwrap_or(usize::MAX);
        let min_growth = MIN_BLOCK_LEN.max(old_len / 64);
        if old_len + min_growth > max_entries(slots) {
            let Some(left) = spare.checked_sub(size_of_val(&*self.buckets)) else { return false };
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
        if slots > BUCKET_LEN * self.buckets.len() {
            self.rebuild_table(slots);
        }
        true
    }

    fn rebuild_table(&mut self, slots: usize) {
        // Free the old table first, so that the two never take memory together.
        self.buckets = Vec::new();
        self.buckets.reserve_exact(slots / BUCKET_LEN);
        ask_for_huge_pages(self.buckets.spare_capacity_mut());

        let threads = self.threads.min(self.len() / MIN_ENTRIES_PER_THREAD).max(1);
        let uninitialised = &mut self.buckets.spare_capacity_mut()[..slots / BUCKET_LEN];
        for_each_in_parallel(threads, uninitialised.chunks_mut(CLEARING_PART_LEN), |part| {
            part.fill_with(|| MaybeUninit::new(Bucket::default()));
        });
        // SAFETY: that many buckets have just been written.
        unsafe { self.buckets.set_len(slots / BUCKET_LEN) };

        let len = self.len();
        for_each_in_parallel(threads, (1..len).step_by(REBUILD_PART_LEN), |first| {
            let part = first..len.min(first + REBUILD_PART_LEN);
            match threads {
                1 => self.insert_entries::<false>(part),
                _ => self.insert_entries::<true>(part),
            }
        });
    }

    /// Puts the entries with these indices into a new hash table.
    fn insert_entries<const SHARED: bool>(&self, indices: Range<usize>) {
        let (table, entries) = (self.table(), self.entries());
        for first in indices.clone().step_by(REBUILD_BATCH_LEN) {
            let batch = first as u32..indices.end.min(first + REBUILD_BATCH_LEN) as u32;
            let mut hashes = [None; REBUILD_BATCH_LEN];
            for (index, hash) in batch.clone().zip(&mut hashes) {
                *hash = entries.get(index).map(K::hash).inspect(|&hash| table.prefetch(hash));
            }
            for (index, hash) in batch.zip(hashes) {
                if let Some(hash) = hash {
                    table.insert::<SHARED>(hash, index);
                }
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
            if let Some(key) = self.entries().get(index)
                && let Some((key, value)) = keep(index, key, self.entries().value(index))
            {
                self.entries[kept].get_mut().write(Entry::new(MaybeUninit::new(key), value));
                kept += 1;
            }
        }
        self.len = AtomicUsize::new(kept);
        self.entries.truncate(kept);
        self.entries.shrink_to_fit();
        let mut slots = MIN_SLOTS;
        while max_entries(slots) < kept + MIN_BLOCK_LEN {
            slots *= 2;
        }
        self.rebuild_table(slots);
    }
}
