//! A set in which each distinct key gets a number. Several threads may add to it at once.
//!
//! Entries lie in the order in which they came, so those in use stay together in the cache. A table
//! finds them: each slot holds an entry's number, with some of its hash in the bits to spare.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use crate::platform::cache::{ask_for_huge_pages, prefetch};

/// Numbers are handed to a thread so many at a time.
const BATCH: usize = 128;
const FEWEST_SLOTS: usize = 1 << 10;
/// The two highest bits of a number are for its user.
const MOST_SLOTS: usize = 1 << 30;
/// How far ahead the table is fetched while it is filled anew.
const AHEAD: usize = 16;

pub(super) trait Key: Copy + Default + Send + Sync {
    /// What an entry holds beside its key.
    type Extra: Default + Send + Sync;

    /// Its highest and its lowest 32 bits are each used alone.
    fn hash(&self) -> u64;

    /// As `==`, but always inlined and with no branch.
    fn is(&self, other: &Self) -> bool;

    #[inline(always)]
    fn is_default(&self) -> bool {
        self.is(&Self::default())
    }
}

#[derive(Default)]
pub(super) struct Record<K: Key> {
    pub key: K,
    pub extra: K::Extra,
}

/// The numbers that one thread may give to new entries.
#[derive(Default)]
pub(super) struct Numbers(Range<u32>);

#[derive(Clone, Copy, Default)]
struct Lookup {
    index: usize,
    hash: u64,
}

/// What one thread needs to look keys up.
#[derive(Default)]
pub(super) struct Lookups {
    pub numbers: Numbers,
    pending: Vec<Lookup>,
}

/// Entry 0 has the default key, and is in no slot.
pub(super) struct Pool<K: Key> {
    /// Those before `handed_out` are initialised. A number that went unused has the default key.
    records: Vec<UnsafeCell<MaybeUninit<Record<K>>>>,
    handed_out: AtomicUsize,
    slots: Vec<AtomicU32>,
    /// What takes a hash to its slot.
    shift: u32,
}

// SAFETY: a key is written only by the thread that holds its number, before a slot releases that
// number to the others, and never again while the pool is shared.
unsafe impl<K: Key> Sync for Pool<K> {}

// A panic can leave only entries that no slot leads to.
impl<K: Key> std::panic::RefUnwindSafe for Pool<K> {}

impl<K: Key> Pool<K> {
    pub fn new() -> Self {
        let mut pool =
            Self { records: Vec::new(), handed_out: 1.into(), slots: Vec::new(), shift: 0 };
        pool.records.push(MaybeUninit::new(Record::default()).into());
        pool.records.resize_with(2 * BATCH, || MaybeUninit::uninit().into());
        pool.make_table(FEWEST_SLOTS);
        pool
    }

    /// One more than the highest number that an entry may have.
    pub fn len(&self) -> usize {
        self.handed_out.load(Relaxed)
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&*self.records) + size_of_val(&*self.slots)) as u64
    }

    /// `number` must have come from this pool since it was last compacted.
    #[inline(always)]
    pub fn get(&self, number: u32) -> &Record<K> {
        assert!(!cfg!(feature = "faults") || (number as usize) < self.len(), "a stale number");
        // SAFETY: such a number's record is initialised, and its key is no longer written.
        unsafe { (*self.records[number as usize].get()).assume_init_ref() }
    }

    #[inline(always)]
    fn prefetch(&self, hash: u64) {
        prefetch(self.slots.as_ptr().wrapping_add((hash >> self.shift) as usize));
    }

    /// Begins to fetch the entry that a lookup would compare with first. Its slot should have come.
    #[inline(always)]
    fn prefetch_match(&self, hash: u64) {
        let mask = self.slots.len() - 1;
        let (at, tag) = ((hash >> self.shift) as usize, hash as u32 & !(mask as u32));
        // With no branch, since none could be foreseen. An empty slot gives entry 0 or nothing.
        let [first, second] = [at, at + 1].map(|at| self.slots[at & mask].load(Relaxed) ^ tag);
        let number = first.min(second);
        self.prefetch_record(if number as usize <= mask { number } else { 0 });
    }

    #[inline(always)]
    pub fn prefetch_record(&self, number: u32) {
        let start = self.records.as_ptr().wrapping_add(number as usize).cast::<u8>();
        for offset in (0..size_of::<Record<K>>()).step_by(64).chain([size_of::<Record<K>>() - 1]) {
            prefetch(start.wrapping_add(offset));
        }
    }

    /// The number of `key`, which is not the default, or `None` if it is new and there is no room.
    /// Unless `IS_SHARED`, no other thread may be using the pool.
    #[inline(always)]
    pub fn number<const IS_SHARED: bool>(
        &self,
        key: &K,
        hash: u64,
        own: &mut Numbers,
    ) -> Option<u32> {
        let mask = self.slots.len() - 1;
        let (mut at, tag) = ((hash >> self.shift) as usize, hash as u32 & !(mask as u32));
        loop {
            let slot = &self.slots[at & mask];
            let found = slot.load(Acquire);
            if found == 0 {
                if own.0.is_empty() {
                    *own = self.hand_out()?;
                }
                let number = own.0.start;
                self.set_key(number, *key);
                if !IS_SHARED {
                    slot.store(tag | number, Relaxed);
                } else if slot.compare_exchange(0, tag | number, Release, Relaxed).is_err() {
                    self.set_key(number, K::default());
                    continue;
                }
                own.0.start += 1;
                return Some(number);
            } else if (found ^ tag) as usize <= mask && self.get(found ^ tag).key.is(key) {
                return Some(found ^ tag);
            }
            at += 1;
        }
    }

    #[inline(always)]
    fn set_key(&self, number: u32, key: K) {
        // SAFETY: the number is this thread's own, and in no slot, so nobody else can read it.
        unsafe { (*self.records[number as usize].get()).assume_init_mut().key = key };
    }

    #[cold]
    fn hand_out(&self) -> Option<Numbers> {
        let fitting = |first: usize| (first + BATCH <= self.records.len()).then_some(first + BATCH);
        let first = self.handed_out.fetch_update(Relaxed, Relaxed, fitting).ok()?;
        for record in &self.records[first..first + BATCH] {
            // SAFETY: these numbers have just become this thread's own.
            unsafe { (*record.get()).write(Record::default()) };
        }
        Some(Numbers(first as u32..(first + BATCH) as u32))
    }

    pub fn is_full(&self) -> bool {
        self.len() + BATCH > self.records.len()
    }

    /// Gives `found` the place and the number of each of `keys` that is not the default. They are looked
    /// up in stages, so that their misses of the cache overlap.
    #[inline(always)]
    pub fn number_all<const IS_SHARED: bool>(
        &self,
        keys: &[K],
        own: &mut Lookups,
        mut found: impl FnMut(usize, u32),
    ) -> Option<()> {
        let Lookups { numbers, pending } = own;
        if pending.len() < keys.len() {
            pending.resize(keys.len(), Lookup::default());
        }
        let mut count = 0;
        for (index, key) in keys.iter().enumerate() {
            pending[count] = Lookup { index, hash: key.hash() };
            self.prefetch(pending[count].hash);
            count += usize::from(!key.is_default());
        }
        pending[..count].iter().for_each(|lookup| self.prefetch_match(lookup.hash));
        for &Lookup { index, hash } in &pending[..count] {
            found(index, self.number::<IS_SHARED>(&keys[index], hash, numbers)?);
        }
        Some(())
    }

    /// Past this load, looking up a new key takes too many steps.
    fn most_records(slots: usize) -> usize {
        slots / 8 * 5
    }

    /// Makes room for more entries, if that takes no more than `spare` bytes and the system has them.
    pub fn grow(&mut self, spare: u64) -> bool {
        let (old, mut slots) = (self.records.len(), self.slots.len());
        let mut spare = usize::try_from(spare).unwrap_or(usize::MAX);
        let least = BATCH.max(old / 64);
        if old + least > Self::most_records(slots) {
            let Some(left) = spare.checked_sub(size_of_val(&*self.slots)) else { return false };
            (spare, slots) = (left, 2 * slots);
        }
        // Half is left for whoever else needs memory.
        let more = (Self::most_records(slots) - old).min(spare / 2 / size_of::<Record<K>>());
        if more < least || slots > MOST_SLOTS || self.records.try_reserve_exact(more).is_err() {
            return false;
        }
        // SAFETY: the capacity is there, and the records may be uninitialised.
        unsafe { self.records.set_len(old + more) };
        ask_for_huge_pages(&self.records);
        if slots > self.slots.len() {
            self.make_table(slots);
        }
        true
    }

    fn make_table(&mut self, slots: usize) {
        // The old one goes first, so that the two are never held together.
        self.slots = Vec::new();
        self.slots.reserve_exact(slots);
        ask_for_huge_pages(self.slots.spare_capacity_mut());
        self.slots.resize_with(slots, AtomicU32::default);
        self.shift = u64::BITS - slots.ilog2();

        let (mask, len, mut hashes) = (slots - 1, self.len(), [None; AHEAD]);
        for number in 0..len + AHEAD {
            let key = (number < len).then(|| &self.get(number as u32).key);
            let later = key.filter(|key| !key.is_default()).map(K::hash);
            later.into_iter().for_each(|hash| self.prefetch(hash));
            let Some(hash) = std::mem::replace(&mut hashes[number % AHEAD], later) else {
                continue;
            };
            let mut at = (hash >> self.shift) as usize;
            while *self.slots[at & mask].get_mut() != 0 {
                at += 1;
            }
            *self.slots[at & mask].get_mut() =
                hash as u32 & !(mask as u32) | (number - AHEAD) as u32;
        }
    }

    /// Keeps just the entries that `renew` gives a record for, and entry 0, numbered in their order.
    pub fn compact(&mut self, mut renew: impl FnMut(u32, &Record<K>) -> Option<Record<K>>) {
        let mut kept = 1;
        for number in 1..self.len() as u32 {
            if let Some(record) = renew(number, self.get(number)) {
                self.records[kept].get_mut().write(record);
                kept += 1;
            }
        }
        self.handed_out = kept.into();
        self.records.truncate(kept);
        self.records.shrink_to_fit();
        let mut slots = FEWEST_SLOTS;
        while Self::most_records(slots) < kept + BATCH {
            slots *= 2;
        }
        self.make_table(slots);
    }
}

#[cfg(test)]
mod tests {
    use super::super::forest::Quarters;
    use super::*;

    #[test]
    fn it_grows_from_any_size_that_a_collection_leaves() {
        for kept in (10_000..=10_240).step_by(10) {
            let mut pool = Pool::<Quarters>::new();
            pool.records.resize_with(kept, || MaybeUninit::new(Record::default()).into());
            pool.handed_out = 1.into();
            pool.make_table(1 << 14);
            assert!(pool.grow(u64::MAX), "{kept}");
        }
    }
}
