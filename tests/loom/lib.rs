//! Checks the quadtree's shared node table for data races, in every interleaving of a few threads.
//!
//! The table's own source file is compiled here against loom's atomics and cells. Loom fails a test
//! if a key or an entry is accessed without being ordered after the write that made it.
//!
//! Where one thread only reads, the writer must be the main thread. If the reader ran first, loom
//! would miss the orders in which it sees the write.
//!
//! ```text
//! cargo test --manifest-path tests/loom/Cargo.toml --target-dir target/loom
//! ```

#![cfg(test)]

#[expect(dead_code, reason = "only the methods that threads share are checked")]
#[path = "../../src/life/tree/interner.rs"]
mod interner;

/// Takes the place of `src/life/tree/sync.rs`.
mod sync {
    pub use loom::cell::UnsafeCell;
    pub use loom::sync::Mutex;
    pub use loom::sync::atomic::{AtomicU32, AtomicUsize};

    pub fn prefetch<T>(_: *const T) {}

    pub fn ask_for_huge_pages<T>(_: &[T]) {}
}

use std::sync::Arc;

use interner::{Cursor, Interner, Key, UNSET};
use loom::thread::{self, JoinHandle};

/// All keys have the same hash, so that threads always compete for the same slots.
impl Key for u8 {
    fn hash(&self) -> u64 {
        0
    }

    fn equals(&self, other: &Self) -> bool {
        self == other
    }
}

/// Runs `test` once for each interleaving, on a table with room for two threads' blocks.
fn model(test: fn(Interner<u8>)) {
    let mut builder = loom::model::Builder::new();
    builder.max_branches = 10_000;
    builder.check(move || {
        let mut table = Interner::new();
        assert!(table.grow(u64::MAX));
        test(table);
    });
}

fn spawn<T: 'static>(
    table: &Arc<Interner<u8>>,
    work: impl FnOnce(&Interner<u8>) -> T + 'static,
) -> JoinHandle<T> {
    let table = table.clone();
    thread::spawn(move || work(&table))
}

/// Interns a key, and checks that the index leads back to it.
fn intern<const SHARED: bool>(table: &Interner<u8>, key: u8, cursor: &mut Cursor) -> u32 {
    let mut indices = [0];
    table.intern_all::<SHARED>(&[key], cursor, &mut indices).unwrap();
    assert_eq!(*table.entries().key(indices[0]), key);
    indices[0]
}

/// Every key in the table but the default, sorted.
fn keys(table: &Interner<u8>) -> Vec<u8> {
    let mut keys: Vec<u8> =
        (1..table.len() as u32).filter_map(|i| table.entries().get(i).copied()).collect();
    keys.sort_unstable();
    keys
}

#[test]
fn threads_that_add_the_same_key_get_the_same_index() {
    model(|table| {
        let table = Arc::new(table);
        let other = spawn(&table, |table| intern::<true>(table, 7, &mut Cursor::default()));
        let index = intern::<true>(&table, 7, &mut Cursor::default());
        assert_eq!(other.join().unwrap(), index);
        assert_eq!(keys(&table), [7]);
    });
}

#[test]
fn different_keys_that_compete_for_a_slot_are_both_kept() {
    model(|table| {
        let (table, cursor) = (Arc::new(table), &mut Cursor::default());
        let other = spawn(&table, |table| intern::<true>(table, 8, &mut Cursor::default()));
        let indices = [intern::<true>(&table, 7, cursor), other.join().unwrap()];
        assert_eq!([7, 8].map(|key| intern::<true>(&table, key, cursor)), indices);
        assert_eq!(keys(&table), [7, 8]);
    });
}

#[test]
fn keys_that_compete_for_the_last_slot_of_a_bucket_are_both_kept() {
    model(|mut table| {
        let cursor = &mut Cursor::default();
        for key in 1..=3 {
            table.intern(&key, cursor).unwrap();
        }
        let table = Arc::new(table);
        let other = spawn(&table, |table| intern::<true>(table, 8, &mut Cursor::default()));
        let indices = [intern::<true>(&table, 7, cursor), other.join().unwrap()];
        assert_eq!([7, 8].map(|key| intern::<true>(&table, key, cursor)), indices);
    });
}

#[test]
fn only_one_thread_claims_an_entry() {
    model(|mut table| {
        let index = table.intern(&7, &mut Cursor::default()).unwrap();
        let table = Arc::new(table);
        let other = spawn(&table, move |table| table.entries().set_value_if_unset(index, 1));
        let has_claimed = table.entries().set_value_if_unset(index, 2);
        assert_ne!(other.join().unwrap(), has_claimed);
    });
}

#[test]
fn an_index_stored_as_a_value_can_be_followed_by_another_thread() {
    model(|mut table| {
        let node = table.intern(&7, &mut Cursor::default()).unwrap();
        let table = Arc::new(table);
        let reader = spawn(&table, move |table| {
            let result = table.entries().value(node);
            assert!(result == UNSET || *table.entries().key(result) == 8);
        });
        let result = intern::<true>(&table, 8, &mut Cursor::default());
        table.entries().update_value(node, |_| result);
        reader.join().unwrap();
    });
}

#[test]
fn a_guessed_index_never_reads_an_entry_that_is_being_written() {
    model(|table| {
        let table = Arc::new(table);
        let reader = spawn(&table, |table| {
            assert!(table.len() == 1 || matches!(table.entries().get(1), None | Some(7)));
        });
        assert_eq!(intern::<true>(&table, 7, &mut Cursor::default()), 1);
        reader.join().unwrap();
    });
}

#[test]
fn threads_that_both_claim_to_be_alone_do_not_race() {
    model(|table| {
        let table = Arc::new(table);
        let other = spawn(&table, |table| intern::<false>(table, 7, &mut Cursor::default()));
        intern::<false>(&table, 7, &mut Cursor::default());
        other.join().unwrap();
    });
}

#[test]
fn a_stale_or_foreign_cursor_overwrites_no_key() {
    model(|mut table| {
        // Both of these cursors are left pointing at index 2.
        let (mut stale, mut foreign) = (Cursor::default(), Cursor::default());
        Interner::new().intern(&1u8, &mut foreign).unwrap();
        table.intern(&1, &mut stale).unwrap();
        table.intern(&2, &mut Cursor::default()).unwrap();
        table.compact(|_, &key, value| Some((key, value)));
        assert!(table.entries().get(2) == Some(&2) && table.grow(u64::MAX));

        intern::<true>(&table, 3, &mut stale);
        intern::<true>(&table, 4, &mut foreign);
        assert_eq!(keys(&table), [1, 2, 3, 4]);
    });
}
