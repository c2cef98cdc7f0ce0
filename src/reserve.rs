//! Asking for memory in a way that can fail.

use std::collections::TryReserveError;
use std::hint::black_box;

/// Whether the allocator gave what it was asked for.
pub(crate) type Reserved = Result<(), TryReserveError>;

/// Makes room for a list to reach a length: with room to spare, or failing that exactly.
pub(crate) fn reserve<T>(list: &mut Vec<T>, len: usize) -> Reserved {
    let more = len.saturating_sub(list.len());
    list.try_reserve(more).or_else(|_| list.try_reserve_exact(more))
}

/// Asks for so many bytes at once, and gives them back. A system that overcommits refuses a total
/// that is beyond its memory, though it would grant each part and kill the process later.
pub(crate) fn probe(bytes: usize) -> Reserved {
    let mut trial = Vec::<u8>::new();
    trial.try_reserve_exact(bytes)?;
    // The compiler takes an allocation that is never used to succeed.
    black_box(trial);
    Ok(())
}
