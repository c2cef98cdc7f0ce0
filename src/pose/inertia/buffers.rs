//! Recycled buffers whose length is only known at run time.

/// Lends buffers of one length. It allocates only to lend more at once than it ever has.
pub(super) struct Buffers<T> {
    buffer_len: usize,
    /// How many there are, lent or not.
    count: usize,
    spare: Vec<Box<[T]>>,
}

impl<T: Clone + Default> Buffers<T> {
    pub(super) fn new(buffer_len: usize) -> Self {
        Self { buffer_len, count: 0, spare: Vec::new() }
    }

    pub(super) fn buffer_len(&self) -> usize {
        self.buffer_len
    }

    /// The memory of all the buffers, lent or not.
    pub(super) fn bytes(&self) -> usize {
        self.count * self.buffer_len * size_of::<T>()
            + self.spare.capacity() * size_of::<Box<[T]>>()
    }

    /// A buffer, which holds whatever its last borrower left.
    pub(super) fn take(&mut self) -> Box<[T]> {
        if self.spare.is_empty() {
            self.reserve(self.count + 1);
        }
        self.spare.pop().unwrap_or_default()
    }

    pub(super) fn give_back(&mut self, buffer: Box<[T]>) {
        self.spare.push(buffer);
    }

    /// Makes room to lend so many at once.
    pub(super) fn reserve(&mut self, count: usize) {
        let more = count.saturating_sub(self.count);
        self.count += more;
        // All of them may come back.
        self.spare.reserve(self.count - self.spare.len());
        self.spare.extend((0..more).map(|_| vec![T::default(); self.buffer_len].into()));
    }

    /// Changes the length of the spare buffers. Borrowers must lengthen their own.
    pub(super) fn lengthen(&mut self, buffer_len: usize) {
        self.buffer_len = buffer_len;
        self.spare.fill_with(|| vec![T::default(); buffer_len].into());
    }
}
