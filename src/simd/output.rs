//! The caller's memory, which kernels write once and never read.

use std::marker::PhantomData;

use throng_formats::keys::{QUAD, Row};

use super::{Kernel, Lanes, Line, MAX_LANES, Places};

/// [`Places`] for vectors, which may bypass the cache.
pub(crate) struct Output<'a, 'bytes> {
    target: Target<'a, 'bytes>,
    /// Whether aligned lines do.
    streaming: bool,
}

enum Target<'a, 'bytes> {
    Direct(Places<'a, &'bytes mut [u8]>),
    Staged(Stage<'a>),
}

/// Holds a vector's places until they are whole, and then has them copied out.
struct Stage<'a> {
    lines: &'a mut [Line],
    copy: &'a mut dyn FnMut(usize, &[u8]),
    /// The places that it holds, of so many bytes each.
    places: [usize; MAX_LANES],
    count: usize,
    size: usize,
}

impl Stage<'_> {
    /// Copies out what it holds, and returns room for `size` bytes at each of the `wanted` places.
    #[inline(never)]
    fn next(&mut self, wanted: &[usize], size: usize) -> [*mut f32; MAX_LANES] {
        let lines = |size: usize| size.div_ceil(size_of::<Line>()).max(1);
        let held = self.places.iter().take(std::mem::take(&mut self.count));
        for (&place, lines) in held.zip(self.lines.chunks_exact(lines(self.size))) {
            (self.copy)(place, &bytemuck::cast_slice(lines)[..self.size]);
        }
        (self.count, self.size) = (wanted.len(), size);
        self.places[..wanted.len()].copy_from_slice(wanted);
        let start = self.lines[..wanted.len() * lines(size)].as_mut_ptr();
        std::array::from_fn(|lane| start.wrapping_add(lane * lines(size)).cast())
    }
}

impl<'a, 'bytes> Output<'a, 'bytes> {
    pub(super) fn new(places: Places<'a, &'bytes mut [u8]>, streaming: bool) -> Self {
        Self { target: Target::Direct(places), streaming }
    }

    /// Writes to some `lines`, and hands `copy` each place's bytes from there.
    pub(super) fn staged(lines: &'a mut [Line], copy: &'a mut dyn FnMut(usize, &[u8])) -> Self {
        let stage = Stage { lines, copy, places: [0; MAX_LANES], count: 0, size: 0 };
        Self { target: Target::Staged(stage), streaming: false }
    }

    /// Room for `len` floats at each of some places, which are in rising order.
    #[inline(always)]
    pub(crate) fn lanes<V: Lanes>(&mut self, wanted: &[usize], len: usize) -> LaneOutputs<'_, V> {
        let (count, size) = (wanted.len().min(V::LANES), len.saturating_mul(size_of::<f32>()));
        let mut pointers = [std::ptr::null_mut::<f32>(); MAX_LANES];
        match &mut self.target {
            Target::Staged(stage) => pointers = stage.next(wanted, size),
            Target::Direct(Places::Strided { bytes, stride, first }) => {
                let (start, room) = (bytes.as_mut_ptr(), bytes.len());
                for (pointer, place) in pointers.iter_mut().zip(wanted) {
                    let offset = (place - *first) * *stride;
                    assert!(offset.saturating_add(size) <= room);
                    *pointer = start.wrapping_add(offset).cast();
                }
            }
            Target::Direct(Places::Listed { places, first }) => {
                // To borrow a place twice would end the first pointer's right to it.
                assert!(wanted.is_sorted_by(|a, b| a < b));
                for (pointer, place) in pointers.iter_mut().zip(wanted) {
                    *pointer = places[place - *first][..size].as_mut_ptr().cast();
                }
            }
        }
        let aligned =
            pointers[..V::LANES].iter().all(|pointer| pointer.cast::<Line>().is_aligned());
        LaneOutputs {
            pointers,
            count,
            len,
            whole_lines: if count == V::LANES { len / Line::FLOATS } else { 0 },
            streaming: self.streaming && aligned,
            next_line: 0,
            floats: PhantomData,
        }
    }
}

/// A stretch of an [`Output`] for each lane in use, with its bounds checked once and for all.
pub(crate) struct LaneOutputs<'a, V> {
    /// The first `count` each point to room for `len` floats, which is only aligned if `streaming`.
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

    /// Gives one lane its `index`th line, or as much of it as there is room for.
    #[inline(always)]
    pub(crate) fn write_lane(&mut self, lane: usize, index: usize, line: &Line) {
        let at = index.saturating_mul(Line::FLOATS);
        let (to, room) =
            (self.pointers[..self.count][lane].wrapping_add(at), self.len.saturating_sub(at));
        let vectors: &[V] = bytemuck::cast_slice(std::slice::from_ref(line));
        // SAFETY: the lane is in use, and has room for that many floats. If it is streaming they are
        // aligned, and nothing can read them until the `Output` is dropped, which fences.
        unsafe {
            if room < Line::FLOATS {
                to.cast::<u8>()
                    .copy_from_nonoverlapping(vectors.as_ptr().cast(), room * size_of::<f32>());
            } else if self.streaming {
                for (part, vector) in vectors.iter().enumerate() {
                    vector.stream(to.cast::<V>().add(part));
                }
            } else {
                to.cast::<Line>().write_unaligned(*line);
            }
        }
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
        let room = self.len.saturating_sub(at).min(Line::FLOATS);
        for (quad, floats) in
            floats.as_chunks::<QUAD>().0.iter().take(room.div_ceil(QUAD)).enumerate()
        {
            let (turned, wanted) = (V::transpose_quads(*floats), room - quad * QUAD);
            for lane in 0..self.count {
                let (from, to) = (
                    turned[lane % QUAD].quad(lane / QUAD),
                    self.pointers[lane].wrapping_add(at + quad * QUAD),
                );
                // SAFETY: the lane is in use, and has room for as many floats as are wanted.
                unsafe {
                    if wanted >= QUAD {
                        to.cast::<Row>().write_unaligned(*from);
                    } else {
                        (0..wanted).for_each(|index| to.add(index).write_unaligned(from[index]));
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
        for vector in bytemuck::cast_slice_mut::<Line, V>(self.lines) {
            // SAFETY: it is a reference, and nothing reads it before the fence.
            unsafe { V::splat(self.value).stream(vector) };
        }
        fence();
    }
}

impl Drop for Output<'_, '_> {
    fn drop(&mut self) {
        if let Target::Staged(stage) = &mut self.target {
            stage.next(&[], 0);
        }
        fence();
    }
}

/// Finishes this thread's streamed stores.
fn fence() {
    // SAFETY: every x86-64 processor has SSE.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}
