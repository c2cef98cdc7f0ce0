//! Values by number, which any thread can read without a lock.
//!
//! A hash table: a value's bucket is its number modulo the table's length, and a number whose
//! bucket is taken is passed over. At most half are taken, so on average every call takes constant
//! time.

use std::sync::{Arc, Mutex, PoisonError};

use arc_swap::ArcSwapOption;

pub(crate) struct Table<T> {
    /// The buckets. `None` while the table is empty, so that a program which destroys everything
    /// leaves nothing for a leak checker.
    buckets: ArcSwapOption<Buckets<T>>,
    /// The lock that whoever changes the buckets holds.
    counts: Mutex<Counts>,
}

struct Counts {
    last_number: u64,
    values: usize,
}

struct Buckets<T>(Vec<ArcSwapOption<(u64, T)>>);

impl<T> Buckets<T> {
    /// Copies `old` into `len` buckets. No numbers collide if `len` is a multiple of the old
    /// length.
    fn holding(old: Option<&Self>, len: usize) -> Self {
        let new = Self((0..len).map(|_| ArcSwapOption::empty()).collect());
        for entry in old.iter().flat_map(|old| &old.0).filter_map(ArcSwapOption::load_full) {
            new.of(entry.0).store(Some(entry));
        }
        new
    }

    fn of(&self, number: u64) -> &ArcSwapOption<(u64, T)> {
        &self.0[number as usize % self.0.len()]
    }
}

impl<T: Clone> Table<T> {
    pub(crate) const fn new() -> Self {
        let counts = Mutex::new(Counts { last_number: 0, values: 0 });
        Self { buckets: ArcSwapOption::const_empty(), counts }
    }

    /// Adds a value and returns its number, which is never zero and is never given out again.
    pub(crate) fn insert(&self, value: T) -> u64 {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        counts.values += 1;
        let needed = (2 * counts.values).next_power_of_two();
        let buckets = match self.buckets.load_full() {
            Some(buckets) if buckets.0.len() >= needed => buckets,
            old => Arc::new(Buckets::holding(old.as_deref(), needed)),
        };
        counts.last_number += 1;
        while buckets.of(counts.last_number).load().is_some() {
            counts.last_number += 1;
        }
        buckets.of(counts.last_number).store(Some(Arc::new((counts.last_number, value))));
        self.buckets.store(Some(buckets));
        counts.last_number
    }

    pub(crate) fn get(&self, number: u64) -> Option<T> {
        let entry = self.buckets.load().as_ref()?.of(number).load();
        entry.as_ref().filter(|entry| entry.0 == number).map(|entry| entry.1.clone())
    }

    /// Removes a value and returns it, so that dropping it keeps nobody waiting.
    pub(crate) fn remove(&self, number: u64) -> Option<T> {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        let value = self.get(number)?;
        self.buckets.load().as_ref()?.of(number).store(None);
        counts.values -= 1;
        if counts.values == 0 {
            self.buckets.store(None);
        }
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_finds_its_own_value_until_that_is_removed() {
        let (table, mut kept, mut removed) = (Table::new(), Vec::new(), vec![0]);
        for value in 0..3000 {
            let number = table.insert(value);
            // Long lives among short ones, so that the numbers come round to buckets that are taken.
            if value % 7 == 0 {
                kept.push((number, value));
            } else {
                assert_eq!(table.remove(number), Some(value));
                removed.push(number);
            }
        }
        assert!(removed.iter().all(|&it| table.get(it).is_none() && table.remove(it).is_none()));
        assert!(kept.iter().all(|&(number, value)| table.remove(number) == Some(value)));
        assert!(table.buckets.load().is_none());
        assert!(removed.iter().max() < Some(&table.insert(0)));
    }

    #[test]
    fn the_buckets_are_copied_only_to_double_them() {
        let table = Table::new();
        let mut buckets = Vec::from_iter((0..1024).map(|value| {
            table.insert(value);
            table.buckets.load_full().unwrap()
        }));
        buckets.dedup_by(|a, b| Arc::ptr_eq(a, b));
        assert!(buckets.iter().map(|it| it.0.len()).eq((1..=11).map(|power| 1 << power)));
    }
}
