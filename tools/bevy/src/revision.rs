//! Noticing that something has been replaced.

use std::sync::atomic::{AtomicU64, Ordering};

/// A version stamp, equal only to its own copies. Whatever is derived from an archive keeps the
/// revision that it was derived at, and is made again when that differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Revision(u64);

impl Revision {
    pub(crate) fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
