//! A first-in, first-out list in which one slot's items can be reached without a search.

/// Items in the order they came, each slot's chained together. Handlers may leave a request for
/// every instance of a large crowd, so no call may go through them all.
pub(crate) struct Backlog<T> {
    entries: Vec<Entry<T>>,
    /// The entries before this one have all been taken.
    oldest: usize,
    /// For each slot, its first entry and its last.
    chains: Vec<Option<[u32; 2]>>,
}

struct Entry<T> {
    /// `None` once it is taken.
    item: Option<T>,
    slot: u32,
    next: Option<u32>,
}

impl<T> Backlog<T> {
    pub(crate) fn new() -> Self {
        Self { entries: Vec::new(), oldest: 0, chains: Vec::new() }
    }

    /// Makes room for an item in each of so many slots.
    pub(crate) fn reserve(&mut self, slots: usize) {
        self.entries.reserve(slots.saturating_sub(self.entries.len()));
        self.chains.resize(self.chains.len().max(slots), None);
    }

    pub(crate) fn push(&mut self, slot: usize, item: T) {
        self.chains.resize(self.chains.len().max(slot + 1), None);
        let index = self.entries.len() as u32;
        self.entries.push(Entry { item: Some(item), slot: slot as u32, next: None });
        match &mut self.chains[slot] {
            Some([_, last]) => {
                self.entries[*last as usize].next = Some(index);
                *last = index;
            }
            empty => *empty = Some([index; 2]),
        }
    }

    /// All the items, oldest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().filter_map(|entry| entry.item.as_ref())
    }

    /// A slot's items, oldest first.
    pub(crate) fn of(&self, slot: usize) -> impl Iterator<Item = &T> {
        let first = self.chains.get(slot).copied().flatten().map(|[first, _]| first);
        std::iter::successors(first, |&index| self.entries[index as usize].next)
            .filter_map(|index| self.entries[index as usize].item.as_ref())
    }

    /// Takes a slot's oldest item.
    pub(crate) fn pop(&mut self, slot: usize) -> Option<T> {
        let [first, last] = (*self.chains.get(slot)?)?;
        let entry = &mut self.entries[first as usize];
        self.chains[slot] = entry.next.map(|next| [next, last]);
        let item = entry.item.take();
        while self.entries.last().is_some_and(|entry| entry.item.is_none()) {
            self.entries.pop();
        }
        self.oldest = self.oldest.min(self.entries.len());
        item
    }

    /// Takes the oldest item of all.
    pub(crate) fn pop_oldest(&mut self) -> Option<T> {
        self.oldest += self.entries[self.oldest..].iter().position(|entry| entry.item.is_some())?;
        self.pop(self.entries[self.oldest].slot as usize)
    }
}
