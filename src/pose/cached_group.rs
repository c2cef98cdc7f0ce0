//! One group's decoded frames in the [key cache](super::cache).
//!
//! Frames come and go in *blocks* of neighbours, since playheads move on to the next. Blocks overlap
//! by one frame, so that one look-up finds both frames of a sample.

use throng_formats::keys::{ROTATIONS, ROWS};

use super::blend::GroupScratch;
use super::frames::{decode_reference, measure, subtract};
use super::rows::are_rotations;
use super::vector_set::VectorSet;
use crate::archive::Archive;
use crate::reserve::{Reserved, reserve};
use crate::simd::{Lanes, Line};

/// The frames that a block starts an interval at. It has one more, which ends the last.
pub(super) const INTERVALS: usize = 8;
pub(super) const FRAMES: usize = INTERVALS + 1;

/// Some neighbouring frames of a clip.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Block {
    pub(super) clip: u32,
    /// Twice its index among the clip's blocks, and one more if it holds differences.
    pub(super) number: u32,
}

impl Block {
    #[inline(always)]
    pub(super) fn holding(clip: u32, frame: usize, is_additive: bool) -> Self {
        Self { clip, number: (frame / INTERVALS * 2) as u32 + u32::from(is_additive) }
    }

    pub(super) fn first_frame(self) -> usize {
        self.number as usize / 2 * INTERVALS
    }

    pub(super) fn is_additive(self) -> bool {
        self.number % 2 == 1
    }
}

/// The frames of each place in turn. A clip's last frame is there twice, so that it too has a next.
pub(super) struct CachedGroup {
    /// The bytes of one frame's keys, and of its distances.
    frame_bytes: [usize; 2],
    pub(super) keys: Vec<Line>,
    /// For rotations, the [distance](super::interpolate::distance) from each frame to the next.
    pub(super) distances: Vec<Line>,
    /// For a frame of differences, the bits of the vectors in which it or the next has any.
    pub(super) differing: Vec<u64>,
}

impl CachedGroup {
    pub(super) const EMPTY: Self = Self {
        frame_bytes: [0; 2],
        keys: Vec::new(),
        distances: Vec::new(),
        differing: Vec::new(),
    };

    #[inline(always)]
    pub(super) fn new<V: Lanes>(archive: &Archive, group: usize) -> Self {
        let row = VectorSet::all::<V>(archive.skeleton().quads()[group]).group_len * size_of::<V>();
        Self {
            frame_bytes: [row * ROWS[group], if group == ROTATIONS { row } else { 0 }],
            ..Self::EMPTY
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.keys) + size_of_val(&*self.distances) + size_of_val(&*self.differing)
    }

    /// The most that a block adds to its [`bytes`](Self::bytes).
    pub(super) fn block_bytes(&self) -> usize {
        self.lines(1).iter().sum::<usize>() * size_of::<Line>() + FRAMES * size_of::<u64>()
    }

    pub(super) fn reserve(&mut self, blocks: usize) -> Reserved {
        let [keys, distances] = self.lines(blocks);
        reserve(&mut self.keys, keys)?;
        reserve(&mut self.distances, distances)?;
        reserve(&mut self.differing, blocks * FRAMES)
    }

    /// Decodes a block into a place, which may be the one after the last.
    #[inline(always)]
    pub(super) fn fill<V: Lanes, const ROWS: usize>(
        &mut self,
        place: usize,
        archive: &Archive,
        block: Block,
        GroupScratch { decoder, frames: scratch, .. }: &mut GroupScratch<ROWS>,
    ) {
        self.grow_to(place + 1);
        let (all, keys) = (VectorSet::all::<V>(decoder.quads), archive.keys().of(block.clip));
        let ([reference, first, second], len) = (scratch.lanes::<V>(all), all.group_len);
        if block.is_additive() {
            decode_reference(decoder, archive, block.clip, reference);
        }
        let stored: &mut [V] = bytemuck::cast_slice_mut(&mut self.keys);
        let stored = &mut stored.as_chunks_mut().0[place * FRAMES * len..];
        let differing = &mut self.differing[place * FRAMES..];
        let count = FRAMES.min(keys.frame_count() + 1 - block.first_frame());
        for index in 0..count {
            if index % 2 == 0 {
                let cursor = keys.cursor_at(block.first_frame() + index);
                decoder.frames::<V>(keys, cursor, [&mut *first, &mut *second]);
            }
            let decoded = if index % 2 == 0 { &mut *first } else { &mut *second };
            if block.is_additive() {
                differing[index] = subtract(decoded, reference);
                differing[index.saturating_sub(1)] |= differing[index];
            }
            stored[index * len..][..len].copy_from_slice(decoded);
        }
        if are_rotations(ROWS) {
            let distances: &mut [V] = bytemuck::cast_slice_mut(&mut self.distances);
            measure([stored, &stored[len..count * len]], &mut distances[place * FRAMES * len..]);
        }
    }

    /// The lines that so many blocks take, for their keys and for their distances.
    fn lines(&self, blocks: usize) -> [usize; 2] {
        self.frame_bytes.map(|bytes| (blocks * FRAMES * bytes).div_ceil(size_of::<Line>()))
    }

    fn grow_to(&mut self, blocks: usize) {
        if blocks * FRAMES > self.differing.len() {
            let [keys, distances] = self.lines(blocks);
            self.keys.resize(keys, Line::ZERO);
            self.distances.resize(distances, Line::ZERO);
            self.differing.resize(blocks * FRAMES, 0);
        }
    }
}
