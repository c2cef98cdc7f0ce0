//! The key cache: decoded [key frames](super::frames) that the instances of a crowd share.
//!
//! Jobs only read it, so it needs no lock. A job that misses a frame decodes it in place, to the same
//! bits, and notes the miss. The calling thread admits those frames before the next pass.
//!
//! Frames come and go in *blocks* of neighbours, since playheads move on to the next. Blocks overlap
//! by one frame, so that one look-up finds both frames of a sample.

use throng_formats::keys::{ROTATIONS, ROWS, SCALARS};

use super::blend::GroupScratch;
use super::frames::{decode_reference, subtract};
use super::vector_set::VectorSet;
use crate::archive::{Archive, Cursor, Keys};
use crate::simd::{Lanes, Line};

/// The frames that a block starts an interval at. It has one more, which ends the last.
const INTERVALS: usize = 8;
const FRAMES: usize = INTERVALS + 1;
/// The most blocks that are admitted before one pass, which bounds the calling thread's work.
pub(super) const MOST_ADMITTED: usize = 64;
/// A block takes another's place only once in so many samples. A library that is far larger than the
/// cache then spends under a hundredth of its time on it.
const SAMPLES_PER_REPLACEMENT: usize = 1024;
/// The directory has up to so many entries for each block that fits, so that few collide.
const ENTRIES_PER_BLOCK: usize = 32;

/// Some neighbouring frames of a clip.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Block {
    clip: u32,
    /// Twice its index among the clip's blocks, and one more if it holds differences.
    number: u32,
}

impl Block {
    #[inline(always)]
    pub(super) fn holding(clip: u32, frame: usize, is_additive: bool) -> Self {
        Self { clip, number: (frame / INTERVALS * 2) as u32 + u32::from(is_additive) }
    }

    fn first_frame(self) -> usize {
        self.number as usize / 2 * INTERVALS
    }

    fn is_additive(self) -> bool {
        self.number % 2 == 1
    }
}

pub(crate) struct KeyCache {
    /// The most bytes that it may take.
    limit: usize,
    /// How many blocks that allows.
    capacity: usize,
    /// The lines of a frame: its rotations, and then its scalars.
    frame_lines: usize,
    /// Where to look for a block. The place may since have been given to another.
    directory: Vec<u32>,
    /// The block in each place.
    blocks: Vec<Block>,
    frames: Vec<Line>,
    /// For each frame of differences, the bits of its rotation and scalar vectors that have any.
    differing: Vec<[u64; 2]>,
    /// The place to be given away next, once all are taken.
    oldest: usize,
    /// The samples that have been taken, and not yet spent on a replacement.
    credit: usize,
}

/// For work that decodes in place.
pub(super) static NO_CACHE: KeyCache = KeyCache::new(0);

impl KeyCache {
    pub(crate) const DEFAULT_LIMIT: usize = 4 << 20;

    /// It takes no memory until it is [prepared](Self::prepare).
    pub(crate) const fn new(limit: usize) -> Self {
        Self {
            limit,
            capacity: 0,
            frame_lines: 0,
            directory: Vec::new(),
            blocks: Vec::new(),
            frames: Vec::new(),
            differing: Vec::new(),
            oldest: 0,
            credit: 0,
        }
    }

    pub(crate) fn limit(&self) -> usize {
        self.limit
    }

    /// The memory that is in use.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.directory)
            + size_of_val(&*self.blocks)
            + size_of_val(&*self.frames)
            + size_of_val(&*self.differing)
    }

    /// Reserves its memory, the first time. The system commits that only as it is filled.
    #[inline(always)]
    pub(super) fn prepare<V: Lanes>(&mut self, archive: &Archive) {
        if self.frame_lines == 0 {
            self.reserve(archive, group_start::<V>(archive, SCALARS + 1) * size_of::<V>());
        }
    }

    #[cold]
    fn reserve(&mut self, archive: &Archive, frame_bytes: usize) {
        self.frame_lines = frame_bytes.div_ceil(size_of::<Line>()).max(1);
        let block_bytes = FRAMES * (self.frame_lines * size_of::<Line>() + size_of::<[u64; 2]>())
            + size_of::<Block>()
            + 2 * ENTRIES_PER_BLOCK * size_of::<u32>();
        let clips = archive.contents().clips.iter();
        let all = clips.fold(0_usize, |all, clip| all.saturating_add(entries(clip.shape.frames)));
        let capacity = (self.limit / block_bytes).min(all).min(u32::MAX as usize / 2 / FRAMES);
        let has_room = self.frames.try_reserve_exact(capacity * FRAMES * self.frame_lines).is_ok();
        // Without the memory, poses are only slower.
        if capacity > 0 && has_room {
            self.capacity = capacity;
            self.directory = vec![0; all.min(capacity * ENTRIES_PER_BLOCK).next_power_of_two()];
            self.blocks.reserve_exact(capacity);
            self.differing.reserve_exact(capacity * FRAMES);
        }
    }

    /// Where the cache has a cursor's frames, which are in this `block`.
    #[inline(always)]
    pub(super) fn find(&self, keys: &Keys<'_>, block: Block, cursor: Cursor) -> Option<[usize; 2]> {
        let place = *self.directory.get(self.entry(keys, block))? as usize;
        let [first, second] = cursor.frames;
        let found = place * FRAMES + first % INTERVALS;
        (*self.blocks.get(place)? == block).then_some([found, found + (second - first)])
    }

    /// All of a frame that was [found](Self::find).
    #[inline(always)]
    pub(super) fn frame(&self, frame: usize) -> &[Line] {
        &self.frames[frame * self.frame_lines..][..self.frame_lines]
    }

    /// The bits of a group's vectors in which a frame of differences has any.
    #[inline(always)]
    pub(super) fn differing(&self, frame: usize, group: usize) -> u64 {
        self.differing[frame][group]
    }

    /// Notes that a job has taken so many samples.
    pub(super) fn earn(&mut self, samples: usize) {
        self.credit = (self.credit + samples).min(MOST_ADMITTED * SAMPLES_PER_REPLACEMENT);
    }

    /// Decodes a block, unless it is there already or may not replace another yet. Returns whether it did.
    #[inline(always)]
    pub(super) fn admit<V: Lanes>(
        &mut self,
        archive: &Archive,
        block: Block,
        rotations: &mut GroupScratch<4>,
        scalars: &mut GroupScratch<1>,
    ) -> bool {
        let Some(place) = self.make_room(archive, block) else { return false };
        self.fill::<V, 4>(archive, place, rotations);
        self.fill::<V, 1>(archive, place, scalars);
        true
    }

    /// A clip's blocks have neighbouring entries, so none collide in an archive that fits.
    #[inline(always)]
    fn entry(&self, keys: &Keys<'_>, block: Block) -> usize {
        let earlier = keys.frames_before() / INTERVALS + block.clip as usize;
        earlier.wrapping_mul(2).wrapping_add(block.number as usize)
            & self.directory.len().wrapping_sub(1)
    }

    fn make_room(&mut self, archive: &Archive, block: Block) -> Option<usize> {
        let entry_of = |block: Block| self.entry(&archive.keys().of(block.clip), block);
        let entry = entry_of(block);
        let mut place = *self.directory.get(entry)? as usize;
        let rival = self.blocks.get(place).filter(|&&other| entry_of(other) == entry).copied();
        if rival == Some(block) {
            return None;
        }
        if rival.is_none() && self.blocks.len() < self.capacity {
            place = self.blocks.len();
            self.blocks.push(block);
            self.frames.resize(self.blocks.len() * FRAMES * self.frame_lines, Line::ZERO);
            self.differing.resize(self.blocks.len() * FRAMES, [0; 2]);
        } else {
            self.credit = self.credit.checked_sub(SAMPLES_PER_REPLACEMENT)?;
            if rival.is_none() {
                place = self.oldest;
                self.oldest = (place + 1) % self.capacity;
            }
            self.blocks[place] = block;
        }
        self.directory[entry] = place as u32;
        Some(place)
    }

    /// Decodes one group of the block in a place.
    #[inline(always)]
    fn fill<V: Lanes, const ROWS: usize>(
        &mut self,
        archive: &Archive,
        place: usize,
        GroupScratch { decoder, frames: scratch, .. }: &mut GroupScratch<ROWS>,
    ) {
        let (block, all) = (self.blocks[place], VectorSet::all::<V>(decoder.quads));
        let (keys, start) =
            (archive.keys().of(block.clip), group_start::<V>(archive, decoder.group));
        let [reference, first, second] = scratch.lanes::<V>(all);
        if block.is_additive() {
            decode_reference(decoder, archive, block.clip, reference);
        }
        let count = FRAMES.min(keys.frame_count() - block.first_frame());
        for index in 0..count {
            if index % 2 == 0 {
                let cursor = keys.cursor_at(block.first_frame() + index);
                decoder.frames::<V>(keys, cursor, [&mut *first, &mut *second]);
            }
            let (decoded, frame) =
                (if index % 2 == 0 { &mut *first } else { &mut *second }, place * FRAMES + index);
            if block.is_additive() {
                self.differing[frame][decoder.group] = subtract(decoded, reference, all);
            }
            let stored: &mut [V] =
                bytemuck::cast_slice_mut(&mut self.frames[frame * self.frame_lines..]);
            stored[start..][..decoded.len() * ROWS].copy_from_slice(decoded.as_flattened());
        }
    }
}

/// The most directory entries that a clip of so many frames takes.
fn entries(frames: u32) -> usize {
    2 * (frames as usize / INTERVALS + 2)
}

/// The vector of a frame at which a group starts.
#[inline(always)]
pub(super) fn group_start<V: Lanes>(archive: &Archive, group: usize) -> usize {
    let quads = archive.skeleton().quads();
    (ROTATIONS..group).map(|earlier| quads[earlier].div_ceil(V::QUADS) * ROWS[earlier]).sum()
}
