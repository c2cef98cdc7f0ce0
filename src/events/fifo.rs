//! A queue in one run of memory, whose new entries jobs can fill in side by side.

/// Unlike a `VecDeque`, it can grow without writing to the new entries.
pub(super) struct Fifo<T> {
    /// The entries from `start` to `end`, with stale ones on either side.
    items: Vec<T>,
    start: usize,
    end: usize,
}

impl<T> Default for Fifo<T> {
    fn default() -> Self {
        Self { items: Vec::new(), start: 0, end: 0 }
    }
}

impl<T: Copy + Default> Fifo<T> {
    pub(super) fn capacity(&self) -> usize {
        self.items.capacity()
    }

    /// Makes room for so many entries in all.
    pub(super) fn reserve(&mut self, total: usize) {
        self.items.reserve(total.saturating_sub(self.items.len()));
    }

    pub(super) fn shrink_to(&mut self, capacity: usize) {
        self.move_to_front();
        self.items.truncate(self.end);
        self.items.shrink_to(capacity);
    }

    pub(super) fn clear(&mut self) {
        (self.start, self.end) = (0, 0);
    }

    #[inline]
    pub(super) fn push_back(&mut self, item: T) {
        self.grow(1);
        self.items[self.end - 1] = item;
    }

    /// Adds so many entries, which hold anything until they are written.
    #[inline]
    pub(super) fn grow(&mut self, count: usize) {
        if self.end + count > self.items.len() {
            self.lengthen(count);
        }
        self.end += count;
    }

    #[inline]
    pub(super) fn pop_front(&mut self) -> Option<T> {
        let item = *self.first()?;
        self.start += 1;
        Some(item)
    }

    fn lengthen(&mut self, count: usize) {
        // Moving is paid for by the entries that have left, or by the allocation that it spares.
        let spares_allocation = (self.len() + count..self.end + count).contains(&self.capacity());
        if 2 * self.start >= self.len() || spares_allocation {
            self.move_to_front();
        }
        self.items.resize(self.items.len().max(self.end + count), T::default());
    }

    fn move_to_front(&mut self) {
        self.items.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
    }
}

impl<T> std::ops::Deref for Fifo<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items[self.start..self.end]
    }
}

impl<T> std::ops::DerefMut for Fifo<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[self.start..self.end]
    }
}
