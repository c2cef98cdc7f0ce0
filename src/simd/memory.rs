//! The memory that kernels read and write, with the guarantees that backends rely on.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use throng_formats::keys::{MAX_QUADS, QUAD, WINDOW};

use super::{Kernel, Lanes, MAX_LANES};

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

    /// Room for `len` floats at each of `starts`, which are in rising order and `len` or more apart.
    #[inline(always)]
    pub(crate) fn lanes(&mut self, starts: &[usize], len: usize) -> LaneOutputs<'_> {
        let floats = self.floats.as_mut_ptr_range();
        let mut lanes = LaneOutputs {
            starts: [floats.start; MAX_LANES],
            count: starts.len().min(MAX_LANES),
            len,
            streaming: self.streaming,
            floats: PhantomData,
        };
        for (pointer, &start) in lanes.starts.iter_mut().zip(starts) {
            assert!(start.saturating_add(len) <= self.floats.len());
            *pointer = floats.start.wrapping_add(start);
            lanes.streaming &= pointer.cast::<Line>().is_aligned();
        }
        lanes
    }
}

/// A stretch of an [`Output`] for each lane in use, with its bounds checked once and for all.
pub(crate) struct LaneOutputs<'a> {
    /// The first `count` each point to `len` floats, and to a cache line if `streaming`.
    starts: [*mut f32; MAX_LANES],
    count: usize,
    len: usize,
    streaming: bool,
    floats: PhantomData<&'a mut [f32]>,
}

impl LaneOutputs<'_> {
    /// Writes line number `line` of four neighbouring lanes, or as much of it as they have room
    /// for. Each is made of the first few of its vectors. No line may be written twice.
    #[inline(always)]
    pub(crate) fn write<V: Lanes>(&mut self, quad: usize, line: usize, lines: &[[V; 4]; QUAD]) {
        let at = line.saturating_mul(Line::FLOATS);
        let room = self.len.saturating_sub(at);
        let first = quad % MAX_QUADS * QUAD;
        if self.streaming && room >= Line::FLOATS && first + QUAD <= self.count {
            for lane in 0..QUAD {
                for part in 0..Line::FLOATS / V::LANES {
                    // SAFETY: the lane is in use and has room for this line, which is aligned.
                    // Nothing can read it until the `Output` is dropped, which fences.
                    unsafe {
                        lines[lane][part]
                            .stream(self.starts[first + lane].add(at).cast::<V>().add(part))
                    };
                }
            }
        } else if room > 0 {
            for lane in (0..QUAD).take_while(|lane| first + lane < self.count) {
                let vectors = lines[lane];
                let floats: &[f32] = bytemuck::cast_slice(&vectors);
                // SAFETY: the lane is in use and has `room` floats from `at`, and four vectors hold
                // at least a line. A constant length compiles to plain stores.
                unsafe {
                    let to = self.starts[first + lane].add(at);
                    match room {
                        Line::FLOATS.. => {
                            to.copy_from_nonoverlapping(floats.as_ptr(), Line::FLOATS)
                        }
                        _ => to.copy_from_nonoverlapping(floats.as_ptr(), room),
                    }
                }
            }
        }
    }
}

/// Fills `lines` without bringing them into the cache.
pub(crate) struct StreamFill<'a> {
    pub(crate) lines: &'a mut [Line],
    pub(crate) value: f32,
}

impl Kernel for StreamFill<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let out = Output::new(bytemuck::cast_slice_mut(self.lines), true);
        for vector in bytemuck::cast_slice_mut::<f32, V>(out.floats) {
            // SAFETY: it is a reference, and nothing reads it until `out` is dropped, which fences.
            unsafe { V::splat(self.value).stream(vector) };
        }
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
