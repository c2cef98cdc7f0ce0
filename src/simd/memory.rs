//! The memory that kernels read and write, with the guarantees that backends rely on.

use bytemuck::{Pod, Zeroable};
use throng_formats::keys::WINDOW;

use super::Lanes;

/// A cache line of floats. A slice of these can be cast to any backend's vectors.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Line([f32; Line::FLOATS]);

impl Line {
    pub(crate) const FLOATS: usize = 16;
    pub(crate) const ZERO: Self = Self([0.0; Self::FLOATS]);
}

/// Two frames of a clip, from which a whole window can be read at any offset.
#[derive(Clone, Copy)]
pub(crate) struct FramePair<'a> {
    /// Each is `last_window + WINDOW` bytes long.
    frames: [&'a [u8]; 2],
    last_window: usize,
}

impl<'a> FramePair<'a> {
    /// Each frame must be followed by a window's worth of other bytes.
    #[inline(always)]
    pub(crate) fn new([first, second]: [&'a [u8]; 2], frame_bytes: usize) -> Self {
        let len = frame_bytes.saturating_add(WINDOW);
        Self { frames: [&first[..len], &second[..len]], last_window: frame_bytes }
    }

    /// A row's bytes in one of the frames. A damaged offset is clamped.
    #[inline(always)]
    pub(super) fn window(&self, frame: usize, offset: u32) -> &'a [u8; WINDOW] {
        let offset = (offset as usize).min(self.last_window);
        // SAFETY: the frame is `last_window + WINDOW` bytes long, and bytes need no alignment.
        unsafe { &*self.frames[frame].as_ptr().add(offset).cast() }
    }
}

/// The caller's buffer, written once and never read.
pub(crate) struct Output<'a> {
    floats: &'a mut [f32],
    /// Whether aligned lines bypass the cache.
    streaming: bool,
}

impl<'a> Output<'a> {
    pub(crate) fn new(floats: &'a mut [f32], streaming: bool) -> Self {
        Self { floats, streaming }
    }

    /// Writes a line's worth of vectors, starting at float `at`. No float may be written twice.
    #[inline(always)]
    pub(crate) fn write_line<V: Lanes>(&mut self, at: usize, vectors: &[V]) {
        let line = &mut self.floats[at..][..Line::FLOATS];
        let streaming = self.streaming && line.as_ptr().cast::<Line>().is_aligned();
        for (floats, &vector) in line.chunks_exact_mut(V::LANES).zip(vectors) {
            if streaming {
                // SAFETY: `floats` is a vector's worth of an aligned line. Nothing can read it until
                // `self` is dropped, which fences.
                unsafe { vector.stream(floats.as_mut_ptr().cast()) };
            } else {
                floats.copy_from_slice(bytemuck::cast_slice(&[vector]));
            }
        }
    }

    /// Writes the floats that do not fill a line.
    #[inline(always)]
    pub(crate) fn write_floats(&mut self, at: usize, floats: &[f32]) {
        self.floats[at..][..floats.len()].copy_from_slice(floats);
    }
}

impl Drop for Output<'_> {
    fn drop(&mut self) {
        // SAFETY: every x86-64 processor has SSE.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_sfence();
        }
    }
}
