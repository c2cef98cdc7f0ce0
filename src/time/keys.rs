//! Searching a track's event keys.

use throng_formats::events::EventKey;

/// The index of the first key that is at or after a position.
#[inline]
pub(crate) fn first_key_from(keys: &[EventKey], position: i64) -> usize {
    keys.partition_point(|key| key.at < position)
}

/// The position of the first key that is after a position.
#[inline]
pub(crate) fn next_key(keys: &[EventKey], after: i64) -> Option<i64> {
    Some(keys.get(first_key_from(keys, after + 1))?.at)
}
