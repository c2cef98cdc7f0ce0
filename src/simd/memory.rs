//! The memory that kernels read and write, with the guarantees that backends rely on.

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use throng_formats::keys::{KeyedPair, PADDING, PAIR, QUAD, WINDOW};

use super::{Kernel, Lanes, MAX_LANES};

/// A cache line of floats. A slice of these can be cast to any backend's vectors.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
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

    /// Room for `len` floats at each of `starts`.
    #[inline(always)]
    pub(crate) fn lanes<V: Lanes>(&mut self, starts: &[usize], len: usize) -> LaneOutputs<'_, V> {
        let (first, count) = (self.floats.as_mut_ptr(), starts.len().min(V::LANES));
        let (mut pointers, mut streaming) = ([first; MAX_LANES], self.streaming);
        for (pointer, &start) in pointers.iter_mut().zip(starts) {
            assert!(start.saturating_add(len) <= self.floats.len());
            *pointer = first.wrapping_add(start);
            streaming &= pointer.cast::<Line>().is_aligned();
        }
        let whole_lines = if count == V::LANES { len / Line::FLOATS } else { 0 };
        LaneOutputs {
            pointers,
            count,
            len,
            whole_lines,
            streaming,
            next_line: 0,
            floats: PhantomData,
        }
    }
}

/// A stretch of an [`Output`] for each lane in use, with its bounds checked once and for all.
pub(crate) struct LaneOutputs<'a, V> {
    /// The first `count` each point to `len` floats, and to a cache line if `streaming`.
    pointers: [*mut f32; MAX_LANES],
    count: usize,
    len: usize,
    /// Every lane of the vector has room for this many.
    whole_lines: usize,
    streaming: bool,
    next_line: usize,
    floats: PhantomData<&'a mut [V]>,
}

impl<V: Lanes> LaneOutputs<'_, V> {
    /// Gives each lane its next line, or as much of it as there is room for. `floats` has lanes
    /// across instances.
    #[inline(always)]
    pub(crate) fn write_line(&mut self, floats: &[V; Line::FLOATS]) {
        let at = self.next_line * Line::FLOATS;
        if self.next_line >= self.whole_lines {
            self.write_part(floats, at);
        } else if self.streaming {
            // SAFETY: every lane has room for the line, which is aligned. Nothing can read it until
            // the `Output` is dropped, which fences.
            self.for_each_vector(
                floats,
                at,
                #[inline(always)]
                |vector, to| unsafe { vector.stream(to) },
            );
        } else {
            // SAFETY: every lane has room for the line.
            self.for_each_vector(
                floats,
                at,
                #[inline(always)]
                |vector, to| unsafe { to.write_unaligned(vector) },
            );
        }
        self.next_line += 1;
    }

    /// Transposes, and goes lane by lane so that each line is finished before the next is begun.
    #[inline(always)]
    fn for_each_vector(&self, floats: &[V; Line::FLOATS], at: usize, store: impl Fn(V, *mut V)) {
        let parts = Line::FLOATS / V::LANES;
        let first = V::transposed(
            #[inline(always)]
            |row| &floats[row],
        );
        for quad in 0..V::QUADS {
            let mut vectors = [[V::zeroed(); QUAD]; Line::FLOATS / QUAD];
            vectors[0] = first(quad);
            for part in 1..parts {
                vectors[part] = V::transposed(
                    #[inline(always)]
                    |row| &floats[part * V::LANES + row],
                )(quad);
            }
            for lane in 0..QUAD {
                let line = self.pointers[quad * QUAD + lane].wrapping_add(at).cast::<V>();
                for part in 0..parts {
                    store(vectors[part][lane], line.wrapping_add(part));
                }
            }
        }
    }

    /// For the end of a palette that is not whole lines, and for the last few instances.
    #[inline(always)]
    fn write_part(&self, floats: &[V; Line::FLOATS], at: usize) {
        let floats: &[f32] = bytemuck::cast_slice(floats);
        for lane in 0..self.count {
            for index in 0..self.len.saturating_sub(at).min(Line::FLOATS) {
                // SAFETY: the lane is in use, and `at + index` is below its length.
                unsafe {
                    self.pointers[lane].add(at + index).write(floats[index * V::LANES + lane])
                };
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

/// Has the processor start to fetch some memory that will soon be read, where it can be asked to.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(items) + size_of::<Line>() - 1).step_by(size_of::<Line>()) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and no address can make a prefetch fault.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(items.as_ptr().cast::<i8>().wrapping_add(offset)) };
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = items;
}
