//! The values of one thing through a take.

/// One value for each of the take's samples, or a single one if it never changes.
pub(super) struct Series<T>(Vec<T>);

impl<T> Series<T> {
    /// Samples `value` at `count` indices: the take's number of samples, or 1 for something still.
    pub(super) fn new(count: usize, value: impl FnMut(usize) -> T) -> Self {
        Self((0..count).map(value).collect())
    }

    pub(super) fn at(&self, sample: usize) -> &T {
        &self.0[sample.min(self.0.len() - 1)]
    }

    pub(super) fn values(&self) -> &[T] {
        &self.0
    }
}
