//! The memory that kernels read, with the guarantees that backends rely on.

use bytemuck::{Pod, Zeroable};
use throng_formats::keys::{KeyedPair, PADDING, PAIR, WINDOW};

/// A cache line of floats. A slice of these can be cast to any backend's vectors.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line([f32; Line::FLOATS]);

impl Line {
    pub(crate) const FLOATS: usize = 16;
    pub(crate) const ZERO: Self = Self([0.0; Self::FLOATS]);
}

/// Two frames of a clip, from which a whole window can be read wherever a quad says.
#[derive(Clone, Copy)]
pub(crate) struct FramePair<'a> {
    /// From the first frame to [`PADDING`] bytes after the end of the second.
    bytes: &'a [u8],
    /// Where the second starts.
    second: usize,
    frame_bytes: usize,
}

impl<'a> FramePair<'a> {
    /// `bytes` start with the first frame. The second follows it, unless they are the `same`.
    #[inline(always)]
    pub(crate) fn new(bytes: &'a [u8], frame_bytes: u32, same: bool) -> Self {
        let frame_bytes = u64::from(frame_bytes);
        let second = if same { 0 } else { frame_bytes };
        assert!(second + frame_bytes + PADDING as u64 <= bytes.len() as u64);
        Self { bytes, second: second as usize, frame_bytes: frame_bytes as usize }
    }

    /// The bits of one pair of quads. A damaged start is clamped.
    #[inline(always)]
    pub(crate) fn pair(&self, pair: &'a KeyedPair) -> PairBits<'a> {
        let first = self.bytes.as_ptr().wrapping_add((pair.start as usize).min(self.frame_bytes));
        PairBits { starts: [first, first.wrapping_add(self.second)], windows: &pair.windows }
    }
}

/// The bits of a pair of quads, in two frames.
#[derive(Clone, Copy)]
pub(crate) struct PairBits<'a> {
    /// Each points to [`PADDING`] bytes or more, borrowed for `'a`.
    starts: [*const u8; 2],
    windows: &'a [[u8; 4]; PAIR],
}

impl<'a> PairBits<'a> {
    #[inline(always)]
    pub(crate) fn row(&self, quad: usize, row: usize) -> Windows<'a> {
        const { assert!(u8::MAX as usize + WINDOW <= PADDING) };
        let ([first, second], offset) = (self.starts, usize::from(self.windows[quad][row]));
        // SAFETY: a window at any such offset ends within the padding. Bytes need no alignment.
        unsafe { [&*first.add(offset).cast(), &*second.add(offset).cast()] }
    }
}

/// The bits of one row, in two frames.
pub(crate) type Windows<'a> = [&'a [u8; WINDOW]; 2];

/// Has the processor start to fetch some memory that will soon be read, where it can be asked to.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    prefetch_bytes(items.as_ptr().cast(), size_of_val(items) + size_of::<Line>() - 1);
}

/// Prefetches the item that is so many `places` after the `first`, which need not be anything at all.
#[inline(always)]
pub(crate) fn prefetch_beyond<T>(first: *const T, places: usize) {
    prefetch_bytes(first.wrapping_add(places).cast(), size_of::<T>());
}

#[inline(always)]
fn prefetch_bytes(start: *const i8, len: usize) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..len).step_by(size_of::<Line>()) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and no address can make a prefetch fault.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(start.wrapping_add(offset)) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (start, len);
}
